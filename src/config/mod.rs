//! Parses, checks and defaults the config once. Nothing downstream sees an optional setting.

mod ai;
mod command;
pub mod file;
mod guard;
mod keys;
mod models;
pub mod raw;
mod sign_in;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

pub use ai::{Ai, FixerConfig, Rule};
pub use command::CommandTemplate;
pub use guard::GuardSettings;
pub use models::DEFAULT_MODEL;
use raw::{CommitAuthor, Redaction, ResolvedAiFixConfig, RunnerName};
use serde::Deserialize;
use serde_json::{Value, json};
pub use sign_in::Obstacle;
use url::Url;

use crate::{
    error::{Error, Result},
    http::Network,
    process::Env,
    redact::Redactor,
    types::{VerbosityLevel, drop_nulls, read_fields},
};

const DEFAULT_STEPWRIGHT: &str = "npx stepwright";
const DEFAULT_TIMEOUT_MS: u64 = 120_000;
/// Playwright Test has timeouts of its own, so unless ours is set it only ends a run that hangs.
const DEFAULT_TEST_TIMEOUT_MS: u64 = 900_000;
const DEFAULT_RETRIES: u32 = 2;
const DEFAULT_COOLDOWN_MS: u64 = 1000;
const MAX_AT_ONCE: usize = 64;
const LONGEST_WAIT_MS: u64 = i32::MAX as u64;

/// What only the JavaScript side knows of the process. In a worker thread, its environment is not
/// the one that Rust would read.
#[derive(Debug, Clone, Deserialize)]
pub struct Host {
    pub env: Env,
    pub cwd: PathBuf,
    pub node: PathBuf,
    pub preload: PathBuf,
}

#[derive(Debug)]
pub struct Config {
    pub work_dir: PathBuf,
    pub verbosity: VerbosityLevel,
    pub git: Git,
    pub github: Option<GitHub>,
    pub validation: Validation,
    pub cooldown: Duration,
    pub healer: bool,
    /// Whether old commits may be run.
    pub history: bool,
    pub concurrency: usize,
    pub ai: Arc<Ai>,
    pub max_attempts: u32,
    pub max_retries: u32,
    pub workspace: Workspace,
    pub guard: GuardSettings,
    pub credentials: Vec<String>,
    pub redactor: Redactor,
    pub warnings: Vec<String>,
    pub start: Start,
    pub handover: Handover,
    /// Whether a report will show screenshots.
    pub wants_pictures: bool,
    /// `--no-agent`.
    pub no_agent: bool,
    /// For `fixwright record`: a script that fails is not repaired.
    pub only_records: bool,
    /// Whether each case is a test that passes, in which a race is sought.
    pub hunts_races: bool,
    /// The only schedule to seek it with, as text.
    pub schedule: Option<String>,
}

/// Which code is repaired. Only the command line changes it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Start {
    BaseBranch,
    Head,
    /// The head of the pull request that a CI job runs for.
    Commit(String),
    WorkingFiles,
}

/// What becomes of a validated change. Only the command line changes it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Handover {
    Branch,
    /// It is shown, and nothing is kept.
    Nothing,
    WorkingFiles,
    /// A file in `folder`. `why` is a sentence on why nothing is pushed.
    Patch {
        folder: PathBuf,
        why: &'static str,
    },
}

#[derive(Debug)]
pub struct Git {
    pub base_branch: String,
    /// The branch into which the repaired one is to be merged. Only on the command line is it another.
    pub target_branch: String,
    /// How many commits the pull request has, where a CI job says so.
    pub branch_length: Option<usize>,
    /// Whether this is the CI job of a pull request.
    pub is_pull_request: bool,
    pub together: bool,
    pub fix_branch_prefix: String,
    pub author: Option<CommitAuthor>,
    pub push: bool,
}

#[derive(Debug)]
pub struct GitHub {
    pub token: String,
    pub owner: String,
    pub repo: String,
    pub base_url: Url,
    pub labels: Vec<String>,
    pub reviewers: Vec<String>,
    pub draft: bool,
    pub max_open_prs: u32,
    pub network: Network,
}

