//! Small operations on text that several modules share.

use sha2::{Digest, Sha256};

/// A `&'static Regex`, compiled on first use.
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a valid pattern"));
        &*REGEX
    }};
}
pub(crate) use regex;

/// Playwright colours its messages even off a terminal.
pub fn strip_ansi(text: &str) -> String {
    regex!(r"\x1b\[[0-9;?]*[ -/]*[@-~]").replace_all(text, "").into_owned()
}

/// Trims, and turns each run of white space into one space, as Playwright does before comparing.
pub fn collapse(text: &str) -> String {
    let text = text.replace(['\u{200b}', '\u{ad}'], "");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// How far a cut moves to avoid splitting a word. The redactor cannot know half of a secret.
const LONGEST_WORD: usize = 100;

/// At most `limit` bytes from the start, with an ellipsis where it was cut.
pub fn head(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let kept = &text[..text.floor_char_boundary(limit)];
    let gap = kept.rfind([' ', '\n']).filter(|gap| kept.len() - gap <= LONGEST_WORD);
    format!("{}…", &kept[..gap.unwrap_or(kept.len())])
}

/// At most `limit` bytes from the end, with an ellipsis where it was cut.
pub fn tail(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let kept = &text[text.ceil_char_boundary(text.len() - limit)..];
    let gap = kept.find([' ', '\n']).filter(|&gap| gap <= LONGEST_WORD);
    format!("…{}", &kept[gap.unwrap_or(0)..])
}

/// Text from a page must not drive the terminal.
pub fn printable(text: &str) -> String {
    text.chars().filter(|char| !char.is_control() || matches!(char, '\n' | '\t')).collect()
}

pub fn first_line(text: &str) -> &str {
    text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("")
}

/// "1 run", "2 runs".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn short_commit(id: &str) -> &str {
    id.get(..7).unwrap_or(id)
}

/// A stable name for `text` that is safe in any file system.
pub fn digest(text: &str) -> String {
    Sha256::digest(text).iter().take(12).map(|byte| format!("{byte:02x}")).collect()
}

/// `text` as a JavaScript string literal between `quote`s.
pub fn js_string(text: &str, quote: char) -> String {
    let mut literal = String::from(quote);
    let mut chars = text.chars().peekable();
    while let Some(char) = chars.next() {
        match char {
            '\n' => literal.push_str("\\n"),
            '\r' => literal.push_str("\\r"),
            '$' if quote == '`' && chars.peek() == Some(&'{') => literal.push_str("\\$"),
            '\u{2028}' | '\u{2029}' => literal.push_str(&format!("\\u{:04x}", char as u32)),
            _ if char == quote || char == '\\' => literal.extend(['\\', char]),
            _ => literal.push(char),
        }
    }
    literal.push(quote);
    literal
}

/// A JavaScript regular expression, where Rust's syntax covers it.
pub fn js_regex(source: &str, flags: &str) -> Option<regex::Regex> {
    regex::RegexBuilder::new(source)
        .case_insensitive(flags.contains('i'))
        .multi_line(flags.contains('m'))
        .dot_matches_new_line(flags.contains('s'))
        .build()
        .ok()
}

/// Some words of `name`, and a digest of `identity`.
pub fn readable_id(name: &str, identity: &str) -> String {
    let name = name.to_lowercase();
    let mut words = Vec::new();
    for word in regex!("[a-z0-9]+").find_iter(&name) {
        if words.iter().map(|it: &&str| it.len() + 1).sum::<usize>() + word.len() > 32 {
            break;
        }
        words.push(word.as_str());
    }
    let digest = digest(identity);
    words.push(&digest[..8]);
    words.join("-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_fall_between_words_or_else_characters() {
        assert_eq!(
            (head("card 4111-2222", 9), tail("4111-2222 card", 9)),
            ("card…".into(), "… card".into())
        );
        assert_eq!(head("añb", 2), "a…");
        assert_eq!(tail("añb", 2), "…b");
    }

    #[test]
    fn a_literal_cannot_be_left() {
        assert_eq!(js_string(r#"a'b"\"#, '\''), r#"'a\'b"\\'"#);
        assert_eq!(js_string("${x}`$y", '`'), r"`\${x}\`$y`");
    }
}
