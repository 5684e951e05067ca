//! A run of the user's Playwright tests in their own checkout.

use std::{
    convert::Infallible,
    path::Path,
    time::{Duration, Instant},
};

use super::{Context, Job, limits, targets::Suite};
use crate::{
    error::{Code, Error, Result},
    evidence::read_test_traces,
    pipeline::Batch,
    runner::{
        Outcome, Oversight, Runner, obstacle,
        playwright::{Report, Status, SuiteRun, Test, gist},
    },
    text::{count, regex, strip_ansi, tail},
    threads::blocking,
    types::VerbosityLevel,
};

/// A suite takes as long as it takes. Its own timeouts end it, or Ctrl-C.
const NO_TIMEOUT: Duration = Duration::from_secs(24 * 3600);

/// Returns a runner for the user's own checkout.
pub fn runner_of(job: &Job) -> Runner {
    let (call, repository) = (&job.context, &job.repository);
    let mut runner = Runner::new(
        call.launcher.clone(),
        call.host.clone(),
        call.config(),
        &repository.root,
        &repository.work_dir,
    );
    runner.test_timeout = NO_TIMEOUT;
    runner
}

/// What a run is made for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Only to learn which tests there are, and that they run.
    Selecting,
    Recording,
    /// With `keeps_baselines`, the tests that pass are traced too.
    Repairing {
        keeps_baselines: bool,
    },
}

/// A log that stays silent for long looks like a job that hangs.
const PROGRESS_IN_A_PIPE: Duration = Duration::from_secs(15);

/// The traces stay in `folder`.
pub async fn run(
    context: &Context,
    job: &Job,
    suite: &Suite,
    purpose: Purpose,
    folder: &Path,
) -> Result<Report> {
    let (call, mut runner) = (&job.context, runner_of(job));
    if matches!(purpose, Purpose::Repairing { .. }) && call.looks_at_pictures() {
        runner.record_pictures();
    }
    runner.reset_data(call.config()).await?;

    call.reporter.say(VerbosityLevel::Normal, "Running the Playwright tests").await;
    context.terminal.begin("starting Playwright");
    let (mode, statuses): (_, &[_]) = match purpose {
        Purpose::Selecting => ("off", &[Status::Passed, Status::Flaky, Status::Failed]),
        Purpose::Recording => ("on", &[Status::Passed]),
        Purpose::Repairing { keeps_baselines: true } => ("on", &[Status::Passed, Status::Failed]),
        Purpose::Repairing { keeps_baselines: false } => ("retain-on-failure", &[Status::Failed]),
    };
    let arguments = [suite.arguments.clone(), vec![format!("--trace={mode}")]].concat();
    // Only in a batch does a test that was set aside wait for the fix of the one that has failed.
    let sets_aside =
        matches!(purpose, Purpose::Repairing { .. }) && Batch::is_for(usize::MAX, call.config());
    let (runner, _servers) =
        runner.overseen(Oversight { sets_aside, ..Oversight::default() }).await?;
    let started = Instant::now();
    let SuiteRun { report, finished } = tokio::select! {
        run = runner.run_suite(&suite.project, arguments, folder) => run?,
        never = show_progress(context, job, folder) => match never {},
    };
    job.results.add_first_run(started.elapsed());
    context.terminal.settle();
    let output = finished.text();
    if call.config().verbosity == VerbosityLevel::Verbose {
        let traces = report
            .iter()
            .flat_map(|it| &it.tests)
            .filter_map(|it| it.attachment("trace").map(str::to_owned));
        let (traces, redactor) = (traces.collect::<Vec<_>>(), call.reporter.redactor.clone());
        blocking(move || {
            traces
                .iter()
                .filter_map(|it| read_test_traces([("", it.as_str())]).ok()?)
                .for_each(|it| it.teach(&redactor))
        })
        .await?;
        call.reporter.say(VerbosityLevel::Verbose, &output).await;
    }

    let mut report = report.ok_or_else(|| {
        // A long stack would crowd out the error above it.
        let output = regex!(r"(?m)^ +at .*\n").replace_all(&output, "");
        Error::new(Code::Command, format!("Playwright {}:\n{}", finished.end, tail(&output, 3000)))
    })?;
    let matters = |test: &Test| statuses.contains(&test.status());
    let list = folder.join("list");
    let changing = runner.mask_titles(&suite.project, &mut report.tests, matters, &list).await?;
    if let Some(title) = changing.first() {
        job.results.add_remark(&limits::of_changing_title(title).text);
    }
    Ok(report)
}

async fn show_progress(context: &Context, job: &Job, folder: &Path) -> Infallible {
    let (started, mut lines) = (Instant::now(), 0);
    loop {
        tokio::time::sleep(Duration::from_millis(200)).await;
        let done = std::fs::read_to_string(folder.join("progress")).unwrap_or_default();
        let text = if done.is_empty() {
            "no test done yet".to_owned()
        } else {
            format!("{done} tests done")
        };
        if context.terminal.is_live() {
            context.terminal.update(&text);
        } else if started.elapsed() >= PROGRESS_IN_A_PIPE * (lines + 1) {
            lines += 1;
            let line = format!("  {text}, after {} s", started.elapsed().as_secs());
            job.context.reporter.say(VerbosityLevel::Normal, line).await;
        }
    }
}

/// Fails for a run that says nothing about the tests.
pub fn check(report: &Report) -> Result<()> {
    let errors = strip_ansi(&report.errors.join("\n"));
    let failures: Vec<_> = report.with_status(Status::Failed).collect();
    if failures.is_empty() && !errors.is_empty() {
        let first = errors.split("\n    at ").next().unwrap_or("").trim();
        let frame = regex!(r"(?m)^\s+at (?:[^(\n]* \()?(?:file://)?(.+:\d+):\d+\)?$");
        let mut places = frame.captures_iter(&errors).map(|it| it[1].to_owned());
        let place = places.find(|it| !it.contains("node_modules") && !it.starts_with("node:"));
        let place = place.map_or(String::new(), |it| format!("\nThat happened at {it}."));
        let said = if first.contains("No tests found") {
            gist(first) + "."
        } else {
            crate::text::head(first, 2000) + &place
        };
        return Err(Error::new(
            Code::Command,
            format!("Playwright could not run the tests: {said}"),
        ));
    }
    let obstacles = failures.iter().map(|test| {
        match obstacle(&test.failed_try()?.errors().join("\n"), "validation.command", false)? {
            Outcome::NoVerdict { why, is_lasting: true } => Some(why),
            _ => None,
        }
    });
    match obstacles.collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().next()) {
        Some(why) => Err(Error::new(Code::Command, why)),
        None => Ok(()),
    }
}

/// Such as "5 tests: 3 passed, 2 failed".
pub fn tally(report: &Report) -> String {
    let kinds = [
        (Status::Passed, "passed"),
        (Status::Flaky, "passed on a retry"),
        (Status::Failed, "failed"),
        (Status::FailedAsMarked, "failed as marked"),
        (Status::Skipped, "skipped"),
        (Status::NotRun, "did not run"),
    ];
    let set_aside = report.tests.iter().filter(|it| it.was_set_aside()).count();
    let judged = |status| report.with_status(status).filter(|it| !it.was_set_aside()).count();
    let counted = kinds.map(|(status, name)| (judged(status), name)).into_iter();
    let counted = counted.chain([(set_aside, "set aside where another has failed")]);
    let parts: Vec<_> =
        counted.filter(|it| it.0 > 0).map(|(number, name)| format!("{number} {name}")).collect();
    format!("{}: {}", count(report.tests.len(), "test"), parts.join(", "))
}
