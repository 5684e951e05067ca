// Notices a Redis that has stopped answering while its socket stays open, as that of a frozen server
// or of a cut network does. ioredis's own `socketTimeout` would also end a slow upload of a large job.
'use strict';

/** @import { Redis } from 'ioredis' */

const TICK = 200;
/** A longer gap between two timers means that this process stood still, and not Redis. */
const MAX_LAP = 1000;

/** Adds up the time for which this process has waited. */
class Stopwatch {
  #total = 0;
  #last = performance.now();

  /** Returns the milliseconds since the last reset. Call it at least once a second. */
  lap() {
    const now = performance.now();
    this.#total += Math.min(now - this.#last, MAX_LAP);
    this.#last = now;
    return this.#total;
  }

  reset() {
    this.#total = 0;
    this.#last = performance.now();
  }
}

class Watchdog {
  /** Whether commands wait and nothing moves. The handshake of a new connection does not end that. */
  isSilent = false;
  #silence = new Stopwatch();
  #traffic = { read: 0, unsent: 0 };
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  #client;
  #limit;

  /**
   * @param {Redis} client
   * @param {number} limit the milliseconds of silence after which the socket is destroyed, so that
   *   ioredis connects anew and sends the unanswered commands again
   */
  constructor(client, limit) {
    this.#client = client;
    this.#limit = limit;
    client.on('connect', () => this.#start());
    client.on('ready', () => this.#start());
    client.on('close', () => clearInterval(this.#timer));
  }

  #start() {
    clearInterval(this.#timer);
    this.#traffic = trafficOf(this.#client.stream);
    this.#silence.reset();
    this.#timer = setInterval(() => this.#check(), TICK).unref();
  }

  #check() {
    const { stream, status, commandQueue } = this.#client;
    const before = this.#traffic;
    this.#traffic = trafficOf(stream);
    const hasMoved = this.#traffic.read > before.read || this.#traffic.unsent < before.unsent;
    const isSilent = commandQueue.length > 0 && !hasMoved;
    if (status === 'ready') this.isSilent = isSilent;
    if (!isSilent) this.#silence.reset();
    else if (this.#silence.lap() >= this.#limit) stream.destroy(new Error('no answer'));
  }
}

/**
 * Only the socket's handle shows the progress of one large write. Under TLS, that is its parent.
 * @param {any} socket
 * @returns {{ read: number, unsent: number }}
 */
function trafficOf(socket) {
  const { bytesRead, _handle: handle } = socket;
  const { _parent: tcp = handle } = handle ?? {};
  return { read: bytesRead, unsent: tcp?.writeQueueSize ?? 0 };
}

module.exports = { Stopwatch, Watchdog };
