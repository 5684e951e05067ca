// What the hook does before a page, a context or a browser closes.
'use strict';

const { announceCall, isGated } = require('./gate.cjs');
const pages = require('./pages.cjs');
const { answerAllPaused } = require('./requests.cjs');
const { hasOpenSteps } = require('./schedule.cjs');
const { detectDedicatedWorkerSockets } = require('./sockets.cjs');

/** @param {any} closing a page, a context or a browser */
async function takeLastObservations(closing) {
  if (!hasOpenSteps()) await pages.finishUsing(closing);
  const contexts = closing.contexts?.() ?? [closing.context?.() ?? closing];
  contexts.forEach(detectDedicatedWorkerSockets);
}

/** @param {any} closing */
async function beforeClose(closing) {
  await takeLastObservations(closing);
  if (closing._type === 'Page') return;
  pages.noteClosing();
  if (!isGated) return;
  announceCall('close', undefined);
  // The browser may end now, and nothing holds a write once the browser's session has ended.
  await pages.unloadPages(closing);
  await answerAllPaused();
}

module.exports = { beforeClose, takeLastObservations };
