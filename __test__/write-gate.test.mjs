// The hook in real Chromium: what it holds, what it observes, and the holes that it reports.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { chromium } from 'playwright-core';
import { root } from '../scripts/shared.mjs';
import { FILES } from './fixtures/write-gate/site.mjs';
import steps from './fixtures/write-gate/steps.cjs';
import { serveGate, serveLoggingSite } from './support/gate.mjs';
import { runNode, tempFolder, writeFiles } from './support/project.mjs';

const STEPS = JSON.stringify(path.join(root, '__test__/fixtures/write-gate/steps.cjs'));
const OPTIONS = 'JSON.parse(process.env.LAUNCH_OPTIONS)';
const MOCKED = ['/yes/mocked', '/yes/mocked-socket'];

const bodyOf = (write) => Buffer.from(write.body, 'base64');
const nameOf = (write) =>
  write.method === 'WS' ? String(bodyOf(write)) : new URL(write.url, 'http://site').pathname;
const ofType = (lines, type) => lines.filter((it) => it.type === type);
const writesIn = (lines) => ofType(lines, 'write').map((it) => it.write);
const holesIn = (lines) => ofType(lines, 'hole').map((it) => it.hole);

function byPath(write) {
  if (nameOf(write) === '/stop') return 'abortAndStop';
  return nameOf(write).startsWith('/yes/') ? 'release' : 'abort';
}

function observationsIn(folder) {
  const text = fs.readFileSync(path.join(folder, 'fixwright-observations.jsonl'), 'utf8');
  return text.trim().split('\n').map(JSON.parse);
}

/** Runs Node with the preload in a new folder. The run is gated if `decide` is given. */
async function runHooked(t, { files, args, folderVariable, decide }) {
  const site = await serveLoggingSite(t, FILES);
  const gate = decide && (await serveGate(t, decide));
  const cwd = tempFolder(t);
  writeFiles(cwd, files);
  const out = path.join(cwd, 'out');
  const env = {
    ...process.env,
    SITE: site.url,
    NODE_OPTIONS: `--require ${JSON.stringify(path.join(root, 'lib/preload.cjs'))}`,
    [folderVariable]: out,
    ...(gate && { FIXWRIGHT_GATE: gate.address }),
  };
  const { code, stdout, stderr } = await runNode(args, { cwd, env, timeout: 60000 });
  return { code, stdout, stderr, site, out, heard: gate?.messages };
}

const OPENINGS = {
  launch: `const end = await chromium.launch(${OPTIONS}); const page = await end.newPage();`,
  persistent: `const end = await chromium.launchPersistentContext('profile', ${OPTIONS});
    const [page] = end.pages();`,
  connect: `const server = await chromium.launchServer({ ...${OPTIONS}, host: '127.0.0.1' });
    const end = await chromium.connect(server.wsEndpoint()); const page = await end.newPage();
    end.on('disconnected', () => server.close());`,
};

function runScript(t, library, opening, name, decide) {
  const script = `const { chromium } = require(${JSON.stringify(path.join(root, 'node_modules', library))});
    (async () => {
      ${OPENINGS[opening]}
      try { await require(${STEPS}).${name}(page); } finally { await end.close(); }
    })();`;
  const files = { 'run.cjs': script };
  return runHooked(t, { files, args: ['run.cjs'], folderVariable: 'FIXWRIGHT_TRACE_DIR', decide });
}

