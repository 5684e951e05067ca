//! The runs of one candidate: its trial behind the write gate, and the runs that confirm it.

use std::sync::{Arc, Mutex};

use super::{
    later_locators::{Watched, Watcher},
    reference::Loaded,
    validator::Validator,
    wording,
};
use crate::{
    app_diff::Rewrite,
    baseline::{Recording, observe},
    change,
    error::{Code, Error, Result},
    evidence::{Evidence, Trace},
    guard::{EditKind, Ruling},
    history::AppChange,
    playwright::live::SharedGate,
    repair::{Author, Candidate},
    runner::{Outcome, Oversight},
    threads::{blocking, lock},
    verify::{
        self, Comparison, Declared, Difference, Doubt, Findings, NewStep, Noise, Reference,
        RunKind, WriteGate, words_of,
    },
};

/// What the runs of a candidate are judged by.
pub struct Grounds<'a> {
    pub reference: &'a Loaded,
    /// The key of the test.
    pub test: &'a str,
    pub noise: Noise,
    pub change: Option<&'a AppChange>,
    /// What the edit is known to follow of that change.
    pub rewrites: Vec<Rewrite>,
    /// The steps that are known to be new.
    pub inserted: Vec<NewStep>,
    /// It follows the first run, if it is given.
    pub watcher: Option<Arc<Watcher>>,
}

pub enum RunEnd {
    /// It comes with the run's trace, where that has one.
    Passed(Option<Box<Trace>>),
    Failed(Arc<Evidence>),
}

/// A run, and how it compares with the reference.
pub struct JudgedRun {
    pub end: RunEnd,
    pub recording: Option<Recording>,
    pub comparison: Comparison,
    pub noise: Noise,
    /// Whether the gate ended the run at a write.
    pub was_stopped: bool,
    /// Whether the gate kept any write from the server.
    pub has_withheld_writes: bool,
    /// When it has substituted a locator, nothing else about the run counts.
    pub watched: Watched,
    counts_as_pass: bool,
    /// Whether a write differed in fields that one more run could show to be noise.
    has_undecided_write: bool,
}

impl JudgedRun {
    /// For a run that no write gate has had a part in.
    pub fn of(end: RunEnd, recording: Option<Recording>, comparison: Comparison) -> Self {
        Self {
            end,
            recording,
            comparison,
            noise: Noise::default(),
            was_stopped: false,
            has_withheld_writes: false,
            watched: Watched::default(),
            counts_as_pass: true,
            has_undecided_write: false,
        }
    }

    pub fn failure(&self) -> Option<&Arc<Evidence>> {
        if let RunEnd::Failed(failure) = &self.end { Some(failure) } else { None }
    }

    fn is_green(&self) -> bool {
        self.failure().is_none() && self.comparison.differences.is_empty()
    }

    fn has_wrong_element(&self) -> bool {
        let is_wrong = |it: &Difference| {
            matches!(it, Difference::OtherElement { .. } | Difference::OtherPage { .. })
        };
        self.comparison.differences.iter().any(is_wrong)
    }

    fn may_differ_by_noise(&self) -> bool {
        let differences = &self.comparison.differences;
        !differences.is_empty() && differences.iter().all(Difference::may_be_noise)
    }
}

