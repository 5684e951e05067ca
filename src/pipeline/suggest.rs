//! An edit that is plausible, but that only a person may decide on. It is shown, and never committed.

use super::{repair_state::RepairState, validator::Validator};
use crate::{
    change::{self, Change},
    config::Handover,
    error::Result,
    files,
    guard::Rule,
    repair::{Author, Candidate, Rejection, app_diff::Subject},
    report,
    verify::Doubt,
};

pub struct Suggestion {
    candidate: Candidate,
    /// Why it is not a fix, in sentences.
    why: String,
}

impl Suggestion {
    pub fn author(&self) -> &Author {
        &self.candidate.author
    }
}

/// Whether a rejected edit may still be the right one.
pub fn is_plausible(author: &Author, rejection: &Rejection) -> bool {
    let is_healers = match author.diff_fix() {
        // Only a run that got through the step speaks for a new expectation or path.
        Some(fix) => {
            matches!(fix.subject, Subject::Locator { .. })
                || matches!(rejection, Rejection::OtherCause { .. } | Rejection::NotBorneOut(_))
        }
        None => author.locator_fix().is_some() || author.step_fix().is_some(),
    };
    match rejection {
        Rejection::Guard(violations) => {
            let is_judgement = |rule: Rule| {
                matches!(
                    rule,
                    Rule::ExpectedValue
                        | Rule::MovedAssertion
                        | Rule::InputValue
                        | Rule::NegativeAssertion
                        | Rule::Paths
                )
            };
            is_healers && violations.iter().all(|it| is_judgement(it.rule))
        }
        Rejection::Differs(differences) => is_healers && !author.is_refuted_by(differences),
        Rejection::OtherCause { got_further, .. } => is_healers && *got_further,
        Rejection::SameStepFails(_)
        | Rejection::EarlierStepFails(_)
        | Rejection::DidNotRun(_)
        | Rejection::WrongResult(_) => is_healers,
        Rejection::StepSkipped | Rejection::NotBorneOut(_) => is_healers,
        Rejection::UnsafeToTry(_) | Rejection::TooFewRuns(_) => true,
        Rejection::BreaksRelatedTest(_) | Rejection::RelatedTestsNotRun(_) => true,
        Rejection::AlreadyRun | Rejection::TurnedDown(_) | Rejection::OutsideRepository(_) => false,
    }
}

/// Candidates come best first, so the first one for the current failure stays. Only a step that got
/// the test further on the live page takes the place of another kind of edit.
pub fn note(state: &mut RepairState, candidate: Candidate, why: String) {
    let has_worked =
        |it: &Candidate| it.author.step_fix().is_some_and(|it| it.reservation.is_some());
    state.suggestion.take_if(|it| has_worked(&candidate) && !has_worked(&it.candidate));
    state.suggestion.get_or_insert(Suggestion { candidate, why });
}

/// For a case that ends without a fix, puts the best edit that is left into the summary and a patch file.
pub fn offer(validator: &mut Validator<'_>, state: &RepairState) -> Result<()> {
    let mut authors = state.authors();
    let is_in_doubt = state.proof().is_none_or(|proof| {
        !proof.comparison.differences.is_empty()
            || proof.comparison.doubts.iter().any(|it| matches!(it, Doubt::Differs(_)))
    });
    let (changes, why) = match &state.suggestion {
        Some(Suggestion { candidate, why }) => {
            authors.push(candidate.author.clone());
            (&candidate.changes, why.as_str())
        }
        None if is_in_doubt || state.own_causes().is_empty() => return Ok(()),
        None => (&state.current.changes, "It gets the test further, but a later step still fails."),
    };
    let mut suggestions = report::explained(changes, &authors);
    suggestions
        .iter_mut()
        .for_each(|it| it.explanation = format!("{} {why}", it.explanation).trim().to_owned());
    let patch_file = write_patch(validator, changes)?;
    let log = &mut *validator.log;
    log.notes.insert(0, report::suggestion(&authors, patch_file.as_deref()));
    log.summary.suggestions = Some(suggestions);
    log.details.suggested_changes.clone_from(changes);
    (log.details.suggestion, log.details.patch_file) = (change::unified(changes), patch_file);
    Ok(())
}

/// Returns the file's path from the repository's root. A dry run writes none.
fn write_patch(validator: &Validator<'_>, changes: &[Change]) -> Result<Option<String>> {
    if validator.context.config().handover == Handover::Nothing {
        return Ok(None);
    }
    let file = validator.workspace.state.suggestion_file(&validator.case.id);
    files::write_atomically(&file, change::unified(changes).as_bytes())?;
    Ok(files::relative_to(&validator.workspace.repository.root, &file))
}
