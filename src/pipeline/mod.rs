//! What happens to a case:
//!
//! ```text
//! workspace → reproduce → reference → triage → propose ⇄ evaluate → deliver
//! ```
//!
//! Repairers only propose edits. `evaluate` is the one gate by which an edit is accepted.

mod agent_turn;
mod agents_page;
mod attempt;
mod batch;
mod case;
mod cause;
mod claims;
mod commit_search;
mod context;
mod deliver;
mod diff_turn;
mod evaluate;
mod exhibits;
mod existing_fixes;
mod explore;
mod half_way;
mod healer_edit;
mod healer_turn;
mod history;
mod inherited;
mod later_locators;
mod ledger;
mod moved_checks;
mod old_runs;
mod picked_options;
mod provoke;
mod race_proof;
mod reference;
mod related_tests;
mod repair_state;
mod reproduce;
mod review;
mod set_aside;
mod set_up;
mod step_turn;
mod suggest;
mod trial;
mod validator;
mod wait_turn;
mod wording;

pub use batch::Batch;
pub use case::{Ended, process};
pub use context::{FixingLoop, GRACE, LoopContext};
pub use old_runs::WaitingTest;
pub use related_tests::{is_runnable, users_of};
pub use reproduce::FirstRun;
pub use review::{Review, ReviewResult, review};

use std::sync::Arc;

use attempt::Repaired;
use repair_state::RepairState;
use reproduce::{Reproduced, reproduce};
use validator::Validator;

use crate::{
    delivery::PendingFix,
    error::Result,
    report,
    triage::{Diagnosis, Finding},
    types::Verdict,
    verify::Doubt,
};

/// Where a case stands once nothing more has to be run.
enum Conclusion {
    /// A fix is committed, and is ready to be pushed.
    Committed(Box<PendingFix>),
    Ended(Finding),
}

/// `validator` holds the case's workspace, which `case::process` has made.
async fn repair(validator: &mut Validator<'_>, first_run: Option<FirstRun>) -> Result<Conclusion> {
    let mut reproduced = reproduce(validator, first_run).await?;
    if let Reproduced::Failure(failure) = &reproduced
        && failure.is_set_aside
    {
        if let Some(conclusion) = set_aside::try_existing_fixes(validator, failure.clone()).await? {
            return Ok(conclusion);
        }
        reproduced = set_aside::run_in_full(validator).await?;
    }
    let failure = match reproduced {
        Reproduced::Failure(failure) => failure,
        Reproduced::Race(race) => return remove_race(validator, *race).await,
        Reproduced::Ended(finding) => return Ok(Conclusion::Ended(finding)),
    };
    let reference = reference::load(validator, &failure).await?;
    let mut state = RepairState::new(validator, failure, reference).await?;

    let failure = state.first_failure.clone();
    let mut diagnosis = state.diagnose(validator, &failure).await?;
    let is_outage = |it: &Option<Diagnosis>| {
        it.as_ref().is_some_and(|it| it.finding.verdict == Verdict::Environment)
    };
    // A run of old code may show that what looks like an outage is usual on this page.
    if is_outage(&diagnosis) && history::passes_before_suspect(validator, &state).await? {
        history::consult(validator, &mut state, history::Question::ReferenceOnly).await?;
        diagnosis = state.diagnose(validator, &failure).await?;
    }
    // When the site is down or turns the test away, no commit is to blame.
    if !is_outage(&diagnosis) {
        history::consult(validator, &mut state, history::Question::Culprit).await?;
        if diagnosis.is_some()
            || state.reference.as_ref().is_ok_and(|it| it.passing.commit.is_some())
        {
            diagnosis = state.triage(validator, &failure).await?;
        }
    }
    if let Some(diagnosis) = diagnosis {
        let refusals = diff_turn::propose(validator, &state, &failure).await?.refusals;
        validator.log.notes.extend(refusals.into_iter().take(1));
        validator.log.summary.diagnosis = Some(diagnosis.code.to_owned());
        validator.log.details.cause = diagnosis.cause;
        exhibits::add(validator, &state).await?;
        return Ok(Conclusion::Ended(diagnosis.finding));
    }
    if let Some(finding) = inherited::finding_for(validator, &state).await? {
        return Ok(Conclusion::Ended(finding));
    }

    propose_and_deliver(validator, state).await
}

/// The test passes, and fails under a schedule.
async fn remove_race(validator: &mut Validator<'_>, race: provoke::Provoked) -> Result<Conclusion> {
    validator.log.summary.diagnosis = Some("race".to_owned());
    // The proof of such a repair has its own comparison, and no guess needs the write gate.
    let mut state =
        RepairState::new(validator, race.failure.clone(), Err(Doubt::NoBaseline)).await?;
    let failure = race.failure.clone();
    state.race = Some(Arc::new(race));
    if let Some(diagnosis) = state.triage(validator, &failure).await? {
        return Ok(Conclusion::Ended(diagnosis.finding));
    }
    propose_and_deliver(validator, state).await
}

/// The repairers are asked in turn, and each of their edits goes through `evaluate`.
async fn propose_and_deliver(
    validator: &mut Validator<'_>,
    mut state: RepairState,
) -> Result<Conclusion> {
    let existing_fixes = existing_fixes::try_all(validator, &mut state).await?;
    if !existing_fixes.is_empty() {
        let finding = match existing_fixes::delivered(validator, &state, existing_fixes).await? {
            Some(fixes) => deliver::existing(validator, fixes, &state).await?,
            None => Finding::new(Verdict::NoSafeFix, report::fix_not_delivered()),
        };
        return Ok(Conclusion::Ended(finding));
    }
    let repaired = attempt::with_healer_and_agent(validator, &mut state).await?;
    exhibits::add(validator, &state).await?;
    match repaired {
        Repaired::By(attempt) => {
            if let Some(finding) = set_aside::wait_for_followers(validator, &state).await? {
                return Ok(Conclusion::Ended(finding));
            }
            reference::renew(validator, &state).await?;
            state.blame_by_fix(validator).await?;
            deliver::own(validator, *attempt, &mut state).await
        }
        Repaired::Not(finding) => {
            suggest::offer(validator, &state)?;
            Ok(Conclusion::Ended(finding))
        }
    }
}
