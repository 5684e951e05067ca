//! `FixingLoop`. `desk` keeps taking cases from the source, `intake` takes one in and hands its outcome
//! back, and `way` is what happens to it in between.

mod attempt;
mod bench;
mod cause;
mod claims;
mod desk;
mod handover;
mod intake;
mod ledger;
mod mending;
mod neighbours;
mod precedent;
mod way;

use std::{
    sync::{Arc, Mutex},
    time::Instant,
};

pub use bench::FirstRun;

use crate::{
    agent::Agent,
    config::{Config, Host},
    error::{Error, Result},
    event::Reporter,
    process::Launcher,
    source::Source,
};

pub struct FixingLoop {
    config: Config,
    /// `None` without an API key.
    agent: Option<Arc<Agent>>,
    /// One permit is held while a case is worked on.
    turns: tokio::sync::Semaphore,
    last_attempt_end: Mutex<Option<Instant>>,
    unkept: Mutex<Vec<precedent::Unkept>>,
}

/// One call of `processFailure`, `runOnce` or `start`.
#[derive(Clone)]
pub struct Call {
    pub shared: Arc<FixingLoop>,
    pub host: Arc<Host>,
    pub launcher: Launcher,
    pub source: Option<Arc<dyn Source>>,
    pub reporter: Reporter,
}

impl FixingLoop {
    pub fn new(config: Config) -> Self {
        let agent = Agent::new(config.ai.clone(), config.credentials.clone());
        let agent = (config.ai.api_key.is_some() && !config.no_agent).then(|| Arc::new(agent));
        let turns = tokio::sync::Semaphore::new(config.cases_at_once());
        let (last_attempt_end, unkept) = Default::default();
        Self { config, agent, turns, last_attempt_end, unkept }
    }
}

impl Call {
    pub fn config(&self) -> &Config {
        &self.shared.config
    }

    /// Only for work that may be dropped at any point.
    pub async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        self.launcher.cancel.run_until_cancelled(work).await.ok_or_else(Error::stopped)
    }
}
