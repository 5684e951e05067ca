//! The write gate and the comparison, on runs that are sketched in a few lines each.

mod pages;
mod writes;

use std::sync::Arc;

use super::*;
use crate::{
    baseline::Sketch,
    playwright::live::{Answer, CallNotice, Gate, HeldWrite},
    redact::Redactor,
};

/// What became of a candidate's trial.
struct Judged {
    comparison: Comparison,
    /// The paths of the writes that reached the server, over all runs.
    sent: Vec<String>,
    runs: usize,
}

/// The test fails at the first step that `runs[0]` takes otherwise than `passing`. A further run is
/// made, as in the pipeline, while one could show that a difference is noise. The last one repeats.
fn judge(passing: &Sketch, runs: &[Sketch]) -> Judged {
    let (old, new) = (&passing.recording, &runs[0].recording);
    let failing_step = old.steps.iter().zip(&new.steps).position(|(a, b)| a.locator != b.locator);
    // When every locator is the same, it is the last step that fails.
    let failing_step = failing_step.unwrap_or(old.steps.len() - 1);
    let mut untouched = old.clone();
    untouched.steps.truncate(failing_step);
    untouched.writes.retain(|it| it.step < Some(failing_step));
    let actions = untouched.steps.iter().filter(|it| it.acts);
    let reference = Arc::new(Reference {
        test: String::new(),
        passing: old.clone(),
        untouched_actions: actions.map(|it| (it.method.clone(), printed(&it.locator))).collect(),
        untouched,
        failing_step,
        written: Default::default(),
        holes: Vec::new(),
    });
    let locators = old.steps.iter().chain(&new.steps).map(|it| it.locator.as_str());
    let declared = Declared { words: locators.flat_map(words_of).collect(), ..Declared::default() };

    let (mut noise, mut sent, mut repeat) = (Noise::default(), Vec::new(), None);
    for count in 1.. {
        let run = &runs[(count - 1).min(runs.len() - 1)];
        let mut gate = WriteGate::new(
            reference.clone(),
            &declared,
            noise,
            RunKind::Trial,
            Redactor::default(),
        );
        pass_through(&mut gate, run, &mut sent);
        let trial = Trial {
            recording: &run.recording,
            is_whole: true,
            failed_step: None,
            repeat,
            gate: &gate,
            declared: &declared,
        };
        let Findings { comparison, noise: known, has_undecided_write: is_undecided } =
            compare(&reference, &trial);
        let differences = &comparison.differences;
        let may_be_noise = count == 1
            && !differences.is_empty()
            && differences.iter().all(Difference::may_be_noise);
        if !is_undecided && !may_be_noise {
            return Judged { comparison, sent, runs: count };
        }
        (noise, repeat) = (known, Some(&run.recording));
    }
    unreachable!()
}

fn printed(selector: &str) -> String {
    crate::baseline::locator_of(Some(selector).filter(|it| !it.is_empty()), &Redactor::default())
}

fn pass_through(gate: &mut WriteGate, run: &Sketch, sent: &mut Vec<String>) {
    for (index, step) in run.recording.steps.iter().enumerate() {
        let selector = Some(step.locator.clone()).filter(|it| !it.is_empty());
        gate.call(&CallNotice { test: None, method: step.method.clone(), selector });
        for (_, write) in run.raw_writes.iter().filter(|(step, _)| *step == index) {
            match gate.write(&HeldWrite { test: None, write: write.clone() }) {
                Answer::Release => sent.push(write.url.replace("http://shop.test", "")),
                Answer::Abort => {}
                Answer::AbortAndStop => return,
            }
        }
    }
}

impl Judged {
    #[track_caller]
    fn assert_verified(&self) {
        assert!(self.comparison.is_verified(), "{:#?}", self.comparison);
    }

    #[track_caller]
    fn assert_unverified(&self, is_expected: impl Fn(&Doubt) -> bool) {
        let Comparison { differences, doubts, .. } = &self.comparison;
        assert!(differences.is_empty() && doubts.iter().any(is_expected), "{:#?}", self.comparison);
    }

    #[track_caller]
    fn assert_rejected(&self, is_expected: impl Fn(&Difference) -> bool) {
        assert!(
            self.comparison.differences.first().is_some_and(is_expected),
            "{:#?}",
            self.comparison
        );
    }
}
