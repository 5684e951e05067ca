//! Runs a script or a test once and says whether it passed.

mod environment;
pub mod playwright;
mod script;
mod stepwright;
mod verdict;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Duration,
};

use playwright::{KeptServer, Project, Settings, Tests};
use script::ScriptCommand;
pub use verdict::obstacle;

use crate::{
    config::{CommandTemplate, Config, Host, RunnerChoice},
    error::{Code, Error, Result},
    evidence::{Evidence, Trace},
    playwright::{
        channel::Server,
        held::{self, Holds},
        live::{self, SharedGate},
    },
    process::{Command, End, Env, Finished, Launcher, Leftovers, Lingering, without_credentials},
    text::tail,
    threads::lock,
    types::FailureCase,
};

pub enum Outcome {
    /// With the run's trace, where it has one.
    Passed(Option<Box<Trace>>),
    Failed(Box<Evidence>),
    /// There is nothing to repair, as when the test is skipped or gone. Says why, in a sentence.
    Moot(String),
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

impl Run {
    pub fn was_set_aside(&self) -> bool {
        matches!(&self.outcome, Outcome::Failed(failure) if failure.is_set_aside)
    }
}

/// Who has a say in a run while it goes on.
#[derive(Default)]
pub struct Oversight {
    /// Each write of the pages waits for its answer.
    pub gate: Option<SharedGate>,
    /// The test is held at its calls, and handed to this.
    pub holds: Option<Holds>,
    /// Whether a test is ended early when it is stuck at a call at which another has failed.
    pub sets_aside: bool,
    /// Whether the edit has stood its trial, so that other tests may meet it.
    pub is_confirmation: bool,
    /// Whether it may meet a web server that an earlier run has used.
    pub takes_used_server: bool,
}

pub enum Invocation {
    Script(ScriptCommand),
    Tests(Tests),
    /// The project's `globalSetup` and `globalTeardown`, with no test between them.
    GlobalScripts(Project),
}

impl Invocation {
    pub fn command_line(&self, script: &str) -> String {
        match self {
            Self::Script(command) => command.command_line(),
            Self::Tests(tests) => tests.command_line(script),
            Self::GlobalScripts(_) => "npx playwright test".to_owned(),
        }
    }
}

/// Whether the `playwright` runner is the one for `script`, which is relative to `root`.
pub fn takes_as_test(choice: &RunnerChoice, root: &Path, script: &str) -> bool {
    match choice {
        RunnerChoice::Playwright(_) => true,
        RunnerChoice::ByScript(_) => playwright::is_test_file(root, script),
        RunnerChoice::Stepwright(_) | RunnerChoice::Command(_) => false,
    }
}

#[derive(Clone)]
pub struct Runner {
    launcher: Launcher,
    host: Arc<Host>,
    env: Env,
    root: PathBuf,
    work_dir: String,
    cwd: PathBuf,
    timeout: Duration,
    pub test_timeout: Duration,
    /// Whether a web server that is running already may be taken to serve the code in `root`.
    pub may_reuse_server: bool,
    pub server: KeptServer,
    /// The path of one more reporter for Playwright Test.
    pub extra_reporter: Option<String>,
    /// What the runs so far have told, by the path of the Playwright config.
    settings: Arc<Mutex<HashMap<Option<String>, Settings>>>,
}

impl Runner {
    /// Commands run in `work_dir`, which is relative to `root`.
    pub fn new(
        launcher: Launcher,
        host: Arc<Host>,
        config: &Config,
        root: &Path,
        work_dir: &str,
    ) -> Self {
        let cwd = root.join(work_dir);
        let env = without_credentials(host.env.clone(), &config.credentials);
        Self {
            env: environment::for_workspace(env, &host, root, &cwd),
            launcher,
            host,
            root: root.to_owned(),
            work_dir: work_dir.to_owned(),
            cwd,
            timeout: config.validation.timeout,
            test_timeout: config.validation.test_timeout,
            may_reuse_server: true,
            server: KeptServer::default(),
            extra_reporter: None,
            settings: Arc::default(),
        }
    }

    /// How to run a case's `script`. `scratch` is a folder that it may use meanwhile.
    pub async fn invocation(
        &self,
        choice: &RunnerChoice,
        script: &str,
        case: &FailureCase,
        scratch: &Path,
    ) -> Result<Invocation> {
        let test = case.script.test.as_ref();
        if let Some(project) = self.project_with_global(choice, script, test, scratch).await? {
            return Ok(Invocation::GlobalScripts(project));
        }
        let is_named_test = test.is_some() && matches!(choice, RunnerChoice::ByScript(_));
        if !is_named_test && !takes_as_test(choice, &self.root, script) {
            return self.script_invocation(choice, script);
        }
        let project =
            Project::of(&self.root, &self.work_dir, script, test, choice.playwright_command())?;
        let selection = self.select(&project, script, case, scratch).await?;
        Ok(Invocation::Tests(Tests { project, selection }))
    }

