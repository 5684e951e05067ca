//! Removes a race from a test, by making it wait for what it needs.

mod check;
mod condition;
mod early_step;
mod late_wait;
mod missing_await;
mod readiness;
mod single_read;
mod sleep;

use std::sync::Arc;

pub use early_step::early_steps_in_words;

use super::{
    locator::{Edit, edited_files},
    step::{Case, joined_files},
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
    let (awaits, reads) = (missing_await::fix(race), single_read::fixes(race));
    // A step that is awaited may still be followed by a read that is too early.
    let both = awaits.clone().zip(reads.first()).and_then(|(awaits, read)| {
        Some(WaitFix {
            files: joined_files(&race.case, awaits.files, read.files.clone())?,
            ..awaits
        })
    });
    let mut fixes = Vec::from_iter(awaits.into_iter().chain(both));
    for fix in [late_wait::fixes(race), reads, condition::fixes(race)].concat() {
        if !fixes.iter().any(|it| it.files == fix.files) {
            fixes.push(fix);
        }
    }
    fixes
}

impl WaitFix {
    /// Returns `None` when there are no edits, or they overlap.
    fn of(edits: &[Edit], haste: Haste) -> Option<Self> {
        let first = edits.first()?;
        let (path, line) = (first.script.path.clone(), first.script.line_of(first.span.start));
        Some(Self { files: edited_files(edits)?, path, line, haste })
    }
}
