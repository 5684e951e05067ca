//! Runs Playwright Test. The output folder and the reporter are ours, so a run leaves the user's
//! `test-results` and reports alone.

mod blob;
mod global_script;
mod kept_server;
mod project;
mod report;
mod selection;
pub(super) mod set_aside;
mod settings;
mod turn;
mod varying_titles;
mod verdict;

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

pub use blob::is_blob;
pub use global_script::{drives_browser, failed_global_scripts};
pub use kept_server::{KeptServer, ServerFiles};
pub use project::{Installed, Project, config_in, is_test_file};
pub use report::{Report, Status, Test};
pub use selection::{Selection, TestId, exactly};
use serde::Deserialize;
pub use settings::Settings;
pub use verdict::gist;

use super::{Outcome, Run, Runner, environment};
use crate::{
    error::{Code, Error, IoContext, Result},
    files,
    playwright::title,
    process::{Command, End, Finished},
    script::Sources,
    threads::{blocking, lock},
    types::{FailureCase, parse_json},
};

/// Playwright needs this long after an interrupt to save its traces and stop its web server.
const TIME_TO_WIND_DOWN: Duration = Duration::from_secs(10);
const NO_RETRIES: &str = "--retries=0";
/// What a config could set that would run a test more or less than once.
const EXACTLY_ONCE: &[&str] = &[NO_RETRIES, "--repeat-each=1", "--shard=1/1", "--max-failures=0"];

/// The tests that stand for one case.
pub struct Tests {
    pub project: Project,
    /// The failing test comes first.
    pub selection: Selection,
}

impl Tests {
    /// As a person would type it.
    pub fn command_line(&self, script: &str) -> String {
        let mut words = ["npx", "playwright", "test"].map(str::to_owned).to_vec();
        words.push(files::path_between(&self.project.cwd, script));
        if let Selection::Tests(ids) = &self.selection {
            let project = ids[0].project.iter().filter(|it| !it.is_empty());
            words.extend(project.map(|it| format!("--project={it}")));
            if let [only] = &ids[..] {
                words.extend(
                    (only.title_path.last().into_iter())
                        .flat_map(|it| ["-g".into(), it.replace(title::VARIES, ".*")]),
                );
            }
        }
        shell_words::join(words)
    }
}

pub struct SuiteRun {
    pub report: Option<Report>,
    pub finished: Finished,
}

/// How a run of several selections has ended.
pub struct SharedEnd {
    pub duration: Duration,
    pub output: String,
    pub has_timed_out: bool,
}

impl Runner {
    /// Runs `playwright test` with `arguments`. Its report and traces stay in `folder`.
    pub async fn run_suite(
        &self,
        project: &Project,
        arguments: Vec<String>,
        folder: &Path,
    ) -> Result<SuiteRun> {
        fs::create_dir_all(folder).doing("create", folder)?;
        let mut env = self.env.clone();
        env.extend(project.command.iter().flat_map(|it| it.env.iter().cloned()));
        environment::add_preload(&mut env, &self.host.preload);
        env.insert("FIXWRIGHT_RUN_DIR".into(), folder.to_string_lossy().into_owned());
        // A test file can overrule these two flags, so the hook and the reporter enforce them.
        if let Some(mode) = arguments.iter().find_map(|it| it.strip_prefix("--trace=")) {
            env.insert("FIXWRIGHT_TRACE_MODE".into(), mode.to_owned());
        }
        if arguments.iter().any(|it| it == NO_RETRIES) {
            env.insert("FIXWRIGHT_NO_RETRIES".into(), "1".into());
        }
        if !self.may_reuse_server {
            env.insert("FIXWRIGHT_OWN_SERVER_ONLY".into(), "1".into());
        }
        let only_lists = arguments.iter().any(|it| it == "--list");
        let mut reporters =
            vec![self.host.preload.with_file_name("run-reporter.js").display().to_string()];
        reporters.extend(self.extra_reporter.clone());
        let mut words = project.words(&self.root, &self.host.node);
        words.extend(arguments);
        words.extend([
            format!("--reporter={}", reporters.join(",")),
            format!("--output={}", folder.join("results").display()),
            "--update-snapshots=none".to_owned(),
        ]);
        let command = Command {
            grace: TIME_TO_WIND_DOWN,
            ..Command::new(words, &self.root.join(&project.cwd), env, self.test_timeout)
        };
        let finished = match only_lists {
            true => self.launch(command, "validation.command").await?,
            false => Box::pin(self.launch_in_turn(project, command, folder)).await?,
        };
        let report = fs::read_to_string(folder.join("report.json")).ok();
        let report = report.and_then(|it| Report::deserialize(parse_json(&it).ok()?).ok());
        if let Some(report) = &report {
            lock(&self.settings).insert(project.config.clone(), report.settings.clone());
        }
        Ok(SuiteRun { report, finished })
    }

