//! A locator that now matches several elements, and the container that settles which is meant.
//!
//! Every match has some container of its own, so that alone says nothing. A witness must point at
//! one match, and no witness may point at another.

use super::{
    Declined, Match, Problem, Rewrite, fit::Kind, renamed::TEST_ID_ATTRIBUTES,
    surroundings::is_peripheral, words,
};
use crate::{
    page::{Css, Element, Step},
    text::regex,
};

const MAX_MATCHES: usize = 20;

/// A match, and the clause that says why it is the one.
type Witness<'a> = Option<(Element<'a>, &'static str)>;

pub(super) fn find<'a>(
    problem: &'a Problem,
    matches: &[Element<'a>],
) -> Result<Match<'a>, Declined> {
    let count = matches.len();
    let around = &problem.around;
    let unsettled = || {
        format!("{} matches {count} elements, and nothing shows which is meant", problem.locator)
    };
    if count > MAX_MATCHES {
        return Err(unsettled());
    }
    let is_input = matches.iter().all(|&it| Kind::of(it).is_input());
    // After a button the script may have moved on, but a field belongs with what follows it.
    let filled = around.previous.filter(|&it| Kind::of(it).is_input());
    let after_it =
        |(it, _): &(Element, _)| !is_input || filled.is_some_and(|field| field.precedes(*it));
    let opened =
        around.modal.filter(|_| around.previous.is_some_and(|it| Kind::of(it) == Kind::Clickable));
    let in_dialog: Vec<_> =
        matches.iter().filter(|&&it| opened.is_some_and(|modal| modal.contains(it))).collect();
    let witnesses = [
        (in_dialog.len() == 1)
            .then(|| (*in_dialog[0], "it is in the dialog that the script has just opened")),
        beside(matches, filled, "it is with the field that the script has just filled in")
            .filter(after_it),
        beside(
            matches,
            around.next.filter(|_| is_input),
            "it is with the control that the script uses next",
        ),
        named_by_step(problem, matches),
    ];
    let mut witnesses = witnesses.into_iter().flatten();
    let (target, why) =
        witnesses.next().or_else(|| same_destination(problem, matches)).ok_or_else(unsettled)?;
    if witnesses.any(|(other, _)| other != target) {
        return Err(unsettled());
    }

    let containers: Vec<_> = own_containers(target, matches).flat_map(selectors_for).collect();
    let steps = &problem.locator.0;
    let positions = (0..steps.len()).rev().filter(|&index| steps[index].searches());
    let rewrites = positions.flat_map(|index| {
        let scoped = move |it: &String| vec![Step::Css(it.clone()), steps[index].clone()];
        containers.iter().map(move |it| Rewrite::one(index, scoped(it)))
    });
    let listed: Vec<_> = matches.iter().map(|it| it.describe()).collect();
    Ok(Match {
        target,
        rewrites: rewrites.collect(),
        members: Vec::new(),
        expected: None,
        lost_value: None,
        old_element: format!("One of:\n{}", listed.join("\n")),
        explanation: format!(
            "The locator now matches {count} elements. It is narrowed to one of them, because {why}."
        ),
        confidence: 0.8,
    })
}

/// The ancestors of `element` that hold no other match, nearest first.
fn own_containers<'a>(
    element: Element<'a>,
    matches: &[Element<'a>],
) -> impl Iterator<Item = Element<'a>> {
    let holds_only_it =
        move |it: &Element| !matches.iter().any(|&other| other != element && it.contains(other));
    element.lineage().skip(1).take_while(holds_only_it)
}

/// The match that shares a form, or a part of the page like one, with `neighbour`.
fn beside<'a>(
    matches: &[Element<'a>],
    neighbour: Option<Element>,
    why: &'static str,
) -> Witness<'a> {
    let neighbour = neighbour.filter(|it| !matches.contains(it))?;
    let is_unit = |it: Element| {
        matches!(it.tag(), "form" | "fieldset" | "dialog" | "section")
            || matches!(it.role(), "form" | "dialog" | "group" | "search" | "tabpanel")
            || (it.tag() == "div"
                && (it.has("id") || it.has("data-testid") || unit_classes(it).next().is_some()))
    };
    // A container that holds a whole form besides is a part of the layout.
    let is_whole = |it: Element| {
        it.descendants().all(|inner| inner.tag() != "form" || inner.contains(neighbour))
    };
    let found = matches.iter().find(|&&element| {
        own_containers(element, matches)
            .any(|it| it.contains(neighbour) && is_unit(it) && is_whole(it))
    });
    found.map(|&element| (element, why))
}

