// Fits the matcher's weights to labelled pairs of pages, and scores it with each site left out.
//
// usage: node bench/fit-matcher.mjs PAIRS.jsonl
//
// Each line of the file is `{set, site, question, right}`. The question is one for `bench:relocate`.
// `right` lists the XPaths that count as right, and is empty when the element was deleted.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fail, root, run } from '../scripts/shared.mjs';

/** @typedef {{ set: string, site: string, question: object, right: string[] }} Pair */
/** @typedef {{ xpath: string, features: number[], isElsewhere: boolean }} Candidate */
/** @typedef {{ weights: number[], threshold?: number }} Model */
/** @typedef {Pair & Answer} Example */
/** @typedef {{ best: string | null, accept: boolean, candidates: Candidate[] }} Answer */

/**
 * The weights that the fit starts from and is pulled towards, in the order of `WEIGHTS` in
 * `src/matcher/score.rs`. They are round numbers, which say only whether a feature speaks for a
 * candidate or against it, and roughly how much.
 */
const PRIOR = [-8, 3, 3, 3, 2, 2, 2, -1, 2, 2, 3, 3, 1, -3];
/** The precision of the Gaussian prior. */
const PULL = 4;
const [ROUNDS, STEP] = [400, 0.012];
/** The thresholds to choose from, and how many right acceptances a wrong one cancels. */
const THRESHOLDS = [0.5, 0.6, 0.7, 0.8, 0.9];
const COST_OF_WRONG = 3;

if (!process.argv[2]) fail('Name the file of labelled pairs.');
if (!run('cargo', ['build', '--quiet', '--locked', '--example', 'measure'])) process.exit(1);
/** @type {Pair[]} */
const pairs = fs
  .readFileSync(process.argv[2], 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

/**
 * Asks the product's own matcher.
 * @param {(pair: Pair) => Model | undefined} modelFor
 * @returns {Answer[]}
 */
function ask(modelFor) {
  const lines = pairs.map((it) => `${JSON.stringify({ ...it.question, ...modelFor(it) })}\n`);
  const options = { input: lines.join(''), maxBuffer: 1 << 28 };
  const output = execFileSync(
    path.join(root, 'target/debug/examples/measure'),
    ['relocate'],
    options,
  );
  return String(output)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** @param {Candidate} candidate @param {number[]} weights */
const oddsOf = ({ features }, weights) =>
  Math.exp(features.reduce((sum, value, index) => sum + value * weights[index], 0));

/**
 * Maximizes the likelihood of the right choice among the candidates and "none", whose score is 0.
 * A candidate that is elsewhere is never accepted, so it is no alternative here either.
 * @param {Example[]} examples
 */
function fitWeights(examples) {
  const choices = examples.map(({ right, candidates }) => {
    const open = candidates.filter((it) => !it.isElsewhere || right.includes(it.xpath));
    return { open, chosen: open.findIndex((it) => right.includes(it.xpath)) };
  });
  const weights = [...PRIOR];
  for (let round = 0; round < ROUNDS; round++) {
    const gradient = weights.map((it, index) => PULL * (PRIOR[index] - it));
    for (const { open, chosen } of choices) {
      const odds = open.map((it) => oddsOf(it, weights));
      const total = odds.reduce((sum, it) => sum + it, 1);
      open.forEach(({ features }, rank) => {
        const error = Number(rank === chosen) - odds[rank] / total;
        features.forEach((value, index) => (gradient[index] += error * value));
      });
    }
    gradient.forEach((it, index) => (weights[index] += STEP * it));
  }
  return weights.map((it) => Math.round(it * 10) / 10);
}

/**
 * @param {Example[]} examples
 * @returns {Model}
 */
function fit(examples) {
  const weights = fitWeights(examples);
  const decisions = examples.flatMap(({ right, candidates }) => {
    const [best] = candidates.toSorted((a, b) => oddsOf(b, weights) - oddsOf(a, weights));
    if (!best || best.isElsewhere) return [];
    const open = candidates.filter((it) => !it.isElsewhere);
    const total = open.reduce((sum, it) => sum + oddsOf(it, weights), 1);
    const gain = right.includes(best.xpath) ? 1 : -COST_OF_WRONG;
    return [{ probability: oddsOf(best, weights) / total, gain }];
  });
  const gainAt = (/** @type {number} */ threshold) =>
    decisions.reduce((sum, it) => sum + (it.probability >= threshold ? it.gain : 0), 0);
  return { weights, threshold: THRESHOLDS.toSorted((a, b) => gainAt(b) - gainAt(a))[0] };
}

const examples = ask(() => ({ weights: PRIOR })).map((it, index) => ({ ...pairs[index], ...it }));
const sites = [...new Set(pairs.map((it) => it.site))];
const without = new Map(
  sites.map((site) => [site, fit(examples.filter((it) => it.site !== site))]),
);

/** @type {Record<string, Record<string, number>>} */
const totals = {};
ask((it) => without.get(it.site)).forEach(({ best, accept }, index) => {
  const { set, right } = pairs[index];
  const isRight = best !== null && right.includes(best);
  const counts = right.length
    ? { present: true, first: isRight, right: accept && isRight, wrong: accept && !isRight }
    : { deleted: true, acceptedThoughDeleted: accept };
  const total = (totals[set] ??= {});
  for (const [name, value] of Object.entries(counts))
    total[name] = (total[name] ?? 0) + Number(value);
});
console.log('With each site left out:');
console.table(totals);
console.log('From all sites:', JSON.stringify(fit(examples)));
