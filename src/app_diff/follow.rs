//! What a text in a test becomes when it follows a pair. The test may ask for all of the app's
//! text, for a part of it, or for more, and with values in its placeholders.

use std::ops::Range;

use regex::RegexBuilder;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Pair;
use crate::{script::WILD, text::regex};

/// The private-use characters from this one on stand for the operators of a pattern.
const FIRST_OPERATOR: u32 = WILD as u32 + 1;

/// A text as a test writes it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// It is the source of a regular expression.
    Pattern,
    /// It is a CSS selector or an XPath, in which single ids and classes count.
    Selector,
}

impl Pair {
    /// Returns what `text` may become, likeliest first. It is empty when the pair is not about it.
    pub fn follow(&self, text: &str, form: Form) -> Vec<String> {
        if form == Form::Pattern {
            return self.follow_pattern(text);
        }
        let mut found: Vec<_> = self.follow_whole(text).into_iter().collect();
        found.extend(self.follow_part(text));
        if form == Form::Selector || self.is_address() || !self.old.holes.is_empty() {
            found.extend(self.follow_words(text, form));
        }
        found.retain(|it| it != text && it.contains(char::is_alphanumeric));
        found.dedup();
        found
    }

    /// For a text that has all of the old one in it.
    pub(super) fn follow_whole(&self, text: &str) -> Option<String> {
        let (old, new) = (self.old.value.as_str(), self.new.value.as_str());
        if !old.contains(char::is_alphabetic) {
            return None;
        }
        let parts: Vec<_> =
            old.split(WILD).map(|it| regex::escape(it).replace(' ', r"\s+")).collect();
        let source = parts.join("(.+?)") + if old.ends_with(WILD) { "$" } else { "" };
        let pattern =
            RegexBuilder::new(&source).case_insensitive(!self.old.is_symbol()).build().ok()?;
        let found =
            pattern.captures_iter(text).find(|it| stands_apart(text, it.get_match().range()))?;
        let value_of = |(place, code): (usize, &String)| {
            let named = self.old.holes.iter().position(|it| it == code);
            let has_same_places = self.old.holes.len() == self.new.holes.len();
            Some(found.get(1 + named.or(has_same_places.then_some(place))?)?.as_str())
        };
        let mut values = self.new.holes.iter().enumerate().map(value_of);
        let filled: String = (new.split(WILD))
            .flat_map(|part| [part, values.next().map_or("", |it| it.unwrap_or("\u{e000}"))])
            .collect();
        // A value that is new is not known, so the text can only begin or end beside it.
        let filled = if text.contains(WILD) { &filled } else { filled.trim_matches([WILD, ' ']) };
        let whole = found.get_match();
        (filled.matches(WILD).count() == whole.as_str().matches(WILD).count())
            .then(|| [&text[..whole.start()], filled, &text[whole.end()..]].concat())
    }

    /// For a text that is a part of the old one. It becomes the part that took its place, and at
    /// least as many words.
    fn follow_part(&self, text: &str) -> Option<String> {
        let (old, new) = (&self.old.value, &self.new.value);
        let part = find_apart(old, text.trim()).filter(|it| it.len() < old.len())?;
        let [was, is] = [old, new].map(|it| words(it));
        let asked = was.iter().position(|it| it.end > part.start)?
            ..1 + was.iter().rposition(|it| it.start < part.end)?;
        let (mut kept, mut has_changed) = (Vec::new(), false);
        for (tag, before, after) in self.word_changes() {
            let overlap = before.start.max(asked.start)..before.end.min(asked.end);
            let is_inside = asked.start < before.start && before.start < asked.end;
            if tag == DiffTag::Equal {
                kept.extend(overlap.map(|it| after.start + it - before.start));
            } else if !overlap.is_empty() || is_inside {
                kept.extend(after);
                has_changed = true;
            }
        }
        let span = kept.first().zip(kept.last()).filter(|_| kept.len() >= asked.len());
        let span = span.map_or(new.as_str(), |(&first, &last)| &new[is[first].start..is[last].end]);
        has_changed.then(|| longest_part(span).to_owned())
    }

