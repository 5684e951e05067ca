//! The element that a locator hit when the script last passed, found again on the page.

use super::{
    Asked, Declined, Match, Problem, compose,
    doubt::Expected,
    fit::{self, Kind},
    likeness::{Certainty, Matcher, Sheet, Vocabulary},
};
use crate::{
    baseline::{Baseline, Entry, key_of},
    evidence::{Call, TARGET},
    page::{Element, Page},
};

/// Of a list, this many members are matched.
const MOST_MEMBERS: usize = 5;

/// What the baseline has on the failing call. Earlier repairs have changed its locator, perhaps.
pub(super) fn entry<'a>(asked: &Asked<'a>) -> Option<(&'a Baseline, &'a Entry)> {
    let (baseline, failure) = (asked.baseline?, &asked.evidence.failure);
    let locator = failure.locator.as_ref()?.as_ref().ok()?.to_string();
    let is_same = |it: &&Call| it.method == failure.action && key_of(it).as_ref() == Some(&locator);
    let earlier = asked.evidence.earlier_calls().filter(is_same).count();
    let entry = baseline.entry(&locator, &failure.action, earlier);
    Some((
        baseline,
        entry.or_else(|| baseline.entry(&as_recorded(asked, locator), &failure.action, earlier))?,
    ))
}

fn as_recorded(asked: &Asked, locator: String) -> String {
    let renames = asked.earlier.iter().rev().flat_map(|it| &it.renames);
    renames.fold(locator, |locator, (old, new)| locator.replace(new, old))
}

/// `among` are the elements that an ambiguous locator matches. `None` when the baseline does not know
/// what the locator hit.
pub(super) fn find<'a>(
    problem: &'a Problem,
    asked: &Asked,
    among: &[Element<'a>],
) -> Option<Result<Match<'a>, Declined>> {
    let (baseline, entry) = entry(asked)?;
    let old_page = Page::new(&baseline.page_of(entry)?);
    let mut vocabulary = Vocabulary::new();
    let (old_sheet, old_elements) = Sheet::of_page(&old_page, &mut vocabulary);
    let hit: Vec<_> = (0..old_elements.len()).filter(|&it| old_elements[it].has(TARGET)).collect();
    let old = old_elements[*hit.first()?];
    let (new_sheet, elements) = Sheet::of_page(problem.page, &mut vocabulary);
    let matcher = Matcher::new(&old_sheet, &new_sheet, &vocabulary);
    let was = old.describe();

    let is_apt = |index: usize| {
        let element = elements[index];
        let is_same_sort = Kind::of(old) == Kind::Content
            || Kind::of(element) != Kind::Content
            || element.has("tabindex")
            || old.tag() == element.tag();
        (among.is_empty() || among.contains(&element))
            && fit::suits(element, problem.action)
            && is_same_sort
            && (old.is_hidden() || !element.is_hidden())
    };
    let mut targets = Vec::new();
    let mut grounds = (Certainty::Certain, Vec::new());
    for &member in hit.iter().take(MOST_MEMBERS) {
        let ranking = matcher.find(member, |it| is_apt(it) && !targets.contains(&elements[it]));
        for candidate in
            ranking.candidates.iter().filter(|_| member == hit[0] || ranking.certainty.is_none())
        {
            let likeness = format!("It is {:.0}% like the old element.", candidate.share * 100.0);
            candidate.why_not.into_iter().for_each(|why| {
                problem.reject(elements[candidate.index], &format!("{likeness} {why}"))
            });
        }
        let Some(certainty) = ranking.certainty else {
            return Some(Err(format!(
                "when the script last passed, the locator hit {was}, and no element on the page is clearly that one"
            )));
        };
        targets.push(elements[ranking.candidates[0].index]);
        if member == hit[0] || certainty == Certainty::Likely {
            grounds = (certainty, ranking.kept);
        }
    }

    let (certainty, kept) = grounds;
    let now = targets[0].describe();
    if certainty == Certainty::Likely
        && !(fit::operates(problem.action)
            && entry.effects.iter().any(|it| it.writes() || Kind::of(old) == Kind::Clickable))
    {
        problem.reject(
            targets[0],
            "It stands where the old element stood, but nothing shows that it does the same.",
        );
        return Some(Err(format!(
            "{now} stands where {was} stood, but the baseline has no request by which to tell whether it does the same"
        )));
    }
    if let Some(click) = asked.evidence.idle_click()
        && key_of(click)
            .and_then(|it| baseline.entry(&as_recorded(asked, it), "click", 0))
            .is_some_and(|it| it.changes_page || !it.effects.is_empty())
    {
        return Some(Err(format!(
            "the {} had no effect, unlike when the script last passed, so this is not the page that the locator is meant for",
            click.describe()
        )));
    }

    let kept = match &kept[..] {
        [] => "is the only new element like it".to_owned(),
        [one] => format!("has {one}"),
        [most @ .., last] => format!("has {} and {last}", most.join(", ")),
    };
    let effects: Vec<_> = entry.effects.iter().map(|it| it.to_string()).collect();
    let effects = if effects.is_empty() {
        String::new()
    } else {
        format!(" It causes the same requests: {}.", effects.join(", "))
    };
    let is_list = hit.len() > 1;
    Some(Ok(Match {
        rewrites: compose::rewrites(problem, asked, old, &targets, is_list),
        target: targets[0],
        members: if is_list { targets } else { Vec::new() },
        lost_value: None,
        old_element: was,
        explanation: format!(
            "The baseline shows the element that the locator hit when the script last passed. The new one {kept}, and no other comes close.{effects}"
        ),
        confidence: if certainty == Certainty::Certain { 0.95 } else { 0.8 },
        expected: Some(Expected {
            effects: entry.effects.clone(),
            is_exact: certainty == Certainty::Likely,
        }),
    }))
}
