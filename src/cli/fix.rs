//! `fixwright fix`.

use std::{path::Path, sync::Arc};

use serde_json::json;

use super::{
    Context, Exit, Job,
    actions::Actions,
    arguments::{Fix, HandoverFlags, Targets},
    outage, review,
    settings::CliOverrides,
    suite::{self, Purpose},
    targets::{self, Suite},
    watch::Folder,
    work::Work,
};
use crate::{
    config::{Handover, Start},
    error::{Code, Error, Result},
    files,
    github::{Cache, GitHub},
    pipeline::{FirstRun, LoopContext, WaitingTest},
    runner::playwright::{Project, Report, Selection, Status, TestId, is_blob},
    source::failed_tests::{Checkout, record_passed},
    text::{count, readable_id},
    threads::{blocking, lock},
    types::{Timestamp, VerbosityLevel},
    workspace::{Scratch, StateDir},
};

const LARGEST_REPORT: u64 = 512 << 20;
/// With `--apply`, the tests that a repaired one had held up are run, and so on.
const MAX_ROUNDS: usize = 5;

pub async fn run(context: &Context, arguments: &Fix) -> Result<Exit> {
    let job = context.begin(CliOverrides::of(&arguments.common, &arguments.handover)).await?;
    let state = StateDir::open(&job.repository.root)?;
    let worked = match (&arguments.cases, &arguments.report) {
        (Some(folder), _) => from_cases(&job, &context.host.cwd.join(folder)).await,
        (_, Some(file)) => from_report(&job, &context.host.cwd.join(file), &state).await,
        _ => from_runs(context, &job, &arguments.targets, &state).await,
    };
    close(context, &job, &arguments.handover, state, worked).await
}

pub async fn close(
    context: &Context,
    job: &Job,
    flags: &HandoverFlags,
    state: StateDir,
    mut worked: Result<()>,
) -> Result<Exit> {
    state.remove_if_empty();
    if flags.review && worked.is_ok() {
        worked = review::ask_about_suggestions(context, job).await;
    }
    let is_complete = worked.is_ok() && !job.context.launcher.cancel.is_cancelled();
    // What was done before an error or a stop is still reported.
    if worked.is_ok() || !job.results.is_empty() {
        job.results.close(is_complete)?;
    }
    if is_complete && let Err(error) = comment_on_pull_request(context, job).await {
        context.terminal.warn(&job.hide(error).message);
    }
    worked.map_err(|error| job.hide(error))?;
    if job.context.launcher.cancel.is_cancelled() {
        Err(Error::stopped())
    } else {
        Ok(job.results.exit())
    }
}

/// In the job of a person's pull request, with `--pr`.
async fn comment_on_pull_request(context: &Context, job: &Job) -> Result<()> {
    let config = job.context.config();
    let number = Actions::read(&context.host.env)?.and_then(|it| it.pull_request?.number);
    let Some((number, settings)) = number
        .zip(config.github.as_ref())
        .filter(|_| config.git.push && config.git.is_pull_request)
    else {
        return Ok(());
    };
    let (text, cache) = (job.results.as_comment(), Cache::default());
    let github = GitHub::connect(settings, &cache)?;
    job.context
        .unless_stopped(github.keep_comment(number, &text, job.results.exit() != Exit::Passes))
        .await?
}

async fn from_cases(job: &Job, folder: &Path) -> Result<()> {
    if !folder.is_dir() {
        let message =
            format!("The case folder {} does not exist. Check its path.", folder.display());
        return Err(Error::new(Code::InvalidArgument, message));
    }
    job.results.expect_old_failures();
    let source = Folder::new(
        folder,
        job.context.config().handover == Handover::Nothing,
        job.context.reporter.clone(),
    );
    LoopContext { source: Some(Arc::new(source)), ..job.context.clone() }.run_once().await.map(drop)
}

async fn from_report(job: &Job, given: &Path, state: &StateDir) -> Result<()> {
    if !is_blob(given) {
        return from_json(job, given).await;
    }
    let (root, work_dir) = (&job.repository.root, &job.repository.work_dir);
    let near = targets::only_project(&job.repository).await.unwrap_or_default();
    let project = Project::of(root, work_dir, &near, None, None)?;
    let scratch = Scratch::new(state, &job.context.launcher)?;
    let repaired = async {
        let file = suite::runner_of(job).merge_blobs(&project, given, &scratch.path).await?;
        from_json(job, &file).await
    };
    let repaired = repaired.await;
    scratch.remove().await?;
    repaired
}

