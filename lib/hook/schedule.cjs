// Slows a run down as src/race/ decides: it holds requests and responses back, throttles the page,
// and lets the test pause after its actions.
'use strict';

const { setTimeout: sleep } = require('node:timers/promises');
const { askAboutRequest } = require('./gate.cjs');
const { currentUrl } = require('./pages.cjs');
const { ignore, internally, now } = require('./unnoticed.cjs');

/** @import { Session } from './devtools.cjs' */

/** @type {{ slowdown: number, pauseMs: number } | undefined} */
const pace = process.env.FIXWRIGHT_PACE ? JSON.parse(process.env.FIXWRIGHT_PACE) : undefined;
const isScheduled = pace !== undefined;
const SCHEDULED_TYPES = new Set(['XHR', 'Fetch', 'Script', 'Document']);

/**
 * For each request that is on its way, a function that tells how long its response is to be held.
 * @type {Map<string, () => number>}
 */
const responseDelays = new Map();

/**
 * For the id of each step that has not been answered, whether it is an action.
 * @type {Map<number | string, boolean>}
 */
const openSteps = new Map();

/** @type {WeakSet<object>} */
const throttled = new WeakSet();

const wait = (/** @type {number} */ milliseconds) => sleep(milliseconds, undefined, { ref: false });

/**
 * Lets a paused request go on as the schedule says. One that is never to be answered stays paused.
 * @param {Session} session
 * @param {any} event
 */
async function continueOnSchedule(session, { requestId, request, resourceType }) {
  if (!isScheduled || !SCHEDULED_TYPES.has(resourceType)) {
    return session.send('Fetch.continueRequest', { requestId });
  }
  const type = Object.keys(request.headers).find((name) => name.toLowerCase() === 'content-type');
  const described = {
    method: request.method,
    url: request.url,
    contentType: type ? request.headers[type] : '',
    body: Buffer.from(request.postData ?? '').toString('base64'),
    pageUrl: currentUrl(),
    time: now(),
  };
  const treatment = await askAboutRequest(described, resourceType);
  if (treatment?.type === 'never') return undefined;
  if (treatment?.type === 'error') {
    return session.send('Fetch.fulfillRequest', { requestId, responseCode: 500 });
  }
  if (treatment?.type === 'delayRequest') await wait(treatment.milliseconds);
  if (treatment?.type === 'delayResponse') {
    responseDelays.set(requestId, () => treatment.milliseconds);
  } else if (treatment?.type === 'respondAfter') {
    responseDelays.set(requestId, () =>
      Math.max(0, described.time + treatment.milliseconds - now()),
    );
  }
  const interceptResponse = responseDelays.has(requestId);
  return session.send('Fetch.continueRequest', { requestId, interceptResponse });
}

/**
 * Returns whether `event` is about a response that is held.
 * @param {Session} session
 * @param {any} event
 */
function holdResponse(session, { requestId }) {
  const delay = responseDelays.get(requestId);
  if (!delay) return false;
  responseDelays.delete(requestId);
  wait(delay())
    .then(() => session.send('Fetch.continueRequest', { requestId }))
    .catch(ignore);
  return true;
}

/**
 * Slows the page's scripts and its animations.
 * @param {any} page
 */
async function throttle(page) {
  if (!pace || pace.slowdown <= 1 || throttled.has(page)) return;
  throttled.add(page);
  await internally(page, async () => {
    const session = await page.context().newCDPSession(page);
    await session.send('Emulation.setCPUThrottlingRate', { rate: pace.slowdown });
    await session.send('Animation.setPlaybackRate', { playbackRate: 1 / pace.slowdown });
  }).catch(ignore);
}

/**
 * @param {number | string} id
 * @param {boolean} isAction
 */
function noteStep(id, isAction) {
  if (isScheduled) openSteps.set(id, isAction);
}

/**
 * Notes the answer to a call, and returns the pause that comes before it, if there is one. A busy
 * machine lets time pass between two lines of a test.
 * @param {number | string} id
 */
function pauseBeforeAnswer(id) {
  const isAction = openSteps.get(id);
  openSteps.delete(id);
  return isAction && pace?.pauseMs ? sleep(pace.pauseMs) : undefined;
}

/** A step that the test has not awaited must not be saved by our own wait at the end of the test. */
const hasOpenSteps = () => openSteps.size > 0;

module.exports = {
  continueOnSchedule,
  hasOpenSteps,
  holdResponse,
  isScheduled,
  noteStep,
  pauseBeforeAnswer,
  throttle,
};
