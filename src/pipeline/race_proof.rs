//! The runs that prove the repair of a race. The edited test must pass under the delays that broke it,
//! under others and with none, and must make its old writes each time. It must still fail when the
//! response that it waits for is an error, or never comes.

use std::{collections::VecDeque, sync::Arc};

use super::{
    provoke::{Provoked, Ran, run_under, run_within_timeouts},
    trial::{JudgedRun, RunEnd},
    validator::Validator,
};
use crate::{
    baseline::{Recording, observe},
    change::Change,
    error::Result,
    evidence::{Evidence, Sent},
    race::{self, Effect, Schedule, Subject},
    threads::blocking,
    verify::{Agreement, Comparison, Difference, Doubt},
};

/// The widest come first, since they show whether the test has another race.
fn first_schedules(race: &Provoked) -> Vec<Schedule> {
    let is_halved = race.broad == race.plan.all_late().halved();
    let mut schedules = Vec::from_iter((!is_halved).then(|| race.plan.all_late()));
    schedules.extend(
        [race.broad.clone(), race.schedule.clone()].into_iter().filter(|it| !it.rules.is_empty()),
    );
    schedules.dedup();
    schedules
}

/// `sent` are the requests under the first schedule. The last schedule has no delays.
fn later_schedules(race: &Provoked, sent: &[Sent], passes: u32) -> Vec<Schedule> {
    let known = first_schedules(race);
    let overtaking = race.plan.overtaking(sent).filter(|it| !known.contains(it));
    let others = overtaking.into_iter().chain((1..).map(|seed| race.plan.mixed(seed)));
    let needed = (passes as usize).saturating_sub(known.len() + 1).max(1);
    others.take(needed).chain([Schedule::default()]).collect()
}

/// `failures` are those that the edits are for, oldest first.
pub async fn run(
    validator: &mut Validator<'_>,
    race: &Provoked,
    failures: &[Arc<Evidence>],
    changes: &[Change],
) -> Result<JudgedRun> {
    let (mut recordings, mut last_trace) = (Vec::new(), None);
    let mut comparison = Comparison::default();
    let (mut schedules, mut is_planned) = (VecDeque::from(first_schedules(race)), false);
    while let Some(schedule) = schedules.pop_front() {
        let may_be_halved = schedule != race.schedule && !schedule.rules.is_empty();
        let ran = match validator.shortage_of(1) {
            Some(_) => None,
            None if may_be_halved => {
                run_within_timeouts(validator, changes, &schedule).await?.map(|it| it.1)
            }
            None => Some(run_under(validator, changes, &schedule).await?),
        };
        if !std::mem::replace(&mut is_planned, true) {
            let sent = if let Some(Ran::Passed(_, sent)) = &ran { &sent[..] } else { &[] };
            schedules.extend(later_schedules(
                race,
                sent,
                validator.context.config().validation.passes,
            ));
        }
        let trace = match ran {
            None => {
                comparison.doubt(Doubt::NotRunUnder(schedule.to_string()));
                continue;
            }
            Some(Ran::Passed(trace, _)) => trace,
            Some(Ran::Failed(mut failure)) => {
                // Where the old test lost in the usual order too, the edit has only missed that race.
                let is_old_race = schedule == race.schedule && race.broad.keeps_order();
                let needs_other_order =
                    !recordings.is_empty() && !schedule.keeps_order() && !is_old_race;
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

    match &race.recording {
        Some(old) => compare_writes(old, &recordings, &mut comparison),
        None => comparison.doubt(Doubt::NeverPassed),
    }
    let mut awaited: Vec<_> = failures.iter().filter_map(|it| awaited_request(it)).collect();
    awaited.dedup();
    for fault in awaited.iter().flat_map(|it| {
        [Effect::Error, Effect::Never].map(|effect| Schedule::of(it.clone(), effect))
    }) {
        if comparison.differences.is_empty() {
            check_that_it_fails(validator, changes, &fault, &mut comparison).await?;
        }
    }
    if !race.schedule.rules.is_empty() {
        comparison.agreements.insert(0, Agreement::Schedule(race.schedule.to_string()));
    }
    Ok(JudgedRun::of(RunEnd::Passed(last_trace), recordings.pop(), comparison))
}

fn compare_writes(old: &Recording, runs: &[Recording], comparison: &mut Comparison) {
    let other_write = race::differing_write(old, &Vec::from_iter(runs));
    comparison.differences.extend(other_write.map(Difference::WriteAtOtherPace));
    let writes = old.writes.iter().filter(|it| !it.is_beacon && !it.is_unprompted);
    for write in writes.map(|it| Agreement::Write(it.to_string())) {
        if !comparison.agreements.contains(&write) {
            comparison.agreements.push(write);
        }
    }
}

/// The one request that was late, or else the last before the failure.
fn awaited_request(failure: &Evidence) -> Option<Subject> {
    let sent = &failure.delays.as_ref()?.sent;
    if let [only] = sent.iter().filter(|it| it.time < it.released).collect::<Vec<_>>()[..] {
        return Some(Subject::of(only));
    }
    let until = failure.failed_call().filter(|it| !it.waits_for_event()).and_then(|it| it.end);
    sent.iter().rfind(|it| !it.is_script && until.is_none_or(|end| it.time <= end)).map(Subject::of)
}

/// The edited test must notice `fault` if the old one does.
async fn check_that_it_fails(
    validator: &mut Validator<'_>,
    changes: &[Change],
    fault: &Schedule,
    comparison: &mut Comparison,
) -> Result<()> {
    for code in [changes, &[]] {
        if validator.shortage_of(1).is_some() {
            comparison.doubt(Doubt::NotRunUnder(fault.to_string()));
            break;
        }
        validator.workspace.reset_to(code).await?;
        if let Ran::Failed(_) = run_under(validator, code, fault).await? {
            comparison
                .differences
                .extend(code.is_empty().then(|| Difference::PassesInSpiteOf(fault.to_string())));
            break;
        }
    }
    validator.workspace.reset_to(changes).await
}
