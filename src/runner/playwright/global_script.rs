//! A project's `globalSetup` and `globalTeardown`. They run in Playwright's own process, outside any
//! test and any trace of Playwright's. So they are run with no test, and traced as a script is.

use std::path::{Path, PathBuf};

use super::{Project, Report, SuiteRun, is_test_file, verdict};
use crate::{
    config::RunnerChoice,
    error::Result,
    evidence::read_run_trace,
    files,
    runner::{self, Run, Runner},
    script::{Script, Sources},
    text::{regex, strip_ansi},
    threads::blocking,
    types::FailureCaseTest,
};

/// Playwright runs the global scripts before it looks for tests, and this finds none.
const NO_TEST: [&str; 2] = ["/^$/", "--pass-with-no-tests"];

/// Returns the global scripts that drive a browser and that an error of the run came through, each
/// with that error. `find` gives the path below `root` of a file of the run.
pub fn failed_global_scripts(
    report: &Report,
    root: &Path,
    find: impl Fn(&str) -> Option<String>,
) -> Vec<(String, String)> {
    let failed = report.settings.global_scripts.iter().filter_map(|file| {
        let path = find(file)?;
        let error = report.errors.iter().find(|it| it.contains(&format!("{file}:")))?;
        drives_browser(root, &path).then(|| (path, strip_ansi(error)))
    });
    failed.collect()
}

/// Many a global script only connects to a database.
pub fn drives_browser(root: &Path, path: &str) -> bool {
    let names_browser = regex!(r"\b(chromium|firefox|webkit)\b");
    let scripts = Sources::load(root, path).scripts;
    scripts.iter().any(|it| it.launches() && names_browser.is_match(&it.text))
}

impl Runner {
    /// Returns the project that has `script` as a global script, if there is one.
    pub(in crate::runner) async fn project_with_global(
        &self,
        choice: &RunnerChoice,
        script: &str,
        test: Option<&FailureCaseTest>,
        folder: &Path,
    ) -> Result<Option<Project>> {
        let could_be = matches!(choice, RunnerChoice::ByScript(_) | RunnerChoice::Playwright(_))
            && test.is_none_or(|it| it.title_path.is_empty())
            && Script::load(&self.root, script).is_ok_and(|it| it.text.contains("export"))
            && !is_test_file(&self.root, script);
        if !could_be {
            return Ok(None);
        }
        let project =
            Project::of(&self.root, &self.work_dir, script, test, choice.playwright_command())?;
        if project.config.is_none() && project.command.is_none() {
            return Ok(None);
        }
        self.load_tests(&project, &[script.to_owned()], folder).await?;
        let global_scripts = self.settings_of(&project).unwrap_or_default().global_scripts;
        let is_global = global_scripts.iter().any(|it| Path::new(it) == self.root.join(script));
        Ok(is_global.then_some(project))
    }

    pub(in crate::runner) async fn run_global_scripts(
        &self,
        project: &Project,
        folder: PathBuf,
        is_edited: bool,
    ) -> Result<Run> {
        let mut runner = self.clone();
        let traces = folder.join("traces");
        runner.env.insert("FIXWRIGHT_TRACE_DIR".to_owned(), traces.to_string_lossy().into_owned());
        let SuiteRun { report, finished } =
            runner.run_once(project, NO_TEST.map(str::to_owned).into(), &folder).await?;
        let timeout = self.test_timeout;
        blocking(move || {
            let trace = read_run_trace(&traces);
            files::remove(&folder)?;
            let output = finished.text();
            let errors = report.map_or(output.clone(), |it| strip_ansi(&it.errors.join("\n")));
            let outcome = verdict::without_server(&errors, &output).unwrap_or_else(|| {
                let field = "validation.command";
                runner::verdict::judge(
                    finished.end,
                    &errors,
                    None,
                    trace,
                    field,
                    timeout,
                    is_edited,
                )
            });
            Ok(Run { outcome, duration: finished.duration, output })
        })
        .await?
    }
}
