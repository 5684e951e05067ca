'use strict';

const convert = require('./convert.js');
const { Core } = require('./core.js');
const { Emitter } = require('./emitter.js');
const { FileFailureSource } = require('./file-source.js');
const { sourceHandlers } = require('./source-handlers.js');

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
    const handlers = sourceHandlers(source, (error) => void this.emit('error', error));
    const kind = source instanceof FileFailureSource ? 'directory' : 'custom';
    return this.#core.call(method, json, kind, { ...more, ...handlers });
  }
}

module.exports = { FixingLoop };
