// What is remembered of a passing run, and what the healer can do with it.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { root } from '../scripts/shared.mjs';
import { cliProject, playwrightConfig, spec, start, suiteScene } from './support/cli.mjs';
import { fakeGitHub } from './support/github.mjs';
import * as kit from './support/project.mjs';
import { liveTest, test } from './support/replay/test.mjs';
import { serve, serveSite } from './support/server.mjs';

const { assertVerdict } = kit;
/** Nothing but the old page shows that `#a7` is what `#b1` was. */
const page = (id) => `<button id="back">Back</button><button id="${id}">Pay</button>`;
const CLICK = "await page.locator('#b1').click();";
const folderOf = (project) => path.join(project.dir, '.fixwright/baseline');
const filesOf = (project) =>
  fs.readdirSync(folderOf(project)).map((it) => path.join(folderOf(project), it));
const textOf = (file) => gunzipSync(fs.readFileSync(file)).toString();

liveTest(
  'the reporter records under parallel workers, and the baseline serves another machine',
  async (t) => {
    const signIn =
      "await page.fill('[type=password]', 'hunter2-secret'); await page.fill('#note', 'typed text');";
    const site = await serveSite(t, {
      '/': `${page('b1')}<input type="password"><input id="note"><a href="/x?token=abc123xyz789">hunter2-secret</a>`,
    });
    const tests = { pays: CLICK, 'signs in': signIn, 'goes back': "await page.click('#back');" };
    const more = "fullyParallel: true, reporter: [['dot'], ['@autowright/fixwright/reporter']],";
    const filesFor = (url) => ({
      'playwright.config.ts': playwrightConfig(url, more),
      'tests/shop.spec.ts': spec(tests),
    });
    const project = cliProject(t, filesFor(site.url));
    const run = await project.playwright(['--workers=2', '--trace=on']);
    assert.deepEqual(
      [run.code, filesOf(project).length, project.git('status', '--porcelain')],
      [0, 3, ''],
      run.all,
    );
    const stored = filesOf(project).map(textOf).join();
    for (const text of ['typed text', 'abc123xyz789', site.url, project.folder])
      assert(!stored.includes(text), text);
    assert(
      !filesOf(project)
        .map(textOf)
        .find((it) => it.includes("locator('#note')"))
        .includes('hunter2'),
    );

    const elsewhere = await serveSite(t, { '/': page('a7') });
    const other = cliProject(t, filesFor(elsewhere.url));
    fs.cpSync(folderOf(project), folderOf(other), { recursive: true });
    const { verdicts, summaries, all } = await other.fixAll(['-g', 'pays']);
    assert.deepEqual(verdicts, ['repaired'], all);
    assert.deepEqual(other.added(summaries[0].branch), [CLICK.replace('b1', 'a7')]);
  },
);

test('a baseline has nothing that was typed, listed in the config, or a token', async (t) => {
  const jwt = `eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJw${'abcdefghij'.repeat(35)}.signature123456`;
  const invite = '/invite/7f6e5d4c3b2a19087f6e5d4c';
  const site = await serveSite(t, {
    [invite]: `<p>Licence ACME-4711 and KEY-0815</p><div id="editor" contenteditable></div><code>${jwt}</code>
      <x-card><input id="card" oninput="this.parentNode.setAttribute('value', this.value)"></x-card>
      <a href="/reset/9f8e7d6c5b4a39281706f5e4">Reset</a><input id="licence"><button>Go</button>`,
  });
  const steps = `await page.goto('${invite}'); await page.fill('#editor', 'Dear diary');
    await page.fill('#card', '42424242'); await page.fill('#licence', 'ACME-4711'); await page.click('button');`;
  const more = "reporter: [['dot'], ['@autowright/fixwright/reporter']],";
  const configs = {
    'fixwright.config.json': '{ "redact": ["ACME-4711", "KEY-0815"] }',
    'fixwright.config.ts': "export default { redact: ['ACME-4711', /KEY-\\d+/] };",
  };
  for (const [name, config] of Object.entries(configs)) {
    const project = cliProject(t, {
      [name]: config,
      'playwright.config.ts': playwrightConfig(site.url, more),
      'tests/shop.spec.ts': spec({ writes: steps }),
    });
    assert.equal((await project.playwright(['--trace=on'])).code, 0);
    const stored = filesOf(project).map(textOf).join();
    const secrets = [
      'ACME-4711',
      'KEY-0815',
      'diary',
      '42424242',
      'eyJzdWIi',
      '9f8e7d6c',
      '7f6e5d4c',
      // Even a short digest would help to guess a secret.
      `"${createHash('sha256').update('ACME-4711').digest('hex').slice(0, 4)}"`,
    ];
    assert.deepEqual(
      ['Licence', ...secrets].filter((it) => stored.includes(it)),
      ['Licence'],
      name,
    );
  }
});

test('record keeps what passes and names what fails, and each repair refreshes the baseline', async (t) => {
  const { site, project } = await suiteScene(t, page('b1'), { pays: CLICK, fails: 'throw 1;' });
  const recorded = await project.cli(['record']);
  assert.equal(recorded.code, 1);
  assert.match(recorded.all, /Not recorded: .*fails[^]*baseline of 1 test/);
  for (const id of ['a7', 'c9']) {
    site.pages['/'] = page(id);
    const { verdicts, all } = await project.fixAll(['--apply', '-g', 'pays']);
    assert.deepEqual(verdicts, ['repaired'], all);
    assert.match(project.read('tests/shop.spec.ts'), RegExp(`#${id}`));
  }
});

