//! Runs a test at an old commit, in a workspace of its own. What such a run shows serves every case
//! of the loop, and one that passed is kept on disk.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use super::validator::Validator;
use crate::{
    baseline::{BaselineFile, Recording, observe},
    config::Handover,
    details::RunRecord,
    error::Result,
    evidence::Evidence,
    history::Seen,
    redact::Redactor,
    runner::{
        Invocation, Outcome,
        playwright::{Selection, TestId},
    },
    text::{regex, short_commit},
    threads::{blocking, lock},
    workspace::Workspace,
};

/// After this long, what has been learned may no longer hold for the app's data.
const LIFETIME: Duration = Duration::from_secs(3600);

/// The script and the key of a test.
pub type TestKey = (String, String);

#[derive(Default)]
pub struct OldRuns {
    first_used: Option<Instant>,
    /// By commit and test.
    results: HashMap<(String, TestKey), OldResult>,
    /// For each cause and the commit at which it was met, the commit that was blamed for it.
    pub culprits: HashMap<(String, String), String>,
}

/// A test that is known to fail, and whose case has not begun yet.
pub struct WaitingTest {
    /// The path of its Playwright config.
    pub config: Option<String>,
    /// The test comes first, and then the rest of its serial group.
    pub ids: Vec<TestId>,
}

#[derive(Clone)]
pub enum OldResult {
    Passed(Option<Arc<Recording>>),
    Failed(FailurePoint),
    Absent,
    /// It comes with sentences that say why.
    NoVerdict(String),
}

/// Where a run failed, in terms that hold in any commit.
#[derive(Clone)]
pub struct FailurePoint {
    step: Option<String>,
    calls_before: usize,
}

impl FailurePoint {
    fn of(failure: &Evidence) -> Self {
        let step = failure
            .failed_call()
            .map(|it| regex!(r"\d+").replace_all(&it.describe(), "").into_owned());
        Self { step, calls_before: failure.earlier_calls().count() }
    }
}

impl OldResult {
    fn of(outcome: Outcome, test: &str, commit: &str, redactor: &Redactor) -> Self {
        match outcome {
            Outcome::Passed(trace) => Self::Passed(trace.map(|trace| {
                trace.teach(redactor);
                let mut recording = observe(&trace, test, trace.last_page(test), redactor);
                recording.commit = Some(commit.to_owned());
                Arc::new(recording)
            })),
            Outcome::Failed(evidence) => Self::Failed(FailurePoint::of(&evidence)),
            Outcome::Moot(_) => Self::Absent,
            Outcome::NoVerdict { why, .. } => Self::NoVerdict(why),
        }
    }

    /// What this says about the step at which the test fails today.
    pub fn beside(&self, failure: &Evidence) -> Seen {
        let today = FailurePoint::of(failure);
        match self {
            Self::Passed(_) => Seen::Passes,
            Self::Failed(old) if old.step.is_some() && old.step == today.step => Seen::Fails,
            Self::Failed(old) if old.calls_before == today.calls_before => Seen::Fails,
            Self::Failed(old) if old.calls_before > today.calls_before => Seen::FailsLater,
            Self::Failed(_) | Self::NoVerdict(_) => Seen::Unknown,
            Self::Absent => Seen::End,
        }
    }

    fn problem(&self) -> Option<String> {
        match self {
            Self::Passed(_) => None,
            Self::Failed(point) => Some(point.step.clone().unwrap_or("a check".to_owned())),
            Self::Absent => Some("it does not have the test".to_owned()),
            Self::NoVerdict(why) => Some(why.clone()),
        }
    }
}

