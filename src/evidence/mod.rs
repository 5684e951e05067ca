//! What is known of one failure: from the trace of our own run where there is one, and otherwise
//! from the run's output and the artifacts that came with the case.

mod artifacts;
mod delays;
mod empty_read;
mod failure;
mod happening;
mod held;
mod message;
mod observations;
mod progress;
mod project_secrets;
mod snapshot;
mod trace;
mod trace_files;
mod trace_lines;
mod traced_writes;

use std::{path::Path, sync::Arc};

pub use artifacts::GivenArtifacts;
pub use delays::{Delays, Sent};
pub use failure::{Failure, Frame, Symptom};
pub use happening::{Happening, HappeningKind, Purpose, Request, is_needed_by};
pub use held::{CallEvent, LivePage, LiveRun, Moment, WINDOW};
pub use observations::{BrowserEvent, BrowserEventKind, Hole, RawWrite, tokens_in_entry};
pub use progress::Progress;
pub use project_secrets::learn_project_secrets;
pub use snapshot::{PASSWORD_VALUE, TARGET, VALUE, digest_of_value};
pub use trace::{Call, Trace, is_action, is_navigation};
pub use trace_files::{read_run_trace, read_test_traces};

use crate::{
    page::{Locator, Node},
    redact::Redactor,
    text::{first_line, head, regex},
    types::FailureCase,
};

const MAX_TROUBLES: usize = 5;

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
    /// When that call is a read that found nothing, the check of its result, as the test reported it.
    pub check_of_read: Option<Failure>,
    pub page: Option<Arc<SavedPage>>,
    pub screenshot: Option<Vec<u8>>,
    /// The console as the case saved it.
    pub console_log: Option<String>,
    /// Whether this is the failure that the case reports, so that its step and artifacts apply.
    pub is_reported: bool,
    /// It is false when the runner failed, and no step of the test.
    pub has_run: bool,
    /// Whether the test as a whole ran out of time.
    pub has_timed_out: bool,
    /// Whether its wait was cut short. It may not have failed at all.
    pub is_set_aside: bool,
    /// It is set when the run had a schedule.
    pub delays: Option<Delays>,
    /// How many steps Stepwright reported as passed.
    pub steps_passed: Option<usize>,
    /// Under Playwright Test, which test of its serial group failed, from 1. A set-up test is 0.
    pub place: Option<usize>,
    /// The name of the step that failed, where the run tells it.
    pub step: Option<String>,
    /// On the page that failed, oldest first.
    pub happenings: Vec<Happening>,
    /// Requests that failed, page exceptions and console errors, from the page that failed.
    pub troubles: Vec<String>,
    /// The same without those of other sites, for people.
    pub own_troubles: Vec<String>,
    /// Sentences on evidence that could not be used.
    pub gaps: Vec<String>,
    /// A sentence, when the page comes from a trace of a version that has not been tested.
    pub warning: Option<String>,
}

impl Evidence {
    /// `summary` describes the failure when neither the trace nor `output` shows an error.
    pub fn of_run(
        output: &str,
        summary: &str,
        trace: Result<Option<Trace>, String>,
        steps_passed: Option<usize>,
    ) -> Self {
        // Stepwright may go on after a failed step. Any other script ends at its last error.
        let find = |trace: &Trace| trace.failing_call(output, steps_passed.is_some());
        Self { steps_passed, ..Self::new(message::read(output, summary), trace, find) }
    }

    /// For a test that Playwright did not get to run. `problem` says why, and `errors` are its own.
    pub fn of_test_that_did_not_run(problem: &str, errors: &str) -> Self {
        let mut evidence = Self::of_run(errors, problem, Ok(None), None);
        evidence.failure.headline = problem.to_owned();
        Self { place: Some(0), has_run: false, ..evidence }
    }

