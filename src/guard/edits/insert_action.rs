//! Permits a new action, such as confirming a dialog, opening a menu or dismissing a banner.

use super::{
    Review,
    replace_action::{checked_state, input},
};
use crate::{
    guard::{
        EditKind, Rule, Violation,
        align::Alignment,
        locator::Locator,
        step::{Demand, Role, Step},
        term::Term,
    },
    page::Step as Part,
    playwright::api::Method,
    script::Kind,
    text::regex,
};

/// Whether `step` registers actions to take when a dialog or an overlay appears.
pub fn is_handler(step: &Step) -> bool {
    let event = step.arguments.first().and_then(Term::as_text);
    step.is(Method::Listen)
        && (step.name == "addLocatorHandler" || matches!(event, Some("dialog" | "filechooser")))
        && step.body.iter().any(Step::operates)
        && step.body.iter().all(|it| it.role != Role::Check || it.locator().is_some())
}

impl Review<'_> {
    pub(super) fn insert_action(&mut self, alignment: &Alignment, index: usize) {
        let step = &alignment.new[index];
        let what = match step.locator() {
            Some(locator) => {
                format!("{} on {} is new", step.describe(), Locator::of(locator).code())
            }
            None => format!("{} is new", step.describe()),
        };
        match objection(alignment, index) {
            Some((rule, why)) => {
                // Only a run shows whether the action does get round a check for absence.
                let violation = Violation::at(rule, &step.place, format!("{what}, and {why}"));
                self.add(violation.weakening_only_if(rule != Rule::NegativeAssertion));
            }
            None => self.permit(EditKind::InsertAction, &step.place, what),
        }
    }
}

/// Returns how a new action would get a test past a defect, if the source shows that.
fn objection(alignment: &Alignment, index: usize) -> Option<(Rule, &'static str)> {
    let step = &alignment.new[index];
    let old_conditions = || alignment.old.iter().flat_map(|it| &it.conditions);
    let mut loops = step.conditions.iter().filter(|it| it.test.kind == Kind::Loop);
    if loops.any(|it| !old_conditions().any(|old| old.matches(it))) {
        return Some((Rule::Retries, "it is in a new loop"));
    }
    if !step.operates() {
        return None;
    }
    let is_kept = |it: &usize| !alignment.inserted.contains(it);
    let earlier: Vec<_> = (0..index).rev().filter(is_kept).map(|it| &alignment.new[it]).collect();
    let later = (index + 1..alignment.new.len()).filter(is_kept).map(|it| &alignment.new[it]);
    let later: Vec<_> = later.filter(|it| it.observes() || it.changes_page()).collect();
    if earlier.iter().any(|it| overwrites(step, it)) {
        return Some((
            Rule::InputValue,
            "it enters another value over the one that the script has entered",
        ));
    }

    // A wizard with one more page takes one more click, and then goes on to its next action.
    let previous = earlier.iter().find(|it| it.changes_page());
    let twin_follows = later.first().is_some_and(|it| it.digest() == step.digest());
    let repeats = twin_follows || previous.is_some_and(|it| it.digest() == step.digest());
    let goes_on = later.get(usize::from(twin_follows)).is_some_and(|it| it.operates());
    if repeats && !goes_on && !step.is(Method::Press) {
        return Some((Rule::Retries, "it tries again what the script has just done"));
    }

    let checks: Vec<_> =
        later.iter().take_while(|it| !it.changes_page()).map(|it| it.demand()).collect();
    let mut since_last_action = earlier.iter().take_while(|it| !it.changes_page());
    if checks.first() == Some(&Demand::Absence)
        && since_last_action.any(|it| it.role == Role::Check)
    {
        return Some((
            Rule::NegativeAssertion,
            "it may clear away what the next check must not find",
        ));
    }
    let is_link = step.locator().is_some_and(|it| Locator::of(it).role() == Some("link"));
    if is_link && !checks.is_empty() && checks.iter().all(|it| *it == Demand::Absence) {
        return Some((
            Rule::NegativeAssertion,
            "it leaves the page on which something must be gone",
        ));
    }
    None
}

/// Whether `step` puts another value into a field that `earlier` has set.
fn overwrites(step: &Step, earlier: &Step) -> bool {
    let differs = input(step).zip(input(earlier)).is_some_and(|(new, old)| new != old)
        || checked_state(step).zip(checked_state(earlier)).is_some_and(|(new, old)| new != old)
        || (step.name == "clear" && input(earlier).is_some());
    differs
        && step.locator().zip(earlier.locator()).is_some_and(|(new, old)| field(new) == field(old))
}

/// The containers of a field, and its label or id however the locator spells that.
fn field(term: &Term) -> (Vec<Part>, String) {
    let locator = Locator::of(term);
    let (containers, own) = locator.parts.split_at(locator.last_selector());
    let name = match (own, locator.words().last()) {
        ([Part::Css(css)], _) => regex!(r"^\w*#([\w-]+)$").replace(css, "$1").to_lowercase(),
        (
            [Part::Role { name: Some(_), .. } | Part::Label(_) | Part::Attribute { .. }],
            Some(words),
        ) => words.plain(),
        _ => locator.code(),
    };
    (containers.to_vec(), name)
}
