//! What the agent really changed on disk, with whichever tool. It needs no git.
//!
//! Only what happens during a tool call is put down to the agent, since the user may be at work in
//! the same folder.

use std::{
    collections::{BTreeMap, HashSet},
    fs::{self, Permissions},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use crate::{
    change::Change,
    error::{IoContext, Result},
    files,
};

const LARGEST_FILE: u64 = 16 << 20;
/// How much is copied ahead of a command, smallest files first, since those are the source.
const ROOM: u64 = 256 << 20;

type Stamp = (Option<SystemTime>, u64);

#[derive(Clone)]
struct Saved {
    bytes: Vec<u8>,
    permissions: Permissions,
}

#[derive(Default)]
pub struct Journal {
    /// What each touched file held before. `None` if it did not exist.
    originals: BTreeMap<PathBuf, Option<Saved>>,
    /// The project's files before the latest command.
    copies: BTreeMap<PathBuf, (Stamp, Saved)>,
    /// Ignored ones too: a file does not become new when a command changes `.gitignore`.
    existing: Option<HashSet<PathBuf>>,
}

/// The files of a project, without what is ignored or installed. Links are not followed.
pub fn project_files(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    walk(root, true)
}

fn walk(root: &Path, skip_ignored: bool) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = ignore::WalkBuilder::new(root)
        .standard_filters(skip_ignored)
        .hidden(false)
        .git_global(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| !matches!(entry.file_name().to_str(), Some(".git" | "node_modules")))
        .build();
    let files = entries.flatten().filter(|entry| entry.file_type().is_some_and(|it| it.is_file()));
    files.map(|entry| entry.into_path())
}

fn stamp(path: &Path) -> Option<Stamp> {
    fs::metadata(path).ok().map(|it| (it.modified().ok(), it.len()))
}

fn save(path: &Path) -> io::Result<Saved> {
    let bytes = files::read_bounded(path, LARGEST_FILE)?;
    Ok(Saved { bytes, permissions: fs::metadata(path)?.permissions() })
}

impl Journal {
    /// Before a file tool writes to `path`.
    pub fn note(&mut self, path: &Path) -> io::Result<()> {
        if !self.originals.contains_key(path) {
            self.originals.insert(path.to_owned(), path.exists().then(|| save(path)).transpose()?);
        }
        Ok(())
    }

    /// Before a tool that may write anywhere below `root`.
    pub fn before_command(&mut self, root: &Path) {
        self.existing = Some(walk(root, false).collect());
        let mut stamped: Vec<_> =
            project_files(root).filter_map(|it| Some((stamp(&it)?, it))).collect();
        stamped.sort_by_key(|((_, size), _)| *size);
        let (mut earlier, mut used) = (std::mem::take(&mut self.copies), 0);
        for (stamp, path) in stamped {
            used += stamp.1;
            let kept = earlier.remove(&path).filter(|(it, _)| *it == stamp);
            let copy = kept.or_else(|| Some((stamp, (used <= ROOM).then(|| save(&path).ok())??)));
            self.copies.extend(copy.map(|copy| (path, copy)));
        }
    }

    /// After it, also when it was cut short. It does nothing when no command is open.
    pub fn after_command(&mut self, root: &Path) {
        let Some(existing) = self.existing.take() else { return };
        let altered = self.copies.iter().filter(|(path, (was, _))| stamp(path) != Some(*was));
        let altered = altered.map(|(path, (_, saved))| (path.clone(), Some(saved.clone())));
        let created = project_files(root).filter(|it| !existing.contains(it)).map(|it| (it, None));
        for (path, original) in altered.chain(created) {
            self.originals.entry(path).or_insert(original);
        }
    }

    /// Each touched file that differs from its original, with what it holds now.
    fn changed(&self) -> impl Iterator<Item = (&PathBuf, Option<&Saved>, Option<Vec<u8>>)> {
        self.originals.iter().filter_map(|(path, before)| {
            let after =
                path.is_file().then(|| files::read_bounded(path, LARGEST_FILE).unwrap_or_default());
            (before.as_ref().map(|it| &it.bytes) != after.as_ref()).then_some((
                path,
                before.as_ref(),
                after,
            ))
        })
    }

    /// With paths relative to `root`, or absolute when they are outside it.
    pub fn changes(&self, root: &Path) -> Vec<Change> {
        let changes = self.changed().map(|(path, before, after)| Change {
            path: files::relative_to(root, path)
                .unwrap_or_else(|| path.to_string_lossy().into_owned()),
            before: before.map(|it| it.bytes.clone()),
            after,
        });
        changes.collect()
    }

    /// Puts back the changed files that `wanted` picks, and returns them.
    pub fn restore(&self, wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
        let mut restored = Vec::new();
        for (path, before, _) in self.changed().filter(|(path, ..)| wanted(path)) {
            match before {
                Some(Saved { bytes, permissions }) => files::write_in_place(path, bytes)
                    .and_then(|()| fs::set_permissions(path, permissions.clone()))
                    .doing("restore", path)?,
                None => files::remove(path)?,
            }
            restored.push(path.clone());
        }
        Ok(restored)
    }
}
