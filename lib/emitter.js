'use strict';

const { EventEmitter } = require('node:events');
const { messageOf, toError } = require('./convert.js');
const { inert } = require('./log-text.js');

/** @param {string} line */
function print(line) {
  // Unlike a bare write, the console survives a closed stderr.
  console.error('%s', inert(`[fixwright] ${line}`));
}

/**
 * An emitter whose listeners cannot break the work or one another, and on which `error` needs no
 * listener.
 */
class Emitter extends EventEmitter {
  /**
   * @param {string | symbol} name
   * @param {any[]} args
   */
  emit(name, ...args) {
    const listeners = this.rawListeners(name);
    if (name === 'error' && listeners.length === 0) print(messageOf(args[0]));
    /** @param {unknown} cause */
    const report = (cause) => {
      const message = `A listener for '${String(name)}' threw: ${messageOf(cause)}`;
      if (name === 'error') print(message);
      else this.emit('error', toError({ code: 'FIXWRIGHT_LISTENER', message }, cause));
    };
    for (const listener of listeners) {
      try {
        Promise.resolve(Reflect.apply(listener, this, args)).catch(report);
      } catch (cause) {
        report(cause);
      }
    }
    return listeners.length > 0;
  }
}

module.exports = { Emitter, print };
