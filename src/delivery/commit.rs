//! The commit of a fix.

use std::fs;

use crate::{
    change::Change,
    config::raw::CommitAuthor,
    error::{IoContext, Result},
    git::{FALLBACK_AUTHOR, Git},
    workspace::Workspace,
};

/// Commits `changes`, which the workspace holds, on its base, through the user's hooks, filters and signing.
pub async fn commit(
    workspace: &Workspace,
    changes: &[Change],
    message: &str,
    author: Option<&CommitAuthor>,
) -> Result<String> {
    let git = committer(workspace.git.clone(), author).await?;
    workspace.make_way_for_hooks().await?;
    stage(&git, changes).await?;
    commit_staged(&git, workspace, message, &[]).await?;
    git.run(&["rev-parse", "HEAD"]).await
}

/// Gives `git` an identity to commit under.
pub(super) async fn committer(git: Git, author: Option<&CommitAuthor>) -> Result<Git> {
    // Housekeeping in the user's repository is not ours to start.
    let mut git = git.with_config("maintenance.auto", "false");
    for role in ["AUTHOR", "COMMITTER"] {
        let identity = match author {
            Some(author) => (author.name.as_str(), author.email.as_str()),
            None if git.ask(&["var", &format!("GIT_{role}_IDENT")]).await?.is_some() => continue,
            None => FALLBACK_AUTHOR,
        };
        git = git.with_variable(&format!("GIT_{role}_NAME"), identity.0);
        git = git.with_variable(&format!("GIT_{role}_EMAIL"), identity.1);
    }
    Ok(git)
}

pub(super) async fn stage(git: &Git, changes: &[Change]) -> Result<()> {
    let mut add = vec!["--literal-pathspecs", "add", "--all", "--"];
    add.extend(changes.iter().map(|change| change.path.as_str()));
    git.run(&add).await.map(drop)
}

pub(super) async fn commit_staged(
    git: &Git,
    workspace: &Workspace,
    message: &str,
    options: &[&str],
) -> Result<()> {
    let file = workspace.scratch.path.join("message");
    fs::write(&file, message).doing("write", &file)?;
    let file = file.to_string_lossy();
    git.run(&[&["commit", "--quiet", "--cleanup=whitespace", "--file", &file], options].concat())
        .await
        .map(drop)
}
