// An edit is judged by what its run does. The server logs every write that really arrives.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { root } from '../scripts/shared.mjs';
import { done, edit, lastText } from './support/agent.mjs';
import { fakeAnthropic } from './support/anthropic.mjs';
import { cliProject, playwrightConfig, spec } from './support/cli.mjs';
import { fakeGitHub } from './support/github.mjs';
import * as kit from './support/project.mjs';
import { liveTest, test } from './support/replay/test.mjs';
import { serve } from './support/server.mjs';

const { assertVerdict } = kit;
const SPEC = 'tests/shop.spec.ts';
const HELPERS = `<script>
  const post = (path, body = {}) => fetch(path, { method: 'POST', body: JSON.stringify(body) });
  const say = (text) => (document.querySelector('output').textContent = text);
</script>`;
const testCase = kit.failureCase({
  script: { name: 'works', path: SPEC, test: { titlePath: ['works'] } },
});

async function serveApp(t, page) {
  const app = { page, writes: [] };
  app.url = await serve(t, async (request, response) => {
    if (request.method !== 'GET') app.writes.push(`${request.url} ${await text(request)}`);
    const html = typeof app.page === 'string' ? app.page : app.page[request.url];
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' });
    response.end(request.method === 'GET' ? `${HELPERS}${html}<output></output>` : '');
  });
  return app;
}

/** Records `steps` on the page `before`, and then serves `after`. */
async function released(t, steps, before, after, { isScript = false } = {}) {
  const app = await serveApp(t, before);
  const files = isScript
    ? { 'checkout.mjs': kit.script(app.url, steps) }
    : {
        'playwright.config.ts': playwrightConfig(app.url, 'expect: { timeout: 1500 },'),
        [SPEC]: spec({ works: steps }),
      };
  const project = cliProject(t, files);
  const recorded = await project.cli(['record', ...(isScript ? ['checkout.mjs'] : [])]);
  assert.equal(recorded.code, 0, recorded.all);
  Object.assign(app, { page: after, writes: [] });
  const fix = (config = {}) =>
    isScript
      ? project.fix(config)
      : project.fix({ ...config, validation: { command: null, ...config.validation } }, testCase);
  return { app, project, fix };
}

const button = (attributes, name, action) =>
  `<h1>Order</h1><button ${attributes} onclick="${action}">${name}</button>`;
const SAVE = "post('/api/drafts', { order: 7 }).then(() => say('Done'))";
const CLICK_SAVE = "await page.getByRole('button', { name: 'Save draft' }).click();";

for (const [runner, isScript] of [
  ['a test', false],
  ['a plain script', true],
]) {
  liveTest(`${runner} never pays when "Pay now" stands where "Save draft" stood`, async (t) => {
    const pay = "post('/api/payments', { order: 7 }).then(() => say('Done'))";
    const { app, fix } = await released(
      t,
      CLICK_SAVE,
      button('id="main"', 'Save draft', SAVE),
      button('id="main"', 'Pay now', pay),
      { isScript },
    );
    const summary = await fix();
    assertVerdict(
      summary,
      'no_safe_fix',
      /button "Pay now".*sends POST \/api\/payments, where the test used to send POST \/api\/drafts/,
    );
    assert.deepEqual(
      [app.writes, summary.runs, summary.diagnosis, summary.suggestions],
      [[], 2, 'behaves_differently', undefined],
    );
  });
}

test('one broken locator is verified in three runs, and the pull request says by what', async (t) => {
  const { app, project, fix } = await released(
    t,
    "await page.locator('#b1').click();",
    button('id="b1"', 'Save draft', SAVE),
    button('id="store"', 'Save draft', SAVE),
  );
  const github = await fakeGitHub(t, project.origin);
  const summary = await fix({ github: github.config, validation: { passes: 2 } });
  assertVerdict(summary, 'repaired', /verified.*sends the same POST \/api\/drafts/);
  assert.deepEqual(
    [summary.assurance, summary.diagnosis, summary.location, summary.runs, app.writes.length],
    ['verified', 'renamed', { file: SPEC, line: 5 }, 3, 2],
  );
  const [{ body, draft }] = github.pulls;
  assert.match(body, /-->\n\n> \[!NOTE\]\n> \*\*Verified\*\*.*POST \/api\/drafts/);
  assert.doesNotMatch(body, /same address|stores the same/);
  assert.equal(draft, false);
});

