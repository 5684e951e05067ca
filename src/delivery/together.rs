//! The branch that holds the fixes of a whole run, with a commit for each.
//!
//! The trailers of a commit say which of the branch's commits it is, and which tree it has. A commit
//! that a person adds or amends does not, and such a branch is never written to again.

use super::{Delivered, History, check_room, commit::committer, connect};
use crate::{
    change::{self, Change},
    config::{Config, raw::CommitAuthor},
    error::{Error, Result},
    git::{Git, Repository},
    github::{Cache, GitHub, PullRequest},
    text::regex,
    workspace::Workspace,
};

const PLACE: &str = "Fixwright-Commit";
const CAUSE: &str = "Fixwright-Cause";
const EDIT: &str = "Fixwright-Edit";

/// One commit of the branch.
pub struct Part {
    /// It is without the trailers of this file.
    pub message: String,
    pub causes: Vec<String>,
    /// As in `Marker`.
    pub edit: String,
    /// From the base.
    pub changes: Vec<Change>,
    /// The body that a pull request of its own would have. A part from an earlier run has none.
    pub description: Option<String>,
}

/// The branch that a run may write to.
pub struct Destination {
    pub branch: String,
    is_draft: bool,
    /// Its head on `origin`, which is to be replaced.
    remote: Option<String>,
    pull_request: Option<PullRequest>,
    history: History,
}

fn trailers<'a>(message: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    message.lines().filter_map(move |it| it.strip_prefix(name)?.strip_prefix(": "))
}

/// The commits of a branch with their messages, oldest first. Returns `None` unless they are all ours.
async fn own_commits(git: &Git, tip: &str) -> Result<Option<Vec<(String, String)>>> {
    let (mut commits, mut next) = (Vec::new(), tip.to_owned());
    loop {
        let Some(tree) =
            git.ask(&["rev-parse", "--quiet", "--verify", &format!("{next}^{{tree}}")]).await?
        else {
            return Ok(None);
        };
        let message = git.message_of(&next).await?;
        let place = trailers(&message, PLACE).last().and_then(|it| it.split_once(' '));
        let Some((number, _)) = place.filter(|it| it.1 == tree) else { return Ok(None) };
        let is_first = number == "1";
        commits.insert(0, (next, message));
        if is_first {
            return Ok(Some(commits));
        }
        next = format!("{tip}~{}", commits.len());
    }
}

/// The commit that the fixes on a branch stand on. Any other branch of ours has one commit.
pub async fn start_of(git: &Git, tip: &str) -> Result<String> {
    Ok(format!("{tip}~{}", own_commits(git, tip).await?.map_or(1, |it| it.len())))
}

/// The names that the branch may have, in the order in which they are used.
fn names(config: &Config, is_draft: bool) -> impl Iterator<Item = String> {
    let kind = if is_draft { "drafts" } else { "together" };
    let first = format!(
        "{}{kind}-{}",
        config.git.fix_branch_prefix,
        config.git.base_branch.replace('/', "-")
    );
    (1..).map(move |number| if number == 1 { first.clone() } else { format!("{first}-{number}") })
}

/// The head of the local branch that has the fix of `cause`, with its name.
pub async fn local_branch_with(
    cause: &str,
    workspace: &Workspace,
    config: &Config,
) -> Result<Option<(String, String)>> {
    let repository = &workspace.repository;
    for is_draft in [false, true] {
        for name in names(config, is_draft) {
            let Some(tip) = repository.resolve(&format!("refs/heads/{name}")).await? else { break };
            let range = format!("{}..{tip}", workspace.base);
            let messages =
                repository.git.run(&["log", "--no-show-signature", "--format=%B", &range]).await?;
            if trailers(&messages, CAUSE).any(|it| it == cause) {
                return Ok(Some((name, tip)));
            }
        }
    }
    Ok(None)
}

/// Whether a local branch is absent, or has only our commits and is checked out nowhere.
async fn may_be_moved(repository: &Repository, branch: &str) -> Result<bool> {
    let name = format!("refs/heads/{branch}");
    let Some(tip) = repository.resolve(&name).await? else { return Ok(true) };
    let worktrees = repository.git.run(&["worktree", "list", "--porcelain"]).await?;
    let is_checked_out = worktrees.lines().any(|it| it.strip_prefix("branch ") == Some(&name));
    Ok(!is_checked_out && own_commits(&repository.git, &tip).await?.is_some())
}

