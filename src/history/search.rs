//! Decides which old code to run next. It starts no process.
//!
//! The commits that can matter have numbers, from 1 for the newest. Running number `n` means running
//! the code from just before that commit. The test is known to fail at 0, which is today's code.

use std::collections::BTreeMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Seen {
    Passes,
    /// It gets through the step that fails today, and fails at another.
    FailsLater,
    Fails,
    /// The run says nothing of that step.
    Unknown,
    /// The test does not exist there, or that code may not be run. The same goes for all that is older.
    End,
}

#[derive(Default)]
pub struct Search {
    pub seen: BTreeMap<usize, Seen>,
    /// The commit that the diff shows to be the culprit, as long as no run speaks against it.
    pub presumed: Option<usize>,
    /// Where the test is likely to pass, best first.
    pub likely: Vec<usize>,
    /// The commits that may well be the culprit.
    pub suspects: Vec<usize>,
}

impl Search {
    fn nearest(&self, kinds: &[Seen]) -> Option<usize> {
        self.seen.iter().find(|(_, seen)| kinds.contains(seen)).map(|it| *it.0)
    }

    pub fn passing(&self) -> Option<usize> {
        self.nearest(&[Seen::Passes])
    }

    /// The nearest code in which the step that fails today got through.
    pub fn good(&self) -> Option<usize> {
        self.nearest(&[Seen::Passes, Seen::FailsLater])
    }

    /// The next place at which to look for a pass. It goes back in growing strides, and so may lie
    /// beyond the history's end.
    pub fn next_for_pass(&self) -> Option<usize> {
        let places = |kinds: &'static [Seen]| {
            self.seen.iter().filter(|(_, seen)| kinds.contains(seen)).map(|it| *it.0)
        };
        // One commit may just be broken. When two say nothing, what is older no longer fits this machine.
        let unusable =
            places(&[Seen::Unknown]).next().filter(|_| places(&[Seen::Unknown]).count() > 1);
        let end =
            self.nearest(&[Seen::End]).into_iter().chain(unusable).min().unwrap_or(usize::MAX);
        let failing = places(&[Seen::Fails, Seen::FailsLater]).filter(|&it| it < end);
        let floor = failing.chain(self.presumed.map(|it| it - 1)).max().unwrap_or(0);
        let stride = (2 * floor).max(1).min(floor.midpoint(end));
        let is_open = |it: &usize| floor < *it && *it < end && !self.seen.contains_key(it);
        self.likely.iter().copied().chain([stride, stride + 1]).find(is_open)
    }

    /// Whether every run that was made has failed at today's step.
    pub fn has_failed_throughout(&self) -> bool {
        let has = |kind| self.seen.values().any(|it| *it == kind);
        has(Seen::Fails) && !has(Seen::FailsLater) && !has(Seen::Unknown)
    }

    /// The commits of which one is the culprit, once the step has been seen to get through.
    pub fn range(&self) -> Option<std::ops::RangeInclusive<usize>> {
        let good = self.good()?;
        let bad = self.seen.range(..good).rfind(|(_, seen)| **seen == Seen::Fails);
        Some(bad.map_or(0, |it| *it.0) + 1..=good)
    }

    pub fn culprit(&self) -> Option<usize> {
        match self.range() {
            Some(range) if range.start() == range.end() => Some(*range.end()),
            Some(range) => self.presumed.filter(|it| range.contains(it)),
            None => self
                .presumed
                .filter(|&it| !self.seen.range(it..).any(|(_, seen)| *seen == Seen::Fails)),
        }
    }

    /// The next place that narrows the range down. A suspect is tried from both sides first.
    pub fn next_for_culprit(&self) -> Option<usize> {
        let (newest, oldest) = self.range()?.into_inner();
        let open: Vec<_> = (newest..oldest).filter(|it| !self.seen.contains_key(it)).collect();
        let around = self.suspects.iter().flat_map(|&it| [it, it - 1]);
        around.chain(open.get(open.len() / 2).copied()).find(|it| open.contains(it))
    }
}

#[cfg(test)]
mod tests {
    use super::{Seen::*, *};

    /// Returns the places that were run, and the culprit.
    fn play(mut search: Search, truth: impl Fn(usize) -> Seen) -> (Vec<usize>, Option<usize>) {
        let mut runs = Vec::new();
        loop {
            let next = match search.passing() {
                None => search.next_for_pass(),
                Some(_) if search.culprit().is_none() => search.next_for_culprit(),
                Some(_) => None,
            };
            let Some(next) = next else { return (runs, search.culprit()) };
            runs.push(next);
            search.seen.insert(next, truth(next));
        }
    }

    fn broken_by(culprit: usize) -> impl Fn(usize) -> Seen {
        move |it| if it < culprit { Fails } else { Passes }
    }

    #[test]
    fn every_culprit_is_found_in_a_logarithm_of_runs() {
        for culprit in 1..=100 {
            let (runs, found) = play(Search::default(), broken_by(culprit));
            assert_eq!(found, Some(culprit));
            assert!(runs.len() <= 2 * (culprit.ilog2() as usize + 1), "{runs:?}");
        }
    }

    #[test]
    fn the_diff_spares_runs_and_cannot_mislead_them() {
        let presumed = Search { presumed: Some(7), likely: vec![1, 7], ..Search::default() };
        assert_eq!(play(presumed, broken_by(7)), (vec![7], Some(7)));
        let suspect = || Search { likely: vec![7], suspects: vec![7], ..Search::default() };
        assert_eq!(play(suspect(), broken_by(7)), (vec![7, 6], Some(7)));
        assert_eq!(play(suspect(), broken_by(2)).1, Some(2));
        assert_eq!(play(suspect(), broken_by(9)).1, Some(9));
    }

    #[test]
    fn a_commit_before_which_the_step_fails_too_is_not_blamed() {
        let search = Search { presumed: Some(1), ..Search::default() };
        assert_eq!(play(search, |it| if it < 3 { Fails } else { End }).1, None);
    }

    #[test]
    fn a_likely_place_that_does_not_run_hides_no_nearer_one() {
        let search = || Search { likely: vec![5], ..Search::default() };
        let truth = |it| if it < 3 { broken_by(1)(it) } else { Unknown };
        assert_eq!(play(search(), truth), (vec![5, 1], Some(1)));
        assert_eq!(play(search(), |_| Unknown), (vec![5, 1], None));
    }

    #[test]
    fn an_older_break_of_a_later_step_is_not_blamed() {
        let truth =
            |it| [Fails, Fails, Fails, FailsLater, FailsLater].get(it).copied().unwrap_or(Passes);
        assert_eq!(play(Search::default(), truth).1, Some(3));
    }

    #[test]
    fn a_test_that_never_passed_has_no_culprit() {
        let (runs, found) = play(Search::default(), |it| if it < 6 { Fails } else { End });
        assert_eq!((runs, found), (vec![1, 2, 4, 8, 6, 5], None));
    }

    #[test]
    fn code_that_does_not_run_leaves_the_culprit_open() {
        let truth = |it| [Fails, Fails, Unknown].get(it).copied().unwrap_or(Passes);
        assert_eq!(play(Search::default(), truth).1, None);
    }
}
