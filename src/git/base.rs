//! The commit that a repair starts from, and how the user's checkout relates to it.

use super::Repository;
use crate::{
    config::{self, Config, Start},
    error::{Code, Error, Result},
    text::first_line,
};

/// For a machine on which git has no identity, as in most CI jobs.
pub const FALLBACK_AUTHOR: (&str, &str) = ("Fixwright", "fixwright@localhost");

/// Packages are linked into a workspace, also where no ignore rule covers them.
pub(super) const WITHOUT_PACKAGES: [&str; 4] =
    ["--", ".", ":(exclude,glob)**/node_modules", ":(exclude,glob)**/node_modules/**"];

/// By how many commits a shallow clone is deepened, turn by turn, in search of a merge base.
const DEEPER: [usize; 5] = [1, 4, 16, 64, 256];

#[derive(Clone)]
pub struct Base {
    pub commit: String,
    /// Says so when it is not the newest one from `origin`.
    pub note: Option<String>,
}

impl Repository {
    pub async fn base(&self, config: &Config) -> Result<Base> {
        let commit = match &config.start {
            Start::BaseBranch => return self.base_branch(&config.git, config.github.as_ref()).await,
            Start::Head if config.git.push => self.pushed_head(config).await?,
            Start::Head => self.head().await?.ok_or_else(|| {
                let message = "The repository has no commit yet. Commit the tests, or use `--apply` \
                               to repair the working files.";
                Error::new(Code::Repository, message)
            })?,
            Start::Commit(commit) => commit.clone(),
            Start::WorkingFiles => self.snapshot().await?,
        };
        Ok(Base { commit, note: None })
    }

    /// A pushed fix would take along whatever it stands on.
    async fn pushed_head(&self, config: &Config) -> Result<String> {
        let branch = &config.git.base_branch;
        match self.head().await?.zip(self.remote_branch(branch, config.github.as_ref()).await?) {
            Some((head, remote)) if self.is_ancestor(&head, &remote).await? => Ok(head),
            _ => Err(Error::new(
                Code::Repository,
                format!(
                    "HEAD has commits that are not pushed, and `--pr` would publish them. Run `git push origin {branch}` first, or leave out `--pr`."
                ),
            )),
        }
    }

    pub async fn head(&self) -> Result<Option<String>> {
        self.resolve("HEAD").await
    }

    /// `None` when HEAD is detached.
    pub async fn current_branch(&self) -> Result<Option<String>> {
        Ok(self.git.ask(&["branch", "--show-current"]).await?.filter(|it| !it.is_empty()))
    }

    /// The head of the branch into which the checkout's own is to be merged, if it is here.
    pub async fn target(&self, settings: &config::Git) -> Result<Option<String>> {
        let branch = &settings.target_branch;
        let remote = format!("refs/remotes/origin/{branch}");
        for name in [
            &remote,
            &format!("refs/heads/{branch}"),
            "refs/remotes/origin/HEAD",
            "refs/heads/master",
        ] {
            if let Some(commit) = self.resolve(name).await? {
                return Ok(Some(commit));
            }
        }
        Ok(None)
    }

    /// A CI checkout has no other branch than its own, so this asks `origin` too.
    pub async fn target_or_fetched(&self, config: &Config) -> Result<Option<String>> {
        if let Some(target) = self.target(&config.git).await? {
            return Ok(Some(target));
        }
        match self.fetch(&config.git.target_branch, config.github.as_ref()).await {
            Err(error) if error.code == Code::Git => Ok(None),
            fetched => fetched.map(Some),
        }
    }

    /// A shallow clone is deepened until it has one.
    pub async fn merge_base(
        &self,
        head: &str,
        other: &str,
        github: Option<&config::GitHub>,
    ) -> Result<Option<String>> {
        for more in DEEPER {
            let found = self.git.ask(&["merge-base", head, other]).await?;
            if found.is_some() || !self.is_shallow().await? {
                return Ok(found);
            }
            for commit in [head, other] {
                self.deepen(commit, more, github).await?;
            }
        }
        self.git.ask(&["merge-base", head, other]).await
    }

    /// How many first parents lead from `commit` back to the target branch.
    pub async fn commits_beyond_target(
        &self,
        commit: &str,
        settings: &config::Git,
    ) -> Result<usize> {
        let Some(target) = self.target(settings).await? else { return Ok(0) };
        let range = format!("{target}..{commit}");
        let count = self.git.ask(&["rev-list", "--count", "--first-parent", &range]).await?;
        Ok(count.and_then(|it| it.parse().ok()).unwrap_or(0))
    }

    pub async fn is_ancestor(&self, commit: &str, of: &str) -> Result<bool> {
        Ok(self.git.ask(&["merge-base", "--is-ancestor", commit, of]).await?.is_some())
    }

    /// The working files that differ from `commit`, untracked ones included and ignored ones not.
    pub async fn differing_from(&self, commit: &str) -> Result<Vec<String>> {
        // `status` and `diff-tree` never refresh the user's index, as `diff` does.
        let status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"];
        let status = self.git.list(&[&status[..], &WITHOUT_PACKAGES].concat()).await?;
        let mut paths: Vec<_> =
            status.iter().filter_map(|it| it.get(3..)).map(str::to_owned).collect();
        if let Some(head) = self.head().await?.filter(|head| head != commit) {
            paths.extend(
                self.git.list(&["diff-tree", "-r", "-z", "--name-only", &head, commit]).await?,
            );
        }
        Ok(paths)
    }

    /// `git.baseBranch`, from `origin` when it can be fetched.
    async fn base_branch(
        &self,
        settings: &config::Git,
        github: Option<&config::GitHub>,
    ) -> Result<Base> {
        let branch = &settings.base_branch;
        let mut note = None;
        if self.origin().await?.is_some() {
            match self.fetch(branch, github).await {
                Ok(commit) => return Ok(Base { commit, note }),
                Err(error) if error.code == Code::Git => {
                    let why = first_line(&error.message);
                    note = Some(format!(
                        "{branch} could not be fetched from origin, so the local copy was used ({why})."
                    ));
                }
                Err(error) => return Err(error),
            }
        }
        let mut names = [format!("refs/heads/{branch}"), format!("refs/remotes/origin/{branch}")];
        // A pushed fix must not carry along commits that were never pushed.
        if settings.push {
            names.reverse();
        }
        for name in names {
            if let Some(commit) = self.resolve(&name).await? {
                return Ok(Base { commit, note });
            }
        }
        let remedy = match self.current_branch().await? {
            Some(current) if current == *branch => "Make a first commit on it".to_owned(),
            Some(current) => format!("Set it to a branch that exists, such as '{current}'"),
            None => "Set it to a branch that exists".to_owned(),
        };
        let message = format!(
            "`git.baseBranch` is '{branch}', which {} does not have. {remedy}.",
            self.root.display()
        );
        Err(Error::new(Code::Repository, message))
    }
}
