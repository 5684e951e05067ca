// Fixwright loads this file into every process of a run, through NODE_OPTIONS. It waits for the
// process to load Playwright, and then attaches the hook in `hook/`, which observes the run and holds
// its writes. Playwright Test records its own trace, and a script gets one from the hook.
'use strict';

const Module = require('node:module');

const PLAYWRIGHT_ENTRY = /[\\/]playwright[^\\/]*[\\/]index\.js$/;
const TEST_GLOBALS = /[\\/]playwright[^\\/]*[\\/]lib[\\/](common[\\/])?globals\.js$/;

/** @param {string | undefined} traceFolder is set for a script, and not for Playwright Test */
function attachOnLoad(traceFolder) {
  const { followTests } = require('./hook/current-test.cjs');
  const { withTraceEnforced } = require('./hook/settings.cjs');
  const { tracePlaywright } = require('./hook/tracing.cjs');
  const { watchPlaywright } = require('./hook/watch.cjs');

  // Playwright's ES module entry imports its CommonJS one, so both kinds of script come by here.
  const prototype = /** @type {any} */ (Module.prototype);
  const load = prototype.load;
  prototype.load = function (/** @type {string} */ file) {
    const result = load.call(this, file);
    try {
      if (!traceFolder && TEST_GLOBALS.test(file)) {
        followTests(this.exports);
        this.exports = withTraceEnforced(this.exports);
      }
      if (PLAYWRIGHT_ENTRY.test(file) && typeof this.exports?.chromium?.launch === 'function') {
        if (traceFolder) tracePlaywright(this.exports, traceFolder);
        watchPlaywright(this.exports);
      }
    } catch {
      // The script runs unobserved, which Fixwright can tell from the missing observations.
    }
    return result;
  };
}

const { FIXWRIGHT_TRACE_DIR, FIXWRIGHT_RUN_DIR } = process.env;
if (FIXWRIGHT_TRACE_DIR || FIXWRIGHT_RUN_DIR) {
  require('./hook/owner.cjs').exitWithOwner();
  // Older releases of Playwright write the call sites of a live trace only when this is set.
  if (FIXWRIGHT_TRACE_DIR) process.env.PW_LIVE_TRACE_STACKS = '1';
  attachOnLoad(FIXWRIGHT_TRACE_DIR);
}
