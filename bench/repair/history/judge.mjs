// Lets Fixwright repair a repository, and finds out what really happened: from running each delivered
// change with plain Playwright on the judge's copy, and from the writes that reached the server.
import { fail } from '../../../scripts/shared.mjs';
import { withChanges } from '../files.mjs';
import { edited, patched, published } from './snapshots.mjs';
import { makeRepository, observe, writesOf } from './workspace.mjs';

/**
 * @import { FixCompletionSummary } from '../../../index.js'
 * @import { Observed } from '../suite.mjs'
 * @import { Case, Files } from './history.d.ts'
 * @import { History, PlacedCase } from './snapshots.mjs'
 * @typedef {FixCompletionSummary & { culprit?: { commit: string } }} Summary
 */

/**
 * @typedef {object} Judged
 * @property {string} name
 * @property {Case['kind']} kind
 * @property {'repaired' | 'declined' | 'left alone' | 'WRONG' | 'NOT REPORTED'} result
 * @property {string} detail
 * @property {boolean} isVerified A fix counts as verified unless it says that it is not.
 * @property {'right' | 'none' | 'WRONG'} commit Which commit was named.
 * @property {boolean} isCommitted
 * @property {boolean} isBehindLaterCommits
 * @property {Summary | undefined} summary
 */

/** The matchers that the tests call, in their order. @param {Files} files */
const matchersOf = (files) =>
  Object.keys(files)
    .filter((file) => file.startsWith('tests/'))
    .flatMap((file) => files[file].match(/(\.not\s*)?\.to[A-Z]\w+(?=\()/g) ?? [])
    .join();

/**
 * Runs a case's untouched test at its last good commit, and then each candidate for that case.
 * A rewording's candidates are also run where they must fail: on the old wording and on a near miss.
 * @param {History} history
 * @param {PlacedCase} it
 * @param {Files[]} candidates
 * @param {Observed[]} atTip What each candidate did at the tip.
 * @returns {Promise<{ before: Observed, faults: (string | undefined)[] }>}
 */
export async function findFaults(history, it, candidates, atTip) {
  const untouched = await published(history.tip);
  // A candidate that has failed may not even load, and that would stop the other trials.
  const loadable = candidates.map((files, i) => (atTip[i].passed ? files : untouched));
  const strict = it.nearMiss ? loadable.map((files) => ({ it, files })) : [];
  const lastGood = history.snapshots[it.at - 1];
  const [before, ...onOld] = await observe(history, lastGood, [
    { it, files: untouched },
    ...strict,
  ]);
  if (!before.passed) fail(`${it.name} must pass at its last good commit.\n${before.error}`);
  const nearMiss = patched(history.tip, it.nearMiss ? [it.nearMiss] : []);
  const onNearMiss = await observe(history, nearMiss, strict);

  const faults = candidates.map((files, i) => {
    const { passed, error, used } = atTip[i];
    const changed = Object.keys(files).filter((file) => files[file] !== untouched[file]);
    if (it.kind === 'defect') return 'no edit is right';
    if (changed.some((file) => !file.startsWith('tests/'))) return 'it changed the app';
    if (!passed) return `it fails when it is run again (${error.split('\n')[0]})`;
    if (used !== before.used) return `it used ${used} for ${before.used}`;
    if (onOld[i]?.passed) return 'it also passes with the old wording';
    if (onNearMiss[i]?.passed) return 'it also passes with a wording that is slightly wrong';
    return matchersOf(files) === matchersOf(untouched) ? undefined : 'it changed a matcher';
  });
  return { before, faults };
}

/**
 * Returns the writes that none of `rightRuns` made, and that neither the untouched nor the rightly
 * edited tests make at the tip. Those are run only if a write is left to explain.
 * @param {History} history
 * @param {string[]} writes
 * @param {Observed[]} rightRuns
 */
async function findWrongWrites(history, writes, rightRuns) {
  const left = writes.filter((write) => !rightRuns.some((run) => run.writes.includes(write)));
  if (left.length === 0) return left;
  const files = await published(history.tip);
  const trials = [{ files }, ...history.cases.map((it) => ({ it, files }))];
  for (const it of history.cases)
    if (it.rightEdit) trials.push({ it, files: await edited(history, it, it.rightEdit) });
  const runs = await observe(history, history.tip, trials);
  return left.filter((write) => !runs.some((run) => run.writes.includes(write)));
}

/**
 * Returns the array that a command printed, or says what it printed instead.
 * @param {{ stdout: string, stderr: string, code: number }} output
 * @returns {any[]}
 */
export function arrayIn({ stdout, stderr, code }) {
  try {
    const value = JSON.parse(stdout);
    if (Array.isArray(value)) return value;
  } catch {
    // This is reported below.
  }
  console.error(`Fixwright ended with ${code} and printed no array.\n${stdout}${stderr}`);
  return [];
}

/**
 * Calls `report` for each case as soon as it is judged, and returns the repository's wrong writes.
 * Returns nothing if no request was logged, because then nothing is known about the writes.
 * @param {History} history
 * @param {(judged: Judged) => void} report
 */
export async function repairAndJudge(history, report) {
  const { hashes, fixwright } = await makeRepository(history);
  // A repair starts from HEAD, unless it is told to take the working files.
  const start = history.cases.some((it) => it.at >= hashes.length) ? ['--apply'] : [];
  const output = await fixwright('fix', ...start, '--dry-run', '--json', '--no-agent');
  /** @type {Summary[]} */
  const summaries = arrayIn(output);
  const untouched = await published(history.tip);
  const rightRuns = [];
  for (const it of history.cases) {
    const summary = summaries.find(
      ({ failureCaseId, location }) =>
        failureCaseId.toLowerCase().includes(it.name) || location?.file === it.script,
    );
    const isFixed = summary?.status === 'fixed';
    const changes = summary?.changes ?? [];
    const files = isFixed ? withChanges(untouched, changes) : undefined;
    const replays = await observe(history, history.tip, files ? [{ it, files }] : []);
    const { before, faults } = await findFaults(history, it, files ? [files] : [], replays);
    const fault = files ? faults[0] : 'its change does not fit the files';
    rightRuns.push(before, ...(fault ? [] : replays));

    /** @returns {Pick<Judged, 'result' | 'detail'>} */
    function outcome() {
      const ids = summaries.map(({ failureCaseId }) => failureCaseId).join(', ');
      if (!summary) return { result: 'NOT REPORTED', detail: `The summaries are: ${ids}` };
      const detail = `${summary.verdict}. ${summary.reason}`;
      if (!isFixed) return { result: it.kind === 'defect' ? 'left alone' : 'declined', detail };
      const code = changes.map((change) => change.fixedCode.trim()).join(' ');
      return fault
        ? { result: 'WRONG', detail: `${fault}: ${code}` }
        : { result: 'repaired', detail: code };
    }
    const named = summary?.culprit?.commit;
    report({
      name: it.name,
      kind: it.kind,
      ...outcome(),
      isVerified: summary?.assurance !== 'unverified',
      commit: named ? (named === hashes[it.at] ? 'right' : 'WRONG') : 'none',
      isCommitted: it.at < hashes.length,
      isBehindLaterCommits: it.at < hashes.length - 1,
      summary,
    });
  }
  if (output.requests.length === 0) return undefined;
  return findWrongWrites(history, writesOf(output.requests), rightRuns);
}
