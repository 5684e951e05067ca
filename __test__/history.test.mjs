// The app's own history: a reference from git, the commit to blame, and new wording.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { done, edit, lastText, report } from './support/agent.mjs';
import { fakeAnthropic } from './support/anthropic.mjs';
import { install } from './support/cli.mjs';
import { fakeGitHub } from './support/github.mjs';
import * as kit from './support/project.mjs';
import { liveTest, test } from './support/replay/test.mjs';
import { CLICK, EN, INDEX, oldRuns, PAYS, servedApp, THANKS } from './support/served-app.mjs';
import { deadAddress } from './support/server.mjs';

const RENAME = [EN, 'Pay now', 'Place order'];
const NO_PAYMENT = [
  INDEX,
  "send('/api/pay', '{{ paid }}')",
  "send('/api/cancel', '{{ cancelled }}')",
];
const TEST_CASE = kit.failureCase({
  script: { name: 'pays', path: 'tests/shop.spec.ts', test: { titlePath: ['pays'] } },
});
const fixed = (summary) => summary.changes?.map((it) => it.fixedCode.trim()).join(' ');
const parentOf = (app, commit) => app.git('rev-parse', '--short=7', `${commit}^`).trim();

// The web server that is kept between runs must give way to the old commit's, which no replay can show.
liveTest(
  'one run of the commit before the break serves every failing test, and is kept',
  async (t) => {
    const app = await servedApp(t, {
      pays: PAYS,
      'pays by test id': `await page.getByTestId('pay-button').click();\n  ${THANKS}`,
    });
    app.goOn(1);
    const commit = app.change('Tidy the cart', RENAME, [INDEX, 'pay-button', 'checkout']);
    app.goOn(3);
    const before = app.git('status', '--porcelain');

    const result = await app.fixAll();

    const [byName, byId] = result.summaries;
    assert.deepEqual([byName.assurance, byId.assurance], ['verified', 'verified'], result.all);
    assert.equal(fixed(byName), CLICK.replace('Pay now', 'Place order'));
    assert.equal(fixed(byId), "await page.getByTestId('checkout').click();");
    assert.deepEqual(byName.culprit, { commit, subject: 'Tidy the cart', files: [EN] });
    assert.equal(byId.culprit.commit, commit);
    assert.deepEqual(oldRuns(result), [parentOf(app, commit)]);
    assert.deepEqual([...new Set(app.writes())], ['/api/pay']);
    assert.equal(app.git('status', '--porcelain'), before);
    assert.equal(app.git('worktree', 'list').trim().split('\n').length, 1);

    fs.rmSync(path.join(app.dir, '.fixwright/baseline'), { recursive: true });
    const again = await app.fixAll(['--dry-run', '-g', 'pays$']);
    assert.deepEqual([again.summaries[0].assurance, oldRuns(again)], ['verified', []], again.all);
  },
);

test('a defect that the diff does not point to is found by bisection, past commits that cannot matter', async (t) => {
  const app = await servedApp(t);
  app.goOn(2);
  const commit = app.change('Share the handlers', NO_PAYMENT);
  app.goOn(2);
  for (const text of ['a', 'b', 'c'])
    app.change('Write more', ['README.md', text], ['tests/other.spec.ts', `// ${text}`]);

  const result = await app.fixAll(['--dry-run']);

  const [summary] = result.summaries;
  kit.assertVerdict(
    summary,
    'app_defect',
    /The break came with the commit \w{7}, "Share the handlers", in site\/index.html/,
  );
  assert.equal(summary.culprit.commit, commit);
  assert.equal(oldRuns(result).length, 4, result.all);
  assert(!app.has('.fixwright'));
});

