// Most of the tests' CPU time goes to starting Playwright, and much of that to compiling its bundles. Node 22
// keeps compiled code in the folder NODE_COMPILE_CACHE. This does the same for those bundles under Node 20.
'use strict';

const { createHash } = require('node:crypto');
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const vm = require('node:vm');

const PACKAGES = path.join(__dirname, '../node_modules');
/** Code that is compiled this way cannot call `import()`, which these files do in no ordinary run. */
const BUNDLE = /[\\/]playwright[^\\/]*[\\/]lib[\\/].*(Bundle|[\\/]expect|runner[\\/]index)\.js$/;

/**
 * @param {string} code
 * @param {string} filename
 */
function compile(code, filename) {
  const name = createHash('sha1').update(filename).digest('hex');
  const file = path.join(String(process.env.NODE_COMPILE_CACHE), name);
  const cachedData = fs.existsSync(file) ? fs.readFileSync(file) : undefined;
  const script = new vm.Script(Module.wrap(code), { filename, cachedData });
  // At the exit, it also has the functions that were compiled when they were first called.
  if (!cachedData) process.once('exit', () => save(file, script.createCachedData()));
  return script.runInThisContext();
}

/**
 * @param {string} file
 * @param {Buffer} data
 */
function save(file, data) {
  fs.writeFileSync(`${file}.${process.pid}`, data);
  fs.renameSync(`${file}.${process.pid}`, file);
}

const prototype = /** @type {any} */ (Module.prototype);
const compileAsUsual = prototype._compile;
/** @type {(this: Module, code: string, filename: string, ...rest: unknown[]) => unknown} */
prototype._compile = function (code, filename, ...rest) {
  const isBundle = filename.startsWith(PACKAGES) && BUNDLE.test(filename);
  if (!isBundle) return compileAsUsual.call(this, code, filename, ...rest);
  const { exports } = this;
  const values = [exports, Module.createRequire(filename), this, filename, path.dirname(filename)];
  return compile(code, filename).apply(exports, values);
};
