//! The runs that prove the repair of a race. The edited test must pass under the delays that broke it,
//! under others and with none, and must make its old writes each time. It must still fail when the
//! response that it waits for is an error, or never comes.

use super::{
    provoke::{Provoked, run_under},
    trial::{JudgedRun, RunEnd},
    validator::Validator,
};
use crate::{
    baseline::observe,
    change::Change,
    error::{Code, Error, Result},
    race::{self, Effect, Schedule, Subject},
    runner::Outcome,
    threads::blocking,
    verify::{Agreement, Comparison, Difference},
};

pub async fn run(
    validator: &mut Validator<'_>,
    race: &Provoked,
    changes: &[Change],
) -> Result<JudgedRun> {
    let mut schedules = vec![
        race.broad.clone(),
        race.schedule.clone(),
        race.plan.other_seed(1),
        Schedule::default(),
    ];
    schedules.dedup();
    let (mut recordings, mut last_trace) = (Vec::new(), None);
    for schedule in &schedules {
        match run_under(validator, changes, schedule).await?.0 {
            Outcome::Passed(trace) => {
                let (test, redactor) =
                    (race.failure.test().to_owned(), validator.context.config().redactor.clone());
                let record = move || {
                    let recording =
                        trace.as_ref().map(|it| observe(it, &test, it.last_page(&test), &redactor));
                    (recording, trace)
                };
                let (recording, trace) = blocking(record).await?;
                recordings.push(recording.unwrap_or_default());
                last_trace = trace;
            }
            Outcome::Failed(failure) => {
                return Ok(JudgedRun::of(
                    RunEnd::Failed(failure.into()),
                    None,
                    Comparison::default(),
                ));
            }
            Outcome::Moot(why) | Outcome::NoVerdict { why, .. } => {
                return Err(Error::new(Code::Command, why));
            }
        }
    }

    let mut comparison = Comparison::default();
    let other_write =
        race::differing_write(&race.recording, &recordings.iter().collect::<Vec<_>>());
    comparison.differences.extend(other_write.map(Difference::WriteAtOtherPace));
    if comparison.differences.is_empty() {
        comparison.differences.extend(lost_sense(validator, race, changes).await?);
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

/// Returns a fault of the awaited response that the old test notices, and the edited one does not.
async fn lost_sense(
    validator: &mut Validator<'_>,
    race: &Provoked,
    changes: &[Change],
) -> Result<Option<Difference>> {
    let awaited = match &race.schedule.rules[..] {
        [(subject @ Subject::Request(..), _)] => Some(subject.clone()),
        _ => {
            let until = race.failure.failed_call().map_or(f64::INFINITY, |it| it.start);
            race.sent.iter().rfind(|it| !it.is_script && it.time <= until).map(race::Sent::subject)
        }
    };
    for fault in awaited.iter().flat_map(|it| {
        [Effect::Error, Effect::Never].map(|effect| Schedule::of(it.clone(), effect))
    }) {
        if !matches!(run_under(validator, changes, &fault).await?.0, Outcome::Passed(_)) {
            continue;
        }
        validator.workspace.reset_to(&[]).await?;
        let old_notices = matches!(run_under(validator, &[], &fault).await?.0, Outcome::Failed(_));
        validator.workspace.reset_to(changes).await?;
        if old_notices {
            return Ok(Some(Difference::PassesInSpiteOf(fault.to_string())));
        }
    }
    Ok(None)
}
