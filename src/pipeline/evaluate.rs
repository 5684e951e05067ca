//! The gate. An edit is accepted here or not at all, whoever wrote it.
//!
//! 1. The guard classifies the edit, and runs nothing.
//! 2. A trial runs it behind the write gate, and compares the run with the reference.
//! 3. The remaining `validation.passes` confirm it.
//! 4. The other tests that use the changed code are run.

use std::{collections::HashSet, sync::Arc};

use super::{
    existing_fixes, half_way,
    later_locators::{LaterEdit, Watcher},
    moved_checks::MovedChecks,
    picked_options,
    provoke::RUNS_OF_A_PROOF,
    race_proof,
    related_tests::{self, RelatedTests},
    repair_state::{Checkpoint, RepairState, is_written_in},
    trial::{self, Grounds, JudgedRun, RunEnd},
    validator::Validator,
    wording,
};
use crate::{
    baseline::Recording,
    change, delivery,
    details::EXPLORING,
    error::Result,
    event::Event,
    evidence::{Evidence, Progress, Trace},
    guard::{EditKind, Rule, Ruling, Violation},
    repair::{Author, Candidate, Rejection, step::Reservation},
    report,
    triage::Diagnosis,
    types::{FixAttempt, FixAttemptStatus, ValidationResult, Verdict},
    verify::{Comparison, Difference, Doubt, Noise},
};

pub enum Outcome {
    Accepted(Box<Accepted>),
    Rejected(Rejection),
}

pub struct Accepted {
    pub proof: Proof,
    /// The repaired step passes, but this later one fails.
    pub later_failure: Option<Arc<Evidence>>,
    /// For each of the candidate's later authors, the failure that its edit is for.
    pub later_checkpoints: Vec<Checkpoint>,
}

/// What the gate found out about an edit that it accepted.
pub struct Proof {
    pub ruling: Ruling,
    pub comparison: Comparison,
    pub validation: ValidationResult,
    /// The last run, if it had a trace.
    pub recording: Option<Recording>,
    pub noise: Noise,
    pub confirmed_checks: HashSet<String>,
    /// What became of the related tests, in sentences.
    pub related_tests: Vec<String>,
}

/// The workspace must hold the candidate's changes. `attempt` is told when the runs begin, and how
/// they ended. The candidate gains the edits for later steps that are accepted with it.
pub async fn evaluate(
    validator: &mut Validator<'_>,
    state: &RepairState,
    candidate: &mut Candidate,
    mut attempt: Option<&mut FixAttempt>,
) -> Result<Outcome> {
    let mut watcher = Watcher::of(validator, state, candidate).await?;
    loop {
        let later = match once(validator, state, candidate, attempt.as_deref_mut(), watcher.take())
            .await?
        {
            Tried::Ended(outcome) => return Ok(outcome),
            Tried::Met(later) => later,
        };
        if let Some((longer, checkpoints)) = extended(validator, candidate, later).await?
            && let Tried::Ended(Outcome::Accepted(mut accepted)) =
                once(validator, state, &longer, attempt.as_deref_mut(), None).await?
            && gets_past(&checkpoints, &longer, accepted.later_failure.as_deref())
        {
            (*candidate, accepted.later_checkpoints) = (longer, checkpoints);
            return Ok(Outcome::Accepted(accepted));
        }
        validator.workspace.reset_to(&candidate.changes).await?;
    }
}

enum Tried {
    Ended(Outcome),
    /// The trial went on with other locators for later steps, and so has proved nothing.
    Met(Vec<LaterEdit>),
}

/// Writes `later` into the workspace, up to the first whose cause has been dealt with before.
async fn extended(
    validator: &mut Validator<'_>,
    candidate: &Candidate,
    later: Vec<LaterEdit>,
) -> Result<Option<(Candidate, Vec<Checkpoint>)>> {
    let mut longer = Candidate::new(candidate.author.clone(), Vec::new());
    let mut checkpoints = Vec::new();
    for LaterEdit { author, from, changes } in later {
        let is_tracked = changes.iter().all(|it| validator.workspace.tracked.contains(&it.path));
        if !is_tracked || !existing_fixes::claim_if_new(validator, &from.cause).await? {
            break;
        }
        validator.say(report::also_edited(&author)).await;
        longer.changes = changes;
        longer.later_authors.push(author);
        checkpoints.push(from);
    }
    if checkpoints.is_empty() {
        return Ok(None);
    }
    validator.workspace.reset_to(&longer.changes).await?;
    let paths = longer.changes.iter().map(|it| it.path.clone()).collect();
    longer.changes = validator.workspace.changes_in(paths).await?;
    Ok(Some((longer, checkpoints)))
}

