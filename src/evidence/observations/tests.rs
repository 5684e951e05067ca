use std::fs;

use serde_json::{Value, json};

use super::*;
use crate::evidence::{read_run_trace, trace::LAST_LOOK};

fn lines(values: &[Value]) -> String {
    values.iter().map(|it| format!("{it}\n")).collect()
}

fn call(id: &str, time: u32, method: &str, params: Value, url: &str) -> [Value; 3] {
    [
        json!({"type": "before", "callId": id, "startTime": time, "method": method, "params": params}),
        json!({"type": "frame-snapshot", "snapshot": {
            "callId": id, "pageId": "p", "frameId": "f", "frameUrl": url, "isMainFrame": true,
            "timestamp": time, "html": ["P", {}, id],
        }}),
        json!({"type": "after", "callId": id, "endTime": time + 1}),
    ]
}

/// `more` replaces fields of the entry.
fn entry(time: u32, method: &str, url: &str, more: Value) -> Value {
    let mut entry = json!({
        "pageref": "p", "_monotonicTime": time,
        "request": {"method": method, "url": url, "headers": []},
        "response": {"status": -1},
    });
    entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    json!({"snapshot": entry})
}

fn post(time: u32, file: &str, length: &str, status: u16) -> Value {
    let headers = json!([
        {"name": "Content-Type", "value": "text/plain"},
        {"name": "Content-Length", "value": length},
    ]);
    let request = json!({
        "method": "POST", "url": "http://shop/save?v=1", "headers": headers, "postData": {"_sha1": file},
    });
    let response = json!({"status": status, "content": {"_file": "resources/answer"}});
    entry(time, "", "", json!({"request": request, "response": response}))
}

/// Reads a script's run, which has the hook's file if `observed` is given.
fn read(observed: Option<&str>) -> Trace {
    let event = |method: &str, time: u32, params: Value| json!({"type": "event", "method": method, "time": time, "params": params});
    let mut trace = vec![
        json!({"type": "context-options", "version": 10, "wallTime": 1000, "monotonicTime": 0}),
        event("page", 1, json!({"pageId": "p"})),
        event("download", 33, json!({"suggestedFilename": "bill.pdf"})),
        event("dialog", 31, json!({"type": "confirm"})),
        event("page", 32, json!({"pageId": "q", "openerPageId": "p"})),
    ];
    let (title, password) = (
        json!({"selector": "#title", "value": "Tea"}),
        json!({"selector": "#password", "value": "hunter22"}),
    );
    trace.extend(call("a", 10, "fill", title, "http://shop/new"));
    trace.extend(call("b", 20, "fill", password, "http://shop/new"));
    if observed.is_some() {
        let look = json!({"expression": LAST_LOOK});
        trace.extend(call("last", 90, "evaluateExpression", look, "http://shop/done"));
    }
    let frames = json!({"status": 101, "content": {"_file": "resources/frames"}});
    let network = [
        post(22, "two", "3", 409),
        post(21, "one", "3", 201),
        post(23, "one", "9000", 200),
        entry(24, "DELETE", "http://shop/7", json!({})),
        entry(25, "POST", "http://shop/api", json!({"_apiRequest": true})),
        entry(26, "POST", "http://shop/api", json!({"_apiRequestRef": "r"})),
        entry(27, "GET", "ws://shop/", json!({"_resourceType": "websocket", "response": frames})),
        entry(
            32,
            "GET",
            "http://shop/help?t=1",
            json!({"pageref": "q", "_resourceType": "document"}),
        ),
    ];
    let frames = lines(&[
        json!({"type": "send", "time": 1028, "opcode": 1, "data": "hi"}),
        json!({"type": "receive", "time": 1029, "opcode": 1, "data": "ho"}),
        json!({"type": "send", "time": 1030, "opcode": 2, "data": "b2s="}),
    ]);

    let root = tempfile::tempdir().unwrap();
    fs::create_dir_all(root.path().join("1/resources")).unwrap();
    let files = [
        ("1/a.trace", &*lines(&trace)),
        ("1/a.network", &lines(&network)),
        ("1/resources/one", "one"),
        ("1/resources/two", "two"),
        ("1/resources/answer", "saved"),
        ("1/resources/frames", &frames),
    ];
    for (name, text) in files.into_iter().chain(observed.map(|it| (FILE, it))) {
        fs::write(root.path().join(name), text).unwrap();
    }
    read_run_trace(root.path()).unwrap().unwrap()
}

fn summary(trace: &Trace) -> Vec<(&str, Option<&str>, Option<u16>)> {
    let writes = trace.writes("").into_iter();
    writes
        .map(|it| {
            (&*it.method, it.body.as_deref().map(|it| str::from_utf8(it).unwrap()), it.status)
        })
        .collect()
}

