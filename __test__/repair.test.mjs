// The way of a case, from a recorded failure to a pull request, and each way in which it can end short.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { FileFailureSource } from '@autowright/fixwright';
import { fakeGitHub } from './support/github.mjs';
import * as kit from './support/project.mjs';
import { test } from './support/replay/test.mjs';
import { deadAddress } from './support/server.mjs';

const { PAY_PAGE, PAY_STEP, assertVerdict, failureCase, renamedId, scene } = kit;
const attemptEvents = (project) =>
  project.names().flatMap((name) => name.match(/^attempt:(.*)/)?.slice(1) ?? []);

test('a saved case ends in a pull request', async (t) => {
  const { site, project } = await renamedId(t);
  const github = await fakeGitHub(t, project.origin);
  const cases = kit.tempFolder(t);
  kit.writeFiles(cases, { 'fc-1.json': JSON.stringify(failureCase()) });
  const config = { github: github.config, validation: { passes: undefined } };

  const [summary, ...others] = await project.loop(config, new FileFailureSource(cases)).runOnce();

  assertVerdict(summary, 'repaired');
  const { successfulAttempt: attempt, totalDuration, changes, reason: _, ...rest } = summary;
  assert.deepEqual(others, []);
  assert.deepEqual(rest, {
    failureCaseId: 'fc-1',
    status: 'fixed',
    verdict: 'repaired',
    attempts: 1,
    runs: 3,
    branch: 'fix/stepwright-fc-1',
    prNumber: 1,
    prUrl: `${github.url}/acme/shop/pull/1`,
    repairedBy: 'healer',
    totalCostUsd: 0,
    assurance: 'unverified',
    diagnosis: 'renamed',
    location: { file: 'checkout.mjs', line: 7 },
  });
  assert.deepEqual(site.clicks, ['pay-button', 'pay-button']);
  assert.deepEqual(changes, [attempt.proposedFix]);
  assert.deepEqual(attempt.proposedFix, {
    filePath: 'checkout.mjs',
    originalCode: PAY_STEP,
    fixedCode: "await page.click('#pay-button');",
    lineRange: { start: 7, end: 7 },
    explanation: attempt.analysis.explanation,
  });
  assert(attempt.startedAt instanceof Date && attempt.completedAt >= attempt.startedAt);
  assert(attempt.validationResult.success && totalDuration > attempt.validationResult.duration);

  assert.deepEqual(
    project.events.map(([name, it]) => `${name} ${it.status ?? it}`),
    [
      'failure:received processing',
      'attempt:start pending',
      'attempt:analyzing analyzing',
      'attempt:fixing fixing',
      'attempt:validating validating',
      'attempt:success success',
      `pr:created ${summary.prUrl}`,
      'failure:completed fixed',
    ],
  );
  assert.deepEqual(project.events.at(-1)[1], summary);
  assert.equal(JSON.parse(fs.readFileSync(path.join(cases, 'fc-1.json'))).status, 'fixed');

  const onOrigin = (...args) => project.git('--git-dir', project.origin, ...args);
  assert.equal(onOrigin('rev-parse', `${summary.branch}^`), onOrigin('rev-parse', 'main'));
  assert.equal(onOrigin('rev-parse', summary.branch), project.git('rev-parse', summary.branch));
  assert.equal(onOrigin('diff', '--numstat', 'main', summary.branch), '1\t1\tcheckout.mjs\n');
  assert.match(
    onOrigin('log', '-1', '--format=%an%n%B', summary.branch),
    /^Test\nfix\(stepwright\): repair a locator in Checkout\n\n[^]*\nFixes: fc-1\n/,
  );
  assert.deepEqual(project.refs('refs/fixwright'), []);

  const [{ title, body, head, base, draft }] = github.pulls;
  assert.deepEqual([head, base, draft], [summary.branch, 'main', false]);
  assert.equal(title, 'fix(stepwright): repair a locator in Checkout');
  for (const part of [
    `click on locator('#pay-btn'): Timeout ${kit.PATIENCE}ms exceeded.`,
    `locator('#pay-btn') no longer finds button "Pay".`,
    "- Was `locator('#pay-btn')`",
    '<button id="pay-button">Pay</button>',
    `-${PAY_STEP}\n+await page.click('#pay-button');`,
    '| 1 | untouched | failed: ',
    '| 2 | edited | passed |',
    '| 3 | edited | passed |',
  ]) {
    assert(body.includes(part), `${part} is not in:\n${body}`);
  }
});

