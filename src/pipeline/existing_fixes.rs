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
        existing_fix::{self, ExistingFix},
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
    let mut used = Vec::new();
    loop {
        validator.log.claims.take_cause(context, &workspace.state, &state.current.cause).await?;
        state.on_github = history(validator, &state.current.cause).await?;
        if validator.run_shortage().is_some() {
            return Ok(Vec::new());
        }
        let Some((fix, theirs)) = find(validator, &state.current.cause, &state.on_github).await?
        else {
            return Ok(Vec::new());
        };
        let changes = existing_fix::apply(workspace, validator.source_loader(), &theirs).await?;
        let Some(changes) = changes.filter(|it| *it != state.current.changes) else { break };
        validator.say(format!("trying {}, which has the same cause", fix.name())).await;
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
                break;
            }
        }
    }
    workspace.reset_to(&state.current.changes).await?;
    Ok(Vec::new())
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
    let (Some(settings), true) = (&config.github, config.git.push) else {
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
    let context = validator.context;
    if context.config().handover == Handover::Branch {
        let (workspace, config) = (validator.workspace, context.config());
        return existing_fix::find_committed(
            cause,
            on_github,
            workspace,
            config,
            &context.launcher,
        )
        .await;
    }
    let fixes = lock(&context.shared.uncommitted_fixes);
    let found = fixes.iter().rfind(|fix| fix.causes.contains(cause));
    Ok(found.map(|fix| (ExistingFix::Uncommitted(fix.clone()), fix.changes.clone())))
}
