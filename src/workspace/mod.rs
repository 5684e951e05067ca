//! A git worktree in which a script runs as it does at home, so that the user's checkout is never
//! touched.

mod copied_files;
mod dependencies;
mod scratch;
mod spare;
mod state;
mod web_server;

use std::{
    fs,
    path::{Path, PathBuf},
};

use copied_files::CopiedFiles;
pub use scratch::Scratch;
pub use state::StateDir;

use crate::{
    change::Change,
    config,
    error::{IoContext, Result},
    files,
    git::{Git, Repository},
    runner::playwright::KeptServer,
    text::regex,
    threads::blocking,
};

pub struct Workspace {
    /// Canonical.
    pub root: PathBuf,
    /// Holds the worktree, and beside it the traces of its runs.
    pub scratch: Scratch,
    pub git: Git,
    pub base: String,
    /// The files of the base commit, sorted.
    pub tracked: Vec<String>,
    pub repository: Repository,
    pub state: StateDir,
    pub server: KeptServer,
    copied_files: CopiedFiles,
    was_spare: bool,
}

impl Workspace {
    /// Reserves a place. Once this returns, `remove` must be called.
    pub fn reserve(repository: &Repository, state: &StateDir, base: &str) -> Result<Self> {
        let scratch = Scratch::new(state, &repository.git.launcher)?;
        // A script may look at the name of the folder that it runs in.
        let root = scratch
            .path
            .join("tree")
            .join(repository.root.file_name().unwrap_or("repository".as_ref()));
        Ok(Self {
            git: repository.git.in_worktree(&root),
            root,
            scratch,
            base: base.to_owned(),
            tracked: Vec::new(),
            repository: repository.clone(),
            state: state.clone(),
            server: KeptServer::default(),
            copied_files: CopiedFiles::default(),
            was_spare: false,
        })
    }

    /// Checks the base out, and brings in what git does not track: `node_modules`, small ignored
    /// files, and `copy`. Returns the ignored paths that were too large to bring.
    pub async fn fill(&mut self, settings: &config::Workspace) -> Result<Vec<String>> {
        let home = self.repository.clone();
        let check_out = async {
            self.was_spare = self.take_spare().await?;
            if !self.was_spare {
                let add = [
                    "worktree",
                    "add",
                    "--quiet",
                    "--detach",
                    "--no-checkout",
                    &self.root.to_string_lossy(),
                    &self.base,
                ]
                .map(str::to_owned);
                let turn = self.state.lock_git(&self.git.launcher).await?;
                home.git.without_hooks().run(&add.each_ref().map(String::as_str)).await?;
                drop(turn);
                self.git
                    .without_hooks()
                    .run(&["reset", "--quiet", "--hard", "--no-recurse-submodules"])
                    .await?;
            }
            self.git.list(&["ls-files", "-z"]).await
        };
        let ignored =
            ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let (tracked, ignored) = tokio::join!(check_out, home.git.list(&ignored));
        let ignored = ignored?;
        self.tracked = tracked?;
        let submodules = self.submodules().await?;
        let (root, tracked, copy) =
            (self.root.clone(), self.tracked.clone(), settings.copy.clone());
        // An installer would write through the links, into the user's own packages.
        let links = !installs_packages(settings);
        blocking(move || {
            if links {
                dependencies::link(&home, &root, &tracked)?;
            }
            copied_files::copy_in(&home, &root, &[ignored, submodules].concat(), &copy)
        })
        .await?
    }

    /// A new worktree has only an empty folder for a submodule.
    async fn submodules(&self) -> Result<Vec<String>> {
        if !self.tracked.iter().any(|path| path == ".gitmodules") {
            return Ok(Vec::new());
        }
        let entries = self.git.list(&["ls-files", "-z", "--stage"]).await?;
        let links = entries.iter().filter(|entry| entry.starts_with("160000"));
        Ok(links.filter_map(|entry| Some(entry.split_once('\t')?.1.to_owned())).collect())
    }

    /// Takes the workspace as it is now for the state that every run starts from.
    pub async fn settle(&mut self) -> Result<()> {
        let (untracked, modified) = tokio::try_join!(untracked(&self.git), self.modified())?;
        let root = self.root.clone();
        self.copied_files =
            blocking(move || CopiedFiles::record(&root, &untracked, &modified)).await?;
        Ok(())
    }

    async fn modified(&self) -> Result<Vec<String>> {
        self.differing(&[&self.base]).await
    }

    /// The paths that differ between two commits, or between one and the disk.
    async fn differing(&self, commits: &[&str]) -> Result<Vec<String>> {
        let options = [
            "--name-only",
            "-z",
            "--no-renames",
            "--no-ext-diff",
            "--no-relative",
            "--ignore-submodules",
        ];
        let mut paths =
            self.git.list(&[&["diff"], &options[..], commits, &["--"]].concat()).await?;
        paths.sort();
        Ok(paths)
    }

    /// A file of `commit`, as a checkout would write it.
    async fn content(&self, commit: &str, path: &str) -> Result<Option<Vec<u8>>> {
        let name = format!("{commit}:{path}");
        match self.git.ask(&["cat-file", "-e", &name]).await? {
            Some(_) => self.git.bytes(&["cat-file", "--filters", &name]).await.map(Some),
            None => Ok(None),
        }
    }

