// The HTML report in a real browser, and the command in GitHub Actions.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { print } from '../lib/emitter.js';
import { install, PAY, spec, suiteScene } from './support/cli.mjs';
import { fakeGitHub, TOKEN } from './support/github.mjs';
import * as kit from './support/project.mjs';
import { liveTest, test } from './support/replay/test.mjs';

const MARKUP = '</pre><img src=x onerror="document.title=1"><script>document.title=1</script>';

liveTest('the HTML report shows each case, loads nothing, and keeps text as text', async (t) => {
  const escaped = MARKUP.replaceAll('<', '&lt;');
  const html = `${kit.PAY_PAGE}<button id="pay-later">${escaped}</button>`;
  const tests = {
    pays: PAY,
    [MARKUP]: `throw new Error(${JSON.stringify(MARKUP + 'x'.repeat(300))});`,
  };
  const { project } = await suiteScene(t, html, tests);
  const { all } = await project.cli(['fix', '--html', 'out/report.html']);

  const browser = await chromium.launch(JSON.parse(process.env.LAUNCH_OPTIONS));
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 360, height: 700 } });
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  const address = pathToFileURL(path.join(project.dir, 'out/report.html')).href;
  await page.goto(address);
  assert.deepEqual(requests, [address]);
  assert.equal(await page.locator('script, [onerror]').count(), 0);

  const [repaired, left] = await page.locator('article').allTextContents();
  for (const part of [
    /^repaired, unverified .*Testspays/s,
    /Failure.* 5 +await page\.locator\('#pay-btn'\)/s,
    /3 runs · [\d.]+\ss · 0\.00 USD/,
    /\+ {2}await page\.locator\('#pay-button'\)/,
    /Rejected candidates, best firstbutton ".*only shares a word/,
    /1untouchedfailed.*3editedpassed/,
  ]) {
    assert.match(repaired, part, all);
  }
  assert(left.includes(`Tests${MARKUP}`) && left.includes(`Error: ${MARKUP}`), left);
  assert(
    await page
      .locator('img')
      .first()
      .evaluate((image) => image.naturalWidth > 0),
  );
  const times = await page.locator('article').first().locator('td:last-child').allTextContents();
  const sum = times.reduce((total, it) => total + Number.parseFloat(it), 0);
  assert.equal(/3 runs · ([\d.]+)/.exec(repaired)[1], sum.toFixed(1));
  assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 360);
  const row = page.getByRole('listitem').filter({ hasText: 'repaired, unverified' });
  const badge = await row.locator('.badge').boundingBox();
  const link = await row.getByRole('link').boundingBox();
  assert(badge.x + badge.width <= link.x, 'The badge runs over the link.');
  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  const light = await background();
  await page.emulateMedia({ colorScheme: 'dark' });
  assert.notEqual(await background(), light);
});

/** Whether the runner of GitHub, Azure, TeamCity or GitLab would act on a line. */
const isCommand = (line) => /^\s*::.*::|##(vso|teamcity)?\[|section_start:.*\r/.test(line);

test('a title and a received value are no commands in a CI log, and the JSON keeps them', async (t) => {
  const title = '::error::title ##[error]title';
  const shown = "Total\n::stop-commands::x\n  ::error::x ##vso[task.complete]x ##teamcity[x 'y']";
  const steps = `throw new Error(await page.locator('pre').textContent() + ' ##[group]x');`;
  const page = `<pre>##[warning]x ${shown}</pre>`;
  const { project } = await suiteScene(t, page, { [title]: steps });
  const { all, stdout, stderr, summaries } = await project.fixAll(['--verbose']);
  assert.deepEqual(all.split('\n').filter(isCommand), []);
  assert(stderr.includes('\\::error::title ##\\[error]title'), stderr);
  assert(stderr.includes('\\::stop-commands::x'), stderr);
  assert(JSON.stringify(summaries).includes('##[warning]x'), stdout);
});

liveTest("the library's and the reporter's lines are no commands in a CI log", (t) => {
  const examples = JSON.parse(fs.readFileSync(new URL('fixtures/log-text.json', import.meta.url)));
  const printed = t.mock.method(console, 'error', () => {});
  for (const [text, expected] of examples) {
    print(`Received\n${text}`);
    assert.equal(printed.mock.calls.at(-1).arguments[1], `[fixwright] Received\n${expected}`);
  }
});

