// A user's repository, with a bare one as `origin`, and the means to run Fixwright on it.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FixingLoop } from '@autowright/fixwright';
import { QUIET_ARGS } from '../../scripts/browser.mjs';
import { root, writeFiles } from '../../scripts/shared.mjs';
import { serveSite } from './server.mjs';

export { writeFiles };

assert(process.env.CHROMIUM_PATH, 'Run tests with `npm test`, or `node scripts/test.mjs FILE`.');
process.env.LAUNCH_OPTIONS = JSON.stringify({
  executablePath: process.env.CHROMIUM_PATH,
  args: QUIET_ARGS,
});

/** How long a script waits for an element. A failing run takes at least this long. */
export const PATIENCE = 3000;

const EVENTS = [
  'started',
  'stopped',
  'failure:received',
  ...'start analyzing fixing validating success failed regression new_error'
    .split(' ')
    .map((name) => `attempt:${name}`),
  'pr:created',
  'failure:completed',
  'error',
];

/** The folders that were handed out, in order. */
export const usedFolders = [];

export function tempFolder(t) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'fixwright-test-')));
  usedFolders.push(folder);
  t.after(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A plain script that opens `url` and then does `steps`. It leaves the browser open if it throws. */
export const script = (url, steps) => `import { chromium } from 'playwright-core';
const browser = await chromium.launch(JSON.parse(process.env.LAUNCH_OPTIONS));
const page = await browser.newPage();
page.setDefaultTimeout(${PATIENCE});
page.setDefaultNavigationTimeout(30000);
await page.goto('${url}/');
${steps}
await browser.close();
`;

export const failureCase = (fields = {}, failure = {}) => ({
  id: 'fc-1',
  status: 'pending',
  timestamp: '2026-01-15T10:00:00.000Z',
  script: { name: 'Checkout', path: 'checkout.mjs' },
  failure: { step: 'Pay', error: { message: 'It failed' }, artifacts: {}, ...failure },
  ...fields,
});

export function makeProject(t, files, { playwright = 'playwright-core', init = [] } = {}) {
  const folder = tempFolder(t);
  const [dir, origin] = [path.join(folder, 'my project'), path.join(folder, 'origin.git')];
  const git = (...args) => execFileSync('git', args, { cwd: dir, stdio: 'pipe' }).toString();
  writeFiles(dir, { '.gitignore': 'node_modules/\n.env\n', ...files });
  git('init', '--initial-branch=main', ...init);
  git('init', '--bare', '--initial-branch=main', ...init, origin);
  git('config', 'user.name', 'Test');
  git('config', 'user.email', 'test@example.com');
  git('remote', 'add', 'origin', origin);
  const commit = (more = {}) => {
    writeFiles(dir, more);
    git('add', '--all');
    git('commit', '--message=Add files');
    git('push', '--quiet', 'origin', 'HEAD');
  };
  commit();
  fs.mkdirSync(path.join(dir, 'node_modules'));
  fs.symlinkSync(
    path.join(root, 'node_modules', playwright),
    path.join(dir, 'node_modules/playwright-core'),
  );

  const project = {
    folder,
    dir,
    origin,
    git,
    commit,
    events: [],
    names: () => project.events.map(([name]) => name),
    errors: () => project.events.filter(([name]) => name === 'error').map(([, error]) => error),
    refs: (prefix) =>
      git('for-each-ref', '--format=%(refname)', prefix).split('\n').filter(Boolean),
    fixBranches: () => project.refs('refs/heads/fix'),
    config: ({ validation, fixing, ...rest } = {}) => ({
      workDir: dir,
      verbosity: 'quiet',
      validation: { command: 'node {script}', passes: 1, ...validation },
      fixing: { cooldownMs: 0, ...fixing },
      ...rest,
    }),
    loop(config, source) {
      const loop = new FixingLoop(project.config(config), source);
      for (const name of EVENTS) loop.on(name, (...args) => project.events.push([name, ...args]));
      t.after(() => loop.stop());
      return loop;
    },
    fix: (config, given = failureCase()) => project.loop(config).processFailure(given),
  };
  t.mock.method(console, 'error', () => {});
  return project;
}

/** A site with `pages`, and a project whose script does `steps` on it. */
export async function scene(t, pages, steps, { files, ...options } = {}) {
  const site = await serveSite(t, typeof pages === 'string' ? { '/': pages } : pages);
  const project = makeProject(t, { 'checkout.mjs': script(site.url, steps), ...files }, options);
  return { site, project };
}

export const PAY_PAGE = '<button id="cancel">Cancel</button><button id="pay-button">Pay</button>';
export const PAY_STEP = "await page.click('#pay-btn');";

/** The simplest repairable failure: one renamed id. */
export const renamedId = (t, options) => scene(t, PAY_PAGE, PAY_STEP, options);

export function assertVerdict(summary, verdict, reason = /./) {
  assert.equal(summary.verdict, verdict, summary.reason);
  assert.match(summary.reason, reason);
}

/** Runs Node in a process of its own. It never rejects. */
export function runNode(args, options) {
  return new Promise((resolve) => {
    execFile(process.execPath, args, { cwd: root, ...options }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

export async function until(condition) {
  const deadline = Date.now() + 60000;
  while (!condition()) {
    assert(Date.now() < deadline, `Never true: ${condition}`);
    await sleep(20);
  }
}

/** A process that has ended may linger as a zombie until someone reaps it. */
export function isRunning(pid) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)]).includes('Z');
  } catch {
    return false;
  }
}

