// Proves with plain Playwright that the cases of a repository are sound.
import { findFaults } from './judge.mjs';
import { edited, published } from './snapshots.mjs';
import { editsOf } from './verify.mjs';
import { makeRepository, observe } from './workspace.mjs';

/** @import { History } from './snapshots.mjs' */

/**
 * Calls `report` with what is wrong with each case, and then with the repository as a whole.
 * @param {History} history
 * @param {(name: string, faults: string[]) => void} report
 */
export async function check(history, report) {
  const { cases, snapshots, tip } = history;
  const files = await published(tip);
  for (const it of cases) {
    const faults = [];
    if (Boolean(it.rightEdit) === (it.kind === 'defect'))
      faults.push('It needs a right edit, unless it is a defect.');
    if (Boolean(it.nearMiss) !== (it.kind === 'rewording'))
      faults.push('It needs a near miss if it is a rewording, and only then.');
    if (it.wrongEdits.length === 0) faults.push('It needs a wrong edit.');

    const edits = editsOf(it);
    const candidates = await Promise.all(edits.map(([, ...own]) => edited(history, it, own)));
    const trials = [files, ...candidates].map((files) => ({ it, files }));
    const [untouched, ...atTip] = await observe(history, tip, trials);
    if (untouched.passed) faults.push('It passes at the tip.');
    if (snapshots[it.at] !== tip) {
      const own = { it, files: await published(snapshots[it.at]) };
      const [broken] = await observe(history, snapshots[it.at], [own]);
      if (broken.passed) faults.push('It passes at its breaking commit.');
    }

    // The judge of repairs must accept the right edit, and must see through each wrong one.
    const { before, faults: found } = await findFaults(history, it, candidates, atTip);
    if (!before.used || before.used.includes('unnamed'))
      faults.push(`It uses an element that has no \`truth\`: ${before.used}`);
    for (const [i, [edit]] of edits.entries()) {
      if (!atTip[i].passed) faults.push(`It fails with its edit "${edit}".\n${atTip[i].error}`);
      else if (edit === 'right' && found[i]) faults.push(`Its right edit is wrong: ${found[i]}.`);
      else if (edit !== 'right' && !found[i]) faults.push(`Its edit "${edit}" counts as right.`);
    }
    report(it.name, faults);
  }

  // This stops at a commit that changes nothing, or at a file that gives a name away.
  await makeRepository(history);
  const first = await published(snapshots[0]);
  const trials = [{ files: first }, ...cases.map((it) => ({ it, files: first }))];
  const runs = [
    ...(await observe(history, first, trials)),
    ...(await observe(history, files, [{ files }])),
  ];
  report(
    history.name,
    runs.flatMap(({ passed, error }) =>
      passed
        ? []
        : `A test fails at the first commit, or one that is no case at the tip.\n${error}`,
    ),
  );
}
