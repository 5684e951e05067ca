//! How alike two elements are. A word counts for more the fewer elements have it.

use super::{
    sheet::{Profile, Sheet},
    vocabulary::{NONE, Vocabulary, Word},
};

/// Of a longer text, only the start is compared.
const MAX_WORDS: usize = 40;

/// Each is from 0 to 1, or `None` where the first element has no such thing.
#[derive(Debug, Clone, Copy, Default)]
pub struct Likeness {
    pub words: Option<f32>,
    pub id: Option<f32>,
    pub hooks: Option<f32>,
    pub href: Option<f32>,
    pub classes: Option<f32>,
    pub sort: f32,
    pub near: Option<f32>,
    pub place: f32,
    /// It is still inside the nearest ancestor that had a name.
    pub is_anchored: bool,
    /// The words are only numbers, which data changes.
    pub is_number: bool,
}

impl Likeness {
    fn weighted(&self) -> [(Option<f32>, f32); 8] {
        [
            (self.words, if self.is_number { 1.0 } else { 3.0 }),
            (self.id, 2.0),
            (self.hooks, 1.5),
            (self.href, 2.0),
            (self.classes, 1.2),
            (Some(self.sort), 1.0),
            (self.near, 1.3),
            (Some(self.place), 1.5),
        ]
    }

    pub fn score(&self) -> f32 {
        self.weighted().iter().map(|(value, weight)| value.unwrap_or(0.0) * weight).sum()
    }

    /// The score, as a share of what the first element's own double would get.
    pub fn share(&self) -> f32 {
        self.score()
            / self
                .weighted()
                .iter()
                .filter_map(|(value, weight)| value.map(|_| weight))
                .sum::<f32>()
    }
}

pub struct Scales<'a> {
    pub vocabulary: &'a Vocabulary,
    rarity: Vec<f32>,
}

/// An element of a sheet.
#[derive(Clone, Copy)]
pub struct At<'a>(pub &'a Sheet, pub usize);

impl<'a> At<'a> {
    pub fn profile(self) -> &'a Profile {
        &self.0.profiles[self.1]
    }

    pub fn text(self) -> &'a [Word] {
        self.0.said(&self.profile().text)
    }

    /// What a person would call it.
    pub fn names(self) -> impl Iterator<Item = &'a [Word]> {
        [self.0.named(&self.profile().label), self.text()].into_iter().filter(|it| !it.is_empty())
    }

    pub fn hooks(self) -> &'a [Word] {
        self.0.named(&self.profile().hooks)
    }

    pub fn class_words(self) -> &'a [Word] {
        self.0.named(&self.profile().class_words)
    }

    pub fn lineage(self) -> impl Iterator<Item = Self> {
        self.0.lineage(self.1).map(move |it| Self(self.0, it))
    }
}

impl<'a> Scales<'a> {
    /// Rarity is taken from the new page, where a word has to tell the candidates apart.
    pub fn new(vocabulary: &'a Vocabulary, sheet: &Sheet) -> Self {
        let mut counts = vec![0_u32; vocabulary.len()];
        // A container's text is that of its children, and counts once.
        let mut is_parent = vec![false; sheet.profiles.len()];
        sheet
            .profiles
            .iter()
            .filter(|it| !it.text.is_empty())
            .filter_map(|it| it.parent)
            .for_each(|it| is_parent[it as usize] = true);
        let texts = sheet
            .profiles
            .iter()
            .zip(is_parent)
            .filter(|it| !it.1)
            .flat_map(|(it, _)| sheet.said(&it.text));
        texts.chain(&sheet.named).for_each(|&word| counts[word as usize] += 1);
        Self {
            vocabulary,
            rarity: counts.into_iter().map(|it| 1.0 / (it.max(1) as f32).powf(0.4)).collect(),
        }
    }

    fn weight(&self, words: &[Word]) -> f32 {
        words.iter().map(|&it| self.rarity[it as usize]).sum()
    }

    /// Dice's coefficient, by weight.
    pub fn overlap(&self, a: &[Word], b: &[Word]) -> f32 {
        let longest = a.len().max(b.len());
        let (a, b) = (&a[..a.len().min(MAX_WORDS)], &b[..b.len().min(MAX_WORDS)]);
        let shared = |own: &[Word], other: &[Word]| {
            own.iter()
                .filter(|it| other.contains(it))
                .map(|&it| self.rarity[it as usize])
                .sum::<f32>()
        };
        match shared(a, b) {
            0.0 => 0.0,
            some => {
                (some + shared(b, a)) / (self.weight(a) + self.weight(b))
                    * if longest > MAX_WORDS { 0.9 } else { 1.0 }
            }
        }
    }

