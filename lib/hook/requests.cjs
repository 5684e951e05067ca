// Holds the HTTP requests that may change something, in two places.
//
// The browser pauses them just before the network. That covers every page, worker and popup, and no
// route of the test can undo it. But a request that the test mocks never gets that far, so a request
// that is on its way to a route handler is held before the handler sees it.
'use strict';

const { createHash } = require('node:crypto');
const { isGated } = require('./gate.cjs');
const { continueOnSchedule, holdResponse, isScheduled } = require('./schedule.cjs');
const { ignore, internally } = require('./unnoticed.cjs');
const { mayGo } = require('./writes.cjs');

/** @import { Session } from './devtools.cjs' */

const READS = new Set(['GET', 'HEAD', 'OPTIONS']);
/** Scripts, styles, images, fonts and media are always fetched with GET, so they are not paused. */
const TYPES_THAT_CAN_WRITE = ['Document', 'XHR', 'Fetch', 'Ping', 'CSPViolationReport', 'Other'];

/**
 * The routes whose writes were released before the test's handlers saw them.
 * @type {WeakSet<object>}
 */
const releasedRoutes = new WeakSet();
/**
 * The fingerprints of those that then went on to the network, where each may pass once.
 * @type {string[]}
 */
const passes = [];
/** @type {Set<Promise<void>>} */
const pausedRequests = new Set();

/**
 * @param {string} method
 * @param {string} url
 * @param {Buffer | null} body
 */
function fingerprint(method, url, body) {
  const hash = createHash('sha256').update(`${method} ${url.split('#')[0]} `);
  return hash.update(body ?? '').digest('hex');
}

/** @param {Session} session */
async function holdAtNetwork(session) {
  session.on('Fetch.requestPaused', (event) => {
    if (holdResponse(session, event)) return;
    const answered = answerPaused(session, event).catch(ignore);
    pausedRequests.add(answered);
    answered.finally(() => pausedRequests.delete(answered));
  });
  const types = isScheduled ? [...TYPES_THAT_CAN_WRITE, 'Script'] : TYPES_THAT_CAN_WRITE;
  const patterns = types.map((resourceType) => ({ resourceType }));
  await session.send('Fetch.enable', { patterns });
}

/**
 * @param {Session} session
 * @param {any} event
 */
async function answerPaused(session, event) {
  const { requestId, request, resourceType } = event;
  if (READS.has(request.method) || (await mayLeave(request, resourceType))) {
    await continueOnSchedule(session, event);
  } else {
    await session.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
  }
}

/**
 * @param {any} request
 * @param {string} resourceType
 */
async function mayLeave({ method, url, headers, hasPostData, postDataEntries }, resourceType) {
  /** @type {{ bytes?: string }[]} */
  const parts = postDataEntries ?? [];
  const body = Buffer.concat(parts.map((it) => Buffer.from(it.bytes ?? '', 'base64')));
  const pass = passes.indexOf(fingerprint(method, url, body));
  if (pass >= 0) {
    passes.splice(pass, 1);
    return true;
  }
  // A file from disk and a stream come without their bytes.
  const isWhole = parts.length > 0 ? parts.every((it) => it.bytes !== undefined) : !hasPostData;
  const type = Object.keys(headers).find((name) => name.toLowerCase() === 'content-type');
  return mayGo({
    method,
    url,
    contentType: type ? headers[type] : '',
    body: isWhole ? body : null,
    isBeacon: resourceType === 'Ping',
  });
}

/** The browser lets a paused request go when its session ends, so none may be left by then. */
async function answerAllPaused() {
  while (pausedRequests.size > 0) await Promise.all(pausedRequests);
}

/**
 * @param {any} route
 * @param {() => void} runHandlers passes the route on to the test's handlers
 */
function holdBeforeHandlers(route, runHandlers) {
  const request = route.request();
  if (READS.has(request.method())) return runHandlers();
  const contentType = request.headers()['content-type'] ?? '';
  const decision = mayGo({
    method: request.method(),
    url: request.url(),
    contentType,
    body: request.postDataBuffer() ?? (contentType ? null : Buffer.alloc(0)),
    isBeacon: request.resourceType() === 'ping',
  });
  const release = () => {
    releasedRoutes.add(route);
    runHandlers();
  };
  if (!isGated) return release();
  const abort = () => internally(route, () => route._channel.abort({ errorCode: 'aborted' }));
  // Either fails if the page has closed meanwhile, and then the request is gone too.
  decision.then((isReleased) => (isReleased ? release() : abort())).catch(ignore);
}

/**
 * Notes that the test has let a route go on, so that the gate is not asked about its write twice.
 * @param {any} route
 */
function noteContinued(route) {
  if (!releasedRoutes.delete(route)) return;
  // The request now shows the changes that the handlers have made to it.
  const request = route.request();
  passes.push(fingerprint(request.method(), request.url(), request.postDataBuffer()));
}

module.exports = { answerAllPaused, holdAtNetwork, holdBeforeHandlers, noteContinued };
