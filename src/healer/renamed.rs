//! An id, class or test id that is gone, and the one element that carries it on.
//!
//! Similar text is never enough: look-alikes score as high as the real thing. An element must say
//! the same words, and any word that it adds or drops must be accounted for.

use std::{collections::HashSet, ops::Range};

use super::{
    Declined, Match, Problem, Rewrite,
    fit::{self, Kind},
    surroundings::{is_only_submit, is_peripheral},
    words::{self, Words},
};
use crate::page::{Css, Element, Step, TextMatch};

pub const TEST_ID_ATTRIBUTES: &[&str] =
    &["data-testid", "data-test-id", "data-test", "data-qa", "data-cy"];

/// Each is tried against the whole page, and so many are no clear case anyway.
const MAX_CANDIDATES: usize = 40;

/// The part of the locator that no element of the page has any more.
struct Lost {
    index: usize,
    attribute: String,
    value: String,
    /// Its place in a CSS step.
    range: Option<Range<usize>>,
    /// It is on the element that is acted on, and not on a container.
    is_on_target: bool,
    /// Its step is one compound, which another kind of step can stand in for.
    is_whole_step: bool,
}

/// From weakest to strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Grounds {
    /// It has the old words among others. It cannot be chosen, but it can raise doubt.
    Resembles,
    Qualified,
    Named,
    Respelled,
}

struct Candidate<'a> {
    /// The element that carries the new value.
    carrier: Element<'a>,
    grounds: Grounds,
    /// The attribute and value that take the lost one's place, if the grounds are in one.
    heir: Option<(&'a str, &'a str)>,
}

pub(super) fn find<'a>(problem: &'a Problem) -> Result<Match<'a>, Declined> {
    let lost = lost_part(problem)?;
    let label = Css::hook_text(&lost.attribute, &lost.value, '"');
    let mut contenders: Vec<(Candidate, Element<'a>, Vec<Rewrite>)> = Vec::new();
    let mut tried = HashSet::new();
    let candidates = problem.page.elements().filter_map(|it| assess(problem, &lost, it));
    let candidates =
        candidates.filter(|it| it.heir.is_none_or(|heir| tried.insert((heir, it.grounds as u8))));
    let candidates: Vec<_> = candidates.take(MAX_CANDIDATES + 1).collect();
    if candidates.len() > MAX_CANDIDATES {
        return Err(format!(
            "{label} is gone, and more than {MAX_CANDIDATES} elements resemble it"
        ));
    }
    for candidate in candidates {
        let rewrites = rewrites(problem, &lost, &candidate);
        let reached: Vec<_> = rewrites.iter().map(|it| problem.find(it)).collect();
        let targets = match &reached[..] {
            [first, ..] if candidate.heir.is_some() => first.clone(),
            _ => {
                reached.concat().into_iter().filter(|it| *it == candidate.carrier).take(1).collect()
            }
        };
        match targets[..] {
            [] => {}
            [target] => contenders.push((candidate, target, rewrites)),
            _ if candidate.grounds == Grounds::Resembles => {}
            _ => {
                let count = targets.len();
                return Err(format!(
                    "{label} is gone, and its likely new name matches {count} elements"
                ));
            }
        }
    }
    contenders.sort_by_key(|(candidate, ..)| std::cmp::Reverse(candidate.grounds));
    for (candidate, target, _) in &contenders {
        if candidate.grounds == Grounds::Resembles {
            problem.reject(*target, "It has the old words among others, or is in another part of the page, so it may serve another purpose.");
        }
    }
    let mut contenders = contenders.into_iter();
    let Some((best, target, rewrites)) = contenders.next() else {
        return Err(format!("{label} is gone, and no element on the page clearly took its place"));
    };
    if best.grounds == Grounds::Resembles {
        let nearest = best.carrier.describe();
        return Err(format!(
            "{label} is gone. {nearest} resembles it, but may serve another purpose"
        ));
    }
    let around = &problem.around;
    // "Send later" beside "Send" says by its own name that it is another control.
    let name = words::of(&target.name());
    let is_variant = |other: Element| {
        words::same(&words::purpose(&lost.value, Kind::of(target)), &name)
            && !is_peripheral(target)
            && words::beyond(&words::of(&other.name()), &name).is_some()
    };
    let is_rival = |(other, reached, _): &(Candidate, Element, _)| {
        *reached != target
            && !(other.grounds < best.grounds && is_variant(*reached))
            && !(around.shares_form(target) && around.is_astray(*reached))
            && (best.grounds != Grounds::Respelled
                || other.grounds == Grounds::Respelled
                || (other.grounds > Grounds::Resembles && reached.role() == target.role())
                || (is_peripheral(target) && !is_peripheral(*reached))
                || (around.shares_form(*reached) && !around.shares_form(target)))
    };
    if let Some((_, rival, _)) = contenders.find(is_rival) {
        [target, rival]
            .into_iter()
            .for_each(|it| problem.reject(it, "Another element fits as well."));
        let (one, other) = (target.describe(), rival.describe());
        return Err(format!("{label} is gone, and both {one} and {other} could be meant"));
    }
    Ok(explain(&lost, &label, &best, target, rewrites))
}

