//! The one place that starts processes: an explicit environment, a closed stdin, bounded output, a
//! deadline, and a polite stop before a forced one.

mod environment;
mod interrupt;
mod output;
mod service;
mod tree;

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    process::Stdio,
    time::{Duration, Instant},
};

pub use environment::{CREDENTIAL_VARIABLES, for_git_remotes, without_credentials};
use interrupt::InterruptFile;
use output::Capture;
pub use service::Service;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
pub use tree::{Trees, end_orphans};

use crate::{platform, text::strip_ansi};

pub type Env = BTreeMap<String, String>;

const POLITE_STOP: Duration = Duration::from_secs(2);
const DEFAULT_OUTPUT_LIMIT: usize = 2 << 20;

#[derive(Clone)]
pub struct Command {
    /// The program and its arguments.
    pub words: Vec<String>,
    pub cwd: PathBuf,
    pub env: Env,
    pub timeout: Duration,
    /// Per stream. Beyond it, the middle of the output is dropped.
    pub output_limit: usize,
    /// Whether what it starts may outlive it, as `Finished::leftovers`.
    pub may_leave_children: bool,
    /// How long it gets to end by itself when it is cut short.
    pub grace: Duration,
}

impl Command {
    pub fn new(words: Vec<String>, cwd: &Path, env: Env, timeout: Duration) -> Self {
        let (cwd, output_limit) = (cwd.to_owned(), DEFAULT_OUTPUT_LIMIT);
        Self {
            words,
            cwd,
            env,
            timeout,
            output_limit,
            may_leave_children: false,
            grace: POLITE_STOP,
        }
    }

    pub fn has_program(&self) -> bool {
        self.words.first().is_some_and(|program| find_program(program, self).is_file())
    }

    /// Only for text from the config. Nothing from a case may be part of it.
    pub fn shell(text: &str, cwd: &Path, env: Env, timeout: Duration) -> Self {
        let words = platform::SHELL.into_iter().chain([text]).map(str::to_owned).collect();
        Self { may_leave_children: true, ..Self::new(words, cwd, env, timeout) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Exited(i32),
    /// By a signal that we did not send.
    Crashed,
    TimedOut,
    Cancelled,
}

impl std::fmt::Display for End {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Exited(code) => write!(out, "exited with code {code}"),
            Self::Crashed => out.write_str("was killed by a signal"),
            Self::TimedOut => out.write_str("timed out"),
            Self::Cancelled => out.write_str("was stopped"),
        }
    }
}

pub struct Finished {
    pub end: End,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub duration: Duration,
    pub leftovers: Leftovers,
}

/// What a command has left running. It is ended when this is dropped, unless it is released.
#[derive(Default)]
pub struct Leftovers(Option<tree::Tree>);

impl Leftovers {
    pub fn is_empty(&mut self) -> bool {
        self.0.as_mut().is_none_or(tree::Tree::is_empty)
    }

    pub fn release(&mut self) {
        self.0.iter_mut().for_each(tree::Tree::release);
    }
}

/// A command that has done its work, and goes on running. It is killed when this is dropped.
pub struct Lingering {
    child: tokio::process::Child,
    tree: tree::Tree,
    timeout: Duration,
    grace: Duration,
    cancel: CancellationToken,
    /// It would block on a pipe that nobody reads.
    _output: [Capture; 2],
}

impl Lingering {
    /// Interrupts it. It has the command's whole timeout to end by itself, or after a stop only its grace.
    pub async fn end(mut self) {
        self.tree.interrupt();
        let ended = timeout(self.timeout, self.child.wait());
        if self.cancel.run_until_cancelled(ended).await.is_none() {
            let _ = timeout(self.grace, self.child.wait()).await;
        }
        drop(self.tree);
        let _ = self.child.wait().await;
    }
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.end == End::Exited(0)
    }

    /// stdout and then stderr, without colours.
    pub fn text(&self) -> String {
        let streams = [&self.stdout, &self.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        strip_ansi(format!("{}\n{}", streams[0].trim_end(), streams[1]).trim())
    }
}

/// Starts the processes of one call, and ends them when the call is cancelled.
#[derive(Clone, Default)]
pub struct Launcher {
    pub cancel: CancellationToken,
    pub trees: Trees,
}

