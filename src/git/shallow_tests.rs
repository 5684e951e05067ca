//! Fetching and pushing from a shallow clone, with real repositories.

use std::path::Path;

use url::Url;

use super::{Git, Repository};
use crate::process::{Env, Launcher};

const HISTORY: usize = 60;

fn address(folder: &Path) -> String {
    Url::from_directory_path(folder).unwrap().to_string()
}

async fn commit(git: &Git, message: &str) -> String {
    git.run(&["commit", "--quiet", "--allow-empty", "--message", message]).await.unwrap();
    git.run(&["rev-parse", "HEAD"]).await.unwrap()
}

async fn commits_from(git: &Git, tip: &str) -> usize {
    git.run(&["rev-list", "--count", tip]).await.unwrap().parse().unwrap()
}

/// A repository with a long history on `main`, and a clone of its last three commits.
async fn origin_and_clone(folder: &Path) -> (Git, Repository) {
    let is_needed = |name: &str| ["PATH", "SYSTEMROOT"].contains(&name.to_uppercase().as_str());
    let env: Env = std::env::vars().filter(|(name, _)| is_needed(name)).collect();
    let git = Git::new(Launcher::default(), env, Env::new(), folder)
        .with_variable("GIT_CONFIG_NOSYSTEM", "1")
        .with_config("user.name", "Test")
        .with_config("user.email", "test@example.com");
    git.run(&["init", "--initial-branch=main", "origin"]).await.unwrap();
    let origin = git.in_folder(&folder.join("origin"));
    for number in 0..HISTORY {
        commit(&origin, &number.to_string()).await;
    }
    git.run(&["clone", "--depth=3", &address(&origin.folder), "clone"]).await.unwrap();
    let root = folder.join("clone");
    (origin, Repository { git: git.in_folder(&root), root, work_dir: String::new() })
}

#[tokio::test]
async fn a_fetch_neither_fills_nor_shortens_a_shallow_clone() {
    let folder = tempfile::tempdir().unwrap();
    let (origin, clone) = origin_and_clone(folder.path()).await;
    let mut heads = Vec::new();
    for (branch, start) in [("feature", "main~5"), ("old-fix", "main~6"), ("new-fix", "main")] {
        origin.run(&["switch", "--create", branch, start]).await.unwrap();
        heads.push(commit(&origin, branch).await);
    }

    clone.fetch_commit(&heads[0], None).await.unwrap();
    assert_eq!(commits_from(&clone.git, &heads[0]).await, 1);

    assert_eq!(clone.remote_fix("old-fix", None).await.unwrap().as_ref(), Some(&heads[1]));
    assert!((2..HISTORY / 2).contains(&commits_from(&clone.git, &heads[1]).await));

    assert_eq!(clone.remote_fix("new-fix", None).await.unwrap().as_ref(), Some(&heads[2]));
    assert!((3..HISTORY / 2).contains(&commits_from(&clone.git, "main").await));
    assert_eq!(clone.remote_fix("fix", None).await.unwrap(), None);
}

#[tokio::test]
async fn a_shallow_clone_is_deepened_for_a_remote_that_is_behind() {
    let folder = tempfile::tempdir().unwrap();
    let (origin, clone) = origin_and_clone(folder.path()).await;
    let stale = folder.path().join("stale.git");
    origin.run(&["init", "--bare", "../stale.git"]).await.unwrap();
    origin.run(&["push", "../stale.git", "main~9:refs/heads/main"]).await.unwrap();
    clone.git.run(&["remote", "set-url", "--push", "origin", &address(&stale)]).await.unwrap();
    let fix = commit(&clone.git, "The fix").await;

    // The history cannot be had while the address to fetch from is wrong.
    clone.git.run(&["remote", "set-url", "origin", "../gone"]).await.unwrap();
    let error = clone.push(&clone.git, &fix, "fix", None, None).await.unwrap_err();
    assert!(error.message.contains("git fetch --unshallow"), "{error}");

    clone.git.run(&["remote", "set-url", "origin", &address(&origin.folder)]).await.unwrap();
    clone.push(&clone.git, &fix, "fix", None, None).await.unwrap();
    assert_eq!(origin.run(&["--git-dir=../stale.git", "rev-parse", "fix"]).await.unwrap(), fix);
}

#[tokio::test]
async fn fetching_the_base_branch_does_not_fill_a_clone_of_another_branch() {
    let folder = tempfile::tempdir().unwrap();
    let (origin, clone) = origin_and_clone(folder.path()).await;
    origin.run(&["switch", "--create", "release", "main~5"]).await.unwrap();
    let head = commit(&origin, "release").await;

    assert_eq!(clone.fetch("release", None).await.unwrap(), head);
    assert!(commits_from(&clone.git, &head).await < HISTORY / 2);
    assert_eq!(commits_from(&clone.git, "main").await, 3);
    assert!(clone.fetch("missing", None).await.is_err());
}

#[tokio::test]
async fn a_base_branch_that_is_far_ahead_does_not_shorten_the_clone() {
    let folder = tempfile::tempdir().unwrap();
    let (origin, clone) = origin_and_clone(folder.path()).await;
    // So many that the first depth ends at the clone's own head.
    let mut head = String::new();
    for number in 0..22 {
        head = commit(&origin, &format!("Later {number}")).await;
    }

    assert_eq!(clone.fetch("main", None).await.unwrap(), head);
    assert_eq!(commits_from(&clone.git, "main").await, 4);
}
