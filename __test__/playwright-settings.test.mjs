// Settings of a Playwright project that get in the way of a repair, or that a repair must follow.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cliProject, PAY, playwrightConfig, spec, suiteScene } from './support/cli.mjs';
import * as kit from './support/project.mjs';
import { deadAddress, serveSite } from './support/server.mjs';

const SHOP = `<button id="cancel">Cancel</button>
  <button id="pay-button" onclick="fetch('/api/pay', { method: 'POST' })">Pay</button>`;

for (const playwright of ['@playwright/test', 'playwright-test-1.52']) {
  test(`${playwright}: a file's own retries do not repeat a run's actions`, async (t) => {
    const head = 'test.describe.configure({ retries: 2 });';
    const files = { 'tests/shop.spec.ts': spec({ pays: `${PAY}\n  expect(1).toBe(2);` }, head) };
    const { site, project } = await suiteScene(t, SHOP, null, { files, playwright });
    const script = { name: 'pays', path: 'tests/shop.spec.ts', test: { titlePath: ['pays'] } };
    const { runs } = await project.fix(
      { validation: { command: null } },
      kit.failureCase({ script }),
    );
    assert.deepEqual([runs, site.visits['/'], site.visits['/api/pay']], [2, 2, 1]);
  });

  test(`${playwright}: settings that would drop the trace do not`, async (t) => {
    const head = "test.use({ trace: { mode: 'off', snapshots: false } });";
    const files = { 'tests/shop.spec.ts': spec({ pays: PAY }, head) };
    const options = { files, playwright, config: "preserveOutput: 'never'," };
    const old = SHOP.replace('pay-button', 'pay-btn');
    const { site, project } = await suiteScene(t, old, null, options);
    const recorded = await project.cli(['record']);
    assert.equal(recorded.code, 0, recorded.all);
    assert.match(recorded.stdout, /baseline of 1 test/);
    site.pages['/'] = SHOP;
    const { summaries, all } = await project.fixAll();
    assert.equal(summaries[0].assurance, 'verified', all);
  });

  test(`${playwright}: test ids are read by the project's own attribute`, async (t) => {
    const site = await serveSite(t, {
      '/': `<button id="borrow" data-cy="borrow-spade-button">Borrow</button>
        <button id="back" data-testid="return-spade">Give back</button>`,
    });
    const use = `actionTimeout: ${kit.PATIENCE}, testIdAttribute: ['data', 'cy'].join('-'),`;
    const files = {
      'playwright.config.ts': playwrightConfig(site.url, '', use),
      'tests/shop.spec.ts': spec({
        borrows: "await page.getByTestId('borrow-spade-btn').click();",
        returns: "await page.getByTestId('return-spade').click();",
      }),
    };
    const project = cliProject(t, files, { playwright });
    const { verdicts, all } = await project.fixAll(['--apply']);
    assert.deepEqual(verdicts, ['repaired', 'repaired'], all);
    assert.match(project.read('tests/shop.spec.ts'), /getByTestId\('borrow-spade-button'\)/);
    assert.deepEqual([...new Set(site.clicks)], ['borrow', 'back']);
  });
}

test('two projects whose servers need one computed port take turns', async (t) => {
  const { port } = new URL(await deadAddress());
  const make = (name) =>
    cliProject(t, {
      'server.js': `require('http').createServer((_, response) => response.setHeader('content-type', 'text/html')
        .end(${JSON.stringify(kit.PAY_PAGE)})).listen(process.env.SHOP_AT, '127.0.0.1');`,
      'playwright.config.js': `// ${name}
        module.exports = { workers: 2, webServer: { command: 'node server.js', port: Number(process.env.SHOP_AT) },
          use: { actionTimeout: ${kit.PATIENCE}, launchOptions: JSON.parse(process.env.LAUNCH_OPTIONS) } };`,
      'tests/shop.spec.ts': spec({ pays: PAY }),
    });
  const env = { SHOP_AT: port };
  const results = await Promise.all(['one', 'two'].map((it) => make(it).fixAll([], { env })));
  for (const { summaries, all } of results) {
    assert.deepEqual([summaries[0]?.verdict, summaries[0]?.runs], ['repaired', 3], all);
  }
});
