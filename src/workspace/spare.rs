//! Checking out a large repository takes longer than a repair, so its worktree is kept for the next.

use std::{
    fs,
    path::{MAIN_SEPARATOR, Path},
};

use super::{Workspace, scratch::forget_worktrees};
use crate::{error::Result, files, threads::blocking};

/// With fewer files, a new worktree is about as quick, and nothing need be left behind.
const MANY_FILES: usize = 2000;

impl Workspace {
    /// A worktree keeps the patterns that it was made with, while the user's may change.
    async fn is_sparse(&self) -> Result<bool> {
        let setting = self
            .repository
            .git
            .uncancellable()
            .ask(&["config", "--bool", "core.sparseCheckout"])
            .await?;
        Ok(setting.is_some_and(|it| it == "true"))
    }

    /// Says whether the workspace now holds the base, in a worktree that was kept.
    pub(super) async fn take_spare(&mut self) -> Result<bool> {
        let tree = self.scratch.path.join("tree");
        for spare in
            fs::read_dir(self.state.spares()).into_iter().flatten().flatten().map(|it| it.path())
        {
            // Of two that want the same one, one fails here.
            if fs::rename(&spare, &tree).is_err() {
                continue;
            }
            let is_usable = !self.is_sparse().await? && self.is_worktree_of_home() && {
                let _turn = self.state.lock_git(&self.git.launcher).await?;
                note_move(&self.root).is_some()
            };
            if is_usable && self.check_out().await.is_ok() {
                return Ok(true);
            }
            let doomed = tree.clone();
            blocking(move || files::remove(&doomed)).await??;
            for folder in [&spare, &tree] {
                forget_worktrees(&self.repository, &self.state, folder).await?;
            }
        }
        Ok(false)
    }

    /// A checkout that was copied has the spares of the original, which must stay that one's.
    fn is_worktree_of_home(&self) -> bool {
        let common = |root| {
            git2::Repository::open(root)
                .ok()
                .and_then(|it| dunce::canonicalize(it.commondir()).ok())
        };
        match common(&self.repository.root) {
            Some(own) => common(&self.root) == Some(own),
            None => fs::read_to_string(self.root.join(".git")).is_ok_and(|it| {
                it.replace('\\', "/")
                    .contains(&self.repository.root.to_string_lossy().replace('\\', "/"))
            }),
        }
    }

    /// Says whether it was kept. What was copied or linked into it is taken out first.
    pub(super) async fn keep_as_spare(&self) -> Result<bool> {
        if self.tracked.len() < MANY_FILES || self.is_sparse().await? {
            return Ok(false);
        }
        let git = self.git.uncancellable();
        for entry in super::untracked(&git).await? {
            files::remove(&self.root.join(entry))?;
        }
        let spare = self.state.spares().join(self.scratch.path.file_name().unwrap_or_default());
        let root = spare.join(self.root.file_name().unwrap_or_default());
        let _turn = self.state.lock_git(&git.launcher).await?;
        let is_moved = fs::create_dir_all(self.state.spares())
            .and_then(|()| fs::rename(self.scratch.path.join("tree"), &spare))
            .is_ok();
        Ok(is_moved && note_move(&root).is_some())
    }
}

/// Tells git that a worktree is now at `root`. `git worktree repair` would also rewrite the user's
/// other worktrees, which in a copied checkout are the original's.
fn note_move(root: &Path) -> Option<()> {
    let link = root.join(".git");
    let entry = root.join(fs::read_to_string(&link).ok()?.strip_prefix("gitdir:")?.trim());
    let line = dunce::canonicalize(link).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/") + "\n";
    fs::write(entry.join("gitdir"), line).ok()
}
