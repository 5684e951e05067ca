//! From a validated change to a commit, a branch and a pull request. Every step can be repeated.

mod commit;
mod history;
mod marker;
pub mod patch;
mod store;
pub mod together;

pub use commit::commit;
pub use history::{History, turned_down};
pub use marker::{Marker, edit_of, failure_list, with_failure};
use serde::{Deserialize, Serialize};
pub use store::{recall, remember, rename};

use crate::{
    config::Config,
    error::{Code, Error, Result},
    git::{Git, Repository},
    github::{Cache, GitHub, PullRequest},
    text::{collapse, count, digest},
    types::{Assurance, Culprit, FailureCase, FixAttempt, Location, ProposedFix, Repairer},
};

/// A validated fix with all that its delivery needs. It is stored while it waits.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PendingFix {
    /// Tells the case from a later one with the same id.
    pub failure: String,
    pub commit: String,
    pub branch: String,
    pub base_branch: String,
    pub title: String,
    pub body: String,
    pub attempt: FixAttempt,
    pub changes: Vec<ProposedFix>,
    pub repaired_by: Repairer,
    #[serde(default, rename = "isUnverified")]
    pub is_draft: bool,
    /// This and the fields below are absent from a fix that an earlier release has stored.
    pub assurance: Option<Assurance>,
    /// What was compared, or what a person should check, in sentences.
    pub evidence: Option<String>,
    pub diagnosis: Option<String>,
    pub location: Option<Location>,
    pub culprit: Option<Culprit>,
}

pub fn fingerprint(case: &FailureCase) -> String {
    digest(&format!("{}\n{}", case.script.path, case.failure.error.message))
}

impl PendingFix {
    /// Whether it is the fix of this failure, and what it was validated on is still on the base. A
    /// commit from before signing was set up does not hold, since `origin` may refuse it for ever.
    pub async fn still_holds(
        &self,
        case: &FailureCase,
        repository: &Repository,
        base_branch: &str,
        base: &str,
        script: &str,
    ) -> Result<bool> {
        let is_kept =
            repository.resolve(&pending_ref(&case.id)).await?.as_ref() == Some(&self.commit);
        if !is_kept || self.failure != fingerprint(case) || self.base_branch != base_branch {
            return Ok(false);
        }
        if self.lacks_signature(&repository.git).await? {
            return Ok(false);
        }
        self.is_same_in(&repository.git, [&format!("{}^", self.commit), base], Some(script)).await
    }

    async fn lacks_signature(&self, git: &Git) -> Result<bool> {
        let signs = git.ask(&["config", "--type=bool", "commit.gpgsign"]).await?;
        if signs.as_deref() != Some("true") {
            return Ok(false);
        }
        let commit = git.run(&["cat-file", "commit", &self.commit]).await?;
        Ok(!commit.lines().take_while(|it| !it.is_empty()).any(|it| it.starts_with("gpgsig")))
    }

    /// Whether two commits agree in the files that this changes, and in `also`.
    async fn is_same_in(&self, git: &Git, [a, b]: [&str; 2], also: Option<&str>) -> Result<bool> {
        let mut arguments = vec!["--literal-pathspecs", "diff-tree", "--quiet", "-r", a, b, "--"];
        arguments.extend(self.changes.iter().map(|change| change.file_path.as_str()).chain(also));
        Ok(git.ask(&arguments).await?.is_some())
    }
}

#[derive(Default)]
pub struct Delivered {
    pub pull_request: Option<PullRequest>,
    /// The same fix had been delivered in full already.
    pub was_there: bool,
    /// Whether this call made a branch or a pull request.
    pub is_news: bool,
    pub notes: Vec<String>,
    /// Says so when a person has turned this very fix down. Nothing was delivered then.
    pub refusal: Option<String>,
}

pub fn pending_ref(case_id: &str) -> String {
    format!("refs/fixwright/pending/{case_id}")
}

