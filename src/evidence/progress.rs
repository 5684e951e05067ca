//! How far a run got, compared with an earlier failure.

use std::cmp::Ordering;

use super::{Evidence, Trace, trace::Call};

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

/// A step is a method called from one line. Its selector is left out, since a repair changes it.
fn is_same_step(a: &Call, b: &Call) -> bool {
    let place = |call: &'_ Call| call.stack.first().map(|frame| (frame.file.clone(), frame.line));
    a.method == b.method && place(a) == place(b)
}

impl Evidence {
    fn failed_call(&self) -> Option<&Call> {
        Some(&self.trace.as_ref()?.calls[self.failing_call?])
    }

    /// Whether a traced call ended in an error, and was not merely cut off.
    pub fn has_failed_call(&self) -> bool {
        self.failed_call().is_some_and(|call| call.error.is_some())
    }

    /// Whether the step that failed here succeeded in `later`. A step in a loop must succeed more
    /// often than it did here. `None` when this failure is not a traced call.
    pub fn step_passes_in(&self, later: &Trace) -> Option<bool> {
        let step = self.failed_call()?;
        let before = self.earlier_calls().filter(|call| is_same_step(call, step)).count();
        let now = later.calls.iter().filter(|call| call.succeeded() && is_same_step(call, step));
        Some(now.count() > before)
    }

    /// Where `later` failed, relative to this failure.
    pub fn progress_of(&self, later: &Self) -> Progress {
        if let Some((step, trace)) = self.failed_call().zip(later.trace.as_ref()) {
            let rounds =
                |it: &Self| it.earlier_calls().filter(|call| is_same_step(call, step)).count();
            return if self.step_passes_in(trace) == Some(true) {
                Progress::Further
            } else if later.failed_call().is_some_and(|call| is_same_step(call, step)) {
                rounds(later).cmp(&rounds(self)).into()
            } else {
                Progress::Earlier
            };
        }
        if let Some((before, now)) = self.steps_passed.zip(later.steps_passed)
            && before != now
        {
            return now.cmp(&before).into();
        }
        // From the outermost frame inward, the first line that differs tells which came first.
        let frames = self.failure.stack.iter().rev().zip(later.failure.stack.iter().rev());
        let lines = frames.take_while(|(a, b)| a.file == b.file).map(|(a, b)| b.line.cmp(&a.line));
        lines.fold(Ordering::Equal, Ordering::then).into()
    }
}
