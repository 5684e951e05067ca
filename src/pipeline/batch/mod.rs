//! The failures of one run of a suite are repaired as a batch. Its cases share a workspace, in which
//! they take turns, and their tests share the starts of Playwright.
//!
//! Each case still goes its own way through the pipeline, with its own gate and its own verdict.

mod router;
mod shared_run;
mod together;
mod turns;
mod whole;

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

pub use shared_run::{Conditions, Participant, Shared};
pub use together::Placement;
use tokio::sync::OnceCell;
use turns::{Turns, Wait};
pub use whole::FixedTest;

use super::{LoopContext, set_up::SharedServices};
use crate::{
    change::Change,
    config::{Config, Handover},
    error::Result,
    git::Base,
    repair::existing_fix::UncommittedFix,
    runner::{Runner, playwright::TestId},
    threads::lock,
    workspace::Workspace,
};

#[derive(Default)]
pub struct Batch {
    turns: Turns,
    /// The ids of the cases that have begun.
    pub(super) ids: Mutex<HashSet<String>>,
    /// The code that every case starts from.
    pub(super) base: OnceCell<Base>,
    pub(super) site: OnceCell<Site>,
    runs: Mutex<shared_run::Queue>,
    /// The tests that have a fix, in the order in which they got it.
    fixed: Mutex<Vec<FixedTest>>,
    /// The fixes that wait for the tests which were set aside.
    pub(super) provisional: Mutex<Vec<UncommittedFix>>,
    /// The tests that were set aside, and pass when they have their time.
    pub(super) passed_in_full: Mutex<Vec<TestId>>,
    /// What has been written to the working files.
    pub(super) applied: Mutex<Vec<Change>>,
    /// With `git.together`, where the fix of each cause has gone.
    placements: OnceCell<HashMap<String, Placement>>,
}

/// The workspace of a batch, with what has been started for it.
pub struct Site {
    pub workspace: Workspace,
    pub services: SharedServices,
    pub runner: Runner,
    /// The ignored paths that were too large to bring.
    pub not_copied: Vec<String>,
}

/// The place of one case in a batch. The case has ended when this is dropped.
pub struct Seat {
    pub batch: Arc<Batch>,
    number: usize,
    clock: Mutex<Clock>,
}

#[derive(Default)]
struct Clock {
    /// The time that has passed for the case while the batch did something else.
    waited: Duration,
    /// Its part of the shared runs.
    shared: Duration,
}

impl Batch {
    /// Whether so many cases are worked on as a batch. Cases that may run side by side get a workspace each.
    pub fn is_for(cases: usize, config: &Config) -> bool {
        config.delivers_together() || (cases > 1 && config.cases_at_once() == 1)
    }

    /// Every case needs its seat before the first one starts.
    pub fn seat(self: &Arc<Self>) -> Arc<Seat> {
        Arc::new(Seat { batch: self.clone(), number: self.turns.add(), clock: Mutex::default() })
    }

    /// Call this when every case has ended. Returns a sentence for each test that passes with its own
    /// fix, and fails with all that were written to the working files.
    pub async fn close(self: Arc<Self>, context: &LoopContext) -> Result<Vec<String>> {
        let handover = &context.config().handover;
        let problems = match handover {
            Handover::WorkingFiles if !context.launcher.cancel.is_cancelled() => {
                whole::check_applied(&self, context).await
            }
            _ => Ok(Vec::new()),
        };
        // The next batch starts from other code, and finds these on their branch.
        if context.config().delivers_together() {
            lock(&context.shared.uncommitted_fixes).clear();
        }
        if let Some(Site { workspace, services, .. }) =
            Arc::into_inner(self).and_then(|it| it.site.into_inner())
        {
            drop(services);
            workspace.remove(*handover != Handover::Nothing).await?;
        }
        problems
    }
}

impl Seat {
    pub async fn start(&self) {
        self.batch.turns.start(self.number).await;
    }

    /// Returns whether another case has used the workspace meanwhile.
    async fn wait(&self, reason: Wait) -> bool {
        let started = Instant::now();
        let was_away = self.batch.turns.wait(self.number, reason).await;
        lock(&self.clock).waited += started.elapsed();
        was_away
    }

    /// Waits until no other case of the batch is repairing `cause`. Returns whether it had to.
    pub async fn wait_for_cause(&self, cause: &str) -> bool {
        self.is_taken(cause) && self.wait(Wait::Cause(cause.to_owned())).await
    }

    /// Lets the other cases try `fix`, and returns when none of them can go on.
    pub async fn offer(&self, fix: UncommittedFix) {
        lock(&self.batch.provisional).push(fix.clone());
        self.wait(Wait::Followers).await;
        lock(&self.batch.provisional).retain(|it| it.changes != fix.changes);
    }

    pub async fn wait_for_delivery(&self) {
        self.wait(Wait::Delivery).await;
    }

    pub fn is_taken(&self, cause: &str) -> bool {
        self.batch.turns.is_taken_by_other(cause, self.number)
    }

    pub fn take_cause(&self, cause: &str) {
        self.batch.turns.take_cause(cause, self.number);
    }

    pub fn release_causes(&self, is_meant: impl Fn(&str) -> bool) {
        self.batch.turns.release_causes(self.number, is_meant);
    }

    /// What the case itself has taken of the time that has `elapsed` since its start.
    pub fn own_time(&self, elapsed: Duration) -> Duration {
        let clock = lock(&self.clock);
        elapsed.saturating_sub(clock.waited) + clock.shared
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.batch.turns.remove(self.number);
    }
}
