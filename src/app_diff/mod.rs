//! What a change of the app did to its texts: names, ids, classes, messages and paths.
//!
//! `texts` cuts files up, `pairs` finds what took the place of what, `follow` carries a pair over to
//! a text in a test, and `wording` tells a rewording from a defect. All of it is a pure function of
//! the files.

mod follow;
mod pairs;
#[cfg(test)]
mod tests;
mod texts;
mod wording;

use std::collections::HashSet;

pub use follow::{Form, find_apart, longest_part, longest_part_of_pattern};
use similar::TextDiff;
use texts::{Text, texts_of};
pub use wording::{OldSource, Refusal, Wording, has_other_numbers};

use crate::{redact::without_assigned, script::WILD, text::head};

const MAX_HUNK_BYTES: usize = 2000;
/// A longer text is code that no quote or tag interrupts.
const LONGEST_TEXT: usize = 1000;

#[derive(Default)]
pub struct AppDiff {
    files: Vec<ChangedFile>,
    pub pairs: Vec<Pair>,
    removed: Vec<Text>,
    added: Vec<Text>,
}

pub struct ChangedFile {
    /// The path that it has now, or else had.
    pub path: String,
    /// Its content before and after. It is empty where the file did not exist.
    pub contents: [String; 2],
    texts: [Vec<Text>; 2],
}

/// A new text that stands where an old one stood.
#[derive(Debug, Clone)]
pub struct Pair {
    old: Text,
    new: Text,
    file: usize,
    /// Whether nothing else of its element or its line has changed.
    pub is_only_change: bool,
}

/// A pair as a reviewer reads it.
#[derive(Debug, Clone, PartialEq)]
pub struct Rewrite {
    pub old: String,
    pub new: String,
    pub path: String,
    pub line: usize,
    /// The part of the app's patch that has it.
    pub hunk: String,
    pub is_address: bool,
}

impl ChangedFile {
    pub fn new(path: String, contents: [String; 2]) -> Self {
        Self { texts: contents.each_ref().map(|it| texts_of(&path, it)), path, contents }
    }

    /// How much more often the file has `part` than it had, in any case.
    pub fn gain_of(&self, part: &str) -> isize {
        let count = |text: &String| text.to_lowercase().matches(&part.to_lowercase()).count();
        count(&self.contents[1]) as isize - count(&self.contents[0]) as isize
    }

    /// Whether the file may show `part` though it is no longer written out, as when a line was
    /// wrapped, or a word became a placeholder.
    pub fn may_still_show(&self, part: &str) -> bool {
        let (part, known) =
            (part.to_lowercase(), self.texts[0].iter().map(|it| &it.value).collect::<HashSet<_>>());
        self.texts[1].iter().any(|text| {
            let value = text.value.to_lowercase();
            let is_new_template = value.contains(char::is_alphabetic)
                && !text.holes.is_empty()
                && !known.contains(&text.value);
            value.contains(&part)
                || (is_new_template && value.split(WILD).all(|it| part.contains(it.trim())))
        })
    }

    /// The hunks of its patch, each with the last line that it has of the new file.
    fn hunks(&self, context: usize) -> Vec<(usize, String)> {
        let diff = TextDiff::configure()
            .timeout(pairs::PATIENCE)
            .diff_lines(&self.contents[0], &self.contents[1]);
        let mut patch = diff.unified_diff();
        let hunks = patch.context_radius(context).missing_newline_hint(false).iter_hunks();
        hunks
            .map(|it| {
                (
                    it.ops().last().map_or(0, |it| it.new_range().end),
                    without_assigned(&it.to_string()),
                )
            })
            .collect()
    }

    pub fn patch(&self) -> String {
        self.header() + &self.hunks(3).into_iter().map(|it| it.1).collect::<String>()
    }

    fn header(&self) -> String {
        format!("--- a/{0}\n+++ b/{0}\n", self.path)
    }
}

