// The BullMQ source on a real Redis.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { after, before, describe, mock, test } from 'node:test';
import { inspect } from 'node:util';
import { BullMqFailureSource, enqueue } from '@autowright/fixwright/bullmq';
import { Queue } from 'bullmq';
import { root } from '../scripts/shared.mjs';
import { install, start } from './support/cli.mjs';
import { fakeGitHub, TOKEN } from './support/github.mjs';
import * as kit from './support/project.mjs';
import {
  eventually,
  freePort,
  startRedis,
  startRelay,
  withoutRedis as skip,
} from './support/redis.mjs';
import { serve, serveSite } from './support/server.mjs';

const { failureCase } = kit;
const BIN = path.join(root, 'bin/fixwright.js');
const KEYS = 'bull:fixwright';
const PASSWORD = 'c0rrect/h@rse';
/** Lock durations: one that runs out soon, and one that is never renewed during a test. */
const [SHORT, LONG] = [300, 3600000];
const PEERS = {
  6: { bullmq: 'bullmq', ioredis: 'ioredis' },
  5: { bullmq: 'bullmq-5', ioredis: 'bullmq-5/node_modules/ioredis' },
};

const summary = (reason, failureCaseId = 'fc-1') => ({ failureCaseId, status: 'fixed', reason });

/** A folder in which the package is installed with these peers and no others. */
function consumer(t, peers) {
  const folder = kit.tempFolder(t);
  install(folder);
  for (const [name, copy] of Object.entries(peers)) {
    fs.symlinkSync(path.join(root, 'node_modules', copy), path.join(folder, 'node_modules', name));
  }
  return { folder, load: createRequire(path.join(folder, 'index.js')) };
}

async function queueScene(t, { peers, password, printed } = {}) {
  const redis = await startRedis(t, { password });
  const installed = peers && consumer(t, peers);
  const Source =
    installed?.load('@autowright/fixwright/bullmq').BullMqFailureSource ?? BullMqFailureSource;
  const queue = new Queue('fixwright', { connection: redis.client }).on('error', () => {});
  printed ??= t.mock.method(console, 'error', () => {});
  redis.users.push(queue);
  const open = (lockDuration = LONG, more = {}) => {
    redis.users.push(new Source({ connection: redis.url, lockDuration, ...more }));
    return redis.users.at(-1);
  };
  return {
    redis,
    queue,
    open,
    said: () => printed.mock.calls.map((call) => call.arguments.at(-1)).join('\n'),
    result: async (id) => (await queue.getJob(id)).returnvalue,
    /** Runs `code` in a process of its own, with a `source`. */
    inChild: (code, lockDuration = SHORT) => {
      const options = JSON.stringify({ connection: redis.url, lockDuration });
      const script = `import { BullMqFailureSource } from '@autowright/fixwright/bullmq';
        const source = new BullMqFailureSource(${options});\n${code}`;
      const args = ['--input-type=module', '-e', script];
      return start(process.execPath, args, { cwd: installed?.folder ?? root });
    },
    /** Takes its lock from an active job, and puts it back as BullMQ's check for stalled jobs does. */
    stall: (id) =>
      redis.client
        .multi()
        .del(`${KEYS}:${id}:lock`)
        .lrem(`${KEYS}:active`, 1, id)
        .rpush(`${KEYS}:wait`, id)
        .exec(),
    /** The id of a job for each time that one was completed. */
    async completions() {
      const events = await redis.client.xrange(`${KEYS}:events`, '-', '+');
      return events.filter(([, fields]) => fields[1] === 'completed').map(([, it]) => it[3]);
    },
  };
}

