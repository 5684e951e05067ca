//! The message of a fix's commit, whose subject is also the title of its pull request. It keeps to
//! the rules of commitlint's `config-conventional`. Lengths are in bytes, which are never fewer than
//! the characters that commitlint counts.

use super::hidden;
use crate::{
    repair::{Author, app_diff::Subject},
    report::{
        Fix, approach_of,
        markdown::{inert, without_references},
    },
    text::{collapse, count, head},
    types::{FailureCase, Repairer},
};

const LONGEST_LINE: usize = 100;
/// A squash merge adds the number of the pull request.
const LONGEST_SUBJECT: usize = 90;
const LONGEST_EXPLANATION: usize = 2000;

/// `hide` is the redactor.
pub fn title(fix: &Fix, case: &FailureCase, script: &str, hide: &dyn Fn(&str) -> String) -> String {
    let from_diff = fix.authors.iter().filter_map(Author::diff_fix);
    let (locators, others): (Vec<_>, Vec<_>) =
        from_diff.partition(|it| matches!(it.subject, Subject::Locator { .. }));
    let what = match fix.locator_fixes().count() + locators.len() {
        _ if fix.repairer() == Repairer::Agent || !others.is_empty() => String::new(),
        _ if fix.authors.iter().any(|it| it.step_fix().is_some()) => "the steps of ".to_owned(),
        _ if fix.authors.iter().any(|it| matches!(it, Author::Waits(_))) => "a race in ".to_owned(),
        1 => "a locator in ".to_owned(),
        several => format!("{} in ", count(several, "locator")),
    };
    let mut name = name_in_subject(&hidden(&case.script.name, hide));
    if name.is_empty() {
        name = name_in_subject(&hidden(script, hide));
    }
    let scope = if case.script.test.is_some() { "tests" } else { "stepwright" };
    let caveat = if fix.is_draft() { " (unverified)" } else { "" };
    subject(&format!("fix({scope}): repair {what}"), &name, caveat)
}

pub fn commit_message(
    fix: &Fix,
    case: &FailureCase,
    script: &str,
    hide: &dyn Fn(&str) -> String,
) -> String {
    let mut paragraphs = vec![title(fix, case, script, hide)];
    for edit in fix.locator_fixes() {
        let lines = [
            wrapped("", &hidden(&format!("{}:{}", edit.path, edit.line), hide)),
            wrapped("  ", &hidden(&format!("was {}", edit.old_locator), hide)),
            wrapped("  ", &hidden(&format!("now {}", edit.new_locator), hide)),
        ];
        paragraphs.push(lines.join("\n"));
    }
    for edit in fix.authors.iter().filter_map(Author::diff_fix) {
        let place = wrapped("", &hidden(&format!("{}:{}", edit.path, edit.line), hide));
        paragraphs.push(format!("{place}\n{}", wrapped("  ", &hidden(&approach_of(edit), hide))));
    }
    for edit in fix.authors.iter().filter_map(Author::step_fix) {
        let place = wrapped("", &hidden(&format!("{}:{}", edit.path, edit.line), hide));
        paragraphs.push(format!(
            "{place}\n{}",
            wrapped("  ", &hidden(&crate::report::approach_of_step(edit), hide))
        ));
    }
    for author in &fix.authors {
        let Author::Waits(edit) = author else { continue };
        let place = wrapped("", &hidden(&format!("{}:{}", edit.path, edit.line), hide));
        paragraphs.push(format!(
            "{place}\n{}",
            wrapped("  ", &hidden(&crate::report::approach_of_wait(edit), hide))
        ));
    }
    // To git, an indented line is neither a trailer nor a comment.
    for explanation in fix.agent_explanations().filter(|it| !it.is_empty()) {
        let words = wrapped("  ", &head(&hidden(explanation, hide), LONGEST_EXPLANATION));
        paragraphs.push(format!("In the agent's words:\n{words}"));
    }
    paragraphs.push(format!("Fixes: {}\n", without_references(&case.id)));
    paragraphs.join("\n\n")
}

/// A subject may not end in a full stop. Parsers take its last `):` or `)!:` for the end of the scope.
fn name_in_subject(name: &str) -> String {
    inert(collapse(name).trim_end_matches(['.', ' ']))
        .replace("):", ")\u{200b}:")
        .replace(")!:", ")\u{200b}!:")
}

/// Only `name` is cut to fit.
fn subject(lead: &str, name: &str, caveat: &str) -> String {
    let room = LONGEST_SUBJECT.saturating_sub(lead.len() + '…'.len_utf8() + caveat.len());
    format!("{lead}{}{caveat}", head(name, room))
}

/// Outside text as inert lines that fit. A word that is longer than a line is split.
fn wrapped(indent: &str, text: &str) -> String {
    let room = LONGEST_LINE - indent.len();
    let text = inert(&collapse(text));
    let (mut lines, mut rest) = (Vec::new(), text.as_str());
    while rest.len() > room {
        let most = rest.floor_char_boundary(room);
        let (line, after) = rest.split_at(rest[..most].rfind(' ').unwrap_or(most));
        lines.push(format!("{indent}{line}"));
        rest = after.trim_start();
    }
    lines.push(format!("{indent}{rest}"));
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_title_is_cut_to_fit_the_subject() {
        let lead = "fix(tests): repair a locator in ";
        let name =
            "A member who is signed in can book a free plot from the allotments overview page";
        assert_eq!(
            subject(lead, name, ""),
            "fix(tests): repair a locator in A member who is signed in can book a free plot from…"
        );
        for name in [name.to_owned(), "x".repeat(300), "予約🌱".repeat(40)] {
            let subject = subject(lead, &name, " (unverified)");
            assert!(subject.len() <= LONGEST_SUBJECT, "{subject}");
            assert!(subject.ends_with("… (unverified)"), "{subject}");
        }
    }

    #[test]
    fn a_title_neither_ends_the_subject_with_a_stop_nor_moves_its_scope() {
        assert_eq!(name_in_subject("It pays. . "), "It pays");
        assert_eq!(name_in_subject("..."), "");
        assert_eq!(name_in_subject("Cart (guest): Pays"), "Cart (guest)\u{200b}: Pays");
        assert_eq!(name_in_subject("Cart (guest)!: pays"), "Cart (guest)\u{200b}!: pays");
    }

    #[test]
    fn lines_of_the_body_fit_and_lose_nothing() {
        let without_gaps = |text: &str| text.split_whitespace().collect::<String>();
        for text in ["many words ".repeat(40), "x".repeat(250), "予約🌱".repeat(40)] {
            let lines = wrapped("  ", &text);
            assert!(lines.lines().all(|it| it.len() <= LONGEST_LINE && it.starts_with("  ")));
            assert_eq!(without_gaps(&lines), without_gaps(&text));
        }
        assert_eq!(wrapped("  ", "Done.\n\nSee [no ci]"), "  Done. See [\u{200b}no ci]");
    }
}
