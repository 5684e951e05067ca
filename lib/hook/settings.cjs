// Holds each test of Playwright Test to the settings that Fixwright needs and that no flag can
// enforce. `test.use({ trace })` beats `--trace`, and `preserveOutput` would delete the trace.
'use strict';

/**
 * @param {any} test the `TestInfo` of a test that is about to start
 * @param {string} mode
 */
function enforceTrace(test, mode) {
  test.config.preserveOutput = 'always';
  const start = test._tracing?.startIfNeeded?.bind(test._tracing);
  if (!start) return;
  test._tracing.startIfNeeded = (/** @type {unknown} */ own) =>
    start({ ...(typeof own === 'object' && own), mode, snapshots: true });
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
  return { __esModule: true, ...globals, setCurrentTestInfo };
}

module.exports = { withTraceEnforced };