for (const [version, peers] of Object.entries(PEERS)) {
  describe(`with BullMQ ${version}`, { skip }, () => {
    test('a failure is one job, which is held, put back and completed', async (t) => {
      const { queue, open, result } = await queueScene(t, { peers });
      const [source, other] = [open(), open()];
      assert.equal(await source.next(), null);
      const id = await source.enqueue(failureCase());
      assert.equal(await other.enqueue(failureCase()), id);
      assert.equal(await queue.getWaitingCount(), 1);

      assert.deepEqual(await source.next(), failureCase());
      await source.updateStatus('fc-1', 'processing');
      assert.equal(await other.next(), null);
      const notFound = { code: 'FIXWRIGHT_CASE_NOT_FOUND', message: /"fc-1"/ };
      await assert.rejects(other.updateStatus('fc-1', 'fixed'), notFound);
      await assert.rejects(source.updateStatus('fc-1', 'done'), /`status` must be/);
      await source.updateStatus('fc-1', 'pending');

      assert.equal((await other.next()).id, 'fc-1');
      await other.updateStatus('fc-1', 'fixed', summary('Done'));
      assert.deepEqual(await result(id), summary('Done'));
      await assert.rejects(other.updateStatus('fc-1', 'fixed'), notFound);
      await source.enqueue(failureCase());
      assert.equal(await source.next(), null);
    });

    test('a job that cannot be unpacked is failed and kept, and the others go on', async (t) => {
      const { queue, open, said } = await queueScene(t, { peers });
      const bad = [
        [{ to: 'someone' }, /holds no failure case/],
        [{ format: 99 }, /newer Fixwright/],
        [{ format: 1, case: { id: 'fc-0' } }, /Invalid failure case/],
      ];
      for (const [data, reason] of bad) {
        await queue.add('bad', data, { jobId: reason.source, attempts: 3 });
      }
      const source = open();
      await source.enqueue(failureCase());
      assert.equal((await source.next()).id, 'fc-1');
      assert.equal(await queue.getFailedCount(), bad.length);
      for (const [, reason] of bad) {
        assert.match((await queue.getJob(reason.source)).failedReason, reason);
        assert.match(said(), reason);
      }
    });

    test('two jobs with one case id take turns in a source', async (t) => {
      const { open, result } = await queueScene(t, { peers });
      const source = open();
      const later = failureCase({ timestamp: '2026-01-16T10:00:00.000Z' });
      const ids = [await source.enqueue(failureCase()), await source.enqueue(later)];
      await source.enqueue(failureCase({ id: 'fc-2' }));
      assert.deepEqual(await source.next(), failureCase());
      assert.equal((await source.next()).id, 'fc-2');
      await source.updateStatus('fc-1', 'fixed', summary('First'));
      assert.deepEqual(await source.next(), later);
      await source.updateStatus('fc-1', 'unfixable');
      assert.deepEqual(await Promise.all(ids.map(result)), [
        summary('First'),
        { failureCaseId: 'fc-1', status: 'unfixable' },
      ]);
    });

    test('a case whose lock was lost ends once, with the first outcome', async (t) => {
      const { open, stall, result, completions } = await queueScene(t, { peers });
      const [source, other] = [open(), open()];
      const lose = async (id) => {
        const jobId = await source.enqueue(failureCase({ id }));
        assert.equal((await source.next()).id, id);
        await stall(jobId);
        return jobId;
      };

      const waiting = await lose('waiting');
      await source.updateStatus('waiting', 'fixed', summary('First'));
      assert.equal(await other.next(), null);

      const taken = await lose('taken');
      assert.equal((await other.next()).id, 'taken');
      await source.updateStatus('taken', 'fixed', summary('First'));
      await other.updateStatus('taken', 'fixed', summary('Second'));

      const overtaken = await lose('overtaken');
      assert.equal((await other.next()).id, 'overtaken');
      await other.updateStatus('overtaken', 'fixed', summary('First'));
      await source.updateStatus('overtaken', 'fixed', summary('Second'));

      const returned = await lose('returned');
      assert.equal(await source.next(), null);
      await source.updateStatus('returned', 'fixed', summary('First'));

      const ids = [waiting, taken, overtaken, returned];
      assert.deepEqual(await completions(), ids);
      for (const id of ids) assert.deepEqual(await result(id), summary('First'));
    });

    test("a killed worker's case and cause come back, but not for ever", async (t) => {
      const { queue, open, inChild } = await queueScene(t, { peers });
      const source = open(SHORT);
      const id = await source.enqueue(failureCase());
      for (let deaths = 0; deaths < 4; deaths++) {
        const { child, ended } = inChild(`
          const pause = () => new Promise((resolve) => setTimeout(resolve, 25));
          setTimeout(() => process.exit(1), 120000);
          while (!(await source.claimCause('cause', 'fc-1'))) await pause();
          while (!(await source.next())) await pause();
          process.kill(process.pid, 'SIGKILL');`);
        const { all } = await ended;
        assert.equal(child.signalCode, 'SIGKILL', all);
      }
      await eventually(async () => {
        assert.equal(await source.next(), null);
        return queue.getFailedCount();
      });
      assert.match((await queue.getJob(id)).failedReason, /stalled/);
    });

    test('an outcome waits out a restart of Redis, in which the lock ran out', async (t) => {
      const { redis, open, said, result } = await queueScene(t, { peers });
      const source = open();
      const id = await source.enqueue(failureCase());
      await source.enqueue(failureCase({ id: 'fc-2' }));
      await source.next();
      await redis.client.del(`${KEYS}:${id}:lock`);
      await redis.kill();
      await eventually(() => said().includes('Lost the connection'));
      const told = source.updateStatus('fc-1', 'fixed', summary('Done'));
      await redis.start();
      await told;
      assert.deepEqual(await result(id), summary('Done'));
      assert.equal((await source.next()).id, 'fc-2');
      assert.doesNotMatch(said(), /Unhandled/);
    });

    test('close() ends waiting calls while Redis is down, and the process exits', async (t) => {
      const { redis, open, inChild } = await queueScene(t, { peers });
      await open().enqueue(failureCase());
      const running = inChild(`
        await source.next();
        console.error('holding');
        await new Promise((resolve) => process.stdin.on('end', resolve).resume());
        const told = source.updateStatus('fc-1', 'fixed').catch((error) => error.message);
        await source.close();
        console.log(await told);`);
      t.after(() => running.child.kill('SIGKILL'));
      await eventually(() => running.said.includes('holding'));
      await redis.kill();
      await eventually(() => running.said.includes('Lost the connection'));
      running.child.stdin.end();
      await eventually(() => running.child.exitCode !== null);
      const { code, stdout, stderr } = await running.ended;
      assert.equal(code, 0, stderr);
      assert.match(stdout, /is closed/);
      assert.doesNotMatch(stderr, /Unhandled|ECONNREFUSED/);
    });

    test('a move whose answer was lost, and which ran twice, counts once', async (t) => {
      const { redis, queue, open, result, completions } = await queueScene(t, { peers });
      const relay = await startRelay(t, redis);
      const source = open(LONG, { connection: relay.url });
      const loseAnswerTo = (key) => relay.loseAnswerTo(`${KEYS}:${key}`, { hangUp: true });
      await queue.add('bad', { to: 'someone' });
      const id = await source.enqueue(failureCase({}, { artifacts: { dom: '<p>Secret</p>' } }));

      loseAnswerTo('metrics:failed');
      assert.equal((await source.next()).id, 'fc-1');
      assert.equal(await queue.getFailedCount(), 1);
      loseAnswerTo('metrics:completed');
      await source.updateStatus('fc-1', 'fixed', summary('Done'));
      assert.deepEqual([await completions(), await result(id)], [[id], summary('Done')]);
      assert.deepEqual((await queue.getJob(id)).data.case, failureCase());
    });

    test('a failed connection names its cause and never the password', async (t) => {
      const { redis, open } = await queueScene(t, { peers, password: PASSWORD });
      const at = `127.0.0.1:${redis.port}`;
      for (const [connection, message] of [
        [`redis://:wr0ng-h0rse@${at}`, /WRONGPASS.*Check the user name and the password/],
        [`redis://${at}`, /NOAUTH.*Check the user name and the password/],
        [`${redis.url}/99`, /DB index is out of range/],
        [`redis://:wr0ng-h0rse@127.0.0.1:${await freePort()}`, /ECONNREFUSED.*Redis is running/],
      ]) {
        const error = await open(LONG, { connection })
          .ready()
          .catch((thrown) => thrown);
        assert(error instanceof Error, connection);
        assert.equal(error.code, 'FIXWRIGHT_SOURCE');
        assert.match(error.message, message);
        assert.doesNotMatch(inspect(error, { depth: 9 }), /wr0ng|c0rrect/);
      }
      await redis.kill();
      const source = open();
      await assert.rejects(source.next(), /Could not connect/);
      await redis.start();
      assert.equal(await source.next(), null);
    });
  });
}

