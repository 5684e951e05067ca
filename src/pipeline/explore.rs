//! An exploring run: the test runs as it stands up to its failure, and is held there while its page
//! is looked at. Nothing that happens in such a run is a verdict.

use std::sync::{Arc, Mutex};

use tokio::sync::mpsc;

use super::{repair_state::RepairState, validator::Validator};
use crate::{
    evidence::{Call, Evidence, LiveRun, Moment},
    guard::EditKind,
    playwright::{held::HeldTest, live::SharedGate, title},
    runner::Oversight,
    verify::{Declared, ExploringGate, RunKind, WriteGate},
};

/// Where in a run the test is to be held.
struct Place {
    test: String,
    call: Call,
    /// How often the run makes this call before the time that counts.
    earlier: usize,
    moment: Moment,
}

impl Place {
    /// That is before the failing call, or, where that has no locator, after the last action.
    fn of(failure: &Evidence) -> Option<Self> {
        let own = failure.failed_call().filter(|it| it.selector.is_some());
        let call = own.or_else(|| failure.last_action())?;
        let is_earlier_twin = |it: &&Call| it.start < call.start && is_same_call(it, call);
        Some(Self {
            test: failure.test().to_owned(),
            earlier: failure.trace.iter().flat_map(|it| &it.calls).filter(is_earlier_twin).count(),
            call: call.clone(),
            moment: if own.is_some() { Moment::Start } else { Moment::Success },
        })
    }

    async fn reached_in(
        mut self,
        holds: &mut mpsc::UnboundedReceiver<HeldTest>,
    ) -> Option<HeldTest> {
        let mut run = LiveRun::default();
        while let Some(held) = holds.recv().await {
            let Some(call) = run.follow(&held.event) else { continue };
            if held.event.moment == self.moment
                && title::fits(&self.test, &call.test)
                && is_same_call(call, &self.call)
            {
                match self.earlier.checked_sub(1) {
                    Some(left) => self.earlier = left,
                    None => return Some(held),
                }
            }
        }
        None
    }
}

/// A selector may hold data that is new in each run, so a call is known by where it is made.
fn is_same_call(one: &Call, other: &Call) -> bool {
    let lines = |call: &Call| call.stack.iter().map(|it| it.line).collect::<Vec<_>>();
    one.method == other.method && lines(one) == lines(other)
}

/// Whether the gate can hold every write of the app, so that trying things out is harmless.
pub fn is_safe(failure: &Evidence) -> bool {
    failure.trace.as_ref().is_some_and(|it| it.holes(failure.test()).is_empty())
}

/// Waits for a run to get to its failure.
pub struct Holding {
    place: Place,
    holds: mpsc::UnboundedReceiver<HeldTest>,
    gate: Arc<Mutex<ExploringGate>>,
}

/// Returns what to run the test with, unless it fails before its first action.
pub fn prepare(validator: &Validator<'_>, state: &RepairState) -> Option<(Oversight, Holding)> {
    let place = Place::of(&state.current.failure)?;
    let redactor = validator.context.config().redactor.clone();
    let reference = state.reference.clone().ok();
    let as_in_trial = reference.clone().zip(state.proof()).map(|(reference, proof)| {
        let changes_path = proof.ruling.edits.iter().any(|it| it.kind == EditKind::ChangePath);
        let declared = Declared { changes_path, ..Declared::default() };
        WriteGate::new(reference, &declared, state.noise(), RunKind::Trial, redactor.clone())
    });
    let gate = Arc::new(Mutex::new(ExploringGate::new(reference, as_in_trial, redactor)));
    let (sender, holds) = mpsc::unbounded_channel();
    let oversight = Oversight {
        gate: Some(gate.clone() as SharedGate),
        holds: Some(sender),
        ..Oversight::default()
    };
    Some((oversight, Holding { place, holds, gate }))
}

impl Holding {
    /// Returns `None` when the run ends first, as when the hook does not fit the release of Playwright.
    pub async fn reached(mut self) -> Option<(HeldTest, Arc<Mutex<ExploringGate>>)> {
        let held = self.place.reached_in(&mut self.holds).await?;
        held.lift_timeout().await.ok()?;
        Some((held, self.gate))
    }
}
