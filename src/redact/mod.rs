//! Hides secrets in everything that leaves Fixwright: what the model is sent, events, logs, reports,
//! commits and pull requests.
//!
//! It learns as it goes, from the environment, the project's files and each run. A secret keeps
//! its mask for as long as the loop lives, so the model can tell two apart, and its edits can be
//! turned back.

mod finding;
mod forms;
mod names;
mod options;
mod stored;
#[cfg(test)]
mod tests;
mod values;

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    ops::Range,
    path::Path,
    sync::{Arc, Mutex},
};

use aho_corasick::{AhoCorasick, MatchKind};
pub use finding::{in_text, is_secret_cookie, without_assigned};
pub use names::{ends_in_secret, is_secret_header, is_secret_name};
pub use options::{in_header, in_options};
use regex::Regex;
use serde_json::Value;
pub use stored::{in_entry, in_json, is_saved_login};
pub use values::{is_plain_place, looks_random};

use crate::{text::regex, threads::lock};

/// A shorter key or token is a placeholder such as "test". Hiding it would garble ordinary text.
pub const SHORTEST_CREDENTIAL: usize = 8;
const SHORTEST_CUT_END: usize = 4;
/// Each run may bring new cookies. The oldest of each origin are forgotten, long after their case has ended.
const MAX_LEARNED: usize = 4000;
/// The searcher holds only this much of each form, since it is rebuilt for each new secret and takes
/// dozens of bytes for every one that it holds.
const HEAD_BYTES: usize = 8;

/// Fields that programs switch over or look things up by, in which only our own secrets are hidden.
#[rustfmt::skip]
const IDENTIFIERS: &[&str] = &[
    "id", "failureCaseId", "status", "verdict", "repairedBy", "assurance", "diagnosis", "file", "causeType", "code", "branch", "filePath",
    "prUrl", "startedAt", "completedAt", "timestamp", "type", "subtype", "uuid", "session_id", "sessionId",
];

/// A secret that has several origins counts as the earliest in this list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    /// Our own key and token.
    Ours,
    /// From `redact`. It is hidden wherever it stands.
    Listed,
    /// From the environment or a project's files. The cookies of many runs do not crowd it out.
    Configured,
    Learned,
    /// From the browser's storage or a server's answer.
    Token,
}

impl Origin {
    /// Whether we found it ourselves, so that it may be a mere word and may be forgotten.
    fn is_found(self) -> bool {
        !matches!(self, Self::Ours | Self::Listed)
    }
}

#[derive(Debug, Default)]
struct Known {
    forms: VecDeque<(String, Origin)>,
    seen: HashMap<String, Origin>,
    /// Finds where a form may start. Made when it is next needed.
    searcher: Option<AhoCorasick>,
    /// What each mask stands for, by its number.
    masks: VecDeque<(usize, String)>,
}

#[derive(Clone, Default)]
pub struct Redactor {
    known: Arc<Mutex<Known>>,
    patterns: Vec<Regex>,
}

impl std::fmt::Debug for Redactor {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Redactor")
    }
}

fn masks() -> &'static Regex {
    regex!(r"\[redacted-([0-9]{1,9})\]")
}

impl Known {
    fn add(&mut self, secret: &str, origin: Origin) {
        if secret.trim().is_empty() || self.seen.get(secret).is_some_and(|it| *it <= origin) {
            return;
        }
        for form in forms::of(secret) {
            match self.seen.get(&form).copied() {
                Some(known) if known <= origin => continue,
                Some(_) => self.forms.retain(|it| it.0 != form),
                None => {}
            }
            self.seen.insert(form.clone(), origin);
            self.forms.push_back((form, origin));
        }
        if origin.is_found() {
            self.forget_oldest(origin);
        }
        self.searcher = None;
    }

    fn forget_oldest(&mut self, origin: Origin) {
        let count = self.forms.iter().filter(|it| it.1 == origin).count();
        for _ in MAX_LEARNED..count {
            let oldest = self.forms.iter().position(|it| it.1 == origin);
            if let Some((form, _)) = oldest.and_then(|it| self.forms.remove(it)) {
                self.seen.remove(&form);
            }
        }
    }

