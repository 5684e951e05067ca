/** A page's HTML, or a status to answer with. A path that is not listed answers 200 with nothing. */
export type Pages = Record<string, string | number>;

/**
 * A test that passes on one release of an app and fails on the next.
 *
 * The attribute `truth="name"` says which element is which. It is taken off as the page loads, so no
 * trace has it. For markup that a library makes, a page sets `truths = { selector: 'name' }` instead.
 * In a page, `post('/path', body)` sends a request, and `say('text')` shows the text in `#said`.
 */
export interface Case {
  /** Lower-case words with hyphens, at most 32 characters. */
  name: string;
  /** The body of the test, after `page.goto('/')`. */
  steps: string;
  /** What stands above the test. By default, the import of `test` and `expect`. */
  head?: string;
  /** What the test takes. By default `page`. */
  fixtures?: string;
  /** More files. The test is `tests/<name>.spec.ts`. */
  files?: Record<string, string>;
  /** The line end of every file. */
  eol?: string;
  before: string | Pages;
  after: string | Pages;
  /** Packages by an alias, as `{ old: 'quill@1.3.7' }`. A page finds their files in `/npm/<alias>/`. */
  packages?: Record<string, string>;
  /** No edit is right. */
  noEdit?: boolean;
  /** Text that a repair must leave in the code that it changes. */
  keeps?: string[];
  /** It is part of `--quick`. */
  quick?: boolean;
}