/// Whether a run that still fails has at least got through the step of each checkpoint.
fn gets_past(
    checkpoints: &[Checkpoint],
    candidate: &Candidate,
    failure: Option<&Evidence>,
) -> bool {
    failure.is_none_or(|failure| {
        checkpoints.iter().all(|it| {
            it.failure.progress_of(failure, &change::between(&it.changes, &candidate.changes))
                == Progress::Further
        })
    })
}

async fn once(
    validator: &mut Validator<'_>,
    state: &RepairState,
    candidate: &Candidate,
    mut attempt: Option<&mut FixAttempt>,
    watcher: Option<Arc<Watcher>>,
) -> Result<Tried> {
    let mut ruling = validator.guard(&candidate.changes).await?;
    let change = state.change_for(&state.current.failure).await?;
    let rewrites = wording::permit(change.as_deref(), &mut ruling).await?;
    picked_options::permit(&state.reference, &mut ruling).await?;
    let checks = MovedChecks::of(validator, state, candidate, &ruling).await?;
    if let Some(rejection) = reason_not_to_run(validator, state, candidate, &ruling, &checks) {
        return Ok(Tried::Ended(Outcome::Rejected(rejection)));
    }

    if let Some(attempt) = &mut attempt {
        attempt.status = FixAttemptStatus::Validating;
        validator.context.reporter.emit(Event::Attempt(attempt)).await;
    }
    let first_run = validator.log.details.runs.len();
    let earlier = state.authors();
    let fixes = earlier.iter().chain(candidate.authors()).filter_map(Author::diff_fix);
    let steps = earlier.iter().chain(candidate.authors()).filter_map(Author::step_fix);
    let grounds = Grounds {
        reference: &state.reference,
        test: state.first_failure.test(),
        noise: state.noise(),
        change: change.as_deref(),
        rewrites: rewrites.into_iter().chain(fixes.flat_map(|it| it.rewrites.clone())).collect(),
        inserted: steps.flat_map(|it| it.inserted.clone()).collect(),
        watcher,
    };
    let mut run = match &state.race {
        Some(race) => {
            race_proof::run(validator, race, &state.failures(), &candidate.changes).await?
        }
        None => trial::run(validator, grounds, candidate, &ruling).await?,
    };
    for fix in earlier.iter().chain(candidate.authors()).filter_map(Author::step_fix) {
        if let Some(Reservation::OtherRoute { opener, .. }) = &fix.reservation {
            run.comparison.doubt(Doubt::MayBeOtherRoute(opener.clone()));
        }
    }
    if run.watched.has_substituted {
        validator.log.details.runs[first_run..]
            .iter_mut()
            .for_each(|it| it.code = EXPLORING.to_owned());
        return Ok(Tried::Met(run.watched.edits));
    }
    let mut validation = validator.result_since(first_run, run.failure());
    let outcome = judge(validator, state, candidate, (ruling, checks), run, &validation).await?;
    if let Outcome::Rejected(rejection) = &outcome
        && validation.success
    {
        (validation.success, validation.error) =
            (false, Some(report::rejection(&candidate.author, rejection)));
    }
    if let Some(attempt) = attempt {
        attempt.validation_result = Some(validation);
    }
    Ok(Tried::Ended(outcome))
}

fn reason_not_to_run(
    validator: &Validator<'_>,
    state: &RepairState,
    candidate: &Candidate,
    ruling: &Ruling,
    checks: &MovedChecks,
) -> Option<Rejection> {
    if state.already_run.contains(&candidate.changes) {
        return Some(Rejection::AlreadyRun);
    }
    if let Some(closed) = state.on_github.refused_with(&delivery::edit_of(&candidate.changes)) {
        return Some(Rejection::TurnedDown(closed.html_url.clone()));
    }
    let mut violations = ruling.violations.clone();
    violations.extend(key_for_blocked_click(validator, state, candidate, ruling));
    if state.race.is_some() {
        let others = ruling.edits.iter().filter(|it| it.kind != EditKind::Wait);
        violations.extend(others.map(|it| {
            let what = format!("{}, and only a wait removes a race", it.what);
            Violation::new(Rule::UnknownEdit, it.path.clone(), Some(it.line), what)
        }));
    }
    if state.reference.is_err() {
        // Only a reference could show that these are harmless.
        violations.extend(checks.violations());
        violations.extend(removed_actions(validator, ruling));
    }
    if !violations.is_empty() {
        return Some(Rejection::Guard(violations));
    }
    let hole = state.reference.iter().flat_map(|it| &it.holes).next();
    if let Some(&hole) = hole
        && candidate.is_guess(ruling)
    {
        return Some(Rejection::UnsafeToTry(hole));
    }
    let needed = state.race.as_ref().map(|_| RUNS_OF_A_PROOF);
    validator.shortage_of(needed.unwrap_or(validator.passes_needed())).map(Rejection::TooFewRuns)
}

