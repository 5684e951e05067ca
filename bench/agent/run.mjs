// Compares Fixwright's agent with the Claude Agent SDK on one scripted conversation. This part
// installs both, which needs the network. compare.mjs then runs them where there is none.
//
//   --tarball FILE   a tarball from `npm pack`, instead of making one
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { fail, root, run } from '../../scripts/shared.mjs';

const SDK = '@anthropic-ai/claude-agent-sdk';
const SDK_VERSION = '0.3.358';

const { values: options } = parseArgs({ options: { tarball: { type: 'string' } } });
const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin` };

/**
 * Runs a command in a network namespace that has nothing but loopback.
 * @param {string[]} command
 */
function offline(...command) {
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  const shell = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  return run('unshare', ['--net', ...asRoot, ...shell, ...command], env);
}

/**
 * Installs one package into an empty project.
 * @param {string} project
 * @param {string} specifier
 */
function install(project, specifier) {
  fs.rmSync(project, { recursive: true, force: true });
  fs.mkdirSync(project, { recursive: true });
  fs.writeFileSync(path.join(project, 'package.json'), '{ "private": true }\n');
  const flags = [
    '--prefix',
    project,
    '--ignore-scripts',
    '--save-exact',
    '--no-audit',
    '--no-fund',
  ];
  if (!run('npm', ['install', ...flags, specifier])) fail(`${specifier} could not be installed.`);
}

/** @param {string} folder */
function pack(folder) {
  if (!run('npm', ['pack', '--loglevel=warn', '--pack-destination', folder]))
    fail('`npm pack` failed.');
  return path.join(folder, fs.readdirSync(folder)[0]);
}

if (!offline('true')) {
  fail(
    'The Agent SDK is run only in a network namespace, and none could be made. That takes Linux, ' +
      '`unshare` (util-linux), `ip` (iproute2), and either root or unprivileged user namespaces.',
  );
}
const given = options.tarball && path.resolve(process.env.INIT_CWD ?? '.', options.tarball);
if (given && !fs.existsSync(given)) fail(`--tarball is ${given}, which does not exist.`);

// Outside the checkout, so that neither agent finds its git repository or its packages.
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'fixwright-bench-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

const ours = path.join(scratch, 'fixwright');
install(ours, given ?? pack(scratch));

const theirs = path.join(root, 'target/bench', `agent-sdk-${SDK_VERSION}`);
// npm writes the lock file last, so an interrupted install is not mistaken for a whole one.
if (!fs.existsSync(path.join(theirs, 'package-lock.json')))
  install(theirs, `${SDK}@${SDK_VERSION}`);

const compare = path.join(root, 'bench/agent/compare.mjs');
process.exitCode = offline(process.execPath, compare, scratch, ours, theirs) ? 0 : 1;
