// FixingLoop as an object: events, sources, start and stop, and the life of the process.
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { Worker } from 'node:worker_threads';
import { FileFailureSource } from '@autowright/fixwright';
import { root } from '../scripts/shared.mjs';
import * as kit from './support/project.mjs';

const { assertVerdict, failureCase, memorySource } = kit;
const passing = (t) => kit.makeProject(t, { 'checkout.mjs': '' });
const statuses = (source) => source.updates.map(({ id, status }) => `${id} ${status}`);

/** A program that makes `loop` and `failureCase`, and then runs `code`. */
const program = (project, code, config) => `
  const { FixingLoop } = require(${JSON.stringify(root)});
  const loop = new FixingLoop(${JSON.stringify(project.config(config))}, { next() {}, updateStatus() {} });
  const failureCase = ${JSON.stringify(failureCase())};
  (async () => { ${code} })();`;

test('start() watches a folder until stop(), and can be used again', async (t) => {
  const project = passing(t);
  const cases = kit.tempFolder(t);
  const loop = project.loop({}, new FileFailureSource(cases));
  assert(loop instanceof EventEmitter);
  for (const id of ['fc-1', 'fc-2']) {
    project.events.length = 0;
    await Promise.all([loop.start(), loop.start()]);
    kit.writeFiles(cases, { new: JSON.stringify(failureCase({ id })) });
    fs.renameSync(path.join(cases, 'new'), path.join(cases, `${id}.json`));
    const [summary] = await once(loop, 'failure:completed');
    await loop.stop();
    assert.equal(summary.failureCaseId, id);
    assert.deepEqual(project.names(), [
      'started',
      'failure:received',
      'failure:completed',
      'stopped',
    ]);
  }
});

test('start() releases a pending case after a back-off, and takes it up again', async (t) => {
  const project = passing(t);
  const ready = path.join(project.folder, 'ready');
  const source = memorySource(failureCase());
  const loop = project.loop({ validation: { beforeRun: `test -e '${ready}'` } }, source);
  loop.once('failure:completed', () => {
    assert.deepEqual(source.updates, []);
    fs.writeFileSync(ready, '');
  });
  await loop.start();
  await kit.until(() => source.updates.length === 2);
  assert.deepEqual(statuses(source), ['fc-1 pending', 'fc-1 unfixable']);
  assertVerdict(source.updates[1].summary, 'not_reproduced');
});

test('stop() ends the children, releases the case, and takes no other', async (t) => {
  const { project, pids, isUp } = await kit.hangingProject(t);
  const source = memorySource(failureCase(), failureCase({ id: 'fc-2' }));
  const loop = project.loop({}, source);
  const drained = loop.runOnce();
  // This wait is driven by timers, so it also shows that the event loop runs during a case.
  await kit.until(isUp);
  assert(pids().every(kit.isRunning));

  await loop.stop();

  assert.deepEqual(statuses(source), ['fc-1 pending']);
  assert.equal(project.names().at(-1), 'failure:completed');
  assertVerdict((await drained)[0], 'environment', /Stopped/);
  await kit.until(() => !pids().some(kit.isRunning));
});

test('a stop during an attempt gives it exactly one outcome, and leaves no branch', async (t) => {
  const { project } = await kit.renamedId(t);
  const loop = project.loop();
  loop.on('attempt:validating', () => loop.stop());
  assertVerdict(await loop.processFailure(failureCase()), 'environment', /Stopped/);
  const last = ['attempt:validating', 'attempt:failed', 'failure:completed'];
  assert.deepEqual([project.names().slice(-3), project.fixBranches()], [last, []]);
});

test('a stop in the same tick reaches the call', async (t) => {
  const loop = passing(t).loop();
  const [summary] = await Promise.all([loop.processFailure(failureCase()), loop.stop()]);
  assertVerdict(summary, 'environment', /Stopped/);
  assertVerdict(await loop.processFailure(failureCase()), 'not_reproduced');
});

test('stop() does not wait for a source that hangs, and a late case is released', async (t) => {
  const source = memorySource();
  let deliver;
  source.next = () => new Promise((resolve) => (deliver = resolve));
  const loop = passing(t).loop({}, source);
  await loop.start();
  await kit.until(() => deliver);
  await loop.stop();
  deliver(failureCase());
  await kit.until(() => source.updates.length > 0);
  assert.deepEqual(statuses(source), ['fc-1 pending']);
});

test('a source may answer with plain values, and an invalid case does not stop the rest', async (t) => {
  const project = passing(t);
  const waiting = [{ id: 'bad' }, 42, failureCase()];
  const updates = [];
  const source = { next: () => waiting.shift(), updateStatus: (...args) => updates.push(args) };
  const summaries = await project.loop({}, source).runOnce();
  assert.deepEqual(updates.slice(1), [['fc-1', 'unfixable', summaries[0]]]);
  assert.match(updates[0].join() + updates[0][2].reason, /^bad,unfixable.*`script` is missing/);
  const codes = project.errors().map((error) => error instanceof Error && error.code);
  assert.deepEqual(codes, ['FIXWRIGHT_INVALID_CASE', 'FIXWRIGHT_INVALID_CASE']);
});