/// `git` runs in the workspace, and so do the user's push hooks. The local branch comes last, so
/// that a case that is not fixed leaves none.
pub async fn deliver(
    pending: &mut PendingFix,
    repository: &Repository,
    git: &Git,
    config: &Config,
    cache: &Cache,
) -> Result<Delivered> {
    let github = config.github.as_ref();
    let edit = Marker::read(&pending.body).map(|it| it.edit);
    let (client, history) = connect(config, cache, &pending.base_branch, edit.as_deref()).await?;
    let [mut local, mut remote] = tips(&pending.branch, repository, config).await?;
    if let Some(edit) = edit {
        let has_other_content = match &remote {
            Some(tip) => !pending.is_same_in(git, [tip, &pending.commit], None).await?,
            None => false,
        };
        match (history.open_with(&edit, &pending.base_branch), history.refused_with(&edit)) {
            // Another machine was quicker, or a person has since worked on the pull request.
            (Some(open), _) if open.head.name != pending.branch || has_other_content => {
                return Ok(Delivered {
                    pull_request: Some(open.clone()),
                    was_there: true,
                    ..Delivered::default()
                });
            }
            (None, Some(closed)) => {
                return Ok(Delivered {
                    refusal: Some(turned_down(&closed.html_url)),
                    ..Delivered::default()
                });
            }
            _ => {}
        }
    }
    if is_for_another_base(pending, remote.as_ref().or(local.as_ref()), &history, repository)
        .await?
    {
        pending.branch += &format!("-{}", &digest(&pending.base_branch)[..6]);
        [local, remote] = tips(&pending.branch, repository, config).await?;
    }
    let branch_ref = format!("refs/heads/{}", pending.branch);
    for (existing, place) in [(&local, "here"), (&remote, "on origin")] {
        if let Some(existing) = existing {
            check_same_fix(pending, existing, place, git).await?;
        }
    }
    let mut commit = remote.clone().unwrap_or_else(|| pending.commit.clone());
    if let (Some(local), None) = (&local, &remote)
        && git.ask(&["diff-tree", "--quiet", local, &commit]).await?.is_some()
    {
        commit = local.clone();
    }
    let existing = if config.git.push { &remote } else { &local };
    let mut delivered = Delivered {
        is_news: existing.is_none(),
        was_there: existing.as_ref().is_some_and(|it| *it != pending.commit),
        ..Delivered::default()
    };

    delivered.pull_request = history.open.iter().find(|it| it.head.name == pending.branch).cloned();
    if client.is_some() && delivered.pull_request.is_none() {
        check_room(&history, config)?;
    }
    if config.git.push && remote.is_none() {
        repository.push(git, &commit, &pending.branch, None, github).await?;
    }
    if let Some(client) = client {
        let pull_request = match delivered.pull_request.take() {
            Some(open) => open,
            None => {
                (delivered.was_there, delivered.is_news) = (false, true);
                client
                    .create(
                        &pending.title,
                        &pending.body,
                        &pending.branch,
                        &pending.base_branch,
                        pending.is_draft,
                    )
                    .await?
            }
        };
        // Also for one that an earlier try opened without living to hear of it.
        if !delivered.was_there {
            delivered.notes = client.decorate(pull_request.number).await;
        }
        delivered.pull_request = Some(pull_request);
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

/// Returns a client and the earlier pull requests, or neither when no pull request is to be opened.
async fn connect<'a>(
    config: &'a Config,
    cache: &'a Cache,
    base: &str,
    edit: Option<&str>,
) -> Result<(Option<GitHub<'a>>, History)> {
    let Some(settings) = config.github.as_ref().filter(|_| config.git.push) else {
        return Ok((None, History::default()));
    };
    let client = GitHub::connect(settings, cache)?;
    let history = History::fetch(&client, base, edit).await?;
    Ok((Some(client), history))
}

/// Fails when no further pull request may be opened.
fn check_room(history: &History, config: &Config) -> Result<()> {
    let ours = history
        .open
        .iter()
        .filter(|it| it.head.name.starts_with(&config.git.fix_branch_prefix))
        .count();
    if config.github.as_ref().is_none_or(|it| ours < it.max_open_prs as usize) {
        return Ok(());
    }
    let message = format!(
        "The limit of open fixes is reached ({}). Merge or close some, or raise `github.maxOpenPrs`.",
        count(ours, "pull request")
    );
    Err(Error::new(Code::GitHub, message))
}

/// Here and on origin.
async fn tips(
    branch: &str,
    repository: &Repository,
    config: &Config,
) -> Result<[Option<String>; 2]> {
    let remote = match config.git.push {
        true => repository.remote_fix(branch, config.github.as_ref()).await?,
        false => None,
    };
    Ok([repository.resolve(&format!("refs/heads/{branch}")).await?, remote])
}

/// One test fails under one id on every branch. A fix that stands on another base would bring that
/// base's commits along.
async fn is_for_another_base(
    pending: &PendingFix,
    tip: Option<&String>,
    history: &History,
    repository: &Repository,
) -> Result<bool> {
    if let Some(open) = history.open.iter().find(|it| it.head.name == pending.branch) {
        return Ok(open.base.name != pending.base_branch);
    }
    let Some(tip) = tip else { return Ok(false) };
    let message = repository.git.message_of(tip).await?;
    // `collapse` drops the zero-width space that keeps an id such as GH-12 from closing an issue.
    let trailer = format!("Fixes: {}", pending.attempt.failure_case_id);
    let is_ours = message.lines().any(|line| collapse(line) == trailer);
    Ok((is_ours || pending.is_same_in(&repository.git, [tip, &pending.commit], None).await?)
        && !repository.is_ancestor(&format!("{tip}^"), &pending.commit).await?)
}

/// A branch is never overwritten: it may hold a person's work.
async fn check_same_fix(
    pending: &PendingFix,
    existing: &str,
    place: &str,
    git: &Git,
) -> Result<()> {
    if pending.is_same_in(git, [existing, &pending.commit], None).await? {
        return Ok(());
    }
    let message = format!(
        "The branch {} exists {place} with other content, and was left alone. Delete or rename it.",
        pending.branch
    );
    Err(Error::new(Code::Git, message))
}
