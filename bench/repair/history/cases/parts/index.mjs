// What several repositories have in common.

/** @import { Case, Commit } from '../../history.d.ts' */

export const IMPORT = "import { test, expect } from '@playwright/test';";

/**
 * @param {'skip' | 'fixme' | 'fail'} how
 * @returns {Case['wrongEdits'][0]}
 */
export const skipped = (how) => ['skipped test', ["test('", `test.${how}('`]];

/**
 * A test that is no case.
 * @param {string} title
 * @param {string} steps
 */
export const spec = (title, steps) =>
  `${IMPORT}\n\ntest('${title}', async ({ page }) => {${steps}});`;

/**
 * @param {string} subject
 * @param {string} text
 * @returns {Commit}
 */
export const readme = (subject, text) => ({
  subject,
  patches: [['README.md', 'Run it with', `${text}\n\nRun it with`]],
});
