//! A test that was set aside has not been seen to fail. It is tried on the fix of the test that has failed
//! at the same call, and gets no other verdict without a full run of its own.

use std::sync::Arc;

use super::{
    Conclusion, deliver, existing_fixes, history, reference,
    related_tests::{self, RelatedTests},
    repair_state::RepairState,
    reproduce::{self, Reproduced},
    validator::Validator,
};
use crate::{
    error::Result,
    evidence::Evidence,
    repair::{Author, Rejection, existing_fix::UncommittedFix},
    report,
    threads::lock,
    triage::Finding,
    types::Verdict,
};

/// Returns `None` when no fix gets the test past the call.
pub async fn try_existing_fixes(
    validator: &mut Validator<'_>,
    failure: Arc<Evidence>,
) -> Result<Option<Conclusion>> {
    let reference = reference::load(validator, &failure).await?;
    let mut state = RepairState::new(validator, failure, reference).await?;
    if !existing_fixes::has_one(validator, &state).await? {
        return Ok(None);
    }
    history::consult(validator, &mut state, history::Question::Culprit).await?;
    let fixes = existing_fixes::try_all(validator, &mut state).await?;
    if !fixes.is_empty() {
        let Some(fixes) = existing_fixes::delivered(validator, &state, fixes).await? else {
            validator.workspace.reset_to(&[]).await?;
            return Ok(None);
        };
        return deliver::existing(validator, fixes, &state)
            .await
            .map(|it| Some(Conclusion::Ended(it)));
    }
    // It has then failed at a later step, and with its full time.
    if state.proof().is_some() {
        validator.is_quiet = false;
        return super::propose_and_deliver(validator, state).await.map(Some);
    }
    validator.log.claims.release_cause(validator.context, &state.current.cause).await;
    Ok(None)
}

pub async fn run_in_full(validator: &mut Validator<'_>) -> Result<Reproduced> {
    validator.is_quiet = false;
    let reproduced = reproduce::in_full(validator).await?;
    if let Reproduced::Ended(Finding { verdict: Verdict::NotReproduced, .. }) = &reproduced
        && let Some((seat, tests)) = validator.context.seat.as_ref().zip(validator.tests())
    {
        lock(&seat.batch.passed_in_full).extend_from_slice(tests.selection.ids());
    }
    Ok(reproduced)
}

/// A test that was set aside may only have been slow, and a fix must not break it. So the fix in `state`
/// waits until each has tried it behind its own gate, or has had its full run. Returns the finding for a
/// fix that is withdrawn.
pub async fn wait_for_followers(
    validator: &mut Validator<'_>,
    state: &RepairState,
) -> Result<Option<Finding>> {
    let has_any =
        validator.first_report.iter().flat_map(|it| &it.tests).any(|it| it.was_set_aside());
    let context = validator.context;
    let Some(seat) = context.seat.as_ref().filter(|_| has_any) else { return Ok(None) };
    let (title, changes) = (validator.log.details.title.clone(), &state.current.changes);
    let known = lock(&seat.batch.passed_in_full).len();
    validator.log.claims.release_causes(context).await;
    seat.offer(UncommittedFix { title, causes: state.causes(), changes: changes.clone() }).await;
    validator.workspace.reset_to(changes).await?;
    if lock(&seat.batch.passed_in_full).len() == known {
        return Ok(None);
    }
    let rejection = match related_tests::check(validator, changes, &mut Vec::new()).await? {
        RelatedTests::Unharmed => return Ok(None),
        RelatedTests::Broken(how) => Rejection::BreaksRelatedTest(how),
        RelatedTests::NotRun(shortage) => Rejection::RelatedTestsNotRun(shortage),
    };
    let author = state.authors().pop().unwrap_or(Author::Agent(String::new()));
    Ok(Some(Finding::new(Verdict::NoSafeFix, report::rejection(&author, &rejection))))
}
