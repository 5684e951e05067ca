//! A named value of a request, an address or the browser's storage, kept as a digest.

use chrono::{DateTime, NaiveDate};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::prune;
use crate::{
    redact::Redactor,
    text::{digest, head},
};

/// The name of the one field that stands for a body which could not be taken apart.
pub const OPAQUE: &str = "(body)";
/// A digest is long enough to tell values apart, and too short to give a long one away.
const DIGEST_LENGTH: usize = 5;
/// Further fields are compared as one.
const MAX_FIELDS: usize = 500;
const MAX_NESTING: usize = 32;
/// A time that is this close to the moment when it was sent is a reading of the clock.
const CLOCK_TOLERANCE_MS: f64 = 5000.0;
const DAY_MS: f64 = 86_400_000.0;

/// A name with its value in clear text.
pub type Pair = (String, String);

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Field {
    pub name: String,
    /// It is empty for an entry that was removed, and for a secret.
    pub digest: String,
    /// The digest of a secret, which is never stored. A baseline may have been made without knowing
    /// that the value is one, and then holds its digest.
    #[serde(skip)]
    pub secret_digest: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nature: Option<Nature>,
    /// Digests of the places where the run had met this value before: what the test typed, and the
    /// fields of earlier writes and of their responses.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub origins: Vec<String>,
    /// The steps whose element this value names, by its text, id or test id.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub names_steps: Vec<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Nature {
    /// The time or the date of the run.
    Clock,
    /// A password or a token, of which not even a digest is kept.
    Secret,
    /// It differed between two runs of the same code.
    Noise,
    /// The browser did not show the value.
    Unknown,
}

impl Field {
    /// `time` is when the value was seen, in milliseconds since the epoch.
    pub(super) fn new((name, value): &Pair, time: f64, redactor: &Redactor) -> Self {
        let name = head(&prune::veiled(&prune::hide(redactor, name)), 200);
        if redactor.is_secret(value) {
            let secret_digest = short_digest(value);
            return Self { name, secret_digest, nature: Some(Nature::Secret), ..Self::default() };
        }
        let nature = is_clock(value, time).then_some(Nature::Clock);
        Self { name, digest: short_digest(value), nature, ..Self::default() }
    }

    /// Whether `later`, from a later run, holds what this field held.
    pub fn is_matched_by(&self, later: &Self) -> bool {
        match (self.nature, later.nature) {
            (Some(Nature::Unknown), _) | (_, Some(Nature::Unknown)) => false,
            (Some(Nature::Noise), _) => true,
            (None, Some(Nature::Secret)) => {
                !self.digest.is_empty() && self.digest == later.secret_digest
            }
            (Some(Nature::Secret), _) | (_, Some(Nature::Secret)) => self.nature == later.nature,
            (Some(Nature::Clock), Some(Nature::Clock)) => true,
            _ => self.digest == later.digest,
        }
    }

    /// The name without the positions in lists, so that `events[0].label` is like `events[1].label`.
    pub fn name_in_any_item(&self) -> String {
        crate::text::regex!(r"\[\d+\]").replace_all(&self.name, "[]").into_owned()
    }
}

pub(super) fn short_digest(text: &str) -> String {
    digest(text)[..DIGEST_LENGTH].to_owned()
}

fn is_clock(value: &str, now: f64) -> bool {
    let is_now = |time: f64| (time - now).abs() <= CLOCK_TOLERANCE_MS;
    if let Ok(number) = value.parse::<f64>() {
        return is_now(number) || is_now(number * 1000.0);
    }
    if let Ok(time) = DateTime::parse_from_rfc3339(value) {
        return is_now(time.timestamp_millis() as f64);
    }
    // Only the date in UTC counts. With room for time zones, "tomorrow" would be the clock too.
    value
        .parse::<NaiveDate>()
        .is_ok_and(|date| f64::from(date.to_epoch_days()) == (now / DAY_MS).floor())
}

/// The parts of the path, the query and the fragment, in which a client may keep its own route.
pub(super) fn pairs_of_address(url: &Url) -> Vec<Pair> {
    let mut pairs = Vec::new();
    add_path(&mut pairs, "path", url.path());
    for (name, value) in url.query_pairs() {
        add_text(&mut pairs, format!("?{name}"), &value);
    }
    let fragment = url.fragment().unwrap_or("");
    let (route, query) = fragment.split_once('?').unwrap_or((fragment, ""));
    add_path(&mut pairs, "#path", route);
    for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
        add_text(&mut pairs, format!("#{name}"), &value);
    }
    pairs
}

