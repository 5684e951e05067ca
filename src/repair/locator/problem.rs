//! The failed call and its page, as the rest of this module needs them.

use super::{Basis, Decline, Request};
use crate::{
    details::Rejected,
    evidence::{Symptom, TARGET},
    matcher::{Kind, Purpose},
    page::{Element, Locator, Page, Step},
};

#[rustfmt::skip]
const NEEDED_KINDS: &[(&[&str], Kind)] = &[
    (&["fill", "clear"], Kind::Field),
    (&["selectOption"], Kind::Select),
    (&["check", "uncheck", "setChecked", "isChecked"], Kind::Toggle),
    (&["setInputFiles"], Kind::Upload),
];

#[rustfmt::skip]
pub const OPERATIONS: &[&str] = &[
    "click", "dblclick", "tap", "hover", "focus", "press", "type", "pressSequentially", "fill", "clear",
    "selectOption", "check", "uncheck", "setChecked", "setInputFiles", "dragTo", "dragAndDrop",
];

pub struct Problem<'a> {
    pub request: &'a Request<'a>,
    pub page: &'a Page,
    pub locator: &'a Locator,
    pub action: &'a str,
    pub purpose: Purpose,
    /// What the locator finds now: nothing, or several elements.
    pub found: Vec<Element<'a>>,
    /// What it found on the old page. There are several for a call that takes a list.
    pub old_targets: Vec<Element<'a>>,
}

/// An element that the locator may be meant for.
pub struct Choice<'a> {
    pub element: Element<'a>,
    /// For a call that takes a list, the members that are known. Otherwise it is empty.
    pub members: Vec<Element<'a>>,
    pub old: Option<Element<'a>>,
    pub basis: Basis,
}

pub struct Selection<'a> {
    /// Best first.
    pub choices: Vec<Choice<'a>>,
    pub rejected: Vec<Rejected>,
    /// The reason to give if none of the choices may be run.
    pub decline: Decline,
}

pub fn failing_page(request: &Request) -> Option<Page> {
    let mut page = Page::new(&request.evidence.page.as_ref()?.root);
    // A trace does not say which frame a call was made in, where the script takes one by hand.
    let mut calls = request.sources.scripts.iter().flat_map(|it| &it.calls);
    let takes_frame = calls.any(|it| {
        matches!(it.last().method.as_str(), "frame" | "frames" | "childFrames" | "contentFrame")
    });
    let mut steps = request.evidence.failure.locator.iter().flatten().flat_map(|it| &it.0);
    page.from_any_frame = takes_frame && !steps.any(|it| *it == Step::EnterFrame);
    Some(page)
}

impl<'a> Problem<'a> {
    pub fn new(request: &'a Request<'a>, page: Option<&'a Page>) -> Result<Self, Decline> {
        let failure = &request.evidence.failure;
        let locator = match (&failure.locator, failure.symptom) {
            (None, _) => return Err(Decline::NotALocator),
            (_, Symptom::Other) => return Err(Decline::ElementWasFound),
            (Some(Err(why)), _) => return Err(Decline::UnreadableLocator(why.clone())),
            (Some(Ok(locator)), _) => locator,
        };
        let page = page.ok_or(Decline::NoSavedPage)?;
        let found = page.find(locator).map_err(Decline::UnreadableLocator)?;
        if !matches!(
            (failure.symptom, found.len()),
            (Symptom::Missing, 0) | (Symptom::Ambiguous, 2..)
        ) {
            return Err(Decline::CameLate);
        }
        let old_elements = request.old_page.into_iter().flat_map(Page::elements);
        let old_targets: Vec<_> = old_elements.filter(|it| it.has(TARGET)).collect();
        // Only the old page knows the members of a list that is counted.
        let counts_some = request.evidence.failed_call().is_some_and(|it| it.expects_some());
        if failure.is_about_absence && (!counts_some || old_targets.is_empty()) {
            return Err(Decline::ChecksAbsence);
        }
        let (action, purpose) = (failure.action.as_str(), purpose_of(request));
        Ok(Self { request, page, locator, action, purpose, found, old_targets })
    }

    /// Returns the index of the step that finds the element itself. Those before it find containers.
    pub fn last_search(&self) -> usize {
        self.locator.0.iter().rposition(Step::searches).unwrap_or(0)
    }

    /// Returns the attribute that `getByTestId` looks at.
    pub fn test_id(&self) -> &'a str {
        // A script may set the attribute after its trace has begun, and then only its locator has it.
        let own = self.locator.0.iter().find_map(|step| match step {
            Step::TestId { attribute, .. } => Some(attribute.as_str()),
            _ => None,
        });
        let trace = self.request.evidence.trace.as_ref();
        own.or_else(|| trace?.test_id_attribute.as_deref()).unwrap_or("data-testid")
    }

    /// Whether the action can be made on this kind of element.
    pub fn suits(&self, element: Element) -> bool {
        let needed = NEEDED_KINDS.iter().find(|(actions, _)| actions.contains(&self.action));
        needed.is_none_or(|(_, kind)| Kind::of(element) == *kind)
    }

    /// Returns the state in which the call would fail on `element`, if it is in one.
    pub fn unusable_state(&self, element: Element) -> Option<&'static str> {
        let old = self.old_targets.first();
        let may_be_hidden = self.action == "setInputFiles" || old.is_some_and(|it| it.is_hidden());
        // An icon is hidden from ARIA by itself. The page behind a modal dialog is hidden as a whole.
        let is_shut_off = |it: Element| {
            it.lineage().skip(1).any(|it| it.attribute("aria-hidden") == Some("true"))
        };
        if !self.suits(element) {
            Some("another kind of control")
        } else if may_be_hidden {
            None
        } else if element.is_hidden() {
            Some("hidden")
        } else if is_shut_off(element) && !old.is_some_and(|&it| is_shut_off(it)) {
            Some("behind a dialog, or hidden from assistive technology")
        } else if self.purpose == Purpose::Operate
            && self.action != "hover"
            && element.is_disabled()
        {
            Some("disabled")
        } else {
            None
        }
    }
}

fn purpose_of(request: &Request) -> Purpose {
    let action = request.evidence.failure.action.as_str();
    let expectation = request.evidence.failed_call().and_then(|it| it.expectation.as_deref());
    let asks_for_presence = match expectation {
        Some(it) => {
            ["visible", "attached", "viewport", "count"].iter().any(|end| it.ends_with(end))
        }
        None => action.starts_with("wait") || matches!(action, "expect" | "isVisible"),
    };
    if OPERATIONS.contains(&action) {
        Purpose::Operate
    } else if asks_for_presence {
        Purpose::Presence
    } else {
        Purpose::Read
    }
}

/// `why` is a clause.
pub fn rejection(element: Element, why: &str) -> Rejected {
    Rejected { candidate: element.summary(), why: format!("It was not taken, because {why}.") }
}
