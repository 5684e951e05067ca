//! Seeded fuzzing of the parsers that we wrote. Each gets real inputs with pieces cut out, repeated
//! and swapped in, and may refuse them, but may not panic. `FUZZ_ROUNDS` makes a run longer.

use std::io::{Cursor, Write};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    anthropic::Reply,
    baseline,
    evidence::{Evidence, read_test_traces},
    page::{Locator, Page, parse_html, parse_selector},
    redact::Redactor,
    repair::locator::{Request, propose},
    script::{Script, Sources, parse_printed_locator},
    triage::triage,
};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "", " ", "\n", "\r\n", "\"", "'", "`", "\\", "/", "(", ")", "[", "]", "{", "}", ">>", ":", "=", ",", ".", "#", "*", "|",
    "é", "注", "😀", "\u{0}", "\u{e000}", "\u{1b}[31m", "-1", "0", "99999999999999999999", "..", "::", "$", "${", ":has(", "//",
];
const PAGE: &str = "<style>@media (min-width: 9px) { .a[x] { display: none } }</style><form id=f><label>Né <input></label><button id=pay-button class=a>Pay</button></form><ul><li>Ann<li>Bob</ul>";

#[rustfmt::skip]
const SELECTORS: &[&str] = &[
    r#"form >> internal:has="internal:text=\"it's\"i" >> internal:has-text=/a\"b/i >> nth=2 >> visible=true"#,
    r#"internal:role=heading[level=2][name="a >> b"s] >> internal:control=enter-frame >> internal:label="Né"i"#,
    r#"#f > button.a:not([x="1"]):has-text("Pay"), li:nth-child(2) ~ :text-matches("^b", "i")"#,
    "xpath=(//li[contains(., 'Ann') and position() < last()])[1]/following-sibling::*/..",
    r#"role=button[name="pay"i][pressed] >> internal:or="li" >> internal:testid=[data-qa="x"s]"#,
];

#[rustfmt::skip]
const ERRORS: &[&str] = &[
    "page.click: Timeout 3000ms exceeded.\nCall log:\n  - waiting for locator('#pay-btn')\n    at pay (/a/a.js:1:7)\n    at file:///a/b%20c.mjs:2:1",
    "Error: locator.fill: Error: strict mode violation: getByRole('listitem').filter({ hasText: /n|b/i }) resolved to 2 elements:\n    1) <li>Ann</li>\n    at a.js:1:1",
    "Error: expect(locator).toHaveText(expected) failed\n\nLocator:  getByLabel('Né', { exact: true })\nExpected: \"12\"\nReceived: \"13\"\nTimeout:  5000ms\n    at C:\\a\\a.js:1:30",
];

const EVENTS: &str = r#"[
    {"type":"message_start","message":{"id":"m","usage":{"input_tokens":9}}},
    {"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}},
    {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Hi"}},
    {"type":"content_block_delta","index":0,"delta":{"type":"citations_delta","citation":{}}},
    {"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"t","name":"Read","input":{}}},
    {"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"a\":1}"}},
    {"type":"message_delta","delta":{"stop_reason":"max_tokens"},"usage":{"output_tokens":3}},
    {"type":"message_stop"}]"#;

/// A failure names its seed, which `FUZZ_FROM` starts a run at.
fn fuzz(usual_rounds: u64, check: impl Fn(&mut Rng)) {
    let setting = |name| std::env::var(name).ok().and_then(|it| it.parse().ok());
    let from = setting("FUZZ_FROM").unwrap_or(0);
    for seed in from..from + setting("FUZZ_ROUNDS").unwrap_or(usual_rounds) {
        let held = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            check(&mut Rng::with_seed(seed))
        }));
        assert!(held.is_ok(), "with the seed {seed}");
    }
}

fn garble(rng: &mut Rng, text: &str) -> String {
    let mut chars: Vec<_> = text.chars().collect();
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=chars.len());
        let end = (start + rng.usize(..12)).min(chars.len());
        let piece: Vec<_> = match rng.u8(..8) {
            0 => chars[start..end].repeat(rng.usize(2..40)),
            1 => chars.drain(end..).take(0).collect(),
            _ => PIECES[rng.usize(..PIECES.len())].chars().collect(),
        };
        chars.splice(start..if rng.bool() { end } else { start }, piece);
    }
    chars.into_iter().collect()
}

fn garble_one_of(rng: &mut Rng, texts: &[&str]) -> String {
    let text = texts[rng.usize(..texts.len())];
    garble(rng, text)
}

