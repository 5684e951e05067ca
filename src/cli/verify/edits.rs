//! Tells the edits to tests from the rest of what has changed since a commit.

use std::{collections::BTreeSet, path::Path};

use crate::{
    change::Change,
    config::{Config, RunnerChoice},
    error::{Code, Error, Result},
    files::folder_of,
    git::{FileChange, Repository},
    guard::is_in_test_folder,
    history::is_test_code,
    pipeline::{is_runnable, users_of},
    runner::playwright::is_test_file,
    script::{Script, decode, is_json, is_script},
    text::regex,
};

#[derive(Default)]
pub struct TestEdits {
    /// A commit with the working files, in which the tests are as they were.
    pub unedited: String,
    /// What leads from there to the working files.
    pub changes: Vec<Change>,
    /// The tests and scripts that existed before, and may run changed code.
    pub scripts: BTreeSet<String>,
    pub tracked: Vec<String>,
    /// Changed files that decide what tests prove, and that cannot be judged. Each has a sentence.
    pub unjudged: Vec<(String, &'static str)>,
}

const SETTINGS: &str =
    "The Playwright config has changed. Check that it leaves out no test, and hides no failure.";
const SNAPSHOT: &str = "A stored snapshot has changed. Check that the new one is right.";
const DATA: &str =
    "A file of test data has changed. Check that the tests still ask what they asked.";
const MOVED: &str = "The file was edited as it moved to another folder. Commit the move by itself, and give that commit as `--base`.";

/// The commit before the edits.
pub async fn base_of(
    repository: &Repository,
    config: &Config,
    given: Option<&str>,
) -> Result<String> {
    let usage = |message: String| Error::new(Code::InvalidArgument, message);
    let name = given.unwrap_or("HEAD");
    let commit = format!("{name}^{{commit}}");
    let commit = repository
        .git
        .ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])
        .await?;
    let commit = commit.ok_or_else(|| {
        usage(format!(
            "{name} is no commit of this repository. Fetch it, or give another with `--base`."
        ))
    })?;
    let target = &config.git.target_branch;
    if given.is_none() && config.git.base_branch == *target {
        return Ok(commit);
    }
    let head = repository.head().await?.unwrap_or_default();
    let other = match given {
        Some(_) => Some(commit),
        None => repository.target_or_fetched(config).await?,
    };
    let base = match other {
        Some(other) => repository.merge_base(&head, &other, config.github.as_ref()).await?,
        None => None,
    };
    base.ok_or_else(|| {
        let other = given.unwrap_or(target);
        usage(format!("No commit was found that HEAD shares with '{other}'. Name the one before the edits with `--base`, or set `git.baseBranch`."))
    })
}

