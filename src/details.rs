//! What a report for people shows of a case, beyond its summary. All its text is redacted.

use std::time::Duration;

use crate::redact::Redactor;

#[derive(Debug, Clone, Default)]
pub struct CaseDetails {
    pub title: String,
    pub script: String,
    /// How the untouched script failed.
    pub failure: Option<String>,
    pub screenshot: Option<Vec<u8>>,
    /// The validated change as a patch.
    pub diff: String,
    /// The suggested edit as a patch, where there is no fix.
    pub suggestion: String,
    /// A sentence on the change that broke the test.
    pub blame: Option<String>,
    /// The parts of the app's patch that the fix follows.
    pub app_diff: String,
    /// What changed and what was compared, each as a label and a line of text.
    pub findings: Vec<(String, String)>,
    /// The same in sentences, as they stand in the reason.
    pub evidence: String,
    pub rejected: Vec<Rejected>,
    pub runs: Vec<RunRecord>,
    /// What deserves a second look, in sentences.
    pub notes: Vec<String>,
    /// A file that holds the suggestion, or the fix where no branch does.
    pub patch_file: Option<String>,
    /// The working files have changes to the script that the repair did not see.
    pub has_uncommitted_changes: bool,
}

/// An element or an edit that was considered, and why it was not taken.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rejected {
    pub candidate: String,
    pub why: String,
}

#[derive(Debug, Clone)]
pub struct RunRecord {
    /// Which code ran.
    pub code: String,
    /// `None` when it passed.
    pub problem: Option<String>,
    pub duration: Duration,
}

/// The `code` of a run in which the test is held, or goes on with other locators than its own.
pub const EXPLORING: &str = "exploring";

impl RunRecord {
    /// How it ended, in a word or as a clause. `quote` is given its problem.
    pub fn result(&self, quote: impl Fn(&str) -> String) -> String {
        match &self.problem {
            _ if self.code == EXPLORING => "ended".to_owned(),
            Some(problem) => format!("failed: {}", quote(problem)),
            None => "passed".to_owned(),
        }
    }
}

impl CaseDetails {
    pub fn redacted(mut self, redactor: &Redactor) -> Self {
        let texts = [
            &mut self.title,
            &mut self.script,
            &mut self.diff,
            &mut self.suggestion,
            &mut self.evidence,
            &mut self.app_diff,
        ]
        .into_iter()
        .chain(&mut self.failure)
        .chain(&mut self.blame)
        .chain(self.rejected.iter_mut().flat_map(|it| [&mut it.candidate, &mut it.why]))
        .chain(
            self.runs.iter_mut().flat_map(|it| [&mut it.code].into_iter().chain(&mut it.problem)),
        )
        .chain(self.findings.iter_mut().map(|(_, text)| text))
        .chain(&mut self.notes);
        texts.for_each(|text| *text = redactor.text(text));
        self
    }
}
