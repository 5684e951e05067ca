// `@autowright/fixwright/reporter`: saves a failure case for each test that finally failed, and a
// baseline for each that passed with a trace.
'use strict';

const path = require('node:path');
const { describeRun } = require('./lib/test-report.js');

/** @import { FullConfig, Suite, TestCase, TestResult } from '@playwright/test/reporter' */

module.exports = class FixwrightReporter {
  #options;
  #savesFlaky;
  /** @type {[FullConfig, Suite] | undefined} */
  #run;
  /** Baselines are made one after the other, off the main thread, while the tests go on. */
  #recording = Promise.resolve(true);
  /**
   * The tests that wait for their baselines. They are saved together, since each save searches the project for secrets.
   * @type {TestCase[]}
   */
  #passed = [];
  /** @type {Promise<unknown> | undefined} */
  #redact;

  /** @param {import('./reporter.d.ts').Options} [options] */
  constructor(options) {
    this.#options = { outputDir: options?.outputDir, baseline: options?.baseline ?? true };
    this.#savesFlaky = Boolean(options?.flaky);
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

  /**
   * @param {TestCase} test
   * @param {TestResult} result
   */
  onTestEnd(test, { status, attachments }) {
    if (
      this.#options.baseline &&
      status === 'passed' &&
      attachments.some((it) => it.name === 'trace')
    ) {
      this.#passed.push(test);
      this.#recording = this.#recording.then((works) => {
        const tests = this.#passed.splice(0);
        return works && (tests.length === 0 || this.#save(tests, 'baseline'));
      });
    }
  }

  async onEnd() {
    await this.#recording;
    const outcomes = this.#savesFlaky ? ['unexpected', 'flaky'] : ['unexpected'];
    const failed = this.#run?.[1].allTests().filter((test) => outcomes.includes(test.outcome()));
    if (failed?.length) await this.#save(failed, 'failure case');
  }

  /** The core reads a config in JSON itself. */
  async #readRedact() {
    const own = this.#run?.[0].configFile;
    const file = require('./lib/native.js').findConfig(own ? path.dirname(own) : process.cwd());
    if (!file || file.endsWith('.json')) return undefined;
    return (await require('./lib/config-file.js').loadConfig(file))?.redact;
  }

  /**
   * Only this loads the addon. What goes wrong is printed, and cannot change the result of the run.
   * @param {TestCase[]} tests
   * @param {string} what
   */
  async #save(tests, what) {
    const { print } = require('./lib/emitter.js');
    try {
      const redact = what === 'baseline' ? await (this.#redact ??= this.#readRedact()) : undefined;
      const lines = await require('./lib/native.js').saveRun(
        JSON.stringify(describeRun(this.#run?.[0], tests)),
        require('./lib/convert.js').toJson(
          { ...this.#options, redact, flaky: what === 'failure case' },
          'FIXWRIGHT_INVALID_CONFIG',
          'config',
        ),
        require('./lib/host.js').describeHost(),
      );
      JSON.parse(lines).forEach((/** @type {string} */ line) => print(line));
      return true;
    } catch (thrown) {
      print(`No ${what} was saved. ${require('./lib/convert.js').fromNativeError(thrown).message}`);
      return false;
    }
  }
};
