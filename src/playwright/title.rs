//! Titles that are not the same in each run, such as one with a run's id or the time in it.
//!
//! The words that differ between two loads of the same code are masked. The masked title is then
//! the test's name for every purpose: its case, its selection, its baseline and the write gate.

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Stands in a title for words that change from run to run.
pub const VARIES: &str = "<varies>";

/// Returns what two titles of one test have in common.
pub fn mask(one: &str, other: &str) -> String {
    let [one, other] = [one, other].map(|it| it.split(' ').collect::<Vec<_>>());
    let stretches = capture_diff_slices(Algorithm::Myers, &one, &other);
    let words = stretches.iter().flat_map(|it| match it.tag() {
        DiffTag::Equal => &one[it.old_range()],
        _ => &[VARIES],
    });
    words.copied().collect::<Vec<_>>().join(" ")
}

/// Whether `title` is one that `masked` stands for. Both may be the keys of tests, too.
pub fn fits(masked: &str, title: &str) -> bool {
    let Some((start, rest)) = masked.split_once(VARIES) else { return masked == title };
    let Some(mut title) = title.strip_prefix(start) else { return false };
    let (middle, end) = rest.rsplit_once(VARIES).unwrap_or(("", rest));
    for part in middle.split(VARIES) {
        let Some((_, after)) = title.split_once(part) else { return false };
        title = after;
    }
    title.ends_with(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_words_that_differ_are_masked() {
        let masked = mask("run k3f: books plot 7 at 10:15:03", "run k4a: books plot 7 at 10:15:04");
        assert_eq!(masked, "run <varies> books plot 7 at <varies>");
        assert!(fits(&masked, "run zz9: books plot 7 at 11:00:00"));
        assert!(fits(&masked, &masked));
        assert!(!fits(&masked, "run zz9: books plot 8 at 11:00:00"));
        assert_eq!(mask("books plot 7", "books plot 7"), "books plot 7");
        assert!(!fits("books plot 7", "books plot 70"));
    }
}
