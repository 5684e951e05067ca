//! Chooses schedules from a run that passed, so that few runs are needed.

use super::{Effect, Schedule, Subject};
use crate::evidence::{Call, Sent, is_action};

/// Playwright's default for an assertion.
pub(super) const USUAL_TIMEOUT_MS: u32 = 5000;
/// One step may wait for several requests in a row, and all their delays must fit into its timeout.
pub(super) const DELAYS_IN_A_TIMEOUT: u32 = 5;
const SLOWDOWN: u32 = 4;
const PAUSE_MS: u32 = 400;
/// With more requests than this, the gaps between their delays would be too short to matter.
const MAX_STAGGERED: usize = 12;

pub struct Plan {
    /// For data and for scripts, in milliseconds.
    delay: u32,
    script_delay: u32,
    /// How long the test is held after an action, in milliseconds.
    pause: u32,
    has_late_wait: bool,
}

impl Plan {
    /// `calls` are those of the test.
    pub fn of(calls: &[&Call]) -> Self {
        let timeouts = calls
            .iter()
            .filter(|it| it.succeeded())
            .filter_map(|it| it.timeout)
            .filter(|&it| it > 0);
        let timeout = timeouts.fold(USUAL_TIMEOUT_MS, u32::min);
        let usual = timeout / DELAYS_IN_A_TIMEOUT;
        // A sleep covers a delay up to its own length. One that is not Playwright's leaves a gap.
        let steps: Vec<_> = calls.iter().skip_while(|it| !is_action(&it.method)).collect();
        let gaps =
            steps.windows(2).filter(|it| it[1].selector.is_some() || is_action(&it[1].method));
        let gaps = gaps.filter_map(|it| Some((it[1].start - it[0].end?) as u32));
        let sleep = gaps.chain(steps.iter().filter_map(|it| it.sleep)).max().unwrap_or(0);
        // Steps that wait for nothing cover a delay too. It must still fit in a chain of requests.
        let unchecked = steps.split(|it| it.expectation.is_some() || it.waits_for_event());
        let length = |steps: &[&&Call]| Some((steps.last()?.end? - steps.first()?.end?) as u32);
        let stretch = unchecked.filter_map(length).max().unwrap_or(0).min(usual / 2);
        // The event must be over before the wait for it begins.
        let late_wait = |(index, wait): (usize, &&Call)| {
            let action = calls[..index]
                .iter()
                .rfind(|it| is_action(&it.method))
                .filter(|it| is_late_wait(it, wait))?;
            let (since, until) = (action.end?, wait.end?);
            let has_own_trigger =
                calls[index..].iter().any(|it| is_action(&it.method) && it.start < until);
            (!has_own_trigger).then_some((until - since) as u32)
        };
        let longest_wait = calls.iter().enumerate().filter_map(late_wait).max();
        Self {
            delay: (usual + sleep.max(stretch)).min(timeout * 3 / 5),
            script_delay: usual,
            pause: PAUSE_MS + longest_wait.unwrap_or(0).min(timeout / 2),
            has_late_wait: longest_wait.is_some(),
        }
    }

    /// Under one of these a test passes that has lost its race with no delay.
    pub fn helpful_schedules() -> [Schedule; 2] {
        let usual = Effect::Amount(USUAL_TIMEOUT_MS / DELAYS_IN_A_TIMEOUT);
        [Schedule::of(Subject::Test, usual), Schedule::of(Subject::Data, Effect::Amount(PAUSE_MS))]
    }

    /// Every response is late, and they keep their order. A slow page would hold the test up as well.
    pub fn all_late(&self) -> Schedule {
        schedule_of(&[(Subject::Data, self.delay), (Subject::Scripts, self.script_delay)])
    }

    /// The schedule under which a stale answer shows, if `sent` has one that could be overtaken.
    pub fn overtaking(&self, sent: &[Sent]) -> Option<Schedule> {
        let data = || sent.iter().filter(|it| !it.is_script);
        let can_overtake = |late: &Sent, newer: &Sent| {
            late.time < newer.time
                && late.was_held_at(newer.time)
                && (late.actions < newer.actions || late.name == newer.name)
        };
        data().any(|late| data().any(|newer| can_overtake(late, newer))).then(|| self.reversed())
    }

    fn reversed(&self) -> Schedule {
        Schedule::of(Subject::Reversed, Effect::Amount(self.delay))
    }

    /// A schedule that no repair was made for.
    pub fn mixed(&self, seed: u32) -> Schedule {
        schedule_of(&[
            (Subject::Mixed(seed), self.delay),
            (Subject::Scripts, self.script_delay),
            (Subject::Cpu, SLOWDOWN),
        ])
    }

    /// The schedules to begin with. The likelier to show a race comes first.
    pub fn first_schedules(&self) -> Vec<Schedule> {
        let pause = Schedule::of(Subject::Test, Effect::Amount(self.pause));
        let mut schedules = vec![self.all_late(), schedule_of(&[(Subject::Cpu, SLOWDOWN)])];
        schedules.insert(if self.has_late_wait { 0 } else { 2 }, pause);
        schedules
    }

    /// The schedules that change the order of responses. `sent` are the requests under `all_late`, which
    /// show what can be on its way at the same time.
    pub fn other_orders(&self, sent: &[Sent]) -> Vec<Schedule> {
        let data: Vec<_> = sent.iter().filter(|it| !it.is_script).collect();
        let mut groups: Vec<_> = data.chunk_by(|one, next| one.was_held_at(next.time)).collect();
        groups.retain(|it| it.len() > 1);
        if groups.is_empty() {
            return Vec::new();
        }
        groups.retain(|it| it.len() <= MAX_STAGGERED);
        let staggered = [true, false].map(|it| self.staggered(&groups, it));
        let all = [self.reversed()].into_iter().chain(staggered);
        all.filter(|it| !it.rules.is_empty()).collect()
    }

    /// Within each group, the first request is the latest to be answered, or else the last.
    fn staggered(&self, groups: &[&[&Sent]], is_reversed: bool) -> Schedule {
        let mut rules = Vec::new();
        for group in groups {
            let last = group.len() as u32 - 1;
            for (place, request) in (0..).zip(*group) {
                let share = if is_reversed { last - place } else { place };
                rules
                    .extend((share > 0).then(|| {
                        (Subject::of(request), Effect::Amount(self.delay * share / last))
                    }));
            }
        }
        Schedule { rules }
    }
}

fn schedule_of(amounts: &[(Subject, u32)]) -> Schedule {
    Schedule {
        rules: amounts.iter().map(|(subject, it)| (subject.clone(), Effect::Amount(*it))).collect(),
    }
}

/// Whether the test begins to wait for an event after the action before it has ended.
pub(super) fn is_late_wait(action: &Call, wait: &Call) -> bool {
    is_action(&action.method)
        && wait.waits_for_event()
        && action.end.is_some_and(|end| end <= wait.start)
}
