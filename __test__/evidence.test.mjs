// The preload, the trace reader, and the artifacts that serve when there is no trace.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { FileFailureSource } from '@autowright/fixwright';
import * as kit from './support/project.mjs';
import { serveSite } from './support/server.mjs';

const { PAY_PAGE, PAY_STEP, assertVerdict, failureCase, renamedId, scene } = kit;

/** The script's runs are not traced, as when its runtime ignores NODE_OPTIONS. */
const UNTRACED = { validation: { command: 'env NODE_OPTIONS= node {script}' } };
const ERROR = {
  message: "page.click: Timeout 3000ms exceeded.\nCall log:\n  - waiting for locator('#pay-btn')",
};

// The target is in a shadow root, in a frame, in the second of three tabs. The others hold look-alikes.
const TABS = {
  '/': '<iframe src="/decoy"></iframe><script>console.error("from another tab")</script>',
  '/decoy': '<a id="payButton">Pay</a>',
  '/tab': `<iframe src="/frame"></iframe><script>
    console.error('Stock is low'); fetch('/api?token=abc'); setTimeout(() => { throw new Error('boom') })
  </script>`,
  '/frame': `<x-pay></x-pay><script>
    document.querySelector('x-pay').attachShadow({ mode: 'open' }).innerHTML = '${PAY_PAGE}'
  </script>`,
  '/api': () => 500,
};
const TAB_STEPS = `const context = await browser.newContext();
context.setDefaultTimeout(${kit.PATIENCE});
context.setDefaultNavigationTimeout(30000);
if (process.env.SAVE_TRACE) await context.tracing.start({ snapshots: true });
const tabs = [await context.newPage(), await context.newPage(), await context.newPage()];
for (const [index, to] of ['', 'tab', ''].entries()) await tabs[index].goto(page.url() + to);
try {
  await tabs[1].frameLocator('iframe').locator('#pay-btn').click();
} finally {
  if (process.env.SAVE_TRACE) await context.tracing.stop({ path: process.env.SAVE_TRACE });
}`;

/** Has the project's script save a real `trace.zip`, as a user's would. */
async function recordTrace(project) {
  const file = path.join(project.folder, 'trace.zip');
  const env = { ...process.env, SAVE_TRACE: file };
  const { code, stderr } = await kit.runNode(['checkout.mjs'], { cwd: project.dir, env });
  assert.equal(code, 1, stderr);
  return file;
}

/** Rewrites the events of a real trace. */
function retouch(project, file, change) {
  const entries = Object.entries(unzipSync(fs.readFileSync(file)));
  const retouched = entries.map(([name, bytes]) => [name, strToU8(change(strFromU8(bytes)))]);
  const changed = path.join(project.folder, 'changed.zip');
  fs.writeFileSync(changed, zipSync(Object.fromEntries(retouched)));
  return changed;
}

const RELEASES = {
  7: 'playwright-core-1.52',
  8: 'playwright-core-1.56',
  9: 'playwright-core-1.63',
  10: 'playwright-core',
};

for (const [version, playwright] of Object.entries(RELEASES)) {
  test(`trace version ${version}: a trace.zip gives the right tab, frame and shadow root`, async (t) => {
    const { site, project } = await scene(t, TABS, TAB_STEPS, { playwright });
    const trace = await recordTrace(project);
    let events = '';
    retouch(project, trace, (text) => (events += text));
    assert.match(events, new RegExp(`"version":${version},`));

    const summary = await project.fix(UNTRACED, failureCase({}, { artifacts: { trace } }));

    assertVerdict(summary, 'repaired');
    assert.deepEqual(site.clicks, ['pay-button']);
  });

  test(`trace version ${version}: a run shows its own page's errors, console and network`, async (t) => {
    const { site, project } = await scene(t, { ...TABS, '/frame': '' }, TAB_STEPS, { playwright });
    const { reason } = await project.fix();
    const [, seen] = /Also seen on the page: (.*?)\.( There is no API key|$)/.exec(reason);
    assert.deepEqual(seen.split('; ').toSorted(), [
      `GET ${site.url}/api answered 500`,
      'console error: Stock is low',
      'page exception: boom',
    ]);
  });
}

test('a trace from the next Playwright is tried, with a warning', async (t) => {
  const { project } = await scene(t, TABS, TAB_STEPS);
  const trace = retouch(project, await recordTrace(project), (text) =>
    text.replace(/"version":\d+/, '"version":99'),
  );
  const summary = await project.fix(
    UNTRACED,
    failureCase({}, { error: ERROR, artifacts: { trace } }),
  );
  assertVerdict(summary, 'repaired', /version 99, and was read as one of version 10/);
});

test('a trace that is too old is named, and the DOM serves', async (t) => {
  const { project } = await scene(t, TABS, TAB_STEPS);
  const trace = retouch(project, await recordTrace(project), (text) =>
    text.replace(/"version":\d+/, '"version":6'),
  );
  const site = await serveSite(t, { '/': PAY_PAGE });
  project.commit({ 'checkout.mjs': kit.script(site.url, PAY_STEP) });
  const withArtifacts = (artifacts) => failureCase({}, { error: ERROR, artifacts });

  const alone = await project.fix(UNTRACED, withArtifacts({ trace }));
  assertVerdict(alone, 'no_safe_fix', /No saved page.*trace version 6, and the oldest .* is 7/);
  assertVerdict(await project.fix(UNTRACED, withArtifacts({ trace, dom: PAY_PAGE })), 'repaired');
});

