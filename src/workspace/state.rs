//! `.fixwright/` at the repository's root, which holds our own state and ignores itself.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{
    error::{IoContext, Result},
    lock::Lock,
    process::Launcher,
    text::digest,
};

#[derive(Clone)]
pub struct StateDir(PathBuf);

impl StateDir {
    pub const NAME: &str = ".fixwright";

    /// Without making the folder.
    pub fn at(root: &Path) -> Self {
        Self(root.join(Self::NAME))
    }

    pub fn open(root: &Path) -> Result<Self> {
        let state = Self::at(root);
        state.prepare().map(|()| state)
    }

    /// Another process may have found the folder empty, and taken it away.
    pub(super) fn prepare(&self) -> Result<()> {
        // Not with its parents, which would bring a checkout back that has been deleted.
        match fs::create_dir(&self.0) {
            Err(cause) if cause.kind() == std::io::ErrorKind::AlreadyExists => {}
            made => made.doing("create", &self.0)?,
        }
        let ignore = self.0.join(".gitignore");
        if !fs::metadata(&ignore).is_ok_and(|it| it.len() > 0) {
            fs::write(&ignore, "*\n").doing("write", &ignore)?;
        }
        Ok(())
    }

    /// Takes the folder away again if nothing is kept in it.
    pub fn remove_if_empty(self) {
        let _ = fs::remove_dir(self.workspaces());
        if fs::read_dir(&self.0).is_ok_and(|entries| entries.count() == 1) {
            let _ =
                fs::remove_file(self.0.join(".gitignore")).and_then(|()| fs::remove_dir(&self.0));
        }
    }

    /// Waits until no other case or process of this checkout has `name`.
    pub async fn lock(&self, name: &str, launcher: &Launcher) -> Result<Lock> {
        self.prepare()?;
        Lock::take(&self.0.join(format!("{}.lock", digest(name))), &launcher.cancel).await
    }

    /// git commands that change refs or the list of worktrees can trip over one another.
    pub async fn lock_git(&self, launcher: &Launcher) -> Result<Lock> {
        self.lock("git", launcher).await
    }

    pub(super) fn workspaces(&self) -> PathBuf {
        self.0.join("workspaces")
    }

    /// Test runners, compilers and watchers all keep out of a folder of this name.
    pub(super) fn spares(&self) -> PathBuf {
        self.0.join("spare/node_modules")
    }

    pub fn baselines(&self) -> PathBuf {
        self.0.join("baseline")
    }

    /// The runs of old commits, in the format of baselines.
    pub fn old_runs(&self) -> PathBuf {
        self.0.join("history")
    }

    /// The patch of the edit that is suggested for a case.
    pub fn suggestion_file(&self, case_id: &str) -> PathBuf {
        self.0.join("suggestions").join(format!("{}.patch", case_id.replace('/', "~")))
    }

    pub fn fix_file(&self, cause: &str) -> PathBuf {
        self.0.join("fixes").join(format!("{cause}.json"))
    }

    /// A file of one case. It is named by a digest, since ids may differ only in case.
    pub fn case_file(&self, case_id: &str, extension: &str) -> PathBuf {
        self.0.join("cases").join(format!("{}.{extension}", digest(case_id)))
    }
}