test('a deleted button is not replaced by its neighbour', async (t) => {
  const page = '<button id="pay-later">Pay later</button><button id="cancel">Cancel</button>';
  const { site, project } = await scene(t, page, PAY_STEP);
  const github = await fakeGitHub(t, project.origin);
  const source = kit.memorySource(failureCase());

  const [summary] = await project.loop({ github: github.config }, source).runOnce();

  assertVerdict(summary, 'no_safe_fix', /may be a bug.*no baseline.*"Pay later".*no API key/);
  assert.deepEqual([summary.status, summary.attempts, summary.runs], ['unfixable', 1, 1]);
  assert.deepEqual(attemptEvents(project), ['start', 'analyzing', 'failed']);
  assert.deepEqual(source.updates, [{ id: 'fc-1', status: 'unfixable', summary }]);
  assert.deepEqual([site.clicks, github.pulls, project.fixBranches()], [[], [], []]);
});

test('failed: the same step still fails after the edit', async (t) => {
  const covered = `${PAY_PAGE}<div style="position: fixed; inset: 0">Cookies?</div>`;
  const { project } = await scene(t, covered, PAY_STEP);
  const summary = await project.fix();
  assertVerdict(summary, 'no_safe_fix', /tried .*locator\('#pay-button'\).*same step still fails/);
  assert.deepEqual(attemptEvents(project), [
    'start',
    'analyzing',
    'fixing',
    'validating',
    'failed',
  ]);
  assert.equal(project.events.at(-2)[1].validationResult.success, false);
  assert.deepEqual(project.fixBranches(), []);
});

