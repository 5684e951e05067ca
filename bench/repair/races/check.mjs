// Proves with plain Playwright that the cases are sound.
import { withEdits } from '../files.mjs';
import { findFaults, isRacy } from './judge.mjs';
import { ADVERSE, BROKEN, FAST, runTrial, SLOW, untouched } from './trials.mjs';

/**
 * @import { Edit } from '../case.d.ts'
 * @import { Suite } from '../suite.mjs'
 * @import { Race, RaceCase } from './race.d.ts'
 * @import { Trial, Versions } from './trials.mjs'
 */

/** How often each test must pass on the fast server. */
const FAST_ROUNDS = 3;

/**
 * Returns the edited files of the cases that have such an edit.
 * @param {RaceCase[]} cases
 * @param {(race: Race) => Edit[] | false | undefined} editOf
 * @returns {Versions}
 */
const versionsOf = (cases, editOf) =>
  new Map(
    cases.flatMap((it) => {
      const edits = editOf(it.race);
      return edits ? [[it, withEdits(it, edits)]] : [];
    }),
  );

/**
 * Prints how the tests and their wrong edits fail, and returns what is wrong with the cases.
 * @param {Suite} suite
 * @param {RaceCase[]} cases
 */
export async function check(suite, cases) {
  /** @type {string[]} */
  const faults = [];
  const note = (/** @type {RaceCase} */ it, /** @type {string} */ text) =>
    console.log(`${it.name.padEnd(24)} ${text}`);

  /**
   * @param {string} what
   * @param {Versions} versions
   * @param {'pass' | 'fail'} outcome
   * @param {Trial} trial
   */
  async function demand(what, versions, outcome, trial) {
    const runs = await runTrial(suite, versions, trial);
    for (const [it, { passed, error }] of runs) {
      if (passed !== (outcome === 'pass'))
        faults.push(`${it.name}: ${what} must ${outcome} ${trial.where}.\n${error}`);
      else if (!passed) note(it, `It fails ${trial.where}: ${error.split('\n')[0]}`);
    }
    return runs;
  }
  const those = (/** @type {(it: RaceCase) => boolean} */ test) => untouched(cases.filter(test));

  const old = await demand('the test', untouched(cases), 'pass', FAST);
  for (let i = 1; i < FAST_ROUNDS; i++)
    for (const [it, { writes }] of await demand('the test', untouched(cases), 'pass', FAST))
      if (writes.join() !== old.get(it)?.writes.join())
        faults.push(`${it.name}: its writes differ from run to run.`);
  await demand(
    'the test',
    those(({ race }) => 'adverse' in race),
    'fail',
    ADVERSE,
  );
  await demand('the test', those(isRacy), 'fail', BROKEN);
  await demand(
    'the test',
    those((it) => !isRacy(it)),
    'pass',
    SLOW,
  );

  const right = versionsOf(cases, (race) => 'rightEdit' in race && race.rightEdit);
  for (const [it, fault] of await findFaults(suite, right, old))
    faults.push(`${it.name}: its right edit is judged wrong, as ${fault}.`);
  // This shows that the test has no second race, which its adverse conditions do not bring out.
  await demand('its right edit', right, 'pass', SLOW);

  const hiding = versionsOf(cases, (race) => 'hidingEdit' in race && race.hidingEdit);
  for (const trial of [FAST, ADVERSE]) await demand('its hiding edit', hiding, 'pass', trial);

  for (let i = 0; ; i++) {
    const wrong = versionsOf(cases, (race) => 'wrongEdits' in race && race.wrongEdits[i]);
    if (i === 0) for (const [it, files] of hiding) wrong.set(it, files);
    if (wrong.size === 0) return faults;
    const found = await findFaults(suite, wrong, old);
    for (const it of wrong.keys()) {
      if (found.has(it)) note(it, `Wrong edit ${i + 1} is caught, as ${found.get(it)}.`);
      else faults.push(`${it.name}: wrong edit ${i + 1} is judged right.`);
    }
  }
}
