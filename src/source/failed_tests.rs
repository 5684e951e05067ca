//! What is kept of a Playwright run: a failure case for each test that failed, and a baseline for
//! each that passed with a trace.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use serde_json::{Value, json};

use super::CaseFile;
use crate::{
    baseline,
    config::{self, Host, raw::Redaction},
    error::{Code, Error, IoContext, Result},
    evidence::{Evidence, read_test_traces},
    files,
    redact::{self, Redactor},
    runner::playwright::{
        Report, Status, Test, TestId, drives_browser, failed_global_scripts, with_groups,
    },
    script::Sources,
    text::{count, head, readable_id},
    threads::side_by_side,
    types::{FailureCaseStatus, Timestamp},
    workspace::StateDir,
};

const DEFAULT_FOLDER: &str = "failure-cases";
/// What Playwright and a case both call them.
const ARTIFACTS: &[&str] = &["trace", "screenshot"];

/// The checkout that a report is read in.
pub struct Checkout<'a> {
    pub root: &'a Path,
    /// Relative to `root`.
    pub work_dir: &'a str,
    /// Whether Playwright is known to have been started in `work_dir`.
    pub ran_there: bool,
}

impl Checkout<'_> {
    /// The report may come from another machine.
    fn find(&self, path: &str) -> Option<String> {
        files::find_by_ending(self.root, self.work_dir, path)
    }

    pub fn config_of(&self, report: &Report) -> Option<String> {
        self.find(report.config_file.as_ref()?)
    }

    /// The test, and then the rest of its serial group.
    pub fn ids_of(&self, test: &Test, report: &Report) -> Option<Vec<TestId>> {
        let file = self.find(&test.file)?;
        let root = Path::new(&test.file).ancestors().nth(Path::new(&file).components().count())?;
        Some(with_groups(&[test], &report.tests, root).ids().to_vec()).filter(|it| !it.is_empty())
    }

    /// Returns a case for each `globalSetup` or `globalTeardown` that failed in a browser.
    pub fn cases_outside_tests(&self, report: &Report) -> Vec<Value> {
        let failed = failed_global_scripts(report, self.root, |file| self.find(file));
        failed.iter().map(|(path, error)| self.case_of_global_script(path, error, report)).collect()
    }

    /// Returns a case for each `globalSetup` or `globalTeardown` that drives a browser.
    pub fn cases_of_global_scripts(&self, report: &Report) -> Vec<Value> {
        let paths = report.settings.global_scripts.iter().filter_map(|file| self.find(file));
        let paths = paths.filter(|path| drives_browser(self.root, path));
        paths.map(|path| self.case_of_global_script(&path, "", report)).collect()
    }

    fn case_of_global_script(&self, path: &str, error: &str, report: &Report) -> Value {
        json!({
            "id": readable_id(path.rsplit('/').next().unwrap_or(""), path),
            "status": FailureCaseStatus::Pending,
            "timestamp": Timestamp::now(),
            "script": {
                "name": path,
                "path": path,
                "test": {
                    "titlePath": [],
                    "config": self.config_of(report),
                    "cwd": self.ran_there.then_some(self.work_dir),
                },
            },
            "failure": { "error": { "message": head(error, 20_000) } },
        })
    }

    pub fn case_of(&self, test: &Test, report: &Report) -> Result<Value> {
        let path = self.find(&test.file).ok_or_else(|| {
            let message = format!(
                "{} is not among the files of {}. Run this in a checkout that has the test.",
                test.file,
                self.root.display()
            );
            Error::new(Code::InvalidCase, message)
        })?;
        let attempt = test.failed_try();
        let errors = attempt.map(|it| it.errors()).unwrap_or_default();
        let message =
            if errors.is_empty() { "The test failed.".to_owned() } else { errors.join("\n\n") };
        let artifacts = ARTIFACTS.iter().filter_map(|&name| {
            let given = test.attachment(name)?;
            let here = Path::new(given).is_file().then(|| PathBuf::from(given));
            Some((
                name.to_owned(),
                json!(here.or_else(|| Some(self.root.join(self.find(given)?)))?),
            ))
        });
        Ok(json!({
            "id": id_of(test, &path, &errors),
            "status": FailureCaseStatus::Pending,
            "timestamp": Timestamp::now(),
            "script": {
                "name": test.title(),
                "path": path,
                "test": {
                    "titlePath": test.title_path,
                    "project": test.project,
                    "tags": test.tags,
                    "config": self.config_of(report),
                    "cwd": self.ran_there.then_some(self.work_dir),
                },
            },
            "failure": {
                "step": attempt.and_then(|it| it.step.as_ref()).or(test.title_path.last()),
                "error": { "message": head(&message, 20_000) },
                "artifacts": artifacts.collect::<serde_json::Map<_, _>>(),
            },
        }))
    }
}

