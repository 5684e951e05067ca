// Works out a repository's files at each of its commits, as Fixwright and as the judge see them.
import fs from 'node:fs';
import { format } from 'prettier';
import { fail } from '../../../scripts/shared.mjs';
import { WITNESS } from '../app.mjs';
import { applyPatch } from '../studio/bundle.mjs';

/**
 * @import { Patch } from '../case.d.ts'
 * @import { App, Case, Commit, Edit, Files, Repository } from './history.d.ts'
 * @typedef {Case & { name: string, script: string, at: number }} PlacedCase `at` is its snapshot.
 * @typedef {ReturnType<typeof historyOf>} History
 */

const SERVE = fs.readFileSync(new URL('serve.mjs', import.meta.url), 'utf8');
const TRUTH = /\s+:?truth=("[^"]*"|\{`[^`]*`\}|\{[^{}]*\})/g;

/**
 * @param {Files} original
 * @param {Patch[]} patches
 */
export function patched(original, patches) {
  const files = { ...original };
  for (const patch of patches)
    files[patch[0]] = applyPatch(files[patch[0]] ?? fail(`There is no ${patch[0]}.`), patch);
  return files;
}

/**
 * @param {Files} original
 * @param {Commit} commit
 */
function after(original, { moves = {}, files, patches = [] }) {
  const moved = Object.entries(original).map(([file, content]) => [moves[file] ?? file, content]);
  return patched({ ...Object.fromEntries(moved), ...files }, patches);
}

/** @param {Case} it */
const specOf = ({ title, head, fixtures = 'page', steps }) =>
  `${head ?? "import { test, expect } from '@playwright/test';"}\n\ntest('${title}', async ({ ${fixtures} }) => {${steps}});\n`;

/**
 * The tests of cases that were not picked are left out, and their commits stay.
 * @param {Repository} repository
 * @param {(name: string) => boolean} isPicked
 */
export function historyOf(repository, isPicked) {
  /** @type {Commit[]} */
  const commits = [{ subject: 'Import the app and its tests' }, ...repository.commits];
  /** @type {PlacedCase[]} */
  const all = commits.flatMap(({ breaks }, at) => {
    if (!breaks) return [];
    const name = breaks.title.toLowerCase().replaceAll(' ', '-');
    if (!/^[a-z-]{1,32}$/.test(name)) fail(`${name} is too long, or has more than letters.`);
    return { ...breaks, name, script: `tests/${name}.spec.ts`, at };
  });
  /** @type {Files} */
  let files = {
    '.gitignore': 'node_modules\ntest-results\n',
    'server/serve.mjs': SERVE,
    ...repository.app.files,
    ...repository.files,
    ...Object.fromEntries(all.map((it) => [it.script, specOf(it)])),
  };
  const snapshots = commits.map((commit) => {
    files = after(files, commit);
    const kept = { ...files };
    for (const it of all) if (!isPicked(it.name)) delete kept[it.script];
    return kept;
  });
  const cases = all.filter((it) => isPicked(it.name));
  return { ...repository, commits, cases, snapshots, tip: snapshots[snapshots.length - 1] };
}

/** @type {Map<string, Promise<string>>} */
const formatted = new Map();

/**
 * Returns the files as they are in git: formatted, and without the names of the elements.
 * @param {Files} files
 * @returns {Promise<Files>}
 */
export async function published(files) {
  const entries = Object.entries(files).map(async ([filepath, content]) => {
    const plain = content.replace(TRUTH, '');
    if (/truth/i.test(plain)) fail(`${filepath} would show the name of an element.`);
    if (!/\.(m?js|jsx|ts|json|vue|yml)$/.test(filepath)) return [filepath, plain];
    const key = `${filepath}\n${plain}`;
    if (!formatted.has(key))
      formatted.set(key, format(plain, { filepath, singleQuote: true, printWidth: 100 }));
    return [filepath, await formatted.get(key)];
  });
  return Object.fromEntries(await Promise.all(entries));
}

/**
 * Returns the judge's copy of the files, in which each page starts with the witness.
 * @param {App} app
 * @param {Files} files
 * @returns {Files}
 */
export const witnessed = (app, files) =>
  Object.fromEntries(
    Object.entries({ ...files, ...app.witnessFiles }).map(([file, content]) => [
      file,
      content.replace('<head>', () => `<head>${WITNESS}`),
    ]),
  );

/**
 * Returns the published files of the tip, with an edit of a case's test.
 * @param {History} history
 * @param {PlacedCase} it
 * @param {Edit[]} edits
 */
export const edited = ({ tip }, it, edits) =>
  published(
    patched(
      tip,
      edits.map(([from, to, file = it.script]) => [file, from, to]),
    ),
  );
