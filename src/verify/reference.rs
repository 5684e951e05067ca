//! The run from when the test passed, together with the run in which it now fails.

use std::collections::BTreeSet;

use super::{
    align::{align, words_of},
    analytics::Analytics,
    facts::{Facts, Renames},
};
use crate::{
    baseline::{Recording, Step, Write, hide, is_step, locator_of, observe},
    evidence::{Evidence, Hole, TARGET, Trace, is_action},
    page::Page,
    redact::Redactor,
    script::Sources,
};

pub struct Reference {
    /// The key of the test. It is empty for a script.
    pub test: String,
    pub passing: Recording,
    /// The untouched test on today's app, up to its failure.
    pub(super) untouched: Recording,
    /// The method and locator of each action that the untouched test began before its failure.
    pub(super) untouched_actions: Vec<(String, String)>,
    /// The first step of `passing` that the untouched test did not get through.
    pub(super) failing_step: usize,
    /// The words of the untouched source. What else a locator holds is data.
    pub(super) written: BTreeSet<String>,
    /// The ways in which this app can write without passing the gate.
    pub holes: Vec<Hole>,
}

impl Reference {
    /// Takes the first of `recordings` that has the step which fails. One that has another locator
    /// there is of another version of the test, and shows nothing about this one.
    pub fn choose(
        recordings: Vec<Recording>,
        failure: &Evidence,
        sources: &Sources,
        redactor: &Redactor,
    ) -> Option<Self> {
        let (test, trace) = (failure.test(), failure.trace.as_ref());
        let steps = steps_of(failure, redactor);
        let written = words_in(sources);
        let (failing_step, passing) = recordings.into_iter().find_map(|passing| {
            let &(old, new) = align(&passing.steps, &steps).last()?;
            if !matches!(failure.failure.locator, Some(Ok(_))) {
                // No locator failed, so the test got through every step that was paired.
                return Some((old + 1, passing));
            }
            // What is not written in the source is data, which may be new in each run.
            let (was, is) = (words_of(&passing.steps[old].locator), words_of(&steps[new].locator));
            let is_same =
                new + 1 == steps.len() && is.difference(&was).all(|it| !written.contains(it));
            is_same.then_some((old, passing))
        })?;
        let untouched = recording_of(failure, redactor);
        let failed_at = failure.failed_call().map_or(f64::INFINITY, |call| call.start);
        let untouched_actions = actions_in(trace, test, failed_at, redactor);
        let holes = trace.map_or(vec![Hole::NoHook], |trace| trace.holes(test));
        Some(Self {
            test: test.to_owned(),
            passing,
            untouched,
            untouched_actions,
            failing_step,
            written,
            holes,
        })
    }

    /// For a test that passes untouched, in the run that left `trace`.
    pub fn of_pass(trace: &Trace, test: &str, sources: &Sources, redactor: &Redactor) -> Self {
        let passing = observe(trace, test, trace.last_page(test), redactor);
        Self {
            test: test.to_owned(),
            untouched: passing.clone(),
            untouched_actions: actions_in(Some(trace), test, f64::INFINITY, redactor),
            failing_step: passing.steps.len(),
            passing,
            written: words_in(sources),
            holes: trace.holes(test),
        }
    }

    /// The page on which the call that now fails last passed, with its element marked.
    pub fn page_of_step(&self, failure: &Evidence, redactor: &Redactor) -> Option<Page> {
        self.passing.page_at(self.step_of(failure, redactor)?)
    }

