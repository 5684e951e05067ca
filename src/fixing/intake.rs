//! Takes cases from the caller or from the source, and tells the source how each ended.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::Value;
use tokio::time::{sleep, timeout};

use super::{Call, FirstRun, way};
use crate::{
    dossier::Dossier,
    error::{Code, Error, Result},
    event::Event,
    evidence,
    source::Source,
    text::digest,
    threads::{blocking, isolated},
    types::{FailureCase, FailureCaseStatus, FixCompletionSummary, VerbosityLevel},
};

const POLL: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);
/// How long a source gets to answer once the loop is stopping.
const GRACE: Duration = Duration::from_secs(3);

/// A case that goes back to `pending`. It stays claimed for now, or the source would hand it
/// straight back.
struct Held {
    id: String,
    summary: Option<FixCompletionSummary>,
    /// `None` for a file that was refused.
    until: Option<Instant>,
}

impl Call {
    pub async fn process_failure(
        &self,
        mut value: Value,
        first_run: Option<FirstRun>,
    ) -> Result<FixCompletionSummary> {
        let ended = self.work_on(&mut value, first_run).await?;
        self.tell_source(&ended.summary.failure_case_id, ended.status, Some(&ended.summary)).await;
        self.announce(&ended.summary, ended.dossier).await;
        Ok(ended.summary)
    }

    pub async fn run_once(&self) -> Result<Vec<FixCompletionSummary>> {
        let source = self.require_source("runOnce")?;
        let (mut summaries, mut held, mut taken) = (Vec::new(), Vec::new(), HashMap::new());
        let drained = loop {
            let value = match self.next(source).await {
                Ok(Some(value)) => value,
                other => break other.map(drop),
            };
            let case = identity(&value);
            // In a folder this is a copy of a file. It ends as the first did, without more runs.
            if let Some(&status) = taken.get(&case) {
                self.tell_source(value["id"].as_str().unwrap_or(""), status, None).await;
                if source.is_directory() {
                    continue;
                }
                break Err(handed_back(&value));
            }
            let (status, summary) = self.take(value, source, &mut held).await;
            taken.insert(case, status);
            summaries.extend(summary);
        };
        self.release(&mut held, |_| true).await;
        match drained {
            Err(error) if error.code != Code::Stopped => Err(error),
            _ => Ok(summaries),
        }
    }

    /// Ends when the loop is stopped.
    pub async fn watch(&self) -> Result<()> {
        let source = self.require_source("start")?;
        self.reporter.emit(Event::Started).await;
        self.reporter.listener.watching().await;
        let (mut held, mut setbacks) = (Vec::new(), 0);
        let mut last: Option<(String, FailureCaseStatus)> = None;
        loop {
            self.release(&mut held, |it| it.until.is_some_and(|until| until <= Instant::now()))
                .await;
            let failure = match self.next(source).await {
                Ok(Some(value)) => {
                    match last.take().filter(|(case, _)| *case == identity(&value)) {
                        Some((case, status)) => {
                            self.tell_source(value["id"].as_str().unwrap_or(""), status, None)
                                .await;
                            last = Some((case, status));
                            Some(handed_back(&value))
                        }
                        None => {
                            let case = identity(&value);
                            let (status, _) = self.take(value, source, &mut held).await;
                            for refused in
                                held.extract_if(.., |it| it.until.is_none()).collect::<Vec<_>>()
                            {
                                source.set_aside(&refused.id).await;
                            }
                            let may_return =
                                status == FailureCaseStatus::Pending || source.is_directory();
                            last = (!may_return).then_some((case, status));
                            continue;
                        }
                    }
                }
                Ok(None) => None,
                Err(error) if error.code == Code::Stopped => break,
                Err(error) => Some(error),
            };
            match failure {
                Some(error) => {
                    setbacks += 1;
                    self.reporter.emit(Event::Error(&error)).await;
                }
                None => (last, setbacks) = (None, 0),
            }
            if self.unless_stopped(sleep(POLL * (1 << setbacks.min(7)))).await.is_err() {
                break;
            }
        }
        self.release(&mut held, |_| true).await;
        self.reporter.emit(Event::Stopped).await;
        Ok(())
    }

    fn require_source(&self, method: &str) -> Result<&Arc<dyn Source>> {
        self.source.as_ref().ok_or_else(|| {
            let message = format!(
                "{method}() needs a source. Pass one as the second argument of FixingLoop, such as \
                 new FileFailureSource('./failure-cases')."
            );
            Error::new(Code::InvalidArgument, message)
        })
    }

    async fn next(&self, source: &Arc<dyn Source>) -> Result<Option<Value>> {
        if self.launcher.cancel.is_cancelled() {
            return Err(Error::stopped());
        }
        let mut next = source.next();
        if let Ok(next) = self.unless_stopped(&mut next).await {
            return next;
        }
        match timeout(GRACE, next).await {
            Ok(Ok(Some(value))) => {
                if let Some(id) = value["id"].as_str() {
                    self.tell_source(id, FailureCaseStatus::Pending, None).await;
                }
            }
            Ok(_) => {}
            Err(_) => source.abandon_next().await,
        }
        Err(Error::stopped())
    }