    /// Returns the settings that the project had in this runner's last run of it.
    pub fn settings_of(&self, project: &Project) -> Option<Settings> {
        lock(&self.settings).get(&project.config).cloned()
    }

    /// Runs the selected tests once each, with traces unless `is_traced` is off.
    pub async fn run_selection(
        &self,
        project: &Project,
        selection: &Selection,
        is_traced: bool,
        folder: &Path,
    ) -> Result<SuiteRun> {
        let mut arguments = selection.arguments(&self.root);
        arguments.push(format!("--trace={}", if is_traced { "on" } else { "off" }));
        let mut run = self.run_once(project, arguments, folder).await?;
        if let Some(report) = &mut run.report {
            varying_titles::name_as_selected(&mut report.tests, selection, &self.root);
        }
        Ok(run)
    }

    /// Fails when a web server from other code would answer the run.
    async fn run_once(
        &self,
        project: &Project,
        mut arguments: Vec<String>,
        folder: &Path,
    ) -> Result<SuiteRun> {
        arguments.extend(EXACTLY_ONCE.iter().map(|&it| it.to_owned()));
        let run = self.run_suite(project, arguments, folder).await?;
        match run.report.as_ref().and_then(|it| it.settings.reused_server.as_ref()) {
            Some(address) if !self.may_reuse_server => Err(Error::new(
                Code::Repository,
                format!(
                    "A web server is already running at {address}, and the checkout differs from \
                     the code that is being repaired, so a run against it would prove nothing. \
                     Stop that server, or use `fixwright fix --apply` to repair the working files."
                ),
            )),
            _ => Ok(run),
        }
    }

    /// The tests of `files`, without running any. Empty when Playwright cannot load them.
    pub async fn list(
        &self,
        project: &Project,
        files: &[String],
        folder: &Path,
    ) -> Result<Vec<Test>> {
        let mut tests = self.load_tests(project, files, folder).await?;
        self.mask_titles(project, &mut tests, |_| true, folder).await?;
        Ok(tests)
    }

    /// The same, with the titles as they are this time.
    async fn load_tests(
        &self,
        project: &Project,
        files: &[String],
        folder: &Path,
    ) -> Result<Vec<Test>> {
        let selection = Selection::Files(files.to_vec());
        let mut arguments = selection.arguments(&self.root);
        arguments.extend(["--list", "--repeat-each=1", "--shard=1/1"].map(str::to_owned));
        let run = self.run_suite(project, arguments, folder).await?;
        files::remove(folder)?;
        let mut tests = run.report.unwrap_or_default().tests;
        tests.retain(|test| selection.has(test, &self.root));
        Ok(tests)
    }

    /// The failing test and its serial group. A case that names no test gets the one that has the
    /// name of its script or step, or else the whole file.
    pub(super) async fn select(
        &self,
        project: &Project,
        script: &str,
        case: &FailureCase,
        folder: &Path,
    ) -> Result<Selection> {
        let named =
            case.script.test.as_ref().filter(|it| !it.title_path.is_empty()).map(|it| TestId {
                file: script.to_owned(),
                title_path: it.title_path.clone(),
                project: it.project.clone(),
                tags: it.tags.clone(),
            });
        let files = vec![script.to_owned()];
        let sources = Sources::load(&self.root, script);
        if let Some(id) = named.clone()
            && !sources.scripts.iter().any(|it| it.text.contains("serial"))
        {
            return Ok(Selection::Tests(vec![id]));
        }
        let tests = self.list(project, &files, folder).await?;
        let names = [&case.script.name, &case.failure.step];
        let found: Vec<_> = tests
            .iter()
            .filter(|test| match &named {
                Some(id) => id.is_listed_as(test, &self.root),
                None => test.title_path.last().is_some_and(|title| names.contains(&title)),
            })
            .collect();
        Ok(match &found[..] {
            [] => named.map_or(Selection::Files(files), |id| Selection::Tests(vec![id])),
            _ => with_groups(&found, &tests, &self.root),
        })
    }

