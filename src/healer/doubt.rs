//! What a green run must also show before an edit is believed.

use super::{
    Healing, fit,
    words::{self, Words},
};
use crate::{
    baseline::{Effect, effects_of, key_of},
    evidence::{Call, Trace},
    page::{Locator, Page, Step},
};

/// What the action did when the script last passed.
#[derive(Clone, Default)]
pub(super) struct Expected {
    pub effects: Vec<Effect>,
    /// The new element looks different, so it must send the same content too, and write nothing more.
    pub is_exact: bool,
    /// The words that a click brought up, where no request shows what it did.
    pub outcome: Words,
    /// For a field, the request by which its form was sent later on.
    pub next_write: Option<Effect>,
}

impl Expected {
    fn needs_trace(&self) -> bool {
        self.is_exact || !self.outcome.is_empty() || self.next_write.is_some()
    }

    /// Whether three quarters of the outcome were there by the call after the one at `index`.
    fn is_brought_up(&self, trace: &Trace, index: usize) -> bool {
        let next = trace.calls[index + 1..].iter().find(|it| it.selector.is_some());
        next.and_then(|it| trace.page_with_target(it).ok()).is_some_and(|(root, _)| {
            let shown = words::shown_on(&Page::new(&root));
            4 * self.outcome.iter().filter(|it| shown.contains(*it)).count()
                >= 3 * self.outcome.len()
        })
    }
}

#[derive(Clone)]
pub(super) enum Proviso {
    /// A container was added on the evidence of one call, so the locator may not come back later.
    OneUse { container: String, step: Step },
    /// The dead locator may not live on where finding nothing is no error. A list would be empty, or
    /// a check would be void, and the script would still be green.
    NoLeftover { step: Step, value: Option<String>, written_at: Vec<String> },
}

impl Healing {
    /// How the repaired action did something else than in the baseline, as a clause. The run need not
    /// have passed, and says nothing if the action was not made.
    pub fn other_effect(&self, trace: &Trace) -> Option<String> {
        let expected = self.expected.as_ref()?;
        let is_turn = |it: &Call| {
            it.succeeded()
                && it.method == self.turn.0
                && key_of(it).as_ref() == Some(&self.new_locator)
        };
        let mut turns = (0..trace.calls.len()).filter(|&it| is_turn(&trace.calls[it]));
        let Some(index) = turns.nth(self.turn.1) else {
            return expected
                .needs_trace()
                .then(|| "the trace does not show what the new element does".to_owned());
        };
        if !expected.outcome.is_empty() && !expected.is_brought_up(trace, index) {
            return Some(
                "the new element brings up something else than the old one did".to_owned(),
            );
        }
        let (own, seen) = (effects_of(trace, index, false), effects_of(trace, index, true));
        // What is read after a write may carry the id of what that has made.
        let is_deed = |it: &Effect| it.writes() || !expected.effects.iter().any(Effect::writes);
        let is_seen = |old: &&Effect| {
            let is_exact = expected.is_exact && is_deed(old);
            seen.iter().any(|it| it.is_like(old) && (!is_exact || it.content == old.content))
        };
        let needed = expected.effects.iter().filter(|it| expected.is_exact || is_deed(it));
        let list = |effects: &[Effect]| {
            if effects.is_empty() {
                "no request".to_owned()
            } else {
                effects.iter().map(|it| it.to_string()).collect::<Vec<_>>().join(", ")
            }
        };
        let writes_anew =
            own.iter().any(|it| it.writes() && !expected.effects.iter().any(|old| old.is_like(it)));
        let is_other = needed.into_iter().any(|it| !is_seen(&it))
            || (writes_anew && (expected.is_exact || !expected.effects.iter().any(Effect::writes)));
        is_other.then(|| match list(&expected.effects) == list(&own) {
            true => format!(
                "the new element sends other content than the old one did in {}",
                list(&own)
            ),
            false => format!(
                "the old element caused {}, and the new one causes {}",
                list(&expected.effects),
                list(&own)
            ),
        })
    }

    /// Why a run that passed does not bear this edit out, as a clause.
    pub fn doubt(&self, trace: Option<&Trace>) -> Option<String> {
        if trace.is_none() && self.expected.as_ref().is_some_and(Expected::needs_trace) {
            return Some("no trace shows what the new element does".to_owned());
        }
        if let Some((trace, write)) =
            trace.zip(self.expected.as_ref().and_then(|it| it.next_write.as_ref()))
            && !(0..trace.calls.len()).any(|it| effects_of(trace, it, true).contains(write))
        {
            return Some(format!(
                "with {}, the script no longer sends what it did in {write}",
                self.new_locator
            ));
        }
        let calls = trace.iter().flat_map(|trace| &trace.calls);
        match &self.proviso {
            Proviso::OneUse { container, step } => {
                let bare = |text: &str| text.replace(['"', '\'', '\\'], "");
                let is_scoped = |call: &Call| {
                    let printed =
                        locator_of(call).map(|it| bare(&it.to_string())).unwrap_or_default();
                    let own =
                        if let Step::Css(css) = step { css.clone() } else { step.as_call('\'') };
                    printed.contains(&bare(container)) && printed.contains(&bare(&own))
                };
                let mut turns: Vec<_> =
                    calls.filter(|it| fit::operates(&it.method)).map(is_scoped).collect();
                turns.dedup();
                (turns.into_iter().filter(|&it| it).count() > 1).then(|| {
                    let locator = &self.new_locator;
                    format!("{locator} is used more than once, and only its first use is known to mean that container")
                })
            }
            Proviso::NoLeftover { written_at, .. } if trace.is_none() => (!written_at.is_empty())
                .then(|| {
                    format!(
                        "{} is also written at {}, and no trace shows what it finds there",
                        self.old_locator,
                        written_at.join(", ")
                    )
                }),
            Proviso::NoLeftover { step, value, .. } => {
                let holds_dead_part = |locator: &Locator| {
                    let printed = locator.to_string();
                    let mut names =
                        printed.split(|it: char| !it.is_alphanumeric() && !matches!(it, '-' | '_'));
                    let is_hook = |value: &String| {
                        ["#", ".", "=", "=\"", "Id('"]
                            .iter()
                            .any(|lead| printed.contains(&format!("{lead}{value}")))
                    };
                    locator.0.contains(step)
                        || value
                            .as_ref()
                            .is_some_and(|it| names.any(|name| name == it) && is_hook(it))
                };
                let mut lenient = calls.filter(|call| !call.proves_element());
                let (call, locator) =
                    lenient.find_map(|it| Some((it, locator_of(it).filter(holds_dead_part)?)))?;
                Some(format!(
                    "the script still calls {} on {locator}, which passes when it finds nothing",
                    call.method
                ))
            }
        }
    }
}

fn locator_of(call: &Call) -> Option<Locator> {
    Locator::from_selector(call.selector.as_ref()?).ok()
}
