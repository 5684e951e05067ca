//! Finds each step of the old code again in the new.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{
    step::{Role, Step},
    term::Differences,
};

/// A longer run of changed steps is no repair, and its steps count as removed and inserted.
const MAX_CHANGED_RUN: usize = 500;

/// How two lists of steps correspond. The numbers are indices into `old` and `new`.
pub struct Alignment<'a> {
    pub old: &'a [Step],
    pub new: &'a [Step],
    pub pairs: Vec<(usize, usize)>,
    pub removed: Vec<usize>,
    pub inserted: Vec<usize>,
    /// The step of the new code whose body this is.
    pub owner: Option<&'a Step>,
}

/// Aligns two lists, and then the bodies of their steps.
pub fn align<'a>(old: &'a [Step], new: &'a [Step], owner: Option<&'a Step>) -> Vec<Alignment<'a>> {
    let digests = [old, new].map(|steps| steps.iter().map(Step::digest).collect::<Vec<_>>());
    let operations = capture_diff_slices(Algorithm::Myers, &digests[0], &digests[1]);
    let (equal, gaps): (Vec<_>, Vec<_>) =
        operations.into_iter().partition(|it| it.tag() == DiffTag::Equal);
    let mut alignment = Alignment {
        old,
        new,
        pairs: equal.iter().flat_map(|it| it.old_range().zip(it.new_range())).collect(),
        removed: gaps.iter().flat_map(|it| it.old_range()).collect(),
        inserted: gaps.iter().flat_map(|it| it.new_range()).collect(),
        owner,
    };
    alignment.pair_moved(|old, new| old.digest() == new.digest());
    for gap in gaps {
        let within = |all: &[usize], range: std::ops::Range<usize>| -> Vec<usize> {
            all.iter().copied().filter(|it| range.contains(it)).collect()
        };
        let removed = within(&alignment.removed, gap.old_range());
        alignment.pair_changed(&removed, &within(&alignment.inserted, gap.new_range()));
    }
    alignment.pair_moved(|old, new| {
        old.role == new.role && old.name == new.name && old.target == new.target
    });
    alignment.pairs.sort_unstable();

    let kept = alignment.pairs.iter().map(|&(was, is)| (&old[was].body[..], &new[is]));
    let bodies = kept.chain(alignment.inserted.iter().map(|&it| (&[][..], &new[it])));
    let bodies = bodies.filter(|(body, step)| !body.is_empty() || !step.body.is_empty());
    let mut all: Vec<_> =
        bodies.flat_map(|(body, step)| align(body, &step.body, Some(step))).collect();
    all.insert(0, alignment);
    all
}

impl<'a> Alignment<'a> {
    pub fn paired_steps(&self) -> impl Iterator<Item = (&'a Step, &'a Step)> {
        self.pairs.iter().map(|&(was, is)| (&self.old[was], &self.new[is]))
    }

    /// The old steps that are gone or do something else now, and the new steps that are not as they were.
    pub fn lost_and_gained(&self) -> (Vec<&'a Step>, Vec<&'a Step>) {
        let changed = || {
            self.pairs.iter().filter(|&&(was, is)| {
                let (old, new) = (&self.old[was], &self.new[is]);
                old.name != new.name || old.arguments != new.arguments
            })
        };
        let steps = |steps: &'a [Step], mut indices: Vec<usize>| {
            indices.sort_unstable();
            indices.into_iter().map(|it| &steps[it]).collect()
        };
        (
            steps(self.old, changed().map(|it| it.0).chain(self.removed.clone()).collect()),
            steps(self.new, changed().map(|it| it.1).chain(self.inserted.clone()).collect()),
        )
    }

    fn pair(&mut self, was: usize, is: usize) {
        self.pairs.push((was, is));
        self.removed.retain(|&it| it != was);
        self.inserted.retain(|&it| it != is);
    }

    fn pair_moved(&mut self, is_same: impl Fn(&Step, &Step) -> bool) {
        for was in self.removed.clone() {
            if let Some(&is) =
                self.inserted.iter().find(|&&it| is_same(&self.old[was], &self.new[it]))
            {
                self.pair(was, is);
            }
        }
    }

    /// Pairs steps in order, so that the sum of their similarities is greatest.
    fn pair_changed(&mut self, removed: &[usize], inserted: &[usize]) {
        if removed.len().max(inserted.len()) > MAX_CHANGED_RUN {
            return;
        }
        // Each cell holds the best sum for the steps from its row and its column on.
        let mut best = vec![vec![0; inserted.len() + 1]; removed.len() + 1];
        for (row, &was) in removed.iter().enumerate().rev() {
            for (column, &is) in inserted.iter().enumerate().rev() {
                let paired = similarity(&self.old[was], &self.new[is]) + best[row + 1][column + 1];
                best[row][column] = paired.max(best[row + 1][column]).max(best[row][column + 1]);
            }
        }
        let (mut row, mut column) = (0, 0);
        while row < removed.len() && column < inserted.len() {
            if best[row][column] == best[row][column + 1] {
                column += 1;
            } else if best[row][column] == best[row + 1][column] {
                row += 1;
            } else {
                self.pair(removed[row], inserted[column]);
                (row, column) = (row + 1, column + 1);
            }
        }
    }
}

/// How likely `new` is to be what became of `old`. Zero means that it cannot be.
fn similarity(old: &Step, new: &Step) -> usize {
    let same_name = old.name == new.name;
    let same_element =
        old.target == new.target || (old.locator().is_some() && old.locator() == new.locator());
    let same_values = Differences::between_lists(&old.arguments, &new.arguments).values.is_empty();
    let same_title = !old.body.is_empty() && old.arguments.first() == new.arguments.first();
    let can_replace = match (old.role, new.role) {
        (Role::Action, Role::Action) => true,
        (Role::Wait, Role::Wait | Role::Check) => same_name || (old.observes() && new.observes()),
        (Role::Check, Role::Check) => {
            same_name || same_element || (same_values && !old.arguments.is_empty())
        }
        (Role::Read, Role::Read) | (Role::Visit, Role::Visit) => same_name,
        (Role::Other, Role::Other) => same_name || same_title,
        _ => false,
    };
    if !can_replace {
        return 0;
    }
    let spelling = strsim::sorensen_dice(&old.target.shown(), &new.target.shown());
    let agreements = [same_name, same_element, same_values, old.operates() == new.operates()];
    1 + 10 * agreements.into_iter().filter(|&it| it).count() + (9.0 * spelling) as usize
}
