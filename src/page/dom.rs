//! The page as one tree in document order. An open shadow root's content hangs below its host, and
//! a frame's document below its `iframe`.

use std::{cell::OnceCell, collections::HashMap, fmt::Write};

use dom_query::{Document, Matcher, NodeId};

use super::{
    Css,
    style::{Property, Styles, WIDTH},
};
use crate::text::{collapse, head};

/// Readers refuse a deeper tree, so code here may recurse. Chromium's parser stops at 512.
pub const MAX_DEPTH: usize = 1024;

/// A page as a reader hands it over.
#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    Text(String),
    Tag(Tag),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tag {
    /// In lower case.
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub shadow: Vec<Node>,
    /// For a frame, its document's root.
    pub children: Vec<Node>,
}

const DOCUMENT: &str = "#document";

struct Entry {
    /// Empty for text.
    name: String,
    attributes: Vec<(String, String)>,
    text: OnceCell<String>,
    parent: Option<usize>,
    /// One past the last descendant.
    end: usize,
    /// The document, or the host of the shadow root, within which ids are unique.
    id_scope: usize,
    has_shadow: bool,
    is_hidden: OnceCell<bool>,
    is_invisible: OnceCell<bool>,
}

/// What `Page::walk` comes by.
pub enum Visit<'a> {
    Enter(Element<'a>),
    Text(&'a str),
    Leave,
}

impl Node {
    /// Gives an attribute to the elements at these places in `Page::elements`.
    pub fn mark(&mut self, ordinals: &[usize], attribute: &str) {
        let (mut waiting, mut ordinal) = (vec![self], 0);
        while let Some(node) = waiting.pop() {
            let Self::Tag(tag) = node else { continue };
            if ordinals.contains(&ordinal) && tag.attributes.iter().all(|it| it.0 != attribute) {
                tag.attributes.push((attribute.to_owned(), String::new()));
            }
            ordinal += 1;
            waiting.extend(tag.children.iter_mut().chain(&mut tag.shadow).rev());
        }
    }
}

pub struct Page {
    entries: Vec<Entry>,
    /// The same nodes in a tree that standard CSS is matched on. Few selectors need it.
    twins: OnceCell<(Document, Vec<NodeId>)>,
    styles: OnceCell<Styles>,
    by_id: HashMap<(usize, String), usize>,
    labels_for: HashMap<(usize, String), Vec<usize>>,
    /// Whether a locator may start in any frame, as one made from `page.frame()` does.
    pub from_any_frame: bool,
}

impl Page {
    pub fn new(root: &Node) -> Self {
        let (by_id, labels_for) = Default::default();
        let (twins, styles) = Default::default();
        let mut page =
            Self { entries: vec![], twins, styles, by_id, labels_for, from_any_frame: false };
        page.add_document(std::slice::from_ref(root), None);
        page
    }

    fn add_document(&mut self, content: &[Node], parent: Option<usize>) {
        let index = self.entries.len();
        self.push(DOCUMENT, &[], parent, index);
        content.iter().for_each(|node| self.add(node, index, index));
        self.entries[index].end = self.entries.len();
    }

    fn add(&mut self, node: &Node, parent: usize, id_scope: usize) {
        let index = self.entries.len();
        let tag = match node {
            Node::Tag(tag) => tag,
            Node::Text(text) => {
                self.push("", &[], Some(parent), id_scope);
                self.entries[index].text = text.clone().into();
                return;
            }
        };
        self.push(&tag.name, &tag.attributes, Some(parent), id_scope);
        for (name, value) in &tag.attributes {
            if name == "id" {
                self.by_id.entry((id_scope, value.clone())).or_insert(index);
            } else if name == "for" && tag.name == "label" {
                self.labels_for.entry((id_scope, value.clone())).or_default().push(index);
            }
        }
        if matches!(tag.name.as_str(), "iframe" | "frame") {
            self.add_document(&tag.children, Some(index));
        } else {
            tag.children.iter().for_each(|child| self.add(child, index, id_scope));
            tag.shadow.iter().for_each(|child| self.add(child, index, index));
            self.entries[index].has_shadow = !tag.shadow.is_empty();
        }
        self.entries[index].end = self.entries.len();
    }

    fn push(
        &mut self,
        name: &str,
        attributes: &[(String, String)],
        parent: Option<usize>,
        id_scope: usize,
    ) {
        let (name, attributes, end) = (name.into(), attributes.into(), self.entries.len() + 1);
        let (text, is_hidden, is_invisible) = Default::default();
        self.entries.push(Entry {
            name,
            attributes,
            text,
            parent,
            end,
            id_scope,
            has_shadow: false,
            is_hidden,
            is_invisible,
        });
    }

    fn at(&self, index: usize) -> Element<'_> {
        Element { page: self, index }
    }

    fn twins(&self) -> &(Document, Vec<NodeId>) {
        self.twins.get_or_init(|| {
            let (document, mut ids) = (Document::default(), Vec::new());
            for entry in &self.entries {
                let twin = match entry.text.get().filter(|_| entry.name.is_empty()) {
                    Some(text) => document.tree.new_text(text.as_str()),
                    None => document.tree.new_element(&entry.name),
                };
                entry.attributes.iter().for_each(|(name, value)| twin.set_attr(name, value));
                if let Some(parent) = entry.parent.filter(|_| entry.name != DOCUMENT) {
                    document.tree.append_child_of(&ids[parent], &twin.id);
                }
                ids.push(twin.id);
            }
            (document, ids)
        })
    }

    /// Through every frame and shadow root, and past what is never shown, such as a script.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(Visit<'a>)) {
        let (mut ends, mut index) = (Vec::new(), 0);
        while index < self.entries.len() {
            let node = self.at(index);
            index = if node.has_no_text_of_its_own() { node.entry().end } else { index + 1 };
            if node.tag().is_empty() {
                visit(Visit::Text(node.raw_text()));
            } else if node.is_element() {
                visit(Visit::Enter(node));
                ends.push(node.entry().end);
            }
            while ends.pop_if(|end| *end <= index).is_some() {
                visit(Visit::Leave);
            }
        }
    }

    /// The documents in which a locator starts.
    pub fn roots(&self) -> Vec<Element<'_>> {
        let last = if self.from_any_frame { self.entries.len() } else { 1 };
        (0..last).map(|index| self.at(index)).filter(|it| it.tag() == DOCUMENT).collect()
    }

    /// The elements of every frame.
    pub fn elements(&self) -> impl Iterator<Item = Element<'_>> {
        (0..self.entries.len()).map(|index| self.at(index)).filter(|it| it.is_element())
    }
}

