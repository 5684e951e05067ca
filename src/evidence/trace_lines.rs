//! Reads single lines of a trace's files.

use serde::Deserialize;
use serde_json::Value;

use super::{
    BrowserEvent, BrowserEventKind, Frame, Happening, HappeningKind, Request,
    trace::{Call, LAST_LOOK, LOOK},
    traced_writes::file_of,
};

pub(super) fn string(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn milliseconds(value: &Value) -> Option<u32> {
    value.as_f64().map(|it| it as u32)
}

pub(super) fn started_call(event: &Value) -> Call {
    let parameters = &event["params"];
    let is = |field: &str, values: &[&str]| {
        parameters[field].as_str().is_some_and(|it| values.contains(&it))
    };
    Call {
        id: string(&event["callId"]).unwrap_or_default(),
        page: string(&event["pageId"]),
        method: match is("expression", &[LOOK, LAST_LOOK]) {
            true => string(&parameters["expression"]).unwrap_or_default(),
            false => string(&event["method"]).unwrap_or_default(),
        },
        expectation: string(&parameters["expression"]).filter(|_| event["method"] == "expect"),
        expected: expected(parameters),
        is_negated: parameters["isNot"] == true,
        address: string(&parameters["url"]),
        typed: string(&parameters["value"]).or(string(&parameters["text"])),
        picked: ["valueOrLabel", "value", "label"]
            .iter()
            .find_map(|it| string(&parameters["options"][0][it])),
        timeout: milliseconds(&parameters["timeout"])
            .filter(|_| event["method"] != "waitForTimeout"),
        sleep: ["waitTimeout", "timeout"]
            .iter()
            .find_map(|it| milliseconds(&parameters[it]))
            .filter(|_| event["method"] == "waitForTimeout"),
        selector: string(&parameters["selector"]),
        is_about_absence: parameters["isNot"] == true
            || is("state", &["hidden", "detached"])
            || is("expression", &["to.be.hidden", "to.be.detached", "to.have.count"]),
        ..Call::default()
    }
}

fn expected(parameters: &Value) -> Option<String> {
    let Some(texts) = parameters["expectedText"].as_array() else {
        return parameters["expectedNumber"].as_f64().map(|it| it.to_string());
    };
    let shown = texts.iter().map(|it| match it["regexSource"].as_str() {
        Some(source) => format!("/{source}/"),
        None => it["string"].to_string(),
    });
    let not = if parameters["isNot"] == true { "not " } else { "" };
    Some(format!("{not}{}", shown.collect::<Vec<_>>().join(", ")))
}

/// The address and the file of an entry that is one.
pub(super) fn style_sheet(entry: &Value) -> Option<(String, String)> {
    let content = Some(&entry["response"]["content"])
        .filter(|it| it["mimeType"].as_str().is_some_and(|it| it.starts_with("text/css")))?;
    Some((string(&entry["request"]["url"])?, file_of(content)?))
}

pub(super) fn request(entry: &Value, clock: f64, test: &str) -> Option<Happening> {
    let kind = HappeningKind::Request(Request::read(entry)?);
    let time = start_of(entry, clock);
    Some(Happening { page: string(&entry["pageref"]), test: test.to_owned(), time, kind })
}

pub(super) fn start_of(entry: &Value, clock: f64) -> f64 {
    clock + entry["_monotonicTime"].as_f64().unwrap_or(0.0)
}

/// The call sites of each call, by its id.
pub(super) fn stacks(text: &str) -> Vec<(String, Vec<Frame>)> {
    #[derive(Default, Deserialize)]
    struct Stacks {
        files: Vec<String>,
        stacks: Vec<(Value, Vec<Vec<Value>>)>,
    }
    let Stacks { files, stacks } = serde_json::from_str(text).unwrap_or_default();
    let frame = |fields: &Vec<Value>| {
        let number = |index: usize| usize::try_from(fields.get(index)?.as_u64()?).ok();
        Some(Frame { file: files.get(number(0)?)?.clone(), line: number(1)?, column: number(2)? })
    };
    let stack = |(id, frames): &(Value, Vec<_>)| {
        // Up to version 8, an id is given as its number alone.
        let id = string(id).unwrap_or_else(|| format!("call@{id}"));
        (id, frames.iter().filter_map(frame).collect())
    };
    stacks.iter().map(stack).collect()
}

pub(super) fn dialog_or_download(event: &Value, time: f64) -> Option<BrowserEvent> {
    let (kind, field) = match event["method"].as_str()? {
        "dialog" => (BrowserEventKind::Dialog, "type"),
        "download" => (BrowserEventKind::Download, "suggestedFilename"),
        _ => return None,
    };
    Some(BrowserEvent { time, kind, detail: string(&event["params"][field])? })
}
