//! Scripts and pages in, edits out. `__test__/healer.test.mjs` does the same in a real browser.

mod remembered;

use super::*;
use crate::{evidence::SavedPage, page::parse_html, script::Script};

/// Heals the action on the line that is marked `// !`, for the error that Playwright would print.
fn heal_files(
    files: &[(&str, &str)],
    error: &str,
    html: &str,
    step: &str,
) -> Result<String, Declined> {
    heal_with(files, error, html, step, None)
}

fn heal_with(
    files: &[(&str, &str)],
    error: &str,
    html: &str,
    step: &str,
    baseline: Option<&Baseline>,
) -> Result<String, Declined> {
    let scripts = files.iter().map(|(path, text)| Script::parse(path, (*text).to_owned()).unwrap());
    let sources = Sources { scripts: scripts.collect(), problems: Vec::new() };
    let (path, text) = files[0];
    let (line, marked) =
        text.lines().enumerate().find(|(_, it)| it.contains("// !")).unwrap_or((0, text));
    let column = 1 + marked.len() - marked.trim_start().len();
    let output = format!("{error}\n    at /checkout/{path}:{}:{column}", line + 1);
    let mut evidence = Evidence::of_run(&output, "", Ok(None), None);
    evidence.page =
        Some(SavedPage { root: parse_html(html)?, url: String::new(), origin: "the page" }.into());
    let asked = Asked {
        evidence: &evidence,
        sources: &sources,
        uses: &Uses::of(&sources),
        step_name: step,
        baseline,
        earlier: &[],
    };
    heal(&asked, &mut Vec::new()).map(|mut healing| healing.files.remove(0).1)
}

fn missing(action: &str, locator: &str) -> String {
    format!("locator.{action}: Timeout 30000ms exceeded.\nCall log:\n  - waiting for {locator}")
}

fn ambiguous(action: &str, locator: &str) -> String {
    format!("locator.{action}: Error: strict mode violation: {locator} resolved to 2 elements:")
}

/// The locator after healing `page.<locator>.<action>()`.
fn healed(locator: &str, action: &str, html: &str) -> Result<String, Declined> {
    let script = format!("page.{locator}.{action}()");
    let text = heal_files(&[("a.js", &script)], &missing(action, locator), html, "")?;
    Ok(text["page.".len()..text.len() - action.len() - 3].to_owned())
}

