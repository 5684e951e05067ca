//! From a validated change to a commit, a branch and a pull request. Every step can be repeated.

mod commit;
mod diff;
mod markdown;
mod pull_request;

pub use commit::{commit, message, title};
pub use diff::{proposed_fixes, unified};
pub use pull_request::{RunRecord, Story, body};
use serde::{Deserialize, Serialize};

use crate::{
    config::Config,
    error::{Code, Error, Result},
    git::{Git, Repository},
    github::{GitHub, PullRequest},
    text::count,
    types::{FixAttempt, ProposedFix, Repairer},
};

/// A validated fix with all that its delivery needs. It is stored while it waits.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Parcel {
    /// `script.path` of the case, which tells it from a later case with the same id.
    pub script: String,
    pub commit: String,
    pub branch: String,
    pub base_branch: String,
    pub title: String,
    pub body: String,
    pub attempt: FixAttempt,
    pub changes: Vec<ProposedFix>,
    pub repaired_by: Repairer,
}

#[derive(Default)]
pub struct Delivered {
    pub pull_request: Option<PullRequest>,
    pub opened_pull_request: bool,
    /// The same fix had been delivered in full already.
    pub was_there: bool,
    pub notes: Vec<String>,
}

pub fn pending_ref(case_id: &str) -> String {
    format!("refs/fixwright/pending/{case_id}")
}

/// `git` runs in the workspace, and so do the user's push hooks. The local branch comes last, so
/// that a case that is not fixed leaves none.
pub async fn deliver(
    parcel: &Parcel,
    repository: &Repository,
    git: &Git,
    config: &Config,
) -> Result<Delivered> {
    let branch_ref = format!("refs/heads/{}", parcel.branch);
    let github = config.github.as_ref();
    let local = repository.resolve(&branch_ref).await?;
    let remote = match config.git.push {
        true => repository.remote_branch(&parcel.branch, github).await?,
        false => None,
    };
    for (existing, place) in [(&local, "here"), (&remote, "on origin")] {
        if let Some(existing) = existing {
            check_same_fix(parcel, existing, place, git).await?;
        }
    }
    let mut commit = remote.clone().unwrap_or_else(|| parcel.commit.clone());
    if let (Some(local), None) = (&local, &remote)
        && git.ask(&["diff-tree", "--quiet", local, &commit]).await?.is_some()
    {
        commit = local.clone();
    }
    let existing = if config.git.push { &remote } else { &local };
    let mut delivered = Delivered {
        was_there: existing.as_ref().is_some_and(|it| *it != parcel.commit),
        ..Delivered::default()
    };

    let client = github.filter(|_| config.git.push).map(GitHub::connect).transpose()?;
    if let Some((client, settings)) = client.as_ref().zip(github) {
        let open = client.open_pull_requests().await?;
        delivered.pull_request = open.iter().find(|it| it.head.branch == parcel.branch).cloned();
        let ours = open
            .iter()
            .filter(|it| it.head.branch.starts_with(&config.git.fix_branch_prefix))
            .count();
        if delivered.pull_request.is_none() && ours >= settings.max_open_prs as usize {
            let message = format!(
                "The limit of open fixes is reached ({}). Merge or close some, or raise `github.maxOpenPrs`.",
                count(ours, "pull request")
            );
            return Err(Error::new(Code::GitHub, message));
        }
    }
    if config.git.push && remote.is_none() {
        repository.push(git, &commit, &parcel.branch, github).await?;
    }
    if let Some(client) = client.filter(|_| delivered.pull_request.is_none()) {
        let created =
            client.create(&parcel.title, &parcel.body, &parcel.branch, &parcel.base_branch).await?;
        let notes = client.decorate(created.number).await;
        delivered = Delivered {
            pull_request: Some(created),
            opened_pull_request: true,
            was_there: false,
            notes,
        };
    }
    if local.is_none() {
        match repository.create_ref(&branch_ref, &commit).await {
            Err(error) if config.git.push => {
                delivered.notes.push(format!("No local branch was made: {error}"))
            }
            made => made?,
        }
    }
    Ok(delivered)
}

/// A branch is never overwritten: it may hold a person's work.
async fn check_same_fix(parcel: &Parcel, existing: &str, place: &str, git: &Git) -> Result<()> {
    let mut arguments =
        vec!["--literal-pathspecs", "diff-tree", "--quiet", "-r", existing, &parcel.commit, "--"];
    arguments.extend(parcel.changes.iter().map(|change| change.file_path.as_str()));
    if git.ask(&arguments).await?.is_some() {
        return Ok(());
    }
    let message = format!(
        "The branch {} exists {place} with other content, and was left alone. Delete or rename it.",
        parcel.branch
    );
    Err(Error::new(Code::Git, message))
}
