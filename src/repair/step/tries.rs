//! What the search for one failure has come across and what it has tried, over all its runs.

use std::collections::HashSet;

#[derive(Default)]
pub struct Tries {
    known: HashSet<String>,
    made: HashSet<String>,
}

impl Tries {
    /// Whether another run would have anything to try.
    pub fn has_open(&self) -> bool {
        !self.known.is_subset(&self.made)
    }

    /// Whether an open try goes on from the try `name`.
    pub(super) fn has_open_after(&self, name: &str) -> bool {
        self.known.difference(&self.made).any(|it| it.starts_with(name))
    }

    pub fn count(&self) -> usize {
        self.made.len()
    }

    /// Notes that the try `name` could be made. Returns whether it is still open.
    pub(super) fn offer(&mut self, name: &str) -> bool {
        self.known.insert(name.to_owned());
        !self.made.contains(name)
    }

    pub(super) fn make(&mut self, name: &str) {
        self.made.insert(name.to_owned());
    }

    /// Allows a try again, in a later run.
    pub(super) fn forget(&mut self, name: &str) {
        self.made.remove(name);
    }
}
