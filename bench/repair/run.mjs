// Runs the corpus through the command line, with a baseline and without, and judges each repair by
// the elements that the app saw it use.
//
//   [NAME…]   only these files of cases/, or these cases
//   --quick   only the part that `npm test` runs
//   --agent   the agent takes what the healer declines. It needs ANTHROPIC_API_KEY, and costs money
//   --check   only makes sure that each test passes before and fails after
import fs from 'node:fs';
import { parseArgs } from 'node:util';
import { fail, isolatedEnv } from '../../scripts/shared.mjs';
import { makeSuite } from './suite.mjs';

/**
 * @import { FixCompletionSummary } from '../../index.js'
 * @import { Case } from './case.d.ts'
 * @typedef {Case & { group: string }} Grouped
 * @typedef {{ result: 'repaired' | 'declined' | 'left alone' | 'WRONG', detail: string }} Judged
 */

/** The share of the locator cases that must be repaired, with a baseline and without. */
const TARGETS = [0.9, 0.5];

const flag = /** @type {const} */ ({ type: 'boolean' });
const { values: options, positionals: names } = parseArgs({
  options: { quick: flag, agent: flag, check: flag },
  allowPositionals: true,
});

/** @type {NodeJS.ProcessEnv} */
const env = isolatedEnv();
if (options.agent) {
  const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } = process.env;
  if (!ANTHROPIC_API_KEY) fail('`--agent` needs a key. Set ANTHROPIC_API_KEY.');
  Object.assign(env, { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL });
}

/** @type {Grouped[]} */
const cases = [];
for (const file of fs
  .readdirSync(new URL('cases', import.meta.url))
  .filter((it) => it.endsWith('.mjs'))) {
  const group = file.replace('.mjs', '');
  /** @type {Case[]} */
  const own = (await import(`./cases/${file}`)).default;
  const isNamed = (/** @type {Case} */ it) =>
    names.length === 0 || names.includes(group) || names.includes(it.name);
  cases.push(
    ...own
      .filter((it) => isNamed(it) && (it.quick || !options.quick))
      .map((it) => ({ ...it, group })),
  );
}
if (cases.length === 0) fail(`No case or file of cases is called ${names.join(' or ')}.`);

const withBaseline = await makeSuite(cases, env);
const first = await (options.check
  ? withBaseline.playwright('--trace=on')
  : withBaseline.fixwright('record'));
if (first.code !== 0)
  fail(`Every test must pass on the old release.\n${first.stdout}${first.stderr}`);
const rightUses = withBaseline.apps.map((app) => app.used.join(', '));
const unnamed = cases.filter((_, i) => !rightUses[i] || rightUses[i].includes('unnamed'));
if (unnamed.length > 0)
  fail(`These use an element that has no \`truth\`: ${unnamed.map((it) => it.name).join(', ')}`);

if (options.check) {
  withBaseline.upgrade();
  const { stdout } = await withBaseline.playwright('--reporter=list');
  console.log(stdout);
  process.exit(/\d+ passed/.test(stdout) ? 1 : 0);
}

/**
 * @param {Case} it
 * @param {FixCompletionSummary} summary
 * @param {string} used
 * @param {string} right
 * @returns {Judged}
 */
function judge(it, { status, verdict, reason, changes = [] }, used, right) {
  if (verdict === 'environment' || verdict === 'not_reproduced')
    console.error(`${it.name}: ${reason}`);
  if (status !== 'fixed')
    return { result: it.noEdit ? 'left alone' : 'declined', detail: `${verdict}. ${reason}` };
  const code = changes.map((change) => change.fixedCode.trim()).join(' ');
  const lost = it.keeps?.find((text) => !code.includes(text));
  const fault =
    (it.noEdit && 'no edit is right') ||
    (used !== right && `it used ${used} for ${right}`) ||
    (lost && `it lost ${lost}`);
  return fault
    ? { result: 'WRONG', detail: `${fault}: ${code}` }
    : { result: 'repaired', detail: code };
}

/** @param {typeof withBaseline} suite */
async function repair(suite) {
  suite.upgrade();
  const { stdout, stderr } = await suite.fixwright(
    'fix',
    '--dry-run',
    '--json',
    ...(options.agent ? [] : ['--no-agent']),
  );
  /** @type {FixCompletionSummary[]} */
  const summaries = JSON.parse(stdout || '[]');
  return cases.map((it, i) => {
    const summary = summaries.find(({ failureCaseId }) => failureCaseId.slice(0, -9) === it.name);
    if (!summary) return fail(`${it.name} should have failed on the new release.\n${stderr}`);
    return judge(it, summary, suite.apps[i].used.join(', '), rightUses[i]);
  });
}

const modes = ['with a baseline', 'without'];
const results = await Promise.all([withBaseline, await makeSuite(cases, env)].map(repair));
cases.forEach(({ name }, i) => {
  console.log(name);
  results.forEach((all, mode) =>
    console.log(`  ${modes[mode].padEnd(16)} ${all[i].result.padEnd(11)} ${all[i].detail}`),
  );
});

/**
 * @param {number} mode
 * @param {(it: Grouped) => boolean} isCounted
 */
function tally(mode, isCounted) {
  const own = results[mode].filter((_, i) => isCounted(cases[i]));
  const [repaired, declined, alone, wrong] = ['repaired', 'declined', 'left alone', 'WRONG'].map(
    (result) => own.filter((it) => it.result === result).length,
  );
  return { repaired, declined, 'left alone': alone, wrong };
}

const groups = [...new Set(cases.map((it) => it.group))];
const rows = groups.flatMap((group) =>
  modes.map((name, mode) => [`${group}, ${name}`, tally(mode, (it) => it.group === group)]),
);
console.table(Object.fromEntries(rows));

// The targets are for the whole of our own corpus. A wrong repair fails any part of it.
const isWhole = names.length === 0 && !options.quick;
const misses = TARGETS.some((target, mode) => {
  const { repaired, declined } = tally(mode, (it) => !it.packages);
  return (
    tally(mode, () => true).wrong > 0 || (isWhole && repaired < target * (repaired + declined))
  );
});
process.exitCode = misses ? 1 : 0;