    /// What leads from one commit to another.
    pub async fn changes_between(&self, from: &str, to: &str) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for path in self.differing(&[from, to]).await? {
            let (before, after) =
                (self.content(from, &path).await?, self.content(to, &path).await?);
            changes.push(Change { path, before, after });
        }
        Ok(changes)
    }

    /// What differs from the settled state and could be committed, read from the disk.
    pub async fn changes(&self) -> Result<Vec<Change>> {
        let (mut paths, spared) = (self.modified().await?, self.server_files().await?);
        let kept =
            self.copied_files.kept().chain(&spared).map(|path| format!(":(exclude,literal){path}"));
        let kept: Vec<_> = kept.collect();
        let mut added = vec!["ls-files", "-z", "--others", "--exclude-standard", "--"];
        added.extend(kept.iter().map(String::as_str));
        paths.extend(self.git.list(&added).await?);
        self.changes_in(paths).await
    }

    /// The same, where only `paths` can differ.
    pub async fn changes_in(&self, mut paths: Vec<String>) -> Result<Vec<Change>> {
        paths.sort();
        paths.dedup();
        let mut changes = Vec::new();
        for path in paths {
            let after = self.read(&path);
            if self.copied_files.has_as_is(&path, after.as_deref()) {
                continue;
            }
            let before = self.content(&self.base, &path).await?;
            changes.push(Change { path, before, after });
        }
        Ok(changes)
    }

    /// Whether the file holds something that the set-up or a copy put there, and a commit must not.
    pub fn is_copied_file(&self, path: &str) -> bool {
        self.copied_files.has(path)
    }

    /// Leaves untracked files alone.
    async fn check_out(&self) -> Result<()> {
        // A script may even have switched to a branch. Detaching leaves that branch alone.
        let check_out = [
            "checkout",
            "--quiet",
            "--force",
            "--detach",
            "--no-recurse-submodules",
            &self.base,
            "--",
        ];
        self.git.without_hooks().run(&check_out).await.map(drop)
    }

    /// Undoes whatever was written since `settle`, but for the files of a web server that is kept, and then
    /// applies `changes`.
    pub async fn reset_to(&self, changes: &[Change]) -> Result<()> {
        let reset = Box::pin(self.try_reset_to(changes)).await;
        // On Windows, a file that the server has open cannot be removed.
        if reset.is_err() && self.server.is_running().await {
            self.server.forbid().await;
            return Box::pin(self.try_reset_to(changes)).await;
        }
        reset
    }

    async fn try_reset_to(&self, changes: &[Change]) -> Result<()> {
        let spared = self.server_files().await?;
        // Each looks at every file, so they run side by side.
        let (checked_out, others) = tokio::join!(self.check_out(), untracked(&self.git));
        let mut others = checked_out.and(others)?;
        // The list is from before the checkout, and a run may have taken files out of the index.
        let is_tracked = |entry: &String| {
            let folder = format!("{entry}/");
            self.tracked.binary_search(entry).is_ok()
                || self
                    .tracked
                    .get(self.tracked.partition_point(|it| *it < folder))
                    .is_some_and(|it| it.starts_with(&folder))
        };
        if others.iter().any(is_tracked) {
            others = untracked(&self.git).await?;
        }
        self.copied_files.restore(&self.root, &others, &spared)?;
        changes.iter().try_for_each(|change| self.write(&change.path, change.after.as_deref()))
    }

    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        read_entry(&self.root.join(path))
    }

    /// Writes a file, or with `None` deletes it.
    pub fn write(&self, path: &str, content: Option<&[u8]>) -> Result<()> {
        let path = self.root.join(path);
        let Some(content) = content else { return files::remove(&path) };
        if path.is_symlink() {
            files::remove(&path)?;
        }
        files::write_in_place(&path, content).doing("write", &path)
    }

    /// Also after a stop, and whatever state the worktree is in. `may_keep` allows a new spare.
    pub async fn remove(self, may_keep: bool) -> Result<()> {
        self.server.stop().await;
        let is_kept = (may_keep || self.was_spare) && self.keep_as_spare().await.unwrap_or(false);
        let removed = self.scratch.remove().await;
        if !is_kept {
            scratch::forget_worktrees(&self.repository, &self.state, &self.scratch.path).await?;
        }
        removed
    }
}

pub fn installs_packages(settings: &config::Workspace) -> bool {
    let installs =
        regex!(r"\b(npm|pnpm|yarn|bun)( +-\S+)* +(install|i|ci|add)\b|\byarn( +-\S+)* *($|[&;])");
    settings.setup.as_ref().is_some_and(|it| installs.is_match(it))
}

/// Says why a workspace would have no packages in `folder`, which is relative to the root, if it
/// would not. A Plug'n'Play map that is committed comes with its packages.
pub async fn lack_of_packages(
    home: &Repository,
    folder: &str,
    settings: &config::Workspace,
) -> Result<Option<&'static str>> {
    let mut maps = files::upward(folder).filter_map(|it| files::join_inside(it, ".pnp.cjs"));
    let map = maps.find(|it| home.root.join(it).is_file());
    let Some(map) = map.filter(|_| settings.setup.is_none()) else { return Ok(None) };
    let committed = home.git.list(&["--literal-pathspecs", "ls-files", "-z", "--", &map]).await?;
    Ok(committed.is_empty().then_some(
        "Yarn Plug'n'Play ties the packages to this folder, and a repair is made in another. Set \
         `workspace.setup` to 'yarn install --immutable', which installs them there from Yarn's cache.",
    ))
}

/// Ignored ones too, and a wholly untracked folder as one entry.
async fn untracked(git: &Git) -> Result<Vec<String>> {
    let entries = git.list(&["ls-files", "-z", "--others", "--directory"]).await?;
    Ok(entries.iter().map(|entry| entry.trim_end_matches('/').to_owned()).collect())
}

/// A file's content, or a link's target, as git would store it.
fn read_entry(path: &Path) -> Option<Vec<u8>> {
    match fs::read_link(path) {
        Ok(target) => Some(target.into_os_string().into_encoded_bytes()),
        Err(_) => files::read_bounded(path, u64::MAX).ok(),
    }
}
