//! Makes a race happen on purpose. A `Schedule` says what is late in a run, `plan` chooses the
//! schedules that are worth a run, and the other files say what a run under one has shown.

mod app_race;
mod conductor;
mod failed_run;
mod plan;
mod same_writes;
mod schedule;
#[cfg(test)]
mod tests;

pub use app_race::{Overtaking, overtaking};
pub use conductor::Conductor;
pub use failed_run::{has_waited_too_late, is_only_slow, own_calls, read_too_early, suspects};
pub use plan::Plan;
pub use same_writes::{differing_write, has_only_writes_of};
pub use schedule::{Effect, Schedule, Subject};
