//! Proves fixes as a whole. Each has been proved by itself, but a test may use the edits of several.

use std::sync::Arc;

use super::{Batch, Seat, Site};
use crate::{
    change::{self, Change},
    delivery::PendingFix,
    error::{Code, Error, Result},
    files,
    pipeline::{LoopContext, users_of},
    report,
    runner::{
        Outcome, Oversight,
        playwright::{Project, Report, Selection, Status, TestId, gist, with_groups},
    },
    script::{Sources, is_json},
    text::count,
    threads::{blocking, lock},
    types::VerbosityLevel,
};

/// A test or script that passes with some fixes.
#[derive(Clone)]
pub struct FixedTest {
    pub title: String,
    pub script: String,
    /// It is `None` for a script.
    pub tests: Option<(Project, Vec<TestId>)>,
    /// Its line in a pull request's list of failures.
    pub line: String,
    pub causes: Vec<String>,
    /// Those of its fixes.
    pub changes: Vec<Change>,
    /// Whether no other test can come by those changes.
    pub edits_only_own_test: bool,
    /// All that the workspace held when it last passed.
    pub passed_with: Vec<Change>,
    pub first_report: Option<Arc<Report>>,
    /// Whether its own case has made a fix, and so has run the related tests.
    pub is_author: bool,
    /// The commit, if its own case has made one.
    pub own_fix: Option<PendingFix>,
}

/// A test that fails with all the changes.
pub struct Failing {
    pub title: String,
    pub script: String,
    /// It is empty for a test that passed before any repair.
    pub causes: Vec<String>,
}

impl Seat {
    pub fn note_fixed(&self, test: FixedTest) {
        lock(&self.batch.fixed).push(test);
    }
}

/// Those of `changes` that `script` may depend on.
pub fn used_by<'a>(site: &Site, script: &str, changes: &'a [Change]) -> Vec<&'a Change> {
    let sources = Sources::load(&site.workspace.root, script);
    let is_generated = site.workspace.tracked.binary_search(&script.to_owned()).is_err();
    changes.iter().filter(|it| is_generated || sources.has(&it.path) || is_json(&it.path)).collect()
}

pub async fn check_applied(batch: &Batch, context: &LoopContext) -> Result<Vec<String>> {
    let Some(site) = batch.site.get() else { return Ok(Vec::new()) };
    let (applied, fixed) = (lock(&batch.applied).clone(), lock(&batch.fixed).clone());
    let failing = failing_with(context, site, &applied, &Vec::from_iter(&fixed)).await?;
    Ok(failing.iter().map(|it| report::fails_with_all_fixes(&it.title)).collect())
}

/// Runs those of `fixed` that have not yet passed with `changes`, and the tests that passed in the first
/// run and may use the edits of more than one fix.
pub async fn failing_with(
    context: &LoopContext,
    site: &Site,
    changes: &[Change],
    fixed: &[&FixedTest],
) -> Result<Vec<Failing>> {
    site.workspace.reset_to(changes).await?;
    let is_unproved = |test: &&&FixedTest| {
        let [now, then] = [changes, &test.passed_with].map(|it| used_by(site, &test.script, it));
        now.len() != then.len() || now.iter().any(|it| !then.contains(it))
    };
    let (mut failing, mut suites) =
        (Vec::new(), Vec::<(Project, Vec<(Vec<TestId>, Failing)>)>::new());
    let mut add = |project: &Project, ids, test| match suites
        .iter_mut()
        .find(|it| it.0.config == project.config)
    {
        Some(suite) => suite.1.push((ids, test)),
        None => suites.push((project.clone(), vec![(ids, test)])),
    };
    for test in fixed.iter().filter(is_unproved) {
        let entry = Failing {
            title: test.title.clone(),
            script: test.script.clone(),
            causes: test.causes.clone(),
        };
        match &test.tests {
            Some((project, ids)) => add(project, ids.clone(), entry),
            None if passes_as_script(context, site, &test.script, changes).await? => {}
            None => failing.push(entry),
        }
    }
    for (project, ids, test) in bystanders(site, changes, fixed).await? {
        add(&project, ids, test);
    }
    for (project, tests) in suites {
        failing.extend(run_suite(context, site, &project, changes, tests).await?);
        site.workspace.reset_to(changes).await?;
    }
    Ok(failing)
}