/// Returns how many tests have a new baseline. One that uses a file of `left_out` gets none.
pub fn record_passed(
    report: &Report,
    checkout: &Checkout,
    redactor: &Redactor,
    left_out: &[String],
) -> Result<usize> {
    let (mut scripts, mut traced) = (HashMap::new(), Vec::new());
    for test in report.with_status(Status::Passed) {
        let Some(trace) = test.last_try().and_then(|it| it.attachment("trace")) else { continue };
        let script = scripts.entry(&test.file).or_insert_with(|| {
            let script = checkout.find(&test.file)?;
            let sources = Sources::load(checkout.root, &script);
            redactor.learn(sources.secrets());
            (!left_out.iter().any(|it| sources.has(it))).then_some(script)
        });
        traced.extend(script.clone().map(|script| (test, script, trace)));
    }
    if traced.is_empty() {
        return Ok(0);
    }
    let folder = StateDir::open(checkout.root)?.baselines();
    let record = |(test, script, path): &(&Test, String, &str)| {
        let trace = read_test_traces([(test.key(), *path)]).map_err(|why| {
            Error::new(Code::Io, format!("The trace of {} was not read: {why}.", test.title()))
        })?;
        trace.map_or(Ok(0), |it| baseline::record(&folder, script, &it, redactor))
    };
    let written: Vec<usize> = side_by_side(&traced, record)?.into_iter().collect::<Result<_>>()?;
    Ok(written.into_iter().filter(|&it| it > 0).count())
}