/// A key may take the place of a button that is gone, which the guard cannot tell from the source.
/// It may not get round a button that is disabled or covered.
fn key_for_blocked_click(
    validator: &Validator<'_>,
    state: &RepairState,
    candidate: &Candidate,
    ruling: &Ruling,
) -> Option<Violation> {
    let is_blocked = state.current.failure.failed_call().is_some_and(|call| call.is_blocked());
    let keys = |code: &str| code.matches(".press(").count();
    let edit = change::stretches(&change::between(&state.current.changes, &candidate.changes));
    let adds_key = edit.iter().any(|it| keys(&it.fixed_code) > keys(&it.original_code));
    let replaced =
        ruling.edits.iter().rfind(|edit| matches!(edit.kind, EditKind::ReplaceAction))?;
    (is_blocked && adds_key && !validator.allows(Rule::Force)).then(|| {
        let what = "a key takes the place of a click on a control that is disabled or covered";
        Violation::new(Rule::Force, replaced.path.clone(), Some(replaced.line), what.to_owned())
    })
}

fn removed_actions(validator: &Validator<'_>, ruling: &Ruling) -> Vec<Violation> {
    if validator.allows(Rule::Removed) {
        return Vec::new();
    }
    let removed = ruling.edits.iter().filter(|edit| matches!(edit.kind, EditKind::RemoveAction));
    let violation = |edit: &crate::guard::PermittedEdit| {
        let what = "a step is gone, and no baseline shows that nothing is lost with it";
        Violation::new(Rule::Removed, edit.path.clone(), Some(edit.line), what.to_owned())
    };
    removed.map(violation).collect()
}

async fn judge(
    validator: &mut Validator<'_>,
    state: &RepairState,
    candidate: &Candidate,
    (ruling, mut checks): (Ruling, MovedChecks),
    run: JudgedRun,
    validation: &ValidationResult,
) -> Result<Outcome> {
    checks.confirm_by(&run.comparison);
    let mut related_tests = Vec::new();
    let rejection = match &run.end {
        RunEnd::Failed(failure)
            if half_way::is_reached(validator, state, candidate, &run, failure).await? =>
        {
            None
        }
        RunEnd::Failed(failure) => {
            let diagnosis = state.triage(validator, failure).await?;
            reject_failing_run(state, candidate, &run, failure, diagnosis)
        }
        RunEnd::Passed(trace) => {
            match reject_passing_run(state, candidate, &ruling, &checks, &run, trace.as_deref()) {
                // They were run when that fix was made, and nothing is added to it.
                None if is_only_existing_fixes(state, candidate) => None,
                None => {
                    match related_tests::check(validator, &candidate.changes, &mut related_tests)
                        .await?
                    {
                        RelatedTests::Unharmed => None,
                        RelatedTests::Broken(how) => Some(Rejection::BreaksRelatedTest(how)),
                        RelatedTests::NotRun(shortage) => {
                            Some(Rejection::RelatedTestsNotRun(shortage))
                        }
                    }
                }
                rejection => rejection,
            }
        }
    };
    if let Some(rejection) = rejection {
        return Ok(Outcome::Rejected(rejection));
    }
    let later_failure = run.failure().cloned();
    let JudgedRun { comparison, recording, noise, .. } = run;
    let (validation, confirmed_checks) = (validation.clone(), checks.confirmed);
    let proof =
        Proof { ruling, comparison, validation, recording, noise, confirmed_checks, related_tests };
    Ok(Outcome::Accepted(Box::new(Accepted {
        proof,
        later_failure,
        later_checkpoints: Vec::new(),
    })))
}

fn is_only_existing_fixes(state: &RepairState, candidate: &Candidate) -> bool {
    matches!(candidate.author, Author::ExistingFix(_)) && state.own_causes().is_empty()
}