pub async fn since(repository: &Repository, config: &Config, base: &str) -> Result<TestEdits> {
    let (root, git, runner) = (&repository.root, &repository.git, &config.validation.runner);
    let snapshot = repository.snapshot().await?;
    let mut edits = TestEdits {
        tracked: git.list(&["ls-tree", "-r", "-z", "--name-only", &snapshot]).await?,
        ..TestEdits::default()
    };
    let (mut undone, mut deleted) = (Vec::new(), Vec::new());
    let files = repository.file_changes(base, &snapshot).await?.into_iter();
    // A runner finds a test by the end of its name, so a file that loses that is as good as deleted.
    let ending = |path: &str| {
        Path::new(path).file_name().and_then(|it| Some(it.to_str()?.split_once('.')?.1.to_owned()))
    };
    let has_new_ending = |file: &FileChange| {
        file.moved_from.as_ref().is_some_and(|it| ending(it) != ending(&file.path))
    };
    for file in files.flat_map(|it| if has_new_ending(&it) { it.without_move() } else { vec![it] })
    {
        if regex!(r"(^|/)playwright[\w.-]*\.config\.\w+$").is_match(&file.path) {
            edits.unjudged.extend(file.before.is_some().then_some((file.path, SETTINGS)));
            continue;
        }
        if regex!(r"-snapshots/|\.aria\.yml$").is_match(&file.path) {
            edits.unjudged.extend(file.before.is_some().then_some((file.path, SNAPSHOT)));
            continue;
        }
        if !is_script(&file.path) && !is_json(&file.path) {
            let is_data = is_in_test_folder(&file.path)
                && regex!(r"\.(ya?ml|csv|tsv|feature)$").is_match(&file.path);
            edits.unjudged.extend((is_data && file.before.is_some()).then_some((file.path, DATA)));
            continue;
        }
        let change = repository.read_change(&file).await?;
        let declared_tests = declares_tests(&change.path, change.before.as_deref());
        match &file.moved_from {
            Some(_) if change.before == change.after && declared_tests => {}
            Some(from) if declared_tests && folder_of(from) != folder_of(&file.path) => {
                edits.unjudged.push((file.path, MOVED));
            }
            _ if change.after.is_none() && !declared_tests => deleted.push((file, change)),
            _ => {
                let mut users = tests_using(root, &edits.tracked, runner, &change);
                users.extend(declared_tests.then(|| change.path.clone()));
                if users.is_empty() {
                    continue;
                }
                edits.scripts.extend(users);
                // The old tests need a helper that was renamed under its old name.
                let files = if declared_tests { vec![file] } else { file.without_move() };
                for file in files {
                    edits.changes.push(repository.read_change(&file).await?);
                    undone.push(file);
                }
            }
        }
    }
    for (file, change) in deleted {
        if is_named_by(&edits.changes, &file) {
            edits.changes.push(change);
            undone.push(file);
        }
    }
    let is_new =
        |script: &String| edits.changes.iter().any(|it| it.path == *script && it.before.is_none());
    edits.scripts = edits.scripts.iter().filter(|it| !is_new(it)).cloned().collect();
    edits.unedited = repository.commit_without(&snapshot, &undone, base).await?;
    Ok(edits)
}

/// A spec may get Playwright's `test` through a file of fixtures, where a unit test names its package.
fn declares_tests(path: &str, content: Option<&[u8]>) -> bool {
    let Some(text) = content.and_then(|it| decode(it).ok()) else { return false };
    let import = regex!(r#"\{[^}]*\b(?:test|it)\b[^}]*\}\s*(?:from\s*|=\s*require\()['"]([^'"]+)"#);
    let has_own_test = import
        .captures(&text)
        .is_some_and(|it| !regex!("vitest|jest|mocha|^(node|bun):").is_match(&it[1]));
    (has_own_test || is_test_code(&text))
        && Script::parse(path, text).is_ok_and(|it| it.declares_tests() || it.launches_alone())
}

/// There are none for a file of the app, since a test that imports one only follows the app.
fn tests_using(
    root: &Path,
    tracked: &[String],
    runner: &RunnerChoice,
    change: &Change,
) -> Vec<String> {
    let path = &change.path;
    let users = users_of(root, tracked, vec![path.clone()], "");
    let is_test = |path: &String| is_test_file(root, path) || is_runnable(root, path, runner);
    let (tests, others): (Vec<_>, Vec<_>) = users.into_iter().partition(is_test);
    let is_for_tests = |path: &String| {
        is_in_test_folder(path)
            || is_test_code(&std::fs::read_to_string(root.join(path)).unwrap_or_default())
    };
    // The app may load a JSON file without importing it.
    if is_for_tests(path) || (is_script(path) && others.iter().all(is_for_tests)) {
        tests
    } else {
        Vec::new()
    }
}

/// Whether the old version of one of `changes` may import `file`.
fn is_named_by(changes: &[Change], file: &FileChange) -> bool {
    let stem = Path::new(&file.path).file_stem().unwrap_or_default().to_string_lossy();
    let mut old_texts =
        changes.iter().filter_map(|it| it.before.as_deref()).map(String::from_utf8_lossy);
    old_texts.any(|text| text.contains(&format!("/{stem}")))
}
