//! Reads a trace from a `trace.zip`, or from the loose files that the hook has Playwright write.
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
use serde_json::{Value, value::RawValue};

use super::{
    BrowserEvent, BrowserEventKind,
    happening::{self, Happening, HappeningKind, Purpose, first_address},
    observations,
    snapshot::{Snapshot, page_url_at},
    trace::{Call, LOOK, Trace},
    trace_lines::{
        dialog_or_download, request, stacks, start_of, started_call, string, style_sheet,
    },
    traced_writes,
};
use crate::{
    files, redact,
    text::{regex, strip_ansi},
    types::{has_too_many_values, well_formed},
};

const VERSIONS: RangeInclusive<u64> = 7..=10;
const LARGEST_UNPACKED: u64 = 512 << 20;
const LARGEST_RESOURCE: u64 = 4 << 20;
const MAX_RESOURCES: usize = 50;

/// Reads the folders that the hook made below `root`. `None` when nothing was traced.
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
                parts.push((name, reader.take_file(open(&path)?)?));
            }
        }
        reader.add_parts(&parts)?;
        reader.add_resources(|name| {
            File::open(folder.join(files::join_inside("", name)?)).ok().and_then(resource)
        });
    }
    reader.add_observations(&root.join(observations::FILE))?;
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
        reader.add_observations(&Path::new(path).with_file_name(observations::FILE))?;
    }
    Ok(Some(reader.finish()).filter(|trace| !trace.calls.is_empty()))
}

pub fn from_zip_file(path: &Path) -> Result<Trace, String> {
    let mut trace = from_zip(open(path)?)?;
    // The trace of our own run has the hook's file beside it, with secrets that only the hook sees.
    let beside = path.with_file_name(observations::FILE);
    if let Ok(bytes) = files::read_bounded(&beside, LARGEST_UNPACKED) {
        let observed = trace.observations.entry(String::new()).or_default();
        observed.add_lines(&String::from_utf8_lossy(&bytes));
    }
    Ok(trace)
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
    /// The network entries that may be writes, with their times, until their bodies are read.
    write_entries: Vec<(f64, Value)>,
    /// The test, the page and the opening time of each popup, until its address is known.
    popups: Vec<(String, String, f64)>,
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
            write_entries: Vec::new(),
            popups: Vec::new(),
            test: String::new(),
        }
    }

    fn left_after(&self, size: u64) -> Result<u64, String> {
        self.bytes_left.checked_sub(size).ok_or_else(|| {
            format!(
                "it unpacks to more than the limit of {} MB of events, so split the test or trace less of it",
                LARGEST_UNPACKED >> 20
            )
        })
    }

    fn take_file(&mut self, file: BufReader<File>) -> Result<String, String> {
        let size = file.get_ref().metadata().map_or(0, |it| it.len());
        self.take(file, size)
    }

    /// `size` is what the part claims to have, which spares reading one that is too large.
    fn take(&mut self, part: impl Read, size: u64) -> Result<String, String> {
        self.left_after(size)?;
        let mut bytes = Vec::with_capacity(size as usize);
        part.take(self.bytes_left + 1)
            .read_to_end(&mut bytes)
            .map_err(|cause| cause.to_string())?;
        self.bytes_left = self.left_after(bytes.len() as u64)?;
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into()))
    }

    fn add_zip(&mut self, zip: impl Read + Seek) -> Result<(), String> {
        let damaged = |cause| format!("it is not a readable zip file ({cause})");
        let mut archive = zip::ZipArchive::new(zip).map_err(damaged)?;
        let names = archive.file_names().flatten().filter(|name| is_part(name));
        let names: Vec<_> = names.map(|name| name.into_owned()).collect();
        let mut total = 0_u64;
        for name in &names {
            total = total.saturating_add(archive.by_name(name).map_err(damaged)?.size());
        }
        self.left_after(total)?;
        let mut parts = Vec::new();
        for name in names {
            let part = archive.by_name(&name).map_err(damaged)?;
            let size = part.size();
            let text = self.take(part, size)?;
            parts.push((name, text));
        }
        self.add_parts(&parts)?;
        self.add_resources(|name| archive.by_name(name).ok().and_then(resource));
        Ok(())
    }

    /// Adds the hook's file, which only Fixwright's own runs have.
    fn add_observations(&mut self, path: &Path) -> Result<(), String> {
        let Ok(file) = open(path) else { return Ok(()) };
        let text = self.take_file(file)?;
        self.trace.observations.entry(self.test.clone()).or_default().add_lines(&text);
        Ok(())
    }

    fn add_resources(&mut self, mut read: impl FnMut(&str) -> Option<Vec<u8>>) {
        // Many entries can name one large file, so each read counts toward the limit.
        let mut read_body = |name: &str| {
            let bytes = if self.bytes_left > 0 { read(name)? } else { return None };
            self.bytes_left = self.bytes_left.saturating_sub(bytes.len() as u64);
            Some(bytes)
        };
        let observed = self.trace.observations.entry(self.test.clone()).or_default();
        for (time, entry) in self.write_entries.drain(..) {
            for mut write in traced_writes::read(&entry, time, &mut read_body) {
                write.page_url = page_url_at(&self.trace.snapshots, &entry["pageref"], write.time);
                observed.traced_writes.push(write);
            }
        }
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
                if traced_writes::may_write(&entry["snapshot"]) {
                    let time = start_of(&entry["snapshot"], clock);
                    self.write_entries.push((time, entry["snapshot"].clone()));
                }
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
        let Trace {
            calls,
            happenings,
            snapshots,
            secrets,
            test_id_attribute,
            observations,
            warning,
            ..
        } = &mut self.trace;
        let events = &mut observations.entry(test.clone()).or_default().events;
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
            let Some(event) = read_event(&line) else { continue };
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
                    *warning = check_version(&event["version"])?.or(warning.take());
                    secrets.extend(redact::in_options(&event["options"]));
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
                ("event", _) if event["params"]["openerPageId"].is_string() => {
                    let page = string(&event["params"]["pageId"]).unwrap_or_default();
                    self.popups.push((test.clone(), page, time("time")));
                }
                ("event", _) => events.extend(dialog_or_download(&event, time("time"))),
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
            if call.enters_password {
                secrets.extend(call.typed.take());
            }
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
        let is_look = |it: &mut Call| it.method == LOOK || it.is_last_look();
        self.trace.looks = self.trace.calls.extract_if(.., is_look).collect();
        self.trace.happenings.sort_by(|a, b| a.time.total_cmp(&b.time));
        for (test, page, time) in self.popups {
            let detail = first_address(&self.trace.happenings, &page).unwrap_or("").to_owned();
            let event = BrowserEvent { time, kind: BrowserEventKind::Popup, detail };
            self.trace.observations.entry(test).or_default().events.push(event);
        }
        for observed in self.trace.observations.values_mut() {
            observed.finish();
        }
        self.trace
    }
}

