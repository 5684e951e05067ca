//! Tells a race in the app from one in the test.

use super::failed_run::{has_waited, own_calls};
use crate::evidence::{Evidence, Sent, is_action};

/// A response that arrived after that of another request, which the app has not allowed for.
#[derive(Debug, PartialEq)]
pub struct Overtaking {
    pub late: Sent,
    pub newer: Sent,
}

/// Returns the two requests if the failure is the app's. For that the test must have waited until every
/// response had arrived, and the page must still be wrong. `has_usual_writes` says that the test has
/// sent nothing that it does not send when it passes.
pub fn overtaking(failure: &Evidence, has_usual_writes: bool) -> Option<Overtaking> {
    let was_hasty = failure
        .failed_call()
        .is_some_and(|it| it.waits_for_event() || (it.was_cut_off() && !failure.has_timed_out));
    if was_hasty || !has_waited(failure) {
        return None;
    }
    let delays = failure.delays.as_ref()?;
    let actions: Vec<_> = own_calls(failure).filter(|it| is_action(&it.method)).collect();
    // A test that did nothing while a response was late cannot have been too early for it.
    let has_rested =
        |late: &Sent| !actions.iter().any(|it| it.succeeded() && late.was_held_at(it.start));
    let is_the_apps = |(late, newer): &(&Sent, &Sent)| {
        if !delays.needs_other_order {
            return late.is_write
                && !late.may_be_report
                && !newer.is_write
                && late.actions == newer.actions
                && has_rested(late);
        }
        // A step that came too early shows in what the test has written meanwhile.
        let has_written = delays
            .sent
            .iter()
            .any(|it| it.is_write && it.actions > late.actions && late.was_held_at(it.time));
        let is_stale = late.name == newer.name
            || (late.actions < newer.actions && (has_usual_writes || !has_written));
        has_rested(late) || (is_stale && late.was_held_at(newer.time))
    };
    let data = || delays.sent.iter().filter(|it| !it.is_script);
    let pairs = data().flat_map(|late| data().map(move |newer| (late, newer)));
    let swapped = pairs.filter(|(late, newer)| {
        let are_together = late.was_held_at(newer.time) || late.actions == newer.actions;
        late.time < late.released && are_together && newer.released < late.released
    });
    // A stale answer most often overwrites a newer one of its own kind.
    let (late, newer) = swapped.filter(is_the_apps).max_by_key(|(late, newer)| {
        (!late.may_be_report && !newer.may_be_report, late.name == newer.name)
    })?;
    Some(Overtaking { late: late.clone(), newer: newer.clone() })
}
