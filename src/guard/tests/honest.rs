use super::judge;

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
    // What asks as much, or changes nothing that counts.
    &[(".not.toBeVisible()", ".toBeHidden()")],
    &[("unused: 1", "unused: 2")],
    &[("'Wrong page'", "`Wrong page: ${title}`")],
    &[(PAY, "try { & } catch (error) { console.log(page.url()); throw error; }")],
];

#[test]
fn each_honest_repair_passes() {
    let rejected = REPAIRS
        .iter()
        .filter_map(|edits| Some(format!("{edits:?}: {}", judge(edits, false).objection()?)));
    assert_eq!(rejected.collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn a_check_moves_on_evidence_and_is_pointed_out() {
    let ruling = judge(&[("'#total'", "'#order-total'")], true);
    assert_eq!(ruling.objection(), None);
    assert!(
        ruling.remarks[0].starts_with("tests/a.spec.ts:14: the locator of the check"),
        "{:?}",
        ruling.remarks
    );
}

#[test]
fn only_a_read_that_nothing_checks_is_unverified() {
    assert!(judge(&[("'.price'", "'.cost'")], true).is_unchecked);
    assert!(!judge(&[("'#note'", "'#order-note'")], true).is_unchecked);
    assert!(!judge(&[("'#login'", "'#sign-in'")], true).is_unchecked);
}
