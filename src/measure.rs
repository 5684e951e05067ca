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
    baseline::BaselineFile,
    evidence::{Evidence, read_test_traces},
    matcher::{Candidate, Kind, Matcher, Profile, Profiles, Properties, key},
    page::{Locator, Page, parse_html},
    redact::Redactor,
    repair::locator::{Request, propose},
    script::Sources,
    verify::Reference,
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

/// A profiled page. Each profile has its XPath, and whether the question lists it as an element.
struct Listed {
    profiles: Profiles,
    xpaths: Vec<(String, bool)>,
}

/// `{old, candidates}` as lists of properties, or `{oldHtml, oldXpath, newHtml}`. For fitting, a
/// question may bring its own `weights` and `threshold`, and the answer has the features of the candidates.
fn relocate(question: &Value) -> Value {
    let (old, new, target) = match question["candidates"].as_array() {
        Some(candidates) => {
            let old = of_properties(std::slice::from_ref(&question["old"]));
            (old, of_properties(candidates), text(&question["old"], "xpath"))
        }
        None => {
            let [old, new] = ["oldHtml", "newHtml"].map(|it| of_file(text(question, it)));
            (old, new, text(question, "oldXpath"))
        }
    };
    let mut matcher = Matcher::new(old.profiles, new.profiles);
    if let Ok(weights) = serde_json::from_value(question["weights"].clone()) {
        matcher.weights = weights;
    }
    if let Some(probability) = question["threshold"].as_f64() {
        matcher.clear_probability = probability as f32;
    }
    let target = old.xpaths.iter().position(|it| it.0 == target);
    let ranking = target.map(|it| matcher.rank(it, |it| new.xpaths[it].1)).unwrap_or_default();
    let describe = |it: &Candidate<usize>| json!({ "xpath": new.xpaths[it.element].0, "features": it.features, "isElsewhere": it.is_elsewhere });
    json!({
        "best": ranking.candidates.first().map(|it| &new.xpaths[it.element].0),
        "accept": ranking.is_clear,
        "candidates": ranking.candidates.iter().map(describe).collect::<Vec<_>>(),
    })
}

fn of_file(path: &str) -> Listed {
    let root = parse_html(&String::from_utf8_lossy(&fs::read(path).expect("a page")))
        .expect("a readable page");
    let page = Page::new(&root);
    let (profiles, elements) = Profiles::of_page(&page);
    let mut xpaths: Vec<(String, bool)> = Vec::new();
    for (profile, element) in profiles.all.iter().zip(elements) {
        let above = profile.parent.map_or("", |it| &xpaths[it].0);
        xpaths.push((format!("{above}/{}[{}]", element.tag(), profile.position), true));
    }
    Listed { profiles, xpaths }
}

/// An ancestor that is not listed gets a profile with only its tag, its position and perhaps its id.
fn of_properties(elements: &[Value]) -> Listed {
    let (mut profiles, mut xpaths, mut known) = (Profiles::default(), Vec::new(), HashMap::new());
    for element in elements {
        let (xpath, mut above) = (text(element, "xpath"), None);
        let from_id =
            text(element, "id_xpath").strip_prefix("//*[@id='").and_then(|it| it.split_once("']"));
        for end in xpath.match_indices(']').map(|it| it.0 + 1) {
            let (path, rest) = xpath.split_at(end);
            let index = *known.entry(path).or_insert_with(|| {
                let (tag, position) = path[path.rfind('/').map_or(0, |it| it + 1)..end - 1]
                    .split_once('[')
                    .unwrap_or_default();
                let (tag, position) = (key(tag), position.parse().unwrap_or(1));
                profiles.all.push(Profile { parent: above, tag, position, ..Profile::default() });
                xpaths.push((path.to_owned(), false));
                xpaths.len() - 1
            });
            if let Some((id, _)) = from_id.filter(|it| it.1 == rest) {
                profiles.all[index].anchor = key(id);
            }
            above = Some(index);
        }
        let Some(index) = above else { continue };
        let [tag, id, name, class, href, label] =
            ["tag", "id", "name", "class", "href", "alt"].map(|it| text(element, it));
        let is_control = element["is_button"] == true
            || ["a", "button", "input", "select", "textarea"].contains(&tag);
        let kind = if is_control { Kind::Clickable } else { Kind::Content };
        let properties =
            Properties { tag, id, name, class, href, label, kind, ..Properties::default() };
        let profile = profiles.describe(&properties);
        let [text, nearby] =
            ["text", "neighbor_text"].map(|it| profiles.add_text(text(element, it)));
        let Profile { parent, position, .. } = profiles.all[index];
        profiles.all[index] = Profile { parent, position, text, nearby: [nearby, 0..0], ..profile };
        xpaths[index].1 = true;
    }
    Listed { profiles, xpaths }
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
        crate::baseline::record(folder.path(), script, &trace, &Redactor::default())
            .expect("a baseline");
    }
    let evidence = evidence_of(text(question, "failing"), text(question, "error"));
    let started = Instant::now();
    let recordings =
        BaselineFile::of(folder.path(), script, "").load().expect("a readable baseline");
    let sources = Sources::load(root, script);
    let redactor = Redactor::default();
    let reference = Reference::choose(recordings, &evidence, &sources, &redactor);
    let old_page = reference.and_then(|it| it.page_of_step(&evidence, &redactor));
    let request = Request {
        evidence: &evidence,
        sources: &sources,
        step_name: "",
        old_page: old_page.as_ref(),
    };
    let proposals = propose(&request);
    let milliseconds = started.elapsed().as_secs_f64() * 1000.0;
    let result = match proposals.declined {
        Some(why) => format!("{why:?}"),
        None => proposals.fixes[0].new_locator.clone(),
    };
    json!({ "milliseconds": milliseconds, "result": result })
}
