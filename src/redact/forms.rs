//! The ways in which a secret may be written, and the places where a weak one is just a word.

use std::ops::Range;

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::text::{js_string, regex};

/// Shorter ones in base64 would match by chance.
const SHORTEST_ENCODED: usize = 6;
const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// What `encodeURIComponent` encodes.
const COMPONENT: &AsciiSet =
    &UNRESERVED.remove(b'!').remove(b'*').remove(b'\'').remove(b'(').remove(b')');

/// Passwords that are also the words of any sign-in page or test.
#[rustfmt::skip]
const EVERYDAY_WORDS: &[&str] = &[
    "password", "pass", "passwd", "secret", "admin", "user", "username", "test", "testing", "demo",
    "guest", "login", "root", "token", "default", "example", "wrong", "invalid", "playwright",
];

pub fn of(secret: &str) -> Vec<String> {
    let inside = |quote| {
        let literal = js_string(secret, quote);
        literal[1..literal.len() - 1].to_owned()
    };
    let mut forms = vec![secret.to_owned(), inside('"'), inside('\'')];
    forms.push(
        secret
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
            .replace('"', "&quot;"),
    );
    forms.extend(
        [NON_ALPHANUMERIC, UNRESERVED, COMPONENT]
            .map(|it| utf8_percent_encode(secret, it).to_string()),
    );
    forms.push(url::form_urlencoded::byte_serialize(secret.as_bytes()).collect());
    if secret.len() >= SHORTEST_ENCODED {
        // Inside longer text, as after `user:`, it starts at any of three offsets. The characters at
        // its ends then depend on its neighbours.
        let shifted = (0..3).map(|offset| {
            let encoded = STANDARD_NO_PAD.encode(" ".repeat(offset) + secret);
            encoded[(offset * 8).div_ceil(6)..(offset + secret.len()) * 8 / 6].to_owned()
        });
        for encoded in shifted.chain([STANDARD_NO_PAD.encode(secret)]) {
            forms.push(encoded.replace('+', "-").replace('/', "_"));
            forms.push(encoded);
        }
    }
    forms
}

/// Whether it could well stand in a text for another reason.
pub fn is_word(secret: &str) -> bool {
    secret.len() < 4 || regex!(r"^(\p{Lu}?\p{Ll}{1,11}|\d{1,6})$").is_match(secret)
}

/// Whether what stands at `range` is the secret, and not a name or a selector that looks like it.
pub fn is_meant(text: &str, range: &Range<usize>) -> bool {
    let secret = &text[range.clone()];
    let before = &text[text.ceil_char_boundary(range.start.saturating_sub(40))..range.start];
    let after = &text[range.end..text.floor_char_boundary(range.end + 4)];
    if !is_word(secret) {
        return !(before.ends_with(['#']) && regex!(r"^[a-z]+[-_]?[a-z]*\d?$").is_match(secret));
    }
    let names_element = regex!(
        r#"(?x) [\w\#./-]$ | \[[\w-]*$ | (\b(type|name|id|for|class|autocomplete|placeholder|label|named|text)|data-[\w-]+)\s*[=:]?\s*\\?["']?$
        | (getBy\w+|locator)\(\s*\\?["'`]$"#
    );
    if names_element.is_match(before) || regex!(r"^([\w(=-]|\.\w)").is_match(after) {
        return false;
    }
    let is_everyday = secret.len() < 4 || EVERYDAY_WORDS.contains(&secret.to_lowercase().as_str());
    let is_quoted =
        before.ends_with(['"', '\'', '`']) && regex!(r#"^\\?["'`]($|[^:])"#).is_match(after);
    !is_everyday || is_quoted || before.ends_with('=')
}
