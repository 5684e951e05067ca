'use strict';

const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { fromNativeError, toError, toJson } = require('./convert.js');
const { print } = require('./emitter.js');
const native = require('./native.js');

/** @import { FailureCase, FailureCaseStatus } from '../index.d.ts' */

const INVALID = 'FIXWRIGHT_INVALID_ARGUMENT';

/** The key under which a loop asks for the reports of broken files. Without one they are printed. */
const onProblem = Symbol('onProblem');

/**
 * For a loop: releases a case, and leaves its file alone until someone changes it.
 * @type {(source: FileFailureSource, id: string) => Promise<unknown>}
 */
let setAside = async () => {};

class FileFailureSource {
  #directory;

  /** @param {string | URL} directory */
  constructor(directory) {
    const folder = directory instanceof URL ? fileURLToPath(directory) : directory;
    if (typeof folder !== 'string' || folder === '') {
      const message = "FileFailureSource needs the path of a folder, such as './failure-cases'.";
      throw toError({ code: INVALID, message });
    }
    this.#directory = new native.NativeDirectory(path.resolve(folder));
  }

  /**
   * @param {{ [onProblem]?: (error: Error) => void }} [hooks]
   * @returns {Promise<FailureCase | null>}
   */
  async next(hooks) {
    const reply = await this.#directory.next().catch(rethrow);
    const { value, problems } = JSON.parse(reply);
    const report = hooks?.[onProblem] ?? ((error) => print(error.message));
    for (const problem of problems) report(toError(problem));
    return value;
  }

  /**
   * @param {string} id
   * @param {FailureCaseStatus} status
   */
  async updateStatus(id, status) {
    const update = this.#directory.update(
      toJson(id, INVALID, 'id'),
      toJson(status, INVALID, 'status'),
    );
    await update.catch(rethrow);
  }

  static {
    setAside = (source, id) => source.#directory.setAside(id).catch(rethrow);
  }
}

/**
 * @param {unknown} thrown
 * @returns {never}
 */
function rethrow(thrown) {
  throw fromNativeError(thrown);
}

module.exports = { FileFailureSource, onProblem, setAside };
