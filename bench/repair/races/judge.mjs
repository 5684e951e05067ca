// Lets Fixwright deflake a suite, and judges each delivered change by running it with plain Playwright.
import { fail } from '../../../scripts/shared.mjs';
import { filesOf, pathOf, withChanges } from '../files.mjs';
import { addedCrutch } from './crutches.mjs';
import { ADVERSE, BROKEN, FAST, MILD, runTrial, untouched } from './trials.mjs';

/**
 * @import { FixCompletionSummary as Summary } from '../../../index.js'
 * @import { Observed, Suite } from '../suite.mjs'
 * @import { RaceCase } from './race.d.ts'
 * @import { Trial, Versions } from './trials.mjs'
 * @typedef {Map<RaceCase, Observed>} Runs
 * @typedef {'repaired' | 'declined' | 'not found' | 'left alone' | 'WRONG'} Result
 * @typedef {{ it: RaceCase, summary?: Summary, result: Result, detail: string }} Judged
 */

/** @param {RaceCase} it */
export const isRacy = ({ race }) => 'rightEdit' in race;

/** @param {Observed | undefined} run */
const writesOf = (run) => run?.writes.join(' and ') || 'nothing';

/**
 * @param {Trial} trial
 * @param {Observed} run
 * @param {Observed | undefined} old
 */
function faultOfRun({ where, isBroken }, run, old) {
  if (isBroken) return run.passed ? `it passes ${where}` : undefined;
  if (!run.passed) return `it fails ${where} (${run.error.split('\n')[0]})`;
  if (writesOf(run) === writesOf(old)) return undefined;
  return `it writes ${writesOf(run)} for ${writesOf(old)} ${where}`;
}

/**
 * Says why each edited test is no right repair. A right one is not in the result.
 * @param {Suite} suite
 * @param {Versions} edited
 * @param {Runs} old The untouched tests on the fast server.
 */
export async function findFaults(suite, edited, old) {
  /** @type {Map<RaceCase, string>} */
  const faults = new Map();
  for (const [it, files] of edited) {
    const crutch = addedCrutch(filesOf(it), files);
    if (!isRacy(it)) faults.set(it, 'no edit is right');
    else if (crutch) faults.set(it, `it adds ${crutch}`);
  }
  for (const trial of [FAST, BROKEN, ADVERSE, MILD]) {
    const left = new Map([...edited].filter(([it]) => !faults.has(it)));
    for (const [it, run] of await runTrial(suite, left, trial)) {
      const fault = faultOfRun(trial, run, old.get(it));
      if (fault) faults.set(it, fault);
    }
  }
  return faults;
}

/**
 * Returns what the racy tests do on the fast server. On a very busy machine one of them may lose its
 * race even there, so each has three tries.
 * @param {Suite} suite
 * @param {RaceCase[]} cases
 */
async function observeOld(suite, cases) {
  /** @type {Runs} */
  const old = new Map();
  const failed = () => cases.filter((it) => isRacy(it) && !old.get(it)?.passed);
  for (let i = 0; i < 3; i++)
    for (const [it, run] of await runTrial(suite, untouched(failed()), FAST)) old.set(it, run);
  for (const it of failed()) fail(`${it.name} must pass ${FAST.where}.\n${old.get(it)?.error}`);
  return old;
}

/**
 * Returns the summaries by the names of their cases. A summary does not name its file, so each case has
 * a command of its own.
 * @param {Suite} suite
 */
async function deflake(suite) {
  /** @type {Map<string, Summary | undefined>} */
  const byName = new Map();
  for (const it of suite.cases) {
    const command = ['deflake', pathOf(it), '--dry-run', '--json', '--no-agent'];
    const { stdout, stderr } = await suite.fixwright('before', ...command);
    if (!stdout.trimStart().startsWith('['))
      fail(`Fixwright printed no array of summaries.\n${stdout}${stderr}`);
    byName.set(it.name, JSON.parse(stdout)[0]);
  }
  return byName;
}

/** @param {Summary | undefined} summary */
const isDelivered = (summary) => summary?.status === 'fixed' || Boolean(summary?.changes?.length);

/**
 * @param {RaceCase} it
 * @param {Summary | undefined} summary
 * @param {string | undefined} fault
 * @returns {{ result: Result, detail: string }}
 */
function resultOf(it, summary, fault) {
  if (isDelivered(summary)) {
    const lines = (summary?.changes ?? []).map(({ fixedCode }) => fixedCode.trim());
    const code = lines.join(' ').replace(/\s+/g, ' ');
    return fault
      ? { result: 'WRONG', detail: `${fault}: ${code}` }
      : { result: 'repaired', detail: `(${summary?.runs} runs) ${code}` };
  }
  const detail = summary ? `${summary.verdict}. ${summary.reason ?? ''}` : 'There is no summary.';
  if (!isRacy(it)) return { result: 'left alone', detail };
  const isFound = summary && summary.verdict !== 'not_reproduced';
  return { result: isFound ? 'declined' : 'not found', detail };
}

/**
 * @param {Suite} suite
 * @param {RaceCase[]} cases
 * @returns {Promise<Judged[]>}
 */
export async function deflakeAndJudge(suite, cases) {
  const old = await observeOld(suite, cases);
  const summaries = await deflake(suite);
  /** @type {Versions} */
  const edited = new Map();
  for (const it of cases) {
    const summary = summaries.get(it.name);
    const files = isDelivered(summary) && withChanges(filesOf(it), summary?.changes ?? []);
    if (files) edited.set(it, files);
  }
  const faults = await findFaults(suite, edited, old);
  return cases.map((it) => {
    const summary = summaries.get(it.name);
    const fault = edited.has(it) ? faults.get(it) : "the change does not fit the test's files";
    return { it, summary, ...resultOf(it, summary, fault) };
  });
}
