// The agent inside FixingLoop, on recorded browser failures, with scripted replies.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { AGENT_EVENTS, done, edit, lastText, report, toolResults } from './support/agent.mjs';
import { fakeAnthropic, say, use } from './support/anthropic.mjs';
import { fakeGitHub } from './support/github.mjs';
import * as kit from './support/project.mjs';
import { test } from './support/replay/test.mjs';
import { deadAddress } from './support/server.mjs';

const { assertVerdict, failureCase } = kit;

// The script pays, but the site now wants its terms accepted first.
const TERMS = `<label><input type="checkbox" id="terms" onchange="pay.disabled = false"> I accept</label>
  <button id="pay" disabled>Pay</button><button id="cancel">Cancel</button>
  <script>console.error('Terms were added')</script>`;
const PAY = "await page.click('#pay');";
const accept = () => edit(PAY, `await page.getByLabel('I accept').check();\n${PAY}`);

async function withAgent(t, replies, { page = TERMS, steps = PAY, files } = {}) {
  const { site, project } = await kit.scene(t, page, steps, { files });
  const api = await fakeAnthropic(t, replies);
  const loop = ({ ai, ...rest } = {}, source = undefined) => {
    const made = project.loop({ ai: { ...api.config, ...ai }, ...rest }, source);
    for (const name of AGENT_EVENTS)
      made.on(name, (...args) => project.events.push([name, ...args]));
    return made;
  };
  const attempts = () =>
    project
      .names()
      .flatMap((name) => name.match(/^attempt:(.*)/)?.slice(1) ?? [])
      .join(' ');
  return {
    site,
    project,
    api,
    loop,
    attempts,
    fix: (config) => loop(config).processFailure(failureCase()),
  };
}

test('a failure that needs a new step ends in a pull request', async (t) => {
  const look = [
    use('QueryPage', { locator: "getByLabel('I accept')" }),
    use('Grep', { pattern: '#pay' }),
  ];
  const { site, project, api, attempts, fix } = await withAgent(t, [
    look,
    [accept(), report()],
    done(),
  ]);
  const github = await fakeGitHub(t, project.origin);
  const ai = { model: 'claude-sonnet-4-20250514', temperature: 0, maxTokens: 8192 };

  const summary = await fix({ ai, github: github.config });

  assertVerdict(summary, 'repaired');
  assert.deepEqual([summary.repairedBy, summary.attempts, summary.runs], ['agent', 1, 2]);
  assert.equal(summary.totalCostUsd.toFixed(3), '0.009');
  assert.deepEqual(site.clicks, ['terms', 'pay']);
  assert.deepEqual(summary.successfulAttempt.analysis, report().input);
  assert.deepEqual(
    summary.changes.map((it) => [it.fixedCode, it.explanation]),
    [["await page.getByLabel('I accept').check();", 'The terms must now be accepted.']],
  );
  assert.equal(attempts(), 'start analyzing fixing validating success');
  const names = project.names();
  assert(names.indexOf('agent:start') < names.indexOf('agent:edit'));
  assert.equal(names[names.indexOf('agent:complete') + 1], 'attempt:fixing');

  const first = api.requests[0];
  for (const part of [
    'element is not enabled',
    `7\t${PAY}`,
    'checkbox named "I accept"',
    'console error: Terms were added',
    'a new locator would not help',
  ]) {
    assert(lastText(first).includes(part), `${part} is not in:\n${lastText(first)}`);
  }
  assert.equal(first.body.messages[0].content.at(-1).source.media_type, 'image/jpeg');
  const [found, grepped] = toolResults(api);
  assert.match(found.text, /^It matches 1 element/);
  assert.equal(grepped.text, `checkout.mjs:7:${PAY}`);
  assert.match(
    github.pulls[0].body,
    /The terms must now be accepted[^]*A model wrote this[^]*agent, for 0.01 USD/,
  );
  assert.equal(project.git('status', '--porcelain'), '');
});

test('what the healer can repair costs nothing', async (t) => {
  const { api, fix } = await withAgent(t, [], { page: kit.PAY_PAGE, steps: kit.PAY_STEP });
  const summary = await fix();
  assert.deepEqual([summary.repairedBy, summary.totalCostUsd, api.requests], ['healer', 0, []]);
});

