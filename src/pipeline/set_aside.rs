//! A test that was set aside has not been seen to fail. It is tried on the fix of the test that has failed
//! at the same call, and gets no other verdict without a full run of its own.

use std::sync::Arc;

use super::{
    Conclusion, deliver, existing_fixes, history, reference, repair_state::RepairState,
    validator::Validator,
};
use crate::{error::Result, evidence::Evidence};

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
