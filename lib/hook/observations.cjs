// Writes what the hook observes to a file beside the trace, for src/evidence/observations.rs. The
// file holds secrets. It lies in the run's folder, which Fixwright deletes.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { currentTest } = require('./current-test.cjs');

/** @typedef {'noHook' | 'otherBrowser' | 'openPage' | 'workerSocket' | 'directConnection'} Hole */

const FILE = 'fixwright-observations.jsonl';
const scriptFolder = process.env.FIXWRIGHT_TRACE_DIR;

/** @type {Set<string>} */
const recordedOnce = new Set();

const currentFolder = () => scriptFolder ?? currentTest()?.outputDir;

/**
 * Writes at once, since the process may exit at any moment.
 * @param {{ type: string, [field: string]: unknown }} observation
 */
function record(observation) {
  const folder = currentFolder();
  if (!folder) return;
  try {
    fs.mkdirSync(folder, { recursive: true });
    fs.appendFileSync(path.join(folder, FILE), `${JSON.stringify(observation)}\n`, { mode: 0o600 });
  } catch {
    // A full disk must not change how the test ends.
  }
}

/**
 * Records an observation unless the running test has it already.
 * @param {{ type: 'watched' } | { type: 'hole', hole: Hole }} observation
 */
function recordOnce(observation) {
  const key = JSON.stringify([currentFolder(), observation]);
  if (recordedOnce.has(key)) return;
  recordedOnce.add(key);
  record(observation);
}

module.exports = { record, recordOnce };
