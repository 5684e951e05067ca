//! Which tests an edit concerns, and whether it weakens them.

use super::with_edit;
use crate::{
    config::GuardSettings,
    guard::{EditedTest, Violation, judge_each_test},
};

const SPEC: &str = "import { test, expect } from './fixtures';
const EMPTY = 'Nothing here';
test.describe('cart', () => {
  test.beforeEach(async ({ page }) => { await page.goto('/cart'); });
  test('pays', async ({ page, cart }) => {
    await cart.pay();
    await expect(page.getByText('Paid')).toBeVisible();
  });
  test('empties', async ({ page }) => {
    await expect(page.locator('.note')).toHaveText(EMPTY);
  });
});
test('greets', async ({ page }) => { await expect(page).toHaveTitle('Hello'); });
for (const name of ['Tea', 'Pot']) {
  test(`finds ${name}`, async ({ page }) => { await page.locator('#find').fill(name); });
}
";

const FIXTURES: &str = "import { test as base } from '@playwright/test';
export { expect } from '@playwright/test';
class Cart {
  constructor(readonly page) {}
  async pay() { await this.page.locator('#pay').click(); }
  async unused() { await this.page.locator('#old').click(); }
}
export const test = base.extend({
  cart: async ({ page }, use) => { await page.locator('#open').click(); await use(new Cart(page)); },
});
";

const GREETS: &str =
    "test('greets', async ({ page }) => { await expect(page).toHaveTitle('Hello'); });";

/// Replaces text in every file. `&` in the new text is the old.
fn judge(settings: &GuardSettings, old: &str, new: &str) -> Result<Vec<EditedTest>, Violation> {
    let files = [("a.spec.ts", SPEC), ("fixtures.ts", FIXTURES), ("other.ts", "const other = 1;")];
    let before = files.map(|(path, text)| (path, text.to_owned()));
    let after = files.map(|(path, text)| (path, text.replace(old, &new.replace('&', old))));
    assert_ne!(before, after, "no {old}");
    with_edit(&before, &after, "a.spec.ts", |edit| judge_each_test(settings, edit))
}

/// The title of each edited test, with the rules that it breaks.
fn outcome(old: &str, new: &str) -> Vec<String> {
    let describe = |test: &EditedTest| {
        let rules: Vec<_> = test.ruling.violations.iter().map(|it| it.rule.name()).collect();
        format!("{} [{}]", test.title_path.join(" > "), rules.join(" "))
    };
    judge(&GuardSettings::default(), old, new).unwrap().iter().map(describe).collect()
}

#[rustfmt::skip]
const EDITS: &[(&str, &str, &[&str])] = &[
    ("#pay", "#buy", &["cart > pays []"]),
    ("#open", "#show", &["cart > pays []"]),
    ("'/cart'", "'/bag'", &["cart > pays []", "cart > empties []"]),
    ("Nothing here", "Empty", &["cart > empties [expected-value]"]),
    ("#find", "#search", &["finds ${name} []"]),
    ("'Tea', 'Pot'", "'Tea'", &["finds ${name} [removed]"]),
    (GREETS, "// &", &["greets [removed]"]),
    (GREETS, "if (process.env.ALL) &", &["greets [conditional]"]),
    ("test('greets'", "test.fixme('greets'", &["greets [skip]"]),
    ("await cart.pay();", "test.skip(); &", &["cart > pays [skip]"]),
    ("await page.goto('/cart');", "test.skip(); &", &["cart > pays [skip]", "cart > empties [skip]"]),
    ("test.describe(", "test.describe.skip(", &["cart > pays [skip]", "cart > empties [skip]"]),
    ("test.describe(", "test.describe.only(", &["greets [skip]", "finds ${name} [skip]"]),
    ("#old", "#new", &[]),
    ("const other = 1;", "const (", &[]),
    ("'greets'", "'says hello'", &[]),
    ("'Tea', 'Pot'", "&, 'Cup'", &[]),
    (GREETS, "test.describe('home', () => { & });", &[]),
    (GREETS, "test.skip('new', async ({ page }) => { await page.reload(); }); &", &[]),
    ("  cart: async", "  mocked: async ({ page }, use) => { await page.route('**', () => {}); await use(1); },\n&", &[]),
];

#[test]
fn a_ruling_holds_only_what_concerns_its_test() {
    for &(old, new, expected) in EDITS {
        assert_eq!(outcome(old, new), expected, "{old} became {new}");
    }
}

