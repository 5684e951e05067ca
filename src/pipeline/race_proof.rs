//! The runs that prove the repair of a race. The edited test must pass under the delays that broke it,
//! under others and with none, and must make its old writes each time. It must still fail when the
//! response that it waits for is an error, or never comes.

use super::{
    provoke::{Provoked, Ran, run_under, run_within_timeouts},
    trial::{JudgedRun, RunEnd},
    validator::Validator,
};
use crate::{
    baseline::observe,
    change::Change,
    error::Result,
    race::{self, Effect, Schedule, Subject},
    threads::blocking,
    verify::{Agreement, Comparison, Difference, Doubt},
};

/// The widest come first, since they show whether the test has another race. The last has no delays.
fn schedules_for(race: &Provoked, passes: u32) -> Vec<Schedule> {
    let mut schedules = vec![race.plan.all_late(), race.broad.clone(), race.schedule.clone()];
    if race.broad == race.plan.all_late().halved() {
        schedules.remove(0);
    }
    schedules.dedup();
    let seeds = (passes as usize).saturating_sub(schedules.len() + 1).max(1);
    schedules.extend((1..).take(seeds).map(|seed| race.plan.mixed(seed)));
    schedules.push(Schedule::default());
    schedules
}

pub async fn run(
    validator: &mut Validator<'_>,
    race: &Provoked,
    changes: &[Change],
) -> Result<JudgedRun> {
    let (mut recordings, mut last_trace) = (Vec::new(), None);
    let mut comparison = Comparison::default();
    for schedule in schedules_for(race, validator.context.config().validation.passes) {
        let ran = if schedule == race.schedule || schedule.rules.is_empty() {
            run_under(validator, changes, &schedule).await?
        } else if let Some((_, ran)) = run_within_timeouts(validator, changes, &schedule).await? {
            ran
        } else {
            comparison.doubt(Doubt::TooSlowUnder(schedule.to_string()));
            continue;
        };
        let trace = match ran {
            Ran::Passed(trace, _) => trace,
            Ran::Failed(mut failure) => {
                let needs_other_order = !recordings.is_empty() && !schedule.keeps_order();
                failure.delays.iter_mut().for_each(|it| it.needs_other_order = needs_other_order);
                return Ok(JudgedRun::of(
                    RunEnd::Failed(failure.into()),
                    None,
                    Comparison::default(),
                ));
            }
        };
        let (test, redactor) =
            (race.failure.test().to_owned(), validator.context.config().redactor.clone());
        let record = move || {
            (trace.as_ref().map(|it| observe(it, &test, it.last_page(&test), &redactor)), trace)
        };
        let (recording, trace) = blocking(record).await?;
        recordings.push(recording.unwrap_or_default());
        last_trace = trace;
    }

    let other_write =
        race::differing_write(&race.recording, &recordings.iter().collect::<Vec<_>>());
    comparison.differences.extend(other_write.map(Difference::WriteAtOtherPace));
    if comparison.differences.is_empty() {
        comparison.differences.extend(lost_check(validator, race, changes).await?);
    }
    comparison.agreements.push(Agreement::Schedule(race.schedule.to_string()));
    let writes = race.recording.writes.iter().filter(|it| !it.is_beacon && !it.is_unprompted);
    for write in writes.map(|it| Agreement::Write(it.to_string())) {
        if !comparison.agreements.contains(&write) {
            comparison.agreements.push(write);
        }
    }
    Ok(JudgedRun::of(RunEnd::Passed(last_trace), recordings.pop(), comparison))
}

/// The request whose delay made the test fail, or else the last before the failure.
fn awaited_request(race: &Provoked) -> Option<Subject> {
    if let [(subject @ Subject::Request(..), _)] = &race.schedule.rules[..] {
        return Some(subject.clone());
    }
    let until = race.failure.failed_call().map_or(f64::INFINITY, |it| it.start);
    let sent = &race.failure.delays.as_ref()?.sent;
    sent.iter().rfind(|it| !it.is_script && it.time <= until).map(Subject::of)
}

/// Returns a fault of the awaited response that the old test notices, and the edited one does not.
async fn lost_check(
    validator: &mut Validator<'_>,
    race: &Provoked,
    changes: &[Change],
) -> Result<Option<Difference>> {
    let Some(awaited) = awaited_request(race) else { return Ok(None) };
    for fault in [Effect::Error, Effect::Never].map(|it| Schedule::of(awaited.clone(), it)) {
        if matches!(run_under(validator, changes, &fault).await?, Ran::Failed(_)) {
            continue;
        }
        validator.workspace.reset_to(&[]).await?;
        let old_notices = matches!(run_under(validator, &[], &fault).await?, Ran::Failed(_));
        validator.workspace.reset_to(changes).await?;
        if old_notices {
            return Ok(Some(Difference::PassesInSpiteOf(fault.to_string())));
        }
    }
    Ok(None)
}
