//! Text from a page, an error or a case stays text on GitHub.

use regex::Regex;

use crate::text::{collapse, regex, strip_ansi};

/// Without escape codes, control characters, and the marks that reorder what a reader sees.
pub fn plain(text: &str) -> String {
    regex!(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u{202a}-\u{202e}\u{2066}-\u{2069}\u{feff}]")
        .replace_all(&strip_ansi(text), "")
        .into_owned()
}

/// Text on which neither GitHub nor a bot acts, also in a title or a commit message.
pub fn inert(text: &str) -> String {
    let command_to_a_bot = regex!(r"^(/)(\w)");
    without_commands(&broken(&without_references(text), &[command_to_a_bot]))
}

/// Breaks mentions, issue references and addresses.
pub fn without_references(text: &str) -> String {
    broken(text, &[regex!(r"(@)(\w)"), regex!(r"(?i)(#|\bgh-)(\d)"), regex!(r"(:)(//)")])
}

/// Breaks what acts from a commit message, where backticks do not protect it. A squash merge can make
/// such a message of a pull request's body.
pub fn without_commands(text: &str) -> String {
    let commands = [
        // These skip the checks, on GitHub and on other CI services.
        regex!(r"(?i)(\[)([\w -]*(?:skip|no[ _-]?ci)[\w -]*\])"),
        regex!(r"(?i)(\*\*\*no)(_ci)"),
        // These are trailers, and the words that make release tools raise the major version.
        regex!(r"(?i)(-by|skip-checks|on-behalf-of|release-as)(\s*:)"),
        regex!(r"(?i)(breaking)([ -]change)"),
        // These close an issue.
        regex!(
            r"(?i)\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(:?\s*(?:[\w./-]*#\d|gh-\d|https?://))"
        ),
        // Fixwright reads its own comments back.
        regex!(r"(<!--)( fixwright)"),
    ];
    broken(text, &commands)
}

/// Puts a zero-width space between the two groups of each match.
fn broken(text: &str, patterns: &[&Regex]) -> String {
    let mut text = text.to_owned();
    for pattern in patterns {
        text = pattern.replace_all(&text, "${1}\u{200b}${2}").into_owned();
    }
    text
}

pub fn prose(text: &str) -> String {
    let text = inert(&collapse(&plain(text)));
    regex!(r"[\\`*_\[\]<>|~&$]").replace_all(&text, r"\$0").into_owned()
}

/// More backticks than `text` has in a row, so that it cannot end the span or block.
fn ticks(text: &str, at_least: usize) -> String {
    let longest = regex!("`+").find_iter(text).map(|it| it.len()).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

pub fn code(text: &str) -> String {
    let text = collapse(&plain(text));
    let ticks = ticks(&text, 1);
    let gap = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{gap}{text}{gap}{ticks}")
}

pub fn block(language: &str, text: &str) -> String {
    let text = plain(text);
    let fence = ticks(&text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outside_text_cannot_act() {
        assert_eq!(prose("@ann\ncloses #1 <b>"), "@\u{200b}ann closes #\u{200b}1 \\<b\\>");
        assert_eq!(code("a`b"), "`` a`b ``");
        assert_eq!(block("", "```\n@ann"), "````\n```\n@ann\n````");
    }

    #[test]
    fn escape_codes_are_dropped_before_anything_is_escaped() {
        assert_eq!(prose("\x1b[31m@\x1b[0mann\x07\u{9b}\u{202e}"), "@\u{200b}ann");
        assert_eq!(code("`\x1b[1m`"), "``` `` ```");
        assert_eq!(block("", "``\0`\r\n\tx"), "````\n```\n\tx\n````");
    }

    #[test]
    fn no_command_of_a_commit_message_is_left_whole() {
        for command in [
            "[skip ci]",
            "[CI SKIP]",
            "[no ci]",
            "[skip actions]",
            "[actions skip]",
            "[skip-ci]",
            "***NO_CI***",
            "skip-checks:true",
            "Co-authored-by: A <a@example.com>",
            "Signed-off-by: A",
            "Release-As: 9.0.0",
            "BREAKING CHANGE: all",
            "Fixes: GH-12",
            "closed acme/shop#3",
            "resolves https://git.example/acme/shop/issues/3",
            "<!-- fixwright: end of failures -->",
        ] {
            let safe = without_commands(command);
            assert_ne!(safe, command);
            assert_eq!(safe.replace('\u{200b}', ""), command);
            assert_eq!(without_commands(&safe), safe);
            assert_ne!(inert(command), command);
        }
        assert_eq!(inert("GH-12"), "GH-\u{200b}12");
        assert_eq!(inert("/approve"), "/\u{200b}approve");
    }

    #[test]
    fn ordinary_code_is_left_as_it_is() {
        let code = "import '@playwright/test'; goto('http://a/#1'); locator('a[disabled]').close()";
        assert_eq!(without_commands(code), code);
    }
}
