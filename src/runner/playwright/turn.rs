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

use super::{
    Project, Settings, config_in,
    kept_server::{self, Announcement, Running},
};
use crate::{
    error::{Error, IoContext, Result},
    files,
    lock::Lock,
    process::{Command, Finished},
    runner::Runner,
    text::digest,
};

const KEPT_SERVER: &str = "FIXWRIGHT_KEPT_SERVER";
const POLL: Duration = Duration::from_millis(10);
const POLL_FOR_TURN: Duration = Duration::from_millis(50);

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

/// A run that waits makes this file, so that a server which is only being kept makes way.
fn wanted_file(need: &str) -> PathBuf {
    lock_file(need).with_extension("wanted")
}

/// What a run holds. A need has no lock when its file is another user's. Playwright itself still
/// refuses a port that is taken.
#[derive(Default)]
pub struct Turn(Vec<(String, Option<Lock>)>);

impl Turn {
    fn has(&self, need: &str) -> bool {
        self.0.iter().any(|(held, _)| held == need)
    }

    /// Returns false when another run holds one of `needs`.
    fn try_to_add(&mut self, needs: &[String]) -> bool {
        for need in needs {
            if self.has(need) {
                continue;
            }
            match Lock::try_take(&lock_file(need)) {
                Ok(None) => {
                    let _ = fs::write(wanted_file(need), "");
                    return false;
                }
                taken => self.0.push((need.clone(), taken.ok().flatten())),
            }
            let _ = fs::remove_file(wanted_file(need));
        }
        true
    }

    pub fn is_wanted(&self) -> bool {
        self.0.iter().any(|(need, _)| wanted_file(need).exists())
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
        let text = config.as_ref().and_then(|it| fs::read_to_string(self.root.join(it)).ok());
        let name = digest(&text.unwrap_or_default());
        let mut settings = self.settings_of(project).unwrap_or_default();
        let mut kept = self.server.slot().await;
        if kept.as_ref().is_some_and(|it| it.config != config) {
            kept_server::end(&mut kept).await;
        }
        loop {
            let mut own_turn = Turn::default();
            let mut command = command.clone();
            let turn = match kept.as_mut() {
                Some(running) => {
                    command.env.insert(KEPT_SERVER.into(), "use".into());
                    &mut running.turn
                }
                None => {
                    // A command of the user's own may have more to do when Playwright has ended.
                    if self.server.is_allowed() && project.command.is_none() {
                        command.env.insert(KEPT_SERVER.into(), "keep".into());
                    }
                    self.wait_for(&mut own_turn, &needs(&settings, &name)).await?;
                    &mut own_turn
                }
            };
            for file in ["settings.json", "go", "come-back", "kept.json"] {
                files::remove(&folder.join(file))?;
            }
            let mut announcement = None;
            let (finished, lingering) = {
                let work_done =
                    async { announcement.insert(Announcement::wait_in(folder).await).exit_code };
                let mut run =
                    std::pin::pin!(self.launch_until(command, "validation.command", work_done));
                settings = tokio::select! {
                    ended = &mut run => return Ok(ended?.0),
                    settings = told_settings(folder) => settings,
                };
                let is_turn = turn.try_to_add(&needs(&settings, &name));
                let answer = folder.join(if is_turn { "go" } else { "come-back" });
                fs::write(&answer, "").doing("write", &answer)?;
                let ended = run.await?;
                if !is_turn {
                    kept_server::end(&mut kept).await;
                    continue;
                }
                ended
            };
            if let Some((process, announcement)) = lingering.zip(announcement) {
                *kept = Some(Running { process, turn: own_turn, config });
                self.server.note_start(announcement);
            }
            return Ok(finished);
        }
    }

    async fn wait_for(&self, turn: &mut Turn, needs: &[String]) -> Result<()> {
        while !turn.try_to_add(needs) {
            let pause = tokio::time::sleep(POLL_FOR_TURN);
            self.launcher.cancel.run_until_cancelled(pause).await.ok_or_else(Error::stopped)?;
        }
        Ok(())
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
