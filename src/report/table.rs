//! Outcomes as text for a terminal or a log.

use console::{Alignment, Style, measure_text_width, pad_str};

use super::{
    Entry,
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
    for diff in diffs.into_iter().filter(|it| !it.is_empty()) {
        lines.push(String::new());
        lines.extend(diff.lines().map(|line| {
            let style = match line.as_bytes() {
                [b'-', b'-', b'-', b' ', ..] | [b'+', b'+', b'+', b' ', ..] => Style::new().bold(),
                [b'-', ..] => Style::new().red(),
                [b'+', ..] => Style::new().green(),
                [b'@', ..] => Style::new().cyan(),
                _ => Style::new(),
            };
            paint(style, line)
        }));
    }
    lines.join("\n")
}

/// Where three columns do not fit, what to do next gets a line of its own.
pub fn closing(terminal: &Terminal, stream: Stream, entries: &[Entry]) -> Vec<String> {
    if entries.is_empty() {
        return Vec::new();
    }
    let paint = |style, text: &str| terminal.paint(stream, style, &collapse(text));
    let heading = ["Verdict", "Test", "Next"].map(|it| paint(Style::new().bold(), it));
    let rows = entries.iter().map(|it| {
        [
            paint(style_of(it.verdict), &it.label()),
            paint(Style::new(), &it.details.title),
            paint(Style::new(), &it.next),
        ]
    });
    let rows: Vec<_> = [heading].into_iter().chain(rows).collect();
    let widths = [0, 1, 2]
        .map(|column| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0));
    let fits = terminal.width(stream).is_none_or(|width| widths.iter().sum::<usize>() + 4 <= width);
    let cell = |text: &str, column: usize| {
        pad_str(text, widths[column] + 2, Alignment::Left, None).into_owned()
    };
    let lines = rows.iter().enumerate().map(|(index, [verdict, title, next])| match () {
        () if fits => format!("{}{}{next}", cell(verdict, 0), cell(title, 1)),
        () if index == 0 => format!("{}{title}, and what to do next", cell(verdict, 0)),
        () => format!("{}{title}\n{}{next}", cell(verdict, 0), cell("", 0)),
    });
    [vec![String::new()], lines.collect(), vec![String::new()]].concat()
}
