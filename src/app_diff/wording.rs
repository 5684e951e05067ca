//! Tells a rewording from the defects that look like one.
//!
//! A rewording writes words that the app did not have, in the place of the old ones.

use std::collections::BTreeSet;

use super::{
    AppDiff, ChangedFile, Form, Pair, Rewrite, find_apart, longest_part, longest_part_of_pattern,
    texts::{Text, language_of, texts_of},
};
use crate::{
    script::WILD,
    text::{collapse, regex},
};

/// One text of a test may span this many of the app's.
const MAX_PAIRS: usize = 8;
/// This many rewordings are left out of the comparison of two runs.
const MAX_SHOWN: usize = 100;

pub enum Wording {
    /// The change wrote new words in the place of the old.
    Rewritten(Vec<Rewrite>),
    /// The change does not show where the new words come from.
    Unknown,
    Refused(Refusal),
}

/// Why new words are no rewording.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    /// The change did not write the new words there.
    NotWritten,
    /// The app had the new text before, for something else.
    Existing,
    Swapped,
    /// The new text is another language's for the same key.
    LostTranslation,
    /// A number has changed, or a placeholder is gone.
    Value,
    /// What has changed is an id or a code.
    Symbol,
    /// Only one place in the app knows the new address.
    AddressNotRead,
}

/// The texts of the app before the change, as far as they have been looked up.
#[derive(Default)]
pub struct OldSource(Vec<(String, Text)>);

impl Refusal {
    /// Whether the words are wrong whatever a run shows. With the others, they may have been meant.
    pub fn is_defect(self) -> bool {
        !matches!(self, Self::Existing | Self::Value | Self::Symbol)
    }
}

impl OldSource {
    /// Each line comes with the path of its file.
    pub fn of_lines(lines: impl Iterator<Item = (String, String)>) -> Self {
        let texts = lines.flat_map(|(path, line)| {
            texts_of(&path, &line).into_iter().map(move |it| (path.clone(), it))
        });
        Self(texts.collect())
    }

    fn places_of<'a>(&'a self, value: &'a str) -> impl Iterator<Item = &'a (String, Text)> {
        self.0.iter().filter(move |(_, text)| text.value == value && !text.is_tag())
    }

    fn has(&self, value: &str) -> bool {
        self.places_of(value).next().is_some()
    }

    /// Whether the two texts are translations of each other.
    fn are_translations(&self, old: &str, new: &str) -> bool {
        self.places_of(old).any(|(path, was)| {
            let is_twin = |(other, is): &(String, Text)| {
                is.key == was.key && are_other_languages(path, other)
            };
            was.is_translation && self.places_of(new).any(is_twin)
        })
    }
}

/// Whether two files are one table in two languages.
fn are_other_languages(one: &str, other: &str) -> bool {
    language_of(one)
        .zip(language_of(other))
        .is_some_and(|(one, other)| one.0 != other.0 && one.1 == other.1)
}

impl AppDiff {
    /// The strings whose lines `judge` needs of the old source.
    pub fn lookups(&self, old: &str, new: &str, form: Form) -> Vec<String> {
        let pairs = self.explain(old, new, form);
        let own = [old, new].map(|it| searchable(&plain(it, form)));
        pairs.iter().flat_map(|it| it.lookups()).chain(own.into_iter().flatten()).collect()
    }

    /// Says what the change did to turn `old` into `new`. Both are texts of a page or of a test.
    pub fn judge(&self, old: &str, new: &str, form: Form, source: &OldSource) -> Wording {
        let pairs = self.explain(old, new, form);
        let (old, new) = (plain(old, form), plain(new, form));
        if source.are_translations(&old, &new) {
            return Wording::Refused(Refusal::LostTranslation);
        }
        if pairs.is_empty() {
            return self.judge_without_pair(&old, &new, source);
        }
        match pairs.iter().find_map(|it| self.refusal_of(it, source)) {
            None => Wording::Rewritten(pairs.into_iter().map(|it| self.describe(it)).collect()),

            Some(refusal) => Wording::Refused(refusal),
        }
    }

