// `--together`, and a CI job that is left alone.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { FileFailureSource, FixingLoop } from '@autowright/fixwright';
import { findTool } from '../scripts/tools.mjs';
import { cliProject, spec } from './support/cli.mjs';
import { fakeGitHub, TOKEN } from './support/github.mjs';
import { writeFiles } from './support/project.mjs';
import { redSuite, uses } from './support/red-suite.mjs';
import { test } from './support/replay/test.mjs';
import { INDEX, PAYS, servedApp } from './support/served-app.mjs';

const BRANCH = 'fix/stepwright-together-main';
const options = { timeout: 1500 };

/** The variables of a job in GitHub Actions. With `pull`, it is for that pull request. */
function jobOf(project, github, event, pull) {
  const file = path.join(project.folder, 'event.json');
  const head = {
    sha: project.git('rev-parse', 'HEAD').trim(),
    ref: pull?.head,
    repo: { full_name: 'acme/shop' },
  };
  fs.writeFileSync(
    file,
    JSON.stringify({ pull_request: pull && { ...pull, head, base: { ref: 'main' } } }),
  );
  const env = {
    GITHUB_ACTIONS: 'true',
    GITHUB_EVENT_NAME: event,
    GITHUB_EVENT_PATH: file,
    GITHUB_REPOSITORY: 'acme/shop',
  };
  return { env: { ...env, GITHUB_API_URL: github.config.baseUrl, GITHUB_TOKEN: TOKEN } };
}

test('one pull request has a commit for each cause, and is updated until a person commits to it', async (t) => {
  const tests = { pays: uses('pay', true), saves: uses('save', true), ships: uses('ship') };
  const { site, project, starts } = await redSuite(t, tests, options);
  const github = await fakeGitHub(t, project.origin);
  const fix = () => project.fixAll(['--pr', '--together'], jobOf(project, github, 'push'));
  const subjects = (branch) =>
    project
      .git('--git-dir', project.origin, 'log', '--format=%s', `main..${branch}`)
      .match(/\w+$/gm);
  await project.cli(['record']);
  starts();

  site.rename('pay', 'save');
  const first = await fix();
  assert.deepEqual(
    [first.code, first.verdicts, starts()],
    [3, ['repaired', 'repaired'], 3],
    first.all,
  );
  assert.deepEqual(subjects(BRANCH), ['saves', 'pays']);
  assert.deepEqual(
    first.summaries.map((it) => it.prUrl),
    Array(2).fill(github.pulls[0].html_url),
  );
  assert.deepEqual(github.effectsOf(github.pulls[0]), []);

  project.commit({ 'notes.txt': '' });
  site.rename('ship');
  const second = await fix();
  assert.deepEqual(second.verdicts.toSorted(), ['duplicate', 'duplicate', 'repaired'], second.all);
  assert.deepEqual([github.pulls.length, subjects(BRANCH)], [1, ['ships', 'saves', 'pays']]);
  assert.match(github.pulls[0].title, /repair 3 causes/);

  project.git('switch', BRANCH);
  project.commit({ 'by-hand.txt': '' });
  const tip = project.git('rev-parse', 'HEAD');
  project.git('switch', 'main');
  project.commit({ 'tests/more.spec.ts': spec({ again: uses('pay', true) }) });
  const third = await project.fixAll(
    ['tests/more.spec.ts', '--pr', '--together'],
    jobOf(project, github, 'push'),
  );
  assert.equal(project.git('--git-dir', project.origin, 'rev-parse', BRANCH), tip);
  assert.deepEqual(
    github.pulls.map((it) => it.head),
    [BRANCH, `${BRANCH}-2`],
    third.all,
  );
});

