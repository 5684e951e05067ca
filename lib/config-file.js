'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');

/**
 * What a config file in JavaScript or TypeScript exports, or what its exported function returns.
 * @param {string} file
 * @returns {Promise<import('../index.d.ts').FixwrightConfig | undefined>}
 */
async function loadConfig(file) {
  const loaded = await loadModule(file);
  const exported = Object(loaded).default ?? loaded;
  return typeof exported === 'function' ? exported() : exported;
}

/** @param {string} file */
function loadModule(file) {
  if (/\.[cm]js$/.test(file)) return import(pathToFileURL(file).href);
  // jiti reads TypeScript, and `export default` in a CommonJS package, on every Node that we support.
  const jiti = require('jiti').createJiti(file, { fsCache: false, interopDefault: false });
  const ext = path.extname(file).toLowerCase();
  if (file.endsWith(ext)) return jiti.import(file);
  // Neither Node nor jiti knows an extension in capitals.
  const options = { filename: file, ext, async: true, forceTranspile: true };
  return jiti.evalModule(fs.readFileSync(file, 'utf8'), options);
}

module.exports = { loadConfig };
