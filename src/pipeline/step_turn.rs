//! Asks for steps to add or to change, and puts them to the gate one after the other.

use std::sync::Arc;

use super::{
    attempt::{Attempt, Ends, Setback, Turn},
    explore,
    healer_edit::Announcement,
    repair_state::RepairState,
    suggest,
    validator::Validator,
};
use crate::{
    error::Result,
    evidence::Evidence,
    repair::{
        Author,
        step::{self, Case, Explorer, Lead, Lost, Reservation, StepFix, Tries},
    },
    report,
    threads::blocking,
    types::CauseType,
};

/// For one failure. Each wrong turn that cannot be undone, and each rejected step, takes a new one.
const MAX_EXPLORING_RUNS: usize = 4;

/// Where a step is sought.
pub enum Search {
    SavedPage,
    LivePage,
}

/// What can be tried for a failure of the code in the workspace.
pub struct Leads {
    case: Arc<Case>,
    fixes: Vec<StepFix>,
    pub lead: Lead,
}

/// Returns a function for another thread to call, since it reads the source.
pub fn case_of(
    validator: &Validator<'_>,
    state: &RepairState,
    failure: &Arc<Evidence>,
) -> impl FnOnce() -> Case + Send + use<> {
    let (load, redactor) = (validator.source_loader(), validator.context.config().redactor.clone());
    let (failure, reference) = (failure.clone(), state.reference.clone().ok());
    let writing_controls = state.writing_controls.clone();
    move || Case { failure, sources: load(), reference, redactor, writing_controls }
}

impl Leads {
    pub async fn of(
        validator: &Validator<'_>,
        state: &RepairState,
        failure: &Arc<Evidence>,
    ) -> Result<Self> {
        let (case, may_explore) = (case_of(validator, state, failure), explore::is_safe(failure));
        let is_on = validator.context.config().healer;
        blocking(move || {
            let case = Arc::new(case());
            Self {
                fixes: if is_on { step::from_saved_page(&case) } else { Vec::new() },
                lead: if is_on && may_explore { step::lead(&case) } else { Lead::None },
                case,
            }
        })
        .await
    }

    pub fn is_empty(&self) -> bool {
        self.fixes.is_empty() && self.lead == Lead::None
    }
}

impl Attempt<'_, '_> {
    /// Returns `None` when no step is found. When none is accepted, the setback is that of the best.
    pub(super) async fn step_turn(&mut self, search: Search) -> Result<Option<Turn>> {
        let Leads { case, fixes, lead } =
            Leads::of(self.validator, self.state, &self.state.current.failure).await?;
        let (mut fixes, mut runs_left) = match search {
            Search::SavedPage => (fixes.into_iter(), 0),
            Search::LivePage if lead != Lead::None => (Vec::new().into_iter(), MAX_EXPLORING_RUNS),
            Search::LivePage => return Ok(None),
        };
        let mut tries = Tries::default();
        let mut first_setback: Option<Setback> = None;
        loop {
            let fix = match fixes.next() {
                Some(fix) => fix,
                None => match self.search(&case, &mut tries, &mut runs_left).await? {
                    Some(fix) => fix,
                    None => return Ok(first_setback.map(Turn::Failed)),
                },
            };
            match self.try_step(fix).await? {
                Some(Turn::Failed(setback)) if setback.ends == Ends::Edit => {
                    first_setback = first_setback.or(Some(setback))
                }
                Some(turn) => return Ok(Some(turn)),
                None => {}
            }
            self.validator.workspace.reset_to(&self.state.current.changes).await?;
        }
    }

    async fn search(
        &mut self,
        case: &Arc<Case>,
        tries: &mut Tries,
        runs_left: &mut usize,
    ) -> Result<Option<StepFix>> {
        while *runs_left > 0
            && self.validator.shortage_of(1 + self.validator.passes_needed()).is_none()
        {
            *runs_left -= 1;
            let known = tries.count();
            let Some((oversight, holding)) = explore::prepare(self.validator, self.state) else {
                break;
            };
            let searching = async {
                let (held, gate) = holding.reached().await?;
                let found = match Explorer::new(case.clone(), &held, &gate, tries).await {
                    Ok(mut explorer) => step::search(&mut explorer).await,
                    Err(lost) => Err(lost),
                };
                held.stop().await;
                Some(found)
            };
            let (ended, found) = tokio::join!(
                self.validator.run_to_explore(&self.state.current.changes, oversight),
                searching
            );
            ended?;
            if !tries.has_open() {
                *runs_left = 0;
            }
            match found {
                Some(Ok(Some(fix))) => return Ok(Some(fix)),
                Some(Err(Lost::Failure(error))) => return Err(error),
                Some(_) if tries.count() > known => {}
                Some(_) => break,
                None => {
                    self.validator.log.notes.push(report::not_held());
                    break;
                }
            }
        }
        *runs_left = 0;
        Ok(None)
    }

    /// Returns `None` for a fix in a file that cannot be committed.
    async fn try_step(&mut self, mut fix: StepFix) -> Result<Option<Turn>> {
        if self.first_untracked(&fix.files).is_some() {
            return Ok(None);
        }
        let change = self.state.change_for(&self.state.current.failure).await?;
        fix.reservation.take_if(|it| match (it, &change) {
            (Reservation::OtherRoute { name, .. }, Some(change)) => change.diff.writes(name),
            _ => false,
        });
        let approach = report::approach_of_step(&fix);
        let candidate = self.write(&fix.files, Author::Steps(Box::new(fix.clone()))).await?;
        let bars_a_run = |it: &&_| !matches!(it, Reservation::OtherRoute { is_beside: true, .. });
        if let Some(reservation) = fix.reservation.as_ref().filter(bars_a_run) {
            let why = report::reservation(reservation);
            suggest::note(self.state, candidate, why.clone());
            return Ok(Some(Turn::Failed(Setback::new(why, Ends::Edit))));
        }
        let announcement = Announcement {
            approach,
            path: &fix.path,
            line: fix.line,
            cause_type: CauseType::PageFlowChange,
            confidence: 0.8,
        };
        self.announce_and_propose(candidate, announcement).await.map(Some)
    }
}