// Each of these waits out the ten seconds after which a call gives up, so they run side by side.
describe('a Redis that is silent', { skip, concurrency: true, timeout: 300000 }, () => {
  let printed;
  before(() => (printed = mock.method(console, 'error', () => {})));
  after(() => printed.mock.restore());
  const silent = { code: 'FIXWRIGHT_SOURCE', message: /no answer.*Redis is running/ };

  for (const [version, peers] of Object.entries(PEERS)) {
    test(`a freeze loses and doubles no job, with BullMQ ${version}`, async (t) => {
      const { redis, queue, open, result, completions } = await queueScene(t, { peers, printed });
      const [source, taker, adder] = [open(), open(), open()];
      assert.equal(await taker.next(), null);
      await adder.ready();
      const id = await source.enqueue(failureCase());
      await source.next();
      for (const name of ['fc-2', 'fc-3']) await source.enqueue(failureCase({ id: name }));

      redis.freeze();
      const told = source.updateStatus('fc-1', 'fixed', summary('Done'));
      const claimed = source.claimCause('cause', 'fc-1');
      const late = failureCase({ id: 'fc-4' });
      const calls = [taker.next(), taker.next(), adder.enqueue(late), open().ready()];
      await Promise.all(calls.map((call) => assert.rejects(call, silent)));
      redis.thaw();

      await told;
      assert.equal(await claimed, true);
      assert.deepEqual([await completions(), await result(id)], [[id], summary('Done')]);
      await adder.enqueue(late);
      for (const name of ['fc-2', 'fc-3', 'fc-4']) assert.equal((await taker.next())?.id, name);
      assert.equal(await taker.next(), null);
      assert.equal(await queue.getActiveCount(), 3);
    });

    test(`a connection that stays silent is replaced, with BullMQ ${version}`, async (t) => {
      const { redis, queue, open } = await queueScene(t, { peers, printed });
      const relay = await startRelay(t, redis);
      const source = open(LONG, { connection: relay.url });
      for (const id of ['fc-1', 'fc-2']) await source.enqueue(failureCase({ id }));
      // Of what a source sends here, only the request for a job names this key.
      relay.loseAnswerTo(`${KEYS}:limiter`);
      const first = await source.next().catch((error) => {
        assert.match(error.message, silent.message);
        return source.next();
      });
      assert.equal(first?.id, 'fc-1');
      assert.equal(await queue.getActiveCount(), 1);
      assert.equal((await source.next())?.id, 'fc-2');
    });

    test(`a worker's silent second connection is given up, with BullMQ ${version}`, async (t) => {
      const { redis, open } = await queueScene(t, { peers, printed });
      const relay = await startRelay(t, redis);
      const source = open(LONG, { connection: relay.url });
      await source.enqueue(failureCase());
      relay.ignoreNextConnection();
      await assert.rejects(source.next(), silent);
      assert.equal((await source.next())?.id, 'fc-1');
    });

    test(`a worker keeps its case when all locks ran out, with BullMQ ${version}`, async (t) => {
      const { redis, queue, open } = await queueScene(t, { peers, printed });
      const lockDuration = 6000;
      const [source, other] = [open(), open(lockDuration)];
      const id = await source.enqueue(failureCase());
      await source.next();
      // The first worker's check for stalled jobs would hold off all others for a long time.
      await eventually(() => redis.client.del(`${KEYS}:stalled-check`));
      assert.equal(await other.next(), null);
      const isMarked = () => redis.client.sismember(`${KEYS}:stalled`, id);
      await eventually(async () => (await redis.client.pttl(`${KEYS}:stalled`)) > 0);
      await redis.client.pexpire(`${KEYS}:${id}:lock`, lockDuration);

      redis.freeze();
      await assert.rejects(other.next(), silent);
      await other.close();
      redis.thaw();
      // The other worker's last check for stalled jobs runs now, before any lock is renewed.
      await eventually(async () => (await isMarked()) || queue.getWaitingCount());
      assert.equal(await redis.client.exists(`${KEYS}:${id}:lock`), 0);
      assert.equal(await queue.getJobState(id), 'active');
    });

    test(`close() ends waiting calls and the process, with BullMQ ${version}`, async (t) => {
      const { redis, open, inChild } = await queueScene(t, { peers, printed });
      await open().enqueue(failureCase());
      const running = inChild(`
        await source.next();
        await source.claimCause('cause', 'fc-1');
        console.error('holding');
        await new Promise((resolve) => process.stdin.on('end', resolve).resume());
        const calls = [source.next(), source.releaseCause('cause', 'fc-1')];
        const ended = Promise.allSettled(calls);
        await source.close();
        for (const { reason } of await ended) console.log(reason.message);`);
      t.after(() => running.child.kill('SIGKILL'));
      await eventually(() => running.said.includes('holding'));
      redis.freeze();
      running.child.stdin.end();
      const { code, stdout, stderr } = await running.ended;
      assert.equal(code, 0, stderr);
      assert.match(stdout, /is closed.*\n.*is closed/);

      redis.thaw();
      const other = open(SHORT);
      assert.equal((await eventually(() => other.next())).id, 'fc-1');
    });
  }
});

