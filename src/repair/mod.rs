//! The repairers that need no model, and what every repairer gives to the gate and gets back.

pub mod app_diff;
pub mod existing_fix;
pub mod locator;
pub mod step;
pub mod wait;

use std::path::PathBuf;

use app_diff::DiffFix;
use locator::{ElementChange, LocatorFix};
use step::StepFix;
use wait::WaitFix;

use crate::{
    change::Change,
    evidence::Hole,
    guard::{EditKind, PermittedEdit, Ruling, Violation},
    triage::Diagnosis,
    verify::Difference,
};

/// An edit that is put to the gate.
pub struct Candidate {
    pub author: Author,
    /// All that differs from the base, earlier edits of the same repair included.
    pub changes: Vec<Change>,
    /// The authors of the edits for later steps that were added to it, while its trial was watched.
    pub later_authors: Vec<Author>,
}

#[derive(Clone)]
pub enum Author {
    /// A fix that was made for another failure. It comes with its name, as a noun phrase.
    ExistingFix(String),
    AppDiff(Box<DiffFix>),
    Healer(Box<LocatorFix>),
    Steps(Box<StepFix>),
    Waits(Box<WaitFix>),
    /// It comes with the model's explanation.
    Agent(String),
    /// A commit hook or a filter has rewritten an accepted edit.
    CommitHook,
}

/// Why the gate did not accept a candidate.
pub enum Rejection {
    AlreadyRun,
    /// A person closed the pull request at this address, which had the same edit.
    TurnedDown(String),
    OutsideRepository(PathBuf),
    Guard(Vec<Violation>),
    /// The edit is a guess, and the app can write in a way that the gate cannot hold.
    UnsafeToTry(Hole),
    TooFewRuns(RunShortage),
    /// The run did something else than the reference. The most telling difference comes first.
    Differs(Vec<Difference>),
    /// These three come with the failure's headline.
    SameStepFails(String),
    EarlierStepFails(String),
    /// The runner did not get to the edited test. It comes with a sentence that says why.
    DidNotRun(String),
    WrongResult(String),
    /// The run showed a cause that no edit to the test should answer.
    OtherCause {
        diagnosis: Diagnosis,
        got_further: bool,
    },
    /// The run passed without getting through the step that had failed.
    StepSkipped,
    /// The run passed, but only because a locator may find nothing. It comes with a clause.
    NotBorneOut(String),
    /// It comes with a clause that names the test.
    BreaksRelatedTest(String),
    RelatedTestsNotRun(RunShortage),
}

/// `validation.maxRuns` leaves too few runs.
#[derive(Clone, Copy)]
pub struct RunShortage {
    pub used: u32,
    pub limit: u32,
    pub needed: u32,
}

impl Candidate {
    pub fn new(author: Author, changes: Vec<Change>) -> Self {
        Self { author, changes, later_authors: Vec::new() }
    }

    pub fn authors(&self) -> impl Iterator<Item = &Author> {
        [&self.author].into_iter().chain(&self.later_authors)
    }

    /// Whether the edit is worth a run only because the write gate makes a wrong one harmless.
    /// Nothing is known of an element that the agent has chosen until it has been run.
    pub fn is_guess(&self, ruling: &Ruling) -> bool {
        let chooses_target = |edit: &PermittedEdit| {
            !matches!(
                edit.kind,
                EditKind::Wait
                    | EditKind::RaiseTimeout
                    | EditKind::FollowWording(_)
                    | EditKind::ReplaceLocator { moves_check: true, .. }
            )
        };
        let is_agents = matches!(self.author, Author::Agent(_));
        self.authors().any(Author::is_guessing)
            || (is_agents && ruling.edits.iter().any(chooses_target))
    }
}

impl Author {
    pub fn locator_fix(&self) -> Option<&LocatorFix> {
        if let Self::Healer(fix) = self { Some(fix) } else { None }
    }

    pub fn diff_fix(&self) -> Option<&DiffFix> {
        if let Self::AppDiff(fix) = self { Some(fix) } else { None }
    }

    pub fn step_fix(&self) -> Option<&StepFix> {
        if let Self::Steps(fix) = self { Some(fix) } else { None }
    }

    /// Whether `differences` show that the edit has the wrong element. A control with other words
    /// and another write has nothing left of the old one.
    pub fn is_refuted_by(&self, differences: &[Difference]) -> bool {
        let has_other_words =
            self.locator_fix().is_some_and(|fix| fix.change == ElementChange::Renamed);
        differences.iter().any(|it| it.refutes() || (has_other_words && it.is_of_a_write()))
    }

    /// Whether it is the healer, with an element whose looks do not show it to be the old one,
    /// or with a new step.
    pub fn is_guessing(&self) -> bool {
        self.step_fix().is_some()
            || self.diff_fix().is_some_and(DiffFix::is_guess)
            || self.locator_fix().is_some_and(LocatorFix::is_guess)
    }
}

impl Rejection {
    /// Whether the candidate was run before it was rejected.
    pub fn needed_a_run(&self) -> bool {
        !matches!(
            self,
            Self::AlreadyRun
                | Self::TurnedDown(_)
                | Self::OutsideRepository(_)
                | Self::Guard(_)
                | Self::UnsafeToTry(_)
                | Self::TooFewRuns(_)
        )
    }
}
