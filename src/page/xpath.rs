//! XPath 1.0, by sxd-xpath on a copy of one frame. As in a browser, it does not enter shadow roots.

use std::collections::HashMap;

use sxd_document::{Package, dom};
use sxd_xpath::{Context, Factory, Value, nodeset::Node};

use super::Element;
use crate::text::regex;

/// `scopes` are where the expression starts.
pub fn select<'a>(expression: &str, scopes: &[Element<'a>]) -> Result<Vec<Element<'a>>, String> {
    let unsupported =
        || format!("the XPath `{}` is not supported", crate::text::head(expression, 80));
    // HTML has no namespace prefixes, and the engine panics at one.
    let unquoted = regex!(r#""[^"]*"|'[^']*'|::"#).replace_all(expression, "");
    if unquoted.contains(':') {
        return Err(unsupported());
    }
    let mut found = Vec::new();
    for scopes in scopes.chunk_by(|a, b| a.tree_root() == b.tree_root()) {
        let package = Package::new();
        let (document, top) = (package.as_document(), scopes[0].tree_root());
        let mut copies = HashMap::new();
        // A shadow root has several top elements, where a document may have one.
        let parent = top.is_element().then(|| document.create_element("shadow-root"));
        parent.iter().for_each(|it| document.root().append_child(*it));
        top.own_tree_nodes().for_each(|it| copy(it, parent, document, &mut copies));
        #[expect(clippy::mutable_key_type, reason = "an element is hashed by its address")]
        let originals: HashMap<_, _> = copies.values().copied().collect();
        for scope in scopes {
            // Playwright searches below an element, also when the path starts at the root.
            let relative = if scope.is_element() && expression.starts_with('/') {
                format!(".{expression}")
            } else {
                expression.to_owned()
            };
            let xpath = Factory::new().build(&relative).ok().flatten().ok_or_else(unsupported)?;
            let start = copies
                .get(&scope.index)
                .map_or(Node::Root(document.root()), |it| Node::Element(it.0));
            let Ok(Value::Nodeset(nodes)) = xpath.evaluate(&Context::new(), start) else {
                return Err(unsupported());
            };
            found.extend(nodes.iter().filter_map(|it| originals.get(&it.element()?)));
        }
    }
    Ok(found)
}

fn copy<'a, 'd>(
    node: Element<'a>,
    parent: Option<dom::Element<'d>>,
    document: dom::Document<'d>,
    copies: &mut HashMap<usize, (dom::Element<'d>, Element<'a>)>,
) {
    if !node.is_element() {
        return parent
            .into_iter()
            .for_each(|it| it.append_child(document.create_text(node.raw_text())));
    }
    let element = document.create_element(node.tag());
    for (name, value) in node.attributes() {
        element.set_attribute_value(name.as_str(), value);
    }
    match parent {
        Some(parent) => parent.append_child(element),
        None => document.root().append_child(element),
    }
    copies.insert(node.index, (element, node));
    node.light_nodes().for_each(|it| copy(it, Some(element), document, copies));
}
