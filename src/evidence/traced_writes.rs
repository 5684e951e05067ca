//! Reads the writes of the pages from a trace's network entries, which are in HAR form.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::Value;

use super::RawWrite;

const LARGEST_RESPONSE: usize = 256 << 10;
const TEXT_OPCODE: u8 = 1;

/// Reads a file of the trace, by its name.
pub(super) type ReadResource<'a> = dyn FnMut(&str) -> Option<Vec<u8>> + 'a;

/// Whether the entry is a write of a page, or a WebSocket that may have carried some.
pub(super) fn may_write(entry: &Value) -> bool {
    let is_api_request = entry["_apiRequest"] == true || entry["_apiRequestRef"].is_string();
    let is_read = matches!(entry["request"]["method"].as_str(), Some("GET" | "HEAD" | "OPTIONS"));
    is_socket(entry) || !(is_api_request || is_read)
}

/// Returns the writes of an entry that `may_write`. The entry began at `time`.
pub(super) fn read(entry: &Value, time: f64, resource: &mut ReadResource) -> Vec<RawWrite> {
    let (request, response) = (&entry["request"], &entry["response"]);
    let url = request["url"].as_str().unwrap_or("");
    let content = file_of(&response["content"]).and_then(|name| resource(&name));
    if is_socket(entry) {
        return sent_frames(url, &content.unwrap_or_default());
    }
    let content_type = header(request, "content-type").unwrap_or("");
    let has_no_body =
        header(request, "content-length").map_or(content_type.is_empty(), |it| it == "0");
    let body = match file_of(&request["postData"]) {
        Some(name) => resource(&name),
        None => has_no_body.then(Vec::new),
    };
    // The browser leaves an uploaded file out of the body that it reports.
    let length = header(request, "content-length").and_then(|it| it.parse::<usize>().ok());
    let is_whole = |body: &Vec<u8>| length.is_none_or(|it| it == body.len());
    let status = response["status"].as_u64().and_then(|it| u16::try_from(it).ok());
    vec![RawWrite {
        time,
        method: request["method"].as_str().unwrap_or("").to_owned(),
        url: url.to_owned(),
        page_url: String::new(),
        content_type: content_type.to_owned(),
        body: body.filter(is_whole),
        is_beacon: entry["_resourceType"] == "ping",
        status: status.filter(|&it| it > 0),
        response: content.map(|it| it[..it.len().min(LARGEST_RESPONSE)].to_vec()),
    }]
}

/// Returns the name of the file that holds a body. Older traces give only its last part.
pub(super) fn file_of(content: &Value) -> Option<String> {
    let older = || content["_sha1"].as_str().map(|it| format!("resources/{it}"));
    content["_file"].as_str().map(str::to_owned).or_else(older)
}

fn is_socket(entry: &Value) -> bool {
    entry["_resourceType"] == "websocket"
}

fn header<'a>(request: &'a Value, name: &str) -> Option<&'a str> {
    let is_named =
        |it: &&Value| it["name"].as_str().is_some_and(|it| it.eq_ignore_ascii_case(name));
    request["headers"].as_array()?.iter().find(is_named)?["value"].as_str()
}

fn sent_frames(url: &str, log: &[u8]) -> Vec<RawWrite> {
    #[derive(Deserialize)]
    struct Frame {
        r#type: String,
        time: f64,
        opcode: u8,
        data: String,
    }
    let frames = serde_json::Deserializer::from_slice(log).into_iter::<Frame>();
    let sent = frames.map_while(Result::ok).filter(|it| it.r#type == "send");
    sent.map(|frame| RawWrite {
        time: frame.time,
        method: "WS".to_owned(),
        url: url.to_owned(),
        body: match frame.opcode {
            TEXT_OPCODE => Some(frame.data.into_bytes()),
            _ => BASE64_STANDARD.decode(frame.data).ok(),
        },
        ..RawWrite::default()
    })
    .collect()
}
