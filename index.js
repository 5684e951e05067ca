'use strict';

const { AgentFixer } = require('./lib/agent-fixer.js');
const { FileFailureSource } = require('./lib/file-source.js');
const { FixingLoop } = require('./lib/fixing-loop.js');
const native = require('./lib/native.js');

/** @type {typeof import('./index.d.ts').DEFAULT_CONFIG} */
const DEFAULT_CONFIG = JSON.parse(native.defaultConfig());

function generateId() {
  return native.generateId();
}

// Plain names, so that Node finds them for `import { … }`.
module.exports = { AgentFixer, DEFAULT_CONFIG, FileFailureSource, FixingLoop, generateId };
