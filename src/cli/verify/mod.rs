//! `fixwright verify`: judges the edits to tests that somebody else has made.

mod edits;

use console::Style;
use edits::TestEdits;
use serde::Serialize;
use serde_json::json;

use super::{
    Context, Exit, Job,
    arguments::{Common, Verify},
    settings::{self, CliOverrides},
    suite,
};
use crate::{
    config::Start,
    error::{Code, Error, Result},
    files,
    guard::{self, EditedTest},
    pipeline::{Review, ReviewResult, review},
    report::{self, terminal::Stream},
    runner::{
        playwright::{Project, Test},
        takes_as_test,
    },
    text::{collapse, count, readable_id, short_commit},
    types::{FailureCase, Timestamp, VerbosityLevel},
    workspace::{Scratch, StateDir},
};

/// One entry of `--json`.
#[derive(Serialize)]
struct Row {
    script: String,
    title: String,
    result: ReviewResult,
    reason: String,
}

struct Verification<'a> {
    context: &'a Context,
    job: &'a Job,
    edits: TestEdits,
    stream: Stream,
    rows: Vec<Row>,
}

pub async fn run(context: &Context, arguments: &Verify) -> Result<Exit> {
    let common = Common { no_history: arguments.no_history, no_agent: true, ..Common::default() };
    let overrides = CliOverrides {
        common: &common,
        apply: true,
        dry_run: true,
        together: false,
        records: false,
    };
    let (mut config, repository) = settings::resolve(context, &overrides).await?;
    let wanted = wanted_paths(context, &repository.root, &arguments.files)?;
    let base = edits::base_of(&repository, &config, arguments.base.as_deref()).await?;
    let mut edits = edits::since(&repository, &config, &base).await?;
    let is_wanted = |path: &str| {
        wanted.is_empty() || wanted.iter().any(|it| std::path::Path::new(path).starts_with(it))
    };
    edits.scripts.retain(|it| is_wanted(it));
    edits.unjudged.retain(|it| is_wanted(&it.0));
    config.start = Start::Commit(edits.unedited.clone());
    let job = context.begin_with(config, repository, &common).await?;

    let stream = if arguments.json { Stream::Err } else { Stream::Out };
    let mut verification = Verification { context, job: &job, edits, stream, rows: Vec::new() };
    let state = StateDir::open(&job.repository.root)?;
    let judged = verification.judge_all(&state).await;
    state.remove_if_empty();
    judged.map_err(|error| job.hide(error))?;

    let rows = verification.rows;
    let number_of = |result| rows.iter().filter(|it| it.result == result).count();
    let [verified, unverified, rejected] =
        [ReviewResult::Verified, ReviewResult::Unverified, ReviewResult::Rejected].map(number_of);
    let base = short_commit(&base);
    context.terminal.write(stream, &match rows.len() {
        0 => format!("No test has been edited since {base}."),
        all => format!("\n{} since {base}: {verified} verified, {unverified} unverified, {rejected} rejected.", count(all, "edit")),
    });
    if arguments.json {
        context.terminal.json(&format!("{:#}", json!(rows)));
    }
    Ok(if rejected > 0 || (arguments.strict && unverified > 0) {
        Exit::Unfixed
    } else {
        Exit::Passes
    })
}

/// Returns them relative to the repository's root.
fn wanted_paths(
    context: &Context,
    root: &std::path::Path,
    given: &[String],
) -> Result<Vec<String>> {
    let inside = |given: &String| {
        let path = dunce::canonicalize(context.host.cwd.join(given)).ok();
        path.and_then(|it| files::relative_to(root, &it)).ok_or_else(|| {
            Error::new(
                Code::InvalidArgument,
                format!("{given} is no file or folder of this repository. Check the path."),
            )
        })
    };
    given.iter().map(inside).collect()
}

