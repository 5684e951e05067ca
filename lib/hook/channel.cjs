// A connection to Fixwright that carries JSON lines. src/playwright/channel.rs is its other end.
'use strict';

const net = require('node:net');
const { createInterface } = require('node:readline');
const { currentTestKey } = require('./current-test.cjs');

/**
 * Connects when the first message is sent.
 * @param {string} address a port and a token, with a colon between them
 */
function channelTo(address) {
  const [port, token] = address.split(':');
  /** @type {net.Socket | undefined} */
  let socket;
  /**
   * Fixwright answers in the order in which it was asked.
   * @type {((answer: any) => void)[]}
   */
  const waiting = [];

  function connect() {
    const opened = net.connect({ host: '127.0.0.1', port: Number(port), noDelay: true }).unref();
    opened.write(`${token}\n`);
    opened.on('close', () => {
      for (const answer of waiting.splice(0)) answer(undefined);
    });
    createInterface({ input: opened })
      .on('line', (line) => waiting.shift()?.(JSON.parse(line)))
      .on('error', () => opened.destroy());
    return opened.on('error', () => opened.destroy());
  }

  /**
   * Returns whether the connection is still there.
   * @param {object} message
   */
  function tell(message) {
    socket ??= connect();
    if (!socket.writable) return false;
    socket.write(`${JSON.stringify({ ...message, test: currentTestKey() })}\n`);
    return true;
  }

  /**
   * Returns the answer, or undefined once the connection is lost.
   * @param {object} message
   * @returns {Promise<any>}
   */
  async function ask(message) {
    return tell(message) ? new Promise((resolve) => waiting.push(resolve)) : undefined;
  }

  return { ask, tell };
}

module.exports = { channelTo };