/** A job's checkout of `ref`: one commit deep, on no branch. */
async function job(t, project, ref, variables) {
  const github = await fakeGitHub(t, project.origin);
  const cwd = path.join(project.folder, 'checkout');
  fs.mkdirSync(cwd);
  const git = (...args) => execFileSync('git', args, { cwd, stdio: 'pipe' });
  git('init');
  git('remote', 'add', 'origin', pathToFileURL(project.origin).href);
  git('fetch', '--depth=1', 'origin', ref);
  git('checkout', 'FETCH_HEAD');
  install(cwd);
  const summary = path.join(project.folder, 'summary.md');
  const env = {
    CI: 'true',
    GITHUB_ACTIONS: 'true',
    GITHUB_REPOSITORY: 'acme/shop',
    GITHUB_API_URL: github.config.baseUrl,
    GITHUB_TOKEN: TOKEN,
    GITHUB_REF: ref,
    GITHUB_STEP_SUMMARY: summary,
    ...variables,
  };
  const result = await project.fixAll(['--pr'], { cwd, env });
  assert.equal(result.code, 3, result.all);
  return { ...result, github, cwd, git, summary: fs.readFileSync(summary, 'utf8') };
}

const atOrigin = (project, ...args) => project.git('--git-dir', project.origin, ...args).trim();

test('in Actions, owner, repo and base are found, and a job summary is written', async (t) => {
  const { project } = await suiteScene(t, kit.PAY_PAGE, { 'pays | @ann <b>': PAY });
  project.git('switch', '-c', 'release');
  project.commit({ 'more.txt': '' });
  const { github, summary } = await job(t, project, 'refs/heads/release', {
    GITHUB_EVENT_NAME: 'push',
  });
  const [pull] = github.pulls;
  assert.equal(pull.base, 'release');
  assert.equal(
    atOrigin(project, 'rev-parse', `${pull.head}^`),
    atOrigin(project, 'rev-parse', 'release'),
  );
  assert(
    summary.includes(
      `- **repaired, unverified**: pays \\| @\u200bann \\<b\\>\n- Next: Review <${pull.html_url}>`,
    ),
    summary,
  );
  assert.match(summary, /```diff\n[^]*\+.*#pay-button/);
});

async function pullRequestJob(t, from) {
  const { project } = await suiteScene(t, kit.PAY_PAGE, null);
  project.git('switch', '-c', 'feature');
  project.commit({ 'tests/shop.spec.ts': spec({ pays: PAY }) });
  const sha = project.git('rev-parse', 'HEAD').trim();
  project.git('switch', 'main');
  project.commit({ 'later.txt': '' });
  project.git('merge', '--no-edit', 'feature');
  project.git('push', 'origin', 'HEAD:refs/pull/7/merge');
  const event = path.join(project.folder, 'event.json');
  fs.writeFileSync(
    event,
    JSON.stringify({ pull_request: { head: { sha, ref: 'feature', repo: { full_name: from } } } }),
  );
  const variables = { GITHUB_EVENT_NAME: 'pull_request', GITHUB_EVENT_PATH: event };
  return { project, sha, ...(await job(t, project, 'refs/pull/7/merge', variables)) };
}

test("a pull request's job repairs its head, and aims at its branch", async (t) => {
  const { project, sha, github } = await pullRequestJob(t, 'acme/shop');
  assert.equal(github.pulls[0].base, 'feature');
  assert.equal(atOrigin(project, 'rev-parse', `${github.pulls[0].head}^`), sha);
});

test('a pull request from a fork gets a patch file', async (t) => {
  const { project, github, summaries, cwd, git } = await pullRequestJob(t, 'guest/shop');
  assert.deepEqual([github.pulls, atOrigin(project, 'branch', '--list', 'fix/*')], [[], '']);
  git('apply', /fixwright-patches\/\S+\.patch/.exec(summaries[0].reason)[0]);
  assert.match(fs.readFileSync(path.join(cwd, 'tests/shop.spec.ts'), 'utf8'), /#pay-button/);
});