fn lost_part(problem: &Problem) -> Result<Lost, Declined> {
    let steps = &problem.locator.0;
    let last_search = steps.iter().rposition(Step::searches);
    let mut parts = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let is_last = Some(index) == last_search;
        match step {
            Step::TestId { attribute, value: TextMatch::Exact(value) } => parts.push(Lost {
                index,
                attribute: attribute.clone(),
                value: value.clone(),
                range: None,
                is_on_target: is_last,
                is_whole_step: true,
            }),
            Step::Css(text) => {
                let css = Css::parse(text)?;
                let compounds = css.compounds().unwrap_or_default();
                for (position, compound) in compounds.iter().enumerate() {
                    parts.extend(compound.hooks.iter().map(|hook| Lost {
                        index,
                        attribute: hook.attribute.clone(),
                        value: hook.value.clone(),
                        range: Some(hook.range.clone()),
                        is_on_target: is_last && position + 1 == compounds.len(),
                        is_whole_step: hook.range.len() == text.len(),
                    }));
                }
            }
            _ => {}
        }
    }
    parts.retain(|part| {
        let attribute = part.attribute.as_str();
        let names_element =
            matches!(attribute, "id" | "class") || is_test_id(attribute) || part.range.is_none();
        names_element
            && !problem
                .page
                .elements()
                .any(|it| values(it, attribute).contains(&part.value.as_str()))
    });
    match (parts.pop(), parts.is_empty()) {
        (Some(only), true) => Ok(only),
        (Some(_), false) => Err("several parts of the locator are gone from the page".into()),
        (None, _) => Err(format!(
            "nothing on the page matches {}, and no id, class or test id of it was renamed",
            problem.locator
        )),
    }
}

fn is_test_id(attribute: &str) -> bool {
    TEST_ID_ATTRIBUTES.contains(&attribute)
}

fn values<'a>(element: Element<'a>, attribute: &str) -> Vec<&'a str> {
    let value = element.attribute(attribute).filter(|it| !it.is_empty());
    match attribute {
        "class" => value.unwrap_or("").split_whitespace().collect(),
        _ => value.into_iter().collect(),
    }
}

/// The attributes in which the lost value may live on, its own first. A class is too loose a name
/// to stand in for an id.
fn hooks<'a>(element: Element<'a>, lost: &'a Lost) -> impl Iterator<Item = (&'a str, &'a str)> {
    let others =
        TEST_ID_ATTRIBUTES.iter().copied().chain(["id"]).filter(|it| *it != lost.attribute);
    let attributes = std::iter::once(lost.attribute.as_str()).chain(others);
    attributes
        .flat_map(move |name| values(element, name).into_iter().map(move |value| (name, value)))
}

