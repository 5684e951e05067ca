//! Sentences on races, and on the waits that remove them.

use super::list;
use crate::{
    evidence::{Evidence, Sent},
    race::{Effect, Overtaking, Schedule, Subject},
    repair::wait::{Haste, WaitFix},
    text::count,
    types::FailureCase,
};

/// A race as a pull request shows it.
pub struct Replay {
    /// A sentence.
    pub what_is_late: String,
    pub command: String,
}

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

/// Returns a clause.
fn what_is_late((subject, effect): &(Subject, Effect)) -> String {
    let Effect::Amount(amount) = effect else {
        return format!("`{}` is in force", Schedule::of(subject.clone(), *effect));
    };
    match subject {
        Subject::Data => format!("all data is {amount} ms late"),
        Subject::Mixed(_) => format!("data is up to {amount} ms late"),
        Subject::Reversed => "responses arrive in reverse order".to_owned(),
        Subject::Scripts => format!("scripts are {amount} ms late"),
        Subject::Request(name, None | Some(1)) => format!("{name} is {amount} ms late"),
        Subject::Request(name, Some(number)) => {
            format!("{name} (number {number}) is {amount} ms late")
        }
        Subject::Cpu => format!("the page is {amount} times as slow"),
        Subject::Test => format!("the test stalls for {amount} ms after each action"),
    }
}

pub fn provoked_by(schedule: &Schedule) -> String {
    if schedule.rules.is_empty() {
        return "The test fails with no delays, at a wait that begins after its action.".to_owned();
    }
    let clauses: Vec<_> = schedule.rules.iter().map(what_is_late).collect();
    format!("The test has a race, which it loses when {}.", list(&clauses))
}

/// What a run is called in the progress and in a pull request. `code` says which code it has.
pub fn run_with_delays(code: &str, schedule: &Schedule) -> String {
    if schedule.rules.is_empty() { code.to_owned() } else { format!("{code}, under {schedule}") }
}

/// `path` is the script, as the command line takes it.
pub fn replay(schedule: &Schedule, case: &FailureCase, path: &str) -> Replay {
    let test = case.script.test.as_ref();
    let title = test.and_then(|it| it.title_path.last()).map(|it| regex::escape(it));
    let project = test.and_then(|it| it.project.clone()).filter(|it| !it.is_empty());
    let options = [
        ("--grep", title),
        ("--project", project),
        ("--schedule", Some(schedule.to_string()).filter(|it| !it.is_empty())),
    ];
    let mut words = ["npx", "fixwright", "deflake", path, "--dry-run"].map(str::to_owned).to_vec();
    words.extend(
        options.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?])).flatten(),
    );
    Replay { what_is_late: provoked_by(schedule), command: shell_words::join(words) }
}

pub fn no_wait_found() -> String {
    "The healer has found nothing that it could wait for.".to_owned()
}

pub fn race_in_app(Overtaking { late, newer }: &Overtaking, failure: &Evidence) -> String {
    let name = |it: &Sent| match late.name == newer.name {
        true => format!("{} (number {})", it.name, it.number),
        false => it.name.clone(),
    };
    let schedule = failure.delays.as_ref().map_or("", |it| &it.schedule);
    format!(
        "The app has a race. When {} is answered after {}, the page stays wrong: {}. The schedule was \
         `{schedule}`. A wait would only hide that, so the test is left as it is.",
        name(late),
        name(newer),
        failure.failure.headline.trim_end_matches('.'),
    )
}

pub fn no_race(schedules: usize) -> String {
    match schedules {
        0 => "No delay could be tried within its timeouts and `validation.maxRuns`.".to_owned(),
        _ => format!("It also passes under {} of delays.", count(schedules, "schedule")),
    }
}

pub fn delays_need_chromium() -> String {
    "No delays were tried, since they need Chromium.".to_owned()
}

pub fn no_trace_to_plan_by() -> String {
    "No delays were tried, since its run left no trace.".to_owned()
}

pub fn fails_without_delays(failure: &str) -> String {
    format!("{failure} That needs no delay, so it is a case for `fixwright fix`.")
}

/// For the agent.
pub fn permitted_waits() -> String {
    "You may only make the test wait: add a missing `await`, put a retrying assertion in place of a single \
     read, move a wait before its trigger, or wait for a condition, also in place of a sleep. Add no \
     sleep, no retry and no `networkidle`, and raise no timeout. If the page stays wrong however long \
     the test waits, the application is at fault."
        .to_owned()
}
