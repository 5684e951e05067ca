//! What a `FixingLoop` and an `AgentFixer` both have: a verbosity, a stop, and child processes.

use std::sync::{Arc, Mutex};

use tokio_util::sync::CancellationToken;

use crate::{
    event::{Listener, Reporter},
    process::{Launcher, Trees},
    redact::Redactor,
    threads::lock,
    types::VerbosityLevel,
};

pub struct Controls {
    verbosity: Arc<Mutex<VerbosityLevel>>,
    redactor: Redactor,
    /// Shared by the calls since the last `stop`.
    cancel: Mutex<CancellationToken>,
    trees: Trees,
    /// Cancelled when this is dropped.
    pub gone: CancellationToken,
}

impl Controls {
    pub fn new(verbosity: VerbosityLevel, redactor: Redactor) -> Self {
        let (cancel, trees, gone) = Default::default();
        Self { verbosity: Arc::new(Mutex::new(verbosity)), redactor, cancel, trees, gone }
    }

    pub fn verbosity(&self) -> VerbosityLevel {
        *lock(&self.verbosity)
    }

    pub fn set_verbosity(&self, level: VerbosityLevel) {
        *lock(&self.verbosity) = level;
    }

    /// For one call. Synchronous, so that a `stop` right after it reaches the call.
    pub fn begin(&self, listener: Arc<dyn Listener>) -> (Launcher, Reporter) {
        let (redactor, verbosity) = (self.redactor.clone(), self.verbosity.clone());
        let launcher = Launcher { cancel: lock(&self.cancel).clone(), trees: self.trees.clone() };
        (launcher, Reporter { listener, redactor, verbosity })
    }

    /// Cancels the calls so far. Later ones work as usual.
    pub fn stop(&self) {
        std::mem::take(&mut *lock(&self.cancel)).cancel();
    }

    pub fn kill_children(&self) {
        self.trees.kill_all();
    }
}

/// A worker thread that is terminated runs no `exit` listener, but its objects are dropped.
impl Drop for Controls {
    fn drop(&mut self) {
        self.stop();
        self.gone.cancel();
        self.kill_children();
    }
}