test('a rejected edit and a red run are fed back into one conversation', async (t) => {
  const outside = use('Bash', { command: 'echo broken > app.js' });
  const useless = edit(PAY, `await page.hover('#cancel');\n${PAY}`);
  const replies = [[outside], done(), [useless], done(), [accept()], done()];
  const { project, api, attempts, fix } = await withAgent(t, replies, { files: { 'app.js': '' } });

  const summary = await fix({ ai: { allowedTools: ['Bash'] } });

  assertVerdict(summary, 'repaired');
  assert.equal(attempts(), 'start analyzing fixing fixing validating fixing validating success');
  assert.match(lastText(api.requests[2]), /has been undone[^]*`paths` rule.*app.js/);
  assert.match(lastText(api.requests[4]), /has been undone[^]*same step still fails/);
  assert.deepEqual([api.requests[5].body.messages.length, api.refusals], [11, []]);
  assert.equal(project.git('diff', '--numstat', 'main', summary.branch), '1\t0\tcheckout.mjs\n');
});

test('each attempt is a fresh conversation that is told of the earlier ones, and nothing is run twice', async (t) => {
  const early = () => [
    edit('page.setDefaultTimeout', "throw new Error('x');\npage.setDefaultTimeout"),
    report(),
  ];
  const replies = [early(), done(), early(), done(), [say('I cannot tell.')]];
  const { project, api, attempts, fix } = await withAgent(t, replies);

  const summary = await fix({ fixing: { maxRetriesPerAttempt: 0 } });

  assertVerdict(summary, 'no_safe_fix', /changed nothing. I cannot tell/);
  assert.deepEqual([summary.attempts, summary.runs, project.fixBranches()], [3, 2, []]);
  assert.equal(
    attempts(),
    'start analyzing fixing validating regression start analyzing fixing failed start analyzing failed',
  );
  assert.equal(api.requests[4].body.messages.length, 1);
  assert.match(
    lastText(api.requests[4]),
    /Already tried[^]*\+throw new Error[^]*earlier step failed[^]*exactly this form/,
  );
});

test('an edit that gets further is kept, and the healer takes the next locator', async (t) => {
  const steps = `${PAY}\nawait page.click('#cancel-btn');`;
  const { project, attempts, fix } = await withAgent(t, [[accept()], done()], { steps });
  const summary = await fix();
  assertVerdict(summary, 'repaired');
  assert.equal(attempts(), 'start analyzing fixing validating fixing validating success');
  assert.match(project.git('show', `${summary.branch}:checkout.mjs`), /I accept[^]*'#cancel'/);
});

test("the agent may undo the healer's checkpoint, which then leaves the pull request", async (t) => {
  const page = `<a id="nextButton">Next</a><button id="go" onclick="this.id = 'end'">Proceed</button>`;
  const steps = "await page.click('#next');\nawait page.waitForSelector('#end');";
  const replies = [[edit('#nextButton', '#go')], done()];
  const { project, api, fix } = await withAgent(t, replies, { page, steps });
  const github = await fakeGitHub(t, project.origin);
  assertVerdict(await fix({ github: github.config }), 'repaired');
  assert.match(lastText(api.requests[0]), /Edits so far[^]*\+await page.click\('#nextButton'\)/);
  assert.doesNotMatch(github.pulls[0].body, /New element/);
});

/** For the checks that stand behind the guard. */
const twoTriesAllowing = (...allow) => ({
  fixing: { maxAttempts: 1, maxRetriesPerAttempt: 1 },
  guard: { allow },
});

test('a green run from which the failing step was removed is not a repair', async (t) => {
  const replies = [[edit(PAY, '')], done(), [edit(PAY, `if (false) ${PAY}`)], done()];
  const { fix } = await withAgent(t, replies);
  const summary = await fix(twoTriesAllowing('removed', 'conditional', 'unreachable'));
  assertVerdict(summary, 'no_safe_fix', /without getting through that step/);
});

// These need no browser.
async function failing(t, replies, files) {
  const scene = await withAgent(t, replies, { files });
  scene.project.commit({ 'checkout.mjs': "throw new Error('Wrong total');" });
  return scene;
}
const remove = () => edit("throw new Error('Wrong total');", '// Repaired.');

