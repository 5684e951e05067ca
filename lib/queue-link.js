// The connection to Redis. It fails at once if it cannot be made, and is kept up once it has been.
'use strict';

const { messageOf, toError } = require('./convert.js');
const { print } = require('./emitter.js');
const { Stopwatch, Watchdog } = require('./queue-watchdog.js');

/** @import { Redis } from 'ioredis' */

/** How long a call waits for Redis, unless it says otherwise. */
const PATIENCE = 10000;
const POLL = 50;

/** Says that a connection other than the link's own stayed silent. */
class NoAnswer extends Error {}

/** @param {string} message */
const sourceError = (message) => toError({ code: 'FIXWRIGHT_SOURCE', message });

/** @returns {{ bullmq: typeof import('bullmq'), Redis: typeof Redis }} */
function loadPeers() {
  try {
    return { Redis: require('ioredis').default, bullmq: require('bullmq') };
  } catch (cause) {
    const [problem] = messageOf(cause).split('\n');
    const message = `A queue needs the packages bullmq and ioredis (${problem}). Run \`npm install bullmq ioredis\`.`;
    throw toError({ code: 'FIXWRIGHT_SOURCE', message }, cause);
  }
}

class Link {
  /** @type {Redis} */
  client;
  /** @type {Promise<void> | undefined} */
  #opening;
  /** @type {unknown} */
  #problem;
  /** @type {'new' | 'up' | 'lost' | 'closed'} */
  #state = 'new';
  #watchdog;

  /**
   * @param {typeof Redis} Client
   * @param {any} connection a URL, options or a client
   */
  constructor(Client, connection) {
    const own = {
      lazyConnect: true,
      retryStrategy: (/** @type {number} */ tries) =>
        this.#state === 'up' || this.#state === 'lost' ? Math.min(tries * 100, 1000) : null,
      maxRetriesPerRequest: null,
      enableOfflineQueue: true,
      autoResendUnfulfilledCommands: true,
      commandTimeout: undefined,
      socketTimeout: undefined,
      disconnectTimeout: 200,
    };
    if (typeof connection === 'string') this.client = new Client(connection, own);
    else if (typeof connection.duplicate === 'function') this.client = connection.duplicate(own);
    else this.client = new Client({ ...connection, ...own });

    this.#watchdog = new Watchdog(this.client, PATIENCE);
    this.client.on('error', (error) => (this.#problem = error));
    this.client.on('reconnecting', () => {
      if (this.#state !== 'up') return;
      this.#state = 'lost';
      print(`Lost the connection to ${this.#name}. Reconnecting.`);
    });
    this.client.on('ready', () => {
      if (this.#state !== 'lost') return;
      [this.#state, this.#problem] = ['up', undefined];
      print(`Reconnected to ${this.#name}.`);
    });
  }

  get #name() {
    const { path, host, port, name } = this.client.options;
    return `Redis at ${path ?? name ?? `${host}:${port}`}`;
  }

  /** Can be tried again after it has failed. */
  async open() {
    if (this.#state === 'closed') throw closed();
    this.#opening ??= this.#connect();
    await this.#opening;
  }

  async #connect() {
    this.#problem = undefined;
    const connected = await within(PATIENCE, this.client.connect());
    if (this.#state === 'closed') throw closed();
    // A database that does not exist gives an error, and yet a connection, to database 0.
    if (connected && !this.#problem) {
      this.#state = 'up';
      return;
    }
    const error = this.#unreachable();
    if (this.client.status !== 'end') {
      const ended = new Promise((resolve) => this.client.once('end', resolve));
      this.client.disconnect();
      await within(1000, ended);
    }
    this.#opening = undefined;
    throw error;
  }

  /**
   * Starts `work` once Redis is up. Rejects when it has been down or silent for `patience`, and on
   * `close()`. Work that has started goes on even then, and its signal says that nobody waits for it.
   * @template T
   * @param {(signal: AbortSignal) => Promise<T>} work
   * @returns {Promise<T>}
   */
  async run(work, patience = PATIENCE) {
    await this.open();
    /** @type {NodeJS.Timeout | undefined} */
    let timer;
    const call = new AbortController();
    const outage = new Stopwatch();
    return new Promise((resolve, reject) => {
      let hasStarted = false;
      const check = () => {
        if (this.#state === 'closed') return reject(closed());
        if (this.client.status === 'ready' && !this.#watchdog.isSilent) {
          outage.reset();
          if (!hasStarted) Promise.resolve(call.signal).then(work).then(resolve, fail);
          hasStarted = true;
        } else if (outage.lap() >= patience) reject(this.#unreachable());
      };
      /** @param {unknown} thrown */
      const fail = (thrown) => {
        if (this.#state === 'closed') reject(closed());
        else reject(thrown instanceof NoAnswer ? this.#unreachable(thrown) : this.#refused(thrown));
      };
      timer = setInterval(check, POLL);
      check();
    }).finally(() => {
      clearInterval(timer);
      call.abort();
    });
  }

  close() {
    this.#state = 'closed';
    if (this.client.status !== 'end') this.client.disconnect();
  }

  #unreachable(cause = this.#problem) {
    const problem = this.#describe(cause ?? 'no answer');
    const remedy = /WRONGPASS|NOAUTH|invalid password/.test(problem)
      ? 'Check the user name and the password.'
      : 'Check the address, and that Redis is running.';
    return sourceError(`Could not connect to ${this.#name} (${problem}). ${remedy}`);
  }

  /** @param {unknown} thrown */
  #refused(thrown) {
    return sourceError(
      `A request to ${this.#name} failed (${this.#describe(thrown)}). Check that it is writable, ` +
        'has free memory and lets this user run scripts.',
    );
  }

  /**
   * Only the text is passed on, since an error of ioredis holds its command's arguments.
   * @param {unknown} thrown
   */
  #describe(thrown) {
    const text = messageOf(thrown) || String(Object(thrown).code);
    const { password } = this.client.options;
    return password ? text.replaceAll(password, '***') : text;
  }
}

function closed() {
  return sourceError('This BullMqFailureSource is closed. Make a new one.');
}

/**
 * Whether `promise` is fulfilled within `limit` milliseconds.
 * @param {number} limit
 * @param {Promise<unknown>} promise
 * @returns {Promise<boolean>}
 */
function within(limit, promise) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, limit, false);
    const settle = (/** @type {boolean} */ isFulfilled) => () => {
      clearTimeout(timer);
      resolve(isFulfilled);
    };
    promise.then(settle(true), settle(false));
  });
}

/**
 * Waits for a connection that has no watchdog, for as long as a call waits for Redis.
 * @param {Promise<unknown>} connecting
 */
async function awaitConnection(connecting) {
  if (!(await within(PATIENCE, Promise.allSettled([connecting])))) throw new NoAnswer('no answer');
  await connecting;
}

module.exports = { Link, awaitConnection, loadPeers, within };
