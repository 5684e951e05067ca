//! Which violations are nothing but a change of the expected words.

use super::judge_files;
use crate::script::WILD;

/// Each violation as `old > new`, with slashes around patterns, or as `-` if it has no wording.
fn wordings(script: &str, old: &str, new: &str) -> Vec<String> {
    let [before, after] = [script.to_owned(), script.replace(old, new)].map(|it| [("a.mjs", it)]);
    let violations = judge_files(&before, &after, "a.mjs").violations;
    let shown = violations.into_iter().map(|violation| match violation.wording {
        Some(it) if it.is_pattern => format!("/{}/ > /{}/", it.old, it.new),
        Some(it) => format!("{} > {}", it.old, it.new).replace(WILD, "*"),
        None => "-".to_owned(),
    });
    shown.collect()
}

#[rustfmt::skip]
const CASES: &[(&str, &str, &str, &[&str])] = &[
    ("await expect(page.locator('h1')).toHaveText('Cart');", "Cart", "Basket", &["Cart > Basket"]),
    ("await expect(page).toHaveTitle(/Cart/i);", "Cart", "Basket", &["/Cart/ > /Basket/"]),
    ("await expect(page).toHaveTitle(/Cart/);", "/Cart/", "/Basket/i", &["-"]),
    ("await expect(page).toHaveTitle('Cart');", "'Cart'", "/Basket/", &["-"]),
    ("await expect(page).toHaveTitle(`${count} items`);", "${count} items", "Items: ${count}", &["* items > Items: *"]),
    ("await expect(page).toHaveTitle(`${count} items`);", "${count} items", "${other} things", &["-"]),
    ("await expect(page.locator('a')).toHaveAttribute('title', 'Cart');", "Cart", "Basket", &["Cart > Basket"]),
    ("await expect(page.locator('a')).toHaveAttribute('title', 'Cart');", "title", "alt", &["-"]),
    ("await expect(page.locator('li')).toHaveText(['A', 'B']);", "'A', 'B'", "'C', 'D'", &["A > C", "B > D"]),
    ("await expect(page.locator('li')).toHaveText(['A', 'B']);", "'A', 'B'", "'C'", &["-"]),
    ("expect(found).toEqual(['A', 1]);", "'A', 1", "'B', 2", &["-", "A > B"]),
    ("await expect(page.locator('p')).toHaveText('A');", "'A'", "'B', { ignoreCase: true }", &["-", "A > B"]),
    ("await expect(page.locator('p')).not.toContainText('Old');", "Old", "New", &["Old > New"]),
    ("if (await page.title() !== 'Shop') throw new Error('No');", "Shop", "Store", &["Shop > Store"]),
    ("await page.click('#a'); await page.waitForURL('**/thanks');", "thanks", "done", &["**/thanks > **/done"]),
    ("await expect(page.getByText('Saved')).toBeVisible();", "Saved", "Stored", &["Saved > Stored"]),
    ("await expect(page.getByText('Saved')).toBeHidden();", "Saved", "Stored", &["Saved > Stored"]),
    ("await expect(page.getByText(`Hi ${user}`)).toBeVisible();", "Hi", "Hello", &["Hi * > Hello *"]),
    ("await expect(page.getByText('Saved', { exact: true })).toBeVisible();", "'Saved', { exact: true }", "'Stored'", &["-"]),
    ("await expect(page.getByRole('heading', { name: 'Saved' })).toBeVisible();", "heading', { name: 'Saved", "link', { name: 'Stored", &["-"]),
    ("await page.waitForSelector('text=Saved');", "Saved", "Stored", &["Saved > Stored"]),
    ("await page.waitForSelector('h1:has-text(\"Saved\")');", "Saved", "Stored", &["Saved > Stored"]),
    ("await page.waitForSelector('h1:has-text(\"Saved\")');", "h1:has-text(\"Saved", "p:has-text(\"Stored", &["-"]),
    ("await expect(main).toMatchAriaSnapshot(`\n- heading \"Cart\" [level=1]\n- text: Cart is empty\n`);", "Cart", "Bag", &["Cart > Bag", "Cart is empty > Bag is empty"]),
    ("await expect(main).toMatchAriaSnapshot(`\n- heading \"Cart\"\n`);", "heading \"Cart", "link \"Bag", &["-"]),
];

#[test]
fn only_other_words_are_a_change_of_wording() {
    for &(script, old, new, expected) in CASES {
        assert_eq!(wordings(script, old, new), expected, "{script} with {new}");
    }
}
