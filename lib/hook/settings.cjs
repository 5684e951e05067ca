// Holds each test of Playwright Test to the settings that Fixwright needs and that no flag can
// enforce. `test.use({ trace })` beats `--trace`, and `preserveOutput` would delete the trace.
'use strict';

const path = require('node:path');

/**
 * @param {any} test the `TestInfo` of a test that is about to start
 * @param {string} mode
 */
function enforceTrace(test, mode) {
  test.config.preserveOutput = 'always';
  const start = test._tracing?.startIfNeeded?.bind(test._tracing);
  if (!start) return;
  const screenshots = Boolean(process.env.FIXWRIGHT_TRACE_PICTURES);
  // Nobody but Fixwright reads this trace, so it holds nothing for Playwright's viewer.
  const options = { mode, snapshots: true, screenshots, sources: false, attachments: false };
  test._tracing.startIfNeeded = () => start(options);
}

/**
 * Returns what is to stand in for the module in which Playwright Test keeps the running test.
 * @param {any} globals
 */
function withTraceEnforced(globals) {
  const mode = process.env.FIXWRIGHT_TRACE_MODE;
  if (!mode || typeof globals.setCurrentTestInfo !== 'function') return globals;
  /** @param {unknown} test */
  const setCurrentTestInfo = (test) => {
    if (test) enforceTrace(test, mode);
    globals.setCurrentTestInfo(test);
  };
  return { __esModule: true, ...globals, setCurrentTestInfo, ...withSourceMaps(globals) };
}

/**
 * A worker keeps no source map of a file that it is the first to load, such as a step definition,
 * so the trace would have the wrong lines. That is because workers share one cache. This gives the
 * worker a cache of its own, and has it write there while a test runs.
 * @param {any} globals
 */
function withSourceMaps(globals) {
  if (!process.send) return {};
  const folder = String(process.env.FIXWRIGHT_RUN_DIR);
  process.env.PWTEST_CACHE_DIR = path.join(folder, `compiled-${process.pid}`);
  return { isWorkerProcess: () => globals.isWorkerProcess() && !globals.currentTestInfo() };
}

module.exports = { withTraceEnforced };
