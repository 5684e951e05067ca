//! What the repairers that need no model have in common: writing an edit, and putting it to `evaluate`.

use super::attempt::{Attempt, Ends, Setback, Turn};
use crate::{
    error::Result,
    repair::{Author, Candidate},
    report,
    types::{CauseType, FailureAnalysis},
};

/// How an edit is announced to the user and in the attempt's events.
pub(super) struct Announcement<'a> {
    /// A sentence without its full stop.
    pub approach: String,
    pub path: &'a str,
    pub line: usize,
    pub cause_type: CauseType,
    pub confidence: f64,
}

/// Returns `turn` if no other candidate is to be tried after it. Otherwise `first` keeps the first setback.
pub(super) fn unless_final(first: &mut Option<Setback>, turn: Turn) -> Option<Turn> {
    match turn {
        Turn::Failed(setback) if setback.ends == Ends::Edit => {
            first.get_or_insert(setback);
            None
        }
        turn => Some(turn),
    }
}

impl Attempt<'_, '_> {
    /// Returns the first of `files` that no fix may change, since it is not committed.
    pub(super) fn first_untracked<'f>(&self, files: &'f [(String, String)]) -> Option<&'f String> {
        files.iter().map(|(path, _)| path).find(|it| !self.validator.workspace.tracked.contains(it))
    }

    /// `files` are whole, each with its path.
    pub(super) async fn write(
        &self,
        files: &[(String, String)],
        author: Author,
    ) -> Result<Candidate> {
        let workspace = self.validator.workspace;
        for (path, text) in files {
            workspace.write(path, Some(text.as_bytes()))?;
        }
        let earlier = self.state.current.changes.iter().map(|change| &change.path);
        let paths = earlier.chain(files.iter().map(|(path, _)| path)).cloned().collect();
        Ok(Candidate::new(author, workspace.changes_in(paths).await?))
    }

    pub(super) async fn announce_and_propose(
        &mut self,
        candidate: Candidate,
        announcement: Announcement<'_>,
    ) -> Result<Turn> {
        let Announcement { approach, path, line, cause_type, confidence } = announcement;
        self.validator.say(format!("{approach} at {path}:{line}")).await;
        self.data.analysis = Some(FailureAnalysis {
            cause_type,
            explanation: report::explanation(&candidate.author),
            suggested_approach: approach + ".",
            confidence,
        });
        self.propose(candidate).await
    }
}