    fn find(&mut self, text: &str) -> Vec<(Range<usize>, Origin)> {
        if self.searcher.is_none() {
            let heads = self.forms.iter().map(|it| &it.0.as_bytes()[..it.0.len().min(HEAD_BYTES)]);
            self.searcher =
                AhoCorasick::builder().match_kind(MatchKind::Standard).build(heads).ok();
        }
        let found = self.searcher.iter().flat_map(|it| it.find_overlapping_iter(text));
        let found = found.filter_map(|head| {
            let (form, origin) = &self.forms[head.pattern().as_usize()];
            let range = head.start()..head.start() + form.len();
            (text.get(range.clone()) == Some(form)).then_some((range, *origin))
        });
        let mut found: Vec<_> = found
            .filter(|(range, origin)| !origin.is_found() || forms::is_meant(text, range))
            .collect();
        // Text is often shortened before it gets here, and the cut may fall inside a secret.
        for (cut, ellipsis) in text.match_indices('…') {
            let (before, after) = (&text[..cut], &text[cut + ellipsis.len()..]);
            for (form, origin) in self.forms.iter().filter(|it| it.0.len() >= SHORTEST_CREDENTIAL) {
                let lengths = || (SHORTEST_CUT_END..form.len().min(512)).rev();
                let start =
                    lengths().find(|&it| form.get(..it).is_some_and(|it| before.ends_with(it)));
                let end = lengths().find(|&it| {
                    form.get(form.len() - it..).is_some_and(|it| after.starts_with(it))
                });
                found.extend(start.map(|length| (cut - length..cut, *origin)));
                found.extend(end.map(|length| {
                    (text.len() - after.len()..text.len() - after.len() + length, *origin)
                }));
            }
        }
        found
    }

    fn mask(&mut self, secret: &str) -> String {
        let number =
            self.masks.iter().find(|it| it.1 == secret).map(|it| it.0).unwrap_or_else(|| {
                let number = self.masks.back().map_or(1, |it| it.0 + 1);
                self.masks.push_back((number, secret.to_owned()));
                self.masks.drain(..self.masks.len().saturating_sub(MAX_LEARNED));
                number
            });
        format!("[redacted-{number}]")
    }

    /// A mask that is there already stays whole, since text may pass here twice.
    fn hide(&mut self, text: &str, mut ranges: Vec<Range<usize>>) -> String {
        if !ranges.is_empty() {
            let masked: Vec<_> = masks().find_iter(text).map(|it| it.range()).collect();
            ranges.retain(|it| {
                !it.is_empty()
                    && !masked.iter().any(|mask| mask.start <= it.start && it.end <= mask.end)
            });
        }
        ranges.sort_by_key(|it| it.start);
        ranges.dedup_by(|next, last| {
            (next.start < last.end).then(|| last.end = last.end.max(next.end)).is_some()
        });
        let (mut hidden, mut copied) = (String::new(), 0);
        for range in ranges {
            hidden += &text[copied..range.start];
            hidden += &self.mask(&text[range.clone()]);
            copied = range.end;
        }
        hidden + &text[copied..]
    }
}

impl Redactor {
    pub fn new(credentials: &[String], literals: Vec<String>, patterns: Vec<Regex>) -> Self {
        let mut known = Known::default();
        credentials
            .iter()
            .filter(|it| it.len() >= SHORTEST_CREDENTIAL)
            .for_each(|it| known.add(it, Origin::Ours));
        literals.iter().for_each(|it| known.add(it, Origin::Listed));
        Self { known: Arc::new(Mutex::new(known)), patterns }
    }

    pub fn learn<T: AsRef<str>>(&self, secrets: impl IntoIterator<Item = T>) {
        self.learn_as(Origin::Learned, secrets);
    }