test('a cause has one holder, and only that one releases it', { skip }, async (t) => {
  const { open } = await queueScene(t);
  const sources = [open(), open(), open()];
  const answers = await Promise.all(sources.map((it) => it.claimCause('cause', 'fc-1')));
  assert.deepEqual(answers.toSorted(), [false, false, true]);
  const [holder, other] = [true, false].map((it) => sources[answers.indexOf(it)]);
  assert.equal(await holder.claimCause('cause', 'fc-1'), true);
  assert.equal(await holder.claimCause('cause', 'fc-2'), false);
  assert.equal(await other.claimCause('another cause', 'fc-2'), true);
  await holder.releaseCause('cause', 'fc-2');
  await other.releaseCause('cause', 'fc-1');
  assert.equal(await other.claimCause('cause', 'fc-1'), false);
  await holder.releaseCause('cause', 'fc-1');
  assert.equal(await other.claimCause('cause', 'fc-1'), true);
});

test('locks and claims are renewed while they are held', { skip }, async (t) => {
  const { redis, open } = await queueScene(t);
  const source = open(SHORT);
  const id = await source.enqueue(failureCase());
  await source.next();
  await source.claimCause('cause', 'fc-1');
  for (const key of [`${KEYS}:${id}:lock`, `${KEYS}:cause:cause`]) {
    await eventually(() => redis.client.persist(key));
    await eventually(async () => (await redis.client.pttl(key)) > 0);
  }
  await source.releaseCause('cause', 'fc-1');
  assert.equal(await redis.client.exists(`${KEYS}:cause:cause`), 0);
});

