//! A folder for a workspace or for the output of a run, and the clearing up after a crash.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::StateDir;
use crate::{
    error::{Error, IoContext, Result},
    files,
    git::Repository,
    lock::Lock,
    process::{Launcher, end_orphans},
    threads::blocking,
};

/// It has a lock beside it, signed with the owner of the processes that work in it.
pub struct Scratch {
    /// Canonical.
    pub path: PathBuf,
    lock: Lock,
}

impl Scratch {
    /// The caller removes it.
    pub fn new(state: &StateDir, launcher: &Launcher) -> Result<Self> {
        state.prepare()?;
        let all = state.workspaces();
        fs::create_dir_all(&all).doing("create", &all)?;
        let all = dunce::canonicalize(&all).doing("open", &all)?;
        // Whoever is clearing up may take a new lock file before we do.
        let (path, lock) = loop {
            let path = all.join(&uuid::Uuid::new_v4().simple().to_string()[..8]);
            if let Some(lock) = Lock::try_take(&path.with_extension("lock"))? {
                break (path, lock);
            }
        };
        lock.sign(&launcher.trees.owner)?;
        fs::create_dir(&path).doing("create", &path)?;
        Ok(Self { path, lock })
    }

    pub async fn remove(&self) -> Result<()> {
        let path = self.path.clone();
        blocking(move || files::remove(&path)).await?
    }

    /// Ends the processes of each owner that has died, and removes its folders and worktrees.
    /// Returns why some could not be removed, which must not hold up any case.
    pub async fn clear_stale(repository: &Repository, state: &StateDir) -> Result<Vec<Error>> {
        let mut problems = Vec::new();
        let Ok(all) = dunce::canonicalize(state.workspaces()) else { return Ok(problems) };
        let mut paths: Vec<_> = fs::read_dir(&all)
            .doing("read", &all)?
            .flatten()
            .map(|it| it.path().with_extension(""))
            .collect();
        paths.sort();
        paths.dedup();
        for path in paths {
            let Some(lock) = Lock::try_take(&path.with_extension("lock"))? else { continue };
            let stale = Self { path, lock };
            if let Some(owner) = stale.lock.signature() {
                blocking(move || end_orphans(&owner)).await?;
            }
            problems.extend(stale.remove().await.err());
            forget_worktrees(repository, state, &stale.path).await?;
        }
        Ok(problems)
    }
}

/// Takes the worktrees below `folder` off git's list. `git worktree prune` would also take those of
/// the user's that are on a disk which is not mounted.
pub(super) async fn forget_worktrees(
    repository: &Repository,
    state: &StateDir,
    folder: &Path,
) -> Result<()> {
    let git = repository.git.uncancellable();
    // A full disk may have no room even for the lock.
    let _turn = state.lock_git(&git.launcher).await;
    let listed = git.ask(&["worktree", "list", "--porcelain"]).await?.unwrap_or_default();
    let roots = listed.lines().filter_map(|it| it.strip_prefix("worktree "));
    for root in roots.filter(|it| Path::new(it).starts_with(folder)) {
        git.ask(&["worktree", "remove", "--force", "--force", root]).await?;
    }
    Ok(())
}
