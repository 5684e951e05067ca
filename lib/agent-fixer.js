'use strict';

const convert = require('./convert.js');
const { Core } = require('./core.js');
const { Emitter } = require('./emitter.js');

/** @import * as api from '../index.d.ts' */

class AgentFixer extends Emitter {
  #core;

  /** @param {api.AgentFixerOptions} [config] */
  constructor(config = {}) {
    super();
    this.#core = new Core('fixer', config, config, this);
  }

  /**
   * @param {api.FailureCase | api.OlderFailureCase} failureCase
   * @param {string} workDir
   * @param {api.PreviousAttempt[]} [previousAttempts]
   * @param {api.FixArtifacts} [artifacts]
   * @returns {Promise<api.AgentFixResult>}
   */
  async fix(failureCase, workDir, previousAttempts, artifacts) {
    const screenshot = convert.toBase64(artifacts?.screenshot);
    const args = {
      failureCase,
      workDir,
      previousAttempts,
      artifacts: { ...artifacts, screenshot },
    };
    const json = convert.toJson(args, 'FIXWRIGHT_INVALID_ARGUMENT', 'argument of fix()');
    return convert.reviveResult(await this.#core.call('fix', json));
  }

  stop() {
    return this.#core.stop();
  }

  /** @param {api.VerbosityLevel} level */
  setVerbosity(level) {
    this.#core.setVerbosity(level);
  }

  getVerbosity() {
    return this.#core.getVerbosity();
  }
}

module.exports = { AgentFixer };
