//! Keeps taking cases from the source, as many at a time as the config allows.

mod batch;
mod intake;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::Value;
use tokio::{
    task::JoinSet,
    time::{sleep, timeout},
};

use crate::{
    error::{Code, Error, Result},
    event::Event,
    pipeline::{GRACE, LoopContext},
    source::{Source, identity},
    text::head,
    types::{FailureCaseStatus, FixCompletionSummary},
};
use intake::{Held, Taken};

const POLL: Duration = Duration::from_millis(500);
/// How many ended cases a watch remembers, to notice a source that hands one out again.
const MAX_REMEMBERED: usize = 100;

struct Scheduler<'a> {
    context: &'a LoopContext,
    source: &'a Arc<dyn Source>,
    /// Each with its identity.
    working: JoinSet<(String, Taken)>,
    in_progress: HashSet<String>,
    ended: HashMap<String, FailureCaseStatus>,
    held: Vec<Held>,
    summaries: Vec<FixCompletionSummary>,
}

enum Polled {
    Started,
    /// A case that has been dealt with. The source has been told so again.
    Again(Error),
    Nothing,
}

impl LoopContext {
    pub async fn run_once(&self) -> Result<Vec<FixCompletionSummary>> {
        let mut scheduler = Scheduler::open(self, "runOnce")?;
        let mut first_batch = self.config().delivers_together();
        let drained = loop {
            let polled = match std::mem::take(&mut first_batch) {
                true => scheduler.take_all().await,
                false => scheduler.poll().await,
            };
            match polled {
                Ok(Polled::Started) => {}
                // In a folder this is a copy of a file. It ends as the first did, without more runs.
                Ok(Polled::Again(_)) if scheduler.source.is_directory() => {}
                Ok(Polled::Nothing) if scheduler.finish_one().await => {}
                Ok(Polled::Nothing) => break Ok(()),
                Ok(Polled::Again(error)) | Err(error) => break Err(error),
            }
        };
        let summaries = scheduler.close().await;
        match drained {
            Err(error) if error.code != Code::Stopped => Err(error),
            _ => Ok(summaries),
        }
    }

    /// Ends when the loop is stopped.
    pub async fn watch(&self) -> Result<()> {
        let mut scheduler = Scheduler::open(self, "start")?;
        self.reporter.emit(Event::Started).await;
        self.reporter.listener.watching().await;
        let mut setbacks = 0;
        loop {
            scheduler.tidy().await;
            match scheduler.poll().await {
                Ok(Polled::Started) => continue,
                Ok(Polled::Nothing) => {
                    scheduler.ended.clear();
                    setbacks = 0;
                }
                Err(error) if error.code == Code::Stopped => break,
                Ok(Polled::Again(error)) | Err(error) => {
                    setbacks += 1;
                    self.reporter.emit(Event::Error(&error)).await;
                }
            }
            if self.unless_stopped(sleep(POLL * (1 << setbacks.min(7)))).await.is_err() {
                break;
            }
        }
        scheduler.close().await;
        self.reporter.emit(Event::Stopped).await;
        Ok(())
    }
}

impl<'a> Scheduler<'a> {
    fn open(context: &'a LoopContext, method: &str) -> Result<Self> {
        let source = context.source.as_ref().ok_or_else(|| {
            let message = format!(
                "{method}() needs a source. Pass one as the second argument of FixingLoop, such as \
                 new FileFailureSource('./failure-cases')."
            );
            Error::new(Code::InvalidArgument, message)
        })?;
        let (working, in_progress, ended, held, summaries) = Default::default();
        Ok(Self { context, source, working, in_progress, ended, held, summaries })
    }

    /// Starts on the source's next case, and returns when there is room for another.
    async fn poll(&mut self) -> Result<Polled> {
        let Some(value) = self.next().await? else { return Ok(Polled::Nothing) };
        let case = identity(&value);
        while self.in_progress.contains(&case) && self.finish_one().await {}
        if let Some(&status) = self.ended.get(&case) {
            self.context.tell_source(value["id"].as_str().unwrap_or(""), status, None).await;
            return Ok(Polled::Again(handed_back(&value)));
        }
        self.in_progress.insert(case.clone());
        let (context, is_directory) = (self.context.clone(), self.source.is_directory());
        self.working.spawn(async move { (case, context.take(value, is_directory).await) });
        if self.working.len() >= self.context.config().cases_at_once() {
            self.finish_one().await;
        }
        Ok(Polled::Started)
    }

