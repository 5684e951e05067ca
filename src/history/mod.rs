//! The commits that led to the code which is repaired: which of them can matter to a test, what they
//! changed, and whether their code is safe to run. `pipeline/history.rs` does the running.

mod change;
mod files;
mod search;
mod suspects;

pub use change::{AppChange, AppSource};
pub use files::is_test_code;
pub use search::{Search, Seen};
pub use suspects::Suspect;

use crate::{error::Result, evidence::Evidence};

/// The search goes back no further.
pub const MAX_COMMITS: usize = 200;

#[derive(Debug, Clone)]
pub struct Commit {
    pub id: String,
    pub parent: String,
    /// The head of the branch that it merged, if it is a merge.
    pub merged: Option<String>,
    pub subject: String,
    pub files: Vec<String>,
}

/// The line of first parents that leads to `base`.
pub struct AppHistory {
    pub source: AppSource,
    pub base: String,
    /// Those that can matter, newest first, each with the files that can. Their numbers count from 1.
    pub commits: Vec<Commit>,
    /// Every commit of the line, newest first.
    line: Vec<String>,
}

/// Why old code is not run.
#[derive(Debug, Clone)]
pub enum Obstacle {
    SwitchedOff,
    /// No server that Fixwright starts and stops serves the app.
    NotServed,
    /// The address of a server that was running already.
    RunningServer(String),
    /// These two come with the path of a file that differs.
    Migration(String),
    LockFile(String),
    /// It comes with sentences that say how.
    NotStarted(String),
    OutOfRuns,
}

impl AppHistory {
    /// `range` is as `git log` takes it, and ends in `base`.
    pub async fn read(source: AppSource, base: &str, range: &str) -> Result<Self> {
        let mut history =
            Self { source, base: base.to_owned(), commits: Vec::new(), line: Vec::new() };
        let mut commits = history.log(&[&format!("--max-count={MAX_COMMITS}"), range]).await?;
        history.line = commits.iter().map(|it| it.id.clone()).collect();
        for commit in &mut commits {
            commit
                .files
                .retain(|it| files::can_matter(it) || history.source.test_files.contains(it));
        }
        commits.retain(|it| !it.parent.is_empty() && !it.files.is_empty());
        Ok(Self { commits, ..history })
    }

    async fn log(&self, arguments: &[&str]) -> Result<Vec<Commit>> {
        let options =
            ["log", "--first-parent", "-m", "--name-only", "-z", "--no-renames", "--no-textconv"];
        let form = ["--no-show-signature", "--no-color", "--format=%x01%H %P%x00%s"];
        let git = self.source.git.clone().with_config("log.showRoot", "false");
        let output = git.run(&[&options[..], &form, arguments, &["--"]].concat()).await?;
        let commit = |record: &str| {
            let mut fields = record.split('\0');
            let mut ids = fields.next()?.split_whitespace().map(str::to_owned);
            let (id, parent, merged) = (ids.next()?, ids.next().unwrap_or_default(), ids.next());
            let subject = fields.next()?.to_owned();
            let files = fields.map(|it| it.trim_start_matches('\n')).filter(|it| !it.is_empty());
            Some(Commit { id, parent, merged, subject, files: files.map(str::to_owned).collect() })
        };
        Ok(output.split('\u{1}').filter_map(commit).collect())
    }

    pub fn commit(&self, number: usize) -> &Commit {
        &self.commits[number - 1]
    }

    /// How many commits have been read.
    pub fn depth(&self) -> usize {
        self.line.len()
    }

    pub fn oldest(&self) -> &str {
        self.line.last().unwrap_or(&self.base)
    }

    /// The number under which the code of `id` is run: that of the oldest commit after it that can
    /// matter. It is `None` for today's code, and for a commit that is not on the line.
    pub fn number_after(&self, id: &str) -> Option<usize> {
        self.number_at_depth(self.line.iter().position(|it| it == id)?)
    }

    /// The same for the code that lies `depth` commits back.
    pub fn number_at_depth(&self, depth: usize) -> Option<usize> {
        let newer = self.line.get(..depth)?;
        Some(self.commits.iter().take_while(|it| newer.contains(&it.id)).count())
            .filter(|&it| it > 0)
    }

    /// Whether the code before commit `number` may have `script`. One that is generated is in no commit.
    pub async fn has_test_before(&self, number: usize, script: &str) -> Result<bool> {
        let has = async |commit: &str| {
            let found =
                self.source.git.ask(&["cat-file", "-e", &format!("{commit}:{script}")]).await?;
            Result::Ok(found.is_some())
        };
        Ok(has(&self.commit(number).parent).await? || !has(&self.base).await?)
    }

    /// Of the commits that `merge` brought in, the one that broke the test, if their diffs leave no doubt.
    pub async fn culprit_in_merge(
        &self,
        merge: &Commit,
        failure: &Evidence,
    ) -> Result<Option<Commit>> {
        let Some(merged) = &merge.merged else { return Ok(None) };
        let branch =
            Self::read(self.source.clone(), merged, &format!("{}..{merged}", merge.parent)).await?;
        let conclusive = branch.suspects(failure).await?.into_iter().find(|it| it.is_conclusive);
        let only = (branch.commits.len() == 1).then_some(1);
        Ok(conclusive.map(|it| it.number).or(only).map(|it| branch.commit(it).clone()))
    }

    /// Says why the code before commit `number` could do harm, or would run with the wrong packages.
    pub async fn hazard(&self, number: usize, installs_packages: bool) -> Result<Option<Obstacle>> {
        let (git, old) = (&self.source.git, &self.commit(number).parent);
        let paths = git.list(&["diff-tree", "-r", "-z", "--name-only", old, &self.base]).await?;
        if let Some(path) = paths.iter().find(|it| files::is_migration(it)) {
            return Ok(Some(Obstacle::Migration(path.clone())));
        }
        for path in paths.into_iter().filter(|it| files::is_lock_file(it)) {
            if installs_packages && files::is_node_lock_file(&path) {
                continue;
            }
            let read = async |commit: &str| {
                git.ask(&["cat-file", "blob", &format!("{commit}:{path}")]).await
            };
            let both = read(old).await?.zip(read(&self.base).await?);
            if !both.is_some_and(|(old, new)| files::locks_same_packages(&old, &new)) {
                return Ok(Some(Obstacle::LockFile(path)));
            }
        }
        Ok(None)
    }
}
