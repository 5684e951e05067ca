//! Keeps printed text from being taken for a command by the CI runner that reads it.
//!
//! - GitHub takes a line that starts with `::`, after any white space.
//! - GitHub takes `##[`, Azure `##vso[` and TeamCity `##teamcity[` anywhere in a line.
//! - GitLab's section markers need a carriage return and an escape code that is no colour.
//!
//! The runners that are written in .NET compare text by culture, which may overlook invisible
//! characters. So the patterns overlook them too, and what breaks a command up is visible.
//! `lib/log-text.js` does the same for the lines that JavaScript prints.

use regex::{Captures, Regex};

use crate::text::regex;

fn bracket_command() -> &'static Regex {
    regex!(r"(#[\p{Cf}\p{M}]*#[A-Za-z\p{Cf}\p{M}]*)\[")
}

/// Puts a backslash into each command, and drops all control characters but line ends, tabs and colours.
pub fn inert(text: &str) -> String {
    let control = regex!(r"(\x1b\[[0-9;]*m)|[\p{Cc}&&[^\n\t]]");
    let colon_command = regex!(r"(?m)^((?:[\s\p{Cf}\p{M}]|\x1b\[[0-9;]*m)*)(:[\p{Cf}\p{M}]*:)");
    let text = control.replace_all(text, "${1}");
    let text = colon_command.replace_all(&text, r"${1}\${2}");
    bracket_command().replace_all(&text, r"${1}\[").into_owned()
}

/// Uses JSON's own escapes, so that `json` parses to the same values. No line of it starts with `::`.
pub fn inert_json(json: &str) -> String {
    let escape = |found: &Captures| -> String {
        found[0].encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect()
    };
    // serde_json has escaped the other control characters.
    let json = regex!(r"[\x7f-\x9f]").replace_all(json, escape);
    bracket_command().replace_all(&json, r"${1}\u005b").into_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Each is a text and how it is printed. The tests of the JavaScript use them too.
    fn examples() -> Vec<(String, String)> {
        serde_json::from_str(include_str!("../../__test__/fixtures/log-text.json")).unwrap()
    }

    #[test]
    fn a_command_stays_text_and_other_text_stays_as_it_is() {
        for (text, printed) in examples() {
            assert_eq!(inert(&text), printed);
            assert_eq!(inert(&printed), printed);
        }
    }

    #[test]
    fn a_colour_is_kept_and_hides_no_command() {
        assert_eq!(inert("\x1b[2m  ::error::x\x1b[0m"), "\x1b[2m  \\::error::x\x1b[0m");
    }

    #[test]
    fn json_holds_no_command_and_parses_to_the_same_values() {
        for (text, _) in examples() {
            let value = json!([{ "reason": text, "##[key]": [format!("\\{text}\u{9b}")] }]);
            for json in [value.to_string(), format!("{value:#}")] {
                let printed = inert_json(&json);
                assert_eq!(inert(&printed), printed);
                assert_eq!(serde_json::from_str::<Value>(&printed).unwrap(), value);
            }
        }
    }
}
