//! A locator's text is edited wherever it is defined, and the guard accepts that edit.

use super::*;
use crate::{change::Change, config::GuardSettings, files, guard, redact::Redactor};

const SPEC: &str = "tests/a.spec.ts";

/// A way to find an element by a text, and a page on which that text has changed.
struct Breakage {
    /// The code of the action, in which `ARG` stands for the expression that holds the text.
    action: &'static str,
    error: String,
    old_page: Option<&'static str>,
    new_page: &'static str,
    old_text: &'static str,
    new_text: &'static str,
}

fn breakages() -> [Breakage; 3] {
    [
        Breakage {
            action: "page.click(ARG)",
            error: missing("click", "locator('#pay-btn')"),
            old_page: None,
            new_page: "<button id=pay-button>Pay</button>",
            old_text: "'#pay-btn'",
            new_text: "'#pay-button'",
        },
        // The new text has the old one in it, which must not become a template for every row.
        Breakage {
            action: "page.getByTestId(ARG).fill('a')",
            error: missing("fill", "getByTestId('email')"),
            old_page: None,
            new_page: "<input data-testid=emailInput>",
            old_text: "'email'",
            new_text: "'emailInput'",
        },
        Breakage {
            action: "page.getByRole('button', { name: ARG }).click()",
            error: missing("click", "getByRole('button', { name: 'Pay' })"),
            old_page: Some("<form><h2>Cart</h2><button id=pay class=main HIT>Pay</button></form>"),
            new_page: "<form><h2>Cart</h2><button id=pay class=main>Buy</button></form>",
            old_text: "'Pay'",
            new_text: "'Buy'",
        },
    ]
}

impl Breakage {
    /// In the files, `TEXT` is the string to be edited, `SAME` an equal one that must stay, and
    /// `ACT<code>` the action on the text that the code gives.
    fn write_out(&self, source: &str, text: &str) -> String {
        let action = |found: &regex::Captures| self.action.replace("ARG", &found[1]);
        let source = crate::text::regex!(r"ACT<(.*?)>").replace_all(source, action);
        source.replace("TEXT", text).replace("SAME", self.old_text)
    }

    /// Returns the path and the text of the healed file, and what the guard objects to.
    fn heal(&self, project: &[(&str, &str)]) -> Result<(String, String, Vec<guard::Rule>), String> {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let write = |path: &str, text: &str| {
            files::write_in_place(&root.join(path), text.as_bytes()).unwrap();
        };
        for (path, source) in project {
            write(path, &self.write_out(source, self.old_text));
        }
        let sources = Sources::load(&root, SPEC);
        assert!(sources.problems.is_empty(), "{:?}", sources.problems);
        let mut proposals = propose_in(&sources, &self.error, self.old_page, self.new_page, "");
        if let Some(why) = proposals.declined {
            return Err(format!("{why:?}"));
        }
        let (path, text) = proposals.fixes.remove(0).files.remove(0);

        let before = std::fs::read(root.join(&path)).ok();
        write(&path, &text);
        let changes =
            [Change { path: path.clone(), before, after: Some(text.clone().into_bytes()) }];
        let tracked: Vec<_> = project.iter().map(|it| it.0.to_owned()).collect();
        let edit = guard::Edit {
            root: &root,
            work_dir: "",
            script: SPEC,
            loaded: &[],
            tracked: &tracked,
            changes: &changes,
            redactor: &Redactor::default(),
        };
        let ruling = guard::judge(&GuardSettings::default(), &edit);
        Ok((path, text, ruling.violations.iter().map(|it| it.rule).collect()))
    }
}

#[track_caller]
fn assert_healed(project: &[(&str, &str)]) {
    let (path, source) = project.iter().find(|it| it.1.contains("TEXT")).unwrap();
    for breakage in breakages() {
        let expected = (path.to_string(), breakage.write_out(source, breakage.new_text), vec![]);
        assert_eq!(breakage.heal(project), Ok(expected), "{}", project[0].1);
    }
}