    /// Looks for a test that the selection has missed. Its tags may have changed, or words in its
    /// title. Returns whether it is there.
    async fn select_anew(&self, tests: &mut Tests, folder: &Path) -> Result<bool> {
        let Selection::Tests(ids) = &tests.selection else { return Ok(false) };
        let wanted = &ids[0];
        let listed = self.list(&tests.project, std::slice::from_ref(&wanted.file), folder).await?;
        let found: Vec<_> =
            listed.iter().filter(|it| wanted.is_listed_as(it, &self.root)).collect();
        if found.is_empty() {
            return Ok(false);
        }
        tests.selection = with_groups(&found, &listed, &self.root);
        // Playwright reports a tag with a space in it cut short.
        tests.selection.forget_tags();
        Ok(true)
    }

    /// Runs all of `selections` together, and has `read` take the outcome of each with its index. Each
    /// comes with whether its code is edited. Only the first may be one of files.
    pub async fn run_each<T: Send + 'static>(
        &self,
        project: &Project,
        mut selections: Vec<(Selection, bool)>,
        folder: PathBuf,
        read: impl Fn(usize, Outcome) -> T + Send + 'static,
    ) -> Result<(Vec<T>, SharedEnd)> {
        let mut all = selections[0].0.clone();
        match &mut all {
            Selection::Tests(ids) => {
                ids.extend(selections[1..].iter().flat_map(|it| it.0.ids()).cloned())
            }
            Selection::Files(_) => selections.truncate(1),
        }
        let SuiteRun { report, finished } =
            self.run_selection(project, &all, true, &folder).await?;
        let root = self.root.clone();
        blocking(move || {
            let (output, end) = (finished.text(), finished.end);
            let outcomes = selections.iter().map(|(selection, is_edited)| {
                let run =
                    verdict::Ended { root: &root, end, output: &output, is_edited: *is_edited };
                verdict::judge(report.as_ref(), selection, &run)
            });
            let results = outcomes.enumerate().map(|(index, it)| read(index, it)).collect();
            files::remove(&folder)?;
            Ok((
                results,
                SharedEnd {
                    duration: finished.duration,
                    output,
                    has_timed_out: end == End::TimedOut,
                },
            ))
        })
        .await?
    }

    pub(super) async fn run_tests(
        &self,
        tests: &mut Tests,
        folder: PathBuf,
        is_edited: bool,
    ) -> Result<Run> {
        let mut run = self.run_selection(&tests.project, &tests.selection, true, &folder).await?;
        if run.report.as_ref().is_some_and(Report::has_found_no_test)
            && self.select_anew(tests, &folder).await?
        {
            // The global set-up has used it.
            self.server.stop().await;
            run = self.run_selection(&tests.project, &tests.selection, true, &folder).await?;
        }
        let SuiteRun { report, finished } = run;
        // From now on, the case is about the first test that has been seen to fail.
        if let Some(report) = report.as_ref().filter(|_| !is_edited)
            && let Some(failed) =
                report.with_status(Status::Failed).find(|it| tests.selection.has(it, &self.root))
        {
            tests.selection = with_groups(&[failed], &report.tests, &self.root);
        }
        let (root, selection) = (self.root.clone(), tests.selection.clone());
        blocking(move || {
            let output = finished.text();
            let run = verdict::Ended { root: &root, end: finished.end, output: &output, is_edited };
            let outcome = verdict::judge(report.as_ref(), &selection, &run);
            files::remove(&folder)?;
            Ok(Run { outcome, duration: finished.duration, output })
        })
        .await?
    }
}

/// `chosen` first, and then the rest of their serial groups.
pub fn with_groups(chosen: &[&Test], all: &[Test], root: &Path) -> Selection {
    let is_mate = |test: &&Test| {
        test.group.is_some()
            && chosen.iter().any(|it| it.group == test.group && it.project == test.project)
    };
    let mut ids = Vec::new();
    for id in chosen
        .iter()
        .copied()
        .chain(all.iter().filter(is_mate))
        .filter_map(|it| TestId::of(it, root))
    {
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    Selection::Tests(ids)
}

/// The failure of one test in a run that was made in `home`, as if it had been made in `root`.
pub fn adopt(report: &Report, index: usize, home: &Path, root: &Path) -> Run {
    let test = &report.tests[index];
    let run = verdict::Ended { root: home, end: End::Exited(1), output: "", is_edited: false };
    let mut outcome = verdict::failed(test, verdict::place_of(test, report), &run);
    if let Outcome::Failed(evidence) = &mut outcome {
        evidence.move_frames(home, root);
    }
    let milliseconds = test.failed_try().map_or(0.0, |it| it.duration.max(0.0));
    let output = test.failed_try().map(|it| it.errors().join("\n")).unwrap_or_default();
    Run { outcome, duration: Duration::from_millis(milliseconds as u64), output }
}
