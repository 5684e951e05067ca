//! Tells the hook what to do with each request of a run, and keeps a list of them.

use super::{Effect, Schedule, Subject};
use crate::{
    baseline::{Write, root_fields_of},
    evidence::{RawWrite, Sent, is_action, is_navigation},
    playwright::{
        live::{Answer, CallNotice, Gate, HeldWrite, Pace, PageRequest, Treatment},
        title,
    },
    redact::Redactor,
    verify::Certainty,
};

/// How long before an earlier response one arrives that overtakes it. That is too short for a check to
/// be sure of seeing the page in between, so a stale answer cannot go unnoticed.
const LEAD_MS: f64 = 20.0;

pub struct Conductor {
    schedule: Schedule,
    /// The key of the test. Other tests of the run, such as a sign-in, are left alone.
    test: String,
    redactor: Redactor,
    /// The requests that report clicks, by name. Those that certainly do are left alone.
    pub reports: Vec<(String, Certainty)>,
    actions: usize,
    /// Whether the last action goes to another page by itself, as `goto` does.
    is_visiting: bool,
    pub sent: Vec<Sent>,
}

impl Conductor {
    pub fn new(schedule: Schedule, test: String, redactor: Redactor) -> Self {
        Self {
            schedule,
            test,
            redactor,
            reports: Vec::new(),
            actions: 0,
            is_visiting: true,
            sent: Vec::new(),
        }
    }

    fn is_own(&self, test: Option<&str>) -> bool {
        title::fits(&self.test, test.unwrap_or(""))
    }

    /// Returns the treatment, and the delay that it causes.
    fn treat(&self, request: &Sent) -> (Treatment, f64) {
        let (subject, milliseconds) = match self.schedule.rule_for(request) {
            None | Some((_, Effect::Amount(0))) => return (Treatment::None, 0.0),
            Some((_, Effect::Error)) => return (Treatment::Error, 0.0),
            Some((_, Effect::Never)) => return (Treatment::Never, f64::INFINITY),
            Some((subject, Effect::Amount(milliseconds))) => (subject, milliseconds),
        };
        let is_overtaken = |it: &&Sent| match subject {
            Subject::Reversed => true,
            Subject::Mixed(_) => it.actions < request.actions || it.name == request.name,
            _ => false,
        };
        let held = self.sent.iter().filter(|it| !it.is_script && it.was_held_at(request.time));
        let overtaken: Vec<_> = held.filter(is_overtaken).collect();
        let until = overtaken.iter().map(|it| it.released - LEAD_MS).reduce(f64::min);
        let milliseconds = until.map_or(milliseconds, |it| (it - request.time) as u32);
        // A late answer to a read may be stale, and a write that is late may be cut off or overtaken.
        let follows_reads = until.is_some() && overtaken.iter().all(|it| !it.is_write);
        let treatment = if request.is_write && !follows_reads {
            Treatment::DelayRequest { milliseconds }
        } else if matches!(subject, Subject::Reversed | Subject::Mixed(_)) {
            Treatment::RespondAfter { milliseconds }
        } else {
            Treatment::DelayResponse { milliseconds }
        };
        (treatment, milliseconds.into())
    }
}

impl Gate for Conductor {
    fn call(&mut self, call: &CallNotice) {
        if self.is_own(call.test.as_deref()) && is_action(&call.method) {
            self.actions += 1;
            self.is_visiting = is_navigation(&call.method);
        }
    }

    /// The test takes its own steps, only at another pace.
    fn write(&mut self, _write: &HeldWrite) -> Answer {
        Answer::Release
    }

    fn pace(&self) -> Option<Pace> {
        Some(Pace {
            slowdown: self.schedule.amount_of(&Subject::Cpu).unwrap_or(1),
            pause_ms: self.schedule.amount_of(&Subject::Test).unwrap_or(0),
        })
    }

    fn request(&mut self, PageRequest { test, request, resource_type }: &PageRequest) -> Treatment {
        // A visit waits for its document. A click that opens a popup or a download does not.
        if resource_type == "Document" && self.is_visiting {
            return Treatment::None;
        }
        let write = Write::of(request, &self.redactor);
        let is_write =
            write.is_some() && !matches!(request.method.as_str(), "GET" | "HEAD" | "OPTIONS");
        // A GraphQL query is no write, and is named by what it selects.
        let bare =
            || Write::of(&RawWrite { body: Some(Vec::new()), ..request.clone() }, &self.redactor);
        let is_query = write.is_none();
        let Some(mut name) = write.or_else(bare).filter(|_| self.is_own(test.as_deref())) else {
            return Treatment::None;
        };
        if is_query {
            name.operation = root_fields_of(request);
        }
        let name = name.to_string();
        let report = self.reports.iter().filter(|it| it.0 == name).map(|it| it.1).max();
        if report == Some(Certainty::Certain) {
            return Treatment::None;
        }
        let may_be_report = report.is_some();
        let number = 1 + self.sent.iter().filter(|it| it.name == name).count();
        let (time, actions, is_script) = (request.time, self.actions, resource_type == "Script");
        let mut sent = Sent {
            name,
            number,
            is_script,
            is_write,
            may_be_report,
            actions,
            time,
            released: time,
        };
        let (treatment, delay) = self.treat(&sent);
        sent.released += delay;
        self.sent.push(sent);
        treatment
    }
}
