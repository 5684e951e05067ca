// Checks the options of a queue and fills in their defaults.
'use strict';

const { toError } = require('./convert.js');

const NAMES = ['connection', 'queue', 'prefix', 'lockDuration'];

/**
 * @typedef {object} Settings
 * @property {string | object} connection
 * @property {string} queue
 * @property {string} prefix
 * @property {number} lockDuration
 */

/** @param {string} message */
const invalid = (message) => toError({ code: 'FIXWRIGHT_INVALID_ARGUMENT', message });

/**
 * @param {import('../bullmq.js').BullMqFailureSourceOptions} [options]
 * @returns {Settings}
 */
function resolveOptions(options = {}) {
  if (typeof options !== 'object' || options === null) {
    throw invalid("The queue's options must be an object, such as { connection: 'redis://host' }.");
  }
  const unknown = Object.keys(options).find((name) => !NAMES.includes(name));
  if (unknown) throw invalid(`A queue has no option \`${unknown}\`. Use ${NAMES.join(', ')}.`);

  const connection = options.connection ?? (process.env.REDIS_URL || 'redis://localhost:6379');
  const { queue = 'fixwright', prefix = 'bull', lockDuration = 15000 } = options;
  checkConnection(connection);
  if (typeof queue !== 'string' || !/^[^:]+$/.test(queue)) {
    throw invalid("`queue` must be a name without a colon, such as 'fixwright'.");
  }
  if (typeof prefix !== 'string' || prefix === '') {
    throw invalid("`prefix` must be some text, such as 'bull'.");
  }
  if (!Number.isInteger(lockDuration) || lockDuration < 100 || lockDuration >= 2 ** 31) {
    throw invalid('`lockDuration` must be a whole number of milliseconds from 100, such as 15000.');
  }
  return { connection, queue, prefix, lockDuration };
}

/**
 * No message repeats the value, which may hold a password.
 * @param {any} connection
 */
function checkConnection(connection) {
  if (typeof connection !== 'object') {
    if (typeof connection === 'string' && isRedisUrl(connection)) return;
    throw invalid(
      'The Redis URL is not valid. Write it as redis://host:6379, or with rediss:// for TLS. ' +
        'Percent-encode any special characters in a password.',
    );
  }
  // ioredis would ignore either of these, and connect to localhost.
  if (connection instanceof URL || 'url' in connection) {
    throw invalid('Give the Redis URL as a string, directly in `connection`.');
  }
  if (connection.isCluster) {
    throw invalid('Redis Cluster is not supported. Set `connection` to a single Redis server.');
  }
  if ((connection.options ?? connection).keyPrefix) {
    throw invalid("BullMQ does not work with ioredis's `keyPrefix`. Use the option `prefix`.");
  }
}

/**
 * A bare `/`, `?` or `#` in a password would make its start the address, so that is refused too.
 * @param {string} text
 */
function isRedisUrl(text) {
  try {
    const { hostname, username, password, pathname, search, hash } = new URL(text);
    decodeURIComponent(`${username}:${password}`);
    const rest = pathname + search + hash;
    return /^rediss?:\/\//.test(text) && hostname !== '' && /^\/?\d*(\?[^@#]*)?$/.test(rest);
  } catch {
    return false;
  }
}

module.exports = { invalid, resolveOptions };
