// Knows which test of Playwright Test is running. In a script there is none.
'use strict';

/** @import { TestInfo } from '@playwright/test' */

/** @type {{ currentTestInfo(): TestInfo | null }[]} */
const runners = [];

/** @param {any} globals the module in which Playwright Test keeps the running test */
function followTests(globals) {
  if (typeof globals.currentTestInfo === 'function') runners.push(globals);
}

function currentTest() {
  return runners.map((it) => it.currentTestInfo()).find(Boolean) ?? null;
}

/** Returns what `Test::key` in src/runner/playwright/report.rs returns. */
function currentTestKey() {
  const test = currentTest();
  return test && JSON.stringify([test.titlePath.slice(1), test.project.name]);
}

module.exports = { currentTest, currentTestKey, followTests };