/// A field with too many values, such as a long list that `evaluate` returned, is left out.
fn read_event(line: &str) -> Option<Value> {
    if !has_too_many_values(line) {
        return serde_json::from_str(line).ok();
    }
    let fields: HashMap<String, &RawValue> = serde_json::from_str(line).ok()?;
    let mut event = serde_json::Map::new();
    for (name, value) in fields.into_iter().filter(|it| !has_too_many_values(it.1.get())) {
        event.insert(name, serde_json::from_str(value.get()).ok()?);
    }
    Some(Value::Object(event))
}

fn resource(file: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(LARGEST_RESOURCE).read_to_end(&mut bytes).ok().map(|_| bytes)
}

/// A newer version is tried, since most changes of the format leave what we read alone. Returns a
/// warning for it.
fn check_version(version: &Value) -> Result<Option<String>, String> {
    let (first, last) = VERSIONS.into_inner();
    match version.as_u64() {
        Some(number) if VERSIONS.contains(&number) => Ok(None),
        Some(number) if number > last => Ok(Some(format!(
            "The trace has version {number}, and was read as one of version {last}. If this result \
             looks wrong, update Fixwright."
        ))),
        _ => Err(format!(
            "it has trace version {version}, and the oldest that is known is {first} (update Playwright)"
        )),
    }
}

#[cfg(test)]
mod limits {
    use std::io::{Cursor, Write};

    use super::*;

    #[test]
    fn a_trace_beyond_the_limit_is_refused_unread() {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for name in ["0.trace", "0.network"] {
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(&[b' '; 600]).unwrap();
        }
        let mut reader = Reader { bytes_left: 1000, ..Reader::new() };
        let refusal = reader.add_zip(zip.finish().unwrap()).unwrap_err();
        assert!(refusal.contains("limit of 512 MB"), "{refusal}");
        assert_eq!(reader.bytes_left, 1000);
    }

    #[test]
    fn a_part_that_is_larger_than_it_claims_is_refused() {
        let mut reader = Reader { bytes_left: 1000, ..Reader::new() };
        assert!(reader.take(io::repeat(b' '), 10).unwrap_err().contains("limit of 512 MB"));
    }

    #[test]
    fn an_event_is_read_without_a_field_that_has_too_many_values() {
        let line = format!(r#"{{"type":"after","result":[{}0]}}"#, "0,".repeat(1_100_000));
        assert_eq!(read_event(&line), Some(serde_json::json!({ "type": "after" })));
    }
}
