//! Reads a page that was saved as HTML.

use dom_query::{Document, NodeRef};

use super::{MAX_DEPTH, Node, Tag};
use crate::text::regex;

pub fn parse_html(html: &str) -> Result<Node, String> {
    let too_deep = || format!("its elements are nested more than {MAX_DEPTH} deep");
    if open_tags_pile_up(html) {
        return Err(too_deep());
    }
    let document = Document::from(html);
    convert(document.html_root(), 0).ok_or_else(too_deep)
}

/// An HTML parser takes quadratic time over nesting, so an absurd page is refused before it.
fn open_tags_pile_up(html: &str) -> bool {
    let needs_no_end_tag = regex!(
        "(?i)^(area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr|\
         p|li|dt|dd|tr|td|th|option)$"
    );
    let mut open = 0_usize;
    regex!(r"<(/?)([a-zA-Z][\w-]*)[^<>]*>").captures_iter(html).any(|tag| {
        if !needs_no_end_tag.is_match(&tag[2]) && !tag[0].ends_with("/>") {
            open = if tag[1].is_empty() { open + 1 } else { open.saturating_sub(1) };
        }
        open > 4 * MAX_DEPTH
    })
}

fn convert(node: NodeRef, depth: usize) -> Option<Node> {
    if depth > MAX_DEPTH {
        return None;
    }
    let Some(name) = node.node_name() else { return Some(Node::Text(node.text().to_string())) };
    let attributes = node.attrs().into_iter();
    let content = node.children_it(false).filter(|child| child.is_element() || child.is_text());
    Some(Node::Tag(Tag {
        name: name.to_lowercase(),
        attributes: attributes
            .map(|it| (it.name.local.to_string(), it.value.to_string()))
            .collect(),
        shadow: Vec::new(),
        children: content.map(|child| convert(child, depth + 1)).collect::<Option<_>>()?,
    }))
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_absurdly_deep_page_is_refused() {
        let refusal = super::parse_html(&"<div>".repeat(200_000)).unwrap_err();
        assert!(refusal.contains("nested more than 1024"));
    }
}