    /// For a test that failed with `errors`. A soft assertion or a timeout gives several.
    pub fn of_test(errors: &[String], trace: Result<Option<Trace>, String>) -> Self {
        let is_timeout = |error: &&String| {
            regex!(r#"^(Test|.* hook|Fixture ".*"|Worker teardown) timeout of|^Tearing down ""#)
                .is_match(error)
        };
        let timeout = errors.iter().find(is_timeout).map(|it| first_line(it));
        let telling = errors.iter().find(|it| !is_timeout(it)).map_or("", String::as_str);
        let summary = timeout.or(Some(first_line(telling)).filter(|it| !it.is_empty()));
        let printed = message::read(telling, summary.unwrap_or("The test failed with no error"));
        let mut evidence = Self::new(printed.clone(), trace, |it| it.call_that_raised(telling));
        evidence.has_timed_out = timeout.is_some();
        let is_told = printed.locator.is_some() && printed.action == evidence.failure.action
            || evidence.failure.has_locator_of(&printed);
        if let Some(call) = evidence.failed_call() {
            let was_cut_off = call.error.as_ref().is_none_or(|it| it.contains("has been closed"));
            if let Some(timeout) = timeout.filter(|_| was_cut_off) {
                evidence.failure.headline = format!("{}: {timeout}", call.describe());
            }
            // The error may be that of a wait beside the call.
            if !telling.is_empty() && (is_told || evidence.failure.locator.is_none()) {
                evidence.failure.detail = head(telling, 4000);
            }
        }
        evidence
    }

    /// `printed` is the failure as the output has it. `find` picks the call that failed.
    fn new(
        printed: Failure,
        trace: Result<Option<Trace>, String>,
        find: impl FnOnce(&Trace) -> Option<usize>,
    ) -> Self {
        let mut gaps = Vec::new();
        let mut trace = trace.unwrap_or_else(|problem| {
            gaps.push(format!("The trace of the run was not read: {problem}."));
            None
        });
        let (mut failing_call, mut check_of_read) = (trace.as_ref().and_then(find), None);
        if let (Some(trace), None) = (&mut trace, failing_call) {
            failing_call = trace.fail_empty_read(&printed);
            check_of_read = failing_call.map(|_| printed.clone());
        }
        let failure = match (&trace, failing_call) {
            (Some(trace), Some(index)) => Failure::of_call_and(&trace.calls[index], &printed),
            (Some(_), None) => Failure { symptom: Symptom::Other, ..printed },
            (None, _) => printed,
        };
        let mut evidence = Self {
            failure,
            trace: None,
            failing_call,
            check_of_read,
            page: None,
            screenshot: None,
            console_log: None,
            is_reported: false,
            has_run: true,
            has_timed_out: false,
            is_set_aside: false,
            delays: None,
            steps_passed: None,
            place: None,
            step: None,
            happenings: vec![],
            troubles: vec![],
            own_troubles: vec![],
            gaps,
            warning: None,
        };
        if let Some(trace) = &trace {
            evidence.take_page(trace, failing_call, "the trace of the failing run");
        }
        Self { trace, ..evidence }
    }

    /// Makes a run in one checkout comparable with runs in another.
    pub fn move_frames(&mut self, from: &Path, to: &Path) {
        let calls = self.trace.iter_mut().flat_map(|trace| &mut trace.calls);
        let failures = [&mut self.failure].into_iter().chain(&mut self.check_of_read);
        for frame in
            calls.flat_map(|call| &mut call.stack).chain(failures.flat_map(|it| &mut it.stack))
        {
            let Ok(rest) = Path::new(&frame.file).strip_prefix(from) else { continue };
            // A package there may be a link to the first checkout's.
            let moved = match frame.file.contains("node_modules") {
                true => dunce::canonicalize(to.join(rest)).ok(),
                false => Some(to.join(rest)),
            };
            frame.file = moved.map_or(frame.file.clone(), |it| it.to_string_lossy().into_owned());
        }
    }

    /// For a case that is not run: its own error and artifacts.
    pub fn of_case(case: &FailureCase, work_dir: &Path) -> Self {
        let (text, reported) = reported_failure(case);
        let mut evidence = Self::of_run(&text, &reported.headline, Ok(None), None);
        evidence.failure.is_silent = true;
        evidence.complete_from(case, work_dir, true);
        evidence
    }

    /// When no call failed, the page is the one that the last call saw.
    fn take_page(&mut self, trace: &Trace, failing_call: Option<usize>, origin: &'static str) {
        self.happenings = trace.happenings_around(failing_call);
        self.warning = trace.warning.clone();
        self.troubles = troubles_among(self.happenings.iter());
        self.own_troubles.clone_from(&self.troubles);
        // A wait for an event is on no page, and has no snapshot.
        let is_wait = |call: &Call| !call.is_on_a_page() && call.method.contains("wait");
        let own = failing_call.filter(|&it| !is_wait(&trace.calls[it]));
        let Some(index) = own.or_else(|| trace.last_call_on_a_page()) else { return };
        self.screenshot = trace.picture_at(index);
        match trace.page_at(index) {
            Ok((root, url)) => {
                self.own_troubles = troubles_among(
                    self.happenings.iter().filter(|it| !it.kind.is_of_other_site(&url)),
                );
                self.page = Some(Arc::new(SavedPage { root, url, origin }));
            }
            Err(problem) => {
                self.gaps.push(format!("The page in {origin} was not read: {problem}."))
            }
        }
    }

    /// Notes an artifact that could not be used.
    fn or_gap<T>(&mut self, name: &str, artifact: Result<Option<T>, String>) -> Option<T> {
        artifact
            .map_err(|it| self.gaps.push(format!("The case's {name} was not read: {it}.")))
            .ok()?
    }

    /// Fills in from the case what the run did not show. The artifacts show the page at the case's
    /// own failure, so they are used only when this is that failure.
    pub fn complete_from(&mut self, case: &FailureCase, work_dir: &Path, is_first: bool) {
        let (text, mut reported) = reported_failure(case);
        let trace = match self.page {
            Some(_) => None,
            None => self.or_gap("trace", artifacts::trace(case, work_dir)),
        };
        let failing_call = trace.as_ref().and_then(|trace| trace.failing_call(&text, false));
        if let Some((trace, index)) = trace.as_ref().zip(failing_call) {
            reported = Failure::of_call_and(&trace.calls[index], &reported);
        }
        if is_first && self.failure.is_silent && self.trace.is_none() && reported.locator.is_some()
        {
            let headline =
                format!("{}, and the case reports {}", self.failure.headline, reported.headline);
            self.failure = Failure { headline, ..reported };
        } else if self.failure.has_locator_of(&reported) {
            if self.failure.stack.is_empty() {
                self.failure.stack = reported.stack;
            }
        } else if !is_first || self.failure.locator.is_some() || reported.locator.is_some() {
            return;
        }
        self.is_reported = true;

        if let Some(trace) = &trace {
            self.take_page(trace, failing_call, "the case's trace");
        }
        if self.page.is_none() {
            let (url, origin) =
                (case.failure.url.clone().unwrap_or_default(), "the case's saved DOM");
            let root = self.or_gap("DOM", artifacts::dom(case, work_dir));
            self.page = root.map(|root| Arc::new(SavedPage { root, url, origin }));
        }
        if self.trace.is_none() || self.screenshot.is_none() {
            let saved = self.or_gap("screenshot", artifacts::screenshot(case, work_dir));
            self.screenshot = saved.or(self.screenshot.take());
        }
        self.console_log = artifacts::console(case, work_dir);
    }

    /// The key of the test that failed. Empty for a script.
    pub fn test(&self) -> &str {
        let last_call = self.trace.as_ref().and_then(|trace| trace.calls.last());
        self.failed_call().or(last_call).map_or("", |call| &call.test)
    }

    /// The click right before the failure, if it made no request and left the page as it was.
    pub fn idle_click(&self) -> Option<&Call> {
        let click = self
            .earlier_calls()
            .rev()
            .find(|it| it.operates() || it.method == "goto")
            .filter(|it| it.method == "click")?;
        let (before, _) = self.trace.as_ref()?.page_before(click).ok()?;
        let is_request =
            |it: &Happening| it.time >= click.start && matches!(it.kind, HappeningKind::Request(_));
        (before == self.page.as_ref()?.root && !self.happenings.iter().any(is_request))
            .then_some(click)
    }

    /// The last action that succeeded. That may have begun after a wait which failed beside it.
    pub fn last_action(&self) -> Option<&Call> {
        let is_done = |call: &&Call| is_action(&call.method) && call.succeeded();
        match self.failed_call().filter(|it| it.selector.is_none()) {
            Some(wait) => self
                .trace
                .as_ref()?
                .calls
                .iter()
                .filter(|it| wait.end.is_none_or(|end| it.start < end))
                .rfind(is_done),
            None => self.earlier_calls().rfind(is_done),
        }
    }

    /// The locator of the last call that succeeded with one.
    pub fn last_used(&self) -> Option<Locator> {
        let selector = self.earlier_calls().rev().find_map(|call| call.selector.as_ref())?;
        Locator::from_selector(selector).ok()
    }

    /// The calls that succeeded before the failure, oldest first.
    pub fn earlier_calls(&self) -> impl DoubleEndedIterator<Item = &trace::Call> {
        let calls = self.trace.as_ref().map_or(&[][..], |trace| &trace.calls);
        calls[..self.failing_call.unwrap_or(calls.len())].iter().filter(|call| call.succeeded())
    }
}

/// The latest few, oldest first.
fn troubles_among<'a>(happenings: impl DoubleEndedIterator<Item = &'a Happening>) -> Vec<String> {
    let mut troubles = Vec::new();
    for trouble in happenings.rev().filter_map(|it| it.kind.as_trouble()) {
        if troubles.len() < MAX_TROUBLES && !troubles.contains(&trouble) {
            troubles.insert(0, trouble);
        }
    }
    troubles
}

