// What a Playwright reporter is shown, as the plain data that src/runner/playwright/report.rs reads.
'use strict';

/** @import { FullConfig, Suite, TestCase, TestError, TestStep } from '@playwright/test/reporter' */

/** @param {TestError} error */
const textOf = (error) => error.stack || error.message || String(error.value);

/**
 * The title of the innermost `test.step` that failed, or was cut off.
 * @param {TestStep[]} steps
 * @returns {string | undefined}
 */
function failedStep(steps) {
  const step = steps.find((it) => it.error || it.duration < 0);
  if (!step) return undefined;
  return failedStep(step.steps) ?? (step.category === 'test.step' ? step.title : undefined);
}

/** @param {TestCase} test */
function describeTest(test) {
  /** @type {Suite[]} */
  const suites = [];
  for (let it = /** @type {Suite | undefined} */ (test.parent); it; it = it.parent) {
    suites.unshift(it);
  }
  // A reporter is not told of serial mode in public.
  const serial = suites.find((it) => Reflect.get(it, '_parallelMode') === 'serial');
  return {
    // Not the test's own location: a helper in another file may declare it.
    file: suites.find((it) => it.type === 'file')?.location?.file ?? test.location.file,
    line: test.location.line,
    titlePath: test.titlePath().slice(3),
    project: test.parent.project()?.name ?? '',
    tags: test.tags,
    group: serial && JSON.stringify([serial.titlePath(), serial.location]),
    outcome: test.outcome(),
    expectedStatus: test.expectedStatus,
    results: test.results.map((result) => ({
      status: result.status,
      duration: result.duration,
      errors: result.errors.map(textOf),
      step: failedStep(result.steps),
      attachments: result.attachments.map(({ name, path }) => ({ name, path })),
    })),
  };
}

/**
 * @param {FullConfig | undefined} config
 * @param {TestCase[]} tests
 * @param {TestError[]} [errors] those outside any test
 */
function describeRun(config, tests, errors = []) {
  return {
    configFile: config?.configFile || undefined,
    errors: errors.map(textOf),
    tests: tests.map(describeTest),
  };
}

/**
 * Returns what `Test::key` in src/runner/playwright/report.rs returns.
 * @param {{ titlePath: string[], project: string }} test
 */
const keyOf = ({ titlePath, project }) => JSON.stringify([titlePath, project]);

module.exports = { describeRun, describeTest, keyOf };