    /// Works on all the cases that the source has, as one batch. It ends at one that is handed out twice.
    async fn take_all(&mut self) -> Result<Polled> {
        let (mut cases, mut seen) = (Vec::new(), HashSet::new());
        let drained = loop {
            match self.next().await {
                Ok(Some(value)) if seen.insert(identity(&value)) || self.source.is_directory() => {
                    cases.push(value)
                }
                Ok(Some(value)) => break Ok(Polled::Again(handed_back(&value))),
                other => break other.map(|_| Polled::Nothing),
            }
        };
        // A copy of a file ends as the first does.
        seen.clear();
        let (cases, copies): (Vec<_>, Vec<_>) =
            cases.into_iter().partition(|it| seen.insert(identity(it)));
        let is_directory = self.source.is_directory();
        let work = |context: LoopContext, value: Value| async move {
            (identity(&value), context.take(value, is_directory).await)
        };
        for ended in self.context.in_batch(cases, work).await {
            self.file(Ok(ended)).await;
        }
        for copy in copies {
            let status =
                self.ended.get(&identity(&copy)).copied().unwrap_or(FailureCaseStatus::Pending);
            self.context.tell_source(copy["id"].as_str().unwrap_or(""), status, None).await;
        }
        drained
    }

    async fn next(&self) -> Result<Option<Value>> {
        if self.context.launcher.cancel.is_cancelled() {
            return Err(Error::stopped());
        }
        let mut next = self.source.next();
        if let Ok(next) = self.context.unless_stopped(&mut next).await {
            return next;
        }
        match timeout(GRACE, next).await {
            Ok(Ok(Some(value))) => {
                if let Some(id) = value["id"].as_str() {
                    self.context.tell_source(id, FailureCaseStatus::Pending, None).await;
                }
            }
            Ok(_) => {}
            Err(_) => self.source.abandon_next().await,
        }
        Err(Error::stopped())
    }

    /// False when no case is being worked on.
    async fn finish_one(&mut self) -> bool {
        let Some(joined) = self.working.join_next().await else { return false };
        self.file(joined).await;
        true
    }

    async fn file(&mut self, joined: std::result::Result<(String, Taken), tokio::task::JoinError>) {
        match joined {
            Ok((case, Taken { status, summary, held })) => {
                self.in_progress.remove(&case);
                self.ended.insert(case, status);
                self.summaries.extend(summary);
                self.held.extend(held);
            }
            Err(cause) => self.context.reporter.emit(Event::Error(&Error::internal(cause))).await,
        }
    }

    /// For a watch, in which a case may rightly come again, and nothing may pile up.
    async fn tidy(&mut self) {
        while let Some(joined) = self.working.try_join_next() {
            self.file(joined).await;
        }
        self.summaries.clear();
        let may_return = self.source.is_directory() || self.ended.len() > MAX_REMEMBERED;
        self.ended.retain(|_, status| !may_return && *status != FailureCaseStatus::Pending);
        for refused in self.held.extract_if(.., |it| it.until.is_none()).collect::<Vec<_>>() {
            self.source.set_aside(&refused.id).await;
        }
        self.release(|it| it.until.is_some_and(|until| until <= Instant::now())).await;
    }

    async fn release(&mut self, is_due: impl Fn(&Held) -> bool) {
        for Held { id, summary, .. } in
            self.held.extract_if(.., |it| is_due(it)).collect::<Vec<_>>()
        {
            self.context.tell_source(&id, FailureCaseStatus::Pending, summary.as_ref()).await;
        }
    }

    async fn close(mut self) -> Vec<FixCompletionSummary> {
        while self.finish_one().await {}
        self.release(|_| true).await;
        self.summaries
    }
}

fn handed_back(case: &Value) -> Error {
    let message = format!(
        "The source handed out the case {} again after it was dealt with. Its next() must claim a \
         case, and return null when none is pending.",
        head(&case["id"].to_string(), 150)
    );
    Error::new(Code::Source, message)
}
