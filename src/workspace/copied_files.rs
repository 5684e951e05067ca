//! The untracked files that a script needs, such as `.env` and saved logins. They are copied and
//! never linked, so that nothing writes through, and they are put back after each run.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, Permissions},
    path::Path,
};

use super::StateDir;
use crate::{
    error::{Error, IoContext, Result},
    files,
    git::Repository,
};

/// What counts as small, for one ignored file or folder.
const SMALL: Size = Size { bytes: 5 << 20, entries: 1000 };
/// How much of the small ones is copied in all, and how much is kept in memory to be put back.
const ALL_SMALL: Size = Size { bytes: 100 << 20, entries: 20_000 };
const ANY: Size = Size { bytes: u64::MAX, entries: 10_000_000 };

#[derive(Clone, Copy)]
struct Size {
    bytes: u64,
    entries: usize,
}

impl Size {
    fn spend(&mut self, other: Self) -> Option<()> {
        *self = Self {
            bytes: self.bytes.checked_sub(other.bytes)?,
            entries: self.entries.checked_sub(other.entries)?,
        };
        Some(())
    }
}

#[derive(Default)]
struct Listing {
    folders: Vec<String>,
    files: Vec<String>,
    bytes: u64,
    /// Links to folders, dependencies and repositories are not gone into.
    is_partial: bool,
}

impl Listing {
    /// `None` when `entry` is larger than `limit`.
    fn of(root: &Path, entry: &str, limit: Size) -> Option<Self> {
        let mut listing = Self::default();
        let mut waiting = vec![entry.trim_end_matches('/').to_owned()];
        while let Some(path) = waiting.pop() {
            let full = root.join(&path);
            let name = path.rsplit('/').next().unwrap_or("");
            let is_foreign = ["node_modules", ".git", StateDir::NAME].contains(&name);
            match fs::metadata(&full) {
                Ok(metadata) if metadata.is_file() && !is_foreign => {
                    listing.bytes += metadata.len();
                    listing.files.push(path);
                }
                Ok(metadata)
                    if metadata.is_dir()
                        && !is_foreign
                        && (path == entry || !full.is_symlink()) =>
                {
                    let names =
                        fs::read_dir(&full).into_iter().flatten().flatten().take(limit.entries + 1);
                    waiting.extend(
                        names.map(|it| format!("{path}/{}", it.file_name().to_string_lossy())),
                    );
                    listing.folders.push(path);
                }
                _ => listing.is_partial = true,
            }
            if listing.bytes > limit.bytes || listing.size().entries > limit.entries {
                return None;
            }
        }
        Some(listing)
    }

    fn size(&self) -> Size {
        Size { bytes: self.bytes, entries: self.files.len() + self.folders.len() }
    }

    /// Leaves alone what the workspace has already, and never writes through a link.
    fn copy(&self, from: &Path, to: &Path) -> Result<()> {
        let is_free = |path: &&String| {
            let target = to.join(path);
            !target.exists() && !target.ancestors().take_while(|it| *it != to).any(Path::is_symlink)
        };
        for folder in self.folders.iter().filter(is_free) {
            fs::create_dir_all(to.join(folder)).doing("create", &to.join(folder))?;
        }
        for file in self.files.iter().filter(is_free) {
            let target = to.join(file);
            fs::create_dir_all(target.parent().unwrap_or(to)).doing("create", &target)?;
            match fs::copy(from.join(file), &target) {
                // What we may not read, or what has just gone, the script cannot read at home either.
                Err(_) if fs::File::open(from.join(file)).is_err() => {}
                copied => drop(copied.doing("write", &target)?),
            }
        }
        Ok(())
    }
}

