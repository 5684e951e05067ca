//! What a case has to itself while it is worked on: its id, and the causes that it repairs.

use std::time::Duration;

use super::LoopContext;
use crate::{
    error::{Code, Error, Result},
    lock::Lock,
    text::digest,
    threads::lock,
    workspace::StateDir,
};

const POLL: Duration = Duration::from_millis(500);
/// Two scripts that meet two causes in opposite order would wait for each other for ever.
const LONGEST_WAIT_WITH_A_CAUSE: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct Claims {
    case_id: String,
    case_lock: Option<Lock>,
    /// The causes that it holds, by the digests that the source was given.
    causes: Vec<(String, Lock)>,
}

impl Claims {
    pub async fn take_case(
        &mut self,
        context: &LoopContext,
        state: &StateDir,
        id: &str,
    ) -> Result<()> {
        // The other may hold its lock until the batch ends.
        if context.seat.as_ref().is_some_and(|it| !lock(&it.batch.ids).insert(id.to_owned())) {
            return Err(Error::new(
                Code::Io,
                "Another case of this run has the same id. Run again for this one.",
            ));
        }
        self.case_id = id.to_owned();
        self.case_lock = Some(state.lock(&format!("case {id}"), &context.launcher).await?);
        Ok(())
    }

    /// Waits until no other case is repairing `cause`, in this checkout or, where the source can tell,
    /// on another machine. That one's fix is then there to be found. Returns whether another case of the
    /// batch has used the workspace meanwhile.
    pub async fn take_cause(
        &mut self,
        context: &LoopContext,
        state: &StateDir,
        cause: &str,
    ) -> Result<bool> {
        let cause = name_of(cause, context);
        if self.causes.iter().any(|it| it.0 == cause) {
            return Ok(false);
        }
        let mut was_away = false;
        if let Some(seat) = &context.seat {
            was_away = seat.wait_for_cause(&cause).await;
            if seat.is_taken(&cause) {
                return Ok(was_away);
            }
            seat.take_cause(&cause);
        }
        // The other cases of a batch hold causes too.
        let holds_none = self.causes.is_empty() && context.seat.is_none();
        let patience = if holds_none { Duration::MAX } else { LONGEST_WAIT_WITH_A_CAUSE };
        let taking = async {
            let lock = state.lock(&format!("cause {cause}"), &context.launcher).await?;
            self.causes.push((cause.clone(), lock));
            self.confirm(context).await
        };
        match tokio::time::timeout(patience, taking).await {
            Ok(taken) => taken?,
            Err(_) => self.causes.retain(|it| it.0 != cause),
        }
        Ok(was_away)
    }

    /// A claim with the source may have run out while the source could not be reached.
    pub async fn confirm(&self, context: &LoopContext) -> Result<()> {
        let Some(source) = &context.source else { return Ok(()) };
        for (cause, _) in &self.causes {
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

    pub async fn release_cause(&mut self, context: &LoopContext, cause: &str) {
        let cause = name_of(cause, context);
        self.release_those(context, |it| it == cause).await;
    }

    pub async fn release_causes(&mut self, context: &LoopContext) {
        self.release_those(context, |_| true).await;
    }

    pub async fn release(mut self, context: &LoopContext) {
        self.release_causes(context).await;
    }

    async fn release_those(&mut self, context: &LoopContext, is_meant: impl Fn(&str) -> bool) {
        let released: Vec<_> = self.causes.extract_if(.., |it| is_meant(&it.0)).collect();
        context.seat.iter().for_each(|it| it.release_causes(&is_meant));
        let Some(source) = &context.source else { return };
        for (cause, _) in &released {
            // One that is not released runs out.
            let release = source.release_cause(cause, &self.case_id);
            let _ = tokio::time::timeout(super::GRACE, release).await;
        }
    }
}

fn name_of(cause: &str, context: &LoopContext) -> String {
    digest(&format!("{} {cause}", context.config().git.base_branch))
}
