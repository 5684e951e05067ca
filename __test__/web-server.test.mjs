// The one web server that the runs in a workspace share.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { cliProject, playwrightConfig, spec } from './support/cli.mjs';
import { isRunning, setEnv, until } from './support/project.mjs';
import { deadAddress } from './support/server.mjs';

/** It builds its page when it starts, keeps its orders in memory, and logs its start and a polite stop. */
const SERVER = `const fs = require('node:fs');
const log = (word) => fs.appendFileSync(process.env.SHOP_LOG, word + ' ' + process.pid + '\\n');
fs.mkdirSync('dist', { recursive: true });
fs.copyFileSync(process.env.SHOP_PAGE, 'dist/index.html');
let orders = 0;
require('node:http').createServer((request, response) => {
  if (request.method === 'POST') return response.end(String(++orders));
  response.setHeader('content-type', 'text/html').end(fs.readFileSync('dist/index.html'));
}).listen(process.env.SHOP_PORT, '127.0.0.1', () => log('start'));
process.on('SIGTERM', () => process.exit(log('stop')));`;

const pageWith = (id, status) => `<p role="status"></p>
<button id="${id}" onclick="fetch('/api/pay', { method: 'POST' }).then((it) => it.text()).then((number) => {
  document.querySelector('p').textContent = ${status};
})">Pay</button>`;

const pays = (status) =>
  `await pay(page);\n  await expect(page.getByRole('status')).toHaveText(${status});`;

/** The tests have their baselines, and then the button gets another id. */
async function brokenShop(t, tests, { playwright, status = "'Ordered'" } = {}) {
  const url = await deadAddress();
  const stop = "gracefulShutdown: { signal: 'SIGTERM', timeout: 5000 }";
  const more = `expect: { timeout: 1500 }, webServer: { command: 'exec node server.js', url: '${url}', ${stop} },`;
  const files = {
    'server.js': SERVER,
    'playwright.config.ts': playwrightConfig(url, more, 'actionTimeout: 1500,'),
    'tests/pay.ts': "export const pay = (page) => page.locator('#pay-btn').click();\n",
    'tests/shop.spec.ts': spec(tests, "import { pay } from './pay';"),
  };
  const project = cliProject(t, files, { playwright });
  const [log, page] = ['server.log', 'page.html'].map((it) => path.join(project.folder, it));
  setEnv(t, { SHOP_PORT: new URL(url).port, SHOP_LOG: log, SHOP_PAGE: page });
  fs.writeFileSync(page, pageWith('pay-btn', status));
  assert.equal((await project.cli(['record'])).code, 0);
  project.git('clean', '--force', 'dist');
  project.commit({ '.gitignore': `${project.read('.gitignore')}dist/\n` });
  fs.writeFileSync(page, pageWith('pay-button', status));
  fs.writeFileSync(log, '');
  /** The process of each server that has logged `word`. */
  const servers = (word) =>
    fs.readFileSync(log, 'utf8').match(new RegExp(`(?<=${word} )\\d+`, 'g')) ?? [];
  return Object.assign(project, { servers, url });
}

const FIX = ['--no-history'];

for (const playwright of ['@playwright/test', 'playwright-test-1.52']) {
  test(`all runs of a repair meet one web server, with what it has built (${playwright})`, async (t) => {
    const project = await brokenShop(
      t,
      { one: pays('/Order/'), two: pays('/Order/') },
      { playwright },
    );
    const { summaries, all } = await project.fixAll(FIX);
    assert.deepEqual(
      summaries.map((it) => `${it.verdict} ${it.assurance}`),
      ['repaired verified', 'duplicate verified'],
      all,
    );
    // One is for the run in the checkout, and one for the workspace.
    assert.equal(project.servers('start').length, 2, all);
    assert.deepEqual(project.servers('stop'), project.servers('start'));
  });
}

test('a test that needs a new server is repaired all the same', async (t) => {
  const project = await brokenShop(t, { one: pays("'Order 1'") }, { status: "'Order ' + number" });
  const { summaries, stderr, all } = await project.fixAll(FIX);
  assert.deepEqual([summaries[0].verdict, summaries[0].assurance], ['repaired', 'verified'], all);
  assert.equal(stderr.match(/the web server may remember earlier runs/g).length, 1, all);
  // After the failure, both passes are made anew, each with its own server.
  assert.equal(project.servers('start').length, 4);
});

test('a git hook, and a reset of the data, find the port free', async (t) => {
  const project = await brokenShop(t, { one: pays('/Order/') });
  const probe = `fetch('${project.url}').then(() => process.exit(1), () => {})`;
  const hook = path.join(project.dir, '.git/hooks/pre-commit');
  fs.writeFileSync(hook, `#!/bin/sh\nexec node -e "${probe}"`, { mode: 0o755 });
  assert.deepEqual((await project.fixAll(FIX)).verdicts, ['repaired']);

  const validation = { beforeRun: `node -e "${probe}"` };
  project.git('config', 'core.hooksPath', 'none');
  project.commit({ 'fixwright.config.json': JSON.stringify({ validation }) });
  const { verdicts, all } = await project.fixAll([...FIX, '--dry-run']);
  assert.match(String(verdicts), /^(repaired|duplicate)$/, all);
});

test('Ctrl-C in a batch stops the kept server, and leaves nothing behind', async (t) => {
  const project = await brokenShop(t, { one: pays('/Order/'), two: pays('/Order/') });
  const running = project.start(['fix', ...FIX]);
  await until(() => running.said.includes('run 2 (edited)'));
  running.child.kill('SIGINT');
  const { code, all } = await running.ended;
  assert.equal(code, 130, all);
  assert.deepEqual(project.servers('stop'), project.servers('start'));
  assert.deepEqual(project.servers('start').map(isRunning), [false, false]);
  assert.equal(project.git('worktree', 'list').trim().split('\n').length, 1);
  assert.deepEqual(project.fixBranches(), []);
});
