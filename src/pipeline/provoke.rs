//! Runs a test that passes under schedules, until one makes it fail, and finds the delay that matters.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use super::validator::Validator;
use crate::{
    baseline::{Recording, observe},
    change::Change,
    error::{Code, Error, Result},
    evidence::{Delays, Evidence, Hole, Sent, Trace},
    playwright::{live::SharedGate, title},
    race::{self, Conductor, Plan, Schedule},
    redact::Redactor,
    report,
    runner::{Outcome, Oversight},
    threads::{blocking, lock},
    triage::{Diagnosis, Finding},
    types::Verdict,
    verify,
};

/// The runs that the proof of one repair takes.
pub const RUNS_OF_A_PROOF: u32 = 6;

/// A race that has been made to happen.
pub struct Provoked {
    pub failure: Arc<Evidence>,
    /// The schedule that showed it.
    pub broad: Schedule,
    /// The part of that which is enough.
    pub schedule: Schedule,
    pub plan: Plan,
    /// A run of the untouched test that passed, and what it did. Without one, the trace is empty.
    pub passing: Arc<Trace>,
    pub recording: Option<Arc<Recording>>,
}

pub enum Hunt {
    Race(Box<Provoked>),
    /// It failed with no delay at all, and no delay was found that explains that.
    Failure(Arc<Evidence>),
    /// It has passed, and this is a sentence on how it was run.
    NoRace(String),
}

pub enum Ran {
    /// It comes with the requests of its pages.
    Passed(Option<Box<Trace>>, Vec<Sent>),
    Failed(Box<Evidence>),
}

/// Makes one run of `changes`.
pub async fn run_under(
    validator: &mut Validator<'_>,
    changes: &[Change],
    schedule: &Schedule,
) -> Result<Ran> {
    let (test, redactor) = (validator.test_key(), validator.context.config().redactor.clone());
    let reports = validator.click_reports.clone();
    let conduct = || {
        let mut conductor = Conductor::new(schedule.clone(), test.clone(), redactor.clone());
        conductor.reports.clone_from(&reports);
        conductor
    };
    let conductor = Arc::new(Mutex::new(conduct()));
    let oversee = || {
        *lock(&conductor) = conduct();
        Oversight { gate: Some(conductor.clone() as SharedGate), ..Oversight::default() }
    };
    let code =
        report::run_with_delays(if changes.is_empty() { "untouched" } else { "edited" }, schedule);
    let outcome = validator.run(changes, &code, oversee).await?;
    let sent = std::mem::take(&mut lock(&conductor).sent);
    match outcome {
        Outcome::Passed(trace) => Ok(Ran::Passed(trace, sent)),
        Outcome::Failed(mut failure) => {
            failure.delays =
                Some(Delays { schedule: schedule.to_string(), sent, needs_other_order: false });
            Ok(Ran::Failed(failure))
        }
        Outcome::Moot(why) | Outcome::NoVerdict { why, .. } => Err(Error::new(Code::Command, why)),
    }
}

/// The same, but where the delays are more than a test can wait for, it is run again with shorter ones.
/// Returns the schedule of the last run, or `None` if that was still too slow.
pub async fn run_within_timeouts(
    validator: &mut Validator<'_>,
    changes: &[Change],
    schedule: &Schedule,
) -> Result<Option<(Schedule, Ran)>> {
    for schedule in [schedule.clone(), schedule.halved()] {
        if validator.shortage_of(1).is_some() {
            break;
        }
        match run_under(validator, changes, &schedule).await? {
            Ran::Failed(failure) if race::is_only_slow(&failure) => {}
            ran => return Ok(Some((schedule, ran))),
        }
    }
    Ok(None)
}

/// `lost` is a failure with no delays, if the test has had one.
pub async fn hunt(validator: &mut Validator<'_>, mut lost: Option<Arc<Evidence>>) -> Result<Hunt> {
    let plain = lost.is_none().then(Schedule::default);
    let mut passing = None;
    for schedule in plain.into_iter().chain(Plan::helpful_schedules()) {
        if passing.is_some()
            || (lost.is_some() && validator.shortage_of(2 + RUNS_OF_A_PROOF).is_some())
        {
            break;
        }
        match run_under(validator, &[], &schedule).await? {
            Ran::Passed(Some(trace), _) => passing = Some(Arc::from(trace)),
            Ran::Passed(None, _) => {
                return Ok(lost.map_or(Hunt::NoRace(report::no_trace_to_plan_by()), Hunt::Failure));
            }
            Ran::Failed(failure) => lost = lost.or(Some(failure.into())),
        }
    }
    let found = match passing {
        Some(passing) => provoke(validator, passing).await?,
        None => Hunt::NoRace(String::new()),
    };
    Ok(match (found, lost) {
        // Tracing slows a test down, which may be all that it takes to miss an event every time.
        (Hunt::NoRace(_), Some(failure)) if race::has_waited_too_late(&failure) => {
            let plan = Plan::of(&Vec::from_iter(race::own_calls(&failure)));
            let (broad, schedule, passing) = Default::default();
            Hunt::Race(Box::new(Provoked {
                failure,
                broad,
                schedule,
                plan,
                passing,
                recording: None,
            }))
        }
        (Hunt::NoRace(_), Some(lost)) => Hunt::Failure(lost),
        (found, _) => found,
    })
}

