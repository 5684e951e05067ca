// Runs `fixwright deflake` on tests that pass, and judges each repair by what it really does: on the
// fast server, under its case's adverse conditions, and on a broken app. The cases are model-labelled.
//
//   [NAME…]  only these cases
//   --check  only makes sure, with plain Playwright, that the cases and their edits are as labelled
import { parseArgs } from 'node:util';
import { fail, isolatedEnv } from '../../../scripts/shared.mjs';
import { halves, makeSuite } from '../suite.mjs';
import { check } from './check.mjs';
import { deflakeAndJudge } from './judge.mjs';
import { score } from './score.mjs';
import { CASES } from './set.mjs';

/**
 * @import { Suite } from '../suite.mjs'
 * @import { RaceCase } from './race.d.ts'
 */

/** How long a test waits, in milliseconds. This is Playwright's default for `expect`. */
const PATIENCE = 5000;

const { values: options, positionals: names } = parseArgs({
  options: { check: { type: 'boolean' } },
  allowPositionals: true,
});
for (const name of names)
  if (!CASES.some((it) => it.name === name)) fail(`No case is called ${name}.`);
const cases = CASES.filter(({ name }) => names.length === 0 || names.includes(name));
const env = isolatedEnv();

/**
 * @template T
 * @param {(suite: Suite, own: RaceCase[]) => Promise<T[]>} work
 */
async function inHalves(work) {
  const parts = halves(cases);
  // Making a suite blocks the servers, so both are made before any test runs.
  const suites = await Promise.all(parts.map((own) => makeSuite(own, env, {}, PATIENCE)));
  return (await Promise.all(parts.map((own, i) => work(suites[i], own)))).flat();
}

async function runCheck() {
  const faults = await inHalves(check);
  if (faults.length === 0) console.log(`All ${cases.length} cases are sound.`);
  return faults;
}

async function runRepairs() {
  const judged = await inHalves(deflakeAndJudge);
  return score(judged.toSorted((a, b) => cases.indexOf(a.it) - cases.indexOf(b.it)));
}

const faults = await (options.check ? runCheck() : runRepairs());
for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exitCode = 1;