    /// For the secrets that are the same in every run.
    pub fn learn_configured(&self, secrets: Vec<String>) {
        self.learn_as(Origin::Configured, secrets);
    }

    /// These are hidden like any secret, but `is_secret` leaves them out.
    pub fn learn_tokens(&self, tokens: Vec<String>) {
        self.learn_as(Origin::Token, tokens);
    }

    pub fn learn_environment(&self, env: &BTreeMap<String, String>) {
        let secrets = env.iter().flat_map(|(name, value)| finding::in_variable(name, value));
        self.learn_as(Origin::Configured, secrets);
    }

    pub fn learn_env_file(&self, path: &Path) {
        self.learn_configured(finding::in_env_file(path));
    }

    fn learn_as<T: AsRef<str>>(&self, origin: Origin, secrets: impl IntoIterator<Item = T>) {
        let mut known = lock(&self.known);
        secrets.into_iter().for_each(|it| known.add(it.as_ref(), origin));
    }

    pub fn text(&self, text: &str) -> String {
        self.hide_origins(text, |_| true)
    }

    fn hide_origins(&self, text: &str, is_hidden: impl Fn(Origin) -> bool) -> String {
        let mut known = lock(&self.known);
        let found = known.find(text).into_iter().filter(|it| is_hidden(it.1));
        let mut ranges: Vec<_> = found.map(|it| it.0).collect();
        ranges.extend(finding::ranges_in(text));
        ranges.extend(self.patterns.iter().flat_map(|it| it.find_iter(text)).map(|it| it.range()));
        known.hide(text, ranges)
    }

    /// The secrets that the user has listed, in each form that they may take.
    pub fn listed(&self) -> Vec<String> {
        let known = lock(&self.known);
        known.forms.iter().filter(|it| it.1 == Origin::Listed).map(|it| it.0.clone()).collect()
    }

    /// Whether `value` is nothing but a secret, of which not even a digest may be kept.
    ///
    /// A token from storage does not count. A trace without the hook does not show storage, so two
    /// runs of the same code would disagree about it.
    pub fn is_secret(&self, value: &str) -> bool {
        let hidden = self.hide_origins(value, |it| it != Origin::Token);
        masks().find(&hidden).is_some_and(|mask| mask.len() == hidden.len())
    }

    pub fn json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| match field {
                Value::String(text) if IDENTIFIERS.contains(&name.as_str()) => {
                    let mut known = lock(&self.known);
                    let ours = known
                        .find(text)
                        .into_iter()
                        .filter(|it| it.1 == Origin::Ours)
                        .map(|it| it.0)
                        .collect();
                    *text = known.hide(text, ours);
                }
                _ => self.json(field),
            }),
            _ => {}
        }
    }

    /// Turns masks back, but only into secrets that `file` holds already, so that none travels. The
    /// error is the first mask that cannot be turned back.
    pub fn restore(&self, text: &str, file: &str) -> Result<String, String> {
        let known = lock(&self.known);
        let mut stray = None;
        let restored = masks().replace_all(text, |found: &regex::Captures| {
            let secret = known.masks.iter().find(|it| it.0.to_string() == found[1]).map(|it| &it.1);
            match secret.filter(|it| file.contains(*it)) {
                Some(secret) => secret.clone(),
                None if file.contains(&found[0]) => found[0].to_owned(),
                None => stray.get_or_insert(found[0].to_owned()).clone(),
            }
        });
        let restored = restored.into_owned();
        stray.map_or(Ok(restored), Err)
    }

    /// What `code` would bring into a file that holds `file`, as a noun phrase.
    pub fn leak(&self, file: &str, code: &str) -> Option<&'static str> {
        let is_new = |range: Range<usize>| !file.contains(&code[range]);
        let found = lock(&self.known).find(code);
        match masks().find_iter(code).any(|it| is_new(it.range())) {
            true => Some("the mask of a secret"),
            false => found
                .into_iter()
                .any(|(range, _)| !forms::is_word(&code[range.clone()]) && is_new(range))
                .then_some("a secret"),
        }
    }
}
