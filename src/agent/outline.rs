//! A page in few words. When not all of it fits, what is near the failure is kept first.

use std::collections::HashMap;

use crate::{page::Element, repair::locator::Relevance, text::head};

const LONGEST_LINE: usize = 320;
const DEEPEST_INDENT: usize = 8;
/// How many lines on each side of a likely element come with it.
const NEIGHBOURS: usize = 8;
/// Further elements of one shape, such as the rows of a long list, come last.
const ALIKE_SHOWN: usize = 5;

#[rustfmt::skip]
const CONTAINERS: &[&str] = &[
    "form", "dialog", "iframe", "main", "nav", "header", "footer", "aside", "fieldset", "table", "tr", "li",
];

fn is_control(element: Element) -> bool {
    matches!(element.tag(), "a" | "button" | "input" | "select" | "textarea" | "summary")
        || element.has("role")
}

fn is_heading(element: Element) -> bool {
    element.role() == "heading" || element.tag() == "title"
}

fn is_container(element: Element) -> bool {
    CONTAINERS.contains(&element.tag())
        || element.has("id")
        || element.has("data-testid")
        || element.has("role")
}

/// One element, with its accessible name and state.
fn line(element: Element) -> String {
    let is_leaf =
        matches!(element.tag(), "a" | "button" | "select" | "summary") || is_heading(element);
    let text = if is_leaf { element.text() } else { element.own_text() };
    let mut line = format!("{}{}", element.start_tag(), head(&text, 120));
    if is_control(element) {
        let name = element.name();
        if !name.is_empty() && name != text {
            line += &format!(" ({} named \"{}\")", element.role(), head(&name, 80));
        }
        // A query may hold a token.
        let link = element.attribute("href").and_then(|it| it.split('?').next());
        line.extend(link.map(|it| format!(" → {}", head(it, 80))));
    }
    let states = [
        (element.is_hidden(), " [hidden]"),
        (element.is_disabled(), " [disabled]"),
        (element.has("checked"), " [checked]"),
    ];
    let mut line = head(&line, LONGEST_LINE);
    line.extend(states.into_iter().filter_map(|(holds, label)| holds.then_some(label)));
    line
}

/// One element, with the containers that it is in.
pub fn located(element: Element) -> String {
    let containers = element.lineage().skip(1).filter(|&it| is_container(it)).take(3);
    containers.fold(line(element), |text, container| {
        format!("{text}, in {}", head(&container.start_tag(), 120))
    })
}

/// At most `room` bytes. `focus` are the elements that the failure is most likely about.
pub fn outline<'a>(
    elements: impl Iterator<Item = Element<'a>>,
    relevance: &Relevance,
    focus: &[Element],
    mut room: usize,
) -> String {
    let is_worth_a_line = |&it: &Element| {
        let is_code =
            matches!(it.tag(), "script" | "style" | "noscript" | "option" | "meta" | "link");
        let is_part_of_control = !is_control(it)
            && it.lineage().skip(1).any(|it| matches!(it.tag(), "a" | "button" | "svg"));
        focus.contains(&it)
            || (!is_code
                && !is_part_of_control
                && (is_control(it)
                    || is_container(it)
                    || is_heading(it)
                    || !it.own_text().is_empty()))
    };
    let elements: Vec<_> = elements.filter(is_worth_a_line).collect();
    let centres: Vec<_> =
        (0..elements.len()).filter(|&index| focus.contains(&elements[index])).collect();

    let mut alike = HashMap::new();
    let mut ranked: Vec<_> = (elements.iter().enumerate())
        .map(|(index, &element)| {
            let seen: &mut usize =
                alike.entry((element.tag(), element.attribute("class"))).or_default();
            *seen += 1;
            let distance = centres
                .iter()
                .map(|centre| centre.abs_diff(index))
                .min()
                .filter(|&it| it <= NEIGHBOURS);
            let is_in_dialog =
                element.lineage().any(|it| it.role().ends_with("dialog") || it.role() == "alert");
            let rank = match distance {
                Some(distance) => distance,
                None if element.is_hidden() => 60,
                None if is_in_dialog => 10,
                None if *seen > ALIKE_SHOWN * 4 => 50,
                None if relevance.of(element) > 0.0 => 20,
                None if *seen > ALIKE_SHOWN => 40,
                None if is_control(element) || is_heading(element) => 25,
                None => 30,
            };
            (rank, index)
        })
        .collect();
    ranked.sort_unstable();

    // Each kept line may need one more that says how much is left out before it.
    const OVERHEAD: usize = DEEPEST_INDENT + 24;
    let mut kept = Vec::new();
    for (_, index) in ranked {
        let text = line(elements[index]);
        let Some(left) = room.checked_sub(text.len() + OVERHEAD) else { break };
        room = left;
        kept.push((index, text));
    }
    kept.sort_unstable();

    let (mut lines, mut next) = (Vec::new(), 0);
    for (index, text) in kept {
        lines.extend((index > next).then(|| format!("[{} left out]", index - next)));
        let depth = elements[index].lineage().skip(1).filter(|&it| is_container(it)).count();
        lines.push(" ".repeat(depth.min(DEEPEST_INDENT)) + &text);
        next = index + 1;
    }
    lines.extend((elements.len() > next).then(|| format!("[{} left out]", elements.len() - next)));
    lines.join("\n")
}
