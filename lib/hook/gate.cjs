// Talks to the write gate in src/playwright/live.rs. Once the connection is lost, every write is
// aborted.
'use strict';

const net = require('node:net');
const { createInterface } = require('node:readline');
const { currentTestKey } = require('./current-test.cjs');

/** @typedef {'release' | 'abort' | 'abortAndStop'} Answer */

const [port, token] = process.env.FIXWRIGHT_GATE?.split(':') ?? [];
const isGated = port !== undefined;

/** @type {net.Socket | undefined} */
let socket;
/**
 * The gate answers in the order in which it was asked.
 * @type {((answer: Answer) => void)[]}
 */
const waiting = [];

function connect() {
  const opened = net.connect({ host: '127.0.0.1', port: Number(port), noDelay: true }).unref();
  opened.write(`${token}\n`);
  opened.on('close', () => {
    for (const answer of waiting.splice(0)) answer('abort');
  });
  createInterface({ input: opened })
    .on('line', (line) => waiting.shift()?.(/** @type {Answer} */ (line.slice(1, -1))))
    .on('error', () => opened.destroy());
  return opened.on('error', () => opened.destroy());
}

/**
 * Returns whether the connection is still there.
 * @param {object} message
 */
function send(message) {
  socket ??= connect();
  if (!socket.writable) return false;
  socket.write(`${JSON.stringify({ ...message, test: currentTestKey() })}\n`);
  return true;
}

/**
 * @param {string} method
 * @param {string | undefined} selector
 */
function announceCall(method, selector) {
  if (isGated) send({ type: 'call', method, selector });
}

/**
 * @param {object} write
 * @returns {Promise<Answer>}
 */
async function askAbout(write) {
  if (!isGated) return 'release';
  if (!send({ type: 'write', write })) return 'abort';
  return new Promise((resolve) => waiting.push(resolve));
}

module.exports = { announceCall, askAbout, isGated };
