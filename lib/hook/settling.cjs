// Waits until the last action of a test has had its effect.
'use strict';

const { setTimeout: sleep } = require('node:timers/promises');
const { isChanging } = require('./page-script.cjs');
const { internally, now, within } = require('./unnoticed.cjs');

const QUIET_MS = 100;
const POLL_MS = 50;
const LONGEST_WAIT_MS = 1000;

/** @type {WeakSet<object>} */
const followed = new WeakSet();
/** The requests that began after the last action, and have not ended. */
const inFlight = new Set();
let lastTraffic = 0;

/**
 * Call this before each action. Requests are followed only from a context's first action on, so that
 * the hundreds of modules of a page's first load cost nothing.
 * @param {any} context
 */
function followRequestsFromNow(context) {
  inFlight.clear();
  if (followed.has(context)) return;
  followed.add(context);
  /** @param {any} request */
  const onEnd = (request) => {
    if (inFlight.delete(request)) lastTraffic = now();
  };
  context.on('request', (/** @type {any} */ request) => {
    // An event stream never ends.
    if (request.resourceType() !== 'eventsource') inFlight.add(request);
  });
  context.on('requestfinished', onEnd).on('requestfailed', onEnd);
}

/**
 * Returns true when no request is in flight and the page has not changed for a moment, and false
 * when time is up.
 * @param {() => any} currentPage is asked each time, since a popup may open meanwhile
 */
async function waitUntilQuiet(currentPage) {
  const deadline = now() + LONGEST_WAIT_MS;
  let lastChange = now();
  while (now() < deadline && !currentPage().isClosed()) {
    const [page, askedAt] = [currentPage(), now()];
    const probe = internally(page, () => page.evaluate(isChanging));
    // A page that is navigating gives no answer.
    const hasChanged = (await within(deadline - askedAt, probe)) ?? true;
    if (hasChanged || inFlight.size > 0) lastChange = askedAt;
    const timeLeft = Math.max(lastChange, lastTraffic) + QUIET_MS - now();
    if (timeLeft <= 0 && !hasChanged) return true;
    await sleep(Math.max(1, Math.min(POLL_MS, timeLeft)));
  }
  return false;
}

module.exports = { followRequestsFromNow, waitUntilQuiet };