/// Returns the run that decides: the first that falls short, or else the last that was needed.
pub async fn run(
    validator: &mut Validator<'_>,
    grounds: Grounds<'_>,
    candidate: &Candidate,
    ruling: &Ruling,
) -> Result<JudgedRun> {
    let mut noise = grounds.noise.clone();
    let mut declared = declared_by(candidate, ruling, &grounds);
    if let (Some(change), Ok(reference)) = (grounds.change, grounds.reference.clone()) {
        declared.rewordings =
            change.rewordings_in(&blocking(move || reference.texts()).await?).await?;
    }
    let has_reference = grounds.reference.is_ok();
    let runs = Runs { declared, grounds, candidate };
    noise.trusts_elements = !candidate.is_guess(ruling);

    // One run cannot tell noise from a difference, and runs are cheaper than a wrong payment.
    let mut run = runs.once(validator, RunKind::Trial, noise, None, has_reference).await?;
    if run.watched.has_substituted {
        return Ok(run);
    }
    let mut has_repeated_page = false;
    while !run.has_wrong_element() && validator.run_shortage().is_none() {
        if !run.has_undecided_write {
            if has_repeated_page || !run.may_differ_by_noise() {
                break;
            }
            has_repeated_page = true;
        }
        // What a web server remembers must not be learned as noise.
        run = runs.once(validator, RunKind::Trial, run.noise, run.recording, false).await?;
    }

    let mut passes = u32::from(run.counts_as_pass);
    let needed = validator.passes_needed();
    while run.is_green() && passes < needed {
        let (may_reuse, discarded) =
            (!has_reference || run.comparison.is_verified(), validator.discarded_runs);
        run = runs
            .once(validator, RunKind::Confirmation, run.noise, run.recording, may_reuse)
            .await?;
        // The edit itself may have failed there, so its passes in a row begin anew.
        if validator.discarded_runs > discarded {
            passes = 0;
        }
        validator.has_seen_flake |= run.failure().is_some() && !run.was_stopped;
        passes += 1;
    }
    for edit in &ruling.edits {
        if let EditKind::FollowWording(words) = &edit.kind {
            run.comparison.follows_rewording = true;
            run.comparison
                .doubt(Doubt::NewExpectation { old: words.old.clone(), new: words.new.clone() });
        }
    }
    for rewrite in runs.grounds.rewrites {
        if !run.comparison.rewrites.contains(&rewrite) {
            run.comparison.rewrites.push(rewrite);
        }
    }
    Ok(run)
}

fn declared_by(candidate: &Candidate, ruling: &Ruling, grounds: &Grounds) -> Declared {
    let mut declared = Declared {
        follows_address: grounds.rewrites.iter().any(|it| it.is_address),
        inserted: grounds.inserted.clone(),
        ..Declared::default()
    };
    for stretch in change::stretches(&candidate.changes) {
        declared.words.extend(
            words_of(&stretch.original_code).into_iter().chain(words_of(&stretch.fixed_code)),
        );
    }
    for edit in &ruling.edits {
        declared.removes_action |= matches!(edit.kind, EditKind::RemoveAction);
        declared.changes_path |= matches!(edit.kind, EditKind::ChangePath);
        declared.follows_wording |= matches!(edit.kind, EditKind::FollowWording(_));
    }
    declared
}

struct Runs<'a> {
    grounds: Grounds<'a>,
    candidate: &'a Candidate,
    declared: Declared,
}