/// The one match whose container is called what the step is called.
fn named_by_step<'a>(problem: &Problem, matches: &[Element<'a>]) -> Witness<'a> {
    let generic = ["form", "section", "panel", "dialog", "modal", "container", "wrapper"];
    let own_words = words::of(&problem.locator.to_string());
    let is_named = |container: Element| {
        ["id", "data-testid", "aria-label"].iter().filter_map(|it| container.attribute(it)).any(
            |label| {
                let mut label = words::of(label);
                label.retain(|word| !generic.contains(&word.as_str()) && !own_words.contains(word));
                !label.is_empty() && words::all_among(&label, &problem.around.step_words)
            },
        )
    };
    let mut named = matches.iter().filter(|&&it| own_containers(it, matches).any(is_named));
    let only = named.next().filter(|_| named.next().is_none())?;
    Some((*only, "the step's name speaks of its container"))
}

/// Links to one address do the same, so a click may go to any of them.
fn same_destination<'a>(problem: &Problem, matches: &[Element<'a>]) -> Witness<'a> {
    let destination = |it: &Element<'a>| {
        let href = it.attribute("href").filter(|_| it.tag() == "a" && !it.has("onclick"))?;
        let goes_nowhere =
            href.is_empty() || href.starts_with(['#']) || href.starts_with("javascript:");
        (!goes_nowhere).then(|| (href, it.attribute("target"), it.name()))
    };
    let first = destination(&matches[0]).filter(|_| problem.action == "click")?;
    matches.iter().all(|it| destination(it).as_ref() == Some(&first)).then_some(())?;
    let reachable = matches.iter().filter(|&&it| {
        !it.is_hidden() && own_containers(it, matches).any(|it| !selectors_for(it).is_empty())
    });
    let best = reachable.min_by_key(|&&it| is_peripheral(it))?;
    Some((*best, "all of them are links to the same address"))
}

/// The classes that name a part of the page, where most only style it.
fn unit_classes(element: Element<'_>) -> impl Iterator<Item = &str> {
    let names_unit = regex!(r"(?i)[a-z][-_]*(form|panel|box|bar|modal|dialog|section)$");
    let classes = element.attribute("class").unwrap_or("").split_whitespace();
    classes.filter(|it| names_unit.is_match(it) && !words::is_generated(it))
}

pub(super) fn selectors_for(container: Element) -> Vec<String> {
    let names = ["id"].iter().chain(TEST_ID_ATTRIBUTES).chain(&["aria-label", "name"]);
    let named = names.filter_map(|&name| Some((name, container.attribute(name)?)));
    let sturdy = named.filter(|(_, value)| !value.is_empty() && !words::is_generated(value));
    let mut selectors: Vec<_> =
        sturdy.map(|(name, value)| Css::hook_text(name, value, '"')).collect();
    let tag = container.tag();
    if matches!(tag, "form" | "dialog" | "section" | "fieldset") {
        let classes = container.attribute("class").unwrap_or("").split_whitespace();
        let classes = classes.filter(|it| !words::is_generated(it));
        selectors.extend(classes.map(|it| format!("{tag}{}", Css::hook_text("class", it, '"'))));
    }
    if tag == "div" {
        selectors.extend(unit_classes(container).map(|it| Css::hook_text("class", it, '"')));
    }
    if container.has("role") {
        selectors.push(Css::hook_text("role", container.role(), '"'));
    }
    if matches!(tag, "main" | "nav" | "header" | "footer" | "aside" | "form" | "dialog") {
        selectors.push(tag.to_owned());
    }
    selectors
}
