//! A check may follow its element, but the source cannot show that the element is the same. The
//! reference shows that, or with none the page on which the check failed.

use std::collections::{BTreeSet, HashSet};

use super::{repair_state::RepairState, validator::Validator};
use crate::{
    change::{self, Change},
    error::Result,
    guard::{EditKind, PermittedEdit, Rule, Ruling, Violation},
    page::Page,
    repair::{
        Author, Candidate,
        locator::{self, Request},
    },
    script::{Script, Sources, decode, parse_printed_locator},
    text::js_string,
    verify::{Comparison, words_of},
};

pub struct MovedChecks {
    all: Vec<MovedCheck>,
    /// The keys of those that are known to look at the same element.
    pub confirmed: HashSet<String>,
}

#[derive(Clone)]
struct MovedCheck {
    /// The links of the locator, or the values of a constant in it, that were replaced.
    lost: Vec<String>,
    gained: Vec<String>,
    path: String,
    line: usize,
}

impl MovedChecks {
    /// None of them is confirmed yet.
    pub fn in_ruling(ruling: &Ruling) -> Self {
        let moved = |edit: &PermittedEdit| match &edit.kind {
            EditKind::ReplaceLocator { lost, gained, moves_check: true } => Some(MovedCheck {
                lost: lost.clone(),
                gained: gained.clone(),
                path: edit.path.clone(),
                line: edit.line,
            }),
            _ => None,
        };
        Self { all: ruling.edits.iter().filter_map(moved).collect(), confirmed: HashSet::new() }
    }

    pub async fn of(
        validator: &Validator<'_>,
        state: &RepairState,
        candidate: &Candidate,
        ruling: &Ruling,
    ) -> Result<Self> {
        let mut checks = Self { confirmed: state.confirmed_checks(), ..Self::in_ruling(ruling) };
        if validator.allows(Rule::MovedAssertion) {
            checks.all.clear();
            return Ok(checks);
        }
        // An existing fix may also move the checks of other tests, whose runs confirmed them.
        let is_settled = |check: &&MovedCheck| {
            let is_from_diff = state.reference.is_err()
                && candidate.author.diff_fix().is_some_and(|fix| fix.is_singled_out);
            matches!(candidate.author, Author::ExistingFix(_))
                || check.is_respelled()
                || is_from_diff
        };
        checks.confirmed.extend(checks.all.iter().filter(is_settled).map(MovedCheck::key));

        let open: Vec<_> = checks.open().cloned().collect();
        if state.reference.is_err() && !open.is_empty() {
            let known = candidate.author.locator_fix().map(|fix| fix.new_locator.clone());
            let edit = change::between(&state.current.changes, &candidate.changes);
            let confirm = move |request: &Request| -> Vec<String> {
                let request = &Request { sources: &before(&edit, request.sources), ..*request };
                let holds = |check: &&MovedCheck| {
                    check.holds_on_page(request, known.as_deref()) == Some(true)
                };
                open.iter().filter(holds).map(MovedCheck::key).collect()
            };
            checks
                .confirmed
                .extend(state.examine(validator, &state.current.failure, confirm).await?);
        }
        Ok(checks)
    }

    /// Confirms each check whose new element has been compared with its old one.
    pub fn confirm_by(&mut self, comparison: &Comparison) {
        let was_compared = |check: &&MovedCheck| {
            comparison.compared_locators.iter().any(|it| check.is_part_of(it))
        };
        self.confirmed.extend(self.all.iter().filter(was_compared).map(MovedCheck::key));
    }

    fn open(&self) -> impl Iterator<Item = &MovedCheck> {
        self.all.iter().filter(|check| !self.confirmed.contains(&check.key()))
    }

    /// One for each check that is not confirmed.
    pub fn violations(&self) -> Vec<Violation> {
        let violation = |check: &MovedCheck| {
            let what = format!(
                "a check now uses {} in place of {}, and nothing shows that this is the same element",
                check.gained.join("."),
                check.lost.join(".")
            );
            Violation::new(Rule::MovedAssertion, check.path.clone(), Some(check.line), what)
        };
        self.open().map(violation).collect()
    }
}

impl MovedCheck {
    /// It is the same after a formatter has changed the quotes or the spaces.
    fn key(&self) -> String {
        format!("{}>{}", letters(&self.lost), letters(&self.gained))
    }

    /// Whether only the punctuation or the case has changed, as from `#order-total` to `#orderTotal`.
    fn is_respelled(&self) -> bool {
        letters(&self.lost) == letters(&self.gained)
    }

    /// The source may hold variables where `locator` has their values, so one new word is enough.
    fn is_part_of(&self, locator: &str) -> bool {
        let [lost, gained] = [&self.lost, &self.gained].map(|links| words_of(&links.join(" ")));
        let new_words: BTreeSet<_> = &gained - &lost;
        let words = words_of(locator);
        if new_words.is_empty() {
            !gained.is_disjoint(&words)
        } else {
            !new_words.is_disjoint(&words)
        }
    }

    /// Whether the edited locator finds the element that the old one's own words single out.
    /// `known` is that locator, where the author has said what it is.
    fn holds_on_page(&self, request: &Request, known: Option<&str>) -> Option<bool> {
        let edited = match known.filter(|it| self.is_part_of(it)) {
            Some(known) => known.to_owned(),
            None => {
                let failed = request.evidence.failure.locator.as_ref()?.as_ref().ok()?.to_string();
                let (old, new) = (printed(&self.lost), printed(&self.gained));
                (!old.is_empty() && failed.contains(&old))
                    .then(|| failed.replacen(&old, &new, 1))?
            }
        };
        let page = Page::new(&request.evidence.page.as_ref()?.root);
        let meant = locator::by_own_words(request, &page)?;
        let found = page.find(&parse_printed_locator(&edited).ok()?).ok()?;
        Some(
            found
                .iter()
                .any(|&it| it == meant || (it.contains(meant) && it.text() == meant.text())),
        )
    }
}

/// The sources as they were when the check failed. The edited ones already reach the new element,
/// which would look as if another step were meant for it.
fn before(edit: &[Change], edited: &Sources) -> Sources {
    let restored = |script: &Script| {
        let text = match edit.iter().find(|it| it.path == script.path) {
            Some(change) => decode(change.before.as_ref()?).ok()?,
            None => script.text.clone(),
        };
        Script::parse(&script.path, text).ok()
    };
    Sources { scripts: edited.scripts.iter().filter_map(restored).collect(), problems: Vec::new() }
}

fn letters(links: &[String]) -> String {
    links.concat().to_lowercase().replace(|it: char| !it.is_alphanumeric(), "")
}

/// Links as they stand in a locator that Playwright prints.
fn printed(links: &[String]) -> String {
    let calls: std::result::Result<Vec<_>, _> =
        links.iter().map(|it| parse_printed_locator(it).map(|it| it.to_string())).collect();
    calls.map_or_else(
        |_| js_string(&links.concat(), '\'').trim_matches('\'').to_owned(),
        |calls| calls.join("."),
    )
}