test('close() gives back the cases and causes that are held', { skip }, async (t) => {
  const { open } = await queueScene(t);
  const [source, other] = [open(), open()];
  await source.enqueue(failureCase());
  await source.next();
  await source.claimCause('cause', 'fc-1');
  await Promise.all([source.close(), source.close()]);
  await assert.rejects(source.next(), { code: 'FIXWRIGHT_SOURCE', message: /is closed/ });
  assert.equal((await eventually(() => other.next())).id, 'fc-1');
  await eventually(() => other.claimCause('cause', 'fc-1'));
});

test('an outcome that Redis refuses is stored once it can be', { skip }, async (t) => {
  const { redis, open, result } = await queueScene(t);
  const source = open(SHORT);
  const id = await source.enqueue(failureCase());
  await source.next();
  await redis.client.config('SET', 'min-replicas-to-write', '1');
  await assert.rejects(source.updateStatus('fc-1', 'fixed', summary('Done')), {
    code: 'FIXWRIGHT_SOURCE',
    message: /NOREPLICAS.*writable/,
  });
  await redis.client.config('SET', 'min-replicas-to-write', '0');
  await eventually(async () => (await source.next()) === null && result(id));
  assert.deepEqual(await result(id), summary('Done'));
});

test('next() and enqueue() give up in a long outage, and work after it', { skip }, async (t) => {
  const { redis, open, said } = await queueScene(t);
  const source = open();
  await source.ready();
  await redis.kill();
  await eventually(() => said().includes('Lost the connection'));
  const down = { code: 'FIXWRIGHT_SOURCE', message: /Could not connect.*Redis is running/ };
  const calls = [source.next(), source.enqueue(failureCase({ id: 'fc-0' }))];
  await Promise.all(calls.map((call) => assert.rejects(call, down)));
  await redis.start();
  await eventually(() => said().includes('Reconnected'));
  await source.enqueue(failureCase());
  assert.equal((await source.next()).id, 'fc-1');
});

