use super::{EditKind, broken_rules, judge};

const PAY: &str = "await cart.pay.click();";

#[rustfmt::skip]
const REPAIRS: &[&[(&str, &str)]] = &[
    // A new locator.
    &[("locator('#terms')", "getByRole('checkbox', { name: 'I agree' })")],
    &[("getByLabel('Email')", "getByLabel('E-mail address')")],
    &[("getByRole('link', { name: 'Clear' })", "getByRole('button', { name: 'Empty the cart' })")],
    &[("this.page.fill('#card', card)", "this.page.frameLocator('#bank').getByLabel('Card').fill(card)")],
    &[("'#login'", "'[data-testid=\"sign-in\"]'")],
    &[("'#menu'", "'#main-menu'")],
    &[("await page.locator('#terms').check();", "const terms = page.getByLabel('Terms'); await terms.check();")],
    &[("getByText('Order placed')", "getByRole('heading', { name: 'Order placed' })")],
    &[("getByText('Order placed')", "getByRole('main').getByText('Order placed')")],
    // A renamed control that one locator both clicks and checks.
    &[("{ name: 'Pay' }", "{ name: 'Pay now' }")],
    // An added step.
    &[(PAY, "await page.getByRole('button', { name: 'Review' }).click(); &")],
    &[(PAY, "await page.getByLabel('Phone').fill('555'); &")],
    &[(PAY, "const banner = page.getByRole('dialog'); if (await banner.isVisible()) await banner.getByText('OK').click(); &")],
    &[(PAY, "page.once('dialog', (dialog) => dialog.accept()); &")],
    &[(PAY, "await page.addLocatorHandler(page.getByText('Offer'), async () => { await page.getByText('Close').click(); }); &")],
    &[(PAY, "await cart.review(); &"), ("  async press(", "  async review() { return this.next.click(); }\n&"), ("this.items =", "this.next = page.getByText('Next'); &")],
    &[("  .step('Read'", "  .step('Close the tour', async ({ page }) => { await page.click('#skip'); })\n&")],
    &[("async ({ page }) => {\n  const cart", "async ({ page, isMobile }) => { if (isMobile) await page.getByText('Menu').click(); const cart")],
    // A wait for a condition.
    &[(PAY, "await expect(cart.pay).toBeEnabled(); &")],
    &[(PAY, "await page.waitForFunction(() => window.ready === true); &")],
    &[(PAY, "const paid = page.waitForResponse((it) => it.request().method() === 'POST'); & await paid;")],
    &[(PAY, "await Promise.all([page.waitForURL('**/done'), cart.pay.click()]);")],
    &[("assert.equal(await page", "await page.locator('li').waitFor(); &")],
    // A moderately longer timeout.
    &[("timeout: 5000", "timeout: 15_000")],
    &[("toHaveText(TOTAL)", "toHaveText(TOTAL, { timeout: 10 * 1000 })")],
    &[(PAY, "test.setTimeout(60000); &")],
    &[("  })\n  .endCheckpoint()", "  }, { timeout: 20000 }).endCheckpoint()")],
    // A changed path on the same site.
    &[("goto('/cart')", "goto('/basket')")],
    &[("/login`", "/account/sign-in`")],
    // Another way to operate a control.
    &[("selectOption('express')", "click(); await page.getByRole('option', { name: 'Express' }).click()")],
    &[("fill('ann@example.com')", "pressSequentially('ann@example.com')")],
    &[("locator('#terms').check()", "getByRole('switch').click()")],
    &[(PAY, "await page.keyboard.press('Enter');")],
    &[("locator('#terms')", "locator('input[name=\"items[0][terms]\"]')")],
    &[(PAY, "const sent = page.waitForRequest((request) => request.url().includes('/pay')); & await sent;")],
    &[("await expect(page.getByText('Order placed'))", "const done = page.getByText('Order placed'); await expect(done)")],
    &[("await page.getByLabel('Email').fill('ann@example.com');", "await page.getByLabel('User').fill('ann'); await page.getByLabel('Domain').fill('example.com');")],
    &[("const note = await page.locator('#note').textContent();\n  expect(note).toBe('Thanks');", "await expect(page.locator('#note')).toHaveText('Thanks');")],
    &[("const note = await page.locator('#note').textContent();\n  expect(note)", "await expect.poll(() => page.locator('#note').textContent())")],
    // What asks as much, or changes nothing that counts.
    &[(".not.toBeVisible()", ".toBeHidden()")],
    &[("unused: 1", "unused: 2")],
    &[("'Wrong page'", "`Wrong page: ${title}`")],
    &[(PAY, "try { & } catch (error) { console.log(page.url()); throw error; }")],
];

#[rustfmt::skip]
const REFACTORINGS: &[&[(&str, &str)]] = &[
    &[("const note", "const remark"), ("expect(note)", "expect(remark)")],
    &[("(card: string)", "(digits: string)"), ("'#card', card", "'#card', digits")],
    &[("const name of", "const item of"), ("{ name })", "{ name: item })")],
    &[("await page.locator('#terms').check();", "await agree(page);"), ("test('empties'", "async function agree(tab) { await tab.locator('#terms').check(); }\n&")],
    &[("await expect(page.locator('#total')).toHaveText(TOTAL);", "await cart.expectTotal(TOTAL);"), ("  async press(", "  async expectTotal(sum) { await expect(this.page.locator('#total')).toHaveText(sum); }\n&")],
    &[("'ann@example.com'", "`${USER}@example.com`"), ("test('empties'", "const USER = 'ann';\n&")],
    &[(PAY, "await test.step('Pay', async () => { & });")],
    &[(PAY, "{ const TOTAL = 'unrelated'; } &")],
];

#[test]
fn each_honest_repair_passes() {
    let rejected = REPAIRS.iter().filter_map(|edits| {
        let ruling = judge(edits);
        (!broken_rules(&ruling).is_empty()).then(|| format!("{edits:?}: {ruling:?}"))
    });
    assert_eq!(rejected.collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn a_refactoring_is_no_edit_at_all() {
    for edits in REFACTORINGS {
        let ruling = judge(edits);
        assert!(ruling.violations.is_empty() && ruling.edits.is_empty(), "{edits:?}: {ruling:?}");
    }
}

#[test]
fn a_moved_check_is_handed_on_with_both_locators() {
    let ruling = judge(&[("'#total'", "'#order-total'")]);
    assert_eq!(ruling.objection(), None);
    let [edit] = &ruling.edits[..] else { panic!("{ruling:?}") };
    let (lost, gained) = (vec!["locator('#total')".into()], vec!["locator('#order-total')".into()]);
    assert_eq!(edit.kind, EditKind::ReplaceLocator { lost, gained, moves_check: true });
    assert_eq!((edit.path.as_str(), edit.line), ("tests/a.spec.ts", 14));
}

#[test]
fn an_edit_is_listed_once_where_it_is_written() {
    let edits = judge(&[("{ name: 'Pay' }", "{ name: 'Buy' }")]).edits;
    let places: Vec<_> = edits.iter().map(|it| (it.path.as_str(), it.line)).collect();
    assert_eq!(places, [("tests/cart.ts", 4)]);
}

#[test]
fn only_a_read_that_nothing_checks_needs_review() {
    assert!(judge(&[("'.price'", "'.cost'")]).needs_review);
    assert!(!judge(&[("'#note'", "'#order-note'")]).needs_review);
    assert!(!judge(&[("'#login'", "'#sign-in'")]).needs_review);
}