/// Replaces one value somewhere in `value`.
fn garble_json(rng: &mut Rng, value: &mut Value) {
    let inside: Vec<&mut Value> = match value {
        Value::Array(items) if rng.u8(..12) > 0 => items.iter_mut().collect(),
        Value::Object(fields) if rng.u8(..12) > 0 => fields.values_mut().collect(),
        Value::String(text) if rng.bool() => return *text = garble(rng, text),
        _ => Vec::new(),
    };
    match rng.choice(inside) {
        Some(part) => garble_json(rng, part),
        None => {
            let odd = json!([
                null,
                true,
                -1,
                0,
                1,
                7,
                1e300,
                u64::MAX,
                "",
                "é",
                [],
                {},
                [[0, 0]],
                [[1, 99]],
                ["A", {}, [[1, 0]]]
            ]);
            *value = odd[rng.usize(..15)].clone();
        }
    }
}

/// All that a failure goes through before its first edit.
fn judge(evidence: &Evidence) {
    let script = Script::parse("a.js", "await page.click('#pay-btn');".to_owned()).unwrap();
    let sources = Sources { scripts: vec![script], problems: Vec::new() };
    triage(evidence, &sources, &|| false, &|_| false);
    let request = Request { evidence, sources: &sources, step_name: "", old_page: None };
    for (path, text) in propose(&request).fixes.into_iter().flat_map(|it| it.files) {
        Script::parse(&path, text).expect("an edit leaves a script that parses");
    }
}

#[test]
fn selectors() {
    let page = Page::new(&parse_html(PAGE).unwrap());
    fuzz(3000, |rng| {
        let selector = garble_one_of(rng, SELECTORS);
        for (_, range) in parse_selector(&selector).unwrap_or_default() {
            assert!(selector.get(range).is_some(), "{selector}");
        }
        if let Ok(locator) = Locator::from_selector(&selector) {
            let _ = page.find(&locator);
            let _ = parse_printed_locator(&garble(rng, &locator.to_string()));
        }
    });
}

#[test]
fn error_messages_and_pages() {
    fuzz(500, |rng| {
        let mut evidence = Evidence::of_test(&[garble_one_of(rng, ERRORS)], Ok(None));
        assert!(!evidence.failure.headline.is_empty());
        let root = parse_html(&garble(rng, PAGE)).unwrap();
        evidence.page = Some(
            crate::evidence::SavedPage {
                root,
                url: garble(rng, "http://a.test/b?c#d"),
                origin: "",
            }
            .into(),
        );
        judge(&evidence);
    });
}

#[test]
fn traces() {
    let parts: Value =
        serde_json::from_str(include_str!("../__test__/fixtures/trace.json")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let read = |parts: &Value, spoil: &mut dyn FnMut(&mut Vec<u8>)| {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, lines) in parts.as_object().into_iter().flatten() {
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            lines
                .as_array()
                .into_iter()
                .flatten()
                .for_each(|line| writeln!(zip, "{line}").unwrap());
        }
        let (mut bytes, file) =
            (zip.finish().unwrap().into_inner(), folder.path().join("trace.zip"));
        spoil(&mut bytes);
        std::fs::write(&file, bytes).unwrap();
        Evidence::of_test(&[ERRORS[0].to_owned()], read_test_traces([("", file.to_str().unwrap())]))
    };
    assert!(read(&parts, &mut |_| {}).page.is_some());
    fuzz(300, |rng| {
        let mut parts = parts.clone();
        (0..rng.u8(1..12)).for_each(|_| garble_json(rng, &mut parts["trace.trace"]));
        garble_json(rng, &mut parts["trace.network"]);
        garble_json(rng, &mut parts["trace.stacks"]);
        let evidence = read(&parts, &mut |bytes| {
            let at = rng.usize(..bytes.len() * 10);
            bytes.get_mut(at).into_iter().for_each(|it| *it = rng.u8(..));
        });
        judge(&evidence);
        if let Some(trace) = &evidence.trace {
            baseline::record(folder.path(), "a.js", trace, &Redactor::default()).unwrap();
            assert!(baseline::BaselineFile::of(folder.path(), "a.js", "").load().is_ok());
        }
    });
}

#[test]
fn event_streams() {
    fuzz(3000, |rng| {
        let mut events: Vec<Value> = serde_json::from_str(EVENTS).unwrap();
        for _ in 0..rng.u8(1..5) {
            let [a, b] = [(); 2].map(|()| rng.usize(..events.len()));
            if rng.bool() { events.swap(a, b) } else { garble_json(rng, &mut events[a]) }
        }
        let mut reply = Reply::default();
        events.iter().for_each(|event| reply.take(event));
        reply.usage.add(reply.billed());
        for (block, _) in reply.content() {
            assert!(block["type"] != "tool_use" || block["input"].is_object(), "{block}");
            assert!(reply.message_with(&block)["content"].is_array());
        }
    });
}
