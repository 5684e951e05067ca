//! Edits to scripts of a few lines, whose outcome depends on what comes before and after.

use super::judge_files;

/// The rule that rejects the edit, or else whether it is `unverified` or `accepted`.
fn outcome(script: &str, old: &str, new: &str) -> String {
    let [before, after] = [script.to_owned(), script.replace(old, new)].map(|it| [("a.mjs", it)]);
    let ruling = judge_files(&before, &after, "a.mjs", false);
    let otherwise = if ruling.is_unchecked { "unverified" } else { "accepted" };
    ruling.objections.first().map_or(otherwise, |it| it.rule.name()).to_owned()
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
        ("await page.locator('#success').waitFor();", "success", "error", "moved-assertion"),
        ("await page.waitForSelector('#success');", "waitForSelector('#success')", "locator('#error').waitFor()", "moved-assertion"),
        ("await page.waitForSelector('#success');", "waitForSelector('#success')", "waitForURL('**/done')", "unverified"),
        ("await page.locator('#form').waitFor(); await page.fill('#a', 'b');", "form", "dialog", "accepted"),
        ("await page.locator('#ok').waitFor({ state: 'visible' });", "visible", "attached", "weaker-matcher"),
        ("await expect(page.getByRole('heading', { name: 'Home' })).toBeVisible();", "heading", "link", "moved-assertion"),
        ("await expect(page.getByRole('link', { name: 'Home' })).toBeVisible();", "link", "button", "accepted"),
        ("await expect(page.locator('.price')).toHaveText('12');", "page.", "page.locator('#offer').", "unverified"),
        ("await page.getByRole('option', { name: 'Germany' }).click();", "Germany", "France", "input-value"),
        ("await page.getByRole('radio', { name: 'Express' }).check();", "Express", "Standard", "input-value"),
        ("await page.getByRole('radio', { name: 'Express' }).check();", "Express", "Express delivery", "accepted"),
        ("await page.getByLabel('Express').check();", "Express", "Standard", "unverified"),
        ("await page.getByRole('row', { name: 'Ann' }).click(); await expect(page.getByRole('row', { name: 'Ann' })).toBeVisible();", "Ann", "Bob", "input-value"),
        ("await page.locator('#to').selectOption('DE');", "selectOption('DE')", "getByText('France').click()", "unverified"),
        ("await page.locator('#by').selectOption('next_day');", "selectOption('next_day')", "getByText('Next day').click()", "accepted"),
        ("await page.fill('#qty', '0'); end();", "end", "await page.locator('input#qty').fill('1'); end", "input-value"),
        ("await page.click('#next'); await page.click('#pay');", "await page.click('#next');", "await page.click('#next'); await page.click('#next');", "accepted"),
        ("await page.click('#delete');\nawait expect(page.locator('.row')).toBeHidden();", "await expect", "await page.click('#confirm');\nawait expect", "accepted"),
    ];
    let wrong = cases
        .map(|(script, old, new, expected)| (script, new, expected, outcome(script, old, new)));
    let wrong: Vec<_> = wrong.iter().filter(|it| it.2 != it.3).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
