//! Runs the untouched test until it fails.

use std::sync::Arc;

use super::{
    provoke::{self, Hunt, Provoked},
    reference,
    validator::Validator,
};
use crate::{
    config::Handover,
    error::{Code, Result},
    evidence::{Evidence, Trace},
    race, report,
    runner::{
        Outcome, Oversight,
        playwright::{self, Report, Selection},
    },
    script::Sources,
    text::regex,
    threads::{blocking, lock},
    triage::Finding,
    types::{Location, Verdict},
};

/// A failure in a run that was made in the user's checkout, while that equalled the base.
pub struct FirstRun {
    pub report: Arc<Report>,
    /// The index of the test in the report.
    pub index: usize,
}

pub enum Reproduced {
    Failure(Arc<Evidence>),
    /// It passes, and fails under a schedule.
    Race(Box<Provoked>),
    /// There is nothing to repair, or nothing can be run.
    Ended(Finding),
}

pub async fn reproduce(
    validator: &mut Validator<'_>,
    first_run: Option<FirstRun>,
) -> Result<Reproduced> {
    let adopted = match first_run {
        Some(first_run) => adopt(validator, first_run).await?,
        None => None,
    };
    let reproduced = match adopted {
        Some(failure) => Reproduced::Failure(failure),
        None if validator.context.config().hunts_races => deflake(validator).await?,
        None => run_untouched(validator, validator.context.seat.is_some()).await?,
    };
    examine(validator, reproduced).await
}

/// For a test that was set aside.
pub async fn in_full(validator: &mut Validator<'_>) -> Result<Reproduced> {
    let reproduced = run_untouched(validator, false).await?;
    examine(validator, reproduced).await
}

async fn examine(validator: &mut Validator<'_>, reproduced: Reproduced) -> Result<Reproduced> {
    let reproduced = match reproduced {
        Reproduced::Failure(failure) => look_for_lost_race(validator, failure).await?,
        other => other,
    };
    let failure = match &reproduced {
        Reproduced::Failure(failure) => failure,
        Reproduced::Race(race) => &race.failure,
        Reproduced::Ended(_) => return Ok(reproduced),
    };
    validator.log.details.failure = Some(failure.failure.headline.clone());
    validator.log.details.screenshot = failure.screenshot.clone();
    validator.log.summary.location = location_of(failure, &validator.sources());
    if validator.context.config().only_records {
        let reason = format!("It fails: {}", failure.failure.headline);
        return Ok(Reproduced::Ended(Finding::new(Verdict::NoSafeFix, reason)));
    }
    Ok(reproduced)
}

/// The innermost line of the test's own code that the failure went through.
pub fn location_of(failure: &Evidence, sources: &Sources) -> Option<Location> {
    failure.failure.stack.iter().find_map(|frame| {
        Some(Location { file: sources.by_frame(&frame.file)?.path.clone(), line: frame.line })
    })
}

/// Takes the first run as the case's own, if it left a trace.
async fn adopt(
    validator: &mut Validator<'_>,
    FirstRun { report, index }: FirstRun,
) -> Result<Option<Arc<Evidence>>> {
    validator.first_report = Some(report.clone());
    validator.is_quiet = report.tests[index].was_set_aside();
    // A filter may have left out a part of the serial group, which every later run has whole.
    if let Some(Selection::Tests(ids)) = validator.tests().map(|it| &it.selection)
        && ids.iter().any(|id| validator.in_first_run(id).is_none())
    {
        return Ok(None);
    }
    let (home, root) =
        (validator.workspace.repository.root.clone(), validator.workspace.root.clone());
    let run = blocking(move || playwright::adopt(&report, index, &home, &root)).await?;
    if !matches!(&run.outcome, Outcome::Failed(evidence) if evidence.trace.is_some()) {
        return Ok(None);
    }
    validator.count_run()?;
    validator.log.details.has_first_run = true;
    match validator.note(run, "untouched").await {
        Outcome::Failed(evidence) => Ok(Some(validator.complete(evidence, &[]).await?.into())),
        _ => Ok(None),
    }
}

