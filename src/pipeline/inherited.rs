//! A pull request is not the place to repair what already fails on the branch that it is to be merged into.

use super::{existing_fixes, repair_state::RepairState, validator::Validator};
use crate::{error::Result, report, triage::Finding, types::Verdict};

/// Returns the finding for such a failure, unless it has a fix that the test can be tried on.
pub async fn finding_for(
    validator: &mut Validator<'_>,
    state: &RepairState,
) -> Result<Option<Finding>> {
    let git = &validator.context.config().git;
    let is_inherited =
        git.is_pull_request && state.history.as_ref().is_some_and(|it| it.fails_before_branch);
    if !is_inherited || existing_fixes::has_one(validator, state).await? {
        return Ok(None);
    }
    validator.log.summary.diagnosis = Some("inherited".to_owned());
    let failure = report::failure(state.current.location.as_ref(), &state.current.failure);
    Ok(Some(Finding::new(Verdict::NoSafeFix, report::inherited(&failure, &git.target_branch))))
}
