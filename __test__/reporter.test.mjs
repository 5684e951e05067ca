// Failures from a run that is over: the reporter's cases, and Playwright's JSON report.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { PAY, suiteScene } from './support/cli.mjs';
import * as kit from './support/project.mjs';
import { liveTest, test } from './support/replay/test.mjs';

const reporter = (options = '{}') =>
  `reporter: [['dot'], ['@autowright/fixwright/reporter', ${options}]],`;
const casesIn = (project) =>
  fs.readdirSync(path.join(project.dir, 'failure-cases')).filter((name) => name.endsWith('.json'));

test('the reporter saves each test that finally failed, and fix --cases repairs it', async (t) => {
  const tests = {
    pays: `await test.step('Pay now', async () => { ${PAY} });`,
    flaky: 'expect(test.info().retry).toBe(1);',
    marked: 'test.fail(); throw 1;',
    passes: '',
  };
  const { project } = await suiteScene(t, kit.PAY_PAGE, tests, {
    config: `retries: 1, ${reporter()}`,
  });
  const run = await project.playwright(['--trace=on-first-retry']);
  assert.match(run.stderr, /Saved 1 failure case\..*fix --cases failure-cases/);
  const [name] = casesIn(project);
  const saved = () => JSON.parse(project.read(`failure-cases/${name}`));
  assert.deepEqual(saved().script.test, {
    titlePath: ['pays'],
    project: '',
    tags: [],
    config: 'playwright.config.ts',
    cwd: '',
  });
  assert.equal(saved().failure.step, 'Pay now');
  fs.rmSync(path.join(project.dir, 'test-results'), { recursive: true });
  assert.match(project.read(`failure-cases/${saved().failure.artifacts.trace}`), /^PK/);
  assert.equal(project.git('status', '--porcelain'), '');

  const dry = await project.fixAll(['--cases', 'failure-cases', '--dry-run']);
  assert.deepEqual([dry.verdicts, saved().status], [['repaired'], 'pending'], dry.all);
  const { code, verdicts } = await project.fixAll(['--cases', 'failure-cases']);
  assert.deepEqual([code, verdicts, saved().status], [3, ['repaired'], 'fixed']);
  assert.deepEqual(casesIn(project), [name]);
});

liveTest('the reporter never changes how a run ends', async (t) => {
  const config = reporter("{ outputDir: 'package.json/cases' }");
  const { project } = await suiteScene(
    t,
    '',
    { fails: 'throw new Error("no");', passes: '' },
    { config },
  );
  const failed = await project.playwright([]);
  assert.equal(failed.code, 1);
  assert.match(failed.stderr, /No failure case was saved.*package\.json/);
  const home = path.join(project.dir, 'node_modules/@autowright/fixwright');
  for (const name of fs.readdirSync(home))
    if (name.endsWith('.node')) fs.rmSync(path.join(home, name));
  assert.deepEqual(await project.playwright(['-g', 'passes']).then((it) => [it.code, it.stderr]), [
    0,
    '',
  ]);
  assert.match(
    (await project.playwright(['-g', 'fails'])).stderr,
    /No failure case was saved.*addon/,
  );
});

liveTest('watch repairs cases as they arrive, until it is stopped', async (t) => {
  const { project } = await suiteScene(t, undefined, undefined, { config: reporter() });
  fs.mkdirSync(path.join(project.dir, 'failure-cases'));
  const watching = project.start(['watch', 'failure-cases', '--json']);
  t.after(() => watching.child.kill());
  await kit.until(() => watching.said.includes('Watching'));
  await project.playwright([]);
  await kit.until(() => watching.said.includes('repaired'));
  watching.child.kill('SIGTERM');
  const { code, stdout } = await watching.ended;
  assert.deepEqual([code, JSON.parse(stdout).verdict], [143, 'repaired']);
});

test('--report repairs the failures of a JSON report from another machine', async (t) => {
  const nested = `import { test } from '@playwright/test';
    test.describe('cart', { tag: '@two words' }, () => test.describe(() => test.describe('full @a', () => {
      test('pays', { tag: '@b' }, async ({ page }) => { await page.goto('/'); ${PAY} });
    })));`;
  const { site, project } = await suiteScene(t, kit.PAY_PAGE, null, {
    files: { 'tests/a.spec.ts': nested },
  });
  const { stdout } = await project.playwright(['--reporter=json']);
  const file = path.join(project.folder, 'report.json');
  fs.writeFileSync(file, `\ufeff${stdout.replaceAll(project.dir, 'D:\\\\a\\\\shop')}`);
  const { code, verdicts, all } = await project.fixAll(['--report', file]);
  assert.deepEqual([code, verdicts], [3, ['repaired']], all);
  site.pages['/'] = '<button id="pay-btn">Pay</button>';
  const later = await project.fixAll(['--report', file]);
  assert.deepEqual([later.code, later.verdicts], [0, ['not_reproduced']]);
});
