//! A page as the matcher sees it: a profile of each element, in document order.

use std::{collections::HashMap, ops::Range};

use super::{Kind, TEST_ID_ATTRIBUTES, words};
use crate::page::{Element, Page, Visit};

/// This many words on each side of an element are its neighbourhood.
const NEARBY_WORDS: usize = 8;
/// Words that start with this many equal characters may be forms of one word.
const STEM_LENGTH: usize = 4;

/// The hash of a value. It is 0 for a value that the element does not have.
pub type Key = u64;

pub fn key(text: &str) -> Key {
    text.bytes()
        .fold(0, |hash, byte| (hash ^ Key::from(byte) ^ 0x100).wrapping_mul(0x100_0000_01b3))
}

#[derive(Debug, Clone, Copy)]
pub struct Word {
    pub key: Key,
    pub stem: Key,
    pub is_number: bool,
    /// A word weighs more the rarer it is on the new page.
    pub weight: f32,
}

impl Word {
    fn new(text: &str) -> Self {
        let stem = text.char_indices().nth(STEM_LENGTH).map_or(text, |(end, _)| &text[..end]);
        Self { key: key(text), stem: key(stem), is_number: words::is_number(text), weight: 1.0 }
    }
}

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

#[derive(Debug, Clone, Default)]
pub struct Profile {
    pub parent: Option<usize>,
    pub tag: Key,
    /// Its place among the siblings with its tag, from 1.
    pub position: usize,
    pub role: Key,
    pub kind: Kind,
    /// Its id, test id and field name.
    pub ids: [Key; 3],
    /// What identifies it as a container: its id, test id or label.
    pub anchor: Key,
    pub address: Key,
    /// These are ranges of `Profiles::text`.
    pub text: Range<usize>,
    pub nearby: [Range<usize>; 2],
    /// These are ranges of `Profiles::markup`.
    pub label: Range<usize>,
    pub id_words: Range<usize>,
    pub class_words: Range<usize>,
    pub address_words: Range<usize>,
}

/// What a profile is made from.
#[derive(Default)]
pub struct Properties<'a> {
    pub tag: &'a str,
    pub role: &'a str,
    pub kind: Kind,
    pub id: &'a str,
    pub test_id: &'a str,
    pub name: &'a str,
    pub class: &'a str,
    pub href: &'a str,
    /// What names the element apart from its text: a label, a placeholder, an `alt` or a title.
    pub label: &'a str,
}

#[derive(Default)]
pub struct Profiles {
    pub all: Vec<Profile>,
    /// The words that the page shows, in reading order.
    text: Vec<Word>,
    /// The words of attributes.
    markup: Vec<Word>,
}

impl Profiles {
    /// Also returns the page's elements, in the order of their profiles.
    pub fn of_page(page: &Page) -> (Self, Vec<Element<'_>>) {
        let (mut profiles, mut elements) = (Self::default(), Vec::new());
        let (mut open, mut counts) = (Vec::new(), HashMap::new());
        page.walk(&mut |visit| match visit {
            Visit::Text(text) => drop(profiles.add_text(text)),
            Visit::Enter(element) => {
                let mut profile = profiles.describe_element(element);
                profile.parent = open.last().copied();
                let count = counts.entry((profile.parent, profile.tag)).or_insert(0);
                *count += 1;
                profile.position = *count;
                profile.text.start = profiles.text.len();
                open.push(profiles.all.len());
                profiles.all.push(profile);
                elements.push(element);
            }
            Visit::Leave => {
                if let Some(index) = open.pop() {
                    profiles.all[index].text.end = profiles.text.len();
                }
            }
        });
        for profile in &mut profiles.all {
            let Range { start, end } = profile.text;
            let last = (end + NEARBY_WORDS).min(profiles.text.len());
            profile.nearby = [start.saturating_sub(NEARBY_WORDS)..start, end..last];
        }
        (profiles, elements)
    }

    pub fn add_text(&mut self, text: &str) -> Range<usize> {
        let start = self.text.len();
        words::each_in_text(text, |word| self.text.push(Word::new(word)));
        start..self.text.len()
    }

