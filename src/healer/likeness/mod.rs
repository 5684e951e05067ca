//! Finds an element of an old page again on a new one.
//!
//! The pages are matched as wholes: a candidate that is more like some other old element stood
//! beside the target all along, and is out. Of the rest, the best must have something that
//! identifies it, and a clear lead.

mod score;
mod sheet;
mod veto;
mod vocabulary;

use score::{At, Likeness, Scales};
pub use sheet::{Facts, Profile, Sheet};
pub use vocabulary::Vocabulary;

/// How many candidates get the full comparison, and how many of those are looked into.
const SHORTLIST: usize = 60;
const MOST_EXAMINED: usize = 10;
/// In points of the score.
const CLEAR_LEAD: f32 = 0.8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    /// It has the old name, id or address, and nothing else comes close.
    Certain,
    /// It is new, and stands where the old one stood. Only what it does can show that it is the same.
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
    /// For the first candidate.
    pub certainty: Option<Certainty>,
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

    /// Whether `candidate` is better explained by another element of the old page.
    fn stood_beside(&self, target: usize, candidate: usize) -> bool {
        let new = At(self.new, candidate);
        let best =
            self.most_like(new, self.old, |it| !self.old.are_nested(it, target)).into_iter().next();
        best.is_some_and(|(_, other)| {
            other.share() > 0.5
                && other.score() > self.scales.likeness(new, At(self.old, target)).score()
        })
    }

    /// `is_apt` says which of the new elements could be meant at all.
    pub fn find(&self, target: usize, is_apt: impl Fn(usize) -> bool) -> Ranking {
        let old = At(self.old, target);
        let record = self.scales.record_of(old);
        let is_in_record =
            |index| record.as_ref().is_none_or(|it| self.scales.is_in(it, At(self.new, index)));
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
        let mut examined = 0;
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
            let can_matter = examined <= MOST_EXAMINED
                && open
                    .first()
                    .is_none_or(|best| best.1.score() - likeness.score() < 2.0 * CLEAR_LEAD);
            let is_beside = || {
                (can_matter && self.stood_beside(target, index))
                    .then_some("It was on the old page too, as another element.")
            };
            match self.scales.veto(old, At(self.new, index)).or_else(is_beside) {
                Some(why) => ruled_out.push((index, likeness, why)),
                None => open.push((index, likeness)),
            }
            if open.len() == 3 || examined > MOST_EXAMINED {
                break;
            }
        }

        let lead = open
            .first()
            .map_or(0.0, |best| best.1.score() - open.get(1).map_or(0.0, |it| it.1.score()));
        let (certainty, kept) = open
            .first()
            .map(|&(index, likeness)| self.judge(old, At(self.new, index), likeness, lead))
            .unwrap_or_default();
        let why_not = |position: usize| match (position, certainty) {
            (0, Some(_)) => None,
            (_, Some(_)) => Some("Another element is clearly more like the old one."),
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
        Ranking { candidates: ranked.chain(ruled_out).collect(), certainty, kept }
    }

    fn judge(
        &self,
        old: At,
        new: At,
        likeness: Likeness,
        lead: f32,
    ) -> (Option<Certainty>, Vec<&'static str>) {
        let is_same = |value: Option<f32>| value.is_some_and(|it| it >= 0.99);
        let is_over = |value: Option<f32>, least: f32| value.is_some_and(|it| it >= least);
        let spelled = |words: &[u32]| {
            words
                .iter()
                .map(|&it| self.scales.vocabulary.spelling(it))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let kind = if old.profile().is_control {
            super::fit::Kind::Clickable
        } else {
            super::fit::Kind::Content
        };
        let is_respelled = |a: &[u32], b: &[u32]| {
            super::words::same(
                &super::words::purpose(&spelled(a), kind),
                &super::words::purpose(&spelled(b), kind),
            )
        };
        let has_name = is_same(likeness.words) && !likeness.is_number;
        let has_hook = is_same(likeness.id) || is_respelled(old.hooks(), new.hooks());
        let has_class =
            is_same(likeness.classes) || is_respelled(old.class_words(), new.class_words());
        let is_in_place = likeness.place >= 0.75 && likeness.near.is_none_or(|it| it >= 0.45);
        let signs = [
            (has_name, "its name"),
            (has_hook, "its id, test id or field name"),
            (is_same(likeness.href), "its address"),
            (has_class, "its classes"),
            (is_over(likeness.near, 0.45), "the text around it"),
            (likeness.place >= 0.75, "its place"),
        ];
        let kept: Vec<_> = signs.iter().filter(|it| it.0).map(|it| it.1).collect();

        // A link's twin in the footer has its name and its address too.
        let is_at_home = is_over(likeness.near, 0.15)
            || likeness.place >= 0.7
            || is_over(likeness.classes, 0.6)
            || has_hook;
        let goes_elsewhere =
            likeness.href.is_some_and(|it| it < 0.3) && new.profile().href != 0 && !is_in_place;
        let is_renamed = likeness.words.is_some_and(|it| it < 0.25)
            && !likeness.is_number
            && new.names().next().is_some();
        let has_no_name =
            likeness.words.is_none() || likeness.is_number || !old.profile().is_control;
        let is_identified = has_hook
            || (has_name && is_at_home && !goes_elsewhere)
            || (is_same(likeness.href) && is_at_home && (!is_renamed || is_in_place))
            || (has_class
                && has_no_name
                && is_in_place
                && likeness.href.is_none_or(|it| it >= 0.5))
            || (!old.profile().is_control
                && likeness.is_number
                && is_in_place
                && is_over(likeness.near, 0.7)
                && likeness.sort >= 0.9
                && (is_over(likeness.hooks, 0.3) || is_over(likeness.classes, 0.3)));
        let certainty = match () {
            () if lead < CLEAR_LEAD || likeness.sort < 0.5 && !has_name && !has_hook => None,
            () if is_identified && likeness.share() >= 0.4 => Some(Certainty::Certain),
            () if likeness.sort >= 0.5
                && (is_in_place || is_over(likeness.words, 0.4) && is_at_home) =>
            {
                Some(Certainty::Likely)
            }
            () => None,
        };
        (certainty, kept)
    }
}
