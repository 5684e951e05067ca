//! Rebuilds the page as it was at a call, from a trace's DOM snapshots.
//!
//! A node is a string or `[TAG, {attributes}?, ...children]`. `[[n, i]]` repeats node `i` of the
//! snapshot `n` back in the same frame, counted in post-order and without such references.

use std::{collections::HashMap, sync::OnceLock};

use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::trace::{Call, Trace};
use crate::{
    page::{MAX_DEPTH, Node, Tag, WIDTH},
    text::digest,
};

/// The attribute of the element that a call hit.
pub const TARGET: &str = "fixwright-target";
/// The attribute of a field that is not empty. It holds a digest of the value that is too short to
/// give the value away, and is the same for all passwords.
pub const VALUE: &str = "fixwright-value";
pub const PASSWORD_VALUE: &str = "0000";

/// References can repeat a subtree without end, so the result is bounded, and not only the input.
const MAX_NODES: usize = 2_000_000;
const MAX_BYTES: usize = 256 << 20;
/// Calls that start closer together than this were started side by side.
const SETTLING_MS: f64 = 500.0;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    #[serde(default)]
    pub call_id: String,
    pub page_id: String,
    pub frame_id: String,
    frame_url: String,
    #[serde(default)]
    pub is_main_frame: bool,
    pub timestamp: f64,
    #[serde(default)]
    viewport: Value,
    html: Box<RawValue>,
    /// Many a snapshot is never needed, and one that later ones refer to is needed for each of them.
    #[serde(skip)]
    parsed: OnceLock<Result<Parsed, String>>,
}

impl Snapshot {
    fn parsed(&self) -> Result<&Parsed, String> {
        let parse = || {
            let mut nodes = Vec::new();
            let root = flatten(parse_deep(self.html.get())?, &mut nodes).ok_or(DAMAGED)?;
            Ok(Parsed { nodes, root })
        };
        self.parsed.get_or_init(parse).as_ref().map_err(String::clone)
    }

    /// What its password fields hold, however it got there.
    pub fn passwords(&self) -> Vec<String> {
        let html = self.html.get();
        let fields = html.match_indices(r#"["INPUT",{"#).filter(|_| html.contains("password"));
        let attributes = fields.filter_map(|(at, tag)| {
            serde_json::Deserializer::from_str(&html[at + tag.len() - 1..])
                .into_iter::<Value>()
                .next()?
                .ok()
        });
        let values = attributes
            .filter(|it| it["type"] == "password")
            .filter_map(|it| Some(it["__playwright_value_"].as_str()?.to_owned()));
        values.filter(|it| !it.is_empty()).collect()
    }
}

/// One snapshot's nodes in post-order. The last is the root, unless the root is a reference.
#[derive(Debug)]
struct Parsed {
    nodes: Vec<Item>,
    root: Child,
}

#[derive(Debug)]
enum Item {
    Text(String),
    Tag { name: String, attributes: Vec<(String, String)>, children: Vec<Child> },
}

#[derive(Debug, Clone, Copy)]
struct Child {
    back: usize,
    index: usize,
}

impl Trace {
    /// The page and its address when the call at `index` ended. The error reads as a clause.
    pub(super) fn page_at(&self, index: usize) -> Result<(Node, String), String> {
        let call = &self.calls[index];
        // A call that was cut off has only the snapshot from its start, when the page may still have
        // been loading. The next call on that page saw it as it was at the end.
        let later = self.calls.iter().chain(&self.looks).filter(|it| {
            call.end.is_none() && it.page == call.page && it.start > call.start + SETTLING_MS
        });
        match later.min_by(|a, b| a.start.total_cmp(&b.start)) {
            Some(next) => self.page_for(next, Moment::Start, false),
            None => self.page_for(call, Moment::End, false),
        }
    }

    /// The page as the call saw it, in which its element has `TARGET` if Playwright marked it. An action
    /// saw the page before its own effect, and a check the page that it waited for.
    pub fn page_with_target(&self, call: &Call) -> Result<(Node, String), String> {
        self.page_for(call, if call.operates() { Moment::Input } else { Moment::End }, true)
    }

