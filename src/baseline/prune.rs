//! What of a page is worth keeping: what tells one element from another, and nothing that was typed.

use crate::{
    evidence::TARGET,
    page::Tag,
    redact::Redactor,
    text::{head, regex},
};

const LONGEST_TEXT: usize = 300;

#[rustfmt::skip]
const ATTRIBUTES: &[&str] = &[
    TARGET, "id", "class", "name", "type", "role", "for", "alt", "title", "placeholder", "href", "action",
    "formaction", "src", "hidden", "open", "disabled", "contenteditable", "onclick", "slot", "scope",
    "multiple", "list", "data-qa", "data-cy",
];

/// A mask's number means nothing to another process.
pub fn hide(redactor: &Redactor, text: &str) -> String {
    let text = redactor.text(text);
    if text.contains("[redacted-") {
        regex!(r"\[redacted-\d+\]").replace_all(&text, "[redacted]").into_owned()
    } else {
        text
    }
}

/// `None` when the tag itself is left out too.
pub fn keeps_content(tag: &Tag) -> Option<bool> {
    match tag.name.as_str() {
        "script" | "style" | "link" | "meta" | "noscript" | "base" | "path" | "defs" => None,
        name => Some(name != "textarea"),
    }
}

pub fn text(text: &str) -> String {
    if text.trim().is_empty() { " ".to_owned() } else { head(text, LONGEST_TEXT) }
}

/// An address loses the site's own origin, which differs from machine to machine.
pub fn attributes(tag: &Tag, url: &str) -> Vec<(String, String)> {
    let origin = &url[..url.match_indices('/').nth(2).map_or(0, |it| it.0)];
    let has_fixed_value = tag.name != "input" && tag.name != "textarea"
        || tag.attributes.iter().any(|(name, value)| {
            name == "type"
                && ["submit", "button", "reset", "radio", "checkbox"].contains(&value.as_str())
        });
    let is_kept = |name: &str, value: &str| {
        ATTRIBUTES.contains(&name) && !value.starts_with("data:")
            || name.starts_with("aria-")
            || name.contains("test")
            || (name == "value" && has_fixed_value)
            || (name == "style" && (value.contains("none") || value.contains("hidden")))
    };
    let kept = tag.attributes.iter().filter(|(name, value)| is_kept(name, value));
    kept.map(|(name, value)| {
        (name.clone(), head(value.strip_prefix(origin).unwrap_or(value), LONGEST_TEXT))
    })
    .collect()
}
