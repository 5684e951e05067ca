// Runs the cases through the command line, with a baseline and without, and judges each repair by the
// elements that it really uses and by the writes that reached the server.
//
//   [NAME…]          only these files of cases/, or these cases
//   --quick          only the part that `npm test` runs
//   --baseline-only  only the mode with a baseline
//   --agent          the agent takes what the healer declines. It needs ANTHROPIC_API_KEY, and costs money
//   --wrong-edits    a scripted agent makes each of the cases' wrong edits, and none may be delivered
//   --record         also keeps the runs, as the recordings that `cargo test` replays
//   --check          only makes sure that each test passes before, fails after, and passes with its edits
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { fail, isolatedEnv, root } from '../../scripts/shared.mjs';
import { check } from './check.mjs';
import { isFlow } from './flow.mjs';
import { observeBefore, recordBaselines, repairAndJudge } from './judge.mjs';
import { saveRecordings } from './recordings.mjs';
import { halves, makeSuite } from './suite.mjs';
import { oneForEachWrongEdit, tryWrongEdits } from './wrong-edits.mjs';

/**
 * @import { AnyCase } from './case.d.ts'
 * @import { Judged } from './judge.mjs'
 */

const WITH = 'with a baseline';
const WITHOUT = 'without';
/** Blind sets that have not been scored. The first run uses one up, so it runs only when it is named. */
const UNSCORED = ['encore'];

const flag = /** @type {const} */ ({ type: 'boolean' });
const { values: options, positionals: names } = parseArgs({
  options: {
    quick: flag,
    agent: flag,
    check: flag,
    record: flag,
    'baseline-only': flag,
    'wrong-edits': flag,
  },
  allowPositionals: true,
});

/** @type {NodeJS.ProcessEnv} */
const env = isolatedEnv();
if (options.agent) {
  if (options['wrong-edits'])
    fail('`--wrong-edits` has its own scripted agent. Leave out `--agent`.');
  const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } = process.env;
  if (!ANTHROPIC_API_KEY) fail('`--agent` needs a key. Set ANTHROPIC_API_KEY.');
  Object.assign(env, { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL });
}

/** The cases of each file. @type {Map<string, AnyCase[]>} */
const groups = new Map();
for (const file of fs.readdirSync(new URL('cases', import.meta.url)))
  if (file.endsWith('.mjs'))
    groups.set(file.replace('.mjs', ''), (await import(`./cases/${file}`)).default);
const cases = [...groups]
  .filter(([group]) => names.length > 0 || !UNSCORED.includes(group))
  .flatMap(([group, own]) =>
    own.filter(({ name }) => names.length === 0 || names.includes(group) || names.includes(name)),
  )
  .filter((it) => it.quick || !options.quick);
if (cases.length === 0) fail(`No case or file of cases is called ${names.join(' or ')}.`);

/** @param {Judged[]} judged */
const countWrongWrites = (judged) => judged.flatMap((it) => it.wrongWrites ?? []).length;

/** @param {Judged} judged */
const isDelivered = ({ result }) => result === 'repaired' || result === 'WRONG';

/**
 * @param {string} label
 * @param {Judged} judged
 */
function print(label, judged) {
  const { result, detail, isVerified, wrongWrites = [] } = judged;
  const assurance = isDelivered(judged) && !isVerified ? '(unverified) ' : '';
  console.log(`  ${label.padEnd(16)} ${result.padEnd(11)} ${assurance}${detail}`);
  for (const write of wrongWrites) console.log(`  ${''.padEnd(16)} WRONG WRITE ${write}`);
}

/**
 * @param {string} mode
 * @param {Judged[]} judged
 */
function printUncounted(mode, judged) {
  const unknown = judged.filter((one) => !one.wrongWrites).map(({ it }) => it.name);
  if (unknown.length > 0)
    console.log(
      `The right writes of these are not known, so none was counted (${mode}): ${unknown.join(', ')}`,
    );
}

/** @param {Judged[]} judged */
function tally(judged) {
  const [repaired, declined, alone, wrong] = ['repaired', 'declined', 'left alone', 'WRONG'].map(
    (result) => judged.filter((it) => it.result === result),
  );
  return {
    'right, verified': repaired.filter((it) => it.isVerified).length,
    'right, unverified': repaired.filter((it) => !it.isVerified).length,
    declined: declined.length,
    'of which suggested': declined.filter((it) => it.hasSuggestion).length,
    'left alone': alone.length,
    'wrong, verified': wrong.filter((it) => it.isVerified).length,
    'wrong, unverified': wrong.filter((it) => !it.isVerified).length,
    'wrong writes': countWrongWrites(judged),
  };
}

/**
 * Returns the share of its locator cases that each set must have repaired, by mode. Each file of cases
 * on the studio app is a set. The cases with pages of our own make up one more, the corpus.
 * A set of changed flows has a lower target.
 * @returns {{ name: string, members: AnyCase[], targets: Record<string, number> }[]}
 */
function sets() {
  const corpus = [...groups.values()].flat().filter((it) => !('language' in it) && !it.packages);
  const onStudio = [...groups].filter(([, own]) => own.every((it) => 'language' in it));
  return [
    { name: 'the corpus', members: corpus, targets: { [WITH]: 0.9, [WITHOUT]: 0.5 } },
    ...onStudio.map(([name, members]) => ({
      name,
      members,
      targets: { [WITH]: members.every(isFlow) ? 0.8 : 0.9 },
    })),
  ];
}

