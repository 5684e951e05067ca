//! What a case has to itself while it is worked on: its id, and the causes that it repairs.

use std::time::Duration;

use super::LoopContext;
use crate::{error::Result, lock::Lock, text::digest, workspace::StateDir};

const POLL: Duration = Duration::from_millis(500);
/// Two scripts that meet two causes in opposite order would wait for each other for ever.
const LONGEST_WAIT_WITH_A_CAUSE: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct Claims {
    case_id: String,
    locks: Vec<Lock>,
    /// The causes that it holds, by the digests that the source was given.
    causes: Vec<String>,
}

impl Claims {
    pub async fn take_case(
        &mut self,
        context: &LoopContext,
        state: &StateDir,
        id: &str,
    ) -> Result<()> {
        self.case_id = id.to_owned();
        self.locks.push(state.lock(&format!("case {id}"), &context.launcher).await?);
        Ok(())
    }

    /// Waits until no other case is repairing `cause`, in this checkout or, where the source can tell,
    /// on another machine. That one's fix is then there to be found.
    pub async fn take_cause(
        &mut self,
        context: &LoopContext,
        state: &StateDir,
        cause: &str,
    ) -> Result<()> {
        let cause = digest(&format!("{} {cause}", context.config().git.base_branch));
        if self.causes.contains(&cause) {
            return Ok(());
        }
        let patience =
            if self.causes.is_empty() { Duration::MAX } else { LONGEST_WAIT_WITH_A_CAUSE };
        let taking = async {
            self.locks.push(state.lock(&format!("cause {cause}"), &context.launcher).await?);
            self.causes.push(cause.clone());
            self.confirm(context).await
        };
        tokio::time::timeout(patience, taking).await.unwrap_or_else(|_| {
            self.causes.retain(|it| *it != cause);
            Ok(())
        })
    }

    /// A claim with the source may have run out while the source could not be reached.
    pub async fn confirm(&self, context: &LoopContext) -> Result<()> {
        let Some(source) = &context.source else { return Ok(()) };
        for cause in &self.causes {
            while !context.unless_stopped(source.claim_cause(cause, &self.case_id)).await?? {
                context
                    .reporter
                    .listener
                    .stage("waiting for another worker, which has the same cause");
                context.unless_stopped(tokio::time::sleep(POLL)).await?;
            }
        }
        Ok(())
    }

    pub async fn release(self, context: &LoopContext) {
        let Some(source) = &context.source else { return };
        for cause in &self.causes {
            // One that is not released runs out.
            let release = source.release_cause(cause, &self.case_id);
            let _ = tokio::time::timeout(super::GRACE, release).await;
        }
    }
}
