// One cause gets one pull request, and what people have done with it is respected.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { done, edit } from './support/agent.mjs';
import { fakeAnthropic } from './support/anthropic.mjs';
import { fakeGitHub } from './support/github.mjs';
import * as kit from './support/project.mjs';
import { test } from './support/replay/test.mjs';

const { assertVerdict } = kit;
const HELPER = `export const pay = (page) => page.click('#pay-btn');
export const print = (page) => page.click('#print-btn');\n`;
const calling = (...names) =>
  names.map((it) => `await (await import('./shop.mjs')).${it}(page);`).join('\n');
const caseOf = (id, file = 'checkout.mjs') =>
  kit.failureCase({ id, script: { name: `Name of ${file}`, path: file } });
const markerOf = (pull) => JSON.parse(/^<!-- fixwright (.*) -->\n/.exec(pull.body)[1]);

async function shared(t, others = {}) {
  const page = `${kit.PAY_PAGE}<button id="printButton">Print</button>`;
  const { site, project } = await kit.scene(t, page, calling('pay'), {
    files: { 'shop.mjs': HELPER },
  });
  const scripts = Object.entries(others).map(([name, steps]) => [
    name,
    kit.script(site.url, steps),
  ]);
  if (scripts.length > 0) project.commit(Object.fromEntries(scripts));
  const github = await fakeGitHub(t, project.origin);
  const fix = (given, config) => project.fix({ github: github.config, ...config }, given);
  /** As on another machine, which knows only what GitHub does. */
  const forget = () => {
    fs.rmSync(path.join(project.dir, '.fixwright'), { recursive: true });
    for (const ref of project.fixBranches()) project.git('update-ref', '-d', ref);
  };
  return { site, project, github, fix, forget };
}

test('failures with one cause get one pull request, which lists them all', async (t) => {
  const { project, github, fix, forget } = await shared(t, { 'gift.mjs': calling('pay') });
  assertVerdict(await fix(caseOf('a')), 'repaired');
  forget();
  // The cause is still known when its line has moved, and when a person has added to the fix.
  project.git('switch', 'fix/stepwright-a');
  project.commit({ 'note.txt': 'From a person' });
  project.git('switch', 'main');
  project.commit({ 'shop.mjs': `// Helpers\n${HELPER}` });
  const theirs = project.git('ls-remote', 'origin', 'fix/*');

  const second = await fix(caseOf('b', 'gift.mjs'));

  assertVerdict(second, 'duplicate', /pull\/1/);
  assert.deepEqual([second.attempts, second.prNumber, second.branch], [0, 1, 'fix/stepwright-a']);
  assert.deepEqual([github.pulls.length, project.git('ls-remote', 'origin', 'fix/*')], [1, theirs]);
  assert.match(
    github.pulls[0].body,
    /- `Name of checkout.mjs` in `checkout.mjs`\n- `Name of gift.mjs` in `gift.mjs`\n/,
  );
});

test('a script with a further cause gets a fix of its own, whose marker lists both', async (t) => {
  const { github, fix } = await shared(t, { 'both.mjs': calling('pay', 'print') });
  assertVerdict(await fix(caseOf('a')), 'repaired');
  assertVerdict(await fix(caseOf('b', 'both.mjs')), 'repaired');
  const [first, second] = github.pulls.map((it) => markerOf(it).causes);
  assert.deepEqual([first.length, second.length, second[0]], [1, 2, first[0]]);
  assert.match(github.pulls[1].body, /also needs the fix in/);
});

test('a fix that a person closed is not offered again, on whichever page it is listed', async (t) => {
  const { site, project, github, fix, forget } = await shared(t);
  assertVerdict(await fix(caseOf('a')), 'repaired');
  github.pulls[0].state = 'closed';
  for (let i = 0; i < 120; i++) github.addPull({ head: `feature-${i}`, state: 'closed' });
  for (const id of ['b', 'c']) {
    const again = await fix(caseOf(id));
    assertVerdict(again, 'no_safe_fix', /closed \S+pull\/1 without merging/);
    assert.equal(again.runs, 1);
    forget();
  }
  assert.equal(project.git('ls-remote', 'origin', 'fix/*').trim().split('\n').length, 1);

  site.pages['/'] = '<button id="payButton">Pay</button>';
  assertVerdict(await fix(caseOf('d')), 'repaired');
});

test('nor is the agent asked again, while a merged fix or a fork holds nothing up', async (t) => {
  const { site, github, fix, forget } = await shared(t);
  site.pages['/'] = '<button id="go">Buy</button>';
  const repair = () => [[edit('#pay-btn', '#go', 'shop.mjs')], done()];
  const api = await fakeAnthropic(t, repair());
  assertVerdict(await fix(caseOf('a'), { ai: api.config }), 'repaired');
  github.pulls[0].state = 'closed';
  assertVerdict(await fix(caseOf('b'), { ai: api.config }), 'no_safe_fix', /without merging/);

  github.pulls[0].merged_at = '2026-01-01T00:00:00Z';
  github.addPull({
    head: 'x',
    base: 'main',
    owner: 'guest',
    state: 'closed',
    body: github.pulls[0].body,
  });
  forget();
  api.replies.push(...repair());
  assertVerdict(await fix(caseOf('c'), { ai: api.config }), 'repaired');
});

test('a short rate limit is waited out, and a long one keeps the fix for the next run', async (t) => {
  const { project, github } = await shared(t);
  const reset = String(Math.ceil(Date.now() / 1000) + 3600);
  github.limit = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset };
  const loop = project.loop({ github: github.config });
  assertVerdict(
    await loop.processFailure(caseOf('a')),
    'environment',
    /rate limit is reached.*waits at/,
  );
  assert.equal(github.requests.length, 1);

  github.limit = { 'retry-after': '1' };
  const summary = await project.fix({ github: github.config }, caseOf('a'));
  assert.deepEqual([summary.verdict, summary.runs, github.tooEarly], ['repaired', 0, 0]);
});

test('when the base has the fix already, nothing is pushed', async (t) => {
  const { project, github, fix } = await shared(t);
  project.commit({ 'shop.mjs': HELPER.replace('#pay-btn', '#pay-button') });
  project.git('reset', '--hard', 'HEAD^');
  assertVerdict(await fix(caseOf('a')), 'not_reproduced');
  assert.deepEqual([github.pulls, project.git('ls-remote', 'origin', 'fix/*')], [[], '']);
});

test('a failure on two bases gets a pull request to each, with nothing but the fix', async (t) => {
  const { project, github, fix, forget } = await shared(t);
  project.git('switch', '--create', 'feature');
  project.commit({ 'unfinished.txt': '' });
  assertVerdict(await fix(caseOf('fc-1'), { git: { baseBranch: 'feature' } }), 'repaired');
  const holdsOnlyTheFix = async () => {
    const summary = await fix(caseOf('fc-1'));
    assertVerdict(summary, 'repaired');
    assert.equal(github.pulls.at(-1).base, 'main');
    assert.equal(project.git('diff', '--name-only', 'main', summary.branch), 'shop.mjs\n');
    return summary.branch;
  };
  const branch = await holdsOnlyTheFix();

  // The first is closed with its base, and its branch is left.
  forget();
  project.git('push', '--delete', 'origin', branch);
  github.pulls.pop();
  github.pulls[0].state = 'closed';
  await holdsOnlyTheFix();
});
