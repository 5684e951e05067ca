//! The gate of an exploring run. The test makes its writes up to the call at which it is held, as it
//! did in its last run. From then on no write gets through.

use std::sync::Arc;

use super::{Reference, WriteGate, analytics::Analytics};
use crate::{
    baseline::Write,
    playwright::live::{Answer, CallNotice, Gate, HeldWrite},
    redact::Redactor,
};

pub struct ExploringGate {
    reference: Option<Arc<Reference>>,
    redactor: Redactor,
    /// Edited code is held to the reference until then, as it was in its trial.
    until_closed: Option<WriteGate>,
    is_closed: bool,
    stopped: Vec<Write>,
}

impl ExploringGate {
    pub fn new(
        reference: Option<Arc<Reference>>,
        until_closed: Option<WriteGate>,
        redactor: Redactor,
    ) -> Self {
        Self { reference, redactor, until_closed, is_closed: false, stopped: Vec::new() }
    }

    pub fn close(&mut self) {
        self.is_closed = true;
    }

    /// Returns the writes that were stopped since this was last asked. Those that the page makes by
    /// itself, and its reports of clicks, are left out.
    pub fn take_stopped(&mut self) -> Vec<Write> {
        let mut stopped = std::mem::take(&mut self.stopped);
        stopped.retain(|it| !it.is_beacon);
        if let Some(reference) = &self.reference {
            let runs = [&reference.passing, &reference.untouched];
            let analytics = Analytics::learn(runs);
            let routine: Vec<_> =
                runs.iter().flat_map(|it| &it.writes).filter(|it| it.is_unprompted).collect();
            stopped.retain(|write| {
                analytics.classify(write).is_none()
                    && !routine.iter().any(|it| it.has_route_of(write))
            });
        }
        stopped
    }
}

impl Gate for ExploringGate {
    fn call(&mut self, call: &CallNotice) {
        self.until_closed.iter_mut().for_each(|it| it.call(call));
    }

    fn write(&mut self, held: &HeldWrite) -> Answer {
        if !self.is_closed {
            return self.until_closed.as_mut().map_or(Answer::Release, |it| it.write(held));
        }
        let Some(write) = Write::of(&held.write, &self.redactor) else { return Answer::Release };
        self.stopped.push(write);
        Answer::Abort
    }
}
