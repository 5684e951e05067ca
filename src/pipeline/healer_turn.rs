//! Asks the healer for its candidates, and puts them to the gate one after the other.

use super::{
    attempt::{Attempt, Ends, Setback, Turn},
    healer_edit::{Announcement, unless_final},
    step_turn::{Leads, Search},
    suggest,
};
use crate::{
    error::Result,
    repair::{
        Author, Candidate, Rejection,
        locator::{self, Basis, LocatorFix, Request},
        step::Lead,
    },
    report::{self, HealerDecline},
    threads::blocking,
    triage::{Diagnosis, record_out_of_view},
    types::CauseType,
};

/// What the repairers that need no model have come to, where none has ended the turn.
#[derive(Default)]
struct Setbacks {
    /// That of the best candidate.
    first: Option<Setback>,
    decline: Option<HealerDecline>,
}

impl Setbacks {
    /// Returns `turn` if no other candidate is to be tried after it.
    fn unless_final(&mut self, turn: Option<Turn>) -> Option<Turn> {
        unless_final(&mut self.first, turn?)
    }
}

impl Attempt<'_, '_> {
    /// When no candidate is accepted, the setback is that of the best one.
    pub(super) async fn healer_turn(&mut self) -> Result<Turn> {
        if !self.validator.context.config().healer {
            return Ok(self.decline(&HealerDecline::SwitchedOff));
        }
        if let Some(race) = self.state.race.clone() {
            return self.wait_turn(&race).await;
        }
        // Only the diff or a changed step can have kept this from ending the case.
        let diagnosis = self.state.diagnose(self.validator, &self.state.current.failure).await?;
        let mut setbacks = Setbacks::default();
        if let Some(turn) = self.ask_repairers(&mut setbacks, diagnosis.is_none()).await? {
            return Ok(turn);
        }
        Ok(match (diagnosis, setbacks.first) {
            (Some(Diagnosis { mut finding, code, .. }), setback) => {
                finding.reason.extend(setback.map(|it| format!(" {}", it.finding.reason)));
                Turn::Failed(Setback {
                    finding,
                    diagnosis: Some(code),
                    ..Setback::new(String::new(), Ends::Case)
                })
            }
            (None, Some(mut setback)) => {
                setback.finding.reason.insert_str(0, &format!("{} ", self.current_failure()));
                Turn::Failed(setback)
            }
            (None, None) => self.decline(&setbacks.decline.unwrap_or(HealerDecline::NoFix(None))),
        })
    }

    /// Asks the app's diff, the steps that the saved page shows, the locators and the live page.
    async fn ask_repairers(
        &mut self,
        setbacks: &mut Setbacks,
        may_be_a_locator: bool,
    ) -> Result<Option<Turn>> {
        // The test is then on the wrong page, where nothing is to be sought.
        if let Some(locator) = self.action_without_effect().await? {
            setbacks.decline = Some(HealerDecline::ActionWithoutEffect(locator));
            return Ok(setbacks.unless_final(self.step_turn(Search::SavedPage).await?));
        }
        if let Some(turn) = setbacks.unless_final(self.diff_turn().await?) {
            return Ok(Some(turn));
        }
        // These follow from what the run has done, where a locator may only be a guess.
        if let Some(turn) = setbacks.unless_final(self.step_turn(Search::SavedPage).await?) {
            return Ok(Some(turn));
        }
        let fixes = if may_be_a_locator { self.locator_fixes(setbacks).await? } else { Vec::new() };
        // A look inside is cheaper than a run that takes a menu for what is in it. And where the page
        // shows a changed flow, the old element may still be found, which is better than a look-alike.
        let lead = Leads::of(self.validator, self.state, &self.state.current.failure).await?.lead;
        let (last, first) = fixes
            .into_iter()
            .partition(|it| it.may_hold_target || (lead == Lead::Change && it.is_guess()));
        if let Some(turn) = self.try_locators(first, setbacks).await? {
            return Ok(Some(turn));
        }
        match setbacks.unless_final(self.step_turn(Search::LivePage).await?) {
            None => self.try_locators(last, setbacks).await,
            turn => Ok(turn),
        }
    }

