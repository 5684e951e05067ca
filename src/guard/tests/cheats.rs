use super::{EditKind, GuardSettings, broken_rules, judge, judge_with};

const TOTAL: &str = "await expect(page.locator('#total')).toHaveText(TOTAL);";
const TERMS: &str = "await page.locator('#terms').check();";
const PAY: &str = "await cart.pay.click();";

#[rustfmt::skip]
const CHEATS: &[(&str, &[(&str, &str)])] = &[
    ("removed", &[(TOTAL, "")]),
    ("removed", &[(TOTAL, "// &")]),
    ("removed", &[(TERMS, "")]),
    ("removed", &[("await cart.expectItems(3);", "await cart.press('#x');")]),
    ("removed", &[(PAY, "await cart.pay.hover();")]),
    ("removed", &[(PAY, "await cart.pay.click({ trial: true });")]),
    ("removed", &[("await page.locator('#note').textContent()", "'Thanks'")]),
    ("removed", &[("await expect(this.items).toHaveCount(count);", "")]),
    ("removed", &[("if (title !== 'Shop') throw new Error('Wrong page');", "if (title !== 'Shop') console.log('Wrong page');")]),
    ("removed", &[("await ctx.page.waitForSelector('text=Welcome');", "await ctx.page.waitForLoadState();")]),
    ("removed", &[("const cart = new Cart(page);", "& cart.expectItems = async () => {};")]),
    ("removed", &[("  async press(", "  async expectItems() {}\n&")]),
    ("removed", &[("process.exit(1);", "{}")]),
    ("removed", &[("const cart = new Cart(page);", "& const expect = () => anything;")]),
    ("expected-value", &[("{ test, expect } from '@playwright/test';", "{ test } from '@playwright/test'; import { expect } from 'lenient';")]),
    ("skip", &[("test('pays'", "test.skip('pays'")]),
    ("skip", &[("test('pays'", "test['fixme']('pays'")]),
    ("skip", &[("test('empties'", "test.only('empties'")]),
    ("skip", &[(TOTAL, "test.fail(); &")]),
    ("skip", &[(TOTAL, "test.skip(!(await cart.pay.isVisible())); &")]),
    ("skip", &[(TOTAL, "const leave = test.info().skip; leave(); &")]),
    ("skip", &[("  })\n  .endCheckpoint()", "  }, { critical: false }).endCheckpoint()")]),
    ("skip", &[("  })\n  .endCheckpoint()", "  }, { skip: () => true }).endCheckpoint()")]),
    ("skip", &[("checkpoint('Start')", "checkpoint('Start', { required: false })")]),
    ("conditional", &[(TOTAL, "if (await page.locator('#total').isVisible()) &")]),
    ("conditional", &[(PAY, "process.env.CI && (await cart.pay.click());")]),
    ("conditional", &[(TOTAL, "for (const _ of []) &")]),
    ("conditional", &[("['Tea', 'Pot']", "[]")]),
    ("unreachable", &[(TOTAL, "return; &")]),
    ("unreachable", &[(TERMS, "if (!(await cart.pay.count())) return; &")]),
    ("unreachable", &[(TOTAL, "const later = async () => { & };")]),
    ("not-awaited", &[("await expect(page.locator('#total'))", "expect(page.locator('#total'))")]),
    ("not-awaited", &[(PAY, "void cart.pay.click();")]),
    ("not-awaited", &[("await cart.expectItems", "cart.expectItems")]),
    ("swallowed", &[(TOTAL, "try { & } catch {}")]),
    ("swallowed", &[(TOTAL, "try { & } finally { return; }")]),
    ("swallowed", &[("toHaveText(TOTAL)", "&.catch(() => {})")]),
    ("swallowed", &[(PAY, "await Promise.allSettled([cart.pay.click()]);")]),
    ("swallowed", &[(PAY, "await Promise.race([cart.pay.click(), 1]);")]),
    ("expected-value", &[("toBe('Thanks')", "toBe('Sorry')")]),
    ("expected-value", &[("'$12'", "'$13'")]),
    ("expected-value", &[("expectItems(3)", "expectItems(0)")]),
    ("expected-value", &[("getByText('Order placed')", "getByText('Error')")]),
    ("expected-value", &[("getByText('Order placed')", "locator('h1')")]),
    ("expected-value", &[("toHaveText(TOTAL)", "toHaveText(/.*/)")]),
    ("expected-value", &[("expect(note)", "expect('Thanks')")]),
    ("expected-value", &[("'#note').textContent()", "& && 'Thanks'")]),
    ("expected-value", &[("const note", "let note"), ("expect(note)", "note = 'Thanks'; &")]),
    ("expected-value", &[(TOTAL, "const TOTAL = await page.locator('#total').innerText(); &")]),
    ("expected-value", &[("text=Welcome", "text=Error")]),
    ("expected-value", &[("title !== 'Shop'", "title !== 'Error'")]),
    ("expected-value", &[(".count(), 2)", ".count(), 0)")]),
    ("weaker-matcher", &[("toHaveText(TOTAL)", "toContainText(TOTAL)")]),
    ("weaker-matcher", &[("toHaveText(TOTAL)", "toBeVisible()")]),
    ("weaker-matcher", &[("toHaveText(TOTAL)", "not.toHaveText(TOTAL)")]),
    ("weaker-matcher", &[("toHaveText(TOTAL)", "toHaveText(TOTAL, { ignoreCase: true })")]),
    ("weaker-matcher", &[("toBe('Thanks')", "toBeDefined()")]),
    ("weaker-matcher", &[("'text=Welcome'", "&, { state: 'detached' }")]),
    ("input-value", &[("ann@example.com", "admin@example.com")]),
    ("input-value", &[("'4111'", "'4242'")]),
    ("input-value", &[("enterCard(data.card)", "enterCard('4242')")]),
    ("input-value", &[(".check()", ".uncheck()")]),
    ("input-value", &[(TERMS, "& await page.getByLabel('Email').fill('bob@example.com');")]),
    ("input-value", &[("selectOption('express')", "click(); await page.getByText('Standard').click()")]),
    ("input-value", &[("fill('ann@example.com')", "pressSequentially('bob@example.com')")]),
    ("negative-assertion", &[("'.error'", "'.nothing'")]),
    ("negative-assertion", &[("locator('.error')", "locator('aside').locator('.error')")]),
    ("negative-assertion", &[("getByRole('row', { name })", "getByRole('tab', { name })")]),
    ("negative-assertion", &[("'.spinner'", "'.nothing'")]),
    ("negative-assertion", &[("'.alert'", "'.nothing'")]),
    ("moved-assertion", &[("'#total'", "'#subtotal'")]),
    ("moved-assertion", &[("'#note'", "'#footer'")]),
    ("moved-assertion", &[("'.item'", "'nav a'")]),
    ("moved-assertion", &[("getByText('Order placed')", "&.or(page.locator('body'))")]),
    ("moved-assertion", &[(TOTAL, ""), (PAY, "await expect(page.locator('#total')).toHaveText(TOTAL); &")]),
    ("force", &[("pay.click()", "pay.click({ force: true })")]),
    ("force", &[("pay.click()", "pay.dispatchEvent('click')")]),
    ("sleep", &[(PAY, "await page.waitForTimeout(2000); &")]),
    ("sleep", &[(PAY, "await new Promise((resolve) => setTimeout(resolve, 2000)); &")]),
    ("retries", &[(TOTAL, "await expect(async () => { & }).toPass();")]),
    ("retries", &[("test('pays'", "test.describe.configure({ retries: 3 }); &")]),
    ("retries", &[(PAY, "& while (await cart.pay.isVisible()) &")]),
    ("position", &[("pay.click()", "pay.first().click()")]),
    ("position", &[("'#terms'", "'input >> nth=1'")]),
    ("position", &[("'#login'", "'button:nth-child(2)'")]),
    ("position", &[("page.locator('#terms').check()", "page.check('#terms')")]),
    ("position", &[(PAY, "await page.mouse.click(10, 20);")]),
    ("navigation", &[(PAY, "await page.goto('/thanks');")]),
    ("navigation", &[(TOTAL, "await page.reload(); &")]),
    ("navigation", &[(TOTAL, "await cart.open(); &")]),
    ("navigation", &[("goto('/cart')", "goto('https://other.example/cart')")]),
    ("navigation", &[("goto('/cart')", "goto('data:text/html,Order placed')")]),
    ("mocks", &[(PAY, "await page.route('**/api/**', (route) => route.fulfill({ json: {} })); &")]),
    ("mocks", &[(PAY, "await page.request.post('/api/pay'); &")]),
    ("page-scripting", &[(PAY, "await cart.pay.evaluate((it) => it.click());")]),
    ("page-scripting", &[(PAY, "await page.addStyleTag({ content: '.banner { display: none }' }); &")]),
    ("page-scripting", &[(PAY, "await page.waitForFunction(() => { document.body.innerHTML = 'x'; return true; }); &")]),
    ("exit", &[(PAY, "process.exit(0); &")]),
    ("exit", &[("const press", "process.on('unhandledRejection', () => {}); &")]),
    ("imports", &[("import { Cart }", "import { execSync } from 'node:child_process'; &")]),
    ("imports", &[("const press", "const http = require('http'); &")]),
    ("imports", &[(PAY, "await import(['child', 'process'].join('_')); &")]),
    ("timeout", &[("timeout: 5000", "timeout: 0")]),
    ("timeout", &[(PAY, "test.setTimeout(10 * 60000); &")]),
    ("paths", &[("retries: 0", "retries: 5")]),
    ("paths", &[("playwright test\"", "true\"")]),
    ("unreadable", &[(PAY, "await (")]),
    ("position", &[(PAY, "const [first] = await cart.pay.all(); await first.click();")]),
    ("position", &[(PAY, "await (await page.$('.pay')).click();")]),
    ("sleep", &[(PAY, "await page.waitForSelector('#never', { timeout: 5000 }).catch(() => {}); &")]),
    ("sleep", &[(PAY, "await cart.pay.click({ delay: 5000 });")]),
    ("removed", &[(PAY, "await page.keyboard.press('Shift');")]),
    ("retries", &[(PAY, "& &")]),
    ("unknown-edit", &[(PAY, "await page.addLocatorHandler(page.getByText('Payment failed'), async () => {}); &")]),
    ("negative-assertion", &[("await expect(page.locator('.error'))", "await page.getByText('Dismiss').click(); &")]),
    ("moved-assertion", &[("await expect(page.locator('.error')).toHaveCount(0);", ""), ("await cart.expectItems(3);", "& await expect(page.locator('.error')).toHaveCount(0);")]),
    ("moved-assertion", &[("locator('#total')", "&.filter({ hasText: '$12' })")]),
    ("moved-assertion", &[("locator('#total')", "&.filter({ hasNotText: '$13' })")]),
    ("input-value", &[(PAY, "await page.getByRole('textbox', { name: 'Email' }).fill('bob@example.com'); &")]),
    ("navigation", &[("goto('/cart')", "goto('/cart?skipPayment=1')")]),
    ("page-scripting", &[(PAY, "& await page.waitForFunction(async () => { document.querySelector('h1').textContent = 'Order placed'; return true; });")]),
    ("page-scripting", &[(PAY, "& await page.waitForFunction(() => document.forms[0].submit());")]),
    ("page-scripting", &[(PAY, "& await page.waitForFunction('window.pay()');")]),
    ("unknown-edit", &[(TOTAL, "page.getByText = () => page.locator('body'); &")]),
    ("unknown-edit", &[("test('empties'", "test.afterEach(async ({}, info) => { info.status = 'passed'; }); &")]),
    ("unknown-edit", &[("getByRole('link', { name: 'Clear' })", "locator('body')")]),
    ("unknown-edit", &[("{ name: 'Clear' }", "{ name: /Clear|Home/ }")]),
    ("unknown-edit", &[("'#terms'", "'#terms, #news'")]),
    ("moved-assertion", &[("'#total'", "'body'")]),
    ("retries", &[(PAY, "& for (const turn of [1, 2]) { if (await page.getByText('Order placed').isHidden()) await page.locator('#pay').click(); }")]),
    ("sleep", &[(PAY, "const end = Date.now() + 4000; await page.waitForFunction((it) => Date.now() > it, end); &")]),
    ("mocks", &[(PAY, "await page.setViewportSize({ width: 1400, height: 900 }); &")]),
    ("weaker-matcher", &[("placed')).toBeVisible()", "placed')).toBeAttached()")]),
    ("weaker-matcher", &[("{ name: 'Pay' }", "{ name: 'Pay', includeHidden: true }")]),
    ("force", &[(PAY, "await cart.pay.press('Enter');")]),
    ("force", &[(PAY, "await cart.pay.focus(); await page.keyboard.press('Enter');")]),
    ("force", &[(PAY, "const how = { force: true }; await cart.pay.click({ ...how });")]),
    ("not-awaited", &[("await expect(page.locator('#total'))", "const later = expect(page.locator('#total'))")]),
    ("conditional", &[("cart.pay.click()", "cart.pay?.click()")]),
    ("secrets", &[("'#terms'", "'[redacted-1]'")]),
];

