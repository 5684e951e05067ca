//! A fix that goes on no branch: a diff, a patch or an edit to the working files.

use std::path::{Path, PathBuf};

use super::{
    describe, fix_of,
    in_batch::{note_in_batch, share_fix},
};
use crate::pipeline::{
    LoopContext, case::CaseLog, repair_state::RepairState, validator::Validator,
};
use crate::{
    change::{self, Change},
    config::Handover,
    delivery::patch,
    error::{Code, Error, IoContext, Result},
    files,
    threads::lock,
    triage::Finding,
    types::{FailureCase, FixAttempt, Verdict},
    workspace::Workspace,
};

/// For every handover but a branch.
pub(super) fn without_commit(
    validator: &mut Validator<'_>,
    attempt: FixAttempt,
    state: &RepairState,
) -> Result<Finding> {
    let (context, workspace) = (validator.context, validator.workspace);
    let (changes, home) = (&state.current.changes, &workspace.repository.root);
    let reason = match &context.config().handover {
        Handover::WorkingFiles => {
            if let Err(error) = apply(context, home, changes) {
                keep_uncommitted(validator, changes)?;
                return Err(error);
            }
            let paths: Vec<_> = changes.iter().map(|it| it.path.as_str()).collect();
            format!("The fix is written to {}.", paths.join(", "))
        }
        Handover::Patch { folder, why } => {
            let file = patch::file_in(folder, &validator.case.id);
            patch::write(&file, &change::unified(changes))?;
            let file =
                files::relative_to(home, &file).unwrap_or_else(|| file.display().to_string());
            validator.log.details.patch_file = Some(file.clone());
            format!("{why} The fix is in {file}.")
        }
        _ => "The fix is validated. This was a dry run, so nothing is kept.".to_owned(),
    };
    share_fix(validator, state);
    note_in_batch(validator, state, None);
    let fix = fix_of(state)?;
    describe(&fix, validator.log);
    validator.log.notes.insert(0, fix.evidence());
    validator.log.summary.repaired_by = Some(fix.repairer());
    validator.log.summary.successful_attempt = Some(attempt);
    Ok(Finding::new(Verdict::Repaired, reason))
}

/// The cases of a batch start from one base, so a fix is added to those before it.
fn apply(context: &LoopContext, home: &Path, changes: &[Change]) -> Result<()> {
    let Some(seat) = &context.seat else { return write_back(home, changes) };
    let mut applied = lock(&seat.batch.applied);
    let all = change::combined(&applied, changes).ok_or_else(|| {
        Error::new(
            Code::Repository,
            "Another fix of this run changes the same lines. Run `fixwright fix --apply` again.",
        )
    })?;
    write_back(home, &change::between(&applied, &all))?;
    *applied = all;
    Ok(())
}

/// Writes nothing unless every file is still as it was when the repair began.
fn write_back(home: &Path, changes: &[Change]) -> Result<()> {
    let mut results = Vec::new();
    for change in changes {
        let path = home.join(&change.path);
        let after =
            change.in_line_ends_of(std::fs::read(&path).ok().as_deref()).ok_or_else(|| {
                let message =
                    format!("{} was changed during the repair, and is left as it is.", change.path);
                Error::new(Code::Repository, message)
            })?;
        results.push((path, after));
    }
    results.into_iter().try_for_each(|(path, after)| match after {
        Some(bytes) => files::write_in_place(&path, &bytes).doing("write", &path),
        None => files::remove(&path),
    })
}

pub(super) fn keep_uncommitted(validator: &mut Validator<'_>, changes: &[Change]) -> Result<()> {
    validator.log.details.diff = change::unified(changes);
    keep_patch(validator.context, validator.case, validator.workspace, validator.log)
}

/// Writes the diff in `log` to a file, and notes where.
pub(super) fn keep_patch(
    context: &LoopContext,
    case: &FailureCase,
    workspace: &Workspace,
    log: &mut CaseLog,
) -> Result<()> {
    let file = patch_place(context, case, workspace);
    patch::write(&file, &log.details.diff)?;
    log.notes.push(format!("The validated change is kept in {}.", file.display()));
    let relative = files::relative_to(&workspace.repository.root, &file);
    log.details.patch_file = Some(relative.unwrap_or_else(|| file.display().to_string()));
    Ok(())
}

pub(super) fn patch_place(
    context: &LoopContext,
    case: &FailureCase,
    workspace: &Workspace,
) -> PathBuf {
    patch::place(&case.id, &context.config().work_dir, &workspace.state, &context.host.env)
}