test('new_error: the step passes and a later one fails', async (t) => {
  const { project } = await scene(t, PAY_PAGE, `${PAY_STEP}\nawait page.click('#receipt');`);
  const summary = await project.fix();
  assertVerdict(summary, 'no_safe_fix', /got further.*#receipt.*Nothing on the page is clearly/);
  const [name, attempt, newError] = project.events.at(-2);
  assert.deepEqual([name, attempt.status], ['attempt:new_error', 'new_error']);
  assert.match(newError, /click on locator\('#receipt'\)/);
  assert.deepEqual([project.fixBranches(), summary.changes], [[], undefined]);
});

test('regression: an earlier step fails after the edit', async (t) => {
  const withCoupon = (visit) => PAY_PAGE + (visit === 1 ? '<a id="coupon">Use once</a>' : '');
  const steps = `await page.click('#coupon');\n${PAY_STEP}`;
  const { project } = await scene(t, { '/': withCoupon }, steps);
  assertVerdict(await project.fix(), 'no_safe_fix', /an earlier step failed.*#coupon/);
  assert.equal(attemptEvents(project).at(-1), 'regression');
  assert.deepEqual(project.fixBranches(), []);
});

test('several broken locators are repaired in one attempt and one commit', async (t) => {
  const page = `<input id="cardNumber">${PAY_PAGE}`;
  const { project } = await scene(t, page, `await page.fill('#card-number', '4');\n\n${PAY_STEP}`);
  const summary = await project.fix();
  assertVerdict(summary, 'repaired');
  const edit = ['fixing', 'validating'];
  assert.deepEqual(attemptEvents(project), ['start', 'analyzing', ...edit, ...edit, 'success']);
  assert.deepEqual(
    summary.changes.map((change) => change.fixedCode),
    ["await page.fill('#cardNumber', '4');", "await page.click('#pay-button');"],
  );
  assert.equal(project.git('rev-list', '--count', `main..${summary.branch}`), '1\n');
  assert.equal(project.git('ls-remote', 'origin', summary.branch), '', 'pushed without `github`');
});

test('a green run that never reached the repaired step proves nothing', async (t) => {
  const page = (visit) => (visit === 1 ? `<p id="due"></p>${PAY_PAGE}` : 'Nothing to pay');
  const steps = `if (await page.$('#due')) ${PAY_STEP}`;
  const { project } = await scene(t, { '/': page }, steps);
  assertVerdict(await project.fix(), 'no_safe_fix', /without getting through that step/);
});

test('a script that passes untouched is not reproduced, and has no attempt', async (t) => {
  const { project } = await scene(t, PAY_PAGE, "await page.click('#pay-button');");
  const summary = await project.fix({ validation: { reproduceRuns: 2 } });
  assertVerdict(summary, 'not_reproduced', /passed 2 runs/);
  assert.deepEqual([summary.attempts, summary.runs], [0, 2]);
  assert.deepEqual(project.names(), ['failure:received', 'failure:completed']);
});

test('a failure that came and went must pass ten times, if the runs allow', async (t) => {
  const page = (visit) => (visit === 1 ? '<button id="pay-btn">Pay</button>' : PAY_PAGE);
  const { site, project } = await scene(t, { '/': page }, PAY_STEP);
  const short = await project.fix({ validation: { reproduceRuns: 3, maxRuns: 11 } });
  assertVerdict(short, 'no_safe_fix', /used 2 of its 11 runs and needs 10 more.*maxRuns/);

  site.visits = {};
  const summary = await project.fix({ validation: { reproduceRuns: 3 } });
  assertVerdict(summary, 'repaired');
  assert.equal(summary.runs, 12);
});

test('an unreachable site is the environment: no attempt, and no endless tries', async (t) => {
  const project = kit.makeProject(t, { 'checkout.mjs': kit.script(await deadAddress(), PAY_STEP) });
  const source = kit.memorySource(failureCase());
  for (let round = 1; round <= 5; round++) {
    const summaries = await project.loop({}, source).runOnce();
    assert.equal(summaries.length, 1);
    assertVerdict(summaries[0], 'environment', /could not be reached.*ERR_CONNECTION_REFUSED/);
    assert.deepEqual([summaries[0].status, summaries[0].attempts], ['unfixable', 0]);
  }
  const statuses = source.updates.map((update) => update.status);
  assert.deepEqual(statuses, ['pending', 'pending', 'pending', 'pending', 'unfixable']);
});

test('a link to a site that is down is the environment too', async (t) => {
  const page = `<a href="${await deadAddress()}/pay">Go</a>`;
  const { project } = await scene(t, page, `await page.click('a');\n${PAY_STEP}`);
  assertVerdict(await project.fix(), 'environment', /GET .*\/pay failed with .*REFUSED/);
});

test('a pending case does not get a fresh budget of runs', async (t) => {
  const project = kit.makeProject(t, { 'checkout.mjs': kit.script(await deadAddress(), PAY_STEP) });
  const config = { validation: { maxRuns: 2 } };
  assertVerdict(await project.fix(config), 'environment');
  assertVerdict(await project.fix(config), 'environment');
  const third = await project.fix(config);
  assertVerdict(third, 'environment', /used 2 of its 2 runs.*given up/);
  assert.equal(third.runs, 0);
});

test('attempts are a cooldown apart, and `fixing.healer` turns the healer off', async (t) => {
  const project = kit.makeProject(t, { 'checkout.mjs': 'process.exit(1);' });
  const source = kit.memorySource(failureCase(), failureCase({ id: 'fc-2' }));
  const loop = project.loop({ fixing: { cooldownMs: 2000, healer: false } }, source);
  const summaries = await loop.runOnce();
  assertVerdict(summaries[1], 'no_safe_fix', /switched off by `fixing.healer`/);
  const [first, second] = project.events.filter(([name]) => name === 'attempt:failed');
  assert(second[1].startedAt - first[1].completedAt >= 1990);
});
