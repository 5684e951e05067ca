//! What a failure says about the delays of its run.

use super::{
    Effect, Schedule, Subject,
    plan::{DELAYS_IN_A_TIMEOUT, USUAL_TIMEOUT_MS, is_late_wait},
};
use crate::{
    evidence::{Call, Evidence, Purpose, Sent, is_action},
    text::regex,
};

/// Each costs a run.
const MAX_SUSPECTS: usize = 3;

/// The calls of the test that failed, oldest first.
pub fn own_calls(failure: &Evidence) -> impl DoubleEndedIterator<Item = &Call> {
    failure.trace.iter().flat_map(|it| &it.calls).filter(|it| it.test == failure.test())
}

/// Whether the test has failed at a step that went on trying until its time was up.
pub(super) fn has_waited(failure: &Evidence) -> bool {
    let check = failure.check_of_read.as_ref().unwrap_or(&failure.failure);
    failure.failed_call().is_some_and(Call::has_waited)
        || check.detail.contains("while waiting on the predicate")
}

/// When the test last did or read something.
fn last_moment(failure: &Evidence) -> Option<f64> {
    own_calls(failure)
        .rfind(|it| it.selector.is_some() || is_action(&it.method) || it.sleep.is_some())?
        .end
}

/// Whether the delays were more than any correct test could wait for: a step ran out of time before or soon after
/// a response was released, or the whole test did before its last step had had the usual time.
pub fn is_only_slow(failure: &Evidence) -> bool {
    let Some(delays) = &failure.delays else { return false };
    let (Some(last), call) = (own_calls(failure).next_back(), failure.failed_call()) else {
        return false;
    };
    let (start, end) = match call.filter(|it| it.has_waited()) {
        Some(call) => (call.start, call.end.unwrap_or(last.start)),
        // `expect.poll` makes a call for each of its tries.
        None => {
            let Some(read) = own_calls(failure).rfind(|it| it.reads_once()) else { return false };
            let first = own_calls(failure).find(|it| it.stack == read.stack).unwrap_or(read);
            (first.start, read.start)
        }
    };
    if failure.has_timed_out {
        return end - start < f64::from(USUAL_TIMEOUT_MS);
    }
    // What the page asks for again and again is on its way at any moment.
    let is_polled = |request: &Sent| {
        let is_repeat =
            |it: &&Sent| it.name == request.name && (start..request.time).contains(&it.time);
        delays.sent.iter().filter(is_repeat).count() > 1
    };
    // The server and the page need some time of their own after a delay.
    let too_late = end - (end - start) / f64::from(DELAYS_IN_A_TIMEOUT);
    let was_awaited = |it: &Sent| {
        it.time < it.released && it.time < end && too_late < it.released && !is_polled(it)
    };
    let was_cut_off = call.is_some_and(Call::was_cut_off);
    has_waited(failure) && !was_cut_off && delays.sent.iter().any(was_awaited)
}

/// Whether a run with no delays has failed at the check of a read that it made while data was on its way.
pub fn read_too_early(failure: &Evidence) -> bool {
    let (Some(trace), Some(moment)) = (&failure.trace, last_moment(failure)) else { return false };
    let mut requests = trace.requests(failure.test());
    let is_check = failure.check_of_read.is_some()
        || (failure.failed_call().is_none()
            && regex!(r"expect\(|AssertionError").is_match(&failure.failure.detail));
    is_check
        && !has_waited(failure)
        && requests.any(|(time, request)| {
            request.purpose == Purpose::Data
                && !request.is_own
                && time <= moment
                && request.duration.is_none_or(|it| moment < time + it)
        })
}

/// Whether the test has failed at a wait for an event which it began after the action before it.
pub fn has_waited_too_late(failure: &Evidence) -> bool {
    let (wait, action) = (failure.failed_call(), failure.earlier_calls().next_back());
    action.zip(wait).is_some_and(|(action, wait)| is_late_wait(action, wait))
}

/// The parts of `schedule` that may be all that `failure` needs, likeliest first. Such a part delays a
/// request which the test has not waited for.
pub fn suspects(failure: &Evidence, schedule: &Schedule) -> Vec<Schedule> {
    let sent = failure.delays.as_ref().map_or(&[][..], |it| &it.sent);
    let held = || sent.iter().rev().filter(|it| it.time < it.released);
    let last = last_moment(failure).filter(|_| !has_waited(failure));
    let awaited = held().filter(|it| last.is_some_and(|last| last < it.released));
    let steps = || own_calls(failure).rev().filter(|it| is_action(&it.method) || it.reads_once());
    // A request that begins during a step is more often its effect than what it should have waited for.
    let moments = steps().filter(|it| it.succeeded()).map(|it| (it.start, it.end));
    let moments = moments.chain(steps().filter_map(|it| Some((it.end?, it.end))));
    let overrun = moments.flat_map(|(start, end)| {
        held().filter(move |it| it.was_held_at(start) && end.is_some_and(|end| it.was_held_at(end)))
    });

    let mut schedules = Vec::new();
    let mut requests: Vec<_> = awaited.chain(overrun).collect();
    requests.sort_by_key(|it| it.may_be_report);
    for request in requests {
        let delay = Effect::Amount((request.released - request.time).round() as u32);
        let single = Schedule::of(Subject::of(request), delay);
        if !schedules.contains(&single) && schedules.len() < MAX_SUSPECTS {
            schedules.push(single);
        }
    }
    schedules.retain(|it| it != schedule);
    schedules
}
