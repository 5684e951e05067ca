//! Sentences on steps that were added, removed or changed.

use super::list;
use crate::repair::step::{FlowChange, Reservation, StepFix};

/// Returns a clause.
pub(super) fn what_changed(fix: &StepFix) -> String {
    match &fix.change {
        FlowChange::Confirmation(Some(control)) => {
            format!("the action now has to be confirmed with {control}")
        }
        FlowChange::Confirmation(None) => {
            "the action now has to be confirmed in a dialog of the browser".to_owned()
        }
        FlowChange::ConfirmationGone(control) => {
            format!("the action no longer has to be confirmed with {control}")
        }
        FlowChange::Behind(openers) => {
            format!("the element now shows only after a click on {}", list(openers))
        }
        FlowChange::Covered(control) => {
            format!("the element is now behind a banner or a dialog, which {control} closes")
        }
        FlowChange::OtherControl(control) => {
            format!("the field is now {control}, which takes its value in another way")
        }
        FlowChange::OutOfView => {
            "the list now draws the record only once it is scrolled into view".to_owned()
        }
        FlowChange::Moved { old, new } => format!("the page {old} has moved to {new}"),
    }
}

/// What is done about it, as a sentence without its full stop.
pub fn approach_of_step(fix: &StepFix) -> String {
    match &fix.change {
        FlowChange::Confirmation(Some(control)) => format!("Confirm with {control}"),
        FlowChange::Confirmation(None) => "Accept the browser's dialog".to_owned(),
        FlowChange::ConfirmationGone(control) => format!("Leave out the click on {control}"),
        FlowChange::Behind(openers) => format!("First click {}", list(openers)),
        FlowChange::Covered(control) => format!("Close what is in the way with {control}"),
        FlowChange::OtherControl(control) => format!("Enter the same value into {control}"),
        FlowChange::OutOfView => "Scroll the list".to_owned(),
        FlowChange::Moved { old, new } => format!("Visit {new} in place of {old}"),
    }
}

/// Why a step is only suggested.
pub fn reservation(reservation: &Reservation) -> String {
    match reservation {
        Reservation::OtherRoute { opener, name, .. } => format!(
            "\"{name}\" can be reached through {opener}. That was there before, so it may always \
             have been a second way, and the one that the test is about may be lost."
        ),
        Reservation::Misplaced(opener) => format!(
            "What the test looks for shows after a click on {opener}. Nothing shows that it was meant \
             to move there, so the app may have put it in the wrong place."
        ),
        Reservation::PartOfName(element) => format!(
            "The step that gets the test further leads to {element}, which may be another control. \
             With no run from when the test passed, that cannot be tried safely."
        ),
        Reservation::NewWrite(write) => format!(
            "The step that gets the test further sends {write}, which the test did not send before. \
             It was stopped."
        ),
    }
}

pub fn not_held() -> String {
    "The test could not be held at the failing call, so only its saved page was searched. It may \
     have gone another way this time, or its release of Playwright is not supported."
        .to_owned()
}

/// `why` is a sentence.
pub fn no_live_page(why: &str) -> String {
    format!("The agent had no live page. {why}")
}

/// For the agent.
pub fn permitted_edits(has_reference: bool) -> String {
    let removal = match has_reference {
        true => "You may remove an action if its effect now happens without it.",
        false => "There is no run from when the script passed, so you may not remove an action.",
    };
    format!(
        "You may replace a locator or an action, add an action, wait for a condition, raise a timeout, \
         and change a path on the same site. {removal}"
    )
}
