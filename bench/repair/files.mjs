// A case's test files: as they are written, with one of its edits, or with a delivered repair.
import { fail } from '../../scripts/shared.mjs';

/**
 * @import { ProposedFix } from '../../index.js'
 * @import { AnyCase, Edit } from './case.d.ts'
 * @typedef {Record<string, string>} Files Contents by their paths in the repository.
 */

/**
 * @param {AnyCase} it
 * @param {string} [file]
 */
export const pathOf = ({ name }, file = `tests/${name}.spec.ts`) => `${name}/${file}`;

/**
 * @param {AnyCase} it
 * @returns {Files}
 */
export function filesOf({ name, steps, head, fixtures = 'page', files, eol = '\n' }) {
  const body = `await page.goto('/');\n${steps.trim()}`.replace(/^ */gm, '  ');
  const spec = `${head ?? "import { test, expect } from '@playwright/test';"}\n\ntest('${name}', async ({ ${fixtures} }) => {\n${body}\n});\n`;
  const all = Object.entries({ [`tests/${name}.spec.ts`]: spec, ...files });
  return Object.fromEntries(
    all.map(([file, content]) => [`${name}/${file}`, content.replaceAll('\n', eol)]),
  );
}

/**
 * @param {AnyCase} it
 * @param {Edit[]} [edits]
 */
export function withEdits(it, edits = []) {
  const files = filesOf(it);
  for (const [from, to, file] of edits) {
    const parts = files[pathOf(it, file)].split(from);
    if (parts.length !== 2)
      fail(
        `${it.name}: an edit must match once, but this matches ${parts.length - 1} times: ${from}`,
      );
    files[pathOf(it, file)] = parts.join(to);
  }
  return files;
}

/**
 * Returns nothing if a change does not fit the files, as when a secret in it was masked.
 * @param {Files} original
 * @param {ProposedFix[]} changes
 */
export function withChanges(original, changes) {
  const files = { ...original };
  const unix = (/** @type {string} */ text) => text.replaceAll('\r\n', '\n');
  // Lines are counted in the original file, so the lowest change is made first.
  const ordered = changes.toSorted((a, b) => b.lineRange.start - a.lineRange.start);
  for (const { filePath, originalCode, fixedCode, lineRange } of ordered) {
    if (!(filePath in files)) return undefined;
    const lines = unix(files[filePath]).split(/(?<=\n)/);
    const above = lines.slice(0, lineRange.start - 1).join('');
    const rest = lines.slice(lineRange.start - 1).join('');
    if (!rest.includes(unix(originalCode))) return undefined;
    const lineEnd = originalCode === '' && rest !== '' ? '\n' : '';
    files[filePath] = above + rest.replace(unix(originalCode), () => unix(fixedCode) + lineEnd);
  }
  return files;
}
