// A repository with one Playwright project for each case, and the apps that they test.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { ensureBrowser, QUIET_ARGS } from '../../scripts/browser.mjs';
import { root } from '../../scripts/shared.mjs';
import { serveApp } from './app.mjs';

/** @import { Case } from './case.d.ts' */

/** How long a test waits for an element, in milliseconds. */
const PATIENCE = 2500;

/** @param {Case} it */
function filesOf({ name, steps, head, fixtures = 'page', files, eol = '\n' }) {
  const body = `await page.goto('/');\n${steps.trim()}`.replace(/^ */gm, '  ');
  const spec = `${head ?? "import { test, expect } from '@playwright/test';"}\n\ntest('${name}', async ({ ${fixtures} }) => {\n${body}\n});\n`;
  const all = Object.entries({ [`tests/${name}.spec.ts`]: spec, ...files });
  return all.map(([file, content]) => [`${name}/${file}`, content.replaceAll('\n', eol)]);
}

/**
 * @param {Case[]} cases
 * @param {NodeJS.ProcessEnv} env
 */
export async function makeSuite(cases, env) {
  const cwd = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'fixwright-corpus-')));
  process.on('exit', () => fs.rmSync(cwd, { recursive: true, force: true }));
  const apps = await Promise.all(cases.map(serveApp));
  const config = {
    workers: 1,
    expect: { timeout: PATIENCE },
    use: {
      actionTimeout: PATIENCE,
      launchOptions: { executablePath: ensureBrowser(), args: QUIET_ARGS },
    },
    projects: cases.map(({ name }, i) => ({
      name,
      testDir: `${name}/tests`,
      use: { baseURL: apps[i].url },
    })),
  };
  for (const [file, content] of [
    ['.gitignore', 'node_modules\ntest-results\n'],
    ['package.json', '{}'],
    ['playwright.config.ts', `export default ${JSON.stringify(config)};`],
    // Nothing here is flaky, so a second pass would only take time.
    [
      'fixwright.config.json',
      JSON.stringify({ validation: { passes: 1 }, fixing: { cooldownMs: 0 } }),
    ],
    ...cases.flatMap(filesOf),
  ]) {
    fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
    fs.writeFileSync(path.join(cwd, file), content);
  }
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

  /** @param {string[]} args */
  async function node(...args) {
    const child = spawn(process.execPath, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    return { code, stdout, stderr };
  }
  return {
    apps,
    /** @param {string[]} args */
    fixwright: (...args) => node(path.join(root, 'bin/fixwright.js'), ...args),
    /** @param {string[]} args */
    playwright: (...args) => node(`${runner}/cli.js`, 'test', ...args),
    upgrade: () => apps.forEach((app) => (app.release = 'after')),
  };
}
