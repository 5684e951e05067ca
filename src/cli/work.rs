//! Hands the cases of a command to the loop: as a batch, or one by one.

use futures::{StreamExt, stream};
use serde_json::Value;

use super::Job;
use crate::{
    error::{Error, Result},
    pipeline::{Batch, FirstRun, LoopContext},
    threads::lock,
};

pub struct Work {
    /// A failure that could not be made into a case is reported in its turn.
    pub case: Result<Value>,
    pub first_run: Option<FirstRun>,
}

impl Work {
    pub fn of(case: Value) -> Self {
        Self { case: Ok(case), first_run: None }
    }
}

impl Job {
    /// For the tests of one Playwright run, which can share a workspace and further runs.
    pub async fn work_on_tests(&self, work: Vec<Work>) -> Result<()> {
        let config = self.context.config();
        if config.delivers_together() || !Batch::is_for(work.len(), config) {
            return self.work_on(work).await;
        }
        self.as_batch(work).await
    }

    /// With `--together`, nothing is begun until `finish_work`.
    pub async fn work_on(&self, work: Vec<Work>) -> Result<()> {
        if self.context.config().delivers_together() {
            lock(&self.postponed).extend(work);
            return Ok(());
        }
        // After a stop, each case that has begun still clears up.
        let cases = stream::iter(work).map(|it| self.process(self.context.clone(), it));
        cases
            .buffer_unordered(self.context.config().cases_at_once())
            .collect::<Vec<_>>()
            .await
            .into_iter()
            .collect()
    }

    pub async fn finish_work(&self) -> Result<()> {
        let work = std::mem::take(&mut *lock(&self.postponed));
        self.as_batch(work).await
    }

    async fn as_batch(&self, work: Vec<Work>) -> Result<()> {
        self.context
            .in_batch(work, |context, it| self.process(context, it))
            .await
            .into_iter()
            .collect()
    }

    /// A case that is refused does not keep the others from their turn.
    async fn process(&self, context: LoopContext, Work { case, first_run }: Work) -> Result<()> {
        if context.launcher.cancel.is_cancelled() {
            return Err(Error::stopped());
        }
        if let Err(error) = async { context.process_failure(case?, first_run).await }.await {
            self.results.add_problem(&self.hide(error).message);
        }
        Ok(())
    }
}