    pub fn page_before(&self, call: &Call) -> Result<(Node, String), String> {
        self.page_for(call, Moment::Start, false)
    }

    pub fn page_after(&self, call: &Call) -> Result<(Node, String), String> {
        self.page_for(call, Moment::End, false)
    }

    fn page_for(
        &self,
        call: &Call,
        moment: Moment,
        marks_target: bool,
    ) -> Result<(Node, String), String> {
        let frames =
            self.snapshots.iter().filter(|((recording, _), _)| *recording == call.recording);
        let mut frames: Vec<_> = frames
            .filter_map(|(_, history)| Some(&history[..=position_at(history, call, moment)?]))
            .filter(|history| Some(&latest(history).page_id) == call.page.as_ref())
            .collect();
        frames.sort_by(|a, b| a[0].timestamp.total_cmp(&b[0].timestamp));
        let main = frames.iter().rposition(|history| latest(history).is_main_frame);
        let main = frames.remove(main.ok_or("the failing call has no snapshot")?);

        let mut builder = Builder {
            call,
            marks_target,
            style_sheets: &self.style_sheets,
            frames,
            nodes: 0,
            bytes: 0,
        };
        let mut root = builder.document(main, 0)?;
        if let (Node::Tag(root), Some(width)) = (&mut root, latest(main).viewport["width"].as_f64())
        {
            root.attributes.push((WIDTH.to_owned(), width.to_string()));
        }
        Ok((root, latest(main).frame_url.clone()))
    }
}

/// Returns the address of a page in its last snapshot before `time`. While the page first loads
/// there is none, and the next snapshot serves.
pub(super) fn page_url_at(
    snapshots: &HashMap<(usize, String), Vec<Snapshot>>,
    page: &Value,
    time: f64,
) -> String {
    let histories = snapshots.values().filter(|it| it[0].is_main_frame && *page == it[0].page_id);
    let mut loaded = histories.flatten().filter(|it| it.frame_url != "about:blank");
    let before = loaded.clone().filter(|it| it.timestamp <= time);
    let nearest = before.max_by(|a, b| a.timestamp.total_cmp(&b.timestamp)).or(loaded.next());
    nearest.map(|it| it.frame_url.clone()).unwrap_or_default()
}

#[derive(Clone, Copy)]
enum Moment {
    Start,
    /// When the element has been found, and before it is operated.
    Input,
    End,
}

/// The call's own snapshot of a frame, or else the last one from before the call.
fn position_at(history: &[Snapshot], call: &Call, moment: Moment) -> Option<usize> {
    let is_own = |it: &Snapshot| it.call_id == call.id;
    let own = match moment {
        Moment::Start => history.iter().position(is_own),
        Moment::Input => {
            let mut own = history.iter().enumerate().filter(|it| is_own(it.1));
            let first = own.next();
            // The last of three is from afterwards, and so is the last of two.
            own.next().filter(|_| own.next().is_some()).or(first).map(|it| it.0)
        }
        Moment::End => history.iter().rposition(is_own),
    };
    own.or_else(|| history.iter().rposition(|it| it.timestamp <= call.start))
}

fn latest(history: &[Snapshot]) -> &Snapshot {
    &history[history.len() - 1]
}

struct Builder<'a> {
    call: &'a Call,
    marks_target: bool,
    style_sheets: &'a HashMap<String, String>,
    /// The frames that are not placed yet, each with its history up to the call.
    frames: Vec<&'a [Snapshot]>,
    nodes: usize,
    bytes: usize,
}

impl<'a> Builder<'a> {
    fn document(&mut self, history: &'a [Snapshot], depth: usize) -> Result<Node, String> {
        let root = latest(history).parsed()?.root;
        self.node(history, root, depth)
    }

