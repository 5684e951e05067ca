//! Judges an edit by what its run does, beside a run from when the test passed.
//!
//! `gate` decides on each write while the run goes on, and `compare` judges the whole run
//! afterwards. Both only decide: they start no process, and make no sentence.

mod align;
mod analytics;
mod caption;
mod compare;
mod compare_writes;
mod comparison;
mod element;
mod exploring_gate;
mod facts;
mod gate;
mod page_change;
mod reference;
mod step;
#[cfg(test)]
mod tests;
mod values;
mod writes;

pub use align::words_of;
pub use analytics::{Certainty, click_reports};
pub use compare::{Declared, Findings, NewStep, Trial, compare};
pub use comparison::{Agreement, Comparison, Difference, Doubt};
pub use exploring_gate::ExploringGate;
pub use gate::{RunKind, WriteGate};
pub use reference::{Reference, failed_step, recording_of};
pub use writes::Noise;
