// Commit, push and pull request: each can fail, and each can be repeated.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../scripts/shared.mjs';
import { TOKEN, fakeGitHub } from './support/github.mjs';
import * as kit from './support/project.mjs';
import { test } from './support/replay/test.mjs';
import { deadAddress } from './support/server.mjs';

const { assertVerdict, renamedId } = kit;
const BRANCH = 'fix/stepwright-fc-1';
const PENDING = 'refs/fixwright/pending/fc-1';

async function withGitHub(t) {
  const { site, project } = await renamedId(t);
  const github = await fakeGitHub(t, project.origin);
  const fix = (more) => project.fix({ github: { ...github.config, ...more } });
  return { site, project, github, fix };
}

test('a fix that cannot be delivered waits, and is delivered without another run', async (t) => {
  const { site, project, github, fix } = await withGitHub(t);
  kit.setEnv(t, { CI: 'true' });
  github.outage = 'POST /pulls';
  const failed = await fix();
  // A hosted runner's disk is thrown away, so the job gets a patch to upload.
  const patch = path.join(project.dir, 'fixwright-patches/fc-1.patch');
  assert(failed.reason.includes(`kept in ${patch}`), failed.reason);
  project.git('apply', '--check', patch);
  assert.equal(project.git('status', '--porcelain'), '');
  assertVerdict(failed, 'environment', /answered 503.*waits at refs\/fixwright\/pending\/fc-1/);
  assert.deepEqual([project.fixBranches(), project.refs('refs/fixwright')], [[], [PENDING]]);
  const commit = project.git('rev-parse', PENDING);
  github.outage = undefined;

  assertVerdict(await fix({ token: 'ghp_expired' }), 'environment', /401.*Check `github.token`/);
  assertVerdict(await fix({ baseUrl: await deadAddress() }), 'environment', /github.baseUrl/);
  const delivered = await fix();

  assertVerdict(delivered, 'repaired');
  assert.deepEqual([delivered.runs, site.clicks.length, github.pulls.length], [0, 1, 1]);
  assert(delivered.successfulAttempt.startedAt instanceof Date);
  assert.equal(project.git('rev-parse', BRANCH), commit);
  assert(!fs.existsSync(patch));
  assert.deepEqual(project.refs('refs/fixwright'), []);
  assert.deepEqual(fs.readdirSync(path.join(project.dir, '.fixwright/cases')), []);
});

test('a waiting fix is dropped once the script has changed on the base', async (t) => {
  const { project, github, fix } = await withGitHub(t);
  github.outage = 'GET /pulls';
  assertVerdict(await fix(), 'environment', /waits at/);
  github.outage = undefined;
  project.commit({ 'checkout.mjs': '// A person rewrote it.' });
  assertVerdict(await fix(), 'not_reproduced');
  assert.deepEqual([github.pulls, project.refs('refs/fixwright')], [[], []]);
});

test('a waiting fix that was stored in format 1 is delivered whole', async (t) => {
  const { project, github, fix } = await withGitHub(t);
  project.git('commit', '--allow-empty', '--message=The waiting fix');
  project.git('update-ref', PENDING, 'HEAD');
  const stored = JSON.parse(
    fs.readFileSync(path.join(root, '__test__/fixtures/stored/case-1.json')),
  );
  stored.parcel.commit = project.git('rev-parse', 'HEAD').trim();
  const file = '.fixwright/cases/e020ea474eadb81232f48828.json';
  kit.writeFiles(project.dir, { [file]: JSON.stringify({ ...stored, format: 2 }) });
  assertVerdict(await fix(), 'environment', /is from a newer Fixwright/);

  kit.writeFiles(project.dir, { [file]: JSON.stringify(stored) });
  const summary = await fix();

  assertVerdict(summary, 'repaired');
  assert.deepEqual(JSON.parse(JSON.stringify(summary.successfulAttempt)), stored.parcel.attempt);
  assert.deepEqual(summary.changes, stored.parcel.changes);
  assert.equal(github.pulls[0].body, stored.parcel.body);
});

test("the same case again is a duplicate, and a person's commit is never overwritten", async (t) => {
  const { project, github, fix } = await withGitHub(t);
  assertVerdict(await fix(), 'repaired');
  const again = await fix();
  assertVerdict(again, 'duplicate', /already on the branch fix\/stepwright-fc-1/);
  assert.deepEqual([again.status, again.prNumber, github.pulls.length], ['fixed', 1, 1]);
  assert.equal(project.names().filter((name) => name === 'pr:created').length, 1);

  project.git('switch', BRANCH);
  project.commit({ 'checkout.mjs': '// A person rewrote it.' });
  project.git('switch', 'main');
  project.git('branch', '-D', BRANCH);
  const theirs = project.git('ls-remote', 'origin', BRANCH);
  assertVerdict(await fix(), 'duplicate');
  assert.equal(project.git('ls-remote', 'origin', BRANCH), theirs);
});

test('the limit of open fixes holds across pages, and nothing is pushed beyond it', async (t) => {
  const { project, github, fix } = await withGitHub(t);
  github.addPull({ head: 'fix/stepwright-old' });
  github.addPull({ head: BRANCH, owner: 'a-fork' });
  for (let i = 0; i < 120; i++) github.addPull({ head: `feature-${i}` });
  assertVerdict(await fix({ maxOpenPrs: 1 }), 'environment', /\(1 pull request\).*maxOpenPrs/);
  assert.equal(project.git('ls-remote', 'origin', BRANCH), '');

  const reviewers = ['reviewer', 'acme/qa'];
  assertVerdict(await fix({ maxOpenPrs: 2, labels: ['bot'], reviewers, draft: true }), 'repaired');
  const pull = github.pulls.at(-1);
  assert.deepEqual(
    [pull.number, pull.draft, pull.labels, pull.reviewers, pull.team_reviewers],
    [123, true, ['bot'], ['reviewer'], ['qa']],
  );
});

