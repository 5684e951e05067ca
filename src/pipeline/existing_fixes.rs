//! One cause gets one repair. Before a cause is repaired, the test is tried on the fixes that exist
//! for it.

use super::{
    evaluate::{Outcome, evaluate},
    repair_state::RepairState,
    validator::Validator,
};
use crate::{
    change::Change,
    config::Handover,
    delivery::History,
    error::Result,
    github::GitHub,
    repair::{
        Author, Candidate,
        existing_fix::{self, ExistingFix, UncommittedFix},
    },
    report,
    threads::lock,
};

/// Claims the current cause. Returns the fixes with which the test passes, or none. Those with
/// which it only gets further stay in `state`.
pub async fn try_all(
    validator: &mut Validator<'_>,
    state: &mut RepairState,
) -> Result<Vec<ExistingFix>> {
    let (context, workspace) = (validator.context, validator.workspace);
    let (mut used, mut rejected) = (Vec::new(), Vec::new());
    loop {
        claim(validator, state).await?;
        state.on_github = history(validator, &state.current.cause).await?;
        if validator.run_shortage().is_some() {
            return Ok(Vec::new());
        }
        let Some((fix, theirs)) = find(validator, &state.current.cause, &state.on_github).await?
        else {
            return Ok(Vec::new());
        };
        if rejected.contains(&theirs) {
            break;
        }
        let changes = existing_fix::apply(workspace, validator.source_loader(), &theirs).await?;
        let Some(changes) = changes.filter(|it| *it != state.current.changes) else { break };
        validator.say(format!("trying {}, which has the same cause", fix.name())).await;
        // The other tests with this cause are then tried in the same runs.
        if context.seat.is_some() {
            validator.log.claims.release_cause(context, &state.current.cause).await;
        }
        let mut candidate = Candidate::new(Author::ExistingFix(fix.name()), changes);
        match evaluate(validator, state, &mut candidate, None).await? {
            Outcome::Accepted(accepted) => {
                used.push(fix);
                if state.keep(validator, candidate, *accepted).await?.has_passed() {
                    return Ok(used);
                }
            }
            Outcome::Rejected(rejection) => {
                state.note_rejection(&candidate, &rejection);
                state.notes.push(report::rejection(&candidate.author, &rejection));
                state.rejected_fix = Some((candidate.changes, rejection));
                if context.seat.is_none() {
                    break;
                }
                // Another case of the batch may have made a second fix meanwhile.
                rejected.push(theirs);
                workspace.reset_to(&state.current.changes).await?;
            }
        }
    }
    workspace.reset_to(&state.current.changes).await?;
    Ok(Vec::new())
}

async fn claim(validator: &mut Validator<'_>, state: &RepairState) -> Result<()> {
    let (context, workspace) = (validator.context, validator.workspace);
    if validator.log.claims.take_cause(context, &workspace.state, &state.current.cause).await? {
        workspace.reset_to(&state.current.changes).await?;
    }
    Ok(())
}

/// Waits for whoever is repairing the current cause, and says whether that has a fix then.
pub async fn has_one(validator: &mut Validator<'_>, state: &RepairState) -> Result<bool> {
    let cause = &state.current.cause;
    claim(validator, state).await?;
    let on_github = history(validator, cause).await?;
    let has_fix = find(validator, cause, &on_github).await?.is_some();
    validator.log.claims.release_cause(validator.context, cause).await;
    Ok(has_fix)
}

/// Waits until those of `fixes` that are provisional have been delivered. Returns `None` if one is withdrawn.
pub async fn delivered(
    validator: &mut Validator<'_>,
    state: &RepairState,
    fixes: Vec<ExistingFix>,
) -> Result<Option<Vec<ExistingFix>>> {
    let context = validator.context;
    if let Some(seat) = context
        .seat
        .as_ref()
        .filter(|_| fixes.iter().any(|it| matches!(it, ExistingFix::Provisional(_))))
    {
        validator.log.claims.release_causes(context).await;
        seat.wait_for_delivery().await;
        validator.workspace.reset_to(&state.current.changes).await?;
    }
    let mut delivered = Vec::new();
    for fix in fixes {
        let ExistingFix::Provisional(UncommittedFix { causes, .. }) = &fix else {
            delivered.push(fix);
            continue;
        };
        let Some(cause) = causes.last() else { return Ok(None) };
        let on_github = history(validator, cause).await?;
        let Some((fix, _)) = find(validator, cause, &on_github).await? else { return Ok(None) };
        delivered.push(fix);
    }
    Ok(Some(delivered))
}

/// Claims `cause`, and says whether it has neither a fix nor one that a person has turned down.
pub async fn claim_if_new(validator: &mut Validator<'_>, cause: &String) -> Result<bool> {
    let (context, workspace) = (validator.context, validator.workspace);
    validator.log.claims.take_cause(context, &workspace.state, cause).await?;
    let on_github = history(validator, cause).await?;
    Ok(on_github.refused_for(cause).is_none()
        && find(validator, cause, &on_github).await?.is_none())
}

/// With GitHub down the repair goes on, and its delivery looks again.
async fn history(validator: &Validator<'_>, cause: &str) -> Result<History> {
    let config = validator.context.config();
    let (Some(settings), true) = (&config.github, config.git.push || config.git.is_pull_request)
    else {
        return Ok(History::default());
    };
    let cache = &validator.context.shared.github_cache;
    let fetch = async {
        History::fetch(&GitHub::connect(settings, cache)?, &config.git.base_branch, Some(cause))
            .await
    };
    Ok(validator.context.unless_stopped(fetch).await?.unwrap_or_default())
}

async fn find(
    validator: &Validator<'_>,
    cause: &String,
    on_github: &History,
) -> Result<Option<(ExistingFix, Vec<Change>)>> {
    let (context, workspace, config) =
        (validator.context, validator.workspace, validator.context.config());
    let is_for_cause = |fix: &&UncommittedFix| fix.causes.contains(cause);
    if let Some(fix) = context
        .seat
        .as_ref()
        .and_then(|it| lock(&it.batch.provisional).iter().rfind(is_for_cause).cloned())
    {
        let changes = fix.changes.clone();
        return Ok(Some((ExistingFix::Provisional(fix), changes)));
    }
    let uncommitted = lock(&context.shared.uncommitted_fixes).iter().rfind(is_for_cause).cloned();
    let needs_commit =
        config.handover == Handover::Branch && context.seat_for_one_branch().is_none();
    if let Some(fix) = uncommitted.filter(|_| !needs_commit) {
        let changes = fix.changes.clone();
        return Ok(Some((ExistingFix::Uncommitted(fix), changes)));
    }
    let open =
        existing_fix::find_open(cause, on_github, workspace, config, &context.launcher).await?;
    if open.is_some()
        || config.handover != Handover::Branch
        || on_github.refused_for(cause).is_some()
    {
        return Ok(open);
    }
    existing_fix::find_local(cause, workspace, config).await
}
