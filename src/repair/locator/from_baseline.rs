//! Chooses the elements that may be what the locator found on the old page.

use super::{
    Basis, Decline,
    problem::{Choice, Problem, Selection, rejection},
    steps,
};
use crate::{
    matcher::{
        Candidate, Invariant, Kind, PageMatcher, Purpose, control_around, has_other_value,
        meets_conditions, words,
    },
    page::Element,
    text::regex,
};

/// Of a list, this many members are matched.
const MAX_MEMBERS: usize = 5;
/// A candidate with a lower score has no more than its kind in common with the old element.
const MIN_SCORE: f32 = -6.5;
/// A run cannot show that a check looks at the wrong element, so a check needs more in common.
const MIN_SCORE_FOR_CHECK: f32 = -4.0;

pub fn select<'a>(problem: &Problem<'a>) -> Selection<'a> {
    let old = meant(problem, problem.old_targets[0]);
    let matcher = PageMatcher::new(old.page(), problem.page);
    let ranking = matcher.rank(old, |it| is_eligible(problem, old, it));
    let ruled_out = ranking.ruled_out.iter().take(3);
    let mut selection = Selection {
        choices: Vec::new(),
        rejected: ruled_out.map(|(it, why)| rejection(*it, why.explanation())).collect(),
        decline: match problem.found.len() {
            0 => Decline::ElementGone { old_element: old.summary() },
            count => Decline::Ambiguous { count },
        },
    };
    if !ranking.is_clear {
        let all = matcher.rank(old, |_| true);
        if let Some(best) = all.candidates.first().filter(|_| all.is_clear)
            && let Some(state) = problem.unusable_state(best.element)
        {
            selection.decline = Decline::Unusable { element: best.element.summary(), state };
        }
    }
    // A run cannot tell a right check from a wrong one that passes, so a check gets one candidate.
    let count = if problem.purpose == Purpose::Operate { usize::MAX } else { 1 };
    let plausible = ranking.candidates.iter().filter(|it| it.score >= MIN_SCORE);
    for (rank, candidate) in plausible.take(count).enumerate() {
        let element = candidate.element;
        if !meets_conditions(problem.locator, problem.purpose, old, element) {
            selection
                .rejected
                .insert(0, rejection(element, Invariant::OwnConditions.explanation()));
            if rank == 0 && ranking.is_clear {
                let state = "no longer in the state or the place that the locator asks for";
                selection.decline = Decline::Unusable { element: element.summary(), state };
                break;
            }
            continue;
        }
        let basis = match reason_for_review(problem, old, candidate) {
            Some(why) => {
                if rank == 0 {
                    selection.decline = Decline::NeedsReview { element: element.summary(), why };
                }
                Basis::Resemblance
            }
            None if rank == 0 && ranking.is_clear => Basis::ClearMatch,
            None => Basis::PossibleMatch,
        };
        let members = members(problem, &matcher, element);
        selection.choices.push(Choice { element, members, old: Some(old), basis });
    }
    selection
}

/// A click on an icon or a span is meant for the control around it. An ambiguous locator still
/// finds the very element, so it needs no such step.
fn meant<'a>(problem: &Problem, hit: Element<'a>) -> Element<'a> {
    let is_for_control = problem.purpose == Purpose::Operate && problem.found.is_empty();
    if is_for_control { control_around(hit) } else { hit }
}

fn is_eligible(problem: &Problem, old: Element, new: Element) -> bool {
    // A script can make any element clickable, so plain content may stand in with the same name.
    let could_be_control = || {
        Kind::of(new).is_control()
            || (control_around(new) == new
                && new.tag() != "label"
                && (new.tag() == old.tag()
                    || (!new.own_text().is_empty() && new.own_text() == old.name())))
    };
    (problem.found.is_empty() || problem.found.contains(&new))
        && !matches!(new.tag(), "html" | "body")
        && (!Kind::of(old).is_control() || could_be_control())
        && problem.unusable_state(new).is_none()
}

/// Returns the successors of the first members of a list, or nothing for a single element.
fn members<'a>(
    problem: &Problem<'a>,
    matcher: &PageMatcher<'a, 'a>,
    first: Element<'a>,
) -> Vec<Element<'a>> {
    if problem.old_targets.len() == 1 {
        return Vec::new();
    }
    let mut members = vec![first];
    for &old in problem.old_targets.iter().take(MAX_MEMBERS).skip(1) {
        let is_free = |it: Element| it.tag() == first.tag() && !members.contains(&it);
        let ranking = matcher.rank(old, |it| is_free(it) && is_eligible(problem, old, it));
        members.extend(ranking.candidates.first().map(|it| it.element));
    }
    members
}

/// Returns why the change may be a defect that a passing run would hide, as a clause.
fn reason_for_review(
    problem: &Problem,
    old: Element,
    candidate: &Candidate<Element>,
) -> Option<&'static str> {
    let new = candidate.element;
    if is_unrendered(&new.name()) && !is_unrendered(&old.name()) {
        return Some("its name looks like a text that the app failed to fill in");
    }
    if has_other_value(problem.locator, problem.purpose, old, new) {
        return Some("it has another number or address than the locator asks for");
    }
    if problem.purpose == Purpose::Operate {
        return None;
    }
    let last = problem.last_search();
    let picks_record = problem.locator.0[..last].iter().any(|it| steps::words_of(it).is_some());
    let tags =
        |element: Element<'_>| element.lineage().map(|it| it.tag().to_owned()).collect::<Vec<_>>();
    let is_copy = |&it: &Element| it != new && it.text() == new.text() && tags(it) == tags(new);
    // An assertion by words gets the new words, and the guard decides whether it may follow them.
    let asserts_words = problem.action == "expect"
        && problem.locator.0[last..].iter().any(|it| steps::words_of(it).is_some());
    if problem.found.iter().any(is_copy) {
        Some("what the test checks is now there twice")
    } else if candidate.score < MIN_SCORE_FOR_CHECK {
        Some("it has little in common with the element that the test checked")
    } else if candidate.has_other_data && !picks_record && !has_same_words(old, new) {
        Some("its row or card shows other data")
    } else if problem.purpose == Purpose::Presence && !asserts_words && !has_same_words(old, new) {
        Some("the test only checks that it is there, and it now shows other words")
    } else {
        None
    }
}

/// Whether both show the same words to a user. Numbers are data, and do not count.
pub fn has_same_words(old: Element, new: Element) -> bool {
    let [was, is] = [old, new].map(|element| {
        let heading = element.descendants().find(|it| it.role() == "heading");
        let text = match heading {
            _ if element.has("aria-label") && Kind::of(element).is_input() => String::new(),
            _ if Kind::of(element).is_input() => element.name(),
            Some(heading) => heading.text(),
            None => element.text(),
        };
        text.chars()
            .filter(|it| it.is_alphabetic())
            .flat_map(char::to_lowercase)
            .collect::<String>()
    });
    // Words that were shown and are now only the accessible name, as on an icon, are the same.
    was == is
        || (!old.name().is_empty() && words::of_text(&old.name()) == words::of_text(&new.name()))
}

/// Whether a text is what a program shows when it has failed to make one: a key, a template or a
/// JavaScript non-value.
fn is_unrendered(text: &str) -> bool {
    regex!(r"\b(undefined|NaN)\b|\[object \w+\]|\{\{|[$%]\{|^[a-z]\w*([._:][a-zA-Z]\w*)+$")
        .is_match(text)
}
