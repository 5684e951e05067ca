//! Same record: an element of one row, card or list item is never that of another.
//!
//! A record is known by its title, which is its first text that the records beside it do not have.

use std::collections::{HashMap, HashSet};

use crate::matcher::{
    profile::{Entry, Key, Word, key},
    score::overlap,
};

/// A record is looked for among this many ancestors.
const MAX_ANCESTORS: usize = 8;
/// A container's siblings are looked for among this many elements on each side of it.
const MAX_DISTANCE: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Standing {
    Same,
    /// The record has new data, or the candidate is in none.
    Unknown,
    Other,
}

pub struct Record<'a> {
    element: Entry<'a>,
    container: Entry<'a>,
    /// Its first own text, and its first own text that is not a number.
    titles: Vec<Key>,
    /// The titles of the records beside it.
    other_titles: HashSet<Key>,
}

impl<'a> Record<'a> {
    /// Returns `None` for an element that is in no record.
    pub fn of(element: Entry<'a>) -> Option<Self> {
        let container = container_of(element)?;
        let siblings = element.page.entries().filter(|&it| are_siblings(it, container));
        let others: Vec<_> = siblings.map(|it| texts_in(it, None)).collect();
        let own = texts_in(container, Some(element));
        let mut counts = HashMap::<Key, usize>::new();
        for text in others.iter().flatten().chain(&texts_in(container, None)) {
            *counts.entry(key_of(text)).or_default() += 1;
        }
        let titles_of = |texts: &[&[Word]]| {
            let mut unique = texts.iter().filter(|it| counts.get(&key_of(it)) == Some(&1));
            let first = unique.clone().next();
            let worded = unique.find(|it| it.iter().any(|word| !word.is_number));
            first.into_iter().chain(worded).map(|it| key_of(it)).collect::<Vec<_>>()
        };
        let titles = titles_of(&own);
        let other_titles = others.iter().filter_map(|it| titles_of(it).pop()).collect();
        // An element that is itself the title, such as a product's link, is known by its own name.
        let is_title = titles_of(&texts_in(container, None)).last() != titles.last();
        (!titles.is_empty() && !is_title).then_some(Self {
            element,
            container,
            titles,
            other_titles,
        })
    }

    /// `old` is an element of the old page.
    pub fn contains(&self, old: Entry) -> bool {
        old.lineage().any(|it| it.index == self.container.index)
    }

    pub fn standing_of(&self, new: Entry) -> Standing {
        let title = self.titles[self.titles.len() - 1];
        let keys_in = |it| texts_in(it, None).into_iter().map(key_of).collect::<Vec<_>>();
        let max_words = 2 * self.container.text().len() + 3;
        let own_record = container_of(new);
        for container in new.lineage().take(MAX_ANCESTORS + 1) {
            let is_own_record = own_record.is_some_and(|it| it.index == container.index);
            if container.text().len() > max_words && !is_own_record {
                break;
            }
            let texts = keys_in(container);
            let has_other_title = texts.iter().any(|it| self.other_titles.contains(it));
            if texts.contains(&title) {
                let is_whole = self.titles.iter().all(|it| texts.contains(it));
                return if is_whole && !has_other_title {
                    Standing::Same
                } else {
                    Standing::Unknown
                };
            }
            // A container in which the other record has its own control is the list, not a record.
            let is_others = |it: Entry| are_twins(self.element, it) && !it.is_nested_with(new);
            if has_other_title && (is_own_record || !container.subtree().any(is_others)) {
                return Standing::Other;
            }
            if has_other_title || is_own_record {
                break;
            }
        }
        // The candidate may be in a new record, with the old record still there beside it.
        let is_beside = own_record.is_some_and(|own| {
            !keys_in(own).contains(&title)
                && siblings_near(own).any(|it| keys_in(it).contains(&title))
        });
        if is_beside { Standing::Other } else { Standing::Unknown }
    }
}