    fn node(
        &mut self,
        history: &'a [Snapshot],
        child: Child,
        depth: usize,
    ) -> Result<Node, String> {
        self.nodes += 1;
        if depth > MAX_DEPTH || self.nodes > MAX_NODES || self.bytes > MAX_BYTES {
            return Err(too_large());
        }
        let length = history.len().checked_sub(child.back).filter(|&length| length > 0);
        let history = &history[..length.ok_or(DAMAGED)?];
        let parsed = latest(history).parsed()?;
        let (name, attributes, children) = match parsed.nodes.get(child.index).ok_or(DAMAGED)? {
            Item::Tag { name, attributes, children } => (name, attributes, children),
            Item::Text(text) => {
                self.bytes += text.len();
                return Ok(Node::Text(text.clone()));
            }
        };
        self.bytes +=
            attributes.iter().map(|(name, value)| name.len() + value.len()).sum::<usize>();
        let mut tag = Tag { name: name.clone(), attributes: attributes.clone(), ..Tag::default() };
        if matches!(name.as_str(), "iframe" | "frame") {
            if let Some(frame) = self.take_frame(&tag) {
                tag.children.push(self.document(frame, depth + 1)?);
            }
        } else {
            for &child in children {
                match self.node(history, child, depth + 1)? {
                    Node::Tag(root) if root.attributes.iter().any(|(it, _)| it == SHADOW_ROOT) => {
                        tag.shadow = root.children;
                    }
                    node => tag.children.push(node),
                }
            }
        }
        // An older trace leaves each call's mark in place, with its id.
        let is_target = |(name, value): &(String, String)| {
            name == "__playwright_target__" && (value.is_empty() || *value == self.call.id)
        };
        if self.marks_target && tag.attributes.iter().any(is_target) {
            tag.attributes.push((TARGET.to_owned(), String::new()));
        }
        if let Some(text) = self.sheet_of(&tag, &latest(history).frame_url) {
            self.bytes += text.len();
            (tag.name, tag.children) = ("style".to_owned(), vec![Node::Text(text.clone())]);
        }
        restore_state(&mut tag.attributes);
        Ok(Node::Tag(tag))
    }

    /// The text of the style sheet that a `link` brings in.
    fn sheet_of(&self, tag: &Tag, frame_url: &str) -> Option<&'a String> {
        let href = tag.attributes.iter().find(|(name, _)| tag.name == "link" && name == "href")?;
        self.style_sheets.get(url::Url::parse(frame_url).ok()?.join(&href.1).ok()?.as_str())
    }

    /// A frame's first snapshot does not name its content yet. One frame that is left over is it.
    fn take_frame(&mut self, tag: &Tag) -> Option<&'a [Snapshot]> {
        let source = tag.attributes.iter().find(|(name, _)| name == "src").map_or("", |(_, it)| it);
        let position = match source.strip_prefix("/snapshot/") {
            Some(id) => self.frames.iter().position(|it| latest(it).frame_id == id)?,
            None => {
                let mut current = (0..self.frames.len())
                    .filter(|&it| latest(self.frames[it]).call_id == self.call.id);
                current.next().filter(|_| current.next().is_none())?
            }
        };
        Some(self.frames.remove(position))
    }
}

const DAMAGED: &str = "a snapshot is damaged";
const SHADOW_ROOT: &str = "__playwright_shadow_root_";

fn too_large() -> String {
    format!("it is nested more than {MAX_DEPTH} deep, or has more than {MAX_NODES} nodes")
}

/// Turns Playwright's notes of live state into the attributes that mean the same. Typed values are
/// replaced by digests, since they may be secret.
fn restore_state(attributes: &mut Vec<(String, String)>) {
    for (note, attribute) in [
        ("__playwright_checked_", "checked"),
        ("__playwright_selected_", "selected"),
        ("__playwright_dialog_open_", "open"),
    ] {
        if let Some(is_set) =
            attributes.iter().find(|(name, _)| name == note).map(|(_, it)| it != "false")
        {
            attributes.retain(|(name, _)| name != attribute);
            attributes.extend(is_set.then(|| (attribute.to_owned(), String::new())));
        }
    }
    if let Some(digest) = value_digest(attributes) {
        attributes.push((VALUE.to_owned(), digest));
    }
    attributes.retain(|(name, _)| name == SHADOW_ROOT || !name.starts_with("__playwright"));
}

