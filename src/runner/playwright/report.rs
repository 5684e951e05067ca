//! What became of each test of a Playwright run: as `lib/test-report.js` writes it, or from
//! Playwright's own JSON report.

use serde::Deserialize;
use serde_json::Value;

use super::Settings;
use crate::text::strip_ansi;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Report {
    pub config_file: Option<String>,
    /// Those outside any test, such as a syntax error or a web server that did not start.
    pub errors: Vec<String>,
    pub settings: Settings,
    pub tests: Vec<Test>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Test {
    /// Absolute, on the machine of the run.
    pub file: String,
    pub line: usize,
    pub title_path: Vec<String>,
    pub project: String,
    pub tags: Vec<String>,
    /// The same for the tests of one serial group.
    pub group: Option<String>,
    outcome: String,
    expected_status: String,
    results: Vec<Try>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Try {
    status: String,
    /// Milliseconds.
    pub duration: f64,
    errors: Vec<String>,
    /// The `test.step` that failed.
    pub step: Option<String>,
    attachments: Vec<Attachment>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
struct Attachment {
    name: String,
    path: Option<String>,
}

/// Playwright exits with 0 for all of these but `Failed`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Passed,
    /// It passed on a retry.
    Flaky,
    Failed,
    /// By `skip` or `fixme`.
    Skipped,
    /// It is marked with `test.fail()`, and did fail.
    FailedAsMarked,
    /// Something before it failed, or the run was cut short.
    NotRun,
}

impl Test {
    pub fn status(&self) -> Status {
        match (self.outcome.as_str(), self.expected_status.as_str()) {
            ("unexpected", _) => Status::Failed,
            (_, "skipped") => Status::Skipped,
            ("skipped", _) => Status::NotRun,
            (_, "failed") => Status::FailedAsMarked,
            ("flaky", _) => Status::Flaky,
            _ if self.results.last().is_some_and(|it| it.status == "passed") => Status::Passed,
            _ => Status::NotRun,
        }
    }

    /// Whether it was ended early, at a call at which another test has failed.
    pub fn was_set_aside(&self) -> bool {
        let attachments = self.failed_try().into_iter().flat_map(|it| &it.attachments);
        self.status() == Status::Failed && { attachments }
            .any(|it| it.name == "fixwright-set-aside")
    }

    pub fn is_marked_to_fail(&self) -> bool {
        self.expected_status == "failed"
    }

    /// The last try that did not pass, which may have been interrupted.
    pub fn failed_try(&self) -> Option<&Try> {
        self.results.iter().rfind(|it| !matches!(it.status.as_str(), "passed" | "skipped"))
    }

    pub fn last_try(&self) -> Option<&Try> {
        self.results.last()
    }

    /// From the latest try that has one: a config often traces only the first retry.
    pub fn attachment(&self, name: &str) -> Option<&str> {
        self.results.iter().rev().find_map(|it| it.attachment(name))
    }

    /// Tells it from the other tests of its file.
    pub fn key(&self) -> String {
        serde_json::json!([self.title_path, self.project]).to_string()
    }

    /// For people, without the file.
    pub fn title(&self) -> String {
        let title = self.title_path.join(" › ");
        if self.project.is_empty() { title } else { format!("{title} [{}]", self.project) }
    }
}

impl Try {
    pub fn errors(&self) -> Vec<String> {
        self.errors.iter().map(|it| strip_ansi(it)).collect()
    }

    pub fn attachment(&self, name: &str) -> Option<&str> {
        self.attachments.iter().filter(|it| it.name == name).find_map(|it| it.path.as_deref())
    }
}

impl Report {
    /// `None` when `json` is not what `--reporter=json` writes.
    pub fn from_playwright(json: &Value) -> Option<Self> {
        let root_dir = json["config"]["rootDir"].as_str()?;
        let mut report = Self {
            config_file: json["config"]["configFile"].as_str().map(str::to_owned),
            errors: items(&json["errors"]).map(error_text).collect(),
            ..Self::default()
        };
        let global_scripts =
            ["globalSetup", "globalTeardown"].map(|it| json["config"][it].as_str());
        report
            .settings
            .global_scripts
            .extend(global_scripts.into_iter().flatten().map(str::to_owned));
        for file in json["suites"].as_array()? {
            report.add_suite(file, &format!("{root_dir}/{}", file["file"].as_str()?), &[]);
        }
        Some(report)
    }

    fn add_suite(&mut self, suite: &Value, file: &str, titles: &[String]) {
        for spec in items(&suite["specs"]) {
            self.tests.extend(items(&spec["tests"]).map(|test| Test {
                file: file.to_owned(),
                line: spec["line"].as_u64().unwrap_or(0) as usize,
                title_path: [titles, &[text(&spec["title"])]].concat(),
                project: text(&test["projectName"]),
                tags: items(&spec["tags"]).map(|it| format!("@{}", text(it))).collect(),
                group: None,
                outcome: text(&test["status"]),
                expected_status: text(&test["expectedStatus"]),
                results: items(&test["results"]).map(read_try).collect(),
            }));
        }
        for inner in items(&suite["suites"]) {
            let mut titles = titles.to_vec();
            titles.extend(Some(text(&inner["title"])).filter(|it| !it.is_empty()));
            self.add_suite(inner, file, &titles);
        }
    }

    pub fn has_found_no_test(&self) -> bool {
        self.tests.is_empty() && self.errors.iter().all(|it| it.contains("No tests found"))
    }

    pub fn with_status(&self, status: Status) -> impl Iterator<Item = &Test> {
        self.tests.iter().filter(move |test| test.status() == status)
    }
}

fn read_try(result: &Value) -> Try {
    let attachment = |it: &Value| Attachment {
        name: text(&it["name"]),
        path: it["path"].as_str().map(str::to_owned),
    };
    Try {
        status: text(&result["status"]),
        duration: result["duration"].as_f64().unwrap_or(0.0),
        errors: items(&result["errors"]).map(error_text).collect(),
        // A step also shows as failed when the test caught its error, so the last one counts.
        step: items(&result["steps"])
            .rfind(|it| it["error"].is_object())
            .map(|it| text(&it["title"])),
        attachments: items(&result["attachments"]).map(attachment).collect(),
    }
}

fn items(value: &Value) -> std::slice::Iter<'_, Value> {
    value.as_array().map_or(&[][..], Vec::as_slice).iter()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or("").to_owned()
}

fn error_text(error: &Value) -> String {
    text(if error["stack"].is_string() { &error["stack"] } else { &error["message"] })
}
