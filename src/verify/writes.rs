//! Pairs the writes of a run with those of the reference, one at a time and field by field.

use std::{collections::HashSet, sync::Arc};

use super::{
    Reference,
    analytics::{Analytics, Certainty},
};
use crate::baseline::{Field, Nature, OPAQUE, Recording, Write};

/// What the runs of one case have shown to differ between runs of the same code.
#[derive(Clone, Default)]
pub struct Noise {
    /// A field that is noise wherever its route is used, such as a nonce.
    by_route: HashSet<(String, String)>,
    /// A field that is noise in one write of the reference. It may be the id of a record that the
    /// test has made, and in another write that id could be the wrong one.
    by_write: HashSet<(usize, String)>,
    /// Writes that an earlier run of this code was stopped at, each with the reference's that it
    /// came closest to. A field that differs from both is noise.
    suspects: Vec<(usize, Write)>,
    /// The names of the fields that the app has added to its writes since the reference.
    added: HashSet<String>,
    /// Whether the edit is known to operate the old controls, as far as looks can show. Only then is
    /// a write released that cannot be compared in full: one with a new field, one with a body that
    /// cannot be taken apart, or one that a baseline of format 1 had no place for.
    pub trusts_elements: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    /// The untouched test makes it too, or the page makes it by itself.
    Routine,
    /// The reference made it, as its write number `index`.
    Matches {
        index: usize,
    },
    /// The reference is of format 1, and has no place for it.
    Uncompared,
    Analytics(Certainty),
    Differs,
}

pub struct WriteMatcher {
    reference: Arc<Reference>,
    pub analytics: Analytics,
    pub noise: Noise,
    /// For each write of the reference, whether this run has made it.
    pub is_made: Vec<bool>,
    is_untouched_made: Vec<bool>,
    /// A field's name, its old digest and its digest in this run. An id or a token that has changed
    /// in one accepted write may change in the same way in the next.
    replaced: HashSet<(String, String, String)>,
    /// Whether the run is still going. Its passwords and tokens are only known once it has ended.
    is_live: bool,
}

impl Noise {
    /// Marks the noise in a recording that is about to become a baseline.
    pub fn mark(&self, recording: &mut Recording) {
        for write in &mut recording.writes {
            let route = write.to_string();
            for field in &mut write.fields {
                if self.by_route.contains(&(route.clone(), field.name.clone())) {
                    field.nature = Some(Nature::Noise);
                }
            }
        }
    }

    /// For the next candidate, whose writes say nothing about this one's.
    pub fn without_suspects(mut self) -> Self {
        self.suspects.clear();
        self
    }

    fn learn(&mut self, index: usize, write: &Write, field: &Field) {
        self.by_write.insert((index, field.name.clone()));
        if could_be_a_nonce(field) {
            self.by_route.insert((write.to_string(), field.name.clone()));
        }
    }
}

fn could_be_a_nonce(field: &Field) -> bool {
    field.origins.is_empty() && !is_in_path(field) && field.name != OPAQUE
}

fn is_in_path(field: &Field) -> bool {
    field.name.starts_with("path[")
}

impl WriteMatcher {
    pub fn new(reference: Arc<Reference>, noise: Noise) -> Self {
        Self {
            analytics: Analytics::learn([&reference.passing, &reference.untouched]),
            is_made: vec![false; reference.passing.writes.len()],
            is_untouched_made: vec![false; reference.untouched.writes.len()],
            replaced: HashSet::new(),
            reference,
            noise,
            is_live: false,
        }
    }

    pub fn live(self) -> Self {
        Self { is_live: true, ..self }
    }

    /// Judges a write from the part of the run whose actions are those of the untouched run. That
    /// run made it too, so whatever differs between the two is noise.
    pub fn judge_before_edit(&mut self, write: &Write) -> Verdict {
        let reference = self.reference.clone();
        if !reference.untouched.writes.iter().any(|it| it.has_route_of(write)) {
            // An edit can cause a write without an action of its own, as by accepting a dialog.
            return self.judge(write);
        }
        let mut untouched = reference.untouched.writes.iter().zip(&mut self.is_untouched_made);
        if let Some((earlier, is_made)) =
            untouched.find(|(it, is_made)| !**is_made && it.has_route_of(write))
        {
            *is_made = true;
            // Writes that go out side by side may change places, so the value must be new to all.
            let is_new = |field: &&Field| {
                let others = reference.untouched.writes.iter().filter(|it| it.has_route_of(write));
                write.field(&field.name).is_some_and(|now| {
                    others.filter_map(|it| it.field(&field.name)).all(|it| it.digest != now.digest)
                })
            };
            let nonces = earlier.fields.iter().filter(|it| could_be_a_nonce(it)).filter(is_new);
            self.noise.by_route.extend(nonces.map(|it| (write.to_string(), it.name.clone())));
        }
        let is_early = |old: &Write| old.step.is_none_or(|step| step < reference.failing_step);
        if let Some((index, _)) = self.closest_among(write, is_early) {
            self.accept(index, write);
        }
        Verdict::Routine
    }

