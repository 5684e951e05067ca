// Lets Fixwright repair a suite, and finds out what really happened: from running each delivered
// change once more with plain Playwright, and from the writes that reached the server.
import { fail } from '../../scripts/shared.mjs';
import { filesOf, withChanges, withEdits } from './files.mjs';
import { faultOfFlow, isFlow } from './flow.mjs';

/**
 * @import { FixCompletionSummary as Summary } from '../../index.js'
 * @import { AnyCase } from './case.d.ts'
 * @import { Observed, Suite } from './suite.mjs'
 * @typedef {Observed & { right?: Observed }} Before A flow case also has the run of its right edit.
 * @typedef {Map<AnyCase, Before>} Observations
 * @typedef {{ result: 'repaired' | 'declined' | 'left alone' | 'WRONG', detail: string }} Result
 */

/**
 * @typedef {object} Facts
 * @property {AnyCase} it
 * @property {Summary} summary
 * @property {boolean} isVerified A fix counts as verified unless it says that it is not.
 * @property {boolean} hasSuggestion
 * @property {string[] | undefined} wrongWrites It is missing where the right writes are not known.
 * @typedef {Result & Facts} Judged
 */

/**
 * Returns what each test does on the old release.
 * @param {Suite} suite
 * @param {AnyCase[]} cases
 */
export async function observeOld(suite, cases) {
  const before = await suite.observe(cases, 'before');
  const faults = [...before].flatMap(([{ name }, { passed, error, used }]) => {
    if (!passed) return `${name} must pass on the old release.\n${error}`;
    return !used || used.includes('unnamed')
      ? `${name} uses an element that has no \`truth\`: ${used}`
      : [];
  });
  if (faults.length > 0) fail(faults.join('\n'));
  return before;
}

/**
 * Returns what a repair must do on the new release: what the test does on the old one, and for a flow
 * case also what its right edit does.
 * @param {Suite} suite
 * @param {AnyCase[]} cases
 */
export async function observeBefore(suite, cases) {
  /** @type {Observations} */
  const before = await observeOld(suite, cases);
  const flows = cases.filter((it) => isFlow(it) && it.rightEdit);
  const rights = await suite.observe(flows, 'after', {
    files: (it) => withEdits(it, it.rightEdit),
  });
  for (const [it, old] of before) {
    const right = rights.get(it);
    if (right && !right.passed) fail(`${it.name} must pass with its right edit.\n${right.error}`);
    if (right) old.right = right;
  }
  return before;
}

/**
 * Says why a changed test is no right repair, or returns nothing if it is one.
 * @param {AnyCase} it
 * @param {Observed} run The changed test's run on the new release.
 * @param {Before | undefined} before
 */
export function faultOf(it, run, before) {
  if (it.noEdit) return 'no edit is right';
  if (!run.passed) return `it fails when it is run again (${run.error.split('\n')[0]})`;
  if (before?.right) return faultOfFlow(run, before, before.right);
  return run.used === before?.used ? undefined : `it used ${run.used} for ${before?.used}`;
}

/** @param {Suite} suite */
export async function recordBaselines(suite) {
  const { code, stdout, stderr } = await suite.fixwright('before', 'record');
  if (code !== 0) fail(`Every test must pass on the old release.\n${stdout}${stderr}`);
}

/**
 * @param {AnyCase} it
 * @param {Summary} summary
 * @param {Observed} repaired
 * @param {Before | undefined} before
 * @returns {Result}
 */
function resultOf(it, { status, verdict, reason, changes = [] }, repaired, before) {
  if (verdict === 'environment' || verdict === 'not_reproduced')
    console.error(`${it.name}: ${reason}`);
  if (status !== 'fixed')
    return { result: it.noEdit ? 'left alone' : 'declined', detail: `${verdict}. ${reason}` };
  const code = changes.map((change) => change.fixedCode.trim()).join(' ');
  const lost = it.keeps?.find((text) => !code.includes(text));
  const fault = faultOf(it, repaired, before) ?? (lost && `it lost ${lost}`);
  return fault
    ? { result: 'WRONG', detail: `${fault}: ${code}` }
    : { result: 'repaired', detail: code };
}