impl Runs<'_> {
    /// `repeat` is the previous run of the same code. With `may_reuse`, the run may meet a used web server,
    /// and is made again with a new one unless it leaves nothing to doubt.
    async fn once(
        &self,
        validator: &mut Validator<'_>,
        kind: RunKind,
        noise: Noise,
        repeat: Option<Recording>,
        may_reuse: bool,
    ) -> Result<JudgedRun> {
        let may_reuse = may_reuse && validator.shortage_of(validator.passes_needed() + 1).is_none();
        let run = Box::pin(self.judged(validator, kind, noise.clone(), repeat.clone(), may_reuse))
            .await?;
        let stands = !validator.had_used_server
            || run.watched.has_substituted
            || run.comparison.is_verified()
            || self.grounds.reference.is_err();
        if stands {
            return Ok(run);
        }
        validator.distrust_server().await;
        Box::pin(self.judged(validator, kind, noise, repeat, false)).await
    }

    async fn judged(
        &self,
        validator: &mut Validator<'_>,
        kind: RunKind,
        noise: Noise,
        repeat: Option<Recording>,
        takes_used_server: bool,
    ) -> Result<JudgedRun> {
        let redactor = validator.context.config().redactor.clone();
        let new_gate = |reference: &Arc<Reference>| {
            WriteGate::new(reference.clone(), &self.declared, noise.clone(), kind, redactor.clone())
        };
        let gated = self
            .grounds
            .reference
            .clone()
            .map(|it| (it.clone(), Arc::new(Mutex::new(new_gate(&it)))));
        // A run that gives no verdict is made again, and must not find the gate half way through.
        let mut watching = None;
        let watcher =
            self.grounds.watcher.as_ref().filter(|_| kind == RunKind::Trial && repeat.is_none());
        let oversee = || {
            let oversight = Oversight {
                is_confirmation: kind == RunKind::Confirmation,
                takes_used_server,
                ..Oversight::default()
            };
            let Ok((reference, gate)) = &gated else { return oversight };
            *lock(gate) = new_gate(reference);
            let holds = watcher.map(|watcher| {
                let (sender, holds) = tokio::sync::mpsc::unbounded_channel();
                watching = Some(tokio::spawn(watcher.clone().watch(holds, gate.clone())));
                sender
            });
            Oversight { gate: Some(gate.clone() as SharedGate), holds, ..oversight }
        };
        let code = if matches!(self.candidate.author, Author::CommitHook) {
            "as committed"
        } else {
            "edited"
        };
        let end = match validator.run(&self.candidate.changes, code, oversee).await? {
            Outcome::Passed(trace) => RunEnd::Passed(trace),
            Outcome::Failed(evidence) => RunEnd::Failed(evidence.into()),
            Outcome::Moot(why) | Outcome::NoVerdict { why, .. } => {
                return Err(Error::new(Code::Command, why));
            }
        };

        let watched = match watching {
            Some(watching) => watching.await.map_err(Error::internal)?,
            None => Watched::default(),
        };

        let (test, declared) = (self.grounds.test.to_owned(), self.declared.clone());
        let mut run = blocking(move || {
            let (recording, is_whole) = match &end {
                RunEnd::Passed(trace) => (
                    trace.as_ref().map(|it| observe(it, &test, it.last_page(&test), &redactor)),
                    true,
                ),
                // When a later test of a serial group fails, the trace is that test's.
                RunEnd::Failed(failure)
                    if gated.is_ok() && failure.trace.is_some() && failure.test() == test =>
                {
                    (Some(verify::recording_of(failure, &redactor)), false)
                }
                RunEnd::Failed(_) => (None, false),
            };
            let mut run = JudgedRun {
                end,
                recording,
                comparison: Comparison::default(),
                noise,
                was_stopped: false,
                has_withheld_writes: false,
                watched,
                counts_as_pass: true,
                has_undecided_write: false,
            };
            let (reference, gate) = match gated {
                Ok(gated) => gated,
                Err(no_reference) => {
                    return JudgedRun { comparison: Comparison::of_doubt(no_reference), ..run };
                }
            };
            let gate = lock(&gate);
            (run.was_stopped, run.has_withheld_writes) =
                (gate.has_ended_the_run(), gate.has_withheld_writes());
            run.counts_as_pass = !gate.has_changed_the_run();
            let untraced = Recording::default();
            let trial = verify::Trial {
                recording: run.recording.as_ref().unwrap_or(&untraced),
                is_whole: is_whole && run.recording.is_some(),
                failed_step: run.failure().and_then(|it| verify::failed_step(it, &redactor)),
                repeat: repeat.as_ref(),
                gate: &gate,
                declared: &declared,
            };
            let Findings { mut comparison, noise, has_undecided_write } =
                verify::compare(&reference, &trial);
            // The steps after the failure may use a channel that the untouched run never reached.
            let trace = match &run.end {
                RunEnd::Passed(trace) => trace.as_deref(),
                RunEnd::Failed(failure) => failure.trace.as_ref(),
            };
            let holes = trace.into_iter().flat_map(|it| it.holes(&test));
            let doubts = holes.chain(reference.holes.iter().copied()).map(Doubt::Hole);
            doubts
                .chain(run.recording.is_none().then_some(Doubt::NoTrace))
                .chain(reference.passing.is_unverified.then_some(Doubt::UnverifiedBaseline))
                .for_each(|it| comparison.doubt(it));
            JudgedRun { comparison, noise, has_undecided_write, ..run }
        })
        .await?;
        wording::weigh(self.grounds.change, &mut run.comparison).await?;
        Ok(run)
    }
}
