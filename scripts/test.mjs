// Runs the test files or folders that are named, or else those directly in __test__.
//
//   --live     replays no run of Playwright
//   --record   makes those runs for real too, and saves them for later replays
import fs from 'node:fs';
import Module from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { ensureBrowser } from './browser.mjs';
import { isolatedEnv, root, run } from './shared.mjs';

const args = process.argv.slice(2);
const mode = ['--record', '--live'].find((flag) => args.includes(flag));
const options = args.filter((arg) => arg.startsWith('--') && arg !== mode);
const named = args.filter((arg) => !arg.startsWith('--'));
const files = (named.length > 0 ? named : ['__test__']).flatMap((name) => {
  if (!fs.statSync(path.resolve(root, name)).isDirectory()) return [name];
  const inside = fs.readdirSync(path.resolve(root, name));
  return inside.filter((file) => file.endsWith('.test.mjs')).map((file) => path.join(name, file));
});

const isolated = isolatedEnv();
/** @type {NodeJS.ProcessEnv} */
const env = {
  ...isolated,
  CHROMIUM_PATH: ensureBrowser(),
  REPLAY_MODE: mode?.slice(2),
  // The install test builds with this machine's toolchain and package settings.
  CARGO_HOME: process.env.CARGO_HOME ?? path.join(os.homedir(), '.cargo'),
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup'),
  npm_config_userconfig: process.env.npm_config_userconfig ?? path.join(os.homedir(), '.npmrc'),
  NODE_COMPILE_CACHE: fs.mkdtempSync(path.join(isolated.HOME, 'compiled-')),
};
if (!files.some((file) => file.includes('install'))) {
  // Each start of Node would read these, and only the install test leaves this machine.
  delete env.NODE_EXTRA_CA_CERTS;
  if (!('enableCompileCache' in Module)) {
    env.NODE_OPTIONS = `--require=${JSON.stringify(path.join(root, 'scripts/code-cache.cjs'))}`;
  }
}
// One file more than there are cores, since some file is mostly waiting for a timeout.
const concurrency = `--test-concurrency=${Math.min(8, os.availableParallelism() + 1)}`;
const test = ['--test', '--test-reporter=spec', concurrency, ...options, ...files];
process.exitCode = run(process.execPath, test, env) ? 0 : 1;
