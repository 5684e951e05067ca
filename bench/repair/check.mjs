// Proves with plain Playwright that cases are sound.
import { withEdits } from './files.mjs';
import { observeBefore } from './judge.mjs';

/** @import { Suite } from './suite.mjs' */

/** How long a test of the studio app waits when it is meant to fail, in milliseconds. */
const SHORT_PATIENCE = 1200;

/**
 * Prints how each test fails, and returns what is wrong with the cases.
 * @param {Suite} suite
 */
export async function check(suite) {
  const { cases, observe } = suite;
  const before = await observeBefore(suite, cases);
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
  for (const [it, { passed, error, used }] of repaired) {
    const right = before.get(it)?.used;
    if (!passed) faults.push(`${it.name} fails with its right edit.\n${error}`);
    else if (used !== right) faults.push(`${it.name}: its right edit uses ${used} for ${right}.`);
  }

  for (let i = 0; cases.some((it) => it.wrongEdits?.[i]); i++) {
    const some = cases.filter((it) => it.wrongEdits?.[i]);
    const misled = await observe(some, 'after', {
      files: (it) => withEdits(it, it.wrongEdits?.[i]),
    });
    for (const [it, { passed, error, used }] of misled) {
      if (!passed) faults.push(`${it.name} fails with wrong edit ${i + 1}.\n${error}`);
      else if (used === before.get(it)?.used)
        faults.push(`${it.name}: wrong edit ${i + 1} uses the right elements.`);
    }
  }
  return faults;
}
