// Several cases at once, and large repositories.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { cliProject, PAY, playwrightConfig, spec } from './support/cli.mjs';
import { fakeGitHub } from './support/github.mjs';
import * as kit from './support/project.mjs';
import { deadAddress, serve, serveSite } from './support/server.mjs';

const { assertVerdict, failureCase, memorySource } = kit;
const THREE = { fixing: { concurrency: 3 } };
const casesOf = (...files) =>
  memorySource(...files.map((file, i) => failureCase({ id: `fc-${i}`, script: { path: file } })));

/** A project whose script waits at a gate, which opens for `size` at a time, or for one that is alone for long. */
async function gated(t, size, patience) {
  const gate = { most: 0, waiting: [] };
  const open = () => gate.waiting.splice(0).forEach((response) => response.end());
  const url = await serve(t, (_, response) => {
    gate.most = Math.max(gate.most, gate.waiting.push(response));
    if (gate.waiting.length === size) open();
    else if (patience) setTimeout(open, patience);
  });
  return { gate, project: kit.makeProject(t, { 'a.mjs': `await fetch('${url}');` }) };
}

test('cases run side by side, up to `fixing.concurrency`', async (t) => {
  const { gate, project } = await gated(t, 3);
  const summaries = await project.loop(THREE, casesOf(...Array(6).fill('a.mjs'))).runOnce();
  assert.deepEqual(
    [summaries.map((it) => it.verdict), gate.most],
    [Array(6).fill('not_reproduced'), 3],
  );
});

test('cases that share test data or a server of the set-up take turns', async (t) => {
  for (const config of [
    { validation: { beforeRun: 'true' } },
    { workspace: { setup: 'sleep 120 > /dev/null 2>&1 &' } },
  ]) {
    const { gate, project } = await gated(t, 3, 700);
    const summaries = await project
      .loop({ ...THREE, ...config }, casesOf('a.mjs', 'a.mjs', 'a.mjs'))
      .runOnce();
    assert.deepEqual([summaries.length, gate.most], [3, 1]);
  }
});

test('cases with one cause that run side by side get one pull request', async (t) => {
  const steps = "await (await import('./shop.mjs')).pay(page);";
  const files = { 'shop.mjs': "export const pay = (page) => page.click('#pay-btn');" };
  const { site, project } = await kit.scene(t, kit.PAY_PAGE, steps, { files });
  project.commit({ 'other.mjs': kit.script(site.url, steps) });
  const github = await fakeGitHub(t, project.origin);
  const summaries = await project
    .loop({ ...THREE, github: github.config }, casesOf('checkout.mjs', 'other.mjs'))
    .runOnce();
  assert.deepEqual(
    [summaries.map((it) => it.verdict), github.pulls.length],
    [['repaired', 'duplicate'], 1],
  );
});

test("runs that share a web server's port take turns", async (t) => {
  const url = await deadAddress();
  const project = cliProject(t, {
    'server.js': `require('http').createServer((_, out) => out.setHeader('content-type', 'text/html').end('${kit.PAY_PAGE}')).listen(${new URL(url).port}, '127.0.0.1');`,
    'playwright.config.ts': playwrightConfig(
      url,
      `webServer: { command: 'node server.js', url: '${url}' },`,
    ).replace('workers: 1', 'workers: 2'),
    'fixwright.config.json': JSON.stringify({
      fixing: { concurrency: 2, cooldownMs: 0 },
      validation: { retries: 0 },
    }),
    'tests/a.spec.ts': spec({ first: PAY }),
    'tests/b.spec.ts': spec({ second: PAY }),
  });
  const { verdicts, all } = await project.fixAll();
  assert.deepEqual(verdicts, ['repaired', 'repaired'], all);
});

test("a large repository's worktree is used again, with nothing of the last case in it", async (t) => {
  const many = Array.from({ length: 2000 }, (_, i) => [`files/${i % 40}/${i}.txt`, String(i)]);
  const report = `import fs from 'node:fs';
    const seen = [fs.statSync('files/0/0.txt').birthtimeMs, fs.readFileSync('files/1/1.txt'), fs.existsSync('out'), fs.readFileSync('.env')];
    fs.writeFileSync('files/1/1.txt', 'spoilt');
    fs.mkdirSync('out');
    throw new Error('Saw ' + seen.join(' ') + '.');`;
  const project = kit.makeProject(t, { ...Object.fromEntries(many), 'checkout.mjs': report });
  const see = async (env) => {
    kit.writeFiles(project.dir, { '.env': env });
    return /Saw (\S+) (\w+ \w+ \w+)/.exec((await project.fix()).reason).slice(1);
  };
  const [born, first] = await see('one');
  const spares = path.join(project.dir, '.fixwright/spare/node_modules');
  const spare = () => path.join(spares, fs.readdirSync(spares).join(), 'my project');
  assert.deepEqual([first, fs.existsSync(path.join(spare(), '.env'))], ['1 false one', false]);
  project.commit({ 'files/1/1.txt': 'new' });
  assert.deepEqual(await see('two'), [born, 'new false two']);
  assert.doesNotMatch(project.git('worktree', 'list'), /prunable/);

  fs.rmSync(path.join(spare(), '.git'));
  assert.equal((await see('three'))[1], 'new false three');
  assert.equal(project.git('worktree', 'list').trim().split('\n').length, 2);
  assertVerdict(await project.fix(), 'no_safe_fix');
  assert.equal(project.git('status', '--porcelain'), '');
});

test("work in a copy of a large checkout leaves the original's worktrees alone", async (t) => {
  const files = Object.fromEntries(Array.from({ length: 2100 }, (_, i) => [`files/${i}.txt`, '']));
  const project = kit.makeProject(t, { ...files, 'checkout.mjs': '' });
  const [feature, copy] = ['feature', 'copy'].map((it) => path.join(project.folder, it));
  project.git('worktree', 'add', '--quiet', '-b', 'feature', feature);
  const link = () => fs.readFileSync(path.join(feature, '.git'), 'utf8');
  const before = link();
  fs.cpSync(project.dir, copy, { recursive: true, verbatimSymlinks: true });
  assertVerdict(await project.fix({ workDir: copy }), 'not_reproduced');
  assert.equal(fs.readdirSync(path.join(copy, '.fixwright/spare/node_modules')).length, 1);
  assert.equal(link(), before);
});

/** `a.mjs` breaks on a locator of its own, and then on the one that it shares with `b.mjs`. */
async function twoCauses(t) {
  const site = await serveSite(t, { '/': `<button id="next-button">Next</button>${kit.PAY_PAGE}` });
  const script = (steps) => `import { pay } from './pay.mjs';\n${kit.script(site.url, steps)}`;
  const project = kit.makeProject(t, {
    'pay.mjs': "export const pay = (page) => page.click('#pay-btn');\n",
    'a.mjs': script("await page.click('#next-btn'); await pay(page);"),
    'b.mjs': script('await pay(page);'),
  });
  return { project, github: await fakeGitHub(t, project.origin) };
}

test('a cause that a script meets second is not repaired again', async (t) => {
  const { project, github } = await twoCauses(t);
  const config = { github: github.config, fixing: { concurrency: 2 } };
  const summaries = await project.loop(config, casesOf('a.mjs', 'b.mjs')).runOnce();
  assert.deepEqual(
    summaries.map((it) => it.verdict),
    ['repaired', 'repaired'],
  );
  assert.match(github.pulls[1].body, /also needs the fix in \S+\/1\b/);
  assert.match(github.pulls[1].body, /#next-button/);
});
