// Opens a DevTools session with a whole Chromium browser.
'use strict';

const { internally } = require('./unnoticed.cjs');

/**
 * @typedef {object} Session
 * @property {(method: string, params?: object) => Promise<any>} send
 * @property {(method: string, listener: (params: any) => void) => void} on
 */

/**
 * @param {any} context
 * @returns {Promise<Session>}
 */
async function openBrowserSession(context) {
  const browser = context.browser();
  if (!browser) return openPersistentSession(context);
  const session = await internally(browser, () => browser.newBrowserCDPSession());
  return {
    send: (method, params) => internally(session, () => session.send(method, params)),
    on: (method, listener) => session.on(method, listener),
  };
}

/**
 * In older releases a persistent context has no browser object. Playwright's server is in this
 * process then, and it has one.
 * @param {any} context
 * @returns {Promise<Session>}
 */
async function openPersistentSession(context) {
  const session = await context._toImpl()._browser.newBrowserCDPSession();
  return {
    send: (method, params) => session.send(method, params),
    on: (method, listener) =>
      session.on('event', (/** @type {any} */ it) => it.method === method && listener(it.params)),
  };
}

module.exports = { openBrowserSession };