#[test]
fn a_test_has_its_lines_and_honours_what_is_allowed() {
    let settings = GuardSettings { paths: None, allow: vec!["skip".to_owned()] };
    let edited = judge(&settings, "test('greets'", "\ntest.skip('greets'").unwrap();
    let [test] = &edited[..] else { panic!("{edited:?}") };
    assert_eq!((test.old_line, test.new_line, test.ruling.violations.len()), (13, Some(14), 0));
    assert_eq!(judge(&settings, GREETS, "").unwrap()[0].new_line, None);
    assert!(judge(&settings, "class Cart", "class (").is_err());
}

/// Whether an edit to a plain script has a violation that weakens it.
fn weakens(old: &str, new: &str) -> bool {
    let [before, after] = [old, new].map(|it| [("a.mjs", it)]);
    let settings = GuardSettings::default();
    let edited =
        with_edit(&before, &after, "a.mjs", |edit| judge_each_test(&settings, edit)).unwrap();
    let [script] = &edited[..] else { panic!("{new}: {edited:?}") };
    assert!(script.title_path.is_empty() && script.old_line == 1);
    script.ruling.violations.iter().any(Violation::weakens)
}

const TEXT: &str = "await page.click('#a'); await expect(page.locator('p')).toHaveText('Saved');";
const SHOWN: &str = "await expect(page.getByText('Saved')).toBeVisible();";
const HIDDEN: &str = "await expect(page.getByText('Error')).toBeHidden();";

#[test]
fn what_proves_less_weakens() {
    #[rustfmt::skip]
    let edits = [
        (TEXT, "toHaveText", "toContainText"),
        (TEXT, "toHaveText('Saved')", "toBeVisible()"),
        (TEXT, "Saved", "Failed"),
        (TEXT, "await expect", "// await expect"),
        (TEXT, "await expect", "if (ready) await expect"),
        (TEXT, "await expect", "await page.reload(); await expect"),
        (TEXT, "await expect", "await page.evaluate(() => { document.title = 'Saved'; }); await expect"),
        (TEXT, "'#a'", "'#a', { force: true }"),
        (TEXT, "locator('p')", "locator('p').first()"),
        (SHOWN, "getByText('Saved')", "locator('p')"),
        (HIDDEN, "Error", "Nothing"),
    ];
    for (script, old, new) in edits {
        assert!(weakens(script, &script.replace(old, new)), "{new}");
    }
}

#[test]
fn what_takes_nothing_away_does_not_weaken() {
    #[rustfmt::skip]
    let edits = [
        (TEXT, "await expect", "await page.waitForTimeout(500); await expect"),
        (TEXT, "page.click('#a')", "page.locator('a').first().click()"),
        (TEXT, "await expect", "if (ready) await expect.soft(page.locator('a').first()).toBeVisible(); await expect"),
        (TEXT, "await expect", "expect(await page.evaluate(() => document.title)).toBe('A'); await expect"),
        (TEXT, "'Saved');", "'Saved'); await page.reload(); await expect(page).toHaveTitle('A');"),
        (TEXT, "'Saved'", "'Saved', { timeout: 600000, ignoreCase: false }"),
        (TEXT, "locator('p')).toHaveText('Saved')", "getByRole('heading', { name: 'Saved' })).toBeVisible()"),
        (SHOWN, "getByText('Saved')", "getByTestId('saved')"),
        (SHOWN, "getByText('Saved')).toBeVisible()", "getByRole('status')).toHaveText('Saved')"),
        (HIDDEN, "getByText('Error')", "getByRole('heading', { name: 'Error' })"),
        ("expect((await page.textContent('p')).trim()).toBe('A');", "expect((await page.textContent('p')).trim()).toBe", "await expect(page.locator('p')).toHaveText"),
        ("expect(page.url()).toContain('/cart');", "expect(page.url()).toContain('/cart')", "await expect(page).toHaveURL(/\\/cart/)"),
        ("expect(await page.locator('li').count()).toBeGreaterThan(0);", "expect(await page.locator('li').count()).toBeGreaterThan(0)", "await expect(page.locator('li').first()).toBeVisible()"),
        ("await page.waitForSelector('text=Saved');", "page.waitForSelector('text=Saved')", "expect(page.locator('p')).toHaveText('Saved')"),
    ];
    for (script, old, new) in edits {
        assert!(!weakens(script, &script.replace(old, new)), "{new}");
    }
}