fn add_path(pairs: &mut Vec<Pair>, name: &str, path: &str) {
    let parts = path.split('/').filter(|part| !part.is_empty());
    pairs.extend(
        parts.enumerate().map(|(index, part)| (format!("{name}[{index}]"), part.to_owned())),
    );
}

/// Adds `text`, taken apart if it holds JSON.
pub(super) fn add_text(pairs: &mut Vec<Pair>, name: String, text: &str) {
    add_json(pairs, name, &Value::from(text), 0);
}

/// Adds each leaf of `value`. A list also adds its length, so that a new item is a change.
pub(super) fn add_json(pairs: &mut Vec<Pair>, name: String, value: &Value, depth: usize) {
    match value {
        _ if depth > MAX_NESTING => pairs.push((name, value.to_string())),
        Value::Object(fields) if !fields.is_empty() => {
            for (key, field) in fields {
                let name = if name.is_empty() { key.clone() } else { format!("{name}.{key}") };
                add_json(pairs, name, field, depth + 1);
            }
        }
        Value::Array(items) => {
            pairs.push((format!("{name}.length"), items.len().to_string()));
            for (index, item) in items.iter().enumerate() {
                add_json(pairs, format!("{name}[{index}]"), item, depth + 1);
            }
        }
        Value::String(text) => match serde_json::from_str(text) {
            Ok(inner @ (Value::Object(_) | Value::Array(_))) => {
                add_json(pairs, name, &inner, depth + 1)
            }
            _ => pairs.push((name, text.clone())),
        },
        other => pairs.push((name, other.to_string())),
    }
}

/// Joins the values of a name that occurs several times, as a form's boxes do, and bounds the count.
pub(super) fn with_unique_names(mut pairs: Vec<Pair>) -> Vec<Pair> {
    pairs.sort_by(|a, b| a.0.cmp(&b.0));
    pairs.dedup_by(|next, kept| {
        let is_repeated = next.0 == kept.0;
        if is_repeated {
            kept.1 = format!("{}\n{}", kept.1, next.1);
        }
        is_repeated
    });
    if pairs.len() > MAX_FIELDS {
        let rest = pairs.split_off(MAX_FIELDS);
        pairs.push((OPAQUE.to_owned(), format!("{rest:?}")));
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_moment_of_the_run_is_the_clock() {
        let now = 1_800_000_000_000.0;
        for reading in ["1800000000900", "1799999999", "2027-01-15T08:00:01Z", "2027-01-15"] {
            assert!(is_clock(reading, now), "{reading}");
        }
        for value in ["1800000060000", "2027-01-16", "2027-01-15T09:00:00Z", "15", ""] {
            assert!(!is_clock(value, now), "{value}");
        }
    }

    #[test]
    fn a_secret_leaves_no_digest() {
        let redactor = Redactor::default();
        redactor.learn(["hunter2-secret"]);
        let field = Field::new(&("password".into(), "hunter2-secret".into()), 0.0, &redactor);
        assert_eq!((field.digest.as_str(), field.nature), ("", Some(Nature::Secret)));

        let other = Field::new(&("password".into(), String::new()), 0.0, &redactor);
        let removal = Field { name: "password".into(), ..Field::default() };
        assert!(field.is_matched_by(&field));
        assert!(!field.is_matched_by(&other) && !field.is_matched_by(&removal));
        assert!(!removal.is_matched_by(&field));
    }

    #[test]
    fn a_baseline_that_did_not_know_a_secret_is_matched_by_the_same_value_only() {
        let redactor = Redactor::default();
        let field = |value: &str| Field::new(&("key".into(), value.into()), 0.0, &redactor);
        let old = field("first-key-1");
        redactor.learn(["first-key-1", "other-key-2"]);
        assert!(old.is_matched_by(&field("first-key-1")));
        assert!(!old.is_matched_by(&field("other-key-2")));
        let stored = serde_json::to_string(&field("first-key-1")).unwrap();
        assert_eq!(stored, r#"{"name":"key","digest":"","nature":"secret"}"#);
    }

    #[test]
    fn a_route_in_the_fragment_is_part_of_the_address() {
        let pairs = pairs_of_address(&Url::parse("http://a/app?x=1#/orders/7?tab=b").unwrap());
        let text: Vec<_> = pairs.iter().map(|(name, value)| format!("{name}={value}")).collect();
        assert_eq!(text, ["path[0]=app", "?x=1", "#path[0]=orders", "#path[1]=7", "#tab=b"]);
    }
}
