//! What the hook tells of a test while it runs, as the same evidence that a trace gives afterwards.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Call, Evidence, Failure, Frame, Happening, HappeningKind, Request, SavedPage, Trace,
    trace_lines::started_call,
};
use crate::page::{Locator, MAX_DEPTH, Node, Page, Tag};

/// The attribute of a live element that scrolls. It holds the height of what is in view, in pixels.
pub const WINDOW: &str = "fixwright-window";

#[derive(Deserialize)]
pub struct CallEvent {
    pub moment: Moment,
    pub id: String,
    /// The test's key. It is `None` in a script.
    pub test: Option<String>,
    time: f64,
    /// These three come only with `Moment::Start`.
    #[serde(default)]
    method: String,
    #[serde(default)]
    params: Value,
    #[serde(default)]
    stack: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Moment {
    /// The call is about to be made.
    Start,
    /// It has failed, or has waited for some time on a page on which nothing happens.
    Stuck,
    Success,
}

pub struct LivePage {
    pub page: Arc<SavedPage>,
    /// The requests that have failed and the exceptions, since the page was last read.
    pub faults: Vec<Happening>,
}

/// The calls of a running test, oldest first.
#[derive(Clone, Default)]
pub struct LiveRun {
    calls: Vec<Call>,
    faults: Vec<Happening>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedNode {
    depth: usize,
    in_shadow: bool,
    text: Option<String>,
    #[serde(default)]
    tag: String,
    #[serde(default)]
    attributes: Vec<(String, String)>,
}

impl LivePage {
    /// The error is a sentence.
    pub fn read(reading: &Value) -> Result<Self, String> {
        let listed = crate::types::well_formed(reading["nodes"].as_str().unwrap_or(""));
        let nodes: Vec<ListedNode> =
            serde_json::from_str(&listed).map_err(|it| format!("{it}."))?;
        if nodes.iter().any(|it| it.depth > MAX_DEPTH) {
            return Err(format!("The page is nested more than {MAX_DEPTH} deep."));
        }
        let mut nodes = nodes.into_iter().peekable();
        let first = nodes.next().ok_or("The page is empty.")?;
        let (root, url) =
            (tree_of(first, &mut nodes), reading["url"].as_str().unwrap_or("").to_owned());
        let faults = reading["faults"].as_array().into_iter().flatten().filter_map(fault_in);
        let page = Arc::new(SavedPage { root, url, origin: "the live page" });
        Ok(Self { page, faults: faults.collect() })
    }
}

/// Takes the descendants of `own` from the start of `rest`.
fn tree_of(
    own: ListedNode,
    rest: &mut std::iter::Peekable<std::vec::IntoIter<ListedNode>>,
) -> Node {
    if let Some(text) = own.text {
        return Node::Text(text);
    }
    let mut tag =
        Tag { name: own.tag.to_lowercase(), attributes: own.attributes, ..Tag::default() };
    while let Some(child) = rest.next_if(|it| it.depth == own.depth + 1) {
        let siblings = if child.in_shadow { &mut tag.shadow } else { &mut tag.children };
        siblings.push(tree_of(child, rest));
    }
    Node::Tag(tag)
}

fn fault_in(fault: &Value) -> Option<Happening> {
    let text = |name: &str| fault[name].as_str().unwrap_or("").to_owned();
    let kind = match Request::read(fault) {
        Some(request) => HappeningKind::Request(request),
        None => HappeningKind::PageError { message: text("message"), stack: text("stack") },
    };
    Some(Happening { page: None, test: String::new(), time: fault["time"].as_f64()?, kind })
}

impl LiveRun {
    /// Takes `event` in, and returns the call that it is about.
    pub fn follow(&mut self, event: &CallEvent) -> Option<&Call> {
        if event.moment == Moment::Start {
            let frame = |it: &Value| {
                let number = |name: &str| it[name].as_u64().unwrap_or(0) as usize;
                Some(Frame {
                    file: it["file"].as_str()?.to_owned(),
                    line: number("line"),
                    column: number("column"),
                })
            };
            let line = json!({ "callId": event.id, "pageId": "live", "method": event.method, "params": event.params });
            self.calls.push(Call {
                start: event.time,
                end: Some(event.time),
                test: event.test.clone().unwrap_or_default(),
                stack: event.stack.iter().filter_map(frame).collect(),
                ..started_call(&line)
            });
        }
        self.calls.iter().rfind(|it| it.id == event.id)
    }

    /// Notes that the call `id` has been made with `locator` in place of its own.
    pub fn substitute(&mut self, id: &str, locator: &Locator) {
        if let Some(call) = self.calls.iter_mut().rfind(|it| it.id == id) {
            call.selector = Some(locator.to_selector());
        }
    }

    pub fn add_faults(&mut self, page: &LivePage) {
        self.faults.extend(page.faults.iter().cloned());
    }

    /// The calls up to the one that is held, as the failure that it is about to become on `page`.
    /// `earlier` is a failure of the same test.
    pub fn as_failure(
        &self,
        id: &str,
        page: &Arc<SavedPage>,
        earlier: &Evidence,
    ) -> Option<Evidence> {
        let index = self.calls.iter().rposition(|it| it.id == id)?;
        let mut calls = self.calls[..=index].to_vec();
        let held = &mut calls[index];
        let locator = Locator::from_selector(held.selector.as_ref()?).ok()?;
        let matches = Page::new(&page.root).find(&locator).ok()?.len();
        held.log = vec![format!("waiting for {locator}")];
        held.error = Some(match matches {
            0 => "no element was found".to_owned(),
            2.. if !held.takes_list() => {
                "strict mode violation: it matches several elements".to_owned()
            }
            _ => "the locator resolved to an element, and the call did not succeed".to_owned(),
        });
        let failure = Failure::of_call(held);
        let test_id_attribute = earlier.trace.as_ref().and_then(|it| it.test_id_attribute.clone());
        let trace = Trace { calls, test_id_attribute, ..Trace::default() };
        Some(Evidence {
            failure,
            trace: Some(trace),
            failing_call: Some(index),
            page: Some(page.clone()),
            happenings: self.faults.clone(),
            place: earlier.place,
            ..Evidence::of_run("", "", Ok(None), None)
        })
    }
}
