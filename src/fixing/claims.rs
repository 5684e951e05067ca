//! What a case has to itself while it is worked on: its id, and the cause that it repairs.

use std::time::Duration;

use super::Call;
use crate::{error::Result, lock::Lock, text::digest, workspace::StateDir};

const POLL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Claims {
    case_id: String,
    locks: Vec<Lock>,
    /// As the source knows it.
    cause: Option<String>,
}

impl Claims {
    pub async fn take_case(&mut self, call: &Call, state: &StateDir, id: &str) -> Result<()> {
        self.case_id = id.to_owned();
        self.locks.push(state.lock(&format!("case {id}"), &call.launcher).await?);
        Ok(())
    }

    /// Waits until no other case is repairing `cause`, in this checkout or, where the source can tell,
    /// on another machine. That one's fix is then there to be found.
    pub async fn take_cause(&mut self, call: &Call, state: &StateDir, cause: &str) -> Result<()> {
        let cause = digest(&format!("{} {cause}", call.config().git.base_branch));
        self.locks.push(state.lock(&format!("cause {cause}"), &call.launcher).await?);
        self.cause = Some(cause);
        self.confirm(call).await
    }

    /// A claim with the source may have run out while the source could not be reached.
    pub async fn confirm(&self, call: &Call) -> Result<()> {
        if let Some((source, cause)) = call.source.as_ref().zip(self.cause.as_ref()) {
            while !call.unless_stopped(source.claim_cause(cause, &self.case_id)).await?? {
                call.reporter
                    .listener
                    .stage("waiting for another worker, which has the same cause");
                call.unless_stopped(tokio::time::sleep(POLL)).await?;
            }
        }
        Ok(())
    }

    pub async fn release(self, call: &Call) {
        if let Some((source, cause)) = call.source.as_ref().zip(self.cause.as_ref()) {
            // One that is not released runs out.
            let _ = tokio::time::timeout(
                super::intake::GRACE,
                source.release_cause(cause, &self.case_id),
            )
            .await;
        }
    }
}
