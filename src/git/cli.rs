//! Runs the git program, with prompts off and a fixed locale.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use crate::{
    error::{Code, Error, Result},
    platform,
    process::{Command, End, Env, Finished, Launcher},
    text::tail,
};

const TIMEOUT: Duration = Duration::from_secs(600);
const LARGEST_OUTPUT: usize = 512 << 20;

#[derive(Clone)]
pub struct Git {
    pub launcher: Launcher,
    env: Env,
    /// Added only for a command that reaches a remote.
    remote_env: Env,
    pub folder: PathBuf,
}

impl Git {
    pub fn new(launcher: Launcher, mut env: Env, remote_env: Env, folder: &Path) -> Self {
        let fixed = [
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GCM_INTERACTIVE", "never"),
            ("LANGUAGE", "en"),
            ("LC_MESSAGES", "C"),
            ("GIT_OPTIONAL_LOCKS", "0"),
        ];
        env.extend(fixed.map(|(name, value)| (name.to_owned(), value.to_owned())));
        Self { launcher, env, remote_env, folder: folder.to_owned() }
    }

    pub fn in_folder(&self, folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..self.clone() }
    }

    /// Names the repository outright. Left to search, git would find the user's own checkout above a
    /// worktree that has been deleted, and a reset would destroy their work.
    pub fn in_worktree(&self, root: &Path) -> Self {
        self.in_folder(root)
            .with_variable("GIT_DIR", &root.join(".git").to_string_lossy())
            .with_variable("GIT_WORK_TREE", &root.to_string_lossy())
    }

    pub(super) fn for_remote(mut self) -> Self {
        self.env.extend(self.remote_env.clone());
        self
    }

    pub fn uncancellable(&self) -> Self {
        Self { launcher: self.launcher.uncancellable(), ..self.clone() }
    }

    pub fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.env.insert(name.to_owned(), value.to_owned());
        self
    }

    /// Config goes through the environment, so that a token is in no argument list and no file.
    pub fn with_config(self, key: &str, value: &str) -> Self {
        let count =
            self.env.get("GIT_CONFIG_COUNT").and_then(|it| it.parse().ok()).unwrap_or(0_u32);
        self.with_variable(&format!("GIT_CONFIG_KEY_{count}"), key)
            .with_variable(&format!("GIT_CONFIG_VALUE_{count}"), value)
            .with_variable("GIT_CONFIG_COUNT", &(count + 1).to_string())
    }

    /// For our own bookkeeping, which the user's hooks are not written for.
    pub fn without_hooks(&self) -> Self {
        self.clone().with_config("core.hooksPath", platform::NULL_DEVICE)
    }

    async fn execute(&self, arguments: &[&str]) -> Result<Finished> {
        let words = ["git"].iter().chain(arguments).map(|&word| word.to_owned()).collect();
        let command = Command {
            output_limit: LARGEST_OUTPUT,
            may_leave_children: true,
            ..Command::new(words, &self.folder, self.env.clone(), TIMEOUT)
        };
        let mut finished = self.launcher.run(command).await.map_err(|cause| {
            let remedy = if self.folder.is_dir() {
                "Install git and put it on PATH"
            } else {
                "The folder is gone"
            };
            let folder = self.folder.display();
            Error::new(Code::Git, format!("Could not run git in {folder}: {cause}. {remedy}."))
        })?;
        // Such as a signing agent, or git's own housekeeping.
        finished.leftovers.release();
        if finished.end == End::Cancelled { Err(Error::stopped()) } else { Ok(finished) }
    }

    pub async fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let finished = self.execute(arguments).await?;
        if finished.succeeded() {
            return Ok(finished.stdout);
        }
        let name = arguments.iter().find(|it| !it.starts_with('-')).unwrap_or(&"");
        let message = format!("`git {name}` {}: {}", finished.end, tail(&finished.text(), 4000));
        Err(Error::new(Code::Git, message))
    }

    /// The output without its last line end.
    pub async fn run(&self, arguments: &[&str]) -> Result<String> {
        let bytes = self.bytes(arguments).await?;
        Ok(String::from_utf8_lossy(&bytes).trim_end_matches(['\n', '\r']).to_owned())
    }

    pub async fn message_of(&self, commit: &str) -> Result<String> {
        self.run(&["log", "-1", "--no-show-signature", "--format=%B", commit]).await
    }

    /// For a question that git answers by failing.
    pub async fn ask(&self, arguments: &[&str]) -> Result<Option<String>> {
        match self.run(arguments).await {
            Err(error) if error.code == Code::Git => Ok(None),
            other => other.map(Some),
        }
    }

    /// The entries of a command that was given `-z`.
    pub async fn list(&self, arguments: &[&str]) -> Result<Vec<String>> {
        let output = self.run(arguments).await?;
        Ok(output.split('\0').filter(|it| !it.is_empty()).map(str::to_owned).collect())
    }
}