/// Copies the small ones of `ignored`, and all of `asked`. Returns those that were too large.
pub fn copy_in(
    home: &Repository,
    root: &Path,
    ignored: &[String],
    asked: &[String],
) -> Result<Vec<String>> {
    let mut copied = Vec::new();
    for (index, path) in asked.iter().enumerate() {
        let inside = match Path::new(path).is_absolute() {
            true => files::relative_to(&home.root, Path::new(path)),
            false => files::join_inside(&home.work_dir, path),
        };
        let entry = inside.filter(|it| !it.is_empty() && home.root.join(it).exists()).ok_or_else(|| {
            let problem = format!(
                "is {path:?}, which is not a file or folder inside the repository. Give its path \
                 relative to `workDir`."
            );
            Error::config(&format!("workspace.copy[{index}]"), problem)
        })?;
        Listing::of(&home.root, &entry, ANY).unwrap_or_default().copy(&home.root, root)?;
        copied.push(entry);
    }
    // Single files come first, so that `.env` is never crowded out.
    let (folders, single): (Vec<_>, Vec<_>) = ignored.iter().partition(|it| it.ends_with('/'));
    let mut left = ALL_SMALL;
    let mut too_large = Vec::new();
    for entry in single.into_iter().chain(folders).map(|it| it.trim_end_matches('/')) {
        match Listing::of(&home.root, entry, SMALL).filter(|it| left.spend(it.size()).is_some()) {
            Some(listing) => listing.copy(&home.root, root)?,
            None if copied.iter().any(|it| it == entry) => {}
            None => too_large.push(entry.to_owned()),
        }
    }
    Ok(too_large)
}

/// How the settled workspace differs from its commit.
#[derive(Default)]
pub struct CopiedFiles {
    /// Entries that are too large to put back, or that hold links. They are left as runs leave them.
    kept: BTreeSet<String>,
    folders: Vec<String>,
    /// `None` for a tracked file that the set-up deleted.
    files: BTreeMap<String, Option<(Vec<u8>, Permissions)>>,
}

fn read(root: &Path, path: &str) -> Option<(Vec<u8>, Permissions)> {
    let full = root.join(path);
    Some((files::read_bounded(&full, u64::MAX).ok()?, fs::metadata(&full).ok()?.permissions()))
}

impl CopiedFiles {
    pub fn record(root: &Path, untracked: &[String], modified: &[String]) -> Self {
        let read = |path: &String| (path.clone(), read(root, path));
        let mut copied_files =
            Self { files: modified.iter().map(read).collect(), ..Self::default() };
        let mut left = ALL_SMALL;
        for entry in untracked {
            let listing = Listing::of(root, entry, SMALL)
                .filter(|it| !it.is_partial && !root.join(entry).is_symlink());
            match listing.filter(|it| left.spend(it.size()).is_some()) {
                Some(listing) => {
                    copied_files.files.extend(listing.files.iter().map(read));
                    copied_files.folders.extend(listing.folders);
                }
                None => drop(copied_files.kept.insert(entry.clone())),
            }
        }
        copied_files
    }

    pub fn kept(&self) -> impl Iterator<Item = &String> {
        self.kept.iter()
    }

    pub fn has(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    pub fn has_as_is(&self, path: &str, content: Option<&[u8]>) -> bool {
        self.files
            .get(path)
            .is_some_and(|it| it.as_ref().map(|(bytes, _)| bytes.as_slice()) == content)
    }

    /// `untracked` is what the workspace holds now beyond its commit. Those that are `spared` stay as they are.
    pub fn restore(&self, root: &Path, untracked: &[String], spared: &[String]) -> Result<()> {
        // A development server would restart for an `.env` that is written anew.
        let intact = untracked.iter().filter(|entry| {
            self.files
                .get(*entry)
                .is_some_and(|it| *it == read(root, entry) && !root.join(entry).is_symlink())
        });
        let spared: Vec<_> = spared.iter().chain(intact).collect();
        let is_spared = |path: &String| spared.iter().any(|it| Path::new(path).starts_with(it));
        self.restore_where(root, untracked, |path| !is_spared(path))
    }

    /// Puts back only these untracked entries.
    pub fn restore_entries(&self, root: &Path, entries: &[String]) -> Result<()> {
        self.restore_where(root, entries, |path| {
            entries.iter().any(|it| Path::new(path).starts_with(it))
        })
    }

    fn restore_where(
        &self,
        root: &Path,
        untracked: &[String],
        is_meant: impl Fn(&String) -> bool,
    ) -> Result<()> {
        for entry in untracked.iter().filter(|it| !self.kept.contains(*it) && is_meant(it)) {
            files::remove(&root.join(entry))?;
        }
        for folder in self.folders.iter().filter(|it| is_meant(it)) {
            fs::create_dir_all(root.join(folder)).doing("create", &root.join(folder))?;
        }
        for (path, file) in self.files.iter().filter(|it| is_meant(it.0)) {
            let path = root.join(path);
            files::remove(&path)?;
            if let Some((content, permissions)) = file {
                fs::write(&path, content).doing("write", &path)?;
                fs::set_permissions(&path, permissions.clone()).doing("write", &path)?;
            }
        }
        Ok(())
    }
}