#[test]
fn repairs_the_clear_cases() {
    #[rustfmt::skip]
    let cases = [
        ("locator('#submit-btn')", "click", "<button id=submitButton>Send</button><button id=cancel>Cancel</button>", "locator('#submitButton')"),
        ("locator('#save')", "click", "<button id=save-draft>Save draft</button><button id=btn-save>Save</button>", "locator('#btn-save')"),
        ("locator('#login-btn')", "click", "<nav><a href=/l>Log in</a></nav><button id=signin>Sign in</button>", "locator('#signin')"),
        ("locator('#place-order')", "click", "<button id=confirm>Place order</button>", "locator('#confirm')"),
        ("locator('#place-order')", "click", "<button id=b48213>Place order</button>", "getByRole('button', { name: 'Place order', exact: true })"),
        ("locator('#total')", "textContent", "<b id=total-label>Total</b><i data-testid=total>9</i>", "locator('[data-testid=\"total\"]')"),
        ("locator('#first-name')", "fill", "<label>First name<input id=given></label><label>Last name<input id=family></label>", "locator('#given')"),
        ("locator('#search')", "fill", "<input id=search-input><button id=search-button>Go</button>", "locator('#search-input')"),
        ("locator('form > .pay-btn:not(.off)')", "click", "<form><button class='wide pay-button'>Pay</button></form>", "locator('form > .pay-button:not(.off)')"),
        ("locator('.card .price')", "textContent", "<p class=card><b class=card__price>9</b></p>", "locator('.card .card__price')"),
        ("locator('.product-price')", "textContent", "<p class=product><b class=price>9</b></p>", "locator('.price')"),
        ("locator('#cart-list').getByRole('button')", "click", "<p id=cartList><button>Go</button></p><button>No</button>", "locator('#cartList').getByRole('button')"),
        ("locator('li').filter({ hasText: 'Bob' }).locator('.edit')", "click", "<li>Ann<a class=edit-link>e</a><li>Bob<a class=edit-link>e</a>", "locator('li').filter({ hasText: 'Bob' }).locator('.edit-link')"),
        ("getByTestId('checkout')", "click", "<button data-testid=checkout-button>Go</button>", "getByTestId('checkout-button')"),
        ("locator('[data-qa=checkout]')", "click", "<button data-qa=check-out>Go</button>", "locator('[data-qa=check-out]')"),
        ("getByRole('button', { name: 'Sign in' })", "click", "<button>Sign up</button><button>Log in</button>", "getByRole('button', { name: 'Log in' })"),
        ("getByLabel('E-mail address')", "fill", "<label>Email *<input></label><label>Phone<input></label>", "getByLabel('Email')"),
        ("getByText('Check Out', { exact: true })", "click", "<button>Checkout</button>", "getByText('Checkout', { exact: true })"),
        ("locator('.Cart_sum__3fA9x')", "textContent", "<b class=Cart_tax__b7Kq2>1</b><b class=Cart_sum__b7Kq2>9</b>", "locator('[class*=\"Cart_sum__\"]')"),
        ("getByTitle('Archive')", "click", "<button aria-label=Archive>A</button><button aria-label=Delete>D</button>", "getByRole('button', { name: 'Archive' })"),
        ("getByText('Copy')", "click", "<button aria-label=Copy><svg></svg></button><button>Paste</button>", "getByRole('button', { name: 'Copy' })"),
        ("getByRole('link', { name: 'Inbox', exact: true })", "click", "<a href=/i>Inbox <b class=unread-count>4</b></a>", "getByRole('link', { name: /^Inbox\\s*\\d*$/ })"),
        ("locator('#photo-7')", "click", "<h1>Albums</h1><button id=album-6-photo>Go</button><button id=album-7-photo>Go</button>", "locator('#album-7-photo')"),
        ("locator('li').filter({ hasText: 'Bob' }).locator('.delete')", "click", "<li>Bob<button class=row--delete>Delete</button>", "locator('li').filter({ hasText: 'Bob' }).locator('.row--delete')"),
        ("locator('#купить-btn')", "click", "<button id=b>Купить</button><button id=c>Отмена</button>", "locator('#b')"),
        ("getByRole('link', { name: 'Checkout' })", "click", "<button>Checkout →</button><a href=/>Home</a>", "getByRole('button', { name: 'Checkout' })"),
        ("locator('a.checkout')", "click", "<button class=checkout>Checkout</button>", "locator('button.checkout')"),
        ("locator('#checkout-link')", "click", "<button id=checkout-btn>Checkout</button>", "locator('#checkout-btn')"),
        ("locator('.pay-button')", "click", "<button class=cart__pay-button>Pay</button>", "locator('.cart__pay-button')"),
        ("locator('#reset-password-btn')", "click", "<button id=resetPassword>Send reset link</button>", "locator('#resetPassword')"),
        ("locator('#accept-cookies')", "click", "<button id=acceptCookies>OK, close</button>", "locator('#acceptCookies')"),
        ("locator(/* why */ '#place-order')", "click", "<button>Place order</button>", "locator(/* why */ 'role=button[name=\"Place order\"]')"),
        ("getByRole('button', { name: /next/i })", "click", "<a href=/2>Next</a>", "getByRole('link', { name: /next/i })"),
        ("locator('main a:has-text(\"Next\")')", "click", "<main><button>Next</button></main>", "locator('main button:has-text(\"Next\")')"),
    ];
    for (locator, action, html, expected) in cases {
        assert_eq!(healed(locator, action, html).as_deref(), Ok(expected), "{locator} on {html}");
    }
}

