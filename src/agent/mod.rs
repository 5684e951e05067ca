//! The Claude agent: its own loop over the Messages API, with no Claude Code behind it.
//!
//! `brief` writes what the model is told, `conversation` takes turns with it, `permissions` is the one
//! gate for its tool calls, and `fixer` is `AgentFixer`.

mod answer;
mod brief;
mod conversation;
mod exchange;
mod fixer;
mod journal;
mod outline;
mod permissions;
mod settings;
mod tools;
mod transcript;

use std::{
    collections::HashSet,
    path::PathBuf,
    sync::{Arc, Mutex, OnceLock},
};

pub use answer::Halt;
pub use brief::{Brief, Tried};
pub use conversation::Conversation;
pub use fixer::{AgentFixer, FixArguments};
pub use settings::check_settings;
pub use tools::LiveCall;

use crate::{
    anthropic::Client, config::Ai, event::Reporter, process::Env, threads::lock,
    types::VerbosityLevel,
};

/// What the conversations of one `FixingLoop` or `AgentFixer` share.
pub struct Agent {
    pub ai: Arc<Ai>,
    credentials: Vec<String>,
    client: OnceLock<Result<Client, String>>,
    /// Models that the API does not have, so that none is asked for twice.
    missing_models: Mutex<HashSet<String>>,
    warnings: Mutex<HashSet<String>>,
}

/// Where the agent works. All paths are canonical.
#[derive(Clone)]
pub struct Place {
    /// What its file tools may reach unasked.
    pub root: PathBuf,
    /// What its paths are relative to. It is `root` or below it.
    pub cwd: PathBuf,
    /// The user's own folder that `root` is a copy of, or `root` itself.
    pub home: PathBuf,
    /// For its child processes.
    pub env: Env,
}

impl Place {
    /// `workDir` in the user's own folder.
    fn home_cwd(&self) -> PathBuf {
        self.home.join(self.cwd.strip_prefix(&self.root).unwrap_or("".as_ref()))
    }
}

impl Agent {
    pub fn new(ai: Arc<Ai>, credentials: Vec<String>) -> Self {
        let (client, missing_models, warnings) = Default::default();
        Self { ai, credentials, client, missing_models, warnings }
    }

    /// The error reads as a clause.
    fn client(&self) -> &Result<Client, String> {
        self.client.get_or_init(|| Client::new(&self.ai))
    }

    /// Says so when a case that has cost `spent` may make no further request.
    pub fn lack_of_budget(&self, spent: f64) -> Option<String> {
        let budget = self.ai.max_budget_usd.filter(|&budget| spent >= budget)?;
        Some(format!(
            "The case has cost ${spent:.4}, and its budget is ${budget}. Raise `maxBudgetUsd`."
        ))
    }

    async fn warn_once(&self, reporter: &Reporter, warning: String) {
        if lock(&self.warnings).insert(warning.clone()) {
            reporter.say(VerbosityLevel::Quiet, warning).await;
        }
    }
}
