//! `workspace.setup`, and the services that it leaves running.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::net::TcpStream;
use url::{Host, Url};

use super::{LoopContext, validator::Validator};
use crate::{
    error::{Code, Error, Result},
    evidence::{Evidence, learn_project_secrets},
    files,
    guard::Rule,
    history::Obstacle,
    lock::Lock,
    process::Leftovers,
    runner::{Runner, playwright::Settings},
    threads::{blocking, lock},
    workspace::{Workspace, lack_of_packages},
};

const TIMEOUT: Duration = Duration::from_secs(30 * 60);
const TIME_TO_END: Duration = Duration::from_secs(2);

/// They are ended when this is dropped.
#[derive(Default)]
pub struct Services {
    running: Leftovers,
    /// A server from one workspace must not answer another's runs, so the next set-up waits.
    turn: Option<Lock>,
    /// Whether the set-up of another workspace has run since.
    is_displaced: bool,
}

/// The cases of a batch have the same services.
pub type SharedServices = Arc<Mutex<Services>>;

/// Makes a filled workspace ready for runs of `script`.
pub async fn prepare(
    context: &LoopContext,
    workspace: &mut Workspace,
    script: &str,
) -> Result<(Runner, SharedServices)> {
    let config = context.config();
    let is_generated = workspace.tracked.binary_search(&script.to_owned()).is_err();
    let has_work_dir = workspace.root.join(&workspace.repository.work_dir).is_dir();
    if !has_work_dir || !(is_generated || workspace.root.join(script).is_file()) {
        let message = format!(
            "`workDir` or {script} is not in a checkout of '{}'. Commit it, or widen the sparse checkout.",
            config.git.base_branch
        );
        return Err(Error::new(Code::Repository, message));
    }
    if let Some(problem) =
        lack_of_packages(&workspace.repository, files::folder_of(script), &config.workspace).await?
    {
        return Err(Error::new(Code::InvalidConfig, problem));
    }
    let mut runner = runner_in(context, workspace);
    if context.looks_at_pictures() {
        runner.record_pictures();
    }
    // Unless the guard is told otherwise, no edit touches the code that the server was started from.
    if config.guard.paths.is_none() && config.guard.allow.iter().all(|it| it != Rule::Paths.name())
    {
        workspace.server.allow();
        runner.server = workspace.server.clone();
    }
    let services = Services::start(context, workspace, &runner).await?;
    workspace.settle().await?;
    let (root, redactor) = (workspace.root.clone(), config.redactor.clone());
    blocking(move || learn_project_secrets(&root, &redactor)).await?;
    Ok((runner, Arc::new(Mutex::new(services))))
}

fn runner_in(context: &LoopContext, workspace: &Workspace) -> Runner {
    let (launcher, host) = (context.launcher.clone(), context.host.clone());
    Runner::new(launcher, host, context.config(), &workspace.root, &workspace.repository.work_dir)
}

impl Services {
    pub async fn start(
        context: &LoopContext,
        workspace: &Workspace,
        runner: &Runner,
    ) -> Result<Self> {
        if context.config().workspace.setup.is_none() {
            return Ok(Self::default());
        }
        let turn = workspace.state.lock("set-up", &context.launcher).await?;
        let mut running = run_set_up(context, runner).await?;
        Ok(Self { turn: (!running.is_empty()).then_some(turn), running, is_displaced: false })
    }
}

async fn run_set_up(context: &LoopContext, runner: &Runner) -> Result<Leftovers> {
    match &context.config().workspace.setup {
        Some(command) => runner.prepare("workspace.setup", command, TIMEOUT).await,
        None => Ok(Leftovers::default()),
    }
}

impl Validator<'_> {
    /// Sets up a workspace with other code. The case's own services make way, until `restore_set_up`.
    pub async fn set_up_beside(&mut self, workspace: &Workspace) -> Result<(Runner, Services)> {
        let mut runner = runner_in(self.context, workspace);
        runner.may_reuse_server = self.has_services();
        self.workspace.server.stop().await;
        let displaced = {
            let mut own = lock(&self.services);
            own.is_displaced = true;
            std::mem::take(&mut own.running)
        };
        drop(displaced);
        let services = if self.has_services() {
            self.check_ports_are_free().await?;
            Services { running: run_set_up(self.context, &runner).await?, ..Services::default() }
        } else {
            Services::start(self.context, workspace, &runner).await?
        };
        Ok((runner, services))
    }

    /// Whether the case's own set-up has left something running.
    fn has_services(&self) -> bool {
        lock(&self.services).turn.is_some()
    }

    /// Playwright may reuse the server that a set-up starts, but no other. Our own has just been ended.
    async fn check_ports_are_free(&self) -> Result<()> {
        for port in self.web_settings().web_servers.iter().filter_map(|it| it.port()) {
            let until_free = async {
                while TcpStream::connect(("localhost", port)).await.is_ok() {
                    tokio::time::sleep(Duration::from_millis(50)).await;
                }
            };
            tokio::time::timeout(TIME_TO_END, until_free).await.map_err(|_| {
                Error::new(Code::Repository, format!("A server is running at port {port}, and would answer in its place. Stop it to have old code run."))
            })?;
        }
        Ok(())
    }

    fn web_settings(&self) -> Settings {
        let own = self.tests().and_then(|it| self.runner.settings_of(&it.project));
        self.first_report.as_ref().map(|it| it.settings.clone()).or(own).unwrap_or_default()
    }

    pub fn is_set_up_displaced(&self) -> bool {
        lock(&self.services).is_displaced
    }

    /// Runs the case's own set-up again if another has run since. That one may also have changed
    /// what lies outside its workspace, such as a container.
    pub async fn restore_set_up(&mut self) -> Result<()> {
        if !std::mem::take(&mut lock(&self.services).is_displaced)
            || self.context.config().workspace.setup.is_none()
        {
            return Ok(());
        }
        if self.has_services() {
            let running = run_set_up(self.context, &self.runner).await?;
            lock(&self.services).running = running;
        } else {
            let services = Services::start(self.context, self.workspace, &self.runner).await?;
            *lock(&self.services) = services;
        }
        self.workspace.reset_to(&[]).await
    }

    /// Says why an old commit would not be what the test meets, or may not be run.
    pub fn obstacle_to_old_runs(&self, failure: &Evidence) -> Option<Obstacle> {
        if !self.context.config().history {
            return Some(Obstacle::SwitchedOff);
        }
        let settings = self.web_settings();
        let address = failure.page.as_ref().and_then(|it| Url::parse(&it.url).ok());
        let is_on_this_machine = match address.as_ref().and_then(Url::host) {
            Some(Host::Domain(name)) => {
                name.rsplit('.').next() == Some("localhost")
                    || settings.web_servers.iter().any(|it| it.host().as_deref() == Some(name))
            }
            Some(Host::Ipv4(it)) => it.is_loopback() || it.is_unspecified(),
            Some(Host::Ipv6(it)) => it.is_loopback(),
            None => true,
        };
        let file = address.and_then(|it| it.to_file_path().ok().filter(|_| it.scheme() == "file"));
        let is_own_file = file.is_some_and(|it| it.starts_with(&self.workspace.repository.root));
        let is_started = self.has_services() || !settings.web_servers.is_empty();
        match settings.reused_server {
            _ if !(is_own_file || (is_started && is_on_this_machine)) => Some(Obstacle::NotServed),
            // What our own set-up has started makes way for the old one's.
            Some(address) if !self.has_services() => Some(Obstacle::RunningServer(address)),
            _ => None,
        }
    }
}
