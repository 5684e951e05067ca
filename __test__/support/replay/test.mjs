// `test` is for a test of what the core makes of its runs. Its runs of Playwright are replayed from
// __test__/fixtures/runs/, and all else is real. `liveTest` is for one that needs the browser itself.
// docs/architecture.md says when a recording is used, and how to renew it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { after, test as liveTest } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { root, writeFiles } from '../../../scripts/shared.mjs';
import { setEnv, usedFolders } from '../project.mjs';
import { usedPorts } from '../server.mjs';
import { play } from './player.mjs';
import { record } from './recorder.mjs';
import { Run } from './run.mjs';

export { liveTest };

/** It is `record`, `live`, or nothing. scripts/test.mjs sets it. */
const MODE = process.env.REPLAY_MODE;
const TEST_FILE = path.relative(root, process.argv[1]);
const FILE = `__test__/fixtures/runs/${path.basename(TEST_FILE, '.test.mjs')}.json.br`;
const RENEW = `If the change is meant, run \`node scripts/test.mjs --record ${TEST_FILE}\`.`;
const STAND_IN = path.join(root, '__test__/support/replay/stand-in.cjs');

/** The recordings of each test, by its title. */
const saved = fs.existsSync(path.join(root, FILE))
  ? JSON.parse(brotliDecompressSync(fs.readFileSync(path.join(root, FILE))))
  : {};
const titles = [];

if (MODE === 'record') {
  after(() => {
    const current = titles.filter((it) => saved[it]?.length).map((it) => [it, saved[it]]);
    const params = { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 };
    const packed = brotliCompressSync(JSON.stringify(Object.fromEntries(current)), { params });
    writeFiles(root, { [FILE]: packed });
  });
}

/**
 * Runs `body`, and hands each run that Fixwright starts to `make`. That returns the run's recording, or
 * nothing to let it start for real.
 */
async function withRuns(t, body, make) {
  const [firstFolder, firstPort] = [usedFolders.length, usedPorts.length];
  const problems = [];
  const server = http.createServer(async (request, response) => {
    const ended = new AbortController();
    response.on('close', () => ended.abort());
    try {
      const taken = { folders: usedFolders.slice(firstFolder), ports: usedPorts.slice(firstPort) };
      const run = new Run(await json(request), taken);
      const recording = await make(run, ended.signal);
      response.end(JSON.stringify(recording ? run.reveal(recording.ending) : null));
    } catch (error) {
      problems.push(error);
      response.end(JSON.stringify({ output: [], code: 1 }));
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  t.after(() => server.close());
  setEnv(t, {
    REPLAY_PORT: server.address().port,
    NODE_OPTIONS: `--require=${JSON.stringify(STAND_IN)} ${process.env.NODE_OPTIONS ?? ''}`,
  });
  // A run that went wrong is the cause of whatever the test has found afterwards.
  await body(t).catch((error) => problems.push(error));
  if (problems.length > 0) throw problems[0];
}

async function recordTest(t, body) {
  const recordings = [];
  let running = 0;
  await withRuns(t, body, async (run, signal) => {
    assert.equal(running++, 0, 'Runs that overlap cannot be replayed. Use `liveTest`.');
    const recording = await record(run, signal).finally(() => running--);
    recordings.push(recording);
    return recording;
  });
  saved[t.name] = recordings;
}

async function replayTest(t, body) {
  const unused = new Set(saved[t.name]);
  let misses = 0;
  await withRuns(t, body, async (run) => {
    const inputs = run.inputs();
    const recording = [...unused].find((it) => isDeepStrictEqual(it.inputs, inputs));
    if (!unused.delete(recording)) {
      misses++;
      return undefined;
    }
    await play(run, recording).catch((cause) => {
      throw new Error(`A run does not go as it was recorded. ${RENEW}`, { cause });
    });
    return recording;
  });
  if (misses > 0) t.diagnostic(`Runs with no recording, which were made live: ${misses}. ${RENEW}`);
}

export function test(title, body) {
  if (MODE === 'live') return liveTest(title, body);
  titles.push(title);
  return liveTest(title, (t) => (MODE === 'record' ? recordTest : replayTest)(t, body));
}
