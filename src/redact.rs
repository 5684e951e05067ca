//! Hides secrets in everything that leaves Fixwright: events, logs, summaries, commits and PRs.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use regex::{Captures, Regex};
use serde_json::Value;

pub const MASK: &str = "[redacted]";

/// A shorter key or token is a placeholder such as "test". Hiding it would garble ordinary text.
pub const SHORTEST_CREDENTIAL: usize = 8;

const SHORTEST_CUT_END: usize = 3;

/// Fields that programs switch over or look things up by, which a user's pattern must not garble.
#[rustfmt::skip]
const IDENTIFIERS: &[&str] = &[
    "id", "failureCaseId", "status", "verdict", "repairedBy", "causeType", "code", "branch", "filePath",
    "prUrl", "startedAt", "completedAt", "timestamp", "type", "subtype", "uuid", "session_id", "sessionId",
];

#[derive(Debug, Clone, Default)]
pub struct Redactor {
    /// Our own key and token, in their encodings.
    credentials: Vec<String>,
    /// The user's.
    literals: Vec<String>,
    patterns: Vec<Regex>,
}

impl Redactor {
    pub fn new(credentials: &[String], literals: Vec<String>, patterns: Vec<Regex>) -> Self {
        let forms =
            credentials.iter().filter(|it| it.len() >= SHORTEST_CREDENTIAL).flat_map(|secret| {
                [
                    secret.clone(),
                    utf8_percent_encode(secret, NON_ALPHANUMERIC).to_string(),
                    STANDARD_NO_PAD.encode(secret),
                    STANDARD_NO_PAD.encode(format!("x-access-token:{secret}")),
                ]
            });
        let [credentials, literals] =
            [forms.collect(), literals].map(|mut secrets: Vec<String>| {
                // Longest first, or a secret that contains another would be left half visible.
                secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
                secrets
            });
        Self { credentials, literals, patterns }
    }

    pub fn text(&self, text: &str) -> String {
        let text = without(&without(text, &self.credentials), &self.literals);
        self.patterns.iter().fold(text, |text, pattern| {
            let mask = |found: &Captures| if found[0].is_empty() { "" } else { MASK };
            pattern.replace_all(&text, mask).into_owned()
        })
    }

    pub fn json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| match field {
                Value::String(text) if IDENTIFIERS.contains(&name.as_str()) => {
                    *text = without(text, &self.credentials);
                }
                _ => self.json(field),
            }),
            _ => {}
        }
    }
}

fn without(text: &str, secrets: &[String]) -> String {
    let text = secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK));
    secrets.iter().fold(text, |text, secret| without_cut_ends(text, secret))
}

/// Text is often shortened before it gets here, and the cut may fall inside a secret.
fn without_cut_ends(mut text: String, secret: &str) -> String {
    if !text.contains('…') {
        return text;
    }
    let lengths = (SHORTEST_CUT_END..secret.len()).rev();
    for length in lengths {
        if let Some(start) = secret.get(..length) {
            text = text.replace(&format!("{start}…"), &format!("{MASK}…"));
        }
        if let Some(end) = secret.get(secret.len() - length..) {
            text = text.replace(&format!("…{end}"), &format!("…{MASK}"));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hides_a_credential_in_its_encodings_but_not_a_placeholder() {
        let redactor = Redactor::new(&["tok/12345".into(), "test".into()], vec![], vec![]);
        assert_eq!(
            redactor.text("test tok/12345 tok%2F12345 dG9rLzEyMzQ1"),
            "test [redacted] [redacted] [redacted]"
        );
    }

    #[test]
    fn hides_what_a_cut_leaves_of_a_secret() {
        let redactor = Redactor::new(&["tok/12345".into()], vec![], vec![]);
        assert_eq!(redactor.text("a tok/123… …12345 b"), "a [redacted]… …[redacted] b");
    }

    #[test]
    fn leaves_identifiers_and_empty_matches_alone() {
        let redactor = Redactor::new(&[], vec!["fixed".into()], vec![Regex::new(r"\d*").unwrap()]);
        let mut value = serde_json::json!({ "status": "fixed", "reason": ["fixed at 12"] });
        redactor.json(&mut value);
        assert_eq!(
            value.to_string(),
            r#"{"status":"fixed","reason":["[redacted] at [redacted]"]}"#
        );
    }
}
