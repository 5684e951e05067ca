//! The locator's own conditions: a locator may ask for a state, a record or a container, and then
//! the same element is not enough. `li.completed` fails for a good reason when the item is not.

use std::collections::HashSet;

use crate::{
    matcher::{TEST_ID_ATTRIBUTES, words},
    page::{Css, Element, Locator, Step},
    text::regex,
};

/// What a call does with its element. The less it does, the more its locator has to say.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purpose {
    Operate,
    /// The call reads or checks a value, or a state.
    Read,
    /// The call only asks that the element be there, so the locator is the whole check.
    Presence,
}

/// `old` is what `locator` found on the old page, and `new` is a candidate on the new page.
pub fn meets_conditions(locator: &Locator, purpose: Purpose, old: Element, new: Element) -> bool {
    let has_attributes = locator.0.iter().flat_map(attributes_in).all(|(name, value)| {
        if name == "class" {
            purpose == Purpose::Operate || !has_lost_state_class(&value, purpose, old, new)
        } else {
            !has_other_data(&name, &value, new)
        }
    });
    has_attributes && !has_left_container(locator, purpose, old, new)
}

/// Whether `locator` spells out a value that `new` has in another form: a number in its words, or
/// the address of a link or picture that is only checked to be there. It may well be the same
/// element, but only a person can say that the new value is right.
pub fn has_other_value(locator: &Locator, purpose: Purpose, old: Element, new: Element) -> bool {
    let numbers = |text: &str| -> HashSet<String> {
        words::of_text(text).into_iter().filter(|it| words::is_number(it)).collect()
    };
    let [was, is] = [old, new].map(|it| numbers(&format!("{} {}", it.name(), it.text())));
    let has_other_number =
        !(&was - &is).is_disjoint(&numbers(&locator.to_string())) && !is.is_subset(&was);
    has_other_number
        || (purpose == Purpose::Presence && locator.0.iter().any(|it| has_other_address(it, new)))
}

fn has_other_address(step: &Step, new: Element) -> bool {
    let Step::Css(text) = step else { return false };
    let css = Css::parse(text).ok();
    let tests = css.iter().flat_map(Css::compounds).flatten().flat_map(|it| &it.attribute_tests);
    tests.filter(|(name, _)| name == "href" || name == "src").any(|(_, range)| {
        let passing = new.page().find(&Locator(vec![Step::Css(text[range.clone()].to_owned())]));
        passing.is_ok_and(|all| !all.iter().any(|it| it.contains(new)))
    })
}