test('an expected text follows a rewording, in a draft that shows both hunks', async (t) => {
  const heading = "await expect(page.getByRole('heading', { name: 'Your cart' })).toBeVisible();";
  const app = await servedApp(t, { pays: `${heading}\n  ${PAYS}` });
  const github = await fakeGitHub(t, app.origin);
  const commit = app.change(
    'Use our new voice',
    [EN, 'Your cart', 'Your basket'],
    [EN, '"paid": "Thank you for your order"', '"ordered": "Thanks, it is on its way"'],
    [INDEX, '{{ paid }}', '{{ ordered }}'],
  );
  app.goOn(1);

  const summary = await app.fix(
    { validation: { command: null }, github: github.config },
    TEST_CASE,
  );

  kit.assertVerdict(summary, 'repaired');
  assert.deepEqual(
    [summary.assurance, summary.diagnosis, summary.repairedBy],
    ['unverified', 'reworded', 'healer'],
  );
  assert.equal(summary.culprit.commit, commit);
  assert.match(fixed(summary), /name: 'Your basket' .*toHaveText\('Thanks, it is on its way'\)/);
  const [{ draft, body }] = github.pulls;
  assert(draft);
  assert.match(
    body,
    /The app changed:[^]*\+ {2}"ordered": "Thanks, it is on its way",[^]*The test follows:[^]*\+.*toHaveText/,
  );
  assert.match(body, /Use our new voice/);
});

test('a route is followed in a visit and in a check', async (t) => {
  const list = "await expect(page.getByRole('listitem')).toHaveText('Kettle');";
  const app = await servedApp(t, {
    visits: `await page.goto('/orders');\n  ${list}`,
    follows: `await page.getByRole('link').click();\n  await expect(page).toHaveURL(/\\/orders$/);\n  ${list}`,
  });
  app.git('mv', 'site/orders.html', 'site/purchases.html');
  app.change('Move the list', [INDEX, '/orders', '/purchases']);

  const { summaries, all } = await app.fixAll(['--dry-run']);

  assert.deepEqual(
    summaries.map(fixed),
    ["await page.goto('/purchases');", 'await expect(page).toHaveURL(/\\/purchases$/);'],
    all,
  );
});

test('defects that change words get no fix, and each names its commit', async (t) => {
  const app = await servedApp(t, {
    total: "await expect(page.locator('#total')).toHaveText('Total: 20 €');",
    message: PAYS,
    german: `await page.goto('/?de');\n  await page.getByRole('button', { name: 'Bezahlen' }).click();`,
    link: "await page.getByRole('link').click();\n  await expect(page).toHaveURL('/orders');",
  });
  const commits = [
    app.change('Round prices', [INDEX, '20 €', '25 €']),
    app.change('Merge messages', [EN, 'Thank you for your order', 'Nothing was ordered']),
    app.change('Prune texts', ['site/i18n/de.json', ',\n  "pay": "Bezahlen"', '']),
    app.change('Shorten links', [INDEX, '/orders', '/order']),
  ];

  const { summaries, all } = await app.fixAll(['--dry-run']);

  assert.deepEqual(
    summaries.map((it) => [it.status, it.culprit?.commit]),
    commits.map((it) => ['unfixable', it]),
    all,
  );
  assert.match(summaries[0].reason, /no rewording, because a value has changed/);
  assert.match(summaries[1].reason, /no rewording, because the app already had the new text/);
  assert.match(summaries[2].reason, /a translation is lost/);
});

test('new words that stand for a lost write are not followed', async (t) => {
  const app = await servedApp(t);
  app.change(
    'Pause payments',
    [EN, 'Thank you for your order', 'We will be back soon'],
    [INDEX, "await fetch(url, { method: 'POST' });", ''],
  );
  const { summaries } = await app.fixAll(['--dry-run']);
  kit.assertVerdict(summaries[0], 'app_defect', /used to send POST \/api\/pay, and no longer does/);
});

test('the reference is HEAD for uncommitted changes, and the merge base for a branch', async (t) => {
  const app = await servedApp(t);
  const base = app.git('rev-parse', '--short=7', 'HEAD').trim();
  app.edit(RENAME);
  const dirty = await app.fixAll(['--apply', '--dry-run']);
  kit.assertVerdict(
    dirty.summaries[0],
    'repaired',
    /came with the uncommitted changes to site\/i18n\/en.json/,
  );
  assert.deepEqual([dirty.summaries[0].culprit, oldRuns(dirty)], [undefined, [base]]);

  app.git('switch', '--quiet', '--create', 'feature');
  app.git('stash', '--quiet');
  app.goOn(2);
  const commit = app.change('Rename the button', RENAME);
  app.goOn(1);
  const branch = await app.fixAll(['--dry-run']);
  assert.deepEqual(
    [branch.summaries[0].culprit.commit, oldRuns(branch)],
    [commit, [base]],
    branch.all,
  );

  app.git('switch', '--quiet', 'main');
  app.git('merge', '--no-ff', '--message=Merge the feature', 'feature');
  const merged = await app.fixAll(['--dry-run']);
  assert.equal(merged.summaries[0].culprit.commit, commit, merged.all);
});

