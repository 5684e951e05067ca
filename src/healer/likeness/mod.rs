//! Finds an element of an old page again on a new one.
//!
//! The pages are matched as wholes: a candidate that is more like some other old element stood
//! beside the target all along, and is out. Of the rest, the best must have something that
//! identifies it, and a clear lead.

mod judgement;
mod record;
mod score;
mod setting;
mod sheet;
mod veto;
mod vocabulary;

use judgement::Home;
use score::{At, Likeness, Scales};
pub use sheet::{Facts, Profile, Sheet};
pub use vocabulary::Vocabulary;

/// How many candidates get the full comparison, and how many of those are looked into.
const SHORTLIST: usize = 60;
const MAX_EXAMINED: usize = 10;
/// In points of the score.
const CLEAR_LEAD: f32 = 0.8;
/// A candidate that is more like another old element by more than this was that one, and by less
/// than this is ours. In between, it could be either.
const CONTESTED: std::ops::Range<f32> = -0.3..0.5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    /// It has the old name, id or address, and nothing else comes close.
    Certain,
    /// It is new and stands where the old one stood, or it stands under other words. Only what it
    /// does can show that it is the same.
    Likely,
}

pub struct Ranked {
    /// Into the new sheet.
    pub index: usize,
    /// From 0 to 1.
    pub share: f32,
    /// A sentence, for all but the one that is chosen.
    pub why_not: Option<&'static str>,
}

#[derive(Default)]
pub struct Ranking {
    /// Those that are not ruled out come first, best first.
    pub candidates: Vec<Ranked>,
    /// How many are not ruled out.
    pub open: usize,
    /// For the first candidate.
    pub certainty: Option<Certainty>,
    /// The first candidate's row or card has other numbers, or a longer name, than the old one's. It
    /// may be the same record with new data, or the next record.
    pub has_other_data: bool,
    /// What the first candidate has kept, as noun phrases.
    pub kept: Vec<&'static str>,
}

pub struct Matcher<'a> {
    old: &'a Sheet,
    new: &'a Sheet,
    scales: Scales<'a>,
}

impl<'a> Matcher<'a> {
    pub fn new(old: &'a Sheet, new: &'a Sheet, vocabulary: &'a Vocabulary) -> Self {
        Self { old, new, scales: Scales::new(vocabulary, new) }
    }

    /// The elements of `sheet` that are most like `element`, best first.
    fn most_like(
        &self,
        element: At,
        sheet: &Sheet,
        is_apt: impl Fn(usize) -> bool,
    ) -> Vec<(usize, Likeness)> {
        let all = (0..sheet.profiles.len()).filter(|&it| !sheet.profiles[it].is_blank);
        let hint = |other: At| {
            let is_in_place = element.lineage().zip(other.lineage()).take(3).all(|(a, b)| {
                (a.profile().tag, a.profile().position) == (b.profile().tag, b.profile().position)
            });
            let [own, theirs] = [element, other].map(|it| it.0.said(&it.profile().near[0]));
            self.scales.own_likeness(element, other).score()
                + 0.5 * f32::from(is_in_place)
                + 0.5 * f32::from(!own.is_empty() && own == theirs)
        };
        let mut rough: Vec<_> = all.map(|it| (it, hint(At(sheet, it)))).collect();
        rough.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let shortlist = rough.into_iter().filter(|it| is_apt(it.0)).take(SHORTLIST);
        let mut scored: Vec<_> =
            shortlist.map(|(it, _)| (it, self.scales.likeness(element, At(sheet, it)))).collect();
        scored.sort_by(|a, b| b.1.score().total_cmp(&a.1.score()));
        scored
    }

    /// By how much `candidate` is more like another element of the old page than like the target.
    fn other_claim(
        &self,
        target: usize,
        candidate: usize,
        could_be: impl Fn(usize) -> bool,
    ) -> f32 {
        let new = At(self.new, candidate);
        let others =
            self.most_like(new, self.old, |it| !self.old.are_nested(it, target) && could_be(it));
        let best = others.first().filter(|(_, it)| it.share() > 0.5);
        best.map_or(f32::MIN, |(_, it)| {
            it.score() - self.scales.likeness(new, At(self.old, target)).score()
        })
    }

