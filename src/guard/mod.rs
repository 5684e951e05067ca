//! Decides from source alone whether an edit may be run, whoever wrote it and with whichever tool.
//!
//! `program` works out the steps that the old and the new code take, with constants and helpers
//! filled in, so that names, comments and formatting make no difference. `align` finds each old
//! step again. Whatever differs must then be one of the kinds in `edits`, or it is a violation.

mod align;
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

pub use rule::Rule;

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
    ruling.violations.retain(|it| !settings.allow.iter().any(|name| name == it.rule.name()));
    ruling.violations.sort_by(|a, b| (a.rule, &a.path, a.line).cmp(&(b.rule, &b.path, b.line)));
    ruling.violations.dedup_by(|a, b| (a.rule, &a.path, a.line) == (b.rule, &b.path, b.line));
    ruling
}

/// Neither a secret nor its mask may be written into a file that did not have it.
fn written_secret(edit: &Edit) -> Option<Violation> {
    change::stretches(edit.changes).into_iter().find_map(|fix| {
        let before = edit.changes.iter().find(|it| it.path == fix.file_path)?.before.as_deref();
        let before = String::from_utf8_lossy(before.unwrap_or_default());
        let secret = edit.redactor.leak(&before, &fix.fixed_code)?;
        Some(Violation {
            rule: Rule::Secrets,
            path: fix.file_path,
            line: Some(fix.line_range.start),
            what: format!("it writes {secret} into the file"),
        })
    })
}
