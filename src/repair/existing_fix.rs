//! Finds a fix that exists for a cause, and puts it on top of the edits so far.

use crate::{
    change::{self, Change},
    config::Config,
    delivery::{self, History, PendingFix},
    error::Result,
    github::PullRequest,
    process::Launcher,
    script::{Sources, is_json},
    workspace::Workspace,
};

/// A validated fix that is on no branch, as in a dry run. It lasts as long as the loop.
#[derive(Clone)]
pub struct UncommittedFix {
    /// The title of the test that it was made for.
    pub title: String,
    pub causes: Vec<String>,
    pub changes: Vec<Change>,
}

pub enum ExistingFix {
    PullRequest(PullRequest),
    Branch(Box<PendingFix>),
    Uncommitted(UncommittedFix),
}

impl ExistingFix {
    /// Returns a noun phrase.
    pub fn name(&self) -> String {
        match self {
            Self::PullRequest(open) => format!("the fix in {}", open.html_url),
            Self::Branch(fix) => format!("the fix on the branch {}", fix.branch),
            Self::Uncommitted(fix) => format!("the fix for {}", fix.title),
        }
    }
}

/// Looks for an open pull request, and then for a local branch. Returns the fix with its changes.
pub async fn find_committed(
    cause: &str,
    history: &History,
    workspace: &Workspace,
    config: &Config,
    launcher: &Launcher,
) -> Result<Option<(ExistingFix, Vec<Change>)>> {
    let repository = &workspace.repository;
    if let Some(open) = history.open_for(cause, &config.git.base_branch)
        && let _turn = workspace.state.lock_git(launcher).await?
        && let Some(tip) = repository.remote_fix(&open.head.name, config.github.as_ref()).await?
    {
        // A shallow checkout may lack the commit that the two have in common.
        let start = repository.git.ask(&["merge-base", &workspace.base, &tip]).await?;
        let changes = workspace.changes_between(&start.unwrap_or(format!("{tip}^")), &tip).await?;
        return Ok(Some((ExistingFix::PullRequest(open.clone()), changes)));
    }
    if history.refused_for(cause).is_some() {
        return Ok(None);
    }
    let Some(fix) = delivery::recall(&workspace.state, cause) else { return Ok(None) };
    let branch = repository.resolve(&format!("refs/heads/{}", fix.branch)).await?;
    let waiting = repository.resolve(&delivery::pending_ref(&fix.attempt.failure_case_id)).await?;
    let Some(tip) = branch.or(waiting.filter(|it| *it == fix.commit)) else { return Ok(None) };
    // A fix that stands on other commits would bring them along.
    let start = format!("{}^", fix.commit);
    if fix.base_branch != config.git.base_branch
        || !repository.is_ancestor(&start, &workspace.base).await?
    {
        return Ok(None);
    }
    let changes = workspace.changes_between(&start, &tip).await?;
    Ok(Some((ExistingFix::Branch(Box::new(fix)), changes)))
}

/// Adds `theirs` to what the workspace holds, as far as the script uses the changed files. Returns all
/// that then differs from the base, or `None` when the two clash.
pub async fn apply(
    workspace: &Workspace,
    load_sources: impl FnOnce() -> Sources,
    theirs: &[Change],
) -> Result<Option<Vec<Change>>> {
    for change in theirs {
        let Some(merged) = change::rebase(change, workspace.read(&change.path)) else {
            return Ok(None);
        };
        workspace.write(&change.path, merged.as_deref())?;
    }
    let sources = load_sources();
    let is_used = |change: &Change| {
        let name = change.path.rsplit('/').next().unwrap_or("");
        let is_data = |import: &String| is_json(name) && import.ends_with(name);
        sources.scripts.iter().any(|it| it.path == change.path || it.imports.iter().any(is_data))
    };
    let mut changes = workspace.changes().await?;
    changes.retain(is_used);
    workspace.reset_to(&changes).await?;
    Ok(Some(changes))
}
