//! The one commit of a fix.

use std::fs;

use super::{Story, markdown::inert};
use crate::{
    change::Change,
    config::raw::CommitAuthor,
    error::{IoContext, Result},
    git::FALLBACK_AUTHOR,
    text::{collapse, count, head},
    workspace::Workspace,
};

pub fn title(story: &Story) -> String {
    let what = match story.healings.len() {
        _ if !story.explanations.is_empty() => String::new(),
        1 => "a locator in ".to_owned(),
        several => format!("{} in ", count(several, "locator")),
    };
    let name = Some(collapse(&story.case.script.name)).filter(|name| !name.is_empty());
    let name = name.unwrap_or_else(|| story.script.to_owned());
    let scope = if story.case.script.test.is_some() { "tests" } else { "stepwright" };
    let caveat = if story.is_unverified { " (unverified)" } else { "" };
    format!("fix({scope}): repair {what}{}{caveat}", inert(&head(&(story.hide)(&name), 80)))
}

pub fn message(story: &Story) -> String {
    let edits = story.healings.iter().map(|it| {
        format!("{}:{}\n  was {}\n  now {}\n", it.path, it.line, it.old_locator, it.new_locator)
    });
    let explanations = story
        .explanations
        .iter()
        .filter(|it| !it.is_empty())
        .map(|it| format!("{}\n", collapse(it)));
    let edits = inert(&(story.hide)(&edits.chain(explanations).collect::<String>()));
    format!("{}\n\n{edits}\nFixes: {}\n", title(story), story.case.id)
}

/// Commits `changes`, which the workspace holds, on its base, through the user's hooks, filters and signing.
pub async fn commit(
    workspace: &Workspace,
    changes: &[Change],
    message: &str,
    author: Option<&CommitAuthor>,
) -> Result<String> {
    // Housekeeping in the user's repository is not ours to start.
    let mut git = workspace.git.clone().with_config("maintenance.auto", "false");
    for role in ["AUTHOR", "COMMITTER"] {
        let identity = match author {
            Some(author) => (author.name.as_str(), author.email.as_str()),
            None if git.ask(&["var", &format!("GIT_{role}_IDENT")]).await?.is_some() => continue,
            None => FALLBACK_AUTHOR,
        };
        git = git.with_variable(&format!("GIT_{role}_NAME"), identity.0);
        git = git.with_variable(&format!("GIT_{role}_EMAIL"), identity.1);
    }
    let mut add = vec!["--literal-pathspecs", "add", "--all", "--"];
    add.extend(changes.iter().map(|change| change.path.as_str()));
    git.run(&add).await?;
    let file = workspace.scratch.path.join("message");
    fs::write(&file, message).doing("write", &file)?;
    git.run(&["commit", "--quiet", "--cleanup=whitespace", "--file", &file.to_string_lossy()])
        .await?;
    git.run(&["rev-parse", "HEAD"]).await
}