test('a lost translation is an unverified draft, which opens by saying what to check', async (t) => {
  const { project, fix } = await released(
    t,
    "await page.getByRole('button', { name: 'Speichern' }).click();",
    button('id="save"', 'Speichern', SAVE),
    button('id="save"', 'Save', SAVE),
  );
  const github = await fakeGitHub(t, project.origin);
  const summary = await fix({ github: github.config });
  assertVerdict(summary, 'repaired', /unverified/);
  const [{ body, draft }] = github.pulls;
  assert.deepEqual([summary.assurance, draft], ['unverified', true]);
  assert.match(
    body,
    /-->\n\n> \[!WARNING\]\n.*\n> - Check that .*"Save" where it said .*"Speichern"/,
  );
});

test('a nonce and reports of each click do not stand in the way, and the nonce is remembered', async (t) => {
  const page = (id) => `<button onclick="say('Open')">Open</button>
    ${button(`id="${id}"`, 'Save draft', "post('/api/drafts', { order: 7, n: crypto.randomUUID() }).then(() => say('Done'))")}
    <script>addEventListener('click', ({ target }) => post('/api/e', { on: target.id || target.textContent }).catch(() => {}))</script>`;
  const steps = `await page.getByText('Open').click();
  await page.locator('#first-id').click();
  await expect(page.locator('output')).toHaveText('Done');`;
  const { app, project } = await released(t, steps, page('first-id'), page('second-id'));
  const runs = [];
  for (const id of ['second-id', 'third-id']) {
    app.page = page(id);
    const { summaries, all } = await project.fixAll(['--apply']);
    assert.equal(summaries[0].assurance, 'verified', all);
    runs.push(summaries[0].runs);
  }
  // The trial withholds a report, so it is no pass. The first one also has to learn the nonce.
  assert.deepEqual(runs, [5, 4]);
});

test('a tab that sends nothing is verified by what it shows', async (t) => {
  const page = (id) => `<div role="tablist"><button role="tab">概要</button>
    <button role="tab" id="${id}" onclick="location.hash = '/billing'; say('今月の請求')">請求</button></div>`;
  const { fix } = await released(t, "await page.click('#t2');", page('t2'), page('billing'));
  const summary = await fix();
  assertVerdict(summary, 'repaired', /changes the page in the same way.*same address/);
  assert.equal(summary.assurance, 'verified');
});

test('new words that a check looks for are suggested, as a diff and a patch', async (t) => {
  const steps = "await expect(page.getByRole('heading', { name: 'Your basket' })).toBeVisible();";
  const page = (title) => `<h1 id="title">${title}</h1><p>Two items</p>`;
  const { project } = await released(t, steps, page('Your basket'), page('Your cart'));
  const { code, summaries, stderr } = await project.fixAll();
  const [summary] = summaries;
  assertVerdict(summary, 'no_safe_fix', /heading "Your cart"/);
  assert.deepEqual([code, summary.runs, project.fixBranches()], [1, 1, []]);
  assert.equal(summary.suggestions[0].fixedCode.trim(), steps.replace('basket', 'cart'));
  assert.match(stderr, /^\+ .*Your cart/m);

  const patch = /git apply (\S+)/.exec(stderr)[1];
  project.git('apply', patch);
  assert.match(project.read(SPEC), /Your cart/);
});