/// Returns the nearest ancestor that has text of its own, and either has the role of a record or
/// has a sibling that holds a twin of `element`.
fn container_of(element: Entry<'_>) -> Option<Entry<'_>> {
    let ancestors = element.lineage().skip(1).take(MAX_ANCESTORS);
    ancestors.filter(|it| it.text().len() > element.text().len()).find(|&container| {
        if has_record_role(container) {
            return true;
        }
        siblings_near(container).take(4).any(|it| it.subtree().any(|it| are_twins(element, it)))
    })
}

fn has_record_role(element: Entry) -> bool {
    ["row", "listitem", "article"].map(key).contains(&element.profile().role)
}

fn are_siblings(a: Entry, b: Entry) -> bool {
    let (own, other) = (a.profile(), b.profile());
    a.index != b.index && own.parent == other.parent && own.tag == other.tag
}

fn siblings_near(container: Entry<'_>) -> impl Iterator<Item = Entry<'_>> {
    let last = (container.index + MAX_DISTANCE).min(container.page.all.len());
    let near =
        (container.index.saturating_sub(MAX_DISTANCE)..last).map(move |it| container.page.at(it));
    near.filter(move |&it| are_siblings(it, container))
}

/// Twins are controls that share words or have none, or other elements with the same classes.
fn are_twins(a: Entry, b: Entry) -> bool {
    let (own, other) = (a.profile(), b.profile());
    (own.tag, own.role) == (other.tag, other.role)
        && match (a.names().next(), b.names().next()) {
            (Some(name), Some(other)) if own.kind.is_control() => overlap(name, other) > 0.2,
            (None, None) if own.kind.is_control() => true,
            _ => !a.class_words().is_empty() && a.class_words() == b.class_words(),
        }
}

/// Returns the stretches of text from one tag to the next, apart from those in `except`.
fn texts_in<'a>(container: Entry<'a>, except: Option<Entry>) -> Vec<&'a [Word]> {
    let ranges = container.subtree().map(|it| &it.profile().text);
    let mut cuts: Vec<_> = ranges.flat_map(|it| [it.start, it.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let is_kept = |cut: &&[usize]| except.is_none_or(|it| !it.profile().text.contains(&cut[0]));
    cuts.windows(2).filter(is_kept).map(|cut| container.text_in(&(cut[0]..cut[1]))).collect()
}

fn key_of(text: &[Word]) -> Key {
    text.iter().fold(0, |hash: Key, word| hash.rotate_left(5).wrapping_mul(31) ^ word.key)
}

#[cfg(test)]
mod tests {
    use crate::matcher::{Identity, Invariant, invariants::examples::identity_of};

    /// A name that ends with `!` has the marked button.
    fn list(template: &str, names: &[&str]) -> String {
        let record = |name: &&str| {
            let mark = if name.ends_with('!') { "it" } else { "" };
            template.replace("NAME", name.trim_end_matches('!')).replace("MARK", mark)
        };
        names.iter().map(record).collect()
    }

    const ITEM: &str = "<li>NAME <button MARK>削除</button></li>";
    const CARD: &str = "<div><h3>NAME</h3><div><button MARK>Kaufen</button></div></div>";

    #[test]
    fn another_record_is_ruled_out() {
        for template in [ITEM, CARD] {
            let old = list(template, &["田中!", "鈴木"]);
            for new in [&["鈴木!"][..], &["鈴木!", "田中"], &["佐藤!", "田中"]] {
                let identity = identity_of(&old, &list(template, new));
                assert_eq!(identity, Identity::Different(Invariant::SameRecord), "{new:?}");
            }
        }
    }

    #[test]
    fn a_record_may_move() {
        for template in [ITEM, CARD] {
            let (old, new) =
                (list(template, &["Lampe!", "Tisch"]), list(template, &["Tisch", "Lampe!"]));
            assert_eq!(identity_of(&old, &new), Identity::Same, "{template}");
        }
    }

    #[test]
    fn a_record_with_new_data_is_neither_clear_nor_ruled_out() {
        for template in [ITEM, CARD] {
            let (old, new) =
                (list(template, &["Lampe!", "Tisch"]), list(template, &["Sofa!", "Tisch"]));
            assert_eq!(identity_of(&old, &new), Identity::Possible, "{template}");
        }
    }
}