async fn provoke(validator: &mut Validator<'_>, passing: Arc<Trace>) -> Result<Hunt> {
    let test = validator.test_key();
    let calls: Vec<_> = passing.calls.iter().filter(|it| title::fits(&test, &it.test)).collect();
    if calls.first().is_some_and(|it| passing.holes(&it.test).contains(&Hole::OtherBrowser)) {
        return Ok(Hunt::NoRace(report::delays_need_chromium()));
    }
    let plan = Plan::of(&calls);
    let (trace, redactor) = (passing.clone(), validator.context.config().redactor.clone());
    let test = calls.last().map_or(test, |it| it.test.clone());
    let recording =
        blocking(move || observe(&trace, &test, trace.last_page(&test), &redactor)).await?;
    validator.click_reports = verify::click_reports(&recording);
    let given: Option<Schedule> =
        validator.context.config().schedule.as_deref().and_then(|it| it.parse().ok());
    let mut schedules =
        VecDeque::from(given.clone().map_or_else(|| plan.first_schedules(), |it| vec![it]));
    let mut survived = 0;
    while let Some(schedule) = schedules.pop_front() {
        let (broad, mut failure) = match run_within_timeouts(validator, &[], &schedule).await? {
            None => continue,
            Some((broad, Ran::Failed(failure))) => (broad, failure),
            Some((_, Ran::Passed(_, sent))) => {
                survived += 1;
                if given.is_none() && schedule == plan.all_late() {
                    schedules.extend(plan.other_orders(&sent));
                }
                continue;
            }
        };
        // The plan changes the order only once `all_late` has passed. A given schedule may not need to.
        let needs_other_order = !broad.keeps_order()
            && (given.is_none()
                || (failure.failed_call().is_some_and(|it| it.has_waited())
                    && matches!(
                        run_within_timeouts(validator, &[], &plan.all_late()).await?,
                        Some((_, Ran::Passed(..)))
                    )));
        failure.delays.iter_mut().for_each(|it| it.needs_other_order = needs_other_order);

        let (schedule, failure, recording) =
            (broad.clone(), failure.into(), Some(Arc::new(recording)));
        let mut race = Provoked { failure, broad, schedule, plan, passing, recording };
        let redactor = validator.context.config().redactor.clone();
        if !(needs_other_order && race.fault_of_app(&race.failure, &redactor).await?.is_some()) {
            reduce(validator, &mut race).await?;
        }
        return Ok(Hunt::Race(Box::new(race)));
    }
    Ok(Hunt::NoRace(report::no_race(survived)))
}

/// Looks for one delay with which the test fails at the same place.
async fn reduce(validator: &mut Validator<'_>, race: &mut Provoked) -> Result<()> {
    if race.broad.is_single() {
        return Ok(());
    }
    let place =
        |it: &Evidence| it.check_of_read.as_ref().unwrap_or(&it.failure).stack.first().cloned();
    for suspect in race::suspects(&race.failure, &race.broad) {
        if validator.shortage_of(1 + RUNS_OF_A_PROOF).is_some() {
            break;
        }
        if let Ran::Failed(mut again) = run_under(validator, &[], &suspect).await?
            && place(&again) == place(&race.failure)
        {
            again.delays.iter_mut().for_each(|it| it.needs_other_order = !race.broad.keeps_order());
            (race.schedule, race.failure) = (suspect, again.into());
            break;
        }
    }
    Ok(())
}

impl Provoked {
    /// Says so when `failure`, of this test with or without edits, shows a race in the app.
    pub async fn fault_of_app(
        &self,
        failure: &Arc<Evidence>,
        redactor: &Redactor,
    ) -> Result<Option<Diagnosis>> {
        let (failure, passing, redactor) =
            (failure.clone(), self.recording.clone(), redactor.clone());
        blocking(move || {
            let has_usual_writes = passing.is_some_and(|it| {
                race::has_only_writes_of(&verify::recording_of(&failure, &redactor), &it)
            });
            let overtaking = race::overtaking(&failure, has_usual_writes)?;
            Some(Diagnosis {
                finding: Finding::new(
                    Verdict::AppDefect,
                    report::race_in_app(&overtaking, &failure),
                ),
                code: "race",
                cause: overtaking.late.name,
                is_about_content: false,
            })
        })
        .await
    }
}
