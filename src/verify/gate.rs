//! The write gate: it decides, while a run goes on, which writes may reach the server.

use std::sync::Arc;

use super::{
    Declared, Noise, Reference,
    analytics::Certainty,
    writes::{Verdict, WriteMatcher},
};
use crate::{
    baseline::{Write, locator_of},
    evidence::is_action,
    playwright::live::{Answer, CallNotice, Gate, HeldWrite},
    playwright::title,
    redact::Redactor,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RunKind {
    /// The edit may be wrong, so no write that differs is released.
    Trial,
    /// The edit has stood its trial, so the app's own reports of it may go out.
    Confirmation,
}

pub struct WriteGate {
    reference: Arc<Reference>,
    matcher: WriteMatcher,
    kind: RunKind,
    redactor: Redactor,
    /// How many actions this run has begun just as the untouched test did. It is `None` once the
    /// run has gone another way, and from then on every write is judged.
    untouched_actions: Option<usize>,
    /// Whether a context or a browser is closing. Its pages get their last beacons out only
    /// sometimes, so no recording has them.
    is_closing: bool,
    /// Whether the latest action had no locator, as a key or a visit has not.
    is_after_bare_action: bool,
    /// The writes that were kept from the server, with the verdict on each.
    pub(super) stopped: Vec<(Write, Verdict)>,
}

impl WriteGate {
    pub fn new(
        reference: Arc<Reference>,
        declared: &Declared,
        noise: Noise,
        kind: RunKind,
        redactor: Redactor,
    ) -> Self {
        let matcher = WriteMatcher::new(reference.clone(), noise).live();
        Self {
            reference,
            matcher,
            kind,
            redactor,
            // A visit to another path looks like the old one, so all that follows it is judged.
            untouched_actions: (!declared.changes_path).then_some(0),
            is_closing: false,
            is_after_bare_action: false,
            stopped: Vec::new(),
        }
    }

    /// What was known before the run, and what the run has added.
    pub fn noise(&self) -> Noise {
        self.matcher.noise.clone()
    }

    /// From now on, the run may operate an element that is not the old one.
    pub fn distrust_elements(&mut self) {
        self.matcher.noise.trusts_elements = false;
    }

    pub fn has_withheld_writes(&self) -> bool {
        !self.stopped.is_empty()
    }

    pub fn has_ended_the_run(&self) -> bool {
        self.stopped.iter().any(|(_, verdict)| *verdict == Verdict::Differs)
    }

    /// Whether a write was stopped that a confirming run would release. Such a run is not the one
    /// that the user's CI will make, so it does not count as a pass.
    pub fn has_changed_the_run(&self) -> bool {
        self.stopped.iter().any(|(_, verdict)| *verdict != Verdict::Analytics(Certainty::Possible))
    }
}

impl Gate for WriteGate {
    fn call(&mut self, call: &CallNotice) {
        self.is_closing = call.method == "close";
        let is_own = title::fits(&self.reference.test, call.test.as_deref().unwrap_or(""));
        if is_own && is_action(&call.method) {
            self.is_after_bare_action = call.selector.is_none();
            let action =
                (call.method.clone(), locator_of(call.selector.as_deref(), &self.redactor));
            let is_next =
                |count: &usize| self.reference.untouched_actions.get(*count) == Some(&action);
            self.untouched_actions = self.untouched_actions.filter(is_next).map(|count| count + 1);
        }
    }

    fn write(&mut self, held: &HeldWrite) -> Answer {
        // A set-up test, or another test of the serial group, is not in the reference.
        let is_foreign =
            held.test.as_ref().is_some_and(|test| !title::fits(&self.reference.test, test));
        let Some(mut write) = Write::of(&held.write, &self.redactor).filter(|_| !is_foreign) else {
            return Answer::Release;
        };
        if self.is_after_bare_action {
            write.leave_out_of_format_1();
        }
        let verdict = match self.untouched_actions {
            Some(_) => self.matcher.judge_before_edit(&write),
            None => self.matcher.judge(&write),
        };
        let answer = match verdict {
            Verdict::Analytics(_) | Verdict::Differs if self.is_closing => return Answer::Abort,
            Verdict::Routine | Verdict::Matches { .. } | Verdict::Uncompared => {
                return Answer::Release;
            }
            Verdict::Analytics(Certainty::Certain) if self.kind == RunKind::Confirmation => {
                return Answer::Release;
            }
            Verdict::Analytics(_) => Answer::Abort,
            Verdict::Differs => Answer::AbortAndStop,
        };
        self.stopped.push((write, verdict));
        answer
    }
}
