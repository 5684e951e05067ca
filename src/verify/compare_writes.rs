//! Compares all the writes of a run that has ended with those of the reference.

use std::{ops::Range, sync::Arc};

use super::{
    Agreement, Comparison, Difference, Doubt, Findings, Reference, Trial,
    analytics::Certainty,
    writes::{Verdict, WriteMatcher},
};
use crate::baseline::{Recording, Step, Write};

pub struct Writes {
    reference: Arc<Reference>,
    matcher: WriteMatcher,
    /// The writes that did not match, each with the verdict on it.
    unmatched: Vec<(Write, Verdict)>,
}

impl Writes {
    /// `compared` are the steps of the reference whose writes the run must have made.
    pub fn compare(
        reference: &Arc<Reference>,
        trial: &Trial,
        compared: Range<usize>,
        comparison: &mut Comparison,
    ) -> Self {
        let matcher = WriteMatcher::new(reference.clone(), trial.gate.noise());
        let mut writes = Self { reference: reference.clone(), matcher, unmatched: Vec::new() };
        let first_edited = first_edited_action(reference, trial);
        for write in &trial.recording.writes {
            let is_early = write.step.is_none_or(|step| step < first_edited);
            let verdict = if !is_early || trial.declared.changes_path {
                writes.matcher.judge(write)
            } else if trial.declared.removes_action {
                writes.matcher.judge_before_removal(write)
            } else {
                writes.matcher.judge_before_edit(write)
            };
            match verdict {
                Verdict::Routine => {}
                Verdict::Uncompared => comparison.doubt(Doubt::UnreadWrite(write.to_string())),
                Verdict::Matches { index } => writes.note_match(index, write, comparison),
                verdict => writes.unmatched.push((write.clone(), verdict)),
            }
        }
        // The gate has the last word on what it stopped, even if the trace has lost that write.
        let is_fatal = |(_, verdict): &&(Write, Verdict)| *verdict == Verdict::Differs;
        if !writes.unmatched.iter().any(|it| is_fatal(&it)) {
            writes.unmatched.extend(trial.gate.stopped.iter().find(is_fatal).cloned());
        }

        let missing = writes.missing(compared, trial.recording);
        let was_stopped = trial.gate.stopped.iter().any(|it| is_fatal(&it));
        let difference = match writes.unmatched.iter().find(is_fatal) {
            Some((write, _)) => Some(match writes.matcher.closest(write) {
                Some((index, fields)) => {
                    let old = &reference.passing.writes[index];
                    let write = write.to_string();
                    if fields.iter().all(|name| old.field(name).is_none()) {
                        Difference::AddedFields { write, fields }
                    } else {
                        Difference::OtherValues { write, fields, was_stopped }
                    }
                }
                None => Difference::OtherWrite {
                    made: write.to_string(),
                    expected: missing,
                    was_stopped,
                },
            }),
            None => missing.map(Difference::MissingWrite),
        };
        comparison.differences.extend(difference);
        for (write, verdict) in &writes.unmatched {
            if *verdict == Verdict::Analytics(Certainty::Possible) {
                comparison.doubt(Doubt::WithheldWrite(write.to_string()));
            }
        }
        writes
    }

    fn note_match(&self, index: usize, write: &Write, comparison: &mut Comparison) {
        let old = &self.reference.passing.writes[index];
        if !self.is_work(old) {
            return;
        }
        let name = write.to_string();
        if let Some(status) =
            write.status.filter(|&it| it >= 400 && old.status.is_none_or(|old| old < 400))
        {
            comparison.differences.push(Difference::RefusedWrite { write: name, status });
        } else if self.matcher.is_body_unread(index) {
            comparison.doubt(Doubt::UnreadWrite(name));
        } else {
            let added = write.fields.iter().find(|it| old.field(&it.name).is_none());
            match added.filter(|_| !self.reference.passing.is_format_1) {
                Some(field) => {
                    comparison.doubt(Doubt::AddedField { write: name, field: field.name.clone() })
                }
                None => comparison.agree(Agreement::Write(name)),
            }
        }
    }

