//! Asks for waits that remove a race, and puts them to the gate one after the other.

use super::{
    attempt::{Attempt, Ends, Setback, Turn},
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
    types::{CauseType, FailureAnalysis},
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
            if !fix.files.iter().all(|(path, _)| self.validator.workspace.tracked.contains(path)) {
                continue;
            }
            let approach = report::approach_of_wait(&fix);
            self.validator.say(format!("{approach} at {}:{}", fix.path, fix.line)).await;
            let candidate = self.write(&fix.files, Author::Waits(Box::new(fix.clone()))).await?;
            self.data.analysis = Some(FailureAnalysis {
                cause_type: CauseType::TimingIssue,
                explanation: report::explanation(&candidate.author),
                suggested_approach: approach + ".",
                confidence: 0.9,
            });
            match self.propose(candidate).await? {
                Turn::Failed(setback) if setback.ends == Ends::Edit => {
                    first_setback = first_setback.or(Some(setback))
                }
                turn => return Ok(turn),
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
