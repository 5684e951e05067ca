//! Proposes to do to the test what the app's diff did to the app: where the diff replaced a text
//! that the failing step asks for, the test gets the new text. Nothing else in its source changes.
//!
//! `fit` finds the replacements that fit the page, and `strings` where their texts are written.

mod fit;
pub mod strings;
#[cfg(test)]
mod tests;

use super::locator::Request;
use crate::{
    app_diff::{AppDiff, Form, Pair, Rewrite, find_apart},
    evidence::{Call, Trace},
    page::Locator,
};

const MAX_FIXES: usize = 3;

#[derive(Clone)]
pub struct DiffFix {
    /// Each changed file, whole, after the edit.
    pub files: Vec<(String, String)>,
    /// Where the first edit is.
    pub path: String,
    pub line: usize,
    pub subject: Subject,
    /// The texts that the step asked for, and those that it asks for now.
    pub replacements: Vec<Replacement>,
    pub rewrites: Vec<Rewrite>,
    /// Whether no other replacement fits, and the diff changed nothing else about the element.
    pub is_singled_out: bool,
}

/// What the replaced texts are part of.
#[derive(Debug, Clone, PartialEq)]
pub enum Subject {
    /// It comes with the new locator, and the summary of the element that this finds.
    Locator {
        locator: Locator,
        element: String,
        is_operated: bool,
    },
    Expectation,
    /// The address that the test visits before it fails.
    Visit,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub form: Form,
}

/// An edit that is not yet put into words.
struct Draft<'a> {
    subject: Subject,
    edits: Vec<strings::Edit<'a>>,
    replacements: Vec<Replacement>,
    pairs: Vec<&'a Pair>,
}

/// Best first.
pub fn propose(request: &Request, diff: &AppDiff) -> Vec<DiffFix> {
    let mut drafts = fit::locators(request, diff);
    let has_rival = drafts.len() > 1;
    drafts.extend(fit::expectation(request, diff));
    drafts.extend(fit::visit(request, diff));
    let finish = |Draft { subject, edits, replacements, pairs }: Draft| {
        let first = edits.first()?;
        Some(DiffFix {
            path: first.script.path.clone(),
            line: first.script.line_of(first.span.start),
            files: super::locator::edited_files(&edits)?,
            is_singled_out: !has_rival && pairs.iter().all(|it| it.is_only_change),
            rewrites: pairs.into_iter().map(|it| diff.describe(it)).collect(),
            subject,
            replacements,
        })
    };
    drafts.into_iter().filter_map(finish).take(MAX_FIXES).collect()
}

impl DiffFix {
    /// Whether it operates an element that may be another one.
    pub fn is_guess(&self) -> bool {
        matches!(self.subject, Subject::Locator { is_operated: true, .. }) && !self.is_singled_out
    }

    /// Returns why a run that passed does not bear this edit out, as a clause.
    pub fn doubt(&self, trace: &Trace) -> Option<String> {
        let asks_for = |call: &Call, Replacement { old, new, .. }: &Replacement| {
            let mut asked = call.selector.iter().chain(&call.expected);
            asked.any(|it| find_apart(it, old).is_some() && find_apart(it, new).is_none())
        };
        let mut idle = trace.calls.iter().filter(|it| !it.proves_element() && !it.expects_some());
        let call = idle.find(|call| self.replacements.iter().any(|it| asks_for(call, it)))?;
        Some(format!(
            "the test still has the old text in {}, which passes when it finds nothing",
            call.describe()
        ))
    }
}
