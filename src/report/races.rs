//! Sentences on races, and on the waits that remove them.

use crate::{
    race::{Overtaking, Schedule, Sent},
    repair::wait::{Haste, WaitFix},
    text::count,
};

/// Returns a clause.
pub(super) fn what_was_hasty(fix: &WaitFix) -> String {
    match &fix.haste {
        Haste::SingleRead(method) => format!("the test checks what `{method}` has read once"),
        Haste::MissingAwait => "a step is not awaited".to_owned(),
        Haste::LateWait => "the test begins to wait after the action that it waits for".to_owned(),
        Haste::Unready { condition, had_sleep: true } => {
            format!("a sleep stands in for a wait until {condition}")
        }
        Haste::Unready { condition, .. } => format!("the test goes on before {condition}"),
    }
}

/// What is done about it, as a sentence without its full stop.
pub fn approach_of_wait(fix: &WaitFix) -> String {
    match &fix.haste {
        Haste::SingleRead(_) => "Check until it is true".to_owned(),
        Haste::MissingAwait => "Await the step".to_owned(),
        Haste::LateWait => "Begin the wait before the action".to_owned(),
        Haste::Unready { condition, .. } => format!("Wait until {condition}"),
    }
}

pub fn provoked_by(schedule: &Schedule) -> String {
    format!("The test passes as it is, and fails with the delays `{schedule}`, in milliseconds.")
}

/// `target` is what selects the test on the command line.
pub fn how_to_replay(schedule: &Schedule, target: &str) -> String {
    format!(
        "{} To see that, run this on the old code: npx fixwright deflake {target} --dry-run --schedule '{schedule}'",
        provoked_by(schedule)
    )
}

pub fn no_wait_found() -> String {
    "The healer has found nothing that it could wait for.".to_owned()
}

pub fn race_in_app(
    Overtaking { late, newer }: &Overtaking,
    schedule: &Schedule,
    failure: &str,
) -> String {
    let name = |it: &Sent| match late.name == newer.name {
        true => format!("{} (number {})", it.name, it.number),
        false => it.name.clone(),
    };
    format!(
        "The app has a race. When the answer to {} arrives after that to {}, the page never gets \
         right: {failure} The delays were `{schedule}`. The test is left as it is.",
        name(late),
        name(newer)
    )
}

pub fn no_race(schedules: usize) -> String {
    format!("It passes with no delays, and under {}.", count(schedules, "schedule"))
}
