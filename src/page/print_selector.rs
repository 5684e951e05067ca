//! Writes a locator as the selector that Playwright's client would send for it.

use serde_json::json;

use super::{Locator, Step, TextMatch};
use crate::text::regex;

impl Locator {
    pub fn to_selector(&self) -> String {
        self.0.iter().map(part_for).collect::<Vec<_>>().join(" >> ")
    }
}

fn part_for(step: &Step) -> String {
    let nested =
        |engine: &str, inner: &Locator| format!("internal:{engine}={}", json!(inner.to_selector()));
    match step {
        Step::Css(css) => format!("css={css}"),
        Step::XPath(path) => format!("xpath={path}"),
        Step::Role { role, name, states } => {
            let states = states.iter().map(|(state, value)| format!("[{state}={value}]"));
            let name = name.iter().map(|it| format!("[name={}]", in_attribute(it)));
            format!("internal:role={role}{}", states.chain(name).collect::<String>())
        }
        Step::TestId { attribute, value } => {
            format!("internal:testid=[{attribute}={}]", in_attribute(value))
        }
        Step::Attribute { name, value } => {
            format!("internal:attr=[{name}={}]", in_attribute(value))
        }
        Step::Text(text) => format!("internal:text={}", in_text(text)),
        Step::Label(text) => format!("internal:label={}", in_text(text)),
        Step::HasText { text, wanted: true } => format!("internal:has-text={}", in_text(text)),
        Step::HasText { text, wanted: false } => format!("internal:has-not-text={}", in_text(text)),
        Step::Has { inner, wanted: true } => nested("has", inner),
        Step::Has { inner, wanted: false } => nested("has-not", inner),
        Step::Chain(inner) => nested("chain", inner),
        Step::And(other) => nested("and", other),
        Step::Or(other) => nested("or", other),
        Step::Nth(index) => format!("nth={index}"),
        Step::Visible(visible) => format!("visible={visible}"),
        Step::EnterFrame => "internal:control=enter-frame".to_owned(),
    }
}

fn in_text(text: &TextMatch) -> String {
    spelled(text, |it| json!(it).to_string())
}

fn in_attribute(text: &TextMatch) -> String {
    spelled(text, |it| format!("\"{}\"", it.replace('\\', "\\\\").replace('"', "\\\"")))
}

fn spelled(text: &TextMatch, quote: fn(&str) -> String) -> String {
    match text {
        TextMatch::Contains(text) => quote(text) + "i",
        TextMatch::Exact(text) => quote(text) + "s",
        TextMatch::Pattern { source, flags } => {
            // A bare quote or `>>` would end the part.
            let escape = |found: &regex::Captures| match found.get(1) {
                Some(bare) => format!("\\{}", bare.as_str()),
                None => found[0].to_owned(),
            };
            format!("/{}/{flags}", regex!(r#"\\.|(["'`>])"#).replace_all(source, escape))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_written_reads_back_as_the_same_locator() {
        let selector = r#"form >> internal:has="internal:text=\"it's\"i" >> internal:has-text=/a\"b/i >> nth=2 >> internal:attr=[placeholder="a\"b"s] >> internal:testid=[data-qa="x"s] >> internal:role=heading[level=2][name="a >> b"s] >> internal:control=enter-frame >> //p >> visible=true"#;
        let locator = Locator::from_selector(selector).unwrap();
        assert_eq!(Locator::from_selector(&locator.to_selector()), Ok(locator));
    }
}
