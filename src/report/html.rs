//! The report as one page that loads nothing and runs nothing.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};
use image::ImageFormat;

use super::{
    Entry,
    causes::{Cause, by_cause, sections},
};
use crate::{
    details::{EXPLORING, Line, PagePair},
    text::{count, head, printable},
    types::Verdict,
};

const STYLE: &str = include_str!("report.css");
/// A second fence, should some text ever escape `escape`.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

fn escape(text: &str) -> String {
    let replacements = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;")];
    replacements.iter().fold(printable(text), |text, (from, to)| text.replace(*from, to))
}

fn each<T>(items: impl IntoIterator<Item = T>, markup: impl Fn(T) -> String) -> String {
    items.into_iter().map(markup).collect()
}

/// How long the command took, and how much of that was the first run of the suite.
pub struct Times {
    pub whole: Duration,
    pub first_run: Duration,
}

/// The whole patch of a commit can be long.
const ROOM_FOR_CULPRIT: usize = 6000;
/// A longer list of tests is folded.
const MAX_LISTED: usize = 5;

pub fn page(headline: &str, entries: &[Entry], remarks: &[String], times: &Times) -> String {
    let (causes, mut number) = (by_cause(entries), 0);
    let (mut overview, mut main) = (String::new(), String::new());
    for (section, causes) in sections(&causes) {
        overview += &format!("<h3>{}</h3><ul class=\"overview\">", section.title());
        main += &format!("<h2 class=\"section\">{}</h2>", section.title());
        for cause in causes {
            number += 1;
            let tests = count(cause.entries.len(), "test");
            overview += &format!(
                "<li>{}<span><a href=\"#cause-{number}\">{}</a> <span class=\"quiet\">{} · {tests}</span></span></li>",
                badge(cause.lead()),
                escape(&cause.what()),
                escape(&cause.place()),
            );
            main += &article(number, cause);
        }
        overview += "</ul>";
    }
    let [whole, first_run] = [times.whole, times.first_run].map(|it| tenths(it.as_secs_f64()));
    let parts = match first_run {
        0 => String::new(),
        _ => format!(
            " ({} for the tests, {} for the repairs)",
            seconds(first_run),
            seconds(whole.saturating_sub(first_run))
        ),
    };
    format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\
         <title>Fixwright report</title><style>{STYLE}</style></head><body>\n\
         <header><p class=\"quiet\">Fixwright · {} · {}{parts} · {:.2} USD</p><h1>{}</h1>{}\
         {overview}</header>\n<main>{main}</main></body></html>\n",
        chrono::Utc::now().format("%Y-%m-%d %H:%M UTC"),
        seconds(whole),
        entries.iter().fold(0.0, |sum, it| sum + it.cost()),
        escape(headline),
        each(remarks, |it| format!("<p>{}</p>", escape(it))),
    )
}

/// Times are added in the unit that is shown, so that the sums are right on the page.
fn tenths(seconds: f64) -> u64 {
    (seconds * 10.0).round() as u64
}

fn seconds(tenths: u64) -> String {
    format!("{}.{}&nbsp;s", tenths / 10, tenths % 10)
}

fn badge(entry: &Entry) -> String {
    let tone = match entry.verdict {
        Verdict::Repaired if entry.summary["assurance"] == "unverified" => "open",
        Verdict::Repaired | Verdict::Duplicate => "good",
        Verdict::AppDefect | Verdict::NoSafeFix => "bad",
        Verdict::NotReproduced | Verdict::Environment => "open",
    };
    format!("<span class=\"badge {tone}\">{}</span>", entry.label())
}

fn article(number: usize, cause: &Cause) -> String {
    let (entry, details) = (cause.lead(), &cause.lead().details);
    let (runs, time) = runs_of(cause);
    let cost = cause.entries.iter().fold(0.0, |sum, it| sum + it.cost());
    let mut facts = vec![
        escape(&cause.place()),
        count(details.runs.len(), "run"),
        seconds(time),
        format!("{cost:.2} USD"),
    ];
    facts.extend(entry.summary["repairedBy"].as_str().map(|it| format!("repaired by the {it}")));
    let next = match entry.summary["prUrl"].as_str().filter(|it| it.starts_with("http")) {
        Some(url) => format!("Review <a href=\"{0}\">{0}</a>", escape(url)),
        None => escape(&entry.next),
    };
    let changes = entry.summary["changes"].as_array().into_iter().flatten();
    let mut explanations: Vec<_> = changes.filter_map(|it| it["explanation"].as_str()).collect();
    explanations.dedup();

    let app_change = match details.app_diff.is_empty() {
        true => ("The app's change", diff(&head(&details.culprit_diff, ROOM_FOR_CULPRIT))),
        false => ("The app's change that it follows", diff(&details.app_diff)),
    };
    let tests = each(&cause.entries, |it| {
        format!(
            "<li>{} <span class=\"quiet\">{}</span></li>",
            escape(&it.details.title),
            escape(&it.details.script)
        )
    });
    let tests = match cause.entries.len() {
        ..=MAX_LISTED => format!("<ul>{tests}</ul>"),
        all => format!("<details><summary>{all} tests</summary><ul>{tests}</ul></details>"),
    };
    let sections = [
        (
            "Failure",
            marked(&details.source)
                + &each(&details.failure, |it| format!("<pre>{}</pre>", escape(it))),
        ),
        ("The page", each(&details.pages, pages)),
        ("Fix", each(explanations, |it| format!("<p>{}</p>", escape(it))) + &diff(&details.diff)),
        ("Suggested, and not committed", diff(&details.suggestion)),
        app_change,
        ("Tests", tests),
        (
            "Rejected candidates, best first",
            each(&details.rejected, |it| {
                format!(
                    "<pre>{}</pre><p class=\"why\">{}</p>",
                    escape(&it.candidate),
                    escape(&it.why)
                )
            }),
        ),
        ("Runs", runs),
        ("Worth a second look", each(&details.notes, |it| format!("<p>{}</p>", escape(it)))),
    ];
    format!(
        "<article id=\"cause-{number}\"><h2>{} {}</h2><p class=\"quiet\">{}</p><p class=\"reason\">{}</p>\
         <p><b>Next:</b> {next}</p><div class=\"details\"><div>{}</div>{}</div></article>\n",
        badge(entry),
        escape(&cause.what()),
        facts.join(" · "),
        escape(&entry.reason),
        each(sections.iter().filter(|it| !it.1.is_empty()), |(title, body)| format!(
            "<h3>{title}</h3>{body}"
        )),
        details.screenshot.as_deref().and_then(figure).unwrap_or_default(),
    )
}

