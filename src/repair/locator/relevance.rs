//! Finds the elements that resemble a failed locator. Resemblance is no ground for a repair: it
//! makes suggestions, and tells the agent where to look first.

use super::own_words::names_kind_of;
use crate::{
    evidence::Failure,
    matcher::{Kind, TEST_ID_ATTRIBUTES, words},
    page::{Element, Page},
    text::{head, regex},
};

pub struct Relevance {
    /// Each word that is looked for, with its weight.
    wanted: Vec<(String, f64)>,
    wants_control: bool,
}

impl Relevance {
    pub fn new(failure: &Failure, step_name: &str) -> Self {
        let sought = match &failure.locator {
            Some(Ok(locator)) => locator.to_string(),
            _ => head(&failure.headline, 200),
        };
        // Playwright's own syntax says nothing of the element: methods, roles, options, attributes.
        let syntax = regex!(r"getByRole\('\w+'|\w+\(|\w+: (true|false)?|\[[\w-]+\W?=");
        let weighted = |text: &str, weight| {
            let words = words::of_identifier(text).into_iter();
            words.filter(|it| it.len() > 2 || words::is_number(it)).map(move |word| (word, weight))
        };
        let wanted =
            weighted(&syntax.replace_all(&sought, " "), 1.0).chain(weighted(step_name, 0.5));
        let wants_control = super::problem::OPERATIONS.contains(&failure.action.as_str());
        Self { wanted: wanted.collect(), wants_control }
    }

    /// Returns 0 when the element has none of the words. Further words of its own lower the score.
    pub fn of(&self, element: Element) -> f64 {
        let is_control = Kind::of(element).is_control();
        let names = ["id", "class", "name", "placeholder", "title", "aria-label"];
        let has_name = is_control || element.has("aria-labelledby");
        let text = if has_name { element.name() } else { element.own_text() };
        let values = names.iter().chain(TEST_ID_ATTRIBUTES).filter_map(|it| element.attribute(it));
        let own: Vec<_> = values
            .chain([text.as_str()])
            .flat_map(|it| words::of_identifier(&head(it, 200)))
            .collect();
        let is_like =
            |a: &str, b: &str| a == b || (a.len() > 3 && strsim::jaro_winkler(a, b) > 0.92);
        let shared = self.wanted.iter().filter(|(word, _)| {
            own.iter().any(|it| is_like(word, it)) && !names_kind_of(word, element)
        });
        let score = shared.map(|(_, weight)| weight).sum::<f64>() / (1.0 + own.len() as f64 / 20.0);
        let is_apt = (is_control || !self.wants_control) && !element.is_hidden();
        if is_apt { score } else { 0.3 * score }
    }

    /// Returns the best `count` elements, best first.
    pub fn nearest<'a>(&self, page: &'a Page, count: usize) -> Vec<Element<'a>> {
        let scored = page.elements().map(|element| (self.of(element), element));
        let mut scored: Vec<_> = scored.filter(|(score, _)| *score > 0.0).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().take(count).map(|(_, element)| element).collect()
    }
}
