// The user's checkout stays as it was, and the script runs in the workspace as it does at home.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import * as kit from './support/project.mjs';
import { serveSite } from './support/server.mjs';

const { PAY_PAGE, PAY_STEP, assertVerdict, failureCase, renamedId, scene } = kit;

/** Staged, unstaged, untracked, ignored and stashed work, on a branch of the user's own. */
function makeDirty({ dir, git }) {
  git('switch', '--create', 'feature');
  fs.appendFileSync(path.join(dir, 'checkout.mjs'), '// stashed\n');
  git('stash');
  kit.writeFiles(dir, { 'staged.txt': 'staged', 'untracked.txt': 'mine', '.env': 'A=1' });
  git('add', 'staged.txt');
  fs.appendFileSync(path.join(dir, 'staged.txt'), ' and changed');
  fs.appendFileSync(path.join(dir, 'checkout.mjs'), 'syntax error, not committed');
}

function stateOf({ dir, git }) {
  const files = fs.readdirSync(dir).filter((it) => !/^(\.git|\.fixwright|node_modules)$/.test(it));
  const read = (name) => [name, fs.readFileSync(path.join(dir, name), 'latin1')];
  return {
    files: Object.fromEntries([...files, '.git/index', '.git/HEAD', '.git/config'].map(read)),
    status: git('--no-optional-locks', 'status', '--porcelain'),
    refs: git('for-each-ref').replace(/.*refs\/heads\/fix\/.*\n/, ''),
    stash: git('stash', 'list'),
    worktrees: git('worktree', 'list'),
  };
}

test('a dirty checkout stays identical after a repair and after a failure', async (t) => {
  const { site, project } = await renamedId(t);
  makeDirty(project);
  const before = stateOf(project);

  assertVerdict(await project.fix(), 'repaired');
  assert.deepEqual(stateOf(project), before);

  site.pages['/'] = 'Nothing here';
  assertVerdict(await project.fix({}, failureCase({ id: 'fc-2' })), 'no_safe_fix');
  assert.deepEqual(stateOf(project), before);
  assert.deepEqual(fs.readdirSync(path.join(project.dir, '.fixwright/workspaces')), []);
});

test('a dirty checkout stays identical after a stop', async (t) => {
  const { project, isUp } = await kit.hangingProject(t);
  makeDirty(project);
  const before = stateOf(project);
  const loop = project.loop();
  const summary = loop.processFailure(failureCase());
  await kit.until(isUp);
  await loop.stop();
  assertVerdict(await summary, 'environment', /Stopped/);
  assert.deepEqual(stateOf(project), before);
});

test("what a scraper writes is reset after each run, and isn't part of the fix", async (t) => {
  const steps = `const fs = await import('node:fs');
    const state = [fs.readFileSync('prices.csv'), fs.readFileSync('.env'), fs.existsSync('out')].join();
    if (state !== 'old,A=1,false') throw new Error('Left over: ' + state);
    fs.writeFileSync('prices.csv', 'half');
    fs.writeFileSync('.env', 'A=2');
    fs.mkdirSync('out');
    fs.writeFileSync('out/log', '');
    (await import('node:child_process')).execSync('git add . && git commit -m Scraped');
    fs.writeFileSync('prices.csv', await page.textContent('.unit-price'));`;
  const files = { 'prices.csv': 'old' };
  const { project } = await scene(t, '<b class="unitPrice">9</b>', steps, { files });
  kit.writeFiles(project.dir, { '.env': 'A=1' });

  const summary = await project.fix({ validation: { passes: 2 } });

  assertVerdict(summary, 'repaired');
  const log = project.git('log', '--name-only', '--format=', `main..${summary.branch}`);
  assert.equal(log, 'checkout.mjs\n');
  const atHome = (name) => fs.readFileSync(path.join(project.dir, name), 'utf8');
  assert.deepEqual([atHome('prices.csv'), atHome('.env')], ['old', 'A=1']);
});

test("in a monorepo, the repository's own packages come from the workspace", async (t) => {
  const site = await serveSite(t, { '/': PAY_PAGE });
  const steps = `if (!process.cwd().endsWith('e2e')) throw new Error('Wrong folder');
    await (await import('@shop/steps')).pay(page);`;
  const project = kit.makeProject(t, {
    'apps/e2e/package.json': '{}',
    'apps/e2e/checkout.mjs': kit.script(site.url, `${steps}\nawait page.click('#cancel-btn');`),
    'packages/steps/package.json': '{ "exports": "./index.mjs" }',
    'packages/steps/index.mjs': "export const pay = (page) => page.click('#pay-button');",
  });
  const scope = path.join(project.dir, 'apps/e2e/node_modules/@shop');
  fs.mkdirSync(scope, { recursive: true });
  fs.symlinkSync('../../../../packages/steps', path.join(scope, 'steps'));
  kit.writeFiles(project.dir, { 'packages/steps/index.mjs': 'throw new Error("Not committed")' });

  const summary = await project.fix({ workDir: path.join(project.dir, 'apps/e2e') });

  assertVerdict(summary, 'repaired');
  assert.equal(summary.changes[0].filePath, 'apps/e2e/checkout.mjs');
});

test('a large ignored file is copied only when asked for, and the reason says so', async (t) => {
  const project = kit.makeProject(t, {
    '.gitignore': 'node_modules/\n*.bin\n',
    'checkout.mjs': "(await import('node:fs')).statSync('data.bin');",
  });
  kit.writeFiles(project.dir, { 'data.bin': Buffer.alloc(6 << 20) });
  assertVerdict(await project.fix(), 'no_safe_fix', /too large.*data.bin.*workspace.copy/);
  assertVerdict(await project.fix({ workspace: { copy: ['data.bin'] } }), 'not_reproduced');
  const outside = await project.fix({ workspace: { copy: ['../origin.git'] } });
  assertVerdict(outside, 'environment', /workspace.copy\[0\].*inside the repository/);
});