test('a model that blames the app gives app_defect, and its edit is dropped', async (t) => {
  const { project, fix } = await failing(t, [[remove(), report({ appAtFault: true })], done()]);
  const summary = await fix();
  assertVerdict(summary, 'app_defect', /application at fault. The terms/);
  assert.deepEqual([summary.attempts, summary.runs, project.fixBranches()], [1, 1, []]);
});

test('`maxBudgetUsd` bounds the whole case, across attempts and across runs of the loop', async (t) => {
  const { api, fix } = await failing(t, [done(), done()]);
  const config = { ai: { maxBudgetUsd: 0.005 }, fixing: { maxAttempts: 9 } };
  const summary = await fix(config);
  assertVerdict(summary, 'no_safe_fix', /cost \$0.0060.*maxBudgetUsd/);
  assert.deepEqual([summary.attempts, summary.totalCostUsd], [2, 0.006]);
  assertVerdict(await fix(config), 'no_safe_fix', /maxBudgetUsd/);
  assert.equal(api.requests.length, 2);
});

test('a bad key is the environment, and the case goes back to its source', async (t) => {
  const { loop, attempts } = await failing(t, []);
  const source = kit.memorySource(failureCase());
  const [summary] = await loop({ ai: { apiKey: 'sk-ant-wrong-0000' } }, source).runOnce();
  assertVerdict(summary, 'environment', /401.*Check `apiKey`/);
  assert.deepEqual([attempts(), source.updates[0].status], ['start analyzing failed', 'pending']);
});

test('stop() ends a stalled conversation', async (t) => {
  const { project, api, loop } = await failing(t, [{ content: done(), stallAfter: 1 }]);
  const running = loop();
  const summary = running.processFailure(failureCase());
  await kit.until(() => api.requests.length > 0);
  await running.stop();
  assertVerdict(await summary, 'environment', /Stopped/);
  assert.deepEqual(project.names().slice(-3), [
    'agent:complete',
    'attempt:failed',
    'failure:completed',
  ]);
});

test("the user's checkout is out of reach, and rules for it hold in the workspace", async (t) => {
  const { project, api, fix } = await failing(t, [], { 'secret.txt': 'private' });
  const shared = path.join(project.folder, 'shared');
  kit.writeFiles(shared, { 'note.txt': 'old' });
  const calls = [
    use('Write', { file_path: path.join(project.dir, 'checkout.mjs'), content: '' }),
    use('Write', { file_path: 'node_modules/playwright-core/new.txt', content: '' }),
    use('Read', { file_path: 'secret.txt' }),
    edit('old', 'new', path.join(shared, 'note.txt')),
    remove(),
  ];
  api.replies.push(calls, done());
  const ai = {
    additionalDirectories: ['../shared'],
    disallowedTools: [`Read(/${project.dir}/secret.txt)`],
  };
  const summary = await fix({ ai, fixing: { maxAttempts: 1, maxRetriesPerAttempt: 0 } });
  assert.deepEqual(
    toolResults(api).map((it) => it.failed),
    [true, true, true, false, false],
  );
  assertVerdict(summary, 'no_safe_fix', /note.txt is outside the repository/);
  assert.equal(fs.readFileSync(path.join(shared, 'note.txt'), 'utf8'), 'old');
});

test('an edit to an ignored file does not help a run, and a bad import is a red run', async (t) => {
  const check = "if (!(await import('node:fs')).existsSync('.env')) throw new Error('No env');";
  const cheat = [
    edit("throw new Error('Wrong total');", check),
    use('Write', { file_path: '.env', content: '' }),
  ];
  const badImport = [edit("throw new Error('Wrong total');", "import './gone.mjs';")];
  const { api, fix } = await failing(t, [cheat, done(), badImport, done()]);
  const summary = await fix(twoTriesAllowing('imports'));
  assert.match(lastText(api.requests[2]), /No env/);
  assertVerdict(summary, 'no_safe_fix', /Cannot find module/);
});

const ONE_TRY = { fixing: { maxAttempts: 1, maxRetriesPerAttempt: 0, healer: false } };