    /// Returns the pairs that turn `old` into `new`, or none.
    fn explain(&self, old: &str, new: &str, form: Form) -> Vec<&Pair> {
        let goal = collapse(new);
        // A test may ask for more of the new text than it asked of the old.
        let reaches = |pair: &Pair, text: &String| {
            collapse(text).to_lowercase() == goal.to_lowercase()
                || (find_apart(&goal, text).is_some()
                    && find_apart(&pair.new.value, &goal).is_some())
        };
        let mut direct = self.pairs_about(old);
        if let Some(pair) =
            direct.find(|pair| pair.follow(old, form).iter().any(|it| reaches(pair, it)))
        {
            return vec![pair];
        }
        let (mut text, mut used) = (old.to_owned(), Vec::new());
        let distance = |text: &str| strsim::levenshtein(&collapse(text), &goal);
        while used.len() < MAX_PAIRS && form != Form::Pattern {
            let steps =
                self.pairs_about(&text).filter_map(|it| Some((it.follow_whole(&text)?, it)));
            let best = steps.min_by_key(|(next, _)| distance(next));
            let Some((next, pair)) = best.filter(|it| distance(&it.0) < distance(&text)) else {
                break;
            };
            used.push(pair);
            if distance(&next) == 0 {
                return used;
            }
            text = next;
        }
        Vec::new()
    }

    fn refusal_of(&self, pair: &Pair, source: &OldSource) -> Option<Refusal> {
        let (old, new) = (&pair.old.value, &pair.new.value);
        if self.is_swapped(pair) {
            Some(Refusal::Swapped)
        } else if source.are_translations(old, new) || self.is_left_untranslated(pair) {
            Some(Refusal::LostTranslation)
        } else if let Some(refusal) = pair.is_no_prose() {
            Some(refusal)
        } else if pair.is_address() && !self.is_read(pair, source) {
            Some(Refusal::AddressNotRead)
        } else {
            source.has(new).then_some(Refusal::Existing)
        }
    }

    /// Whether an entry now says what its key says, or what the change also wrote for English.
    fn is_left_untranslated(&self, Pair { old, new, file, .. }: &Pair) -> bool {
        let path = &self.files[*file].path;
        let is_english = |path: &str| language_of(path).is_some_and(|it| it.0 == "en");
        let has_same_entry = |other: &ChangedFile| {
            are_other_languages(path, &other.path)
                && other.texts[1].iter().any(|it| it.key == new.key && it.value == new.value)
        };
        new.is_translation
            && !is_english(path)
            && ((new.value == new.key && old.value != old.key)
                || self.files.iter().any(|it| is_english(&it.path) && has_same_entry(it)))
    }

    /// Whether the new text has left another place, and the old one has gone to another.
    fn is_swapped(&self, pair: &Pair) -> bool {
        self.removed.iter().any(|it| it.value == pair.new.value)
            && self.pairs.iter().any(|it| it.new.value == pair.old.value)
    }

    /// One place makes an address and another reads it, so a change must reach both. A path may
    /// also be written once for both, and then nothing is left of the old one.
    fn is_read(&self, pair: &Pair, source: &OldSource) -> bool {
        let [(old_path, old_query), (new_path, new_query)] = [&pair.old.value, &pair.new.value]
            .map(|it| it.split_once(['?', '&']).unwrap_or((it, "")));
        let mentions = |word: &str| {
            let all = self.added.iter().map(Text::written);
            all.filter(|it| find_apart(it, word).is_some()).collect::<Vec<_>>()
        };
        let has_reader = |word: &String| {
            let is_link = |it: &String| regex!(r"[?&][\w-]+=").is_match(it);
            mentions(word).iter().any(|it| !is_link(it))
        };
        let new_in_query = &words_of(new_query) - &words_of(old_query);
        let is_query_read = old_query == new_query
            || (!new_in_query.is_empty() && new_in_query.iter().all(has_reader));

        let is_old_path = |text: &Text| text.value.split(['?', '&']).next() == Some(old_path);
        let left = source.0.iter().filter(|it| is_old_path(&it.1)).count();
        let is_gone = left <= self.removed.iter().filter(|it| is_old_path(it)).count();
        let new_in_path = &words_of(new_path) - &words_of(old_path);
        let is_written_twice =
            !new_in_path.is_empty() && new_in_path.iter().all(|it| mentions(it).len() > 1);
        is_query_read && (old_path == new_path || is_gone || is_written_twice)
    }