/// Returns the table of the first case's runs, and the sum of its rows in tenths of a second.
fn runs_of(cause: &Cause) -> (String, u64) {
    let (entry, details) = (cause.lead(), &cause.lead().details);
    let mut rows = Vec::new();
    for (number, run) in (1..).zip(&details.runs) {
        let (tone, result) = match run.problem {
            _ if run.code == EXPLORING => ("", "ended"),
            Some(_) => ("bad", "failed"),
            None => ("good", "passed"),
        };
        let problem =
            each(run.problem.iter().filter(|&it| Some(it) != details.failure.as_ref()), |it| {
                escape(it)
            });
        let cells = format!(
            "<td>{number}</td><td>{}</td><td><b class=\"{tone}\">{result}</b> {problem}</td>",
            escape(&run.code)
        );
        rows.push((cells, tenths(run.duration.as_secs_f64())));
    }
    if rows.is_empty() {
        return (String::new(), tenths(entry.seconds()));
    }
    let in_runs: u64 = rows.iter().skip(details.has_first_run.into()).map(|it| it.1).sum();
    let labelled = |label: &str, time| (format!("<td></td><td colspan=\"2\">{label}</td>"), time);
    rows.push(labelled("Fixwright's own work", tenths(entry.seconds()).saturating_sub(in_runs)));
    if let others @ [_, ..] = &cause.entries[1..] {
        let label = format!("Proving it for {}", count(others.len(), "other test"));
        let label = if entry.is_fixed() { label } else { count(others.len(), "other test") };
        rows.push(labelled(&label, tenths(others.iter().map(|it| it.seconds()).sum())));
    }
    let sum = rows.iter().map(|it| it.1).sum();
    let rows = each(rows, |(cells, time)| format!("<tr>{cells}<td>{}</td></tr>", seconds(time)));
    (
        format!(
            "<table><tr><th>Run</th><th>Code</th><th>Result</th><th>Time</th></tr>{rows}</table>"
        ),
        sum,
    )
}

fn marked(lines: &[Line]) -> String {
    let lines = each(lines, |Line { text, is_marked }| match is_marked {
        true => format!("<mark>{}\n</mark>", escape(text)),
        false => format!("<span>{}\n</span>", escape(text)),
    });
    if lines.is_empty() { lines } else { format!("<pre class=\"lines\">{lines}</pre>") }
}

fn pages(PagePair { old, new }: &PagePair) -> String {
    let side =
        |label: &str, lines| format!("<div><p class=\"quiet\">{label}</p>{}</div>", marked(lines));
    format!("<div class=\"pages\">{}{}</div>", side("When it passed", old), side("Now", new))
}

fn diff(patch: &str) -> String {
    let lines = each(patch.lines(), |line| {
        let class = match line.as_bytes() {
            [b'-', b'-', b'-', b' ', ..] | [b'+', b'+', b'+', b' ', ..] | [b'@', ..] => "quiet",
            [b'-', ..] => "removed",
            [b'+', ..] => "added",
            _ => "same",
        };
        format!("<span class=\"{class}\">{}\n</span>", escape(line))
    });
    if lines.is_empty() { lines } else { format!("<pre class=\"diff\">{lines}</pre>") }
}

/// Only a picture of pixels. An SVG could hold anything.
fn figure(bytes: &[u8]) -> Option<String> {
    let formats = [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP, ImageFormat::Gif];
    let format = image::guess_format(bytes).ok().filter(|it| formats.contains(it))?;
    Some(format!(
        "<figure><h3>The page when it failed</h3><img alt=\"Screenshot of the failure\" src=\"data:{};base64,{}\"></figure>",
        format.to_mime_type(),
        STANDARD.encode(bytes)
    ))
}
