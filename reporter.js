// `@autowright/fixwright/reporter`: saves a failure case for each test that finally failed.
'use strict';

const { describeRun } = require('./lib/test-report.js');

/** @import { FullConfig, Suite } from '@playwright/test/reporter' */

module.exports = class FixwrightReporter {
  #options;
  /** @type {[FullConfig, Suite] | undefined} */
  #run;

  /** @param {import('./reporter.d.ts').Options} [options] */
  constructor(options) {
    this.#options = { outputDir: options?.outputDir };
  }

  printsToStdio() {
    return false;
  }

  /**
   * @param {FullConfig} config
   * @param {Suite} suite
   */
  onBegin(config, suite) {
    this.#run = [config, suite];
  }

  /** Whatever goes wrong here is only printed, so that it cannot change the result of the run. */
  async onEnd() {
    if (!this.#run) return;
    const [config, suite] = this.#run;
    const { print } = require('./lib/emitter.js');
    const { fromNativeError } = require('./lib/convert.js');
    try {
      const tests = suite.allTests().filter((test) => test.outcome() === 'unexpected');
      // A green run does not even load the addon.
      if (tests.length === 0) return;
      const { describeHost } = require('./lib/host.js');
      const lines = await require('./lib/native.js').saveRun(
        JSON.stringify(describeRun(config, tests)),
        JSON.stringify(this.#options),
        describeHost(),
      );
      JSON.parse(lines).forEach((/** @type {string} */ line) => print(line));
    } catch (thrown) {
      print(`No failure case was saved. ${fromNativeError(thrown).message}`);
    }
  }
};