    pub fn script_invocation(&self, choice: &RunnerChoice, script: &str) -> Result<Invocation> {
        ScriptCommand::choose(choice, &self.root, &self.work_dir, script).map(Invocation::Script)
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

    /// Runs `validation.beforeRun`, if it is set.
    pub async fn reset_data(&self, config: &Config) -> Result<()> {
        let Some(command) = &config.validation.before_run else { return Ok(()) };
        let reset = || self.prepare("validation.beforeRun", command, self.timeout);
        let mut done = reset().await;
        // A database may refuse to be dropped while the web server is connected to it.
        if done.is_err() && self.server.is_running().await {
            self.server.forbid().await;
            done = reset().await;
        }
        done.map(|mut leftovers| leftovers.release())
    }

    /// Pictures cost time, so they are recorded only when someone will look at them.
    pub fn record_pictures(&mut self) {
        self.env.insert("FIXWRIGHT_TRACE_PICTURES".to_owned(), "1".to_owned());
    }

    pub fn has_program(&self, template: &CommandTemplate) -> bool {
        let mut words = template.words_without_script();
        // npx may not install anything, so what it is to run must be there.
        words.retain(|it| it != "npx" && !it.starts_with('-'));
        Command::new(words, &self.cwd, self.env.clone(), self.timeout).has_program()
    }

    /// For other commands in the workspace.
    pub fn env(&self) -> &Env {
        &self.env
    }

    /// `folder` is for this run alone. It is gone afterwards.
    pub async fn run(
        &self,
        invocation: &mut Invocation,
        folder: PathBuf,
        is_edited: bool,
        oversight: Oversight,
    ) -> Result<Run> {
        let (runner, _servers) = self.overseen(oversight).await?;
        match invocation {
            Invocation::Script(command) => runner.run_script(command, folder, is_edited).await,
            Invocation::Tests(tests) => runner.run_tests(tests, folder, is_edited).await,
            Invocation::GlobalScripts(project) => {
                runner.run_global_scripts(project, folder, is_edited).await
            }
        }
    }

    /// Returns a runner whose runs are under `oversight`, for as long as the servers are kept.
    pub async fn overseen(&self, oversight: Oversight) -> Result<(Self, Vec<Server>)> {
        let (mut runner, mut servers) = (self.clone(), Vec::new());
        if let Some(gate) = oversight.gate {
            let pace = lock(&gate).pace().map(|it| serde_json::json!(it).to_string());
            runner.env.extend(pace.map(|it| ("FIXWRIGHT_PACE".to_owned(), it)));
            servers.push(runner.connect_to("FIXWRIGHT_GATE", live::listen(gate).await)?);
        }
        if let Some(holds) = oversight.holds {
            servers.push(runner.connect_to("FIXWRIGHT_LIVE", held::listen(holds).await)?);
        }
        if oversight.sets_aside {
            servers.push(
                runner.connect_to("FIXWRIGHT_SET_ASIDE", playwright::set_aside::listen().await)?,
            );
        }
        Ok((runner, servers))
    }

    /// Tells the hook of `server`, in the variable `name`.
    fn connect_to(&mut self, name: &str, server: std::io::Result<Server>) -> Result<Server> {
        let server = server.map_err(|cause| {
            let problem = format!("Could not open a local port for the run: {cause}.");
            Error::new(Code::Command, format!("{problem} Allow listening on 127.0.0.1."))
        })?;
        self.env.insert(name.to_owned(), server.address());
        Ok(server)
    }

    /// `field` is the setting that names the program.
    async fn launch(&self, command: Command, field: &str) -> Result<Finished> {
        Ok(self.launch_until(command, field, std::future::pending()).await?.0)
    }

    async fn launch_until(
        &self,
        command: Command,
        field: &str,
        work_done: impl Future<Output = i32>,
    ) -> Result<(Finished, Option<Lingering>)> {
        let program = command.words[0].clone();
        match self.launcher.run_until(command, work_done).await {
            Ok((finished, _)) if finished.end == End::Cancelled => Err(Error::stopped()),
            Ok(ended) => Ok(ended),
            Err(cause) => Err(Error::new(
                Code::Command,
                format!("Could not start `{program}`: {cause}. Install it, or correct `{field}`."),
            )),
        }
    }
}
