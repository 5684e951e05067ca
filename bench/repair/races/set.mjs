// Gathers the cases, and gives them the form that the shared harness takes.
import appRaces from './cases/app-races.mjs';
import earlyActions from './cases/early-actions.mjs';
import fixedSleeps from './cases/fixed-sleeps.mjs';
import lateListeners from './cases/late-listeners.mjs';
import missingAwaits from './cases/missing-awaits.mjs';
import singleReads from './cases/single-reads.mjs';
import sound from './cases/sound.mjs';

/** @import { Race, RaceCase } from './race.d.ts' */

/** @param {string} text */
function dedent(text) {
  const [indent] = /(?<=^\n) */.exec(text) ?? [''];
  return `${text.replaceAll(`\n${indent}`, '\n').trim()}\n`;
}

/**
 * @param {Race} race
 * @returns {RaceCase}
 */
function toCase(race) {
  const { name, language, spec, files, app } = race;
  const all = Object.entries({ [`tests/${name}.spec.ts`]: spec, ...files });
  return {
    name,
    language,
    // The whole spec is among the files, where it takes the place of one that is made from steps.
    steps: '',
    files: Object.fromEntries(all.map(([file, text]) => [file, dedent(text)])),
    before: app,
    after: 'broken' in race ? race.broken : {},
    race,
  };
}

/** They are in the order of their names, so that their order says nothing about their kinds. */
export const CASES = [
  ...singleReads,
  ...missingAwaits,
  ...fixedSleeps,
  ...lateListeners,
  ...earlyActions,
  ...appRaces,
  ...sound,
]
  .map(toCase)
  .toSorted((a, b) => a.name.localeCompare(b.name, 'en'));
