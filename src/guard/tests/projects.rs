//! The ways in which projects hold their locators, and files that cannot be read.

use super::{EditKind, GuardSettings, Rule, judge_files, judge_project};

const PAGES: &str = "import { expect } from '@playwright/test';
export enum Ids { Save = 'save' }
export const TEXTS = Object.freeze({ open: 'Open', done: 'Done' });
class Base {
  constructor(protected readonly page) {}
  button(name) { return this.page.getByRole('button', { name }); }
}
export class Editor extends Base {
  static MENU = '#menu';
  private readonly field = this.page.getByLabel('Title');
  get save() { return this.page.getByTestId(Ids.Save); }
  row = (id) => this.page.locator(`[data-row=\"${id}\"]`);
  async write(text) { await this.page.click(Editor.MENU); await this.field.fill(text); }
  async expectDone() { await expect(this.page.getByText(TEXTS.done)).toBeVisible(); }
}
export class Viewer extends Base {
  get save() { return this.page.getByText('Download'); }
  async unused() { await expect(this.page).toHaveTitle('Viewer'); }
}
";

const FIXTURES: &str = "import { test as base } from '@playwright/test';
import { Editor } from './pages';
export * from './pages';
export { expect } from '@playwright/test';
export const test = base.extend({ editor: async ({ page }, use) => { await use(new Editor(page)); } });
";

const SPEC: &str = "import { test, expect, TEXTS, Viewer } from './fixtures';
const { close } = require('./legacy.cjs');
let viewer;
test.beforeEach(({ page }) => { viewer = new Viewer(page); });
test('writes', async ({ editor, page }) => {
  await editor.button(TEXTS.open).click();
  await editor.button('Bold').click();
  await editor.write('Notes');
  await editor.row(await page.title()).click();
  await editor.save.click();
  await viewer.save.click();
  await close(page);
  await editor.expectDone();
});
for (const { link, heading } of [{ link: '#help', heading: 'Help' }]) {
  test(`opens ${heading}`, async ({ page }) => {
    await page.click(link);
    await expect(page.locator('h1')).toHaveText(heading);
  });
}
[['#faq', 'Questions']].forEach(([link, heading]) => test(heading, ({ page }) => page.click(link)));
";

const FILES: [(&str, &str); 4] = [
    ("tests/a.spec.ts", SPEC),
    ("tests/fixtures.ts", FIXTURES),
    ("tests/pages.ts", PAGES),
    ("tests/legacy.cjs", "module.exports = { close: (page) => page.click('#close') };"),
];

fn judge_edit(old: &str, new: &str) -> super::Ruling {
    let before = FILES.map(|(path, text)| (path, text.to_owned()));
    let after = FILES.map(|(path, text)| (path, text.replace(old, new)));
    judge_files(&before, &after, "tests/a.spec.ts")
}

#[test]
fn a_locator_may_change_wherever_it_is_written() {
    for (old, path, line) in [
        ("'save'", "tests/pages.ts", 2),
        ("'Open'", "tests/pages.ts", 3),
        ("'#menu'", "tests/pages.ts", 9),
        ("'Title'", "tests/pages.ts", 10),
        ("data-row", "tests/pages.ts", 12),
        ("'Download'", "tests/pages.ts", 17),
        ("'Bold'", "tests/a.spec.ts", 7),
        ("'#help'", "tests/a.spec.ts", 15),
        ("'#faq'", "tests/a.spec.ts", 21),
        ("'#close'", "tests/legacy.cjs", 1),
    ] {
        let ruling = judge_edit(old, if old.starts_with('\'') { "'other'" } else { "data-key" });
        let [edit] = &ruling.edits[..] else { panic!("{old}: {ruling:?}") };
        assert_eq!(
            (ruling.objection(), edit.path.as_str(), edit.line),
            (None, path, line),
            "{old}"
        );
        assert!(matches!(edit.kind, EditKind::ReplaceLocator { moves_check: false, .. }), "{old}");
    }
}

#[test]
fn a_value_may_not_change_wherever_it_is_written() {
    for (old, rule) in [
        ("'Done'", Rule::ExpectedValue),
        ("'Help'", Rule::ExpectedValue),
        ("'Viewer'", Rule::ExpectedValue),
        ("'Notes'", Rule::InputValue),
    ] {
        let ruling = judge_edit(old, "'other'");
        assert_eq!(ruling.violations.first().map(|it| it.rule), Some(rule), "{old}: {ruling:?}");
    }
}

#[test]
fn a_script_that_is_not_utf8_is_refused_with_the_remedy() {
    let [before, after] =
        [&b"// caf\xe9\nawait page.click('#a');"[..], b"// caf\xe9\n"].map(|it| [("a.mjs", it)]);
    let ruling = judge_project(&GuardSettings::default(), &before, &after, "a.mjs");
    let objection = ruling.objection().unwrap();
    assert!(
        objection.contains("`unreadable` rule") && objection.contains("save it as UTF-8"),
        "{objection}"
    );
}

#[test]
fn a_file_of_another_kind_may_change_only_when_it_is_listed() {
    let [before, after] = ["a: 1", "a: 2"].map(|it| [("a.mjs", ""), ("tests/data.yml", it)]);
    let unlisted = GuardSettings { paths: None, allow: vec!["paths".into()] };
    assert_eq!(
        judge_project(&unlisted, &before, &after, "a.mjs").violations[0].rule,
        Rule::Unreadable
    );
    let listed = GuardSettings { paths: Some(vec!["tests".into()]), allow: Vec::new() };
    let ruling = judge_project(&listed, &before, &after, "a.mjs");
    assert!(ruling.violations.is_empty() && ruling.needs_review, "{ruling:?}");
}

#[test]
fn code_that_multiplies_without_end_is_refused() {
    let helpers = (1..40).map(|it| format!("const f{it} = () => [f{0}(), f{0}()];", it - 1));
    let script = format!("const f0 = () => 1; {} f39();", helpers.collect::<String>());
    let [before, after] = [script.clone(), script + " // Edited."].map(|it| [("a.mjs", it)]);
    let judge = || judge_files(&before, &after, "a.mjs");
    let ruling = crate::threads::with_stack(64 << 20, judge).unwrap();
    assert_eq!(ruling.violations[0].rule, Rule::Unreadable);
}

#[test]
fn the_steps_that_a_framework_loads_are_judged_with_the_test() {
    let steps = "import { createBdd } from 'playwright-bdd';
        import { PAY, TOTAL } from '../tests/data';
        const { When } = createBdd();
        When('I pay', async ({ page }) => {
          await page.locator(PAY).click();
          await expect(page.locator('#total')).toHaveText(TOTAL);
        });";
    let project = |data: &str| {
        [("tests/a.spec.js", "import './data';"), ("steps/pay.ts", steps), ("tests/data.ts", data)]
            .map(|(path, text)| (path, text.to_owned()))
    };
    let data = "export const PAY = '#pay-btn'; export const TOTAL = '42';";
    let is_permitted = |old, new| {
        let ruling =
            judge_files(&project(data), &project(&data.replace(old, new)), "tests/a.spec.js");
        ruling.violations.is_empty()
    };
    assert!(is_permitted("#pay-btn", "#pay-button"));
    assert!(!is_permitted("42", "41"));
}
