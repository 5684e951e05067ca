//! Tells a secret by its name, or by the text around it.

use std::{ops::Range, path::Path};

use super::{
    names::{ends_in_secret, is_secret_name, is_session_cookie, is_setting_name},
    values::{is_plain_place, looks_random},
};
use crate::{
    files::{self, TextFile},
    text::regex,
};

/// What a token in a header is made of. East Asian letters end one, since prose follows it with no space.
const TOKEN: &str = r"[[:word:]ªµºÀ-\u{1FFF}.~+/=-]";
/// The same with the letters of every script, for where a token starts.
const ANY: &str = r"[[:word:]ªµºÀ-\u{1FFF}\u{2C00}-\u{2DFF}\u{3040}-\u{10FFFF}.~+/=-]";

/// In each, the first group that matches is the secret.
///
/// All text passes through these, so they avoid what is costly in Unicode: a counted or case-blind
/// `\w` takes megabytes to compile, and `\b` puts any text that is not ASCII on the slowest engine.
fn shapes() -> [&'static regex::Regex; 8] {
    [
        regex!(&format!(
            r#"(?-u:\b)(?:(?i:bearer)\s+({ANY}*[0-9._]{TOKEN}{{6,}}|{TOKEN}{{16,}})|(?i:authorization|x-api-key|x-auth-token)\\?["']?\s*[:=]\s*\\?["']?(?:(?i:bearer|basic|token|digest)\s+({ANY}*{TOKEN}{{4,}}|{ANY}{{4,}})|({ANY}*[0-9]{TOKEN}{{6,}})))"#
        )),
        regex!(r#"(?-u:\b)(?i:(?:set-)?cookie)\\?["']?:\s*\\?["']?([\w.-]+=[^\n\r"'`\\]+)"#),
        regex!(
            r#"[?&#](?:[\w-]*(?i:token|secret|password|passwd|signature|session(?:_?id)?|api[_-]?key|credential)|(?i:key|auth|code|sig|sid|jwt|pwd|otp))=([^&\s"'`#<>(){}\[\]$\\…]{6,})"#
        ),
        regex!(
            r#"\\?"[\w-]*(?i:token|secret|password|passwd|api_?key)\\?"\s*:\s*\\?"([^"\\\s#.\[/][^"\\\s]*[\d!@$%^&*][^"\\\s]*)\\?""#
        ),
        regex!(r#"(?-u:\b)(?i:(?:set-)?cookie):\s*[\w.-]+=\\?"([^"\\]{4,})"#),
        regex!(
            r"(?-u)\b((?:[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|xox[abprs]-|sk-ant-|glpat-|npm_)[\w-]*\d[\w-]{8,}|AKIA[A-Z\d]{16})"
        ),
        regex!(r"://[^/\s:@]*:([^/\s@${}\[\]]{3,})@"),
        regex!(r"(?-u)\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})"),
    ]
}

pub(super) fn ranges_in(text: &str) -> Vec<Range<usize>> {
    let found = shapes().into_iter().flat_map(|shape| shape.captures_iter(text));
    found.filter_map(|it| Some(it.iter().skip(1).flatten().next()?.range())).collect()
}

/// Header values and tokens in addresses, and what a call log shows going into a password field.
pub fn in_text(text: &str) -> Vec<String> {
    let typed = regex!(
        r#"(?i)(?:passw|pwd)[^\n]*\n(?:[^\n]*\n){0,2}?\s*-?\s*(?:fill|type|pressSequentially)\("(.+)"\)"#
    );
    let mut found: Vec<_> = ranges_in(text).into_iter().map(|it| text[it].to_owned()).collect();
    found.extend(typed.captures_iter(text).map(|it| it[1].to_owned()));
    let decoded = found
        .iter()
        .map(|it| percent_encoding::percent_decode_str(it).decode_utf8_lossy().into_owned());
    decoded.collect::<Vec<_>>().into_iter().chain(found).collect()
}

/// Takes keys, and the values of secret-looking names, out of source code. They are not learned,
/// since a table of texts also has entries such as `password: Password`.
pub fn without_assigned(code: &str) -> String {
    let assignment = regex!(r#"([A-Za-z_][\w.-]*)["']?[ \t]*[:=][ \t]*["'`]?([^\s"'`,;]+)"#);
    let hide = |found: &regex::Captures| match in_variable(&found[1], &found[2]).is_empty() {
        true => found[0].to_owned(),
        false => found[0][..found[0].len() - found[2].len()].to_owned() + "[redacted]",
    };
    let key = regex!(r"(?s)-----BEGIN [A-Z ]*KEY-----.*?(-----END [A-Z ]*KEY-----|\z)");
    key.replace_all(&assignment.replace_all(code, hide), "[redacted]").into_owned()
}

/// A short or wordy value, such as a theme or a language, identifies nobody.
pub fn is_secret_cookie(name: &str, value: &str) -> bool {
    let is_plain = regex!(r"^(true|false|null|undefined|deleted)$").is_match(value);
    !is_plain
        && if is_session_cookie(name) {
            value.len() >= 4
        } else {
            value.len() >= 8 && !super::forms::is_word(value)
        }
}

pub(super) fn in_variable(name: &str, value: &str) -> Vec<String> {
    let value = value.trim();
    let is_plain =
        regex!(r"(?i)^(true|false|yes|no|none|null|\d{1,3}|(/[\w.-]+){2,})$").is_match(value);
    let shortest = if name.to_lowercase().contains("pass") { 4 } else { 6 };
    let mut found = in_text(value);
    if is_secret_name(name) && value.len() >= shortest && !is_plain && !is_setting(name, value) {
        found.push(value.to_owned());
    }
    found
}

/// A name such as `PASSWORD_RESET_ROUTE` has a secret's word in it, and yet holds a setting.
fn is_setting(name: &str, value: &str) -> bool {
    // Whoever knows the address of a webhook can use it.
    if ends_in_secret(name) || name.to_lowercase().contains("webhook") {
        return false;
    }
    is_plain_place(value) || (is_setting_name(name) && !looks_random(value))
}

pub(super) fn in_env_file(path: &Path) -> Vec<String> {
    let bytes = files::read_bounded(path, 1 << 20).unwrap_or_default();
    let file = TextFile::decode(&bytes).unwrap_or_default();
    let line = regex!(
        r#"(?m)^\s*(?:export\s+)?([\w.-]+)\s*[=:][ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|([^\r\n]*?)(?:\s+#.*)?\r?$)"#
    );
    let pairs = line
        .captures_iter(&file.text)
        .filter_map(|it| Some((it.get(1)?, it.iter().skip(2).flatten().next()?)));
    pairs.flat_map(|(name, value)| in_variable(name.as_str(), value.as_str())).collect()
}