test('an inline trace is read, and a damaged or missing artifact is named', async (t) => {
  const { project } = await scene(t, TABS, TAB_STEPS);
  const zip = fs.readFileSync(await recordTrace(project));
  kit.writeFiles(project.dir, { 'half.zip': zip.subarray(0, zip.length / 2) });
  const message = "waiting for locator('iframe').contentFrame().locator('#pay-btn')";
  const fix = (artifacts) =>
    project.fix(UNTRACED, failureCase({}, { error: { message }, artifacts }));

  const damaged = await fix({ trace: 'half.zip', dom: 'gone.html' });
  assertVerdict(damaged, 'no_safe_fix', /half.zip: it is not a readable zip.*DOM.*gone.html/);
  assertVerdict(await fix({ trace: zip.toString('base64') }), 'repaired');
});

test('a case in the older shape is repaired from the DOM beside its file', async (t) => {
  const { project } = await renamedId(t);
  const cases = kit.tempFolder(t);
  const failure = {
    stepName: 'Pay',
    checkpointName: 'Checkout',
    error: { type: 'TimeoutError', ...ERROR },
    sourceCode: PAY_STEP,
    sourceLocation: { file: 'checkout.mjs', startLine: 7, endLine: 7 },
    artifacts: { dom: 'fc-1/dom.html' },
  };
  const older = { ...failureCase(), failure };
  kit.writeFiles(cases, { 'fc-1.json': JSON.stringify(older), 'fc-1/dom.html': PAY_PAGE });

  const [summary] = await project.loop(UNTRACED, new FileFailureSource(cases)).runOnce();

  assertVerdict(summary, 'repaired');
  const [, received] = project.events[0];
  assert.deepEqual([received.failure.step, received.failure.checkpoint], ['Pay', 'Checkout']);
  assert.deepEqual(received.sourceCode, { content: PAY_STEP, lineNumber: 7, context: [] });
  const saved = JSON.parse(fs.readFileSync(path.join(cases, 'fc-1.json')));
  assert.deepEqual(saved, { ...older, status: 'fixed' });
});

test("the case's DOM is not used for a failure that it does not show", async (t) => {
  const { project } = await renamedId(t);
  const error = { message: ERROR.message.replace('#pay-btn', '#other') };
  const given = failureCase({}, { error, artifacts: { dom: PAY_PAGE } });
  assertVerdict(await project.fix(UNTRACED, given), 'no_safe_fix', /No saved page shows this/);
});

const OPTIONS = 'JSON.parse(process.env.LAUNCH_OPTIONS)';
const CLICK = (url) =>
  `await page.goto('${url}'); await page.click('#pay-btn', { timeout: ${kit.PATIENCE} });`;
const SCRIPTS = {
  'CommonJS that calls process.exit() without closing': (url) => ({
    'run.cjs': `const { chromium } = require('playwright-core');
      (async () => {
        const page = await (await chromium.launch(${OPTIONS})).newPage();
        ${CLICK(url)}
      })().then(() => process.exit(0), () => process.exit(1));`,
  }),
  'a persistent context': (url) => ({
    'run.mjs': `import playwright from 'playwright-core';
      const context = await playwright.chromium.launchPersistentContext('profile', ${OPTIONS});
      const [page] = context.pages();
      try { ${CLICK(url)} } finally { await context.close(); }`,
  }),
  'a browser that is connected to': (url) => ({
    'run.mjs': `import { chromium } from 'playwright-core';
      const server = await chromium.launchServer({ ...${OPTIONS}, host: '127.0.0.1' });
      const browser = await chromium.connect(server.wsEndpoint());
      const page = await browser.newPage();
      try { ${CLICK(url)} } finally { await browser.close(); await server.close(); }`,
  }),
  'a script that traces itself': (url) => ({
    'run.mjs': `import { chromium } from 'playwright-core';
      import { statSync } from 'node:fs';
      const browser = await chromium.launch(${OPTIONS});
      const context = await browser.newContext();
      await context.tracing.start({ screenshots: true });
      const page = await context.newPage();
      try { ${CLICK(url)} } finally { await context.tracing.stop({ path: 'own.zip' }); }
      statSync('own.zip');
      await browser.close();`,
  }),
};

for (const [name, files] of Object.entries(SCRIPTS)) {
  test(`the preload traces ${name}`, async (t) => {
    const site = await serveSite(t, { '/': PAY_PAGE });
    const project = kit.makeProject(t, files(site.url));
    const [file] = Object.keys(files(site.url));
    // No runner is set either: a script that launches a browser itself is run by Node.
    const config = { validation: { command: undefined } };
    const summary = await project.fix(config, failureCase({ script: { name, path: file } }));
    assertVerdict(summary, 'repaired');
    assert.deepEqual(site.clicks, ['pay-button']);
  });
}
