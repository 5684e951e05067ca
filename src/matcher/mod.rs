//! Finds an element of an old page again on a new one.
//!
//! One weighted score ranks the candidates, and a few invariants rule candidates out. Nothing here
//! knows a language: words are only compared with each other.

mod invariants;
mod kind;
mod profile;
mod score;
pub mod words;

pub use invariants::{Invariant, Purpose, has_other_value, meets_conditions};
use invariants::{one_to_one, same_record};
pub use kind::{Kind, control_around, says_it_opens};
use profile::Entry;
pub use profile::{Profile, Profiles, Properties, key};
pub use score::{Features, WEIGHTS};

use crate::page::{Element, Page};

pub const TEST_ID_ATTRIBUTES: &[&str] =
    &["data-testid", "data-test-id", "data-test", "data-qa", "data-cy"];

/// The best candidate is a clear match when the model gives it at least this probability.
const CLEAR_PROBABILITY: f32 = 0.7;
/// The search ends with this many candidates, or when it has examined `MAX_EXAMINED` elements.
const MAX_CANDIDATES: usize = 8;
const MAX_EXAMINED: usize = 60;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Identity {
    /// The new element is the clear best match.
    Same,
    /// No invariant speaks against it.
    Possible,
    Different(Invariant),
}

/// Says whether `new` is what `old` was. They are on different pages. An icon or a span inside a
/// control stands for that control.
pub fn identity(old: Element, new: Element) -> Identity {
    let (old, new) = (control_around(old), control_around(new));
    let pages = PageMatcher::new(old.page(), new.page());
    if let Some(invariant) = pages.broken_invariant(old, new) {
        return Identity::Different(invariant);
    }
    let ranking = pages.rank(old, |it| it == new || !it.is_hidden());
    let is_new = |best: Element| {
        control_around(best) == new
            || ((best.contains(new) || new.contains(best)) && best.text() == new.text())
    };
    match ranking.candidates.first() {
        Some(best) if ranking.is_clear && is_new(best.element) => Identity::Same,
        _ => Identity::Possible,
    }
}

pub struct Candidate<E> {
    pub element: E,
    pub features: Features,
    pub score: f32,
    /// The old element was in a row or card, and this one's does not show the same data.
    pub has_other_data: bool,
    /// It stands among other words, away from an old place that still exists.
    pub is_elsewhere: bool,
}

pub struct Ranking<E> {
    /// The elements that no invariant rules out, best first.
    pub candidates: Vec<Candidate<E>>,
    /// The elements that an invariant rules out, best first.
    pub ruled_out: Vec<(E, Invariant)>,
    /// Whether the first candidate is the old element, as far as looks can show.
    pub is_clear: bool,
}

impl<E> Default for Ranking<E> {
    fn default() -> Self {
        Self { candidates: Vec::new(), ruled_out: Vec::new(), is_clear: false }
    }
}

/// Matches the profiles of two pages. An element is an index into its page's profiles.
pub struct Matcher {
    old: Profiles,
    new: Profiles,
    pub weights: Features,
    pub clear_probability: f32,
}

impl Matcher {
    pub fn new(mut old: Profiles, mut new: Profiles) -> Self {
        Profiles::weigh_words(&mut old, &mut new);
        Self {
            old,
            new,
            weights: WEIGHTS.map(|(_, weight)| weight),
            clear_probability: CLEAR_PROBABILITY,
        }
    }

    /// Scores a pair without regard to the rest of the page.
    fn similarity(&self, old: Entry, new: Entry) -> f32 {
        score::score(&score::features(old, new), &self.weights)
    }