async fn from_json(job: &Job, file: &Path) -> Result<()> {
    let unusable = |problem: &str| {
        let message = format!(
            "The report {} could not be used: {problem} Write one with \
             `PLAYWRIGHT_JSON_OUTPUT_FILE=results.json npx playwright test --reporter=json`.",
            file.display()
        );
        Error::new(Code::InvalidArgument, message)
    };
    let json = crate::files::read_json(file, LARGEST_REPORT).map_err(|it| unusable(&it))?;
    let report = Report::from_playwright(&json)
        .ok_or_else(|| unusable("it is not Playwright's JSON report."))?;
    job.results.expect_old_failures();
    let (root, work_dir) = (&job.repository.root, &job.repository.work_dir);
    repair(job, &Arc::new(report), &Checkout { root, work_dir, ran_there: false }, false).await?;
    job.finish_work().await
}

async fn from_runs(
    context: &Context,
    job: &Job,
    targets: &Targets,
    state: &StateDir,
) -> Result<()> {
    let sorted = targets::sort(context, job, targets).await?;
    // It holds the traces, which a case that is postponed still needs.
    let scratch = Scratch::new(state, &context.launcher)?;
    let worked = async {
        for (number, suite) in sorted.suites.into_iter().enumerate() {
            in_rounds(context, job, suite, &scratch.path.join(number.to_string())).await?;
        }
        // A script's first run is made in a workspace, since it may write files.
        let scripts = sorted.scripts.iter().map(|script| {
            let (id, case) = script_case(job, script);
            job.results.expect_pass(&id);
            Work::of(case)
        });
        job.work_on(scripts.collect()).await
    };
    // The failures of one suite are still repaired when the next cannot be run.
    let worked = worked.await.and(job.finish_work().await);
    scratch.remove().await?;
    worked
}

async fn in_rounds(context: &Context, job: &Job, mut suite: Suite, folder: &Path) -> Result<()> {
    for round in 0..MAX_ROUNDS {
        match from_suite(context, job, suite, &folder.join(round.to_string())).await? {
            Some(next) => suite = next,
            None => return Ok(()),
        }
    }
    job.results
        .add_problem("Some tests have still not been run. Run `fixwright fix --apply` again.");
    Ok(())
}

/// A case for a script that has not been run yet, with its id.
pub fn script_case(job: &Job, script: &str) -> (String, serde_json::Value) {
    let id = readable_id(script.rsplit('/').next().unwrap_or(""), script);
    let path = files::path_between(&job.repository.work_dir, script);
    let case = json!({
        "id": id,
        "timestamp": Timestamp::now(),
        "script": { "name": path, "path": path },
        "failure": { "error": { "message": "" } },
    });
    (id, case)
}

/// Returns the tests that can be run now, and could not before.
async fn from_suite(
    context: &Context,
    job: &Job,
    suite: Suite,
    folder: &Path,
) -> Result<Option<Suite>> {
    let (config, repository) = (job.context.config(), &job.repository);
    let is_base = config.start == Start::WorkingFiles || {
        let differing = repository.differing_from(&repository.base(config).await?.commit).await?;
        differing.iter().all(|it| job.results.writes(&repository.root.join(it)))
    };
    // A pull request's own edits are what `verify` is to judge, so they are no reference.
    let keeps_baselines = matches!(config.handover, Handover::Branch | Handover::WorkingFiles)
        && !config.git.is_pull_request;
    let report = Arc::new(
        suite::run(context, job, &suite, Purpose::Repairing { keeps_baselines }, folder).await?,
    );
    if keeps_baselines {
        keep_baselines(job, &report).await?;
    }
    let checkout =
        Checkout { root: &repository.root, work_dir: &suite.project.cwd, ran_there: true };
    repair(job, &report, &checkout, is_base).await?;
    if !is_base {
        job.results.note_that_working_files_differ();
    }

    if report.tests.is_empty() && !report.errors.is_empty() {
        if config.handover == Handover::WorkingFiles && job.results.exit() == Exit::Passes {
            return Ok(Some(suite));
        }
        job.results.add_remark("No test ran because of this failure. Run again once it is fixed.");
    }
    let held_up =
        report.with_status(Status::NotRun).filter_map(|it| TestId::of(it, &repository.root));
    let held_up: Vec<_> = held_up.collect();
    if held_up.is_empty() {
        return Ok(None);
    }
    let has_failures = report.with_status(Status::Failed).next().is_some();
    if config.handover == Handover::WorkingFiles
        && has_failures
        && job.results.exit() == Exit::Passes
    {
        let arguments = Selection::Tests(held_up).arguments(&repository.root);
        return Ok(Some(Suite { arguments, ..suite }));
    }
    let tests = count(held_up.len(), "test");
    match has_failures {
        true => job.results.add_remark(&format!(
            "{tests} did not run because of these failures. Run again once they are fixed."
        )),
        false => {
            job.results.add_problem(&format!("{tests} did not run, as the run was cut short."))
        }
    }
    Ok(None)
}

