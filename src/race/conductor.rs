//! Tells the hook what to do with each request of a run, and keeps a list of them.

use super::{Effect, Schedule, Subject};
use crate::{
    baseline::Write,
    evidence::{RawWrite, is_action},
    playwright::{
        live::{Answer, CallNotice, Gate, HeldWrite, Pace, PageRequest, Treatment},
        title,
    },
    redact::Redactor,
};

pub struct Conductor {
    schedule: Schedule,
    /// The key of the test. Other tests of the run, such as a sign-in, are left alone.
    test: String,
    redactor: Redactor,
    actions: usize,
    pub sent: Vec<Sent>,
}

/// A request of the page.
#[derive(Debug, Clone)]
pub struct Sent {
    /// Such as `GET /api/orders/*`.
    pub name: String,
    /// Which of those with that name it is, from 1.
    pub number: usize,
    pub is_script: bool,
    /// How many actions the test had begun by then.
    pub actions: usize,
    /// On the clock of `Call::start`, as is `released`.
    pub time: f64,
    /// When its delay was over. The server's own time comes on top.
    pub released: f64,
}

impl Sent {
    pub fn subject(&self) -> Subject {
        Subject::Request(self.name.clone(), Some(self.number))
    }

    pub fn was_held_at(&self, time: f64) -> bool {
        (self.time..self.released).contains(&time)
    }
}

impl Conductor {
    pub fn new(schedule: Schedule, test: String, redactor: Redactor) -> Self {
        Self { schedule, test, redactor, actions: 0, sent: Vec::new() }
    }

    fn is_own(&self, test: Option<&str>) -> bool {
        title::fits(&self.test, test.unwrap_or(""))
    }
}

impl Gate for Conductor {
    fn call(&mut self, call: &CallNotice) {
        self.actions += usize::from(self.is_own(call.test.as_deref()) && is_action(&call.method));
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

    fn request(&mut self, PageRequest { test, request, is_script }: &PageRequest) -> Treatment {
        let write = Write::of(request, &self.redactor);
        let is_read = write.is_none() || matches!(request.method.as_str(), "GET" | "HEAD");
        let bare =
            || Write::of(&RawWrite { body: Some(Vec::new()), ..request.clone() }, &self.redactor);
        let Some(name) = write.or_else(bare).filter(|_| self.is_own(test.as_deref())) else {
            return Treatment::None;
        };
        let name = name.to_string();
        let number = 1 + self.sent.iter().filter(|it| it.name == name).count();
        let (treatment, delay) = match self.schedule.effect_on(&name, number, *is_script) {
            None | Some(Effect::Amount(0)) => (Treatment::None, 0.0),
            Some(Effect::Error) => (Treatment::Error, 0.0),
            Some(Effect::Never) => (Treatment::Never, f64::INFINITY),
            // A late answer to a read may be stale, and a write that is late may be cut off.
            Some(Effect::Amount(milliseconds)) if is_read => {
                (Treatment::DelayResponse { milliseconds }, milliseconds.into())
            }
            Some(Effect::Amount(milliseconds)) => {
                (Treatment::DelayRequest { milliseconds }, milliseconds.into())
            }
        };
        let (time, actions, is_script) = (request.time, self.actions, *is_script);
        self.sent.push(Sent { name, number, is_script, actions, time, released: time + delay });
        treatment
    }
}