async function runTests(t, runner, names, decide) {
  const home = path.join(root, 'node_modules', runner);
  const files = {
    'playwright.config.js': `module.exports = { outputDir: 'out', workers: 1, reporter: './steps.js',
      projects: [{ name: 'desk' }], use: { trace: 'on', launchOptions: ${OPTIONS} } };`,
    'steps.js': `const titles = (steps) => steps.flatMap((it) => [it.title, ...titles(it.steps)]);
      module.exports = class { onTestEnd({ title }, { status, steps, errors }) {
        console.log(JSON.stringify({ title, status, errors, steps: titles(steps) })); } };`,
    'a.spec.js': `const { test } = require(${JSON.stringify(home)});
      test.describe('all', () => {
        for (const name of ${JSON.stringify(names)}) test(name, ({ page }) => require(${STEPS})[name](page));
      });`,
  };
  const args = [path.join(home, 'cli.js'), 'test'];
  const run = await runHooked(t, { files, args, folderVariable: 'FIXWRIGHT_RUN_DIR', decide });
  const lines = run.stdout.split('\n').filter((it) => it.startsWith('{'));
  const results = Object.fromEntries(lines.map(JSON.parse).map((it) => [it.title, it]));
  return { ...run, results, folderOf: (name) => path.join(run.out, `a-all-${name}-desk`) };
}

/** Checks that `writes` has each write of `everyChannel` once, with the body that was sent. */
function assertEveryWriteSeen(writes, site) {
  const names = steps.CHANNELS.flatMap((it) => [`/no/${it}`, `/yes/${it}`]);
  const seen = writes.map(nameOf).filter((it) => !['/no/close', '/stop'].includes(it));
  assert.deepEqual(seen.toSorted(), [...names, '/yes/last-click'].toSorted());
  for (const received of site.arrived) {
    const write = writes.find((it) => nameOf(it) === nameOf(received));
    if (!write || write.url.endsWith('/fallback')) continue;
    assert(write.body !== null && bodyOf(write).equals(received.body), `body of ${write.url}`);
  }
  const beacons = writes.filter((it) => it.isBeacon).map(nameOf);
  assert(beacons.includes('/yes/beacon') && !beacons.includes('/yes/keepalive'));
}

function assertOnlyReleasedArrived({ site, heard }, folder) {
  const released = steps.CHANNELS.map((it) => `/yes/${it}`).filter((it) => !MOCKED.includes(it));
  const expected = [...released, '/yes/last-click', '/no/api'];
  assert.deepEqual(site.arrived.map(nameOf).toSorted(), expected.toSorted());
  assertEveryWriteSeen(writesIn(heard), site);

  const observed = observationsIn(folder);
  const close = heard.findIndex((it) => it.method === 'close');
  assert.deepEqual(writesIn(observed), writesIn(heard.slice(0, close)));
  assert.equal(writesIn(heard.slice(close)).map(nameOf)[0], '/no/close');
  assertEveryWriteSeen(writesIn(observed), site);
  assert.deepEqual(holesIn(observed), []);
  const click = heard.findIndex((it) => it.method === 'click' && it.selector === '#save');
  assert.equal(heard[click - 1].method, 'fill');
  assert.equal(nameOf(heard[click + 1].write), '/yes/last-click');
  const [afterFill, atEnd] = ofType(observed, 'state').slice(-2);
  assert.deepEqual(afterFill.entries, []);
  assert.deepEqual(Object.fromEntries(atEnd.entries), {
    'cookie:seen': '1',
    'localStorage:saved': 'yes',
  });
}

