//! `fixwright fix`.

use std::{path::Path, sync::Arc};

use futures::{StreamExt, stream};
use serde_json::json;

use super::{
    Context, Exit, Job,
    arguments::{Fix, Targets},
    outage,
    settings::CliOverrides,
    suite::{self, Traced},
    targets::{self, Suite},
    watch::Folder,
};
use crate::{
    config::{Handover, Start},
    error::{Code, Error, Result},
    files,
    pipeline::{FirstRun, LoopContext, WaitingTest},
    runner::playwright::{Project, Report, Selection, Status, TestId, is_blob},
    source::failed_tests::Checkout,
    text::{count, readable_id},
    threads::lock,
    types::{Timestamp, VerbosityLevel, Verdict},
    workspace::{Scratch, StateDir},
};

const LARGEST_REPORT: u64 = 512 << 20;
/// With `--apply`, the tests that a repaired one had held up are run, and so on.
const MAX_ROUNDS: usize = 5;

pub async fn run(context: &Context, arguments: &Fix) -> Result<Exit> {
    let overrides = CliOverrides {
        common: &arguments.common,
        apply: arguments.apply,
        dry_run: arguments.dry_run,
        records: false,
    };
    let job = context.begin(overrides).await?;
    let state = StateDir::open(&job.repository.root)?;
    let worked = match (&arguments.cases, &arguments.report) {
        (Some(folder), _) => from_cases(&job, &context.host.cwd.join(folder)).await,
        (_, Some(file)) => from_report(&job, &context.host.cwd.join(file), &state).await,
        _ => from_runs(context, &job, &arguments.targets, &state).await,
    };
    close(&job, state, worked)
}

pub fn close(job: &Job, state: StateDir, worked: Result<()>) -> Result<Exit> {
    state.remove_if_empty();
    // What was done before an error or a stop is still reported.
    if worked.is_ok() || !job.results.is_empty() {
        job.results.close(worked.is_ok() && !job.context.launcher.cancel.is_cancelled())?;
    }
    worked.map_err(|error| job.hide(error))?;
    if job.context.launcher.cancel.is_cancelled() {
        Err(Error::stopped())
    } else {
        Ok(job.results.exit())
    }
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
    repair(job, &Arc::new(report), &Checkout { root, work_dir, ran_there: false }, false).await
}

async fn from_runs(
    context: &Context,
    job: &Job,
    targets: &Targets,
    state: &StateDir,
) -> Result<()> {
    let sorted = targets::sort(context, job, targets).await?;
    for suite in sorted.suites {
        let mut next = Some(suite);
        for _ in 0..MAX_ROUNDS {
            let Some(suite) = next.take() else { break };
            let scratch = Scratch::new(state, &context.launcher)?;
            let round = from_suite(context, job, suite, &scratch.path).await;
            scratch.remove().await?;
            next = round?;
        }
        if next.is_some() {
            job.results.add_problem(
                "Some tests have still not been run. Run `fixwright fix --apply` again.",
            );
        }
    }
    // A script's first run is made in a workspace, since it may write files.
    let work = stream::iter(sorted.scripts).map(|script| {
        let (id, case) = script_case(job, &script);
        job.results.expect_pass(&id);
        process(job, Ok(case), None)
    });
    work.buffer_unordered(job.context.config().cases_at_once())
        .collect::<Vec<_>>()
        .await
        .into_iter()
        .collect()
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
    let report = Arc::new(suite::run(context, job, &suite, Traced::Failures, folder).await?);
    let checkout =
        Checkout { root: &repository.root, work_dir: &suite.project.cwd, ran_there: true };
    repair(job, &report, &checkout, is_base).await?;
    if !is_base && job.results.has(Verdict::NotReproduced) {
        job.results.add_remark("Your working files differ from the commit that repairs start from, which may be why a test fails only in them. To repair them as they are, use --apply.");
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
    for case in outside_tests {
        process(job, Ok(case), None).await?;
    }
    if outage::report(job, report, checkout).await? {
        return Ok(());
    }
    let mut seen = std::collections::HashSet::new();
    let applied_before = job.results.applied();
    let failed = report.tests.iter().enumerate().filter(|(_, it)| it.status() == Status::Failed);
    // `repeatEach` lists a test several times.
    let failed: Vec<_> = failed
        .filter(|(_, it)| seen.insert((&it.file, &it.title_path, &it.project)))
        .map(|it| it.0)
        .collect();
    let waiting = failed.iter().filter_map(|&it| checkout.ids_of(&report.tests[it], report));
    let config = checkout.config_of(report);
    *lock(&job.context.shared.waiting_tests) =
        waiting.map(|ids| WaitingTest { config: config.clone(), ids }).collect();
    let work = stream::iter(failed).map(|index| {
        let still_is_base = is_base && job.results.applied() == applied_before;
        let first_run = still_is_base.then(|| FirstRun { report: report.clone(), index });
        process(job, checkout.case_of(&report.tests[index], report), first_run)
    });
    // After a stop, each case that has begun still clears up.
    work.buffer_unordered(job.context.config().cases_at_once())
        .collect::<Vec<_>>()
        .await
        .into_iter()
        .collect()
}

/// A case that is refused does not keep the others from their turn.
pub async fn process(
    job: &Job,
    case: Result<serde_json::Value>,
    first_run: Option<FirstRun>,
) -> Result<()> {
    if job.context.launcher.cancel.is_cancelled() {
        return Err(Error::stopped());
    }
    if let Err(error) = async { job.context.process_failure(case?, first_run).await }.await {
        job.results.add_problem(&job.hide(error).message);
    }
    Ok(())
}