    /// Judges a write from before the edit, where that has removed the failing step. The write of that
    /// step may now be made by the one before it.
    pub fn judge_before_removal(&mut self, write: &Write) -> Verdict {
        let failing_step = Some(self.reference.failing_step);
        match self.closest(write) {
            Some((index, fields))
                if fields.is_empty()
                    && self.reference.passing.writes[index].step == failing_step =>
            {
                self.accept(index, write);
                Verdict::Matches { index }
            }
            _ => self.judge_before_edit(write),
        }
    }

    /// Judges a write that the edit may have caused.
    pub fn judge(&mut self, write: &Write) -> Verdict {
        let reference = self.reference.clone();
        let closest = self.closest(write);
        if let Some((index, _)) = closest.as_ref().filter(|(_, fields)| fields.is_empty()) {
            self.accept(*index, write);
            return Verdict::Matches { index: *index };
        }
        if self.is_routine(write) {
            return Verdict::Routine;
        }
        if let Some(index) = self.learn_from_suspect(write) {
            self.accept(index, write);
            return Verdict::Matches { index };
        }
        if reference.passing.is_format_1 && self.is_beyond_format_1(write) {
            let withheld = Verdict::Analytics(Certainty::Possible);
            return if self.noise.trusts_elements { Verdict::Uncompared } else { withheld };
        }
        match self.analytics.classify(write) {
            // What a report says besides the control's name may be the work of a step.
            Some(Certainty::Certain) if !write.is_beacon && !self.differs_only_in_names(write) => {
                Verdict::Analytics(Certainty::Possible)
            }
            certainty => certainty.map_or(Verdict::Differs, Verdict::Analytics),
        }
    }

    /// Format 1 left out some kinds of write, and kept only the first write to each route.
    fn is_beyond_format_1(&self, write: &Write) -> bool {
        let Some(digests) = &write.in_format_1 else { return true };
        let stored = self.reference.passing.writes.iter().zip(&self.is_made);
        let mut of_route =
            stored.filter(|(old, _)| old.method == write.method && old.route == digests.route);
        of_route.clone().next().is_some() && of_route.all(|(_, is_made)| *is_made)
    }

    /// Whether `write` is like a known one, apart from the fields that name the clicked control.
    fn differs_only_in_names(&self, write: &Write) -> bool {
        let known = self.reference.passing.writes.iter().chain(&self.reference.untouched.writes);
        known.filter(|old| old.has_route_of(write)).any(|old| {
            let differing = self.differing(None, old, write);
            differing.iter().all(|name| self.analytics.names_control(old, name))
        })
    }

    /// The write of the reference that is still to be made and differs least, with the names of the
    /// fields that differ.
    pub fn closest(&self, write: &Write) -> Option<(usize, Vec<String>)> {
        self.closest_among(write, |_| true)
    }

    /// Notes a write that did not match, if another run could show that only noise differs. Returns
    /// whether that run would show anything new.
    pub fn suspect(&mut self, write: &Write) -> bool {
        let Some((index, names)) = self.closest(write) else { return false };
        let old = &self.reference.passing.writes[index];
        let mut followed = Vec::new();
        for name in names {
            let (Some(was), is) = (old.field(&name), write.field(&name)) else { return false };
            if name == OPAQUE {
                if !self.noise.trusts_elements {
                    return false;
                }
                continue;
            }
            let Some(is) = is else { return false };
            let has_origin = [was, is].map(|it| !it.origins.is_empty());
            if was.origins.iter().any(|it| is.origins.contains(it)) {
                // Both runs took the value from the same place, such as the answer to the same write.
                followed.push((index, name));
            } else if has_origin == [true; 2] || (is_in_path(was) && has_origin != [false; 2]) {
                return false;
            }
        }
        if self.noise.suspects.iter().any(|(known, _)| *known == index) {
            return false;
        }
        self.noise.by_write.extend(followed);
        self.noise.suspects.push((index, write.clone()));
        true
    }

