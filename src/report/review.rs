//! What `fixwright verify` has found about an edit, in sentences that name its lines.

use super::{comparison, list};
use crate::{
    guard::{EditKind, Ruling, Violation},
    verify::{Comparison, Difference},
};

const MAX_PLACES: usize = 5;

fn place_of(violation: &Violation) -> String {
    violation.line.map_or(violation.path.clone(), |line| format!("{}:{line}", violation.path))
}

/// The lines that the edit has changed. Those that only wait come last.
fn places(ruling: &Ruling) -> String {
    let (waits, others): (Vec<_>, Vec<_>) =
        ruling.edits.iter().partition(|it| it.kind == EditKind::Wait);
    let edits = if others.is_empty() { waits } else { others };
    let of_edits = edits.into_iter().map(|it| format!("{}:{}", it.path, it.line));
    let mut places: Vec<_> = of_edits.chain(ruling.violations.iter().map(place_of)).collect();
    places.dedup();
    places.truncate(MAX_PLACES);
    if places.is_empty() { "The test".to_owned() } else { list(&places) }
}

pub fn weakenings(ruling: &Ruling) -> String {
    let weakening = ruling.violations.iter().filter(|it| it.weakens());
    let sentences =
        weakening.map(|it| format!("{}: {} (`{}`).", place_of(it), it.what, it.rule.name()));
    sentences.collect::<Vec<_>>().join(" ")
}

pub fn unclassified(violation: &Violation) -> String {
    format!("{}: {}, so check that this is meant.", place_of(violation), violation.what)
}

pub fn does_something_else(ruling: &Ruling, difference: &Difference) -> String {
    format!(
        "{}: a step now does something else: {}.",
        places(ruling),
        comparison::difference(difference)
    )
}

pub fn may_do_something_else(ruling: &Ruling, difference: &Difference) -> String {
    format!("{}: check that this is meant: {}.", places(ruling), comparison::difference(difference))
}

pub fn fails_with_edit(ruling: &Ruling, headline: &str) -> String {
    format!(
        "{}: the test fails with the edit ({}).",
        places(ruling),
        headline.trim_end_matches('.')
    )
}

pub fn not_run_before(why: &str) -> String {
    format!(
        "The test could not be run as it was before the edit, so there is nothing to compare. {why}"
    )
}

pub fn failed_step_not_taken() -> String {
    "The test passes without getting through the step that had failed.".to_owned()
}

pub fn doubts_of(comparison: &Comparison) -> Vec<String> {
    comparison.doubts.iter().take(MAX_PLACES).map(comparison::doubt).collect()
}

pub fn open_questions(ruling: &Ruling, doubts: Vec<String>) -> String {
    let doubts = if doubts.is_empty() {
        "The edit has no effect to compare.".to_owned()
    } else {
        doubts.join(" ")
    };
    format!("{}: the test passes. {doubts}", places(ruling))
}

pub fn does_the_same(comparison: &Comparison) -> String {
    match comparison::agreements(&comparison.agreements) {
        none if none.is_empty() => "The test asks all that it asked, and passes.".to_owned(),
        agreements => format!("The test does what it did when it passed: {agreements}."),
    }
}
