//! Makes a recording from a trace.

use std::collections::{BTreeMap, HashMap, HashSet};

use url::Url;

use super::{
    Event, Field, Recording, Step, View, Write,
    body::Body,
    fault::faults_in,
    field::{Pair, add_text, pairs_of_address, short_digest, with_unique_names},
    format_1, prune,
    write::route_of,
};
use crate::{
    evidence::{
        BrowserEventKind, Call, Purpose, TARGET, Trace, digest_of_value, is_action, is_navigation,
    },
    page::{Element, Locator, Node, Page},
    redact::Redactor,
    text::{head, regex},
};

/// A loop over a thousand rows teaches nothing after its first turns, so later ones keep no page.
const MAX_PAGES_FOR_A_LOCATOR: usize = 20;
const MAX_PAGES: usize = 500;
const MAX_ORIGINS: usize = 4;
/// When a call has been stuck for this long, a write is no longer the effect of the action before it.
const IDLE_AFTER_MS: f64 = 2000.0;

/// A selector as a recording holds it. It is empty for a call that has none.
pub fn locator_of(selector: Option<&str>, redactor: &Redactor) -> String {
    let Some(selector) = selector else { return String::new() };
    let printed =
        Locator::from_selector(selector).map_or_else(|_| selector.to_owned(), |it| it.to_string());
    prune::hide(redactor, &printed)
}

/// `test` is empty for a script. `last_page` is the page at the end, with its address.
pub fn observe(
    trace: &Trace,
    test: &str,
    last_page: Option<(Node, String)>,
    redactor: &Redactor,
) -> Recording {
    trace.teach(redactor);
    // The write gate may end a run while the click that caused the write is still under way.
    let was_made = |call: &&Call| {
        call.test == test && is_step(call) && (call.succeeded() || call.was_performed())
    };
    let typed = trace.calls.iter().filter_map(|call| call.typed.clone());
    let secret_values = typed.filter(|it| redactor.text(it) != *it).chain(redactor.listed());
    let mut observer = Observer {
        secret_digests: secret_values.map(|it| digest_of_value(&it)).collect(),
        trace,
        test,
        redactor,
        calls: trace.calls.iter().filter(was_made).collect(),
        element_names: Vec::new(),
        recording: Recording::default(),
    };
    observer.add_steps();
    observer.recording.end = last_page.and_then(|(root, url)| observer.view_of_end(root, &url));
    observer.add_writes();
    observer.add_state();
    observer.add_reads();
    observer.add_events();
    observer.recording.faults = faults_in(&Vec::from_iter(trace.happenings_of(test)), redactor);
    observer.recording
}

/// Whether a recording has the call, if it succeeds.
pub fn is_step(call: &Call) -> bool {
    call.selector.is_some() || is_action(&call.method)
}

struct Observer<'a> {
    trace: &'a Trace,
    test: &'a str,
    redactor: &'a Redactor,
    /// A digest gives a short secret away, so a field with one of these is stored without it.
    secret_digests: HashSet<String>,
    /// The call of each step.
    calls: Vec<&'a Call>,
    /// What the page might call each element that was operated, in lower case, with its step.
    element_names: Vec<(usize, String)>,
    recording: Recording,
}

