//! The element that a locator hit when the script last passed, found again on the page.

use super::{
    Asked, Declined, Match, Problem, compose, conditions,
    doubt::Expected,
    fit::{self, Kind},
    likeness::{Certainty, Matcher, Sheet, Vocabulary},
    meaning::Pair,
    words::{self, Words},
};
use crate::{
    baseline::{Baseline, Entry, key_of},
    evidence::{Call, TARGET},
    page::{Element, Page},
};

/// Of a list, this many members are matched.
const MAX_MEMBERS: usize = 5;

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

/// The words that had come up by the next call.
fn outcome_of(baseline: &Baseline, entry: &Entry, page: &Page) -> Words {
    let Some(next) = baseline.page_after(entry) else { return Words::new() };
    let before = words::shown_on(page);
    let after = words::shown_on(&Page::new(&next));
    after.into_iter().filter(|it| !before.contains(it) && it != "redacted").collect()
}

/// Why the baseline alone settles nothing.
pub(super) struct Unsure<'a> {
    pub why: Declined,
    /// The element that is most like the old one, unless something speaks against it.
    favourite: Option<(Element<'a>, Expected)>,
}

/// `plain` is what the locator's own words point at. It can confirm a favourite, or contradict one.
pub(super) fn weigh<'a>(
    remembered: Result<Match<'a>, Unsure<'a>>,
    plain: Option<Match<'a>>,
) -> Result<Match<'a>, Declined> {
    let is_one = |a: Element, b: Element| a.contains(b) || b.contains(a);
    match (remembered, plain) {
        (Ok(own), Some(plain))
            if plain.confidence >= 0.9
                && own.members.is_empty()
                && !is_one(own.target, plain.target) =>
        {
            Err(format!(
                "the old page points at {}, and the locator's words at {}",
                own.target.describe(),
                plain.target.describe()
            ))
        }
        (Ok(own), _) => Ok(own),
        (Err(Unsure { favourite: Some((favourite, expected)), .. }), Some(plain))
            if plain.target == favourite =>
        {
            Ok(Match {
                explanation: plain.explanation
                    + " It is also the element that is most like the one in the baseline.",
                expected: Some(expected),
                ..plain
            })
        }
        (Err(unsure), _) => Err(unsure.why),
    }
}

/// `among` are the elements that an ambiguous locator matches. `None` when the baseline does not know
/// what the locator hit.
pub(super) fn find<'a>(
    problem: &'a Problem,
    asked: &Asked,
    among: &[Element<'a>],
) -> Option<Result<Match<'a>, Unsure<'a>>> {
    let (baseline, entry) = entry(asked)?;
    let old_page = Page::new(&baseline.page_of(entry)?);
    let mut vocabulary = Vocabulary::new();
    let (old_sheet, old_elements) = Sheet::of_page(&old_page, &mut vocabulary);
    // A click on an icon is meant for the control around it, which has the name.
    let meant = |index: usize| {
        let is_named = |it: &usize| {
            Kind::of(old_elements[*it]) == Kind::Clickable && !old_elements[*it].name().is_empty()
        };
        let is_icon = fit::operates(problem.action)
            && Kind::of(old_elements[index]) == Kind::Content
            && old_elements[index].text().is_empty();
        old_sheet.lineage(index).take(if is_icon { 3 } else { 0 }).find(is_named).unwrap_or(index)
    };
    let hit: Vec<_> =
        (0..old_elements.len()).filter(|&it| old_elements[it].has(TARGET)).map(meant).collect();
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
    let unsure = |why: String, favourite: Option<Element<'a>>| {
        let expected = Expected { effects: entry.effects.clone(), ..Expected::default() };
        Some(Err(Unsure {
            why,
            favourite: favourite.filter(|_| hit.len() == 1).map(|it| (it, expected)),
        }))
    };
    if let Some(click) = asked.evidence.idle_click()
        && key_of(click)
            .and_then(|it| baseline.entry(&as_recorded(asked, it), "click", 0))
            .is_some_and(|it| it.changes_page || !it.effects.is_empty())
    {
        let click = click.describe();
        return unsure(
            format!(
                "the {click} had no effect, unlike when the script last passed, so this is not the page that the locator is meant for"
            ),
            None,
        );
    }
    let mut targets = Vec::new();
    let mut grounds = (Certainty::Certain, Vec::new());
    let mut has_other_data = false;
    for &member in hit.iter().take(MAX_MEMBERS) {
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
            let favourite = ranking.candidates[..ranking.open].first().map(|it| elements[it.index]);
            return unsure(
                format!(
                    "when the script last passed, the locator hit {was}, and no element on the page is clearly that one"
                ),
                favourite,
            );
        };
        targets.push(elements[ranking.candidates[0].index]);
        has_other_data |= ranking.has_other_data;
        if member == hit[0] || certainty == Certainty::Likely {
            grounds = (certainty, ranking.kept);
        }
    }

    let (mut certainty, kept) = grounds;
    let (now, is_list) = (targets[0].describe(), hit.len() > 1);
    let refusal = conditions::check(problem, old, targets[0]).err();
    let pair = Pair { problem, entry, old, new: targets[0] };
    let is_unproved = pair.is_renamed()
        && Kind::of(old) == Kind::Clickable
        && entry.effects.is_empty()
        && !pair.has_same_address();
    let outcome = if is_unproved { outcome_of(baseline, entry, &old_page) } else { Vec::new() };
    let next_write = baseline.write_after(entry).filter(|_| pair.needs_next_write()).cloned();
    let reservation =
        || pair.reservation(!outcome.is_empty(), next_write.is_some()).filter(|_| !is_list);
    if let Some(why) =
        refusal.or_else(|| pair.contradiction(asked).or_else(reservation).map(str::to_owned))
    {
        problem.reject(targets[0], &format!("It fits best, but {why}."));
        return unsure(format!("{now} is most like {was}, but {why}"), None);
    }
    let mut rewrites = compose::rewrites(problem, asked, old, &targets, is_list);
    rewrites.retain(|it| conditions::are_kept(problem, it));
    if has_other_data
        && !is_list
        && !rewrites.iter().any(|it| conditions::picks_record(problem, it, targets[0]))
    {
        certainty = Certainty::Likely;
    }
    if certainty == Certainty::Likely
        && !(fit::operates(problem.action)
            && entry.effects.iter().any(|it| it.writes() || Kind::of(old) == Kind::Clickable))
    {
        problem.reject(
            targets[0],
            "It stands where the old element stood, but nothing shows that it does the same.",
        );
        let why = format!(
            "{now} stands where {was} stood, but the baseline has no request by which to tell whether it does the same"
        );
        return unsure(why, Some(targets[0]));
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
    let is_renamed =
        words::of(&old.name()) != words::of(&targets[0].name()) || pair.has_sibling_hook();
    Some(Ok(Match {
        rewrites,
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
            is_exact: certainty == Certainty::Likely || (is_renamed && !entry.effects.is_empty()),
            outcome,
            next_write,
        }),
    }))
}
