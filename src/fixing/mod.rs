//! `FixingLoop`. `intake` takes cases in and hands their outcomes back, and `way` is what happens to
//! each in between.

mod attempt;
mod bench;
mod intake;
mod ledger;
mod way;

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use tokio_util::sync::CancellationToken;

use crate::{
    config::{Config, Host},
    error::{Error, Result},
    event::{Listener, Reporter},
    process::{Launcher, Trees},
    source::Source,
    types::VerbosityLevel,
};

pub struct FixingLoop {
    pub config: Config,
    verbosity: Arc<Mutex<VerbosityLevel>>,
    /// Shared by the calls since the last `stop`.
    cancel: Mutex<CancellationToken>,
    trees: Trees,
    /// Held while a case is worked on. Runs click for real, and two could get in each other's way.
    turn: tokio::sync::Mutex<()>,
    last_attempt_end: Mutex<Option<Instant>>,
}

/// One call of `processFailure`, `runOnce` or `start`.
#[derive(Clone)]
pub struct Call {
    shared: Arc<FixingLoop>,
    host: Arc<Host>,
    launcher: Launcher,
    source: Option<Arc<dyn Source>>,
    pub reporter: Reporter,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl FixingLoop {
    pub fn new(config: Config) -> Self {
        let verbosity = Arc::new(Mutex::new(config.verbosity));
        let (cancel, trees, turn, last_attempt_end) = Default::default();
        Self { config, verbosity, cancel, trees, turn, last_attempt_end }
    }

    pub fn verbosity(&self) -> VerbosityLevel {
        *lock(&self.verbosity)
    }

    pub fn set_verbosity(&self, level: VerbosityLevel) {
        *lock(&self.verbosity) = level;
    }

    /// Synchronous, so that a `stop` right after it reaches the call.
    pub fn call(
        self: &Arc<Self>,
        host: Host,
        listener: Arc<dyn Listener>,
        source: Option<Arc<dyn Source>>,
    ) -> Call {
        let redactor = self.config.redactor.clone();
        Call {
            shared: self.clone(),
            host: Arc::new(host),
            launcher: Launcher { cancel: lock(&self.cancel).clone(), trees: self.trees.clone() },
            source,
            reporter: Reporter { listener, redactor, verbosity: self.verbosity.clone() },
        }
    }

    /// Cancels the calls so far. Later ones work as usual.
    pub fn stop(&self) {
        std::mem::take(&mut *lock(&self.cancel)).cancel();
    }

    pub fn kill_children(&self) {
        self.trees.kill_all();
    }
}

impl Call {
    fn config(&self) -> &Config {
        &self.shared.config
    }

    /// Only for work that may be dropped at any point.
    async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        self.launcher.cancel.run_until_cancelled(work).await.ok_or_else(Error::stopped)
    }
}
