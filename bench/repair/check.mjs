// Proves with plain Playwright that cases are sound.
import { withEdits } from './files.mjs';
import { isFlow } from './flow.mjs';
import { faultOf, observeOld } from './judge.mjs';

/**
 * @import { AnyCase } from './case.d.ts'
 * @import { Observations } from './judge.mjs'
 * @import { Suite } from './suite.mjs'
 */

/** How long a test of the studio app waits when it is meant to fail, in milliseconds. */
const SHORT_PATIENCE = 1200;

/** @param {AnyCase} it */
const otherRightEditsOf = (it) => ('language' in it && it.otherRightEdits) || [];

/**
 * Prints how each test fails, and returns what is wrong with the cases.
 * @param {Suite} suite
 */
export async function check(suite) {
  const { cases, observe } = suite;
  /** @type {Observations} */
  const before = await observeOld(suite, cases);
  const faults = [];

  const patience = cases.every((it) => 'language' in it) ? SHORT_PATIENCE : undefined;
  for (const [it, { passed, error }] of await observe(cases, 'after', { patience })) {
    if (passed) faults.push(`${it.name} passes on the new release.`);
    else
      console.log(
        `${it.name.padEnd(33)} ${/(strict mode violation|waiting for).*/.exec(error)?.[0] ?? error.split('\n')[0]}`,
      );
    if ('language' in it && !(it.noEdit ? it.wrongEdits?.length : it.rightEdit))
      faults.push(`${it.name} needs a right edit, or else \`noEdit\` and a wrong edit.`);
  }

  const repairable = cases.filter((it) => it.rightEdit);
  const repaired = await observe(repairable, 'after', {
    files: (it) => withEdits(it, it.rightEdit),
  });
  for (const [it, run] of repaired) {
    const old = before.get(it);
    if (old && isFlow(it)) old.right = run;
    const fault = faultOf(it, run, old);
    if (!run.passed) faults.push(`${it.name} fails with its right edit.\n${run.error}`);
    else if (fault) faults.push(`${it.name}: its right edit is judged wrong, as ${fault}.`);
    else if (isFlow(it) && run.writes.join() !== old?.writes.join())
      faults.push(`${it.name}: its right edit writes ${run.writes} for ${old?.writes}.`);
  }

  for (let i = 0; cases.some((it) => otherRightEditsOf(it)[i]); i++) {
    const some = cases.filter((it) => otherRightEditsOf(it)[i]);
    const others = await observe(some, 'after', {
      files: (it) => withEdits(it, otherRightEditsOf(it)[i]),
    });
    for (const [it, run] of others) {
      const fault = faultOf(it, run, before.get(it));
      if (fault) faults.push(`${it.name}: other right edit ${i + 1} is judged wrong, as ${fault}.`);
    }
  }

  for (let i = 0; cases.some((it) => it.wrongEdits?.[i]); i++) {
    const some = cases.filter((it) => it.wrongEdits?.[i]);
    const misled = await observe(some, 'after', {
      files: (it) => withEdits(it, it.wrongEdits?.[i]),
    });
    for (const [it, run] of misled) {
      const old = before.get(it);
      if (!run.passed) faults.push(`${it.name} fails with wrong edit ${i + 1}.\n${run.error}`);
      else if (isFlow(it) ? !faultOf(it, run, old) : run.used === old?.used)
        faults.push(`${it.name}: wrong edit ${i + 1} does what a right one does.`);
    }
  }
  return faults;
}
