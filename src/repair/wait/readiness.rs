//! What a page shows when it is ready for a step, and does not show before.

use std::collections::{BTreeSet, HashSet};

use crate::{
    evidence::{Call, Evidence, TARGET, VALUE},
    matcher::Kind,
    page::{Element, Locator, Page, Step},
    repair::locator::for_element,
};

/// Writing a locator searches the page, so only so many elements of each kind are looked at.
const MAX_OF_A_KIND: usize = 8;

pub struct Sign {
    pub locator: Locator,
    pub state: State,
    /// Such as `button "Save" is enabled`.
    pub clause: String,
}

#[derive(PartialEq)]
pub enum State {
    Enabled,
    Filled,
    Visible,
    Hidden,
    Attached,
    Text(String),
}

fn shown(page: &Page) -> impl Iterator<Item = Element<'_>> {
    let is_telling = |it: &Element| {
        !it.own_text().is_empty()
            || Kind::of(*it).is_control()
            || matches!(it.role(), "progressbar" | "dialog" | "status" | "img")
    };
    page.elements().filter(|it| !it.is_hidden() && it.tag() != "option").filter(is_telling)
}

fn visible<'p>(page: &'p Page, locator: &Locator) -> Vec<Element<'p>> {
    page.find(locator).unwrap_or_default().into_iter().filter(|it| !it.is_hidden()).collect()
}

fn is_empty(field: Element) -> bool {
    field.attribute(VALUE).or(field.attribute("value")).is_none_or(str::is_empty)
}

/// Best first. Each is true of `ready`, and false of `unready`. `call` is the step.
pub fn signs(failure: &Evidence, call: &Call, unready: &Page, ready: &Page) -> Vec<Sign> {
    let summaries = |page| shown(page).map(Element::summary).collect::<HashSet<_>>();
    let (before, after) = (summaries(unready), summaries(ready));
    let sign = |element: Element, locator, state, words: &str| {
        Some(Sign { locator, state, clause: format!("{} {words}", element.summary()) })
    };
    let has_changed = |now: Element, was_unready: fn(Element) -> bool| {
        !was_unready(now)
            && shown(unready).any(|it| was_unready(it) && it.summary() == now.summary())
    };
    let enabled = shown(ready).filter(|&it| has_changed(it, |it| it.is_disabled()));
    let enabled = enabled
        .take(MAX_OF_A_KIND)
        .filter_map(|it| sign(it, for_element(failure, it)?, State::Enabled, "is enabled"));
    let filled =
        shown(ready).filter(|&it| Kind::of(it) == Kind::Field && has_changed(it, is_empty));
    let filled = filled
        .take(MAX_OF_A_KIND)
        .filter_map(|it| sign(it, for_element(failure, it)?, State::Filled, "has its value"));

    // What a page says of itself is likelier to be there on another day than a record is.
    let rank = |it: &Element| {
        !matches!(it.role(), "status" | "alert" | "heading" | "progressbar" | "dialog")
    };
    let mut appeared: Vec<_> = shown(ready).filter(|it| !before.contains(&it.summary())).collect();
    appeared.sort_by_key(rank);
    let (with_numbers, in_words): (Vec<_>, Vec<_>) =
        appeared.into_iter().partition(|it| it.text().contains(char::is_numeric));
    let appears = |element: Element| {
        let locator = for_element(failure, element)?;
        match visible(unready, &locator).is_empty() {
            true => sign(element, locator, State::Visible, "is shown"),
            false => sign(element, locator, State::Text(element.text()), "is shown")
                .filter(|_| !element.text().is_empty()),
        }
    };
    let mut gone: Vec<_> = shown(unready).filter(|it| !after.contains(&it.summary())).collect();
    gone.sort_by_key(rank);
    let gone = gone.into_iter().take(MAX_OF_A_KIND).filter_map(|element| {
        let locator = for_element(failure, element).filter(|it| visible(ready, it).is_empty())?;
        sign(element, locator, State::Hidden, "is gone")
    });

    // One of each kind is enough: a second would come with the same response.
    let kinds = [
        { enabled }.next(),
        { filled }.next(),
        in_words.into_iter().take(MAX_OF_A_KIND).find_map(appears),
        other_target(call, unready, ready),
        { gone }.next(),
        with_numbers.into_iter().take(MAX_OF_A_KIND).find_map(appears),
        new_marker(unready, ready),
    ];
    kinds.into_iter().flatten().collect()
}

/// For a step whose locator finds another element until the page is ready, as in a list that is sorted.
fn other_target(call: &Call, unready: &Page, ready: &Page) -> Option<Sign> {
    let [early, right] = [unready, ready].map(|page| page.elements().find(|it| it.has(TARGET)));
    let (early, right) = (early?.text(), right?.text());
    let locator = call.locator()?;
    let clause = format!("its element says \"{right}\"");
    (call.operates() && early != right && !right.is_empty()).then_some(Sign {
        locator,
        state: State::Text(right),
        clause,
    })
}

/// Selectors for the attributes by which a page tells its state. One with a number may be an id.
fn markers(page: &Page) -> BTreeSet<String> {
    let is_plain =
        |text: &str| text.chars().all(|it| it.is_ascii_alphabetic() || "-_".contains(it));
    let attributes = page.elements().flat_map(|it| it.attributes());
    let of_state = attributes.filter(|(name, value)| {
        (name.starts_with("data-") || name == "aria-busy") && is_plain(name) && is_plain(value)
    });
    of_state.map(|(name, value)| format!("[{name}=\"{value}\"]")).collect()
}

/// For a page that looks the same before it is ready, as it does before hydration.
fn new_marker(unready: &Page, ready: &Page) -> Option<Sign> {
    let (before, after) = (markers(unready), markers(ready));
    let css = |selector: &String| Locator(vec![Step::Css(selector.clone())]);
    let is_single = |page: &Page, selector: &String| page.find_one(&css(selector)).is_some();
    let gained = after.difference(&before).find(|it| is_single(ready, it));
    let gained = gained.map(|it| Sign {
        locator: css(it),
        state: State::Attached,
        clause: format!("the page has {it}"),
    });
    gained.or_else(|| {
        let lost = before.difference(&after).find(|it| is_single(unready, it))?;
        Some(Sign { locator: css(lost), state: State::Hidden, clause: format!("{lost} is gone") })
    })
}
