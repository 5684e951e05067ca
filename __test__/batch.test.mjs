// The failures of one suite, which share a workspace and their runs.
import assert from 'node:assert/strict';
import { redSuite, uses } from './support/red-suite.mjs';
import { liveTest, test } from './support/replay/test.mjs';

const each = (titles, steps) => Object.fromEntries(titles.map((title) => [title, steps]));

liveTest('tests with one cause wait out one timeout, and are proved in shared runs', async (t) => {
  const tests = { ...each(['one', 'two', 'three', 'four'], uses('pay')), other: uses('save') };
  const { site, project, starts } = await redSuite(t, tests, { more: 'retries: 1,' });
  assert.equal((await project.fixAll()).code, 0);
  assert.equal(starts(), 1);

  site.rename('pay');
  const { code, summaries, stderr, all } = await project.fixAll();
  assert.match(stderr, /5 tests: 1 passed, 1 failed, 3 set aside where another has failed/);
  const outcomes = summaries.map(
    (it) => `${it.verdict} ${it.assurance} ${it.branch === summaries[0].branch}`,
  );
  assert.deepEqual(
    [code, outcomes],
    [3, ['repaired verified true', ...Array(3).fill('duplicate verified true')]],
    all,
  );
  // The suite, two runs of the first test, one of those that use its page object, and two of the others.
  assert.equal(starts(), 6);
  assert.match(
    stderr,
    /^Fixed\n {2}tests\/shop.ts:3 .*\n {4}repaired, verified: 4 tests: one, two, three and 1 more\n {4}Next: /m,
  );
});

test('a test that was set aside gets a full run, and a fix that breaks it is withdrawn', async (t) => {
  const slow = `await page.goto('/slow');\n  ${uses('pay')}`;
  const { site, project } = await redSuite(t, { one: uses('pay'), slow });
  site.pages['/slow'] =
    `<script>setTimeout(() => done.insertAdjacentHTML('beforebegin', ${JSON.stringify(site.buttons.pay)}), 2500)</script>`;
  site.rename('pay');
  const { code, verdicts, summaries, stderr, all } = await project.fixAll();
  assert.match(stderr, /1 failed, 1 set aside/);
  assert.deepEqual([code, verdicts], [1, ['no_safe_fix']], all);
  assert.match(summaries[0].reason, /the test slow in .* passed before and now fails/);
  assert.equal(project.git('branch', '--list', 'fix/*'), '');
});

liveTest(
  'each test of a shared run has its own write gate, and its failure costs no other a fix',
  async (t) => {
    const odd = `await page.goto('/odd');\n  ${uses('pay')}`;
    const { site, project } = await redSuite(t, { one: uses('pay'), two: uses('pay'), odd });
    site.pages['/odd'] = site.buttons.pay;
    await project.cli(['record']);
    site.rename('pay');
    site.pages['/odd'] = site.button('pay', '-button', 'refund');
    const { verdicts, summaries, all } = await project.fixAll(['--dry-run']);
    assert.deepEqual(verdicts, ['repaired', 'duplicate', 'no_safe_fix'], all);
    assert.match(summaries[2].reason, /Timeout 4000ms exceeded.*POST \/api\/refund/);
    assert(!site.writes.includes('/api/refund'), all);
  },
);

test('--apply writes the fixes of neighbouring lines, and --review asks about a suggestion', async (t) => {
  const { site, project } = await redSuite(t, {
    pays: uses('pay'),
    saves: uses('save'),
    ships: "await expect(page.getByRole('button', { name: 'ship' })).toBeVisible();",
  });
  await project.cli(['record']);
  site.rename('pay', 'save');
  site.buttons.ship = site.buttons.ship.replace('>ship<', '>send<');
  const running = project.start(['fix', '--apply', '--review']);
  running.child.stdin.end('y\n');
  const { code, all } = await running.ended;
  assert.equal(code, 1, all);
  assert.match(
    all,
    /Write it to your files\? \[y\/N\][^]*A suggestion is written to tests\/shop\.spec\.ts/,
  );
  assert.deepEqual(project.read('tests/shop.ts').match(/#\w+-\w+/g), [
    '#pay-button',
    '#save-button',
    '#ship-btn',
  ]);
  assert.match(project.read('tests/shop.spec.ts'), /name: 'send'/);
});