#[derive(Debug)]
pub enum RunnerChoice {
    /// Nothing was set, so the script decides. Holds the default Stepwright command.
    ByScript(CommandTemplate),
    Stepwright(CommandTemplate),
    /// With the user's command in place of `playwright test`, if there is one.
    Playwright(Option<CommandTemplate>),
    Command(CommandTemplate),
}

impl RunnerChoice {
    pub fn playwright_command(&self) -> Option<CommandTemplate> {
        if let Self::Playwright(command) = self { command.clone() } else { None }
    }
}

#[derive(Debug)]
pub struct Validation {
    pub runner: RunnerChoice,
    pub timeout: Duration,
    pub test_timeout: Duration,
    pub retries: u32,
    pub reproduce_runs: u32,
    pub passes: u32,
    pub max_runs: u32,
    pub before_run: Option<String>,
}

#[derive(Debug)]
pub struct Workspace {
    pub copy: Vec<String>,
    pub setup: Option<String>,
}

/// `DEFAULT_CONFIG`: exactly the original's fields.
pub fn defaults() -> Value {
    let raw = ResolvedAiFixConfig::default();
    json!({
        "git": { "baseBranch": raw.git.base_branch, "fixBranchPrefix": raw.git.fix_branch_prefix },
        "validation": {
            "stepwrightPath": raw.validation.stepwright_path,
            "timeout": DEFAULT_TIMEOUT_MS,
            "retries": DEFAULT_RETRIES,
        },
        "fixing": {
            "maxAttempts": raw.fixing.max_attempts,
            "maxRetriesPerAttempt": raw.fixing.max_retries_per_attempt,
            "cooldownMs": DEFAULT_COOLDOWN_MS,
        },
        "verbosity": VerbosityLevel::default(),
    })
}

impl Config {
    /// A reset of the test data would spoil another case's run, and each fix that is written to the
    /// working files is the next case's start.
    pub fn cases_at_once(&self) -> usize {
        let is_shared =
            self.validation.before_run.is_some() || self.handover == Handover::WorkingFiles;
        if is_shared { 1 } else { self.concurrency.min(MAX_AT_ONCE) }
    }

    /// Whether the fixes of a run become the commits of one branch.
    pub fn delivers_together(&self) -> bool {
        self.git.together && self.handover == Handover::Branch
    }

    /// Whether the fixes of a run will be used all at once, and are proved as a whole.
    pub fn fixes_land_together(&self) -> bool {
        self.delivers_together() || self.handover == Handover::WorkingFiles
    }

    pub fn resolve(mut value: Value, host: &Host) -> Result<Self> {
        drop_nulls(&mut value);
        let known = ResolvedAiFixConfig {
            github: Some(Default::default()),
            workspace: Some(Default::default()),
            guard: Some(Default::default()),
            ..Default::default()
        };
        let warnings = keys::check(&value, &json!(known))?;
        let raw: ResolvedAiFixConfig =
            read_fields(value).map_err(|it| Error::config(&it.field, it.problem))?;

        let concurrency =
            at_least_one("fixing.concurrency", raw.fixing.concurrency.unwrap_or(1))? as usize;
        let ai = Ai::resolve(raw.ai, host, "ai.")?;
        let github = raw.github.map(|github| resolve_github(github, host)).transpose()?;
        let mut credentials = ai.credentials(host);
        credentials.extend(github.as_ref().map(|github| github.token.clone()));
        let workspace = raw.workspace.unwrap_or_default();
        let guard = raw.guard.unwrap_or_default();
        let redactor = resolve_redactor(&credentials, raw.redact.unwrap_or_default())?;
        redactor.learn_environment(&host.env);
        redactor.learn_environment(&ai.env);
        redactor.learn(ai.header_values());

        Ok(Self {
            work_dir: resolve_work_dir(&host.cwd.join(&raw.work_dir))?,
            verbosity: raw.verbosity.unwrap_or_default(),
            git: resolve_git(raw.git, github.is_some())?,
            github,
            validation: resolve_validation(raw.validation)?,
            cooldown: milliseconds(raw.fixing.cooldown_ms.unwrap_or(DEFAULT_COOLDOWN_MS)),
            healer: raw.fixing.healer.unwrap_or(true),
            history: raw.fixing.history.unwrap_or(true),
            concurrency,
            ai: Arc::new(ai),
            max_attempts: at_least_one("fixing.maxAttempts", raw.fixing.max_attempts)?,
            max_retries: raw.fixing.max_retries_per_attempt,
            workspace: Workspace {
                copy: workspace.copy.unwrap_or_default(),
                setup: workspace.setup.and_then(given),
            },
            guard: GuardSettings::new(guard.paths, guard.allow.unwrap_or_default())?,
            redactor,
            credentials,
            warnings,
            start: Start::BaseBranch,
            handover: Handover::Branch,
            wants_pictures: false,
            no_agent: false,
            only_records: false,
            hunts_races: false,
            schedule: None,
        })
    }
}