impl Launcher {
    /// For work that must finish after a stop, such as clearing up.
    pub fn uncancellable(&self) -> Self {
        Self { cancel: CancellationToken::new(), trees: self.trees.clone() }
    }

    fn spawn(
        &self,
        command: &Command,
        stdin: Stdio,
    ) -> io::Result<(tokio::process::Child, tree::Tree)> {
        let program = command.words.first().ok_or(io::ErrorKind::NotFound)?;
        let mark = self.trees.new_mark();
        let interrupt_file = (!platform::HAS_SIGNALS).then(|| InterruptFile::new(&mark));
        let mut builder = tokio::process::Command::new(find_program(program, command));
        platform::add_arguments(&mut builder, &command.words);
        builder
            .current_dir(&command.cwd)
            .env_clear()
            .envs(&command.env)
            .env("PWD", &command.cwd)
            // pnpm would otherwise install before it runs a script, and that is not ours to start.
            .env("pnpm_config_verify_deps_before_run", "false")
            .env(tree::MARK_VARIABLE, &mark)
            .envs(interrupt_file.as_ref().map(InterruptFile::variable))
            .stdin(stdin)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        platform::detach(&mut builder);
        let child = builder.spawn()?;
        let mut tree = self.trees.track(child.id().unwrap_or(0), &mark);
        tree.interrupt_file = interrupt_file;
        Ok((child, tree))
    }

    /// Fails only when the program cannot be started.
    pub async fn run(&self, command: Command) -> io::Result<Finished> {
        Ok(self.run_until(command, std::future::pending()).await?.0)
    }

    /// The same, but leaves it running if `work_done` gives an exit code before it ends.
    pub async fn run_until(
        &self,
        command: Command,
        work_done: impl Future<Output = i32>,
    ) -> io::Result<(Finished, Option<Lingering>)> {
        let started = Instant::now();
        if self.cancel.is_cancelled() {
            let (stdout, stderr, duration, leftovers) = Default::default();
            return Ok((
                Finished { end: End::Cancelled, stdout, stderr, duration, leftovers },
                None,
            ));
        }
        let (mut child, mut tree) = self.spawn(&command, Stdio::null())?;
        let stdout = Capture::start(child.stdout.take(), command.output_limit);
        let stderr = Capture::start(child.stderr.take(), command.output_limit);

        let end = tokio::select! {
            status = child.wait() => status?.code().map_or(End::Crashed, End::Exited),
            () = sleep(command.timeout) => End::TimedOut,
            () = self.cancel.cancelled() => End::Cancelled,
            code = work_done => {
                let finished = Finished {
                    end: End::Exited(code),
                    stdout: stdout.take(),
                    stderr: stderr.take(),
                    duration: started.elapsed(),
                    leftovers: Leftovers::default(),
                };
                let Command { timeout, grace, .. } = command;
                let (cancel, _output) = (self.cancel.clone(), [stdout, stderr]);
                return Ok((finished, Some(Lingering { child, tree, timeout, grace, cancel, _output })));
            }
        };
        let duration = started.elapsed();
        let was_cut_short = matches!(end, End::TimedOut | End::Cancelled);
        if was_cut_short {
            tree.interrupt();
            let _ = timeout(command.grace, child.wait()).await;
        }
        let leftovers = Leftovers(
            (command.may_leave_children && !was_cut_short).then(|| tree.without_leader()),
        );
        let _ = child.wait().await;
        let (stdout, stderr) = tokio::join!(stdout.finish(), stderr.finish());
        Ok((Finished { end, stdout, stderr, duration, leftovers }, None))
    }
}

/// A bare name is looked up in the command's own PATH. Windows needs an ending, too.
fn find_program(program: &str, command: &Command) -> PathBuf {
    let in_folder = |folder: PathBuf| {
        let names = platform::PROGRAM_SUFFIXES.iter().map(|suffix| format!("{program}{suffix}"));
        names.map(|it| command.cwd.join(&folder).join(it)).find(|it| it.is_file())
    };
    if program.contains(['/', '\\']) {
        return in_folder(PathBuf::new()).unwrap_or_else(|| command.cwd.join(program));
    }
    let path = command.env.get("PATH").map_or("", String::as_str);
    std::env::split_paths(path).find_map(in_folder).unwrap_or_else(|| program.into())
}