impl Destination {
    /// Also returns the parts that an earlier run has left there, and that the base still lacks.
    pub async fn find(
        workspace: &Workspace,
        config: &Config,
        cache: &Cache,
        is_draft: bool,
    ) -> Result<(Self, Vec<Part>)> {
        let (repository, github) = (&workspace.repository, config.github.as_ref());
        let (client, history) = connect(config, cache, &config.git.base_branch, None).await?;
        for branch in names(config, is_draft) {
            let tip = match config.git.push {
                true => repository.remote_fix(&branch, github).await?,
                false if may_be_moved(repository, &branch).await? => {
                    repository.resolve(&format!("refs/heads/{branch}")).await?
                }
                false => continue,
            };
            let commits = match &tip {
                Some(tip) => own_commits(&repository.git, tip).await?,
                None => Some(Vec::new()),
            };
            let pull_request = history.open.iter().find(|it| it.head.name == branch).cloned();
            let is_for_other_base =
                pull_request.as_ref().is_some_and(|it| it.base.name != config.git.base_branch);
            let Some(mut commits) = commits.filter(|_| !is_for_other_base) else { continue };
            // What was merged or turned down is not offered again.
            if client.is_some() && pull_request.is_none() {
                commits.clear();
            }
            let parts = earlier_parts(workspace, commits).await?;
            let remote = tip.filter(|_| config.git.push);
            return Ok((Self { branch, is_draft, remote, pull_request, history }, parts));
        }
        Err(Error::internal("the names of branches have run out"))
    }

    /// `text` is the title and the body of its pull request.
    pub async fn deliver(
        &self,
        tip: &str,
        (title, body): (&str, &str),
        workspace: &Workspace,
        config: &Config,
        cache: &Cache,
    ) -> Result<Delivered> {
        let (repository, github) = (&workspace.repository, config.github.as_ref());
        let mut delivered =
            Delivered { is_news: self.pull_request.is_none(), ..Delivered::default() };
        if config.git.push {
            if delivered.is_news {
                check_room(&self.history, config)?;
            }
            repository
                .push(&workspace.git, tip, &self.branch, self.remote.as_deref(), github)
                .await?;
        }
        if let Some(settings) = github.filter(|_| config.git.push) {
            let client = GitHub::connect(settings, cache)?;
            let pull_request = match &self.pull_request {
                Some(open) => client.rewrite(open.number, title, body).await?,
                None => {
                    client
                        .create(title, body, &self.branch, &config.git.base_branch, self.is_draft)
                        .await?
                }
            };
            if delivered.is_news {
                delivered.notes = client.decorate(pull_request.number).await;
            }
            delivered.pull_request = Some(pull_request);
        }
        if may_be_moved(repository, &self.branch).await? {
            repository.set_ref(&format!("refs/heads/{}", self.branch), tip).await?;
        }
        Ok(delivered)
    }
}

/// Carries each commit over to the base. One that the base has by now, or that clashes with it, is dropped.
async fn earlier_parts(workspace: &Workspace, commits: Vec<(String, String)>) -> Result<Vec<Part>> {
    workspace.reset_to(&[]).await?;
    let mut parts = Vec::new();
    for (commit, message) in commits {
        let carry_over = |change: Change| {
            let before = workspace.read(&change.path);
            Some(Change {
                after: change::rebase(&change, before.clone())?,
                before,
                path: change.path,
            })
        };
        let own = workspace.changes_between(&format!("{commit}^"), &commit).await?;
        let mut changes: Vec<_> =
            own.into_iter().map(carry_over).collect::<Option<_>>().unwrap_or_default();
        changes.retain(|it| it.before != it.after);
        parts.extend((!changes.is_empty()).then(|| Part {
            causes: trailers(&message, CAUSE).map(str::to_owned).collect(),
            edit: trailers(&message, EDIT).last().unwrap_or_default().to_owned(),
            message: regex!(r"(?m)^Fixwright-\w+: .*\n?").replace_all(&message, "").into_owned(),
            changes,
            description: None,
        }));
    }
    Ok(parts)
}

/// The workspace must hold the base. The user's hooks have seen each part, and do not run again, since
/// they might change what has been proved. Returns the last commit.
pub async fn commit_all(
    workspace: &Workspace,
    parts: &[Part],
    author: Option<&CommitAuthor>,
) -> Result<String> {
    let git = committer(workspace.git.without_hooks(), author).await?;
    let mut changes = Vec::new();
    for (number, part) in (1..).zip(parts) {
        changes = change::combined(&changes, &part.changes)
            .ok_or_else(|| Error::internal("two proved fixes clash"))?;
        changes.iter().try_for_each(|it| workspace.write(&it.path, it.after.as_deref()))?;
        super::commit::stage(&git, &changes).await?;
        let mut lines = vec![part.message.trim_end().to_owned()];
        lines.extend(part.causes.iter().map(|it| format!("{CAUSE}: {it}")));
        lines.push(format!("{EDIT}: {}", part.edit));
        lines.push(format!("{PLACE}: {number} {}\n", git.run(&["write-tree"]).await?));
        // A part may be within an earlier one, and its causes must still be known.
        super::commit::commit_staged(&git, workspace, &lines.join("\n"), &["--allow-empty"])
            .await?;
    }
    git.run(&["rev-parse", "HEAD"]).await
}
