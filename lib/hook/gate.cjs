// Talks to the write gate in src/playwright/live.rs. Once the connection is lost, every write is
// aborted.
'use strict';

const { channelTo } = require('./channel.cjs');

const address = process.env.FIXWRIGHT_GATE;
const gate = address === undefined ? undefined : channelTo(address);
const isGated = gate !== undefined;

/**
 * @param {string} method
 * @param {string | undefined} selector
 */
function announceCall(method, selector) {
  gate?.tell({ type: 'call', method, selector });
}

/**
 * @param {object} write
 * @returns {Promise<'release' | 'abort' | 'abortAndStop'>}
 */
async function askAbout(write) {
  if (!gate) return 'release';
  return (await gate.ask({ type: 'write', write })) ?? 'abort';
}

/**
 * Returns what the run's schedule does with a request.
 * @param {object} request
 * @param {string} resourceType
 * @returns {Promise<{ type: string, milliseconds: number } | undefined>}
 */
const askAboutRequest = async (request, resourceType) =>
  gate?.ask({ type: 'request', request, resourceType });

module.exports = { announceCall, askAbout, askAboutRequest, isGated };