/** A source as a user would write one. It hands a `pending` case straight back. */
export function memorySource(...cases) {
  const statuses = new Map(cases.map((it) => [it, 'pending']));
  const source = {
    updates: [],
    add: (it) => statuses.set(it, 'pending'),
    async next() {
      const [found = null] = [...statuses].find(([, status]) => status === 'pending') ?? [];
      if (found) statuses.set(found, 'processing');
      return found;
    },
    async updateStatus(id, status, summary) {
      source.updates.push({ id, status, summary });
      for (const it of statuses.keys()) if (it.id === id) statuses.set(it, status);
    },
  };
  return source;
}

const testsThatSetEnv = new WeakSet();

/** When the test ends, the environment is again what it was before the first call. */
export function setEnv(t, variables) {
  const before = { ...process.env };
  Object.assign(process.env, variables);
  if (testsThatSetEnv.has(t)) return;
  testsThatSetEnv.add(t);
  t.after(() => {
    for (const name of Object.keys(process.env)) if (!(name in before)) delete process.env[name];
    Object.assign(process.env, before);
  });
}

/**
 * A script that never ends and ignores signals. It starts a browser, a detached child with an empty
 * environment, and a daemon that has lost its parent. `pids()` lists them once all are up.
 */
export async function hangingProject(t) {
  const file = path.join(tempFolder(t), 'pids.json');
  const steps = `const { spawn, execSync } = await import('node:child_process');
    const { renameSync, writeFileSync } = await import('node:fs');
    for (const signal of ['SIGINT', 'SIGTERM']) process.removeAllListeners(signal).on(signal, () => {});
    const child = spawn('/bin/sleep', ['120'], { detached: true, env: {} });
    const daemon = execSync(\`node -p "const c = child_process.spawn('sleep', ['120'], { detached: true, stdio: 'ignore' }); c.unref(); String(c.pid)"\`);
    const { processInfo } = await (await browser.newBrowserCDPSession()).send('SystemInfo.getProcessInfo');
    const pids = [process.pid, child.pid, Number(daemon), ...processInfo.map((it) => it.id)];
    writeFileSync(${JSON.stringify(`${file}.new`)}, JSON.stringify(pids));
    renameSync(${JSON.stringify(`${file}.new`)}, ${JSON.stringify(file)});
    await new Promise(() => setInterval(() => {}, 1000));`;
  const { project } = await scene(t, '', steps);
  const pids = () => JSON.parse(fs.readFileSync(file));
  return { project, pids, file, isUp: () => fs.existsSync(file) };
}
