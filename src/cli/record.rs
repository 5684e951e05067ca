//! `fixwright record`: runs what passes, and keeps its baseline.

use super::{
    Context, Exit, Job, arguments::Targets, fix::script_case, settings::CliOverrides, suite,
    targets,
};
use crate::{
    baseline::BaselineFile,
    error::{Error, Result},
    evidence::{Evidence, read_test_traces},
    redact::Redactor,
    runner::playwright::{Status, Test},
    source::failed_tests::{Checkout, record_passed},
    text::count,
    threads::blocking,
    types::{VerbosityLevel, Verdict},
    workspace::{Scratch, StateDir},
};

pub async fn run(context: &Context, targets: &Targets) -> Result<Exit> {
    let job = context
        .begin(CliOverrides {
            common: &Default::default(),
            apply: true,
            dry_run: false,
            together: false,
            records: true,
        })
        .await?;
    let state = StateDir::open(&job.repository.root)?;
    let recorded = record(context, &job, targets, &state).await;
    state.remove_if_empty();
    let (passed, failed) = recorded.map_err(|error| job.hide(error))?;
    context.terminal.settle();
    failed.iter().for_each(|it| {
        context.terminal.warn(&job.context.reporter.redactor.text(&format!("Not recorded: {it}")))
    });
    context.terminal.out(&format!(
        "Recorded the baseline of {} in {}/baseline.",
        count(passed, "test"),
        StateDir::NAME
    ));
    Ok(if failed.is_empty() { Exit::Passes } else { Exit::Unfixed })
}

/// Returns how many were recorded, and a sentence for each that failed.
async fn record(
    context: &Context,
    job: &Job,
    targets: &Targets,
    state: &StateDir,
) -> Result<(usize, Vec<String>)> {
    let sorted = targets::sort(context, job, targets).await?;
    let (mut passed, mut failed) = (0, Vec::new());
    let mut global_scripts = Vec::new();
    for suite in sorted.suites {
        let scratch = Scratch::new(state, &context.launcher)?;
        let recorded = async {
            let report =
                suite::run(context, job, &suite, suite::Purpose::Recording, &scratch.path).await?;
            suite::check(&report)?;
            job.context.reporter.say(VerbosityLevel::Normal, suite::tally(&report)).await;
            // Playwright does not trace these, so each has a run of its own.
            let (root, work_dir) = (&job.repository.root, &suite.project.cwd);
            let checkout = Checkout { root, work_dir, ran_there: true };
            global_scripts.extend(checkout.cases_of_global_scripts(&report));
            context.terminal.begin("reading the traces");
            let (root, redactor) =
                (job.repository.root.clone(), job.context.reporter.redactor.clone());
            let work = blocking(move || {
                let failed = report
                    .with_status(Status::Failed)
                    .map(|it| why_it_fails(it, &redactor))
                    .collect::<Vec<_>>();
                let checkout = Checkout { root: &root, work_dir: "", ran_there: false };
                Ok((record_passed(&report, &checkout, &redactor, &[])?, failed))
            });
            job.context.unless_stopped(work).await??
        };
        let recorded = recorded.await;
        scratch.remove().await?;
        let (recorded, reasons): (usize, Vec<String>) = recorded?;
        passed += recorded;
        failed.extend(reasons);
    }
    let global_scripts = global_scripts
        .into_iter()
        .map(|case| (case["script"]["path"].as_str().unwrap_or("").to_owned(), case));
    let scripts = sorted.scripts.into_iter().map(|it| (it.clone(), script_case(job, &it).1));
    for (script, case) in global_scripts.chain(scripts) {
        job.results.expect_pass(case["id"].as_str().unwrap_or(""));
        let summary = job.context.process_failure(case, None).await?;
        match summary.verdict {
            _ if job.context.launcher.cancel.is_cancelled() => return Err(Error::stopped()),
            Some(Verdict::NotReproduced) if has_baseline(state, &script) => passed += 1,
            Some(Verdict::NotReproduced) => failed.push(format!(
                "{script} passes, but made no call with a locator that could be traced."
            )),
            _ => failed
                .push(format!("{script} did not pass. {}", summary.reason.unwrap_or_default())),
        }
    }
    Ok((passed, failed))
}

fn why_it_fails(test: &Test, redactor: &Redactor) -> String {
    let attempt = test.failed_try();
    let trace =
        read_test_traces(attempt.and_then(|it| it.attachment("trace")).map(|it| (test.key(), it)));
    trace.iter().flatten().for_each(|it| it.teach(redactor));
    let failure =
        Evidence::of_test(&attempt.map(|it| it.errors()).unwrap_or_default(), trace).failure;
    let place = failure.stack.first().map_or(String::new(), |it| {
        format!(" at {}:{}", it.file.rsplit(['/', '\\']).next().unwrap_or(""), it.line)
    });
    format!("{} fails{place} ({}).", test.title(), failure.headline.trim_end_matches('.'))
}

fn has_baseline(state: &StateDir, script: &str) -> bool {
    BaselineFile::of(&state.baselines(), script, "").load().is_ok_and(|it| !it.is_empty())
}
