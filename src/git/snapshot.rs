//! Commits that no ref points at, made with an index of their own: of the working files, and of those
//! with some changes taken back.

use std::{fs, path::Path};

use super::{FALLBACK_AUTHOR, Git, Repository, base::WITHOUT_PACKAGES};
use crate::{
    change::Change,
    error::{IoContext, Result},
};

/// A file that differs between two commits.
#[derive(Clone)]
pub struct FileChange {
    pub path: String,
    pub moved_from: Option<String>,
    pub before: Option<Blob>,
    pub after: Option<Blob>,
}

#[derive(Clone)]
pub struct Blob {
    mode: String,
    id: String,
}

impl FileChange {
    /// A move as the removal of one file and the addition of another.
    pub fn without_move(self) -> Vec<Self> {
        let Some(from) = self.moved_from else { return vec![self] };
        vec![
            Self { path: from, moved_from: None, before: self.before, after: None },
            Self { path: self.path, moved_from: None, before: None, after: self.after },
        ]
    }
}

impl Repository {
    pub async fn snapshot(&self) -> Result<String> {
        let (folder, git) = self.with_own_index()?;
        let own = self.root.join(self.git.run(&["rev-parse", "--git-path", "index"]).await?);
        if own.exists() {
            copy_with_time(&own, &folder.path().join("index")).doing("copy", &own)?;
        }
        git.run(&[&["add", "--all"], &WITHOUT_PACKAGES[..]].concat()).await?;
        commit_index(&git, self.head().await?.as_deref()).await
    }

    /// A commit on top of `parent` with the files of `commit`, in which `undone` are as they were before.
    pub async fn commit_without(
        &self,
        commit: &str,
        undone: &[FileChange],
        parent: &str,
    ) -> Result<String> {
        let (_folder, git) = self.with_own_index()?;
        git.run(&["read-tree", commit]).await?;
        for FileChange { path, before, .. } in undone {
            match before {
                Some(Blob { mode, id }) => {
                    git.run(&["update-index", "--add", "--cacheinfo", mode, id, path]).await?
                }
                None => git.run(&["update-index", "--force-remove", "--", path]).await?,
            };
        }
        commit_index(&git, Some(parent)).await
    }

    /// The index lasts as long as the folder.
    fn with_own_index(&self) -> Result<(tempfile::TempDir, Git)> {
        let folder = tempfile::tempdir().doing("create a folder in", &std::env::temp_dir())?;
        let index = folder.path().join("index");
        let mut git =
            self.git.without_hooks().with_variable("GIT_INDEX_FILE", &index.to_string_lossy());
        for role in ["AUTHOR", "COMMITTER"] {
            git = git.with_variable(&format!("GIT_{role}_NAME"), FALLBACK_AUTHOR.0);
            git = git.with_variable(&format!("GIT_{role}_EMAIL"), FALLBACK_AUTHOR.1);
        }
        Ok((folder, git))
    }

    pub async fn file_changes(&self, from: &str, to: &str) -> Result<Vec<FileChange>> {
        let mut fields =
            self.git.list(&["diff-tree", "-r", "-z", "-M", from, to]).await?.into_iter();
        let mut changes = Vec::new();
        while let Some((record, first)) = fields.next().zip(fields.next()) {
            let parts: Vec<_> = record.trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old_id, new_id, status] = parts[..] else { continue };
            // Links and submodules have other modes, and a file that is absent has none.
            let blob = |mode: &str, id: &str| {
                mode.starts_with("100").then(|| Blob { mode: mode.into(), id: id.into() })
            };
            let (path, moved_from) = match status.starts_with('R') {
                true => (fields.next().unwrap_or_default(), Some(first)),
                false => (first, None),
            };
            changes.push(FileChange {
                path,
                moved_from,
                before: blob(old_mode, old_id),
                after: blob(new_mode, new_id),
            });
        }
        Ok(changes)
    }

    pub async fn read_change(&self, file: &FileChange) -> Result<Change> {
        let read = async |blob: &Option<Blob>| match blob {
            Some(blob) => self.git.bytes(&["cat-file", "blob", &blob.id]).await.map(Some),
            None => Ok(None),
        };
        Ok(Change {
            path: file.path.clone(),
            before: read(&file.before).await?,
            after: read(&file.after).await?,
        })
    }
}

async fn commit_index(git: &Git, parent: Option<&str>) -> Result<String> {
    let tree = git.run(&["write-tree"]).await?;
    let mut commit = vec!["commit-tree", "--no-gpg-sign", "-m", "The working files", &tree];
    commit.extend(parent.iter().flat_map(|it| ["-p", it]));
    git.run(&commit).await
}

/// git trusts an index by its age.
fn copy_with_time(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::copy(from, to)?;
    fs::File::options().write(true).open(to)?.set_modified(fs::metadata(from)?.modified()?)
}
