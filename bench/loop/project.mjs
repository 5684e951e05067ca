// A repository with a broken locator in it, and the site that it tests.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { ensureBrowser, QUIET_ARGS } from '../../scripts/browser.mjs';
import { fail, root } from '../../scripts/shared.mjs';

const PAGE = '<h1>Cart</h1><button id="cancel">Cancel</button><button id="pay-button">Pay</button>';
/** Every other path shows `PAGE`. @type {Record<string, string>} */
export const pages = {};
const server = http.createServer((request, response) =>
  response.setHeader('content-type', 'text/html').end(pages[String(request.url)] ?? PAGE),
);
await once(server.unref().listen(0, '127.0.0.1'), 'listening');

export const url = `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}`;
export const launchOptions = { executablePath: ensureBrowser(), args: QUIET_ARGS };

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'fixwright-bench-')));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

/**
 * It is removed at exit.
 * @param {string[][]} files each a path and its text
 */
export function folderWith(files) {
  const folder = fs.mkdtempSync(path.join(scratch, 'folder-'));
  for (const [file, text] of files) {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), text);
  }
  return folder;
}

/** @param {string[][]} files */
export function repositoryWith(files) {
  const cwd = folderWith([
    ['.gitignore', 'node_modules\ntest-results\n'],
    ['package.json', '{}'],
    ...files,
  ]);
  for (const name of ['node_modules/@playwright/test', 'node_modules/playwright-core']) {
    fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
    fs.symlinkSync(path.join(root, name), path.join(cwd, name), 'junction');
  }
  const git = (/** @type {string[]} */ ...args) =>
    execFileSync('git', args, { cwd, encoding: 'utf8' });
  git('init', '--quiet', '--initial-branch=main');
  git('add', '.');
  git(
    '-c',
    'user.name=Bench',
    '-c',
    'user.email=bench@example.com',
    '-c',
    'gc.auto=0',
    'commit',
    '-qm',
    'Add the tests',
  );
  git('gc', '--quiet');
  return { cwd, git };
}

/** @param {number} n */
export const caseFile = (n) => [
  `${n}.json`,
  JSON.stringify({
    id: `fc-${n}`,
    status: 'pending',
    script: { path: `scripts/${n}.mjs` },
    failure: { error: { message: 'It failed' } },
  }),
];

/**
 * In seconds.
 * @param {() => Promise<unknown>} work
 */
export async function timed(work) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/**
 * Runs Node in `cwd`, and ends the benchmark unless that exits with `expected`.
 * @param {string} cwd
 * @param {number} expected
 * @param {string[]} args
 */
export async function node(cwd, expected, ...args) {
  const [code] = await once(spawn(process.execPath, args, { cwd, stdio: 'ignore' }), 'exit');
  if (code !== expected) fail(`${args.join(' ')} exited with ${code}, and not with ${expected}.`);
}

/**
 * Runs Node as `node` does. Returns its time, and the CPU time and the peak memory of that one process.
 * @param {string} cwd
 * @param {number} expected
 * @param {string[]} args
 */
export async function measured(cwd, expected, ...args) {
  const usage = path.join(root, 'bench/loop/usage.cjs');
  const seconds = await timed(() => node(cwd, expected, '--require', usage, ...args));
  const used = JSON.parse(fs.readFileSync(`${cwd}.usage`, 'utf8'));
  const cpuSeconds = (used.userCPUTime + used.systemCPUTime) / 1e6;
  return { seconds, cpuSeconds, mebibytes: used.maxRSS / 1024 };
}
