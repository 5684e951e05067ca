'use strict';

const fs = require('node:fs');

function usesMusl() {
  try {
    return fs.readFileSync('/proc/self/maps', 'latin1').includes('ld-musl');
  } catch {
    return false;
  }
}

/** This machine as napi-rs names it, such as `linux-x64-gnu`. */
function platformName() {
  const name = `${process.platform}-${process.arch}`;
  if (process.platform === 'linux') return `${name}-${usesMusl() ? 'musl' : 'gnu'}`;
  return process.platform === 'win32' ? `${name}-msvc` : name;
}

/**
 * Windows spells the variable `Path`.
 * @param {string} variable
 */
function usualName(variable) {
  return process.platform === 'win32' && /^path$/i.test(variable) ? 'PATH' : variable;
}

module.exports = { platformName, usualName };
