//! Tells a rewording from the defects that look like one.
//!
//! A rewording writes words that the app did not have, in the place of the old ones.

use std::collections::BTreeSet;

use super::{
    AppDiff, Form, Pair, Rewrite, find_apart, longest_part, longest_part_of_pattern,
    texts::{Text, texts_of},
};
use crate::{
    script::WILD,
    text::{collapse, regex},
};

/// One text of a test may span this many of the app's.
const MAX_PAIRS: usize = 8;

pub enum Wording {
    /// The change wrote new words in the place of the old.
    Rewritten(Vec<Rewrite>),
    /// The change may have meant the new words, but does not show it. It comes with what speaks
    /// against them, if the change wrote them in the place of the old.
    Open(Option<Refusal>),
    /// The new words look like a defect.
    Refused(Refusal),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    /// The change did not write the new words there.
    NotWritten,
    /// The app had the new text before, for something else.
    Existing,
    Swapped,
    /// The new text is another language's for the same key.
    LostTranslation,
    /// A number, a code or the like has changed.
    Value,
    /// Only one place in the app knows the new address.
    AddressNotRead,
}

/// The texts of the app before the change, as far as they have been looked up.
#[derive(Default)]
pub struct OldSource(Vec<(String, Text)>);

impl Wording {
    pub fn refusal(&self) -> Option<Refusal> {
        match self {
            Self::Rewritten(_) => None,
            Self::Open(refusal) => *refusal,
            Self::Refused(refusal) => Some(*refusal),
        }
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
        self.0.iter().filter(move |(_, text)| text.value == value)
    }

    fn has(&self, value: &str) -> bool {
        self.places_of(value).next().is_some()
    }

    /// Whether the two texts are translations of each other.
    fn are_translations(&self, old: &str, new: &str) -> bool {
        let language = regex!(r"(^|[/._-])[a-z]{2}([_-][A-Za-z]{2,4})?([/.])");
        let table = |path: &str| language.replace_all(path, "$1$3").into_owned();
        self.places_of(old).any(|(path, was)| {
            let is_twin =
                |(other, is): &(String, Text)| is.key == was.key && table(other) == table(path);
            let is_entry = !was.key.is_empty() && language.is_match(path);
            is_entry && self.places_of(new).any(|it| it.0 != *path && is_twin(it))
        })
    }
}

impl AppDiff {
    /// The strings whose lines `judge` needs of the old source.
    pub fn lookups(&self, old: &str, new: &str, form: Form) -> Vec<String> {
        let pairs = self.explain(old, new, form);
        let values = pairs.iter().flat_map(|it| [&it.old.value, &it.new.value]);
        let parts = values.map(|it| longest_part(it).to_owned());
        // Escapes and entities hide the rest from a search, and an apostrophe is often one of them.
        let searchable = |text: String| {
            text.split(['\'', '&', '\u{a0}'])
                .max_by_key(|it| it.len())
                .unwrap_or("")
                .trim()
                .to_owned()
        };
        let all = parts.chain([old, new].map(|it| plain(it, form))).map(searchable);
        all.filter(|it| !it.is_empty()).collect()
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
            Some(refusal @ (Refusal::Existing | Refusal::Value)) => Wording::Open(Some(refusal)),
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
        } else if source.are_translations(old, new) {
            Some(Refusal::LostTranslation)
        } else if pair.is_value() {
            Some(Refusal::Value)
        } else if pair.is_address() && !self.is_read(pair, source) {
            Some(Refusal::AddressNotRead)
        } else {
            source.has(new).then_some(Refusal::Existing)
        }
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
            Wording::Open(None)
        }
    }

    /// The words that the change has reworded anywhere, each as it was and as it is. Two pages that
    /// differ only in these show the same.
    pub fn rewordings(&self) -> Vec<(String, String)> {
        let was_there = |pair: &Pair| {
            self.files[pair.file].texts[0].iter().any(|it| it.value == pair.new.value)
        };
        let is_prose =
            |it: &&Pair| !it.is_value() && !it.is_address() && !it.is_code() && !was_there(it);
        self.pairs.iter().filter(is_prose).flat_map(Pair::stretches).collect()
    }
}

impl Pair {
    /// Whether its numbers differ, or it is a symbol.
    fn is_value(&self) -> bool {
        let numbers = |text: &Text| {
            let found = regex!(r"\d+|\p{Sc}").find_iter(&text.value);
            let mut numbers: Vec<_> = found.map(|it| it.as_str().to_owned()).collect();
            numbers.sort();
            numbers
        };
        !self.is_address()
            && (numbers(&self.old) != numbers(&self.new)
                || self.old.is_symbol()
                || self.new.is_symbol())
    }

    fn is_code(&self) -> bool {
        regex!(r"[=;]|\w\(").is_match(&self.old.value)
    }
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