impl Observer<'_> {
    fn add_steps(&mut self) {
        let (mut uses, mut pages) = (HashMap::<String, usize>::new(), 0);
        for (index, call) in self.calls.clone().into_iter().enumerate() {
            let locator = locator_of(call.selector.as_deref(), self.redactor);
            let uses = uses.entry(locator.clone()).or_default();
            *uses += 1;
            let mut view = None;
            if *uses <= MAX_PAGES_FOR_A_LOCATOR && pages < MAX_PAGES {
                pages += 1;
                view = self.view_of_step(index, call);
            }
            self.recording.steps.push(Step {
                locator,
                method: call.method.clone(),
                acts: is_action(&call.method),
                has_expected_value: call.expected.is_some() && !call.expects_some(),
                view,
                ..Step::default()
            });
        }
    }

    fn view_of_step(&mut self, index: usize, call: &Call) -> Option<View> {
        let seen = if is_navigation(&call.method) {
            self.trace.page_before(call)
        } else {
            self.trace.page_with_target(call)
        };
        let (mut root, url) = seen.ok()?;
        let page = Page::new(&root);
        let targets = targets_of(call, &page);
        if call.operates() {
            let names = targets.first().into_iter().flat_map(|it| names_of(*it));
            self.element_names.extend(names.map(|name| (index, name)));
        }
        mark(&mut root, &page, &targets);
        self.store(root, &url, call.start)
    }

    fn view_of_end(&mut self, mut root: Node, url: &str) -> Option<View> {
        let time = self.calls.last()?.start;
        let page = Page::new(&root);
        mark(&mut root, &page, &[]);
        self.store(root, url, time)
    }

    fn store(&mut self, mut root: Node, url: &str, time: f64) -> Option<View> {
        prune::hide_values(&mut root, &self.secret_digests);
        let page = self.recording.pages.add(&root, url, self.redactor)?;
        let Some(url) = Url::parse(url).ok().filter(Url::has_host) else {
            return Some(View { page, ..View::default() });
        };
        let pairs = with_unique_names(pairs_of_address(&url));
        Some(View {
            page,
            path: head(&prune::veiled(&prune::hide(self.redactor, url.path())), 200),
            address: pairs.iter().map(|it| Field::new(it, time, self.redactor)).collect(),
        })
    }

    /// The last action that had started by `time`.
    fn action_at(&self, time: f64) -> Option<usize> {
        let started = self.calls.partition_point(|call| call.start <= time);
        self.calls[..started].iter().rposition(|call| is_action(&call.method))
    }

    fn steps_named_by(&self, value: &str, time: f64) -> Vec<usize> {
        let value = value.to_lowercase();
        let named = self.element_names.iter().filter(|(step, name)| {
            self.calls[*step].start <= time && value.contains(name.as_str())
        });
        let mut steps: Vec<_> = named.map(|(step, _)| *step).collect();
        steps.dedup();
        steps
    }

    fn add_writes(&mut self) {
        let mut origins = Origins::default();
        let typed = self.calls.iter().filter_map(|call| call.typed.as_ref());
        for (index, value) in typed.enumerate() {
            origins.add(value, &format!("typed {index}"));
        }
        let stuck =
            self.trace.calls.iter().rfind(|call| call.test == self.test && !call.succeeded());
        let stuck =
            stuck.filter(|call| self.calls.last().is_none_or(|last| last.start < call.start));
        let mut turns = HashMap::<String, usize>::new();
        for raw in self.trace.writes(self.test) {
            let digests = format_1::Digests::of(raw, self.redactor);
            self.recording.routes_in_format_1.extend(digests.map(|it| it.route));
            let Some((mut write, pairs)) = Write::with_values(raw, self.redactor) else { continue };
            write.step = self.action_at(raw.time);
            if write.step.is_some_and(|step| self.calls[step].selector.is_none()) {
                write.leave_out_of_format_1();
            }
            write.is_unprompted =
                write.step.is_none_or(|step| is_navigation(&self.calls[step].method))
                    || stuck.is_some_and(|call| raw.time > call.start + IDLE_AFTER_MS);
            for (field, (name, value)) in write.fields.iter_mut().zip(&pairs) {
                field.origins = origins.of(value);
                if !name.starts_with("path[") {
                    field.names_steps = self.steps_named_by(value, raw.time);
                }
            }
            let turn = turns.entry(write.to_string()).or_default();
            *turn += 1;
            let response = Body::read("", raw.response.as_deref().unwrap_or_default()).pairs;
            for (side, pairs) in [("request", &pairs), ("response", &response)] {
                for (name, value) in pairs {
                    origins.add(value, &format!("{write} {turn} {side} {name}"));
                }
            }
            self.recording.writes.push(write);
        }
    }

    fn add_state(&mut self) {
        let mut known = BTreeMap::<String, String>::new();
        for state in self.trace.states(self.test) {
            self.recording.has_state = true;
            let Some(step) = self.action_at(state.time) else { continue };
            let entries = state.entries.iter().flat_map(|(key, value)| {
                let mut pairs = Vec::new();
                add_text(&mut pairs, key.clone(), value);
                with_unique_names(pairs)
            });
            let current: BTreeMap<_, _> = entries.collect();
            let removed = known.keys().filter(|name| !current.contains_key(*name)).map(|name| {
                let name = Field::new(&(name.clone(), String::new()), 0.0, self.redactor).name;
                Field { name, ..Field::default() }
            });
            let changed = current.iter().filter(|(name, value)| known.get(*name) != Some(value));
            let changed = changed.map(|(name, value)| {
                let pair: Pair = (name.clone(), value.clone());
                let names_steps = self.steps_named_by(value, state.time);
                Field { names_steps, ..Field::new(&pair, state.time, self.redactor) }
            });
            let changes: Vec<_> = removed.chain(changed).collect();
            let all = &mut self.recording.steps[step].state_changes;
            all.retain(|earlier| changes.iter().all(|it| it.name != earlier.name));
            all.extend(changes);
            known = current;
        }
    }

    fn add_reads(&mut self) {
        let mut seen = HashSet::new();
        for (time, request) in self.trace.requests(self.test) {
            let is_read = request.method == "GET" && request.purpose == Purpose::Data;
            let Some(url) = Url::parse(&request.url).ok().filter(|_| is_read) else { continue };
            let route = route_of(&url, &request.url, self.redactor);
            if seen.insert(route.clone())
                && let Some(step) = self.action_at(time)
            {
                self.recording.steps[step].reads.push(route);
            }
        }
    }

    fn add_events(&mut self) {
        for event in self.trace.events(self.test) {
            let Some(step) = self.action_at(event.time) else { continue };
            let (kind, detail) = match event.kind {
                BrowserEventKind::Dialog => ("dialog", event.detail.as_str()),
                BrowserEventKind::Download => ("download", event.detail.as_str()),
                // A popup may not have its address yet when it is announced.
                BrowserEventKind::Popup => ("popup", ""),
            };
            let detail =
                short_digest(&regex!(r"[0-9a-fA-F-]*\d[0-9a-fA-F-]*").replace_all(detail, ""));
            self.recording.steps[step].events.push(Event { kind: kind.to_owned(), detail });
        }
    }
}

