//! Where an edit is made, and what it leaves alone.

use super::*;

const PAY: &str = "<button id=pay-button>Pay</button>";

#[test]
fn an_edit_keeps_quotes_line_ends_and_everything_else() {
    for quote in ["'", "\"", "`"] {
        let script = "\u{feff}// é #pay-btn\r\nlog(Q#pay-btnQ);\r\nawait page.click( Q#pay-btnQ ,{ timeout:5 }) // !\r\n".replace('Q', quote);
        let text =
            heal_files(&[("a.js", &script)], &missing("click", "locator('#pay-btn')"), PAY, "");
        assert_eq!(
            text.unwrap(),
            script.replace(&format!("( {quote}#pay-btn"), &format!("( {quote}#pay-button"))
        );
    }
}

#[test]
fn finds_the_code_that_the_failing_call_used() {
    let error = missing("click", "locator('#pay-btn')");
    let heal = |files: &[(&str, &str)]| heal_files(files, &error, PAY, "");
    let twice = "page.click('#pay-btn');\npage.click('#pay-btn'); // !";
    assert_eq!(
        heal(&[("a.js", twice)]).unwrap(),
        "page.click('#pay-btn');\npage.click('#pay-button'); // !"
    );
    let scoped = "{ const b = page.locator('#pay-btn'); }\n{ const b = page.locator('#pay-btn');\nb.click(); // !\n}";
    assert!(
        heal(&[("a.js", scoped)])
            .unwrap()
            .contains("-btn'); }\n{ const b = page.locator('#pay-button')")
    );
    assert_eq!(heal(&[("a.js", "press(page, '#pay-btn')")]).unwrap(), "press(page, '#pay-button')");
    let constants = "export const IDS = { pay: '#pay-btn', note: '#pay-btn' } as const";
    assert_eq!(
        heal(&[("a.ts", "page.click(IDS.pay)"), ("ids.ts", constants)]).unwrap(),
        constants.replacen("-btn", "-button", 1)
    );
    let object = "class Cart { constructor(page) { this.pay = page.locator('#pay-btn'); this.old = page.locator('#pay-btn'); } }";
    assert_eq!(
        heal(&[("a.js", "cart.pay.click()"), ("cart.js", object)]).unwrap(),
        object.replacen("-btn", "-button", 1)
    );
    assert_eq!(
        heal(&[("a.js", "page.click(`#${name}-btn`)")]).unwrap(),
        "page.click(`#${name}-button`)"
    );
    assert!(
        heal(&[("a.js", "page.click(parts.join('-'))")])
            .unwrap_err()
            .contains("put together at run time")
    );
    let members = "export enum Id { Pay = '#pay-btn' }";
    assert_eq!(
        heal(&[("a.ts", "page.click(Id.Pay)"), ("id.ts", members)]).unwrap(),
        members.replace("-btn", "-button")
    );
    let either =
        "page.click(a ? x : y) // !\nf(page.locator('#pay-btn'));\ng(page.locator('#pay-btn'));";
    assert!(heal(&[("a.js", either)]).unwrap_err().contains("a.js:2, a.js:3"));
}

#[test]
fn a_constant_that_is_also_data_is_left_alone() {
    let heal = |more: &str| {
        let script =
            format!("const FIELD = 'email';\npage.getByTestId(FIELD).fill('a'); // !\n{more}");
        heal_files(
            &[("a.js", &script)],
            &missing("fill", "getByTestId('email')"),
            "<input data-testid=emailInput>",
            "",
        )
    };
    assert!(heal("export { FIELD };").unwrap().contains("'emailInput'"));
    assert!(heal("fetch('/' + FIELD);").unwrap_err().contains("used for more than this locator"));
}

#[test]
fn a_check_for_absence_is_never_pointed_elsewhere() {
    let error =
        "Error: expect(locator).toHaveCount(expected) failed\n  - waiting for locator('#pay-btn')";
    let outcome =
        heal_files(&[("a.js", "expect(page.locator('#pay-btn')).toHaveCount(1)")], error, PAY, "");
    assert!(outcome.unwrap_err().contains("ChecksAbsence"));
}

#[test]
fn an_element_that_left_its_container_is_looked_for_on_the_page() {
    let old = "<form id=f><h2>Größe</h2><p role=option HIT>Klein</p></form>";
    let new = "<form id=f><h2>Größe</h2></form><div><p role=option>Klein</p></div>";
    let error = missing("click", "locator('#f').getByRole('option', { name: 'Klein' })");
    for (script, expected) in [
        ("page.locator('#f').OPTION.click()", "page.OPTION.click()"),
        (
            "const form = page.locator('#f');\nform.OPTION.click() // !",
            "const form = page.locator('#f');\npage.OPTION.click() // !",
        ),
    ] {
        let [script, expected] = [script, expected]
            .map(|it| it.replace("OPTION", "getByRole('option', { name: 'Klein' })"));
        let fix = &propose_for(&[("a.js", &script)], &error, Some(old), new, "").fixes[0];
        assert_eq!((&fix.files[0].1, fix.change), (&expected, ElementChange::Moved));
    }
}

#[test]
fn a_locator_that_is_written_twice_in_a_test_is_changed_twice() {
    let script = "page.locator('#a').waitFor(); // !\npage.locator('#a').click();";
    let (old, new) = ("<button id=a HIT>Pay</button>", "<button id=b>Pay</button>");
    let proposals =
        propose_for(&[("a.js", script)], &missing("waitFor", "locator('#a')"), Some(old), new, "");
    assert_eq!(proposals.fixes[0].files[0].1, script.replace("#a", "#b"));
}

#[test]
fn a_locator_that_is_left_elsewhere_is_doubted_without_a_trace() {
    let script = "page.click('#pay-btn'); // !\npage.locator('#pay-btn').count();";
    let proposals =
        propose_for(&[("a.js", script)], &missing("click", "locator('#pay-btn')"), None, PAY, "");
    assert!(proposals.fixes[0].doubt(None).unwrap().contains("also written at a.js:2"));
}