impl OldRuns {
    /// Every commit at which `test` has been run.
    pub fn of_test<'a>(
        &'a self,
        test: &'a TestKey,
    ) -> impl Iterator<Item = (&'a str, &'a OldResult)> {
        self.results
            .iter()
            .filter(move |(key, _)| key.1 == *test)
            .map(|(key, it)| (key.0.as_str(), it))
    }

    /// The commits at which any test has passed.
    pub fn good_commits(&self) -> impl Iterator<Item = &str> {
        let passed = self.results.iter().filter(|(_, it)| matches!(it, OldResult::Passed(_)));
        passed.map(|(key, _)| key.0.as_str())
    }

    pub fn forget_if_old(&mut self) {
        if self.first_used.get_or_insert_with(Instant::now).elapsed() > LIFETIME {
            *self = Self::default();
        }
    }

    /// Runs `test` at `commit`. With `is_likely_to_pass`, the tests that wait for their turn run too.
    pub async fn run(
        &mut self,
        validator: &mut Validator<'_>,
        commit: &str,
        test: &TestKey,
        is_likely_to_pass: bool,
    ) -> Result<OldResult> {
        let (context, own) = (validator.context, validator.workspace);
        let config = validator.tests().map(|it| &it.project.config);
        let mut others: Vec<Vec<TestId>> = Vec::new();
        if is_likely_to_pass {
            let waiting = lock(&context.shared.waiting_tests);
            let is_open = |it: &&WaitingTest| {
                Some(&it.config) == config
                    && !self.results.contains_key(&(commit.to_owned(), key_of(&it.ids[0])))
            };
            others.extend(waiting.iter().filter(is_open).map(|it| it.ids.clone()));
        }

        let mut workspace = Workspace::reserve(&own.repository, &own.state, commit)?;
        let results = run_in(validator, &mut workspace, test, others).await;
        workspace.remove(context.config().handover != Handover::Nothing).await?;
        let results = results?;
        let own_result = results[0].1.clone();
        for (index, (key, result)) in results.into_iter().enumerate() {
            if let OldResult::Passed(Some(recording)) = &result {
                keep(validator, &key, recording.clone()).await?;
            }
            // One that fails where this test passes has an older cause, and must search by itself.
            if [&own_result, &result].iter().any(|it| matches!(it, OldResult::Passed(_))) {
                lock(&context.shared.waiting_tests).retain(|it| key_of(&it.ids[0]) != key);
            }
            if index == 0 || matches!(result, OldResult::Passed(_) | OldResult::Failed(_)) {
                self.results.insert((commit.to_owned(), key), result);
            }
        }
        Ok(own_result)
    }
}

pub fn key_of(id: &TestId) -> TestKey {
    (id.file.clone(), id.key())
}

/// The result of `test` comes first.
async fn run_in(
    validator: &mut Validator<'_>,
    workspace: &mut Workspace,
    test: &TestKey,
    others: Vec<Vec<TestId>>,
) -> Result<Vec<(TestKey, OldResult)>> {
    let (config, commit) = (validator.context.config(), workspace.base.clone());
    workspace.fill(&config.workspace).await?;
    let (runner, _services) = validator.set_up_beside(workspace).await?;
    if !workspace.root.join(&validator.script).is_file() {
        return Ok(vec![(test.clone(), OldResult::Absent)]);
    }
    config
        .redactor
        .learn(crate::script::Sources::load(&workspace.root, &validator.script).secrets());
    let mut keys = vec![test.clone()];
    keys.extend(others.iter().map(|ids| key_of(&ids[0])));
    let redactor = config.redactor.clone();
    let code = format!("at {}", short_commit(&commit));
    let read = move |index: usize, outcome| {
        (keys[index].clone(), OldResult::of(outcome, &keys[index].1, &commit, &redactor))
    };

    runner.reset_data(config).await?;
    let number = validator.count_run()?;
    validator.context.reporter.listener.stage(&format!("run {number} ({code})"));
    let folder = workspace.scratch.path.join("run");
    let (results, duration) = match validator.tests() {
        Some(tests) => {
            let selections = [tests.selection.clone()]
                .into_iter()
                .chain(others.into_iter().map(Selection::Tests));
            let selections = selections.map(|it| (it, false)).collect();
            let (results, end) = runner.run_each(&tests.project, selections, folder, read).await?;
            (results, end.duration)
        }
        None => {
            let choice = &config.validation.runner;
            let mut invocation: Invocation =
                runner.invocation(choice, &validator.script, validator.case, &folder).await?;
            let run = runner.run(&mut invocation, folder, false, Default::default()).await?;
            (vec![blocking(move || read(0, run.outcome)).await?], run.duration)
        }
    };
    validator.log_run(RunRecord { code, problem: results[0].1.problem(), duration }).await;
    Ok(results)
}

pub fn kept_file(validator: &Validator<'_>, (script, test): &TestKey) -> BaselineFile {
    BaselineFile::of(&validator.workspace.state.old_runs(), script, test)
}

async fn keep(
    validator: &mut Validator<'_>,
    test: &TestKey,
    recording: Arc<Recording>,
) -> Result<()> {
    let file = kept_file(validator, test);
    super::reference::save(validator, move || file.save(vec![Recording::clone(&recording)])).await
}
