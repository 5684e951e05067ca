//! What rules a candidate out, however alike it looks: another action, or another record's data.

use super::{
    score::{At, Scales},
    vocabulary::{NONE, Word},
};
use crate::healer::words::{self, Words};

/// Tags and roles of what a list has one of for each record.
const RECORDS: &[&str] = &["tr", "li", "article", "row", "listitem"];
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

/// What tells the old element's record from the others.
pub struct Record {
    key: Vec<Word>,
    /// How many words the record has.
    size: usize,
}

impl Scales<'_> {
    fn spelled(&self, words: &[Word]) -> Words {
        words.iter().take(12).map(|&it| self.vocabulary.spelling(it).to_owned()).collect()
    }

    /// Look-alikes that only their surroundings tell apart, as the buttons of two rows.
    fn are_twins(&self, a: At, b: At) -> bool {
        let (own, other) = (a.profile(), b.profile());
        let is_like = |a: &[Word], b: &[Word]| {
            a.iter()
                .filter(|&&it| !self.is_number(it))
                .eq(b.iter().filter(|&&it| !self.is_number(it)))
        };
        let is_same_name = match (a.names().next(), b.names().next()) {
            (Some(own), Some(other)) => is_like(own, other),
            (own, other) => own == other,
        };
        let is_same_cell =
            !own.is_control && !own.classes.is_empty() && a.class_words() == b.class_words();
        own.tag == other.tag
            && own.role == other.role
            && (is_same_name || is_same_cell)
            && (a.names().next().is_some() || a.class_words() == b.class_words())
    }

    /// The largest container of `element` that holds none of its twins, if it has any.
    fn own_container<'a>(&self, element: At<'a>) -> Option<(At<'a>, Vec<usize>)> {
        let At(sheet, index) = element;
        let twins: Vec<_> = (0..sheet.profiles.len())
            .filter(|&it| self.are_twins(element, At(sheet, it)) && !sheet.are_nested(index, it))
            .collect();
        // In document order, the nearest on either side share the most ancestors with it.
        let nearest = [twins.iter().rfind(|&&it| it < index), twins.iter().find(|&&it| it > index)];
        let is_own = |it: &At| {
            nearest.iter().flatten().all(|&&twin| sheet.lineage(twin).all(|above| above != it.1))
        };
        let container =
            element.lineage().take_while(is_own).last().filter(|_| !twins.is_empty())?;
        Some((container, twins))
    }

    fn is_record(&self, element: At) -> bool {
        [element.profile().tag, element.profile().role]
            .iter()
            .any(|&it| RECORDS.contains(&self.vocabulary.spelling(it)))
    }

    /// `None` for an element that is in no list of records.
    pub fn record_of(&self, old: At) -> Option<Record> {
        let twinned = self.own_container(old).filter(|(container, twins)| {
            let At(sheet, _) = old;
            let is_sibling = |it: At| {
                it.profile().parent == container.profile().parent
                    && it.profile().tag == container.profile().tag
            };
            twins.iter().any(|&twin| At(sheet, twin).lineage().any(is_sibling))
        });
        let (container, twins) = twinned.or_else(|| {
            Some((old.lineage().skip(1).take(4).find(|&it| self.is_record(it))?, Vec::new()))
        })?;
        let others = twins.iter().take(50).filter_map(|&twin| {
            At(old.0, twin).lineage().find(|it| it.profile().parent == container.profile().parent)
        });
        let others: Vec<_> = others.map(At::text).collect();
        let is_telling = |word: &&Word| {
            !old.text().contains(word)
                && (others.is_empty() || !others.iter().all(|it| it.contains(word)))
        };
        let key: Vec<_> = container.text().iter().filter(is_telling).take(30).copied().collect();
        // Where a record has a name, its numbers are its changing data.
        let names: Vec<_> = key.iter().copied().filter(|&it| !self.is_number(it)).collect();
        let key = if names.is_empty() { key } else { names };
        (!key.is_empty()).then(|| Record { key, size: container.text().len() })
    }

    /// Whether `candidate` stands with the words of the old element's record.
    pub fn is_in(&self, record: &Record, candidate: At) -> bool {
        let small = candidate.lineage().take_while(|it| it.text().len() <= record.size * 3 / 2 + 3);
        let mut around = candidate;
        for container in small {
            around = container;
            if self.is_record(container)
                && container.text().len() > candidate.text().len()
                && self.vocabulary.spelling(container.profile().tag) == "tr"
            {
                break;
            }
        }
        let kept = record.key.iter().filter(|it| around.text().contains(it)).count();
        // A short key is a name, and all of it must be there.
        kept == record.key.len()
            || (record.key.len() > 3
                && around.text().contains(&record.key[0])
                && around.text().contains(&record.key[1])
                && kept * 3 >= record.key.len() * 2)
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
            .any(|(a, b)| *a != NONE && a == b);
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
