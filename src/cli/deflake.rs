//! `fixwright deflake`: provokes races in the tests that pass, and repairs them.

use std::collections::HashSet;

use super::{
    Context, Exit, Job,
    arguments::Deflake,
    fix::{close, script_case},
    settings::CliOverrides,
    suite::{self, Purpose},
    targets,
    work::Work,
};
use crate::{
    error::Result,
    runner::playwright::{Status, Test},
    source::failed_tests::Checkout,
    types::VerbosityLevel,
    workspace::{Scratch, StateDir},
};

pub async fn run(context: &Context, arguments: &Deflake) -> Result<Exit> {
    let overrides = CliOverrides::of(&arguments.common, &arguments.handover);
    let (mut config, repository) = super::settings::resolve(context, &overrides).await?;
    config.hunts_races = true;
    config.schedule = arguments.schedule.as_ref().map(ToString::to_string);
    let job = context.begin_with(config, repository, &arguments.common).await?;
    let state = StateDir::open(&job.repository.root)?;
    let worked = hunt(context, &job, arguments, &state).await;
    close(context, &job, &arguments.handover, state, worked).await
}

async fn hunt(context: &Context, job: &Job, arguments: &Deflake, state: &StateDir) -> Result<()> {
    let sorted = targets::sort(context, job, &arguments.targets).await?;
    let mut cases: Vec<_> = sorted.scripts.iter().map(|it| Ok(script_case(job, it).1)).collect();
    for suite in sorted.suites {
        let scratch = Scratch::new(state, &context.launcher)?;
        let report = suite::run(context, job, &suite, Purpose::Selecting, &scratch.path).await;
        scratch.remove().await?;
        let report = report?;
        suite::check(&report)?;
        job.context.reporter.say(VerbosityLevel::Normal, suite::tally(&report)).await;
        let checkout =
            Checkout { root: &job.repository.root, work_dir: &suite.project.cwd, ran_there: true };
        // A test that has failed here may have lost its race with no help from us.
        let has_run =
            |it: &&Test| matches!(it.status(), Status::Passed | Status::Flaky | Status::Failed);
        let mut seen = HashSet::new();
        let tests = report
            .tests
            .iter()
            .filter(has_run)
            .filter(|it| seen.insert((&it.file, &it.title_path, &it.project)));
        cases.extend(tests.map(|it| checkout.case_of(it, &report)));
    }
    for case in cases.iter().flatten() {
        job.results.expect_pass(case["id"].as_str().unwrap_or(""));
    }
    job.work_on(cases.into_iter().map(|case| Work { case, first_run: None }).collect()).await?;
    job.finish_work().await
}
