/** A Playwright reporter that saves a failure case for each test that finally failed. */
declare class FixwrightReporter {
  constructor(options?: FixwrightReporter.Options);
  printsToStdio(): boolean;
  onBegin(config: unknown, suite: unknown): void;
  onTestEnd(test: unknown, result: unknown): void;
  onEnd(): Promise<void>;
}

declare namespace FixwrightReporter {
  interface Options {
    /** Where cases go, relative to the Playwright config. Default: `failure-cases`. */
    outputDir?: string;
    /** Whether a passing test that has a trace refreshes its baseline. Default: true. */
    baseline?: boolean;
    /** Whether a test that passed only on a retry is saved as a case too. Default: false. */
    flaky?: boolean;
  }
}

export = FixwrightReporter;
