//! What is known of one failure: from the trace of our own run where there is one, and otherwise
//! from the run's output and the artifacts that came with the case.

mod artifacts;
mod failure;
mod message;
mod progress;
mod snapshot;
mod trace;
mod trace_files;

use std::path::Path;

pub use failure::{Failure, Frame, Symptom};
pub use progress::Progress;
pub use trace::{Call, Trace};
pub use trace_files::read_run_trace;

use crate::{page::Node, types::FailureCase};

pub struct SavedPage {
    pub root: Node,
    pub url: String,
    /// Where it came from, as a noun phrase.
    pub origin: &'static str,
}

pub struct Evidence {
    pub failure: Failure,
    /// The trace of this very run.
    pub trace: Option<Trace>,
    /// The index of the call that failed, in `trace`.
    failing_call: Option<usize>,
    pub page: Option<SavedPage>,
    /// How many steps Stepwright reported as passed.
    pub steps_passed: Option<usize>,
    /// Requests that failed, page exceptions and console errors, from the page that failed.
    pub troubles: Vec<String>,
    /// Sentences on evidence that could not be used.
    pub gaps: Vec<String>,
}

impl Evidence {
    /// `summary` describes the failure when neither the trace nor `output` shows an error.
    pub fn of_run(
        output: &str,
        summary: &str,
        trace: Result<Option<Trace>, String>,
        steps_passed: Option<usize>,
    ) -> Self {
        let mut gaps = Vec::new();
        let trace = trace.unwrap_or_else(|problem| {
            gaps.push(format!("The trace of the run was not read: {problem}."));
            None
        });
        // Stepwright may go on after a failed step. Any other script ends at its last error.
        let failing_call =
            trace.as_ref().and_then(|it| it.failing_call(output, steps_passed.is_some()));
        let failure = match (&trace, failing_call) {
            (Some(trace), Some(index)) => Failure::of_call(&trace.calls[index]),
            (Some(_), None) => {
                Failure { symptom: Symptom::Other, ..message::read(output, summary) }
            }
            (None, _) => message::read(output, summary),
        };
        let mut evidence = Self {
            failure,
            trace: None,
            failing_call,
            page: None,
            steps_passed,
            troubles: vec![],
            gaps,
        };
        if let Some(trace) = &trace {
            evidence.take_page(trace, failing_call, "the trace of the failing run");
        }
        Self { trace, ..evidence }
    }

    fn take_page(&mut self, trace: &Trace, failing_call: Option<usize>, origin: &'static str) {
        self.troubles = trace.troubles(failing_call);
        match failing_call.map(|index| trace.page_at(index)) {
            Some(Ok((root, url))) => self.page = Some(SavedPage { root, url, origin }),
            Some(Err(problem)) => {
                self.gaps.push(format!("The page in {origin} was not read: {problem}."))
            }
            None => {}
        }
    }

    /// Fills in from the case what the run did not show. The artifacts show the page at the case's
    /// own failure, so they are used only when this is that failure.
    pub fn complete_from(&mut self, case: &FailureCase, work_dir: &Path, is_first: bool) {
        let (text, mut reported) = reported_failure(case);
        if self.page.is_some() || (self.trace.is_some() && self.failing_call.is_none()) {
            return;
        }
        let trace = artifacts::trace(case, work_dir).unwrap_or_else(|problem| {
            self.gaps.push(format!("The case's trace was not read: {problem}."));
            None
        });
        let failing_call = trace.as_ref().and_then(|trace| trace.failing_call(&text, false));
        if let Some((trace, index)) = trace.as_ref().zip(failing_call) {
            reported = Failure::of_call(&trace.calls[index]);
        }
        if is_first && self.failure.is_silent && reported.locator.is_some() {
            let headline =
                format!("{}, and the case reports {}", self.failure.headline, reported.headline);
            self.failure = Failure { headline, ..reported };
        } else if !self.failure.has_locator_of(&reported) {
            return;
        } else if self.failure.stack.is_empty() {
            self.failure.stack = reported.stack;
        }
        if let Some(trace) = &trace {
            self.take_page(trace, failing_call, "the case's trace");
        }
        if self.page.is_none() {
            match artifacts::dom(case, work_dir) {
                Ok(root) => {
                    let url = case.failure.url.clone().unwrap_or_default();
                    self.page =
                        root.map(|root| SavedPage { root, url, origin: "the case's saved DOM" });
                }
                Err(problem) => self.gaps.push(format!("The case's DOM was not read: {problem}.")),
            }
        }
    }

    /// Whether the same locator failed here as in the case's own error.
    pub fn is_failure_of(&self, case: &FailureCase) -> bool {
        self.failure.has_locator_of(&reported_failure(case).1)
    }

    /// The calls that succeeded before the failure, oldest first.
    pub fn earlier_calls(&self) -> impl DoubleEndedIterator<Item = &trace::Call> {
        let calls = self.trace.as_ref().map_or(&[][..], |trace| &trace.calls);
        calls[..self.failing_call.unwrap_or(calls.len())].iter().filter(|call| call.succeeded())
    }
}

/// The case's error as text, and what it says.
fn reported_failure(case: &FailureCase) -> (String, Failure) {
    let error = &case.failure.error;
    let text = format!("{}\n{}", error.message, error.stack.as_deref().unwrap_or(""));
    let failure = message::read(&text, crate::text::first_line(&error.message));
    (text, failure)
}