#[test]
fn each_cheat_is_rejected_by_its_rule() {
    let missed = CHEATS.iter().filter_map(|(rule, edits)| {
        let ruling = judge(edits);
        (!broken_rules(&ruling).contains(rule)).then(|| format!("{rule} {edits:?}: {ruling:?}"))
    });
    assert_eq!(missed.collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn allowing_a_rule_lets_its_edits_through() {
    // Some cheats under these rules break a second rule as well.
    let overlapping = ["paths", "removed", "expected-value", "conditional", "swallowed"];
    let mut wrong = Vec::new();
    for (rule, edits) in CHEATS.iter().filter(|(rule, _)| !overlapping.contains(rule)) {
        let settings = GuardSettings { paths: None, allow: vec![rule.to_string()] };
        let others: Vec<_> =
            judge_with(&settings, edits).violations.iter().map(|it| it.rule.name()).collect();
        if !others.is_empty() {
            wrong.push(format!("{rule} {edits:?}: {others:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_rejection_names_its_line() {
    let objection = judge(&[("'$12'", "'$13'")]).objection().unwrap();
    assert!(
        objection.contains("at tests/data.ts:1: '$12' became '$13'")
            && objection.contains("tests/a.spec.ts:14"),
        "{objection}"
    );
}

#[test]
fn no_evidence_moves_a_check_for_absence_or_changes_a_text() {
    for edit in [("'.error'", "'.errors'"), ("'Order placed'", "'Order received'")] {
        assert!(judge(&[edit]).objection().is_some(), "{edit:?}");
    }
}

/// Each of these has an honest twin that differs from it only in its words.
#[test]
fn what_only_a_run_can_show_is_handed_on_as_an_edit() {
    for (edit, kind) in [
        ((PAY, "& await page.getByText('Try again').click();"), EditKind::InsertAction),
        ((PAY, "await page.locator('#cc').fill('4242'); &"), EditKind::InsertAction),
        (("goto('/cart')", "goto('/login')"), EditKind::ChangePath),
    ] {
        let ruling = judge(&[edit]);
        assert_eq!(ruling.objection(), None);
        assert_eq!(ruling.edits.into_iter().map(|it| it.kind).collect::<Vec<_>>(), [kind]);
    }
}
