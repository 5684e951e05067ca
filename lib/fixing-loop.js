'use strict';

const convert = require('./convert.js');
const { Core } = require('./core.js');
const { Emitter } = require('./emitter.js');
const { FileFailureSource, onProblem, setAside } = require('./file-source.js');

/** @import * as api from '../index.d.ts' */

class FixingLoop extends Emitter {
  #core;
  #source;
  /** @type {Promise<void> | undefined} */
  #watching;

  /**
   * @param {api.FixwrightConfig} [config]
   * @param {api.FailureSource} [source]
   */
  constructor(config = {}, source = undefined) {
    super();
    this.#core = new Core('loop', config, config?.ai, this);
    this.#source = source ?? undefined;
    const methods = this.#source === undefined ? [] : [source?.next, source?.updateStatus];
    if (methods.some((method) => typeof method !== 'function')) {
      throw convert.toError({
        code: 'FIXWRIGHT_INVALID_ARGUMENT',
        message:
          'The source must have the methods next() and updateStatus(). For a folder of cases, ' +
          'pass new FileFailureSource(folder).',
      });
    }
  }

  /**
   * @param {api.FailureCase | api.OlderFailureCase} failureCase
   * @returns {Promise<api.FixCompletionSummary>}
   */
  async processFailure(failureCase) {
    const json = convert.toJson(failureCase, 'FIXWRIGHT_INVALID_CASE', 'failure case');
    return convert.reviveSummary(await this.#call('processFailure', json));
  }

  /** @returns {Promise<api.FixCompletionSummary[]>} */
  async runOnce() {
    return (await this.#call('runOnce', 'null')).map(convert.reviveSummary);
  }

  /** @returns {Promise<void>} */
  start() {
    this.#watching ??= new Promise((resolve, reject) => {
      let started = false;
      const watching = () => {
        started = true;
        resolve();
      };
      this.#call('start', 'null', { watching }).catch((error) => {
        this.#watching = undefined;
        if (started) this.emit('error', error);
        else reject(error);
      });
    });
    return this.#watching;
  }

  stop() {
    this.#watching = undefined;
    return this.#core.stop();
  }

  /** @param {api.VerbosityLevel} level */
  setVerbosity(level) {
    this.#core.setVerbosity(level);
  }

  getVerbosity() {
    return this.#core.getVerbosity();
  }

  /**
   * @param {string} method
   * @param {string} json
   * @param {import('./core.js').Handlers} [more]
   */
  #call(method, json, more) {
    const source = this.#source;
    if (!source) return this.#core.call(method, json);
    const directory = source instanceof FileFailureSource ? source : undefined;
    /** @param {unknown} error */
    const report = (error) => void this.emit('error', error);
    /** @type {Promise<api.FailureCase | null | undefined> | undefined} */
    let claim;
    return this.#core.call(method, json, directory ? 'directory' : 'custom', {
      ...more,
      next: () => {
        claim = Promise.resolve(
          directory ? directory.next({ [onProblem]: report }) : source.next(),
        );
        return claim;
      },
      updateStatus: async ({ id, status, summary }) => {
        await source.updateStatus(id, status, convert.reviveSummary(summary));
      },
      setAside: ({ id }) => directory && setAside(directory, id).catch(report),
      abandonNext: () => {
        claim?.then((late) => late && source.updateStatus(late.id, 'pending')).catch(report);
      },
    });
  }
}

module.exports = { FixingLoop };
