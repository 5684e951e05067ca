// Breaks a script by changing its site, and has Fixwright repair it. It needs no key and no network.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify, stripVTControlCharacters } from 'node:util';
import { FileFailureSource, FixingLoop, generateId } from '../index.js';
import { ensureBrowser, QUIET_ARGS } from '../scripts/browser.mjs';
import { fail, isolatedEnv, root } from '../scripts/shared.mjs';
import { serveShop } from './site.mjs';

const launchOptions = { executablePath: ensureBrowser(), args: QUIET_ARGS };
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'fixwright-demo-'));
const [project, cases] = [path.join(folder, 'shop-tests'), path.join(folder, 'failure-cases')];
const shop = await serveShop();
process.env = {
  ...isolatedEnv(),
  SHOP_URL: shop.url,
  LAUNCH_OPTIONS: JSON.stringify(launchOptions),
};

/** @param {string} command @param {string[]} args */
async function run(command, ...args) {
  const { stdout } = await promisify(execFile)(command, args, { cwd: project, env: process.env });
  return stdout.trimEnd();
}

/** @param {string} title */
const heading = (title) => console.log(`\n== ${title}\n`);

fs.cpSync(path.join(root, 'demo/project'), project, { recursive: true });
fs.writeFileSync(path.join(project, '.gitignore'), 'node_modules\n');
fs.symlinkSync(path.join(root, 'node_modules'), path.join(project, 'node_modules'), 'junction');
await run('git', 'init', '--initial-branch=main');
await run('git', 'config', 'user.name', 'Demo');
await run('git', 'config', 'user.email', 'demo@example.com');
await run('git', 'add', '.');
await run('git', 'commit', '--message=Add the order script');

heading('1. The script passes on the first release of the shop');
console.log(await run(process.execPath, 'order.mjs'));

heading('2. The shop changes, and the script fails');
shop.release = 2;
const output = await run(process.execPath, 'order.mjs').then(
  () => fail('The script should have failed.'),
  (error) => stripVTControlCharacters(error.stderr),
);
const message = output.slice(output.search(/^\w+\.\w+: /m)).split('\n\n')[0];
console.log(message);
const id = generateId();
/** @type {import('../index.d.ts').FailureCase} */
const failureCase = {
  id,
  status: 'pending',
  timestamp: new Date().toISOString(),
  script: { name: 'Order a teapot', path: 'order.mjs' },
  failure: { step: 'Go to checkout', error: { message }, artifacts: {} },
};
fs.mkdirSync(cases);
fs.writeFileSync(path.join(cases, `${id}.json`), JSON.stringify(failureCase, null, 2));

heading('3. Fixwright repairs it');
const config = { workDir: project, validation: { command: 'node {script}' } };
const [summary] = await new FixingLoop(config, new FileFailureSource(cases)).runOnce();
shop.close();
if (summary?.verdict !== 'repaired') fail('The demo did not end in a repair.');

heading('4. The diff');
console.log(await run('git', 'diff', `main..${summary.branch}`));
console.log(`\nBranch: ${summary.branch}\nRepository: ${project}`);
