use serde_json::json;

use super::*;
use crate::{
    evidence::{Call, Delays, Evidence, Sent, Trace},
    playwright::live::{CallNotice, Gate, Treatment},
    redact::Redactor,
};

fn call(method: &str, start: f64, end: f64) -> Call {
    let mut call = Call::default();
    (call.method, call.selector) = (method.to_owned(), Some("#a".to_owned()));
    (call.start, call.end) = (start, Some(end));
    call
}

/// A request that is made at `time`, after so many `actions`, and held until `released`.
fn sent(name: &str, actions: usize, time: f64, released: f64) -> Sent {
    let is_write = !name.starts_with("GET");
    Sent {
        name: name.to_owned(),
        number: 1,
        is_script: false,
        is_write,
        may_be_report: false,
        actions,
        time,
        released,
    }
}

/// A run with a click at each of `clicks`, which ends in an assertion that has waited for five seconds.
fn failure(clicks: &[f64], sent: Vec<Sent>, needs_other_order: bool) -> Evidence {
    let start = clicks[clicks.len() - 1] + 20.0;
    let mut check = call("expect", start, start + 5000.0);
    (check.expectation, check.error) = (Some("to.have.text".into()), Some("Expect failed".into()));
    let mut trace = Trace::default();
    trace.calls = clicks.iter().map(|&it| call("click", it, it + 10.0)).chain([check]).collect();
    let mut failure = Evidence::of_run("", "It failed", Ok(Some(trace)), None);
    failure.delays = Some(Delays { schedule: String::new(), sent, needs_other_order });
    failure
}

#[test]
fn a_schedule_is_read_as_it_is_printed() {
    let text = "data=500; POST /graphql (pay, log)#2=never; mixed#7=900; reversed=1; cpu=4";
    assert_eq!(text.parse::<Schedule>().unwrap().to_string(), text);
    assert!("cart=1".parse::<Schedule>().unwrap_err().contains("\"cart=1\" is no delay"));
}

/// Each request is its method, its path and its time, and follows a click of its own.
fn treatments(schedule: &str, requests: &[(&str, &str, f64)]) -> Vec<Treatment> {
    let mut conductor =
        Conductor::new(schedule.parse().unwrap(), String::new(), Redactor::default());
    let treat = |&(method, path, time): &(&str, &str, f64)| {
        conductor.call(&CallNotice { test: None, method: "click".into(), selector: None });
        let request = json!({ "method": method, "url": format!("http://shop{path}"), "body": "", "time": time });
        conductor.request(
            &serde_json::from_value(json!({ "request": request, "resourceType": "Fetch" }))
                .unwrap(),
        )
    };
    requests.iter().map(treat).collect()
}

#[test]
fn the_last_rule_that_fits_a_request_counts() {
    let requests = [("GET", "/cart", 0.0), ("GET", "/cart", 10.0), ("PUT", "/cart", 20.0)];
    assert_eq!(
        treatments("data=500; GET /cart#2=error", &requests),
        [
            Treatment::DelayResponse { milliseconds: 500 },
            Treatment::Error,
            Treatment::DelayRequest { milliseconds: 500 }
        ]
    );
}

#[test]
fn a_newer_response_arrives_just_before_the_one_that_it_overtakes() {
    let requests = [("GET", "/find", 0.0), ("GET", "/find", 300.0), ("GET", "/find", 2000.0)];
    let expected = [1000, 680, 1000].map(|milliseconds| Treatment::RespondAfter { milliseconds });
    assert_eq!(treatments("reversed=1000", &requests), expected);
}

#[test]
fn delays_outlast_a_sleep_and_stay_within_the_timeout() {
    let schedule = |sleep, timeout| {
        let (mut click, mut wait) = (call("click", 0.0, 10.0), call("waitForTimeout", 10.0, 10.0));
        (click.timeout, wait.sleep) = (Some(timeout), Some(sleep));
        Plan::of(&[&click, &wait]).all_late().to_string()
    };
    assert_eq!(schedule(0, 30_000), "data=1000; scripts=1000");
    assert_eq!(schedule(1500, 30_000), "data=2500; scripts=1000");
    assert_eq!(schedule(9000, 2000), "data=1200; scripts=400");
}

#[test]
fn a_step_that_runs_out_of_time_while_its_response_is_held_shows_no_race() {
    assert!(is_only_slow(&failure(&[0.0], vec![sent("GET /a", 1, 4500.0, 5500.0)], false)));
    assert!(!is_only_slow(&failure(&[0.0], vec![sent("GET /a", 1, 5.0, 1005.0)], false)));
    let polls = [1000.0, 2500.0, 4500.0].map(|it| sent("GET /a", 1, it, it + 1000.0)).into();
    assert!(!is_only_slow(&failure(&[0.0], polls, false)));
}

#[test]
fn a_race_is_the_apps_when_only_the_order_of_responses_is_other() {
    let is_apps =
        |clicks: &[f64], requests: [(&str, usize, f64, f64); 2], needs_order, has_usual_writes| {
            let requests =
                requests.map(|(name, actions, time, released)| sent(name, actions, time, released));
            overtaking(&failure(clicks, requests.into(), needs_order), has_usual_writes).is_some()
        };
    let stale = [("GET /find", 1, 5.0, 1005.0), ("GET /find", 2, 105.0, 975.0)];
    assert!(is_apps(&[0.0, 100.0], stale, true, false));
    // With every response equally late, the test fails too. So its second click is too early.
    assert!(!is_apps(&[0.0, 100.0], stale, false, true));

    let side_by_side = [("GET /user", 1, 5.0, 1005.0), ("GET /cart", 1, 6.0, 975.0)];
    assert!(is_apps(&[0.0], side_by_side, true, true));
    assert!(!is_apps(&[0.0, 980.0], side_by_side, true, true));

    let saved_early = [("GET /form", 1, 5.0, 1005.0), ("PUT /form", 2, 105.0, 975.0)];
    assert!(!is_apps(&[0.0, 100.0], saved_early, true, false));
}

#[test]
fn the_report_of_a_click_is_the_last_to_be_blamed() {
    let report = |actions, time, released| Sent {
        may_be_report: true,
        ..sent("POST /log", actions, time, released)
    };
    let stale = vec![
        sent("GET /a", 1, 5.0, 1005.0),
        report(1, 6.0, 985.0),
        sent("GET /b", 2, 105.0, 965.0),
        report(2, 106.0, 945.0),
    ];
    let failure = failure(&[0.0, 100.0], stale, true);
    let Overtaking { late, newer } = overtaking(&failure, true).unwrap();
    assert_eq!([late.name, newer.name], ["GET /a", "GET /b"]);
    assert_eq!(suspects(&failure, &Schedule::default())[0].to_string(), "GET /a#1=1000");
}
