//! What of a page is worth keeping: what tells one element from another, and nothing that was typed.

use std::{borrow::Cow, collections::HashSet};

use crate::{
    evidence::{PASSWORD_VALUE, TARGET, VALUE},
    page::{Node, Tag},
    redact::Redactor,
    text::{digest, head, regex},
};

/// A text is cut to this after it is redacted, since half a secret would not be known for one.
const LONGEST_TEXT: usize = 300;
const LONGEST_REDACTED: usize = 20_000;
const ADDRESSES: &[&str] = &["href", "action", "formaction", "src"];

#[rustfmt::skip]
const ATTRIBUTES: &[&str] = &[
    TARGET, VALUE, "checked", "selected", "id", "class", "name", "type", "role", "for", "alt", "title", "placeholder", "href", "action",
    "formaction", "src", "hidden", "open", "disabled", "contenteditable", "onclick", "slot", "scope",
    "multiple", "list", "data-qa", "data-cy", "datetime", "data-day", "data-date", "data-timestamp",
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

/// The value of the attribute `name`, or with no name a text.
pub fn stored(redactor: &Redactor, name: &str, text: &str) -> String {
    let text = hide(redactor, text);
    head(
        &if ADDRESSES.contains(&name) { veiled(&text) } else { text.as_str().into() },
        LONGEST_TEXT,
    )
}

/// `address` with a digest for each part that could be a token, as in a link to reset a password.
pub fn veiled(address: &str) -> Cow<'_, str> {
    let long = regex!(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|[A-Za-z0-9]{20,}");
    long.replace_all(address, |it: &regex::Captures| match it[0].contains(char::is_numeric) {
        true => digest(&it[0])[..8].to_owned(),
        false => it[0].to_owned(),
    })
}

/// Makes each field whose value has one of `digests` look like a password field.
pub fn hide_values(node: &mut Node, digests: &HashSet<String>) {
    let Node::Tag(tag) = node else { return };
    for (name, value) in &mut tag.attributes {
        if name == VALUE && digests.contains(value) {
            PASSWORD_VALUE.clone_into(value);
        }
    }
    tag.children.iter_mut().chain(&mut tag.shadow).for_each(|it| hide_values(it, digests));
}

/// Whether the text in it is typed.
pub fn is_editable(tag: &Tag) -> bool {
    tag.attributes.iter().any(|(name, value)| name == "contenteditable" && value != "false")
}

/// `None` when the tag itself is left out too.
pub fn keeps_content(tag: &Tag) -> Option<bool> {
    match tag.name.as_str() {
        "script" | "style" | "link" | "meta" | "noscript" | "base" | "path" | "defs" => None,
        name => Some(name != "textarea"),
    }
}

pub fn text(text: &str, is_typed: bool) -> String {
    if is_typed || text.trim().is_empty() { " ".to_owned() } else { head(text, LONGEST_REDACTED) }
}

/// An address loses the site's own origin, which differs from machine to machine.
pub fn attributes(tag: &Tag, url: &str) -> Vec<(String, String)> {
    let origin = &url[..url.match_indices('/').nth(2).map_or(0, |it| it.0)];
    let has_fixed_value = matches!(tag.name.as_str(), "button" | "option")
        || tag.attributes.iter().any(|(name, value)| {
            name == "type"
                && ["submit", "button", "reset", "radio", "checkbox"].contains(&value.as_str())
        });
    let is_kept = |name: &str, value: &str| {
        ATTRIBUTES.contains(&name) && !value.starts_with("data:")
            || (name.starts_with("aria-") && !name.starts_with("aria-value"))
            || name.contains("test")
            || (name == "value" && has_fixed_value)
            || (name == "style" && (value.contains("none") || value.contains("hidden")))
    };
    let kept = tag.attributes.iter().filter(|(name, value)| is_kept(name, value));
    kept.map(|(name, value)| {
        let value = head(value.strip_prefix(origin).unwrap_or(value), LONGEST_REDACTED);
        (name.clone(), value)
    })
    .collect()
}