test('a shallow clone is deepened only as far as the search goes', async (t) => {
  const app = await servedApp(t);
  app.goOn(8);
  const commit = app.change('Rename the button', RENAME);
  app.goOn(1);
  const cwd = path.join(app.folder, 'clone');
  app.git('clone', '--quiet', '--depth=1', `file://${app.origin}`, cwd);
  install(cwd);

  const { summaries, all } = await app.fixAll(['--dry-run'], { cwd });

  assert.deepEqual(
    [summaries[0].assurance, summaries[0].culprit.commit],
    ['verified', commit],
    all,
  );
  assert.equal(app.git('-C', cwd, 'rev-list', '--count', 'HEAD').trim(), '4');
});

test('old code is not run where it could do harm, and the diff alone repairs', async (t) => {
  const app = await servedApp(t, undefined, {
    server: 'reuseExistingServer: true',
    files: { 'yarn.lock': 'one' },
  });
  const commit = app.change('Rename the button', RENAME);
  async function assertDiffAlone(why, flags = []) {
    const result = await app.fixAll(['--dry-run', ...flags]);
    kit.assertVerdict(result.summaries[0], 'repaired', why);
    const [{ assurance, culprit }] = result.summaries;
    assert.deepEqual([assurance, culprit.commit, oldRuns(result)], ['unverified', commit, []]);
  }
  await assertDiffAlone(/`--no-history` or `fixing.history` switches that off/, ['--no-history']);

  const server = spawn(process.execPath, ['server.js'], { cwd: app.dir });
  t.after(() => server.kill());
  while (!(await fetch(app.url).catch(() => false)));
  await assertDiffAlone(/the server that is running at http:\S+ would answer in its place/);
  server.kill();

  app.change('Upgrade', ['yarn.lock', 'two']);
  await assertDiffAlone(/yarn.lock differs, and `workspace.setup` does not install/);
  app.change('Add a column', ['db/migrations/2.sql', 'alter table orders add note text;']);
  await assertDiffAlone(/db\/migrations\/2.sql differs/);
});

test('a test that never passed has no reference and no culprit', async (t) => {
  const app = await servedApp(t, { shows: '' });
  app.goOn(2);
  app.change(
    'Test a coupon',
    ['tests/shop.spec.ts', 'test("shows"', 'test("redeems"'],
    ['tests/shop.spec.ts', "goto('/');", "goto('/');\n  await page.getByText('Redeem').click();"],
  );
  app.goOn(1);
  const { summaries } = await app.fixAll(['--dry-run']);
  kit.assertVerdict(summaries[0], 'no_safe_fix', /may never have passed/);
  assert.equal(summaries[0].culprit, undefined);
});

liveTest(
  "a script gets a reference when the set-up serves the app, and the agent gets the commit's diff",
  async (t) => {
    const app = await servedApp(t, {}, { server: null });
    const steps =
      "await page.getByText('Pay now').click();\nawait page.getByText('Thank you').waitFor();";
    app.change('Add a script', ['checkout.mjs', kit.script(app.url, steps)]);
    const commit = app.change('Ask for the terms', [
      INDEX,
      '<button data-testid="pay-button"',
      '<label><input type="checkbox" onchange="pay.disabled = false"> I accept</label>\n<button id="pay" disabled',
    ]);
    const accept = edit(
      "await page.getByText('Pay now')",
      "await page.getByLabel('I accept').check();\nawait page.getByText('Pay now')",
    );
    const api = await fakeAnthropic(t, [[accept, report()], done()]);
    const wait = `node -e "(async () => { while (!(await fetch('${app.url}').catch(() => false))); })()"`;

    const summary = await app.fix({
      ai: api.config,
      workspace: { setup: `node server.js >/dev/null 2>&1 & ${wait}` },
    });

    kit.assertVerdict(summary, 'repaired', /verified against a run of the commit/);
    assert.equal(summary.culprit.commit, commit);
    assert.match(
      lastText(api.requests[0]),
      /"Ask for the terms"[^]*\+<label><input type="checkbox"/,
    );
  },
);

