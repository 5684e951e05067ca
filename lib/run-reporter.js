// The reporter of Fixwright's own Playwright runs. It writes into the folder FIXWRIGHT_RUN_DIR.
'use strict';

const channels = require('node:diagnostics_channel');
const fs = require('node:fs');
const path = require('node:path');
const { isOwnerAlive } = require('./hook/owner.cjs');
const { SET_ASIDE, tell } = require('./hook/set-aside.cjs');
const { interrupt, watchForInterrupt } = require('./interrupt.js');
const { keepServers, useKeptServers } = require('./kept-servers.js');
const { describeRun, describeTest, keyOf } = require('./test-report.js');

/** @import { FullConfig, FullProject, FullResult, Suite, TestCase, TestError, TestResult } from '@playwright/test/reporter' */

/** It is `keep` when this run is to keep its web servers, and `use` when an earlier one has. */
const KEPT_SERVER = process.env.FIXWRIGHT_KEPT_SERVER;

/** @param {string} name */
const inRunFolder = (name) => path.join(String(process.env.FIXWRIGHT_RUN_DIR), name);

/**
 * @param {string} name
 * @param {string} text
 */
function write(name, text) {
  fs.writeFileSync(inRunFolder(name), text);
}

/**
 * The public config holds only the first global set-up, and a web server only when there is exactly
 * one, outside an array.
 * @param {FullConfig} config
 * @param {'webServers' | 'globalSetups' | 'globalTeardowns' | 'plugins'} name
 * @returns {any[] | undefined}
 */
function hiddenList(config, name) {
  const hidden = Object.getOwnPropertySymbols(config).map((key) => Reflect.get(config, key));
  return hidden.find((it) => it?.[name])?.[name];
}

/** @typedef {NonNullable<FullConfig['webServer']>} WebServer */

/**
 * @param {FullConfig} config
 * @returns {WebServer[]}
 */
const sharedServers = (config) =>
  [hiddenList(config, 'webServers') ?? config.webServer ?? []].flat();

/**
 * @param {FullProject[]} projects
 * @returns {WebServer[]}
 */
const serversOf = (projects) => projects.flatMap((it) => Reflect.get(it, 'webServer') ?? []);

/**
 * Returns what src/runner/playwright/settings.rs reads.
 * @param {FullConfig} config
 */
function describeSettings(config) {
  const globalScripts = [
    hiddenList(config, 'globalSetups') ?? config.globalSetup ?? [],
    hiddenList(config, 'globalTeardowns') ?? config.globalTeardown ?? [],
  ];
  return {
    version: config.version,
    workers: config.workers,
    projects: config.projects.length,
    webServers: [...sharedServers(config), ...serversOf(config.projects)].map(({ url, port }) => ({
      url,
      port,
    })),
    globalScripts: globalScripts.flat(),
  };
}

/**
 * Holds Playwright up, before it starts a web server, until src/runner/playwright/turn.rs answers.
 * @param {FullConfig} config
 */
function askForTurn(config) {
  write('settings.json', JSON.stringify(describeSettings(config)));
  const pause = new Int32Array(new SharedArrayBuffer(4));
  while (!fs.existsSync(inRunFolder('go'))) {
    if (fs.existsSync(inRunFolder('come-back')) || !isOwnerAlive()) process.exit(1);
    Atomics.wait(pause, 0, 0, 5);
  }
}

/**
 * The tests that others depend on: those of a serial group, and those of a set-up or a teardown.
 * @param {TestCase[]} tests
 * @param {FullProject[]} projects
 */
function neededTests(tests, projects) {
  const needed = new Set(projects.flatMap((it) => [...it.dependencies, it.teardown]));
  return tests.map(describeTest).filter((it) => it.group || needed.has(it.project));
}

module.exports = class RunReporter {
  /** @type {FullConfig | undefined} */
  #config;
  /** @type {TestCase[]} */
  #tests = [];
  /** @type {TestError[]} */
  #errors = [];
  /** @type {import('node:child_process').ChildProcess[]} */
  #children = [];
  /** @type {string | undefined} */
  #reusedServer;
  #done = new Set();
  /** @type {FullResult['status'] | undefined} */
  #status;
  /** @type {ReturnType<typeof keepServers> | undefined} */
  #endServers;

  constructor() {
    watchForInterrupt();
    channels.subscribe('child_process', (message) => this.#children.push(Object(message).process));
  }

  printsToStdio() {
    return false;
  }

  /** Only a reporter of this version hears of the config before anything is started. */
  version() {
    return 'v2';
  }

  /** @param {FullConfig} config */
  onConfigure(config) {
    this.#config = config;
    if (process.env.FIXWRIGHT_TAKES_TURNS) askForTurn(config);
    const plugins = (hiddenList(config, 'plugins') ?? []).map((it) => it.factory);
    const servers = plugins.filter((it) => it?.name === 'playwright:webserver');
    if (KEPT_SERVER === 'use') useKeptServers(servers);
    if (KEPT_SERVER === 'keep') this.#endServers = keepServers(servers);
  }

  /** @param {Suite} suite */
  onBegin(suite) {
    this.#tests = suite.allTests();
    // `test.describe.configure({ retries })` beats `--retries=0`.
    if (process.env.FIXWRIGHT_NO_RETRIES) {
      for (const test of this.#tests) Object.assign(test, { retries: 0, _retries: [] });
    }
    // A server whose command Playwright has not run by now was answering already.
    const started = this.#children.flatMap((child) => child.spawnargs ?? []).join(' ');
    const projects = suite.suites.flatMap((it) => it.project() ?? []);
    tell({ type: 'needed', keys: neededTests(this.#tests, projects).map(keyOf) });
    const shared = this.#config && KEPT_SERVER !== 'use' ? sharedServers(this.#config) : [];
    const reused = [...shared, ...serversOf(projects)].find(
      (it) => it.reuseExistingServer && it.command && !started.includes(it.command),
    );
    // A global script is run with no test, and traced as a script is.
    if (!reused || (this.#tests.length === 0 && !process.env.FIXWRIGHT_TRACE_DIR)) return;
    this.#reusedServer = reused.url ?? `port ${reused.port}`;
    if (process.env.FIXWRIGHT_OWN_SERVER_ONLY) {
      this.onEnd();
      interrupt();
    }
  }

  /**
   * @param {TestCase} test
   * @param {TestResult} result
   */
  onTestEnd(test, { status, attachments }) {
    if (attachments.some((it) => it.name === SET_ASIDE)) {
      // A retry would only be set aside again.
      test.retries = 0;
    } else if (status !== test.expectedStatus && status !== 'skipped') {
      const described = describeTest(test);
      tell({
        type: 'failed',
        key: keyOf(described),
        errors: described.results.at(-1)?.errors.join('\n'),
      });
    }
    write('progress', `${this.#done.add(test).size} of ${this.#tests.length}`);
  }

  /** @param {TestError} error */
  onError(error) {
    this.#errors.push(error);
  }

  /** @param {FullResult} [result] */
  onEnd(result) {
    this.#status = result?.status;
    const report = describeRun(this.#config, this.#tests, this.#errors);
    write(
      'report.json',
      JSON.stringify({
        ...report,
        settings: this.#config && {
          ...describeSettings(this.#config),
          reusedServer: this.#reusedServer,
        },
      }),
    );
  }

  async onExit() {
    await this.#endServers?.((start) => {
      if (this.#status !== 'passed' && this.#status !== 'failed') return false;
      write('kept.json', JSON.stringify({ ...start, exitCode: this.#status === 'passed' ? 0 : 1 }));
      return true;
    });
  }
};