/// Has `redactor` learn the secrets that a case brings along, and those in the files of `work_dir`.
pub fn learn_case_secrets(case: &FailureCase, work_dir: &Path, redactor: &Redactor) {
    learn_project_secrets(work_dir, redactor);
    let mut secrets = crate::redact::in_text(&crate::text::strip_ansi(&reported_failure(case).0));
    secrets.extend(case.failure.url.iter().flat_map(|it| crate::redact::in_text(it)));
    if let Ok(Some(trace)) = artifacts::trace(case, work_dir) {
        trace.teach(redactor);
    }
    let source = case
        .source_code
        .as_ref()
        .and_then(|it| crate::script::Script::parse(&case.script.path, it.content.clone()).ok());
    secrets.extend(source.into_iter().flat_map(|it| it.secrets()));
    let has_field = |dom: &String| !dom.contains('<') || dom.contains("password");
    if let Some(html) = case
        .failure
        .artifacts
        .dom
        .as_ref()
        .filter(|it| has_field(it))
        .and_then(|_| artifacts::dom(case, work_dir).ok()?)
    {
        let page = crate::page::Page::new(&html);
        let fields = page.elements().filter(|it| it.input_type() == "password");
        secrets.extend(fields.filter_map(|it| it.attribute("value").map(str::to_owned)));
    }
    redactor.learn(secrets);
}

/// The case's error as text, and what it says.
fn reported_failure(case: &FailureCase) -> (String, Failure) {
    let error = &case.failure.error;
    let text = format!("{}\n{}", error.message, error.stack.as_deref().unwrap_or(""));
    let failure = message::read(&text, first_line(&error.message));
    (text, failure)
}
