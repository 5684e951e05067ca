//! What a case tells its batch of its fix, and what it hears of the batch's one branch.

use super::{
    push::{already_on, note_own_fix, note_place},
    uncommitted::keep_patch,
};
use crate::pipeline::{
    Conclusion, LoopContext,
    batch::{FixedTest, Placement},
    case::CaseLog,
    related_tests::edits_only_own_test,
    repair_state::RepairState,
    validator::Validator,
};
use crate::{
    delivery::{self, PendingFix},
    error::Result,
    repair::existing_fix::UncommittedFix,
    report,
    threads::lock,
    triage::Finding,
    types::{FailureCase, Verdict},
    workspace::Workspace,
};

/// Lets the other cases of the loop find a fix that is on no branch.
pub(super) fn share_fix(validator: &Validator<'_>, state: &RepairState) {
    let (title, changes) = (validator.log.details.title.clone(), state.current.changes.clone());
    lock(&validator.context.shared.uncommitted_fixes).push(UncommittedFix {
        title,
        causes: state.causes(),
        changes,
    });
}

/// Where the fixes of a batch are proved as a whole, the test is to be a part of that.
pub(super) fn note_in_batch(
    validator: &mut Validator<'_>,
    state: &RepairState,
    own_fix: Option<PendingFix>,
) {
    let (context, changes) = (validator.context, &state.current.changes);
    let Some(seat) = context.seat.as_ref().filter(|_| context.config().fixes_land_together())
    else {
        return;
    };
    let tests = validator.tests().filter(|it| !it.selection.ids().is_empty());
    seat.note_fixed(FixedTest {
        title: validator.log.details.title.clone(),
        script: validator.script.clone(),
        tests: tests.map(|it| (it.project.clone(), it.selection.ids().to_vec())),
        line: report::pull_request::failure_line(validator.case, &validator.script, &|it| {
            context.reporter.redactor.text(it)
        }),
        causes: state.causes(),
        changes: changes.clone(),
        edits_only_own_test: edits_only_own_test(validator, changes),
        passed_with: validator.passed_with.clone(),
        first_report: validator.first_report.clone(),
        is_author: !state.own_causes().is_empty(),
        own_fix,
    });
    validator.log.fixed_causes = state.causes();
}

/// With `git.together`, waits for the other cases of the batch, and says where the fix has gone. A fix
/// that needs a branch of its own stays committed.
pub async fn with_batch(
    context: &LoopContext,
    case: &FailureCase,
    conclusion: Conclusion,
    workspace: &Workspace,
    log: &mut CaseLog,
) -> Result<Conclusion> {
    let Some(seat) = context.seat_for_one_branch().filter(|_| !log.fixed_causes.is_empty()) else {
        return Ok(conclusion);
    };
    log.claims.release_causes(context).await;
    let (branch, pull_request, notes) =
        match (seat.deliver_together(context, &log.fixed_causes).await, &conclusion) {
            (Some(Placement::Together { branch, pull_request, notes }), _) => {
                (branch, pull_request, notes)
            }
            (Some(Placement::Failed(error)), _) => {
                keep_patch(context, case, workspace, log)?;
                return Err(error);
            }
            (Some(Placement::Apart(why)), Conclusion::Committed(pending)) => {
                log.notes.push(why);
                delivery::remember(&workspace.state, &log.fixed_causes, pending)?;
                return Ok(conclusion);
            }
            _ => return Ok(conclusion),
        };
    let place = note_place(log, branch, pull_request.map(|it| *it));
    let Conclusion::Committed(pending) = conclusion else {
        return Ok(Conclusion::Ended(already_on(&place)));
    };
    log.notes.extend(notes);
    log.summary.repaired_by = Some(pending.repaired_by);
    note_own_fix(log, *pending);
    Ok(Conclusion::Ended(Finding::new(Verdict::Repaired, format!("The fix is on {place}."))))
}
