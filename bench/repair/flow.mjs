// Judges the repair of a changed flow, which may have more or fewer steps than the old test.

/**
 * @import { AnyCase } from './case.d.ts'
 * @import { Observed } from './suite.mjs'
 */

/** @param {AnyCase} it */
export const isFlow = (it) => 'language' in it && it.isFlow === true;

/** @param {Observed} run */
const namesOf = ({ used }) => used.split(', ');

/** @param {Observed} run */
const writesOf = ({ writes }) => writes.join(' and ') || 'nothing';

/**
 * Says what is wrong with a run that has passed, or returns nothing.
 *
 * The run must make the writes of the right edit, in their order, and no other. It must also use the
 * elements that matter, in the old test's order. Those are the old test's elements that the right
 * edit still uses. Any other step is allowed, since it has written nothing.
 * @param {Observed} run
 * @param {Observed} old The untouched test on the old release.
 * @param {Observed} right The right edit on the new release.
 */
export function faultOfFlow(run, old, right) {
  if (writesOf(run) !== writesOf(right)) return `it wrote ${writesOf(run)} for ${writesOf(right)}`;
  const needed = namesOf(old)
    .filter((name) => namesOf(right).includes(name))
    .filter((name, i, all) => name !== all[i - 1]);
  let found = 0;
  for (const name of namesOf(run)) if (name === needed[found]) found++;
  return found < needed.length ? `it left out ${needed[found]} and used ${run.used}` : undefined;
}
