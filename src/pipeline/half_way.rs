//! One step may have changed in two ways at once, so that the first edit alone does not get it done.
//! Such an edit is kept for the next to build on. Nothing is delivered until a whole run is right.

use std::sync::Arc;

use super::{repair_state::RepairState, step_turn, trial::JudgedRun, validator::Validator};
use crate::{
    change,
    error::Result,
    evidence::{Evidence, Progress},
    repair::{Candidate, step},
    threads::blocking,
    verify::{Difference, Doubt},
};

/// Whether `run` has got past a banner or to a moved page and fails there, or has got to the old
/// element, which now asks before it does its work.
pub async fn is_reached(
    validator: &Validator<'_>,
    state: &RepairState,
    candidate: &Candidate,
    run: &JudgedRun,
    failure: &Arc<Evidence>,
) -> Result<bool> {
    if run.was_stopped || !validator.context.config().healer {
        return Ok(false);
    }
    let edit = change::between(&state.current.changes, &candidate.changes);
    let (comparison, step) = (&run.comparison, candidate.author.step_fix());
    match state.current.failure.progress_of(failure, &edit) {
        Progress::Earlier => return Ok(false),
        Progress::Same => {
            return Ok(step.is_some_and(|it| it.is_partial) && comparison.differences.is_empty());
        }
        Progress::Further => {}
    }
    let has_new_words = comparison.follows_rewording
        || comparison.doubts.iter().any(|it| matches!(it, Doubt::NewWords { .. }));
    let lacks_write =
        comparison.differences.iter().any(|it| matches!(it, Difference::MissingWrite(_)));
    let is_unfinished =
        lacks_write && comparison.differences.iter().all(Difference::may_be_unfinished);
    if !is_unfinished || (has_new_words && step.is_none()) {
        return Ok(false);
    }
    let case = step_turn::case_of(validator, state, failure);
    blocking(move || step::awaits_confirmation(&case())).await
}