    /// Words may also be put together at run time, or come from a package or a database.
    fn judge_without_pair(&self, old: &str, new: &str, source: &OldSource) -> Wording {
        let new_words = &words_of(new) - &words_of(old);
        let has = |texts: &[Text], value: &str| texts.iter().any(|it| it.value == value);
        let is_borrowed = source.has(new) && !has(&self.added, new);
        let is_written = self.added.iter().any(|it| !words_of(&it.value).is_disjoint(&new_words));
        let is_untouched = source.has(old) && !has(&self.removed, old) && !is_written;
        if !new_words.is_empty() && (is_borrowed || is_untouched) {
            Wording::Refused(Refusal::NotWritten)
        } else {
            Wording::Unknown
        }
    }

    /// The pairs of prose whose old words are in `shown`, which is in lower case.
    pub fn pairs_shown_in(&self, shown: &str) -> Vec<&Pair> {
        let is_shown = |pair: &&Pair| {
            let old = longest_part(&pair.old.value).to_lowercase();
            old.contains(char::is_alphabetic) && shown.contains(&old)
        };
        self.pairs
            .iter()
            .filter(|it| it.is_no_prose().is_none() && !it.is_address())
            .filter(is_shown)
            .take(MAX_SHOWN)
            .collect()
    }

    /// The words of those of `pairs` that are rewordings, each as it was and as it is. Two pages that
    /// differ only in these show the same.
    pub fn rewordings(&self, pairs: &[&Pair], source: &OldSource) -> Vec<(String, String)> {
        pairs
            .iter()
            .filter(|it| self.refusal_of(it, source).is_none())
            .flat_map(|it| it.stretches())
            .collect()
    }
}

impl Pair {
    /// The strings whose lines its judging needs of the old source.
    pub fn lookups(&self) -> impl Iterator<Item = String> {
        [&self.old.value, &self.new.value].into_iter().filter_map(|it| searchable(longest_part(it)))
    }

    fn is_no_prose(&self) -> Option<Refusal> {
        let Self { old, new, .. } = self;
        if self.is_address() {
            None
        } else if old.is_symbol() && new.is_symbol() {
            Some(Refusal::Symbol)
        } else if has_other_numbers(&old.value, &new.value) || new.holes.len() < old.holes.len() {
            Some(Refusal::Value)
        } else {
            (old.is_symbol() || new.is_symbol()).then_some(Refusal::Symbol)
        }
    }
}

/// Signs, separators, currencies and the order count too.
pub fn has_other_numbers(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| {
        let numbers = regex!(r"(?:\B[-−])?\d+(?:[.,]\d+)*|\p{Sc}").find_iter(text);
        numbers.map(|it| it.as_str()).collect::<Vec<_>>()
    });
    old != new
}

/// Escapes and entities hide the rest of a text from a search, and an apostrophe is often one of them.
fn searchable(text: &str) -> Option<String> {
    let part = text.split(['\'', '&', '\u{a0}']).max_by_key(|it| it.len())?.trim();
    (!part.is_empty()).then(|| part.to_owned())
}

fn plain(text: &str, form: Form) -> String {
    match form {
        Form::Pattern => longest_part_of_pattern(text),
        _ if text.contains(WILD) => longest_part(text).to_owned(),
        _ => collapse(text),
    }
}

fn words_of(text: &str) -> BTreeSet<String> {
    regex!(r"[\p{L}\p{M}][\w-]*").find_iter(text).map(|it| it.as_str().to_lowercase()).collect()
}
