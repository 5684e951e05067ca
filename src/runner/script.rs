//! Runs a Stepwright or plain script with a command.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{Run, Runner, environment, stepwright, verdict};
use crate::{
    config::{CommandTemplate, RunnerChoice},
    error::{Error, IoContext, Result},
    evidence::read_run_trace,
    files,
    process::Command,
    script::Script,
    threads::blocking,
};

pub struct ScriptCommand {
    template: CommandTemplate,
    is_stepwright: bool,
    /// Relative to where it runs.
    script: String,
}

impl ScriptCommand {
    /// `work_dir` and `script` are relative to `root`.
    pub fn choose(
        choice: &RunnerChoice,
        root: &Path,
        work_dir: &str,
        script: &str,
    ) -> Result<Self> {
        let source = Script::load(root, script).ok();
        let mentions_stepwright = source.as_ref().is_some_and(Script::mentions_stepwright);
        let (template, is_stepwright) = match choice {
            RunnerChoice::Command(template) => (template.clone(), mentions_stepwright),
            RunnerChoice::ByScript(_)
                if !mentions_stepwright && source.is_some_and(|it| it.launches()) =>
            {
                let command =
                    if script.ends_with("ts") { "npx tsx {script}" } else { "node {script}" };
                (CommandTemplate::parse("validation.command", command)?, false)
            }
            RunnerChoice::Stepwright(template) | RunnerChoice::ByScript(template) => {
                (template.clone(), true)
            }
            RunnerChoice::Playwright(_) => {
                return Err(Error::internal("a test was taken for a script"));
            }
        };
        Ok(Self { template, is_stepwright, script: files::path_between(work_dir, script) })
    }

    pub fn command_line(&self) -> String {
        shell_words::join(self.template.words_for(&self.script))
    }
}

impl Runner {
    pub(super) async fn run_script(
        &self,
        command: &ScriptCommand,
        traces: PathBuf,
        is_edited: bool,
    ) -> Result<Run> {
        fs::create_dir_all(&traces).doing("create", &traces)?;
        let mut env = self.env.clone();
        env.extend(command.template.env.iter().cloned());
        environment::add_preload(&mut env, &self.host.preload);
        env.insert("FIXWRIGHT_TRACE_DIR".to_owned(), traces.to_string_lossy().into_owned());
        let (words, field) = (command.template.words_for(&command.script), command.template.field);
        let finished =
            self.launch(Command::new(words, &self.cwd, env, self.timeout), field).await?;
        let (is_stepwright, timeout) = (command.is_stepwright, self.timeout);
        blocking(move || {
            let trace = read_run_trace(&traces);
            files::remove(&traces)?;
            let output = finished.text();
            let report = stepwright::read(&output, is_stepwright);
            let outcome =
                verdict::judge(finished.end, &output, report, trace, field, timeout, is_edited);
            Ok(Run { outcome, duration: finished.duration, output })
        })
        .await?
    }
}
