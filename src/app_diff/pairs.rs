//! Finds where a change put a new text in the place of an old one.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    time::{Duration, Instant},
};

use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use super::{ChangedFile, Pair, texts::Text};
use crate::text::regex;

/// After this long, the comparison of one file settles for a coarser result.
pub const PATIENCE: Duration = Duration::from_secs(2);
/// Texts that cannot be told apart are paired each with each, up to this many pairs.
const MAX_GUESSES: usize = 9;
/// The start tag of an element is sought this many texts back.
const LONGEST_TAG: usize = 24;

/// Code belongs to a string that is at most this many texts away.
const NEARBY_CODE: usize = 4;

/// What a change did to the texts of one file.
#[derive(Default)]
pub struct Changes {
    pub removed: Vec<Text>,
    pub added: Vec<Text>,
    pub pairs: Vec<Pair>,
    /// The words of each element that has changed. They may be keys of a table in another file.
    pub words_nearby: HashSet<String>,
}

pub fn in_file(index: usize, file: &ChangedFile) -> Changes {
    let [old, new] = &file.texts;
    let [was, is] = [old, new].map(|texts| texts.iter().map(Text::written).collect::<Vec<_>>());
    let deadline = Some(Instant::now() + PATIENCE);
    let mut stretches: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    for operation in capture_diff_slices_deadline(Algorithm::Patience, &was, &is, deadline) {
        if !matches!(operation, DiffOp::Equal { .. }) {
            stretches.push((operation.old_range(), operation.new_range()));
        }
    }
    let removed: Vec<_> = stretches.iter().flat_map(|it| it.0.clone()).collect();
    let added: Vec<_> = stretches.iter().flat_map(|it| it.1.clone()).collect();

    let mut matches = Vec::new();
    for (before, after) in stretches {
        if before.len() == after.len() {
            let in_order = before.clone().zip(after.clone());
            matches.extend(in_order.filter(|&(a, b)| old[a].borders == new[b].borders));
        }
        let (before, after) = (Vec::from_iter(before), Vec::from_iter(after));
        matches.extend(by_place(old, new, &before, &after));
    }
    // An entry or an element may have moved within its file as it changed.
    let paired: [HashSet<_>; 2] = <(_, _)>::from_iter(matches.iter().copied()).into();
    let (kept_before, kept_after): (HashSet<_>, HashSet<_>) =
        (was.iter().collect(), is.iter().collect());
    let gone =
        removed.iter().filter(|&it| !paired[0].contains(it) && !kept_after.contains(&was[*it]));
    let fresh =
        added.iter().filter(|&it| !paired[1].contains(it) && !kept_before.contains(&is[*it]));
    matches.extend(by_place(
        old,
        new,
        &Vec::from_iter(gone.copied()),
        &Vec::from_iter(fresh.copied()),
    ));
    matches.sort_unstable();
    matches.dedup();

    let is_alone = |texts: &[Text], changed: &[usize], own: usize| {
        element_around(texts, own).all(|it| it == own || changed.binary_search(&it).is_err())
    };
    let pair = |(a, b): (usize, usize)| Pair {
        is_only_change: old[a].holes == new[b].holes
            && is_alone(old, &removed, a)
            && is_alone(new, &added, b),
        old: old[a].clone(),
        new: new[b].clone(),
        file: index,
    };
    let is_table = new.iter().any(|it| it.is_translation);
    let nearby: HashSet<_> = added.iter().flat_map(|&it| element_around(new, it)).collect();
    Changes {
        words_nearby: nearby
            .into_iter()
            .filter(|_| !is_table)
            .flat_map(|it| words(&is[it]))
            .collect(),
        pairs: matches.into_iter().filter(|&(a, b)| was[a] != is[b]).map(pair).collect(),
        removed: removed.iter().map(|&it| old[it].clone()).collect(),
        added: added.iter().map(|&it| new[it].clone()).collect(),
    }
}

