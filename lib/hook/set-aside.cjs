// Ends the wait of a call at which another test has failed. src/runner/playwright/set_aside.rs decides.
'use strict';

const { setTimeout: sleep } = require('node:timers/promises');
const { channelTo } = require('./channel.cjs');
const { currentTest } = require('./current-test.cjs');
const { hasFailed, resend, sendTo } = require('./holding.cjs');
const { ignore, internally } = require('./unnoticed.cjs');

/** @import { Call, Response } from './holding.cjs' */

const address = process.env.FIXWRIGHT_SET_ASIDE;
const channel = address === undefined ? undefined : channelTo(address);
const setsAside = channel !== undefined;
/** The name of the attachment by which the reporter knows such a test. */
const SET_ASIDE = 'fixwright-set-aside';
const PATIENCE_MS = 1000;
/** This is enough for Playwright to say what it was waiting for. */
const LAST_WAIT_MS = 100;

/**
 * Sends a call of the test. While it is stuck, Fixwright is asked whether to end it.
 * @param {Call} call
 * @param {(response: Response) => void} deliver passes a response on to the test
 */
function sendAndAsk(call, deliver) {
  const { id, guid, params, metadata } = call.message;
  /** @param {Response} response */
  const answer = (response) => {
    if (!call.isAnswered) deliver(response);
    call.isAnswered = true;
  };
  sendTo(call, call.message, answer);

  const frame = call.page._connection._objects.get(guid);
  const askWhileStuck = async () => {
    while (!call.isAnswered) {
      await sleep(PATIENCE_MS, undefined, { ref: false });
      if (call.isAnswered || !currentTest()) return;
      const found = await internally(frame, () => frame.locator(params.selector).count());
      const question = { type: 'stuck', selector: params.selector, location: metadata.location };
      if (found > 0 || !(await channel?.ask(question)) || call.isAnswered) continue;
      const response = await resend(call, { timeout: LAST_WAIT_MS });
      if (call.isAnswered) return;
      if (hasFailed(call.message, response)) {
        currentTest()?.attachments.push({ name: SET_ASIDE, contentType: 'text/plain' });
      }
      answer({ ...response, id });
    }
  };
  if (frame?._type === 'Frame' && params?.selector && metadata?.location)
    askWhileStuck().catch(ignore);
}

/**
 * For the reporter, which tells of the tests that others need and of each failure.
 * @param {object} message
 */
const tell = (message) => channel?.tell(message);

module.exports = { SET_ASIDE, sendAndAsk, setsAside, tell };
