// Breaks two Playwright tests with one commit to their shop, and runs `fixwright fix` with nothing
// recorded first. One test is out of date and gets repaired. The other has found a real bug: it is
// left alone, and the commit is named.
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

heading('1. A commit rewords the order button, and breaks the list of orders: git show');
const shop = path.join(cwd, 'shop.js');
const changed = fs
  .readFileSync(shop, 'utf8')
  .replace('Place order', 'Buy now')
  .replace('product: { name', 'item: { name');
fs.writeFileSync(shop, changed);
run('git', 'commit', '--quiet', '--all', '--message=Tidy the checkout');
run('git', '--no-pager', 'show', '--format=%h %s', '--unified=0');
fs.writeFileSync(path.join(cwd, 'README.md'), 'A shop for tea things.\n');
run('git', 'add', '.');
run('git', 'commit', '--quiet', '--message=Add a README');

heading('2. After one more commit: npx fixwright fix --html report.html');
const report = path.join(folder, 'report.html');
const code = fixwright('fix', '--html', report);
const page = fs.existsSync(report) ? fs.readFileSync(report, 'utf8') : '';
const expected = [/>repaired, verified</, />app defect<.*The server failed.*Tidy the checkout/];
if (code !== 1 || !expected.every((it) => it.test(page))) {
  fail('The demo should have ended in one verified repair, and one app defect with its commit.');
}
console.log(`The repository is in ${cwd}`);
