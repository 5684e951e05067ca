// Sits on the connection between Playwright's client and its server. A call can be observed and
// delayed there with no effect on its call site, its step or its error.
'use strict';

const { beforeClose, takeLastObservations } = require('./closing.cjs');
const { recordCoverage } = require('./coverage.cjs');
const { recordCredentials } = require('./credentials.cjs');
const { currentTest } = require('./current-test.cjs');
const { announceCall } = require('./gate.cjs');
const { noteStack, sendAndFollow, takeResponse, untilReleased } = require('./holding.cjs');
const pages = require('./pages.cjs');
const { holdBeforeHandlers, noteContinued } = require('./requests.cjs');
const { noteStep, pauseBeforeAnswer, throttle } = require('./schedule.cjs');
const { sendAndAsk, setsAside } = require('./set-aside.cjs');
const { followRequestsFromNow } = require('./settling.cjs');
const { BINDING } = require('./sockets.cjs');
const { ignore, internally } = require('./unnoticed.cjs');

/** @typedef {{ id: number | string, guid: string, method: string, params?: any, metadata?: any }} Message */

const NAVIGATIONS = new Set(['goto', 'reload', 'goBack', 'goForward']);
// prettier-ignore
const INPUTS = new Set([
  'click', 'dblclick', 'tap', 'check', 'uncheck', 'fill', 'type', 'press', 'selectOption',
  'setInputFiles', 'dragAndDrop', 'drop', 'hover', 'focus', 'blur', 'dispatchEvent',
]);
const DEVICE_INPUT = /^(keyboard|mouse|touchscreen)/;
/** The page may be waiting for a call on one of these, so such a call is never delayed. */
const REPLIES = new Set(['Route', 'WebSocketRoute', 'Dialog', 'BindingCall']);
const CLOSABLE = new Set(['Page', 'BrowserContext', 'Browser']);

const sendStep = setsAside ? sendAndAsk : sendAndFollow;

/** @type {WeakSet<object>} */
const watched = new WeakSet();

/**
 * Returns the page that an object belongs to, if there is one.
 * @param {any} object
 * @returns {any}
 */
function pageOf(object) {
  if (object._type === 'Page') return object;
  if (object._type === 'Frame') return object.page();
  return object._type === 'ElementHandle' ? pageOf(object._parent) : undefined;
}

/** @param {string} method */
const isInput = (method) => INPUTS.has(method) || DEVICE_INPUT.test(method);
/** @param {string} method */
const isAction = (method) => isInput(method) || NAVIGATIONS.has(method);

/**
 * @param {any} target
 * @param {Message} message
 */
async function beforeCall(target, { method, params }) {
  const page = pageOf(target);
  if (!page) return;
  recordCoverage(page.context());
  await throttle(page);
  if (isAction(method)) {
    await pages.recordStateAfterAction();
    if (isInput(method)) followRequestsFromNow(page.context());
    pages.noteAction(page);
  } else if (target !== page) {
    pages.noteCall(page);
  }
  announceCall(method, params?.selector);
}

/**
 * Returns what must be done before a message is sent, or undefined if it need not wait its turn.
 * @param {any} target
 * @param {Message} message
 * @returns {(() => Promise<void>) | undefined}
 */
function preparationFor(target, message) {
  const { method, params, metadata } = message;
  if (!target || REPLIES.has(target._type)) return undefined;
  if (method === 'close' && CLOSABLE.has(target._type)) {
    return params?.reason === pages.STOP_REASON ? undefined : () => beforeClose(target);
  }
  // Playwright Test saves the trace before it closes a context, and when a context outlives a test.
  if (
    method === 'tracingStopChunk' &&
    currentTest() &&
    target._parent?._type === 'BrowserContext'
  ) {
    return () => takeLastObservations(target._parent);
  }
  // A message about an earlier call, such as the end of a wait, only keeps its place in line.
  if (method.startsWith('__') || params?.info?.waitId) return async () => {};
  return metadata?.internal ? undefined : () => beforeCall(target, message);
}

/**
 * Whether a message is a step of the test: an action, or a call that has a locator.
 * @param {Message} message
 */
const isStep = ({ method, params, metadata }) =>
  !metadata?.internal &&
  (params?.selector !== undefined || NAVIGATIONS.has(method) || DEVICE_INPUT.test(method));

/**
 * @param {any} connection
 * @param {(response: any) => void} deliver passes a response on to the test
 */
function watchOutgoing(connection, deliver) {
  const send = connection.onmessage;
  let line = Promise.resolve();
  connection.onmessage = (/** @type {Message} */ message) => {
    const target = connection._objects.get(message.guid);
    recordCredentials(message);
    noteStack(message);
    if (target?._type === 'Route' && message.method === 'continue') noteContinued(target);
    if ([pages.LOOK, pages.LAST_LOOK].includes(message.params?.expression)) {
      // A look is internal to the client, so it is no step. But the server must trace it.
      return send({ ...message, metadata: { ...message.metadata, internal: false } });
    }
    const prepare = preparationFor(target, message);
    if (!prepare) return send(message);
    // A wait beside a held call may time out, and the test must not close the page for that.
    const prepared = line.then(untilReleased).then(prepare).catch(ignore);
    const page = isStep(message) && pageOf(target);
    if (page) noteStep(message.id, isAction(message.method));
    line = prepared.then(() =>
      page ? sendStep({ message, page, send }, deliver) : void send(message),
    );
  };
}

/**
 * @param {any} connection
 * @param {(message: Message) => void} dispatch is the connection's own
 */
function watchIncoming(connection, dispatch) {
  connection.dispatch = (/** @type {Message} */ message) => {
    const pause = pauseBeforeAnswer(message.id);
    if (message.id && takeResponse(connection, message)) return;
    if (pause) return void pause.then(() => dispatch(message));
    const { method, params } = message;
    const route = method === 'route' && connection._objects.get(params.route.guid);
    if (route) return holdBeforeHandlers(route, () => dispatch(message));
    const call = method === 'bindingCall' && connection._objects.get(params.binding.guid);
    if (call && call._initializer.name === BINDING) {
      return void internally(call, () => dispatch(message)).catch(ignore);
    }
    return dispatch(message);
  };
}

/** @param {any} connection */
function watchConnection(connection) {
  if (watched.has(connection)) return;
  watched.add(connection);
  const dispatch = connection.dispatch.bind(connection);
  watchOutgoing(connection, dispatch);
  watchIncoming(connection, dispatch);
}

module.exports = { watchConnection };
