//! The words by which a user knows what an element is for: its label, and the title above it.
//!
//! Where a step has no effect to compare, they are all that tells a field from another in its place.

use super::facts::Renames;
use crate::{
    matcher::{Kind, TEST_ID_ATTRIBUTES, words},
    page::{Element, Page, Visit},
};

/// Returns the words of a text, without its numbers.
pub fn words_in(text: &str) -> Vec<String> {
    words::of_text(text).into_iter().filter(|it| it.starts_with(char::is_alphabetic)).collect()
}

fn has_words(text: &str) -> bool {
    text.contains(char::is_alphabetic)
}

pub fn are_unrelated(old: &str, new: &str, renames: &Renames) -> bool {
    let new_words = words_in(new);
    renames.apply(old) != renames.apply(new)
        && !words_in(old).iter().any(|it| new_words.contains(it))
}

/// Whether the label or the title of `old` has left the page, and `new` has one that is new to it.
pub fn is_replaced(old: Element, new: Element, renames: &Renames) -> bool {
    let shows = |page: &Page, text: &str| {
        page.elements().any(|it| {
            (it.own_text() == text || it.attribute("aria-label") == Some(text)) && !it.is_hidden()
        })
    };
    [label, title].into_iter().filter_map(|read| read(old).zip(read(new))).any(|(was, is)| {
        are_unrelated(&was, &is, renames) && !shows(new.page(), &was) && !shows(old.page(), &is)
    })
}

/// A control is labelled by its name. One without a name, or a bare number, is labelled by the head
/// of its column or the text before it. Any other text speaks for itself, and may be data.
fn label(element: Element) -> Option<String> {
    let is_control = Kind::of(element).is_control();
    let own = if is_control { element.name() } else { element.text() };
    if has_words(&own) {
        return is_control.then_some(own);
    }
    let needs_label = is_control || own.contains(char::is_numeric);
    needs_label.then(|| column_head(element).or_else(|| text_before(element)))?
}

fn column_head(element: Element) -> Option<String> {
    let cell = element.lineage().find(|it| matches!(it.role(), "cell" | "gridcell"))?;
    let column = cell.parent()?.children().position(|it| it == cell)?;
    let table = cell.lineage().find(|it| matches!(it.role(), "table" | "grid" | "treegrid"))?;
    let heads = table.descendants().find(|it| it.role() == "columnheader")?.parent()?;
    Some(heads.children().nth(column)?.text()).filter(|it| has_words(it))
}

pub fn text_before(element: Element) -> Option<String> {
    let (mut open, mut last, mut is_reached) = (Vec::new(), None, false);
    element.page().walk(&mut |visit| match visit {
        Visit::Enter(it) => {
            is_reached |= it == element;
            open.push(it);
        }
        Visit::Leave => drop(open.pop()),
        Visit::Text(text) => {
            if !is_reached && has_words(text) && open.last().is_some_and(|it| !it.is_hidden()) {
                last = Some(text);
            }
        }
    });
    last.map(crate::text::collapse)
}

/// Returns the name of the closest labelled container, or the heading before the element if that is
/// closer.
pub fn title(element: Element) -> Option<String> {
    let earlier = element.page().elements().take_while(|it| it.precedes(element));
    let heading = earlier.filter(|it| it.role() == "heading" && !it.is_hidden()).last();
    let title = element.lineage().skip(1).find_map(|container| {
        let is_labelled = container.has("aria-label") || container.has("aria-labelledby");
        match heading.filter(|&it| container.contains(it)) {
            Some(heading) => Some(heading.text()),
            None => is_labelled.then(|| container.name()),
        }
    });
    title.filter(|it| has_words(it))
}

/// Whether `new` has the best identifier that `old` had to itself. One that other elements share
/// apart from a number, such as `option-2`, only says where an element stands.
pub fn keeps_identifier(old: Element, new: Element) -> bool {
    let is_own = |element: Element, name: &str| {
        let stem = |it: Element| Some(it.attribute(name)?.replace(char::is_numeric, ""));
        let own = stem(element);
        element.attribute(name).is_some_and(|it| !words::is_counter(it))
            && element.page().elements().all(|it| it == element || stem(it) != own)
    };
    let mut names = TEST_ID_ATTRIBUTES.iter().chain(&["id", "name", "href"]);
    names
        .find(|name| is_own(old, name))
        .is_some_and(|name| old.attribute(name) == new.attribute(name) && is_own(new, name))
}
