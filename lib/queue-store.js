// What Fixwright does in Redis beside BullMQ: leases, and the outcomes of jobs. Each step is atomic.
'use strict';

/** @import { Redis } from 'ioredis' */

/**
 * A key that runs out unless its holder renews it: the lock of a job, or the claim on a cause.
 * @typedef {{ key: string, token: string }} Lease
 */

const HOLD = `
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return 1`;

const RELEASE = `
if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end`;

/** A field of the job's own hash, so that it goes when the job does. */
const OUTCOME = 'fixwrightOutcome';

const RECORD = `
if redis.call('EXISTS', KEYS[1]) == 0 or redis.call('HEXISTS', KEYS[1], 'finishedOn') == 1 then
  return false
end
redis.call('HSETNX', KEYS[1], '${OUTCOME}', ARGV[1])
return redis.call('HGET', KEYS[1], '${OUTCOME}')`;

const LOCKED_WITH = `
local ids = {}
for _, id in ipairs(redis.call('LRANGE', KEYS[1], 0, -1)) do
  if redis.call('GET', ARGV[1] .. id .. ':lock') == ARGV[2] then table.insert(ids, id) end
end
return ids`;

class Store {
  #client;
  #root;
  #duration;

  /**
   * @param {Redis} client
   * @param {import('./queue-options.js').Settings} settings
   */
  constructor(client, { prefix, queue, lockDuration }) {
    this.#client = client;
    this.#root = `${prefix}:${queue}:`;
    this.#duration = lockDuration;
  }

  /**
   * @param {import('bullmq').Job} job
   * @returns {Lease} the lock that BullMQ made when it handed out the job
   */
  lockOf({ id, token = '' }) {
    return { key: `${this.#root}${id}:lock`, token };
  }

  /**
   * @param {string} cause
   * @param {string} token
   * @returns {Lease}
   */
  claimOn(cause, token) {
    return { key: `${this.#root}cause:${cause}`, token };
  }

  /**
   * Takes or renews a lease. Unlike BullMQ's `extendLock`, this also takes back a lock that ran out
   * while Redis was down.
   * @param {Lease} lease
   */
  async hold({ key, token }) {
    return Number(await this.#client.eval(HOLD, 1, key, token, this.#duration)) === 1;
  }

  /** @param {Lease} lease */
  async holds({ key, token }) {
    return (await this.#client.get(key)) === token;
  }

  /** @param {Lease} lease */
  async release({ key, token }) {
    await this.#client.eval(RELEASE, 1, key, token);
  }

  /**
   * Returns the ids of the active jobs whose lock has this token, the latest first.
   * @param {string} token
   */
  async lockedWith(token) {
    const ids = await this.#client.eval(LOCKED_WITH, 1, `${this.#root}active`, this.#root, token);
    return /** @type {string[]} */ (ids);
  }

  /**
   * BullMQ's check for stalled jobs marks each active job, and the next check puts back the marked
   * ones that have no lock. Every lock runs out in a long outage, so the marks must run out sooner.
   * The first check afterwards then only marks, and living workers have time to renew their locks.
   */
  async expireStalledMarks() {
    // Checks are a third of the duration apart, and a living worker's lock has two thirds left.
    const lifetime = Math.ceil(Math.max(this.#duration / 2, this.#duration / 3 + 1000));
    await this.#client.pexpire(`${this.#root}stalled`, lifetime);
  }

  /**
   * Needs no lock. Gives the first outcome that was recorded, or `null` for a job that has ended.
   * @param {import('bullmq').Job} job
   * @param {string} outcome
   */
  async recordOutcome({ id }, outcome) {
    const first = await this.#client.eval(RECORD, 1, this.#root + id, outcome);
    return typeof first === 'string' ? first : null;
  }

  /** @param {import('bullmq').Job} job */
  outcomeOf({ id }) {
    return this.#client.hget(this.#root + id, OUTCOME);
  }

  /** @param {import('bullmq').Job} job */
  forgetOutcome({ id }) {
    return this.#client.hdel(this.#root + id, OUTCOME);
  }
}

module.exports = { Store };
