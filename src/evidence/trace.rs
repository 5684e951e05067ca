//! A Playwright trace: its calls, and what the pages reported meanwhile.

use std::collections::{BTreeSet, HashMap};

use super::{
    Frame, Happening, HappeningKind, Request, observations::Observations, snapshot::Snapshot,
};
use crate::{
    page::Locator,
    text::{first_line, regex},
};

/// The hook evaluates these in order to have a snapshot taken: one in each page of a test that
/// timed out, and the other in the settled page at the end of a test.
pub(super) const LOOK: &str = "'fixwright'";
pub(super) const LAST_LOOK: &str = "'fixwright: last page'";

#[rustfmt::skip]
const OPERATIONS: &[&str] = &[
    "click", "dblclick", "tap", "check", "uncheck", "fill", "type", "press", "selectOption",
    "setInputFiles", "dragAndDrop", "keyboardPress", "keyboardType", "keyboardInsertText", "mouseClick",
];

/// Calls that a script makes to record a failure or to clear up after one.
#[rustfmt::skip]
const AFTERMATH: &[&str] = &[
    "screenshot", "content", "title", "close", "evaluateExpression", "ariaSnapshot", "storageState",
    "cookies", "pdf", "consoleMessages", "pageErrors", "requests", "waitForTimeout",
];

/// Whether a call of this method goes to another page.
pub fn is_navigation(method: &str) -> bool {
    matches!(method, "goto" | "reload" | "goBack" | "goForward")
}

/// Whether a call of this method does something to the page, where others only look or wait.
pub fn is_action(method: &str) -> bool {
    OPERATIONS.contains(&method)
        || is_navigation(method)
        || matches!(method, "hover" | "dispatchEvent")
}

#[derive(Debug, Clone, Default)]
pub struct Call {
    pub(super) id: String,
    /// Which recording of the trace it is in. Ids and snapshots are per recording.
    pub(super) recording: usize,
    /// Milliseconds since the epoch.
    pub start: f64,
    pub end: Option<f64>,
    /// Tells the tests of one trace apart. Empty for a script.
    pub test: String,
    pub(super) page: Option<String>,
    pub method: String,
    pub selector: Option<String>,
    /// Where a `goto` goes.
    pub address: Option<String>,
    /// What a call types, unless it is a password.
    pub typed: Option<String>,
    /// The value or the label of the option that it selects.
    pub picked: Option<String>,
    pub enters_password: bool,
    /// How long it may wait, and how long it sleeps, in milliseconds.
    pub timeout: Option<u32>,
    pub sleep: Option<u32>,
    /// For an assertion, its kind, such as `to.have.text`, and the value that it wants.
    pub expectation: Option<String>,
    pub expected: Option<String>,
    pub(super) is_negated: bool,
    pub is_about_absence: bool,
    pub error: Option<String>,
    pub log: Vec<String>,
    pub stack: Vec<Frame>,
}

impl Call {
    /// It is `None` also for a selector that we cannot parse.
    pub fn locator(&self) -> Option<Locator> {
        Locator::from_selector(self.selector.as_ref()?).ok()
    }

    pub fn succeeded(&self) -> bool {
        self.end.is_some() && self.error.is_none()
    }

    pub fn is_on_a_page(&self) -> bool {
        self.page.is_some()
    }

    pub(super) fn is_last_look(&self) -> bool {
        self.method == LAST_LOOK
    }

    /// Whether the pointer or the key was really used, though the call may have failed afterwards.
    pub fn was_performed(&self) -> bool {
        self.log.iter().any(|line| line.starts_with("performing "))
    }

    pub fn operates(&self) -> bool {
        OPERATIONS.contains(&self.method.as_str())
    }

    /// Whether it waits for a response, a download or the like.
    pub fn waits_for_event(&self) -> bool {
        matches!(self.method.as_str(), "__waitInfo__" | "waitForEventInfo")
    }

    /// Whether it is of a kind that goes on trying until its time is up.
    pub fn has_waited(&self) -> bool {
        self.expectation.is_some() || self.error.as_ref().is_none_or(|it| it.contains("Timeout"))
    }

    /// Whether the test ended, or its page was closed, while it was at work.
    pub fn was_cut_off(&self) -> bool {
        self.end.is_none()
            || self
                .error
                .as_ref()
                .is_some_and(|it| it.contains("has been closed") || it.contains("Test ended"))
    }

    /// Whether it takes a value from the page as that is at this moment.
    pub fn reads_once(&self) -> bool {
        self.selector.is_some()
            && self.expectation.is_none()
            && !is_action(&self.method)
            && !self.method.starts_with("wait")
    }

    /// Whether it is about every element that its locator finds.
    pub fn takes_list(&self) -> bool {
        let is_about_all = self
            .expectation
            .as_ref()
            .is_some_and(|it| it.ends_with("count") || it.ends_with("array"));
        is_about_all || self.method.ends_with("All") || self.method == "queryCount"
    }

