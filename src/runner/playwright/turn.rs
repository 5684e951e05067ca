//! Runs that would get in each other's way take turns, with every other Fixwright on this machine.
//!
//! Only Playwright knows which ports a run needs. So the run's reporter tells its settings before
//! any web server starts, and waits for one of two files: `go`, or `come-back` when the turn is
//! another's. A run that comes back has not started anything, and its wait costs it no timeout.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use super::{Project, Settings, config_in};
use crate::{
    error::{Code, IoContext, Result},
    files,
    lock::Lock,
    process::{Command, Finished},
    runner::Runner,
    text::digest,
};

const POLL: Duration = Duration::from_millis(10);

/// Returns what a run needs for itself, in the order in which all take it. `project` tells the
/// project from others, in any checkout of it.
fn needs(settings: &Settings, project: &str) -> Vec<String> {
    let whole_project = format!("project-{project}");
    let mut needs: Vec<_> = (settings.web_servers.iter())
        .map(|server| server.port().map_or(whole_project.clone(), |port| format!("port-{port}")))
        .collect();
    // With one worker, the project says that its tests cannot run side by side.
    if settings.workers == 1 {
        needs.push(whole_project);
    }
    needs.sort();
    needs.dedup();
    needs
}

fn lock_file(need: &str) -> PathBuf {
    std::env::temp_dir().join(format!("fixwright-{need}.lock"))
}

/// What a run holds. A need has no lock when its file is another user's. Playwright itself still
/// refuses a port that is taken.
#[derive(Default)]
struct Turn(Vec<(String, Option<Lock>)>);

impl Turn {
    /// Returns false when another run holds one of `needs`.
    fn try_to_add(&mut self, needs: &[String]) -> bool {
        for need in needs {
            if self.0.iter().any(|(held, _)| held == need) {
                continue;
            }
            match Lock::try_take(&lock_file(need)) {
                Ok(None) => return false,
                taken => self.0.push((need.clone(), taken.ok().flatten())),
            }
        }
        true
    }
}

impl Runner {
    /// Starts `command`, whose reporter writes into `folder`, when it is its turn.
    pub(super) async fn launch_in_turn(
        &self,
        project: &Project,
        mut command: Command,
        folder: &Path,
    ) -> Result<Finished> {
        command.env.insert("FIXWRIGHT_TAKES_TURNS".into(), "1".into());
        let config = project.config.clone().or_else(|| config_in(&self.root, &project.cwd));
        let text = config.and_then(|it| fs::read_to_string(self.root.join(it)).ok());
        let name = digest(&text.unwrap_or_default());
        let mut settings = self.settings_of(project).unwrap_or_default();
        loop {
            let mut turn = self.wait_for(needs(&settings, &name)).await?;
            for file in ["settings.json", "go", "come-back"] {
                files::remove(&folder.join(file))?;
            }
            let run = self.launch(command.clone(), "validation.command");
            tokio::pin!(run);
            settings = tokio::select! {
                finished = &mut run => return finished,
                settings = told_settings(folder) => settings,
            };
            let is_turn = turn.try_to_add(&needs(&settings, &name));
            let answer = folder.join(if is_turn { "go" } else { "come-back" });
            fs::write(&answer, "").doing("write", &answer)?;
            let finished = run.await?;
            if is_turn {
                return Ok(finished);
            }
        }
    }

    async fn wait_for(&self, needs: Vec<String>) -> Result<Turn> {
        let mut turn = Turn::default();
        for need in needs {
            match Lock::take(&lock_file(&need), &self.launcher.cancel).await {
                Err(error) if error.code != Code::Io => return Err(error),
                taken => turn.0.push((need, taken.ok())),
            }
        }
        Ok(turn)
    }
}

/// A file that is only half written is no JSON yet.
async fn told_settings(folder: &Path) -> Settings {
    loop {
        let text = fs::read_to_string(folder.join("settings.json")).unwrap_or_default();
        match serde_json::from_str(&text) {
            Ok(serde_json::Value::Object(told)) => {
                return serde_json::from_value(told.into()).unwrap_or_default();
            }
            _ => tokio::time::sleep(POLL).await,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn needs_of(settings: serde_json::Value) -> Vec<String> {
        needs(&serde_json::from_value(settings).unwrap(), "shop")
    }

    #[test]
    fn a_server_needs_its_port_or_else_its_project() {
        let servers =
            json!([{ "url": "http://[::1]:3000/up" }, { "port": 4000 }, { "port": "80" }]);
        assert_eq!(
            needs_of(json!({ "workers": 4, "webServers": servers })),
            ["port-3000", "port-4000", "port-80"]
        );
        assert_eq!(needs_of(json!({ "workers": 4, "webServers": [{}] })), ["project-shop"]);
        assert_eq!(needs_of(json!({ "workers": 1 })), ["project-shop"]);
        assert!(needs_of(json!({ "workers": 4 })).is_empty());
    }
}
