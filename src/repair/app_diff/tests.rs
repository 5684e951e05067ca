use super::*;
use crate::{
    app_diff::ChangedFile,
    evidence::{Evidence, SavedPage},
    page::parse_html,
    script::{Script, Sources},
};

/// The app is one file, which is also the page. The test fails on the line that is marked `// !`.
fn fixes(script: &str, error: &str, [old, new]: [&str; 2]) -> Vec<DiffFix> {
    let line = 1 + script.lines().position(|it| it.contains("// !")).unwrap_or(0);
    let mut evidence =
        Evidence::of_run(&format!("{error}\n    at /r/a.js:{line}:1"), "", Ok(None), None);
    let root = parse_html(new).unwrap();
    evidence.page = Some(SavedPage { root, url: String::new(), origin: "the page" }.into());
    let sources =
        Sources { scripts: vec![Script::parse("a.js", script.into()).unwrap()], problems: vec![] };
    let diff =
        AppDiff::new(vec![ChangedFile::new("index.html".into(), [old, new].map(str::to_owned))]);
    propose(
        &Request { evidence: &evidence, sources: &sources, step_name: "", old_page: None },
        &diff,
    )
}

fn edited(script: &str, error: &str, app: [&str; 2]) -> Option<String> {
    Some(fixes(script, error, app).first()?.files[0].1.clone())
}

fn missing(locator: &str) -> String {
    format!("locator.click: Timeout 30000ms exceeded.\nCall log:\n  - waiting for {locator}")
}

const BUTTON: [&str; 2] = [
    r#"<form id="cart"><button class="btn add">Add item</button></form>"#,
    r#"<form id="basket"><button class="btn create">New product</button></form>"#,
];

#[test]
fn only_the_replaced_texts_of_a_locator_change() {
    for (old, new) in [
        (
            "getByRole('button', { name: 'Add item' })",
            "getByRole('button', { name: 'New product' })",
        ),
        ("getByText(/^add item$/i)", "getByText(/^New product$/i)"),
        ("locator('form .btn.add')", "locator('form .btn.create')"),
        ("locator('#cart').getByText('Add item')", "locator('#basket').getByText('New product')"),
    ] {
        let fixed = edited(&format!("page.{old}.click();"), &missing(old), BUTTON);
        assert_eq!(fixed, Some(format!("page.{new}.click();")));
    }
}

#[test]
fn a_text_is_changed_where_it_is_written() {
    let error = missing("getByText('Add item')");
    for script in [
        "const labels = { add: \"Add item\" };\npage.getByText(labels.add).click(); // !",
        "const press = (name) => page.getByText(name).click();\npress('Add item'); // !",
        "page.getByText('Add item').click(); // !\nexpect(page.getByText('Add item')).toBeHidden();",
    ] {
        assert_eq!(edited(script, &error, BUTTON), Some(script.replace("Add item", "New product")));
    }
    let script =
        "page.getByText('Add item').click(); // !\npage.getByLabel('Note').fill('Add item');";
    assert_eq!(edited(script, &error, BUTTON), Some(script.replacen("Add item", "New product", 1)));
}

#[test]
fn a_replacement_must_fit_the_page() {
    let locator = "getByRole('link', { name: 'Add item' })";
    assert_eq!(edited(&format!("page.{locator}.click();"), &missing(locator), BUTTON), None);
}

#[test]
fn an_element_that_changed_in_more_than_its_text_is_a_guess() {
    let is_guess = |app| {
        fixes("page.getByText('Add item').click();", &missing("getByText('Add item')"), app)[0]
            .is_guess()
    };
    assert!(is_guess(BUTTON));
    assert!(!is_guess(["<p><b>Add item</b></p>", "<p><b>New product</b></p>"]));
}

#[test]
fn an_expected_text_follows_only_to_what_was_received() {
    let app = ["<h1>Your cart</h1>", "<h1>Your basket</h1>"];
    let error = |received| {
        format!(
            "Error: expect(received).toBe(expected)\n\nExpected: \"Your cart\"\nReceived: \"{received}\""
        )
    };
    let script = "expect(title).toBe('Your cart');";
    assert_eq!(edited(script, &error("Your basket"), app), Some(script.replace("cart", "basket")));
    assert_eq!(edited(script, &error("Not found"), app), None);
}

#[test]
fn a_template_and_the_text_in_its_placeholder_are_followed_together() {
    let app = [
        "let plan = 'small teams';\nif (a) show(`Made for ${plan} only`);",
        "let size = 'the starter plan';\nif (a) show(`Part of ${size}`);",
    ];
    let (old, new) = ("Made for small teams only", "Part of the starter plan");
    let error = format!(
        "Error: expect(received).toContain(expected)\n\nExpected: \"{old}\"\nReceived: \"{new}\""
    );
    let script = format!("expect(note).toContain('{old}');");
    assert_eq!(edited(&script, &error, app), Some(script.replace(old, new)));
}
