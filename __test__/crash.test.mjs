// Nothing is lost: real processes are killed, share a folder, and run out of disk.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import { FileFailureSource } from '@autowright/fixwright';
import { root } from '../scripts/shared.mjs';
import { start } from './support/cli.mjs';
import { fakeGitHub } from './support/github.mjs';
import * as kit from './support/project.mjs';
import { liveTest, test } from './support/replay/test.mjs';

const { assertVerdict, failureCase } = kit;

function casesFor(project, ids = ['fc-1']) {
  const folder = path.join(project.folder, 'cases');
  kit.writeFiles(
    folder,
    Object.fromEntries(ids.map((id) => [`${id}.json`, JSON.stringify(failureCase({ id }))])),
  );
  return {
    folder,
    statusOf: (id) => JSON.parse(fs.readFileSync(path.join(folder, `${id}.json`))).status,
  };
}

/** It drains `folder`, and prints the summaries. `code` runs first, and may call `die()`. */
const program = (config, folder, code = '') => `
  const { FileFailureSource, FixingLoop } = require(${JSON.stringify(root)});
  const source = new FileFailureSource(${JSON.stringify(folder)});
  const loop = new FixingLoop(${JSON.stringify(config)}, source);
  const die = () => process.kill(process.pid, 'SIGKILL');
  require('node:fs').writeFileSync(${JSON.stringify(path.join(folder, '../pid'))}, String(process.pid));
  ${code};
  loop.runOnce().then((summaries) => console.log(JSON.stringify(summaries)));`;
const launch = (text) => start(process.execPath, ['--eval', text], {});

function assertCleared(project) {
  assert.equal(project.git('worktree', 'list').trim().split('\n').length, 1);
  assert.deepEqual(fs.readdirSync(path.join(project.dir, '.fixwright/workspaces')), []);
}

const hook = (file) => (project) => {
  const text = `#!/bin/sh\nrm "$0"\nkill -9 "$(cat '${project.folder}/pid')"\n`;
  kit.writeFiles(project.folder, { [file]: text });
};
const STAGES = {
  'when the case is claimed': "loop.on('failure:received', die)",
  'with the edit in the workspace': "loop.on('attempt:validating', die)",
  'in the commit': hook('my project/.git/hooks/pre-commit'),
  'before the push': hook('my project/.git/hooks/pre-push'),
  'after the push': hook('origin.git/hooks/post-receive'),
  'after the pull request': "loop.on('pr:created', die)",
  'before the source is told': 'source.updateStatus = die',
};

for (const [stage, killer] of Object.entries(STAGES)) {
  test(`after kill -9 ${stage}, the next run ends with one branch and one pull request`, async (t) => {
    const { project } = await kit.renamedId(t);
    const github = await fakeGitHub(t, project.origin);
    const { folder, statusOf } = casesFor(project);
    const code = typeof killer === 'string' ? killer : killer(project);
    const first = launch(program(project.config({ github: github.config }), folder, code));
    await first.ended;
    assert.deepEqual([first.child.signalCode, statusOf('fc-1')], ['SIGKILL', 'processing']);

    const [summary] = await project
      .loop({ github: github.config }, new FileFailureSource(folder))
      .runOnce();

    assert.deepEqual(
      [summary.status, statusOf('fc-1'), github.pulls.length],
      ['fixed', 'fixed', 1],
      summary.reason,
    );
    assert.deepEqual(project.git('ls-remote', '--heads', 'origin').match(/refs\S+/g), [
      'refs/heads/fix/stepwright-fc-1',
      'refs/heads/main',
    ]);
    assert.deepEqual([project.refs('refs/fixwright'), fs.readdirSync(folder)], [[], ['fc-1.json']]);
    assertCleared(project);
  });
}

liveTest(
  'the next run ends what a killed one has left running, and nothing of a live one',
  async (t) => {
    const { project, pids, isUp } = await kit.hangingProject(t);
    project.commit({ 'passes.mjs': '' });
    const other = () =>
      project.fix({}, failureCase({ id: 'other', script: { path: 'passes.mjs' } }));
    const victim = launch(program(project.config(), casesFor(project).folder));
    await kit.until(isUp);
    // With neither our mark nor a parent, nothing would tell it from a stranger's process.
    const [script, unmarked, daemon] = pids();
    t.after(() => process.kill(unmarked));
    assertVerdict(await other(), 'not_reproduced');
    assert(kit.isRunning(script));

    victim.child.kill('SIGKILL');
    await once(victim.child, 'exit');
    await kit.until(() => !kit.isRunning(script));
    assert(kit.isRunning(daemon));
    assertVerdict(await other(), 'not_reproduced');
    await kit.until(() => pids().filter(kit.isRunning).join() === String(unmarked));
    assertCleared(project);
  },
);

liveTest('worker.terminate() leaves no browser behind, and frees the case', async (t) => {
  const { project, pids, isUp } = await kit.hangingProject(t);
  const { folder, statusOf } = casesFor(project);
  const worker = new Worker(program(project.config(), folder), {
    eval: true,
    stdout: true,
    stderr: true,
  });
  await kit.until(isUp);
  await worker.terminate();
  await kit.until(() => !pids().some(kit.isRunning));
  project.commit({ 'checkout.mjs': '' });
  const [summary] = await project.loop({}, new FileFailureSource(folder)).runOnce();
  assertVerdict(summary, 'not_reproduced');
  assert.equal(statusOf('fc-1'), 'unfixable');
});