test('the connection is a URL, REDIS_URL, options or a client', { skip }, async (t) => {
  const { redis } = await queueScene(t, { password: PASSWORD });
  kit.setEnv(t, { REDIS_URL: redis.url });
  const options = { host: '127.0.0.1', port: redis.port, password: PASSWORD };
  for (const [index, connection] of [redis.url, undefined, options, redis.client].entries()) {
    await enqueue(failureCase({ id: `fc-${index}` }), { connection, queue: 'shop', prefix: 'ci' });
  }
  assert.equal(await redis.client.llen('ci:shop:wait'), 4);
});

test('artifacts travel with the case, within a limit, until it has ended', { skip }, async (t) => {
  const { redis, queue, open } = await queueScene(t);
  const baseDir = kit.tempFolder(t);
  const bytes = Buffer.from([0x50, 0x4b, 3, 4, 0xff, 0]);
  kit.writeFiles(baseDir, {
    'run/trace.zip': bytes,
    'run/page.html': '<p>Zahlung bestätigt</p>',
    'huge.zip': Buffer.alloc(25 << 20),
  });
  const options = { connection: redis.url, baseDir };
  const add = (artifacts) => enqueue(failureCase({}, { artifacts }), options);
  await assert.rejects(add({ trace: 'huge.zip' }), {
    code: 'FIXWRIGHT_INVALID_CASE',
    message: /32 MB.*`trace`/,
  });
  await assert.rejects(enqueue({ id: 'fc-1' }, options), { code: 'FIXWRIGHT_INVALID_CASE' });
  const id = await add({ trace: 'run/trace.zip', dom: 'run\\page.html' });

  const source = open();
  assert.deepEqual((await source.next()).failure.artifacts, {
    trace: bytes.toString('base64'),
    dom: '<p>Zahlung bestätigt</p>',
  });
  await source.updateStatus('fc-1', 'unfixable');
  assert.deepEqual((await queue.getJob(id)).data.case, failureCase());
});

test('a job of format 1 opens whole, and keeps its id', { skip }, async (t) => {
  const { queue, open } = await queueScene(t);
  const stored = fs.readFileSync(path.join(root, '__test__/fixtures/stored/job-1.json'));
  const { id, data } = JSON.parse(stored);
  await queue.add(data.case.id, data, { jobId: id });
  const source = open();
  assert.deepEqual(await source.next(), data.case);
  assert.equal(await source.enqueue(data.case), id);
});