test("with a baseline, a scraper's pull request names that evidence and is no draft", async (t) => {
  const prices = (name) =>
    `<h1>Lamp</h1><p>Shipping <b class="fee">4.00</b><p>Price <b class="${name}">30.00</b>`;
  const site = await serveSite(t, { '/': prices('unit-price') });
  const project = cliProject(t, {
    'checkout.mjs': kit.script(site.url, "console.log(await page.textContent('.unit-price'));"),
  });
  assert.equal((await project.cli(['record', 'checkout.mjs'])).code, 0);
  site.pages['/'] = prices('price-now').replace('30.00', '31.50');
  const github = await fakeGitHub(t, project.origin);
  assertVerdict(await project.fix({ github: github.config }), 'repaired');
  assert.match(
    github.pulls[0].body,
    /Check that b "31.50"[^]*used when the test passed[^]*\.price-now/,
  );
  assert(!github.pulls[0].draft);
});

test('a baseline in format 1 is used, and a damaged or newer one is named and left', async (t) => {
  const { project } = await kit.scene(t, page('a7'), CLICK);
  const stored = path.join(root, '__test__/fixtures/stored/baseline-1');
  fs.cpSync(stored, folderOf(project), { recursive: true });
  const [file] = filesOf(project);
  const whole = fs.readFileSync(file);
  for (const [bytes, note] of [
    [whole.subarray(0, 40), /is damaged.*fixwright record/],
    [gzipSync('{"format":99}'), /from a newer Fixwright/],
  ]) {
    fs.writeFileSync(file, bytes);
    assertVerdict(await project.fix(), 'no_safe_fix', note);
    assert.deepEqual(fs.readFileSync(file), bytes);
  }
  fs.writeFileSync(file, whole);
  assertVerdict(await project.fix(), 'repaired');
});

liveTest('the quick part of the corpus has no wrong repair', async () => {
  const { code, all } = await start(process.execPath, ['bench/repair/run.mjs', '--quick'], {
    cwd: root,
  }).ended;
  assert.equal(code, 0, all);
  assert.doesNotMatch(all, /with a baseline +declined/);
  assert.match(all, /without +repaired/);
});

test('an ambiguous check is narrowed, and a renamed button must bring up what it did', async (t) => {
  const filters = (name, shows) =>
    `<button id="filter-button" onclick="this.nextSibling.textContent = '${shows}'">${name}</button><p></p>`;
  const total = '<main><p>Total <b class="sum">9</b></p></main>';
  const pages = {
    '/same': filters('Filter', 'Choose a column'),
    '/other': filters('Filter', 'Choose a column'),
    '/twice': total,
  };
  const url = await serve(t, (request, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end(pages[request.url]),
  );
  const opens = (route) =>
    `await page.goto('${route}'); await page.getByRole('button', { name: 'Filter' }).click(); await expect(page.locator('p')).not.toBeEmpty();`;
  const project = cliProject(t, {
    'playwright.config.ts': playwrightConfig(url),
    'tests/a.spec.ts': spec({ same: opens('/same') }),
    'tests/b.spec.ts': spec({ other: opens('/other') }),
    'tests/c.spec.ts': spec({
      twice: "await page.goto('/twice'); await expect(page.locator('b')).toHaveText('9');",
    }),
  });
  assert.equal((await project.cli(['record'])).code, 0);
  Object.assign(pages, {
    '/same': filters('Narrow down', 'Choose a column'),
    '/other': filters('Narrow down', 'Upgrade to use this'),
    '/twice': `<header><b>Sale</b></header>${total}`,
  });
  const { verdicts, summaries, all } = await project.fixAll();
  assert.deepEqual(verdicts, ['repaired', 'no_safe_fix', 'repaired'], all);
  assert.match(summaries[1].reason, /brings up "Upgrade to use this", where .* "Choose a column"/);
  assert.match(project.added(summaries[2].branch)[0], /getByRole\('main'\)\.locator\('b'\)/);
});

test('a relabelled field is kept only if its form then sends the same', async (t) => {
  const form = (label, list) =>
    `<form method="post" action="/sent"><label>${label}<input id="to" name="to"></label><input type="hidden" name="list" value="${list}"><button>Send</button></form>`;
  const pages = { '/same': form('Recipient', 'team'), '/other': form('Recipient', 'team') };
  const url = await serve(t, (request, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end(pages[request.url]),
  );
  const sends = (route) =>
    `await page.goto('${route}'); await page.getByLabel('Recipient').fill('Ann'); await page.getByRole('button').click();`;
  const project = cliProject(t, {
    'playwright.config.ts': playwrightConfig(url),
    'tests/a.spec.ts': spec({ same: sends('/same') }),
    'tests/b.spec.ts': spec({ other: sends('/other') }),
  });
  assert.equal((await project.cli(['record'])).code, 0);
  Object.assign(pages, { '/same': form('Address', 'team'), '/other': form('Address', 'everyone') });
  const { verdicts, summaries, all } = await project.fixAll();
  assert.deepEqual(verdicts, ['repaired', 'no_safe_fix'], all);
  assert.match(summaries[1].reason, /sends POST \/sent with another `list`/);
});