liveTest('a process whose only use of Fixwright was in a terminated worker lives on', async (t) => {
  const { project, file, pids } = await kit.hangingProject(t);
  const code = `const worker = new worker_threads.Worker(${JSON.stringify(program(project.config(), casesFor(project).folder))}, { eval: true });
    const timer = setInterval(async () => {
      if (!fs.existsSync(${JSON.stringify(file)})) return;
      clearInterval(timer);
      await worker.terminate();
      await timers.promises.setTimeout(500);
    }, 50);`;
  const { code: exit, stderr } = await launch(code).ended;
  assert.equal(exit, 0, stderr);
  await kit.until(() => !pids().some(kit.isRunning));
});

liveTest("Ctrl-C in a user's program leaves no browser behind", async (t) => {
  const { project, pids, isUp } = await kit.hangingProject(t);
  const victim = launch(program(project.config(), casesFor(project).folder));
  await kit.until(isUp);
  const [script, child, daemon, ...browser] = pids();
  t.after(() => [child, daemon].forEach((pid) => process.kill(pid)));
  victim.child.kill('SIGINT');
  await kit.until(() => ![script, ...browser].some(kit.isRunning));
  assert(browser.length > 0);
});

liveTest('processes that share a folder and a checkout never take the same case', async (t) => {
  const project = kit.makeProject(t, { 'checkout.mjs': '' });
  const ids = Array.from({ length: 18 }, (_, i) => `fc-${i}`);
  const { folder } = casesFor(project, ids);
  const config = project.config({ fixing: { concurrency: 2 } });
  const results = await Promise.all([1, 2, 3].map(() => launch(program(config, folder)).ended));
  const summaries = results.flatMap((it) => JSON.parse(it.stdout));
  assert.deepEqual(summaries.map((it) => it.failureCaseId).toSorted(), ids.toSorted());
  for (const summary of summaries) assertVerdict(summary, 'not_reproduced');
  assertCleared(project);
});

liveTest('a case file that is still being written is waited for', async (t) => {
  const project = kit.makeProject(t, { 'checkout.mjs': '' });
  const file = path.join(casesFor(project).folder, 'fc-1.json');
  const whole = fs.readFileSync(file);
  fs.truncateSync(file);
  const summaries = project.loop({}, new FileFailureSource(path.dirname(file))).runOnce();
  for (let end = 20; end < whole.length + 20; end += 20) {
    await new Promise((resolve) => setTimeout(resolve, 30));
    fs.appendFileSync(file, whole.subarray(end - 20, end));
  }
  assert.deepEqual([(await summaries).length, project.errors()], [1, []]);
});

liveTest(
  'a case folder or a checkout that vanishes is named, and the case stays open',
  async (t) => {
    const project = kit.makeProject(t, { 'checkout.mjs': '' });
    const { folder, statusOf } = casesFor(project);
    const source = new FileFailureSource(folder);
    const without = async (gone) => {
      const loop = project
        .loop({}, source)
        .once('failure:received', () => fs.renameSync(gone, `${gone}-away`));
      const [summary] = await loop.runOnce();
      fs.renameSync(`${gone}-away`, gone);
      return summary;
    };
    await without(folder);
    assert.match(project.errors()[0].message, /Could not open .*cases.*Check the path/);
    assertVerdict(await without(project.dir), 'environment', /my project.*folder is gone/);
    assert.equal(statusOf('fc-1'), 'pending');
    assertVerdict((await project.loop({}, source).runOnce())[0], 'not_reproduced');
  },
);

liveTest('a source that fails to take an outcome is told again', async (t) => {
  const source = kit.memorySource(failureCase());
  t.mock
    .method(source, 'updateStatus')
    .mock.mockImplementationOnce(() => Promise.reject(new Error('Busy')));
  const project = kit.makeProject(t, { 'checkout.mjs': '' });
  await project.loop({}, source).runOnce();
  assert.deepEqual([source.updates.map((it) => it.status), project.errors()], [['unfixable'], []]);
});

const canMount = spawnSync('unshare', ['-rm', 'true']).status === 0;
liveTest(
  'a full disk is named, and uses up no tries',
  { skip: !canMount && 'It takes `unshare`, to mount a small disk.' },
  async (t) => {
    const project = kit.makeProject(t, { 'checkout.mjs': '', 'large.txt': 'x'.repeat(300000) });
    casesFor(project);
    const disk = kit.tempFolder(t);
    const config = project.config({ workDir: path.join(disk, 'my project') });
    const code = `const { FileFailureSource, FixingLoop } = require(${JSON.stringify(root)});
    const loop = new FixingLoop(${JSON.stringify(config)}, new FileFailureSource('cases')).on('error', () => {});
    (async () => {
      for (const free of [0, 16, 100, 100, 100, 100, 100, 100, 2000]) {
        fs.writeFileSync('filler', '');
        const { bavail, bsize } = fs.statfsSync('.');
        fs.writeFileSync('filler', Buffer.alloc(bavail * bsize - free * 1024));
        const said = await loop.runOnce().then(([it]) => it.reason, (error) => error.message);
        console.log(JSON.stringify([JSON.parse(fs.readFileSync('cases/fc-1.json')).status, said]));
      }
    })();`;
    const shell =
      'mount -t tmpfs -o size=4m none "$1" && cp -a "$2"/. "$1" && cd "$1" && "$3" --eval "$4"';
    const { stdout, stderr } = await start(
      'unshare',
      ['-rm', 'sh', '-c', shell, 'sh', disk, project.folder, process.execPath, code],
      {},
    ).ended;
    const rounds = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line || '[]'));
    assert.match(String(rounds.pop()), /^unfixable,The untouched script passed/, stderr);
    assert.equal(rounds.length, 8);
    for (const round of rounds) assert.match(String(round), /^pending,[^]*Free some disk space/);
  },
);