    /// Fails only for a case that is refused.
    async fn work_on(&self, value: &mut Value, first_run: Option<FirstRun>) -> Result<way::Ended> {
        let case = FailureCase::read(value)?;
        let _turn = self.unless_stopped(self.shared.turn.lock()).await;
        let (redactor, saved, work_dir) =
            (self.reporter.redactor.clone(), case.clone(), self.config().work_dir.clone());
        redactor.learn_environment(&self.host.env);
        blocking(move || redactor.learn(evidence::secrets_of(&saved, &work_dir))).await?;
        self.reporter.emit(Event::Received(value)).await;
        let (call, id) = (self.clone(), case.id.clone());
        match isolated(async move { way::process(&call, &case, first_run).await }).await {
            Err(error) if error.code != Code::InvalidCase => {
                self.reporter.emit(Event::Error(&error)).await;
                Ok(way::Ended::by_fault(id, error))
            }
            ended => ended,
        }
    }

    /// Works on a case from the source. One that is refused has no summary.
    async fn take(
        &self,
        mut value: Value,
        source: &Arc<dyn Source>,
        held: &mut Vec<Held>,
    ) -> (FailureCaseStatus, Option<FixCompletionSummary>) {
        let error = match self.work_on(&mut value, None).await {
            Ok(way::Ended { summary, status, tries, dossier }) => {
                let id = summary.failure_case_id.clone();
                if status == FailureCaseStatus::Pending {
                    let until = Some(Instant::now() + back_off(self.config().cooldown, tries));
                    held.push(Held { id, summary: Some(summary.clone()), until });
                } else {
                    self.tell_source(&id, status, Some(&summary)).await;
                }
                self.announce(&summary, dossier).await;
                return (status, Some(summary));
            }
            Err(error) => error,
        };
        let id = value["id"].as_str().map(str::to_owned);
        let name = id
            .as_ref()
            .map_or("A case".to_owned(), |id| format!("The case {:?}", crate::text::head(id, 150)));
        self.reporter
            .emit(Event::Error(&Error::new(error.code, format!("{name} was refused. {error}"))))
            .await;
        let status = if source.is_directory() {
            FailureCaseStatus::Pending
        } else {
            FailureCaseStatus::Unfixable
        };
        match id {
            Some(id) if source.is_directory() => held.push(Held { id, summary: None, until: None }),
            Some(id) => {
                let reason = Some(error.message);
                let summary = FixCompletionSummary {
                    failure_case_id: id.clone(),
                    reason,
                    ..Default::default()
                };
                self.tell_source(&id, status, Some(&summary)).await;
            }
            None => {}
        }
        (status, None)
    }

    async fn release(&self, held: &mut Vec<Held>, is_due: impl Fn(&Held) -> bool) {
        let due: Vec<_> = held.extract_if(.., |it| is_due(it)).collect();
        for Held { id, summary, .. } in due {
            self.tell_source(&id, FailureCaseStatus::Pending, summary.as_ref()).await;
        }
    }

    async fn tell_source(
        &self,
        id: &str,
        status: FailureCaseStatus,
        summary: Option<&FixCompletionSummary>,
    ) {
        let Some(source) = &self.source else { return };
        let give_up = async {
            self.launcher.cancel.cancelled().await;
            sleep(GRACE).await;
        };
        let told = tokio::select! {
            told = source.update(id, status, summary.map(|it| self.reporter.redacted(it))) => told,
            () = give_up => Err(Error::new(
                Code::Source,
                format!("The source's updateStatus() for {id:?} did not finish before the stop. Check that case."),
            )),
        };
        // `processFailure` may be given a case that never was in the source.
        if let Some(error) = told.err().filter(|error| error.code != Code::CaseNotFound) {
            self.reporter.emit(Event::Error(&error)).await;
        }
    }

    pub async fn announce(&self, summary: &FixCompletionSummary, dossier: Dossier) {
        if !self.reporter.listener.shows_outcome(summary, dossier.redacted(&self.reporter.redactor))
        {
            let verdict = summary.verdict.map_or("", |it| it.label());
            let reason = summary.reason.as_deref().unwrap_or("");
            let line = format!("{}: {verdict}. {reason}", summary.failure_case_id);
            self.reporter.say(VerbosityLevel::Quiet, line).await;
        }
        self.reporter.emit(Event::Completed(summary)).await;
    }
}

/// 30 cooldowns, and four times as long after each further try.
fn back_off(cooldown: Duration, tries: u32) -> Duration {
    let first = (cooldown * 30).max(Duration::from_secs(1));
    (first * 4_u32.pow(tries.clamp(1, 8) - 1)).min(LONGEST_PAUSE)
}

/// Two failures may share an id, so more than the id tells a case.
fn identity(case: &Value) -> String {
    let parts = [&case["id"], &case["timestamp"], &case["script"], &case["failure"]["error"]];
    digest(&serde_json::json!(parts).to_string())
}

fn handed_back(case: &Value) -> Error {
    let message = format!(
        "The source handed out the case {} again after it was dealt with. Its next() must claim a \
         case, and return null when none is pending.",
        crate::text::head(&case["id"].to_string(), 150)
    );
    Error::new(Code::Source, message)
}
