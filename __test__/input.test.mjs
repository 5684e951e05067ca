// A wrong config, case, path or repository is named, with its remedy.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { FixingLoop } from '@autowright/fixwright';
import { cliProject } from './support/cli.mjs';
import * as kit from './support/project.mjs';

const { assertVerdict, failureCase } = kit;
const github = { token: 'ghp_0123456789', owner: 'acme', repo: 'shop' };
const circular = {};
circular.self = circular;
const nested = (depth) => (depth === 0 ? {} : { a: nested(depth - 1) });

test('a wrong config throws from the constructor', () => {
  for (const [config, message] of [
    ['./config.json', /`config` must be an object/],
    [{ git: ['main'] }, /`git` must be an object/],
    [{ validation: { timout: 5 } }, /`validation.timout`.*Did you mean `validation.timeout`/],
    [
      { validation: { timeout: '5s' } },
      /`validation.timeout` must be a whole number.*not a string/,
    ],
    [{ validation: { timeout: NaN } }, /`validation.timeout` must be a whole number/],
    [{ validation: { passes: 0 } }, /`validation.passes` must be 1 or more/],
    [{ validation: { passes: 20 } }, /`validation.maxRuns` is 20.*Raise it/],
    [{ validation: { runner: 'jest' } }, /`validation.runner` must be one of `auto`/],
    [{ validation: { runner: 'command' } }, /`validation.command` is missing/],
    [{ validation: { command: 'a && node {script}' } }, /`validation.command`.*sh -c/],
    [{ fixing: { maxAttempts: -1 } }, /`fixing.maxAttempts` must be a whole number.*-1/],
    [{ git: { baseBranch: '--upload-pack=x' } }, /`git.baseBranch`.*valid branch name/],
    [{ git: { fixBranchPrefix: 'a b/' } }, /`git.fixBranchPrefix`.*valid branch name/],
    [{ git: { commitAuthor: { name: 'Bot' } } }, /`git.commitAuthor.email` is missing/],
    [{ github: { ...github, token: undefined } }, /`github.token` is missing.*GITHUB_TOKEN/],
    [{ github: { ...github, repo: 'acme/shop' } }, /`github.repo` must be one name/],
    [{ github: { ...github, baseUrl: 'example.com' } }, /`github.baseUrl` must be an address/],
    [{ guard: { paths: ['a[b'] } }, /`guard.paths\[0\]` is not a valid glob/],
    [{ guard: { allow: ['all'] } }, /`guard.allow` names "all".*The rules are: paths/],
    [{ redact: [/(?<=a)b/] }, /`redact\[0\]` uses look-around/],
    [{ ai: { permissionMode: 'yolo' } }, /`ai.permissionMode` must be one of/],
    [{ ai: { canUseTool: true } }, /`ai.canUseTool`.*must be a function/],
    [{ workDir: 'no/such/folder' }, /`workDir` is .*no.such.folder, which is not a folder/],
    [{ workDir: 'a\0b' }, /`workDir`/],
    [circular, /config is not plain data/],
    [nested(500), /config cannot be read/],
  ]) {
    assert.throws(() => new FixingLoop(config), { code: 'FIXWRIGHT_INVALID_CONFIG', message });
  }
  const code = 'FIXWRIGHT_INVALID_ARGUMENT';
  assert.throws(() => new FixingLoop({}, './cases'), { code, message: /new FileFailureSource/ });
  assert.throws(() => new FixingLoop().setVerbosity('loud'), { code, message: /one of `quiet`/ });
});

test("the original's config is accepted, and a setting that is not ours only warns", (t) => {
  const printed = t.mock.method(console, 'error', () => {});
  const loop = new FixingLoop({
    ai: {
      apiKey: 'sk-ant-0123456789',
      model: 'claude-sonnet-4-20250514',
      maxTokens: 8192,
      temperature: 0,
      permissionMode: 'bypassPermissions',
      allowDangerouslySkipPermissions: true,
      systemPrompt: { type: 'preset', preset: 'claude_code', append: 'Be brief.' },
      mcpServers: { a: { command: 'a' }, b: { type: 'sse', url: 'http://127.0.0.1/b' } },
      stderr() {},
    },
    git: { baseBranch: 'main', fixBranchPrefix: 'fix/stepwright-', commitAuthor: null },
    github: { ...github, baseUrl: 'http://127.0.0.1' },
    validation: { stepwrightPath: 'npx stepwright', timeout: 120000 },
    fixing: { maxAttempts: 3, maxRetriesPerAttempt: 0 },
    workDir: process.cwd(),
    maxAttempts: 5,
  });
  assert.equal(loop.getVerbosity(), 'normal');
  assert.equal(printed.mock.callCount(), 1);
  assert.match(printed.mock.calls[0].arguments[1], /`maxAttempts`.*ignored.*`fixing.maxAttempts`/);
});

