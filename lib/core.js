// What the classes and the command line share: the native object, and the answers to its requests.
'use strict';

const convert = require('./convert.js');
const { print } = require('./emitter.js');
const { describeHost, untilExit } = require('./host.js');
const native = require('./native.js');

/**
 * @import * as api from '../index.d.ts'
 * @typedef {Record<string, (request: any) => unknown>} Handlers
 */

class Core {
  #native;
  #emitter;
  /** @type {Pick<api.AgentFixerOptions, 'stderr' | 'canUseTool'>} */
  #callbacks = {};
  /** @type {Set<Promise<unknown>>} */
  #calls = new Set();

  /**
   * @param {'loop' | 'fixer' | 'cli'} kind
   * @param {unknown} config
   * @param {api.AgentFixerOptions | undefined} ai the part of `config` that holds the callbacks
   * @param {import('node:events').EventEmitter} emitter
   */
  constructor(kind, config, ai, emitter) {
    const json = convert.toJson(config, 'FIXWRIGHT_INVALID_CONFIG', 'config');
    this.#native = convert.callNative(() => new native.NativeCore(kind, json, describeHost()));
    this.setCallbacks(ai);
    this.#emitter = emitter;
    this.#native.warnings().forEach((warning) => print(warning));
  }

  /** @param {api.AgentFixerOptions | undefined} ai */
  setCallbacks(ai) {
    this.#callbacks = { stderr: ai?.stderr, canUseTool: ai?.canUseTool };
  }

  /** @param {api.VerbosityLevel} level */
  setVerbosity(level) {
    const json = convert.toJson(level, 'FIXWRIGHT_INVALID_ARGUMENT', 'verbosity');
    convert.callNative(() => this.#native.setVerbosity(json));
  }

  /** @returns {api.VerbosityLevel} */
  getVerbosity() {
    return JSON.parse(this.#native.verbosity());
  }

  async stop() {
    this.#native.stop();
    await Promise.allSettled(this.#calls);
  }

  /**
   * @param {string} method
   * @param {string} json its arguments
   * @param {string} [source] `none`, `directory` or `custom`
   * @param {Handlers} [more] answers to the requests that only this caller gets
   */
  async call(method, json, source = 'none', more = {}) {
    const handlers = this.#handlers();
    const dispatch = dispatcher((kind) => more[kind] ?? handlers[kind]);
    const call = convert.callNative(() =>
      this.#native.call(method, json, describeHost(), source, dispatch),
    );
    const relieve = untilExit(() => this.#native.killChildren());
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

  /** @returns {Handlers} */
  #handlers() {
    /** @type {AbortController | undefined} */
    let asking;
    return {
      emit: ({ name, arguments: args }) => {
        // A question that is still open when the agent ends will never be read.
        if (name === 'agent:error') asking?.abort();
        this.#emitter.emit(name, ...convert.reviveEvent(name, args));
      },
      print: ({ line }) => print(line),
      stderr: ({ data }) => {
        Promise.resolve(this.#callbacks.stderr?.(data)).catch(() => {});
      },
      canUseTool: async ({ name, input, toolUseID }) => {
        const own = (asking = new AbortController());
        try {
          return await this.#callbacks.canUseTool?.(name, input, { signal: own.signal, toolUseID });
        } finally {
          if (asking === own) asking = undefined;
        }
      },
    };
  }
}

/**
 * The function that the core calls. It never rejects.
 * @param {(kind: string) => Handlers[string]} handlerOf
 */
function dispatcher(handlerOf) {
  return async (/** @type {string} */ text) => {
    try {
      const request = JSON.parse(text);
      const value = await handlerOf(request.kind)(request);
      return convert.toJson({ value }, 'FIXWRIGHT_INVALID_ARGUMENT', 'answer');
    } catch (thrown) {
      const code = thrown instanceof Error ? String(Object(thrown).code) : undefined;
      return JSON.stringify({ error: { code, message: convert.messageOf(thrown) } });
    }
  };
}

module.exports = { Core };
