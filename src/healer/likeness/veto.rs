//! What rules a candidate out, however alike it looks: another action, number or value.

use super::{
    score::{At, Scales},
    vocabulary::{NONE, Word},
};
use crate::healer::words::{self, Words};

/// Words by which a value is marked as no longer the current one.
const FORMER: &[&str] = &[
    "old",
    "was",
    "original",
    "former",
    "strike",
    "strikethrough",
    "del",
    "s",
    "rrp",
    "msrp",
    "before",
];

impl Scales<'_> {
    fn spelled(&self, words: &[Word]) -> Words {
        words.iter().take(12).map(|&it| self.vocabulary.spelling(it).to_owned()).collect()
    }

    /// Why `new` cannot be what `old` was, as a sentence.
    pub fn veto(&self, old: At, new: At) -> Option<&'static str> {
        let [was, is] = [old, new].map(|it| self.spelled(it.names().next().unwrap_or(&[])));
        let [old_hooks, new_hooks] = [old, new].map(|it| self.spelled(it.hooks()));
        if old.profile().is_control && was != is {
            let (was, is) = (
                if was.is_empty() { &old_hooks } else { &was },
                if is.is_empty() { &new_hooks } else { &is },
            );
            if words::opposes(is, was) {
                return Some("It does something else, or the opposite.");
            }
        }
        let [old_lead, new_lead] =
            [old, new].map(|it| self.spelled(it.0.said(&it.profile().near[0])));
        let is_heading =
            |lead: &Words, word: &String| lead.iter().rev().take(3).any(|it| it == word);
        // A neighbour that has only moved is still somewhere near.
        let [lost, gained] = [(&old_lead, new), (&new_lead, old)].map(|(lead, other)| {
            let around =
                other.profile().near.each_ref().map(|it| self.spelled(other.0.said(it))).concat();
            lead.iter()
                .filter(|it| is_heading(lead, it) && !around.contains(it))
                .cloned()
                .collect::<Words>()
        });
        if words::is_reversed(&gained, &lost) {
            return Some("It stands under the opposite heading.");
        }
        let split = |words: &Words| {
            words.iter().cloned().partition::<Vec<_>, _>(|it| it.starts_with(char::is_numeric))
        };
        let differ_in_number = |a: &Words, b: &Words| {
            let ((a_numbers, a_rest), (b_numbers, b_rest)) = (split(a), split(b));
            a_rest == b_rest
                && !a_numbers.is_empty()
                && !b_numbers.is_empty()
                && a_numbers != b_numbers
        };
        let (own, other) = (old.profile(), new.profile());
        let has_same_hook = [(own.id, other.id), (own.test_id, other.test_id)]
            .iter()
            .any(|(a, b)| *a != NONE && a == b)
            && !self.has_common_hooks(old, new);
        let has_value = |name: Word| self.vocabulary.spelling(name).contains('=');
        if was != is && own.name != other.name && has_value(own.name) && has_value(other.name) {
            return Some("It stands for another value.");
        }
        let [old_href, new_href] =
            [old, new].map(|it| self.spelled(it.0.named(&it.profile().href_words)));
        let is_other_number = (own.is_control && differ_in_number(&was, &is))
            || (differ_in_number(&old_hooks, &new_hooks) && !old_hooks.contains(&"v".to_owned()));
        if !has_same_hook
            && (is_other_number
                || (own.href != other.href
                    && old_href.len() < 12
                    && differ_in_number(&old_href, &new_href)))
        {
            return Some("It has another number, so it may belong to another record.");
        }
        let is_former = |it: At| {
            let tags = it.lineage().take(3).map(|it| it.profile().tag);
            tags.chain(
                it.hooks()
                    .iter()
                    .chain(it.class_words())
                    .copied()
                    .filter(|&it| self.vocabulary.spelling(it).len() > 1),
            )
            .any(|it| FORMER.contains(&self.vocabulary.spelling(it)))
        };
        (!own.is_control && is_former(new) && !is_former(old)).then_some("It shows a former value.")
    }
}
