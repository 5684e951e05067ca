//! What a workspace does for the web server that it keeps between runs.

use std::{fs, ops::RangeInclusive, path::Path, time::SystemTime};

use super::{Workspace, untracked};
use crate::{change::Change, error::Result, runner::playwright::ServerFiles, threads::blocking};

impl Workspace {
    /// Call this before a run, for which the workspace holds `changes`. Returns whether the run will meet a
    /// server that an earlier run has used. Otherwise nothing is left of that one.
    pub async fn prepare_server(&self, changes: &[Change], may_be_used: bool) -> Result<bool> {
        if may_be_used && self.server.is_running().await {
            return Ok(true);
        }
        self.server.stop().await;
        if !matches!(self.server.files(), ServerFiles::None) {
            self.server.set_files(ServerFiles::None);
            self.reset_to(changes).await?;
        }
        Ok(false)
    }

    /// A git hook may run the tests itself, or stage every file, and must meet nothing of the server.
    pub async fn make_way_for_hooks(&self) -> Result<()> {
        if matches!(self.server.files(), ServerFiles::None) {
            return Ok(());
        }
        let folder = self.root.join(self.git.run(&["rev-parse", "--git-path", "hooks"]).await?);
        let mut hooks = fs::read_dir(folder).into_iter().flatten().flatten();
        if hooks.all(|it| it.path().extension().is_some_and(|ending| ending == "sample")) {
            return Ok(());
        }
        self.server.stop().await;
        let entries = self.server_files().await?;
        self.server.set_files(ServerFiles::None);
        self.copied_files.restore_entries(&self.root, &entries)
    }

    /// Returns the untracked entries that the server's start has written, which a reset must leave alone.
    pub(super) async fn server_files(&self) -> Result<Vec<String>> {
        let start = match self.server.files() {
            ServerFiles::None => return Ok(Vec::new()),
            ServerFiles::Found(entries) => return Ok(entries),
            ServerFiles::WrittenDuring(start) => start,
        };
        let (mut entries, mut modified) = tokio::try_join!(untracked(&self.git), self.modified())?;
        entries.retain(|entry| self.copied_files.kept().all(|it| it != entry));
        let root = self.root.clone();
        let (entries, modified) = blocking(move || {
            for paths in [&mut entries, &mut modified] {
                paths.retain(|path| was_written(&root.join(path), &start));
            }
            (entries, modified)
        })
        .await?;
        // A reset takes back what it has written to a committed file, and it would then serve other code.
        if !modified.is_empty() {
            self.server.forbid().await;
        }
        self.server.set_files(ServerFiles::Found(entries.clone()));
        Ok(entries)
    }
}

/// Whether a file at or below `path` was made or last changed within `time`.
fn was_written(path: &Path, time: &RangeInclusive<SystemTime>) -> bool {
    let entries = ignore::WalkBuilder::new(path).standard_filters(false).build().flatten();
    let mut times =
        entries.filter_map(|it| it.metadata().ok()).flat_map(|it| [it.created(), it.modified()]);
    times.any(|it| it.is_ok_and(|it| time.contains(&it)))
}
