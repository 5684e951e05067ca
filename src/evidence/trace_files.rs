//! Reads a trace from a `trace.zip`, or from the loose files that the preload has Playwright write.
//!
//! Each `NAME.trace` is one recording, in JSON lines, with `NAME.network` and `NAME.stacks` beside
//! it. Errors read as clauses.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, BufReader, Read, Seek},
    ops::RangeInclusive,
    path::Path,
};

use serde::Deserialize;
use serde_json::Value;

use super::{
    Frame,
    happening::{self, Happening, HappeningKind, Purpose, Request},
    snapshot::Snapshot,
    trace::{Call, Trace},
};
use crate::{
    files, redact,
    text::{regex, strip_ansi},
    types::well_formed,
};

const VERSIONS: RangeInclusive<u64> = 7..=10;
const LARGEST_UNPACKED: u64 = 512 << 20;
const LARGEST_RESOURCE: u64 = 4 << 20;
const MAX_RESOURCES: usize = 50;
/// What the preload evaluates in order to have a snapshot taken.
const LOOK: &str = "'fixwright'";

/// Reads the folders that the preload made below `root`. `None` when nothing was traced.
pub fn read_run_trace(root: &Path) -> Result<Option<Trace>, String> {
    let mut reader = Reader::new();
    let list = |folder: &Path| {
        let mut paths: Vec<_> =
            fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
        paths.sort();
        paths
    };
    for folder in list(root) {
        let mut parts = Vec::new();
        for path in list(&folder) {
            let name = path.to_string_lossy().into_owned();
            if name.ends_with(".zip") {
                reader.add_zip(open(&path)?)?;
            } else if is_part(&name) {
                parts.push((name, reader.take(open(&path)?)?));
            }
        }
        reader.add_parts(&parts)?;
        reader.add_resources(|name| {
            File::open(folder.join(files::join_inside("", name)?)).ok().and_then(resource)
        });
    }
    Ok(Some(reader.finish()).filter(|trace| !trace.calls.is_empty()))
}

/// The traces of one or more tests, as one. Each comes as the test's key and a path. `None` when there is none.
pub fn read_test_traces<'a>(
    traces: impl IntoIterator<Item = (impl Into<String>, &'a str)>,
) -> Result<Option<Trace>, String> {
    let mut reader = Reader::new();
    for (test, path) in traces {
        reader.test = test.into();
        reader.add_zip(open(Path::new(path))?)?;
    }
    Ok(Some(reader.finish()).filter(|trace| !trace.calls.is_empty()))
}

pub fn from_zip_file(path: &Path) -> Result<Trace, String> {
    from_zip(open(path)?)
}

pub fn from_zip(zip: impl Read + Seek) -> Result<Trace, String> {
    let mut reader = Reader::new();
    reader.add_zip(zip)?;
    match reader.recordings {
        0 => Err("it is not a Playwright trace".to_owned()),
        _ => Ok(reader.finish()),
    }
}

fn open(path: &Path) -> Result<BufReader<File>, String> {
    let opened = fs::metadata(path).and_then(|metadata| match metadata.is_file() {
        true => File::open(path),
        false => Err(io::Error::other("it is not a regular file")),
    });
    opened.map(BufReader::new).map_err(|cause| cause.to_string())
}

/// `test.trace` repeats the browser's calls as Playwright Test's steps.
fn is_part(name: &str) -> bool {
    name != "test.trace" && [".trace", ".network", ".stacks"].iter().any(|it| name.ends_with(it))
}

#[derive(Deserialize)]
struct Kind<'a> {
    r#type: &'a str,
}

#[derive(Deserialize)]
struct SnapshotLine {
    snapshot: Snapshot,
}

struct Reader {
    trace: Trace,
    recordings: usize,
    bytes_left: u64,
    /// The file of each page's last picture, until it is read.
    picture_names: HashMap<String, String>,
    /// The same for each style sheet, by its address.
    sheet_names: HashMap<String, String>,
    test: String,
}

impl Reader {
    fn new() -> Self {
        Self {
            trace: Trace::default(),
            recordings: 0,
            bytes_left: LARGEST_UNPACKED,
            picture_names: HashMap::new(),
            sheet_names: HashMap::new(),
            test: String::new(),
        }
    }