test('a loop drains the queue, and puts back a case that has to wait', { skip }, async (t) => {
  const { queue, open, result } = await queueScene(t);
  const project = kit.makeProject(t, {
    'checkout.mjs': 'throw new Error("The total is wrong")',
    'offline.mjs': 'throw new Error("page.goto: net::ERR_CONNECTION_REFUSED")',
  });
  const source = open();
  const script = { name: 'Offline', path: 'offline.mjs' };
  const waits = await source.enqueue(failureCase({ id: 'fc-0', script }));
  const ends = await source.enqueue(failureCase());
  const [first, second, ...more] = await project.loop({}, source).runOnce();
  assert.deepEqual([first.verdict, more, project.errors()], ['environment', [], []]);
  assert.equal(await queue.getJobState(waits), 'waiting');
  assert.deepEqual(await result(ends), JSON.parse(JSON.stringify(second)));
});

test('wrong options and missing packages are named', async (t) => {
  const connection = `redis://127.0.0.1:${await freePort()}`;
  for (const [options, message] of [
    [connection, /must be an object/],
    [{ connection, name: 'shop' }, /no option `name`/],
    [{ connection, queue: 'a:b' }, /`queue`/],
    [{ connection, prefix: '' }, /`prefix`/],
    [{ connection, lockDuration: 15 }, /`lockDuration`/],
    [{ connection: { url: connection } }, /as a string/],
    [{ connection: { keyPrefix: 'ci' } }, /`keyPrefix`/],
    ...['', 'http://:s3cret@127.0.0.1', 'redis://:s3cret#@127.0.0.1', 'redis://me:1/s3cret@a'].map(
      (url) => [{ connection: url }, /^The Redis URL is not valid(?!.*s3cret)/],
    ),
  ]) {
    const expected = { code: 'FIXWRIGHT_INVALID_ARGUMENT', message };
    assert.throws(() => new BullMqFailureSource(options), expected);
  }
  for (const name of ['bullmq', 'ioredis']) {
    const { [name]: _, ...peers } = PEERS[6];
    const api = consumer(t, peers).load('@autowright/fixwright/bullmq');
    await assert.rejects(api.enqueue(failureCase(), { connection }), {
      code: 'FIXWRIGHT_SOURCE',
      message: new RegExp(`'${name}'.*npm install bullmq ioredis`),
    });
  }
});

test('the types compile in a strict project that has neither peer', async (t) => {
  const { folder } = consumer(t, {});
  const usage = `import { FixingLoop, type FailureCase } from '@autowright/fixwright';
    import { BullMqFailureSource, enqueue } from '@autowright/fixwright/bullmq';
    new FixingLoop({}, new BullMqFailureSource({ connection: { port: 1 }, lockDuration: 500 }));
    export const add = (it: FailureCase): Promise<string> => enqueue(it, { baseDir: '.' });
    // @ts-expect-error
    new BullMqFailureSource({ connection: 6379 });`;
  kit.writeFiles(folder, { 'usage.mts': usage, 'usage.cts': usage });
  const tsc = path.join(root, 'node_modules/typescript/bin/tsc');
  const args = [tsc, '--strict', '--noEmit', '--module', 'nodenext', 'usage.mts', 'usage.cts'];
  assert.deepEqual(await kit.runNode(args, { cwd: folder }), { code: 0, stdout: '', stderr: '' });
});

