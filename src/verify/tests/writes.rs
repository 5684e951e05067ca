use super::*;

fn clicks(id: &str, name: &str) -> Sketch {
    Sketch::new()
        .click(&format!("#{id}"), &format!("<h1>Draft</h1><button hit id={id}>{name}</button>"))
}

fn saves(id: &str, json: &str) -> Sketch {
    clicks(id, "Save").posts("/api/drafts", json)
}

#[test]
fn the_same_write_verifies_an_edit_in_one_run() {
    let judged = judge(&saves("old", r#"{"title":"A"}"#), &[saves("new", r#"{"title":"A"}"#)]);
    judged.assert_verified();
    assert_eq!((judged.runs, judged.sent), (1, vec!["/api/drafts".to_owned()]));
}

#[test]
fn another_write_never_reaches_the_server() {
    let judged =
        judge(&saves("old", "{}"), &[clicks("pay", "Pay now").posts("/api/payments", "{}")]);
    judged.assert_rejected(|it| {
        matches!(it, Difference::OtherWrite { made, expected: Some(expected), was_stopped: true }
            if made == "POST /api/payments" && expected == "POST /api/drafts")
    });
    assert_eq!((judged.runs, judged.sent.len()), (1, 0));
}

#[test]
fn a_field_that_differs_in_every_run_alike_is_no_noise() {
    let wrong = |nonce: u8| saves("new", &format!(r#"{{"state":"live","nonce":"n{nonce}"}}"#));
    let judged = judge(&saves("old", r#"{"state":"draft","nonce":"n0"}"#), &[wrong(1), wrong(2)]);
    judged.assert_rejected(|it| matches!(it, Difference::OtherValues { fields, .. } if fields.contains(&"state".into())));
    assert_eq!((judged.runs, judged.sent.len()), (2, 0));
}

#[test]
fn a_nonce_is_learned_from_a_second_run() {
    let run = |id: &str, nonce: u8| saves(id, &format!(r#"{{"state":"draft","x":"n{nonce}"}}"#));
    let judged = judge(&run("old", 0), &[run("new", 1), run("new", 2)]);
    judged.assert_verified();
    assert_eq!((judged.runs, judged.sent.len()), (2, 1));
}

#[test]
fn a_nonce_that_the_steps_before_the_edit_show_costs_no_run() {
    let run = |id: &str, nonce: u8| {
        let json = |turn: u8| format!(r#"{{"turn":{turn},"x":"n{nonce}{turn}"}}"#);
        let first = Sketch::new()
            .click("#first", "<button hit>First</button>")
            .posts("/api/drafts", &json(1));
        first.click(&format!("#{id}"), "<button hit>Save</button>").posts("/api/drafts", &json(2))
    };
    let judged = judge(&run("old", 0), &[run("new", 1)]);
    judged.assert_verified();
    assert_eq!(judged.runs, 1);
}

#[test]
fn a_fresh_id_must_be_that_of_the_same_record() {
    let deletes = |id: &str, record: u8, origin: &str| {
        clicks(id, "Delete")
            .posts(&format!("/api/items/{record}"), "")
            .with_origin("path[2]", origin)
    };
    let passing = deletes("old", 11, "first item");
    judge(&passing, &[deletes("new", 21, "first item"), deletes("new", 31, "first item")])
        .assert_verified();

    let judged =
        judge(&passing, &[deletes("new", 22, "second item"), deletes("new", 32, "second item")]);
    judged.assert_rejected(|it| matches!(it, Difference::OtherValues { .. }));
    assert_eq!(judged.sent.len(), 0);
}

#[test]
fn an_added_field_is_sent_and_leaves_the_fix_unverified() {
    let judged = judge(&saves("old", r#"{"a":1}"#), &[saves("new", r#"{"a":1,"source":"web"}"#)]);
    judged
        .assert_unverified(|it| matches!(it, Doubt::AddedField { field, .. } if field == "source"));
    assert_eq!(judged.sent.len(), 1);
}

#[test]
fn a_lost_field_or_a_further_item_is_another_write() {
    for json in [r#"{"ids":[1]}"#, r#"{"ids":[1,2],"a":1}"#] {
        let judged = judge(&saves("old", r#"{"ids":[1],"a":1}"#), &[saves("new", json)]);
        judged.assert_rejected(|it| matches!(it, Difference::OtherValues { .. }));
        assert_eq!(judged.sent.len(), 0, "{json}");
    }
}

#[test]
fn a_write_goes_out_no_more_often_than_it_did() {
    let judged = judge(&saves("old", "{}"), &[saves("new", "{}").posts("/api/drafts", "{}")]);
    judged.assert_rejected(|it| matches!(it, Difference::OtherWrite { .. }));
    assert_eq!(judged.sent.len(), 1);
}

#[test]
fn a_write_that_is_no_longer_made_rejects_the_edit() {
    judge(&saves("old", "{}"), &[clicks("new", "Save")])
        .assert_rejected(|it| matches!(it, Difference::MissingWrite(_)));
}

#[test]
fn graphql_on_one_endpoint_is_told_apart() {
    let asks = |id: &str, query: &str| {
        clicks(id, "Go").posts("/graphql", &format!(r#"{{"query":"{query}"}}"#))
    };
    let passing = asks("old", "mutation { archive(id: 1) { id } }");
    let right = asks("new", "mutation { archive(id: 1) { id name } }")
        .posts("/graphql", r#"{"query":"{ items { id } }"}"#);
    judge(&passing, &[right]).assert_verified();
    let judged = judge(&passing, &[asks("new", "mutation { delete(id: 1) { id } }")]);
    judged.assert_rejected(|it| matches!(it, Difference::OtherWrite { .. }));
    assert_eq!(judged.sent.len(), 0);
}

#[test]
fn a_report_of_the_click_is_withheld_and_rejects_nothing() {
    let run = |id: &str, name: &str| {
        let opened = Sketch::new().click("#open", "<button hit>Öffnen</button>").reports("Öffnen");
        opened
            .click(&format!("#{id}"), &format!("<button hit>{name}</button>"))
            .reports(name)
            .posts("/api/drafts", "{}")
    };
    let judged = judge(&run("old", "Sichern"), &[run("new", "Speichern")]);
    judged.assert_unverified(|it| matches!(it, Doubt::NewWords { .. }));
    assert_eq!(
        (judged.runs, judged.sent),
        (1, vec!["/api/x".to_owned(), "/api/drafts".to_owned()])
    );
}

#[test]
fn a_write_that_only_looks_like_a_report_is_never_sent() {
    let judged =
        judge(&clicks("old", "Save").reports("Save"), &[clicks("new", "Pay").reports("Pay")]);
    judged.assert_rejected(|it| matches!(it, Difference::MissingWrite(_)));
    assert_eq!(judged.sent.len(), 0);
}

#[test]
fn a_body_that_cannot_be_taken_apart_is_sent_only_from_the_old_control() {
    let passing = clicks("old", "Save").posts("/api/drafts", "save x0");
    let runs = |name: &str| {
        ["x1", "x2"]
            .map(|nonce| clicks("new", name).posts("/api/drafts", &format!("{name} {nonce}")))
    };
    let judged = judge(&passing, &runs("Pay"));
    judged.assert_rejected(|it| matches!(it, Difference::OtherValues { .. }));
    assert_eq!(judged.sent.len(), 0);

    judge(&passing, &runs("Save")).assert_unverified(|it| matches!(it, Doubt::UnreadWrite(_)));
}

#[test]
fn an_added_field_from_a_control_with_other_words_is_never_sent() {
    let publishes =
        clicks("new", "Save and publish").posts("/api/drafts", r#"{"a":1,"live":true}"#);
    let judged = judge(&saves("old", r#"{"a":1}"#), &[publishes]);
    judged.assert_rejected(
        |it| matches!(it, Difference::AddedFields { fields, .. } if fields == &["live"]),
    );
    assert_eq!((judged.runs, judged.sent.len()), (1, 0));
}

#[test]
fn a_write_that_an_edit_causes_without_an_action_of_its_own_is_judged() {
    let checks = |sketch: Sketch| sketch.step("expect", "h1", "<h1 hit>Draft</h1>");
    let accepts_dialog = checks(clicks("close", "Close").posts("/api/discard", "{}"));
    let judged = judge(&checks(clicks("close", "Close")), &[accepts_dialog]);
    judged.assert_rejected(|it| matches!(it, Difference::OtherWrite { was_stopped: true, .. }));
    assert_eq!(judged.sent.len(), 0);
}

#[test]
fn work_that_goes_to_the_endpoint_of_the_reports_is_not_verified() {
    let run = |id: &str, json: &str| {
        let opened = Sketch::new().click("#open", "<button hit>Open</button>").reports("Open");
        let saved = opened.click(&format!("#{id}"), "<button hit>Save</button>").reports("Save");
        saved.posts("/api/x", json).posts("/api/drafts", "{}")
    };
    let judged = judge(&run("old", r#"{"order":7}"#), &[run("new", r#"{"order":8}"#)]);
    judged.assert_unverified(|it| matches!(it, Doubt::WithheldWrite(_)));
}

#[test]
fn a_baseline_of_format_1_still_tells_writes_apart() {
    let passing = saves("old", r#"{"title":"A"}"#).in_format_1();
    judge(&passing, &[saves("new", r#"{"title":"A"}"#)]).assert_verified();
    let judged = judge(&passing, &[clicks("pay", "Pay now").posts("/api/payments", "{}")]);
    judged.assert_rejected(|it| matches!(it, Difference::OtherWrite { .. }));
    assert_eq!(judged.sent.len(), 0);
}

#[test]
fn a_query_that_format_1_took_for_a_write_is_not_missing() {
    let run = |id: &str| saves(id, "{}").posts("/graphql", r#"{"query":"{ items { id } }"}"#);
    judge(&run("old").in_format_1(), &[run("new")]).assert_verified();
}

#[test]
fn a_repeat_that_format_1_left_out_is_sent_only_from_the_old_control() {
    let passing = saves("old", "{}").in_format_1();
    let twice =
        |name: &str| clicks("new", name).posts("/api/drafts", "{}").posts("/api/drafts", "[]");
    let judged = judge(&passing, &[twice("Save")]);
    judged.assert_unverified(|it| matches!(it, Doubt::UnreadWrite(_)));
    assert_eq!(judge(&passing, &[twice("Save twice")]).sent.len(), 1);
}
