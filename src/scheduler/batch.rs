//! Works on cases that are all known at the start.

use std::sync::Arc;

use futures::future::join_all;

use crate::{
    error::{Code, Error},
    event::Event,
    pipeline::{Batch, LoopContext},
};

impl LoopContext {
    /// Has `work` take each of `cases` as a part of one batch. It gets its turn in their order.
    pub async fn in_batch<C, T, F: Future<Output = T>>(
        &self,
        cases: Vec<C>,
        work: impl Fn(LoopContext, C) -> F,
    ) -> Vec<T> {
        let _turn = self.unless_stopped(self.shared.turns.acquire()).await;
        let batch = Arc::new(Batch::default());
        let seated: Vec<_> = cases.into_iter().map(|case| (batch.seat(), case)).collect();
        let work = &work;
        let results = join_all(seated.into_iter().map(|(seat, case)| async move {
            seat.start().await;
            work(Self { seat: Some(seat), ..self.clone() }, case).await
        }))
        .await;
        let problems = match batch.close(self).await {
            Ok(problems) => problems.into_iter().map(|it| Error::new(Code::Command, it)).collect(),
            Err(error) => vec![error],
        };
        for problem in problems.iter().filter(|it| it.code != Code::Stopped) {
            self.reporter.emit(Event::Error(problem)).await;
        }
        results
    }
}
