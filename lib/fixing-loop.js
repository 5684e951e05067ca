'use strict';

const convert = require('./convert.js');
const { Emitter, print } = require('./emitter.js');
const { FileFailureSource, onProblem, setAside } = require('./file-source.js');
const { describeHost, untilExit } = require('./host.js');
const native = require('./native.js');

/** @import * as api from '../index.d.ts' */

class FixingLoop extends Emitter {
  #core;
  #source;
  /** @type {Set<Promise<unknown>>} */
  #calls = new Set();
  /** @type {Promise<void> | undefined} */
  #watching;

  /**
   * @param {api.FixwrightConfig} [config]
   * @param {api.FailureSource} [source]
   */
  constructor(config = {}, source = undefined) {
    super();
    const json = convert.toJson(config, 'FIXWRIGHT_INVALID_CONFIG', 'config');
    this.#core = convert.callNative(() => new native.NativeLoop(json, describeHost()));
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
    this.#core.warnings().forEach((warning) => print(warning));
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
      const onStarted = () => {
        started = true;
        resolve();
      };
      this.#call('start', 'null', onStarted).catch((error) => {
        this.#watching = undefined;
        if (started) this.emit('error', error);
        else reject(error);
      });
    });
    return this.#watching;
  }

  async stop() {
    this.#watching = undefined;
    this.#core.stop();
    await Promise.allSettled(this.#calls);
  }

  /** @param {api.VerbosityLevel} level */
  setVerbosity(level) {
    const json = convert.toJson(level, 'FIXWRIGHT_INVALID_ARGUMENT', 'verbosity');
    convert.callNative(() => this.#core.setVerbosity(json));
  }

  /** @returns {api.VerbosityLevel} */
  getVerbosity() {
    return JSON.parse(this.#core.verbosity());
  }

  /**
   * @param {string} method
   * @param {string} json
   * @param {() => void} [onStarted]
   */
  async #call(method, json, onStarted) {
    const kind = this.#source instanceof FileFailureSource ? 'directory' : 'custom';
    const source = this.#source ? kind : 'none';
    const dispatch = this.#dispatcher(onStarted);
    const call = convert.callNative(() =>
      this.#core.call(method, json, describeHost(), source, dispatch),
    );
    const relieve = untilExit(() => this.#core.killChildren());
    this.#calls.add(call);
    try {
      return JSON.parse(await call);
    } catch (thrown) {
      throw convert.fromNativeError(thrown);
    } finally {
      this.#calls.delete(call);
      relieve();
    }
  }

  /**
   * Answers the core's requests during one call. It never rejects.
   * @param {() => void} [onStarted]
   */
  #dispatcher(onStarted) {
    const source = this.#source;
    /** @param {unknown} error */
    const report = (error) => void this.emit('error', error);
    /** @type {Promise<api.FailureCase | null | undefined> | undefined} */
    let claim;
    /** @type {Record<string, (request: any) => unknown>} */
    const handlers = {
      emit: ({ name, arguments: args }) => {
        this.emit(name, ...convert.reviveEvent(name, args));
        if (name === 'started') onStarted?.();
      },
      print: ({ line }) => print(line),
      next: () => {
        const isDirectory = source instanceof FileFailureSource;
        claim = Promise.resolve(
          isDirectory ? source.next({ [onProblem]: report }) : source?.next(),
        );
        return claim;
      },
      updateStatus: async ({ id, status, summary }) => {
        await source?.updateStatus(id, status, convert.reviveSummary(summary));
      },
      setAside: ({ id }) =>
        source instanceof FileFailureSource && setAside(source, id).catch(report),
      abandonNext: () => {
        claim?.then((late) => late && source?.updateStatus(late.id, 'pending')).catch(report);
      },
    };
    return async (/** @type {string} */ text) => {
      try {
        const request = JSON.parse(text);
        const value = await handlers[request.kind](request);
        return convert.toJson({ value }, 'FIXWRIGHT_INVALID_CASE', 'failure case');
      } catch (thrown) {
        const code = thrown instanceof Error ? String(Object(thrown).code) : undefined;
        return JSON.stringify({ error: { code, message: convert.messageOf(thrown) } });
      }
    };
  }
}

module.exports = { FixingLoop };
