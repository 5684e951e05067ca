//! Takes one case in, from the caller or from the source, and tells the source how it ended.

use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::time::sleep;

use crate::{
    details::CaseDetails,
    error::{Code, Error, Result},
    event::Event,
    evidence,
    pipeline::{self, FirstRun, GRACE, LoopContext},
    threads::{blocking, isolated},
    types::{FailureCase, FailureCaseStatus, FixCompletionSummary, VerbosityLevel},
};

const LONGEST_PAUSE: Duration = Duration::from_secs(3600);
/// Before each further try to tell a source that has failed to take an outcome.
const PAUSES: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(1)];

/// A case that goes back to `pending`. It stays claimed for now, or the source would hand it
/// straight back.
pub struct Held {
    pub id: String,
    pub summary: Option<FixCompletionSummary>,
    /// `None` for a file that was refused.
    pub until: Option<Instant>,
}

/// What became of a case from the source.
pub struct Taken {
    pub status: FailureCaseStatus,
    /// `None` when it was refused.
    pub summary: Option<FixCompletionSummary>,
    pub held: Option<Held>,
}

impl LoopContext {
    pub async fn process_failure(
        &self,
        mut value: Value,
        first_run: Option<FirstRun>,
    ) -> Result<FixCompletionSummary> {
        let ended = self.work_on(&mut value, first_run).await?;
        self.tell_source(&ended.summary.failure_case_id, ended.status, Some(&ended.summary)).await;
        self.announce(&ended.summary, ended.details).await;
        Ok(ended.summary)
    }

    /// Fails only for a case that is refused.
    async fn work_on(
        &self,
        value: &mut Value,
        first_run: Option<FirstRun>,
    ) -> Result<pipeline::Ended> {
        let case = FailureCase::read(value)?;
        let _turn = match self.seat {
            Some(_) => None,
            None => Some(self.unless_stopped(self.shared.turns.acquire()).await),
        };
        let (redactor, saved, work_dir) =
            (self.reporter.redactor.clone(), case.clone(), self.config().work_dir.clone());
        redactor.learn_environment(&self.host.env);
        blocking(move || evidence::learn_case_secrets(&saved, &work_dir, &redactor)).await?;
        self.reporter.emit(Event::Received(value)).await;
        let (context, id) = (self.clone(), case.id.clone());
        match isolated(async move { pipeline::process(&context, &case, first_run).await }).await {
            Err(error) if error.code != Code::InvalidCase => {
                self.reporter.emit(Event::Error(&error)).await;
                Ok(pipeline::Ended::by_fault(id, error))
            }
            ended => ended,
        }
    }

    pub(super) async fn take(&self, mut value: Value, is_directory: bool) -> Taken {
        let mut held = None;
        let error = match self.work_on(&mut value, None).await {
            Ok(pipeline::Ended { summary, status, tries, details }) => {
                let id = summary.failure_case_id.clone();
                if status == FailureCaseStatus::Pending {
                    let until = Some(Instant::now() + back_off(self.config().cooldown, tries));
                    held = Some(Held { id, summary: Some(summary.clone()), until });
                } else {
                    self.tell_source(&id, status, Some(&summary)).await;
                }
                self.announce(&summary, details).await;
                return Taken { status, summary: Some(summary), held };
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
        let status =
            if is_directory { FailureCaseStatus::Pending } else { FailureCaseStatus::Unfixable };
        match id {
            Some(id) if is_directory => held = Some(Held { id, summary: None, until: None }),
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
        Taken { status, summary: None, held }
    }

    pub(super) async fn tell_source(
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
        let insist = async {
            let tell = || source.update(id, status, summary.map(|it| self.reporter.redacted(it)));
            for pause in PAUSES.into_iter().filter(|_| !source.is_directory()) {
                match tell().await {
                    Err(error) if error.code != Code::CaseNotFound => sleep(pause).await,
                    told => return told,
                }
            }
            tell().await
        };
        let told = tokio::select! {
            told = insist => told,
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

    pub async fn announce(&self, summary: &FixCompletionSummary, details: CaseDetails) {
        if !self.reporter.listener.shows_outcome(summary, details.redacted(&self.reporter.redactor))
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