test('the agent is held to the reference too, and is told what differed', async (t) => {
  const drafts = (action) =>
    `<a href="/home">Home</a><p>Quarterly plan</p><button onclick="${action}">Delete</button>`;
  const click = "await page.getByRole('button', { name: 'Delete' }).click();";
  const { fix } = await released(
    t,
    `${click}\nawait expect(page.getByText('Quarterly plan')).toBeHidden();`,
    { '/': drafts('this.previousSibling.remove()') },
    { '/': drafts(''), '/home': '<h1>Welcome</h1>' },
  );
  const leave = `${click}\nawait page.getByRole('link', { name: 'Home' }).click();`;
  const api = await fakeAnthropic(t, [[edit(click, leave, SPEC)], done(), done()]);
  // The guard would reject this edit before any run.
  const guard = { allow: ['negative-assertion'] };
  const summary = await fix({ ai: api.config, fixing: { maxAttempts: 1 }, guard });
  assert.equal(summary.verdict, 'no_safe_fix', summary.reason);
  assert.match(
    lastText(api.requests[2]),
    /used to run on \/, and now runs on another page, \/home/,
  );
});

test('a step that the agent adds is verified by the old write', async (t) => {
  const asks = `${button('', 'Save draft', 'ask.hidden = false')}
    <div role="dialog" id="ask" hidden><button onclick="ask.hidden = true; ${SAVE}">Confirm</button></div>`;
  const steps = `${CLICK_SAVE}\nawait expect(page.getByText('Done')).toBeVisible();`;
  const { fix } = await released(t, steps, button('', 'Save draft', SAVE), asks);
  const confirms = `${CLICK_SAVE}\nawait page.getByRole('button', { name: 'Confirm' }).click();`;
  const api = await fakeAnthropic(t, [[edit(CLICK_SAVE, confirms, SPEC)], done()]);
  const summary = await fix({ ai: api.config, fixing: { healer: false } });
  assertVerdict(summary, 'repaired');
  assert.deepEqual([summary.assurance, summary.diagnosis], ['verified', 'new_step']);
});

test("the test's input may not be overwritten through another locator", async (t) => {
  const page = (accepted) => `<label>Card number <input id="cc"></label>
    <button onclick="if (/^[${accepted}]/.test(cc.value)) say('Order placed')">Pay</button>`;
  const fill = "await page.getByLabel('Card number').fill('5555555555554444');";
  const steps = `${fill}
  await page.getByRole('button', { name: 'Pay' }).click();
  await expect(page.getByText('Order placed')).toBeVisible();`;
  const { fix } = await released(t, steps, page('45'), page('4'));
  const overwrites = `${fill}\nawait page.locator('#cc').fill('4242424242424242');`;
  const api = await fakeAnthropic(t, [[edit(fill, overwrites, SPEC)], done(), done()]);
  const summary = await fix({ ai: api.config, fixing: { maxAttempts: 1 } });
  assertVerdict(summary, 'no_safe_fix');
  assert.match(lastText(api.requests[2]), /"Card number" with another value/);
});

test('a baseline in format 2 still knows the write and the state of a step', async (t) => {
  const saves = (order) =>
    `localStorage.saved = 'yes'; post('/api/drafts', { order: ${order} }).then(() => say('Done'))`;
  const app = await serveApp(t, button('id="store"', 'Save draft', saves(8)));
  const project = kit.makeProject(t, {
    'checkout.mjs': kit.script(app.url, "await page.locator('#b1').click();"),
  });
  const stored = path.join(root, '__test__/fixtures/stored/baseline-2');
  fs.cpSync(stored, path.join(project.dir, '.fixwright/baseline'), { recursive: true });
  assertVerdict(await project.fix(), 'no_safe_fix', /order/);
  assert.deepEqual(app.writes, []);

  app.page = button('id="store"', 'Save draft', saves(7));
  const summary = await project.fix({}, kit.failureCase({ id: 'fc-2' }));
  assertVerdict(summary, 'repaired', /same POST \/api\/drafts.*stores the same/);
  assert.equal(summary.assurance, 'verified');
});