    fn learn_from_suspect(&mut self, write: &Write) -> Option<usize> {
        let (index, names) = self.closest(write)?;
        let (_, earlier) = self.noise.suspects.iter().find(|(known, _)| *known == index)?;
        let varies = |name: &String| match (&earlier.in_format_1, &write.in_format_1) {
            (Some(was), Some(is)) if self.reference.passing.is_format_1 => {
                was.contents != is.contents
            }
            _ => earlier
                .field(name)
                .zip(write.field(name))
                .is_some_and(|(was, is)| !was.is_matched_by(is)),
        };
        if !names.iter().all(varies) {
            return None;
        }
        let old = &self.reference.passing.writes[index];
        names
            .iter()
            .filter_map(|name| old.field(name))
            .for_each(|it| self.noise.learn(index, write, it));
        Some(index)
    }

    fn is_routine(&mut self, write: &Write) -> bool {
        let reference = self.reference.clone();
        let is_same =
            |old: &Write| old.has_route_of(write) && self.differing(None, old, write).is_empty();
        let all = reference.passing.writes.iter().chain(&reference.untouched.writes);
        if all.filter(|old| old.is_unprompted).any(is_same) {
            return true;
        }
        // A write of the steps before the edit may come late.
        let untouched = &reference.untouched.writes;
        let late =
            (0..untouched.len()).find(|&it| !self.is_untouched_made[it] && is_same(&untouched[it]));
        late.inspect(|&index| self.is_untouched_made[index] = true).is_some()
    }

    fn closest_among(
        &self,
        write: &Write,
        fits: impl Fn(&Write) -> bool,
    ) -> Option<(usize, Vec<String>)> {
        let open = self.reference.passing.writes.iter().enumerate();
        let open = open.filter(|(index, old)| !self.is_made[*index] && fits(old));
        open.filter_map(|(index, old)| Some((index, self.compare(index, old, write)?)))
            .min_by_key(|(_, fields)| fields.len())
    }

    /// Returns the names of the fields that differ, or `None` for a write to another route.
    fn compare(&self, index: usize, old: &Write, write: &Write) -> Option<Vec<String>> {
        if !self.reference.passing.is_format_1 {
            return old.has_route_of(write).then(|| self.differing(Some(index), old, write));
        }
        let digests = write
            .in_format_1
            .as_ref()
            .filter(|it| old.method == write.method && old.route == it.route)?;
        let is_same = old.fields.iter().all(|it| digests.contents.contains(&it.digest))
            || self.is_body_unread(index);
        Some(if is_same { Vec::new() } else { vec![OPAQUE.to_owned()] })
    }

    /// Whether the body of a write of the reference is left out of the comparison.
    pub fn is_body_unread(&self, index: usize) -> bool {
        let body = self.reference.passing.writes[index].field(OPAQUE);
        body.is_some_and(|it| it.nature == Some(Nature::Unknown))
            || self.noise.by_write.contains(&(index, OPAQUE.to_owned()))
    }

    /// A field that only `write` has may be all that tells "Save and publish" from "Save". It is no
    /// difference when the elements are trusted, or the app has added it to other writes too.
    fn differing(&self, index: Option<usize>, old: &Write, write: &Write) -> Vec<String> {
        let route = old.to_string();
        let is_same = |was: &&Field| {
            if was.nature == Some(Nature::Unknown) {
                return self.noise.trusts_elements;
            }
            let Some(is) = write.field(&was.name) else { return false };
            was.is_matched_by(is)
                || (self.is_live && was.nature == Some(Nature::Secret))
                || self.noise.by_route.contains(&(route.clone(), was.name.clone()))
                || index.is_some_and(|it| self.noise.by_write.contains(&(it, was.name.clone())))
                || self.replaced.contains(&(
                    was.name.clone(),
                    was.digest.clone(),
                    is.digest.clone(),
                ))
        };
        let is_unexplained = |is: &&Field| {
            old.field(&is.name).is_none()
                && !self.noise.trusts_elements
                && !self.noise.added.contains(&is.name)
        };
        let changed = old.fields.iter().filter(|it| !is_same(it));
        let added = write.fields.iter().filter(is_unexplained);
        changed.chain(added).map(|it| it.name.clone()).collect()
    }

    fn accept(&mut self, index: usize, write: &Write) {
        self.is_made[index] = true;
        let passing = &self.reference.passing;
        let is_new =
            |is: &&Field| !passing.is_format_1 && passing.writes[index].field(&is.name).is_none();
        self.noise.added.extend(write.fields.iter().filter(is_new).map(|it| it.name.clone()));
        for was in &passing.writes[index].fields {
            if let Some(is) = write.field(&was.name).filter(|is| is.digest != was.digest) {
                self.replaced.insert((was.name.clone(), was.digest.clone(), is.digest.clone()));
            }
        }
    }
}
