//! The report as one page that loads nothing and runs nothing.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};
use image::ImageFormat;

use super::Entry;
use crate::{
    text::{count, printable},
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

pub fn page(headline: &str, entries: &[Entry], remarks: &[String], took: Duration) -> String {
    let overview = each(entries.iter().enumerate(), |(index, it)| {
        format!("<li>{}<a href=\"#case-{index}\">{}</a></li>", badge(it), escape(&it.details.title))
    });
    format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\
         <title>Fixwright report</title><style>{STYLE}</style></head><body>\n\
         <header><p class=\"quiet\">Fixwright · {} · {:.1} s · {:.2} USD</p><h1>{}</h1>{}\
         <ul class=\"overview\">{overview}</ul></header>\n<main>{}</main></body></html>\n",
        chrono::Utc::now().format("%Y-%m-%d %H:%M UTC"),
        took.as_secs_f64(),
        entries.iter().fold(0.0, |sum, it| sum + it.cost()),
        escape(headline),
        each(remarks, |it| format!("<p>{}</p>", escape(it))),
        each(entries.iter().enumerate(), |(index, it)| case(index, it)),
    )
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

fn case(index: usize, entry: &Entry) -> String {
    let details = &entry.details;
    let mut facts = vec![escape(&details.script), count(details.runs.len(), "run")];
    facts.extend([format!("{:.1} s", entry.seconds()), format!("{:.2} USD", entry.cost())]);
    facts.extend(entry.summary["repairedBy"].as_str().map(|it| format!("repaired by the {it}")));
    let next = match entry.summary["prUrl"].as_str().filter(|it| it.starts_with("http")) {
        Some(url) => format!("Review <a href=\"{0}\">{0}</a>", escape(url)),
        None => escape(&entry.next),
    };
    let changes = entry.summary["changes"].as_array().into_iter().flatten();
    let mut explanations: Vec<_> = changes.filter_map(|it| it["explanation"].as_str()).collect();
    explanations.dedup();

    let runs = each(details.runs.iter().enumerate(), |(index, run)| {
        let (tone, result) = match run.problem {
            _ if run.code == crate::details::EXPLORING => ("", "ended"),
            Some(_) => ("bad", "failed"),
            None => ("good", "passed"),
        };
        format!(
            "<tr><td>{}</td><td>{}</td><td><b class=\"{tone}\">{result}</b> {}</td><td>{:.1}&nbsp;s</td></tr>",
            index + 1,
            escape(&run.code),
            each(run.problem.iter().filter(|&it| Some(it) != details.failure.as_ref()), |it| {
                escape(it)
            }),
            run.duration.as_secs_f64()
        )
    });
    let table = |rows: String| {
        format!(
            "<table><tr><th>Run</th><th>Code</th><th>Result</th><th>Time</th></tr>{rows}</table>"
        )
    };
    let sections = [
        ("Failure", each(&details.failure, |it| format!("<pre>{}</pre>", escape(it)))),
        ("Fix", each(explanations, |it| format!("<p>{}</p>", escape(it))) + &diff(&details.diff)),
        ("The app's change that it follows", diff(&details.app_diff)),
        ("Suggested, and not committed", diff(&details.suggestion)),
        (
            "Rejected candidates",
            each(&details.rejected, |it| {
                format!(
                    "<pre>{}</pre><p class=\"why\">{}</p>",
                    escape(&it.candidate),
                    escape(&it.why)
                )
            }),
        ),
        ("Runs", if runs.is_empty() { runs } else { table(runs) }),
        ("Worth a second look", each(&details.notes, |it| format!("<p>{}</p>", escape(it)))),
    ];
    format!(
        "<article id=\"case-{index}\"><h2>{} {}</h2><p class=\"quiet\">{}</p><p class=\"reason\">{}</p>\
         <p><b>Next:</b> {next}</p><div class=\"details\"><div>{}</div>{}</div></article>\n",
        badge(entry),
        escape(&details.title),
        facts.join(" · "),
        escape(&entry.reason),
        each(sections.iter().filter(|it| !it.1.is_empty()), |(title, body)| format!(
            "<h3>{title}</h3>{body}"
        )),
        details.screenshot.as_deref().and_then(figure).unwrap_or_default(),
    )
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