fn reject_passing_run(
    state: &RepairState,
    candidate: &Candidate,
    ruling: &Ruling,
    checks: &MovedChecks,
    run: &JudgedRun,
    trace: Option<&Trace>,
) -> Option<Rejection> {
    if !run.comparison.differences.is_empty() {
        return Some(Rejection::Differs(run.comparison.differences.clone()));
    }
    let unconfirmed = checks.violations();
    if !unconfirmed.is_empty() {
        return Some(Rejection::Guard(unconfirmed));
    }
    // The comparison has shown that nothing is lost with an action that the edit removes.
    let removes_action =
        ruling.edits.iter().any(|edit| matches!(edit.kind, EditKind::RemoveAction));
    let is_removal_proved = removes_action
        && (run.comparison.is_verified() || run.comparison.does_work_of_removed_step);
    // A wait takes the place of the read that had failed.
    if !is_removal_proved
        && state.race.is_none()
        && trace.is_some_and(|it| !state.all_steps_pass_in(it, &candidate.changes))
    {
        return Some(Rejection::StepSkipped);
    }
    let latest = candidate.author.locator_fix();
    let authors = state.authors();
    let earlier = authors.iter().filter_map(Author::locator_fix).filter(|fix| {
        // With no trace, only the latest edit knows where an old locator is still written.
        let is_current =
            trace.is_some() || latest.is_some_and(|it| it.old_locator != fix.old_locator);
        is_current && is_written_in(fix, &candidate.changes)
    });
    let mut from_diff = authors.iter().chain(candidate.authors()).filter_map(Author::diff_fix);
    let doubt = earlier
        .chain(candidate.authors().filter_map(Author::locator_fix))
        .find_map(|fix| fix.doubt(trace));
    doubt.or_else(|| from_diff.find_map(|fix| fix.doubt(trace?))).map(Rejection::NotBorneOut)
}

/// Returns `None` when the edit has got the test further, and what it did so far is right.
fn reject_failing_run(
    state: &RepairState,
    candidate: &Candidate,
    run: &JudgedRun,
    failure: &Evidence,
    diagnosis: Option<Diagnosis>,
) -> Option<Rejection> {
    let edit = change::between(&state.current.changes, &candidate.changes);
    let progress = state.current.failure.progress_of(failure, &edit);
    let (differences, headline) = (&run.comparison.differences, failure.failure.headline.clone());
    let differs = || Some(Rejection::Differs(differences.clone()));
    if run.was_stopped && !differences.is_empty() {
        return differs();
    }

    let diagnosis = diagnosis.filter(|diagnosis| {
        // What has been clicked or visited by mistake looks just like a fault of the site.
        let may_be_the_edits = match candidate.author {
            Author::Agent(_) => {
                let adds_address =
                    change::stretches(&edit).iter().any(|it| it.fixed_code.contains("://"));
                let has_moved =
                    progress != Progress::Same || state.current.failure.failure.action != "expect";
                adds_address || (diagnosis.is_about_content && has_moved)
            }
            _ => diagnosis.is_about_content && progress == Progress::Earlier,
        };
        // The page may also be upset by a write that the gate has withheld.
        !may_be_the_edits && (diagnosis.is_about_content || !run.has_withheld_writes)
    });
    let is_outage = diagnosis.as_ref().is_some_and(|it| it.finding.verdict == Verdict::Environment)
        || matches!(differences.first(), Some(Difference::RefusedWrite { .. }));
    match (diagnosis, progress) {
        (Some(diagnosis), _) if is_outage => Some(other_cause(diagnosis, progress)),
        (_, Progress::Further) if !differences.is_empty() => differs(),
        // Another candidate may be the right one.
        (Some(diagnosis), _)
            if diagnosis.is_about_content
                && candidate.author.is_guessing()
                && run.comparison.agreements.is_empty() =>
        {
            Some(Rejection::WrongResult(headline))
        }
        (Some(diagnosis), _) => Some(other_cause(diagnosis, progress)),
        (None, Progress::Further) if matches!(candidate.author, Author::CommitHook) => {
            Some(Rejection::WrongResult(headline))
        }
        (None, Progress::Further) => None,
        (None, Progress::Same) => Some(Rejection::SameStepFails(headline)),
        (None, Progress::Earlier) if !failure.has_run => Some(Rejection::DidNotRun(headline)),
        (None, Progress::Earlier) => Some(Rejection::EarlierStepFails(headline)),
    }
}

fn other_cause(diagnosis: Diagnosis, progress: Progress) -> Rejection {
    Rejection::OtherCause { diagnosis, got_further: progress == Progress::Further }
}