    /// Replaces the words that the pair has replaced, wherever they stand in `text`.
    fn follow_words(&self, text: &str, form: Form) -> Vec<String> {
        let (old, new) = (&self.old.value, &self.new.value);
        let [was, is] = [old, new].map(|it| words(it));
        let mut replacements = Vec::new();
        for (tag, before, after) in self.word_changes() {
            if tag == DiffTag::Replace {
                replacements.push((
                    &old[was[before.start].start..was[before.end - 1].end],
                    &new[is[after.start].start..is[after.end - 1].end],
                ));
            }
        }
        if form == Form::Selector {
            // Of a list of classes, a selector takes any.
            let only_in = |own: &str, other: &str| -> Vec<Range<usize>> {
                let is_lost =
                    |it: &Range<usize>| !other.split(' ').any(|word| word == &own[it.clone()]);
                regex!(r"\S+").find_iter(own).map(|it| it.range()).filter(is_lost).collect()
            };
            for lost in only_in(old, new) {
                replacements
                    .extend(only_in(new, old).into_iter().map(|it| (&old[lost.clone()], &new[it])));
            }
        }
        let replace = |(from, to): (&str, &str)| {
            let place = find_apart(text, from).filter(|_| from.contains(char::is_alphabetic))?;
            (!to.contains(WILD)).then(|| [&text[..place.start], to, &text[place.end..]].concat())
        };
        replacements.into_iter().filter_map(replace).collect()
    }

    fn word_changes(&self) -> Vec<(DiffTag, Range<usize>, Range<usize>)> {
        let [was, is] = [&self.old.value, &self.new.value]
            .map(|text| words(text).into_iter().map(|it| &text[it]).collect::<Vec<_>>());
        capture_diff_slices(Algorithm::Myers, &was, &is)
            .iter()
            .map(|it| it.as_tag_tuple())
            .collect()
    }

    /// Only the letters of a pattern change. Its operators stay, as values in placeholders do.
    fn follow_pattern(&self, source: &str) -> Vec<String> {
        let mut operators = Vec::new();
        let text = regex!(OPERATOR).replace_all(source, |found: &regex::Captures| {
            found.name("literal").map(|it| it.as_str().to_owned()).unwrap_or_else(|| {
                operators.push(found[0].to_owned());
                char::from_u32(FIRST_OPERATOR + operators.len() as u32 - 1).into_iter().collect()
            })
        });
        let operator_of =
            |it: char| operators.get((it as u32).checked_sub(FIRST_OPERATOR)? as usize);
        let core = text.trim_matches(|it| operator_of(it).is_some());
        let Some((before, after)) = text.split_once(core) else { return Vec::new() };
        let restore = |text: String| -> String {
            let written = |it: char| match operator_of(it) {
                Some(operator) => operator.clone(),
                None if r"\^$.*+?()[]{}|/".contains(it) => format!("\\{it}"),
                None => it.to_string(),
            };
            [before, &text, after].concat().chars().map(written).collect()
        };
        let keeps_operators = |text: &String| {
            let count = |text: &str| text.chars().filter_map(operator_of).count();
            count(text) == count(core)
        };
        self.follow(core, Form::Plain).into_iter().filter(keeps_operators).map(restore).collect()
    }
}

const OPERATOR: &str =
    r"\\(?<literal>[^\w])|(?:\\\w|\[(?:\\.|[^\]])*\]|\{[\d,]+\}|\(\?[:=!]|[\^$.*+?()|])[*+?]*";

/// The longest stretch of `text` that has no placeholder.
pub fn longest_part(text: &str) -> &str {
    text.split(WILD).map(str::trim).max_by_key(|it| it.len()).unwrap_or("")
}

/// The longest stretch of a pattern that has no operator, as the text that it matches.
pub fn longest_part_of_pattern(source: &str) -> String {
    let text = regex!(OPERATOR).replace_all(source, |found: &regex::Captures| {
        found.name("literal").map_or(WILD.to_string(), |it| it.as_str().to_owned())
    });
    longest_part(&text).to_owned()
}

/// Words and single other characters.
fn words(text: &str) -> Vec<Range<usize>> {
    regex!(r"[\w'’-]+|\S").find_iter(text).map(|it| it.range()).collect()
}

/// Finds `part` in any case, where it is no piece of a longer word.
pub fn find_apart(text: &str, part: &str) -> Option<Range<usize>> {
    let pattern = RegexBuilder::new(&regex::escape(part)).case_insensitive(true).build().ok()?;
    let mut places = pattern.find_iter(text).map(|it| it.range());
    places.find(|it| !it.is_empty() && stands_apart(text, it.clone()))
}

/// Scripts that have no case may have no spaces either, so a word may end anywhere in them.
fn stands_apart(text: &str, part: Range<usize>) -> bool {
    let is_in_word = |it: Option<char>| {
        it.is_some_and(|it| {
            it.is_lowercase() || it.is_uppercase() || it.is_numeric() || "-_".contains(it)
        })
    };
    let joins = |at: usize| {
        is_in_word(text[..at].chars().next_back()) && is_in_word(text[at..].chars().next())
    };
    !joins(part.start) && !joins(part.end)
}
