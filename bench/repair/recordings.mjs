// Packs the runs that recorder.cjs has copied into the recordings that `cargo test` replays
// (src/replay/). Only what Fixwright reads is kept, and no path of this machine.
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { strFromU8, unzipSync } from 'fflate';
import { root } from '../../scripts/shared.mjs';
import { filesOf } from './files.mjs';

/**
 * @import { Judged } from './judge.mjs'
 * @typedef {{ edited: Record<string, string> }} Run
 */

const FOLDER = path.join(root, '__test__/fixtures/recordings');
const OBSERVATIONS = 'fixwright-observations.jsonl';
const HEADERS = new Set(['accept', 'sec-fetch-dest', 'content-type', 'location']);
// prettier-ignore
const UNREAD = new Set([
  'timings', 'cache', 'cookies', 'queryString', 'httpVersion', 'headersSize', 'bodySize', 'serverIPAddress',
  '_serverPort', '_securityDetails', '_transferSize', 'startedDateTime', 'collectionTime', 'resourceOverrides',
  'point', 'box', 'stepId', 'parentId', 'title', 'platform', 'doctype',
]);

/** @param {string} file */
const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '');

/** @param {string} text */
const linesOf = (text) => text.split('\n').filter(Boolean);

/**
 * @param {string} key
 * @param {any} value
 */
function withoutUnread(key, value) {
  if (UNREAD.has(key)) return undefined;
  if (key === 'headers' && Array.isArray(value))
    return value.filter((it) => HEADERS.has(it.name.toLowerCase()));
  return value;
}

/**
 * Returns the parts of a trace that Fixwright reads.
 * @param {string} file
 */
function partsOf(file) {
  const zip = unzipSync(fs.readFileSync(file));
  /** @type {Record<string, string>} */
  const parts = {};
  for (const [name, bytes] of Object.entries(zip)) {
    if (name.endsWith('.stacks') || name.endsWith('.css')) parts[name] = strFromU8(bytes);
    if (name === 'test.trace' || !/\.(trace|network)$/.test(name)) continue;
    const events = linesOf(strFromU8(bytes))
      .map((line) => JSON.parse(line))
      .filter((it) => it.type !== 'screencast-frame');
    // A page may have an attribute of any name, so its markup is kept whole.
    const slim = (/** @type {any} */ event) =>
      JSON.stringify(event, event.type === 'frame-snapshot' ? undefined : withoutUnread);
    parts[name] = events.map(slim).join('\n');
    for (const { snapshot } of events) {
      const { _file: body } = snapshot?.response?.content ?? {};
      if (snapshot?.request?.method !== 'GET' && zip[body]) parts[body] = strFromU8(zip[body]);
    }
  }
  return parts;
}

/**
 * Returns the runs of each case, in order.
 * @param {string} archive
 */
function runsIn(archive) {
  /** @type {Map<string, Run[]>} */
  const runs = new Map();
  for (const name of fs.readdirSync(archive).toSorted()) {
    const copy = path.join(archive, name);
    const { root: workspace, folder, edited } = JSON.parse(read(path.join(copy, 'run.json')));
    for (const test of JSON.parse(read(path.join(copy, 'report.json'))).tests) {
      const [result] = test.results;
      const trace = result.attachments
        .find((/** @type {any} */ it) => it.name === 'trace')
        .path.replace(folder, copy);
      result.attachments = [{ name: 'trace', path: '<run>/trace.zip' }];
      const run = {
        edited,
        test,
        trace: partsOf(trace),
        observations: read(path.join(path.dirname(trace), OBSERVATIONS)),
        // The first line is the gate's token.
        questions: linesOf(read(path.join(copy, 'questions'))).slice(1),
        answers: linesOf(read(path.join(copy, 'answers'))),
      };
      const packages = path.dirname(fs.realpathSync(path.join(root, 'node_modules')));
      const text = JSON.stringify(run)
        .replaceAll(workspace, '<root>')
        .replaceAll(packages, '')
        .replaceAll(root, '');
      runs.set(test.project, [...(runs.get(test.project) ?? []), JSON.parse(text)]);
    }
  }
  return runs;
}

/**
 * Replaces the recordings of the judged cases, and keeps those of the others.
 * @param {string} archive holds the runs of one suite
 * @param {Judged[]} judged
 * @param {boolean} hasBaseline whether each case's first run is the one that `record` made
 * @param {(judged: Judged) => string} groupOf
 */
export function saveRecordings(archive, judged, hasBaseline, groupOf) {
  const runs = runsIn(archive);
  fs.mkdirSync(FOLDER, { recursive: true });
  for (const group of new Set(judged.map(groupOf))) {
    const file = path.join(FOLDER, `${group}.json.gz`);
    const cases = fs.existsSync(file)
      ? JSON.parse(gunzipSync(fs.readFileSync(file)).toString())
      : {};
    for (const { it, summary } of judged.filter((one) => groupOf(one) === group)) {
      const own = runs.get(it.name) ?? [];
      const { verdict, assurance, changes = [], suggestions = [] } = summary;
      cases[`${it.name}, ${hasBaseline ? 'with' : 'without'} a baseline`] = {
        name: it.name,
        files: filesOf(it),
        passing: hasBaseline ? own.shift() : undefined,
        runs: own,
        outcome: {
          verdict,
          assurance,
          changes: changes.map((change) => change.fixedCode),
          suggestions: suggestions.map((change) => change.fixedCode),
        },
      };
    }
    const sorted = Object.entries(cases).toSorted(([a], [b]) => (a < b ? -1 : 1));
    fs.writeFileSync(file, gzipSync(JSON.stringify(Object.fromEntries(sorted)), { level: 9 }));
  }
}
