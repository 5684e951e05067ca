//! Runs a test that passes under schedules, until one makes it fail, and finds the delay that matters.

use std::sync::{Arc, Mutex};

use super::validator::Validator;
use crate::{
    baseline::{Recording, observe},
    change::Change,
    error::{Code, Error, Result},
    evidence::{Evidence, Trace},
    playwright::live::SharedGate,
    race::{self, Conductor, Overtaking, Plan, Schedule, Sent},
    runner::{Outcome, Oversight},
    threads::{blocking, lock},
};

/// The runs that the proof of one repair takes.
pub const RUNS_OF_A_PROOF: u32 = 5;

/// A race that has been made to happen.
pub struct Provoked {
    pub failure: Arc<Evidence>,
    /// The schedule that showed it.
    pub broad: Schedule,
    /// The part of that which is enough.
    pub schedule: Schedule,
    pub plan: Plan,
    pub passing: Arc<Trace>,
    pub recording: Recording,
    /// The requests of the run that failed under `schedule`.
    pub sent: Vec<Sent>,
    /// The two requests, if the race is the app's.
    pub in_app: Option<Overtaking>,
}

pub enum Hunt {
    Race(Box<Provoked>),
    /// It failed with no delay at all.
    Failure(Arc<Evidence>),
    /// It passed under so many schedules.
    Sound(usize),
    /// It says why nothing could be run, in a sentence.
    Moot(String),
}

/// Makes one run of `changes`. Also returns the requests of its pages.
pub async fn run_under(
    validator: &mut Validator<'_>,
    changes: &[Change],
    schedule: &Schedule,
) -> Result<(Outcome, Vec<Sent>)> {
    let (test, redactor) = (validator.test_key(), validator.context.config().redactor.clone());
    let conduct = || Conductor::new(schedule.clone(), test.clone(), redactor.clone());
    let conductor = Arc::new(Mutex::new(conduct()));
    let oversee = || {
        *lock(&conductor) = conduct();
        Oversight { gate: Some(conductor.clone() as SharedGate), holds: None }
    };
    let code = match (changes.is_empty(), schedule.rules.is_empty()) {
        (true, true) => "untouched",
        (true, false) => "untouched, with delays",
        (false, true) => "edited",
        (false, false) => "edited, with delays",
    };
    let outcome = validator.run(changes, code, oversee).await?;
    let sent = std::mem::take(&mut lock(&conductor).sent);
    Ok((outcome, sent))
}

/// Returns the failure under `schedule`, or under a milder one where that is more than a test can wait for.
async fn fail_under(
    validator: &mut Validator<'_>,
    schedule: &Schedule,
) -> Result<Option<(Schedule, Arc<Evidence>, Vec<Sent>)>> {
    for schedule in [schedule.clone(), schedule.halved()] {
        if validator.shortage_of(1).is_some() {
            break;
        }
        match run_under(validator, &[], &schedule).await? {
            (Outcome::Failed(failure), sent) if race::is_only_slow(&failure, &sent) => {}
            (Outcome::Failed(failure), sent) => return Ok(Some((schedule, failure.into(), sent))),
            (Outcome::Passed(_), _) => break,
            (Outcome::Moot(why) | Outcome::NoVerdict { why, .. }, _) => {
                return Err(Error::new(Code::Command, why));
            }
        }
    }
    Ok(None)
}

pub async fn hunt(validator: &mut Validator<'_>) -> Result<Hunt> {
    let (passing, sent): (Arc<Trace>, _) =
        match run_under(validator, &[], &Schedule::default()).await? {
            (Outcome::Passed(Some(trace)), sent) => (trace.into(), sent),
            (Outcome::Passed(None), _) => return Ok(Hunt::Sound(0)),
            (Outcome::Failed(failure), _) => return Ok(Hunt::Failure(failure.into())),
            (Outcome::Moot(why) | Outcome::NoVerdict { why, .. }, _) => return Ok(Hunt::Moot(why)),
        };
    let test = validator.test_key();
    let calls: Vec<_> =
        passing.calls.iter().filter(|it| crate::playwright::title::fits(&test, &it.test)).collect();
    let plan = Plan::of(&calls, &sent);
    let given = validator.context.config().schedule.as_deref().and_then(|it| it.parse().ok());
    let schedules = given.map_or_else(|| plan.schedules.clone(), |it| vec![it]);

    for schedule in &schedules {
        let Some((broad, failure, sent)) = fail_under(validator, schedule).await? else { continue };
        let (schedule, failure, sent) = reduce(validator, &broad, failure, sent).await?;
        let (trace, redactor) = (passing.clone(), validator.context.config().redactor.clone());
        let own = failure.clone();
        let recordings = move || {
            let test = own.test();
            (
                observe(&trace, test, trace.last_page(test), &redactor),
                crate::verify::recording_of(&own, &redactor),
            )
        };
        let (recording, failing) = blocking(recordings).await?;
        // A step that came too early shows in what the test has sent. The app's own race does not.
        let has_same_writes =
            failing.writes.iter().all(|it| recording.writes.iter().any(|old| old.has_route_of(it)));
        let in_app =
            race::overtaking(&failure, &sent).filter(|_| !broad.keeps_order() && has_same_writes);
        return Ok(Hunt::Race(Box::new(Provoked {
            failure,
            broad,
            schedule,
            plan,
            passing,
            recording,
            sent,
            in_app,
        })));
    }
    Ok(Hunt::Sound(schedules.len()))
}

/// Looks for one delay with which the test fails at the same place.
async fn reduce(
    validator: &mut Validator<'_>,
    broad: &Schedule,
    failure: Arc<Evidence>,
    sent: Vec<Sent>,
) -> Result<(Schedule, Arc<Evidence>, Vec<Sent>)> {
    let suspects = if broad.rules.len() > 1 { race::suspects(&failure, &sent) } else { Vec::new() };
    for suspect in suspects {
        if validator.shortage_of(1 + RUNS_OF_A_PROOF).is_some() {
            break;
        }
        if let (Outcome::Failed(again), sent) = run_under(validator, &[], &suspect).await?
            && again.failure.stack.first() == failure.failure.stack.first()
        {
            return Ok((suspect, again.into(), sent));
        }
    }
    Ok((broad.clone(), failure, sent))
}
