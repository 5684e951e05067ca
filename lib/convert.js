// The only place where values change form between JavaScript and the JSON that the core speaks.
'use strict';

const { types } = require('node:util');

/**
 * @param {{ code: string, message: string }} data
 * @param {unknown} [cause]
 */
function toError({ code, message }, cause) {
  return Object.assign(new Error(message, cause === undefined ? {} : { cause }), { code });
}

/**
 * What the addon threw, as a real error with a stack and a code.
 * @param {unknown} thrown
 */
function fromNativeError(thrown) {
  const message = messageOf(thrown);
  if (message.startsWith('{"code"')) return toError(JSON.parse(message));
  return thrown instanceof Error && String(Object(thrown).code).startsWith('FIXWRIGHT_')
    ? thrown
    : toError({ code: 'FIXWRIGHT_INTERNAL', message }, thrown);
}

/**
 * @template T
 * @param {() => T} call
 */
function callNative(call) {
  try {
    return call();
  } catch (thrown) {
    throw fromNativeError(thrown);
  }
}

/**
 * Anything can be thrown, even a value that has no text.
 * @param {unknown} thrown
 */
function messageOf(thrown) {
  try {
    return String(Object(thrown).message ?? thrown);
  } catch {
    return 'an unprintable value';
  }
}

/**
 * Keeps what JSON would silently drop or empty, so that the core can use it or name it as wrong.
 * @param {string} _key
 * @param {unknown} value
 */
function keepVisible(_key, value) {
  if (typeof value === 'function') return { $function: true };
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value);
  if (types.isRegExp(value)) return { source: value.source, flags: value.flags };
  if (types.isNativeError(value)) return { ...value, message: value.message, stack: value.stack };
  return value;
}

/**
 * @param {unknown} value
 * @param {string} code for a value that has no JSON form
 * @param {string} name
 */
function toJson(value, code, name) {
  try {
    return JSON.stringify(value, keepVisible) ?? 'null';
  } catch (cause) {
    throw toError({ code, message: `The ${name} is not plain data: ${messageOf(cause)}` }, cause);
  }
}

/** @param {unknown} value */
function toBase64(value) {
  return value instanceof Uint8Array ? Buffer.from(value).toString('base64') : value;
}

/** @param {any} attempt */
function reviveAttempt(attempt) {
  for (const field of ['startedAt', 'completedAt']) {
    if (attempt?.[field]) attempt[field] = new Date(attempt[field]);
  }
  return attempt;
}

/** @param {any} info */
function reviveInfo(info) {
  info.timestamp = new Date(info.timestamp);
}

/** @param {any} result */
function reviveResult(result) {
  result.edits?.forEach(reviveInfo);
  return result;
}

/** @param {any} summary */
function reviveSummary(summary) {
  reviveAttempt(summary?.successfulAttempt);
  return summary ?? undefined;
}

/**
 * @param {string} name
 * @param {any[]} args
 */
function reviveEvent(name, args) {
  if (name === 'error' || name === 'agent:error') return [toError(args[0])];
  if (/^agent:(read|edit|bash|grep|glob)$/.test(name)) reviveInfo(args[0]);
  if (name === 'agent:complete') reviveResult(args[0]);
  if (name === 'failure:completed') reviveSummary(args[0]);
  if (name.startsWith('attempt:')) reviveAttempt(args[0]);
  return args;
}

module.exports = {
  callNative,
  fromNativeError,
  messageOf,
  reviveEvent,
  reviveResult,
  reviveSummary,
  toBase64,
  toError,
  toJson,
};
