//! How a run can be green although a locator's repair is incomplete.

use super::{
    LocatorFix,
    compose::Rewrite,
    problem::{Choice, Problem},
};
use crate::{
    evidence::{Call, Trace},
    page::{Css, Locator, Step},
};

#[derive(Clone)]
pub enum Risk {
    None,
    /// A container was added on the evidence of one call, which says nothing of a later one.
    GuessedContainer,
    /// The dead step may live on where finding nothing is no error. A list would be empty, or a
    /// check would be void, and the test would still pass.
    Leftover {
        step: Step,
        /// The ids and classes of the step that no element has, as CSS.
        lost: Vec<String>,
        /// The other places at which the step is still written.
        also_at: Vec<String>,
    },
}

impl Risk {
    pub fn of(problem: &Problem, choice: &Choice, rewrite: &Rewrite, also_at: Vec<String>) -> Self {
        if !problem.found.is_empty() {
            let adds_container =
                rewrite.replaced.iter().any(|it| it.1.iter().skip(1).any(Step::searches));
            return if adds_container && choice.old.is_none() {
                Self::GuessedContainer
            } else {
                Self::None
            };
        }
        let Some((index, _)) = rewrite.replaced.first() else { return Self::None };
        let step = problem.locator.0[*index].clone();
        let mut lost = hooks_in(&step);
        lost.retain(|it| {
            problem.page.find(&Locator(vec![Step::Css(it.clone())])).is_ok_and(|it| it.is_empty())
        });
        Self::Leftover { step, lost, also_at }
    }
}

impl LocatorFix {
    /// Returns why a run that passed does not bear this edit out, as a clause.
    pub fn doubt(&self, trace: Option<&Trace>) -> Option<String> {
        match (&self.risk, trace) {
            (Risk::GuessedContainer, Some(trace)) => {
                // `a b` and `locator('a').locator('b')` are one locator, written in two ways.
                let bare =
                    |text: &str| text.replace("').locator('", " ").replace(['"', '\'', '\\'], "");
                let is_new = |call: &Call| {
                    call.locator()
                        .is_some_and(|it| bare(&it.to_string()) == bare(&self.new_locator))
                };
                let mut turns: Vec<_> =
                    trace.calls.iter().filter(|it| it.operates()).map(is_new).collect();
                turns.dedup();
                (turns.into_iter().filter(|&it| it).count() > 1).then(|| {
                    format!("{} is used more than once, and only its first use is known to mean that container", self.new_locator)
                })
            }
            (Risk::Leftover { step, lost, .. }, Some(trace)) => {
                let is_dead =
                    |it: &Step| it == step || hooks_in(it).iter().any(|it| lost.contains(it));
                trace.calls.iter().filter(|call| !call.proves_element()).find_map(|call| {
                    let locator = call.locator().filter(|it| it.0.iter().any(is_dead))?;
                    Some(format!(
                        "the test still calls {} on {locator}, which passes when it finds nothing",
                        call.method
                    ))
                })
            }
            (Risk::Leftover { also_at, .. }, None) if !also_at.is_empty() => Some(format!(
                "{} is also written at {}, and no trace shows what it finds there",
                self.old_locator,
                also_at.join(", ")
            )),
            _ => None,
        }
    }
}

/// Returns the ids, classes and attributes that a step asks for, each as CSS.
fn hooks_in(step: &Step) -> Vec<String> {
    let css = step.as_selector('\'').and_then(|it| Css::parse(&it).ok());
    let hooks = css.iter().flat_map(Css::compounds).flatten().flat_map(|it| &it.hooks);
    hooks.map(|it| Css::hook_text(&it.attribute, &it.value, '"')).collect()
}
