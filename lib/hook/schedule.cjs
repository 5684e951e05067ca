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
const SCHEDULED_TYPES = new Set(['XHR', 'Fetch', 'Script']);

/**
 * For each request that is on its way, how long its response is to be held.
 * @type {Map<string, number>}
 */
const responseDelays = new Map();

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
  const treatment = await askAboutRequest(described, resourceType === 'Script');
  if (treatment?.type === 'never') return undefined;
  if (treatment?.type === 'error') {
    return session.send('Fetch.fulfillRequest', { requestId, responseCode: 500 });
  }
  if (treatment?.type === 'delayRequest') await wait(treatment.milliseconds);
  const interceptResponse = treatment?.type === 'delayResponse';
  if (interceptResponse) responseDelays.set(requestId, treatment.milliseconds);
  return session.send('Fetch.continueRequest', { requestId, interceptResponse });
}

/**
 * Returns whether `event` is about a response that is held.
 * @param {Session} session
 * @param {any} event
 */
function holdResponse(session, { requestId }) {
  const milliseconds = responseDelays.get(requestId);
  if (milliseconds === undefined) return false;
  responseDelays.delete(requestId);
  wait(milliseconds)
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

/** A busy machine lets time pass between two lines of a test. */
const pauseAfterAction = () => (pace?.pauseMs ? sleep(pace.pauseMs) : undefined);

module.exports = { continueOnSchedule, holdResponse, isScheduled, pauseAfterAction, throttle };
