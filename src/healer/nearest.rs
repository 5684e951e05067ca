//! The elements that resemble a failed locator most. Resemblance is no ground for a repair: this is
//! only where the agent is told to look first.

use super::{
    fit::{self, Kind},
    renamed::TEST_ID_ATTRIBUTES,
    words::{self, Words},
};
use crate::{
    evidence::Failure,
    page::{Element, Page},
};

/// Words of Playwright's own, and of markup, which say nothing of one element.
#[rustfmt::skip]
const SYNTAX: &[&str] = &[
    "locator", "get", "by", "role", "text", "label", "test", "id", "name", "exact", "true", "filter",
    "has", "first", "last", "nth", "data", "testid", "div", "span", "a", "i", "content", "frame",
    "button", "btn", "link", "input", "placeholder", "click", "to", "and", "on", "in",
];

pub struct Relevance {
    /// Each with its weight.
    wanted: Vec<(String, f64)>,
    action: String,
}

impl Relevance {
    pub fn new(failure: &Failure, step_name: &str) -> Self {
        let sought = match &failure.locator {
            Some(Ok(locator)) => locator.to_string(),
            _ => crate::text::head(&failure.headline, 200),
        };
        let weighted =
            |text: &str, weight| words::of(text).into_iter().map(move |word| (word, weight));
        let wanted = weighted(&sought, 1.0).chain(weighted(step_name, 0.5));
        Self {
            wanted: wanted.filter(|(word, _)| !SYNTAX.contains(&word.as_str())).collect(),
            action: failure.action.clone(),
        }
    }

    /// 0 when the element has none of the words. Words of its own beyond them lower the score.
    pub fn of(&self, element: Element) -> f64 {
        let is_control = Kind::of(element) != Kind::Content;
        let names =
            ["id", "class", "name", "placeholder", "title"].iter().chain(TEST_ID_ATTRIBUTES);
        let text = if is_control { element.name() } else { element.own_text() };
        let parts = names.filter_map(|name| element.attribute(name)).chain([text.as_str()]);
        let own: Words = parts.flat_map(|part| words::of(&crate::text::head(part, 200))).collect();
        let is_like =
            |a: &str, b: &str| a == b || (a.len() > 3 && strsim::jaro_winkler(a, b) > 0.92);
        let shared = self.wanted.iter().filter(|(word, _)| own.iter().any(|it| is_like(word, it)));
        let is_apt =
            fit::suits(element, &self.action) && (is_control || !fit::operates(&self.action));
        let score = shared.map(|(_, weight)| weight).sum::<f64>() / (1.0 + own.len() as f64 / 20.0);
        score * if is_apt && !element.is_hidden() { 1.0 } else { 0.3 }
    }

    /// The best `count`, best first.
    pub fn nearest<'a>(&self, page: &'a Page, count: usize) -> Vec<Element<'a>> {
        let scored = page.elements().map(|element| (self.of(element), element));
        let mut scored: Vec<_> = scored.filter(|(score, _)| *score > 0.0).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().take(count).map(|(_, element)| element).collect()
    }
}
