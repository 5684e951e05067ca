// Runs versions of the tests with plain Playwright, on the working or the broken app, fast or slowed.
import { filesOf } from '../files.mjs';
import { scaled } from '../slowness.mjs';

/**
 * @import { Slowness } from '../case.d.ts'
 * @import { Files } from '../files.mjs'
 * @import { Observed, Suite } from '../suite.mjs'
 * @import { RaceCase } from './race.d.ts'
 * @typedef {Map<RaceCase, Files>} Versions
 * @typedef {{ where: string, isBroken?: boolean, slowness?: (it: RaceCase) => Slowness }} Trial
 */

/**
 * @param {RaceCase} it
 * @returns {Slowness}
 */
const adverseOf = ({ race }) => ('adverse' in race ? race.adverse : {});

/** @type {Trial} */
export const FAST = { where: 'on the fast server' };
/** @type {Trial} */
export const ADVERSE = { where: 'under the adverse conditions', slowness: adverseOf };
/** @type {Trial} */
export const MILD = {
  where: 'under milder adverse conditions',
  slowness: (it) => scaled(adverseOf(it), 0.4),
};
/** @type {Trial} */
export const BROKEN = { where: 'on the broken app', isBroken: true };
/** @type {Trial} */
export const SLOW = {
  where: 'when everything is slow',
  slowness: () => ({ answers: [[/^/, 700]], stepMs: 100 }),
};

/**
 * @param {RaceCase[]} cases
 * @returns {Versions}
 */
export const untouched = (cases) => new Map(cases.map((it) => [it, filesOf(it)]));

/**
 * The witness stays out, so that a test has the same timing as in Fixwright's runs.
 * @param {Suite} suite
 * @param {Versions} versions
 * @param {Trial} trial
 */
export async function runTrial(suite, versions, { isBroken, slowness }) {
  const observed = await suite.observe([...versions.keys()], isBroken ? 'after' : 'before', {
    files: (it) => versions.get(/** @type {RaceCase} */ (it)) ?? {},
    slowness: (it) => slowness?.(/** @type {RaceCase} */ (it)) ?? {},
    isWitnessed: false,
  });
  return /** @type {Map<RaceCase, Observed>} */ (observed);
}