/// With `sets_aside`, the test may be ended early where another in the same run has failed.
async fn run_untouched(validator: &mut Validator<'_>, sets_aside: bool) -> Result<Reproduced> {
    let (mut passes, mut last_trace) = (0, None);
    while passes < validator.context.config().validation.reproduce_runs {
        match validator.shortage_of(1) {
            Some(_) if passes > 0 => break,
            Some(shortage) => {
                // Earlier tries have used the runs up, and they all ended in `environment`.
                validator.log.gives_up = true;
                return Ok(Reproduced::Ended(Finding::new(
                    Verdict::Environment,
                    report::run_shortage(shortage),
                )));
            }
            None => {}
        }
        match validator
            .run(&[], "untouched", || Oversight { sets_aside, ..Oversight::default() })
            .await?
        {
            Outcome::Failed(evidence) => {
                validator.has_seen_flake = passes > 0;
                return Ok(Reproduced::Failure(evidence.into()));
            }
            Outcome::Passed(trace) => last_trace = trace,
            Outcome::Moot(why) | Outcome::NoVerdict { why, .. } => {
                return Ok(Reproduced::Ended(Finding::new(Verdict::NotReproduced, why)));
            }
        }
        passes += 1;
    }
    // Playwright Test fails a test for any error, but a script may catch one and exit with 0.
    let caught = if validator.tests().is_none() {
        last_trace.as_deref().and_then(Trace::last_failure)
    } else {
        None
    };
    let not_reproduced =
        Finding::new(Verdict::NotReproduced, report::not_reproduced(passes, caught.as_ref()));
    if let Some(trace) = last_trace {
        reference::record(validator, trace).await?;
    }
    if let Some(finding) = fixed_by_earlier_case(validator) {
        return Ok(Reproduced::Ended(finding));
    }
    // The error of a test that was set aside is our own.
    let is_reported = !validator.log.details.has_first_run;
    if !is_reported
        || !can_hunt(validator)
        || !looks_like_a_race(&validator.case.failure.error.message)
    {
        return Ok(Reproduced::Ended(not_reproduced));
    }
    Ok(match provoke::hunt(validator, None).await? {
        Hunt::Race(race) => Reproduced::Race(race),
        Hunt::Failure(failure) => {
            validator.has_seen_flake = true;
            Reproduced::Failure(failure)
        }
        Hunt::NoRace(how) => Reproduced::Ended(Finding::new(
            Verdict::NotReproduced,
            format!("{} {how}", not_reproduced.reason),
        )),
    })
}

/// Whether enough runs are left to find a race and to prove its repair.
fn can_hunt(validator: &Validator<'_>) -> bool {
    !validator.context.config().only_records
        && validator.shortage_of(2 + provoke::RUNS_OF_A_PROOF).is_none()
}

/// Whether a reported error is one that a test gets for being ahead of its page: a check or a wait.
fn looks_like_a_race(message: &str) -> bool {
    regex!(r"expect\(|AssertionError|[Tt]imeout|has been closed|not attached").is_match(message)
}

/// A value that was read too early would otherwise pass for a wrong one, and so for a defect of the app.
async fn look_for_lost_race(
    validator: &mut Validator<'_>,
    failure: Arc<Evidence>,
) -> Result<Reproduced> {
    if failure.delays.is_some() || !can_hunt(validator) || !race::read_too_early(&failure) {
        return Ok(Reproduced::Failure(failure));
    }
    match provoke::hunt(validator, Some(failure.clone())).await {
        Ok(Hunt::Race(race)) => Ok(Reproduced::Race(race)),
        Err(error) if error.code != Code::Command => Err(error),
        _ => Ok(Reproduced::Failure(failure)),
    }
}

/// For `fixwright deflake`, which repairs nothing but races.
async fn deflake(validator: &mut Validator<'_>) -> Result<Reproduced> {
    let finding = match provoke::hunt(validator, None).await? {
        Hunt::Race(race) => return Ok(Reproduced::Race(race)),
        Hunt::Failure(failure) => {
            let location = location_of(&failure, &validator.sources());
            let reason =
                report::fails_without_delays(&report::failure(location.as_ref(), &failure));
            validator.log.summary.location = location;
            Finding::new(Verdict::NoSafeFix, reason)
        }
        Hunt::NoRace(how) => {
            validator.say(&how).await;
            Finding::new(Verdict::NotReproduced, how)
        }
    };
    Ok(Reproduced::Ended(finding))
}

/// With `--apply`, each case outside a batch starts from the files as the cases before it have left them.
fn fixed_by_earlier_case(validator: &Validator<'_>) -> Option<Finding> {
    if validator.context.config().handover != Handover::WorkingFiles
        || validator.context.seat.is_some()
    {
        return None;
    }
    let sources = validator.sources();
    let is_used = |path: &str| sources.scripts.iter().any(|it| it.path == path);
    let applied = lock(&validator.context.shared.uncommitted_fixes);
    let fix = applied.iter().rfind(|fix| fix.changes.iter().any(|it| is_used(&it.path)))?;
    Some(Finding::new(Verdict::Duplicate, format!("It passes with the fix for {}.", fix.title)))
}