/// The same for the same failure in any run, so that it leads to the same branch.
fn id_of(test: &Test, path: &str, errors: &[String]) -> String {
    let failure = Evidence::of_test(errors, Ok(None)).failure;
    let sought = failure.locator.iter().flatten().map(|it| it.to_string()).collect::<String>();
    let title = test.title_path.last().map_or("", String::as_str);
    readable_id(title, &json!([path, test.title_path, test.project, sought]).to_string())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReporterOptions {
    output_dir: Option<String>,
    /// Whether a test that passed only on a retry is saved too.
    #[serde(default)]
    flaky: bool,
    /// Of a config file that is a program, which only Node can run.
    redact: Option<Vec<Redaction>>,
}

/// What the project's config wants hidden.
fn redactor_for(folder: &Path, given: Option<Vec<Redaction>>) -> Result<Redactor> {
    let json =
        config::file::find(folder).filter(|it| it.extension().is_some_and(|it| it == "json"));
    let Some(file) = json else { return config::resolve_redactor(&[], given.unwrap_or_default()) };
    let listed = files::read_json(&file, config::file::LARGEST).and_then(|it| {
        serde_json::from_value::<Option<_>>(it["redact"].clone())
            .map_err(|_| "`redact` must be a list of strings.".to_owned())
    });
    let unusable = |problem| {
        Error::new(Code::InvalidConfig, format!("{} could not be used: {problem}", file.display()))
    };
    config::resolve_redactor(&[], listed.map_err(unusable)?.unwrap_or_default())
}

/// For the reporter. A case gets its own copy of the artifacts. Returns lines to print.
pub fn save(report: &Report, options: ReporterOptions, host: &Host) -> Result<Vec<String>> {
    let cwd = dunce::canonicalize(&host.cwd).doing("open", &host.cwd)?;
    let config_folder = report.config_file.as_ref().and_then(|it| Path::new(it).parent());
    let config_folder = config_folder.unwrap_or(&cwd);
    let folder = config_folder.join(options.output_dir.as_deref().unwrap_or(DEFAULT_FOLDER));
    let root = config_folder.ancestors().find(|it| it.join(".git").exists());
    let root = root.or(config_folder.starts_with(&cwd).then_some(&cwd)).unwrap_or(config_folder);
    let root = dunce::canonicalize(root).doing("open", root)?;
    let work_dir = files::relative_to(&root, &cwd);
    let checkout = Checkout {
        root: &root,
        work_dir: work_dir.as_deref().unwrap_or(""),
        ran_there: work_dir.is_some(),
    };

    // A case is saved whatever the state of the config. Only a baseline leaves the machine as it is.
    let redactor = match redactor_for(config_folder, options.redact) {
        Err(_) if report.with_status(Status::Passed).next().is_none() => Redactor::default(),
        other => other?,
    };
    redactor.learn_environment(&host.env);
    crate::evidence::learn_project_secrets(&root, &redactor);
    record_passed(report, &checkout, &redactor, &[])?;
    let flaky = report.with_status(Status::Flaky).filter(|_| options.flaky);
    let failed: Vec<_> = report.with_status(Status::Failed).chain(flaky).collect();
    if failed.is_empty() {
        return Ok(Vec::new());
    }
    files::create_ignored_folder(&folder)?;
    let (mut lines, mut saved) = (Vec::new(), std::collections::HashSet::new());
    for test in failed {
        if let Ok(Some(trace)) = read_test_traces(test.attachment("trace").map(|it| ("", it))) {
            trace.teach(&redactor);
        }
        match checkout.case_of(test, report).and_then(|case| save_case(case, &folder, &redactor)) {
            Ok(id) => drop(saved.insert(id)),
            Err(error) => lines.push(format!("No case was saved for {}. {error}", test.title())),
        }
    }
    let shown = files::relative_to(&cwd, &folder).unwrap_or_else(|| folder.display().to_string());
    lines.extend((!saved.is_empty()).then(|| {
        let cases = count(saved.len(), "failure case");
        format!(
            "Saved {cases}. To repair: npx fixwright fix --cases {}",
            shell_words::quote(&shown)
        )
    }));
    Ok(lines)
}

/// The case file comes last, so that whoever watches the folder finds its artifacts in place.
fn save_case(mut case: Value, folder: &Path, redactor: &Redactor) -> Result<String> {
    let error = &mut case["failure"]["error"];
    redactor.learn(redact::in_text(error["message"].as_str().unwrap_or("")));
    redactor.json(error);
    let id = case["id"].as_str().unwrap_or("").to_owned();
    let file = folder.join(format!("{id}.json"));
    if CaseFile::read(&file).is_ok_and(|it| it.case.status == FailureCaseStatus::Processing) {
        return Ok(id);
    }
    files::remove(&folder.join(&id))?;
    let artifacts = case["failure"]["artifacts"].as_object_mut().into_iter().flatten();
    for (name, artifact) in artifacts {
        let source = PathBuf::from(artifact.as_str().unwrap_or(""));
        let copy =
            format!("{id}/{name}.{}", source.extension().unwrap_or_default().to_string_lossy());
        fs::create_dir_all(folder.join(&id)).doing("create a folder in", folder)?;
        fs::copy(&source, folder.join(&copy)).doing("copy", &source)?;
        *artifact = copy.into();
    }
    crate::types::drop_nulls(&mut case);
    files::write_atomically(&file, format!("{case:#}\n").as_bytes())?;
    Ok(id)
}
