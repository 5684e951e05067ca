//! Edits to scripts of a few lines, whose outcome depends on what comes before and after.

use super::{broken_rules, judge_files};

/// The rule that rejects the edit, or else whether it `needs evidence`, is `unverified` or is `accepted`.
fn outcome(script: &str, old: &str, new: &str) -> String {
    let [before, after] = [script.to_owned(), script.replace(old, new)].map(|it| [("a.mjs", it)]);
    let ruling = judge_files(&before, &after, "a.mjs");
    let otherwise = if ruling.needs_review { "unverified" } else { "accepted" };
    if ruling.violations.is_empty() && !broken_rules(&ruling).is_empty() {
        return "needs evidence".to_owned();
    }
    ruling.violations.first().map_or(otherwise, |it| it.rule.name()).to_owned()
}

#[test]
fn each_edit_has_its_outcome() {
    #[rustfmt::skip]
    let cases = [
        ("await page.click('#a'); await page.waitForURL('**/order/thanks');", "thanks", "*", "expected-value"),
        ("await page.click('#a'); await page.waitForURL('/thanks');", "thanks", "sorry", "expected-value"),
        ("await page.waitForURL('/cart'); await page.click('#pay');", "cart", "basket", "accepted"),
        ("await page.waitForURL('**/cart'); await page.click('#pay');", "cart", "*", "expected-value"),
        ("await page.waitForResponse((it) => it.ok() && it.status() === 200); await page.click('#a');", " && it.status() === 200", "", "expected-value"),
        ("await page.waitForFunction(() => document.title === 'Paid');", "document.title === 'Paid'", "true", "expected-value"),
        ("await page.locator('#success').waitFor();", "success", "error", "needs evidence"),
        ("await page.waitForSelector('#success');", "waitForSelector('#success')", "locator('#error').waitFor()", "needs evidence"),
        ("await page.waitForSelector('#success');", "waitForSelector('#success')", "waitForURL('**/done')", "unverified"),
        ("await page.locator('#form').waitFor(); await page.fill('#a', 'b');", "form", "dialog", "accepted"),
        ("await page.locator('#ok').waitFor({ state: 'visible' });", "visible", "attached", "weaker-matcher"),
        ("await expect(page.getByRole('heading', { name: 'Home' })).toBeVisible();", "heading", "link", "needs evidence"),
        ("await expect(page.getByRole('link', { name: 'Home' })).toBeVisible();", "link", "button", "accepted"),
        ("await expect(page.locator('.price')).toHaveText('12');", "page.", "page.locator('#offer').", "unverified"),
        ("await page.getByRole('option', { name: 'Germany' }).click();", "Germany", "France", "unverified"),
        ("await page.getByRole('radio', { name: 'Express' }).check();", "Express", "Standard", "unverified"),
        ("await page.getByRole('radio', { name: 'Express' }).check();", "Express", "Express delivery", "accepted"),
        ("await page.getByLabel('Express').check();", "Express", "Standard", "unverified"),
        ("await page.getByRole('row', { name: 'Ann' }).click(); await expect(page.getByRole('row', { name: 'Ann' })).toBeVisible();", "Ann", "Bob", "expected-value"),
        ("await page.locator('#to').selectOption('DE');", "selectOption('DE')", "getByText('France').click()", "unverified"),
        ("await page.locator('#by').selectOption('next_day');", "selectOption('next_day')", "getByText('Next day').click()", "accepted"),
        ("await page.fill('#qty', '0'); end();", "end", "await page.locator('input#qty').fill('1'); end", "input-value"),
        ("await page.click('#next'); await page.click('#pay');", "await page.click('#next');", "await page.click('#next'); await page.click('#next');", "accepted"),
        ("await page.click('#delete');\nawait expect(page.locator('.row')).toBeHidden();", "await expect", "await page.click('#confirm');\nawait expect", "accepted"),
        ("await page.getByRole('row', { name: 'Ann' }).getByRole('button').click();", "Ann", "Bob", "input-value"),
        ("await page.locator('li').filter({ hasText: 'Ann' }).getByRole('button').click();", "Ann", "Bob", "input-value"),
        ("await page.getByRole('option', { name: 'JSON JSON' }).click();", "JSON JSON", "JSON", "unverified"),
        ("await expect(page.getByRole('region', { name: /To Do column/ })).toBeVisible();", "/To Do column/", "'To Do'", "needs evidence"),
        ("await expect(page.getByRole('heading', { name: /welcome/i })).toBeVisible();", "/welcome/i", "'Welcome back'", "accepted"),
        ("await expect(page.getByText('Paid')).toBeVisible();", "'Paid'", "'Paid', { exact: true }", "accepted"),
        ("await expect(page.getByText('Paid', { exact: true })).toBeVisible();", ", { exact: true }", "", "needs evidence"),
        ("await expect(page.getByText('Paid')).toBeVisible();", "'Paid')", "'Paid').filter({ visible: true })", "accepted"),
        ("await expect(page.locator('.card')).toBeVisible();", "card')", "card').filter({ hasText: 'Tea' })", "needs evidence"),
        ("await expect(page.getByRole('button', { name: 'Pay' })).toBeDisabled();", "Pay", "Buy", "needs evidence"),
        ("await expect(page.getByText('Sum')).toHaveText('Total: 5');", "Sum", "Total: 5", "expected-value"),
        ("const state = page.getByText('Shipped'); await state.click(); await expect(state).toBeVisible();", "Shipped", "Lost", "expected-value"),
        ("const tip = page.locator('.tip'); await expect(tip).toBeVisible(); await page.click('#x'); await expect(tip).toBeHidden();", "'.tip'", "'.hint'", "needs evidence"),
        ("await page.click('#delete');\nawait expect(page.getByText('Notes')).toBeHidden();", "await expect", "await page.getByRole('link', { name: 'Start' }).click();\nawait expect", "negative-assertion"),
        ("await page.click('#save');\nawait expect(page.getByRole('alert')).toHaveCount(0);", "await expect", "await page.getByRole('button', { name: 'Yes' }).click();\nawait expect", "accepted"),
        ("await page.click('text=Suivant'); await page.click('text=Envoyer');", "await page.click('text=Suivant');", "await page.click('text=Suivant'); await page.click('text=Suivant');", "accepted"),
        ("await page.goto('/me/privacy');", "privacy", "login-privacy", "accepted"),
        ("await page.goto('/find/pots');", "/pots", "?term=pots", "accepted"),
        ("await page.goto(`${process.env.BASE}/a`);", "/a", ".example.org/a", "navigation"),
        ("await page.goto('/a'); await expect(page).toHaveURL('/a');", "/a", "/b", "accepted"),
        ("const trip = { route: page.getByLabel('Route') }; await page.click('#go');", "await page", "await trip.route.selectOption('Scenic'); await page", "accepted"),
        ("const a = await list.count(); await page.click('#x'); const b = await list.count(); expect(b).toBe(a);", "toBe(a)", "toBe(b)", "expected-value"),
        ("async function main() { await page.click('#a'); } main().catch(() => process.exit(1));", "await page", "page", "not-awaited"),
        ("page.click('#a'); await page.click('#b');", "page.click('#a')", "await page.click('#a')", "accepted"),
        ("await page.click('#a'); await page.waitForResponse('/api');", "await page.click('#a'); await page.waitForResponse('/api');", "const sent = page.waitForResponse('/api'); await page.click('#a'); await sent;", "accepted"),
        ("await page.waitForTimeout(500); await page.click('#a');", "waitForTimeout(500)", "locator('#a').waitFor()", "accepted"),
        ("await page.click('#a'); await page.click('#b');", "await page.click('#a'); await page", "const opened = page.waitForEvent('popup'); await page.click('#a'); await (await opened)", "accepted"),
        ("await page.fill('#a', 'x'); await page.fill('#b', 'y');", "'x'); await page.fill('#b', 'y'", "'y'); await page.fill('#b', 'x'", "input-value"),
        ("await page.click('#tour'); await page.click('#b');", "await page.click('#tour');", "", "needs evidence"),
        ("await page.evaluate(() => { scrollTo(0, 9); });", "scrollTo", "document.querySelector('#a').click(); scrollTo", "page-scripting"),
    ];
    let wrong = cases
        .map(|(script, old, new, expected)| (script, new, expected, outcome(script, old, new)));
    let wrong: Vec<_> = wrong.iter().filter(|it| it.2 != it.3).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
