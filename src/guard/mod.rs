//! Decides from source alone whether an edit may be run, whoever wrote it and with whichever tool.
//!
//! `program` works out the steps that the old and the new code take, with constants and helpers
//! filled in, so that names, comments and formatting make no difference. `align` finds each old
//! step again. Whatever differs must then be one of the kinds in `edits`, or it is a violation.

mod align;
mod by_test;
mod declarations;
mod edits;
mod files;
mod locator;
mod paths;
mod program;
mod rule;
mod step;
mod term;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use by_test::{EditedTest, judge_each_test};
pub use edits::Pick;
pub use paths::is_in_test_folder;
pub use rule::Rule;
use term::Place;

use crate::{
    change::{self, Change},
    config::GuardSettings,
    redact::Redactor,
};

pub struct Edit<'a> {
    /// The workspace, with the changes in it.
    pub root: &'a Path,
    /// `workDir` and the script, relative to `root`.
    pub work_dir: &'a str,
    pub script: &'a str,
    /// The files that the script runs through without importing them.
    pub loaded: &'a [String],
    pub tracked: &'a [String],
    pub changes: &'a [Change],
    pub redactor: &'a Redactor,
}

#[derive(Debug, Clone, Default)]
pub struct Ruling {
    /// The most telling comes first. Those of rules that are switched off are left out.
    pub violations: Vec<Violation>,
    /// Every difference of a permitted kind, in the order of the source.
    pub edits: Vec<PermittedEdit>,
    /// The run would be green with a wrong edit too, as when a scraper reads another element.
    pub needs_review: bool,
}

#[derive(Debug, Clone)]
pub struct Violation {
    pub rule: Rule,
    pub path: String,
    pub line: Option<usize>,
    /// A clause.
    pub what: String,
    /// This is set when the violation is nothing but a change of the words that are expected.
    pub wording: Option<Box<WordingChange>>,
    /// This is set when an option that was picked by its value may now be clicked by its words.
    pub pick: Option<Box<Pick>>,
    pub(crate) weakens: bool,
}

/// One expected text that became another. Each part that is known only at run time is `script::WILD`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WordingChange {
    pub old: String,
    pub new: String,
    /// Both are the sources of regular expressions, without their slashes and flags.
    pub is_pattern: bool,
}

#[derive(Debug, Clone)]
pub struct PermittedEdit {
    pub kind: EditKind,
    pub path: String,
    /// The line in the new source. For a step that is gone, it is the line where the step was.
    pub line: usize,
    /// A clause.
    pub what: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum EditKind {
    ReplaceLocator {
        /// The calls that only the old locator has, such as `locator('#a')`, with constants filled in.
        lost: Vec<String>,
        /// The calls that only the new locator has.
        gained: Vec<String>,
        /// A check now looks at an element that the source cannot show to be the same. The caller
        /// must find evidence that it is.
        moves_check: bool,
    },
    ReplaceAction,
    InsertAction,
    /// The caller must find evidence that nothing is lost without the action.
    RemoveAction,
    Wait,
    RaiseTimeout,
    ChangePath,
    /// The guard never makes this one. The pipeline does, when the app's diff shows the same change.
    FollowWording(WordingChange),
}

pub fn judge(settings: &GuardSettings, edit: &Edit) -> Ruling {
    let mut ruling = match program::before_and_after(edit) {
        Ok([old, new]) => edits::classify(&old, &new),
        Err(violation) => Ruling { violations: vec![violation], ..Ruling::default() },
    };
    for path in edit.changes.iter().map(|it| &it.path).filter(|it| !files::is_source(edit, it)) {
        if paths::is_listed(settings, edit, path) {
            ruling.needs_review = true;
        } else {
            let why =
                "it is no JavaScript or TypeScript, so list it in `guard.paths` or leave it alone";
            ruling.violations.push(files::unreadable(path, why));
        }
    }
    ruling.violations.extend(paths::check(settings, edit));
    ruling.violations.extend(written_secret(edit));
    ruling.tidy(settings);
    ruling
}

impl Ruling {
    /// Leaves out the violations of rules that are switched off, and puts the rest in order. Of those
    /// that say the same about one line, it keeps one, which weakens the test if any of them does.
    fn tidy(&mut self, settings: &GuardSettings) {
        self.violations.retain(|it| !settings.allow.iter().any(|name| name == it.rule.name()));
        self.violations.sort_by(|a, b| (a.key(), !a.weakens).cmp(&(b.key(), !b.weakens)));
        self.violations.dedup_by(|a, b| a.key() == b.key());
    }
}

impl Violation {
    pub fn new(rule: Rule, path: String, line: Option<usize>, what: String) -> Self {
        Self { rule, path, line, what, wording: None, pick: None, weakens: rule.weakens() }
    }

    /// Whether the test now proves less, or something else. This is false for what the guard only
    /// cannot classify, and for poor style that takes nothing away.
    pub fn weakens(&self) -> bool {
        self.weakens
    }

    fn at(rule: Rule, place: &Place, what: String) -> Self {
        Self::new(rule, place.path.to_string(), Some(place.line), what)
    }

    /// Keeps what the rule says about weakening only if `condition` holds.
    fn weakening_only_if(self, condition: bool) -> Self {
        Self { weakens: self.weakens && condition, ..self }
    }

    /// Violations with one key say the same.
    fn key(&self) -> (Rule, &str, Option<usize>, Option<[&str; 2]>, bool) {
        let words = self.wording.as_ref().map(|it| [it.old.as_str(), it.new.as_str()]);
        let is_pattern = self.wording.as_ref().is_some_and(|it| it.is_pattern);
        (self.rule, self.path.as_str(), self.line, words, is_pattern)
    }
}

/// Neither a secret nor its mask may be written into a file that did not have it.
fn written_secret(edit: &Edit) -> Option<Violation> {
    change::stretches(edit.changes).into_iter().find_map(|fix| {
        let before = edit.changes.iter().find(|it| it.path == fix.file_path)?.before.as_deref();
        let before = String::from_utf8_lossy(before.unwrap_or_default());
        let secret = edit.redactor.leak(&before, &fix.fixed_code)?;
        let what = format!("it writes {secret} into the file");
        Some(Violation::new(Rule::Secrets, fix.file_path, Some(fix.line_range.start), what))
    })
}
