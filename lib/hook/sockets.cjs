// Holds the WebSocket frames that pages send, and detects the sockets that it cannot hold.
'use strict';

const { addHole } = require('./coverage.cjs');
const { isGated } = require('./gate.cjs');
const { watchSockets } = require('./page-script.cjs');
const { ignore } = require('./unnoticed.cjs');
const { mayGo } = require('./writes.cjs');

/** @import { Session } from './devtools.cjs' */

const BINDING = '__fixwrightReport';

/**
 * For each context and address, how many more sockets the browser has opened than the pages have
 * reported. The others belong to dedicated workers.
 * @type {WeakMap<object, Map<string, number>>}
 */
const unreported = new WeakMap();

/** @param {any} context */
async function holdFrames(context) {
  /** @type {Map<string, number>} */
  const balance = new Map();
  unreported.set(context, balance);
  /** @type {(url: string, change: number) => void} */
  const count = (url, change) => void balance.set(url, (balance.get(url) ?? 0) + change);
  /** @param {any} page */
  const countSockets = (page) =>
    page.on('websocket', (/** @type {any} */ it) => count(it.url(), 1));
  context.pages().forEach(countSockets);
  context.on('page', countSockets);

  /** @type {(source: unknown, report: any) => unknown} */
  const onReport = (_source, { kind, url, body }) => {
    if (kind === 'socket') return count(url, -1);
    if (kind === 'directConnection') return addHole(context, kind);
    const frame = Buffer.from(body, 'base64');
    return mayGo({ method: 'WS', url: String(url), contentType: '', body: frame, isBeacon: false });
  };
  await Promise.all([
    context.exposeBinding(BINDING, onReport),
    context.addInitScript(watchSockets, { binding: BINDING, isGated }),
  ]);
}

/** @param {any} context */
function detectDedicatedWorkerSockets(context) {
  const balances = [...(unreported.get(context)?.values() ?? [])];
  if (balances.some((it) => it > 0)) addHole(context, 'workerSocket');
}

/**
 * Calls `onSocket` when a shared worker or a service worker has a WebSocket. Those belong to no page.
 * @param {Session} browser
 * @param {() => void} onSocket
 */
async function detectBackgroundSockets(browser, onSocket) {
  /** @type {Map<number, (result: any) => void>} */
  const waiting = new Map();
  let lastId = 0;
  browser.on('Target.receivedMessageFromTarget', ({ message }) => {
    const { id, method, result } = JSON.parse(message);
    if (method === 'Network.webSocketCreated') onSocket();
    waiting.get(id)?.(result);
    waiting.delete(id);
  });

  /** @param {string} targetId */
  async function inspect(targetId) {
    const { sessionId } = await browser.send('Target.attachToTarget', { targetId, flatten: false });
    /** @type {Session['send']} */
    const send = (method, params) =>
      new Promise((resolve, reject) => {
        waiting.set(++lastId, resolve);
        const message = JSON.stringify({ id: lastId, method, params });
        browser.send('Target.sendMessageToTarget', { sessionId, message }).catch(reject);
      });
    await send('Network.enable');
    // The worker may have opened a socket before that.
    const { result } = await send('Runtime.evaluate', { expression: 'WebSocket.prototype' });
    const { objects } = await send('Runtime.queryObjects', { prototypeObjectId: result.objectId });
    if (objects.description !== 'Array(0)') onSocket();
  }

  browser.on('Target.targetCreated', (it) => inspect(it.targetInfo.targetId).catch(ignore));
  const filter = [{ type: 'shared_worker' }, { type: 'service_worker' }];
  await browser.send('Target.setDiscoverTargets', { discover: true, filter });
}

module.exports = { BINDING, detectBackgroundSockets, detectDedicatedWorkerSockets, holdFrames };