#[test]
fn declines_look_alikes_and_says_why() {
    #[rustfmt::skip]
    let cases = [
        ("locator('#save')", "click", "<button id=cancel>Cancel</button>", "no element on the page clearly"),
        ("locator('#save')", "click", "<button id=save-draft>Save draft</button>", "may serve another purpose"),
        ("getByRole('link', { name: 'Room', exact: true })", "click", "<a href=/r>Room <b>4</b></a>", "nothing on the page matches"),
        ("locator('#save-draft')", "click", "<button id=save>Save</button>", "no element on the page clearly"),
        ("locator('#save-btn')", "click", "<button id=save-button>Discard</button>", "may serve another purpose"),
        ("locator('#delete')", "click", "<title>Account</title><button id=delete-account>Delete</button>", "may serve another purpose"),
        ("locator('#subscribe')", "click", "<button id=unsubscribe>Unsubscribe</button>", "no element on the page clearly"),
        ("locator('#edit-41')", "click", "<button id=edit-42>Edit</button>", "no element on the page clearly"),
        ("locator('#email')", "fill", "<label>Email<input id=newsletter-email></label>", "may serve another purpose"),
        ("locator('#email')", "fill", "<footer><label>Email<input></label></footer>", "no element on the page clearly"),
        ("locator('#login-btn')", "click", "<nav><a href=/l>Log in</a></nav>", "no element on the page clearly"),
        ("locator('.price')", "textContent", "<p class=shipping><b class=shipping-price>4</b></p>", "may serve another purpose"),
        ("locator('#total')", "textContent", "<b id=label>Total</b>", "no element on the page clearly"),
        ("locator('.status-ok')", "waitFor", "<p class=status-error>!</p>", "no element on the page clearly"),
        ("locator('#save-btn')", "click", "<button id=saveButton>A</button><button id=btn_save>B</button>", "could be meant"),
        ("locator('#save-btn')", "click", "<button id=saveButton>OK</button><button>Save</button>", "could be meant"),
        ("locator('.edit')", "click", "<a class=edit-link>e</a><a class=edit-link>e</a>", "matches 2 elements"),
        ("locator('li:has-text(\"Bob\") .edit')", "click", "<li>Ann<a class=edit>e</a>", "no id, class or test id of it was renamed"),
        ("locator('#pay-btn')", "click", "<button id=pay-button disabled>Pay</button>", "is disabled"),
        ("locator('#pay-btn')", "click", "<p hidden><button id=pay-button>Pay</button></p>", "is hidden"),
        ("locator('#pay')", "click", "<button id=pay>Pay</button>", "came late or is hidden"),
        ("getByRole('link', { name: 'Delete' })", "click", "<button>Delete account</button>", "only has its name as a part"),
        ("getByRole('link', { name: 'Edit' }).first()", "click", "<button>Edit</button><button>Edit</button>", "2 buttons match its name"),
        ("getByRole('link', { name: 'Help' })", "click", "<a href=/h hidden>Help</a><button>Help</button>", "still there, but hidden"),
        ("getByRole('link')", "click", "<button>Help</button>", "no id, class or test id of it was renamed"),
        ("locator('#submit-order')", "click", "<button id=submitOrder>Cancel order</button>", "may serve another purpose"),
        ("locator('#export-btn')", "click", "<a id=export-link>How to export</a>", "may serve another purpose"),
        ("locator('#password-input')", "fill", "<input id=password-input-current><input id=password-input-new>", "may serve another purpose"),
        ("locator('.price')", "textContent", "<title>Product</title><b class=amount>1</b><b class=product-price>9</b>", "may serve another purpose"),
        ("locator('.add-to-cart').first()", "click", "<button id=add-to-cart>Add</button><button class=buy>Buy</button>", "no element on the page clearly"),
        ("locator('#save-btn')", "click", "<a id=saveButton>Save</a><p aria-modal=true><button id=modal-save>Save</button></p>", "may serve another purpose"),
        ("getByRole('link', { name: 'Delete' })", "click", "<button>Delete</button><button aria-label='Remove Ann'>x</button>", "could be meant"),
        ("getByRole('link', { name: 'Join', exact: true })", "click", "<header><button>Join</button></header><button>Join the course</button>", "could be meant"),
        ("locator('a.primary')", "click", "<button class=primary>Other</button>", "shares only a class"),
        ("getByRole('link', { name: 'Sign in' })", "click", "<nav><a href=/>Log in</a></nav>", "nothing on the page matches"),
        ("getByRole('button', { name: 'Sign in' })", "click", "<button>Log in</button><button>Log in with a key</button>", "nothing on the page matches"),
        ("getByRole('button', { name: '+1' })", "click", "<button>-1</button>", "nothing on the page matches"),
        ("getByText('Basket')", "waitFor", "<button>Cart</button>", "nothing on the page matches"),
        ("locator('.delete')", "click", "<button class=account--delete>Delete</button>", "may serve another purpose"),
        ("locator('xpath=//a')", "click", "<button>Go</button>", "nothing on the page matches"),
    ];
    for (locator, action, html, why) in cases {
        let outcome = healed(locator, action, html);
        assert!(
            outcome.as_ref().is_err_and(|it| it.contains(why)),
            "{locator} on {html}: {outcome:?}"
        );
    }
}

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
fn the_rest_of_the_script_is_evidence() {
    let html = "<form><input id=name><label>Email<input id=work-email></label></form>
                <form><input id=code><button id=apply>Submit</button></form>";
    let heal = |script: &str, action, locator| {
        heal_files(&[("a.js", script)], &missing(action, locator), html, "")
    };
    let beside = heal(
        "page.fill('#name', 'a');\npage.fill('#email', 'b'); // !",
        "fill",
        "locator('#email')",
    );
    assert!(beside.unwrap().contains("#work-email"));
    let taken =
        "page.fill('#name', 'a');\npage.fill('#email', 'b'); // !\npage.fill('#work-email', 'c');";
    assert!(heal(taken, "fill", "locator('#email')").unwrap_err().contains("a.js:3 already means"));
    assert!(
        heal(
            "page.fill('#name', 'a');\npage.click('#submit'); // !",
            "click",
            "locator('#submit')"
        )
        .is_err()
    );

    let error = missing("click", "locator('#submit')");
    let heal = |step| {
        heal_files(
            &[("a.js", "page.click('#submit')")],
            &error,
            "<a id=submit-order>Submit order</a>",
            step,
        )
    };
    assert_eq!(heal("Submit the order").unwrap(), "page.click('#submit-order')");
    assert!(heal("Submit the review").is_err());

    let (script, error) = ("page.waitForSelector('#feed')", missing("waitFor", "locator('#feed')"));
    let heal = |html, step| heal_files(&[("a.js", script)], &error, html, step);
    assert!(heal("<p id=feed-list>News</p>", "The feed list comes").is_ok());
    assert!(heal("<p id=feed-spinner>…</p>", "The feed replaces the spinner").is_err());
}