for (const [runner, library] of [
  ['@playwright/test', 'playwright-core'],
  ['playwright-test-1.52', 'playwright-core-1.52'],
]) {
  test(`${runner}: only released writes arrive, and a stopped test keeps its trace`, async (t) => {
    const run = await runTests(t, runner, ['everyChannel', 'stopped'], byPath);
    assert.deepEqual(run.results.everyChannel?.errors, [], run.stderr);
    assertOnlyReleasedArrived(run, run.folderOf('everyChannel'));
    assert.equal(run.heard[0].test, '[["all","everyChannel"],"desk"]');
    assert.equal(run.results.stopped.status, 'failed');
    assert.match(run.results.stopped.errors[0].message, /has been closed|Fixwright stopped/);
    assert(fs.existsSync(path.join(run.folderOf('stopped'), 'trace.zip')));
  });

  test(`${runner}: a run without a gate holds nothing, and sees writes and holes`, async (t) => {
    const holes = {
      everyChannel: [],
      upload: [],
      popupLast: [],
      workerSocket: ['workerSocket'],
      sharedSocket: ['workerSocket'],
      peer: ['directConnection'],
    };
    const run = await runTests(t, runner, Object.keys(holes));
    assert.equal(run.code, 0, run.stdout + run.stderr);
    for (const [name, expected] of Object.entries(holes)) {
      assert.deepEqual(holesIn(observationsIn(run.folderOf(name))), expected, name);
    }
    assertEveryWriteSeen(writesIn(observationsIn(run.folderOf('everyChannel'))), run.site);
    const arrived = run.site.arrived.map(nameOf);
    const missing = steps.CHANNELS.filter((it) => !arrived.includes(`/no/${it}`));
    assert.deepEqual(missing, ['mocked', 'mocked-socket']);

    // The page's clock is stopped in this test, and its file comes from disk.
    const upload = observationsIn(run.folderOf('upload'));
    const { body } = writesIn(upload)[0];
    const sent = run.site.arrived.find((it) => it.url === '/yes/upload').body;
    assert(body === null || body === sent.toString('base64'), 'A body is whole or not available.');
    assert.equal(ofType(upload, 'state').length, 2);

    const lastState = ofType(observationsIn(run.folderOf('popupLast')), 'state').at(-1);
    assert.deepEqual(lastState.entries, [['sessionStorage:page', 'help']]);

    const evaluations = run.results.peer.steps.filter((it) => /evaluate/i.test(it));
    assert.equal(evaluations.length, 1, 'The hook adds no step.');
    assert.doesNotMatch(run.results.everyChannel.steps.join(), /cookies|binding|init ?script|cdp/i);
  });

  for (const opening of Object.keys(OPENINGS)) {
    test(`${library}, ${opening}: only released writes of a script arrive`, async (t) => {
      const run = await runScript(t, library, opening, 'everyChannel', byPath);
      assert.equal(run.code, 0, run.stderr);
      assertOnlyReleasedArrived(run, run.out);
      assert.equal(run.heard[0].test, null);
    });
  }
}

test('every write is aborted once the connection to the gate is lost', async (t) => {
  const run = await runScript(t, 'playwright-core', 'launch', 'twoWrites', () => undefined);
  assert.equal(run.code, 0, run.stderr);
  assert.deepEqual(writesIn(observationsIn(run.out)).map(nameOf), ['/first', '/second']);
  assert.deepEqual(run.site.arrived, []);
});

test('a page that was open before the script connected is a hole', async (t) => {
  const [site, profile] = [await serveLoggingSite(t, FILES), tempFolder(t)];
  const options = JSON.parse(process.env.LAUNCH_OPTIONS);
  options.args.push('--remote-debugging-port=0');
  const context = await chromium.launchPersistentContext(profile, options);
  try {
    await context.pages()[0].goto(site.url);
    const [port] = fs.readFileSync(path.join(profile, 'DevToolsActivePort'), 'utf8').split('\n');
    const script = `import playwright from ${JSON.stringify(import.meta.resolve('playwright-core'))};
      const browser = await playwright.chromium.connectOverCDP('http://127.0.0.1:${port}');
      await browser.contexts()[0].pages()[0].fill('#title', 'Tea');
      await browser.close();`;
    const files = { 'run.mjs': script };
    const folderVariable = 'FIXWRIGHT_TRACE_DIR';
    const run = await runHooked(t, { files, args: ['run.mjs'], folderVariable, decide: byPath });
    assert.deepEqual(holesIn(observationsIn(run.out)), ['openPage'], run.stderr);
    assert.equal(await context.pages()[0].inputValue('#title'), 'Tea', 'The page is left alone.');
  } finally {
    await context.close();
  }
});

test('the error of a stopped script points at its own line', async (t) => {
  const run = await runScript(t, 'playwright-core', 'launch', 'stopped', byPath);
  assert.match(run.stderr, /page\.click: (?:(?!\n +at )[^])*\n +at [^\n]*steps\.cjs/);
  assert.deepEqual(run.site.arrived, []);
});
