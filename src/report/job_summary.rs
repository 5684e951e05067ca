//! The summary of a GitHub Actions job.

use super::{
    Entry,
    markdown::{block, code, prose},
};
use crate::text::head;

/// GitHub drops a step's summary of more than 1 MiB.
const ROOM: usize = 900 << 10;

pub fn markdown(headline: &str, entries: &[Entry], remarks: &[String]) -> String {
    let mut parts = vec![format!("## Fixwright\n\n{headline}")];
    parts.extend(remarks.iter().map(|it| prose(&head(it, 1000))));
    let title = |entry: &Entry| prose(&head(&entry.details.title, 200));
    let rows = entries.iter().take(500).map(|entry| {
        let next = match entry.summary["prUrl"].as_str() {
            Some(url) => format!("Review <{url}>"),
            None => prose(&entry.next),
        };
        format!("| {} | {} | {next} |\n", entry.label(), title(entry))
    });
    parts.extend((!entries.is_empty()).then(|| {
        format!("| Verdict | Test | Next |\n|---|---|---|\n{}", rows.collect::<String>())
    }));
    let mut room = ROOM.saturating_sub(parts.iter().map(String::len).sum());
    for entry in entries {
        let mut text = format!(
            "### {}\n\n{}\n\n{}",
            title(entry),
            code(&entry.details.script),
            prose(&head(&entry.reason, 3000))
        );
        if !entry.details.diff.is_empty() {
            text += &format!("\n\n{}", block("diff", &head(&entry.details.diff, 20_000)));
        }
        if !entry.details.suggestion.is_empty() {
            let diff = block("diff", &head(&entry.details.suggestion, 20_000));
            text += &format!("\n\nSuggested, and not committed:\n\n{diff}");
        }
        let Some(left) = room.checked_sub(text.len() + 2) else {
            parts.push("The rest is left out for length.".to_owned());
            break;
        };
        room = left;
        parts.push(text);
    }
    parts.join("\n\n") + "\n"
}
