//! What a run did: its writes, the state that it stored, and its dialogs, popups and downloads.
//!
//! A trace has part of this. In Fixwright's own runs, the hook (`lib/hook/`) writes the rest to a
//! file of JSON lines beside the trace.

use std::collections::{BTreeSet, HashMap};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

use super::Trace;
use crate::{
    page::Node,
    redact::{self, Redactor},
    types::well_formed,
};

/// The name of the hook's file.
pub(super) const FILE: &str = "fixwright-observations.jsonl";

/// A request that may change something, or a WebSocket frame that a page sent. It may hold secrets.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RawWrite {
    /// Milliseconds since the epoch, on the clock of `Call::start`.
    pub time: f64,
    /// It is `WS` for a frame.
    pub method: String,
    /// The whole address, with its query.
    pub url: String,
    /// The address of the page that the test was using.
    pub page_url: String,
    pub content_type: String,
    /// It is `None` when the browser did not give the body, and empty when there is none.
    #[serde(deserialize_with = "from_base64")]
    pub body: Option<Vec<u8>>,
    pub is_beacon: bool,
    /// The status and the response are `None` while the write is held, and if nothing answered it.
    pub status: Option<u16>,
    /// The start of the response's body.
    pub response: Option<Vec<u8>>,
}

/// Storage and cookies at one moment.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct StoredState {
    pub time: f64,
    /// Raw values, under keys such as `localStorage:x`, `sessionStorage:x` and `cookie:x`.
    pub entries: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub struct BrowserEvent {
    pub time: f64,
    pub kind: BrowserEventKind,
    /// A dialog's type, a popup's address without its query, or a download's suggested file name.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BrowserEventKind {
    Dialog,
    Popup,
    Download,
}

/// A way in which a test can write without the write gate holding it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Hole {
    NoHook,
    OtherBrowser,
    OpenPage,
    WorkerSocket,
    DirectConnection,
}

impl Hole {
    /// Returns a noun phrase.
    pub fn description(self) -> &'static str {
        match self {
            Self::NoHook => "a browser that Fixwright could not attach to",
            Self::OtherBrowser => "a browser other than Chromium",
            Self::OpenPage => "a page that was open before the script connected",
            Self::WorkerSocket => "a WebSocket in a worker",
            Self::DirectConnection => "a WebRTC, WebTransport or WebSocketStream connection",
        }
    }
}

/// What was observed of one test.
#[derive(Debug, Default)]
pub(super) struct Observations {
    /// The writes that the trace has, with their responses.
    pub traced_writes: Vec<RawWrite>,
    pub events: Vec<BrowserEvent>,
    /// Whether the hook saw the test's writes.
    is_watched: bool,
    watched_writes: Vec<RawWrite>,
    states: Vec<StoredState>,
    holes: Vec<Hole>,
    /// What each page had stored when the test ended, even if it failed. Only the redactor uses it.
    last_entries: Vec<(String, String)>,
    /// The options with credentials that the test gave to Playwright.
    options: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Line {
    Watched,
    Write { write: RawWrite },
    State(StoredState),
    Hole { hole: Hole },
    Storage { entries: Vec<(String, String)> },
    Options { options: Value },
}

/// `key` is one such as `localStorage:x`.
pub fn tokens_in_entry((key, value): &(String, String)) -> Vec<String> {
    redact::in_entry(key.split_once(':').map_or(key.as_str(), |it| it.1), value)
}

impl Observations {
    /// Adds the hook's file. A damaged line is skipped, since a killed run may leave half of one.
    pub fn add_lines(&mut self, text: &str) {
        for line in text.lines().filter_map(|it| serde_json::from_str(&well_formed(it)).ok()) {
            match line {
                Line::Watched => self.is_watched = true,
                Line::Write { write } => self.watched_writes.push(write),
                Line::State(state) => self.states.push(state),
                Line::Hole { hole } if !self.holes.contains(&hole) => self.holes.push(hole),
                Line::Hole { .. } => {}
                Line::Storage { entries } => self.last_entries.extend(entries),
                Line::Options { options } => self.options.push(options),
            }
        }
    }

