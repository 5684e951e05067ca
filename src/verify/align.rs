//! Pairs the steps of two runs of a test, between which locators and steps may have been edited.

use std::collections::BTreeSet;

use crate::baseline::Step;

/// Longer runs are paired a part at a time, so that the table stays small.
const WINDOW: usize = 600;

/// The words and numbers in `code`, in lower case.
pub fn words_of(code: &str) -> BTreeSet<String> {
    let words = code.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
    words.map(str::to_lowercase).collect()
}

/// Returns pairs of indices into `old` and `new`, both rising. Where several pairings are as good,
/// the earliest steps are taken, since a run that failed has only the first ones.
pub fn align(old: &[Step], new: &[Step]) -> Vec<(usize, usize)> {
    let (mut pairs, mut from) = (Vec::new(), (0, 0));
    loop {
        let (old_rest, new_rest) = (&old[from.0..], &new[from.1..]);
        let is_last = old_rest.len() <= WINDOW && new_rest.len() <= WINDOW;
        let mut found = align_window(
            &old_rest[..old_rest.len().min(WINDOW)],
            &new_rest[..new_rest.len().min(WINDOW)],
        );
        if !is_last {
            found.truncate(WINDOW / 2);
        }
        pairs.extend(found.iter().map(|pair| (from.0 + pair.0, from.1 + pair.1)));
        match pairs.last() {
            Some(last) if !is_last && !found.is_empty() => from = (last.0 + 1, last.1 + 1),
            _ => return pairs,
        }
    }
}

fn align_window(old: &[Step], new: &[Step]) -> Vec<(usize, usize)> {
    let words = |steps: &[Step]| steps.iter().map(|it| words_of(&it.locator)).collect::<Vec<_>>();
    let (old_words, new_words) = (words(old), words(new));
    let score = |i: usize, j: usize| similarity(&old[i], &new[j], &old_words[i], &new_words[j]);
    // `best[i][j]` is the highest total for the steps from `i` and from `j` on.
    let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
    for i in (0..old.len()).rev() {
        for j in (0..new.len()).rev() {
            best[i][j] = (score(i, j) + best[i + 1][j + 1]).max(best[i + 1][j]).max(best[i][j + 1]);
        }
    }
    let (mut i, mut j, mut pairs) = (0, 0, Vec::new());
    while i < old.len() && j < new.len() {
        if score(i, j) > 0 && best[i][j] == score(i, j) + best[i + 1][j + 1] {
            pairs.push((i, j));
            (i, j) = (i + 1, j + 1);
        } else if best[i][j] == best[i][j + 1] {
            j += 1;
        } else {
            i += 1;
        }
    }
    pairs
}

/// Returns 0 for steps that cannot stand for each other.
fn similarity(
    old: &Step,
    new: &Step,
    old_words: &BTreeSet<String>,
    new_words: &BTreeSet<String>,
) -> usize {
    if old.acts != new.acts || old.locator.is_empty() != new.locator.is_empty() {
        return 0;
    }
    let shared = if old.locator == new.locator {
        200
    } else {
        100 * old_words.intersection(new_words).count() / old_words.union(new_words).count().max(1)
    };
    shared + if old.method == new.method { 100 } else { 10 }
}