fn assess<'a>(problem: &Problem, lost: &'a Lost, carrier: Element<'a>) -> Option<Candidate<'a>> {
    let kind = Kind::of(carrier);
    let is_control = kind != Kind::Content;
    if (lost.is_on_target && !fit::suits(carrier, problem.action))
        || (!is_control && hooks(carrier, lost).next().is_none())
    {
        return None;
    }
    let old = words::purpose(&lost.value, kind);
    let name = if is_control { words::of(&carrier.name()) } else { Vec::new() };
    let own: Vec<_> =
        hooks(carrier, lost).map(|hook| (hook, words::purpose(hook.1, kind))).collect();
    let around = &problem.around;
    let candidate = |grounds, heir| Some(Candidate { carrier, grounds, heir });
    let doubt_if = |doubtful: bool, grounds| if doubtful { Grounds::Resembles } else { grounds };
    let contradicts = kind == Kind::Clickable && words::contradicts(&name, &old);

    let is_out_of_the_way = is_peripheral(carrier) && !around.shares_form(carrier);
    let is_astray = is_control && around.is_astray(carrier);
    if let Some((hook, _)) = own.iter().find(|(_, new)| words::same(&old, new)) {
        // `#export-link` often stands beside `#export-btn`, so its name must agree as well.
        let is_retyped = words::names_other_control(&lost.value, hook.1);
        let is_doubtful = contradicts
            || is_astray
            || (is_retyped && (is_out_of_the_way || !words::same(&old, &name)));
        let grounds = if is_retyped { Grounds::Named } else { Grounds::Respelled };
        return candidate(doubt_if(is_doubtful, grounds), Some(*hook));
    }
    if carrier.is_hidden() || is_astray || is_out_of_the_way {
        return None;
    }

    // Words that it adds narrow it down: `#email` to the newsletter's, `.price` to the old one.
    let longer = own.iter().find_map(|(hook, new)| Some((*hook, new, words::beyond(new, &old)?)));
    let is_harmless = !words::is_destructive(&old);
    let step_says = |extra: &Words| words::all_among(extra, &around.step_words);
    let setting_says = |extra: &Words| {
        // A product's page shows other products too, so its title tells nothing about a value.
        let page_words = if is_control { &around.page_words[..] } else { &[] };
        let locator_words = words::of(&problem.locator.to_string());
        is_harmless && words::all_among(extra, &[page_words, &locator_words].concat())
    };
    let is_in_place = is_harmless && around.shares_form(carrier);
    let is_named = lost.is_on_target
        && is_control
        && (words::same(&old, &name)
            || (kind.is_input()
                && words::same(&old, &words::of(carrier.attribute("name").unwrap_or(""))))
            || words::beyond(&name, &old).is_some_and(|extra| step_says(&extra)));
    if is_named {
        let (is_doubtful, heir) = match &longer {
            Some((hook, _, extra)) => {
                let is_in_row = problem.locator.0[..lost.index]
                    .iter()
                    .any(|it| matches!(it, Step::HasText { .. }));
                let is_in_block = (is_harmless || is_in_row)
                    && ["__", "--"]
                        .iter()
                        .any(|it| hook.1.ends_with(&format!("{it}{}", lost.value)));
                let is_explained = step_says(extra)
                    || setting_says(extra)
                    || ((is_in_place || is_in_block) && words::same(&old, &name));
                (!is_explained, Some(*hook).filter(|hook| hook.0 == "class"))
            }
            None => (!is_harmless && old.len() == 1, None),
        };
        let is_doubtful = is_doubtful || around.is_any_sections(carrier, problem.locator);
        return candidate(doubt_if(is_doubtful || contradicts, Grounds::Named), heir);
    }
    if let Some((hook, new, extra)) = longer {
        // A record's number ties the words to it, in whatever order they stand.
        let has_number = old.iter().any(|it| it.starts_with(char::is_numeric));
        let is_prefix =
            (new.ends_with(&old) || has_number) && !extra.iter().any(|word| name.contains(word));
        let is_the_submit = old == ["submit"] && is_in_place && is_only_submit(carrier);
        let is_explained =
            (step_says(&extra) || (is_prefix && setting_says(&extra)) || is_the_submit)
                && !extra.iter().any(|it| words::is_stand_in(it));
        return candidate(doubt_if(!is_explained || contradicts, Grounds::Qualified), Some(hook));
    }
    // Words that it drops must be said by where it stands: `.product-price` to `.product .price`.
    let (hook, dropped) = own.iter().find_map(|(hook, new)| {
        Some((*hook, words::beyond(&old, new).filter(|_| old.ends_with(new))?))
    })?;
    let containers = carrier
        .lineage()
        .skip(1)
        .flat_map(|it| ["id", "class", "data-testid"].map(|name| it.attribute(name)));
    let said: Words = containers.flatten().flat_map(words::of).collect();
    let is_explained = words::all_among(&dropped, &said) && !words::is_destructive(&old);
    candidate(doubt_if(!is_explained || contradicts, Grounds::Qualified), Some(hook))
}

