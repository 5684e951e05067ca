// Runners, their verdicts, and the processes that they leave.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { root } from '../scripts/shared.mjs';
import * as kit from './support/project.mjs';
import { serve, serveSite } from './support/server.mjs';

const { PAY_PAGE, PAY_STEP, assertVerdict, failureCase, makeProject } = kit;

async function stepwrightProject(t, reporter) {
  const site = await serveSite(t, { '/': PAY_PAGE });
  const project = makeProject(t, {
    'checkout.mjs': `import { Stepwright } from 'stepwright-stand-in';
      export default Stepwright.create('Checkout')
        .config({ timeout: ${kit.PATIENCE}, reporter: '${reporter}' })
        .checkpoint('Cart')
        .step('Open', (ctx) => ctx.page.goto('${site.url}'))
        .step('Pay', async (ctx) => { await ctx.page.click('#pay-btn') })
        .endCheckpoint();`,
    'self.mjs': "await (await import('./checkout.mjs')).default.run();",
  });
  const modules = path.join(project.dir, 'node_modules');
  const standIn = path.join(modules, 'stepwright-stand-in');
  fs.cpSync(path.join(root, '__test__/support/stepwright-stand-in'), standIn, { recursive: true });
  fs.mkdirSync(path.join(modules, '.bin'));
  fs.symlinkSync('../stepwright-stand-in/cli.mjs', path.join(modules, '.bin/stepwright'));
  return { site, project };
}

for (const reporter of ['console', 'json']) {
  test(`Stepwright's stand-in exits 0, and its ${reporter} report still shows the failure`, async (t) => {
    const { site, project } = await stepwrightProject(t, reporter);
    const summary = await project.fix({ validation: { command: undefined } });
    assertVerdict(summary, 'repaired');
    assert.deepEqual(site.clicks, ['pay-button']);
  });
}

test('a Stepwright script that passes leaves a baseline for its next repair', async (t) => {
  const { site, project } = await stepwrightProject(t, 'console');
  const fix = () => project.fix({ validation: { command: undefined } });
  site.pages['/'] = '<button id="pay-btn">Buy</button>';
  assertVerdict(await fix(), 'not_reproduced');
  site.pages['/'] = '<button id="x">Buy</button>';
  assertVerdict(await fix(), 'repaired');
});