    fn take(&mut self, part: impl Read) -> Result<String, String> {
        let mut bytes = Vec::new();
        part.take(self.bytes_left + 1)
            .read_to_end(&mut bytes)
            .map_err(|cause| cause.to_string())?;
        self.bytes_left = (self.bytes_left.checked_sub(bytes.len() as u64))
            .ok_or_else(|| format!("it unpacks to more than {} MB", LARGEST_UNPACKED >> 20))?;
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into()))
    }

    fn add_zip(&mut self, zip: impl Read + Seek) -> Result<(), String> {
        let damaged = |cause| format!("it is not a readable zip file ({cause})");
        let mut archive = zip::ZipArchive::new(zip).map_err(damaged)?;
        let names = archive.file_names().flatten().filter(|name| is_part(name));
        let names: Vec<_> = names.map(|name| name.into_owned()).collect();
        let mut parts = Vec::new();
        for name in names {
            let text = self.take(archive.by_name(&name).map_err(damaged)?)?;
            parts.push((name, text));
        }
        self.add_parts(&parts)?;
        self.add_resources(|name| archive.by_name(name).ok().and_then(resource));
        Ok(())
    }

    fn add_resources(&mut self, mut read: impl FnMut(&str) -> Option<Vec<u8>>) {
        let sheets = self
            .sheet_names
            .drain()
            .take(MAX_RESOURCES)
            .filter_map(|(url, name)| Some((url, String::from_utf8(read(&name)?).ok()?)));
        self.trace.style_sheets.extend(sheets);
        let names = self.picture_names.drain().take(MAX_RESOURCES);
        self.trace.pictures.extend(names.filter_map(|(page, name)| Some((page, read(&name)?))));
    }

    /// Adds parts that share one series of call ids.
    fn add_parts(&mut self, parts: &[(String, String)]) -> Result<(), String> {
        let of_kind =
            |kind: &'static str| parts.iter().filter(move |(name, _)| name.ends_with(kind));
        let first_call = self.trace.calls.len();
        let mut clock = 0.0;
        for (_, text) in of_kind(".trace") {
            clock = self.add_recording(text)?;
        }
        for (_, text) in of_kind(".network") {
            let entries = text.lines().filter_map(|line| crate::types::parse_json(line).ok());
            for entry in entries {
                self.trace.secrets.extend(happening::secrets_in(&entry["snapshot"]));
                self.trace.happenings.extend(request(&entry["snapshot"], clock, &self.test));
                self.sheet_names.extend(style_sheet(&entry["snapshot"]));
            }
        }
        let mut stacks: HashMap<_, _> =
            of_kind(".stacks").flat_map(|(_, text)| stacks(text)).collect();
        for call in &mut self.trace.calls[first_call..] {
            call.stack = stacks.remove(&call.id).unwrap_or_default();
        }
        Ok(())
    }

    /// Returns what turns the recording's monotonic times into wall-clock ones. A line that cannot
    /// be read is skipped: a killed run may leave half of one.
    fn add_recording(&mut self, text: &str) -> Result<f64, String> {
        let recording = self.recordings;
        self.recordings += 1;
        let mut clock = 0.0;
        let mut index_of = HashMap::new();
        let test = &self.test;
        let Trace { calls, happenings, snapshots, secrets, test_id_attribute, .. } =
            &mut self.trace;
        for line in text.lines() {
            let line = if line.contains("\\ud") { well_formed(line) } else { line.into() };
            let Ok(Kind { r#type: kind }) = serde_json::from_str(&line) else { continue };
            if kind == "frame-snapshot" {
                let Ok(SnapshotLine { mut snapshot }) = serde_json::from_str(&line) else {
                    continue;
                };
                snapshot.timestamp += clock;
                secrets.extend(snapshot.passwords());
                if let Some(&index) = index_of.get(&snapshot.call_id) {
                    let call: &mut Call = &mut calls[index];
                    call.page = Some(snapshot.page_id.clone());
                }
                snapshots.entry((recording, snapshot.frame_id.clone())).or_default().push(snapshot);
                continue;
            }
            let Ok(event) = serde_json::from_str::<Value>(&line) else { continue };
            let time = |field: &str| clock + event[field].as_f64().unwrap_or(0.0);
            let call = event["callId"].as_str().and_then(|id| index_of.get(id)).copied();
            let mut happen = |kind| {
                happenings.push(Happening {
                    page: string(&event["pageId"]),
                    test: test.clone(),
                    time: time("time"),
                    kind,
                })
            };
            match (kind, call) {
                ("context-options", _) => {
                    check_version(&event["version"])?;
                    secrets.extend(
                        ["httpCredentials", "proxy"]
                            .iter()
                            .filter_map(|it| string(&event["options"][it]["password"])),
                    );
                    *test_id_attribute =
                        string(&event["testIdAttributeName"]).or(test_id_attribute.take());
                    clock = time("wallTime") - time("monotonicTime");
                }
                ("before", _) if event["class"] != "Tracing" => {
                    let call = Call {
                        recording,
                        test: test.clone(),
                        start: time("startTime"),
                        ..started_call(&event)
                    };
                    index_of.insert(call.id.clone(), calls.len());
                    calls.push(call);
                }
                ("log", Some(index)) => {
                    let message = strip_ansi(event["message"].as_str().unwrap_or(""));
                    calls[index].log.push(message.trim().to_owned());
                }
                ("after", Some(index)) => {
                    calls[index].end = Some(time("endTime"));
                    calls[index].error =
                        string(&event["error"]["message"]).map(|it| strip_ansi(&it));
                }
                ("screencast-frame", _) => {
                    let name = string(&event["file"])
                        .or(string(&event["sha1"]).map(|it| format!("resources/{it}")));
                    self.picture_names.extend(string(&event["pageId"]).zip(name));
                }
                ("console", _) => happen(HappeningKind::Console {
                    level: string(&event["messageType"]).unwrap_or_default(),
                    text: string(&event["text"]).unwrap_or_default(),
                }),
                ("event", _) if event["method"] == "pageError" => {
                    let thrown = &event["params"]["error"];
                    let message =
                        string(&thrown["error"]["message"]).or(string(&thrown["value"]["s"]));
                    let stack = string(&thrown["error"]["stack"]).unwrap_or_default();
                    happen(HappeningKind::PageError {
                        message: message.unwrap_or_default(),
                        stack,
                    });
                }
                _ => {}
            }
        }
        Ok(clock)
    }

    fn finish(mut self) -> Trace {
        self.trace.calls.sort_by(|a, b| a.start.total_cmp(&b.start));
        let Trace { calls, happenings, snapshots, secrets, .. } = &mut self.trace;
        for call in calls {
            let found = call.log.iter().filter(|it| it.starts_with("locator resolved to"));
            let is_password =
                found.chain(&call.selector).any(|it| regex!("(?i)passw|pwd|passcode").is_match(it));
            call.enters_password =
                call.typed.as_ref().is_some_and(|it| is_password || secrets.contains(it));
            secrets.extend(call.typed.take().filter(|_| call.enters_password));
            secrets.extend(call.address.iter().flat_map(|it| redact::in_text(it)));
        }
        let inner_frames: Vec<_> = snapshots
            .iter()
            .filter(|it| it.1.iter().all(|it| !it.is_main_frame))
            .map(|it| &it.0.1)
            .collect();
        for happening in happenings {
            if let HappeningKind::Request(request) = &mut happening.kind
                && request.purpose == Purpose::Document
                && request.frame.as_ref().is_some_and(|it| inner_frames.contains(&it))
            {
                request.purpose = Purpose::Data;
            }
        }
        self.trace.looks = self.trace.calls.extract_if(.., |it| it.method == LOOK).collect();
        self.trace.happenings.sort_by(|a, b| a.time.total_cmp(&b.time));
        self.trace
    }
}

fn resource(file: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(LARGEST_RESOURCE).read_to_end(&mut bytes).ok().map(|_| bytes)
}

fn check_version(version: &Value) -> Result<(), String> {
    let remedy = match version.as_u64() {
        Some(number) if VERSIONS.contains(&number) => return Ok(()),
        Some(number) if number > *VERSIONS.end() => "update Fixwright",
        _ => "update Playwright",
    };
    let (first, last) = VERSIONS.into_inner();
    Err(format!(
        "it has trace version {version}, and versions {first} to {last} are known ({remedy})"
    ))
}

fn string(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn started_call(event: &Value) -> Call {
    let parameters = &event["params"];
    let is = |field: &str, values: &[&str]| {
        parameters[field].as_str().is_some_and(|it| values.contains(&it))
    };
    Call {
        id: string(&event["callId"]).unwrap_or_default(),
        page: string(&event["pageId"]),
        method: match is("expression", &[LOOK]) {
            true => LOOK.to_owned(),
            false => string(&event["method"]).unwrap_or_default(),
        },
        expectation: string(&parameters["expression"]).filter(|_| event["method"] == "expect"),
        expected: expected(parameters),
        is_negated: parameters["isNot"] == true,
        address: string(&parameters["url"]),
        typed: string(&parameters["value"]).or(string(&parameters["text"])),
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
fn style_sheet(entry: &Value) -> Option<(String, String)> {
    let content = Some(&entry["response"]["content"])
        .filter(|it| it["mimeType"].as_str().is_some_and(|it| it.starts_with("text/css")))?;
    let file = string(&content["_file"])
        .or(string(&content["_sha1"]).map(|it| format!("resources/{it}")))?;
    Some((string(&entry["request"]["url"])?, file))
}

fn request(entry: &Value, clock: f64, test: &str) -> Option<Happening> {
    let kind = HappeningKind::Request(Request::read(entry)?);
    let time = clock + entry["_monotonicTime"].as_f64().unwrap_or(0.0);
    Some(Happening { page: string(&entry["pageref"]), test: test.to_owned(), time, kind })
}

/// The call sites of each call, by its id.
fn stacks(text: &str) -> Vec<(String, Vec<Frame>)> {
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
