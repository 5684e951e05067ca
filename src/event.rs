//! Events and log lines on their way to the user. Everything passes the redactor here.

use std::{
    pin::Pin,
    sync::{Arc, Mutex},
};

use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    details::CaseDetails,
    error::Error,
    redact::Redactor,
    text::printable,
    types::{FixAttempt, FixAttemptStatus, FixCompletionSummary, VerbosityLevel},
};

pub type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// Where JavaScript plugs in. Each future ends when the listeners have run, which keeps the order.
pub trait Listener: Send + Sync {
    fn emit(&self, name: &'static str, arguments: Value) -> BoxFuture<'_, ()>;
    fn print(&self, line: String) -> BoxFuture<'_, ()>;
    /// A line about the case that is being worked on.
    fn progress(&self, case_id: &str, line: String) -> BoxFuture<'_, ()> {
        self.print(format!("{case_id}: {line}"))
    }
    /// What is going on right now, for a display that is redrawn.
    fn stage(&self, _text: &str) {}
    /// Returns false when the outcome is still to be printed.
    fn shows_outcome(&self, _summary: &FixCompletionSummary, _details: CaseDetails) -> bool {
        false
    }
    /// Lets `start()` resolve.
    fn watching(&self) -> BoxFuture<'_, ()>;
    fn stderr(&self, data: String) -> BoxFuture<'_, ()>;
    /// The answer of the user's `canUseTool`, which may never come.
    fn can_use_tool(
        &self,
        name: &str,
        input: &Value,
        id: &str,
    ) -> BoxFuture<'_, Result<Value, Error>>;
}

pub enum Event<'a> {
    Started,
    Stopped,
    /// The case as its source gave it.
    Received(&'a Value),
    /// The attempt has just taken its current status.
    Attempt(&'a FixAttempt),
    PrCreated(&'a str),
    Completed(&'a FixCompletionSummary),
    Error(&'a Error),
    /// An `agent:*` event with its arguments.
    Agent(&'static str, Value),
    AgentError(&'a Error),
}

#[derive(Clone)]
pub struct Reporter {
    pub listener: Arc<dyn Listener>,
    pub redactor: Redactor,
    pub verbosity: Arc<Mutex<VerbosityLevel>>,
}

impl Reporter {
    pub async fn emit(&self, event: Event<'_>) {
        let (name, arguments) = match event {
            Event::Started => ("started", json!([])),
            Event::Stopped => ("stopped", json!([])),
            Event::Received(case) => ("failure:received", json!([case])),
            Event::Attempt(attempt) if attempt.status == FixAttemptStatus::NewError => {
                let new_error = attempt
                    .validation_result
                    .as_ref()
                    .and_then(|it| it.error.as_ref())
                    .or(attempt.error.as_ref());
                (attempt_event(attempt.status), json!([attempt, new_error]))
            }
            Event::Attempt(attempt) => (attempt_event(attempt.status), json!([attempt])),
            Event::PrCreated(url) => return self.listener.emit("pr:created", json!([url])).await,
            Event::Completed(summary) => ("failure:completed", json!([summary])),
            Event::Error(error) => ("error", json!([error])),
            Event::Agent(name, arguments) => (name, arguments),
            Event::AgentError(error) => ("agent:error", json!([error])),
        };
        self.listener.emit(name, self.redacted(&arguments)).await;
    }

    /// Prints `text` when the verbosity is `level` or more.
    pub async fn say(&self, level: VerbosityLevel, text: impl AsRef<str>) {
        if let Some(line) = self.line(level, text.as_ref()) {
            self.listener.print(line).await;
        }
    }

    pub async fn progress(&self, case_id: &str, text: impl AsRef<str>) {
        if let Some(line) = self.line(VerbosityLevel::Normal, text.as_ref()) {
            self.listener.progress(case_id, line).await;
        }
    }

    fn line(&self, level: VerbosityLevel, text: &str) -> Option<String> {
        let is_wanted = self.verbosity.lock().is_ok_and(|verbosity| *verbosity >= level);
        is_wanted.then(|| printable(&self.redactor.text(text)))
    }

    /// For the `stderr` callback.
    pub async fn child_stderr(&self, data: &str) {
        self.listener.stderr(self.redactor.text(data)).await;
    }

    pub fn redacted(&self, data: &impl Serialize) -> Value {
        let mut value = json!(data);
        self.redactor.json(&mut value);
        value
    }
}

fn attempt_event(status: FixAttemptStatus) -> &'static str {
    match status {
        FixAttemptStatus::Pending => "attempt:start",
        FixAttemptStatus::Analyzing => "attempt:analyzing",
        FixAttemptStatus::Fixing => "attempt:fixing",
        FixAttemptStatus::Validating => "attempt:validating",
        FixAttemptStatus::Success => "attempt:success",
        FixAttemptStatus::Failed => "attempt:failed",
        FixAttemptStatus::Regression => "attempt:regression",
        FixAttemptStatus::NewError => "attempt:new_error",
    }
}
