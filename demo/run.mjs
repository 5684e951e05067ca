// Breaks two Playwright tests with a new release of their shop, and runs `fixwright fix`. One test is
// out of date and gets repaired. The other has found a real bug, and is left alone.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { ensureBrowser, QUIET_ARGS } from '../scripts/browser.mjs';
import { fail, isolatedEnv, root } from '../scripts/shared.mjs';

const probe = net.createServer().listen(0, '127.0.0.1');
await once(probe, 'listening');
const { port } = /** @type {net.AddressInfo} */ (probe.address());
probe.close();

const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'fixwright-demo-')));
const cwd = path.join(folder, 'shop');
const env = {
  ...isolatedEnv(),
  SHOP_PORT: String(port),
  SHOP_RELEASE: '1',
  LAUNCH_OPTIONS: JSON.stringify({ executablePath: ensureBrowser(), args: QUIET_ARGS }),
};

/** @param {string} command @param {string[]} args */
const run = (command, ...args) => spawnSync(command, args, { cwd, env, stdio: 'inherit' }).status;

/** @param {string[]} args */
const fixwright = (...args) => run(process.execPath, path.join(root, 'bin/fixwright.js'), ...args);

/** @param {string} title */
const heading = (title) => console.log(`\n== ${title}\n`);

fs.cpSync(path.join(root, 'demo/project'), cwd, { recursive: true });
fs.writeFileSync(path.join(cwd, '.gitignore'), 'node_modules\ntest-results\n');
fs.symlinkSync(path.join(root, 'node_modules'), path.join(cwd, 'node_modules'), 'junction');
run('git', 'init', '--quiet', '--initial-branch=main');
run('git', 'config', 'user.name', 'Demo');
run('git', 'config', 'user.email', 'demo@example.com');
run('git', 'add', '.');
run('git', 'commit', '--quiet', '--message=Add the shop and its tests');

heading('1. The tests pass on the first release of the shop: npx fixwright record');
if (fixwright('record') !== 0) fail('The tests should have passed.');

heading('2. The second release breaks two of them: npx fixwright fix --html report.html');
env.SHOP_RELEASE = '2';
const report = path.join(folder, 'report.html');
const code = fixwright('fix', '--html', report);
const page = fs.existsSync(report) ? fs.readFileSync(report, 'utf8') : '';
if (code !== 1 || !page.includes('>repaired, verified<') || !page.includes('>app defect<')) {
  fail('The demo should have ended in one verified repair and one app defect.');
}
console.log(`The repository is in ${cwd}`);
