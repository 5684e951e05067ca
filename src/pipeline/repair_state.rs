//! How far the repair of a case has come, over all its attempts.

use std::{collections::HashSet, sync::Arc};

use super::{
    cause, diff_turn,
    evaluate::{Accepted, Proof},
    history::HistoryFindings,
    provoke::Provoked,
    reference::Loaded,
    reproduce::location_of,
    step_turn::Leads,
    suggest::Suggestion,
    validator::Validator,
};
use crate::{
    agent::Tried,
    baseline::fault_of,
    change::{self, Change},
    delivery::History,
    details::Rejected,
    error::Result,
    evidence::{Evidence, Trace},
    history::AppChange,
    repair::{
        Author, Candidate, Rejection,
        locator::{self, LocatorFix, Request},
    },
    threads::blocking,
    triage::{Diagnosis, triage},
    types::{Location, Verdict},
    verify::{Difference, Noise},
};

pub struct RepairState {
    /// How the untouched test failed.
    pub first_failure: Arc<Evidence>,
    pub reference: Loaded,
    pub history: Option<HistoryFindings>,
    /// It is set when the test fails only under a schedule.
    pub race: Option<Arc<Provoked>>,
    /// The edits so far, and the last failure that was seen.
    pub current: Checkpoint,
    /// The edits that the gate has accepted, oldest first.
    accepted: Vec<AcceptedEdit>,
    /// Changes that have been run. Another run of one would prove nothing new.
    pub already_run: Vec<Vec<Change>>,
    /// The last existing fix that was rejected. A repairer may come up with the same edit.
    pub rejected_fix: Option<(Vec<Change>, Rejection)>,
    /// The edits that were rejected, for the agent and the report.
    pub tried: Vec<Tried>,
    /// The elements that the healer considered for the current failure, and did not take.
    pub other_elements: Vec<Rejected>,
    /// The summaries of the controls whose trial was stopped at a write.
    pub writing_controls: Vec<String>,
    pub suggestion: Option<Suggestion>,
    /// What a reviewer should know, in sentences.
    pub notes: Vec<String>,
    pub on_github: History,
}

#[derive(Clone)]
pub struct Checkpoint {
    pub changes: Vec<Change>,
    pub failure: Arc<Evidence>,
    pub cause: String,
    pub location: Option<Location>,
}

struct AcceptedEdit {
    /// The checkpoint whose failure it got past.
    from: Checkpoint,
    author: Author,
    /// Edits that were accepted together share one.
    proof: Arc<Proof>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Passed,
    /// The step passes, and a later one fails.
    Further,
}

impl Progress {
    pub fn has_passed(self) -> bool {
        self == Self::Passed
    }
}

impl Checkpoint {
    /// The workspace must hold `changes`.
    async fn new(
        validator: &Validator<'_>,
        changes: Vec<Change>,
        failure: Arc<Evidence>,
    ) -> Result<Self> {
        let (load, script) = (validator.source_loader(), validator.script.clone());
        blocking(move || {
            let sources = load();
            let (cause, location) =
                (cause::of(&failure, &sources, &script), location_of(&failure, &sources));
            Self { changes, failure, cause, location }
        })
        .await
    }
}

impl RepairState {
    pub async fn new(
        validator: &mut Validator<'_>,
        failure: Arc<Evidence>,
        reference: Loaded,
    ) -> Result<Self> {
        let current = Checkpoint::new(validator, Vec::new(), failure.clone()).await?;
        validator.log.details.cause.clone_from(&current.cause);
        Ok(Self {
            current,
            first_failure: failure,
            reference,
            history: None,
            race: None,
            accepted: Vec::new(),
            already_run: Vec::new(),
            rejected_fix: None,
            tried: Vec::new(),
            other_elements: Vec::new(),
            writing_controls: Vec::new(),
            suggestion: None,
            notes: Vec::new(),
            on_github: History::default(),
        })
    }

