//! `fixwright deflake`: provokes races in the tests that pass, and repairs them.

use futures::{StreamExt, stream};

use super::{
    Context, Exit, Job,
    arguments::Deflake,
    fix::{close, process, script_case},
    settings::CliOverrides,
    suite::{self, Traced},
    targets,
};
use crate::{
    error::Result,
    runner::playwright::Status,
    source::failed_tests::Checkout,
    text::count,
    types::VerbosityLevel,
    workspace::{Scratch, StateDir},
};

pub async fn run(context: &Context, arguments: &Deflake) -> Result<Exit> {
    let overrides = CliOverrides {
        common: &arguments.common,
        apply: arguments.apply,
        dry_run: arguments.dry_run,
        records: false,
    };
    let (mut config, repository) = super::settings::resolve(context, &overrides).await?;
    config.hunts_races = true;
    config.schedule = arguments.schedule.as_ref().map(ToString::to_string);
    let job = context.begin_with(config, repository, &arguments.common).await?;
    let state = StateDir::open(&job.repository.root)?;
    let worked = hunt(context, &job, arguments, &state).await;
    close(&job, state, worked)
}

async fn hunt(context: &Context, job: &Job, arguments: &Deflake, state: &StateDir) -> Result<()> {
    let sorted = targets::sort(context, job, &arguments.targets).await?;
    let mut cases: Vec<_> = sorted.scripts.iter().map(|it| Ok(script_case(job, it).1)).collect();
    for suite in sorted.suites {
        let scratch = Scratch::new(state, &context.launcher)?;
        let report = suite::run(context, job, &suite, Traced::Failures, &scratch.path).await;
        scratch.remove().await?;
        let report = report?;
        suite::check(&report)?;
        job.context.reporter.say(VerbosityLevel::Normal, suite::tally(&report)).await;
        let failed = report.with_status(Status::Failed).count();
        if failed > 0 {
            let tests = count(failed, "test");
            job.results.add_remark(&format!(
                "{tests} failed with no delays. Run `fixwright fix` for that."
            ));
        }
        let checkout =
            Checkout { root: &job.repository.root, work_dir: &suite.project.cwd, ran_there: true };
        let passed = report.with_status(Status::Passed).chain(report.with_status(Status::Flaky));
        cases.extend(passed.map(|it| checkout.case_of(it, &report)));
    }
    let work = stream::iter(cases).map(|case| {
        case.iter().for_each(|it| job.results.expect_pass(it["id"].as_str().unwrap_or("")));
        process(job, case, None)
    });
    work.buffer_unordered(job.context.config().cases_at_once())
        .collect::<Vec<_>>()
        .await
        .into_iter()
        .collect()
}
