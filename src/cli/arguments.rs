//! The command line's arguments. Their doc comments are the text of `--help`.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  fixwright fix                            run the Playwright tests and repair what fails
  fixwright fix tests/cart.spec.ts:12      only that test
  fixwright fix --apply                    write the fixes into the working files
  fixwright fix --dry-run --html out.html  keep nothing but a report
  fixwright fix --report results.json --pr open pull requests for a run that is over
  fixwright fix --pr --together            one pull request, with a commit for each cause
  fixwright fix scripts/export.mjs         a Stepwright or plain Playwright script
  fixwright deflake tests/cart.spec.ts     find the races in tests that pass
  fixwright watch failure-cases            keep repairing cases as they arrive
  fixwright verify                         judge the test edits of this branch
  fixwright record                         keep a baseline of each passing test, to compare repairs with
  fixwright init                           write a workflow for GitHub Actions
  fixwright doctor                         check the set-up

Exit codes of fix:
  0  the working tree passes
  1  some failure has no fix
  2  a usage or set-up error
  3  every failure has a fix waiting

A repair runs the test for real, several times. Point it at a site where that is safe.";

const VERIFY_EXAMPLES: &str = "\
Examples:
  fixwright verify                     the edits of this branch, and the uncommitted ones
  fixwright verify --base HEAD~3 e2e   those of the last three commits, for the tests in e2e

Exit codes:
  0  no edit is rejected
  1  some edit is rejected, or with --strict unverified
  2  a usage or set-up error";

/// Finds out why a Playwright or Stepwright script failed, repairs it, and proves the repair.
#[derive(Parser)]
#[command(name = "fixwright", version, after_help = EXAMPLES, arg_required_else_help = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Settings [default: the nearest fixwright.config.*]
    #[arg(short, long, global = true, value_name = "FILE", display_order = 100)]
    pub config: Option<PathBuf>,
    /// Print only results
    #[arg(short, long, global = true, conflicts_with = "verbose", display_order = 101)]
    pub quiet: bool,
    /// Also print each run's output, and what the agent thinks and does
    #[arg(short, long, global = true, display_order = 102)]
    pub verbose: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run Playwright tests, or the named scripts, and repair what fails
    #[command(after_help = EXAMPLES)]
    Fix(Fix),
    /// Provoke races in tests that pass, and repair them
    #[command(
        after_help = "Examples:\n  fixwright deflake tests/cart.spec.ts --apply\n  fixwright deflake tests/cart.spec.ts --dry-run --schedule 'GET /api/cart=800'"
    )]
    Deflake(Deflake),
    /// Keep repairing failure cases as they arrive in a folder or a queue
    #[command(
        after_help = "Examples:\n  fixwright watch failure-cases --pr\n  fixwright watch --redis redis://localhost:6379 --pr"
    )]
    Watch(Watch),
    /// Run tests or scripts, and keep a baseline of each that passes
    #[command(after_help = "Example:\n  fixwright record tests/cart.spec.ts")]
    Record(Targets),
    /// Judge the edits to tests that a person or another tool has made
    #[command(after_help = VERIFY_EXAMPLES)]
    Verify(Verify),
    /// Write a GitHub Actions workflow for this project
    Init,
    /// Check git, runner, browser, key and token, and say what to do
    Doctor,
}

#[derive(Args)]
pub struct Fix {
    #[command(flatten)]
    pub targets: Targets,
    /// Repair the failure cases that are saved in a folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["files", "report", "project", "grep", "playwright_config"])]
    pub cases: Option<PathBuf>,
    /// Repair the failures in a Playwright JSON report, a blob report, or a folder of blobs
    #[arg(long, value_name = "FILE", conflicts_with_all = ["files", "project", "grep", "playwright_config"])]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub handover: HandoverFlags,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Deflake {
    #[command(flatten)]
    pub targets: Targets,
    /// Try only these delays, in milliseconds, such as 'GET /api/cart=800; cpu=4'
    #[arg(long, value_name = "DELAYS")]
    pub schedule: Option<crate::race::Schedule>,
    #[command(flatten)]
    pub handover: HandoverFlags,
    #[command(flatten)]
    pub common: Common,
}

// What becomes of a fix.
#[derive(Args, Default)]
pub struct HandoverFlags {
    /// Start from the working files, and write each fix back to them
    #[arg(long, conflicts_with = "pr")]
    pub apply: bool,
    /// Print each validated diff, and keep nothing
    #[arg(long, conflicts_with = "pr")]
    pub dry_run: bool,
    /// Make one branch for all fixes, with a commit for each cause
    #[arg(long, conflicts_with = "apply")]
    pub together: bool,
    /// With --apply, also ask about each suggestion
    #[arg(long, requires = "apply", conflicts_with = "dry_run")]
    pub review: bool,
}

#[derive(Args)]
pub struct Targets {
    /// Test files, folders of tests, FILE:LINE, or scripts [default: all Playwright tests]
    #[arg(value_name = "FILE")]
    pub files: Vec<String>,
    /// Only the tests of this Playwright project; may be repeated
    #[arg(long, value_name = "NAME")]
    pub project: Vec<String>,
    /// Only the tests whose title matches
    #[arg(short, long, value_name = "PATTERN")]
    pub grep: Option<String>,
    /// The Playwright config [default: the nearest playwright.config.*]
    #[arg(long, value_name = "FILE")]
    pub playwright_config: Option<PathBuf>,
}

#[derive(Args)]
pub struct Verify {
    /// Only the tests in these files or folders [default: all that the edits reach]
    #[arg(value_name = "FILE")]
    pub files: Vec<String>,
    /// The commit before the edits [default: the merge base, or HEAD on the base branch]
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// Also exit with 1 when an edit is unverified
    #[arg(long)]
    pub strict: bool,
    /// Run no old commit, and use only the app's diff
    #[arg(long)]
    pub no_history: bool,
    /// Print only the results on stdout, as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Watch {
    /// The folder of failure cases
    #[arg(value_name = "DIR", required_unless_present = "redis", conflicts_with = "redis")]
    pub folder: Option<PathBuf>,
    /// Take the cases from a BullMQ queue, as one of any number of workers
    #[arg(long, value_name = "URL")]
    pub redis: Option<String>,
    /// The name of that queue [default: fixwright]
    #[arg(long, value_name = "NAME", conflicts_with = "folder")]
    pub queue: Option<String>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args, Default, Clone)]
pub struct Common {
    /// Push each fix and open a pull request for it
    #[arg(long)]
    pub pr: bool,
    /// Use only the built-in healer, and no model
    #[arg(long)]
    pub no_agent: bool,
    /// Run no old commit, and use only the app's diff
    #[arg(long)]
    pub no_history: bool,
    /// Print only the summaries on stdout, as JSON
    #[arg(long)]
    pub json: bool,
    /// Write a report as one self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}
