// `fixwright deflake`, and the other ways to a race.
import assert from 'node:assert/strict';
import { click } from './support/flows.mjs';
import { fakeGitHub, TOKEN } from './support/github.mjs';
import { racyApp, SAVE, STATUS } from './support/races.mjs';
import { liveTest, test } from './support/replay/test.mjs';

const data = { items: 'Tea,Pot' };
const SAVED = `await expect(${STATUS}).toHaveText('Saved');`;
/** With the sleep, it passes on any machine that is not very busy. */
const READS_ONCE = [
  click('Save'),
  'await page.waitForTimeout(400);',
  `const message = await ${STATUS}.textContent();`,
  "expect(message).toBe('Saved');",
];

/** `guard` is code that drops a stale answer, or nothing. */
const search = (guard) => ({
  page: `<button onclick="find('a')">A</button><button onclick="find('b')">B</button><script>
    let latest;
    async function find(words) {
      latest = words;
      await ask('items?q=' + words);
      ${guard}
      say('Results for ' + words);
    }</script>`,
  steps: [click('A'), click('B'), `await expect(${STATUS}).toHaveText('Results for b');`],
});

test('a single read gets a pull request that says how to replay its race', async (t) => {
  const app = await racyApp(t, { saves: { page: SAVE, steps: READS_ONCE } });
  const github = await fakeGitHub(t, app.origin);
  const { baseUrl } = github.config;
  app.change('Name the repository', [
    'fixwright.config.json',
    JSON.stringify({ github: { owner: 'acme', repo: 'shop', baseUrl } }),
  ]);
  const { code, summaries, all } = await app.deflake(['--pr'], { env: { GITHUB_TOKEN: TOKEN } });
  const { assurance, diagnosis, branch } = summaries.saves;
  assert.deepEqual([code, assurance, diagnosis], [3, 'verified', 'race'], all);
  assert.deepEqual(app.added(branch), [SAVED]);
  assert.doesNotMatch(app.git('show', `${branch}:tests/saves.spec.ts`), /waitForTimeout/);

  const [{ title, body }] = github.pulls;
  assert.match(title, /repair a race in saves/);
  assert.match(body, /edited, under POST \S+=never \| failed/);
  const [, schedule] =
    /^npx fixwright deflake tests\/saves.spec.ts --dry-run --grep saves --schedule '(POST \/api\/save#1=\d+)'$/m.exec(
      body,
    );
  const replayed = await app.deflake(['tests/saves.spec.ts', '--dry-run', '--schedule', schedule]);
  assert(replayed.stderr.includes(`(untouched, under ${schedule}) failed`), replayed.all);
});

test('a missing await, a late wait and an early click each get their wait', async (t) => {
  const app = await racyApp(
    t,
    {
      floating: {
        page: SAVE,
        head: `class Form {
  constructor(readonly page) {}
  check(): void {
    expect(this.${STATUS}).toHaveText('Saved');
  }
}`,
        steps: [click('Save'), 'await page.waitForTimeout(300);', 'new Form(page).check();'],
      },
      late: {
        page: `<button onclick="setTimeout(() => ask('save', 'POST').then(() => say('Saved')), 300)">Save</button>`,
        steps: [click('Save'), "await page.waitForResponse('**/api/save');", SAVED],
      },
      early: {
        page: `<button>Save</button><script>ask('items').then(() => {
          $('button').onclick = () => ask('save', 'POST').then(() => say('Saved'));
          $('h1').after(Object.assign(document.createElement('h2'), { textContent: 'Your items' }));
        })</script>`,
        steps: ['await page.waitForTimeout(300);', click('Save'), SAVED],
      },
    },
    { data },
  );
  const { outcomes, all } = await app.deflake();
  const expected = {
    early: ["await expect(page.getByRole('heading', { name: 'Your items' })).toBeVisible();"],
    floating: [
      'async check(): Promise<void> {',
      `await expect(this.${STATUS}).toHaveText('Saved');`,
      'await new Form(page).check();',
    ],
    late: [
      "const responsePromise = page.waitForResponse('**/api/save');",
      'await responsePromise;',
    ],
  };
  assert.deepEqual(outcomes, expected, all);
});

liveTest("a stale answer is the app's defect, and a sound test is left alone", async (t) => {
  const cases = { stale: search(''), sound: search('if (latest !== words) return;') };
  const app = await racyApp(t, cases, { data });
  const { code, outcomes, summaries, all } = await app.deflake();
  assert.deepEqual([code, outcomes], [1, { stale: 'app_defect' }], all);
  assert.match(
    summaries.stale.reason,
    /GET \/api\/items \(number 1\) is answered after GET \/api\/items \(number 2\)/,
  );
});

test('a test that passed on a retry is pointed out, and as a saved case it is provoked', async (t) => {
  const failsAtFirst = `if (process.env.FAILS_AT_FIRST) expect(test.info().retry).toBe(1);`;
  const more = "retries: 1, reporter: [['@autowright/fixwright/reporter', { flaky: true }]],";
  const app = await racyApp(
    t,
    { saves: { page: SAVE, steps: [...READS_ONCE, failsAtFirst] } },
    { more },
  );
  const options = { env: { FAILS_AT_FIRST: '1' } };
  const listed = await app.fixAll(['--dry-run'], options);
  assert.equal(listed.code, 0, listed.all);
  assert.match(listed.all, /1 test passed only on a retry: saves\. `fixwright deflake`/);

  assert.match((await app.playwright([], options)).all, /Saved 1 failure case/);
  const { summaries, all } = await app.fixAll(['--dry-run', '--cases', 'failure-cases']);
  assert.deepEqual([summaries[0].verdict, summaries[0].diagnosis], ['repaired', 'race'], all);
});

test('a schedule that cannot be read is refused before any run', async (t) => {
  const app = await racyApp(t, {});
  const { code, stderr } = await app.cli(['deflake', '--schedule', 'cart=slow']);
  assert.equal(code, 2);
  assert.match(stderr, /"cart=slow" is no delay\. Write one such as/);
});