    /// Whether it asks for a certain number of elements, and not for none.
    pub fn expects_some(&self) -> bool {
        self.expectation.as_deref() == Some("to.have.count")
            && !self.is_negated
            && self.expected.as_deref().is_some_and(|it| it != "0")
    }

    /// What a failed call found in front of its element.
    pub fn obstacle(&self) -> Option<&str> {
        self.log
            .iter()
            .rev()
            .find_map(|it| it.strip_suffix(" intercepts pointer events"))
            .map(|it| it.trim_end_matches(" subtree"))
    }

    /// Whether an action found its element, and that was disabled or covered.
    pub fn is_blocked(&self) -> bool {
        self.obstacle().is_some()
            || self.log.iter().any(|line| line.contains("element is not enabled"))
    }

    /// Such as `click on getByText('Pay')`.
    pub fn describe(&self) -> String {
        let method = if self.waits_for_event() { "wait" } else { &self.method };
        let deed = self.expectation.as_ref().map_or(method.to_owned(), |it| {
            format!("expect {}", it.trim_end_matches(".array").replace('.', " "))
        });
        match &self.selector {
            Some(selector) => {
                let locator = Locator::from_selector(selector);
                format!("{deed} on {}", locator.map_or(selector.clone(), |it| it.to_string()))
            }
            None => deed,
        }
    }

    /// What a failed assertion saw last.
    pub fn received(&self) -> Option<&str> {
        let mut values = self.log.iter().filter_map(|it| it.strip_prefix("unexpected value \""));
        values.next_back()?.strip_suffix('"')
    }

    /// Whether its success shows that its selector found something.
    pub fn proves_element(&self) -> bool {
        self.succeeded() && !self.may_find_nothing() && !self.is_about_absence
    }

    /// Whether it is a read that has a result even when its selector finds nothing.
    pub(super) fn may_find_nothing(&self) -> bool {
        let method = self.method.as_str();
        matches!(method, "isVisible" | "isHidden")
            || method.starts_with("query")
            || method.ends_with("All")
    }

    /// Whether the script printed this call's error last, or with `any` at all.
    fn is_reported_in(&self, output: &str, any: bool) -> bool {
        let sought = self.log.iter().find_map(|line| line.strip_prefix("waiting for "));
        let message = self.error.as_deref().map(first_line).filter(|line| !line.is_empty());
        let text = sought.filter(|_| output.contains("waiting for ")).or(message);
        // An error that is printed after it shows that the script caught this one and went on.
        let is_last = |rest: &str| !regex!(r"(?m)^\w*Error\b").is_match(rest);
        text.and_then(|text| output.rsplit_once(text)).is_some_and(|(_, rest)| any || is_last(rest))
    }
}

#[derive(Debug, Default)]
pub struct Trace {
    /// In the order in which they started, over all contexts and processes.
    pub calls: Vec<Call>,
    /// The calls that the hook made in order to have a snapshot taken.
    pub(super) looks: Vec<Call>,
    pub(super) happenings: Vec<Happening>,
    /// By the key of the test.
    pub(super) observations: HashMap<String, Observations>,
    /// Passwords, cookies and tokens, for the redactor.
    pub secrets: BTreeSet<String>,
    /// A sentence, when the trace is of a version that has not been tested.
    pub warning: Option<String>,
    /// What `getByTestId` looks at.
    pub test_id_attribute: Option<String>,
    /// The text of each linked style sheet, by its address.
    pub(super) style_sheets: HashMap<String, String>,
    /// The last picture of each page, where the trace has any.
    pub(super) pictures: HashMap<String, Vec<u8>>,
    /// By recording and frame, oldest first.
    pub(super) snapshots: HashMap<(usize, String), Vec<Snapshot>>,
}

impl Trace {
    /// The call that made the script fail. A script may also catch errors and go on, so a failed
    /// call counts only when nothing of substance follows it, or when `output` reports it.
    pub(super) fn failing_call(&self, output: &str, first_counts: bool) -> Option<usize> {
        let is_aftermath =
            |call: &Call| call.selector.is_none() && AFTERMATH.contains(&call.method.as_str());
        let failed = || self.calls.iter().enumerate().filter(|(_, call)| !call.succeeded());
        let mut reported = failed().filter(|(_, call)| call.is_reported_in(output, first_counts));
        let reported = if first_counts { reported.next() } else { reported.next_back() };
        let reported = reported.map(|(index, _)| index);
        let last = self.calls.iter().rposition(|call| !is_aftermath(call));
        let last = last.filter(|&index| !self.calls[index].succeeded());
        let Some((reported, last)) = reported.zip(last) else {
            return reported.or(last).map(|index| self.cause_of(index));
        };
        // A wait that was started beside a click times out first, but the click is the cause.
        let ran_together = self.calls[reported].end.is_none_or(|end| self.calls[last].start <= end);
        let was_cut_off = !first_counts && self.calls[last].end.is_none();
        Some(self.cause_of(if ran_together || was_cut_off { last } else { reported }))
    }

