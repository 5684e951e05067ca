//! The user's repository. Nothing here touches its files, index, stash or HEAD.

use std::path::{Path, PathBuf};

use super::Git;
use crate::{
    config::{Config, Host, Start},
    error::{Code, Error, Result},
    files,
    process::{Launcher, for_git_remotes, without_credentials},
    types::FailureCaseScript,
};

#[derive(Clone)]
pub struct Repository {
    pub git: Git,
    /// Canonical.
    pub root: PathBuf,
    /// `workDir`, relative to `root`.
    pub work_dir: String,
}

impl Repository {
    pub async fn open(
        work_dir: &Path,
        launcher: &Launcher,
        host: &Host,
        credentials: &[String],
    ) -> Result<Self> {
        let env = without_credentials(host.env.clone(), credentials);
        let git = Git::new(launcher.clone(), env, for_git_remotes(&host.env), work_dir);
        let quick = git2::Repository::discover(work_dir)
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
        let work_dir = files::relative_to(&root, work_dir).ok_or_else(|| {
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

    pub(super) async fn has_commit(&self, commit: &str) -> Result<bool> {
        Ok(self.git.ask(&["cat-file", "-e", &format!("{commit}^{{tree}}")]).await?.is_some())
    }

    pub async fn is_shallow(&self) -> Result<bool> {
        Ok(self.git.run(&["rev-parse", "--is-shallow-repository"]).await? == "true")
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

    /// A case's `script.path` as the path of a regular file in `commit`, or of a generated test,
    /// relative to the root.
    pub async fn find_script(
        &self,
        script: &FailureCaseScript,
        commit: &str,
        config: &Config,
    ) -> Result<String> {
        let given = script.path.as_str();
        let path = Path::new(given);
        let mut candidates = if files::is_absolute_anywhere(given) {
            let real =
                path.parent().and_then(|it| dunce::canonicalize(it).ok()).zip(path.file_name());
            let real = real.map(|(folder, name)| folder.join(name));
            [Some(path), real.as_deref()].map(|it| files::relative_to(&self.root, it?))
        } else {
            [self.work_dir.as_str(), ""].map(|base| files::join_inside(base, given))
        };
        // A path from another machine's checkout.
        if candidates.iter().all(Option::is_none)
            && files::is_absolute_anywhere(given)
            && !given.contains("..")
        {
            candidates[0] =
                files::endings(given, &self.work_dir).find(|it| self.root.join(it).is_file());
        }
        if candidates.iter().all(Option::is_none) {
            let problem = format!(
                "is {given:?}, which is outside the files of the repository {}. Give the script's \
                 path relative to `workDir`.",
                self.root.display()
            );
            return Err(Error::case("script.path", problem));
        }
        let candidates: Vec<_> =
            candidates.into_iter().flatten().filter(|it| !it.is_empty()).collect();
        for candidate in candidates.iter().cloned() {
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
        let present = candidates.iter().find(|it| self.root.join(it).is_file());
        // A generated test is ignored, and the code that it runs can still be repaired.
        for candidate in present.into_iter().chain(&candidates).filter(|_| script.test.is_some()) {
            if self.git.ask(&["check-ignore", "--", candidate]).await?.is_some() {
                return Ok(candidate.clone());
            }
        }
        if let Some(path) = present.filter(|_| config.start != Start::BaseBranch) {
            let message = match config.start {
                Start::WorkingFiles => format!(
                    "{path} is ignored by git, so it cannot be repaired. Take it out of .gitignore."
                ),
                _ => format!(
                    "{path} is not committed, and a fix starts from a commit. Commit it, or use `--apply` to repair the working files."
                ),
            };
            return Err(Error::new(Code::Repository, message));
        }
        let branch = &config.git.base_branch;
        let problem = format!(
            "is {given:?}, which is not a file on the branch '{branch}'. Commit and push the script, \
             or correct the path, which is relative to `workDir`."
        );
        Err(Error::case("script.path", problem))
    }
}
