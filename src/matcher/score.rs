//! Scores how alike two elements are, as a weighted sum of features.

use super::profile::{Entry, Word};

/// Of a longer text, only the start is compared.
const MAX_WORDS: usize = 40;
const MAX_ANCESTORS: usize = 24;
/// The old place still exists when some element's ancestors are this similar. A candidate is
/// elsewhere when its own fall short of those by `OTHER_PLACE`, and its nearby words of `OTHER_WORDS`.
const INTACT_PLACE: f32 = 0.85;
const OTHER_PLACE: f32 = 0.06;
const OTHER_WORDS: f32 = 0.15;

/// Each feature is from 0 to 1. They are in the order of `WEIGHTS`.
pub type Features = [f32; WEIGHTS.len()];

/// A score is the log-odds that a candidate is the old element, against the element being gone.
///
/// `bench/fit-matcher.mjs` fitted the weights to labelled pairs of real pages, as a conditional
/// logit model. `docs/benchmarks.md` has the method and the results.
pub const WEIGHTS: [(&str, f32); 14] = [
    ("constant", -8.4),
    ("same name", 3.0),
    ("shared words", 4.1),
    ("same id", 3.3),
    ("shared id words", 2.1),
    ("same address", 2.0),
    ("shared address words", 2.0),
    ("other address", -2.1),
    ("shared class words", 1.2),
    ("same kind", 1.9),
    ("shared nearby words", 1.6),
    ("similar ancestors", 2.3),
    ("same named container", 0.3),
    ("the best candidate is displaced", -2.8),
];

/// This feature is the same for all candidates. It changes the odds that the element is gone, and
/// not the ranking, since an element may well have moved.
pub const DISPLACEMENT: usize = WEIGHTS.len() - 1;

pub fn score(features: &Features, weights: &Features) -> f32 {
    features.iter().zip(weights).map(|(feature, weight)| feature * weight).sum()
}

/// The last feature depends on the whole page, and is left at 0 here. See `DISPLACEMENT`.
pub fn features(old: Entry, new: Entry) -> Features {
    let (was, is) = (old.profile(), new.profile());
    let pairs = old.names().flat_map(|own| new.names().map(move |other| overlap(own, other)));
    let shared_words = pairs.fold(0.0, f32::max);
    // Numbers are data, which says little about which element shows them.
    let has_words = old.names().flatten().any(|word| !word.is_number);
    let name_weight = if has_words { 1.0 } else { 0.3 };

    let both_have_address = was.address != 0 && is.address != 0;
    let shared_address = overlap(old.address_words(), new.address_words());
    let id_words = [new.id_words(), new.class_words()].map(|it| overlap(old.id_words(), it));
    let class_words = [new.class_words(), new.id_words()].map(|it| overlap(old.class_words(), it));

    let anchor = old.lineage().skip(1).map(|it| it.profile().anchor).find(|&it| it != 0);
    [
        1.0,
        name_weight * f32::from(old.has_name_of(new)),
        name_weight * shared_words,
        f32::from(old.has_id_of(new)),
        id_words[0].max(0.6 * id_words[1]),
        f32::from(both_have_address && was.address == is.address),
        shared_address,
        f32::from(both_have_address) * (1.0 - shared_address),
        class_words[0].max(0.6 * class_words[1]),
        same_kind(old, new),
        nearby(old, new).sqrt(),
        place(old, new),
        f32::from(new.lineage().any(|it| Some(it.profile().anchor) == anchor)),
        0.0,
    ]
}

/// Where the old element stood. While that place still exists, a look-alike that stands elsewhere
/// and among other words is often a twin, such as a menu's link in the footer.
pub struct OldPlace<'a> {
    old: Entry<'a>,
    /// The highest `place` that any element of the new page has.
    best: f32,
}

impl<'a> OldPlace<'a> {
    pub fn new(old: Entry<'a>, elements: &[Entry]) -> Self {
        let same_tag = elements.iter().filter(|it| it.profile().tag == old.profile().tag);
        Self { old, best: same_tag.map(|&it| place(old, it)).fold(0.0, f32::max) }
    }

    /// Returns how far `new` is from it, from 0 to 1.
    pub fn displacement(&self, new: Entry) -> f32 {
        let distance = ((self.best - place(self.old, new)) * 10.0).clamp(0.0, 1.0);
        distance * self.best.powi(2) * (1.0 - nearby(self.old, new))
    }

    /// Whether `new` is plainly elsewhere, and has no id that shows it to have moved there.
    pub fn is_left_by(&self, new: Entry) -> bool {
        let [id, test_id, _] = self.old.profile().ids;
        self.best >= INTACT_PLACE
            && self.best - place(self.old, new) > OTHER_PLACE
            && nearby(self.old, new) < OTHER_WORDS
            && [id, test_id].iter().all(|it| *it == 0 || !new.profile().ids.contains(it))
    }
}

fn same_kind(old: Entry, new: Entry) -> f32 {
    let (was, is) = (old.profile(), new.profile());
    if was.role == is.role && (was.role != 0 || was.tag == is.tag) {
        1.0
    } else {
        0.5 * f32::from(was.tag == is.tag || (was.kind.is_control() && is.kind.is_control()))
    }
}

/// Dice's coefficient by weight. Another form of a word counts half.
pub(super) fn overlap(a: &[Word], b: &[Word]) -> f32 {
    if a.is_empty() || b.is_empty() {
        return 0.0;
    }
    let (a, b) = (&a[..a.len().min(MAX_WORDS)], &b[..b.len().min(MAX_WORDS)]);
    let (mut shared, mut total) = (0.0, 0.0);
    for (own, other) in [(a, b), (b, a)] {
        for word in own {
            total += word.weight;
            if other.iter().any(|it| it.stem == word.stem) {
                shared += word.weight * if other.contains(word) { 1.0 } else { 0.5 };
            }
        }
    }
    shared / total
}

/// Words that are still on the same side count for more than words that have changed sides.
fn nearby(old: Entry, new: Entry) -> f32 {
    let [was, is] =
        [old, new].map(|it| it.profile().nearby.each_ref().map(|side| it.text_in(side)));
    let sides = [0, 1].into_iter().filter(|&side| !was[side].is_empty());
    let kept =
        |side: usize| overlap(was[side], is[side]).max(0.5 * overlap(was[side], is[1 - side]));
    sides.clone().map(kept).sum::<f32>() / sides.count().max(1) as f32
}

/// The longest common series of ancestors, in which the same position counts for more.
fn place(old: Entry, new: Entry) -> f32 {
    let [own, other] = [old, new]
        .map(|it| it.lineage().take(MAX_ANCESTORS).map(Entry::profile).collect::<Vec<_>>());
    let mut row = [0.0_f32; MAX_ANCESTORS + 1];
    for step in &own {
        let mut diagonal = 0.0_f32;
        for (index, theirs) in other.iter().enumerate() {
            let gain = match (step.tag == theirs.tag, step.position == theirs.position) {
                (true, true) => 1.0,
                (true, false) => 0.6,
                (false, _) => 0.0,
            };
            let best = (diagonal + gain).max(row[index]).max(row[index + 1]);
            diagonal = std::mem::replace(&mut row[index + 1], best);
        }
    }
    2.0 * row[other.len()] / (own.len() + other.len()) as f32
}
