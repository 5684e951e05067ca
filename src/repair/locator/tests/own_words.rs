//! Repairs with no baseline.

use super::*;

#[test]
fn the_same_words_on_one_element_make_a_fix() {
    #[rustfmt::skip]
    let cases = [
        ("locator('#submit-btn')", "click", "<button id=submitButton>Send</button><button id=cancel>Cancel</button>", "locator('#submitButton')"),
        ("locator('#save')", "click", "<button id=save-draft>Save draft</button><button id=btn-save>Save</button>", "locator('#btn-save')"),
        ("locator('#place-order')", "click", "<button id=confirm>Place order</button>", "locator('#confirm')"),
        ("locator('#place-order')", "click", "<button id=b48213>Place order</button>", "getByRole('button', { name: 'Place order' })"),
        ("locator('#total')", "textContent", "<b id=total-label>Total</b><i data-testid=total>9</i>", "getByTestId('total')"),
        ("locator('#first-name')", "fill", "<label>First name<input id=given></label><label>Last name<input id=family></label>", "locator('#given')"),
        ("locator('#search')", "fill", "<input id=search-input><button id=search-button>Go</button>", "locator('#search-input')"),
        ("locator('form > .pay-btn:not(.off)')", "click", "<form><button class='wide pay-button'>Pay</button></form>", "locator('form > .pay-button:not(.off)')"),
        ("locator('#cart-list').getByRole('button')", "click", "<p id=cartList><button>Go</button></p><button>No</button>", "locator('#cartList').getByRole('button')"),
        ("locator('li').filter({ hasText: 'Bob' }).locator('.edit')", "click", "<li>Ann<a href=/a class=edit-link>e</a><li>Bob<a href=/b class=edit-link>e</a>", "locator('li').filter({ hasText: 'Bob' }).locator('.edit-link')"),
        ("getByTestId('checkout')", "click", "<button data-testid=checkout-button>Go</button>", "getByTestId('checkout-button')"),
        ("locator('[data-qa=checkout]')", "click", "<button data-qa=check-out>Go</button>", "locator('[data-qa=check-out]')"),
        ("getByText('Check Out', { exact: true })", "click", "<button>Checkout</button>", "getByText('Checkout', { exact: true })"),
        ("locator('.Cart_sum__3fA9x')", "textContent", "<b class=Cart_tax__b7Kq2>1</b><b class=Cart_sum__b7Kq2>9</b>", "locator('[class*=\"Cart_sum__\"]')"),
        ("getByTitle('Archive')", "click", "<button aria-label=Archive>A</button><button aria-label=Delete>D</button>", "getByRole('button', { name: 'Archive' })"),
        ("getByText('Copy')", "click", "<button aria-label=Copy><svg></svg></button><button>Paste</button>", "getByRole('button', { name: 'Copy' })"),
        ("locator('#купить-btn')", "click", "<button id=b>Купить</button><button id=c>Отмена</button>", "locator('#b')"),
        ("getByRole('link', { name: 'Checkout' })", "click", "<button>Checkout →</button><a href=/>Home</a>", "getByRole('button', { name: 'Checkout' })"),
        ("locator('#reset-password-btn')", "click", "<button id=resetPassword>Send reset link</button>", "locator('#resetPassword')"),
        ("locator('#accept-cookies')", "click", "<button id=acceptCookies>OK, close</button>", "locator('#acceptCookies')"),
        ("locator(/* why */ '#place-order')", "click", "<button>Place order</button>", "locator(/* why */ 'role=button[name=\"Place order\"]')"),
        ("getByRole('button', { name: /next/i })", "click", "<a href=/2>Next</a>", "getByRole('link', { name: /next/i })"),
        ("locator('#title')", "fill", "<label>Title<input id=':r1:'></label><label>Job title<input></label>", "getByLabel('Title', { exact: true })"),
        ("getByPlaceholder('メール')", "fill", "<label>メール *<input></label><label>電話<input></label>", "getByLabel('メール *')"),
        ("getByRole('button', { name: 'Size' })", "click", "<p id=l>Size</p><div id=s role=combobox aria-labelledby='l s'>Small</div><ul role=listbox aria-labelledby=l hidden></ul>", "getByRole('combobox', { name: 'Size' })"),
        ("getByRole('button', { name: 'הגדרות' })", "click", "<button>הגדרות לוח</button><button>הגדרות</button>", "getByRole('button', { name: 'הגדרות', exact: true })"),
    ];
    let outcomes = cases.map(|(locator, action, html, expected)| {
        let first = fixes_for(locator, action, None, html).into_iter().next();
        (first.map(|(code, fix)| (code, fix.basis)), Some((expected.to_owned(), Basis::OwnWords)))
    });
    let wrong: Vec<_> = outcomes.iter().filter(|(outcome, expected)| outcome != expected).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn a_look_alike_is_never_run() {
    #[rustfmt::skip]
    let cases = [
        ("locator('#save')", "click", "<button id=cancel>Cancel</button>"),
        ("locator('#save')", "click", "<button id=save-draft>Save draft</button>"),
        ("getByRole('link', { name: 'Room', exact: true })", "click", "<a href=/r>Room <b>4</b></a>"),
        ("locator('#save-draft')", "click", "<button id=save>Save</button>"),
        ("locator('#delete')", "click", "<title>Account</title><button id=delete-account>Delete</button>"),
        ("locator('#subscribe')", "click", "<button id=unsubscribe>Unsubscribe</button>"),
        ("locator('#edit-41')", "click", "<button id=edit-42>Edit</button>"),
        ("locator('#email')", "fill", "<footer><label>Email<input></label></footer>"),
        ("locator('#login-btn')", "click", "<nav><a href=/l>Log in</a></nav>"),
        ("locator('.price')", "textContent", "<p class=shipping><b class=shipping-price>4</b></p>"),
        ("locator('#total')", "textContent", "<b id=label>Total</b>"),
        ("locator('.status-ok')", "waitFor", "<p class=status-error>!</p>"),
        ("locator('#save-btn')", "click", "<button id=saveButton>A</button><button id=btn_save>B</button>"),
        ("locator('.edit')", "click", "<a class=edit-link>e</a><a class=edit-link>e</a>"),
        ("locator('li:has-text(\"Bob\") .edit')", "click", "<li>Ann<a class=edit>e</a>"),
        ("locator('#pay-btn')", "click", "<button id=pay-button disabled>Pay</button>"),
        ("locator('#pay-btn')", "click", "<p hidden><button id=pay-button>Pay</button></p>"),
        ("getByRole('link', { name: 'Delete' })", "click", "<button>Delete account</button>"),
        ("getByRole('link', { name: 'Edit' }).first()", "click", "<button>Edit</button><button>Edit</button>"),
        ("getByRole('link', { name: 'Help' })", "click", "<a href=/h hidden>Help</a><button>Help</button>"),
        ("getByRole('link')", "click", "<button>Help</button>"),
        ("locator('#password-input')", "fill", "<input id=password-input-current><input id=password-input-new>"),
        ("locator('.price')", "textContent", "<title>Product</title><b class=amount>1</b><b class=product-price>9</b>"),
        ("getByRole('link', { name: 'Sign in' })", "click", "<nav><a href=/>Log in</a></nav>"),
        ("getByRole('button', { name: 'Sign in' })", "click", "<button>Log in</button><button>Log in with a key</button>"),
        ("getByRole('button', { name: '+1' })", "click", "<button>-1</button>"),
        ("getByText('Basket')", "waitFor", "<button>Cart</button>"),
        ("locator('.delete')", "click", "<button class=account--delete>Delete</button>"),
        ("locator('xpath=//a')", "click", "<button>Go</button>"),
        ("getByRole('heading', { name: 'Настройки' })", "waitFor", "<a href=/s>Настройки</a>"),
    ];
    let is_run = |&&(locator, action, html): &&(&str, &str, &str)| {
        fixes_for(locator, action, None, html).iter().any(|it| it.1.basis != Basis::Resemblance)
    };
    let wrong: Vec<_> = cases.iter().filter(is_run).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn similar_words_make_a_suggestion() {
    let html = "<button>Abbrechen</button><button>Entwurf speichern</button>";
    let fixes = fixes_for("getByRole('button', { name: 'Jetzt speichern' })", "click", None, html);
    let fixes: Vec<_> =
        fixes.iter().map(|(code, fix)| (code.as_str(), fix.basis, fix.change)).collect();
    assert_eq!(
        fixes,
        [(
            "getByRole('button', { name: 'Entwurf speichern' })",
            Basis::Resemblance,
            ElementChange::Renamed
        )]
    );
}

#[test]
fn a_locator_that_finds_nothing_is_not_called_ambiguous() {
    let html = "<button id=saveButton>A</button><button id=btn_save>B</button>";
    let script = [("a.js", "page.click('#save-btn')")];
    let proposals = propose_for(&script, &missing("click", "locator('#save-btn')"), None, html, "");
    assert_eq!(proposals.declined, Some(Decline::SeveralAlike { count: 2 }));
}

#[test]
fn a_whole_name_counts_against_a_container_that_the_step_names() {
    let html = "<button aria-label=Help>?</button>
                <nav aria-label=Compact><button aria-label='Compact help'>Help</button></nav>";
    let locator = "getByRole('button', { name: 'Help' })";
    let script = format!("page.{locator}.click()");
    let heal = |step| heal_files(&[("a.js", &script)], &ambiguous("click", locator), html, step);
    assert_eq!(heal("").unwrap(), script.replace("'Help'", "'Help', exact: true"));
    assert!(heal("compact layout").is_err());

    let (html, locator) =
        ("<span>Paid</span><nav><button>Paid</button></nav>", "getByText('Paid')");
    let script = format!("page.{locator}.waitFor()");
    assert!(heal_files(&[("a.js", &script)], &ambiguous("waitFor", locator), html, "").is_err());
}

#[test]
fn the_rest_of_the_test_is_evidence() {
    let html = "<form><input id=name><label>Email<input id=work-email></label></form>
                <form><input id=code><button id=apply>Submit</button></form>";
    let heal = |rest: &str, action, locator| {
        let script = format!("page.fill('#name', 'a');\n{rest}");
        heal_files(&[("a.js", &script)], &missing(action, locator), html, "")
    };
    let email = "page.fill('#email', 'b'); // !";
    assert!(heal(email, "fill", "locator('#email')").unwrap().contains("#work-email"));
    let taken = format!("{email}\npage.fill('#work-email', 'c');");
    assert!(heal(&taken, "fill", "locator('#email')").unwrap_err().contains("another locator"));
    let astray = heal("page.click('#submit'); // !", "click", "locator('#submit')");
    assert!(astray.unwrap_err().contains("outside the form"));
}

#[test]
fn an_ambiguous_locator_is_settled_by_its_neighbours() {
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
        "page.getByRole('main').getByText('Help').click()"
    );
    assert_eq!(heal("", save, "click", "", ""), None);
    assert_eq!(heal("", "getByText('More')", "click", "", ""), None);
    assert_eq!(heal(card, name, "fill", street, ""), None);
    assert_eq!(heal(street, save, "click", "", "Save billing"), None);
}
