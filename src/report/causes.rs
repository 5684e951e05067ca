//! The cases of a command by their cause, sorted by what a reader has to do about them.

use super::{Entry, list};
use crate::{
    text::{collapse, count, head},
    types::Verdict,
};

/// In the order of the reports.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Fixed,
    NeedsDecision,
    LooksLikeBug,
}

const MAX_NAMED_TESTS: usize = 3;

impl Section {
    pub fn of(entry: &Entry) -> Self {
        let is_changed_feature =
            matches!(entry.summary["diagnosis"].as_str(), Some("removed" | "behaves_differently"));
        match entry.verdict {
            Verdict::Repaired | Verdict::Duplicate => Self::Fixed,
            Verdict::AppDefect => Self::LooksLikeBug,
            Verdict::NoSafeFix if is_changed_feature && entry.details.suggestion.is_empty() => {
                Self::LooksLikeBug
            }
            Verdict::NoSafeFix | Verdict::NotReproduced | Verdict::Environment => {
                Self::NeedsDecision
            }
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Fixed => "Fixed",
            Self::NeedsDecision => "Needs your decision",
            Self::LooksLikeBug => "Looks like a bug",
        }
    }
}

pub struct Cause<'a> {
    pub section: Section,
    /// The case that says most about it comes first.
    pub entries: Vec<&'a Entry>,
}

/// Whether `entry` has nothing to add to what `lead` says.
pub fn repeats(entry: &Entry, lead: &Entry) -> bool {
    let has_own_edit =
        entry.verdict == Verdict::Repaired || entry.details.suggestion != lead.details.suggestion;
    let has_same_end = entry.verdict == lead.verdict || (entry.is_fixed() && lead.is_fixed());
    !entry.details.cause.is_empty()
        && entry.details.cause == lead.details.cause
        && has_same_end
        && !has_own_edit
}

/// Within a section, the cause with the most tests comes first.
pub fn by_cause(entries: &[Entry]) -> Vec<Cause<'_>> {
    let mut entries: Vec<_> = entries.iter().collect();
    entries.sort_by_key(|it| it.verdict == Verdict::Duplicate);
    let mut causes: Vec<Cause> = Vec::new();
    for entry in entries {
        match causes.iter_mut().find(|it| repeats(entry, it.lead())) {
            Some(cause) => cause.entries.push(entry),
            None => causes.push(Cause { section: Section::of(entry), entries: vec![entry] }),
        }
    }
    causes.sort_by_key(|it| (it.section, std::cmp::Reverse(it.entries.len())));
    causes
}

/// The causes of each section that has any.
pub fn sections<'c, 'a>(
    causes: &'c [Cause<'a>],
) -> impl Iterator<Item = (Section, &'c [Cause<'a>])> {
    causes.chunk_by(|a, b| a.section == b.section).map(|it| (it[0].section, it))
}

impl<'a> Cause<'a> {
    pub fn lead(&self) -> &'a Entry {
        self.entries[0]
    }

    /// Such as `tests/cart.ts:14`.
    pub fn place(&self) -> String {
        let (lead, location) = (self.lead(), &self.lead().summary["location"]);
        match (self.edit(), location["file"].as_str()) {
            (Some((place, _)), _) => place.clone(),
            (None, Some(file)) => format!("{file}:{}", location["line"]),
            (None, None) => lead.details.script.clone(),
        }
    }

    /// What has changed, or else what fails, in a line.
    pub fn what(&self) -> String {
        let lead = self.lead();
        // The reason for a defect begins with what is wrong with the app.
        if lead.verdict == Verdict::AppDefect {
            return head(&collapse(lead.reason.split(". ").next().unwrap_or("")), 200);
        }
        let text =
            self.edit().map(|it| &it.1).or(lead.details.failure.as_ref()).unwrap_or(&lead.reason);
        head(&collapse(text), 200)
    }

    /// The first edit of its fix, by its place.
    fn edit(&self) -> Option<&'a (String, String)> {
        self.lead().details.findings.iter().find(|(label, _)| label.contains(':'))
    }

    /// Such as "pays", or "30 tests: pays, cancels, orders and 27 more".
    pub fn tests(&self) -> String {
        let mut titles: Vec<_> = self
            .entries
            .iter()
            .take(MAX_NAMED_TESTS)
            .map(|it| head(&collapse(&it.details.title), 100))
            .collect();
        let more = self.entries.len() - titles.len();
        titles.extend((more > 0).then(|| format!("{more} more")));
        match self.entries.len() {
            1 => titles.concat(),
            all => format!("{}: {}", count(all, "test"), list(&titles)),
        }
    }
}