test("over HTTP, git sends the token as its one Authorization header, and it's stored nowhere", async (t) => {
  const { project, github, fix } = await withGitHub(t);
  project.git('remote', 'set-url', 'origin', `${github.url}/acme/shop.git`);
  project.git('config', `http.${github.url}/.extraheader`, 'Authorization: Basic b2xkOm9sZA==');
  github.gitFaults = 1;
  const summary = await fix({ reviewers: ['outsider'] });
  assert.doesNotMatch(summary.reason, /could not be fetched/);
  assertVerdict(summary, 'repaired', /pull\/1\. Could not request the reviewers/);
  assert.deepEqual([...new Set(github.gitAuthorizations.map((given) => given.length))], [1]);
  assert(!fs.readFileSync(path.join(project.dir, '.git/config'), 'utf8').includes(TOKEN));
});

test('`git.push` pushes without GitHub, with the configured prefix and author', async (t) => {
  const { project } = await renamedId(t);
  const commitAuthor = { name: 'Repair Bot', email: 'bot@example.com' };
  const summary = await project.fix({
    git: { push: true, fixBranchPrefix: 'heal/', commitAuthor },
  });
  assertVerdict(summary, 'repaired');
  const log = project.git(
    '--git-dir',
    project.origin,
    'log',
    '-1',
    '--format=%an %ce',
    'heal/fc-1',
  );
  assert.equal(log, 'Repair Bot bot@example.com\n');
});

test("a commit hook's refusal is shown, and the patch is kept", async (t) => {
  const { project } = await renamedId(t);
  kit.writeFiles(project.dir, { '.git/hooks/pre-commit': '#!/bin/sh\necho Lint says no\nexit 1' });
  const summary = await project.fix();
  assertVerdict(summary, 'no_safe_fix', /proved.*could not be committed.*Lint says no\. Apply/);
  assert.deepEqual([project.fixBranches(), project.refs('refs/fixwright')], [[], []]);
  project.git('apply', /kept in (.*\.patch)/.exec(summary.reason)[1]);
  assert.match(project.git('diff'), /\+await page.click\('#pay-button'\)/);
});

test('what a commit hook changes is proved again', async (t) => {
  const { project } = await renamedId(t);
  const hook = (line) => {
    const text = `#!/bin/sh\necho '${line}' >> checkout.mjs\ngit add checkout.mjs`;
    kit.writeFiles(project.dir, { '.git/hooks/pre-commit': text });
  };
  hook('throw new Error("Spoilt");');
  const spoilt = await project.fix();
  assertVerdict(spoilt, 'no_safe_fix', /commit hook changed the repair.*Spoilt/);
  const patch = fs.readFileSync(/kept in (.*\.patch)/.exec(spoilt.reason)[1], 'utf8');
  assert(patch.includes('#pay-button') && !patch.includes('Spoilt'), patch);
  hook('// formatted');
  const summary = await project.fix();
  assertVerdict(summary, 'repaired');
  assert.deepEqual([summary.runs, summary.changes.at(-1).fixedCode], [3, '// formatted']);
});

test('a rule that wants signed commits is named, and the fix is signed once git can', async (t) => {
  const { project, github, fix } = await withGitHub(t);
  github.requireSignatures();
  assertVerdict(await fix(), 'environment', /requires signed commits.*commit\.gpgsign.*kept in/);

  const key = path.join(project.folder, 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  project.git('config', 'gpg.format', 'ssh');
  project.git('config', 'user.signingkey', key);
  project.git('config', 'commit.gpgsign', 'true');
  assertVerdict(await fix(), 'repaired');
});

test('a repository that has moved gets one pull request, though answers are lost', async (t) => {
  const { github, fix } = await withGitHub(t);
  github.owner = 'new-owner';
  github.lostAnswers = ['GET /pulls', 'POST /pulls'];
  assertVerdict(await fix({ labels: ['bot'] }), 'repaired', /pull\/1/);
  assert.deepEqual([github.pulls.length, github.pulls[0].labels], [1, ['bot']]);
  assertVerdict(await fix(), 'duplicate', /pull\/1/);
});

test('a fix that was closed long ago is found in a few requests, or by listing', async (t) => {
  const { project, github, fix } = await withGitHub(t);
  github.owner = 'new-owner';
  assertVerdict(await fix(), 'repaired');
  const [ours] = github.pulls;
  // A fork's copy of the marker holds nothing up, so the reason must name the second.
  github.addPull({ ...ours, number: 2, html_url: `${github.url}/pull/2`, state: 'closed' });
  Object.assign(ours, { state: 'closed', owner: 'guest' });
  for (let i = 0; i < 2000; i++) github.addPull({ head: `feature-${i}`, state: 'closed' });
  project.git('branch', '-D', BRANCH);

  github.requests = [];
  assertVerdict(await fix(), 'no_safe_fix', /closed \S+pull\/2 without merging/);
  assert(github.requests.length < 10, github.requests.join());

  github.hasSearch = false;
  assertVerdict(await fix(), 'no_safe_fix', /closed \S+pull\/2 without merging/);
});