impl Verification<'_> {
    async fn judge_all(&mut self, state: &StateDir) -> Result<()> {
        let (config, repository) = (self.job.context.config(), &self.job.repository);
        for script in self.edits.scripts.clone() {
            let edit = guard::Edit {
                root: &repository.root,
                work_dir: &repository.work_dir,
                script: &script,
                loaded: &[],
                tracked: &self.edits.tracked,
                changes: &self.edits.changes,
                redactor: &config.redactor,
            };
            let tests = match guard::judge_each_test(&config.guard, &edit) {
                Ok(tests) => tests,
                Err(unreadable) => {
                    self.add(
                        &script,
                        String::new(),
                        Review::unverified(report::unclassified(&unreadable)),
                    );
                    continue;
                }
            };
            let mut listed = None;
            for test in tests {
                if let Some(review) = Review::of_source(&test.ruling) {
                    self.add(&script, test.title_path.join(" › "), review);
                } else if takes_as_test(&config.validation.runner, &repository.root, &script) {
                    if listed.is_none() {
                        listed = Some(self.list(&script, state).await?);
                    }
                    self.run_test(&script, &test, listed.as_deref().unwrap_or_default()).await?;
                } else {
                    self.run(&script, None, &test).await?;
                }
            }
        }
        for (path, why) in self.edits.unjudged.clone() {
            self.add(&path, String::new(), Review::unverified(why));
        }
        Ok(())
    }

    async fn list(&self, script: &str, state: &StateDir) -> Result<Vec<Test>> {
        let (repository, runner) =
            (&self.job.repository, &self.job.context.config().validation.runner);
        let project = Project::of(
            &repository.root,
            &repository.work_dir,
            script,
            None,
            runner.playwright_command(),
        )?;
        let scratch = Scratch::new(state, &self.context.launcher)?;
        let files = [script.to_owned()];
        let listed =
            suite::runner_of(self.job).list(&project, &files, &scratch.path.join("list")).await;
        scratch.remove().await?;
        listed
    }

    /// One declaration may stand for a test in each project, and in each turn of a loop.
    async fn run_test(&mut self, script: &str, edited: &EditedTest, listed: &[Test]) -> Result<()> {
        // The title comes first, since some releases of Playwright give wrong lines under a newer Node.
        let mut declared: Vec<_> =
            listed.iter().filter(|it| it.title_path == edited.title_path).collect();
        if declared.is_empty() {
            declared.extend(listed.iter().filter(|it| Some(it.line) == edited.new_line));
        }
        if declared.is_empty() {
            let why = "Playwright does not list the test, so it was not run. See `npx playwright test --list`.";
            self.add(script, edited.title_path.join(" › "), Review::unverified(why));
        }
        for test in declared {
            self.run(script, Some(test), edited).await?;
        }
        Ok(())
    }

    async fn run(&mut self, script: &str, test: Option<&Test>, edited: &EditedTest) -> Result<()> {
        let title = test.map_or(String::new(), Test::title);
        let mut case = json!({
            "id": readable_id(&title, script),
            "timestamp": Timestamp::now(),
            "script": { "name": script, "path": script },
            "failure": { "error": { "message": "" } },
        });
        if let Some(test) = test {
            case["script"]["test"] =
                json!({ "titlePath": test.title_path, "project": test.project });
        }
        let Job { context, repository, .. } = self.job;
        context
            .reporter
            .say(VerbosityLevel::Normal, format!("Running {script} {title}").trim_end())
            .await;
        let (case, edits) = (
            FailureCase::read(&mut case)?,
            (self.edits.unedited.as_str(), &self.edits.changes[..]),
        );
        let review = review(context, repository, &case, edits, edited.ruling.clone()).await?;
        self.add(script, title, review);
        Ok(())
    }

    fn add(&mut self, script: &str, title: String, Review { result, reason }: Review) {
        let (terminal, redactor) = (&self.context.terminal, &self.job.context.reporter.redactor);
        let (title, reason) = (redactor.text(&title), redactor.text(&reason));
        let (label, style) = match result {
            ReviewResult::Verified => ("verified  ", Style::new().green()),
            ReviewResult::Unverified => ("unverified", Style::new().yellow()),
            ReviewResult::Rejected => ("rejected  ", Style::new().red()),
        };
        let plain = |text: &str| terminal.paint(self.stream, Style::new(), &collapse(text));
        let label = terminal.paint(self.stream, style.bold(), label);
        terminal.settle();
        let name = plain(&format!("{script} {title}"));
        terminal.write(self.stream, &format!("{label}  {name}\n            {}", plain(&reason)));
        self.rows.push(Row { script: script.to_owned(), title, result, reason });
    }
}
