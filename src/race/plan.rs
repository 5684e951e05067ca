//! Chooses schedules from a run that passed, so that few runs are needed.

use super::{Effect, Schedule, Sent, Subject};
use crate::evidence::{Call, Evidence, is_action};

/// Playwright's default for an assertion.
const USUAL_TIMEOUT_MS: u32 = 5000;
/// One step may wait for several requests in a row, and all their delays must fit into its timeout.
const DELAYS_IN_A_TIMEOUT: u32 = 5;
const SLOWDOWN: u32 = 4;
const PAUSE_MS: u32 = 400;
/// Requests that are closer together than a delay can change places.
const MAX_REORDERED: usize = 12;
const MAX_SUSPECTS: usize = 2;

pub struct Plan {
    /// The likeliest to show a race comes first.
    pub schedules: Vec<Schedule>,
    /// The delay that they use, in milliseconds.
    pub delay: u32,
}

impl Plan {
    /// `calls` are those of the test, and `sent` the requests of its pages.
    pub fn of(calls: &[&Call], sent: &[Sent]) -> Self {
        let timeouts = calls.iter().filter_map(|it| it.timeout).filter(|&it| it > 0);
        let timeout = timeouts.fold(USUAL_TIMEOUT_MS, u32::min);
        let usual = timeout / DELAYS_IN_A_TIMEOUT;
        // A sleep holds up to its own length.
        let sleeps = calls.iter().filter_map(|it| it.sleep);
        let delay = sleeps.map(|it| (it + usual / 2).min(timeout * 3 / 5)).fold(usual, u32::max);
        let late = |subject| (subject, Effect::Amount(delay));

        let mut schedules = vec![Schedule {
            rules: vec![
                late(Subject::Data),
                (Subject::Scripts, Effect::Amount(usual)),
                (Subject::Cpu, Effect::Amount(SLOWDOWN)),
            ],
        }];
        let pause = Schedule::of(Subject::Test, Effect::Amount(PAUSE_MS));
        let position = if has_late_wait(calls) { 0 } else { 1 };
        schedules.insert(position, pause);
        let neighbours = close_together(sent, delay);
        if !neighbours.is_empty() {
            schedules.extend([true, false].map(|it| staggered(&neighbours, delay, it)));
        }
        Self { schedules, delay }
    }

    /// A schedule that no repair was made for.
    pub fn other_seed(&self, seed: u32) -> Schedule {
        Schedule::of(Subject::Mixed(seed), Effect::Amount(self.delay))
    }
}

/// Whether the test begins to wait for an event after the action that causes it has ended.
fn has_late_wait(calls: &[&Call]) -> bool {
    calls.windows(2).any(|pair| {
        is_action(&pair[0].method)
            && pair[1].waits_for_event()
            && pair[0].end.is_some_and(|end| end <= pair[1].start)
    })
}

/// The runs of data requests that are so close together that `delay` can change their order.
fn close_together(sent: &[Sent], delay: u32) -> Vec<Vec<&Sent>> {
    let data: Vec<_> = sent.iter().filter(|it| !it.is_script).collect();
    let is_close = |one: &&Sent, next: &&Sent| {
        next.time - one.time < f64::from(delay)
            && (one.actions == next.actions || one.name == next.name)
    };
    let mut groups: Vec<Vec<&Sent>> = data.chunk_by(is_close).map(<[_]>::to_vec).collect();
    // The page's own reports may stand between two requests of one kind.
    for request in &data {
        let same = data.iter().copied().filter(|it| it.name == request.name);
        groups.extend((request.number == 1).then(|| same.collect()));
    }
    groups.retain(|it| (2..=MAX_REORDERED).contains(&it.len()));
    groups
}

/// Within each group, the first request is the latest to be answered, or else the last.
fn staggered(groups: &[Vec<&Sent>], delay: u32, is_reversed: bool) -> Schedule {
    let mut rules: Vec<(Subject, Effect)> = Vec::new();
    for group in groups {
        let last = group.len() as u32 - 1;
        for (place, request) in (0..).zip(group) {
            let share = if is_reversed { last - place } else { place };
            rules.retain(|it| it.0 != request.subject());
            rules.push((request.subject(), Effect::Amount(delay * share / last)));
        }
    }
    rules.retain(|it| it.1 != Effect::Amount(0));
    Schedule { rules }
}

/// Whether a step ran out of time while it waited for a response that was held back. Any correct test
/// would have failed there too.
pub fn is_only_slow(failure: &Evidence, sent: &[Sent]) -> bool {
    let Some(call) = failure.failed_call().filter(|it| it.has_waited()) else { return false };
    call.end.is_some_and(|end| sent.iter().any(|it| it.was_held_at(end)))
}

/// The schedules with a single delay that may be all that `failure` needs, likeliest first. That is a
/// request which was held while the test went on.
pub fn suspects(failure: &Evidence, sent: &[Sent]) -> Vec<Schedule> {
    let steps = failure.earlier_calls().chain(failure.failed_call()).rev();
    let hasty = steps.filter(|it| is_action(&it.method) || it.reads_once());
    let mut schedules = Vec::new();
    for step in hasty {
        for request in sent.iter().rev().filter(|it| it.was_held_at(step.start)) {
            let delay = Effect::Amount((request.released - request.time) as u32);
            let schedule = Schedule::of(request.subject(), delay);
            if !schedules.contains(&schedule) {
                schedules.push(schedule);
            }
        }
    }
    schedules.truncate(MAX_SUSPECTS);
    schedules
}