/// Pairs the values of one attribute or key, and the contents of elements.
fn by_place(old: &[Text], new: &[Text], before: &[usize], after: &[usize]) -> Vec<(usize, usize)> {
    fn place(text: &Text) -> (&str, bool, bool) {
        (&text.key, text.is_content(), text.is_quoted())
    }
    let mut groups = std::collections::BTreeMap::<_, [Vec<usize>; 2]>::new();
    for (side, texts, indices) in [(0, old, before), (1, new, after)] {
        for &index in indices {
            groups.entry(place(&texts[index])).or_default()[side].push(index);
        }
    }
    groups.retain(|&(_, is_content, is_quoted), _| is_content || is_quoted);
    let pair_up = |[before, after]: [Vec<usize>; 2]| -> Vec<_> {
        if before.len() == after.len() {
            before.into_iter().zip(after).collect()
        } else if before.len() * after.len() <= MAX_GUESSES {
            before.iter().flat_map(|&a| after.iter().map(move |&b| (a, b))).collect()
        } else {
            Vec::new()
        }
    };
    groups.into_values().flat_map(pair_up).collect()
}

/// The texts of the element that `own` is an attribute or the content of, or else those of its
/// line and the code around it, as of an object's other properties.
fn element_around(texts: &[Text], own: usize) -> impl Iterator<Item = usize> {
    let starts_tag = |index: &usize| texts[*index].is_tag();
    let near = own.saturating_sub(LONGEST_TAG)..texts.len().min(own + LONGEST_TAG);
    let tag = (near.start..=own).rfind(starts_tag).zip((own + 1..near.end).find(starts_tag));
    near.filter(move |&it| match tag {
        Some((start, end)) => (start..end).contains(&it),
        None => {
            texts[it].line == texts[own].line
                || (!texts[it].is_quoted() && it.abs_diff(own) <= NEARBY_CODE)
        }
    })
}

/// Where code now names another entry of a table of texts, pairs what it showed with what that
/// entry says. Only an entry that the change wrote counts.
pub fn through_keys(files: &[ChangedFile], changes: &[Changes]) -> Vec<Pair> {
    let mut written = HashMap::<&str, Vec<(usize, &Text)>>::new();
    let mut earlier = HashMap::new();
    for (index, (file, change)) in files.iter().zip(changes).enumerate() {
        change.added.iter().for_each(|it| written.entry(&it.key).or_default().push((index, it)));
        earlier.extend(file.texts[0].iter().map(|it| ((index, it.key.as_str()), it)));
    }
    let mut found = Vec::new();
    for pair in changes.iter().flat_map(|it| &it.pairs).filter(|it| !it.old.is_translation) {
        let [old_names, new_names] = names_of(pair);
        let entries = new_names.iter().find_map(|it| written.get(it.as_str()));
        let is_only_a_key =
            pair.new.holes.is_empty() || !pair.new.value.contains(char::is_alphabetic);
        for &(file, new) in entries.into_iter().flatten() {
            // The old text may have been written out where the key is now.
            let old = old_names.iter().find_map(|it| earlier.get(&(file, it.as_str())).copied());
            let Some(old) = old.or(is_only_a_key.then_some(&pair.old)) else { continue };
            let (old, new) = (old.clone(), new.clone());
            found.push(Pair { old, new, file, is_only_change: pair.is_only_change });
        }
    }
    found
}

fn words(code: &str) -> Vec<String> {
    regex!(r"[\w-]+").find_iter(code).map(|it| it.as_str().to_owned()).collect()
}

/// The names by which each side of a pair may look an entry up: whole, or by its last new word.
fn names_of(pair: &Pair) -> [Vec<String>; 2] {
    let [old, new] = [&pair.old, &pair.new].map(Text::written);
    [(&old, &new), (&new, &old)].map(|(own, other)| {
        let known = words(other);
        let last = words(own).into_iter().rfind(|it| !known.contains(it));
        let last = last.filter(|_| !own.contains(' ') || own.contains('{'));
        [own.clone()].into_iter().chain(last).collect()
    })
}
