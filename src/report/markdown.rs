//! Text from a page, an error or a case stays text on GitHub.

use crate::text::{collapse, regex};

/// Breaks mentions, issue references and addresses with a zero-width space. GitHub acts on them in
/// titles and commit messages too.
pub fn inert(text: &str) -> String {
    regex!(r"(?i)(@)(\w)|(#|\bgh-)(\d)|(:)(//)")
        .replace_all(text, "$1$3$5\u{200b}$2$4$6")
        .into_owned()
}

pub fn prose(text: &str) -> String {
    regex!(r"[\\`*_\[\]<>|~&$]").replace_all(&inert(&collapse(text)), r"\$0").into_owned()
}

/// More backticks than `text` has in a row, so that it cannot end the span or block.
fn ticks(text: &str, at_least: usize) -> String {
    let longest = regex!("`+").find_iter(text).map(|it| it.len()).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

pub fn code(text: &str) -> String {
    let (text, ticks) = (collapse(text), ticks(text, 1));
    let gap = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{gap}{text}{gap}{ticks}")
}

pub fn block(language: &str, text: &str) -> String {
    let fence = ticks(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.replace('\r', "").trim_end())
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
}
