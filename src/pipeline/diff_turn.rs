//! Asks the app's diff for its candidates, and puts them to the gate one after the other.

use std::sync::Arc;

use super::{
    attempt::{Attempt, Turn},
    healer_edit::{Announcement, unless_final},
    repair_state::RepairState,
    validator::Validator,
};
use crate::{
    app_diff::{Refusal, Wording},
    error::Result,
    evidence::Evidence,
    repair::{
        Author,
        app_diff::{self, DiffFix, Subject},
    },
    report,
    types::CauseType,
};

#[derive(Default)]
pub struct DiffProposals {
    pub fixes: Vec<DiffFix>,
    /// Whether one of them follows nothing but new words.
    pub has_rewording: bool,
    /// For each replacement that fits the page and is no rewording, a sentence that says why.
    pub refusals: Vec<String>,
}

/// `failure` is one of the code in the workspace.
pub async fn propose(
    validator: &Validator<'_>,
    state: &RepairState,
    failure: &Arc<Evidence>,
) -> Result<DiffProposals> {
    let mut proposals = DiffProposals::default();
    let change = state.change_for(failure).await?.filter(|_| validator.context.config().healer);
    let Some(change) = change else { return Ok(proposals) };
    let shared = change.clone();
    'fixes: for fix in
        state.examine(validator, failure, move |it| app_diff::propose(it, &shared.diff)).await?
    {
        let mut is_rewording = true;
        for replacement in &fix.replacements {
            // A run can show that an element is the old one, but not that an expectation is right.
            let is_locator = matches!(fix.subject, Subject::Locator { .. });
            match change.wording(&replacement.old, &replacement.new, replacement.form).await? {
                Wording::Rewritten(_) => {}
                Wording::Unknown | Wording::Refused(Refusal::Existing | Refusal::Symbol)
                    if is_locator =>
                {
                    is_rewording = false
                }
                Wording::Unknown => continue 'fixes,
                Wording::Refused(refusal) => {
                    proposals.refusals.push(report::no_rewording(&fix, refusal));
                    continue 'fixes;
                }
            }
        }
        proposals.has_rewording |= is_rewording;
        proposals.fixes.push(fix);
    }
    Ok(proposals)
}

impl Attempt<'_, '_> {
    /// Returns `None` when the diff has no candidate. When none is accepted, the setback is that of the best.
    pub(super) async fn diff_turn(&mut self) -> Result<Option<Turn>> {
        let failure = self.state.current.failure.clone();
        let DiffProposals { fixes, refusals, .. } =
            propose(self.validator, self.state, &failure).await?;
        self.validator.log.notes.extend(refusals.into_iter().take(1));
        let mut first_setback = None;
        for fix in fixes {
            let workspace = self.validator.workspace;
            // With no reference, nothing would hold a wrong guess back.
            let is_unsafe = fix.is_guess() && self.state.reference.is_err();
            if self.first_untracked(&fix.files).is_some() {
                continue;
            }
            let candidate = self.write(&fix.files, Author::AppDiff(Box::new(fix.clone()))).await?;
            if is_unsafe {
                super::suggest::note(self.state, candidate, report::guess_not_run());
            } else {
                let announcement = Announcement {
                    approach: report::approach_of(&fix),
                    path: &fix.path,
                    line: fix.line,
                    cause_type: match fix.subject {
                        Subject::Locator { .. } => CauseType::SelectorChanged,
                        Subject::Expectation => CauseType::Unknown,
                        Subject::Visit => CauseType::PageFlowChange,
                    },
                    confidence: if fix.is_singled_out { 0.95 } else { 0.8 },
                };
                let turn = self.announce_and_propose(candidate, announcement).await?;
                if let Some(turn) = unless_final(&mut first_setback, turn) {
                    return Ok(Some(turn));
                }
            }
            workspace.reset_to(&self.state.current.changes).await?;
        }
        Ok(first_setback.map(Turn::Failed))
    }
}
