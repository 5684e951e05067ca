//! A page as the matcher sees it: a profile of each element, in document order.

use std::{collections::HashMap, ops::Range};

use super::vocabulary::{NONE, Vocabulary, Word};
use crate::{
    baseline::veiled,
    healer::{fit::Kind, renamed::TEST_ID_ATTRIBUTES, words},
    page::{Element, Page, Visit},
};

/// How many words on each side of an element are its neighbourhood.
const NEAR: usize = 8;

/// A stretch of a sheet's words.
pub type Span = Range<u32>;

#[derive(Debug, Clone, Default)]
pub struct Profile {
    pub parent: Option<u32>,
    pub tag: Word,
    /// Among the siblings with its tag, from 1.
    pub position: u32,
    pub role: Word,
    pub is_control: bool,
    /// A stand-in for an ancestor of which nothing is known but its tag.
    pub is_blank: bool,
    pub id: Word,
    pub test_id: Word,
    pub name: Word,
    /// What tells it as a container: its id, test id or label.
    pub anchor: Word,
    /// Without what varies from visit to visit.
    pub href: Word,
    pub text: Span,
    /// What names it apart from its text: a label, a placeholder, an `alt` or a title.
    pub label: Span,
    pub near: [Span; 2],
    /// The words of its id, test id and name.
    pub hooks: Span,
    pub classes: Span,
    pub class_words: Span,
    pub href_words: Span,
}

/// What is known of an element, as text.
#[derive(Default)]
pub struct Facts<'a> {
    pub tag: &'a str,
    pub role: &'a str,
    pub is_control: bool,
    pub id: &'a str,
    pub test_id: &'a str,
    pub name: &'a str,
    pub class: &'a str,
    pub href: &'a str,
    pub label: &'a str,
}

#[derive(Default)]
pub struct Sheet {
    pub profiles: Vec<Profile>,
    /// What the page says, in reading order.
    pub said: Vec<Word>,
    /// The words of attributes.
    pub named: Vec<Word>,
}

fn span(start: usize, end: usize) -> Span {
    start as u32..end as u32
}

impl Sheet {
    pub fn said(&self, span: &Span) -> &[Word] {
        &self.said[span.start as usize..span.end as usize]
    }

    pub fn named(&self, span: &Span) -> &[Word] {
        &self.named[span.start as usize..span.end as usize]
    }