/// The tests that passed in the first run, and use changes that no single fix was checked with.
async fn bystanders(
    site: &Site,
    changes: &[Change],
    fixed: &[&FixedTest],
) -> Result<Vec<(Project, Vec<TestId>, Failing)>> {
    let own = fixed.iter().filter(|it| it.edits_only_own_test);
    let private =
        own.fold(Vec::new(), |all, it| change::combined(&all, &it.changes).unwrap_or(all));
    let shared: Vec<_> = changes.iter().filter(|it| !private.contains(it)).cloned().collect();
    let has_checked_all =
        |test: &&FixedTest| test.is_author && shared.iter().all(|it| test.changes.contains(it));
    if shared.is_empty() || fixed.iter().any(has_checked_all) {
        return Ok(Vec::new());
    }
    let (root, tracked) = (site.workspace.root.clone(), site.workspace.tracked.clone());
    let users = blocking(move || {
        users_of(&root, &tracked, shared.into_iter().map(|it| it.path).collect(), "")
    })
    .await?;

    let (home, mut found, mut seen) = (&site.workspace.repository.root, Vec::new(), Vec::new());
    for (report, (project, _)) in
        fixed.iter().filter_map(|it| it.first_report.as_ref().zip(it.tests.as_ref()))
    {
        if seen.iter().any(|it| Arc::ptr_eq(it, report)) {
            continue;
        }
        seen.push(report.clone());
        for test in report.with_status(Status::Passed) {
            let ids = with_groups(&[test], &report.tests, home).ids().to_vec();
            if let Some(script) =
                ids.first().map(|it| it.file.clone()).filter(|it| users.contains(it))
            {
                found.push((
                    project.clone(),
                    ids,
                    Failing { title: test.title(), script, causes: Vec::new() },
                ));
            }
        }
    }
    Ok(found)
}

async fn run_suite(
    context: &LoopContext,
    site: &Site,
    project: &Project,
    changes: &[Change],
    tests: Vec<(Vec<TestId>, Failing)>,
) -> Result<Vec<Failing>> {
    let announcement = format!("Running {} with all the fixes", count(tests.len(), "test"));
    context.reporter.say(VerbosityLevel::Normal, &announcement).await;
    context.reporter.listener.stage("proving the fixes as a whole");
    let mut runner = site.runner.clone();
    runner.test_timeout = runner.test_timeout.saturating_mul(tests.len() as u32);
    let selection = Selection::Tests(tests.iter().flat_map(|it| it.0.clone()).collect());
    let folder = site.workspace.scratch.path.join("whole");
    let run = loop {
        let has_used_server = site.workspace.prepare_server(changes, true).await?;
        runner.reset_data(context.config()).await?;
        let run = runner.run_selection(project, &selection, false, &folder).await?;
        files::remove(&folder)?;
        if run.finished.succeeded() || !has_used_server {
            break run;
        }
        site.workspace.server.forbid().await;
    };
    let report = run.report.ok_or_else(|| {
        let message =
            format!("The fixes could not be run together ({}).", gist(&run.finished.text()));
        Error::new(Code::Command, message)
    })?;
    let root = &site.workspace.root;
    let passes = |ids: &[TestId]| {
        report.with_status(Status::Passed).any(|it| ids[0].is(it, root))
            && !report.with_status(Status::Failed).any(|it| ids.iter().any(|id| id.is(it, root)))
    };
    Ok(tests.into_iter().filter(|it| !passes(&it.0)).map(|it| it.1).collect())
}

async fn passes_as_script(
    context: &LoopContext,
    site: &Site,
    script: &str,
    changes: &[Change],
) -> Result<bool> {
    let mut invocation =
        site.runner.script_invocation(&context.config().validation.runner, script)?;
    site.workspace.prepare_server(changes, false).await?;
    site.runner.reset_data(context.config()).await?;
    let folder = site.workspace.scratch.path.join("whole");
    let run = site.runner.run(&mut invocation, folder, true, Oversight::default()).await?;
    site.workspace.reset_to(changes).await?;
    Ok(matches!(run.outcome, Outcome::Passed(_)))
}
