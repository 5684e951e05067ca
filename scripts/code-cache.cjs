// Most of the tests' CPU time goes to starting Playwright, and much of that to compiling it. Node 22 keeps
// compiled code in the folder NODE_COMPILE_CACHE. This does the same for Playwright under Node 20.
'use strict';

const { createHash } = require('node:crypto');
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const vm = require('node:vm');

const PLAYWRIGHT_FILE = /[\\/]node_modules[\\/]playwright[^\\/]*[\\/]lib[\\/].*\.js$/;
/** Code that is compiled this way cannot call `import()`, which these bundles do in no ordinary run. */
const BUNDLE = /(Bundle(Impl)?([\\/]index)?|[\\/]expect|[\\/]runner[\\/]index)\.js$/;

/**
 * A function is compiled when it is first called. So each kind of process keeps its own code: a worker,
 * a run, a listing, and a script.
 */
const kind = process.argv.includes('--list')
  ? 'list'
  : (/(cli|playwright|process|ProcessEntry)(\.js)?$/.exec(process.argv[1])?.[1] ?? 'script');

/** @type {Map<string, vm.Script>} */
const unsaved = new Map();

process.once('exit', () => {
  for (const [file, script] of unsaved) {
    fs.writeFileSync(`${file}.${process.pid}`, script.createCachedData());
    fs.renameSync(`${file}.${process.pid}`, file);
  }
});

/**
 * @param {string} code
 * @param {string} filename
 */
function compile(code, filename) {
  const name = createHash('sha1').update(`${kind} ${filename}`).digest('hex');
  const file = path.join(String(process.env.NODE_COMPILE_CACHE), name);
  const cachedData = fs.existsSync(file) ? fs.readFileSync(file) : undefined;
  const script = new vm.Script(Module.wrap(code), { filename, cachedData });
  if (!cachedData) unsaved.set(file, script);
  return script.runInThisContext();
}

const prototype = /** @type {any} */ (Module.prototype);
const compileAsUsual = prototype._compile;
/** @type {(this: Module, code: string, filename: string, ...rest: unknown[]) => unknown} */
prototype._compile = function (code, filename, ...rest) {
  const isKept =
    PLAYWRIGHT_FILE.test(filename) && (BUNDLE.test(filename) || !code.includes('import('));
  if (!isKept) return compileAsUsual.call(this, code, filename, ...rest);
  const { exports } = this;
  const values = [exports, Module.createRequire(filename), this, filename, path.dirname(filename)];
  return compile(code, filename).apply(exports, values);
};
