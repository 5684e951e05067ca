//! The pages of a recording. A part that several pages share is kept once.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::prune;
use crate::{
    page::{MAX_DEPTH, Node, Tag},
    redact::Redactor,
};

const MAX_NODES: usize = 2_000_000;

/// A tag with its attributes, children and shadow root's children, or with no tag a text. A child
/// is the index of an earlier part.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Part(String, Vec<(String, String)>, Vec<u32>, Vec<u32>, String);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Pages {
    parts: Vec<Part>,
    /// The index of each part, by what it was before redaction.
    #[serde(skip)]
    known: HashMap<Part, u32>,
}

impl Pages {
    /// `None` for a node that is left out. `url` is that of the page.
    pub fn add(&mut self, node: &Node, url: &str, redactor: &Redactor) -> Option<u32> {
        self.add_inside(false, node, url, redactor)
    }

    fn add_inside(
        &mut self,
        is_typed: bool,
        node: &Node,
        url: &str,
        redactor: &Redactor,
    ) -> Option<u32> {
        let part = match node {
            Node::Text(text) => {
                Part(String::new(), vec![], vec![], vec![], prune::text(text, is_typed))
            }
            Node::Tag(tag) => {
                let keeps_content = prune::keeps_content(tag)?;
                let is_typed = is_typed || prune::is_editable(tag);
                let mut add = |nodes: &[Node]| {
                    nodes
                        .iter()
                        .filter(|_| keeps_content)
                        .filter_map(|it| self.add_inside(is_typed, it, url, redactor))
                        .collect()
                };
                Part(
                    tag.name.clone(),
                    prune::attributes(tag, url),
                    add(&tag.children),
                    add(&tag.shadow),
                    String::new(),
                )
            }
        };
        let index = self.known.get(&part).copied().unwrap_or_else(|| {
            let mut hidden = part.clone();
            let values = hidden.1.iter_mut().map(|it| (it.0.as_str(), &mut it.1));
            for (name, text) in
                values.chain([("", &mut hidden.4)]).filter(|it| !it.1.trim().is_empty())
            {
                *text = prune::stored(redactor, name, text);
            }
            self.parts.push(hidden);
            self.known.insert(part, self.parts.len() as u32 - 1);
            self.parts.len() as u32 - 1
        });
        Some(index)
    }

    /// `None` when the file is damaged.
    pub fn get(&self, index: u32) -> Option<Node> {
        self.node(index, 0, &mut { MAX_NODES })
    }

    fn node(&self, index: u32, depth: usize, room: &mut usize) -> Option<Node> {
        *room = room.checked_sub(1).filter(|_| depth <= MAX_DEPTH)?;
        let Part(name, attributes, children, shadow, text) = self.parts.get(index as usize)?;
        if name.is_empty() {
            return Some(Node::Text(text.clone()));
        }
        let mut all = |indices: &[u32]| {
            indices.iter().map(|&it| self.node(it, depth + 1, room)).collect::<Option<_>>()
        };
        Some(Node::Tag(Tag {
            name: name.clone(),
            attributes: attributes.clone(),
            children: all(children)?,
            shadow: all(shadow)?,
        }))
    }
}
