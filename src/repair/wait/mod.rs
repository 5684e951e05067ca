//! Removes a race from a test, by making it wait for what it needs. Each file has one kind of race.

mod condition;
mod late_wait;
mod missing_await;
mod single_read;

use std::sync::Arc;

use super::{
    locator::{Edit, edited_files},
    step::Case,
};
use crate::evidence::Trace;

/// A failure under a schedule, and a run of the untouched test that passed.
pub struct Race {
    pub case: Case,
    pub passing: Arc<Trace>,
}

#[derive(Clone)]
pub struct WaitFix {
    /// Each changed file, whole, after the edit.
    pub files: Vec<(String, String)>,
    /// Where the first edit is.
    pub path: String,
    pub line: usize,
    pub haste: Haste,
}

/// How the test was ahead of the page.
#[derive(Debug, Clone, PartialEq)]
pub enum Haste {
    /// It checked what this method had read once.
    SingleRead(String),
    MissingAwait,
    /// It began to wait for an event after the action that causes it.
    LateWait,
    /// It went on before this, which is a clause. A sleep may have stood in for that.
    Unready {
        condition: String,
        had_sleep: bool,
    },
}

/// Best first.
pub fn propose(race: &Race) -> Vec<WaitFix> {
    let single = [missing_await::fix(race), late_wait::fix(race)].into_iter().flatten();
    single.chain(single_read::fixes(race)).chain(condition::fixes(race)).collect()
}

impl WaitFix {
    /// Returns `None` when there are no edits, or they overlap.
    fn of(edits: &[Edit], haste: Haste) -> Option<Self> {
        let first = edits.first()?;
        let (path, line) = (first.script.path.clone(), first.script.line_of(first.span.start));
        Some(Self { files: edited_files(edits)?, path, line, haste })
    }
}
