//! The app's change between an old commit and the code that is repaired.

use super::files::{is_test_code, may_be_app_source};
use crate::{
    app_diff::{AppDiff, ChangedFile, Form, OldSource, Refusal, Wording},
    error::Result,
    git::Git,
    threads::blocking,
};

/// A longer line is minified code or data.
const LONGEST_LINE: usize = 2000;

/// The repository's files, without those of the tests.
#[derive(Clone)]
pub struct AppSource {
    pub git: Git,
    /// The test and all that it imports.
    pub test_files: Vec<String>,
}

pub struct AppChange {
    pub diff: AppDiff,
    source: AppSource,
    since: String,
    /// Whether the break is known to be part of it.
    holds_break: bool,
}

impl AppSource {
    fn may_have(&self, path: &str) -> bool {
        may_be_app_source(path) && !self.test_files.iter().any(|it| it == path)
    }

    /// `only` limits them to some paths, unless it is empty. Large and binary files are left out.
    pub async fn changed_files(
        &self,
        from: &str,
        to: &str,
        only: &[String],
    ) -> Result<Vec<ChangedFile>> {
        let git = (self.git.clone().with_config("core.bigFileThreshold", "1m"))
            .with_config("core.quotePath", "false");
        // With this much context, a patch has each file whole.
        let options = ["-r", "-p", "-M", "--unified=1000000", "--no-prefix", from, to, "--"];
        let mut arguments = [&["--literal-pathspecs", "diff-tree"], &options[..]].concat();
        arguments.extend(only.iter().map(String::as_str));
        let (patch, source) = (git.run(&arguments).await?, self.clone());
        blocking(move || {
            let files = patch.split("\ndiff --git ").filter_map(read_patch);
            files
                .filter(|(path, contents)| {
                    source.may_have(path) && !contents.iter().any(|it| is_test_code(it))
                })
                .map(|(path, contents)| ChangedFile::new(path, contents))
                .collect()
        })
        .await
    }

    pub async fn change(&self, since: &str, to: &str, holds_break: bool) -> Result<AppChange> {
        let files = self.changed_files(since, to, &[]).await?;
        let diff = blocking(move || AppDiff::new(files)).await?;
        Ok(AppChange { diff, source: self.clone(), since: since.to_owned(), holds_break })
    }

    /// The lines of `commit` that have one of `parts` in any case, each with the path of its file.
    pub async fn lines_with(
        &self,
        commit: &str,
        parts: &[String],
    ) -> Result<Vec<(String, String)>> {
        if parts.is_empty() {
            return Ok(Vec::new());
        }
        let mut arguments = vec!["grep", "-z", "-I", "-F", "-i", "--no-color", "--no-line-number"];
        arguments.extend(["--no-column", "--full-name"]);
        arguments.extend(parts.iter().flat_map(|it| ["-e", it]));
        arguments.extend([commit, "--"]);
        let found = self.git.ask(&arguments).await?.unwrap_or_default();
        let lines =
            found.lines().filter_map(|it| it.strip_prefix(commit)?.get(1..)?.split_once('\0'));
        Ok(lines
            .filter(|(path, line)| {
                self.may_have(path) && line.len() <= LONGEST_LINE && !is_test_code(line)
            })
            .map(|(path, line)| (path.to_owned(), line.to_owned()))
            .collect())
    }
}

/// Returns the path, and the content before and after.
fn read_patch(patch: &str) -> Option<(String, [String; 2])> {
    let (header, hunk) = patch.split_once("\n@@")?;
    let mut paths =
        header.lines().filter_map(|it| it.strip_prefix("--- ").or(it.strip_prefix("+++ ")));
    let path = paths.rfind(|it| *it != "/dev/null")?.trim_end_matches('\t').trim_matches('"');
    let side = |mark: char| -> String {
        let lines = hunk.lines().skip(1).filter_map(|it| it.strip_prefix([' ', mark]));
        lines.flat_map(|it| [it, "\n"]).collect()
    };
    Some((path.to_owned(), [side('-'), side('+')]))
}

impl AppChange {
    /// The words in `shown` that the change has reworded, each as it was and as it is.
    pub async fn rewordings_in(&self, shown: &str) -> Result<Vec<(String, String)>> {
        let pairs = self.diff.pairs_shown_in(shown);
        let lookups: Vec<_> = pairs.iter().flat_map(|it| it.lookups()).collect();
        let lines = self.source.lines_with(&self.since, &lookups).await?;
        Ok(self.diff.rewordings(&pairs, &OldSource::of_lines(lines.into_iter())))
    }

    /// Says what the change did to turn the text `old` into `new`.
    pub async fn wording(&self, old: &str, new: &str, form: Form) -> Result<Wording> {
        let lines = self.source.lines_with(&self.since, &self.diff.lookups(old, new, form)).await?;
        Ok(match self.diff.judge(old, new, form, &OldSource::of_lines(lines.into_iter())) {
            Wording::Refused(Refusal::NotWritten) if !self.holds_break => Wording::Unknown,
            wording => wording,
        })
    }
}
