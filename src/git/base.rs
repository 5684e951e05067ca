//! The commit that a repair starts from, and how the user's checkout relates to it.

use std::{fs, path::Path};

use super::Repository;
use crate::{
    config::{self, Config, Start},
    error::{Code, Error, IoContext, Result},
    text::first_line,
};

/// For a machine on which git has no identity, as in most CI jobs.
pub const FALLBACK_AUTHOR: (&str, &str) = ("Fixwright", "fixwright@localhost");

/// Packages are linked into a workspace, also where no ignore rule covers them.
const WITHOUT_PACKAGES: [&str; 4] =
    ["--", ".", ":(exclude,glob)**/node_modules", ":(exclude,glob)**/node_modules/**"];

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

    /// A commit of the working files that no ref points at. It is made with an index of its own.
    async fn snapshot(&self) -> Result<String> {
        let folder = tempfile::tempdir().doing("create a folder in", &std::env::temp_dir())?;
        let index = folder.path().join("index");
        let own = self.root.join(self.git.run(&["rev-parse", "--git-path", "index"]).await?);
        if own.exists() {
            copy_with_time(&own, &index).doing("copy", &own)?;
        }
        let mut git =
            self.git.without_hooks().with_variable("GIT_INDEX_FILE", &index.to_string_lossy());
        for role in ["AUTHOR", "COMMITTER"] {
            git = git.with_variable(&format!("GIT_{role}_NAME"), FALLBACK_AUTHOR.0);
            git = git.with_variable(&format!("GIT_{role}_EMAIL"), FALLBACK_AUTHOR.1);
        }
        git.run(&[&["add", "--all"], &WITHOUT_PACKAGES[..]].concat()).await?;
        let (tree, head) = (git.run(&["write-tree"]).await?, self.head().await?);
        let mut commit = vec!["commit-tree", "--no-gpg-sign", "-m", "The working files", &tree];
        commit.extend(head.iter().flat_map(|head| ["-p", head]));
        git.run(&commit).await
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

/// git trusts an index by its age.
fn copy_with_time(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::copy(from, to)?;
    fs::File::options().write(true).open(to)?.set_modified(fs::metadata(from)?.modified()?)
}
