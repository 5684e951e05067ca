//! Tells a race in the app from one in the test.

use super::Sent;
use crate::evidence::Evidence;

/// A response that arrived after that of a later request.
pub struct Overtaking {
    pub late: Sent,
    pub newer: Sent,
}

/// For a failure that needs responses to change places. It is the app's when the test has waited, every
/// response has arrived, and the page is still wrong. A pair of one kind is named first, since that is
/// how a stale answer overwrites a newer one.
pub fn overtaking(failure: &Evidence, sent: &[Sent]) -> Option<Overtaking> {
    failure.failed_call().filter(|it| it.has_waited() && !it.waits_for_event())?;
    let pairs = sent.iter().flat_map(|late| sent.iter().map(move |newer| (late, newer)));
    let swapped =
        pairs.filter(|(late, newer)| late.time <= newer.time && newer.released < late.released);
    let swapped = swapped.filter(|(late, newer)| late.released > late.time && !newer.is_script);
    let (late, newer) = swapped.max_by_key(|(late, newer)| late.name == newer.name)?;
    Some(Overtaking { late: late.clone(), newer: newer.clone() })
}