test('a source that throws, or never runs dry, gives a clear error', async (t) => {
  const project = passing(t);
  const fail = () => Promise.reject(new Error('Queue is down'));
  await assert.rejects(project.loop({}, { next: fail, updateStatus() {} }).runOnce(), {
    code: 'FIXWRIGHT_SOURCE',
    message: "The source's next() failed: Queue is down",
  });
  const endless = project.loop({}, { next: () => failureCase(), updateStatus: fail });
  await assert.rejects(endless.runOnce(), /handed out the case "fc-1" again/);
  assert.match(project.errors()[0].message, /updateStatus\(\) failed: Queue is down/);
  await assert.rejects(project.loop().runOnce(), /runOnce\(\) needs a source/);
  await assert.rejects(project.loop().start(), /start\(\) needs a source/);
});

test('a listener that throws or rejects loses neither the case nor other listeners', async (t) => {
  const project = passing(t);
  const source = memorySource(failureCase());
  const loop = project.loop({}, source);
  loop.prependListener('failure:received', () => assert.fail('thrown'));
  loop.prependListener('failure:completed', async () => assert.fail('rejected'));
  loop.on('error', () => assert.fail('even here'));
  await loop.runOnce();
  assert.deepEqual(statuses(source), ['fc-1 unfixable']);
  assert.deepEqual(project.names(), ['error', 'failure:received', 'failure:completed', 'error']);
  const seen = project.errors().map((error) => `${error.code} ${error.cause.message}`);
  assert.deepEqual(seen, ['FIXWRIGHT_LISTENER thrown', 'FIXWRIGHT_LISTENER rejected']);
});

test('calls on one loop take turns, and stopping one loop leaves another alone', async (t) => {
  const project = passing(t);
  const [one, other] = [project.loop(), passing(t).loop()];
  const calls = ['a', 'b'].map((id) => one.processFailure(failureCase({ id })));
  await other.stop();
  for (const summary of await Promise.all(calls)) assertVerdict(summary, 'not_reproduced');
  const turn = ['failure:received', 'failure:completed'];
  assert.deepEqual(project.names().toSorted(), [...turn, ...turn].toSorted());
});

test('an idle process exits by itself, and verbosity decides only what stderr gets', async (t) => {
  const project = kit.makeProject(t, { 'checkout.mjs': "console.log('from the script');" });
  const lines = {};
  for (const level of ['quiet', 'normal', 'verbose']) {
    const code = `loop.setVerbosity('${level}');
      loop.on('failure:completed', () => console.log(loop.getVerbosity()));
      await loop.start(); await loop.stop(); await loop.processFailure(failureCase);`;
    const result = await kit.runNode(['--eval', program(project, code)], { timeout: 60000 });
    assert.deepEqual([result.code, result.stdout], [0, `${level}\n`]);
    lines[level] = result.stderr;
  }
  assert.match(lines.quiet, /^\[fixwright\] fc-1: not reproduced\..*\n$/);
  assert.match(lines.normal, /run 1 \(untouched\) passed/);
  assert.doesNotMatch(lines.normal, /from the script/);
  assert.match(lines.verbose, /from the script/);
});

test('an error with no listener is printed, and does not end the process', async (t) => {
  const code = `loop.on('failure:received', () => { throw new Error('oops'); });
    console.log((await loop.processFailure(failureCase)).verdict);`;
  const result = await kit.runNode(['--eval', program(passing(t), code)]);
  assert.deepEqual([result.code, result.stdout], [0, 'not_reproduced\n']);
  assert.match(result.stderr, /A listener for 'failure:received' threw: oops/);
});

test('process.exit() in the middle of a run leaves no child behind', async (t) => {
  const { project, pids, file } = await kit.hangingProject(t);
  const code = `loop.processFailure(failureCase);
    setInterval(() => require('fs').existsSync(${JSON.stringify(file)}) && process.exit(9), 20);`;
  assert.equal((await kit.runNode(['--eval', program(project, code)])).code, 9);
  await kit.until(() => !pids().some(kit.isRunning));
});

test("in a worker thread, a run gets the worker's environment", async (t) => {
  const project = kit.makeProject(t, { 'checkout.mjs': 'process.exit(Number(process.env.CODE));' });
  const code = `process.env.CODE = '4';
    require('worker_threads').parentPort.postMessage(await loop.processFailure(failureCase));`;
  const worker = new Worker(program(project, code), { eval: true, stderr: true });
  const [summary] = await once(worker, 'message');
  assertVerdict(summary, 'no_safe_fix', /exited with code 4/);
});

test('a script does not go on clicking after a signal has ended the process', async (t) => {
  const file = path.join(kit.tempFolder(t), 'pid');
  const project = kit.makeProject(t, {
    'checkout.mjs': `(await import('node:fs')).writeFileSync(${JSON.stringify(file)}, String(process.pid));
      setTimeout(() => {}, 120000);`,
  });
  const code = `loop.processFailure(failureCase);
    setInterval(() => require('fs').existsSync(${JSON.stringify(file)}) && process.kill(process.pid), 100);`;
  assert.equal((await kit.runNode(['--eval', program(project, code)])).code, 'SIGTERM');
  await kit.until(() => !kit.isRunning(Number(fs.readFileSync(file))));
});
