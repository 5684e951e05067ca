//! Outcomes as text for a terminal or a log.

use console::{Alignment, Style, measure_text_width, pad_str};

use super::{
    Entry,
    causes::{by_cause, sections},
    terminal::{Stream, Terminal},
};
use crate::{text::collapse, types::Verdict};

fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Repaired | Verdict::Duplicate => Style::new().green(),
        Verdict::AppDefect | Verdict::NoSafeFix => Style::new().red(),
        Verdict::NotReproduced | Verdict::Environment => Style::new().yellow(),
    }
}

/// One case's verdict and reason, and the diff of its repair or its suggestion.
pub fn outcome(terminal: &Terminal, stream: Stream, entry: &Entry, names_case: bool) -> String {
    let paint = |style, text: &str| terminal.paint(stream, style, text);
    let verdict = paint(style_of(entry.verdict).bold(), entry.verdict.label());
    let lead =
        if names_case { format!("{}: ", collapse(&entry.details.title)) } else { "  ".to_owned() };
    let details = &entry.details;
    let is_repaired = entry.verdict == Verdict::Repaired;
    // The findings say the same in short lines.
    let reason = if is_repaired {
        entry.reason.replacen(&details.evidence, "", 1)
    } else {
        entry.reason.clone()
    };
    let mut lines = vec![format!(
        "{}{verdict}. {}",
        paint(Style::new(), &lead),
        paint(Style::new(), reason.replace(".  ", ". ").trim_end())
    )];
    if is_repaired {
        let width =
            details.findings.iter().map(|(label, _)| measure_text_width(label)).max().unwrap_or(0);
        lines.extend(details.findings.iter().map(|(label, text)| {
            let label = pad_str(label, width, Alignment::Left, None);
            format!(
                "    {}  {}",
                paint(Style::new().bold(), &label),
                paint(Style::new(), &collapse(text))
            )
        }));
    }
    let diffs = if is_repaired {
        vec![&details.app_diff, &details.diff]
    } else {
        vec![&details.suggestion]
    };
    for patch in diffs.into_iter().filter(|it| !it.is_empty()) {
        lines.extend([String::new(), diff(terminal, stream, patch)]);
    }
    lines.join("\n")
}

pub fn diff(terminal: &Terminal, stream: Stream, patch: &str) -> String {
    let lines = patch.lines().map(|line| {
        let style = match line.as_bytes() {
            [b'-', b'-', b'-', b' ', ..] | [b'+', b'+', b'+', b' ', ..] => Style::new().bold(),
            [b'-', ..] => Style::new().red(),
            [b'+', ..] => Style::new().green(),
            [b'@', ..] => Style::new().cyan(),
            _ => Style::new(),
        };
        terminal.paint(stream, style, line)
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// A few lines for each cause, under the title of its section.
pub fn closing(terminal: &Terminal, stream: Stream, entries: &[Entry]) -> Vec<String> {
    let paint = |style, text: &str| terminal.paint(stream, style, &collapse(text));
    let plain = |text: &str| paint(Style::new(), text);
    let (causes, mut lines) = (by_cause(entries), Vec::new());
    for (section, causes) in sections(&causes) {
        lines.extend([String::new(), paint(Style::new().bold().underlined(), section.title())]);
        for cause in causes {
            let lead = cause.lead();
            lines.push(format!(
                "  {}  {}",
                paint(Style::new().bold(), &cause.place()),
                plain(&cause.what())
            ));
            lines.push(format!(
                "    {}: {}",
                paint(style_of(lead.verdict), &lead.label()),
                plain(&cause.tests())
            ));
            lines.extend(lead.details.blame.iter().map(|it| format!("    {}", plain(it))));
            lines.push(format!("    Next: {}", plain(&lead.next)));
        }
    }
    lines.extend((!lines.is_empty()).then(String::new));
    lines
}
