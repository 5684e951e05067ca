//! Asks for waits that remove a race, and puts them to the gate one after the other.

use super::{
    attempt::{Attempt, Ends, Setback, Turn},
    healer_edit::{Announcement, unless_final},
    provoke::Provoked,
    step_turn,
};
use crate::{
    error::Result,
    repair::{
        Author,
        wait::{self, Race},
    },
    report,
    threads::blocking,
    types::CauseType,
};

impl Attempt<'_, '_> {
    /// When no wait is accepted, the setback is that of the best.
    pub(super) async fn wait_turn(&mut self, race: &Provoked) -> Result<Turn> {
        let (case, passing) = (
            step_turn::case_of(self.validator, self.state, &self.state.current.failure),
            race.passing.clone(),
        );
        let mut first_setback = None;
        for fix in blocking(move || wait::propose(&Race { case: case(), passing })).await? {
            if self.first_untracked(&fix.files).is_some() {
                continue;
            }
            let candidate = self.write(&fix.files, Author::Waits(Box::new(fix.clone()))).await?;
            let announcement = Announcement {
                approach: report::approach_of_wait(&fix),
                path: &fix.path,
                line: fix.line,
                cause_type: CauseType::TimingIssue,
                confidence: 0.9,
            };
            let turn = self.announce_and_propose(candidate, announcement).await?;
            if let Some(turn) = unless_final(&mut first_setback, turn) {
                return Ok(turn);
            }
            self.validator.workspace.reset_to(&self.state.current.changes).await?;
        }
        let mut setback =
            first_setback.unwrap_or_else(|| Setback::new(report::no_wait_found(), Ends::Edit));
        setback.finding.reason.insert_str(
            0,
            &format!("{} {} ", report::provoked_by(&race.schedule), self.current_failure()),
        );
        Ok(Turn::Failed(Setback { diagnosis: Some("race"), ..setback }))
    }
}
