//! The `fixwright` command.

mod actions;
mod arguments;
mod deflake;
mod doctor;
mod fix;
mod init;
mod limits;
mod outage;
mod record;
mod results;
mod review;
mod settings;
mod suite;
mod targets;
mod verify;
mod watch;
mod work;

use std::{
    path::Path,
    sync::{Arc, Mutex},
};

use arguments::{Arguments, Command, Common};
use clap::Parser;
use results::Results;
use serde_json::Value;
use settings::CliOverrides;

use crate::{
    config::{Config, Host},
    error::{Code, Result},
    event::{BoxFuture, Listener, Reporter},
    git::Repository,
    pipeline::{FixingLoop, LoopContext},
    process::Launcher,
    report::terminal::Terminal,
    source::Source,
    workspace::{Scratch, StateDir},
};

/// What the command needs from JavaScript.
pub trait Shell: Listener + Source {
    /// Connects to a queue, which is then this source.
    fn open_queue(&self, url: &str, name: Option<&str>) -> BoxFuture<'_, Result<()>>;

    /// What a config file in JavaScript or TypeScript exports.
    fn load_config(&self, path: &Path) -> BoxFuture<'_, Result<Value>>;
}

/// The exit codes. The shell replaces any of them after a signal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Passes = 0,
    Unfixed = 1,
    SetUp = 2,
    FixesWaiting = 3,
}

/// What every command has from the start.
struct Context {
    arguments: Arguments,
    host: Arc<Host>,
    launcher: Launcher,
    shell: Arc<dyn Shell>,
    terminal: Arc<Terminal>,
}

/// What a command that repairs works with.
struct Job {
    context: LoopContext,
    repository: Repository,
    results: Arc<Results>,
    /// With `--together`, the cases wait here until all are known.
    postponed: Mutex<Vec<work::Work>>,
}

pub async fn main(words: Vec<String>, host: Host, launcher: Launcher, shell: Arc<dyn Shell>) -> u8 {
    let terminal = Arc::new(Terminal::new(&host.env));
    let arguments = match Arguments::try_parse_from([vec!["fixwright".to_owned()], words].concat())
    {
        Ok(arguments) => arguments,
        Err(answer) if answer.use_stderr() => {
            terminal.err(answer.to_string().trim_end());
            return Exit::SetUp as u8;
        }
        Err(answer) => {
            terminal.out(answer.to_string().trim_end());
            return Exit::Passes as u8;
        }
    };
    let context = Context { arguments, host: Arc::new(host), launcher, shell, terminal };
    let exit = match &context.arguments.command {
        Command::Fix(arguments) => fix::run(&context, arguments).await,
        Command::Deflake(arguments) => deflake::run(&context, arguments).await,
        Command::Watch(arguments) => watch::run(&context, arguments).await,
        Command::Record(targets) => record::run(&context, targets).await,
        Command::Verify(arguments) => verify::run(&context, arguments).await,
        Command::Init => init::run(&context).await,
        Command::Doctor => doctor::run(&context).await,
    };
    context.terminal.settle();
    let exit = exit.unwrap_or_else(|error| {
        context.terminal.error(if error.code == Code::Stopped {
            "Stopped."
        } else {
            &error.message
        });
        Exit::SetUp
    });
    exit as u8
}

impl Context {
    async fn begin(&self, overrides: CliOverrides<'_>) -> Result<Job> {
        let (config, repository) = settings::resolve(self, &overrides).await?;
        self.begin_with(config, repository, overrides.common).await
    }

    async fn begin_with(
        &self,
        config: Config,
        repository: Repository,
        common: &Common,
    ) -> Result<Job> {
        config.warnings.iter().for_each(|it| self.terminal.warn(it));
        // A web server that a crash has left would answer the first run.
        Scratch::clear_stale(&repository, &StateDir::at(&repository.root)).await?;
        let results = Arc::new(Results::new(self, common, &config)?);
        let reporter = Reporter {
            listener: results.clone(),
            redactor: config.redactor.clone(),
            verbosity: Arc::new(Mutex::new(config.verbosity)),
        };
        let context = LoopContext {
            shared: Arc::new(FixingLoop::new(config)),
            host: self.host.clone(),
            launcher: self.launcher.clone(),
            source: None,
            seat: None,
            reporter,
        };
        Ok(Job { context, repository, results, postponed: Mutex::default() })
    }
}

impl Job {
    /// An error on its way out passes the redactor, as all else does.
    fn hide(&self, mut error: crate::error::Error) -> crate::error::Error {
        error.message = self.context.reporter.redactor.text(&error.message);
        error
    }
}
