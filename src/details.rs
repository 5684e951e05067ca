//! What a report for people shows of a case, beyond its summary. All its text is redacted before it is shown.

use std::time::Duration;

use crate::{change::Change, redact::Redactor};

#[derive(Debug, Clone, Default)]
pub struct CaseDetails {
    pub title: String,
    pub script: String,
    /// The same for the cases that have one cause. It is empty when that is not known.
    pub cause: String,
    /// How the untouched script failed.
    pub failure: Option<String>,
    pub screenshot: Option<Vec<u8>>,
    /// The lines around the one that failed.
    pub source: Vec<Line>,
    pub pages: Option<PagePair>,
    /// The validated change as a patch.
    pub diff: String,
    /// The suggested edit as a patch, where there is no fix.
    pub suggestion: String,
    /// The same, to be written and never to be shown.
    pub suggested_changes: Vec<Change>,
    /// A sentence on the change that broke the test.
    pub blame: Option<String>,
    /// The patch of that change.
    pub culprit_diff: String,
    /// The parts of the app's patch that the fix follows.
    pub app_diff: String,
    /// What changed and what was compared, each as a label and a line of text.
    pub findings: Vec<(String, String)>,
    /// The same in sentences, as they stand in the reason.
    pub evidence: String,
    pub rejected: Vec<Rejected>,
    pub runs: Vec<RunRecord>,
    /// Whether the first of those is the run of the suite, which was over before the case began.
    pub has_first_run: bool,
    /// What deserves a second look, in sentences.
    pub notes: Vec<String>,
    /// A file that holds the suggestion, or the fix where no branch does.
    pub patch_file: Option<String>,
    /// The working files have changes to the script that the repair did not see.
    pub has_uncommitted_changes: bool,
}

#[derive(Debug, Clone)]
pub struct Line {
    pub text: String,
    pub is_marked: bool,
}

/// The elements around that of the failing step: when it passed, and now.
#[derive(Debug, Clone)]
pub struct PagePair {
    pub old: Vec<Line>,
    pub new: Vec<Line>,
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
            &mut self.culprit_diff,
        ]
        .into_iter()
        .chain(&mut self.failure)
        .chain(&mut self.blame)
        .chain(self.rejected.iter_mut().flat_map(|it| [&mut it.candidate, &mut it.why]))
        .chain(
            self.runs.iter_mut().flat_map(|it| [&mut it.code].into_iter().chain(&mut it.problem)),
        )
        .chain(self.findings.iter_mut().map(|(_, text)| text))
        .chain(
            self.pages
                .iter_mut()
                .flat_map(|it| it.old.iter_mut().chain(&mut it.new))
                .chain(&mut self.source)
                .map(|it| &mut it.text),
        )
        .chain(&mut self.notes);
        texts.for_each(|text| *text = redactor.text(text));
        self
    }
}