test('a fix that fails beside another gets its own branch, and a stale commit is dropped', async (t) => {
  const either = `await page.goto('/old');
  await Promise.any([new Shop(page).pay(), new Shop(page).save()]);`;
  const tests = { pays: uses('pay'), saves: uses('save'), either, ships: uses('ship') };
  const { site, project } = await redSuite(t, tests, options);
  const before = { ...site.buttons };
  site.pages['/old'] = before.pay + before.save;
  await project.cli(['record']);
  const ids = (branch) => project.added(branch).map((it) => it.match(/#[\w-]+/)[0]);

  site.rename('pay', 'save');
  const { summaries, all } = await project.fixAll(['--together']);
  assert.deepEqual(
    summaries.map((it) => ids(it.branch)),
    [['#pay-button'], ['#save-button']],
    all,
  );
  assert.equal(summaries[0].branch, BRANCH);
  assert.match(summaries[1].reason, /either/);

  site.buttons = before;
  site.rename('ship');
  const later = await project.fixAll(['--together']);
  assert.deepEqual(ids(BRANCH), ['#ship-button'], later.all);
});

test('with `git.together`, the library puts a fix that must be a draft on a second branch', async (t) => {
  const renamed = "await page.getByRole('button', { name: 'save' }).click();";
  const { site, project } = await redSuite(t, { pays: uses('pay', true), saves: renamed }, options);
  await project.cli(['record']);
  site.rename('pay');
  site.buttons.save = site.buttons.save.replace('>save<', '>keep<');
  await project.playwright(['--reporter=@autowright/fixwright/reporter']);
  const config = { workDir: project.dir, verbosity: 'quiet', git: { together: true } };
  const summaries = await new FixingLoop(
    config,
    new FileFailureSource(path.join(project.dir, 'failure-cases')),
  ).runOnce();
  assert.deepEqual(summaries.map((it) => `${it.assurance} ${it.branch}`).toSorted(), [
    'unverified fix/stepwright-drafts-main',
    `verified ${BRANCH}`,
  ]);
  assert.deepEqual(project.added(BRANCH), ["await page.locator('#pay-button').click();"]);
});

test('a job on a branch of ours, or in a merge queue, opens nothing', async (t) => {
  const { site, project } = await redSuite(t, { pays: uses('pay', true) }, options);
  const github = await fakeGitHub(t, project.origin);
  await project.cli(['record']);
  site.rename('pay');
  const queued = await project.fixAll(['--pr'], jobOf(project, github, 'merge_group'));
  assert.match(queued.summaries[0].reason, /in a merge queue, so it opens nothing/, queued.all);
  const own = await project.fixAll(
    ['--pr'],
    jobOf(project, github, 'pull_request', { number: 1, head: BRANCH }),
  );
  assert.match(own.summaries[0].reason, /one of Fixwright's own, so nothing is opened/, own.all);
  assert.deepEqual(
    github.requests.filter((it) => !it.startsWith('GET')),
    [],
  );
});

test("a pull request's job leaves an inherited failure alone, and keeps one comment", async (t) => {
  const app = await servedApp(t, {
    pays: PAYS.replace(/getByRole\('button.*?\)/, "getByTestId('pay-button')"),
  });
  const github = await fakeGitHub(t, app.origin);
  app.change('Rename the test id', [INDEX, 'pay-button', 'pay-now']);
  app.git('switch', '-c', 'feature');
  app.goOn(1);
  const pull = github.addPull({ head: 'feature', base: 'main', commits: 1 });
  const { summaries, all } = await app.fixAll(['--pr'], jobOf(app, github, 'pull_request', pull));
  assert.deepEqual(
    [summaries[0].verdict, summaries[0].diagnosis, github.pulls.length],
    ['no_safe_fix', 'inherited', 1],
    all,
  );
  assert.match(
    github.comments[0].body,
    /### Needs your decision[^]*Rename the test id[^]*repaired on main/,
  );

  app.change('Take the test id back', [INDEX, 'pay-now', 'pay-button']);
  await app.fixAll(['--pr'], jobOf(app, github, 'pull_request', { ...pull, commits: 2 }));
  assert.equal(github.comments.length, 1);
  assert.match(github.comments[0].body, /Nothing to repair/);
});

test('init writes a workflow for the project, and overwrites nothing', async (t) => {
  const actionlint = findTool('actionlint');
  const file = '.github/workflows/fixwright.yml';
  const project = cliProject(t, { 'apps/e2e: web/playwright.config.ts': '' });
  for (const [lockFiles, install] of [
    [['package-lock.json'], 'npm ci'],
    [['yarn.lock'], 'yarn install --frozen-lockfile'],
    [['.yarnrc.yml'], 'yarn install --immutable'],
    [['pnpm-lock.yaml'], 'pnpm install --frozen-lockfile'],
  ]) {
    writeFiles(project.dir, Object.fromEntries(lockFiles.map((name) => [name, ''])));
    fs.rmSync(path.join(project.dir, file), { force: true });
    assert.equal((await project.cli(['init'])).code, 0);
    const input = project.read(file);
    assert(input.includes(`${install}\n        working-directory: "."`), input);
    assert(input.includes('working-directory: "apps/e2e: web"'), input);
    if (actionlint)
      assert.equal(spawnSync(actionlint, ['-'], { input, encoding: 'utf8' }).stdout, '');
  }
  writeFiles(project.dir, { [file]: 'mine' });
  const again = await project.cli(['init']);
  assert.deepEqual([again.code, project.read(file)], [2, 'mine']);
  assert.match(again.stderr, /exists, and is left as it is/);
});