    /// The same for that call and the steps after it, as long as they are clicks.
    pub fn clicks_from(
        &self,
        failure: &Evidence,
        redactor: &Redactor,
    ) -> impl Iterator<Item = Page> + use<'_> {
        let steps = &self.passing.steps;
        let from = self.step_of(failure, redactor).unwrap_or(steps.len());
        let clicks = (from..steps.len()).take_while(|&it| steps[it].method == "click");
        clicks.map_while(|it| self.passing.page_at(it))
    }

    fn step_of(&self, failure: &Evidence, redactor: &Redactor) -> Option<usize> {
        let steps = steps_of(failure, redactor);
        let &(old, new) = align(&self.passing.steps, &steps).last()?;
        (new + 1 == steps.len()).then_some(old)
    }

    /// The writes that the last action before `failure` made when the test passed, and has not made now.
    pub fn owed_writes(&self, failure: &Evidence, redactor: &Redactor) -> Vec<Write> {
        let Some((old, made)) = self.last_action_of(failure, redactor) else { return Vec::new() };
        let mut owed = self.work_of(old);
        owed.retain(|write| !made.iter().any(|it| it.has_route_of(write)));
        owed
    }

    /// Whether that action has made a write that it made when the test passed.
    pub fn has_written(&self, failure: &Evidence, redactor: &Redactor) -> bool {
        self.last_action_of(failure, redactor).is_some_and(|(old, made)| {
            self.work_of(old).iter().any(|write| made.iter().any(|it| it.has_route_of(write)))
        })
    }

    /// Whether that action has made the writes of the action after it.
    pub fn has_written_ahead(&self, failure: &Evidence, redactor: &Redactor) -> bool {
        let Some((old, made)) = self.last_action_of(failure, redactor) else { return false };
        let steps = &self.passing.steps;
        let next = (old + 1..steps.len()).find(|&it| steps[it].acts);
        let work = next.map(|it| self.work_of(it)).unwrap_or_default();
        !work.is_empty() && work.iter().all(|write| made.iter().any(|it| it.has_route_of(write)))
    }

    /// The step of the reference that the last action before `failure` stands for, and its writes now.
    fn last_action_of(
        &self,
        failure: &Evidence,
        redactor: &Redactor,
    ) -> Option<(usize, Vec<Write>)> {
        let mut run = recording_of(failure, redactor);
        // An earlier edit may have added actions. With the failing step in line, none is taken for that.
        let done = run.steps.len();
        run.steps.extend(failed_step(failure, redactor));
        let mut pairs = align(&self.passing.steps, &run.steps).into_iter();
        let (old, new) = pairs.rfind(|&(old, new)| new < done && self.passing.steps[old].acts)?;
        run.writes.retain(|it| it.step >= Some(new));
        Some((old, run.writes))
    }

    /// The writes of a step of the reference, without the page's own reports.
    fn work_of(&self, step: usize) -> Vec<Write> {
        let analytics = Analytics::learn([&self.passing, &self.untouched]);
        let own =
            self.passing.writes.iter().filter(|it| it.step == Some(step) && !it.is_unprompted);
        own.filter(|it| analytics.classify(it).is_none()).cloned().collect()
    }

    /// The value and the words of each option of the selects that the passing run used.
    pub fn options(&self) -> Vec<(String, String)> {
        let steps = self.passing.steps.iter().enumerate();
        let mut options = Vec::new();
        for (index, _) in steps.filter(|it| it.1.method == "selectOption") {
            let Some(page) = self.passing.page_at(index) else { continue };
            let own = page.elements().filter(|it| it.lineage().any(|it| it.has(TARGET)));
            let own = own.filter(|it| it.tag() == "option");
            options
                .extend(own.filter_map(|it| Some((it.attribute("value")?.to_owned(), it.text()))));
        }
        options
    }

    /// All that the passing run's pages showed, in lower case.
    pub fn texts(&self) -> String {
        let views =
            self.passing.steps.iter().filter_map(|it| it.view.as_ref()).chain(&self.passing.end);
        let mut texts = BTreeSet::new();
        for page in views.filter_map(|it| self.passing.page(it)) {
            let facts = Facts::of_page(&page, &Renames::default());
            texts.extend(facts.texts.iter().filter_map(|it| Some(it.text()?.to_owned() + "\n")));
        }
        texts.into_iter().collect()
    }

    /// The action before the failure, if it did something in the reference and does nothing now.
    /// The test is then not on the page that its next locator is meant for.
    pub fn action_without_effect(&self) -> Option<&Step> {
        let old = self.passing.steps[..self.failing_step].iter().rposition(|it| it.acts)?;
        let new = self.untouched.steps.iter().rposition(|it| it.acts)?;
        let step = &self.untouched.steps[new];
        let is_same_step =
            step.locator == self.passing.steps[old].locator && !step.locator.is_empty();
        let (old_after, new_after) =
            (self.passing.steps.get(self.failing_step)?, &self.untouched.end);
        let had_effect = super::step::has_effect(&self.passing, old, old_after.view.as_ref()?);
        let has_effect = super::step::has_effect(&self.untouched, new, new_after.as_ref()?);
        (is_same_step && step.method == "click" && had_effect && !has_effect).then_some(step)
    }
}

fn words_in(sources: &Sources) -> BTreeSet<String> {
    words_of(&sources.scripts.iter().map(|it| it.text.as_str()).collect::<String>())
}

/// The method and locator of each action that `test` began before the time `end`.
fn actions_in(
    trace: Option<&Trace>,
    test: &str,
    end: f64,
    redactor: &Redactor,
) -> Vec<(String, String)> {
    let calls = trace.iter().flat_map(|trace| &trace.calls);
    calls
        .filter(|call| call.test == test && call.start < end && is_action(&call.method))
        .map(|call| (call.method.clone(), locator_of(call.selector.as_deref(), redactor)))
        .collect()
}

/// What a run did until it failed.
pub fn recording_of(failure: &Evidence, redactor: &Redactor) -> Recording {
    let last_page = failure.page.as_ref().map(|page| (page.root.clone(), page.url.clone()));
    failure.trace.as_ref().map_or_else(Recording::default, |trace| {
        observe(trace, failure.test(), last_page, redactor)
    })
}

/// The steps of a run that failed, with the failing one last if it has a locator.
fn steps_of(failure: &Evidence, redactor: &Redactor) -> Vec<Step> {
    let passed =
        failure.earlier_calls().filter(|call| call.test == failure.test() && is_step(call));
    let passed =
        passed.map(|call| step(&call.method, locator_of(call.selector.as_deref(), redactor)));
    passed.chain(failed_step(failure, redactor)).collect()
}

/// The step at which a run failed, if it has a locator.
pub fn failed_step(failure: &Evidence, redactor: &Redactor) -> Option<Step> {
    let locator = failure.failure.locator.as_ref()?.as_ref().ok()?;
    Some(step(&failure.failure.action, hide(redactor, &locator.to_string())))
}

fn step(method: &str, locator: String) -> Step {
    Step { method: method.to_owned(), locator, acts: is_action(method), ..Step::default() }
}
