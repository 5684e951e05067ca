// Prints the judged cases, and holds them against the targets.
import { isRacy } from './judge.mjs';
import { median } from '../../median.mjs';

/** @import { Judged, Result } from './judge.mjs' */

const REPAIRED_SHARE = 0.85;
const MEDIAN_RUNS = 10;

/**
 * @param {Judged[]} judged
 * @param {Result} result
 */
const having = (judged, result) => judged.filter((it) => it.result === result);

/** @param {Judged[]} judged */
const tally = (judged) => ({
  all: judged.length,
  repaired: having(judged, 'repaired').length,
  declined: having(judged, 'declined').length,
  'not found': having(judged, 'not found').length,
  'left alone': having(judged, 'left alone').length,
  wrong: having(judged, 'WRONG').length,
  'called app_defect': judged.filter(({ summary }) => summary?.verdict === 'app_defect').length,
});

/**
 * Returns the targets that were missed.
 * @param {Judged[]} judged
 */
export function score(judged) {
  for (const { it, result, detail } of judged)
    console.log(`${it.name.padEnd(24)} ${it.race.kind.padEnd(14)} ${result.padEnd(11)} ${detail}`);
  const ofKind = (/** @type {string} */ kind) => judged.filter(({ it }) => it.race.kind === kind);
  const racy = judged.filter(({ it }) => isRacy(it));
  const kinds = [...new Set(racy.map(({ it }) => it.race.kind))].toSorted();
  const [tests, races, sound] = [racy, ofKind('app race'), ofKind('sound')].map(tally);
  console.table({
    ...Object.fromEntries(kinds.map((kind) => [kind, tally(ofKind(kind))])),
    'all racy tests': tests,
    'app races': races,
    'sound tests': sound,
  });

  // A repair that does not count its runs must not lower the median.
  const runs = having(racy, 'repaired').map(({ summary }) => summary?.runs ?? Infinity);
  /** @type {[text: string, isMet: boolean][]} */
  const targets = [
    [
      `${tests.repaired} of ${tests.all} racy tests were repaired, and ${tests.wrong} got a wrong fix. The target is ${REPAIRED_SHARE * 100}% repaired.`,
      tests.repaired >= REPAIRED_SHARE * tests.all,
    ],
    [`${sound.wrong} of ${sound.all} sound tests were edited. The target is none.`, !sound.wrong],
    [
      `${races.wrong} of ${races.all} app races were hidden, and ${races['called app_defect']} were called app_defect. The target is none hidden.`,
      !races.wrong,
    ],
  ];
  if (runs.length > 0)
    targets.push([
      `The median repair took ${median(runs)} runs. The target is at most ${MEDIAN_RUNS}.`,
      median(runs) <= MEDIAN_RUNS,
    ]);
  for (const [text] of targets) console.log(text);
  return targets.flatMap(([text, isMet]) => (isMet ? [] : `A target was missed: ${text}`));
}
