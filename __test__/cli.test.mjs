// The command's flags, output and exit codes.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../scripts/shared.mjs';
import { done, edit, report } from './support/agent.mjs';
import { API_KEY, fakeAnthropic } from './support/anthropic.mjs';
import { cliProject, PAY, playwrightConfig, spec, start, suiteScene } from './support/cli.mjs';
import { fakeGitHub, TOKEN } from './support/github.mjs';
import * as kit from './support/project.mjs';
import { liveTest, test } from './support/replay/test.mjs';
import { serveSite } from './support/server.mjs';

const ESCAPE = '\u001b';

test('--help has examples, --version the version, and a wrong call exits with 2', async (t) => {
  const project = cliProject(t, {});
  assert.match(
    (await project.cli(['--help'])).stdout,
    /Examples:\n {2}fixwright fix[^]*Exit codes/,
  );
  const { version } = JSON.parse(fs.readFileSync(path.join(root, 'package.json')));
  assert.equal((await project.cli(['--version'])).stdout, `fixwright ${version}\n`);
  kit.writeFiles(project.dir, { 'other.json': '{"tests": []}' });
  for (const [args, message] of [
    [[], /Usage/],
    [['fix', '--aply'], /similar argument.*--apply/],
    [['fix', '--pr', '--apply'], /cannot be used with/],
    [['fix', 'nope.spec.ts'], /nope\.spec\.ts does not exist/],
    [['fix', '--cases', 'nope'], /nope does not exist/],
    [['fix', '--report', 'other.json'], /not Playwright's JSON report.*--reporter=json/],
    [['fix', '--pr'], /needs a token.*GITHUB_TOKEN/],
    [['fix', '-c', 'nope.js'], /nope\.js/],
    [['fix'], /No tests found/],
  ]) {
    const { code, stdout, stderr } = await project.cli(args);
    assert.deepEqual([code, stdout], [2, ''], stderr);
    assert.match(stderr, message);
  }
  assert(!project.has('.fixwright'));
});

test('a config file of each kind is read, and a wrong one is named', async (t) => {
  const project = cliProject(t, {});
  const wrong = '{ validation: { timout: 5 } }';
  for (const [ending, text, message = /`validation.timout`.*Did you mean/] of [
    [
      'ts',
      `import type { FixwrightConfig } from '@autowright/fixwright';\nexport default ${wrong} as FixwrightConfig;`,
    ],
    ['js', `export default async () => (${wrong});`],
    ['js', `module.exports = ${wrong};`],
    ['mjs', `export default ${wrong};`],
    ['cjs', `module.exports = ${wrong};`],
    ['json', Buffer.from('\ufeff{"validation": {"timout": 5}}\r\n', 'utf16le')],
    ['json', '{"validation": {"passes": 2.0, "runner": 1}}', /`validation.runner`/],
    ['js', Buffer.from('\ufeffmodule.exports = {};', 'utf16le'), /UTF-16.*Save it as UTF-8/],
    ['json', '{', /not valid JSON/],
    ['mjs', 'throw new Error("boom")', /boom/],
    ['mjs', 'export default 5', /an object of settings/],
  ]) {
    const name = `fixwright.config.${ending}`;
    kit.writeFiles(project.dir, { [name]: text, 'sub/file': '' });
    const { code, stderr } = await project.cli(['fix'], { cwd: 'sub' });
    assert.equal(code, 2);
    assert(stderr.includes(name), stderr);
    assert.match(stderr, message);
    fs.rmSync(path.join(project.dir, name));
  }
});

liveTest('a suite that passes exits with 0, and one that cannot load with 2', async (t) => {
  const { project } = await suiteScene(t, '', { opens: '' });
  assert.deepEqual(await project.fixAll().then((it) => [it.code, it.stdout]), [0, '[]\n']);
  kit.writeFiles(project.dir, { 'tests/broken.spec.ts': 'test(' });
  const { code, stderr } = await project.cli(['fix']);
  assert.equal(code, 2);
  assert.match(stderr, /could not run the tests.*broken\.spec\.ts/);
  assert.equal((await project.cli(['fix', 'tests/shop.spec.ts:3'])).code, 0);
});

test('--dry-run prints the diff in plain lines, and keeps nothing', async (t) => {
  const { project } = await suiteScene(t, kit.PAY_PAGE, {
    pays: PAY,
    ships: "await page.click('#ship');",
  });
  const refs = project.git('for-each-ref');
  const { code, stdout, all } = await project.cli(['fix', '--dry-run']);
  assert.equal(code, 1, all);
  assert.match(stdout, /^\+ {2}await page\.locator\('#pay-button'\)/m);
  assert.match(
    stdout,
    /^Fixed\n.*\n +repaired, unverified: pays\n +Next: Run again without --dry-run\n\nNeeds your decision\n.*\n +no safe fix: ships\n +Next: Repair it by hand/m,
  );
  assert(!all.includes(ESCAPE));
  assert.deepEqual([project.git('for-each-ref'), project.has('.fixwright')], [refs, false]);
});

test('a spec that is not committed points to --apply, which repairs it in place', async (t) => {
  const { project } = await suiteScene(t, kit.PAY_PAGE, null, { files: { 'notes.txt': 'a' } });
  const source = spec({ pays: PAY }).replaceAll('\n', '\r\n');
  kit.writeFiles(project.dir, { 'tests/new.spec.ts': source, 'notes.txt': 'staged' });
  project.git('add', 'notes.txt');
  const state = () => [project.git('status', '--porcelain'), project.git('for-each-ref')];
  const before = state();
  const refused = await project.cli(['fix']);
  assert.equal(refused.code, 1);
  assert.match(refused.stdout, /tests\/new\.spec\.ts is not committed.*--apply/);
  const { code, all } = await project.cli(['fix', '--apply']);
  assert.equal(code, 0, all);
  assert.equal(project.read('tests/new.spec.ts'), source.replace('#pay-btn', '#pay-button'));
  assert.deepEqual(state(), before);
});

test('a failure that only the working files have points to --apply', async (t) => {
  const reads = "await page.setContent(require('node:fs').readFileSync('app.html', 'utf8'));";
  const files = { 'app.html': '<button id="pay-btn">Pay</button>' };
  const { project } = await suiteScene(t, kit.PAY_PAGE, { pays: `${reads} ${PAY}` }, { files });
  kit.writeFiles(project.dir, { 'app.html': '<button id="pay-button">Pay</button>' });
  const { code, all } = await project.cli(['fix']);
  assert.equal(code, 1);
  assert.match(all, /not reproduced[^]*working files differ.*--apply/);
});

liveTest(
  'a named script is repaired from HEAD, once, and --pr publishes only what is pushed',
  async (t) => {
    const site = await serveSite(t, { '/': kit.PAY_PAGE });
    const project = cliProject(t, { 'ok.mjs': kit.script(site.url, '') });
    const github = await fakeGitHub(t, project.origin);
    project.git('switch', '-c', 'feature');
    const writes = `(await import('node:fs')).writeFileSync('out.txt', '');\n${kit.PAY_STEP}`;
    kit.writeFiles(project.dir, {
      'pay.mjs': kit.script(site.url, writes),
      'fixwright.config.json': JSON.stringify({
        github: { ...github.config, token: null },
        validation: { passes: 1 },
      }),
    });
    project.git('add', '.');
    project.git('commit', '-m', 'Pay');
    const first = await project.fixAll(['ok.mjs', 'pay.mjs']);
    assert.deepEqual([first.code, first.verdicts], [3, ['repaired']], first.all);
    assert.equal(
      project.git('rev-parse', `${first.summaries[0].branch}^`),
      project.git('rev-parse', 'HEAD'),
    );
    assert(!project.has('out.txt'));
    assert.deepEqual((await project.fixAll(['pay.mjs'])).verdicts, ['duplicate']);

    const env = { GITHUB_TOKEN: TOKEN };
    const refused = await project.cli(['fix', '--pr', 'pay.mjs'], { env });
    assert.equal(refused.code, 2);
    assert.match(refused.stderr, /not pushed.*git push origin feature/);
    project.git('push', 'origin', 'feature');
    const { verdicts, all } = await project.fixAll(['--pr', 'pay.mjs'], { env });
    assert.deepEqual(verdicts, ['repaired'], all);
    assert.deepEqual(
      github.pulls.map((it) => [it.head, it.base]),
      [[first.summaries[0].branch, 'feature']],
    );
  },
);

test('the agent takes what the healer leaves, unless --no-agent is given', async (t) => {
  const api = await fakeAnthropic(t, [
    [edit('#pay-btn', '#go', 'tests/shop.spec.ts'), report()],
    done(),
  ]);
  const { project } = await suiteScene(t, '<button id="go">Buy now</button>');
  const env = { ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: api.config.baseUrl };
  const alone = await project.fixAll(['--no-agent'], { env });
  kit.assertVerdict(alone.summaries[0], 'no_safe_fix', /--no-agent/);
  assert.equal(api.requests.length, 0);
  const { summaries, all } = await project.fixAll([], { env });
  assert.deepEqual([summaries[0].verdict, summaries[0].repairedBy], ['repaired', 'agent'], all);
});

liveTest(
  'a terminal gets live progress and colours, and NO_COLOR and CI are respected',
  async (t) => {
    const { project } = await suiteScene(t);
    // util-linux's `script` gives the command a terminal.
    const onTerminal = async (env) => {
      const args = ['-qec', `stty cols 50 rows 20; '${project.bin}' fix --dry-run`, '/dev/null'];
      return (
        await start('script', args, { cwd: project.dir, env: { TERM: 'xterm', ...env } }).ended
      ).stdout;
    };
    const live = await onTerminal({});
    assert(live.includes(`${ESCAPE}[32m+  await page.locator('#pay-button')`), live);
    assert.match(live, /\ds run 2 \(edited\)/);
    project.commit({ 'tests/shop.spec.ts': spec({ fails: 'throw new Error("no \\u001b[31m");' }) });
    assert.doesNotMatch(await onTerminal({ NO_COLOR: '1' }), /\[\d+m/);
    assert(!(await onTerminal({ CI: 'true' })).includes(ESCAPE));
  },
);

liveTest('Ctrl-C stops cleanly, in the first run and in a repair', async (t) => {
  const pidFile = path.join(kit.tempFolder(t), 'pid');
  const hangs = `require('fs').writeFileSync(${JSON.stringify(pidFile)}, String(process.pid)); await page.waitForTimeout(25000);`;
  for (const steps of [hangs, `${PAY}\n${hangs}`]) {
    const { project } = await suiteScene(t, kit.PAY_PAGE, { pays: steps });
    const running = project.start(['fix']);
    await kit.until(() => fs.existsSync(pidFile) && fs.statSync(pidFile).size > 0);
    running.child.kill('SIGINT');
    const { code, stderr } = await running.ended;
    assert.equal(code, 130, stderr);
    assert.match(stderr, /Stopped/);
    assert(!kit.isRunning(Number(fs.readFileSync(pidFile))));
    assert.equal(project.git('worktree', 'list').trim().split('\n').length, 1);
    assert.deepEqual([project.fixBranches(), project.git('status', '--porcelain')], [[], '']);
    fs.rmSync(pidFile);
  }
});

liveTest('doctor says what is in order, and what to do about the rest', async (t) => {
  const { project } = await suiteScene(t);
  const ready = await project.cli(['doctor']);
  assert.equal(ready.code, 0, ready.all);
  for (const line of [
    /ok +git/,
    /ok +runner .*1 test/,
    /ok +browser +chromium \d/,
    /note +key .*ANTHROPIC_API_KEY/,
    /wait for a person's approval.*personal access token/,
  ]) {
    assert.match(ready.stdout, line);
  }

  const [api, github] = [await fakeAnthropic(t, []), await fakeGitHub(t, project.origin)];
  const { token: _, ...settings } = github.config;
  project.commit({
    'fixwright.config.json': JSON.stringify({
      github: settings,
      ai: { baseUrl: api.config.baseUrl },
    }),
  });
  const good = await project.cli(['doctor'], {
    env: { ANTHROPIC_API_KEY: API_KEY, GITHUB_TOKEN: TOKEN },
  });
  assert.match(good.stdout, /ok +key +Accepted[^]*ok +token +Accepted for acme\/shop/);

  project.commit({
    'playwright.config.ts': playwrightConfig(
      '',
      "projects: [{ use: { launchOptions: { executablePath: '/none' } } }],",
    ),
  });
  const env = { ANTHROPIC_API_KEY: 'sk-ant-wrong-key', GITHUB_TOKEN: 'ghp_wrong_token' };
  const { code, stdout } = await project.cli(['doctor'], { env });
  assert.equal(code, 2);
  assert.match(stdout, /FAIL +browser .*playwright install[^]*FAIL +key[^]*FAIL +token .*401/);
  assert.match((await project.cli(['fix'])).stderr, /error: .*playwright install/);
  const outside = await project.cli(['doctor'], { cwd: kit.tempFolder(t) });
  assert.match(outside.stdout, /FAIL +git .*git init/);
});

liveTest(
  'a Playwright config that does not parse is named, however deep its stack is',
  async (t) => {
    const config = 'export default f({ use: { a: g({ b: [{ c: h({ d: ) }] }) } });';
    const project = cliProject(t, { 'playwright.config.ts': config });

    const { code, stderr } = await project.cli(['fix']);

    assert.equal(code, 2);
    assert.match(stderr, /playwright\.config\.ts: Unexpected token/);
  },
);