#[test]
fn an_ambiguous_locator_needs_a_witness() {
    let html = "<form id=billing><input id=card><input aria-label=Name><button class=go>Save</button></form>
                <form id=shipping><input aria-label=Name><input id=street><button class=go>Save</button></form>
                <nav><a href=/help>Help</a><a href=/a>More</a></nav><main><a href=/help>Help</a><a href=/b>More</a></main>";
    let heal = |before: &str, locator: &str, action: &str, after: &str, step: &str| {
        let script = format!("{before}\npage.{locator}.{action}(); // !\n{after}");
        let text = heal_files(&[("a.js", &script)], &ambiguous(action, locator), html, step);
        text.ok().map(|text| text.lines().nth(1).unwrap().trim_end_matches("; // !").to_owned())
    };
    let (save, name) = ("getByRole('button', { name: 'Save' })", "getByLabel('Name')");
    let (card, street) = ("page.fill('#card', '1')", "page.fill('#street', '1')");
    assert_eq!(
        heal(street, save, "click", "", "").unwrap(),
        format!("page.locator('#shipping').{save}.click()")
    );
    assert_eq!(
        heal(card, "locator('.go')", "click", "", "").unwrap(),
        "page.locator('#billing .go').click()"
    );
    assert_eq!(
        heal("", name, "fill", street, "").unwrap(),
        format!("page.locator('#shipping').{name}.fill()")
    );
    assert_eq!(
        heal("", save, "click", "", "Save billing").unwrap(),
        format!("page.locator('#billing').{save}.click()")
    );
    assert_eq!(
        heal("", "getByText('Help')", "click", "", "").unwrap(),
        "page.locator('main').getByText('Help').click()"
    );
    assert_eq!(heal("", save, "click", "", ""), None);
    assert_eq!(heal("", "getByText('More')", "click", "", ""), None);
    assert_eq!(heal(card, name, "fill", street, ""), None);
    assert_eq!(heal(street, save, "click", "", "Save billing"), None);
}

