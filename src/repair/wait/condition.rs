//! A step that comes before the page is ready for it. The run that passed shows what the page had by
//! then, and the test waits for that, in place of a sleep if it has one.

use super::{
    Haste, Race, WaitFix,
    early_step::{EarlyStep, early_steps},
    late_wait::unused_name,
    readiness::{Sign, State, signs},
    sleep::{sleep_among, sleep_before},
};
use crate::{
    evidence::{Call, Purpose, Request, is_action},
    repair::{locator::Edit, step::Statement},
    text::regex,
};

/// For one step.
const MAX_SIGNS: usize = 2;

/// Where a wait is written.
enum Place<'a> {
    InPlaceOf(Statement<'a>),
    Before(Statement<'a>),
}

pub fn fixes(race: &Race) -> Vec<WaitFix> {
    let mut fixes = Vec::new();
    for step in early_steps(race) {
        let places = places_for(race, &step);
        let found = step
            .pages
            .iter()
            .flat_map(|(unready, ready)| signs(&race.case.failure, step.call, unready, ready));
        let waits = found.filter_map(|sign| places.iter().find_map(|place| wait_for(place, &sign)));
        fixes.extend(waits.take(MAX_SIGNS));
        fixes.extend(wait_for_response(race, &step, &places));
    }
    fixes
}

/// The statements through which `call` was made, from the innermost, beside which a step can stand.
fn statements_of<'a>(race: &'a Race, call: &Call) -> Vec<Statement<'a>> {
    let statements = call.stack.iter().filter_map(|it| Statement::anywhere(&race.case.sources, it));
    statements.filter(Statement::has_room_beside).collect()
}

/// Best first. What a page shows depends on the test, so a helper gets the wait only when the step is
/// not its first.
fn places_for<'a>(race: &'a Race, step: &EarlyStep) -> Vec<Place<'a>> {
    let statements = statements_of(race, step.call);
    let sleep =
        statements.iter().find_map(sleep_before).or_else(|| sleep_among(&race.case, &step.earlier));
    let previous = step.earlier.iter().rfind(|it| is_action(&it.method));
    let has_acted = |statement: &Statement| {
        previous.is_some_and(|call| call.stack.iter().any(|it| statement.has(it)))
    };
    let (inside, mut in_front): (Vec<_>, Vec<_>) = statements.into_iter().partition(has_acted);
    in_front.reverse();
    // In a loop, the action before was made by the same statement.
    let before = in_front.into_iter().chain(inside.into_iter().take(1)).map(Place::Before);
    sleep.map(Place::InPlaceOf).into_iter().chain(before).collect()
}

fn wait_for(place: &Place, sign: &Sign) -> Option<WaitFix> {
    let (Place::InPlaceOf(statement) | Place::Before(statement)) = place;
    let locator = statement.locator(&sign.locator)?;
    let has_expect =
        regex!(r"\b(import|const)\s*\{[^}]*\bexpect\b").is_match(&statement.script.text);
    let check = |matcher: &str| has_expect.then(|| format!("await expect({locator}).{matcher}"));
    let wait =
        |state| Some(format!("await {locator}.waitFor({{ state: {} }})", statement.string(state)));
    let line = match &sign.state {
        State::Enabled => check("toBeEnabled()"),
        State::Filled => check(&format!("not.toHaveValue({})", statement.string(""))),
        State::Text(text) => check(&format!("toHaveText({})", statement.string(text))),
        State::Visible => check("toBeVisible()").or_else(|| wait("visible")),
        State::Hidden => check("toBeHidden()").or_else(|| wait("hidden")),
        State::Attached => check("toBeAttached()").or_else(|| wait("attached")),
    }?;
    write(place, line, Vec::new(), sign.clause.clone())
}

fn write<'a>(
    place: &Place<'a>,
    line: String,
    mut edits: Vec<Edit<'a>>,
    condition: String,
) -> Option<WaitFix> {
    edits.push(match place {
        Place::InPlaceOf(sleep) => sleep.replace(line),
        Place::Before(statement) => statement.insert_before(&[line]),
    });
    WaitFix::of(
        &edits,
        Haste::Unready { condition, had_sleep: matches!(place, Place::InPlaceOf(_)) },
    )
}

/// Where the page shows nothing of a request, the test can still wait for its response.
fn wait_for_response(race: &Race, step: &EarlyStep, places: &[Place]) -> Option<WaitFix> {
    let requests = race.passing.requests(race.case.failure.test());
    let sent = || race.case.failure.delays.iter().flat_map(|it| &it.sent);
    let was_late = |request: &Request| {
        sent().any(|it| it.time < it.released && !it.may_be_report && it.may_be(request))
    };
    let is_before = |time| time < step.in_time.start;
    let (time, request) = requests
        .filter(|(time, it)| it.purpose == Purpose::Data && was_late(it) && is_before(*time))
        .last()?;
    let since =
        step.earlier_in_time.iter().filter(|it| is_action(&it.method) && it.start > time).count();
    let trigger = step.earlier.iter().rev().filter(|it| is_action(&it.method)).nth(since)?;
    let triggers: Vec<_> =
        statements_of(race, trigger).into_iter().flat_map(Statement::with_groups).collect();

    places.iter().find_map(|place| {
        let (Place::InPlaceOf(statement) | Place::Before(statement)) = place;
        let trigger = triggers.iter().find(|it| it.is_earlier_in_block_of(statement))?;
        // A part with a number may be an id, which is another in the next run.
        let url = url::Url::parse(&request.url).ok()?;
        let path = url.path().split_inclusive('/').take_while(|it| !it.contains(char::is_numeric)).collect::<String>();
        let name = unused_name(&statement.script.text, "response");
        let waits = format!(
            "const {name} = {}.waitForResponse((response) => response.url().includes({}) && response.request().method() === {})",
            trigger.page().or_else(|| statement.page())?,
            statement.string(&path),
            statement.string(&request.method),
        );
        let condition = format!("{} {path} is answered", request.method);
        write(place, format!("await {name}"), vec![trigger.insert_before(&[waits])], condition)
    })
}