impl AppDiff {
    pub fn new(files: Vec<ChangedFile>) -> Self {
        let changes: Vec<_> =
            files.iter().enumerate().map(|(index, file)| pairs::in_file(index, file)).collect();
        let through_keys = pairs::through_keys(&files, &changes);
        let mut diff = Self { files, ..Self::default() };
        let words_nearby: HashSet<_> =
            changes.iter().flat_map(|it| it.words_nearby.iter().cloned()).collect();
        for mut change in changes {
            for pair in change.pairs.iter_mut().filter(|it| it.old.is_translation) {
                pair.is_only_change &=
                    !words_nearby.contains(pair.old.key.rsplit('.').next().unwrap_or(""));
            }
            diff.pairs.extend(change.pairs);
            diff.removed.extend(change.removed);
            diff.added.extend(change.added);
        }
        diff.pairs.extend(through_keys);
        diff.pairs.retain(|Pair { old, new, .. }| {
            old.value != new.value && old.value.len().max(new.value.len()) <= LONGEST_TEXT
        });
        // Where the same words were replaced in several places, the plainest place speaks for all.
        diff.pairs.sort_by_key(|it| !it.is_only_change);
        let mut seen = HashSet::new();
        diff.pairs.retain(|it| seen.insert((it.old.written(), it.new.written())));
        diff
    }

    /// The pairs that may be about `text`, because they have one of its words.
    pub fn pairs_about(&self, text: &str) -> impl Iterator<Item = &Pair> + use<'_> {
        let text = text.to_lowercase();
        self.pairs.iter().filter(move |pair| {
            let old = pair.old.value.to_lowercase();
            let shares = |own: &str, other: &str| {
                own.split(|it: char| !it.is_alphanumeric())
                    .any(|it| !it.is_empty() && other.contains(it))
            };
            shares(&old, &text) || shares(&text, &old)
        })
    }

    /// Whether `words` were written in a place that did not have them.
    pub fn writes(&self, words: &str) -> bool {
        let writes = |hunk: &str| {
            let has = |sign| hunk.lines().any(|it| it.starts_with(sign) && it.contains(words));
            has('+') && !has('-')
        };
        !words.is_empty() && self.files.iter().flat_map(|it| it.hunks(0)).any(|it| writes(&it.1))
    }

    /// Follows every pair whose old text is in `text`, and whose new one is in `page`.
    pub fn follow_all(&self, text: &str, page: &str) -> Option<(String, Vec<&Pair>)> {
        let (mut followed, mut used) = (text.to_owned(), Vec::new());
        for pair in self.pairs_about(text).filter(|it| page.contains(longest_part(&it.new.value))) {
            if let Some(next) = pair.follow_whole(text).and(pair.follow_whole(&followed)) {
                followed = next;
                used.push(pair);
            }
        }
        (!used.is_empty()).then_some((followed, used))
    }

    pub fn describe(&self, pair: &Pair) -> Rewrite {
        let file = &self.files[pair.file];
        let hunk = file.hunks(1).into_iter().find(|(end, _)| pair.new.line <= *end);
        Rewrite {
            old: pair.old.written(),
            new: pair.new.written(),
            path: file.path.clone(),
            line: pair.new.line,
            hunk: file.header() + &head(&hunk.unwrap_or_default().1, MAX_HUNK_BYTES),
            is_address: pair.is_address(),
        }
    }
}

impl Pair {
    pub fn is_address(&self) -> bool {
        let starts = crate::text::regex!(r"^(\w+:/|\x{e000}|#|\.{1,2})?[/?&]\S*$");
        starts.is_match(&self.old.value) && starts.is_match(&self.new.value)
    }

    /// The stretches between the placeholders, each as it was and as it is.
    fn stretches(&self) -> Vec<(String, String)> {
        let [old, new] = [&self.old, &self.new].map(|it| it.value.split(WILD).map(str::trim));
        let both = old.zip(new).filter(|(old, new)| old != new);
        both.map(|(old, new)| (old.to_owned(), new.to_owned())).collect()
    }
}
