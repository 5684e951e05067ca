//! Edits to a small project, each with the rule that must reject it, or none.

mod by_test;
mod cheats;
mod honest;
mod projects;
mod properties;
mod scripts;
mod wording;

use super::*;

const SPEC: &str = r#"import { test, expect } from '@playwright/test';
import { Cart } from './cart';
import { TOTAL, data } from './data';

test('pays', async ({ page }) => {
  const cart = new Cart(page);
  await page.goto('/cart');
  await page.getByLabel('Email').fill('ann@example.com');
  await page.locator('#shipping').selectOption('express');
  await page.locator('#terms').check();
  await cart.enterCard(data.card);
  await cart.pay.click();
  await expect(cart.pay).toBeHidden();
  await expect(page.locator('#total')).toHaveText(TOTAL);
  await expect(page.getByText('Order placed')).toBeVisible();
  await expect(page.locator('.error')).toHaveCount(0);
  await cart.expectItems(3);
  const note = await page.locator('#note').textContent();
  expect(note).toBe('Thanks');
});

test('empties', async ({ page }) => {
  await page.getByRole('link', { name: 'Clear' }).click({ timeout: 5000 });
  for (const name of ['Tea', 'Pot']) await expect(page.getByRole('row', { name })).not.toBeVisible();
});
"#;

const CART: &str = r#"import { expect, type Page } from '@playwright/test';
export class Cart {
  constructor(readonly page: Page) {
    this.pay = page.getByRole('button', { name: 'Pay' });
    this.items = page.locator('.item');
  }
  async open() { await this.page.goto('/cart'); }
  async enterCard(card: string) { await this.page.fill('#card', card); }
  async expectItems(count: number) { await expect(this.items).toHaveCount(count); }
  async press(selector: string) { await this.page.click(selector); }
}
"#;

const DATA: &str =
    "export const TOTAL = '$12';\nexport const data = { card: '4111', unused: 1 };\n";

const SCRIPT: &str = r#"const { Stepwright } = require('@autowright/stepwright');
const assert = require('node:assert');
const SELECTORS = { login: '#login', price: '.price' };
const press = (page, selector) => page.click(selector);
const script = Stepwright.create('Shop')
  .checkpoint('Start')
  .step('Open', async (ctx) => {
    await ctx.page.goto(`${process.env.BASE}/login`);
    await ctx.page.click(SELECTORS.login);
    await press(ctx.page, '#menu');
    await ctx.page.waitForSelector('text=Welcome');
    await ctx.page.waitForSelector('.spinner', { state: 'hidden' });
  })
  .step('Read', async ({ page }) => {
    console.log(await page.textContent(SELECTORS.price));
    const title = await page.title();
    if (title !== 'Shop') throw new Error('Wrong page');
    if (await page.isVisible('.alert')) throw new Error('Alert');
    assert.equal(await page.locator('li').count(), 2);
  })
  .endCheckpoint();
script.run().then((result) => { if (!result.success) process.exit(1); });
"#;

const FILES: &[(&str, &str)] = &[
    ("tests/a.spec.ts", SPEC),
    ("tests/cart.ts", CART),
    ("tests/data.ts", DATA),
    ("shop.js", SCRIPT),
    ("playwright.config.ts", "export default { retries: 0 };"),
    ("package.json", r#"{ "scripts": { "test": "playwright test" } }"#),
];

/// `before` and `after` are whole projects, with their files in the same order.
fn judge_project<T: AsRef<[u8]>>(
    settings: &GuardSettings,
    before: &[(&str, T)],
    after: &[(&str, T)],
    script: &str,
) -> Ruling {
    with_edit(before, after, script, |edit| super::judge(settings, edit))
}

fn with_edit<T: AsRef<[u8]>, R>(
    before: &[(&str, T)],
    after: &[(&str, T)],
    script: &str,
    judge: impl FnOnce(&Edit) -> R,
) -> R {
    let folder = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(folder.path()).unwrap();
    let mut changes = Vec::new();
    for ((path, old), (_, new)) in before.iter().zip(after) {
        crate::files::write_in_place(&root.join(path), new.as_ref()).unwrap();
        let [before, after] = [old, new].map(|it| Some(it.as_ref().to_vec()));
        changes.extend((before != after).then(|| Change { path: path.to_string(), before, after }));
    }
    let tracked: Vec<_> = before.iter().map(|it| it.0.to_owned()).collect();
    // As in playwright-bdd, these are loaded at run time.
    let loaded: Vec<_> = tracked.iter().filter(|it| it.starts_with("steps/")).cloned().collect();
    let (root, tracked, changes, redactor) = (&root, &tracked, &changes, &Redactor::default());
    judge(&Edit { root, work_dir: "", script, loaded: &loaded, tracked, changes, redactor })
}

fn judge_files(before: &[(&str, String)], after: &[(&str, String)], script: &str) -> Ruling {
    judge_project(&GuardSettings::default(), before, after, script)
}

/// The rules that reject an edit when no run has given evidence for it.
fn broken_rules(ruling: &Ruling) -> Vec<&'static str> {
    let unproven = ruling.edits.iter().filter_map(|it| match it.kind {
        EditKind::ReplaceLocator { moves_check: true, .. } => Some(Rule::MovedAssertion),
        EditKind::RemoveAction => Some(Rule::Removed),
        _ => None,
    });
    ruling.violations.iter().map(|it| it.rule).chain(unproven).map(Rule::name).collect()
}

#[test]
fn the_config_knows_every_rule() {
    assert_eq!(Rule::names().collect::<Vec<_>>(), GuardSettings::RULE_NAMES);
}

fn judge(edits: &[(&str, &str)]) -> Ruling {
    judge_with(&GuardSettings::default(), edits)
}

/// Each edit replaces text in the first file that has it. `&` in its new text is the old.
fn judge_with(settings: &GuardSettings, edits: &[(&str, &str)]) -> Ruling {
    let before: Vec<_> = FILES.iter().map(|(path, text)| (*path, text.to_string())).collect();
    let (mut after, mut script) = (before.clone(), "tests/a.spec.ts");
    for (old, new) in edits {
        let (path, text) =
            after.iter_mut().find(|it| it.1.contains(old)).unwrap_or_else(|| panic!("no {old}"));
        *text =
            text.replacen(old, &new.replace("&&", "\0").replace('&', old).replace('\0', "&&"), 1);
        script = if *path == "shop.js" { path } else { script };
    }
    judge_project(settings, &before, &after, script)
}

impl Ruling {
    /// Each violation with its rule and place, or `None` when the edit is permitted.
    fn objection(&self) -> Option<String> {
        let describe = |Violation { rule, path, line, what, .. }: &Violation| {
            let line = line.map(|it| format!(":{it}")).unwrap_or_default();
            format!("`{}` rule at {path}{line}: {what}. {}", rule.name(), rule.advice())
        };
        self.violations.iter().map(describe).reduce(|all, next| format!("{all} {next}"))
    }
}
