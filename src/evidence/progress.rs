//! How far a run got, compared with an earlier failure. `edit` is what was changed between the two.

use std::{cmp::Ordering, ops::Range};

use super::{Evidence, Failure, Trace, trace::Call};
use crate::{
    change::{Change, follow},
    text::regex,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// It failed before it reached the step that had failed.
    Earlier,
    Same,
    /// That step passed.
    Further,
}

impl From<Ordering> for Progress {
    fn from(order: Ordering) -> Self {
        match order {
            Ordering::Less => Self::Earlier,
            Ordering::Equal => Self::Same,
            Ordering::Greater => Self::Further,
        }
    }
}

/// Calls without a selector that can do what one with a selector did.
const STAND_INS: &[&str] = &["keyboard", "mouse", "touchscreen", "waitForFunction"];

/// A step is a method that is reached through the same lines. Its selector is left out, since a
/// repair changes it. `lines` are where the frames of `step` stand now.
fn is_step(call: &Call, step: &Call, lines: &[Option<usize>]) -> bool {
    let mut frames = call.stack.iter().zip(&step.stack).zip(lines);
    call.method == step.method
        && call.stack.len() == step.stack.len()
        && frames.all(|((own, other), line)| own.file == other.file && Some(own.line) == *line)
}

impl Evidence {
    pub fn failed_call(&self) -> Option<&Call> {
        Some(&self.trace.as_ref()?.calls[self.failing_call?])
    }

    /// Whether a traced call ended in an error, and was not merely cut off.
    pub fn has_failed_call(&self) -> bool {
        self.failed_call().is_some_and(|call| call.error.is_some())
    }

    /// Whether the step that failed here succeeded in `later`. A step in a loop must succeed more
    /// often than it did here. `None` when this failure is not a traced call.
    pub fn step_passes_in(&self, later: &Trace, edit: &[Change]) -> Option<bool> {
        let step = self.failed_call()?;
        let gained = |was: &dyn Fn(&Call) -> bool, is: &dyn Fn(&Call) -> bool| {
            let now = later.calls.iter().filter(|call| call.succeeded() && is(call)).count();
            now > self.earlier_calls().filter(|call| was(call)).count()
        };
        let lines = |edit| {
            step.stack.iter().map(|it| follow(edit, &it.file, it.line).line).collect::<Vec<_>>()
        };
        let (before, now) = (lines(&[]), lines(edit));
        // The same call may also have been moved, as behind a step that it now depends on.
        let is_twin = |call: &Call| {
            step.selector.is_some()
                && (&call.method, &call.selector) == (&step.method, &step.selector)
        };
        if gained(&|call| is_step(call, step, &before), &|call| is_step(call, step, &now))
            || gained(&is_twin, &is_twin)
        {
            return Some(true);
        }
        // The step, or the call of its helper, was rewritten. What stands in its place must do as much.
        Some(step.stack.iter().any(|frame| {
            let moved = follow(edit, &frame.file, frame.line);
            let Some((old, new)) = moved.rewritten else { return false };
            let is_in = |call: &Call, lines: &Range<usize>| {
                call.stack.iter().any(|it| it.file == frame.file && lines.contains(&it.line))
            };
            let acts = |call: &Call| {
                call.selector.is_some()
                    || step.selector.is_none()
                    || STAND_INS.iter().any(|it| call.method.starts_with(it))
            };
            let ends_there = later
                .calls
                .iter()
                .rfind(|call| is_in(call, &new))
                .is_some_and(|call| !call.succeeded());
            // A wait that is over at once leaves no call in the trace.
            let waits_instead = step.method == "waitForSelector"
                && regex!(r"(?m)^\s*await [\w.]+\.waitFor(URL|Response)\(")
                    .is_match(&moved.new_text);
            !ends_there
                && (waits_instead
                    || gained(&|call| is_in(call, &old) && acts(call), &|call| {
                        is_in(call, &new) && acts(call)
                    }))
        }))
    }

    /// Where `later` failed, relative to this failure.
    pub fn progress_of(&self, later: &Self, edit: &[Change]) -> Progress {
        if let Some((before, now)) = self.place.zip(later.place).filter(|(a, b)| a != b) {
            return now.cmp(&before).into();
        }
        // A read that now finds something has got no further while the check of its result fails.
        if let Some(check) = &self.check_of_read {
            let later = later.check_of_read.as_ref().unwrap_or(&later.failure);
            if !later.stack.is_empty() && by_lines(check, later, edit) == Ordering::Equal {
                return Progress::Same;
            }
        }
        let is_same_place = by_lines(&self.failure, &later.failure, edit) == Ordering::Equal
            && !later.failure.stack.is_empty();
        if self.failure.headline == later.failure.headline
            && (is_same_place || later.failure.stack.is_empty())
        {
            return Progress::Same;
        }
        match later.trace.as_ref().and_then(|trace| self.step_passes_in(trace, edit)) {
            Some(true) => return Progress::Further,
            Some(false) => {
                let is_earlier = later.earlier_calls().count() < self.earlier_calls().count();

                return if is_earlier && !is_same_place {
                    Progress::Earlier
                } else {
                    Progress::Same
                };
            }
            None => {}
        }
        match self.steps_passed.zip(later.steps_passed) {
            Some((before, now)) if before != now => now.cmp(&before).into(),
            _ => by_lines(&self.failure, &later.failure, edit).into(),
        }
    }
}

/// From the outermost frame inward, the first line that differs tells which came first.
fn by_lines(earlier: &Failure, later: &Failure, edit: &[Change]) -> Ordering {
    let frames = earlier.stack.iter().rev().zip(later.stack.iter().rev());
    let orders = frames.take_while(|(a, b)| a.file == b.file).map(|(before, now)| {
        let moved = follow(edit, &before.file, before.line);
        match (moved.line, moved.rewritten) {
            (Some(line), _) => now.line.cmp(&line),
            (_, Some((_, new))) if now.line < new.start => Ordering::Less,
            (_, Some((_, new))) if now.line >= new.end => Ordering::Greater,
            _ => Ordering::Equal,
        }
    });
    orders.fold(Ordering::Equal, Ordering::then)
}
