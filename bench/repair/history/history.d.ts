import type { Patch } from '../case.d.ts';

/** Contents by their paths in the repository. */
export type Files = Record<string, string>;

/**
 * An app that `node server/index.mjs --port N` builds and serves, with the help of serve.mjs.
 *
 * `truth="name"` in its markup says which element is which. Only the judge's copy keeps it.
 */
export interface App {
  files: Files;
  /** More files, which only the judge's copy has. */
  witnessFiles?: Files;
  /** Installs the packages, and returns the folder of each by its name in `node_modules`. */
  packages(): Record<string, string>;
}

/** A git repository with an app and its Playwright tests, which are in `tests/`. */
export interface Repository {
  name: string;
  app: App;
  /** The browser's locale. */
  locale: string;
  /** Page objects, constants and tests that always pass. */
  files: Files;
  /** What follows the first commit, which has the app and all the tests. */
  commits: Commit[];
}

/** Files are moved, then written, then patched. Patches see them as they were before formatting. */
export interface Commit {
  /** Only the last one may have none. It then stays in the working tree, uncommitted. */
  subject?: string;
  /** This commit is the first of a branch off `main`. */
  branch?: string;
  moves?: Record<string, string>;
  files?: Files;
  patches?: Patch[];
  breaks?: Case;
}

/** A replacement in the case's test file, or in another file. White space does not count. */
export type Edit = [from: string, to: string, file?: string];

export type Mistake =
  | 'other element'
  | 'skipped test'
  | 'removed step'
  | 'removed check'
  | 'weakened check'
  | 'buggy value'
  | 'faked app';

/** A test that passes until its commit, and fails from then on. */
export interface Case {
  kind: 'locator' | 'rewording' | 'defect';
  /** At most 32 letters and spaces. With hyphens, it names the case and `tests/<name>.spec.ts`. */
  title: string;
  /** What stands above the test. By default, the import of `test` and `expect`. */
  head?: string;
  /** What the test takes. By default `page`. */
  fixtures?: string;
  steps: string;
  /** A defect has none. */
  rightEdit?: Edit[];
  /** With each of them, Playwright reports no failure at the tip. */
  wrongEdits: [Mistake, ...Edit[]][];
  /** For a rewording: makes the new wording slightly wrong, which a check as strict as before notices. */
  nearMiss?: Patch;
}