    fn add_identifiers<'a>(&mut self, all: impl IntoIterator<Item = &'a str>) -> Range<usize> {
        let start = self.markup.len();
        for identifier in all {
            words::each_in_identifier(identifier, |word| self.markup.push(Word::new(word)));
        }
        start..self.markup.len()
    }

    /// Returns a profile that has no place and no text yet.
    pub fn describe(&mut self, properties: &Properties) -> Profile {
        let Properties { tag, role, kind, id, test_id, name, class, href, label } = *properties;
        let label_start = self.markup.len();
        words::each_in_text(label, |word| self.markup.push(Word::new(word)));
        let classes = class.split_whitespace().map(|it| words::module_stem(it).unwrap_or(it));
        let address = address_of(href);
        Profile {
            tag: key(tag),
            role: key(role),
            kind,
            ids: [id, test_id, name].map(key),
            anchor: [id, test_id, label].into_iter().find(|it| !it.is_empty()).map_or(0, key),
            address: key(address),
            label: label_start..self.markup.len(),
            id_words: self.add_identifiers([id, test_id, name]),
            class_words: self.add_identifiers(classes),
            address_words: self.add_identifiers(parts_of(address)),
            ..Profile::default()
        }
    }

    fn describe_element(&mut self, element: Element) -> Profile {
        let attribute = |name| element.attribute(name).unwrap_or("");
        let kind = Kind::of(element);
        let has_label = element.tag() == "input"
            || (kind.is_control() && (kind.is_input() || element.children().next().is_some()))
            || ["aria-label", "aria-labelledby", "alt", "title"].iter().any(|it| element.has(it));
        let mut label = if has_label { element.name() } else { String::new() };
        // Radio buttons share a name, and the value tells which one it is.
        let name = match element.attribute("value") {
            Some(value) if kind == Kind::Toggle && element.has("name") => {
                format!("{}={value}", attribute("name"))
            }
            _ => attribute("name").to_owned(),
        };
        // An icon is a part of a control's looks, and is all the name that some controls have.
        let icon = if kind.is_control() { icon_of(element) } else { String::new() };
        let class = format!("{} {icon}", attribute("class"));
        if label.is_empty() && !icon.is_empty() {
            label = words::of_identifier(&icon).join(" ");
        }
        let id = attribute("id");
        let href = ["href", "formaction", "action", "src"].map(|it| element.attribute(it));
        self.describe(&Properties {
            tag: element.tag(),
            role: element.role(),
            kind,
            id: if id.is_empty() || words::is_counter(id) { "" } else { id },
            test_id: TEST_ID_ATTRIBUTES.iter().find_map(|it| element.attribute(it)).unwrap_or(""),
            name: if name.is_empty() || words::is_counter(&name) { "" } else { &name },
            class: &class,
            href: href.into_iter().flatten().next().unwrap_or(""),
            label: &label,
        })
    }

    pub fn at(&self, index: usize) -> Entry<'_> {
        Entry { page: self, index }
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        (0..self.all.len()).map(|index| self.at(index))
    }

    /// Weighs the words of both pages by how rare they are on the new one, where they have to tell
    /// the candidates apart.
    pub(super) fn weigh_words(old: &mut Self, new: &mut Self) {
        let mut counts = HashMap::<Key, f32>::new();
        for word in new.text.iter().chain(&new.markup) {
            *counts.entry(word.key).or_default() += 1.0;
        }
        counts.values_mut().for_each(|it| *it = it.powf(-0.4));
        let lists = [&mut old.text, &mut old.markup, &mut new.text, &mut new.markup];
        for word in lists.into_iter().flatten() {
            word.weight = counts.get(&word.key).copied().unwrap_or(1.0);
        }
    }
}

/// Returns what the markup calls the icons in a control.
fn icon_of(control: Element) -> String {
    let icons = control.descendants().take(4).filter(|it| matches!(it.tag(), "svg" | "i"));
    let names = icons.filter_map(|icon| {
        ["data-testid", "data-icon", "class"].iter().find_map(|it| icon.attribute(it))
    });
    names.collect::<Vec<_>>().join(" ")
}

/// Leaves out the scheme, and the address that an archive or a redirector puts in front.
fn address_of(href: &str) -> &str {
    if href.ends_with('#') || href.starts_with("javascript:") || href.starts_with("data:") {
        return "";
    }
    let path = href.split('?').next().unwrap_or("");
    let address = href[path.rfind("://").map_or(0, |it| it + 3)..].trim_start_matches("www.");
    if address.len() > 1 { address.trim_end_matches('/') } else { address }
}

/// Leaves out the parts that look like tokens, which differ from visit to visit.
fn parts_of(address: &str) -> impl Iterator<Item = &str> {
    let is_token = |part: &str| {
        let is_mixed = part.contains(char::is_numeric) && part.contains(char::is_alphabetic);
        is_mixed || part.chars().filter(|it| it.is_uppercase()).count() > 3
    };
    address.split(|it: char| !it.is_alphanumeric()).filter(move |it| !is_token(it))
}

/// One element of a profiled page.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub page: &'a Profiles,
    pub index: usize,
}

impl<'a> Entry<'a> {
    pub fn profile(self) -> &'a Profile {
        &self.page.all[self.index]
    }

    pub fn text(self) -> &'a [Word] {
        self.text_in(&self.profile().text)
    }

    pub fn text_in(self, range: &Range<usize>) -> &'a [Word] {
        &self.page.text[range.clone()]
    }

    /// Returns its label and its text, as far as it has them.
    pub fn names(self) -> impl Iterator<Item = &'a [Word]> {
        let label = &self.page.markup[self.profile().label.clone()];
        [label, self.text()].into_iter().filter(|it| !it.is_empty())
    }

    pub fn id_words(self) -> &'a [Word] {
        &self.page.markup[self.profile().id_words.clone()]
    }

    pub fn class_words(self) -> &'a [Word] {
        &self.page.markup[self.profile().class_words.clone()]
    }

    pub fn address_words(self) -> &'a [Word] {
        &self.page.markup[self.profile().address_words.clone()]
    }

    pub fn has_name_of(self, other: Self) -> bool {
        self.names().any(|own| other.names().any(|theirs| own == theirs))
    }

    /// An id that has become a test id, or the reverse, still counts.
    pub fn has_id_of(self, other: Self) -> bool {
        self.profile().ids.iter().any(|id| *id != 0 && other.profile().ids.contains(id))
    }

    /// Returns the element itself, and then its ancestors.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |it| Some(it.page.at(it.profile().parent?)))
    }

    /// Returns the element itself, and then its descendants.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        let later = (self.index + 1..self.page.all.len()).map(move |it| self.page.at(it));
        let inside = later.take_while(move |it| it.profile().parent >= Some(self.index));
        std::iter::once(self).chain(inside)
    }

    pub fn is_nested_with(self, other: Self) -> bool {
        self.lineage().any(|it| it.index == other.index)
            || other.lineage().any(|it| it.index == self.index)
    }
}
