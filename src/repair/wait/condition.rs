//! An action that comes before the page is ready for it. The run that passed shows what the page had by
//! then, and the test waits for that, in place of a sleep if it has one.

use std::collections::HashSet;

use super::{Haste, Race, WaitFix, late_wait::unused_name};
use crate::{
    evidence::{Call, Purpose, Trace, VALUE, is_action},
    matcher::Kind,
    page::{Element, Page},
    repair::{locator, step::Statement},
    text::regex,
};

/// For one action.
const MAX_CONDITIONS: usize = 2;

/// The fixed wait right before `statement`.
pub fn sleep_before<'a>(statement: &Statement<'a>) -> Option<Statement<'a>> {
    let is_sleep = regex!(
        r"^await\s+(?:[\w.]+\.waitForTimeout\(|new Promise\(.*setTimeout|(?:sleep|delay|wait)\(\s*\d)"
    );
    statement.previous().filter(|it| is_sleep.is_match(it.code()))
}

fn actions<'t>(trace: &'t Trace, test: &str) -> Vec<&'t Call> {
    trace.calls.iter().filter(|it| it.test == test && is_action(&it.method)).collect()
}

/// The first action that met another page than it did in the passing run comes first.
pub fn fixes(race: &Race) -> Vec<WaitFix> {
    let failure = &race.case.failure;
    let Some(trace) = &failure.trace else { return Vec::new() };
    let (early, in_time) = (actions(trace, failure.test()), actions(&race.passing, failure.test()));
    let mut fixes = Vec::new();
    for (index, (early, in_time)) in early.iter().zip(&in_time).enumerate().skip(1) {
        let Some(statement) = Statement::for_new_step(&race.case, early) else { continue };
        let page = |trace: &Trace, call| {
            let (root, _) =
                trace.page_with_target(call).or_else(|_| trace.page_before(call)).ok()?;
            Some(Page::new(&root))
        };
        if let Some((unready, ready)) = page(trace, early).zip(page(&race.passing, in_time)) {
            let waits = conditions(&unready, &ready).into_iter();
            fixes
                .extend(waits.filter_map(|it| wait_for(race, &statement, it)).take(MAX_CONDITIONS));
        }
        fixes.extend(wait_for_response(race, &statement, index));
    }
    fixes
}

/// An element, and the matcher that is true of it once the page is ready.
type Condition<'p> = (Element<'p>, &'static str, &'static str);

fn shown(page: &Page) -> impl Iterator<Item = Element<'_>> {
    let is_telling = |it: &Element| {
        !it.own_text().is_empty() || Kind::of(*it).is_control() || it.role() == "progressbar"
    };
    page.elements().filter(|it| !it.is_hidden() && it.tag() != "option").filter(is_telling)
}

/// Best first: a control that gets ready, then what appears, and then what goes away.
fn conditions<'p>(unready: &'p Page, ready: &'p Page) -> Vec<Condition<'p>> {
    let summaries = |page| shown(page).map(Element::summary).collect::<HashSet<_>>();
    let (before, after) = (summaries(unready), summaries(ready));
    let was = |now: Element, fits: fn(Element) -> bool| {
        shown(unready).any(|it| it.summary() == now.summary() && fits(it))
    };
    let is_empty: fn(Element) -> bool = |it| it.attribute(VALUE).is_none_or(str::is_empty);
    let enabled = shown(ready).filter(|&it| !it.is_disabled() && was(it, |it| it.is_disabled()));
    let filled = shown(ready)
        .filter(|&it| Kind::of(it) == Kind::Field && !is_empty(it) && was(it, is_empty));
    let mut appeared: Vec<_> = shown(ready).filter(|it| !before.contains(&it.summary())).collect();
    // Words with no number in them are the same in every run.
    appeared.sort_by_key(|it| {
        (it.text().contains(char::is_numeric), !matches!(it.role(), "status" | "alert" | "heading"))
    });
    let gone = shown(unready).filter(|it| !after.contains(&it.summary()));
    (enabled.map(|it| (it, "toBeEnabled()", "is enabled")))
        .chain(filled.map(|it| (it, "not.toHaveValue('')", "has its value")))
        .chain(appeared.into_iter().take(1).map(|it| (it, "toBeVisible()", "is shown")))
        .chain(gone.map(|it| (it, "toBeHidden()", "is gone")))
        .collect()
}

fn wait_for(
    race: &Race,
    statement: &Statement,
    (element, matcher, state): Condition,
) -> Option<WaitFix> {
    let locator = statement.locator(&locator::for_element(&race.case.failure, element)?)?;
    let has_expect = regex!(r"(?m)^(import|const)\b.*\bexpect\b").is_match(&statement.script.text);
    let line = match matcher {
        _ if has_expect => {
            format!("await expect({locator}).{}", matcher.replace("''", &statement.string("")))
        }
        "toBeVisible()" => format!("await {locator}.waitFor()"),
        "toBeHidden()" => {
            format!("await {locator}.waitFor({{ state: {} }})", statement.string("hidden"))
        }
        _ => return None,
    };
    let sleep = sleep_before(statement);
    let haste = Haste::Unready {
        condition: format!("{} {state}", element.summary()),
        had_sleep: sleep.is_some(),
    };
    WaitFix::of(&[in_place_of(sleep, statement, line)], haste)
}

fn in_place_of<'a>(
    sleep: Option<Statement<'a>>,
    statement: &Statement<'a>,
    line: String,
) -> locator::Edit<'a> {
    match sleep {
        Some(sleep) => sleep.replace(line),
        None => statement.insert_before(&[line]),
    }
}

/// Where the page shows nothing of a request, a sleep can still give way to a wait for its response.
fn wait_for_response(race: &Race, statement: &Statement, index: usize) -> Option<WaitFix> {
    let (failure, sleep) = (&race.case.failure, sleep_before(statement)?);
    let in_time = actions(&race.passing, failure.test());
    let span = in_time[index - 1].start..in_time[index].start;
    let requests = race.passing.requests(failure.test()).filter(|it| span.contains(&it.0));
    let (_, request) = requests.filter(|it| it.1.purpose == Purpose::Data).last()?;
    let path = url::Url::parse(&request.url).ok()?.path().to_owned();
    let trigger = sleep.previous()?;
    let name = unused_name(&statement.script.text, "response");
    let (path_code, method) = (statement.string(&path), statement.string(&request.method));
    let waits = format!(
        "const {name} = {}.waitForResponse((response) => response.url().includes({path_code}) && response.request().method() === {method})",
        statement.page()?
    );
    let condition = format!("{} {path} is answered", request.method);
    let edits = [trigger.insert_before(&[waits]), sleep.replace(format!("await {name}"))];
    WaitFix::of(&edits, Haste::Unready { condition, had_sleep: true })
}
