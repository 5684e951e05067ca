//! Runs a script once and says whether it passed.

mod environment;
mod stepwright;
mod verdict;

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use crate::{
    config::{CommandTemplate, Host, RunnerChoice},
    error::{Code, Error, IoContext, Result},
    evidence::{Evidence, Trace, read_run_trace},
    files,
    process::{Command, End, Env, Launcher, Leftovers},
    script::Script,
    text::tail,
    threads::blocking,
};

pub enum Outcome {
    /// With the run's trace, where it has one.
    Passed(Option<Trace>),
    Failed(Box<Evidence>),
    /// The run says nothing about the script. Another may, unless the cause is lasting.
    NoVerdict {
        why: String,
        is_lasting: bool,
    },
}

pub struct Run {
    pub outcome: Outcome,
    pub duration: Duration,
    pub output: String,
}

pub struct Runner {
    launcher: Launcher,
    env: Env,
    cwd: PathBuf,
    preload: PathBuf,
    timeout: Duration,
}

/// The command for one script.
pub struct Invocation {
    template: CommandTemplate,
    is_stepwright: bool,
    /// Relative to where it runs.
    script: String,
}

impl Invocation {
    /// `work_dir` and `script` are relative to `root`.
    pub fn choose(
        choice: &RunnerChoice,
        root: &Path,
        work_dir: &str,
        script: &str,
    ) -> Result<Self> {
        let (template, is_stepwright) = match choice {
            RunnerChoice::Stepwright(template) => (template.clone(), true),
            RunnerChoice::Command(template) => (
                template.clone(),
                Script::load(root, script).is_ok_and(|it| mentions_stepwright(&it)),
            ),
            RunnerChoice::ByScript(stepwright) => match plain_runner(root, script)? {
                Some(template) => (template, false),
                None => (stepwright.clone(), true),
            },
        };
        Ok(Self { template, is_stepwright, script: files::path_between(work_dir, script) })
    }

    pub fn command_line(&self) -> String {
        shell_words::join(self.template.words_for(&self.script))
    }
}

fn mentions_stepwright(script: &Script) -> bool {
    script.text.to_lowercase().contains("stepwright")
}

/// Node, for a script that drives Playwright itself and has no sign of Stepwright.
fn plain_runner(root: &Path, path: &str) -> Result<Option<CommandTemplate>> {
    let Ok(script) = Script::load(root, path) else { return Ok(None) };
    if mentions_stepwright(&script) {
        return Ok(None);
    }
    let uses = |names: &[&str]| script.imports_package(|name| names.contains(&name));
    if uses(&["@playwright/test", "playwright/test"])
        && script.calls.iter().any(|it| it.last().method == "test")
    {
        let message = format!(
            "{path} is a Playwright Test file. Set `validation.command` to the command that runs \
             it, such as 'npx playwright test {{script}}'."
        );
        return Err(Error::new(Code::Command, message));
    }
    let launches = script
        .calls
        .iter()
        .any(|it| ["launch", "connect"].iter().any(|name| it.last().method.starts_with(name)));
    let command = if path.ends_with("ts") { "npx tsx {script}" } else { "node {script}" };
    launches.then(|| CommandTemplate::parse("validation.command", command)).transpose()
}

impl Runner {
    /// `env` is free of credentials already. Commands run in `cwd`, which is below `root`.
    pub fn new(
        launcher: Launcher,
        env: Env,
        host: &Host,
        root: &Path,
        cwd: PathBuf,
        timeout: Duration,
    ) -> Self {
        let env = environment::for_workspace(env, host, root, &cwd);
        Self { launcher, env, cwd, preload: host.preload.clone(), timeout }
    }

    /// Runs a shell command from the config, and fails unless it succeeds. Returns what it has left
    /// running.
    pub async fn prepare(&self, field: &str, text: &str, timeout: Duration) -> Result<Leftovers> {
        let finished =
            self.launcher.run(Command::shell(text, &self.cwd, self.env.clone(), timeout)).await;
        let problem = match finished {
            Ok(finished) if finished.succeeded() => return Ok(finished.leftovers),
            Ok(finished) if finished.end == End::Cancelled => return Err(Error::stopped()),
            Ok(finished) => format!("{}: {}", finished.end, tail(&finished.text(), 2000)),
            Err(cause) => format!("could not be started: {cause}"),
        };
        Err(Error::new(Code::Command, format!("Correct the command in `{field}`, which {problem}")))
    }

    /// Pictures cost time, so they are recorded only when someone will look at them.
    pub fn record_pictures(&mut self) {
        self.env.insert("FIXWRIGHT_TRACE_PICTURES".to_owned(), "1".to_owned());
    }

    /// For other commands in the workspace.
    pub fn env(&self) -> &Env {
        &self.env
    }

    /// `traces` is a folder for this run alone. It is gone afterwards.
    pub async fn run(
        &self,
        invocation: &Invocation,
        traces: PathBuf,
        is_edited: bool,
    ) -> Result<Run> {
        fs::create_dir_all(&traces).doing("create", &traces)?;
        let mut env = self.env.clone();
        env.extend(invocation.template.env.iter().cloned());
        environment::add_tracing(&mut env, &self.preload, &traces);
        let words = invocation.template.words_for(&invocation.script);
        let program = words[0].clone();
        let field = invocation.template.field;
        let finished =
            match self.launcher.run(Command::new(words, &self.cwd, env, self.timeout)).await {
                Ok(finished) if finished.end == End::Cancelled => return Err(Error::stopped()),
                Ok(finished) => finished,
                Err(cause) => {
                    let message = format!(
                        "Could not start `{program}`: {cause}. Install it, or correct `{field}`."
                    );
                    return Err(Error::new(Code::Command, message));
                }
            };
        let (is_stepwright, timeout) = (invocation.is_stepwright, self.timeout);
        blocking(move || {
            let trace = read_run_trace(&traces);
            files::remove(&traces)?;
            let output = finished.text();
            let report = stepwright::read(&output, is_stepwright);
            let outcome =
                verdict::judge(finished.end, &output, report, trace, field, timeout, is_edited);
            Ok(Run { outcome, duration: finished.duration, output })
        })
        .await?
    }
}
