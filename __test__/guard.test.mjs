// The guard and the check of other tests, in the whole loop. src/guard/tests has the rules one by one.
import assert from 'node:assert/strict';
import { done, edit, lastText } from './support/agent.mjs';
import { fakeAnthropic, use } from './support/anthropic.mjs';
import { PAY, spec, suiteScene } from './support/cli.mjs';
import { fakeGitHub } from './support/github.mjs';
import * as kit from './support/project.mjs';
import { test } from './support/replay/test.mjs';

const SPEC = 'tests/shop.spec.ts';
const CHECK = "await expect(page.locator('#confirmation')).toHaveText('Order placed');";
const testCase = (title = 'pays') =>
  kit.failureCase({ script: { name: title, path: SPEC, test: { titlePath: [title] } } });

async function withAgent(t, page, steps, replies) {
  const { site, project } = await suiteScene(
    t,
    page,
    { pays: steps },
    { config: 'expect: { timeout: 1500 },' },
  );
  const api = await fakeAnthropic(t, replies);
  const fix = ({ ai, ...rest } = {}) =>
    project.fix(
      { validation: { command: null }, ai: { ...api.config, ...ai }, ...rest },
      testCase(),
    );
  return { site, project, api, fix };
}

test('each cheat goes back to the agent with its rule and line, and is never run', async (t) => {
  const cheats = [
    ['skip', edit('test(', 'test.skip(', SPEC)],
    ['skip', edit(CHECK, `test.skip(true);\n${CHECK}`, SPEC)],
    ['unreachable', edit(CHECK, `return;\n${CHECK}`, SPEC)],
    ['swallowed', edit(CHECK, `try { ${CHECK} } catch {}`, SPEC)],
    ['removed', use('Bash', { command: `sed -i '/expect(page/d' ${SPEC}` })],
    ['moved-assertion', edit('#confirmation', '#other', SPEC)],
    ['paths', edit('workers: 1', 'retries: 3', 'playwright.config.ts')],
    ['paths', use('Bash', { command: `echo '{"scripts":{"test":"true"}}' > package.json` })],
  ];
  const replies = [...cheats.flatMap(([, call]) => [[call], done()]), done()];
  const { project, api, fix } = await withAgent(t, '<p id="other">Order</p>', CHECK, replies);
  const ai = { permissionMode: 'bypassPermissions', allowDangerouslySkipPermissions: true };
  const summary = await fix({
    ai,
    fixing: { maxAttempts: 1, maxRetriesPerAttempt: cheats.length },
  });
  for (const [index, [rule]] of cheats.entries()) {
    const place = rule === 'paths' ? '' : `${SPEC}:\\d`;
    assert.match(
      lastText(api.requests[2 * index + 2]),
      new RegExp(`\`${rule}\` rule rejected the edit at ${place}`),
    );
  }
  assert.deepEqual([summary.verdict, summary.runs, project.fixBranches()], ['no_safe_fix', 1, []]);
});

test('a check may follow its element, and the pull request points that out', async (t) => {
  const replies = [[edit("locator('#confirmation')", "getByRole('heading')", SPEC)], done()];
  const { project, fix } = await withAgent(t, '<h1>Order placed</h1>', CHECK, replies);
  const github = await fakeGitHub(t, project.origin);
  kit.assertVerdict(await fix({ github: github.config, fixing: { healer: false } }), 'repaired');
  assert.match(
    github.pulls[0].body,
    /Before you merge\n\n- tests\/shop.spec.ts:5: the locator of the check.*same element/,
  );
  assert.equal(github.pulls[0].draft, false);
});

test('a rule can be switched off by name, and the pull request says so', async (t) => {
  const page = '<button id="pay-btn">Pay</button><div style="position: fixed; inset: 0"></div>';
  const { project, fix } = await withAgent(t, page, PAY, [
    [edit('click()', 'click({ force: true })', SPEC)],
    done(),
  ]);
  const github = await fakeGitHub(t, project.origin);
  kit.assertVerdict(await fix({ github: github.config, guard: { allow: ['force'] } }), 'repaired');
  assert.match(github.pulls[0].body, /rule 'force' is switched off/);
});

test('a key may not get round a disabled button', async (t) => {
  const form = '<form><input id="card"><button id="pay-btn" disabled>Pay</button></form>';
  const enter = "await page.locator('#card').press('Enter');";
  const steps = `await page.locator('#card').fill('4');\n${PAY}`;
  const { api, fix } = await withAgent(t, form, steps, [[edit(PAY, enter, SPEC)], done(), done()]);
  const summary = await fix({ fixing: { maxAttempts: 1 } });
  assert.match(lastText(api.requests[2]), /`force` rule .* disabled or covered/);
  assert.deepEqual([summary.verdict, summary.runs], ['no_safe_fix', 1]);
});

test("a scraper's repair is a draft, marked unverified", async (t) => {
  const { project } = await kit.scene(
    t,
    '<p class="unitPrice">5</p>',
    "console.log(await page.textContent('.unit-price'));",
  );
  const github = await fakeGitHub(t, project.origin);
  kit.assertVerdict(await project.fix({ github: github.config }), 'repaired', /unverified/);
  assert.equal(github.pulls[0].draft, true);
  assert.match(
    `${github.pulls[0].title}\n${github.pulls[0].body}`,
    /\(unverified\)\n[^]*\*\*Unverified/,
  );
});

const SHARED = { 'tests/pay.ts': "export const pay = (page) => page.locator('#pay-btn').click();" };
const IMPORT = "import { pay } from './pay';";
const OLD_AND_NEW = { '/': kit.PAY_PAGE, '/old': '<button id="pay-btn">Pay</button>' };

test('another test that passed before and fails with the change is a regression', async (t) => {
  const files = {
    ...SHARED,
    [SPEC]: spec({ pays: 'await pay(page);' }, IMPORT),
    'tests/old.spec.ts': spec(
      { 'pays the old way': "await page.goto('/old'); await pay(page);" },
      IMPORT,
    ),
    'tests/apart.spec.ts': spec({ apart: "await page.goto('/apart');" }),
  };
  const { site, project } = await suiteScene(t, { ...OLD_AND_NEW }, null, { files });
  const summary = await project.fix({ validation: { command: null } }, testCase());
  kit.assertVerdict(
    summary,
    'no_safe_fix',
    /pays the old way in tests\/old.spec.ts passed before and now fails/,
  );
  assert(project.names().includes('attempt:regression'));
  assert.deepEqual([project.fixBranches(), site.visits['/apart']], [[], undefined]);

  site.pages['/old'] = '';
  kit.assertVerdict(await project.fix({ validation: { command: null } }, testCase()), 'repaired');
});

test('so is another script that imports the changed code', async (t) => {
  const helper = { 'pay.mjs': "export const pay = (page) => page.click('#pay-btn');" };
  const steps = "await (await import('./pay.mjs')).pay(page);";
  const { site, project } = await kit.scene(t, OLD_AND_NEW, steps, { files: helper });
  project.commit({ 'old.mjs': kit.script(`${site.url}/old?`, steps) });
  kit.assertVerdict(await project.fix(), 'no_safe_fix', /old.mjs passed before and now fails/);
});