test('a Stepwright script is held at its step, and gets the click that opens its target', async (t) => {
  const { site, project } = await stepwrightProject(t, 'console');
  site.pages['/'] = '<details><summary>More</summary><button id="pay-btn">Pay</button></details>';

  const summary = await project.fix({ validation: { command: undefined } });

  assertVerdict(summary, 'repaired');
  assert.match(
    summary.changes[0].fixedCode,
    /\{ await ctx\.page\.getByText\('More'\)\.click\(\); await ctx/,
  );
});

test('a Stepwright script that runs itself and exits 0 has failed too', async (t) => {
  const { project } = await stepwrightProject(t, 'console');
  const summary = await project.fix({}, failureCase({ script: { name: '', path: 'self.mjs' } }));
  assertVerdict(summary, 'repaired');
  assert.equal(summary.changes[0].filePath, 'checkout.mjs');
});

test('npx does not install a missing stepwright', async (t) => {
  const requests = [];
  const registry = await serve(t, (request, response) => {
    requests.push(request.url);
    const release = { name: 'stepwright', version: '1.0.0', bin: { stepwright: 'cli.js' } };
    const versions = { '1.0.0': { ...release, dist: { tarball: `${registry}/stepwright.tgz` } } };
    response.setHeader('content-type', 'application/json');
    response.end(
      JSON.stringify({ name: 'stepwright', 'dist-tags': { latest: '1.0.0' }, versions }),
    );
  });
  const project = makeProject(t, { 'checkout.mjs': "import 'stepwright';", 'package.json': '{}' });
  kit.setEnv(t, { npm_config_registry: registry, npm_config_yes: 'true', CI: 'true' });

  const summary = await project.fix({ validation: { command: undefined } });

  assertVerdict(summary, 'environment', /Install the runner.*validation.stepwrightPath/);
  assert(requests.includes('/stepwright') && !requests.includes('/stepwright.tgz'));
});

test('a run that gives no verdict is retried, and a red one is not', async (t) => {
  const counter = path.join(kit.tempFolder(t), 'runs');
  const project = makeProject(t, {
    'checkout.mjs': `import fs from 'node:fs';
      fs.appendFileSync(${JSON.stringify(counter)}, 'x');
      const run = fs.statSync(${JSON.stringify(counter)}).size;
      if (run <= 3) process.kill(process.pid, 'SIGKILL');
      process.exit(run === 4 ? 3 : 0);`,
  });
  const crashed = await project.fix({ validation: { retries: 1 } });
  assertVerdict(crashed, 'environment', /killed by a signal/);
  assert.equal(crashed.runs, 2);
  const red = await project.fix({ validation: { retries: 5 } });
  assertVerdict(red, 'no_safe_fix', /exited with code 3/);
  assert.equal(red.runs, 2);
});

test('a missing program, package or browser names its remedy', async (t) => {
  const project = makeProject(t, {
    'checkout.mjs': "import 'not-installed';",
    'browser.mjs': `import { chromium } from 'playwright-core';
      await chromium.launch({ executablePath: '/nowhere/chromium' });`,
  });
  const program = await project.fix({ validation: { command: 'no-such-runner {script}' } });
  assertVerdict(program, 'environment', /Could not start `no-such-runner`.*validation.command/);
  assertVerdict(await project.fix(), 'environment', /not-installed.*Install the project's/);
  const browser = await project.fix({}, failureCase({ script: { path: 'browser.mjs' } }));
  assertVerdict(browser, 'environment', /Install the browser/);
});

test('a timeout ends the whole process tree', async (t) => {
  const { project, pids } = await kit.hangingProject(t);
  const summary = await project.fix({ validation: { timeout: 8000 } });
  assertVerdict(summary, 'no_safe_fix', /timed out after 8000 ms \(`validation.timeout`\)/);
  await kit.until(() => !pids().some(kit.isRunning));
});

test('a locator that uses up the whole run is still repaired', async (t) => {
  const { project } = await kit.scene(t, PAY_PAGE, `page.setDefaultTimeout(0);\n${PAY_STEP}`);
  assertVerdict(await project.fix({ validation: { timeout: 8000 } }), 'repaired');
});

test('beforeRun runs before each run, setup once, and their failures are named', async (t) => {
  const log = path.join(kit.tempFolder(t), 'log');
  const project = makeProject(t, {
    'checkout.mjs': `import fs from 'node:fs';
      fs.appendFileSync(${JSON.stringify(log)}, fs.readFileSync('built.txt'));`,
  });
  const summary = await project.fix({
    workspace: { setup: `echo setup >> '${log}' && echo run > built.txt` },
    validation: { beforeRun: `echo reset >> '${log}'`, reproduceRuns: 2 },
  });
  assertVerdict(summary, 'not_reproduced');
  assert.equal(fs.readFileSync(log, 'utf8'), 'setup\nreset\nrun\nreset\nrun\n');

  const failed = await project.fix({ validation: { beforeRun: 'echo no database; exit 7' } });
  assertVerdict(failed, 'environment', /validation.beforeRun.*code 7: no database/);
});

test('a path with shell syntax or a leading dash is only a path', async (t) => {
  const name = '--eval=$(touch pwned); `x` & "y".mjs';
  const project = makeProject(t, { [name]: "throw new Error('The script itself ran');" });
  const summary = await project.fix({}, failureCase({ script: { name, path: name } }));
  assertVerdict(summary, 'no_safe_fix', /Error: The script itself ran/);
});

test('endless output is cut, and its end is kept', async (t) => {
  const project = makeProject(t, {
    'checkout.mjs': `for (let i = 0; i < 50; i++) console.log('x'.repeat(1e6));
      console.log('Passed: 1/2 steps');`,
  });
  assertVerdict(await project.fix(), 'no_safe_fix', /passed only 1 of 2 steps/);
});
