//! What a page shows, as facts that can be counted and compared across releases of an app.

use std::collections::HashMap;

use crate::{
    evidence::VALUE,
    page::{Element, Page},
};

/// What has these roles comes and goes by itself, so its going says nothing about a step.
const PASSING_ROLES: &[&str] = &["alert", "status", "log", "marquee", "timer", "progressbar"];
/// These roles say nothing about the structure of a page.
const PLAIN_ROLES: &[&str] =
    &["", "generic", "none", "presentation", "paragraph", "img", "progressbar"];
const STATES: &[&str] = &["checked", "selected", "pressed", "expanded", "current", "sort"];

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Fact {
    /// There is an element with this role.
    Role(String),
    /// This text can be read. It is in lower case.
    Text(String),
    /// The control with this name is in this state, or has the value with this digest.
    State { name: String, state: String },
}

#[derive(Default)]
pub struct Facts {
    counts: HashMap<Fact, Entry>,
    /// The texts in the order of the page.
    pub texts: Vec<Fact>,
}

struct Entry {
    count: usize,
    /// As a person would read it.
    shown: String,
    comes_and_goes: bool,
}

/// The names that an edit follows, each as it was and as it is. Both are read as the same mark, in
/// both runs, so that a heading which repeats the name of its tab is no difference.
#[derive(Default)]
pub struct Renames(Vec<(String, String)>);

impl Renames {
    pub fn add(&mut self, old: &str, new: &str) {
        let mark = format!("\0{}\0", "\u{1}".repeat(self.0.len()));
        let names = [old, new].into_iter().filter(|name| !name.is_empty());
        self.0.extend(names.map(|name| (name.to_lowercase(), mark.clone())));
        self.0.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
    }

    pub fn apply(&self, text: &str) -> String {
        self.0.iter().fold(text.to_lowercase(), |text, (name, mark)| text.replace(name, mark))
    }
}

impl Facts {
    pub fn of_page(page: &Page, renames: &Renames) -> Self {
        Self::of(page.elements(), renames)
    }

    pub fn of<'p>(elements: impl Iterator<Item = Element<'p>>, renames: &Renames) -> Self {
        let mut facts = Self::default();
        for element in elements.filter(|it| !it.is_hidden()) {
            // A tooltip follows the pointer, and an option of a closed list is not shown.
            if element.lineage().any(is_tooltip) || element.tag() == "option" {
                continue;
            }
            let role = element.role();
            if !PLAIN_ROLES.contains(&role) {
                facts.add(Fact::Role(role.to_owned()), format!("a {role}"), element);
            }
            let text = own_words(element);
            if !text.is_empty() {
                let fact = Fact::Text(renames.apply(&text));
                facts.texts.push(fact.clone());
                facts.add(fact, format!("\"{text}\""), element);
            }
            for (state, shown) in states_of(element) {
                let fact = Fact::State { name: renames.apply(&element.name()), state };
                facts.add(fact, format!("{} {shown}", element.summary()), element);
            }
        }
        facts
    }

    fn add(&mut self, fact: Fact, shown: String, element: Element) {
        let entry = self.counts.entry(fact).or_insert_with(|| {
            let is_passing =
                |it: Element| PASSING_ROLES.contains(&it.role()) || it.has("aria-live");
            Entry { count: 0, shown, comes_and_goes: element.lineage().any(is_passing) }
        });
        entry.count += 1;
    }

    pub fn count(&self, fact: &Fact) -> usize {
        self.counts.get(fact).map_or(0, |entry| entry.count)
    }

    pub fn shown(&self, fact: &Fact) -> String {
        self.counts.get(fact).map(|entry| entry.shown.clone()).unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Fact> {
        self.counts.keys()
    }

    /// What `after` has more of, in a fixed order.
    pub fn appeared_in<'a>(&self, after: &'a Self) -> Vec<&'a Fact> {
        let mut facts: Vec<_> =
            after.iter().filter(|it| after.count(it) > self.count(it)).collect();
        facts.sort();
        facts
    }

    /// What `after` has less of, apart from what goes by itself.
    pub fn vanished_in(&self, after: &Self) -> Vec<&Fact> {
        let mut facts = after.appeared_in(self);
        facts.retain(|it| !self.counts[it].comes_and_goes);
        facts
    }
}

impl Fact {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Whether both are about one state of one control, and give it different values.
    pub fn is_other_value_for(&self, other: &Self) -> bool {
        let (Self::State { name, state }, Self::State { name: other_name, state: other_state }) =
            (self, other)
        else {
            return false;
        };
        name == other_name
            && state != other_state
            && state.split('=').next() == other_state.split('=').next()
    }

    pub fn is_role(&self) -> bool {
        matches!(self, Self::Role(_))
    }
}

/// An icon says what its label says.
fn own_words(element: Element) -> String {
    let label = element.attribute("aria-label").or(element.attribute("alt"));
    match label {
        Some(label) if element.text().is_empty() => label.trim().to_owned(),
        _ => element.own_text(),
    }
}

/// Each state as it is compared, and as a person reads it.
fn states_of(element: Element) -> Vec<(String, String)> {
    let mut states = Vec::new();
    for name in STATES {
        let aria = element.attribute(&format!("aria-{name}"));
        let value = if element.has(name) { Some("true") } else { aria };
        if let Some(value) = value.filter(|it| !matches!(*it, "" | "false" | "none")) {
            let shown =
                if value == "true" { (*name).to_owned() } else { format!("{name} {value}") };
            states.push((format!("{name}={value}"), shown));
        }
    }
    if element.tag() == "select" {
        let chosen = element.descendants().filter(|it| it.has("selected"));
        states.extend(
            chosen.map(|it| (format!("value={}", it.text()), format!("at \"{}\"", it.text()))),
        );
    } else if let Some(digest) =
        element.attribute(VALUE).filter(|_| !matches!(element.role(), "checkbox" | "radio"))
    {
        states.push((format!("value={digest}"), "with its value".to_owned()));
    }
    states
}

/// Some libraries give that role to a popover that asks something, too.
fn is_tooltip(element: Element) -> bool {
    element.attribute("role") == Some("tooltip")
        && element.descendants().all(|it| it.role() != "button")
}
