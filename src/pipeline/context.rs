//! What the cases of one `FixingLoop` share.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use tokio::sync::Semaphore;

use super::{
    batch::Seat,
    old_runs::{OldRuns, WaitingTest},
};
use crate::{
    agent::Agent,
    config::{Config, Host},
    error::{Error, Result},
    event::Reporter,
    github,
    process::Launcher,
    repair::existing_fix::UncommittedFix,
    source::Source,
};

/// How long a source gets to answer once the loop is stopping.
pub const GRACE: Duration = Duration::from_secs(3);

pub struct FixingLoop {
    pub(super) config: Config,
    /// It is `None` under `--no-agent`, and while its sign-in has an obstacle.
    pub(super) agent: Option<Arc<Agent>>,
    /// One permit is held while a case is worked on.
    pub turns: Semaphore,
    pub(super) github_cache: github::Cache,
    pub(super) last_attempt_end: Mutex<Option<Instant>>,
    pub(super) uncommitted_fixes: Mutex<Vec<UncommittedFix>>,
    /// One case at a time searches the history, so that the next can use its runs.
    pub(super) old_runs: tokio::sync::Mutex<OldRuns>,
    /// One run of an old commit serves these too.
    pub waiting_tests: Mutex<Vec<WaitingTest>>,
}

/// What one call of `processFailure`, `runOnce` or `start` works with.
#[derive(Clone)]
pub struct LoopContext {
    pub shared: Arc<FixingLoop>,
    pub host: Arc<Host>,
    pub launcher: Launcher,
    pub source: Option<Arc<dyn Source>>,
    pub reporter: Reporter,
    /// It is set for one case of a batch.
    pub seat: Option<Arc<Seat>>,
}

impl FixingLoop {
    pub fn new(config: Config) -> Self {
        let has_agent = config.ai.sign_in.obstacle.is_none() && !config.no_agent;
        Self {
            agent: has_agent
                .then(|| Arc::new(Agent::new(config.ai.clone(), config.credentials.clone()))),
            turns: Semaphore::new(config.cases_at_once()),
            github_cache: github::Cache::default(),
            last_attempt_end: Mutex::default(),
            uncommitted_fixes: Mutex::default(),
            old_runs: Default::default(),
            waiting_tests: Mutex::default(),
            config,
        }
    }
}

impl LoopContext {
    /// Whether a report or the agent will be shown the page at a failure.
    pub fn looks_at_pictures(&self) -> bool {
        let config = self.config();
        config.wants_pictures || (self.shared.agent.is_some() && config.ai.send_screenshots)
    }

    pub fn config(&self) -> &Config {
        &self.shared.config
    }

    /// The case's seat, if its fix is to go on the branch of the whole batch.
    pub(super) fn seat_for_one_branch(&self) -> Option<&Seat> {
        self.seat.as_deref().filter(|_| self.config().delivers_together())
    }

    /// Use this only for work that may be dropped at any point.
    pub async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        self.launcher.cancel.run_until_cancelled(work).await.ok_or_else(Error::stopped)
    }
}