/// A test whose files have uncommitted edits keeps the baseline that it has.
async fn keep_baselines(job: &Job, report: &Arc<Report>) -> Result<()> {
    job.context.reporter.listener.stage("keeping the baselines");
    let edited = match job.repository.head().await? {
        Some(head) => job.repository.differing_from(&head).await?,
        None => Vec::new(),
    };
    let (report, root, redactor) =
        (report.clone(), job.repository.root.clone(), job.context.reporter.redactor.clone());
    let record = blocking(move || {
        record_passed(
            &report,
            &Checkout { root: &root, work_dir: "", ran_there: false },
            &redactor,
            &edited,
        )
    });
    if let Err(error) = job.context.unless_stopped(record).await?? {
        job.results
            .add_remark(&format!("Not every baseline was kept. {}", job.hide(error).message));
    }
    Ok(())
}

/// `is_base` says that the report is of our own run, made on the very code that is repaired.
async fn repair(
    job: &Job,
    report: &Arc<Report>,
    checkout: &Checkout<'_>,
    is_base: bool,
) -> Result<()> {
    let outside_tests = checkout.cases_outside_tests(report);
    if outside_tests.is_empty() {
        suite::check(report)?;
    }
    if !report.tests.is_empty() {
        job.context.reporter.say(VerbosityLevel::Normal, suite::tally(report)).await;
    }
    let flaky: Vec<_> = report.with_status(Status::Flaky).map(|it| it.title()).collect();
    if !flaky.is_empty() {
        job.results.add_remark(&format!(
            "{} passed only on a retry: {}. `fixwright deflake` looks for the race.",
            count(flaky.len(), "test"),
            flaky.join("; ")
        ));
    }
    job.work_on(outside_tests.into_iter().map(Work::of).collect()).await?;
    if outage::report(job, report, checkout).await? {
        return Ok(());
    }
    let mut seen = std::collections::HashSet::new();
    let failed = report.tests.iter().enumerate().filter(|(_, it)| it.status() == Status::Failed);
    // `repeatEach` lists a test several times.
    let failed: Vec<_> = failed
        .filter(|(_, it)| seen.insert((&it.file, &it.title_path, &it.project)))
        .map(|it| it.0)
        .collect();
    let waiting = failed.iter().filter_map(|&it| checkout.ids_of(&report.tests[it], report));
    let config = checkout.config_of(report);
    lock(&job.context.shared.waiting_tests).retain(|it| it.config != config);
    lock(&job.context.shared.waiting_tests)
        .extend(waiting.map(|ids| WaitingTest { config: config.clone(), ids }));
    let work = failed.into_iter().map(|index| {
        let (test, first_run) =
            (&report.tests[index], is_base.then(|| FirstRun { report: report.clone(), index }));
        let case = checkout.case_of(test, report);
        if let Some(id) = case.as_ref().ok().and_then(|it| it["id"].as_str()) {
            job.results.reserve_place(id);
            if is_base && test.was_set_aside() {
                job.results.expect_pass(id);
            }
        }
        (test.was_set_aside(), Work { case, first_run })
    });
    // The test that has failed at a call comes before those that were set aside there.
    let mut work: Vec<_> = work.collect();
    work.sort_by_key(|it| it.0);
    job.work_on_tests(work.into_iter().map(|it| it.1).collect()).await
}
