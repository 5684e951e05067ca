// Every write passes through here, whichever way it takes, in gated runs and in others. That is why
// a write looks the same at the gate and in the observations.
'use strict';

const { askAbout } = require('./gate.cjs');
const { record } = require('./observations.cjs');
const { currentUrl, isClosing, stopTest } = require('./pages.cjs');
const { now } = require('./unnoticed.cjs');

/**
 * @typedef {object} Write
 * @property {string} method
 * @property {string} url
 * @property {string} contentType
 * @property {Buffer | null} body is null when the browser does not give the whole of it
 * @property {boolean} isBeacon
 */

/**
 * Records a write, and returns whether it may go.
 * @param {Write} given
 */
async function mayGo(given) {
  const body = given.body?.toString('base64') ?? null;
  const write = { ...given, body, time: now(), pageUrl: currentUrl() };
  // A closing page gets its last beacons out only sometimes, so they say nothing about the test.
  if (!isClosing()) record({ type: 'write', write });
  const answer = await askAbout(write);
  if (answer === 'abortAndStop') stopTest();
  return answer === 'release';
}

module.exports = { mayGo };
