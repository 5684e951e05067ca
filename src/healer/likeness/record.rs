//! Which row, card or form an element belongs to, so that no repair crosses to another one's data.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use super::{
    Sheet,
    score::{At, Scales},
    vocabulary::Word,
};

/// Tags and roles of what a list has one of for each record.
const RECORDS: &[&str] = &["tr", "li", "article", "row", "listitem"];

/// For each element, the nearest look-alike before and after it, which only their surroundings tell
/// apart, as with the buttons of two rows.
#[derive(Default)]
pub struct Twins {
    nearest: Vec<[Option<usize>; 2]>,
    is_row: Vec<bool>,
}

impl Twins {
    /// The element and those of its containers that hold none of its twins.
    fn own_lineage<'a>(&self, element: At<'a>) -> impl Iterator<Item = At<'a>> {
        let (At(sheet, index), mut is_past_row) = (element, false);
        let nearest = self.nearest[index];
        element.lineage().take_while(move |it| {
            let is_own = nearest
                .iter()
                .flatten()
                .all(|&twin| sheet.lineage(twin).all(|above| above != it.1));
            let was_past = std::mem::replace(&mut is_past_row, self.is_row[it.1] && it.1 != index);
            is_own && !was_past
        })
    }
}

/// What tells the old element's record from the others.
pub struct Record {
    key: Vec<Word>,
    /// For each of the other records, the words that this one lacks.
    foreign: Vec<Vec<Word>>,
    /// How many words the record has.
    size: usize,
    /// The texts that may tell which record it is: its first, and the first that has a word.
    titles: Vec<Vec<Word>>,
}

impl Record {
    /// Whether the words of this record are nearer to `element` than those of another.
    pub fn holds(&self, element: At, twins: &Twins) -> bool {
        let small =
            twins.own_lineage(element).take_while(|it| it.text().len() <= self.size * 3 / 2 + 3);
        let is_foreign = |text: &[Word]| {
            self.foreign.iter().any(|words| words.iter().all(|it| text.contains(it)))
        };
        let telling = small.map(At::text).find(|text| self.is_in(text) || is_foreign(text));
        telling.is_some_and(|text| self.is_in(text))
    }

    /// A short key is a name, and all of it must be there.
    fn is_in(&self, text: &[Word]) -> bool {
        let kept = self.key.iter().filter(|it| text.contains(it)).count();
        kept == self.key.len()
            || (self.key.len() > 3
                && self.key[..2].iter().all(|it| text.contains(it))
                && kept * 3 >= self.key.len() * 2)
    }
}

impl Scales<'_> {
    /// Equal for twins: controls of one name, or cells of one class.
    fn looks(&self, element: At) -> u64 {
        let (profile, mut hasher) = (element.profile(), DefaultHasher::new());
        (profile.tag, profile.role).hash(&mut hasher);
        match element.names().next().filter(|_| profile.is_control || profile.classes.is_empty()) {
            Some(name) => name
                .iter()
                .take(20)
                .filter(|&&it| !self.is_number(it))
                .for_each(|it| it.hash(&mut hasher)),
            None => element.class_words().hash(&mut hasher),
        }
        hasher.finish()
    }

    pub fn twins_on(&self, sheet: &Sheet) -> Twins {
        let (mut nearest, mut latest) = (vec![[None; 2]; sheet.profiles.len()], HashMap::new());
        for index in 0..nearest.len() {
            let before = latest.insert(self.looks(At(sheet, index)), index);
            if let Some(before) = before.filter(|&it| !sheet.are_nested(it, index)) {
                (nearest[index][0], nearest[before][1]) = (Some(before), Some(index));
            }
        }
        let is_row = sheet.profiles.iter().map(|it| self.vocabulary.spelling(it.tag) == "tr");
        Twins { nearest, is_row: is_row.collect() }
    }

    fn is_record(&self, element: At) -> bool {
        [element.profile().tag, element.profile().role]
            .iter()
            .any(|&it| RECORDS.contains(&self.vocabulary.spelling(it)))
    }

    /// Whether `element` is in a record that lacks one of the titles of `record`.
    pub fn has_other_data(&self, record: &Record, element: At, twins: &Twins) -> bool {
        let container = twins
            .own_lineage(element)
            .find(|it| record.titles.iter().flatten().all(|word| it.text().contains(word)));
        container.is_none_or(|container| {
            let has = |title: &Vec<Word>| parts_of(container, element).any(|it| it == title);
            !record.titles.iter().all(has)
        })
    }

    /// `None` for an element that is in no list of records.
    pub fn record_of(&self, old: At, twins: &Twins) -> Option<Record> {
        let own = twins.own_lineage(old).last().unwrap_or(old);
        let towards = |side: usize| {
            std::iter::successors(twins.nearest[old.1][side], move |&it| twins.nearest[it][side])
                .take(25)
        };
        let others = towards(0).chain(towards(1)).filter_map(|twin| {
            At(old.0, twin).lineage().find(|it| {
                it.profile().parent == own.profile().parent && it.profile().tag == own.profile().tag
            })
        });
        let others: Vec<_> = others.map(At::text).collect();
        let container = match others.is_empty() {
            true => old.lineage().skip(1).take(4).find(|&it| self.is_record(it))?,
            false => own,
        };
        let is_telling = |word: &&Word| {
            !old.text().contains(word)
                && (others.is_empty() || !others.iter().all(|it| it.contains(word)))
        };
        let key: Vec<_> = container.text().iter().filter(is_telling).take(30).copied().collect();
        // Where a record has a name, its numbers are its changing data.
        let names: Vec<_> = key.iter().copied().filter(|&it| !self.is_number(it)).collect();
        let key = if names.is_empty() { key } else { names };
        let lacking = |text: &&[Word]| {
            let words =
                text.iter().filter(|it| !container.text().contains(it) && !self.is_number(**it));
            Some(words.take(30).copied().collect::<Vec<_>>()).filter(|it| !it.is_empty())
        };
        let foreign = others.iter().filter_map(lacking).collect();
        let telling = || parts_of(container, old).filter(|it| it.iter().any(|it| is_telling(&it)));
        let name = telling().find(|part| !part.iter().all(|&it| self.is_number(it)));
        let titles = telling().take(1).chain(name).map(<[Word]>::to_vec).collect();
        (!key.is_empty()).then(|| Record { key, foreign, size: container.text().len(), titles })
    }
}

/// The stretches of text in `container` from one tag to the next, apart from those of `element`.
fn parts_of<'a>(container: At<'a>, element: At<'a>) -> impl Iterator<Item = &'a [Word]> {
    let At(sheet, first) = container;
    let inside =
        (first..sheet.profiles.len()).take_while(|&it| sheet.lineage(it).any(|it| it == first));
    let spans = inside.map(|it| &sheet.profiles[it].text);
    let mut cuts: Vec<_> = spans.flat_map(|it| [it.start, it.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let spans = (1..cuts.len()).map(move |it| cuts[it - 1]..cuts[it]);
    spans.filter(move |it| !element.profile().text.contains(&it.start)).map(|it| sheet.said(&it))
}
