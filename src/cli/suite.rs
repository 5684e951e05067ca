//! A run of the user's Playwright tests in their own checkout.

use std::{path::Path, time::Duration};

use super::{Context, Job, limits, targets::Suite};
use crate::{
    error::{Code, Error, Result},
    evidence::read_test_traces,
    runner::{
        Outcome, Runner, obstacle,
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

/// The tests whose traces are kept.
#[derive(Clone, Copy)]
pub enum Traced {
    Failures,
    All,
}

/// The traces stay in `folder`.
pub async fn run(
    context: &Context,
    job: &Job,
    suite: &Suite,
    traced: Traced,
    folder: &Path,
) -> Result<Report> {
    let (call, runner) = (&job.context, runner_of(job));
    runner.reset_data(call.config()).await?;

    call.reporter.say(VerbosityLevel::Normal, "Running the Playwright tests").await;
    context.terminal.begin("starting Playwright");
    let (mode, status) = match traced {
        Traced::Failures => ("retain-on-failure", Status::Failed),
        Traced::All => ("on", Status::Passed),
    };
    let arguments = [suite.arguments.clone(), vec![format!("--trace={mode}")]].concat();
    let show_progress = async {
        loop {
            tokio::time::sleep(Duration::from_millis(200)).await;
            if let Some(done) =
                std::fs::read_to_string(folder.join("progress")).ok().filter(|it| !it.is_empty())
            {
                context.terminal.update(&format!("{done} tests done"));
            }
        }
    };
    let SuiteRun { report, finished } = tokio::select! {
        run = runner.run_suite(&suite.project, arguments, folder) => run?,
        never = show_progress => never,
    };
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
    let matters = |test: &Test| test.status() == status;
    let list = folder.join("list");
    let changing = runner.mask_titles(&suite.project, &mut report.tests, matters, &list).await?;
    if let Some(title) = changing.first() {
        job.results.add_remark(&limits::of_changing_title(title).text);
    }
    Ok(report)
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
    let counted = kinds.iter().map(|(status, name)| (report.with_status(*status).count(), name));
    let parts: Vec<_> =
        counted.filter(|it| it.0 > 0).map(|(number, name)| format!("{number} {name}")).collect();
    format!("{}: {}", count(report.tests.len(), "test"), parts.join(", "))
}
