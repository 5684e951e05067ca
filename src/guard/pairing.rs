//! Finds each unit of the old code again in the new.

use std::collections::{HashMap, VecDeque};

use super::unit::{Sort, Unit};

/// From the closest likeness to the loosest. A unit that is paired by one is not offered to the next.
const LIKENESSES: &[fn(&Unit, &Unit) -> bool] = &[
    |a, b| a.scope == b.scope && a.gist() == b.gist() && a.holes() == b.holes(),
    |a, b| a.is_step() && a.gist() == b.gist() && a.holes() == b.holes(),
    |a, b| a.scope == b.scope && a.gist() == b.gist(),
    |a, b| {
        is_akin(a, b)
            && !a.defines.is_empty()
            && (a.defines == b.defines
                || a.defines[0].starts_with('ƒ') && b.defines.iter().any(|it| it.starts_with('ƒ')))
            && a.method == b.method
    },
    |a, b| is_akin(a, b) && a.method == b.method && a.sort != Sort::Data && title(a) == title(b),
    |a, b| is_akin(a, b) && a.sort == Sort::Check,
    |a, b| {
        is_akin(a, b) && a.sort == Sort::Data && a.defines == b.defines && a.reads() == b.reads()
    },
];

fn is_akin(a: &Unit, b: &Unit) -> bool {
    a.scope == b.scope && a.sort == b.sort && a.owners == b.owners
}

fn title(unit: &Unit) -> Option<&String> {
    unit.parts.iter().find_map(|it| it.literal.as_ref()).filter(|_| unit.sort == Sort::Declaration)
}

pub struct Pairing<'a> {
    /// In the order of the old code.
    pub pairs: Vec<(&'a Unit, &'a Unit)>,
    pub removed: Vec<&'a Unit>,
    pub added: Vec<&'a Unit>,
}

fn signature(unit: &Unit) -> String {
    format!(
        "{:?}",
        (
            &unit.path,
            &unit.scope,
            &unit.fences,
            unit.gist(),
            unit.holes(),
            unit.timeouts(),
            unit.is_awaited
        )
    )
}

pub fn pair<'a>(old: &'a [Unit], new: &'a [Unit]) -> Pairing<'a> {
    let mut equal: HashMap<String, VecDeque<usize>> = HashMap::new();
    new.iter()
        .enumerate()
        .for_each(|(index, unit)| equal.entry(signature(unit)).or_default().push_back(index));
    let mut partners: Vec<_> =
        old.iter().map(|unit| equal.get_mut(&signature(unit))?.pop_front()).collect();
    let mut free: Vec<_> = equal.into_values().flatten().collect();
    free.sort_unstable();

    let text = |unit: &Unit| crate::text::head(&format!("{:?}{}", unit.holes(), unit.gist()), 300);
    for is_like in LIKENESSES {
        for (unit, partner) in old.iter().zip(&mut partners).filter(|(_, it)| it.is_none()) {
            let fitting = free
                .iter()
                .enumerate()
                .filter(|(_, it)| unit.path == new[**it].path && is_like(unit, &new[**it]));
            let closest =
                fitting.min_by_key(|(_, it)| strsim::levenshtein(&text(unit), &text(&new[**it])));
            *partner = closest.map(|it| it.0).map(|position| free.remove(position));
        }
    }
    let all = || old.iter().zip(&partners);
    Pairing {
        pairs: all().filter_map(|(unit, partner)| Some((unit, &new[(*partner)?]))).collect(),
        removed: all().filter(|(_, partner)| partner.is_none()).map(|it| it.0).collect(),
        added: free.into_iter().map(|index| &new[index]).collect(),
    }
}

/// The items of `all` beyond those of `known`, counting repeats.
pub fn beyond<T: PartialEq>(all: Vec<T>, mut known: Vec<T>) -> Vec<T> {
    let mut is_known = |item: &T| {
        known.iter().position(|it| it == item).map(|index| known.swap_remove(index)).is_some()
    };
    all.into_iter().filter(|item| !is_known(item)).collect()
}