fn value_digest(attributes: &[(String, String)]) -> Option<String> {
    let attribute = |name: &str| attributes.iter().find(|it| it.0 == name).map(|it| it.1.as_str());
    let value = attribute("__playwright_value_").filter(|it| !it.is_empty())?;
    if attribute("type").is_some_and(|it| it.eq_ignore_ascii_case("password")) {
        return Some(PASSWORD_VALUE.to_owned());
    }
    Some(digest_of_value(value))
}

/// What the attribute `VALUE` holds for a field that is no password field.
pub fn digest_of_value(value: &str) -> String {
    digest(value)[..4].to_owned()
}

/// Real pages nest deeper than serde_json's own limit, so ours is checked first.
fn parse_deep(json: &str) -> Result<Value, String> {
    let (mut depth, mut in_string) = (0_usize, false);
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(too_large());
        }
    }
    let mut parser = serde_json::Deserializer::from_str(json);
    parser.disable_recursion_limit();
    Value::deserialize(&mut parser).map_err(|_| DAMAGED.to_owned())
}

fn flatten(node: Value, nodes: &mut Vec<Item>) -> Option<Child> {
    let item = match node {
        Value::String(text) => Item::Text(text),
        Value::Array(parts) => {
            let mut parts = parts.into_iter().peekable();
            let name = match parts.next()? {
                Value::String(name) => name.to_lowercase(),
                reference => {
                    let (back, index) = serde_json::from_value(reference).ok()?;
                    return Some(Child { back, index });
                }
            };
            let attributes = match parts.next_if(Value::is_object) {
                Some(Value::Object(fields)) => (fields.into_iter())
                    .filter_map(|(name, value)| Some((name, value.as_str()?.to_owned())))
                    .collect(),
                _ => Vec::new(),
            };
            let children = parts.map(|child| flatten(child, nodes)).collect::<Option<_>>()?;
            Item::Tag { name, attributes, children }
        }
        _ => return None,
    };
    nodes.push(item);
    Some(Child { back: 0, index: nodes.len() - 1 })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rebuild(html: &[&str]) -> Result<(Node, String), String> {
        let snapshot = |html: &&str| {
            let line = format!(
                r#"{{"callId":"c","pageId":"p","frameId":"f","frameUrl":"u","isMainFrame":true,"timestamp":0,"html":{html}}}"#
            );
            serde_json::from_str(&line).unwrap()
        };
        let call = Call { id: "c".into(), page: Some("p".into()), ..Call::default() };
        let snapshots = [((0, "f".to_owned()), html.iter().map(snapshot).collect())].into();
        let trace = Trace { calls: vec![call], snapshots, ..Trace::default() };
        crate::threads::with_stack(64 << 20, || trace.page_at(0)).unwrap()
    }

    #[test]
    fn a_field_keeps_only_a_digest_of_its_value() {
        let kept = |kind: &str, value: &str| {
            let html = format!(r#"["INPUT",{{"type":"{kind}","__playwright_value_":"{value}"}}]"#);
            let Ok((Node::Tag(tag), _)) = rebuild(&[&html]) else { panic!("no field") };
            tag.attributes[1..].to_vec()
        };
        assert_eq!(kept("text", "abc"), [(VALUE.to_owned(), "ba78".to_owned())]);
        assert_eq!(kept("text", ""), []);
        assert_eq!(kept("password", "abc"), kept("password", "xyz"));
    }

    #[test]
    fn references_that_lead_nowhere_or_in_circles_are_refused() {
        assert_eq!(rebuild(&["[[3,0]]"]).unwrap_err(), DAMAGED);
        assert_eq!(rebuild(&[r#"["A"]"#, "[[1,7]]"]).unwrap_err(), DAMAGED);
        assert_eq!(rebuild(&[r#"["A",{},[[0,0]]]"#]).unwrap_err(), too_large());
        assert_eq!(
            rebuild(&[&(r#"["A","#.repeat(5000) + "\"\"" + &"]".repeat(5000))]).unwrap_err(),
            too_large()
        );
    }
}
