// Attaches the hook to each browser context, before the test gets hold of it.
'use strict';

const { watchConnection } = require('./calls.cjs');
const { addHole, markCovered } = require('./coverage.cjs');
const { openBrowserSession } = require('./devtools.cjs');
const { adoptPage } = require('./pages.cjs');
const { holdAtNetwork } = require('./requests.cjs');
const { detectBackgroundSockets, holdFrames } = require('./sockets.cjs');
const { internally } = require('./unnoticed.cjs');

/** @type {WeakSet<object>} */
const watched = new WeakSet();
/** @type {WeakMap<object, Promise<void>>} */
const attachedBrowsers = new WeakMap();

/** @param {any} context */
async function attachToBrowser(context) {
  const session = await openBrowserSession(context);
  const onSocket = () => {
    for (const it of context.browser()?.contexts() ?? [context]) addHole(it, 'workerSocket');
  };
  await Promise.all([holdAtNetwork(session), detectBackgroundSockets(session, onSocket)]);
}

/**
 * The hook reaches only the documents that load after it has attached.
 * @param {any} context
 * @param {any} page
 */
async function takeOverPage(context, page) {
  if (page.url() !== 'about:blank') return addHole(context, 'openPage');
  adoptPage(page);
  await page.reload();
}

/** @param {any} context */
async function watchContext(context) {
  watchConnection(context._connection);
  context.on('page', adoptPage);
  const browser = context.browser();
  if ((browser?.browserType() ?? context._browserType).name() !== 'chromium') {
    return addHole(context, 'otherBrowser');
  }
  const owner = browser ?? context;
  if (!attachedBrowsers.has(owner)) attachedBrowsers.set(owner, attachToBrowser(context));
  await Promise.all([attachedBrowsers.get(owner), holdFrames(context)]);
  await Promise.all(context.pages().map((/** @type {any} */ it) => takeOverPage(context, it)));
  markCovered(context);
}

/** @param {any} playwright */
function watchPlaywright(playwright) {
  const { _connection: connection, _instrumentation: instrumentation } = playwright.chromium;
  if (watched.has(connection)) return;
  watched.add(connection);
  watchConnection(connection);
  instrumentation.addListener({
    /** @param {any} context */
    async runAfterCreateBrowserContext(context) {
      if (watched.has(context)) return;
      watched.add(context);
      await internally(context, () => watchContext(context)).catch(() =>
        addHole(context, 'noHook'),
      );
    },
  });
}

module.exports = { watchPlaywright };
