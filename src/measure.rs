//! What `examples/measure.rs` runs for the benchmarks and for the test against Playwright's own
//! engine. It calls the code that repairs use. The addon has no way in here.

use std::{
    collections::HashMap,
    fs,
    io::{BufRead, Write},
    path::Path,
    time::Instant,
};

use serde_json::{Value, json};

use crate::{
    baseline::Baseline,
    evidence::{Evidence, read_test_traces},
    healer::{
        self, Asked, Uses,
        likeness::{Certainty, Facts, Matcher, Profile, Sheet, Vocabulary},
    },
    page::{Locator, Page, parse_html},
    redact::Redactor,
    script::Sources,
};

/// Reads one question a line, and writes one answer a line.
pub fn serve(task: &str) {
    let answer = match task {
        "relocate" => relocate,
        "find" => find,
        "heal" => heal,
        _ => panic!("The task must be relocate, find or heal."),
    };
    let work = || {
        for line in std::io::stdin().lock().lines() {
            let question =
                serde_json::from_str(&line.expect("a line of text")).expect("a line of JSON");
            writeln!(std::io::stdout(), "{}", answer(&question)).expect("a reader");
        }
    };
    crate::threads::with_stack(64 << 20, work).expect("no panic");
}

fn text<'a>(value: &'a Value, field: &str) -> &'a str {
    value[field].as_str().unwrap_or("")
}

/// A sheet with the XPath of each profile.
type Sheeted = (Sheet, Vec<String>);

/// `{old, candidates}` as lists of properties, or `{oldHtml, oldXpath, newHtml}`.
fn relocate(question: &Value) -> Value {
    let mut vocabulary = Vocabulary::new();
    let (old, new, target) = match question["candidates"].as_array() {
        Some(candidates) => {
            let old = of_properties(std::slice::from_ref(&question["old"]), &mut vocabulary);
            (old, of_properties(candidates, &mut vocabulary), text(&question["old"], "xpath"))
        }
        None => {
            let [old, new] =
                ["oldHtml", "newHtml"].map(|it| of_file(text(question, it), &mut vocabulary));
            (old, new, text(question, "oldXpath"))
        }
    };
    let ranking = old
        .1
        .iter()
        .position(|it| it == target)
        .map(|it| Matcher::new(&old.0, &new.0, &vocabulary).find(it, |_| true));
    let ranking = ranking.unwrap_or_default();
    // One that is only likely would have to be run, which a saved page cannot be.
    let accept = ranking.certainty == Some(Certainty::Certain) && !ranking.has_other_data;
    json!({ "best": ranking.candidates.first().map(|it| &new.1[it.index]), "accept": accept })
}

fn of_file(path: &str, vocabulary: &mut Vocabulary) -> Sheeted {
    let root = parse_html(&String::from_utf8_lossy(&fs::read(path).expect("a page")))
        .expect("a readable page");
    let page = Page::new(&root);
    let (sheet, elements) = Sheet::of_page(&page, vocabulary);
    let mut xpaths: Vec<String> = Vec::new();
    for (profile, element) in sheet.profiles.iter().zip(elements) {
        let above = profile.parent.map_or("", |it| &xpaths[it as usize]);
        xpaths.push(format!("{above}/{}[{}]", element.tag(), profile.position));
    }
    (sheet, xpaths)
}

/// An ancestor that is not listed gets a blank profile.
fn of_properties(elements: &[Value], vocabulary: &mut Vocabulary) -> Sheeted {
    let (mut sheet, mut xpaths, mut known) = (Sheet::default(), Vec::new(), HashMap::new());
    for element in elements {
        let (xpath, mut above) = (text(element, "xpath"), None);
        let from_id =
            text(element, "id_xpath").strip_prefix("//*[@id='").and_then(|it| it.split_once("']"));
        for end in xpath.match_indices(']').map(|it| it.0 + 1) {
            let (path, rest) = xpath.split_at(end);
            let index = *known.entry(path.to_owned()).or_insert_with(|| {
                let (tag, position) = path[path.rfind('/').map_or(0, |it| it + 1)..end - 1]
                    .split_once('[')
                    .unwrap_or_default();
                let (tag, position) = (vocabulary.number(tag), position.parse().unwrap_or(1));
                sheet.profiles.push(Profile {
                    parent: above,
                    tag,
                    position,
                    is_blank: true,
                    ..Profile::default()
                });
                xpaths.push(path.to_owned());
                xpaths.len() - 1
            });
            if let Some((id, _)) = from_id.filter(|it| it.1 == rest) {
                sheet.profiles[index].id = vocabulary.number(id);
                sheet.profiles[index].anchor = sheet.profiles[index].id;
            }
            above = Some(index as u32);
        }
        let Some(index) = above.map(|it| it as usize) else { continue };
        let [tag, id, name, class, href, label] =
            ["tag", "id", "name", "class", "href", "alt"].map(|it| text(element, it));
        let is_control = element["is_button"] == true
            || ["a", "button", "input", "select", "textarea"].contains(&tag);
        let profile = sheet.describe(
            &Facts { tag, id, name, class, href, label, is_control, ..Facts::default() },
            vocabulary,
        );
        let [text, near] =
            ["text", "neighbor_text"].map(|it| sheet.add_text(text(element, it), vocabulary));
        let Profile { parent, position, .. } = sheet.profiles[index];
        sheet.profiles[index] = Profile { parent, position, text, near: [near, 0..0], ..profile };
    }
    (sheet, xpaths)
}

fn evidence_of(trace: &str, error: &str) -> Evidence {
    Evidence::of_test(&[error.to_owned()], read_test_traces([("", trace)]))
}

/// `{trace, selectors}`: for each selector, the `data-n` of what it finds on the trace's last page.
fn find(question: &Value) -> Value {
    let saved = evidence_of(text(question, "trace"), "none").page.expect("a trace with a page");
    let page = Page::new(&saved.root);
    let selectors =
        question["selectors"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let found = selectors.map(|selector| {
        match Locator::from_selector(selector).and_then(|it| page.find(&it)) {
            Ok(elements) => {
                json!(elements.iter().map(|it| it.attribute("data-n")).collect::<Vec<_>>())
            }
            Err(why) => json!(why),
        }
    });
    found.collect()
}

/// `{root, script, passing?, failing, error}`: the edit, and the time from evidence to it. That
/// includes reading the baseline's file and the source.
fn heal(question: &Value) -> Value {
    let (root, script) = (Path::new(text(question, "root")), text(question, "script"));
    let folder = tempfile::tempdir().expect("a folder");
    if let Some(passing) = question["passing"].as_str() {
        let trace = read_test_traces([("", passing)])
            .expect("a readable trace")
            .expect("a trace with calls");
        crate::baseline::record(folder.path(), script, &trace, &Redactor::default(), false)
            .expect("a baseline");
    }
    let evidence = evidence_of(text(question, "failing"), text(question, "error"));
    let started = Instant::now();
    let baseline = Baseline::load(folder.path(), script, "").expect("a readable baseline");
    let sources = Sources::load(root, script);
    let asked = Asked {
        evidence: &evidence,
        sources: &sources,
        uses: &Uses::of(&sources),
        step_name: "",
        baseline: baseline.as_ref(),
        earlier: &[],
    };
    let healing = healer::heal(&asked, &mut Vec::new());
    let milliseconds = started.elapsed().as_secs_f64() * 1000.0;
    json!({ "milliseconds": milliseconds, "result": healing.map_or_else(|why| why, |it| it.new_locator) })
}
