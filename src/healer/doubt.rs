//! What a green run must also show before an edit is believed.

use super::{Healing, fit};
use crate::{
    evidence::{Call, Trace},
    page::{Locator, Step},
};

pub(super) enum Proviso {
    /// A container was added on the evidence of one call, so the locator may not come back later.
    OneUse { container: String, step: Step },
    /// The dead locator may not live on where finding nothing is no error. A list would be empty, or
    /// a check would be void, and the script would still be green.
    NoLeftover { step: Step, value: Option<String>, written_at: Vec<String> },
}

impl Healing {
    /// Why a run that passed does not bear this edit out, as a clause.
    pub fn doubt(&self, trace: Option<&Trace>) -> Option<String> {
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
