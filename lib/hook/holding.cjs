// Holds the test at a call, so that Fixwright can look at the live page and operate it. The other
// side, src/playwright/held.rs, makes every decision.
//
// Fixwright hears of a call before it is sent, when it is stuck, and when it has succeeded. Each time
// it may give commands, and the test goes on when it says `leave` or the connection is lost.
'use strict';

const { setTimeout: sleep } = require('node:timers/promises');
const { channelTo } = require('./channel.cjs');
const { followFaults, pageCommands } = require('./page-commands.cjs');
const { waitUntilQuiet } = require('./settling.cjs');
const { ignore, now } = require('./unnoticed.cjs');

/**
 * @typedef {{ id: number | string, guid: string, method: string, params?: any, metadata?: any }} Message
 * @typedef {{ id: number | string, result?: any, error?: any, log?: string[] }} Response
 * @typedef {object} Call
 * @property {Message} message
 * @property {any} page
 * @property {(message: Message) => void} send passes a message on to Playwright's server
 * @property {Response} [substitute] is what the test gets in place of the server's own response
 * @property {boolean} [isAnswered] says whether the test has its response
 */

const address = process.env.FIXWRIGHT_LIVE;
const channel = address === undefined ? undefined : channelTo(address);
/** A call that has waited this long on a quiet page is reported, and again after twice as long. */
const PATIENCE_MS = 600;
const FIRST_OWN_ID = 1e9;

/**
 * For each connection, what to do with the response to each message that is on its way.
 * @type {WeakMap<object, Map<unknown, (response: Response) => void>>}
 */
const receivers = new WeakMap();
/** @type {Map<unknown, unknown[]>} */
const stacks = new Map();
let ownMessages = 0;
let conversations = Promise.resolve();

/**
 * Playwright tells its tracing where each call is made, just before it sends the call.
 * @param {{ method: string, params?: any }} message
 */
function noteStack({ method, params }) {
  if (channel && method === 'addStackToTracingNoReply') {
    stacks.set(params.callData.id, params.callData.stack);
  }
}

/**
 * Older releases answer a failed assertion with a result, and not with an error.
 * @param {Message} message
 * @param {Response} response
 */
const hasFailed = ({ method, params }, { error, result }) =>
  Boolean(error) || (method === 'expect' && result?.matches === params.isNot);

/**
 * @param {Call} call
 * @param {Message} message
 * @param {(response: Response) => void} receiver
 */
function sendTo({ page, send }, message, receiver) {
  const own = receivers.get(page._connection) ?? new Map();
  receivers.set(page._connection, own.set(message.id, receiver));
  send(message);
}

/**
 * Sends a call once more, unseen by the test and its trace.
 * @param {Call} call
 * @param {{ selector?: string, timeout: number }} changes
 * @returns {Promise<Response>}
 */
function resend(call, { selector, timeout }) {
  const { message } = call;
  const number = FIRST_OWN_ID + ++ownMessages;
  const id = typeof message.id === 'number' ? number : `call@${number}`;
  // Each release reads the timeout from one of these two places.
  const params = { ...message.params, ...(selector && { selector }), timeout };
  const metadata = { internal: true, timeout };
  return new Promise((resolve) => sendTo(call, { ...message, id, params, metadata }, resolve));
}

/**
 * Sends the held call once more. If that succeeds, its response is the one for the test.
 * @param {Call} call
 * @param {{ selector?: string, timeout: number }} command
 */
async function retry(call, command) {
  const { message } = call;
  const response = await resend(call, command);
  call.substitute = hasFailed(message, response) ? undefined : { ...response, id: message.id };
  return call.substitute !== undefined;
}

/**
 * @param {Call} call
 * @param {any} command
 */
async function obey(call, command) {
  try {
    if (command.type === 'retry') return { result: await retry(call, command) };
    // A test that is stopped must not go on to its later steps, which may write from Node.
    if (command.type === 'stop') call.substitute = undefined;
    return { result: await pageCommands[command.type](call.page, command) };
  } catch (error) {
    return { error: String(Object(error).message) };
  }
}

/**
 * Returns when Fixwright lets the test go on. There is one conversation at a time.
 * @param {Call} call
 * @param {object} event
 */
function converse(call, event) {
  const talk = async () => {
    let command = await channel?.ask({ ...event, id: String(call.message.id), time: now() });
    while (command && command.type !== 'leave') {
      command = await channel?.ask(await obey(call, command));
    }
  };
  conversations = conversations.then(talk).catch(ignore);
  return conversations;
}

/**
 * Sends a call of the test. In an exploring run Fixwright follows it until the test has its response.
 * @param {Call} call
 * @param {(response: Response) => void} deliver passes a response on to the test
 */
async function sendAndFollow(call, deliver) {
  const { id, method, params, metadata } = call.message;
  if (!channel) return call.send(call.message);
  const stack = stacks.get(id) ?? [metadata?.location].filter(Boolean);
  stacks.delete(id);
  followFaults(call.page.context());
  await converse(call, { moment: 'start', method, params, stack });
  if (call.substitute) return deliver(call.substitute);

  /** @param {Response} response */
  const answer = (response) => {
    if (!call.isAnswered) deliver(response);
    call.isAnswered = true;
  };
  let isPending = true;
  sendTo(call, call.message, async (response) => {
    isPending = false;
    const isStuck = hasFailed(call.message, response);
    if (isStuck && call.substitute) return;
    await converse(call, { moment: isStuck ? 'stuck' : 'success' });
    answer(call.substitute ?? response);
  });

  const reportWhileStuck = async () => {
    for (let patience = PATIENCE_MS; !call.substitute; patience *= 2) {
      await sleep(patience, undefined, { ref: false });
      if (!isPending) return;
      const isQuiet = await waitUntilQuiet(() => call.page);
      if (isPending && isQuiet) await converse(call, { moment: 'stuck' });
    }
    answer(call.substitute);
  };
  if (params?.selector) reportWhileStuck().catch(ignore);
}

/**
 * Returns whether `response` is for a call that is followed here.
 * @param {object} connection
 * @param {Response} response
 */
function takeResponse(connection, response) {
  const receiver = receivers.get(connection)?.get(response.id);
  receivers.get(connection)?.delete(response.id);
  receiver?.(response);
  return receiver !== undefined;
}

/** Returns when the test is not held. */
const untilReleased = () => conversations;

module.exports = {
  hasFailed,
  noteStack,
  resend,
  sendAndFollow,
  sendTo,
  takeResponse,
  untilReleased,
};
