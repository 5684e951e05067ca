//! Compares how a step changed named values in two runs: those of the address, or of storage.

use crate::baseline::Field;

/// The values of one run around a step.
#[derive(Default)]
pub struct Values {
    /// What the step changed. A removed entry has an empty digest.
    pub changed: Vec<Field>,
    /// Every value that held when the step was over, or later.
    pub later: Vec<Field>,
}

#[derive(Default)]
pub struct ValueChange {
    /// The names that both runs changed in the same way.
    pub shared: Vec<String>,
    pub differing: Vec<String>,
    /// The names that only the new run has at all.
    pub added: Vec<String>,
}

impl Values {
    /// From the whole state before the step and after it.
    pub fn between(before: &[Field], after: &[Field], later: Vec<Field>) -> Self {
        let is_new = |field: &&Field| {
            !before.iter().any(|it| it.name == field.name && it.digest == field.digest)
        };
        let removed = before.iter().filter(|field| after.iter().all(|it| it.name != field.name));
        let removed = removed.map(|it| Field { name: it.name.clone(), ..Field::default() });
        Self { changed: after.iter().filter(is_new).cloned().chain(removed).collect(), later }
    }

    fn holds(&self, field: &Field, is_same: impl Fn(&Field) -> bool) -> bool {
        let mut named = self.later.iter().filter(|it| it.name == field.name).peekable();
        let is_removal = field.digest.is_empty() && field.nature.is_none();
        (is_removal && named.peek().is_none()) || named.any(is_same)
    }
}

/// A value that names the control which was used follows that control's new name. That is no
/// difference, but it is no evidence for the control either.
fn is_same(old: &Field, new: &Field) -> bool {
    old.is_matched_by(new) || (!old.names_steps.is_empty() && !new.names_steps.is_empty())
}

/// `repeat` is from a second run of the new code. What differs between the two is noise.
pub fn compare(old: &Values, new: &Values, repeat: Option<&Values>) -> ValueChange {
    let is_noise = |field: &&Field| {
        repeat.is_some_and(|run| !run.holds(field, |it| it.digest == field.digest))
    };
    let noise: Vec<_> = new.later.iter().filter(is_noise).collect();
    let mut change = ValueChange::default();
    for was in &old.changed {
        // A fresh id may be the value, or a part of the name.
        let is_masked = |it: &&Field| it.name == was.name || it.digest == was.digest;
        if new.holds(was, |is| was.is_matched_by(is)) {
            change.shared.push(was.name.clone());
        } else if !new.holds(was, |is| is_same(was, is)) && !noise.iter().any(is_masked) {
            change.differing.push(was.name.clone());
        }
    }
    for is in
        new.changed.iter().filter(|it| !is_noise(it) && !old.holds(it, |was| is_same(was, it)))
    {
        if old.later.iter().all(|it| it.name != is.name) {
            change.added.push(is.name.clone());
        } else if !change.differing.contains(&is.name) {
            change.differing.push(is.name.clone());
        }
    }
    change
}
