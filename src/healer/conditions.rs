//! A locator does more than name an element. It may ask for a state, a record or a place, and then
//! the same element is not enough: `li.completed` fails for a good reason when the item is not.

use super::{
    Declined, Problem, Rewrite,
    fit::{self, Kind},
    renamed::TEST_ID_ATTRIBUTES,
    surroundings::is_peripheral,
    words::{self, Words},
};
use crate::{
    page::{Css, Element, Locator, Step, TextMatch},
    text::regex,
};

/// An attribute and a value that the locator asks for. A class is one of the attribute's values.
struct Demand {
    attribute: String,
    value: String,
    /// The value may be a part of the attribute.
    is_loose: bool,
}

impl Demand {
    fn all_in(step: &Step) -> Vec<Self> {
        let exact = |attribute: &str, value: &str| Self {
            attribute: attribute.to_owned(),
            value: value.to_owned(),
            is_loose: false,
        };
        let loose = |pattern: &regex::Regex, text: &str| -> Vec<_> {
            let found = pattern.captures_iter(text);
            found.map(|it| Self { is_loose: true, ..exact(&it[1], it[2].trim()) }).collect()
        };
        match step {
            Step::TestId { attribute, value: TextMatch::Exact(it) } => vec![exact(attribute, it)],
            Step::Css(text) => {
                let css = Css::parse(text).ok();
                let hooks = css.iter().flat_map(Css::compounds).flatten().flat_map(|it| &it.hooks);
                let mut all = loose(regex!(r#"\[([\w-]+)[*^$~|]=['"]?([^'"\]]+)"#), text);
                all.extend(hooks.map(|it| exact(&it.attribute, &it.value)));
                all
            }
            Step::XPath(text) => loose(regex!(r#"@([\w-]+)\s*[=,]\s*['"]([^'"]+)"#), text),
            Step::Chain(inner) => inner.0.iter().flat_map(Self::all_in).collect(),
            _ => Vec::new(),
        }
    }

    fn is_met_by(&self, element: Element) -> bool {
        element.attribute(&self.attribute).is_some_and(|own| match self.attribute.as_str() {
            _ if self.is_loose => own.contains(&self.value),
            "class" => own.split_whitespace().any(|it| it == self.value),
            _ => own == self.value,
        })
    }

    /// Whether it only says which element is meant.
    fn is_name(&self) -> bool {
        let name = self.attribute.as_str();
        ["id", "class", "name", "for", "role", "type"].contains(&name)
            || TEST_ID_ATTRIBUTES.contains(&name)
            || name.contains("test")
    }

    fn is_data(&self) -> bool {
        let name = self.attribute.as_str();
        (name.starts_with("data-") && !self.is_name())
            || (name.starts_with("aria-") && !name.contains("label"))
            || name == "value"
    }
}

fn classes(element: Element<'_>) -> impl Iterator<Item = &str> {
    element.attribute("class").unwrap_or("").split_whitespace()
}

fn naming_words(element: Element) -> Words {
    let names = ["id", "class", "name", "role"].iter().chain(TEST_ID_ATTRIBUTES);
    let mut all: Words = names.filter_map(|it| element.attribute(it)).flat_map(words::of).collect();
    all.extend(words::of(&element.name()));
    all
}

/// Whether `lost` said how the element was, where its other classes say what it is.
fn was_modifier(lost: &str, old: Element, new: Element) -> bool {
    let (was, is) = (words::purpose(lost, Kind::of(old)), naming_words(new));
    let is_restyled = !classes(old).any(|it| classes(new).any(|own| own == it))
        && (old.tag() != new.tag() || is.iter().any(|it| !naming_words(old).contains(it)))
        && !classes(new).any(|it| was.len() > 1 && words::of(it).first() == was.first());
    !is_restyled && was.last().is_some_and(|it| !is.contains(it))
}

/// `old` is what the locator hit in the baseline, and `new` is that element now.
pub(super) fn check(problem: &Problem, old: Element, new: Element) -> Result<(), Declined> {
    let (steps, is_check) = (&problem.locator.0, !fit::operates(problem.action));
    let around: Vec<_> = new.surroundings().collect();
    // A control may be moved by a redesign. A record moves to another list when its state changes.
    let is_record =
        old.lineage().take(4).any(|it| matches!(it.role(), "listitem" | "row" | "article"))
            && !is_peripheral(old);
    let must_stay = is_check || is_record;
    let demands = steps.iter().flat_map(Demand::all_in);
    for demand in demands.filter(|demand| !around.iter().any(|&it| demand.is_met_by(it))) {
        let value = words::of(&demand.value);
        let said: Words = around.iter().flat_map(|&it| naming_words(it)).collect();
        let has_other_data = (demand.is_data() || (is_check && !demand.is_name())) && {
            let mut now = around.iter().filter_map(|it| it.attribute(&demand.attribute));
            now.next().is_some_and(|it| !words::same(&words::of(it), &value))
        };
        let names_state = demand.attribute == "class" || demand.is_data();
        let lacks_state = (names_state || is_check)
            && value.iter().any(|it| words::is_state(it) && !said.contains(it));
        let is_elsewhere = || problem.page.elements().any(|it| demand.is_met_by(it));
        let lacks_modifier = || {
            demand.attribute == "class"
                && demand.is_met_by(old)
                && was_modifier(&demand.value, old, new)
        };
        if has_other_data
            || lacks_state
            || ((is_check || (is_record && !demand.is_met_by(old))) && is_elsewhere())
            || (is_check && lacks_modifier())
        {
            let asked = Css::hook_text(&demand.attribute, &demand.value, '"');
            return Err(format!("the locator asks for {asked}, which is no longer true of it"));
        }
    }
    let containers = (1..steps.len())
        .filter(|&it| steps[it].searches() && (must_stay || steps[..it].iter().any(has_text)));
    for container in containers.map(|it| Locator(steps[..it].to_vec())) {
        let found = problem.page.find(&container).unwrap_or_default();
        if !found.is_empty() && !found.iter().any(|it| around.contains(it)) {
            return Err(format!("the script looks for it in {container}, which it has left"));
        }
    }
    Ok(())
}

/// Whether the new locator still asks for every state that the old one spells out.
pub(super) fn are_kept(problem: &Problem, rewrite: &Rewrite) -> bool {
    let state = regex!(
        r"\b(checked|disabled|expanded|pressed|selected): \w+|:(checked|disabled|enabled|empty|focus|not\([^)]*\))|\[(aria-(busy|checked|current|disabled|expanded|invalid|pressed|selected)[^\]]*|checked|disabled|open|readonly|selected)\]"
    );
    let (old, new) = (problem.locator.to_string(), rewrite.applied_to(problem.locator).to_string());
    state.find_iter(&old).all(|it| new.contains(it.as_str()))
}

fn has_text(step: &Step) -> bool {
    match step {
        Step::HasText { wanted, .. } | Step::Has { wanted, .. } => *wanted,
        Step::Role { name, .. } => name.is_some(),
        Step::Css(css) => css.contains(":has") || css.contains("[data-"),
        _ => false,
    }
}

/// What the failure shows of the app, whichever element is meant. `found` is what the locator matches now.
pub(super) fn check_app(
    problem: &Problem,
    target: Element,
    found: &[Element],
) -> Result<(), Declined> {
    let (name, printed) = (target.name(), problem.locator.to_string());
    let goes_by_text = problem.locator.0.last().is_some_and(|it| {
        has_text(it) || matches!(it, Step::Text(_) | Step::Label(_) | Step::Attribute { .. })
    });
    if goes_by_text && words::is_unrendered(&name) && !printed.contains(&name) {
        return Err(format!(
            "the element that fits is called \"{name}\", which looks like a fault of the app"
        ));
    }
    let is_twin = |other: &Element| {
        let shape =
            |element: Element| element.lineage().map(|it| it.tag().to_owned()).collect::<Vec<_>>();
        *other != target && other.text() == target.text() && shape(*other) == shape(target)
    };
    if !fit::operates(problem.action) && found.iter().any(is_twin) {
        return Err(
            "what the script checks is now there twice, which may be a fault of the app".into()
        );
    }
    Ok(())
}

/// Whether the locator's own text picks the row or card that `element` is in, and no other.
pub(super) fn picks_record(problem: &Problem, rewrite: &Rewrite, element: Element) -> bool {
    let steps = rewrite.applied_to(problem.locator).0;
    let last = steps.iter().rposition(Step::searches).unwrap_or(0);
    steps[..last].iter().any(|it| has_text(it) && problem.locator.0.contains(it))
        && problem
            .page
            .find_one(&Locator(steps[..last].to_vec()))
            .is_some_and(|it| it.contains(element))
}