test("a config's extension may be in capitals", async (t) => {
  const wrong = '{ "validation": { "timout": 5 } }';
  const configs = {
    'config.JSON': wrong,
    'config.TS': `export default ${wrong} as object;`,
    'config.MJS': `export default ${wrong};`,
    'config.CJS': `module.exports = ${wrong};`,
  };
  const project = cliProject(t, configs);
  for (const name of Object.keys(configs)) {
    const { stderr } = await project.cli(['fix', '-c', name]);
    assert.match(stderr, /Did you mean `validation.timeout`/, name);
  }
});

test('an invalid case rejects, and nothing is run', async (t) => {
  const project = kit.makeProject(t, { 'checkout.mjs': '', 'folder/a.mjs': '' });
  const outside = path.join(project.folder, 'outside.mjs');
  fs.writeFileSync(outside, '');
  fs.symlinkSync(outside, path.join(project.dir, 'link.mjs'));
  fs.symlinkSync(project.folder, path.join(project.dir, 'up'));
  project.commit();
  kit.writeFiles(project.dir, { 'new.mjs': '' });
  const ran = path.join(project.folder, 'ran');
  const loop = project.loop({ validation: { beforeRun: `touch '${ran}'` } });
  const at = (given, more) => failureCase({ script: { name: 'x', path: given, ...more } });
  const repository = { url: 'https://github.com/other/thing.git', branch: 'main' };

  for (const [given, message] of [
    [undefined, /must be an object with `id`/],
    [circular, /not plain data/],
    [nested(500), /cannot be read/],
    [failureCase({ failure: { step: 'x' } }), /`failure.error` is missing/],
    [
      failureCase({}, { artifacts: { dom: Buffer.from('x') } }),
      /`failure.artifacts.dom` must be a string/,
    ],
    ...['', '../../x', '-D', 'a b', '$(id)', 'a\0', 'x'.repeat(999)].map((id) => [
      failureCase({ id }),
      /`id` is .*cannot be part of a branch name/,
    ]),
    ...['../outside.mjs', '..\\outside.mjs', outside, '.git/config'].map((given) => [
      at(given),
      /`script.path` is .*outside the files of the repository/,
    ]),
    [at('a\0b'), /`script.path` must be the path/],
    [at('link.mjs'), /a folder or a link/],
    [at('folder'), /a folder or a link/],
    [at('up/outside.mjs'), /not a file on the branch 'main'/],
    [at('*.mjs'), /not a file on the branch 'main'/],
    [at('new.mjs'), /not a file on the branch 'main'. Commit and push/],
    [at('checkout.mjs', { repository }), /`script.repository.url` names .*other\/thing/],
  ]) {
    await assert.rejects(loop.processFailure(given), { code: 'FIXWRIGHT_INVALID_CASE', message });
  }
  assert(!fs.existsSync(ran));
});

test('a path may be absolute, from Windows or from another checkout, and an error may be an Error', async (t) => {
  const project = kit.makeProject(t, { 'e2e/a.mjs': '' });
  const error = new Error('Cut in half: \ud83d');
  for (const given of [
    path.join(project.dir, 'e2e/a.mjs'),
    '.\\e2e\\a.mjs',
    'D:\\a\\shop\\e2e\\a.mjs',
    '/home/ci/shop/e2e/a.mjs',
  ]) {
    const summary = await project.fix({}, failureCase({ script: { path: given } }, { error }));
    assertVerdict(summary, 'not_reproduced');
  }
});

test('a wrong repository or base branch is named in the summary', async (t) => {
  const project = kit.makeProject(t, { 'checkout.mjs': '' });
  const plain = kit.tempFolder(t);
  const nowhere = await project.fix({ workDir: plain });
  assertVerdict(nowhere, 'environment', /`workDir` .* is not in a git checkout.*git init/);
  assert.deepEqual(fs.readdirSync(plain), []);
  const branch = await project.fix({ git: { baseBranch: 'master' } });
  assertVerdict(branch, 'environment', /`git.baseBranch` is 'master'.*such as 'main'/);
});

test('neither a deeply nested script nor a deeply nested page aborts Node', async (t) => {
  const error = { message: "page.click: Timeout\nCall log:\n  - waiting for locator('#pay-btn')" };
  const project = kit.makeProject(t, {
    'checkout.mjs': "if (process.env.NEVER) await import('./deep.mjs');\nprocess.exit(1);",
    'deep.mjs': `${'('.repeat(50000)}1${')'.repeat(50000)}`,
  });
  const fix = (dom) => project.fix({}, failureCase({}, { error, artifacts: { dom } }));
  assertVerdict(await fix('<div>'.repeat(100000)), 'no_safe_fix', /nested more than 1024 deep/);
  assertVerdict(await fix('<div>'.repeat(1000) + kit.PAY_PAGE), 'no_safe_fix', /not written out/);
});