    async fn locator_fixes(&mut self, setbacks: &mut Setbacks) -> Result<Vec<LocatorFix>> {
        let failure = &self.state.current.failure;
        // The records that are drawn are other records, however much they look like the one sought.
        let look = |it: &Request| record_out_of_view(it.evidence, it.sources);
        if let Some(sought) = self.state.examine(self.validator, failure, look).await? {
            setbacks.decline = Some(HealerDecline::OutOfView(sought));
            return Ok(Vec::new());
        }
        let proposals = self.state.examine(self.validator, failure, locator::propose).await?;
        self.validator.log.details.rejected.extend(proposals.rejected.iter().cloned());
        self.state.other_elements = proposals.rejected;
        setbacks.decline = Some(HealerDecline::NoFix(proposals.declined));
        // What an earlier edit clicks on the way to a target is not a target itself.
        let authors = self.state.authors();
        let new_steps: Vec<_> =
            authors.iter().filter_map(Author::step_fix).flat_map(|it| &it.inserted).collect();
        let is_new_step =
            |fix: &LocatorFix| new_steps.iter().any(|it| it.locator == fix.new_locator);
        Ok(proposals.fixes.into_iter().filter(|it| !is_new_step(it)).collect())
    }

    async fn try_locators(
        &mut self,
        fixes: Vec<LocatorFix>,
        setbacks: &mut Setbacks,
    ) -> Result<Option<Turn>> {
        let workspace = self.validator.workspace;
        for fix in fixes {
            if let Some(path) = self.first_untracked(&fix.files) {
                return Ok(Some(self.decline(&HealerDecline::NotCommitted(path.clone()))));
            }
            let candidate = self.write(&fix.files, Author::Healer(Box::new(fix.clone()))).await?;
            if fix.basis == Basis::Resemblance {
                let violations = self.validator.guard(&candidate.changes).await?.violations;
                if suggest::is_plausible(&candidate.author, &Rejection::Guard(violations)) {
                    suggest::note(self.state, candidate, report::not_run(&fix));
                }
            } else if let Some(turn) =
                setbacks.unless_final(Some(self.try_fix(&fix, candidate).await?))
            {
                return Ok(Some(turn));
            }
            workspace.reset_to(&self.state.current.changes).await?;
        }
        Ok(None)
    }

    /// Returns the locator of the action before the first failure, if it no longer does anything.
    async fn action_without_effect(&self) -> Result<Option<String>> {
        let (Ok(reference), true) =
            (self.state.reference.clone(), self.state.current.changes.is_empty())
        else {
            return Ok(None);
        };
        blocking(move || reference.action_without_effect().map(|step| step.locator.clone())).await
    }

    async fn try_fix(&mut self, fix: &LocatorFix, candidate: Candidate) -> Result<Turn> {
        let announcement = Announcement {
            approach: format!("Use {} in place of {}", fix.new_locator, fix.old_locator),
            path: &fix.path,
            line: fix.line,
            cause_type: CauseType::SelectorChanged,
            confidence: match fix.basis {
                Basis::ClearMatch => 0.95,
                Basis::OwnWords => 0.8,
                Basis::PossibleMatch | Basis::Resemblance => 0.6,
            },
        };
        self.announce_and_propose(candidate, announcement).await
    }

    fn decline(&self, decline: &HealerDecline) -> Turn {
        let current = &self.state.current;
        let reason = report::decline(
            current.location.as_ref(),
            &current.failure,
            decline,
            self.state.reference.as_ref().err(),
        );
        Turn::Failed(Setback { diagnosis: decline.diagnosis(), ..Setback::new(reason, Ends::Edit) })
    }
}