fn given(text: String) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn variable(host: &Host, name: &str) -> Option<String> {
    host.env.get(name).cloned().and_then(given)
}

fn milliseconds(number: u64) -> Duration {
    Duration::from_millis(number.min(LONGEST_WAIT_MS))
}

fn at_least_one<N: Into<u64> + Copy>(field: &str, number: N) -> Result<N> {
    if number.into() == 0 { Err(Error::config(field, "must be 1 or more.")) } else { Ok(number) }
}

fn resolve_work_dir(path: &Path) -> Result<PathBuf> {
    dunce::canonicalize(path).ok().filter(|path| path.is_dir()).ok_or_else(|| {
        let problem = format!(
            "is {}, which is not a folder. Point it at the checkout that holds your scripts.",
            path.display()
        );
        Error::config("workDir", problem)
    })
}

fn resolve_git(raw: raw::GitConfig, has_github: bool) -> Result<Git> {
    let sample_branch = format!("{}id", raw.fix_branch_prefix);
    for (field, name) in
        [("git.baseBranch", &raw.base_branch), ("git.fixBranchPrefix", &sample_branch)]
    {
        let valid = !name.contains('\0')
            && !name.starts_with('-')
            && git2::Reference::is_valid_name(&format!("refs/heads/{name}"));
        if !valid {
            let problem = "does not make a valid branch name. Leave out spaces, `..`, a leading \
                           dash and the characters ~^:?*[\\.";
            return Err(Error::config(field, problem));
        }
    }
    for (field, text) in raw.commit_author.iter().flat_map(|author| {
        [("git.commitAuthor.name", &author.name), ("git.commitAuthor.email", &author.email)]
    }) {
        if text.trim().is_empty() || text.contains(['<', '>', '\n', '\0']) {
            return Err(Error::config(field, "must be one line of text, without < or >."));
        }
    }
    Ok(Git {
        target_branch: raw.base_branch.clone(),
        branch_length: None,
        is_pull_request: false,
        together: raw.together.unwrap_or(false),
        base_branch: raw.base_branch,
        fix_branch_prefix: raw.fix_branch_prefix,
        author: raw.commit_author,
        push: raw.push.unwrap_or(has_github),
    })
}