test('three workers, a kill and a restart give one PR for each cause', { skip }, async (t) => {
  const workers = [];
  // Registered first, so that the workers end before what they use does.
  t.after(async () => {
    for (const { child } of workers) child.kill('SIGTERM');
    await Promise.all(workers.map((it) => it.ended));
  });
  const { redis, queue, result, completions } = await queueScene(t, { password: PASSWORD });
  const site = await serveSite(t, {
    '/': '<button id="pay-button">Pay</button><button id="cancel-button">Cancel</button>',
  });
  // Only a repaired script gets as far as the gate, so a worker that waits there is mid-repair.
  const atGate = [];
  let isOpen = false;
  const gate = await serve(t, (_, response) => (isOpen ? response.end() : atGate.push(response)));
  const cases = { cart: 'pay', gift: 'pay', order: 'cancel', trial: 'cancel' };
  const files = {};
  for (const [name, step] of Object.entries(cases)) {
    files[`${step}.mjs`] = `export async function ${step}(page) {
  await page.click('#${step}-btn');
}\n`;
    const steps = `await ${step}(page);\nawait fetch('${gate}');`;
    files[`${name}.mjs`] =
      `import { ${step} } from './${step}.mjs';\n${kit.script(site.url, steps)}`;
  }
  const project = kit.makeProject(t, files);
  const github = await fakeGitHub(t, project.origin);
  project.commit({
    'fixwright.config.json': JSON.stringify({
      github: { ...github.config, token: null },
      validation: { command: 'node {script}', passes: 1, timeout: 600000 },
      fixing: { cooldownMs: 0 },
    }),
  });

  const hire = (name) => {
    const cwd = path.join(project.folder, name);
    project.git('clone', '--quiet', project.origin, cwd);
    project.git('-C', cwd, 'config', 'user.name', name);
    project.git('-C', cwd, 'config', 'user.email', `${name}@example.com`);
    fs.mkdirSync(path.join(cwd, 'node_modules'));
    const playwright = 'node_modules/playwright-core';
    fs.symlinkSync(path.join(root, playwright), path.join(cwd, playwright));
    const args = [BIN, 'watch', '--redis', redis.url, '--pr'];
    workers.push(start(process.execPath, args, { cwd, env: { GITHUB_TOKEN: TOKEN } }));
    return workers.at(-1);
  };
  const add = (id) =>
    enqueue(failureCase({ id, script: { name: id, path: `${id}.mjs` } }), {
      connection: redis.url,
    });
  const log = () => workers.map((it) => it.said).join('\n---\n');
  const reach = (look) =>
    eventually(look, 600000).catch((error) => assert.fail(`${error.message}\n${log()}`));

  const ids = [await add('cart')];
  const victim = hire('first');
  await reach(() => atGate.length === 1);
  for (const name of ['gift', 'order', 'trial']) ids.push(await add(name));
  const survivors = [hire('second'), hire('third')];
  await reach(() => survivors.some((it) => it.said.includes('working on gift.mjs')));
  assert.notDeepEqual(await redis.client.keys(`${KEYS}:cause:*`), []);
  victim.child.kill('SIGKILL');
  await victim.ended;
  atGate[0].end();

  await reach(() => atGate.length > 1);
  await redis.kill();
  await reach(() => survivors.every((it) => it.said.includes('Lost the connection')));
  isOpen = true;
  for (const response of atGate.slice(1)) response.end();
  await redis.start();
  await reach(async () => (await queue.getCompletedCount()) === ids.length);

  for (const { child } of survivors) child.kill('SIGTERM');
  for (const { code, all } of await Promise.all(survivors.map((it) => it.ended))) {
    assert.equal(code, 143, all);
    assert.doesNotMatch(all, /c0rrect|Unhandled/);
  }
  assert.deepEqual((await completions()).toSorted(), ids.toSorted());
  for (const id of ids) assert.match((await result(id)).verdict, /^(repaired|duplicate)$/, log());
  const changed = github.pulls.map(({ head }) =>
    project.git('-C', project.origin, 'diff', '--name-only', `main...${head}`).trim(),
  );
  assert.deepEqual(changed.toSorted(), ['cancel.mjs', 'pay.mjs'], log());
  assert.equal(github.requests.filter((it) => it === 'POST /pulls').length, 2, log());
});

test(
  'BullMQ 5: a source that is closed during a check for stalled jobs lets the process end',
  { skip },
  async (t) => {
    const { inChild } = await queueScene(t, { peers: PEERS[5] });
    const code = `const { Worker } = (await import('node:module')).createRequire(process.cwd() + '/')('bullmq');
    let endCheck;
    Worker.prototype.moveStalledJobsToWait = () => new Promise((resolve) => (endCheck = resolve));
    await source.next();
    await source.close();
    endCheck();
    setTimeout(() => process.exit(9), 20000).unref();`;
    const { code: exit, all } = await inChild(code, LONG).ended;
    assert.equal(exit, 0, all);
  },
);
