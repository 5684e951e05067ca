// What Fixwright can have done on the page of a test that is held. None of it is a step of the test.
'use strict';

const { currentTest } = require('./current-test.cjs');
const { locateElements, readPage } = require('./page-reader.cjs');
const { readEntries, stopTest } = require('./pages.cjs');
const { followRequestsFromNow, waitUntilQuiet } = require('./settling.cjs');
const { internally, now, within } = require('./unnoticed.cjs');

const READ_TIMEOUT_MS = 5000;

/** @type {WeakSet<object>} */
const followed = new WeakSet();
/**
 * The requests that have failed and the exceptions, since they were last read.
 * @type {object[]}
 */
const faults = [];

/** @param {any} context */
function followFaults(context) {
  if (followed.has(context)) return;
  followed.add(context);
  /**
   * @param {any} request
   * @param {number} status
   */
  const note = (request, status) =>
    faults.push({
      time: now(),
      _resourceType: request.resourceType(),
      request: { method: request.method(), url: request.url() },
      response: { status, _failureText: request.failure()?.errorText },
    });
  context.on('response', (/** @type {any} */ response) => {
    if (response.status() >= 400) note(response.request(), response.status());
  });
  context.on('requestfailed', (/** @type {any} */ request) => note(request, -1));
  context.on('weberror', (/** @type {any} */ thrown) => {
    const { message, stack } = thrown.error();
    faults.push({ time: now(), message, stack });
  });
}

/** @type {Record<string, (page: any, command: any) => Promise<unknown>>} */
const pageCommands = {
  async read(page) {
    await waitUntilQuiet(() => page);
    const nodes = await within(
      READ_TIMEOUT_MS,
      internally(page, () => page.evaluate(readPage)),
    );
    if (!nodes) throw new Error('The page does not answer.');
    return { url: page.url(), nodes, faults: faults.splice(0) };
  },

  storage: async (page) => (await readEntries(page)) ?? [],

  find: (page, { selector }) =>
    internally(page, () => page.locator(selector).evaluateAll(locateElements)),

  aria: (page, { selector, timeout }) =>
    internally(page, () => page.locator(selector).ariaSnapshot({ timeout })),

  /** It acts on the selector `on`, on a device such as `keyboard`, or else on the page itself. */
  async act(page, { on, device, method, values, timeout }) {
    followRequestsFromNow(page.context());
    const subject = on ? page.locator(on) : device ? page[device] : page;
    await internally(page, () => subject[method](...values, { timeout }));
  },

  liftTimeout: async () => currentTest()?.setTimeout(0),

  stop: async () => stopTest(),
};

module.exports = { followFaults, pageCommands };