    /// `is_eligible` says which of the new elements could be meant at all.
    pub fn rank(&self, target: usize, is_eligible: impl Fn(usize) -> bool) -> Ranking<usize> {
        let old = self.old.at(target);
        let record = same_record::Record::of(old);
        let mut ranking = Ranking::<usize>::default();
        let (mut examined, mut rival_lead) = (0, f32::MIN);
        let eligible: Vec<_> = self.new.entries().filter(|it| is_eligible(it.index)).collect();
        for mut candidate in self.scored(old, &eligible) {
            let new = self.new.at(candidate.element);
            // A link and the span in it are one control, and the better of the two stands for it.
            let is_seen =
                ranking.candidates.iter().any(|it| new.is_nested_with(self.new.at(it.element)))
                    || ranking.ruled_out.iter().map(|it| self.new.at(it.0)).any(|other| {
                        other.profile().text == new.profile().text && new.is_nested_with(other)
                    });
            if is_seen {
                continue;
            }
            let standing = record.as_ref().map(|it| it.standing_of(new));
            // A long list has any number of other records, which must not use up the search.
            if standing == Some(same_record::Standing::Other) {
                if ranking.ruled_out.len() < MAX_CANDIDATES {
                    ranking.ruled_out.push((new.index, Invariant::SameRecord));
                }
                continue;
            }
            let lead = one_to_one::lead_of_rival(self, old, new, record.as_ref());
            if one_to_one::is_decisive(lead) {
                ranking.ruled_out.push((new.index, Invariant::OneToOne));
            } else {
                if ranking.candidates.is_empty() {
                    rival_lead = lead;
                }
                candidate.has_other_data = standing == Some(same_record::Standing::Unknown);
                ranking.candidates.push(candidate);
            }
            examined += 1;
            if ranking.candidates.len() == MAX_CANDIDATES || examined == MAX_EXAMINED {
                break;
            }
        }
        let old_place = score::OldPlace::new(old, &eligible);
        let best = ranking.candidates.first().map(|it| self.new.at(it.element));
        let displacement = best.map_or(0.0, |it| old_place.displacement(it));
        for candidate in &mut ranking.candidates {
            candidate.features[score::DISPLACEMENT] = displacement;
            candidate.is_elsewhere = old_place.is_left_by(self.new.at(candidate.element));
        }
        ranking.is_clear = self.is_clear(&ranking.candidates, rival_lead);
        ranking
    }

    /// The alternatives to the best candidate are another candidate, no element at all, and that
    /// it succeeds another element of the old page.
    fn is_clear(&self, candidates: &[Candidate<usize>], rival_lead: f32) -> bool {
        let Some((best, others)) = candidates.split_first() else { return false };
        let others = others.iter().filter(|it| !it.is_elsewhere).map(|it| it.score - best.score);
        let gone = -score::score(&best.features, &self.weights);
        let odds_against: f32 = others.chain([gone, rival_lead]).map(f32::exp).sum();
        1.0 / (1.0 + odds_against) >= self.clear_probability
            && !best.has_other_data
            && !best.is_elsewhere
    }

    /// Returns a candidate for each element, best first.
    fn scored(&self, old: Entry, elements: &[Entry]) -> Vec<Candidate<usize>> {
        let candidate = |&new: &Entry| {
            let features = score::features(old, new);
            let score = score::score(&features, &self.weights);
            Candidate {
                element: new.index,
                features,
                score,
                has_other_data: false,
                is_elsewhere: false,
            }
        };
        let mut scored: Vec<_> = elements.iter().map(candidate).collect();
        scored.sort_by(|a, b| b.score.total_cmp(&a.score));
        scored
    }
}

/// A `Matcher` for the elements of two pages.
pub struct PageMatcher<'old, 'new> {
    matcher: Matcher,
    old: Vec<Element<'old>>,
    new: Vec<Element<'new>>,
}

impl<'old, 'new> PageMatcher<'old, 'new> {
    pub fn new(old: &'old Page, new: &'new Page) -> Self {
        let ((old_profiles, old), (new_profiles, new)) =
            (Profiles::of_page(old), Profiles::of_page(new));
        Self { matcher: Matcher::new(old_profiles, new_profiles), old, new }
    }

    pub fn rank(
        &self,
        old: Element,
        is_eligible: impl Fn(Element<'new>) -> bool,
    ) -> Ranking<Element<'new>> {
        let Some(target) = self.old.iter().position(|&it| it == old) else {
            return Ranking::default();
        };
        let ranking = self.matcher.rank(target, |it| is_eligible(self.new[it]));
        let with_element = |it: Candidate<usize>| {
            let Candidate { element, features, score, has_other_data, is_elsewhere } = it;
            Candidate { element: self.new[element], features, score, has_other_data, is_elsewhere }
        };
        Ranking {
            candidates: ranking.candidates.into_iter().map(with_element).collect(),
            ruled_out: ranking.ruled_out.into_iter().map(|(it, why)| (self.new[it], why)).collect(),
            is_clear: ranking.is_clear,
        }
    }

    fn broken_invariant(&self, old: Element, new: Element) -> Option<Invariant> {
        self.rank(old, |it| it == new).ruled_out.first().map(|it| it.1)
    }
}
