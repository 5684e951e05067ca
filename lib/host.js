// What the core needs to know of this process, and what it needs done when the process exits.
'use strict';

const path = require('node:path');
const { usualName } = require('./platform.js');

/** `process.env` is passed along because a worker thread's copy is invisible to native code. */
function describeHost() {
  const env = Object.fromEntries(
    Object.entries(process.env)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [usualName(name), value]),
  );
  const preload = path.join(__dirname, 'preload.cjs');
  return JSON.stringify({ env, cwd: process.cwd(), node: process.execPath, preload });
}

/** @type {Set<() => void>} */
const duties = new Set();

function performDuties() {
  for (const duty of duties) duty();
}

/**
 * Runs `duty` if the process exits before the returned function is called. One listener serves all.
 * @param {() => void} duty
 */
function untilExit(duty) {
  if (duties.size === 0) process.on('exit', performDuties);
  duties.add(duty);
  return () => {
    duties.delete(duty);
    if (duties.size === 0) process.off('exit', performDuties);
  };
}

module.exports = { describeHost, untilExit };
