// Loads the addon: the one built beside this package, or else its platform package.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { platformName } = require('./platform.js');

/**
 * The exports of src/binding. Data crosses as JSON text.
 * @typedef {object} Native
 * @property {() => string} defaultConfig
 * @property {() => string} generateId
 * @property {(folder: string) => string | null} findConfig
 * @property {(report: string, options: string, host: string) => Promise<string>} saveRun
 * @property {(failureCase: string, folder: string) => Promise<string>} packJob
 * @property {(data: string) => Promise<string>} unpackJob
 * @property {new (kind: string, config: string, host: string) => NativeCore} NativeCore
 * @property {new (folder: string) => NativeDirectory} NativeDirectory
 *
 * @typedef {object} NativeCore
 * @property {() => string[]} warnings
 * @property {() => string} verbosity
 * @property {(level: string) => void} setVerbosity
 * @property {(method: string, args: string, host: string, source: string,
 *   dispatch: (request: string) => Promise<string>) => Promise<string>} call
 * @property {() => void} stop
 * @property {() => void} killChildren
 *
 * @typedef {object} NativeDirectory
 * @property {() => Promise<string>} next
 * @property {(id: string, status: string) => Promise<string>} update
 * @property {(id: string) => Promise<string>} setAside
 */

/** @returns {Native} */
function load() {
  const platform = platformName();
  const built = path.join(__dirname, '..', `fixwright.${platform}.node`);
  try {
    return require(fs.existsSync(built) ? built : `@autowright/fixwright-${platform}`);
  } catch (cause) {
    const { code, message } = /** @type {NodeJS.ErrnoException} */ (cause);
    const problem = code === 'MODULE_NOT_FOUND' ? 'is missing' : `did not load (${message})`;
    const error = new Error(
      `Fixwright's native addon for ${platform} ${problem}. Install again on this machine, with ` +
        'optional dependencies. From a git URL, that takes Rust and no --ignore-scripts, and a tarball must have been packed on this platform. ' +
        'In a checkout, run `npm run build`.',
      { cause },
    );
    throw Object.assign(error, { code: 'FIXWRIGHT_ADDON_MISSING' });
  }
}

module.exports = load();
