'use strict';

const { pathToFileURL } = require('node:url');

/**
 * What a config file in JavaScript or TypeScript exports, or what its exported function returns.
 * @param {string} file
 * @returns {Promise<import('../index.d.ts').FixwrightConfig | undefined>}
 */
async function loadConfig(file) {
  // jiti reads TypeScript, and `export default` in a CommonJS package, on every Node that we support.
  const loaded = /\.[cm]js$/.test(file)
    ? await import(pathToFileURL(file).href)
    : await require('jiti')
        .createJiti(file, { fsCache: false, interopDefault: false })
        .import(file);
  const exported = Object(loaded).default ?? loaded;
  return typeof exported === 'function' ? exported() : exported;
}

module.exports = { loadConfig };
