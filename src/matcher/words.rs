//! Splits text and identifiers into words, in any script, and recognizes generated names.

use crate::text::regex;

/// Returns the lower-case words of a text that people read.
pub fn of_text(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    each_in_text(text, |word| words.push(word.to_owned()));
    words
}

/// Returns the lower-case words of an id or a class, in which a capital also starts a word.
pub fn of_identifier(identifier: &str) -> Vec<String> {
    let mut words = Vec::new();
    each_in_identifier(identifier, |word| words.push(word.to_owned()));
    words
}

/// A text with no letter or digit, such as "×", is one word.
pub(super) fn each_in_text(text: &str, mut visit: impl FnMut(&str)) {
    let mut is_empty = true;
    split(text, |word| {
        is_empty = false;
        visit(word);
    });
    if is_empty && !text.trim().is_empty() {
        visit(text.trim());
    }
}

pub(super) fn each_in_identifier(identifier: &str, mut visit: impl FnMut(&str)) {
    let (mut start, mut previous) = (0, ' ');
    for (index, char) in identifier.char_indices() {
        let starts_word = char.is_uppercase()
            && (previous.is_lowercase()
                || identifier[index + char.len_utf8()..].starts_with(char::is_lowercase));
        if starts_word {
            split(&identifier[start..index], &mut visit);
            start = index;
        }
        previous = char;
    }
    split(&identifier[start..], visit);
}

fn split(text: &str, mut visit: impl FnMut(&str)) {
    let (mut word, mut previous) = (String::new(), ' ');
    for char in text.chars().chain([' ']) {
        let is_mark = !char.is_ascii() && regex!(r"\p{M}").is_match(char.encode_utf8(&mut [0; 4]));
        if is_mark && !word.is_empty() {
            word.push(char);
            continue;
        }
        let ends_word = !char.is_alphanumeric()
            || char.is_numeric() != previous.is_numeric()
            || is_written_without_spaces(char)
            || is_written_without_spaces(previous);
        if ends_word && !word.is_empty() {
            visit(&word);
            word.clear();
        }
        if char.is_alphanumeric() {
            word.extend(char.to_lowercase());
        }
        previous = char;
    }
}

/// In Thai, Lao, Tibetan, Burmese, Khmer, Chinese and Japanese, each character counts as a word.
fn is_written_without_spaces(char: char) -> bool {
    matches!(char, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..='\u{9fff}' | '\u{20000}'..)
        && !char.is_numeric()
}

pub fn is_number(word: &str) -> bool {
    word.starts_with(char::is_numeric)
}

/// Returns what lasts of a class from a CSS module: `Cart_total__` of `Cart_total__3fA9x`.
pub fn module_stem(class: &str) -> Option<&str> {
    if !class.contains("__") {
        return None;
    }
    let found = regex!(r"^([A-Za-z][\w-]*_[A-Za-z][\w-]*?__)([\w-]{5,8})$").captures(class)?;
    regex!(r"[A-Z\d]").is_match(&found[2]).then_some(found.get(1)?.as_str())
}

/// Whether an id is a framework's running number, which another element may have next time.
pub fn is_counter(id: &str) -> bool {
    regex!(r"[:«_][rR]_?[0-9a-zA-Z]{1,8}[:»_]($|-)|^[:«]|^(ember|mui-|radix-|react-aria|react-select-|headlessui-|mantine-|rc[-_]|mat-|cdk-|el-id-|v-|ext-gen|yui_).*[\d:]")
        .is_match(id)
}

/// Whether a build tool or a framework made this value up, so that it will change again.
pub fn is_generated(value: &str) -> bool {
    is_counter(value)
        || regex!(r"\d{3,}|\d[a-zA-Z]+\d|[a-zA-Z]\d+[a-zA-Z]{2}|__[a-zA-Z]*[A-Z\d][\w-]{3,}$|^_\w{4,}|^(css|sc|jss|svelte|mui|radix)[-\d]")
            .is_match(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_any_script() {
        for (text, words) in [
            ("Größe ändern (2)", "größe ändern 2"),
            ("שמור שינויים", "שמור שינויים"),
            ("保存する", "保 存 す る"),
            ("ลบ", "ล บ"),
            ("हिन्दी भाषा", "हिन्दी भाषा"),
            (" × ", "×"),
        ] {
            assert_eq!(of_text(text).join(" "), words);
        }
        assert_eq!(of_identifier("exportCSVButton_v2").join(" "), "export csv button v 2");
    }

    #[test]
    fn knows_generated_names() {
        for name in [":r1a:", "«r3»", "_r_4_", "radix-:r2:-trigger", "mui-7", "css-1x2y3z"] {
            assert!(is_generated(name), "{name}");
        }
        for name in ["pay-button", "row-2", "e2e-save", "card__price", "user_role_name"] {
            assert!(!is_generated(name), "{name}");
        }
    }
}