test("the base is origin's branch, and the local one only when that cannot be fetched", async (t) => {
  const project = kit.makeProject(t, { 'checkout.mjs': 'process.exit(1);' });
  project.commit({ 'checkout.mjs': '// Fixed by someone else.' });
  project.git('reset', '--hard', 'HEAD^');
  const script = { path: 'checkout.mjs', repository: { url: project.origin, branch: 'develop' } };
  const fetched = await project.fix({}, failureCase({ script }));
  assertVerdict(fetched, 'not_reproduced', /branch 'develop'.*taken from 'main'/);

  fs.rmSync(project.origin, { recursive: true });
  assertVerdict(await project.fix(), 'no_safe_fix', /main could not be fetched from origin/);
});

test("a git hook's variables do not send the work to the user's checkout", async (t) => {
  const { project } = await renamedId(t);
  makeDirty(project);
  const before = stateOf(project);
  const gitDir = path.join(project.dir, '.git');
  kit.setEnv(t, { GIT_DIR: gitDir, GIT_INDEX_FILE: path.join(gitDir, 'index') });
  assertVerdict(await project.fix(), 'repaired');
  assert.deepEqual(stateOf(project), before);
});

test('a SHA-256 repository with autocrlf and a sparse checkout loses nothing', async (t) => {
  const options = { init: ['--object-format=sha256'], files: { 'far/away.txt': 'kept' } };
  const { site, project } = await renamedId(t, options);
  project.git('config', 'core.autocrlf', 'true');
  project.git('sparse-checkout', 'set', '--sparse-index', 'near');
  const summary = await project.fix();
  assertVerdict(summary, 'repaired');
  assert.equal(project.git('diff', '--name-only', 'main', summary.branch), 'checkout.mjs\n');
  const repaired = kit.script(site.url, PAY_STEP.replace('-btn', '-button'));
  assert.equal(project.git('show', `${summary.branch}:checkout.mjs`), repaired);
});

test('in a partial clone with a clean filter and signing, the commit is filtered and verifies', async (t) => {
  const files = { '.gitattributes': 'checkout.mjs filter=shout', 'far/away.txt': 'kept' };
  const { project } = await renamedId(t, { files });
  const [clone, key] = ['clone', 'key'].map((it) => path.join(project.folder, it));
  const git = (...args) => project.git('-C', clone, ...args);
  project.git('-C', project.origin, 'config', 'uploadpack.allowFilter', 'true');
  const hasReftable = /--ref-format/.test(spawnSync('git', ['clone', '-h']).output.join());
  project.git(
    'clone',
    '--filter=blob:none',
    ...(hasReftable ? ['--ref-format=reftable'] : []),
    `file://${project.origin}`,
    clone,
  );
  fs.symlinkSync(path.join(project.dir, 'node_modules'), path.join(clone, 'node_modules'));
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  fs.writeFileSync(`${key}.allowed`, `* ${fs.readFileSync(`${key}.pub`)}`);
  for (const setting of Object.entries({
    'filter.shout.clean': "sed 's/pay-button/PAY-BUTTON/'",
    'filter.shout.smudge': "sed 's/PAY-BUTTON/pay-button/'",
    'commit.gpgSign': 'true',
    'gpg.format': 'ssh',
    'gpg.ssh.allowedSignersFile': `${key}.allowed`,
    'user.signingKey': key,
  }))
    git('config', ...setting);

  const summary = await project.fix({ workDir: clone });

  assertVerdict(summary, 'repaired');
  assert.equal(git('diff', '--name-only', 'main', summary.branch), 'checkout.mjs\n');
  assert.match(git('show', `${summary.branch}:checkout.mjs`), /#PAY-BUTTON/);
  assert.equal(git('log', '-1', '--format=%G?', summary.branch), 'G\n');
});

test("a workspace that is deleted during a run does not turn git on the user's checkout", async (t) => {
  const project = kit.makeProject(t, {
    'checkout.mjs': "(await import('node:fs')).rmSync('.git'); process.exit(1);",
  });
  makeDirty(project);
  const before = stateOf(project);
  assertVerdict(await project.fix(), 'environment', /not a git repository/);
  assert.deepEqual(stateOf(project), before);
});

test('what the set-up wrote into the script is never committed, and what it started is ended', async (t) => {
  const { project } = await renamedId(t);
  const file = path.join(project.folder, 'pid');
  const setup = `echo '// password' >> checkout.mjs; sleep 120 > /dev/null 2>&1 & echo $! > '${file}'`;
  assertVerdict(await project.fix({ workspace: { setup } }), 'no_safe_fix', /`workspace.setup`/);
  await kit.until(() => !kit.isRunning(Number(fs.readFileSync(file))));
});

test("a set-up that installs packages is not given links to the user's own", async (t) => {
  const project = kit.makeProject(t, { 'checkout.mjs': '' });
  const setup = 'test ! -e node_modules || pnpm install';
  assertVerdict(await project.fix({ workspace: { setup } }), 'not_reproduced');
});

test('git settings in the environment that hold the token reach git, and not the script', async (t) => {
  const project = kit.makeProject(t, {
    'checkout.mjs': 'process.exit(/ghp_/.test(JSON.stringify(process.env)) ? 1 : 0);',
  });
  kit.setEnv(t, {
    GITHUB_TOKEN: 'ghp_0123456789',
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'url.http://x:ghp_0123456789@127.0.0.1/.insteadOf',
    GIT_CONFIG_VALUE_0: 'http://127.0.0.1/',
  });
  assertVerdict(await project.fix(), 'not_reproduced');
});
