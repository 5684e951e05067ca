//! A suite that fails as a whole for one reason, which is then said once.

use std::{collections::HashMap, sync::Arc};

use super::Job;
use crate::{
    details::CaseDetails,
    error::Result,
    evidence::{Evidence, read_test_traces},
    repair::locator::{Request, has_successor},
    runner::playwright::{Report, Status},
    script::Sources,
    source::failed_tests::Checkout,
    threads::blocking,
    triage::{Diagnosis, triage},
    types::{FailureCase, FixCompletionSummary},
};

const FEWEST_TESTS: usize = 20;

/// Returns true when at least 20 tests and half the suite have one cause outside the tests.
pub async fn report(job: &Job, report: &Arc<Report>, checkout: &Checkout<'_>) -> Result<bool> {
    let suite = report.tests.iter().filter(|it| it.status() != Status::Skipped).count();
    let needed = FEWEST_TESTS.max(suite.div_ceil(2));
    let failures: Vec<_> = report.with_status(Status::Failed).collect();
    if failures.len() < needed {
        return Ok(false);
    }
    job.context.reporter.listener.stage("looking for a common cause");
    let (judged, set_aside): (Vec<_>, Vec<_>) =
        failures.into_iter().partition(|it| !it.was_set_aside());
    let mut groups: HashMap<String, (Diagnosis, CaseDetails, Vec<String>)> = HashMap::new();
    for test in judged.into_iter().chain(set_aside) {
        let Ok(case) = checkout.case_of(test, report).and_then(|mut it| FailureCase::read(&mut it))
        else {
            continue;
        };
        let (errors, root) =
            (test.failed_try().map(|it| it.errors()).unwrap_or_default(), checkout.root.to_owned());
        let (redactor, id) = (job.context.reporter.redactor.clone(), case.id.clone());
        let examine = blocking(move || {
            let evidence = Evidence::of_test(
                &errors,
                read_test_traces(case.failure.artifacts.trace.as_deref().map(|it| ("", it))),
            );
            evidence.trace.iter().for_each(|it| it.teach(&redactor));
            let sources = Sources::load(&root, &case.script.path);
            let step_name = evidence.step.as_deref().unwrap_or("");
            let request =
                Request { evidence: &evidence, sources: &sources, step_name, old_page: None };
            let diagnosis = triage(&evidence, &sources, &|| has_successor(&request), &|_| false)?;
            let (failure, screenshot) = (Some(evidence.failure.headline), evidence.screenshot);
            Some((
                diagnosis,
                CaseDetails {
                    script: case.script.path,
                    failure,
                    screenshot,
                    ..CaseDetails::default()
                },
            ))
        });
        // A test that was set aside can only show the cause that a full run has shown.
        if let Some((diagnosis, details)) = job.context.unless_stopped(examine).await??
            && (!test.was_set_aside() || groups.contains_key(&diagnosis.cause))
        {
            groups
                .entry(diagnosis.cause.clone())
                .or_insert((diagnosis, details, Vec::new()))
                .2
                .push(id);
        }
    }
    let Some((diagnosis, details, ids)) = groups.into_values().find(|it| it.2.len() >= needed)
    else {
        return Ok(false);
    };
    let title = format!("{} of {suite} tests", ids.len());
    let summary = FixCompletionSummary {
        failure_case_id: ids[0].clone(),
        verdict: Some(diagnosis.finding.verdict),
        reason: Some(format!(
            "{title} fail for one cause, so none was repaired. {}",
            diagnosis.finding.reason
        )),
        diagnosis: Some(diagnosis.code.to_owned()),
        total_cost_usd: Some(0.0),
        runs: Some(1),
        ..FixCompletionSummary::default()
    };
    job.context.announce(&summary, CaseDetails { title, ..details }).await;
    Ok(true)
}
