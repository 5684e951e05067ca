//! The steps that a failing run took while a response was held back, each beside the page that the same
//! step met in the run that passed.

use super::{Race, readiness};
use crate::{
    evidence::{Call, Trace, is_action},
    page::Page,
    race::own_calls,
};

/// The pages of each are read and compared.
const MAX_STEPS: usize = 12;
const MAX_DESCRIBED: usize = 4;

pub struct EarlyStep<'a> {
    pub call: &'a Call,
    /// The calls of the failing run before it.
    pub earlier: Vec<&'a Call>,
    /// The same step in the run that passed, and the calls before it there.
    pub in_time: &'a Call,
    pub earlier_in_time: Vec<&'a Call>,
    /// What the step met in the failing run, and in the other.
    pub pages: Option<(Page, Page)>,
}

/// Whether a call depends on how far the page has got. A test's own request does, as it asks the server.
fn is_step(call: &Call) -> bool {
    is_action(&call.method) || call.reads_once() || call.method == "fetch"
}

fn page_at(trace: &Trace, call: &Call, earlier: &[&Call]) -> Option<Page> {
    let (root, _) = match call.is_on_a_page() {
        true if call.operates() || call.reads_once() => {
            trace.page_with_target(call).or_else(|_| trace.page_before(call))
        }
        true => trace.page_before(call),
        false => trace.page_after(earlier.iter().rfind(|it| it.is_on_a_page())?),
    }
    .ok()?;
    Some(Page::new(&root))
}

/// The likeliest cause comes first: the first step within the last delay. When a slow page is all that
/// the run had, any step may be early.
pub fn early_steps(race: &Race) -> Vec<EarlyStep<'_>> {
    let failure = &race.case.failure;
    let Some(trace) = &failure.trace else { return Vec::new() };
    let own: Vec<_> = own_calls(failure).collect();
    let passing: Vec<_> =
        race.passing.calls.iter().filter(|it| it.test == failure.test()).collect();
    let first = own.iter().position(|it| is_action(&it.method)).unwrap_or(own.len());
    let steps = || (first + 1..own.len()).filter(|&it| is_step(own[it]));

    let sent = failure.delays.iter().flat_map(|it| &it.sent);
    let mut order = Vec::new();
    for request in sent.rev() {
        let is_early = |call: &Call| {
            let is_trigger = is_action(&call.method) && call.start <= request.time;
            request.was_held_at(call.start)
                || (!is_trigger && call.end.is_some_and(|it| request.was_held_at(it)))
        };
        order.extend(steps().filter(|&it| is_early(own[it])));
    }
    order.extend(steps().rev());
    let mut seen = std::collections::HashSet::new();
    order.retain(|&it| seen.insert(it));

    let step = |index: usize| {
        let (call, earlier) = (own[index], own[..index].to_vec());
        let is_same =
            |other: &Call| (&other.method, &other.selector) == (&call.method, &call.selector);
        let repeats = earlier.iter().filter(|it| is_same(it)).count();
        let place = (0..passing.len()).filter(|&it| is_same(passing[it])).nth(repeats)?;
        let (in_time, earlier_in_time) = (passing[place], passing[..place].to_vec());
        let pages =
            page_at(trace, call, &earlier).zip(page_at(&race.passing, in_time, &earlier_in_time));
        Some(EarlyStep { call, earlier, in_time, earlier_in_time, pages })
    };
    order.into_iter().take(MAX_STEPS).filter_map(step).collect()
}

/// For the agent: the schedule, and how the two runs differ.
pub fn early_steps_in_words(race: &Race) -> String {
    let delays = race.case.failure.delays.as_ref();
    let mut lines =
        vec![format!("Delays, in milliseconds: {}", delays.map_or("none", |it| &it.schedule))];
    for step in early_steps(race) {
        let Some((unready, ready)) = &step.pages else { continue };
        let signs = readiness::signs(&race.case.failure, step.call, unready, ready);
        let clauses: Vec<_> =
            signs.iter().take(MAX_DESCRIBED).map(|it| it.clause.as_str()).collect();
        if !clauses.is_empty() && lines.len() <= MAX_DESCRIBED {
            lines.push(format!(
                "At {}, this was true in the passing run, and not in this one: {}",
                step.call.describe(),
                clauses.join("; ")
            ));
        }
    }
    lines.join("\n")
}