    /// A wait is often started beside the action that is to end it, and either may be the one to
    /// report the timeout. When that action never took place, it is the cause. Returns its index, or
    /// else `index`.
    fn cause_of(&self, index: usize) -> usize {
        let wait = &self.calls[index];
        if is_action(&wait.method) || wait.received().is_some() {
            return index;
        }
        let end = |call: &Call| call.end.unwrap_or(f64::INFINITY);
        let is_trigger = |call: &Call| {
            let leads_up_to_it = wait.selector.is_none() && call.start >= wait.start;
            call.selector.is_some()
                && (is_action(&call.method) || leads_up_to_it)
                && !call.succeeded()
                && call.start <= end(wait)
                && wait.start <= end(call)
        };
        // The test has gone on without a call that was pending before its last action.
        let own = self.calls.iter().enumerate().rev().filter(|(_, it)| it.test == wait.test);
        let mut latest = own.take_while(|(_, it)| {
            !(is_action(&it.method) && it.succeeded() && it.start <= end(wait))
        });
        latest.find(|(_, it)| is_trigger(it)).map_or(index, |(trigger, _)| trigger)
    }

    /// The call that raised a test's `error`, or with no error the one that was cut off. An
    /// assertion that is polled fails many times, and the last time counts.
    pub(super) fn call_that_raised(&self, error: &str) -> Option<usize> {
        let is_at = |call: &Call| {
            let place = |it: &Frame| {
                format!("{}:{}:", it.file.rsplit(['/', '\\']).next().unwrap_or(""), it.line)
            };
            call.stack.first().is_some_and(|it| error.contains(&place(it)))
        };
        let last = |fits: &dyn Fn(&Call) -> bool| {
            self.calls.iter().rposition(|it| !it.succeeded() && fits(it))
        };
        last(&|it| is_at(it) && it.is_reported_in(error, true))
            .or_else(|| last(&|it| it.is_reported_in(error, true)))
            .or_else(|| last(&is_at))
            .or_else(|| last(&|it| error.is_empty() && it.end.is_none()))
            .map(|index| self.cause_of(index))
    }

    pub(super) fn last_call_on_a_page(&self) -> Option<usize> {
        self.calls.iter().rposition(|call| call.page.is_some() && call.method != "close")
    }

    pub fn happenings_of<'a>(&'a self, test: &'a str) -> impl Iterator<Item = &'a Happening> {
        self.happenings.iter().filter(move |it| it.test == test)
    }

    /// With their times, oldest first.
    pub fn requests<'a>(&'a self, test: &'a str) -> impl Iterator<Item = (f64, &'a Request)> {
        self.happenings_of(test).filter_map(|it| match &it.kind {
            HappeningKind::Request(request) => Some((it.time, request)),
            _ => None,
        })
    }

    pub(super) fn picture_at(&self, index: usize) -> Option<Vec<u8>> {
        self.pictures.get(self.calls[index].page.as_ref()?).cloned()
    }

    /// The last call that failed, even if the script caught its error.
    pub fn last_failure(&self) -> Option<super::Failure> {
        self.calls.iter().rfind(|call| call.error.is_some()).map(super::Failure::of_call)
    }

    /// What happened on a call's page up to its end, or on any page with no call.
    pub(super) fn happenings_around(&self, index: Option<usize>) -> Vec<Happening> {
        let call = index.map(|index| &self.calls[index]);
        let page = call.and_then(|call| call.page.as_ref());
        let until = call.and_then(|call| call.end).unwrap_or(f64::INFINITY);
        let relevant = self.happenings.iter().filter(|it| {
            it.time <= until && (page.is_none() || it.page.is_none() || it.page.as_ref() == page)
        });
        relevant.cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each call is its method, its selector and whether it succeeded. The others never ended.
    fn cause(calls: &[(&str, &str, bool)], blamed: usize) -> usize {
        let call = |(start, &(method, selector, succeeded)): (usize, &(&str, &str, bool))| Call {
            method: method.to_owned(),
            selector: Some(selector.to_owned()).filter(|it| !it.is_empty()),
            start: start as f64,
            end: succeeded.then_some(start as f64),
            ..Call::default()
        };
        Trace { calls: calls.iter().enumerate().map(call).collect(), ..Trace::default() }
            .cause_of(blamed)
    }

    #[test]
    fn only_a_call_that_holds_the_test_up_is_blamed_for_a_wait() {
        let (wait, stuck) = (("__waitInfo__", "", false), ("click", "#pay", false));
        assert_eq!(cause(&[wait, stuck], 0), 1);
        assert_eq!(cause(&[stuck, wait], 1), 0);
        assert_eq!(cause(&[wait, ("fill", "#name", true), ("expect", "#pay", false)], 0), 2);
        assert_eq!(cause(&[stuck, wait, ("click", "#next", true)], 1), 1);
        assert_eq!(cause(&[("waitForSelector", "#lost-the-race", false), wait], 1), 1);
    }
}
