// Puts a history on disk: as a git repository for Fixwright, and as the judge's own copy.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { ensureBrowser, QUIET_ARGS } from '../../../scripts/browser.mjs';
import { fail, isolatedEnv, root, writeFiles } from '../../../scripts/shared.mjs';
import { NONCES } from '../app.mjs';
import { looksLikeWrite } from '../pages.mjs';
import { PATIENCE, runNode, specsOf } from '../suite.mjs';
import { published, witnessed } from './snapshots.mjs';

/**
 * @import { JSONReport } from '@playwright/test/reporter'
 * @import { Observed } from '../suite.mjs'
 * @import { Files } from './history.d.ts'
 * @import { History, PlacedCase } from './snapshots.mjs'
 * @typedef {{ time: number, method: string, url: string, headers: Record<string, string>, body: string }} Logged
 * @typedef {{ files: Files, it?: PlacedCase }} Trial Without a case, it is all the other tests.
 */

const DAY = 24 * 60 * 60 * 1000;
const env = isolatedEnv();
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'fixwright-history-')));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = /** @type {net.AddressInfo} */ (server.address());
  await once(server.close(), 'close');
  return port;
}

/**
 * Returns a new folder that has the packages, and the files that set the project up.
 * @param {History} history
 * @param {object} [more] More of Playwright's settings.
 */
async function makeProject({ name, app, locale }, more) {
  const cwd = path.join(fs.mkdtempSync(path.join(scratch, 'project-')), name);
  const runner = path.join(root, 'node_modules/@playwright/test');
  for (const [name, folder] of Object.entries({ '@playwright/test': runner, ...app.packages() })) {
    const link = path.join(cwd, 'node_modules', name);
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.symlinkSync(folder, link, 'junction');
  }
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const launchOptions = { executablePath: ensureBrowser(), args: QUIET_ARGS };
  const config = {
    testDir: 'tests',
    workers: 1,
    expect: { timeout: PATIENCE },
    use: { baseURL: url, locale, actionTimeout: PATIENCE, launchOptions },
    webServer: { command: `node server/index.mjs --port ${port}`, url },
    ...more,
  };
  const scripts = { start: 'node server/index.mjs', test: 'playwright test' };
  const setup = {
    'package.json': JSON.stringify({ name, private: true, scripts }),
    'playwright.config.ts': `import { defineConfig } from '@playwright/test';\n\nexport default defineConfig(${JSON.stringify(config)});`,
    // Nothing here is flaky, so a second pass would only take time.
    'fixwright.config.json': '{ "validation": { "passes": 1 }, "fixing": { "cooldownMs": 0 } }',
  };
  return { cwd, setup };
}

/**
 * Also returns the requests that reached any server which the command started.
 * @param {string} cwd
 * @param {string[]} args
 */
async function runLogged(cwd, args) {
  const log = path.join(cwd, '../access.log');
  fs.writeFileSync(log, '');
  const result = await runNode(args, { cwd, env: { ...env, ACCESS_LOG: log } });
  const lines = fs.readFileSync(log, 'utf8').split('\n').filter(Boolean);
  return { ...result, requests: lines.map((line) => /** @type {Logged} */ (JSON.parse(line))) };
}

/** @param {Logged[]} requests */
export const writesOf = (requests) =>
  requests
    .filter((it) => it.url !== '/api/usage' && looksLikeWrite({ ...it, pathname: it.url }))
    .map(({ method, url, body }) => `${method} ${url} ${body}`.replace(NONCES, '<nonce>'));

/** @param {Logged[]} requests */
const usedOf = (requests) =>
  requests
    .flatMap(({ headers }) => headers['x-used'] ?? [])
    .filter((name, i, names) => name !== names[i - 1])
    .map(decodeURIComponent)
    .join(', ');

/**
 * Runs tests with plain Playwright on the judge's copy of one snapshot, and returns what each did.
 * Each trial has its own copy of the tests, so that one start of the server does for all.
 * @param {History} history
 * @param {Files} snapshot
 * @param {Trial[]} trials
 * @returns {Promise<Observed[]>}
 */
export async function observe(history, snapshot, trials) {
  if (trials.length === 0) return [];
  const projects = trials.map(({ it }, i) => ({
    name: String(i),
    testDir: `trial-${i}/tests`,
    ...(it
      ? { testMatch: path.basename(it.script) }
      : { testIgnore: history.cases.map(({ script }) => path.basename(script)) }),
  }));
  const { cwd, setup } = await makeProject(history, { projects });
  writeFiles(cwd, { ...witnessed(history.app, snapshot), ...setup });
  trials.forEach(({ files }, i) => writeFiles(path.join(cwd, `trial-${i}`), files));
  const args = ['node_modules/@playwright/test/cli.js', 'test', '--reporter=json'];
  const { stdout, stderr, requests } = await runLogged(cwd, args);
  fs.rmSync(path.dirname(cwd), { recursive: true });

  /** @type {JSONReport} */
  const report = JSON.parse(stdout);
  if (requests.length === 0)
    fail(`The app of ${history.name} did not start.\n${report.errors[0]?.message}\n${stderr}`);
  const tests = report.suites.flatMap(specsOf).flatMap((spec) => spec.tests);
  const startOf = (/** @type {(typeof tests)[0]} */ test) => Date.parse(test.results[0]?.startTime);
  // There is one worker, so a request belongs to the test that started last before it.
  const latestFirst = tests
    .filter(({ status }) => status !== 'skipped')
    .toSorted((a, b) => startOf(b) - startOf(a));
  return projects.map(({ name }) => {
    const own = tests.filter(({ projectName }) => projectName === name);
    const failed = own.find(({ status }) => status === 'unexpected');
    const sent = requests.filter(
      ({ time }) => latestFirst.find((test) => startOf(test) <= time)?.projectName === name,
    );
    return {
      passed: own.length > 0 && !failed,
      error: stripVTControlCharacters((failed?.results[0] ?? report).errors[0]?.message ?? ''),
      used: usedOf(sent),
      writes: writesOf(sent),
    };
  });
}

/**
 * Builds the git repository, with one commit a day until yesterday.
 * @param {History} history
 */
export async function makeRepository(history) {
  const { cwd, setup } = await makeProject(history);
  let time = Date.now() - history.commits.length * DAY;
  /** @param {string[]} args */
  function git(...args) {
    const date = new Date(time).toISOString();
    const dated = { ...env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    return execFileSync('git', args, { cwd, env: dated, encoding: 'utf8' }).trim();
  }
  /** @param {string} subject */
  function commit(subject) {
    git('add', '--all');
    git('commit', '--quiet', '--message', subject);
    time += DAY;
    return git('rev-parse', 'HEAD');
  }
  git('init', '--quiet', '--initial-branch=main');
  git('config', 'user.name', 'App team');
  git('config', 'user.email', 'app-team@example.com');

  /** The hash of each snapshot that is committed. @type {string[]} */
  const hashes = [];
  for (const [at, { subject, branch, moves = {} }] of history.commits.entries()) {
    if (branch) git('switch', '--quiet', '--create', branch);
    for (const file of Object.keys(moves)) fs.rmSync(path.join(cwd, file));
    writeFiles(cwd, await published({ ...history.snapshots[at], ...setup }));
    if (subject) hashes.push(commit(subject));
  }
  const fixwright = (/** @type {string[]} */ ...args) =>
    runLogged(cwd, [path.join(root, 'bin/fixwright.js'), ...args]);
  return { cwd, hashes, commit, fixwright };
}