#[test]
fn the_form_being_filled_in_outweighs_a_spelling_elsewhere() {
    let heal = |locator: &str, action: &str, html: &str| {
        let script = format!(
            "page.fill('#user', 'a');\npage.locator('{locator}').{action}(); // !\nrow.getByRole('button').click();"
        );
        let healed = heal_files(
            &[("a.js", &script)],
            &missing(action, &format!("locator('{locator}')")),
            html,
            "",
        );
        healed.ok().map(|text| text.split('\'').nth(5).unwrap().to_owned())
    };
    let page =
        |outside: &str, inside: &str| format!("{outside}<form><input id=user>{inside}</form>");
    let header = "<header><a id=login-link>Log in</a></header>";
    assert_eq!(
        heal("#login-btn", "click", &page(header, "<button id=go>Log in</button>")).unwrap(),
        "#go"
    );
    assert_eq!(
        heal("#login-btn", "click", &page("", "<button id=login-submit>Log in</button>")).unwrap(),
        "#login-submit"
    );
    assert_eq!(
        heal("#submit-btn", "click", &page("", "<button id=submit-order>Place order</button>"))
            .unwrap(),
        "#submit-order"
    );
    assert_eq!(
        heal("#email-input", "fill", &page("<footer><form><input id=email></form></footer>", "")),
        None
    );
    assert_eq!(
        heal(
            "#save-btn",
            "click",
            &page("<aside><button id=save-button>Save search</button></aside>", "")
        ),
        None
    );
}

#[test]
fn a_container_is_settled_only_by_what_leads_into_it() {
    let heal = |before: &str, locator: &str, action: &str, html: &str| {
        let script = format!("{before}\npage.{locator}.{action}(); // !");
        let healed = heal_files(&[("a.js", &script)], &ambiguous(action, locator), html, "");
        healed.ok().map(|text| {
            text.rsplit_once("page.locator('").unwrap().1.split('\'').next().unwrap().to_owned()
        })
    };
    let (go, street) = ("getByText('Go')", "getByLabel('Street')");
    let search =
        "<button>Go</button><div class='wide search-panel'><input id=q><button>Go</button></div>";
    assert_eq!(heal("page.fill('#q', 'a')", go, "click", search).unwrap(), ".search-panel");
    assert_eq!(heal("page.press('#q', 'Enter')", go, "click", search), None);
    let confirm = "<button id=ask>Go</button><dialog open><button>Go</button></dialog>";
    assert_eq!(heal("page.click('#ask')", go, "click", confirm).unwrap(), "dialog");
    let addresses = "<fieldset id=a><input aria-label=Street><input id=last></fieldset><input aria-label=Street>";
    assert_eq!(heal("page.fill('#last', 'a')", street, "fill", addresses), None);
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
    assert!(outcome.unwrap_err().contains("would change what it checks"));
}