/// The user's own kind of locator comes first, and a generated value is never written.
fn rewrites(problem: &Problem, lost: &Lost, candidate: &Candidate) -> Vec<Rewrite> {
    let carrier = candidate.carrier;
    let step = &problem.locator.0[lost.index];
    let sturdy = hooks(carrier, lost)
        .filter(|(name, value)| *name != "class" && !words::is_generated(value));
    let field_name = carrier.attribute("name").filter(|_| Kind::of(carrier).is_input());
    let hooks = candidate.heir.into_iter().chain(sturdy).chain(field_name.map(|it| ("name", it)));
    let mut steps: Vec<_> = hooks
        .map(|(attribute, value)| match (step, &lost.range) {
            (Step::Css(text), Some(range)) => {
                Step::Css(with_hook(text, range, (&lost.attribute, &lost.value), attribute, value))
            }
            _ if attribute == lost.attribute => {
                Step::TestId { attribute: attribute.into(), value: TextMatch::Exact(value.into()) }
            }
            _ => Step::Css(Css::hook_text(attribute, value, '"')),
        })
        .collect();
    // A position counts the members of a list, and only the list's own new name keeps that meaning.
    if problem.locator.0[lost.index..].iter().any(|it| matches!(it, Step::Nth(_))) {
        steps.truncate(usize::from(candidate.heir.is_some_and(|heir| heir.0 == lost.attribute)));
    } else if let name = carrier.name()
        && lost.is_whole_step
        && Kind::of(carrier) != Kind::Content
        && !name.is_empty()
    {
        let name = Some(TextMatch::Exact(name));
        steps.push(Step::Role { role: carrier.role().to_owned(), name, states: Vec::new() });
    }
    steps.into_iter().map(|step| Rewrite::one(lost.index, vec![step])).collect()
}

/// `lost` is the attribute and the value at `range`.
pub(super) fn with_hook(
    css: &str,
    range: &Range<usize>,
    lost: (&str, &str),
    attribute: &str,
    value: &str,
) -> String {
    let old = &css[range.clone()];
    let is_plain = value.starts_with(char::is_alphabetic)
        && value.chars().all(|it| it.is_alphanumeric() || matches!(it, '-' | '_'));
    let quote = if css.contains('\'') { '\'' } else { '"' };
    let new = match old.rfind(lost.1) {
        _ if let Some(stem) = words::module_stem(value).filter(|_| attribute == "class") => {
            format!("[class*={quote}{stem}{quote}]")
        }
        Some(start) if attribute == lost.0 && is_plain => {
            format!("{}{value}{}", &old[..start], &old[start + lost.1.len()..])
        }
        _ => Css::hook_text(attribute, value, quote),
    };
    format!("{}{new}{}", &css[..range.start], &css[range.end..])
}

fn explain<'a>(
    lost: &Lost,
    label: &str,
    best: &Candidate,
    target: Element<'a>,
    rewrites: Vec<Rewrite>,
) -> Match<'a> {
    let heir = best.heir.map(|(name, value)| Css::hook_text(name, value, '"')).unwrap_or_default();
    let (why, confidence) = match best.grounds {
        Grounds::Respelled => (format!("{heir} says the same in another spelling"), 0.9),
        Grounds::Named => {
            (format!("The control named \"{}\" says the same", best.carrier.name()), 0.8)
        }
        _ => (format!("{heir} differs only by words that the page or the step accounts for"), 0.7),
    };
    let place = if lost.is_on_target { "with" } else { "inside one with" };
    Match {
        target,
        rewrites,
        members: Vec::new(),
        expected: None,
        lost_value: Some(lost.value.clone()),
        old_element: format!("An element {place} {}=\"{}\"", lost.attribute, lost.value),
        explanation: format!(
            "Nothing on the page has {label} any more. {why}, and no other element fits."
        ),
        confidence,
    }
}
