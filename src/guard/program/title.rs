//! Spells the title of a test as the source does, for when it is not one known text.

use crate::script::{Kind, Tree};

/// Returns the text of a title, with `${…}` around each part that is code.
pub fn as_written(title: &Tree) -> String {
    match (title.kind, &title.children[..]) {
        (Kind::Text, _) => title.text.clone(),
        (Kind::Template, parts) => {
            let mut parts = parts.iter().map(as_written);
            let texts = title.text.split("${}");
            texts.map(|text| format!("{text}{}", parts.next().unwrap_or_default())).collect()
        }
        (Kind::Operator, [left, right]) if title.text == "+" && has_text(title) => {
            format!("{}{}", as_written(left), as_written(right))
        }
        _ => format!("${{{}}}", code(title)),
    }
}

fn has_text(tree: &Tree) -> bool {
    tree.any(&|it: &Tree| matches!(it.kind, Kind::Text | Kind::Template))
}

fn code(tree: &Tree) -> String {
    let text = &tree.text;
    match (tree.kind, &tree.children[..]) {
        (Kind::Text, _) => format!("'{text}'"),
        (Kind::Member, [owner]) => format!("{}.{text}", code(owner)),
        (Kind::Index, [owner, key]) => format!("{}[{}]", code(owner), code(key)),
        (Kind::Call, [callee, arguments @ ..]) => {
            let arguments: Vec<_> = arguments.iter().map(code).collect();
            format!("{}({})", code(callee), arguments.join(", "))
        }
        (Kind::Operator | Kind::Logical, [left, right]) => {
            format!("{} {text} {}", code(left), code(right))
        }
        (_, []) => text.clone(),
        _ => "…".to_owned(),
    }
}