    /// Has `work` look at a failure of the code in the workspace, as the healer does.
    pub async fn examine<T: Send + 'static>(
        &self,
        validator: &Validator<'_>,
        failure: &Arc<Evidence>,
        work: impl FnOnce(&Request) -> T + Send + 'static,
    ) -> Result<T> {
        let reported_step = failure.is_reported.then(|| validator.case.failure.step.clone());
        let title =
            validator.case.script.test.as_ref().and_then(|it| it.title_path.last().cloned());
        let step_name = failure.step.clone().or(reported_step).or(title).unwrap_or_default();
        let load = validator.source_loader();
        let (failure, reference) = (failure.clone(), self.reference.clone().ok());
        let redactor = validator.context.config().redactor.clone();
        blocking(move || {
            let old_page = reference.and_then(|it| it.page_of_step(&failure, &redactor));
            let sources = load();
            work(&Request {
                evidence: &failure,
                sources: &sources,
                step_name: &step_name,
                old_page: old_page.as_ref(),
            })
        })
        .await
    }

    /// Returns the cause that no edit should answer. Other content is none where the app's diff
    /// shows it to be a rewording, or as long as a changed step may explain it.
    pub async fn triage(
        &self,
        validator: &Validator<'_>,
        failure: &Arc<Evidence>,
    ) -> Result<Option<Diagnosis>> {
        // The test has passed with these very values, so a wrong one is late, or comes from a race in the app.
        if let Some(race) = &self.race {
            return race.fault_of_app(failure, &validator.context.config().redactor).await;
        }
        let diagnosis = self.diagnose(validator, failure).await?;
        let is_reworded = diagnosis.as_ref().is_some_and(|it| it.is_about_content)
            && diff_turn::propose(validator, self, failure).await?.has_rewording;
        let may_be_a_step = self.reference.is_ok()
            && diagnosis
                .as_ref()
                .is_some_and(|it| it.finding.verdict == Verdict::AppDefect && it.is_about_content)
            && !Leads::of(validator, self, failure).await?.is_empty();
        Ok(diagnosis.filter(|_| !is_reworded && !may_be_a_step))
    }

    /// What the failure looks like by itself.
    pub async fn diagnose(
        &self,
        validator: &Validator<'_>,
        failure: &Arc<Evidence>,
    ) -> Result<Option<Diagnosis>> {
        let usual: HashSet<_> =
            self.reference.iter().flat_map(|it| it.passing.faults.clone()).collect();
        let redactor = validator.context.config().redactor.clone();
        let diagnose = move |request: &Request| {
            let is_usual = |it: &_| fault_of(it, &redactor).is_some_and(|it| usual.contains(&it));
            triage(
                request.evidence,
                request.sources,
                &|| locator::has_successor(request),
                &is_usual,
            )
        };
        self.examine(validator, failure, diagnose).await
    }

    pub async fn change_for(&self, failure: &Evidence) -> Result<Option<Arc<AppChange>>> {
        match &self.history {
            Some(history) => history.change_for(failure).await,
            None => Ok(None),
        }
    }

    pub fn blame(&self) -> Option<&crate::report::Blame> {
        self.history.as_ref()?.blame.as_ref()
    }

    /// Where no commit is blamed yet, a first edit that follows the diff may tell which it was.
    pub async fn blame_by_fix(&mut self, validator: &mut Validator<'_>) -> Result<()> {
        let rewrite = self.accepted.first().and_then(|it| it.author.diff_fix()?.rewrites.first());
        match self.history.as_mut().zip(rewrite) {
            Some((history, rewrite)) => {
                history.blame_for_file(validator, &rewrite.path, &self.first_failure).await
            }
            None => Ok(()),
        }
    }

    /// Makes an accepted edit the new checkpoint.
    pub async fn keep(
        &mut self,
        validator: &Validator<'_>,
        candidate: Candidate,
        accepted: Accepted,
    ) -> Result<Progress> {
        let Candidate { author, changes, later_authors } = candidate;
        let from = self.current.clone();
        let troubles =
            from.failure.own_troubles.iter().map(|it| format!("Also seen on the page: {it}"));
        let new_notes: Vec<_> = troubles
            .chain(from.failure.gaps.iter().cloned())
            .filter(|it| !self.notes.contains(it))
            .collect();
        self.notes.extend(new_notes);
        self.already_run.push(changes.clone());
        self.other_elements.clear();
        self.suggestion = None;
        let proof = Arc::new(accepted.proof);
        let edits = [(from, author)]
            .into_iter()
            .chain(accepted.later_checkpoints.into_iter().zip(later_authors));
        self.accepted.extend(edits.map(|(from, author)| AcceptedEdit {
            from,
            author,
            proof: proof.clone(),
        }));
        let Some(failure) = accepted.later_failure else {
            self.current.changes = changes;
            return Ok(Progress::Passed);
        };
        self.current = Checkpoint::new(validator, changes, failure).await?;
        Ok(Progress::Further)
    }

    pub fn note_rejection(&mut self, candidate: &Candidate, rejection: &Rejection) {
        if rejection.needed_a_run() {
            self.already_run.push(candidate.changes.clone());
        }
        if let (Some(fix), Rejection::Differs(differences)) =
            (candidate.author.locator_fix(), rejection)
            && differences.iter().any(|it| matches!(it, Difference::OtherWrite { .. }))
        {
            self.writing_controls.push(fix.new_element.clone());
        }
    }

    /// Goes back to an earlier checkpoint, if `changes` are one. How the test fails there is known.
    pub fn return_to(&mut self, changes: &[Change]) -> bool {
        let Some(index) = self.accepted.iter().position(|edit| edit.from.changes == changes) else {
            return false;
        };
        self.current = self.accepted[index].from.clone();
        self.accepted.truncate(index);
        self.suggestion = None;
        true
    }

    /// What the gate found for the latest edit, which covers the earlier ones too.
    pub fn proof(&self) -> Option<&Proof> {
        self.accepted.last().map(|edit| &*edit.proof)
    }

    pub fn noise(&self) -> Noise {
        self.proof().map(|proof| proof.noise.clone().without_suspects()).unwrap_or_default()
    }

    pub fn confirmed_checks(&self) -> HashSet<String> {
        self.proof().map(|proof| proof.confirmed_checks.clone()).unwrap_or_default()
    }

    fn repairs(&self) -> impl Iterator<Item = &AcceptedEdit> {
        self.accepted.iter().filter(|edit| !matches!(edit.author, Author::CommitHook))
    }

    /// Each failure that the test has had, oldest first.
    pub fn failures(&self) -> Vec<Arc<Evidence>> {
        self.accepted
            .iter()
            .map(|edit| &edit.from)
            .chain([&self.current])
            .map(|it| it.failure.clone())
            .collect()
    }

    /// Every cause that the edits so far fix.
    pub fn causes(&self) -> Vec<String> {
        self.repairs().map(|edit| edit.from.cause.clone()).collect()
    }

    /// The causes that had no fix before.
    pub fn own_causes(&self) -> Vec<String> {
        let own = self.repairs().filter(|edit| !matches!(edit.author, Author::ExistingFix(_)));
        own.map(|edit| edit.from.cause.clone()).collect()
    }

    /// The authors of the edits so far. The agent may have undone one of the healer's, since a
    /// wrong click gets further too, and that one is left out.
    pub fn authors(&self) -> Vec<Author> {
        let was_rewritten =
            self.accepted.iter().any(|edit| matches!(edit.author, Author::CommitHook));
        let is_kept = |author: &&Author| {
            was_rewritten
                || author.locator_fix().is_none_or(|fix| is_written_in(fix, &self.current.changes))
        };
        self.accepted.iter().map(|edit| &edit.author).filter(is_kept).cloned().collect()
    }

    /// Whether every step that has failed so far succeeds in `trace`. A later edit may have dropped one.
    pub fn all_steps_pass_in(&self, trace: &Trace, changes: &[Change]) -> bool {
        let earlier = self.accepted.iter().map(|edit| &edit.from);
        // Once the test has passed, its last failure is among the earlier checkpoints.
        let is_open = !self
            .accepted
            .iter()
            .any(|edit| Arc::ptr_eq(&edit.from.failure, &self.current.failure));
        earlier.chain(is_open.then_some(&self.current)).all(|checkpoint| {
            checkpoint.failure.step_passes_in(trace, &change::between(&checkpoint.changes, changes))
                != Some(false)
        })
    }
}

/// Whether what the healer wrote is in `changes`.
pub fn is_written_in(fix: &LocatorFix, changes: &[Change]) -> bool {
    let after = changes.iter().find(|it| it.path == fix.path).and_then(|it| it.after.as_deref());
    after.is_some_and(|text| String::from_utf8_lossy(text).contains(&fix.written))
}
