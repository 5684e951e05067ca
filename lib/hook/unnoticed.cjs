// Lets the hook use Playwright without the test noticing.
'use strict';

const { AsyncLocalStorage } = require('node:async_hooks');
const { clearTimeout, setTimeout } = require('node:timers');

const outsideTheTest = AsyncLocalStorage.snapshot();

/** The test may replace `Date` later. */
const now = Date.now;

const ignore = () => {};

/**
 * Runs `action` as an internal call, which is no step of the test and is not traced.
 * @template T
 * @param {any} owner any object of Playwright's
 * @param {() => T | Promise<T>} action
 * @returns {Promise<T>}
 */
function internally(owner, action) {
  // Older releases take a flag here, and this object counts as true.
  return outsideTheTest(() => owner._wrapApiCall(action, { internal: true }));
}

/**
 * Returns the result of `work`, or undefined if it fails or takes too long. A page that is stuck or
 * shows a dialog does not answer, and that must not stall the test.
 * @template T
 * @param {number} milliseconds
 * @param {Promise<T>} work
 * @returns {Promise<T | undefined>}
 */
function within(milliseconds, work) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds, undefined);
    work.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(timer));
  });
}

module.exports = { ignore, internally, now, within };