    /// Equal words give 1, and anything less is clearly apart from that.
    fn sameness(&self, a: &[Word], b: &[Word]) -> f32 {
        if a == b { 1.0 } else { 0.8 * self.overlap(a, b) }
    }

    pub fn is_number(&self, word: Word) -> bool {
        self.vocabulary.spelling(word).starts_with(char::is_numeric)
    }

    /// Without the neighbourhood and the place, which cost more.
    pub fn own_likeness(&self, a: At, b: At) -> Likeness {
        let (own, other) = (a.profile(), b.profile());
        let best = |values: &mut dyn Iterator<Item = f32>| values.fold(0.0, f32::max);
        let has_name = a.names().next().is_some();
        let words = has_name.then(|| {
            let by_name = best(
                &mut a
                    .names()
                    .flat_map(|own| b.names().map(move |other| self.sameness(own, other))),
            );
            // A control that has lost its text may still be called so in its markup.
            let by_hook = best(
                &mut a
                    .names()
                    .filter(|_| by_name == 0.0 && b.names().next().is_none())
                    .map(|own| self.overlap(own, b.hooks())),
            );
            by_name.max(by_hook * 0.5)
        });
        let pairs = [
            (own.id, other.id),
            (own.test_id, other.test_id),
            (own.name, other.name),
            (own.id, other.test_id),
            (own.test_id, other.id),
        ];
        let has_hook = pairs.iter().any(|it| it.0 != NONE);
        let across = |own: &[Word], other: &[Word]| 0.6 * self.overlap(own, other);
        let [classes, other_classes] = [a, b].map(|it| it.0.named(&it.profile().classes));
        let [href_words, other_href_words] = [a, b].map(|it| it.0.named(&it.profile().href_words));
        let is_same_role = own.role == other.role && own.role != NONE;
        Likeness {
            words,
            id: has_hook
                .then(|| f32::from(pairs.iter().any(|(own, other)| *own != NONE && own == other))),
            hooks: has_hook.then(|| {
                self.overlap(a.hooks(), b.hooks()).max(across(a.hooks(), b.class_words()))
            }),
            href: (own.href != NONE).then(|| {
                if own.href == other.href {
                    1.0
                } else {
                    0.8 * self.overlap(href_words, other_href_words)
                }
            }),
            classes: (!classes.is_empty()).then(|| {
                let by_words = 0.8 * self.overlap(a.class_words(), b.class_words());
                self.overlap(classes, other_classes)
                    .max(by_words)
                    .max(across(a.class_words(), b.hooks()))
            }),
            sort: if own.tag == other.tag {
                1.0
            } else if is_same_role {
                0.9
            } else {
                0.5 * f32::from(own.is_control && other.is_control)
            },
            is_number: has_name && a.names().flatten().all(|&it| self.is_number(it)),
            ..Likeness::default()
        }
    }

    pub fn likeness(&self, a: At, b: At) -> Likeness {
        let [own, other] =
            [a, b].map(|it| it.profile().near.each_ref().map(|span| it.0.said(span)));
        let near = (own.iter().any(|it| !it.is_empty()))
            .then(|| self.overlap(&own.concat(), &other.concat()));
        Likeness {
            near,
            place: place(a, b),
            is_anchored: is_anchored(a, b) == Some(true),
            ..self.own_likeness(a, b)
        }
    }
}

/// The longest common series of ancestors, in which the same position counts for more. An ancestor
/// with the same id shows the same part of the page, however it is built now.
pub fn place(a: At, b: At) -> f32 {
    const MAX_DEPTH: usize = 24;
    let [own, other] =
        [a, b].map(|it| it.lineage().take(MAX_DEPTH).map(At::profile).collect::<Vec<_>>());
    let mut row = [0.0_f32; MAX_DEPTH + 1];
    for step in &own {
        let mut diagonal = 0.0_f32;
        for (index, theirs) in other.iter().enumerate() {
            let gain = if step.tag != theirs.tag {
                0.0
            } else if step.position == theirs.position {
                1.0
            } else {
                0.6
            };
            let best = (diagonal + gain).max(row[index]).max(row[index + 1]);
            diagonal = std::mem::replace(&mut row[index + 1], best);
        }
    }
    let series = 2.0 * row[other.len()] / (own.len() + other.len()) as f32;
    match is_anchored(a, b) {
        Some(true) => 0.3 + 0.7 * series,
        Some(false) => 0.8 * series,
        None => series,
    }
}

/// `None` when no ancestor of `a` has a name.
pub fn is_anchored(a: At, b: At) -> Option<bool> {
    let anchor = a.lineage().skip(1).map(|it| it.profile().anchor).find(|&it| it != NONE)?;
    Some(b.lineage().any(|it| it.profile().anchor == anchor))
}