/**
 * @param {string[]} writes
 * @param {(Observed | undefined)[]} runs
 */
const notMadeBy = (writes, ...runs) =>
  writes.filter((write) => !runs.some((run) => run?.writes.includes(write)));

/**
 * Finds the writes that none of these makes: the test on the old release, and the untouched and the
 * rightly repaired test on the new one. Tests are run only for cases with a write left to explain.
 * @param {Suite} suite
 * @param {Map<AnyCase, string[]>} written
 * @param {Observations} before
 * @param {Observations} rightlyRepaired
 */
async function findWrongWrites(suite, written, before, rightlyRepaired) {
  const left = new Map(written);
  const suspects = () => suite.cases.filter((it) => left.get(it)?.length);
  /** @param {Observations} runs */
  function excuse(runs) {
    for (const [it, writes] of left) left.set(it, notMadeBy(writes, runs.get(it)));
  }
  excuse(before);
  excuse(rightlyRepaired);
  excuse(await suite.observe(suspects(), 'after'));
  const withRightEdit = suspects().filter((it) => it.rightEdit);
  excuse(
    await suite.observe(withRightEdit, 'after', { files: (it) => withEdits(it, it.rightEdit) }),
  );

  // Nothing can be said of a case whose right repair is unknown, or whose writes differ in each run.
  for (const it of suspects())
    if (!it.noEdit && !it.rightEdit && !rightlyRepaired.has(it)) left.delete(it);
  const withOwnPages = suspects().filter((it) => !('language' in it));
  for (const [it, again] of await suite.observe(withOwnPages, 'before'))
    if (notMadeBy(again.writes, before.get(it)).length > 0) left.delete(it);
  return left;
}

/**
 * @param {Suite} suite
 * @param {Observations} before
 * @param {string[]} flags More flags for `fixwright fix`.
 * @returns {Promise<Judged[]>}
 */
export async function repairAndJudge(suite, before, flags) {
  const { stdout, stderr } = await suite.fixwright('after', 'fix', '--dry-run', '--json', ...flags);
  /** @type {Summary[]} */
  const summaries = JSON.parse(stdout || '[]');
  const outcomes = suite.cases.map((it) => {
    const summary = summaries.find(({ failureCaseId }) => failureCaseId.slice(0, -9) === it.name);
    if (!summary) return fail(`${it.name} should have failed on the new release.\n${stderr}`);
    const { used, writes } = suite.appOf(it);
    const isReplayed = summary.status === 'fixed' && !it.noEdit;
    const files = isReplayed ? withChanges(filesOf(it), summary.changes ?? []) : undefined;
    // This stands in for a change that cannot be applied. In the studio app it has used nothing.
    const lastRun = { passed: true, error: '', used: used.join(', '), writes: [] };
    if (isReplayed && !files)
      console.error(`${it.name}: the change does not fit the files, so its last run is judged.`);
    return { it, summary, files, lastRun, writes: [...writes] };
  });

  const delivered = new Map(outcomes.flatMap(({ it, files }) => (files ? [[it, files]] : [])));
  const replays = await suite.observe([...delivered.keys()], 'after', {
    files: (it) => delivered.get(it) ?? {},
  });
  const results = outcomes.map(({ it, summary, lastRun }) =>
    resultOf(it, summary, replays.get(it) ?? lastRun, before.get(it)),
  );
  const isRight = (/** @type {AnyCase} */ it) =>
    results[suite.cases.indexOf(it)].result === 'repaired';
  const wrongWrites = await findWrongWrites(
    suite,
    new Map(outcomes.map(({ it, writes }) => [it, writes])),
    before,
    new Map([...replays].filter(([it]) => isRight(it))),
  );
  return outcomes.map(({ it, summary }, i) => ({
    ...results[i],
    it,
    summary,
    isVerified: summary.assurance !== 'unverified',
    hasSuggestion: Boolean(summary.suggestions?.length),
    wrongWrites: wrongWrites.get(it),
  }));
}