    /// A trace without the hook does not show storage, but it has the answer to a sign-in.
    fn tokens(&self) -> Vec<String> {
        let states = self.states.iter().flat_map(|it| &it.entries);
        let entries: BTreeSet<_> = states.chain(&self.last_entries).collect();
        let mut tokens: Vec<_> = entries.into_iter().flat_map(tokens_in_entry).collect();
        for options in &self.options {
            tokens.extend(redact::in_json(&options["storageState"]));
        }
        for response in self.traced_writes.iter().filter_map(|it| it.response.as_deref()) {
            let answer: Value = serde_json::from_slice(response).unwrap_or_default();
            tokens.extend(redact::in_json(&answer));
        }
        tokens
    }

    /// Sorts everything by time, and gives the hook's writes the responses that the trace has.
    pub fn finish(&mut self) {
        self.traced_writes.sort_by(|a, b| a.time.total_cmp(&b.time));
        self.watched_writes.sort_by(|a, b| a.time.total_cmp(&b.time));
        self.states.sort_by(|a, b| a.time.total_cmp(&b.time));
        self.events.sort_by(|a, b| a.time.total_cmp(&b.time));

        let mut unmatched: HashMap<_, Vec<&RawWrite>> = HashMap::new();
        for traced in &self.traced_writes {
            unmatched.entry((traced.method.clone(), traced.url.clone())).or_default().push(traced);
        }
        for write in &mut self.watched_writes {
            let Some(same_route) = unmatched.get_mut(&(write.method.clone(), write.url.clone()))
            else {
                continue;
            };
            let same_body = same_route.iter().position(|it| it.body == write.body);
            let unknown_body = || same_route.iter().position(|it| it.body.is_none());
            if let Some(index) = same_body.or_else(unknown_body) {
                let traced = same_route.remove(index);
                write.status = traced.status;
                write.response = traced.response.clone();
            }
        }
    }
}

/// In each of these, `test` is a test's key, or empty for a script.
impl Trace {
    /// Has `redactor` learn the passwords, cookies and tokens of the run.
    pub fn teach(&self, redactor: &Redactor) {
        redactor.learn(&self.secrets);
        for seen in self.observations.values() {
            redactor.learn(seen.options.iter().flat_map(redact::in_options));
            redactor.learn_tokens(seen.tokens());
        }
    }

    /// Returns the writes of the pages, oldest first. Mocked and aborted ones are included. The
    /// test's own API requests are not, nor is what a page sends while its context closes.
    pub fn writes(&self, test: &str) -> Vec<&RawWrite> {
        match self.observations.get(test) {
            Some(seen) if seen.is_watched => seen.watched_writes.iter().collect(),
            Some(seen) => seen.traced_writes.iter().collect(),
            None => Vec::new(),
        }
    }

    /// Returns the state before each action or `goto` but the first, and at the end. There is none
    /// without the hook.
    pub fn states(&self, test: &str) -> Vec<&StoredState> {
        self.observations.get(test).into_iter().flat_map(|it| &it.states).collect()
    }

    pub fn events(&self, test: &str) -> Vec<&BrowserEvent> {
        self.observations.get(test).into_iter().flat_map(|it| &it.events).collect()
    }

    /// Returns the settled page at the end of the test, and its address. That is the page which the
    /// last call used, or the popup that it opened. There is none without the hook.
    pub fn last_page(&self, test: &str) -> Option<(Node, String)> {
        let look = self.looks.iter().rfind(|it| it.test == test && it.is_last_look())?;
        self.page_after(look).ok()
    }

    pub fn holes(&self, test: &str) -> Vec<Hole> {
        match self.observations.get(test) {
            Some(seen) if seen.is_watched || !seen.holes.is_empty() => seen.holes.clone(),
            _ => vec![Hole::NoHook],
        }
    }
}

fn from_base64<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Vec<u8>>, D::Error> {
    let text = Option::<String>::deserialize(input)?;
    text.map(|it| BASE64_STANDARD.decode(it).map_err(D::Error::custom)).transpose()
}

#[cfg(test)]
mod tests;
