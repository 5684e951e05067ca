// The jobs that one source holds, from taking one to its end. Any command here may be answered
// late, and may run twice, since ioredis sends it again when its answer was lost.
'use strict';

const { randomUUID } = require('node:crypto');
const { fromNativeError } = require('./convert.js');
const { print } = require('./emitter.js');
const native = require('./native.js');
const { awaitConnection } = require('./queue-link.js');

/** @import { Job, Worker } from 'bullmq' */
/** @import { FailureCase } from '../index.d.ts' */

/** How often a job comes back after its worker has died. A case may be what kills them. */
const MOST_STALLS = 3;
const KEEP_COMPLETED = { age: 7 * 24 * 3600, count: 10000 };
/** How long a job stands back for a held one that has the same case id. */
const TWIN_DELAY = 5000;

/**
 * @typedef {object} Held
 * @property {Job} job
 * @property {Map<unknown, Job>} twins the jobs that stand back for this one
 * @property {string | null} [outcome] as JSON, or `null` to put it back. Absent while it is worked on.
 * @property {Promise<void>} [ending]
 */

const ignore = () => {};

class Jobs {
  /** @type {Map<string, Held>} by case id */
  #held = new Map();
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Promise<unknown>} */
  #taking = Promise.resolve();
  #bullmq;
  #client;
  #store;
  #settings;

  /**
   * @param {typeof import('bullmq')} bullmq
   * @param {import('ioredis').Redis} client
   * @param {InstanceType<typeof import('./queue-store.js').Store>} store
   * @param {import('./queue-options.js').Settings} settings
   */
  constructor(bullmq, client, store, settings) {
    this.#bullmq = bullmq;
    this.#client = client;
    this.#store = store;
    this.#settings = settings;
  }

  /**
   * Holds the next case and gives it. Calls take turns, so that one which was given up has put its
   * case back before the next one looks.
   * @param {AbortSignal} signal says that nobody waits for the case any more
   */
  take(signal) {
    const taken = this.#taking.then(() => this.#take(signal));
    this.#taking = taken.catch(ignore);
    return taken;
  }

  /** @param {AbortSignal} signal */
  async #take(signal) {
    while (!signal.aborted) {
      const job = await this.#fetch();
      if (!job) break;
      const failureCase = await this.#admit(job);
      if (!failureCase) continue;
      if (!signal.aborted) return failureCase;
      await this.end(failureCase.id, null);
    }
    return null;
  }

  async #openWorker() {
    if (this.#worker) return this.#worker;
    const { queue, prefix, lockDuration } = this.#settings;
    const worker = new this.#bullmq.Worker(queue, null, {
      connection: this.#client,
      prefix,
      lockDuration,
      stalledInterval: Math.ceil(lockDuration / 3),
      maxStalledCount: MOST_STALLS,
      removeOnComplete: KEEP_COMPLETED,
      autorun: false,
    });
    // Whatever is wrong with Redis also fails a call, which reports it.
    this.#worker = worker.on('error', ignore);
    try {
      // A worker opens a second connection, without which BullMQ 5 takes no job.
      await awaitConnection(worker.waitUntilReady());
    } catch (thrown) {
      this.#worker = undefined;
      closeWorker(worker).catch(ignore);
      throw thrown;
    }
    afterEachStalledCheck(worker, () => this.#store.expireStalledMarks());
    await worker.startStalledCheckTimer();
    return worker;
  }

  /**
   * Returns the next job, locked. Unless it is then admitted, it comes back as stalled.
   * @returns {Promise<Job | undefined>}
   */
  async #fetch() {
    const worker = await this.#openWorker();
    for (;;) {
      const token = randomUUID();
      const socket = this.#client.stream;
      const job = await worker.getNextJob(token, { block: false });
      if (this.#client.stream === socket) return job;
      // The request went out on more than one connection, and may have locked a job each time.
      for (const id of await this.#store.lockedWith(token)) {
        const locked = await this.#bullmq.Job.fromId(/** @type {any} */ (worker), id);
        // One that cannot be put back comes back as stalled.
        await locked?.moveToWait(token).catch(ignore);
      }
    }
  }

  /**
   * Holds the job and gives its case, or else deals with the job and gives `null`.
   * @param {Job} job
   * @returns {Promise<FailureCase | null>}
   */
  async #admit(job) {
    const outcome = await this.#store.outcomeOf(job);
    if (outcome !== null) return this.#complete(job, outcome).then(() => null);
    // BullMQ 6 leaves it to the caller to fail a job that has stalled too often.
    if (job.deferredFailure) return this.#fail(job, job.deferredFailure);

    /** @type {FailureCase} */
    let failureCase;
    try {
      failureCase = JSON.parse(await native.unpackJob(JSON.stringify(job.data ?? null)));
    } catch (thrown) {
      return this.#fail(job, fromNativeError(thrown).message);
    }
    dropArtifacts(job);

    const held = this.#held.get(failureCase.id);
    if (!held) {
      this.#held.set(failureCase.id, { job, twins: new Map() });
      return failureCase;
    }
    if (held.job.id === job.id) {
      // Its lock was lost, and it has come back to the source that is still working on it.
      held.job = job;
    } else {
      // `updateStatus` could not tell the two apart.
      held.twins.set(job.id, job);
      await moved(job, 'delayed', job.moveToDelayed(Date.now() + TWIN_DELAY, job.token));
    }
    return null;
  }

  /** @param {string} caseId */
  has(caseId) {
    return this.#held.has(caseId);
  }

  /**
   * Completes a job or puts it back. When Redis refuses, `renew` goes on trying.
   * @param {string} caseId
   * @param {string | null} outcome
   */
  async end(caseId, outcome) {
    const held = this.#held.get(caseId);
    if (!held) return;
    held.outcome ??= outcome;
    held.ending ??= this.#end(caseId, held).finally(() => delete held.ending);
    await held.ending;
  }

  /**
   * @param {string} caseId
   * @param {Held} held
   */
  async #end(caseId, held) {
    // Recorded first, so that whoever has the job next completes it if this worker cannot.
    const outcome = held.outcome && (await this.#store.recordOutcome(held.job, held.outcome));
    const { job } = held;
    const lock = this.#store.lockOf(job);
    const hasEnded = held.outcome && !outcome;
    if (hasEnded) await this.#store.release(lock);
    else if (await this.#store.hold(lock)) {
      try {
        await (outcome ? this.#complete(job, outcome) : job.moveToWait(lock.token));
      } catch (thrown) {
        if (await this.#store.holds(lock)) throw thrown;
      }
    }
    this.#held.delete(caseId);
    // Another worker may have taken one by now.
    await Promise.allSettled([...held.twins.values()].map((twin) => twin.promote()));
  }

  /**
   * @param {Job} job
   * @param {string} outcome
   */
  async #complete(job, outcome) {
    await moved(job, 'completed', job.moveToCompleted(JSON.parse(outcome), job.token ?? '', false));
    dropArtifacts(job);
    await Promise.allSettled([job.updateData(job.data), this.#store.forgetOutcome(job)]);
  }

  /**
   * @param {Job} job
   * @param {string} reason
   */
  async #fail(job, reason) {
    const error = new this.#bullmq.UnrecoverableError(reason);
    await moved(job, 'failed', job.moveToFailed(error, job.token ?? '', false));
    print(`The job ${JSON.stringify(job.id)} is kept among the queue's failed jobs: ${reason}`);
    return null;
  }

  renew() {
    return [...this.#held].map(([caseId, { job, outcome, ending }]) =>
      Promise.all([
        ending ?? this.#store.hold(this.#store.lockOf(job)),
        outcome === undefined || this.end(caseId, outcome),
      ]),
    );
  }

  giveBack() {
    return [...this.#held.keys()].map((caseId) => this.end(caseId, null));
  }

  async close() {
    if (this.#worker) await closeWorker(this.#worker);
  }
}

/**
 * When BullMQ 5 closes a connection that is still opening, it drops its listeners and then emits an
 * error on it, which would end the process. So its private connections get a listener again.
 * @param {any} worker
 */
async function closeWorker(worker) {
  // After a check for stalled jobs that is under way, BullMQ 5 would wait out one more interval.
  worker.opts.stalledInterval = 1;
  await worker.close(true);
  worker.blockingConnection?.on('error', ignore);
  worker.connection?.on('error', ignore);
}

/**
 * Waits for a move. One that ran twice fails the second time, although the job has arrived.
 * @param {Job} job
 * @param {import('bullmq').JobState} state
 * @param {Promise<unknown>} move
 */
async function moved(job, state, move) {
  try {
    await move;
  } catch (thrown) {
    if ((await job.getState()) !== state) throw thrown;
  }
}

/**
 * BullMQ has no event for this, so its private method is wrapped. A version without that method
 * never calls the wrapper.
 * @param {any} worker
 * @param {() => Promise<void>} action
 */
function afterEachStalledCheck(worker, action) {
  const check = worker.moveStalledJobsToWait;
  worker.moveStalledJobsToWait = async () => {
    await check.call(worker);
    await action();
  };
}

/**
 * They are large and hold secrets, so neither a held nor a completed job keeps them.
 * @param {Job} job
 */
function dropArtifacts(job) {
  const failure = job.data?.case?.failure;
  if (failure) failure.artifacts = {};
}

module.exports = { Jobs };
