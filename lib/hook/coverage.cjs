// Keeps, for each browser context, whether the hook sees its writes, and the holes that it has.
'use strict';

const { recordOnce } = require('./observations.cjs');

/** @import { Hole } from './observations.cjs' */

/** @type {WeakSet<object>} */
const covered = new WeakSet();
/** @type {WeakMap<object, Set<Hole>>} */
const holes = new WeakMap();

/** @param {object} context */
function markCovered(context) {
  covered.add(context);
}

/**
 * @param {object} context
 * @param {Hole} hole
 */
function addHole(context, hole) {
  holes.set(context, (holes.get(context) ?? new Set()).add(hole));
  recordOnce({ type: 'hole', hole });
}

/**
 * Records the coverage of a context for the running test, since several tests can share a context.
 * @param {object} context
 */
function recordCoverage(context) {
  if (covered.has(context)) recordOnce({ type: 'watched' });
  else if (!holes.has(context)) addHole(context, 'noHook');
  for (const hole of holes.get(context) ?? []) recordOnce({ type: 'hole', hole });
}

module.exports = { addHole, markCovered, recordCoverage };
