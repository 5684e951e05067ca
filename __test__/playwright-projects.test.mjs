// `fixwright fix` in Playwright Test projects of the kinds that people have.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { test } from 'node:test';
import { cliProject, PAY, playwrightConfig, spec, suiteScene } from './support/cli.mjs';
import * as kit from './support/project.mjs';
import { deadAddress, serveSite } from './support/server.mjs';

const FIXED = "await page.locator('#pay-button').click();";

test('a stock TypeScript project, with default timeouts and a page that loads late', async (t) => {
  const late = `<script>setTimeout(() => (document.body.innerHTML = '${kit.PAY_PAGE}'), 1500)</script>Loading`;
  const site = await serveSite(t, { '/': late });
  const project = cliProject(t, {
    'playwright.config.ts': playwrightConfig(site.url, "reporter: 'html',", ''),
    'tests/shop.spec.ts': spec({ pays: PAY, opens: '' }),
  });
  kit.writeFiles(project.dir, { 'test-results/old/trace.zip': 'mine' });
  const { code, summaries, all } = await project.fixAll();
  assert.equal(code, 3, all);
  assert.equal(summaries.length, 1);
  kit.assertVerdict(summaries[0], 'repaired');
  assert.deepEqual(project.added(summaries[0].branch), [FIXED]);
  assert.deepEqual(site.clicks, ['pay-button', 'pay-button']);
  // Two tests in the first run, which is also the reproduction, and two passes.
  assert.deepEqual([site.visits['/'], summaries[0].runs], [4, 3]);
  assert.equal(project.read('test-results/old/trace.zip'), 'mine');
  assert.equal(project.git('status', '--porcelain'), '');
  assert.deepEqual(project.git('ls-remote', '--heads', 'origin', 'fix/*'), '');
});

test('a project of ES modules is repaired in its page object', async (t) => {
  const files = {
    'package.json': '{ "type": "module" }',
    'fixwright.config.json': '{ "validation": { "passes": 1 } }',
    'tests/cart.ts': `export async function pay(page: any) {\n  ${PAY}\n}\n`,
    'tests/shop.spec.ts': spec({ pays: 'await pay(page);' }, "import { pay } from './cart.js';"),
  };
  const { project } = await suiteScene(t, kit.PAY_PAGE, null, { files });
  const { code, summaries, all } = await project.fixAll();
  assert.equal(code, 3, all);
  assert.deepEqual(summaries[0].location, { file: 'tests/cart.ts', line: 2 });
  assert.deepEqual(project.added(summaries[0].branch), [FIXED]);
});

for (const playwright of ['@playwright/test', 'playwright-test-1.52']) {
  test(`${playwright}: CommonJS in a monorepo package, with awkward paths and titles`, async (t) => {
    const site = await serveSite(t, { '/': kit.PAY_PAGE, '/other': '' });
    const title = 'платит $5 (a+b) [x] 支払う?';
    const project = cliProject(
      t,
      {
        'apps/web shop/package.json': '{}',
        'apps/web shop/playwright.config.js': `module.exports = { workers: 1, use: { baseURL: '${site.url}',
          actionTimeout: ${kit.PATIENCE}, launchOptions: JSON.parse(process.env.LAUNCH_OPTIONS) } };`,
        'apps/web shop/e2e (new)/cart+.spec.js': `const { test } = require('@playwright/test');
          test.describe('cart.*', { tag: '@smoke' }, () => {
            test(${JSON.stringify(title)}, async ({ page }) => {
              await page.goto('/');
              ${PAY}
            });
            for (const title of ${JSON.stringify([`${title} twice`, `${title} @slow`, title.toUpperCase()])})
              test(title, ({ page }) => page.goto('/other'));
          });`,
      },
      { playwright },
    );
    const { code, summaries, all } = await project.fixAll([], { cwd: 'apps/web shop/e2e (new)' });
    assert.equal(code, 3, all);
    assert.equal(summaries[0].changes[0].filePath, 'apps/web shop/e2e (new)/cart+.spec.js');
    assert.deepEqual(site.clicks, ['pay-button', 'pay-button']);
    assert.equal(site.visits['/other'], 3, 'The look-alike titles ran only in the first run.');
  });
}

const LOGIN = `projects: [
  { name: 'setup', testMatch: /.*\\.setup\\.ts/ },
  ...['desk top', 'phone'].map((name) => ({ name, dependencies: ['setup'], use: { storageState: '.auth/user.json' } })),
],`;
const loginPages = () => ({
  '/login': `<button id="login-button" onclick="localStorage.user = 1">Log in</button>`,
  '/': `<body><script>if (localStorage.user) document.write('${kit.PAY_PAGE}')</script>`,
});
const setUp = (id) => ({
  'tests/auth.setup.ts': `import { test as setup } from '@playwright/test';
    setup('logs in', async ({ page }) => {
      await page.goto('/login');
      await page.locator('#${id}').click();
      await page.context().storageState({ path: '.auth/user.json' });
    });`,
});

test('two projects with a login set-up get one fix', async (t) => {
  const options = { config: LOGIN, files: setUp('login-button') };
  const { project } = await suiteScene(t, loginPages(), undefined, options);
  const { code, summaries, verdicts, all } = await project.fixAll();
  assert.deepEqual([code, verdicts], [3, ['repaired', 'duplicate']], all);
  assert.equal(summaries[1].branch, summaries[0].branch);
  assert.equal(project.fixBranches().length, 1);
});

