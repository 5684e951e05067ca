// A Playwright Test project with Fixwright installed in it, and the means to run the command there.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { root } from '../../scripts/shared.mjs';
import { makeProject, PATIENCE, PAY_PAGE } from './project.mjs';
import { serveSite } from './server.mjs';

const manifest = JSON.parse(fs.readFileSync(path.join(root, 'package.json')));

function link(target, place) {
  fs.mkdirSync(path.dirname(place), { recursive: true });
  fs.rmSync(place, { force: true });
  fs.symlinkSync(target, place);
}

/** Lays the package out as npm would, with only the files that it publishes. */
export function install(folder, playwright = '@playwright/test') {
  const modules = path.join(folder, 'node_modules');
  const home = path.join(modules, manifest.name);
  for (const entry of ['package.json', ...manifest.files]) {
    const [within, ending] = entry.split('*');
    const names = ending
      ? fs.readdirSync(path.join(root, within)).filter((it) => it.endsWith(ending))
      : [''];
    for (const name of names) {
      const [from, to] = [root, home].map((it) => path.join(it, within, name));
      if (ending === '.node') link(from, to);
      else fs.cpSync(from, to, { recursive: true });
    }
  }
  for (const name of Object.keys(manifest.dependencies)) {
    link(path.join(root, 'node_modules', name), path.join(modules, name));
  }
  link(path.join(root, 'node_modules', playwright), path.join(modules, '@playwright/test'));
  link(path.join(home, manifest.bin.fixwright), path.join(modules, '.bin/fixwright'));
  link(path.join(modules, '@playwright/test/cli.js'), path.join(modules, '.bin/playwright'));
}

/** `more` is the text of further settings. */
export const playwrightConfig = (url, more = '', use = `actionTimeout: ${PATIENCE},`) => `
import { defineConfig } from '@playwright/test';
export default defineConfig({
  testDir: 'tests',
  workers: 1,
  use: { baseURL: '${url}', launchOptions: JSON.parse(process.env.LAUNCH_OPTIONS), ${use} },
  ${more}
});`;

/** A spec file with a test for each title. Each starts on the site's first page. */
export const spec = (tests, head = '') =>
  [
    `import { test, expect } from '@playwright/test';\n${head}`,
    ...Object.entries(tests).map(
      ([title, steps]) =>
        `test(${JSON.stringify(title)}, async ({ page }) => {\n  await page.goto('/');\n  ${steps}\n});\n`,
    ),
  ].join('\n');

export const PAY = "await page.locator('#pay-btn').click();";

/** Starts a program. `ended` resolves to its exit code and output. */
export function start(command, args, { cwd, env }) {
  const { NODE_TEST_CONTEXT: _, CI: __, FORCE_COLOR: ___, ...own } = process.env;
  const child = spawn(command, args, { cwd, env: { ...own, ...env }, stdio: 'pipe' });
  const running = { child, said: '' };
  child.stderr.on('data', (data) => (running.said += data));
  const closed = new Promise((resolve) => child.on('close', resolve));
  running.ended = Promise.all([closed, text(child.stdout)]).then(([code, stdout]) => ({
    code,
    stdout,
    stderr: running.said,
    all: `${running.said}\n${stdout}`,
  }));
  return running;
}

export function cliProject(t, files, { playwright, ...options } = {}) {
  const ignored = 'node_modules/\n.env\ntest-results/\n.auth/\n';
  const project = makeProject(
    t,
    { '.gitignore': ignored, 'package.json': '{}', ...files },
    options,
  );
  install(project.dir, playwright);
  const bin = (name) => path.join(project.dir, 'node_modules/.bin', name);
  const launch = (name, args, { cwd = '', env } = {}) =>
    start(bin(name), args, { cwd: path.resolve(project.dir, cwd), env });
  return Object.assign(project, {
    bin: bin('fixwright'),
    start: (args, options) => launch('fixwright', args, options),
    cli: (args, options) => launch('fixwright', args, options).ended,
    playwright: (args, options) => launch('playwright', ['test', ...args], options).ended,
    /** `fixwright fix --json`, with the summaries parsed. */
    async fixAll(args = [], options = undefined) {
      const result = await project.cli(['fix', '--json', ...args], options);
      const summaries = JSON.parse(result.stdout || '[]');
      return { ...result, summaries, verdicts: summaries.map((it) => it.verdict) };
    },
    read: (name) => fs.readFileSync(path.join(project.dir, name), 'utf8'),
    has: (name) => fs.existsSync(path.join(project.dir, name)),
    /** The lines that a branch adds. */
    added: (branch) =>
      project
        .git('diff', '-U0', `HEAD...${branch}`)
        .split('\n')
        .filter((line) => /^\+(?!\+\+)/.test(line))
        .map((line) => line.slice(1).trim()),
  });
}

/** A site with `pages`, and a project with `tests` in tests/shop.spec.ts. */
export async function suiteScene(t, pages = PAY_PAGE, tests = { pays: PAY }, options = {}) {
  const { files, config, ...rest } = options;
  const site = await serveSite(t, typeof pages === 'string' ? { '/': pages } : pages);
  const own = { 'playwright.config.ts': playwrightConfig(site.url, config) };
  if (tests) own['tests/shop.spec.ts'] = spec(tests);
  return { site, project: cliProject(t, { ...own, ...files }, rest) };
}
