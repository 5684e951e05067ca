//! What really changed on disk, whichever tool did it. It needs no git.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use crate::{
    change::Change,
    error::{IoContext, Result},
    files,
};

const LARGEST_FILE: u64 = 16 << 20;
/// A survey keeps this much in all, smallest files first, since those are the source.
const ROOM: u64 = 256 << 20;

/// `None` for a file that does not exist.
type Content = Option<Vec<u8>>;
type Stamp = (Option<SystemTime>, u64);

#[derive(Default)]
pub struct Journal {
    /// What each file held before the agent could touch it.
    originals: BTreeMap<PathBuf, Content>,
    survey: Option<Survey>,
}

struct Survey {
    root: PathBuf,
    stamps: BTreeMap<PathBuf, Stamp>,
}

/// The files of a project, without what is ignored or installed. Links are not followed.
pub fn project_files(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let walk = ignore::WalkBuilder::new(root)
        .hidden(false)
        .git_global(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| !matches!(entry.file_name().to_str(), Some(".git" | "node_modules")))
        .build();
    walk.flatten()
        .filter(|entry| entry.file_type().is_some_and(|it| it.is_file()))
        .map(|entry| entry.into_path())
}

fn stamps(root: &Path) -> BTreeMap<PathBuf, Stamp> {
    let stamp =
        |path: PathBuf| fs::metadata(&path).ok().map(|it| (path, (it.modified().ok(), it.len())));
    project_files(root).filter_map(stamp).collect()
}

impl Journal {
    /// Before a tool writes to `path`.
    pub fn note(&mut self, path: &Path) -> std::io::Result<()> {
        if !self.originals.contains_key(path) {
            let is_new =
                |it: &Survey| !it.stamps.contains_key(path) && stamps(&it.root).contains_key(path);
            let existed = path.exists() && !self.survey.as_ref().is_some_and(is_new);
            let original = existed.then(|| files::read_bounded(path, LARGEST_FILE)).transpose()?;
            self.originals.insert(path.to_owned(), original);
        }
        Ok(())
    }

    /// Before a tool that may write anywhere. It is costly, so it waits until there is one.
    pub fn survey(&mut self, root: &Path) {
        if self.survey.is_some() {
            return;
        }
        let stamps = stamps(root);
        let mut by_size: Vec<_> = stamps.iter().map(|(path, (_, size))| (*size, path)).collect();
        by_size.sort();
        let mut used = 0;
        for (size, path) in by_size {
            used += size;
            if used <= ROOM {
                // A file that cannot be read is left out, and so is never put back.
                let _ = self.note(path);
            }
        }
        self.survey = Some(Survey { root: root.to_owned(), stamps });
    }

    /// Each changed file by its full path, before and after.
    fn changed(&self) -> Vec<(PathBuf, Content, Content)> {
        let surveyed = self.survey.iter().flat_map(|it| {
            stamps(&it.root).into_keys().filter(|path| !it.stamps.contains_key(path))
        });
        let created: Vec<_> = surveyed.filter(|path| !self.originals.contains_key(path)).collect();
        let known = self.originals.iter().chain(created.iter().map(|path| (path, &None)));
        let compared = known.filter_map(|(path, before)| {
            let after =
                path.is_file().then(|| files::read_bounded(path, LARGEST_FILE).unwrap_or_default());
            (*before != after).then(|| (path.clone(), before.clone(), after))
        });
        compared.collect()
    }

    /// With paths relative to `root`, or absolute when they are outside it.
    pub fn changes(&self, root: &Path) -> Vec<Change> {
        let name = |path: &Path| {
            files::relative_to(root, path).unwrap_or_else(|| path.to_string_lossy().into_owned())
        };
        self.changed()
            .into_iter()
            .map(|(path, before, after)| Change { path: name(&path), before, after })
            .collect()
    }

    /// Puts back the changed files that `wanted` picks, and returns them.
    pub fn restore(&self, wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
        let mut restored = Vec::new();
        for (path, before, _) in self.changed().into_iter().filter(|(path, ..)| wanted(path)) {
            match before {
                Some(content) => files::write_in_place(&path, &content).doing("restore", &path)?,
                None => files::remove(&path)?,
            }
            restored.push(path);
        }
        Ok(restored)
    }
}