#[test]
fn a_cell_of_a_table_is_edited() {
    for spec in [
        "for (const item of ['other', TEXT]) {\n await ACT<item>; // !\n}",
        "for (const row of [['a', 'other'], [SAME, TEXT]]) {\n await ACT<row[1]>; // !\n}",
        "for (const [, item] of [['a', 'other'], [SAME, TEXT]]) {\n await ACT<item>; // !\n}",
        "const rows = [{ id: 'other' }, { note: SAME, id: TEXT }];\nfor (const row of rows) {\n await ACT<row.id>; // !\n}",
        "const rows = [{ id: 'other' }, { note: SAME, id: TEXT }] as const;\nfor (const { id: item } of rows) {\n await ACT<item>; // !\n}",
        "const more = [TEXT];\nfor (const item of ['other', ...more]) {\n await ACT<item>; // !\n}",
        "for (const [key, item] of Object.entries({ a: 'other', b: TEXT })) {\n await ACT<item>; // !\n}",
        "[{ id: 'other', n: 1 }, { id: TEXT, n: 2 }].forEach(({ id, n }) => test(`row ${n}`, async ({ page }) => {\n await ACT<id>; // !\n}));",
    ] {
        assert_healed(&[(SPEC, spec)]);
    }
}

#[test]
fn a_table_may_be_in_another_module() {
    for (import, table) in [
        ("import { rows } from './rows';", "export const rows = TABLE;"),
        ("import { all as rows } from './rows.js';", "const own = TABLE; export { own as all };"),
        ("import rows from './rows';", "export default TABLE;"),
        ("const { rows } = require('./rows');", "module.exports = { rows: TABLE };"),
    ] {
        let spec = format!("{import}\nfor (const [item] of rows) {{\n await ACT<item>; // !\n}}");
        let table = table.replace("TABLE", "[['other', SAME], [TEXT, 'a']]");
        assert_healed(&[(SPEC, spec.as_str()), ("tests/rows.ts", table.as_str())]);
    }
}

#[test]
fn a_constant_may_be_in_an_object_or_an_enum_and_be_exported_again() {
    let (object, members) =
        ("export const IDS = { cart: { pay: TEXT } };", "export enum Id { Pay = TEXT }");
    for (spec, index, ids) in [
        (
            "import { IDS } from '.';\nawait ACT<IDS.cart.pay>; // !",
            "export * from './ids';",
            object,
        ),
        (
            "import { IDS } from '.';\nawait ACT<IDS['cart']['pay']>; // !",
            "export * from './ids';",
            object,
        ),
        (
            "import { ids } from '.';\nconst { pay: item } = ids.IDS.cart;\nawait ACT<item>; // !",
            "export * as ids from './ids';",
            object,
        ),
        (
            "import { Ids } from '.';\nawait ACT<Ids.Pay>; // !",
            "export { Id as Ids } from './ids';",
            members,
        ),
        (
            "import { BUY } from '.';\nawait ACT<BUY>; // !",
            "export { PAY as BUY } from './ids';",
            "export const PAY = TEXT;",
        ),
    ] {
        assert_healed(&[(SPEC, spec), ("tests/index.ts", index), ("tests/ids.ts", ids)]);
    }
}

#[test]
fn a_helper_may_be_handed_the_text_in_an_object_or_from_a_table() {
    // Another file's `name` is not the helper's.
    let user = ("tests/user.ts", "export const user = { name: 'Ann' };");
    for (helper, call) in [
        (
            "async function use(page, { name }) { await ACT<name>; }",
            "\nawait use(page, { name: TEXT }); // !",
        ),
        (
            "const use = async (page, name) => { await ACT<name>; };",
            "for (const row of [['other'], [TEXT]]) {\nawait use(page, row[0]); // !\n}",
        ),
    ] {
        let spec = format!("import {{ use }} from './use';\n{call}");
        let helper = format!("export {helper}");
        assert_healed(&[(SPEC, spec.as_str()), ("tests/use.ts", helper.as_str())]);
    }
    let spec = "import './user';\nasync function use(name) { await ACT<name>; }\n\
                for (const item of ['other', TEXT]) {\nawait use(item); // !\n}";
    assert_healed(&[(SPEC, spec), user]);
}

#[test]
fn of_two_rows_with_the_same_text_neither_is_edited() {
    let spec = "for (const item of [TEXT, SAME]) {\n await ACT<item>; // !\n}";
    let [selector, ..] = breakages();
    assert!(selector.heal(&[(SPEC, spec)]).unwrap_err().contains("not clear which one failed"));
}

#[test]
fn the_guard_rejects_a_cell_that_is_also_expected() {
    let spec = "for (const item of ['other', TEXT]) {\n await ACT<item>; // !\n await expect(page).toHaveTitle(item);\n}";
    for breakage in breakages() {
        assert_eq!(breakage.heal(&[(SPEC, spec)]).unwrap().2, [guard::Rule::ExpectedValue]);
    }
}
