//! The Bash tool.

use std::time::Duration;

use super::{Toolbox, definitions::Bash};
use crate::process::Command;

const DEFAULT_TIMEOUT_MS: u64 = 120_000;
const LONGEST_TIMEOUT_MS: u64 = 600_000;

pub async fn run(toolbox: &Toolbox, input: &Bash) -> Result<String, String> {
    let timeout =
        Duration::from_millis(input.timeout.unwrap_or(DEFAULT_TIMEOUT_MS).min(LONGEST_TIMEOUT_MS));
    let run_with = |shell: &str| {
        let words = [shell, "-c", &input.command].map(str::to_owned).into();
        toolbox.launcher.run(Command::new(
            words,
            &toolbox.place.cwd,
            toolbox.place.env.clone(),
            timeout,
        ))
    };
    let finished = match run_with("bash").await {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => run_with("sh").await,
        other => other,
    };
    let finished = finished.map_err(|cause| format!("No shell could be started: {cause}."))?;
    if toolbox.ai.has_stderr && !finished.stderr.is_empty() {
        toolbox.reporter.child_stderr(&String::from_utf8_lossy(&finished.stderr)).await;
    }
    match finished.succeeded() {
        true => Ok(finished.text()),
        false => Err(format!("The command {}.\n{}", finished.end, finished.text())),
    }
}