/// Returns the classes and the attribute values that a step asks for.
fn attributes_in(step: &Step) -> Vec<(String, String)> {
    match step {
        Step::Css(text) => {
            let css = Css::parse(text).ok();
            let hooks = css.iter().flat_map(Css::compounds).flatten().flat_map(|it| &it.hooks);
            hooks.map(|it| (it.attribute.clone(), it.value.clone())).collect()
        }
        Step::XPath(text) => {
            let found = regex!(r#"@([\w-]+)\s*[=,]\s*['"]([^'"\s]+)['"]"#).captures_iter(text);
            found.map(|it| (it[1].to_owned(), it[2].to_owned())).collect()
        }
        Step::Chain(inner) => inner.0.iter().flat_map(attributes_in).collect(),
        _ => Vec::new(),
    }
}

/// An attribute such as `data-order` or `aria-selected` holds data, where an id only names.
fn has_other_data(name: &str, value: &str, new: Element) -> bool {
    let is_data =
        regex!(r"^(data-|aria-(busy|checked|current|expanded|invalid|pressed|selected)$)")
            .is_match(name)
            && !name.contains("test")
            && !TEST_ID_ATTRIBUTES.contains(&name);
    let now: Vec<_> = new.surroundings().filter_map(|it| it.attribute(name)).collect();
    is_data
        && !now.is_empty()
        && now.iter().all(|it| words::of_identifier(it) != words::of_identifier(value))
}

fn classes(element: Element<'_>) -> impl Iterator<Item = &str> {
    element.attribute("class").unwrap_or("").split_whitespace()
}

/// A class was a state when it went and the rest of the element's markup stayed as it was.
fn has_lost_state_class(class: &str, purpose: Purpose, old: Element, new: Element) -> bool {
    let has_class = |element: Element| classes(element).any(|it| it == class);
    if !has_class(old) || new.surroundings().any(has_class) || words::is_generated(class) {
        return false;
    }
    let is_peer = |it: Element| it.tag() == new.tag() && it.parent() == new.parent();
    if new.page().elements().any(|it| is_peer(it) && has_class(it)) {
        return true;
    }
    let (kept, gained): (Vec<_>, Vec<_>) =
        classes(new).partition(|it| classes(old).any(|own| own == *it));
    let last_word = words::of_identifier(class).pop();
    let is_respelled = gained
        .iter()
        .any(|it| words::of_identifier(it).into_iter().any(|it| Some(it) == last_word));
    let mut names = TEST_ID_ATTRIBUTES.iter().chain(&["id", "role"]);
    let is_recoded = old.tag() != new.tag()
        || names.any(|it| old.attribute(it) != new.attribute(it))
        || (kept.is_empty() && !gained.is_empty());
    purpose == Purpose::Presence && !is_respelled && !is_recoded
}

/// A control may be moved by a redesign. But a record that has moved to a container of the same
/// sort, such as the next column of a board, has changed its state.
fn has_left_container(locator: &Locator, purpose: Purpose, old: Element, new: Element) -> bool {
    let is_record = |it: Element| matches!(it.role(), "listitem" | "row" | "article");
    let steps = &locator.0;
    (1..steps.len()).filter(|&it| steps[it].searches()).any(|end| {
        let picks_by_text =
            steps[..end].iter().any(|it| matches!(it, Step::HasText { .. } | Step::Has { .. }));
        if purpose == Purpose::Operate && !picks_by_text && !old.lineage().take(4).any(is_record) {
            return false;
        }
        let containers = new.page().find(&Locator(steps[..end].to_vec())).unwrap_or_default();
        let is_peer = |own: Element, asked: Element| {
            (own.tag(), own.role()) == (asked.tag(), asked.role())
                && !own.contains(asked)
                && (!own.role().is_empty() || own.parent() == asked.parent())
        };
        !containers.iter().any(|it| it.contains(new))
            && new.lineage().skip(1).any(|own| containers.iter().any(|&it| is_peer(own, it)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matcher::invariants::examples::with_marked;

    fn holds(selector: &str, old: &str, new: &str) -> bool {
        let locator = Locator::from_selector(selector).unwrap();
        with_marked(old, new, |old, new| meets_conditions(&locator, Purpose::Presence, old, new))
    }

    #[test]
    fn a_state_a_record_or_a_container_must_still_be_true() {
        #[rustfmt::skip]
        let cases = [
            ("li.erledigt", "<li class=erledigt it>Milch", "<li it>Milch"),
            (".dot.green", "<i class='dot green' it></i>", "<i class='dot red' it></i>"),
            ("//li[@class='active']", "<li class=active it>A<li>B", "<li it>A<li class=active>B"),
            ("[data-order='41'] a", "<li data-order=41><a it>Refund</a>", "<li data-order=77><a it>Refund</a>"),
            ("#b >> p", "<div id=a></div><div id=b><p it>Fix</div>", "<div id=a><p it>Fix</div><div id=b></div>"),
        ];
        for (selector, old, new) in cases {
            assert!(!holds(selector, old, new), "{selector}");
        }
    }

    #[test]
    fn a_value_that_the_locator_spells_out_must_be_the_same() {
        use Purpose::{Operate, Presence};
        #[rustfmt::skip]
        let cases = [
            ("text=64,00 € zahlen", Operate, "<button it>64,00 € zahlen", "<button it>80,00 € zahlen", true),
            ("text=64,00 € zahlen", Operate, "<button it>64,00 € zahlen", "<button it>Kaufen", false),
            ("text=zahlen", Operate, "<button it>64,00 € zahlen", "<button it>Kaufen: 80,00 €", false),
            ("a[href$='.pdf']", Presence, "<a href=/1.pdf it>A", "<a href=/undefined it>A", true),
            ("img[ src *= logo ]", Presence, "<img src=/logo.svg it>", "<img src=/none.svg it>", true),
            ("a.file[href$='.pdf']", Presence, "<a class=file href=/1.pdf it>A", "<a href=/2.pdf it>A", false),
            ("a[href='/old']", Operate, "<a href=/old it>A", "<a href=/new it>A", false),
        ];
        for (selector, purpose, old, new, expected) in cases {
            let locator = Locator::from_selector(selector).unwrap();
            let found =
                with_marked(old, new, |old, new| has_other_value(&locator, purpose, old, new));
            assert_eq!(found, expected, "{selector} on {new}");
        }
    }

    #[test]
    fn new_markup_is_no_new_state() {
        #[rustfmt::skip]
        let cases = [
            (".toast", "<p class=toast it>Saved", "<p class=snackbar it>Saved"),
            (".total", "<p class='big total' it>9", "<p class='big cart__total' it>9"),
            (".total", "<p class=total it>9", "<p data-testid=sum it>9"),
            ("form >> p", "<form><p it>Saved</p></form>", "<form></form><div><p it>Saved</div>"),
        ];
        for (selector, old, new) in cases {
            assert!(holds(selector, old, new), "{selector} on {new}");
        }
    }
}
