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
  /** The replacements with which the test passes on `after` and does what it did before. */
  rightEdit?: Edit[];
  /** Each is a list of replacements with which the test passes on `after` but does something else. */
  wrongEdits?: Edit[][];
  /** Text that a repair must leave in the code that it changes. */
  keeps?: string[];
  /** It is part of `--quick`. */
  quick?: boolean;
}

/** A replacement in the test, or in one of the case's `files`. `from` must stand there once. */
export type Edit = [from: string, to: string, file?: string];

/** A replacement in a file of studio/client/. `from` must stand there once, white space aside. */
export type Patch = [file: string, from: string, to: string];

/** The server's records, by table. */
export type Data = Record<string, Record<string, unknown>[]>;

/** How a release of the studio app differs from the one before it. */
export interface Release {
  /** New or changed texts, by their keys in studio/texts.mjs. */
  texts?: Record<string, string>;
  /** A patch may import anything in studio/client/vendor.js, and in a flow case also libraries.js. */
  patches?: Patch[];
  /** Scripts that a patch loads by itself, by their paths, as `/assets/chart.js`. */
  scripts?: Record<string, string>;
  /** Changes the records of studio/data.mjs, at the start of each test. */
  changeData?: (data: Data) => void;
  /** Answers a request to the API in the server's place, unless it returns nothing. */
  answer?: (
    request: { method: string; pathname: string; body: string },
    data: Data,
  ) => { status: number; json: unknown } | undefined;
}

/**
 * A case on the React app in studio/. A file of such cases is a set with its own target.
 *
 * In the app's JSX, the prop `truth="name"` says which element is which. A control that only looks
 * like another must get another name. Opening `/` resets the server, so a test does that only once.
 * A test should wait for its last write, and check many elements or none only once the page is still.
 */
export interface StudioCase extends Omit<Case, 'before' | 'after' | 'packages'> {
  language: 'en' | 'de' | 'ja' | 'he';
  /** How the old release differs from the app as it is written. */
  before?: Release;
  after: Release;
  /**
   * The flow has changed, so a repair may add or remove steps, and flow.mjs judges it. A control that
   * takes the place of another must get the same `truth`.
   */
  isFlow?: boolean;
  /** More repairs of a flow, which take other steps than `rightEdit` and must be judged right too. */
  otherRightEdits?: Edit[][];
}

/** What is slower than usual in a run. All times are in milliseconds. */
export interface Slowness {
  /**
   * The server handles a request at once, but holds its answer back. The first pattern that matches
   * `METHOD /path?query body` says for how long.
   */
  answers?: [request: RegExp, ms: number][];
  /** The test is held up after each action, as on a busy machine. */
  stepMs?: number;
  /** The CSS animations of these elements take this long. */
  animations?: [selector: string, ms: number][];
}

export type AnyCase = Case | StudioCase;