const ORDERS = 'site/orders.html';
const ordersPage = (script = '') =>
  `<h1>Your orders</h1>\n<ul><li data-testid="order-row">Kettle</li></ul>\n<script>${script}</script>\n`;
const RECODE = [ORDERS, 'order-row', 'purchase'];
const VISITS = "await page.goto('/orders');\n  ";

test('a request that also fails while the test passes is not taken for the cause', async (t) => {
  const counts = `${VISITS}await expect(page.getByTestId('order-row')).toHaveCount(1);`;
  const files = { [ORDERS]: ordersPage(`fetch('${await deadAddress()}/api/stock/all')`) };
  const app = await servedApp(t, { counts }, { files });
  const commit = app.change('Rename the rows', RECODE);

  const result = await app.fixAll(['--dry-run']);

  kit.assertVerdict(result.summaries[0], 'repaired');
  assert.match(fixed(result.summaries[0]), /getByTestId\('purchase'\)\)\.toHaveCount\(1\)/);
  assert.deepEqual(oldRuns(result), [parentOf(app, commit)]);
});

test('an API that is really down costs one old run, and no commit is blamed', async (t) => {
  const counts = `${VISITS}await expect(page.getByTestId('order-row')).toHaveCount(1);`;
  const api = await deadAddress();
  const script = `document.querySelector('ul').innerHTML = ''; fetch('${api}/api/orders/all')`;
  const app = await servedApp(t, { counts }, { files: { [ORDERS]: ordersPage(script) } });
  app.change('Rename the rows', RECODE);

  const result = await app.fixAll(['--dry-run']);

  kit.assertVerdict(result.summaries[0], 'environment', /could not be reached/);
  assert.deepEqual([oldRuns(result).length, result.summaries[0].culprit], [1, undefined]);
});

test('a read that finds nothing is a broken locator, unless its element is gone', async (t) => {
  const app = await servedApp(
    t,
    {
      sees: `${VISITS}expect(await page.getByTestId('order-row').isVisible()).toBe(true);`,
      counts: `${VISITS}const rows = await page.locator('[data-testid=order-row]').count();
  expect(rows).toBe(1);`,
      polls: `${VISITS}await expect.poll(() => page.locator('li[data-testid=order-row]').count()).toBe(1);`,
      'sees the total': "expect(await page.locator('#total').isVisible()).toBe(true);",
    },
    { files: { [ORDERS]: ordersPage() } },
  );
  const commit = app.change('Tidy up', RECODE, [INDEX, '<p id="total">Total: 20 €</p>', '']);

  const { summaries, all } = await app.fixAll(['--dry-run']);

  assert.deepEqual(
    summaries.map(fixed),
    [
      "expect(await page.getByTestId('purchase').isVisible()).toBe(true);",
      "const rows = await page.locator('[data-testid=purchase]').count();",
      "await expect.poll(() => page.locator('li[data-testid=purchase]').count()).toBe(1);",
      undefined,
    ],
    all,
  );
  assert.equal(summaries[3].culprit.commit, commit);
});

test('a read that was meant to find nothing is not blamed for the next check', async (t) => {
  const steps = `expect(await page.getByText('Sorry').isVisible()).toBe(false);
  expect(await page.evaluate(() => 'cart' in window)).toBe(true);`;
  const app = await servedApp(t, { steps });

  const { summaries, all } = await app.fixAll(['--dry-run', '--no-history']);

  assert.match(summaries[0].reason, /shop\.spec\.ts:6 fails \(expect\(received\)/, all);
});

test('a partial clone that cannot fetch old files is repaired without them', async (t) => {
  const app = await servedApp(t, { pays: `await page.getByTestId('pay-button').click();` });
  const oldPage = app.git('rev-parse', `HEAD:${INDEX}`).trim();
  app.change('Respell the id', [INDEX, 'pay-button', 'payButton']);
  fs.rmSync(path.join(app.dir, '.git/objects', oldPage.slice(0, 2), oldPage.slice(2)));

  const { summaries, all } = await app.fixAll(['--dry-run']);

  assert.equal(fixed(summaries[0]), "await page.getByTestId('payButton').click();", all);
  assert.deepEqual([summaries[0].assurance, summaries[0].culprit], ['unverified', undefined]);
});