test('--apply repairs a set-up, and then runs the tests that it held up', async (t) => {
  const options = { config: LOGIN, files: setUp('login-btn') };
  const { project } = await suiteScene(t, loginPages(), undefined, options);
  const { code, verdicts, all } = await project.fixAll(['--apply']);
  assert.deepEqual([code, verdicts], [0, ['repaired', 'repaired', 'duplicate']], all);
  assert.match(project.read('tests/auth.setup.ts'), /#login-button/);
  assert.match(project.read('tests/shop.spec.ts'), /#pay-button/);
  assert.deepEqual(project.fixBranches(), []);
});

test('a serial group is run whole, and repaired to its end', async (t) => {
  const source = `import { test } from '@playwright/test';
    test('apart', ({ page }) => page.goto('/other'));
    test.describe('order', () => {
      test.describe.configure({ mode: 'serial' });
      let page;
      test.beforeAll(async ({ browser }) => { page = await browser.newPage(); });
      test('opens', () => page.goto('/'));
      test('pays', async () => { ${PAY} });
      test('prints', async () => {
        await page.locator('#print-btn').click();
      });
    });`;
  const pages = { '/': `${kit.PAY_PAGE}<button id="printButton">Print</button>`, '/other': '' };
  const { site, project } = await suiteScene(t, pages, null, {
    files: { 'tests/a.spec.ts': source },
  });
  const { code, summaries, all } = await project.fixAll();
  assert.deepEqual([code, summaries[0].changes.length], [3, 2], all);
  assert.match(project.added(summaries[0].branch).join(), /#pay-button.*#printButton/);
  // In the first run, and once more because the fix goes beyond one test of its file.
  assert.equal(site.visits['/other'], 2);

  const filtered = await project.fixAll(['--dry-run', '-g', 'prints']);
  assert.equal(filtered.summaries[0].changes?.length, 2, filtered.all);
});

async function serverProject(t) {
  const url = await deadAddress();
  const project = cliProject(t, {
    'server.js': `require('http').createServer((_, response) => response.setHeader('content-type', 'text/html')
      .end(require('fs').readFileSync('page.html'))).listen(${new URL(url).port}, '127.0.0.1', () => console.log('up'));`,
    'page.html': kit.PAY_PAGE,
    'playwright.config.ts': playwrightConfig(
      url,
      `webServer: [{ command: 'node server.js', url: '${url}', reuseExistingServer: true }],`,
    ),
    'tests/shop.spec.ts': spec({ pays: PAY }),
  });
  return { url, project };
}

test('a webServer is started for each run, and is not left running', async (t) => {
  const { url, project } = await serverProject(t);
  const { verdicts, all } = await project.fixAll();
  assert.deepEqual(verdicts, ['repaired'], all);
  await assert.rejects(fetch(url));
});

test('a server that is already running counts only while the checkout equals the base', async (t) => {
  const { project } = await serverProject(t);
  const server = spawn(process.execPath, ['server.js'], { cwd: project.dir });
  t.after(() => server.kill());
  await once(server.stdout, 'data');
  kit.writeFiles(project.dir, { 'page.html': '<button id="payButton">Pay</button>' });
  const refused = await project.fixAll();
  kit.assertVerdict(refused.summaries[0], 'environment', /already running.*--apply/);
  project.commit();
  const { summaries, all } = await project.fixAll();
  assert.match(project.added(summaries[0].branch).join(), /#payButton/, all);
});

test('the library picks the runner for a test file that has its `test` from a fixture', async (t) => {
  const files = {
    'tests/fixtures.ts': "export { test, expect } from '@playwright/test';",
    'tests/shop.spec.ts': spec({ other: "await page.goto('/other');", Pay: PAY }).replace(
      '@playwright/test',
      './fixtures',
    ),
  };
  const { site, project } = await suiteScene(t, kit.PAY_PAGE, null, {
    files,
    config: 'retries: 2,',
  });
  const given = kit.failureCase({ script: { name: 'Shop', path: 'tests/shop.spec.ts' } });
  const summary = await project.fix({ validation: { command: null } }, given);
  kit.assertVerdict(summary, 'repaired');
  assert.deepEqual([site.visits['/'], site.visits['/other']], [2, undefined]);
  assert(!project.has('test-results'));
});

test('the verdict comes from the report, and never from the exit code', async (t) => {
  const skips = `${PAY}\n  test.skip();`;
  const { project } = await suiteScene(t, kit.PAY_PAGE, {
    skips,
    marked: `test.fail();\n throw 1;`,
  });
  const fix = (title) => {
    const script = {
      name: title,
      path: path.join('tests', 'shop.spec.ts'),
      test: { titlePath: [title] },
    };
    return project.fix({ validation: { command: null } }, kit.failureCase({ script }));
  };
  kit.assertVerdict(await fix('skips'), 'no_safe_fix', /skipped/);
  kit.assertVerdict(await fix('marked'), 'not_reproduced', /test\.fail/);
  kit.assertVerdict(await fix('gone'), 'not_reproduced', /not in its file/);
  assert.deepEqual(project.fixBranches(), []);
});