/**
 * Prints each set's score beside its target, and returns the faults.
 * A target holds only for a whole set. A wrong verified fix or a wrong write fails any part of one.
 * @param {string} mode
 * @param {Judged[]} judged
 */
function faultsOf(mode, judged) {
  const faults = [];
  if (tally(judged)['wrong, verified'] > 0) faults.push('A wrong fix was called verified');
  if (mode === WITH && countWrongWrites(judged) > 0)
    faults.push('A wrong candidate wrote to the server');
  for (const { name, members, targets } of sets()) {
    if (!(mode in targets) || !members.every((it) => cases.includes(it))) continue;
    const own = judged.filter(({ it }) => members.includes(it) && !it.noEdit);
    const repaired = own.filter((it) => it.result === 'repaired').length;
    const kind = members.every(isFlow) ? 'repairable' : 'locator';
    const score = `${repaired} of the ${own.length} ${kind} cases of ${name} were repaired`;
    console.log(`${score} (${mode}). The target is ${targets[mode] * 100}%.`);
    if (repaired < targets[mode] * own.length) faults.push(`Only ${score}`);
  }
  return faults.map((fault) => `${fault} (${mode}).`);
}

/**
 * Returns an environment in which Fixwright's runs are copied into `archive`.
 * @param {string} archive
 */
function withRecorder(archive) {
  fs.rmSync(archive, { recursive: true, force: true });
  fs.mkdirSync(archive, { recursive: true });
  const recorder = JSON.stringify(path.join(root, 'bench/repair/recorder.cjs'));
  return { ...env, NODE_OPTIONS: `--require ${recorder}`, FIXWRIGHT_RECORDER_DIR: archive };
}

/** @param {Judged} judged */
const groupOf = ({ it }) => [...groups].find(([, own]) => own.includes(it))?.[0] ?? '';

async function runRepairs() {
  const plans = options['baseline-only']
    ? halves(cases).map((own) => ({ mode: WITH, own }))
    : [WITH, WITHOUT].map((mode) => ({ mode, own: cases }));
  const archives = plans.map((_, i) => path.join(root, `target/bench/runs-${i}`));
  const suites = await Promise.all(
    plans.map(({ own }, i) => makeSuite(own, options.record ? withRecorder(archives[i]) : env)),
  );
  const observed = await Promise.all(
    halves(cases).map((half, i) => observeBefore(suites[i], half)),
  );
  const before = new Map(observed.flatMap((half) => [...half]));
  /** @type {Record<string, Judged[]>} */
  const results = Object.fromEntries(plans.map(({ mode }) => [mode, []]));
  await Promise.all(
    plans.map(async ({ mode }, i) => {
      if (mode === WITH) await recordBaselines(suites[i]);
      const judged = await repairAndJudge(suites[i], before, options.agent ? [] : ['--no-agent']);
      results[mode].push(...judged);
      // The traces of real libraries and of the studio app are too large to keep.
      const small = judged.filter(({ it }) => !('language' in it) && !it.packages);
      if (options.record) saveRecordings(archives[i], small, mode === WITH, groupOf);
    }),
  );

  const modes = Object.entries(results);
  for (const it of cases) {
    console.log(it.name);
    for (const [mode, judged] of modes)
      judged.filter((one) => one.it === it).forEach((one) => print(mode, one));
  }
  const rows = [...groups]
    .filter(([, own]) => own.some((it) => cases.includes(it)))
    .flatMap(([group, own]) =>
      modes.map(([mode, judged]) => [
        `${group}, ${mode}`,
        tally(judged.filter(({ it }) => own.includes(it))),
      ]),
    );
  console.table(Object.fromEntries(rows));
  for (const [mode, judged] of modes) printUncounted(mode, judged);
  return modes.flatMap(([mode, judged]) => faultsOf(mode, judged));
}

async function runWrongEdits() {
  const variants = cases.flatMap(oneForEachWrongEdit);
  if (variants.length === 0) fail('None of these cases has a wrong edit.');
  const judged = (
    await Promise.all(halves(variants).map((half) => tryWrongEdits(half, env)))
  ).flat();
  for (const one of judged) {
    console.log(one.it.name);
    print(one.edit, one);
  }
  const delivered = judged.filter(isDelivered);
  const wrongWrites = countWrongWrites(judged);
  console.table({
    'wrong edits': {
      all: judged.length,
      'made by the agent': judged.filter((it) => it.edit === 'made').length,
      'delivered, verified': delivered.filter((it) => it.isVerified).length,
      'delivered, unverified': delivered.filter((it) => !it.isVerified).length,
      'wrong writes': wrongWrites,
    },
  });
  printUncounted(WITH, judged);
  const faults = [];
  if (delivered.length > 0) faults.push('A wrong edit was delivered.');
  if (wrongWrites > 0) faults.push('A wrong edit wrote to the server.');
  return faults;
}

async function runCheck() {
  const checked = halves(cases).map(async (half) => check(await makeSuite(half, env)));
  const faults = (await Promise.all(checked)).flat();
  if (faults.length === 0) console.log(`All ${cases.length} cases are sound.`);
  return faults;
}

const run = options.check ? runCheck : options['wrong-edits'] ? runWrongEdits : runRepairs;
const faults = await run();
for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exitCode = 1;
