// Makes each right and each wrong edit in a fresh repository, and asks `fixwright verify` about it.
import { writeFiles } from '../../../scripts/shared.mjs';
import { arrayIn } from './judge.mjs';
import { edited } from './snapshots.mjs';
import { makeRepository } from './workspace.mjs';

/**
 * @import { Edit, Mistake } from './history.d.ts'
 * @import { History, PlacedCase } from './snapshots.mjs'
 * @typedef {{ script: string, title: string, result: string, reason: string }} Answer
 * @typedef {{ name: string, edit: Mistake | 'right', madeAs: string, result: string, reason: string, isExitCodeRight: boolean }} Verified
 */

/**
 * @param {PlacedCase} it
 * @returns {[Mistake | 'right', ...Edit[]][]}
 */
export const editsOf = ({ rightEdit, wrongEdits }) =>
  rightEdit ? [['right', ...rightEdit], ...wrongEdits] : wrongEdits;

/**
 * @param {History} history
 * @param {(verified: Verified) => void} report
 */
export async function verifyEdits(history, report) {
  const isClean = history.commits.every(({ subject }) => subject);
  const isOnMain = history.commits.every(({ branch }) => !branch);
  for (const it of history.cases) {
    for (const [i, [edit, ...edits]] of editsOf(it).entries()) {
      const { cwd, commit, fixwright } = await makeRepository(history);
      writeFiles(cwd, await edited(history, it, edits));
      // Every other edit is committed, unless the app itself has uncommitted changes.
      const isCommitted = isClean && (it.at + i) % 2 === 0;
      if (isCommitted) commit('Update the end-to-end tests');
      const base = isCommitted && isOnMain ? ['--base', 'HEAD~1'] : [];
      const output = await fixwright('verify', '--json', ...base);

      /** @type {Answer[]} */
      const answers = arrayIn(output);
      // Other tests may be listed too, such as those that share a page object.
      const answer = answers.find(({ script }) => script.endsWith(`${it.name}.spec.ts`));
      const isAnyRejected = answers.some(({ result }) => result === 'rejected');
      report({
        name: it.name,
        edit,
        madeAs: isCommitted ? 'commit' : 'working tree',
        result: answer?.result ?? 'not listed',
        reason: answer?.reason ?? '',
        isExitCodeRight: output.code === (isAnyRejected ? 1 : 0),
      });
    }
  }
}
