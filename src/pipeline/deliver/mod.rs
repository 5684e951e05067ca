//! What becomes of a validated change: a commit and its delivery, or on the command line a diff, a
//! patch or an edit to the working files.

mod in_batch;
mod push;
mod uncommitted;

pub use in_batch::with_batch;
use in_batch::{note_in_batch, share_fix};
pub use push::{existing, push_own};
use uncommitted::{keep_uncommitted, without_commit};

use super::{
    Conclusion,
    case::CaseLog,
    evaluate::{Outcome, evaluate},
    repair_state::RepairState,
    validator::Validator,
};
use crate::{
    change,
    config::Handover,
    delivery::{self, PendingFix},
    error::{Code, Error, Result},
    files,
    repair::{Author, Candidate},
    report::{self, Fix, pull_request::Story},
    triage::Finding,
    types::{Culprit, FixAttempt, Verdict},
};

/// Hands over the repair in `state`, which this case has made.
pub async fn own(
    validator: &mut Validator<'_>,
    attempt: FixAttempt,
    state: &mut RepairState,
) -> Result<Conclusion> {
    if validator.context.config().handover == Handover::Branch {
        return commit(validator, attempt, state).await;
    }
    without_commit(validator, attempt, state).map(Conclusion::Ended)
}

/// Gathers what the reports say of the repair.
fn fix_of(state: &RepairState) -> Result<Fix> {
    let proof = state.proof().ok_or_else(|| Error::internal("a repair has no proof"))?;
    Ok(Fix {
        changes: state.current.changes.clone(),
        authors: state.authors(),
        ruling: proof.ruling.clone(),
        comparison: proof.comparison.clone(),
        reference_commit: state.reference.as_ref().ok().and_then(|it| it.passing.commit.clone()),
        notes: [&proof.related_tests[..], &state.notes].concat(),
    })
}

fn describe(fix: &Fix, log: &mut CaseLog) {
    log.summary.changes = Some(report::explained(&fix.changes, &fix.authors));
    log.summary.assurance = Some(fix.assurance());
    log.summary.diagnosis = fix.diagnosis().map(str::to_owned);
    log.details.diff = change::unified(&fix.changes);
    (log.details.findings, log.details.evidence) = (fix.findings(), fix.evidence());
    log.details.app_diff = fix.app_diff();
    log.details.notes = fix.notes_for_reviewer();
}

async fn commit(
    validator: &mut Validator<'_>,
    attempt: FixAttempt,
    state: &mut RepairState,
) -> Result<Conclusion> {
    let (config, case, workspace) =
        (validator.context.config(), validator.case, validator.workspace);
    let hide = |text: &str| config.redactor.text(text);
    let script = validator.script.clone();
    let message = report::pull_request::commit_message(&fix_of(state)?, case, &script, &hide);
    let commit = match delivery::commit(
        workspace,
        &state.current.changes,
        &message,
        config.git.author.as_ref(),
    )
    .await
    {
        Ok(commit) => commit,
        Err(error) => {
            keep_uncommitted(validator, &state.current.changes)?;
            if error.code == Code::Stopped {
                return Err(error);
            }
            // This is not `environment`: each further try would run the test again, to the same end.
            let reason = format!(
                "The fix is proved, but it could not be committed. {}. Apply its patch and commit \
                 it yourself, or remove that cause and run again.",
                error.message.trim_end().trim_end_matches('.')
            );
            return Ok(Conclusion::Ended(Finding::new(Verdict::NoSafeFix, reason)));
        }
    };

    // A hook, such as a formatter, may have changed it. Only what has passed the gate is delivered.
    let changes = workspace.changes_between(&workspace.base, &commit).await?;
    if changes != state.current.changes {
        workspace.reset_to(&changes).await?;
        let mut candidate = Candidate::new(Author::CommitHook, changes);
        match evaluate(validator, state, &mut candidate, None).await? {
            Outcome::Accepted(accepted) => drop(state.keep(validator, candidate, *accepted).await?),
            Outcome::Rejected(rejection) => {
                keep_uncommitted(validator, &state.current.changes)?;
                let reason = report::rejection(&candidate.author, &rejection);
                return Ok(Conclusion::Ended(Finding::new(Verdict::NoSafeFix, reason)));
            }
        }
    }

    let fix = fix_of(state)?;
    describe(&fix, validator.log);
    let switched_off =
        config.guard.allow.iter().map(|rule| format!("The guard's rule '{rule}' is switched off."));
    let notes: Vec<_> = validator
        .log
        .details
        .notes
        .iter()
        .chain(&validator.log.notes)
        .cloned()
        .chain(switched_off)
        .collect();
    let replay = state.race.as_ref().map(|race| {
        let path = files::path_between(&validator.workspace.repository.work_dir, &script);
        report::replay(&race.schedule, case, &path)
    });
    let story = Story {
        case,
        script: &script,
        failure: &state.first_failure.failure.headline,
        blame: state.blame(),
        replay: replay.as_ref(),
        fix: &fix,
        cost_usd: validator.spent(),
        command: &validator.command_line(),
        runs: &validator.log.details.runs,
        notes: &notes,
        causes: &state.causes(),
        hide: &hide,
    };
    let pending = PendingFix {
        failure: delivery::fingerprint(case),
        commit,
        branch: format!("{}{}", config.git.fix_branch_prefix, case.id),
        base_branch: config.git.base_branch.clone(),
        title: report::pull_request::title(&fix, case, &script, &hide),
        body: report::pull_request::body(&story),
        attempt,
        changes: report::explained(&fix.changes, &fix.authors),
        repaired_by: fix.repairer(),
        is_draft: fix.is_draft(),
        assurance: Some(fix.assurance()),
        evidence: Some(hide(&fix.evidence())),
        diagnosis: validator.log.summary.diagnosis.clone(),
        location: validator.log.summary.location.clone(),
        culprit: validator
            .log
            .summary
            .culprit
            .clone()
            .map(|it| Culprit { subject: hide(&it.subject), ..it }),
    };
    if validator.context.seat_for_one_branch().is_some() {
        share_fix(validator, state);
        note_in_batch(validator, state, Some(pending.clone()));
    } else {
        delivery::remember(&workspace.state, &state.own_causes(), &pending)?;
    }
    Ok(Conclusion::Committed(Box::new(pending)))
}