    /// Itself, and then its ancestors.
    pub fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&it| self.profiles[it].parent.map(|it| it as usize))
    }

    /// Whether one is, or holds, the other.
    pub fn are_nested(&self, a: usize, b: usize) -> bool {
        self.lineage(a).any(|it| it == b) || self.lineage(b).any(|it| it == a)
    }

    pub fn add_text(&mut self, text: &str, vocabulary: &mut Vocabulary) -> Span {
        let start = self.said.len();
        vocabulary.split(text, false, &mut self.said);
        span(start, self.said.len())
    }

    /// A profile with no place and no text yet.
    pub fn describe(&mut self, facts: &Facts, vocabulary: &mut Vocabulary) -> Profile {
        let mut words_of = |texts: &[&str], is_identifier| {
            let start = self.named.len();
            texts
                .iter()
                .filter(|it| !it.is_empty())
                .for_each(|it| vocabulary.split(it, is_identifier, &mut self.named));
            span(start, self.named.len())
        };
        let href = address_of(facts.href);
        let (label, href_words) = (
            words_of(&[facts.label], false),
            words_of(&[facts.href.split_once("//").map_or(facts.href, |it| it.1)], true),
        );
        let classes: Vec<_> =
            facts.class.split_whitespace().map(|it| words::module_stem(it).unwrap_or(it)).collect();
        let (hooks, class_words) =
            (words_of(&[facts.id, facts.test_id, facts.name], true), words_of(&classes, true));
        let start = self.named.len();
        self.named.extend(classes.iter().map(|it| vocabulary.number(it)));
        let [tag, role, id, test_id, name, href] =
            [facts.tag, facts.role, facts.id, facts.test_id, facts.name, &href]
                .map(|it| if it.is_empty() { NONE } else { vocabulary.number(it) });
        let classes = span(start, self.named.len());
        let anchor = [facts.id, facts.test_id, facts.label]
            .into_iter()
            .find(|it| !it.is_empty())
            .map_or(NONE, |it| vocabulary.number(it));
        Profile {
            anchor,
            tag,
            role,
            id,
            test_id,
            name,
            href,
            label,
            hooks,
            classes,
            class_words,
            href_words,
            is_control: facts.is_control,
            ..Profile::default()
        }
    }

    /// With the page's elements, in the order of their profiles.
    pub fn of_page<'a>(page: &'a Page, vocabulary: &mut Vocabulary) -> (Self, Vec<Element<'a>>) {
        let (mut sheet, mut elements) = (Self::default(), Vec::new());
        let (mut open, mut counts) = (Vec::<u32>::new(), HashMap::new());
        page.walk(&mut |visit| match visit {
            Visit::Text(text) => drop(sheet.add_text(text, vocabulary)),
            Visit::Enter(element) => {
                let mut profile = sheet.profile_of(element, vocabulary);
                profile.parent = open.last().copied();
                let count = counts.entry((profile.parent, profile.tag)).or_insert(0);
                *count += 1;
                (profile.position, profile.text) =
                    (*count, span(sheet.said.len(), sheet.said.len()));
                if matches!(element.input_type().as_str(), "submit" | "button" | "reset") {
                    sheet.add_text(element.attribute("value").unwrap_or(""), vocabulary);
                }
                open.push(sheet.profiles.len() as u32);
                sheet.profiles.push(profile);
                elements.push(element);
            }
            Visit::Leave => {
                let end = sheet.said.len() as u32;
                open.pop().into_iter().for_each(|it| sheet.profiles[it as usize].text.end = end);
            }
        });
        let all = sheet.said.len();
        for profile in &mut sheet.profiles {
            let (start, end) = (profile.text.start as usize, profile.text.end as usize);
            profile.near =
                [span(start.saturating_sub(NEAR), start), span(end, (end + NEAR).min(all))];
        }
        (sheet, elements)
    }

    fn profile_of(&mut self, element: Element, vocabulary: &mut Vocabulary) -> Profile {
        let attribute = |name| element.attribute(name).unwrap_or("");
        let kind = Kind::of(element);
        let is_named_apart = kind.is_input()
            || ["aria-label", "aria-labelledby", "alt", "title"].iter().any(|it| element.has(it));
        let is_icon = kind == Kind::Clickable && element.children().next().is_some();
        let label = if is_named_apart || is_icon {
            Some(element.name())
                .filter(|it| {
                    it.contains(char::is_alphanumeric) || (!it.is_empty() && !element.has("title"))
                })
                .unwrap_or_else(|| attribute("title").to_owned())
        } else {
            String::new()
        };
        // Of a group of radio buttons, the value tells which.
        let name = match element
            .attribute("value")
            .filter(|_| kind == Kind::Toggle || element.tag() == "button")
        {
            Some(value) => format!("{}={value}", attribute("name")),
            None => attribute("name").to_owned(),
        };
        let href =
            ["href", "formaction", "action", "src"].iter().find_map(|it| element.attribute(it));
        let facts = Facts {
            tag: element.tag(),
            role: element.role(),
            is_control: kind != Kind::Content,
            id: Some(attribute("id"))
                .filter(|it| !it.is_empty() && !words::is_counter(it))
                .unwrap_or(""),
            test_id: TEST_ID_ATTRIBUTES.iter().find_map(|it| element.attribute(it)).unwrap_or(""),
            name: &name,
            class: attribute("class"),
            href: &veiled(href.unwrap_or("")),
            label: &label,
        };
        self.describe(&facts, vocabulary)
    }
}

/// Empty for a link that goes nowhere. The query counts only when the path says nothing.
fn address_of(href: &str) -> String {
    if href.is_empty()
        || href.ends_with('#')
        || href.starts_with("javascript:")
        || href.starts_with("data:")
    {
        return String::new();
    }
    // An archive or a redirector puts its own address in front.
    let (address, query) = href.split_once('?').unwrap_or((href, ""));
    let address =
        address.rsplit("://").next().unwrap_or("").trim_start_matches("www.").trim_end_matches('/');
    let is_tracking = |part: &&str| {
        part.is_empty()
            || ["utm_", "ref", "promoid", "lnk", "src", "source"]
                .iter()
                .any(|it| part.starts_with(it))
    };
    let query: Vec<_> = query.split('&').filter(|it| !is_tracking(it)).collect();
    format!("{}?{}", address.to_lowercase(), query.join("&"))
}
