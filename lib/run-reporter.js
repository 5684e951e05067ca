// The reporter of Fixwright's own Playwright runs. It writes into the folder FIXWRIGHT_RUN_DIR.
'use strict';

const channels = require('node:diagnostics_channel');
const fs = require('node:fs');
const path = require('node:path');
const { describeRun } = require('./test-report.js');

/** @import { FullConfig, Suite, TestCase, TestError } from '@playwright/test/reporter' */

/**
 * @param {string} name
 * @param {string} text
 */
function write(name, text) {
  fs.writeFileSync(path.join(String(process.env.FIXWRIGHT_RUN_DIR), name), text);
}

/**
 * The public field holds a web server only when the config has exactly one, outside an array.
 * @param {FullConfig} config
 * @returns {NonNullable<FullConfig['webServer']>[]}
 */
function webServers(config) {
  const hidden = Object.getOwnPropertySymbols(config).map((key) => Reflect.get(config, key));
  return config.webServer ? [config.webServer] : hidden.flatMap((it) => it?.webServers ?? []);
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

  constructor() {
    channels.subscribe('child_process', (message) => this.#children.push(Object(message).process));
  }

  printsToStdio() {
    return false;
  }

  /**
   * @param {FullConfig} config
   * @param {Suite} suite
   */
  onBegin(config, suite) {
    [this.#config, this.#tests] = [config, suite.allTests()];
    // A server whose command Playwright has not run by now was answering already.
    const started = this.#children.flatMap((child) => child.spawnargs ?? []).join(' ');
    const reused = webServers(config).find(
      (it) => it.reuseExistingServer && it.command && !started.includes(it.command),
    );
    if (!reused || this.#tests.length === 0) return;
    this.#reusedServer = reused.url ?? `port ${reused.port}`;
    if (process.env.FIXWRIGHT_OWN_SERVER_ONLY) {
      this.onEnd();
      process.kill(process.pid, 'SIGINT');
    }
  }

  /** @param {TestCase} test */
  onTestEnd(test) {
    write('progress', `${this.#done.add(test).size} of ${this.#tests.length}`);
  }

  /** @param {TestError} error */
  onError(error) {
    this.#errors.push(error);
  }

  onEnd() {
    const report = describeRun(this.#config, this.#tests, this.#errors);
    write(
      'report.json',
      JSON.stringify({
        ...report,
        reusedServer: this.#reusedServer,
        projects: this.#config?.projects.length,
      }),
    );
  }
};
