//! Makes a race happen on purpose. A `Schedule` says what is late in a run, `plan` chooses the
//! schedules that are worth a run, and the other files say what a run under one has shown.

mod app_race;
mod conductor;
mod plan;
mod same_writes;
mod schedule;

pub use app_race::{Overtaking, overtaking};
pub use conductor::{Conductor, Sent};
pub use plan::{Plan, is_only_slow, suspects};
pub use same_writes::differing_write;
pub use schedule::{Effect, Schedule, Subject};
