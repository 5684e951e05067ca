//! The user's repository. Nothing here touches its files, index, stash or HEAD.

use std::path::{Path, PathBuf};

use super::Git;
use crate::{
    config,
    error::{Code, Error, Result},
    files,
    text::first_line,
};

#[derive(Clone)]
pub struct Repository {
    pub git: Git,
    /// Canonical.
    pub root: PathBuf,
    /// `workDir`, relative to `root`.
    pub work_dir: String,
}

/// The commit that a repair starts from.
pub struct Base {
    pub commit: String,
    /// Says so when it is not the newest one from `origin`.
    pub note: Option<String>,
}

impl Repository {
    /// `git` runs in `workDir`.
    pub async fn open(git: Git) -> Result<Self> {
        let work_dir = git.folder.clone();
        let quick = git2::Repository::discover(&work_dir)
            .ok()
            .and_then(|it| it.workdir().map(Path::to_owned));
        let root = match quick {
            Some(root) => root,
            None => git.run(&["rev-parse", "--show-toplevel"]).await.map_err(|error| match error.code {
                Code::Git => Error::new(
                    Code::Repository,
                    format!(
                        "`workDir` ({}) is not in a git checkout that can be used. Point it at one, \
                         or run `git init` there and commit the scripts. {error}",
                        work_dir.display()
                    ),
                ),
                _ => error,
            })?.into(),
        };
        let root = dunce::canonicalize(&root).unwrap_or(root);
        let work_dir = files::relative_to(&root, &work_dir).ok_or_else(|| {
            let message = format!(
                "`workDir` is not among the files of {}. Point it at the checkout.",
                root.display()
            );
            Error::new(Code::Repository, message)
        })?;
        Ok(Self { git: git.in_folder(&root), root, work_dir })
    }

    /// The commit that a full ref name points at.
    pub async fn resolve(&self, name: &str) -> Result<Option<String>> {
        if let Ok(repository) = git2::Repository::open(&self.root) {
            return Ok(repository.refname_to_id(name).ok().map(|id| id.to_string()));
        }
        self.git.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", name]).await
    }

    /// Creates a ref, and fails if it exists.
    pub async fn create_ref(&self, name: &str, commit: &str) -> Result<()> {
        self.git.uncancellable().run(&["update-ref", name, commit, ""]).await.map(drop)
    }

    pub async fn set_ref(&self, name: &str, commit: &str) -> Result<()> {
        self.git.uncancellable().without_hooks().run(&["update-ref", name, commit]).await.map(drop)
    }

    pub async fn delete_ref(&self, name: &str) -> Result<()> {
        self.git.uncancellable().without_hooks().run(&["update-ref", "-d", name]).await.map(drop)
    }

    /// `git.baseBranch`, from `origin` when it can be fetched.
    pub async fn base(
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
        let current =
            self.git.ask(&["branch", "--show-current"]).await?.filter(|it| !it.is_empty());
        let remedy = match current {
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

    /// A case's `script.path` as the path of a regular file in `commit`, relative to the root.
    pub async fn find_script(&self, given: &str, commit: &str, branch: &str) -> Result<String> {
        let path = Path::new(given);
        let candidates = if path.is_absolute() {
            let real =
                path.parent().and_then(|it| dunce::canonicalize(it).ok()).zip(path.file_name());
            let real = real.map(|(folder, name)| folder.join(name));
            [Some(path), real.as_deref()].map(|it| files::relative_to(&self.root, it?))
        } else {
            [self.work_dir.as_str(), ""].map(|base| files::join_inside(base, given))
        };
        if candidates.iter().all(Option::is_none) {
            let problem = format!(
                "is {given:?}, which is outside the files of the repository {}. Give the script's \
                 path relative to `workDir`.",
                self.root.display()
            );
            return Err(Error::case("script.path", problem));
        }
        for candidate in candidates.into_iter().flatten().filter(|it| !it.is_empty()) {
            let entry =
                self.git.run(&["--literal-pathspecs", "ls-tree", commit, "--", &candidate]).await?;
            if entry.starts_with("100") {
                return Ok(candidate);
            } else if !entry.is_empty() {
                let problem = format!(
                    "is {given:?}, which is a folder or a link. Give the path of the script's own file."
                );
                return Err(Error::case("script.path", problem));
            }
        }
        let problem = format!(
            "is {given:?}, which is not a file on the branch '{branch}'. Commit and push the script, \
             or correct the path, which is relative to `workDir`."
        );
        Err(Error::case("script.path", problem))
    }
}
