//! Judges an edit that somebody else has made to one test, with the guard and the comparison that
//! judge a repair. It is more patient than the gate: what weakens nothing may stay unclassified.

use std::sync::Arc;

use serde::Serialize;

use super::{
    LoopContext,
    case::CaseLog,
    history::{self, Question},
    ledger::Ledger,
    moved_checks::MovedChecks,
    picked_options,
    reference::{self, Loaded},
    repair_state::RepairState,
    trial::{self, Grounds, JudgedRun, RunEnd},
    validator::Validator,
    wording,
};
use crate::{
    change::Change,
    error::{Code, Error, Result},
    evidence::Evidence,
    git::Repository,
    guard::{EditKind, Rule, Ruling},
    history::AppChange,
    repair::{Author, Candidate},
    report,
    runner::Outcome,
    threads::blocking,
    types::{FailureCase, Verdict},
    verify::{Difference, Doubt, Noise, Reference},
    workspace::{StateDir, Workspace},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ReviewResult {
    Verified,
    Unverified,
    Rejected,
}

pub struct Review {
    pub result: ReviewResult,
    pub reason: String,
}

impl Review {
    pub fn unverified(reason: impl Into<String>) -> Self {
        Self { result: ReviewResult::Unverified, reason: reason.into() }
    }

    fn rejected(reason: String) -> Self {
        Self { result: ReviewResult::Rejected, reason }
    }

    /// Rejects what the source alone shows to be weaker. New words wait for the app's diff.
    pub fn of_source(ruling: &Ruling) -> Option<Self> {
        let is_plain = ruling.violations.iter().any(|it| it.weakens() && it.wording.is_none());
        is_plain.then(|| Self::rejected(report::weakenings(ruling)))
    }
}

/// What the test did before the edit.
struct Before {
    reference: Loaded,
    /// It is `None` when the test passed.
    failure: Option<Arc<Evidence>>,
    test: String,
    change: Option<Arc<AppChange>>,
}

/// `unedited` is a commit with today's app and the tests as they were, on top of the commit from
/// before the edits. `changes` lead from it to the working files.
pub async fn review(
    context: &LoopContext,
    repository: &Repository,
    case: &FailureCase,
    (unedited, changes): (&str, &[Change]),
    ruling: Ruling,
) -> Result<Review> {
    let state = StateDir::open(&repository.root)?;
    let (mut log, mut ledger) = (CaseLog::default(), Ledger::default());
    let mut workspace = Workspace::reserve(repository, &state, unedited)?;
    let reviewed = async {
        workspace.fill(&context.config().workspace).await?;
        let script = case.script.path.clone();
        let prepared = super::set_up::prepare(context, &mut workspace, &script).await?;
        let mut validator = Validator::new(
            context,
            case,
            (&workspace, prepared),
            script,
            true,
            &mut log,
            &mut ledger,
        )
        .await?;
        let before = run_unedited(&mut validator).await?;
        run_edited(&mut validator, before, changes, ruling).await
    }
    .await;
    workspace.remove(false).await?;
    match reviewed {
        Ok(Review { result: ReviewResult::Unverified, reason }) => {
            Ok(Review::unverified([vec![reason], log.notes].concat().join(" ")))
        }
        Err(error) if error.code == Code::Command => Ok(Review::unverified(error.message)),
        reviewed => reviewed,
    }
}

/// Fails with `Code::Command` when there is nothing to compare.
async fn run_unedited(validator: &mut Validator<'_>) -> Result<Before> {
    let failure: Arc<Evidence> =
        match validator.run(&[], "before the edit", Default::default).await? {
            Outcome::Failed(evidence) => evidence.into(),
            Outcome::Passed(trace) => {
                let ids = validator.tests().map_or(&[][..], |it| it.selection.ids());
                let test = ids.first().map(|it| it.key()).unwrap_or_default();
                let (load, key) = (validator.source_loader(), test.clone());
                let redactor = validator.context.config().redactor.clone();
                let observe = move || {
                    trace.map(|it| Arc::new(Reference::of_pass(&it, &key, &load(), &redactor)))
                };
                let reference = blocking(observe).await?.ok_or(Doubt::NoTrace);
                let base = &validator.workspace.base;
                let change =
                    history::app_source(validator).change(&format!("{base}^"), base, false).await?;
                return Ok(Before { reference, failure: None, test, change: Some(change.into()) });
            }
            Outcome::Moot(why) | Outcome::NoVerdict { why, .. } => {
                return Err(Error::new(Code::Command, report::not_run_before(&why)));
            }
        };
    let reference = reference::load(validator, &failure).await?;
    let mut state = RepairState::new(validator, failure.clone(), reference).await?;
    let diagnosis = state.diagnose(validator, &failure).await?;
    if let Some(outage) = diagnosis.filter(|it| it.finding.verdict == Verdict::Environment) {
        return Err(Error::new(Code::Command, outage.finding.reason));
    }
    history::consult(validator, &mut state, Question::ReferenceOnly).await?;
    let (change, test) = (state.change_for(&failure).await?, failure.test().to_owned());
    Ok(Before { reference: state.reference, failure: Some(failure), test, change })
}

async fn run_edited(
    validator: &mut Validator<'_>,
    before: Before,
    changes: &[Change],
    mut ruling: Ruling,
) -> Result<Review> {
    let change = before.change.as_deref();
    let rewrites = wording::permit(change, &mut ruling).await?;
    picked_options::permit(&before.reference, &mut ruling).await?;
    if ruling.violations.iter().any(|it| it.weakens()) {
        return Ok(Review::rejected(report::weakenings(&ruling)));
    }
    validator.workspace.reset_to(changes).await?;
    // As with a model's edit, nothing is known of the elements that it has chosen.
    let candidate = Candidate::new(Author::Agent(String::new()), changes.to_vec());
    let grounds = Grounds {
        reference: &before.reference,
        test: &before.test,
        noise: Noise::default(),
        change,
        rewrites,
        inserted: Vec::new(),
        watcher: None,
    };
    let run = trial::run(validator, grounds, &candidate, &ruling).await?;
    Ok(conclude(&before, &ruling, &run, changes))
}

fn conclude(before: &Before, ruling: &Ruling, run: &JudgedRun, changes: &[Change]) -> Review {
    let is_addition = |kind: &EditKind| {
        matches!(kind, EditKind::InsertAction | EditKind::Wait | EditKind::RaiseTimeout)
    };
    let alters_steps = ruling.edits.iter().any(|it| !is_addition(&it.kind))
        || ruling.violations.iter().any(|it| matches!(it.rule, Rule::InputValue | Rule::Position));
    let differences = &run.comparison.differences;
    if let Some(difference) = differences.iter().find(|it| alters_steps && is_other_behaviour(it)) {
        return Review::rejected(report::does_something_else(ruling, difference));
    }
    if let Some(difference) = differences.first() {
        return Review::unverified(report::may_do_something_else(ruling, difference));
    }
    let trace = match &run.end {
        RunEnd::Passed(trace) => trace.as_deref(),
        RunEnd::Failed(failure) => {
            let headline = &failure.failure.headline;
            return match before.failure {
                None if alters_steps => Review::rejected(report::fails_with_edit(ruling, headline)),
                _ => Review::unverified(report::fails_with_edit(ruling, headline)),
            };
        }
    };

    let mut checks = MovedChecks::in_ruling(ruling);
    checks.confirm_by(&run.comparison);
    let mut doubts: Vec<_> =
        ruling.violations.iter().chain(&checks.violations()).map(report::unclassified).collect();
    let failure = before.failure.as_ref().zip(trace);
    let skips_step = failure
        .is_some_and(|(failure, trace)| failure.step_passes_in(trace, changes) == Some(false));
    doubts.extend(skips_step.then(report::failed_step_not_taken));
    doubts.extend(report::doubts_of(&run.comparison));
    // A test that passed, and only checks or waits for more, has nothing to prove.
    let only_asks_more =
        before.failure.is_none() && ruling.edits.iter().all(|it| it.kind == EditKind::Wait);
    if doubts.is_empty() && (only_asks_more || run.comparison.is_verified()) {
        return Review {
            result: ReviewResult::Verified,
            reason: report::does_the_same(&run.comparison),
        };
    }
    Review::unverified(report::open_questions(ruling, doubts))
}

/// Whether a difference shows that an old step does something else now. The others may come from a
/// step that was added, or from a page that only looks different.
fn is_other_behaviour(difference: &Difference) -> bool {
    !matches!(
        difference,
        Difference::OtherWrite { expected: None, .. }
            | Difference::AddedFields { .. }
            | Difference::NoEvidence { .. }
            | Difference::PageChange { .. }
    )
}
