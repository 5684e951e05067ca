// Failures that are not in the body of a plain, committed test: beside a wait, in a fixture, in a
// global set-up, in generated tests, and under titles that change.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../scripts/shared.mjs';
import { cliProject, PAY, playwrightConfig, spec, start, suiteScene } from './support/cli.mjs';
import * as kit from './support/project.mjs';
import { liveTest, test } from './support/replay/test.mjs';
import { serveSite } from './support/server.mjs';

const SHOP = `<button id="cancel">Cancel</button><p id="out"></p>
  <button id="pay-button" onclick="fetch('/api/pay', { method: 'POST' }).then(() => (out.innerHTML = '<b>Paid</b>'))">Pay</button>`;
const OLD_SHOP = SHOP.replace('pay-button', 'pay-btn');

/** A project with no action timeout, as by default. Its tests time out after 6 seconds. */
async function withoutActionTimeout(t, files, options) {
  const site = await serveSite(t, { '/': SHOP });
  const config = playwrightConfig(site.url, 'timeout: 6000,', '');
  return { site, project: cliProject(t, { 'playwright.config.ts': config, ...files }, options) };
}

/** `fix --apply` must leave no stale locator in `file`, which has `count` of them. */
async function assertAllRepaired(project, file, count) {
  const { code, verdicts, all } = await project.fixAll(['--apply']);
  assert.deepEqual([code, verdicts], [0, Array(count).fill('repaired')], all);
  assert.equal(project.read(file).match(/#pay-button/g).length, count);
}

const CLICK = "page.locator('#pay-btn').click()";
const WAITS = {
  'a response': `const paid = page.waitForResponse('**/api/pay');\n  await ${CLICK};\n  await paid;`,
  'a request, after the click in Promise.all': `await Promise.all([${CLICK}, page.waitForRequest('**/api/pay')]);`,
  'an element, in Promise.all': `await Promise.all([page.locator('#out b').waitFor(), ${CLICK}]);`,
};

test('the click is blamed, and not a wait beside it, when the test times out', async (t) => {
  const { project } = await withoutActionTimeout(t, { 'tests/shop.spec.ts': spec(WAITS) });
  await assertAllRepaired(project, 'tests/shop.spec.ts', 3);
});

test('1.52: the click is blamed when the wait beside it times out first', async (t) => {
  const options = { playwright: 'playwright-test-1.52' };
  const { project } = await suiteScene(t, SHOP, WAITS, options);
  await assertAllRepaired(project, 'tests/shop.spec.ts', 3);
});

test('a stale locator in a hook or a fixture of any scope is repaired', async (t) => {
  const OPEN = 'const page = await browser.newPage({ baseURL: test.info().project.use.baseURL });';
  const steps = `await page.goto('/');\n${PAY}`;
  const file = (body, fixtures = '') =>
    `import { test as base } from '@playwright/test';\nconst test = base.extend({${fixtures}});\n${body}`;
  const files = {
    'tests/before-all.spec.ts': file(
      `test.beforeAll(async ({ browser }) => {\n${OPEN}\n${steps}\n});\ntest('a', () => {});`,
    ),
    'tests/after-each.spec.ts': file(
      `test.afterEach(async ({ page }) => {\n${steps}\n});\ntest('b', () => {});`,
    ),
    'tests/fixture.spec.ts': file(
      "test('c', ({ paid }) => {});",
      `paid: async ({ page }, use) => {\n${steps}\nawait use(1);\n}`,
    ),
    'tests/worker.spec.ts': file(
      "test('d', ({ paid }) => {});",
      `paid: [async ({ browser }, use) => {\n${OPEN}\n${steps}\nawait use(1);\n}, { scope: 'worker' }]`,
    ),
  };
  const { project } = await withoutActionTimeout(t, files);
  const { code, verdicts, all } = await project.fixAll(['--apply']);
  assert.deepEqual([code, verdicts], [0, Array(4).fill('repaired')], all);
  for (const name of Object.keys(files)) assert.match(project.read(name), /#pay-button/);
});

const GLOBAL_SETUP = `import { chromium } from '@playwright/test';
export default async function (config) {
  const { baseURL, launchOptions } = config.projects[0].use;
  const browser = await chromium.launch(launchOptions);
  const page = await browser.newPage({ baseURL });
  page.setDefaultTimeout(${kit.PATIENCE});
  await page.goto('/');
  ${PAY}
  await page.getByText('Paid').waitFor();
  await browser.close();
}`;

for (const playwright of ['@playwright/test', 'playwright-test-1.52']) {
  liveTest(
    `${playwright}: a globalSetup is recorded, repaired, and followed by its tests`,
    async (t) => {
      const config = "globalSetup: ['./seed.ts', './tests/sign-in.ts'],";
      const files = { 'seed.ts': 'export default () => {};', 'tests/sign-in.ts': GLOBAL_SETUP };
      const tests = { opens: "await page.goto('/other');" };
      const { site, project } = await suiteScene(t, OLD_SHOP, tests, { config, files, playwright });
      assert.equal((await project.cli(['record'])).code, 0);
      site.pages['/'] = SHOP;
      const { code, summaries, all } = await project.fixAll(['--apply']);
      assert.deepEqual([code, summaries.length, summaries[0].assurance], [0, 1, 'verified'], all);
      assert.deepEqual(summaries[0].location, { file: 'tests/sign-in.ts', line: 8 });
      assert.match(project.read('tests/sign-in.ts'), /#pay-button/);
      assert.equal(site.visits['/other'], 2, 'The test ran for `record`, and after the repair.');
    },
  );
}

liveTest('a globalSetup that fails with no browser is named with its line', async (t) => {
  const files = {
    'seed.ts':
      "export default () => {\n  const db = { connect() { throw new Error('No database'); } };\n  db.connect();\n};",
  };
  const config = "globalSetup: './seed.ts',";
  const { project } = await suiteScene(t, SHOP, undefined, { config, files });
  const { code, stderr } = await project.cli(['fix']);
  assert.equal(code, 2);
  assert.match(stderr, /No database\s+That happened at .*seed\.ts:2\./);
});

liveTest(
  'playwright-bdd: the steps are repaired, and every feature that may use them is run',
  async (t) => {
    const site = await serveSite(t, { '/': `${SHOP}<button id="printButton">Print</button>` });
    const steps = (definitions) =>
      `import { createBdd } from 'playwright-bdd';\nconst { When } = createBdd();\n${definitions}`;
    const project = cliProject(t, {
      '.gitignore': 'node_modules/\n.features-gen/\n',
      'playwright.config.ts': `import { defineBddConfig } from 'playwright-bdd';${playwrightConfig(site.url).replace("'tests'", "defineBddConfig({ features: '*.feature', steps: 'steps/*.ts' })")}`,
      'pay.feature':
        'Feature: Paying\n Scenario: Pays\n  When I open "/"\n  And I pay\n  And I print\n',
      'other.feature': 'Feature: Other\n Scenario: Opens\n  When I open "/other"\n',
      'steps/pay.ts': steps(`When('I open {string}', ({ page }, to) => page.goto(to));
      When('I pay', async ({ page }) => {\n${PAY}\n});`),
      'steps/print.ts': steps(
        "When('I print', async ({ page }) => {\nawait page.locator('#print-btn').click();\n});",
      ),
    });
    const bdd = path.join(project.dir, 'node_modules/playwright-bdd');
    fs.symlinkSync(path.join(root, 'node_modules/playwright-bdd'), bdd);
    const generate = [path.join(bdd, 'dist/cli/index.js')];
    const generated = await start(process.execPath, generate, { cwd: project.dir }).ended;
    assert.equal(generated.code, 0, generated.all);

    const { code, summaries, all } = await project.fixAll();
    assert.equal(code, 3, all);
    assert.match(project.added(summaries[0].branch).join(), /#pay-button.*#printButton/);
    assert.equal(site.visits['/other'], 2);
  },
);

const RUN_ID = 'process.env.RUN_ID ??= Math.random().toString(36);';
const PLOTS = `import { test } from '@playwright/test';
for (const plot of ['A', 'B']) {
  test(\`pays for \${plot} in run \${process.env.RUN_ID}\`, async ({ page }) => {
    await page.goto(plot === 'A' ? '/' : '/other');
    ${PAY}
    await page.getByText('Paid').waitFor();
  });
}`;

async function changingTitles(t, pages) {
  const site = await serveSite(t, pages);
  const config = `${RUN_ID}${playwrightConfig(site.url)}`;
  return {
    site,
    project: cliProject(t, { 'playwright.config.ts': config, 'tests/a.spec.ts': PLOTS }),
  };
}

liveTest('a title that changes with each run keeps its baseline and its write gate', async (t) => {
  const { site, project } = await changingTitles(t, { '/': OLD_SHOP, '/other': OLD_SHOP });
  assert.equal((await project.cli(['record'])).code, 0);
  site.pages['/'] = SHOP.replace('/api/pay', '/api/refund');
  const refused = await project.fixAll(['-g', 'for A']);
  kit.assertVerdict(refused.summaries[0], 'no_safe_fix', /refund/);
  assert.equal(site.visits['/api/refund'], undefined);

  site.pages = { '/': SHOP, '/other': SHOP };
  const { summaries, verdicts, all } = await project.fixAll();
  assert.deepEqual(
    [verdicts, summaries[0].assurance],
    [['repaired', 'duplicate'], 'verified'],
    all,
  );
  assert.match(all, /pays for A in run <varies>/);
});

liveTest(
  'the blobs of a sharded run are read, and their tests found under new titles',
  async (t) => {
    const { project } = await changingTitles(t, { '/': SHOP, '/other': SHOP });
    const blobs = path.join(project.folder, 'blobs');
    for (const shard of [1, 2]) {
      const env = { PLAYWRIGHT_BLOB_OUTPUT_FILE: path.join(blobs, `report-${shard}.zip`) };
      const args = ['--fully-parallel', `--shard=${shard}/2`, '--reporter=blob'];
      assert.equal((await project.playwright(args, { env })).code, 1);
    }
    const { verdicts, all } = await project.fixAll(['--report', blobs]);
    assert.deepEqual(verdicts, ['repaired', 'duplicate'], all);
    assert.deepEqual(fs.readdirSync(blobs), ['report-1.zip', 'report-2.zip']);

    fs.writeFileSync(path.join(blobs, 'report-1.zip'), 'no zip');
    const damaged = await project.cli(['fix', '--report', path.join(blobs, 'report-1.zip')]);
    assert.equal(damaged.code, 2);
    assert.match(damaged.stderr, /could not read .* as blob reports .*merge-reports/);
  },
);