    /// `is_apt` says which of the new elements could be meant at all.
    pub fn find(&self, target: usize, is_apt: impl Fn(usize) -> bool) -> Ranking {
        let old = At(self.old, target);
        let old_twins = self.scales.twins_on(self.old);
        let record = self.scales.record_of(old, &old_twins);
        let new_twins = record.as_ref().map(|_| self.scales.twins_on(self.new)).unwrap_or_default();
        let is_in_record =
            |index| record.as_ref().is_none_or(|it| it.holds(At(self.new, index), &new_twins));
        let was_in_record =
            |index| record.as_ref().is_none_or(|it| it.holds(At(self.old, index), &old_twins));
        let mut scored = self.most_like(old, self.new, |it| is_in_record(it) && is_apt(it));
        let mut ruled_out = Vec::new();
        if record.is_some() {
            let others = self
                .most_like(old, self.new, &is_apt)
                .into_iter()
                .take(3)
                .filter(|it| !is_in_record(it.0));
            ruled_out
                .extend(others.map(|(index, it)| (index, it, "It belongs to another record.")));
        }
        scored.truncate(SHORTLIST / 2);

        let mut open: Vec<(usize, Likeness)> = Vec::new();
        let (mut examined, mut is_contested) = (0, false);
        for (index, likeness) in scored {
            // A link and the span in it are one control.
            if open.iter().any(|it| self.new.are_nested(it.0, index))
                || ruled_out
                    .iter()
                    .any(|it| self.new.are_nested(it.0, index) && it.1.words >= likeness.words)
            {
                continue;
            }
            examined += 1;
            let can_matter = examined <= MAX_EXAMINED
                && open
                    .first()
                    .is_none_or(|best| best.1.score() - likeness.score() < 2.0 * CLEAR_LEAD);
            let claim =
                if can_matter { self.other_claim(target, index, was_in_record) } else { f32::MIN };
            let beside = (claim >= CONTESTED.end)
                .then_some("It was on the old page too, as another element.");
            match self.scales.veto(old, At(self.new, index)).or(beside) {
                Some(why) => ruled_out.push((index, likeness, why)),
                None => {
                    is_contested |= open.is_empty() && CONTESTED.contains(&claim);
                    open.push((index, likeness));
                }
            }
            if open.len() == 3 || examined > MAX_EXAMINED {
                break;
            }
        }

        let home = Home::of(old, self.new);
        let lead = open.first().map_or(0.0, |(_, best)| {
            let rival = |it: &Likeness| {
                it.score()
                    - f32::from(
                        (home.is_left_by(it) && !home.is_left_by(best))
                            || (best.is_anchored && !it.is_anchored),
                    )
            };
            best.score() - open[1..].iter().map(|it| rival(&it.1)).fold(0.0, f32::max)
        });
        let (certainty, kept) = open
            .first()
            .map(|&(index, likeness)| self.scales.judge(old, At(self.new, index), likeness, home))
            .unwrap_or_default();
        let certainty = certainty.filter(|_| lead >= CLEAR_LEAD && !is_contested);
        let why_not = |position: usize| match (position, certainty) {
            (0, Some(_)) => None,
            (_, Some(_)) => Some("Another element is clearly more like the old one."),
            (0, None) if is_contested => {
                Some("It is about as much like another element of the old page.")
            }
            (0 | 1, None) if lead < CLEAR_LEAD => {
                Some("Another element is about as much like the old one.")
            }
            _ => Some("It has too little in common with the old element."),
        };
        let ranked = open.iter().enumerate().map(|(position, (index, it))| Ranked {
            index: *index,
            share: it.share(),
            why_not: why_not(position),
        });
        let ruled_out = ruled_out.iter().map(|(index, it, why)| Ranked {
            index: *index,
            share: it.share(),
            why_not: Some(why),
        });
        let has_other_data = (record.as_ref().zip(open.first())).is_some_and(|(it, best)| {
            self.scales.has_other_data(it, At(self.new, best.0), &new_twins)
        });
        let candidates = ranked.chain(ruled_out).collect();
        Ranking { candidates, open: open.len(), certainty, has_other_data, kept }
    }
}
