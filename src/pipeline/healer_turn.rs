//! Asks the healer for its candidates, and puts them to the gate one after the other.

use super::{
    attempt::{Attempt, Ends, Setback, Turn},
    suggest,
};
use crate::{
    error::Result,
    repair::{
        Author, Candidate, Rejection,
        locator::{self, Basis, LocatorFix, Request},
    },
    report::{self, HealerDecline},
    threads::blocking,
    triage::{Diagnosis, record_out_of_view},
    types::{CauseType, FailureAnalysis},
};

impl Attempt<'_, '_> {
    /// When no candidate is accepted, the setback is that of the best one.
    pub(super) async fn healer_turn(&mut self) -> Result<Turn> {
        if !self.validator.context.config().healer {
            return Ok(self.decline(&HealerDecline::SwitchedOff));
        }
        if let Some(locator) = self.action_without_effect().await? {
            return Ok(self.decline(&HealerDecline::ActionWithoutEffect(locator)));
        }
        let is_open = |turn: &Turn| matches!(turn, Turn::Failed(it) if it.ends == Ends::Edit);
        // Only the diff or a changed step can have kept this from being put down to the app.
        let diagnosis = self.state.diagnose(self.validator, &self.state.current.failure).await?;
        let mut first = match self.diff_turn().await? {
            Some(turn) if !is_open(&turn) => return Ok(turn),
            turn => turn,
        };
        let mut declined = None;
        if diagnosis.is_none() {
            match self.locator_turn().await? {
                Ok(turn) if !is_open(&turn) => return Ok(turn),
                Ok(turn) => first = first.or(Some(turn)),
                Err(decline) => declined = Some(decline),
            }
        }
        match self.step_turn().await? {
            Some(turn) if !is_open(&turn) => return Ok(turn),
            turn => first = first.or(turn),
        }

        let setback =
            first.and_then(|it| if let Turn::Failed(setback) = it { Some(setback) } else { None });
        Ok(match (diagnosis, setback) {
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
            (None, None) => self.decline(&declined.unwrap_or(HealerDecline::NoFix(None))),
        })
    }

    /// The error says why no locator was tried.
    async fn locator_turn(&mut self) -> Result<std::result::Result<Turn, HealerDecline>> {
        // The records that are drawn are other records, however much they look like the one sought.
        let look = |it: &Request| record_out_of_view(it.evidence, it.sources);
        if let Some(sought) =
            self.state.examine(self.validator, &self.state.current.failure, look).await?
        {
            return Ok(Err(HealerDecline::OutOfView(sought)));
        }
        let proposals = self
            .state
            .examine(self.validator, &self.state.current.failure, locator::propose)
            .await?;
        self.validator.log.details.rejected.extend(proposals.rejected.iter().cloned());
        self.state.other_elements = proposals.rejected;

        let mut first_setback = None;
        for fix in proposals.fixes {
            let workspace = self.validator.workspace;
            if let Some((path, _)) =
                fix.files.iter().find(|(path, _)| !workspace.tracked.contains(path))
            {
                return Ok(Err(HealerDecline::NotCommitted(path.clone())));
            }
            let candidate = self.write(&fix.files, Author::Healer(Box::new(fix.clone()))).await?;
            if fix.basis == Basis::Resemblance {
                let violations = self.validator.guard(&candidate.changes).await?.violations;
                if suggest::is_plausible(&candidate.author, &Rejection::Guard(violations)) {
                    suggest::note(self.state, candidate, report::not_run(&fix));
                }
            } else {
                match self.try_fix(&fix, candidate).await? {
                    Turn::Failed(setback) if setback.ends == Ends::Edit => {
                        first_setback.get_or_insert(setback);
                    }
                    turn => return Ok(Ok(turn)),
                }
            }
            workspace.reset_to(&self.state.current.changes).await?;
        }
        Ok(first_setback.map(Turn::Failed).ok_or(HealerDecline::NoFix(proposals.declined)))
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

    /// `files` are whole, each with its path.
    pub(super) async fn write(
        &self,
        files: &[(String, String)],
        author: Author,
    ) -> Result<Candidate> {
        let workspace = self.validator.workspace;
        for (path, text) in files {
            workspace.write(path, Some(text.as_bytes()))?;
        }
        let earlier = self.state.current.changes.iter().map(|change| &change.path);
        let paths = earlier.chain(files.iter().map(|(path, _)| path)).cloned().collect();
        Ok(Candidate::new(author, workspace.changes_in(paths).await?))
    }

    async fn try_fix(&mut self, fix: &LocatorFix, candidate: Candidate) -> Result<Turn> {
        let approach = format!("Use {} in place of {}", fix.new_locator, fix.old_locator);
        self.validator.say(format!("{approach} at {}:{}", fix.path, fix.line)).await;
        self.data.analysis = Some(FailureAnalysis {
            cause_type: CauseType::SelectorChanged,
            explanation: report::explanation(&candidate.author),
            suggested_approach: approach + ".",
            confidence: match fix.basis {
                Basis::ClearMatch => 0.95,
                Basis::OwnWords => 0.8,
                Basis::PossibleMatch | Basis::Resemblance => 0.6,
            },
        });
        self.propose(candidate).await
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
