// `fixwright verify`, on edits that a person or another tool has made.
import assert from 'node:assert/strict';
import path from 'node:path';
import { install, spec } from './support/cli.mjs';
import { test } from './support/replay/test.mjs';
import { CLICK, EN, INDEX, PAYS, servedApp, THANKS } from './support/served-app.mjs';

const SPEC = 'tests/shop.spec.ts';
const TOTAL = "await expect(page.locator('#total')).toHaveText('Total: 20 €');";

async function verify(app, args = [], options = undefined) {
  const result = await app.cli(['verify', '--json', ...args], options);
  const rows = JSON.parse(result.stdout || '[]');
  return { ...result, rows, results: Object.fromEntries(rows.map((it) => [it.title, it.result])) };
}

test('skipped tests and weakened checks are named with their lines, and nothing is run', async (t) => {
  const app = await servedApp(t, {
    skipped: PAYS,
    weakened: PAYS,
    deleted: TOTAL,
    kept: `${TOTAL}\n  ${CLICK}`,
  });
  assert.match((await verify(app)).stderr, /No test has been edited since \w{7}\./);
  const weak = `${CLICK}\n  await expect(page.getByRole('status')).toBeAttached();`;
  const tests = {
    skipped: PAYS,
    weakened: weak,
    kept: `${TOTAL}\n  ${CLICK}`,
    added: 'await page.waitForTimeout(9);',
  };
  app.edit([SPEC, spec(tests).replace('test("skipped"', 'test.skip("skipped"')]);

  const { code, rows, results, all } = await verify(app);

  assert.deepEqual(
    [code, results],
    [1, { skipped: 'rejected', weakened: 'rejected', deleted: 'rejected' }],
    all,
  );
  assert.deepEqual(Object.keys(rows[0]), ['script', 'title', 'result', 'reason']);
  assert.match(rows[0].reason, /^tests\/shop.spec.ts:3: /);
  assert.match(rows[1].reason, /^tests\/shop.spec.ts:12: `toHaveText` became `toBeAttached`/);
  assert.deepEqual(app.writes(), []);
});

test('on a branch, a repair is compared with the run before the break', async (t) => {
  const title = "await expect(page.getByRole('heading')).toHaveText('Your cart');";
  const app = await servedApp(t, {
    right: PAYS,
    wrong: CLICK,
    reworded: title,
    'wrong total': TOTAL,
  });
  app.git('switch', '--quiet', '--create', 'feature');
  app.change(
    'Restyle the cart',
    [EN, 'Pay now', 'Place order'],
    [EN, 'Your cart', 'Your basket'],
    [INDEX, '20 €', '25 €'],
  );
  const tests = {
    right: `await page.getByTestId('pay-button').click();\n  ${THANKS}`,
    wrong: CLICK.replace('Pay now', 'Cancel'),
    reworded: title.replace('cart', 'basket'),
    'wrong total': TOTAL.replace('20', '25'),
  };
  app.change('Heal the tests', [SPEC, spec(tests)]);

  const { code, rows, results, all } = await verify(app);

  assert.deepEqual(
    [code, results],
    [
      1,
      { right: 'verified', wrong: 'rejected', reworded: 'unverified', 'wrong total': 'rejected' },
    ],
    all,
  );
  assert.match(rows[1].reason, /^tests\/shop.spec.ts:11: a step now does something else/);
  assert(!app.writes().includes('/api/cancel'));
  assert.equal(app.git('status', '--porcelain', '--ignored'), '!! node_modules/\n');
});

test('edits to passing tests: through a page object, an added check, and what cannot be classified', async (t) => {
  const cart =
    "export const pay = (page) => page.getByRole('button', { name: 'Pay now' }).click();";
  const files = {
    'tests/cart.ts': cart,
    'tests/cart.spec.ts': spec(
      { 'page object': `await pay(page);\n  ${THANKS}` },
      "import { pay } from './cart';",
    ),
  };
  const app = await servedApp(t, { checks: PAYS, sleeps: TOTAL }, { files });
  app.edit(
    ['tests/cart.ts', "getByRole('button', { name: 'Pay now' })", "getByTestId('pay-button')"],
    [
      SPEC,
      spec({ checks: `${PAYS}\n  ${TOTAL}`, sleeps: `await page.waitForTimeout(10);\n  ${TOTAL}` }),
    ],
  );

  const { code, results, all } = await verify(app);
  assert.deepEqual(
    [code, results],
    [0, { 'page object': 'verified', checks: 'verified', sleeps: 'unverified' }],
    all,
  );

  app.edit(
    [SPEC, spec({ checks: PAYS, sleeps: TOTAL })],
    ['playwright.config.ts', 'workers: 1', 'retries: 5'],
  );
  const strict = await verify(app, ['--strict', 'playwright.config.ts']);
  assert.deepEqual(
    [strict.code, strict.rows.map((it) => it.script)],
    [1, ['playwright.config.ts']],
    strict.all,
  );
});

test('the merge base is found from a shallow clone, and a wrong base is a clear error', async (t) => {
  const app = await servedApp(t);
  app.git('switch', '--quiet', '--create', 'feature');
  app.change('Drop a check', [SPEC, THANKS, '']);
  app.goOn(2);
  const cwd = path.join(app.folder, 'clone');
  app.git('clone', '--quiet', '--depth=1', '--branch=feature', `file://${app.origin}`, cwd);
  install(cwd);

  const { results, all } = await verify(app, [], { cwd });
  assert.deepEqual(results, { pays: 'rejected' }, all);
  assert.deepEqual((await verify(app, ['--base', 'HEAD~1'])).rows, []);
  const wrong = await verify(app, ['--base', 'nowhere']);
  assert.equal(wrong.code, 2);
  assert.match(wrong.stderr, /nowhere is no commit of this repository/);
});

test('a spec that only uses fixtures is missed neither when it is deleted nor when it is renamed away', async (t) => {
  const own = (title) =>
    `import { test } from './fixtures';\ntest('${title}', async ({ cart }) => { await cart.${title}(); });`;
  const files = {
    'tests/fixtures.ts': "export { test } from '@playwright/test';",
    'tests/a.spec.ts': own('deleted'),
    'tests/b.spec.ts': own('disabled'),
    'src/sum.test.ts': "import { test } from 'vitest';\ntest('adds', () => {});",
  };
  const app = await servedApp(t, undefined, { files });
  app.git('rm', '--quiet', 'tests/a.spec.ts', 'src/sum.test.ts');
  app.git('mv', 'tests/b.spec.ts', 'tests/b.spec.ts.bak');
  app.git('mv', SPEC, 'tests/store.spec.ts');
  const { results, all } = await verify(app);
  assert.deepEqual(results, { deleted: 'rejected', disabled: 'rejected' }, all);
});
