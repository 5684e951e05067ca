//! The result of comparing a run with the reference. Elements and writes are named as people read them.

use crate::{
    app_diff::{Refusal, Rewrite},
    evidence::Hole,
    matcher::Invariant,
};

#[derive(Debug, Clone, Default)]
pub struct Comparison {
    /// Any one of these rejects the edit.
    pub differences: Vec<Difference>,
    /// Any one of these leaves the fix unverified.
    pub doubts: Vec<Doubt>,
    /// What was compared, and found to be the same.
    pub agreements: Vec<Agreement>,
    /// The edited locators whose element was compared with the old one.
    pub compared_locators: Vec<String>,
    /// Where the app's diff wrote the new words that the edit follows.
    pub rewrites: Vec<Rewrite>,
    /// Whether one of those is of words that a user reads, or that a check expects.
    pub follows_rewording: bool,
    /// Whether the run makes the write of a step that the edit has removed, or sets the value that it picked.
    pub does_work_of_removed_step: bool,
}

/// Something that the run did otherwise than the reference.
#[derive(Debug, Clone, PartialEq)]
pub enum Difference {
    /// A write that the reference did not make. `expected` is the one that it made instead.
    OtherWrite {
        made: String,
        expected: Option<String>,
        was_stopped: bool,
    },
    /// A write of the reference, with other values in `fields`.
    OtherValues {
        write: String,
        fields: Vec<String>,
        was_stopped: bool,
    },
    /// A write of the reference, with more fields, from a control that may be another one.
    AddedFields {
        write: String,
        fields: Vec<String>,
    },
    MissingWrite(String),
    /// A write that depends on how fast the run is.
    WriteAtOtherPace(String),
    /// The test passes under this schedule, in which a response fails. It did not before the edit.
    PassesInSpiteOf(String),
    RefusedWrite {
        write: String,
        status: u16,
    },
    OtherElement {
        old: String,
        new: String,
        invariant: Invariant,
    },
    /// The step ran on another page than in the reference.
    OtherPage {
        old: String,
        new: String,
    },
    /// A check that only asks for presence now finds an element that says something else.
    OtherContent {
        old: String,
        new: String,
    },
    /// The old locator spells out a number or an address, and the element now has another.
    OtherValue {
        old: String,
        new: String,
    },
    /// The element shows other words, and the app's diff speaks against them.
    OtherWords {
        old: String,
        new: String,
        refusal: Refusal,
    },
    /// The old check was true only after the action before it. The new one is true without it.
    IdleCheck {
        new: String,
    },
    Address {
        old: String,
        new: String,
    },
    /// The entry of storage, or the cookie.
    State(String),
    /// A dialog, a popup or a download.
    Event {
        kind: String,
        was_expected: bool,
    },
    Reads {
        old: String,
        new: String,
    },
    /// Some of what only the reference's step changed, and of what only this run's did.
    PageChange {
        missing: Vec<String>,
        extra: Vec<String>,
    },
    /// The page changed in the same way, but for other data.
    OtherData {
        old: String,
        new: String,
    },
    Order,
    /// A step was removed, and the reference does not show that nothing is lost with it.
    DroppedStep(String),
    /// Neither the looks of the element nor its effect show that it is the old one.
    NoEvidence {
        new: String,
    },
}

/// Something that keeps a fix from being verified, though nothing contradicts it.
#[derive(Debug, Clone, PartialEq)]
pub enum Doubt {
    NoBaseline,
    /// There is a baseline, but it does not have the step that fails.
    StepNotInBaseline,
    /// The baseline is the run of a repair that was not verified.
    UnverifiedBaseline,
    NoTrace,
    /// The repair of a race had no time or no run left for this schedule.
    NotRunUnder(String),
    /// The old test has lost its race in every run, so its writes are not known.
    NeverPassed,
    /// The words that a user reads have changed, and the app's diff does not show that this was meant.
    NewWords {
        old: String,
        new: String,
        /// The old and the new words by themselves.
        texts: [String; 2],
    },
    /// A check expects new words, as the app's diff wrote them.
    NewExpectation {
        old: String,
        new: String,
    },
    /// The step, which is named, has no effect that can be observed.
    NothingObserved(String),
    UncertainElement(String),
    /// The step now goes through this old control, which may always have led to a twin of its target.
    MayBeOtherRoute(String),
    AddedField {
        write: String,
        field: String,
    },
    /// A write whose content could not be compared.
    UnreadWrite(String),
    /// A write that differed and was kept from the server in every run.
    WithheldWrite(String),
    /// A difference that other evidence outweighs.
    Differs(Difference),
    Hole(Hole),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Agreement {
    Write(String),
    Address(String),
    State(String),
    Event(String),
    PageChange,
    /// The test passes under this schedule, under which it failed, and under others.
    Schedule(String),
    /// A check looks at the element that it looked at.
    Element(String),
}

impl Comparison {
    pub fn of_doubt(doubt: Doubt) -> Self {
        Self { doubts: vec![doubt], ..Self::default() }
    }

    pub fn is_verified(&self) -> bool {
        self.differences.is_empty() && self.doubts.is_empty() && !self.agreements.is_empty()
    }

    pub fn doubt(&mut self, doubt: Doubt) {
        if !self.doubts.contains(&doubt) {
            self.doubts.push(doubt);
        }
    }

    pub(super) fn agree(&mut self, agreement: Agreement) {
        if !self.agreements.contains(&agreement) {
            self.agreements.push(agreement);
        }
    }
}

impl Difference {
    /// Whether a second run of the same code could show that this is only noise.
    pub fn may_be_noise(&self) -> bool {
        match self {
            Self::PageChange { missing, extra } => !missing.is_empty() && !extra.is_empty(),
            Self::Address { .. } | Self::State(_) | Self::OtherData { .. } => true,
            Self::OtherContent { .. } | Self::Order => true,
            _ => false,
        }
    }

    /// Whether it shows that the edit is wrong. After the other differences, the app may as well
    /// have changed what the right element does, and a person must decide.
    pub fn refutes(&self) -> bool {
        matches!(
            self,
            Self::OtherWrite { expected: Some(_), .. }
                | Self::OtherElement { .. }
                | Self::OtherPage { .. }
        )
    }

    /// Whether one more step, which finishes the action, could make up for it.
    pub fn may_be_unfinished(&self) -> bool {
        matches!(
            self,
            Self::MissingWrite(_)
                | Self::PageChange { .. }
                | Self::Event { .. }
                | Self::Address { .. }
                | Self::State(_)
        )
    }

    pub fn is_of_a_write(&self) -> bool {
        matches!(self, Self::OtherWrite { .. } | Self::OtherValues { .. } | Self::MissingWrite(_))
    }
}
