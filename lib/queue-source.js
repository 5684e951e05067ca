// A queue as a source of cases. It decides which calls wait out an outage, and keeps leases alive.
'use strict';

const { randomUUID } = require('node:crypto');
const path = require('node:path');
const { fromNativeError, toError, toJson } = require('./convert.js');
const native = require('./native.js');
const { Jobs } = require('./queue-jobs.js');
const { Link, loadPeers, within } = require('./queue-link.js');
const { invalid, resolveOptions } = require('./queue-options.js');
const { Store } = require('./queue-store.js');

/** @import * as api from '../index.d.ts' */
/** @import * as queue from '../bullmq.js' */

const STATUSES = ['pending', 'processing', 'fixed', 'unfixable'];
/** How long each step of `close()` may take. */
const GRACE = 2000;

/** @implements {api.FailureSource} */
class BullMqFailureSource {
  #id = randomUUID();
  /** @type {Map<string, import('./queue-store.js').Lease>} */
  #claims = new Map();
  /** @type {import('bullmq').Queue | undefined} */
  #queue;
  /** @type {NodeJS.Timeout | undefined} */
  #renewal;
  /** @type {Promise<void> | undefined} */
  #closing;
  #settings;
  #bullmq;
  #link;
  #store;
  #jobs;

  /** @param {queue.BullMqFailureSourceOptions} [options] */
  constructor(options) {
    this.#settings = resolveOptions(options);
    const { bullmq, Redis } = loadPeers();
    this.#bullmq = bullmq;
    this.#link = new Link(Redis, this.#settings.connection);
    this.#store = new Store(this.#link.client, this.#settings);
    this.#jobs = new Jobs(bullmq, this.#link.client, this.#store, this.#settings);
    this.#link.client.on('ready', () => {
      this.#renewal ??= setInterval(() => this.#renew(), this.#settings.lockDuration / 3).unref();
      this.#renew();
    });
  }

  async ready() {
    await this.#link.run(() => this.#openQueue().waitUntilReady());
  }

  /**
   * @param {api.FailureCase | api.OlderFailureCase} failureCase
   * @param {queue.EnqueueOptions} [options]
   * @returns {Promise<string>}
   */
  async enqueue(failureCase, options) {
    const baseDir = options?.baseDir ?? '.';
    if (typeof baseDir !== 'string') throw invalid('`baseDir` must be the path of a folder.');
    const json = toJson(failureCase, 'FIXWRIGHT_INVALID_CASE', 'failure case');
    const packed = await native.packJob(json, path.resolve(baseDir)).catch((thrown) => {
      throw fromNativeError(thrown);
    });
    const { id, data } = JSON.parse(packed);
    await this.#link.run(() => this.#openQueue().add(data.case.id, data, { jobId: id }));
    return id;
  }

  /** @returns {Promise<api.FailureCase | null>} */
  async next() {
    return this.#link.run((signal) => this.#jobs.take(signal));
  }

  /**
   * @param {string} id
   * @param {api.FailureCaseStatus} status
   * @param {api.FixCompletionSummary} [summary]
   */
  async updateStatus(id, status, summary) {
    if (!STATUSES.includes(status)) throw invalid(`\`status\` must be ${STATUSES.join(', ')}.`);
    if (!this.#jobs.has(id)) {
      const message = `This source does not hold the case ${JSON.stringify(id)}. Update only a case that its next() gave, until that has ended.`;
      throw toError({ code: 'FIXWRIGHT_CASE_NOT_FOUND', message });
    }
    if (status === 'processing') return;
    const result = summary ?? { failureCaseId: id, status };
    const outcome =
      status === 'pending' ? null : toJson(result, 'FIXWRIGHT_INVALID_ARGUMENT', 'summary');
    await this.#link.run(() => this.#jobs.end(id, outcome), Infinity);
  }

  /**
   * @param {string} cause
   * @param {string} caseId
   */
  async claimCause(cause, caseId) {
    const [name, claim] = this.#claim(cause, caseId);
    // Noted before the answer, so that a release in between ends the renewals.
    this.#claims.set(name, claim);
    let isOurs = false;
    try {
      isOurs = await this.#link.run(() => this.#store.hold(claim), Infinity);
      return isOurs;
    } finally {
      if (!isOurs) this.#claims.delete(name);
    }
  }

  /**
   * @param {string} cause
   * @param {string} caseId
   */
  async releaseCause(cause, caseId) {
    const [name, claim] = this.#claim(cause, caseId);
    this.#claims.delete(name);
    await this.#link.run(() => this.#store.release(claim), Infinity);
  }

  close() {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close() {
    clearInterval(this.#renewal);
    if (this.#link.client.status === 'ready') {
      const releases = [...this.#claims.values()].map((claim) => this.#store.release(claim));
      await within(GRACE, Promise.allSettled([...releases, ...this.#jobs.giveBack()]));
    }
    const closing = Promise.allSettled([this.#jobs.close(), this.#queue?.close()]);
    this.#link.close();
    await within(GRACE, closing);
  }

  /**
   * @param {string} cause
   * @param {string} caseId
   * @returns {[name: string, claim: import('./queue-store.js').Lease]}
   */
  #claim(cause, caseId) {
    return [JSON.stringify([cause, caseId]), this.#store.claimOn(cause, `${this.#id} ${caseId}`)];
  }

  /** What fails is tried again at the next turn. */
  #renew() {
    if (this.#closing || this.#link.client.status !== 'ready') return;
    const claims = [...this.#claims.values()].map((claim) => this.#store.hold(claim));
    void Promise.allSettled([...claims, ...this.#jobs.renew()]);
  }

  #openQueue() {
    const { queue, prefix } = this.#settings;
    // Whatever is wrong with Redis also fails a call, which reports it.
    this.#queue ??= new this.#bullmq.Queue(queue, { connection: this.#link.client, prefix }).on(
      'error',
      () => {},
    );
    return this.#queue;
  }
}

/**
 * @param {api.FailureCase | api.OlderFailureCase} failureCase
 * @param {queue.QueueOptions & queue.EnqueueOptions} [options]
 */
async function enqueue(failureCase, options = {}) {
  // Anything but an object is left for the constructor to refuse.
  const { baseDir, ...rest } = Object(options);
  const source = new BullMqFailureSource(Object(options) === options ? rest : options);
  try {
    return await source.enqueue(failureCase, { baseDir });
  } finally {
    await source.close();
  }
}

module.exports = { BullMqFailureSource, enqueue };