fn resolve_github(raw: raw::GitHubConfig, host: &Host) -> Result<GitHub> {
    let token = given(raw.token).or_else(|| variable(host, "GITHUB_TOKEN")).ok_or_else(|| {
        let problem =
            "is missing. Set it or GITHUB_TOKEN, or leave out `github` to keep fixes local.";
        Error::config("github.token", problem)
    })?;
    if !token.chars().all(|char| char.is_ascii_graphic()) {
        return Err(Error::config("github.token", "has spaces or odd characters. Copy it again."));
    }
    for (field, name) in [("github.owner", &raw.owner), ("github.repo", &raw.repo)] {
        if !crate::text::regex!(r"^[A-Za-z0-9_.-]+$").is_match(name) || name.ends_with('.') {
            let problem = "must be one name. For github.com/acme/shop, the owner is 'acme' and \
                           the repo is 'shop'.";
            return Err(Error::config(field, problem));
        }
    }
    let address = raw.base_url.and_then(given).or_else(|| variable(host, "GITHUB_API_URL"));
    Ok(GitHub {
        token,
        owner: raw.owner,
        repo: raw.repo,
        base_url: web_address(
            "github.baseUrl",
            address.as_deref().unwrap_or("https://api.github.com"),
        )?,
        labels: raw.labels.unwrap_or_default(),
        reviewers: raw.reviewers.unwrap_or_default(),
        draft: raw.draft.unwrap_or(false),
        max_open_prs: at_least_one("github.maxOpenPrs", raw.max_open_prs.unwrap_or(10))?,
        network: Network::new(&host.env, &host.cwd),
    })
}

fn web_address(field: &str, text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| Error::config(field, "must be an address that starts with https://."))
}

fn resolve_validation(raw: raw::ValidationConfig) -> Result<Validation> {
    let stepwright = CommandTemplate::parse("validation.stepwrightPath", &raw.stepwright_path)?
        .followed_by(&["run", "{script}"]);
    let command = raw.command.map(|text| CommandTemplate::parse("validation.command", &text));
    let runner = match (raw.runner.unwrap_or(RunnerName::Auto), command.transpose()?) {
        (RunnerName::Playwright, command) => RunnerChoice::Playwright(command),
        (RunnerName::Command, None) => {
            let problem = "is missing, and the `command` runner needs it. Set it to something \
                           like 'node {script}'.";
            return Err(Error::config("validation.command", problem));
        }
        (RunnerName::Stepwright, command) => {
            RunnerChoice::Stepwright(command.unwrap_or(stepwright))
        }
        (_, Some(command)) => RunnerChoice::Command(command),
        (_, None) if raw.stepwright_path == DEFAULT_STEPWRIGHT => {
            RunnerChoice::ByScript(stepwright)
        }
        (_, None) => RunnerChoice::Stepwright(stepwright),
    };
    let passes = at_least_one("validation.passes", raw.passes.unwrap_or(2))?;
    let max_runs = raw.max_runs.unwrap_or(20);
    if max_runs <= passes {
        let problem = format!(
            "is {max_runs}, but a repair takes one failing run and {passes} passing. Raise it, or \
             lower `validation.passes`."
        );
        return Err(Error::config("validation.maxRuns", problem));
    }
    let timeout = at_least_one("validation.timeout", raw.timeout.unwrap_or(DEFAULT_TIMEOUT_MS))?;
    Ok(Validation {
        runner,
        timeout: milliseconds(timeout),
        test_timeout: milliseconds(raw.timeout.unwrap_or(DEFAULT_TEST_TIMEOUT_MS)),
        retries: raw.retries.unwrap_or(DEFAULT_RETRIES),
        reproduce_runs: at_least_one("validation.reproduceRuns", raw.reproduce_runs.unwrap_or(1))?,
        passes,
        max_runs,
        before_run: raw.before_run.and_then(given),
    })
}

pub fn resolve_redactor(credentials: &[String], redactions: Vec<Redaction>) -> Result<Redactor> {
    let (mut literals, mut patterns) = (Vec::new(), Vec::new());
    for (index, redaction) in redactions.into_iter().enumerate() {
        match redaction {
            Redaction::Literal(text) => literals.extend(given(text)),
            Redaction::Pattern { source, flags } => {
                patterns.push(crate::text::js_regex(&source, &flags).ok_or_else(|| {
                    let problem = "uses look-around, a back-reference or other syntax that is not \
                                   supported. Write the pattern without it.";
                    Error::config(&format!("redact[{index}]"), problem)
                })?);
            }
        }
    }
    Ok(Redactor::new(credentials, literals, patterns))
}
