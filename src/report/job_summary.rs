//! The outcome of a command in Markdown: the summary of a GitHub Actions job, or a comment on its pull request.

use super::{
    Entry,
    causes::{Cause, by_cause, sections},
    markdown::{block, code, prose},
};
use crate::text::head;

/// GitHub drops a step's summary of more than 1 MiB.
pub const ROOM_IN_A_SUMMARY: usize = 900 << 10;
/// It refuses a comment of more than 65,536 characters.
pub const ROOM_IN_A_COMMENT: usize = 60_000;

/// Every cause gets its lines before any gets its reason and its diff.
pub fn markdown(headline: &str, entries: &[Entry], remarks: &[String], mut room: usize) -> String {
    let mut parts = vec![format!("## Fixwright\n\n{headline}")];
    parts.extend(remarks.iter().map(|it| prose(&head(it, 1000))));
    let (causes, mut details) = (by_cause(entries), Vec::new());
    for (section, causes) in sections(&causes) {
        parts.push(format!("### {}", section.title()));
        for cause in causes {
            parts.push(lines_of(cause));
            details.push((parts.len() - 1, details_of(cause.lead())));
        }
    }
    let mut fits =
        |text: &String| room.checked_sub(text.len() + 2).map(|left| room = left).is_some();
    let (kept, mut is_whole) = (parts.iter().take_while(|it| fits(it)).count(), true);
    for (index, text) in details {
        match index < kept && fits(&text) {
            true => parts[index] += &format!("\n\n{text}"),
            false => is_whole = false,
        }
    }
    parts.truncate(kept);
    parts.extend((!is_whole).then(|| "Some of this is left out for length.".to_owned()));
    parts.join("\n\n") + "\n"
}

fn lines_of(cause: &Cause) -> String {
    let lead = cause.lead();
    let next = match lead.summary["prUrl"].as_str() {
        Some(url) => format!("Review <{url}>"),
        None => prose(&lead.next),
    };
    let mut lines = vec![
        format!("#### {} {}\n", code(&cause.place()), prose(&cause.what())),
        format!("- **{}**: {}", lead.label(), prose(&cause.tests())),
    ];
    lines.extend(lead.details.blame.iter().map(|it| format!("- {}", prose(&head(it, 500)))));
    lines.push(format!("- Next: {next}"));
    lines.join("\n")
}

fn details_of(entry: &Entry) -> String {
    let reason = entry.reason.replacen(entry.details.blame.as_deref().unwrap_or(""), "", 1);
    let mut parts = vec![prose(&head(&reason, 3000))];
    if !entry.details.diff.is_empty() {
        parts.push(block("diff", &head(&entry.details.diff, 20_000)));
    }
    if !entry.details.suggestion.is_empty() {
        parts.push("Suggested, and not committed:".to_owned());
        parts.push(block("diff", &head(&entry.details.suggestion, 20_000)));
    }
    parts.join("\n\n")
}