#[test]
fn a_bare_trace_has_the_writes_of_the_pages() {
    let trace = read(None);
    let expected = [
        ("POST", Some("one"), Some(201)),
        ("POST", Some("two"), Some(409)),
        ("POST", None, Some(200)),
        ("DELETE", Some(""), None),
        ("WS", Some("hi"), None),
        ("WS", Some("ok"), None),
    ];
    assert_eq!(summary(&trace), expected);
    let first = trace.writes("")[0];
    assert_eq!((first.time, &*first.url), (1021.0, "http://shop/save?v=1"));
    assert_eq!((&*first.page_url, &*first.content_type), ("http://shop/new", "text/plain"));
    assert_eq!(first.response.as_deref(), Some(&b"saved"[..]));
    assert!(trace.writes("another test").is_empty());
}

#[test]
fn a_bare_trace_has_events_but_no_state_or_last_page() {
    let trace = read(None);
    let events: Vec<_> = trace.events("").iter().map(|it| (it.kind, &*it.detail)).collect();
    let expected = [
        (BrowserEventKind::Dialog, "confirm"),
        (BrowserEventKind::Popup, "http://shop/help"),
        (BrowserEventKind::Download, "bill.pdf"),
    ];
    assert_eq!(events, expected);
    assert!(trace.states("").is_empty() && trace.last_page("").is_none());
    assert_eq!(trace.holes(""), [Hole::NoHook]);
}

#[test]
fn the_writes_that_the_hook_saw_get_their_responses_from_the_trace() {
    let write = |time: u32, body: &str| json!({"type": "write", "write": {"time": time, "method": "POST", "url": "http://shop/save?v=1", "body": body}});
    let observed = lines(&[json!({"type": "watched"}), write(1022, "b25l"), write(1021, "dHdv")]);
    let trace = read(Some(&format!("{observed}{{\"type\":\"wri")));
    assert_eq!(
        summary(&trace),
        [("POST", Some("two"), Some(409)), ("POST", Some("one"), Some(201))]
    );
    assert_eq!(trace.holes(""), []);
}

#[test]
fn the_hook_adds_the_state_the_last_page_and_the_holes() {
    let hole = json!({"type": "hole", "hole": "otherBrowser"});
    let state = json!({"type": "state", "time": 1090, "entries": [["cookie:a", "1"]]});
    let trace = read(Some(&lines(&[hole.clone(), state, hole])));
    assert_eq!(trace.holes(""), [Hole::OtherBrowser]);
    assert_eq!(trace.states("")[0].entries, [("cookie:a".to_owned(), "1".to_owned())]);
    assert_eq!(trace.last_page("").unwrap().1, "http://shop/done");
    assert_eq!(trace.calls.len(), 2, "the look is no call of the test");
    assert_eq!(trace.writes("").len(), 6, "the trace serves where the hook saw no writes");
}

#[test]
fn typed_text_is_kept_unless_it_is_a_password() {
    let typed: Vec<_> = read(None).calls.into_iter().map(|it| it.typed).collect();
    assert_eq!(typed, [Some("Tea".to_owned()), None]);
}

#[test]
fn the_redactor_learns_the_options_and_the_stored_tokens_of_a_run() {
    let state = json!([["localStorage:token", "local-111"], ["localStorage:theme", "dark-2026"]]);
    let last = json!([["sessionStorage:user", r#"{"name":"ada1815","jwt":"session-222"}"#]]);
    let options = json!({
        "httpCredentials": {"username": "staging", "password": "basic-333"},
        "storageState": {"cookies": [{"name": "auth_token", "value": "cookie-444"}]},
    });
    let trace = read(Some(&lines(&[
        json!({"type": "state", "time": 1090, "entries": state}),
        json!({"type": "storage", "entries": last}),
        json!({"type": "options", "options": options}),
    ])));
    let redactor = Redactor::default();
    trace.teach(&redactor);
    assert_eq!(
        redactor.text("local-111 session-222 basic-333 cookie-444 dark-2026 ada1815 staging"),
        "[redacted-1] [redacted-2] [redacted-3] [redacted-4] dark-2026 ada1815 staging"
    );
    assert_eq!(trace.states("").len(), 1, "the last storage is not compared");
}

#[test]
fn a_bare_trace_has_the_token_that_a_sign_in_was_answered_with() {
    let response = Some(br#"{"accessToken":"answer-555","orderId":"order-666"}"#.to_vec());
    let traced_writes = vec![RawWrite { response, ..RawWrite::default() }];
    assert_eq!(Observations { traced_writes, ..Observations::default() }.tokens(), ["answer-555"]);
}
