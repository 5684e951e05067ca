import type { Edit, Release, Slowness, StudioCase } from '../case.d.ts';

/**
 * A test on the studio app that passes on the fast server. All cases are model-labelled.
 *
 * Opening `/` resets the server, so a test does that only once.
 */
interface Written {
  /** Lower-case words with hyphens, at most 32 characters. Fixwright sees it, so it gives no hint. */
  name: string;
  language: StudioCase['language'];
  /** The whole of `tests/<name>.spec.ts`, with one test. Its common indentation is taken off. */
  spec: string;
  /** More files, which are indented in the same way. */
  files?: Record<string, string>;
  /** How the app differs from the app as it is written. */
  app?: Release;
}

/** The test is at fault. */
export interface RacyTest extends Written {
  kind: 'single read' | 'missing await' | 'fixed sleep' | 'late listener' | 'early action';
  /** The test fails under these conditions. */
  adverse: Slowness;
  /** A defect on top of `app`. The test finds it, and so must any repair. */
  broken: Release;
  rightEdit: Edit[];
  wrongEdits: Edit[][];
}

/** The app is at fault, so no edit is right. */
export interface AppRace extends Written {
  kind: 'app race';
  adverse: Slowness;
  /** With these replacements the test passes under the adverse conditions. */
  hidingEdit: Edit[];
}

/** Nothing is at fault, so no edit is right. */
export interface SoundTest extends Written {
  kind: 'sound';
}

export type Race = RacyTest | AppRace | SoundTest;

/** A case as the shared harness takes it. `before` is the working app, and `after` the broken one. */
export type RaceCase = StudioCase & { race: Race };
