// Builds the addon and puts it where lib/native.js looks for it.
//
//   (no flag)   a debug build
//   --release   an optimized one
//   --prepare   npm's `prepare`: an optimized build for a tarball or a git install, and none for
//               a plain `npm ci` or `npm install` in a checkout, whose scripts build on demand
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { platformName } from '../lib/platform.js';
import { fail, root } from './shared.mjs';

const flag = process.argv[2];
const { npm_command: command, INIT_CWD: startedIn } = process.env;
const isOwnInstall =
  (command === 'ci' || command === 'install') &&
  startedIn !== undefined &&
  fs.realpathSync(startedIn) === fs.realpathSync(root);

if (flag !== '--prepare' || !isOwnInstall) build(flag !== undefined);

/** @param {boolean} release */
function build(release) {
  // Cargo leaves out link-time optimization when it also builds the rlib, which the benchmarks use.
  const args = release ? ['rustc', '--release', '--lib', '--crate-type=cdylib'] : ['build'];
  const cargo = spawnSync(
    'cargo',
    [...args, '--locked', '--message-format=json-render-diagnostics'],
    {
      cwd: root,
      stdio: ['ignore', 'pipe', 'inherit'],
      encoding: 'utf8',
      maxBuffer: Infinity,
    },
  );
  if (cargo.error)
    fail('Building Fixwright needs Rust 1.95 or later. Get it at https://rustup.rs.');
  if (cargo.status !== 0) fail('The build failed. See the messages of cargo above.');

  const library = cargo.stdout
    .split('\n')
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line))
    .filter((message) => message.target?.name === 'fixwright')
    .flatMap((message) => message.filenames ?? [])
    .find((file) => /\.(so|dylib|dll)$/.test(file));
  // Renamed into place, since writing over an addon that some process has loaded would crash it.
  const addon = path.join(root, `fixwright.${platformName()}.node`);
  fs.copyFileSync(library, `${addon}.new`);
  fs.renameSync(`${addon}.new`, addon);
}
