//! Finds a fix that exists for a cause, and puts it on top of the edits so far.

use crate::{
    change::{self, Change},
    config::{Config, Handover},
    delivery::{self, History, PendingFix, together},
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
    /// A local branch with the fixes of a whole run, by its name.
    Together(String),
    Uncommitted(UncommittedFix),
    /// It is not delivered until the other tests of its batch have tried it.
    Provisional(UncommittedFix),
}

impl ExistingFix {
    /// Returns a noun phrase.
    pub fn name(&self) -> String {
        match self {
            Self::PullRequest(open) => format!("the fix in {}", open.html_url),
            Self::Branch(fix) => format!("the fix on the branch {}", fix.branch),
            Self::Together(branch) => format!("the fix on the branch {branch}"),
            Self::Uncommitted(fix) | Self::Provisional(fix) => format!("the fix for {}", fix.title),
        }
    }
}

/// Looks for an open pull request. In the job of a pull request, that may be one to the branch which it
/// is to be merged into. Returns the fix with its changes.
pub async fn find_open(
    cause: &str,
    history: &History,
    workspace: &Workspace,
    config: &Config,
    launcher: &Launcher,
) -> Result<Option<(ExistingFix, Vec<Change>)>> {
    let (repository, git) = (&workspace.repository, &config.git);
    let for_base =
        history.open_for(cause, &git.base_branch).filter(|_| config.handover == Handover::Branch);
    let for_target = history
        .open_for(cause, &git.target_branch)
        .filter(|it| git.is_pull_request && it.head.name != git.base_branch);
    let Some(open) = for_base.or(for_target) else { return Ok(None) };
    let _turn = workspace.state.lock_git(launcher).await?;
    let Some(tip) = repository.remote_fix(&open.head.name, config.github.as_ref()).await? else {
        return Ok(None);
    };
    // The target may have moved on since this branch left it, and a shallow checkout may lack the commit
    // that the two have in common.
    let common = match for_base {
        Some(_) => repository.git.ask(&["merge-base", &workspace.base, &tip]).await?,
        None => None,
    };
    let start = match common {
        Some(common) => common,
        None => together::start_of(&repository.git, &tip).await?,
    };
    Ok(Some((
        ExistingFix::PullRequest(open.clone()),
        workspace.changes_between(&start, &tip).await?,
    )))
}

/// The same for a local branch.
pub async fn find_local(
    cause: &str,
    workspace: &Workspace,
    config: &Config,
) -> Result<Option<(ExistingFix, Vec<Change>)>> {
    let repository = &workspace.repository;
    if !config.git.push
        && let Some((branch, tip)) = together::local_branch_with(cause, workspace, config).await?
    {
        let start = repository.git.run(&["merge-base", &workspace.base, &tip]).await?;
        return Ok(Some((
            ExistingFix::Together(branch),
            workspace.changes_between(&start, &tip).await?,
        )));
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