/// An element, and inside this module also a document or a text node.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    page: &'a Page,
    pub(super) index: usize,
}

impl PartialEq for Element<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Element<'a> {
    fn entry(self) -> &'a Entry {
        &self.page.entries[self.index]
    }

    pub(super) fn is_element(self) -> bool {
        !matches!(self.tag(), "" | DOCUMENT)
    }

    pub fn tag(self) -> &'a str {
        &self.entry().name
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        let found = self.entry().attributes.iter().find(|(it, _)| it == name);
        found.map(|(_, value)| value.as_str())
    }

    pub fn attributes(self) -> &'a [(String, String)] {
        &self.entry().attributes
    }

    pub fn page(self) -> &'a Page {
        self.page
    }

    /// Its document, or the host of the shadow root that it is in.
    pub(super) fn tree_root(self) -> Self {
        self.page.at(self.entry().id_scope)
    }

    /// The top nodes of a document, or of a host's shadow root.
    pub(super) fn own_tree_nodes(self) -> impl Iterator<Item = Self> {
        self.child_nodes().filter(move |it| it.tree_root() == self)
    }

    pub(super) fn light_nodes(self) -> impl Iterator<Item = Self> {
        self.child_nodes().filter(move |it| it.tree_root() != self)
    }

    /// Itself, then its ancestors, through frames too.
    pub fn surroundings(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |it| it.parent_node()).filter(|it| it.is_element())
    }

    pub fn has(self, name: &str) -> bool {
        self.attribute(name).is_some()
    }

    /// `input`'s type, in lower case and with its default. Empty for any other element.
    pub fn input_type(self) -> String {
        let given = || self.attribute("type").filter(|it| !it.is_empty()).unwrap_or("text");
        if self.tag() == "input" { given().to_lowercase() } else { String::new() }
    }

    /// `None` at the top of a frame.
    pub fn parent(self) -> Option<Self> {
        self.parent_node().filter(|parent| parent.is_element())
    }

    pub(super) fn parent_node(self) -> Option<Self> {
        self.entry().parent.map(|index| self.page.at(index))
    }

    /// Itself, then its ancestors within its frame.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |element| element.parent())
    }

    pub fn precedes(self, other: Self) -> bool {
        self.index < other.index
    }

    pub fn contains(self, other: Self) -> bool {
        (self.index..self.entry().end).contains(&other.index)
    }

    fn siblings_from(self, first: usize, end: usize) -> impl Iterator<Item = Self> {
        let page = self.page;
        let within = move |index: usize| (index < end).then(|| page.at(index));
        std::iter::successors(within(first), move |node| within(node.entry().end))
    }

    /// Elements and text, from the light tree and the shadow root.
    pub(super) fn child_nodes(self) -> impl Iterator<Item = Self> {
        self.siblings_from(self.index + 1, self.entry().end).filter(|it| it.tag() != DOCUMENT)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.child_nodes().filter(|node| node.is_element())
    }

    pub(super) fn later_siblings(self) -> impl Iterator<Item = Self> {
        let end = self.parent_node().map_or(0, |parent| parent.entry().end);
        self.siblings_from(self.entry().end, end).filter(|node| node.is_element())
    }

    /// Through shadow roots, but not into frames.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let (page, end) = (self.page, self.entry().end);
        let within = move |index: usize| (index < end).then(|| page.at(index));
        let next = move |node: &Self| {
            within(if node.tag() == DOCUMENT { node.entry().end } else { node.index + 1 })
        };
        std::iter::successors(within(self.index + 1), next).filter(|node| node.is_element())
    }

    pub(super) fn content_frame(self) -> Option<Self> {
        self.siblings_from(self.index + 1, self.entry().end).find(|it| it.tag() == DOCUMENT)
    }

    /// The nodes that are shown inside this one: a shadow root's, or those given to a slot.
    pub(super) fn shown_nodes(self) -> Vec<Self> {
        let in_shadow_of = |node: &Self, host: Self| node.entry().id_scope == host.index;
        let host = self.page.at(self.entry().id_scope);
        let preferred: Vec<_> = if self.tag() == "slot" && host.is_element() {
            let name = self.attribute("name").unwrap_or("");
            let light = host.child_nodes().filter(|node| !in_shadow_of(node, host));
            light.filter(|node| node.attribute("slot").unwrap_or("") == name).collect()
        } else {
            self.child_nodes().filter(|node| in_shadow_of(node, self)).collect()
        };
        if preferred.is_empty() { self.child_nodes().collect() } else { preferred }
    }

    /// Whether it is a child of a shadow root's host for which that root has no slot.
    pub(super) fn lacks_slot(self) -> bool {
        let Some(host) =
            self.parent().filter(|it| it.entry().has_shadow && self.tree_root() != *it)
        else {
            return false;
        };
        let name = self.attribute("slot").unwrap_or("");
        !host.descendants().any(|it| {
            it.tag() == "slot"
                && it.tree_root() == host
                && it.attribute("name").unwrap_or("") == name
        })
    }

    /// The element with this id, as seen from here.
    pub(super) fn by_id(self, id: &str) -> Option<Self> {
        let index = self.page.by_id.get(&(self.entry().id_scope, id.to_owned()))?;
        Some(self.page.at(*index))
    }

    pub fn labels(self) -> Vec<Self> {
        let is_labelable = |it: &Self| {
            let tags = ["input", "textarea", "select", "button", "meter", "output", "progress"];
            tags.contains(&it.tag()) && it.input_type() != "hidden"
        };
        if !is_labelable(&self) {
            return Vec::new();
        }
        let id = self.attribute("id").filter(|id| self.by_id(id) == Some(self));
        let pointing =
            id.and_then(|id| self.page.labels_for.get(&(self.entry().id_scope, id.into())));
        let wrapping = self.lineage().find(|it| it.tag() == "label").filter(|label| {
            !label.has("for") && label.descendants().find(is_labelable) == Some(self)
        });
        pointing.into_iter().flatten().map(|&index| self.page.at(index)).chain(wrapping).collect()
    }

    pub(super) fn has_no_text_of_its_own(self) -> bool {
        matches!(self.tag(), "script" | "style" | "noscript" | "head" | "template")
    }

    /// The text that Playwright matches on, with its white space as it is.
    pub(super) fn raw_text(self) -> &'a str {
        self.entry().text.get_or_init(|| {
            if matches!(self.input_type().as_str(), "submit" | "button" | "reset") {
                return self.attribute("value").unwrap_or("").to_owned();
            }
            let nodes = self.child_nodes().filter(|node| !node.has_no_text_of_its_own());
            nodes.map(Self::raw_text).collect()
        })
    }

    pub fn text(self) -> String {
        collapse(self.raw_text())
    }

    pub(super) fn matches(self, matcher: &Matcher) -> bool {
        let (document, ids) = self.page.twins();
        document.tree.get_unchecked(&ids[self.index]).is_match(matcher)
    }

    pub(super) fn is_selected_by(self, selector: &str) -> bool {
        Css::parse(selector).is_ok_and(|css| css.selects(self))
    }

    /// What its own style or a rule sets.
    pub(super) fn style(self, property: Property) -> Option<String> {
        let page = self.page;
        let styles = page.styles.get_or_init(|| {
            let width = page.elements().next().and_then(|it| it.attribute(WIDTH)?.parse().ok());
            Styles::of(page.elements().filter(|it| it.tag() == "style"), width.unwrap_or(1280.0))
        });
        self.is_element().then(|| styles.value(self, property))?
    }

    /// `hides_itself` tells of one element, and this of it and its ancestors.
    pub(super) fn is_not_rendered(self, hides_itself: fn(Self) -> bool) -> bool {
        *self.entry().is_hidden.get_or_init(|| {
            self.parent().is_some_and(|it| it.is_not_rendered(hides_itself)) || hides_itself(self)
        })
    }

    /// Unlike `display`, a child can undo it.
    pub(super) fn is_invisible(self) -> bool {
        *self.entry().is_invisible.get_or_init(|| {
            match self.style(Property::Visibility).as_deref() {
                Some("hidden" | "collapse") => true,
                Some("visible" | "initial") => false,
                _ => self.parent().is_some_and(Self::is_invisible),
            }
        })
    }

    /// The text that is directly inside it.
    pub fn own_text(self) -> String {
        let texts =
            self.child_nodes().filter(|node| node.tag().is_empty() && self.tag() != "textarea");
        collapse(&texts.map(Self::raw_text).collect::<String>())
    }

    /// Short markup for people.
    pub fn markup(self) -> String {
        match self.tag() {
            "input" | "img" | "textarea" => self.start_tag(),
            tag => format!("{}{}</{tag}>", self.start_tag(), head(&self.text(), 80)),
        }
    }

    /// With the attributes that name it. It leaves out values, which may be something that was typed.
    pub fn start_tag(self) -> String {
        let mut markup = format!("<{}", self.tag());
        for (name, value) in &self.entry().attributes {
            let shown = ["id", "class", "name", "type", "role", "aria-label", "placeholder"];
            if shown.contains(&name.as_str()) || name.contains("test") || name == "data-qa" {
                let _ = write!(markup, " {name}=\"{}\"", head(&collapse(value), 80));
            }
        }
        markup + ">"
    }
}