/// Where a run first met each value.
#[derive(Default)]
struct Origins(HashMap<String, Vec<String>>);

impl Origins {
    fn add(&mut self, value: &str, place: &str) {
        if !matches!(value, "" | "true" | "false" | "null") {
            let places = self.0.entry(value.to_owned()).or_default();
            if places.len() < MAX_ORIGINS {
                places.push(short_digest(place));
            }
        }
    }

    fn of(&self, value: &str) -> Vec<String> {
        self.0.get(value).cloned().unwrap_or_default()
    }
}

/// Playwright marks what an action or an assertion hits. For a count, a read or a wait, our own
/// engine finds what the call saw.
fn targets_of<'p>(call: &Call, page: &'p Page) -> Vec<Element<'p>> {
    let marked: Vec<_> = page.elements().filter(|it| it.has(TARGET)).collect();
    if !marked.is_empty() && !call.takes_list() {
        return marked;
    }
    let locator = call.locator();
    let mut found = locator.and_then(|it| page.find(&it).ok()).unwrap_or_default();
    if !call.takes_list() {
        found.truncate(1);
    }
    if found.len() > marked.len() { found } else { marked }
}

/// The texts by which a report of a click could name its element, or the control around it.
fn names_of(element: Element) -> Vec<String> {
    let control = element.lineage().take(3).find(|it| !it.name().is_empty()).unwrap_or(element);
    let hooks = ["id", "data-testid"].into_iter().filter_map(|name| control.attribute(name));
    let names = [control.name(), control.text()].into_iter().chain(hooks.map(str::to_owned));
    names.filter(|name| name.chars().count() > 1).map(|name| name.to_lowercase()).collect()
}

/// Marks the targets, and what a style sheet hides, since the stored page has no style sheets.
fn mark(root: &mut Node, page: &Page, targets: &[Element]) {
    let (mut hit, mut hidden) = (Vec::new(), Vec::new());
    for (ordinal, element) in page.elements().enumerate() {
        if targets.contains(&element) {
            hit.push(ordinal);
        }
        let starts_hidden_part =
            element.is_hidden() && element.parent().is_some_and(|it| !it.is_hidden());
        if starts_hidden_part && element.descendants().all(Element::is_hidden) {
            hidden.push(ordinal);
        }
    }
    root.mark(&hit, TARGET);
    root.mark(&hidden, "hidden");
}
