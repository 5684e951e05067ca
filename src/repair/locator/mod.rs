//! Proposes a new locator for one that finds nothing, or too much.
//!
//! With the old page, `from_baseline` chooses the elements that may be meant. Without it,
//! `own_words` does. `compose` then finds steps that reach an element, and `site` and `edit` put
//! them into the source. Everything here is a pure function of the evidence and the source.

mod compose;
mod doubt;
mod edit;
mod for_element;
mod from_baseline;
mod neighbours;
mod own_words;
mod problem;
mod relevance;
mod site;
mod steps;
#[cfg(test)]
mod tests;
mod write;

pub use edit::{Edit, results as edited_files};
pub use for_element::{
    container_code, fix_for_element, for_element, for_element_in, for_named_container,
};
pub use problem::failing_page;
use problem::{Choice, Problem, Selection};
pub use relevance::Relevance;
pub use site::{MAX_HOPS, broken_code, definitions, statements};
pub use steps::words_of;

use crate::{
    details::Rejected,
    evidence::Evidence,
    page::{Element, Locator, Page},
    script::Sources,
};

const MAX_FIXES: usize = 3;
const MAX_REJECTED: usize = 8;

pub struct Request<'a> {
    pub evidence: &'a Evidence,
    pub sources: &'a Sources,
    /// The name of the step that failed, if it is known.
    pub step_name: &'a str,
    /// The page on which the failing call last passed. What it hit has the attribute `TARGET`.
    pub old_page: Option<&'a Page>,
}

pub struct Proposals {
    /// Best first, and each for another element.
    pub fixes: Vec<LocatorFix>,
    pub rejected: Vec<Rejected>,
    /// Why there is no fix that may be run.
    pub declined: Option<Decline>,
}

#[derive(Clone)]
pub struct LocatorFix {
    /// Each changed file, whole, after the edit.
    pub files: Vec<(String, String)>,
    /// Where the first edit is.
    pub path: String,
    pub line: usize,
    /// The characters that the first edit put in.
    pub written: String,
    pub old_locator: String,
    pub new_locator: String,
    /// The same as `new_locator`, before it was printed.
    pub locator: Locator,
    /// The summary of the element on the old page.
    pub old_element: Option<String>,
    pub new_element: String,
    pub new_markup: String,
    pub basis: Basis,
    pub change: ElementChange,
    /// Whether the element opens something where the old one did not, so that the old one may be in there.
    pub may_hold_target: bool,
    risk: doubt::Risk,
}

impl LocatorFix {
    /// Whether the looks of its element do not show it to be the old one.
    pub fn is_guess(&self) -> bool {
        match self.basis {
            Basis::OwnWords => false,
            Basis::ClearMatch => self.change == ElementChange::Renamed,
            Basis::PossibleMatch | Basis::Resemblance => true,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Basis {
    /// The element is the clear best match for the one on the old page.
    ClearMatch,
    /// The element may be the one on the old page. Only a run behind the write gate can tell.
    PossibleMatch,
    /// There is no old page, and the locator's own words single the element out.
    OwnWords,
    /// The fix is only a suggestion, and must never be run.
    Resemblance,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ElementChange {
    /// The element shows other words.
    Renamed,
    /// It shows the same words, and has another id, class, test id, accessible name or role.
    Recoded,
    Moved,
    /// The locator now finds other elements too.
    Duplicated,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Decline {
    NotALocator,
    ElementWasFound,
    /// Holds a clause that says what could not be read.
    UnreadableLocator(String),
    NoSavedPage,
    /// The saved page does not show the failure, so the page changed at the last moment.
    CameLate,
    ChecksAbsence,
    ElementGone {
        old_element: String,
    },
    /// There is no old page, and the locator's own words single out no element.
    NothingAlike,
    /// There is no old page, and the locator finds nothing, but several elements have its words.
    SeveralAlike {
        count: usize,
    },
    Ambiguous {
        count: usize,
    },
    /// `state` completes "the element is …".
    Unusable {
        element: String,
        state: &'static str,
    },
    /// `why` is a clause.
    CannotEdit {
        element: String,
        why: String,
        locator: Option<String>,
    },
    /// The best element is only suggested, because the change may be a defect. `why` is a clause.
    NeedsReview {
        element: String,
        why: &'static str,
    },
}

pub fn propose(request: &Request) -> Proposals {
    let page = problem::failing_page(request);
    let problem = match Problem::new(request, page.as_ref()) {
        Ok(problem) => problem,
        Err(why) => return Proposals { fixes: vec![], rejected: vec![], declined: Some(why) },
    };
    let Selection { choices, mut rejected, mut decline } = select(&problem);
    let mut fixes = Vec::new();
    for (rank, choice) in choices.iter().enumerate() {
        if fixes.len() == MAX_FIXES {
            break;
        }
        match write::fix_for(&problem, choice) {
            Ok(fix) => fixes.push(fix),
            Err(write::Unwritable { why, locator }) => {
                let element = choice.element.summary();
                let sentence = format!("It cannot be used, because {why}.");
                rejected.insert(0, Rejected { candidate: element.clone(), why: sentence });
                if rank == 0 && choice.basis != Basis::Resemblance {
                    decline = Decline::CannotEdit { element, why, locator };
                }
                // The others are not worth a run when this one is known to be the element.
                if choice.basis == Basis::ClearMatch {
                    break;
                }
            }
        }
    }
    rejected.truncate(MAX_REJECTED);
    let may_run = fixes.iter().any(|it| it.basis != Basis::Resemblance);
    Proposals { fixes, rejected, declined: (!may_run).then_some(decline) }
}

/// Returns the element of the failing page that the failed locator's own words single out, with no
/// baseline. For a check, that may also be the only element with the text that it expects: this
/// bears out an element that somebody else chose, though the healer would not choose by it.
pub fn by_own_words<'p>(request: &Request, page: &'p Page) -> Option<Element<'p>> {
    let request = Request { old_page: None, ..*request };
    let problem = Problem::new(&request, Some(page)).ok()?;
    let choice = own_words::select(&problem).choices.into_iter().next()?;
    let is_singled_out = choice.basis == Basis::OwnWords
        || own_words::has_the_expected_text(&problem, choice.element);
    let chosen = is_singled_out.then_some(choice.element)?;
    page.elements().find(|&it| it == chosen)
}

/// Whether an element clearly took the place of the one that is missing.
pub fn has_successor(request: &Request) -> bool {
    let page = problem::failing_page(request);
    let is_clear = |it: &Choice| matches!(it.basis, Basis::ClearMatch | Basis::OwnWords);
    Problem::new(request, page.as_ref()).is_ok_and(|it| select(&it).choices.iter().any(is_clear))
}

fn select<'a>(problem: &Problem<'a>) -> Selection<'a> {
    if problem.old_targets.is_empty() {
        own_words::select(problem)
    } else {
        from_baseline::select(problem)
    }
}