    /// Whether a write of the reference is the work of a step, or may be.
    fn is_work(&self, write: &Write) -> bool {
        !write.is_unprompted && self.matcher.analytics.classify(write) != Some(Certainty::Certain)
    }

    /// The writes that the reference made in `steps`, each with whether this run made it too.
    fn in_steps(&self, steps: Range<usize>) -> impl Iterator<Item = (&Write, bool)> {
        let all = self.reference.passing.writes.iter().zip(self.matcher.is_made.iter().copied());
        all.filter(move |(write, _)| {
            write.step.is_some_and(|it| steps.contains(&it)) && self.is_work(write)
        })
    }

    /// An app may repeat a write more or less often, so only one that was never made is missing.
    fn missing(&self, steps: Range<usize>, run: &Recording) -> Option<String> {
        if self.reference.passing.is_format_1 {
            // It took a GraphQL query for a write, and kept the writes of locators that were replaced.
            let mut open = self.in_steps(steps).map(|(write, _)| write);
            let missing = open.find(|it| !run.routes_in_format_1.contains(&it.route));
            return missing.map(Write::to_string);
        }
        let is_repeat = |write: &Write| {
            let is_twin = |it: &Write| {
                it.has_route_of(write)
                    && it
                        .fields
                        .iter()
                        .map(|it| &it.digest)
                        .eq(write.fields.iter().map(|it| &it.digest))
            };
            self.in_steps(steps.clone()).any(|(it, is_made)| is_made && is_twin(it))
        };
        let open =
            self.in_steps(steps.clone()).filter(|(_, is_made)| !is_made).map(|(write, _)| write);
        let mut open =
            open.filter(|it| self.matcher.analytics.classify(it).is_none() && !is_repeat(it));
        open.next().map(Write::to_string)
    }

    /// Whether the reference wrote in `steps`, and this run made such a write too.
    pub fn has_match_in(&self, steps: Range<usize>) -> bool {
        self.in_steps(steps).any(|(_, is_made)| is_made)
    }

    /// A write in `steps` that this run did not make, and that was taken for a report of the step.
    pub fn unmade_in(&self, steps: Range<usize>) -> Option<String> {
        self.in_steps(steps).find(|(_, is_made)| !is_made).map(|(write, _)| write.to_string())
    }

    /// `has_old_elements` says that each edited action has clearly hit its old element, with its old words.
    pub fn conclude(mut self, comparison: Comparison, has_old_elements: bool) -> Findings {
        let gains_trust = has_old_elements && !self.matcher.noise.trusts_elements;
        self.matcher.noise.trusts_elements |= has_old_elements;
        let mut is_undecided = false;
        for (write, verdict) in &self.unmatched {
            if gains_trust
                && matches!(
                    self.matcher.judge(write),
                    Verdict::Matches { .. } | Verdict::Uncompared
                )
            {
                is_undecided = true;
                continue;
            }
            // A report that the page does not need is not worth a run.
            if *verdict != Verdict::Analytics(Certainty::Certain)
                || !comparison.differences.is_empty()
            {
                is_undecided |= self.matcher.suspect(write);
            }
        }
        Findings { comparison, noise: self.matcher.noise, has_undecided_write: is_undecided }
    }
}

/// The first action that the untouched test did not take in the same way.
fn first_edited_action(reference: &Reference, trial: &Trial) -> usize {
    let mut untouched = reference.untouched.steps.iter().filter(|it| it.acts);
    let steps = &trial.recording.steps;
    let differs = |step: &Step| {
        step.acts
            && untouched
                .next()
                .is_none_or(|it| (&it.method, &it.locator) != (&step.method, &step.locator))
    };
    steps.iter().position(differs).unwrap_or(steps.len())
}