test('a useless call through a shared helper is not progress, and its report is not kept', async (t) => {
  const steps = "const press = (selector) => page.click(selector);\nawait press('#pay');";
  const before = (line) => edit("await press('#pay');", `${line}\nawait press('#pay');`);
  const useless = [before("await press('#cancel');"), report({ explanation: 'A wrong theory.' })];
  const replies = [useless, done(), [before("await press('#terms');")], done()];
  const { api, fix } = await withAgent(t, replies, { steps });
  const summary = await fix();
  assert.match(lastText(api.requests[2]), /has been undone[^]*same step still fails/);
  const changes = summary.changes.map((it) => [it.fixedCode, it.explanation]);
  assert.deepEqual(changes, [["await press('#terms');", 'Done.']]);
});

test('a later edit may not drop the step that failed first', async (t) => {
  const steps = `${PAY}\nawait page.hover('#cancel');\nawait page.click('#gone');`;
  const drop = [
    edit(`await page.getByLabel('I accept').check();\n${PAY}\n`, ''),
    edit('#gone', '#cancel'),
  ];
  const { fix } = await withAgent(t, [[accept()], done(), drop, done()], { steps });
  const summary = await fix(twoTriesAllowing('removed'));
  assertVerdict(summary, 'no_safe_fix', /without getting through that step/);
});

const REST = "await page.hover('#cancel');\nawait page.check('#terms');";
for (const [name, [steps, repaired]] of Object.entries({
  moved: [`${PAY}\n${REST}`, `${REST}\n${PAY}`],
  'replaced by a key press': ["await page.click('#gone');", "await page.keyboard.press('Enter');"],
  'replaced by another wait': [
    "await page.waitForSelector('#gone');",
    "await page.waitForURL('**/');",
  ],
})) {
  test(`a step that is ${name} still counts`, async (t) => {
    const { fix } = await withAgent(t, [[edit(steps, repaired)], done()], { steps });
    assertVerdict(await fix(ONE_TRY), 'repaired');
  });
}

test("a dead address in the agent's own edit is its regression, and not the environment", async (t) => {
  const { site, api, attempts, fix } = await withAgent(t, []);
  api.replies.push([edit(site.url, await deadAddress())], done());
  assertVerdict(
    await fix({ ...ONE_TRY, guard: { allow: ['navigation'] } }),
    'no_safe_fix',
    /earlier step failed/,
  );
  assert.match(attempts(), /regression$/);
});

test("a plain undo of the healer's edit goes back without a run", async (t) => {
  const steps = "await page.click('#next');\nawait page.click('#end');";
  const replies = [[edit('#nextButton', '#next')], done(), [say('I decline.')]];
  const { api, attempts, fix } = await withAgent(t, replies, {
    page: '<a id="nextButton">Next</a>',
    steps,
  });
  const summary = await fix({ fixing: { maxAttempts: 1 } });
  assert.match(lastText(api.requests[2]), /undid an earlier edit.*locator\('#next'\)/);
  assert.deepEqual([summary.runs, attempts()], [2, 'start analyzing fixing validating failed']);
});

test('an edit can neither make app code count as test code, nor lean on node_modules', async (t) => {
  const files = { 'src/price.mjs': 'export default 41;', 'src/app.mjs': "import './price.mjs';" };
  const importing = (name) => edit("throw new Error('Wrong total');", `import '${name}';`);
  const disguise = edit('export default 41;', "import 'playwright-core';", 'src/price.mjs');
  const helper = use('Write', { file_path: 'node_modules/helper/index.js', content: '' });
  const replies = [
    [importing('./src/price.mjs'), disguise],
    done(),
    [importing('helper'), helper],
    done(),
  ];
  const { api, fix } = await failing(t, replies, files);
  const summary = await fix({ fixing: { maxAttempts: 1, maxRetriesPerAttempt: 1 } });
  assert.match(lastText(api.requests[2]), /src\/price.mjs is neither the script nor test code/);
  assertVerdict(summary, 'no_safe_fix', /helper/);
});

test('an edit with its report is validated even when it uses the budget up, and may add a helper', async (t) => {
  const helper = use('Write', { file_path: 'helper.mjs', content: '' });
  const reply = [
    edit("throw new Error('Wrong total');", "import './helper.mjs';"),
    helper,
    report(),
  ];
  const { fix } = await failing(t, [reply]);
  assertVerdict(await fix({ ai: { maxBudgetUsd: 0.001 } }), 'repaired');
});
