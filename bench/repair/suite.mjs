// A repository with one Playwright project for each case, and the apps that they test.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import { ensureBrowser, QUIET_ARGS } from '../../scripts/browser.mjs';
import { root, writeFiles } from '../../scripts/shared.mjs';
import { serveApp } from './app.mjs';
import { filesOf } from './files.mjs';

/**
 * @import { ReleaseName } from './app.mjs'
 * @import { AnyCase, Slowness } from './case.d.ts'
 * @import { Files } from './files.mjs'
 * @import { JSONReport, JSONReportSpec, JSONReportSuite } from '@playwright/test/reporter'
 * @typedef {Awaited<ReturnType<typeof makeSuite>>} Suite
 * @typedef {{ passed: boolean, error: string, used: string, writes: string[] }} Observed
 */

/** How long a test waits for an element, in milliseconds. */
export const PATIENCE = 2500;

/**
 * @param {JSONReportSuite} suite
 * @returns {JSONReportSpec[]}
 */
export const specsOf = ({ specs, suites = [] }) => [...specs, ...suites.flatMap(specsOf)];

/**
 * Splits cases over two suites, which run side by side.
 * @template T
 * @param {T[]} all
 */
export const halves = (all) =>
  [0, 1].map((half) => all.filter((_, i) => i % 2 === half)).filter((half) => half.length > 0);

/**
 * @param {string[]} args
 * @param {{ cwd: string, env: NodeJS.ProcessEnv }} options
 */
export async function runNode(args, options) {
  const child = spawn(process.execPath, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { code, stdout, stderr };
}

/**
 * @param {AnyCase[]} cases
 * @param {NodeJS.ProcessEnv} env
 * @param {{ fixing?: object, ai?: object }} [settings] More of Fixwright's settings.
 * @param {number} [usualPatience] How long the tests wait, unless a run says otherwise.
 */
export async function makeSuite(cases, env, settings = {}, usualPatience = PATIENCE) {
  const cwd = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'fixwright-corpus-')));
  process.on('exit', () => fs.rmSync(cwd, { recursive: true, force: true }));
  const apps = await Promise.all(cases.map(serveApp));
  const configWith = (/** @type {number} */ patience) => {
    const launchOptions = { executablePath: ensureBrowser(), args: QUIET_ARGS };
    const config = {
      workers: 1,
      expect: { timeout: patience },
      use: { actionTimeout: patience, launchOptions },
      projects: cases.map(({ name }, i) => {
        const slowMo = apps[i].slowness.stepMs;
        const slowed = slowMo ? { launchOptions: { ...launchOptions, slowMo } } : {};
        return { name, testDir: `${name}/tests`, use: { baseURL: apps[i].url, ...slowed } };
      }),
    };
    return { 'playwright.config.ts': `export default ${JSON.stringify(config)};` };
  };
  const write = (/** @type {Files} */ files) => writeFiles(cwd, files);
  write({
    '.gitignore': 'node_modules\ntest-results\n',
    'package.json': '{}',
    // Nothing here is flaky, so a second pass would only take time.
    'fixwright.config.json': JSON.stringify({
      ...settings,
      validation: { passes: 1 },
      fixing: { cooldownMs: 0, ...settings.fixing },
    }),
    ...configWith(usualPatience),
  });
  cases.map(filesOf).forEach(write);
  const runner = 'node_modules/@playwright/test';
  fs.mkdirSync(path.dirname(path.join(cwd, runner)), { recursive: true });
  fs.symlinkSync(path.join(root, runner), path.join(cwd, runner), 'junction');
  const git = (/** @type {string[]} */ ...args) => execFileSync('git', args, { cwd, env });
  git('init', '--quiet', '--initial-branch=main');
  git('add', '.');
  git(
    '-c',
    'user.name=Corpus',
    '-c',
    'user.email=corpus@example.com',
    'commit',
    '-qm',
    'Add the tests',
  );

  const node = (/** @type {string[]} */ ...args) => runNode(args, { cwd, env });
  const appOf = (/** @type {AnyCase} */ it) => apps[cases.indexOf(it)];

  /**
   * Runs some of the tests with plain Playwright, and returns what each did.
   * @param {AnyCase[]} some
   * @param {ReleaseName} release
   * @param {object} [options]
   * @param {(it: AnyCase) => Files} [options.files]
   * @param {number} [options.patience]
   * @param {(it: AnyCase) => Slowness} [options.slowness]
   * @param {boolean} [options.isWitnessed] The witness tells what was used, but slows each action.
   */
  async function observe(some, release, options = {}) {
    const { files = filesOf, patience = usualPatience, slowness, isWitnessed = true } = options;
    /** @type {Map<AnyCase, Observed>} */
    const observed = new Map();
    if (some.length === 0) return observed;
    for (const it of some)
      Object.assign(appOf(it), {
        release,
        isWitnessed,
        slowness: slowness?.(it) ?? {},
        used: [],
        writes: [],
      });
    [configWith(patience), ...some.map(files)].forEach(write);
    const projects = some.map(({ name }) => `--project=${name}`);
    const { stdout } = await node(`${runner}/cli.js`, 'test', '--reporter=json', ...projects);
    for (const it of some) appOf(it).slowness = {};
    [configWith(usualPatience), ...some.map(filesOf)].forEach(write);

    /** @type {JSONReport} */
    const report = JSON.parse(stdout);
    const tests = report.suites.flatMap(specsOf).flatMap((spec) => spec.tests);
    for (const it of some) {
      const own = tests.filter(({ projectName }) => projectName === it.name);
      const failed = own.find(({ status }) => status !== 'expected');
      observed.set(it, {
        passed: own.length > 0 && !failed,
        error: stripVTControlCharacters((failed?.results[0] ?? report).errors[0]?.message ?? ''),
        used: appOf(it).used.join(', '),
        writes: [...appOf(it).writes],
      });
    }
    return observed;
  }

  /**
   * Runs Fixwright. Afterwards each app's `writes` are those of this command alone.
   * @param {ReleaseName} release
   * @param {string[]} args
   */
  function fixwright(release, ...args) {
    for (const app of apps) Object.assign(app, { release, isWitnessed: false, writes: [] });
    return node(path.join(root, 'bin/fixwright.js'), ...args);
  }
  return { cases, appOf, observe, fixwright };
}
