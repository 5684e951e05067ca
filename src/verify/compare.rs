//! Compares a whole run with the reference, from the first repaired step to the end, and weighs
//! what agrees against what differs.
//!
//! A write that matches is the strongest evidence, and outweighs a page that looks different. Once
//! the words on a control have changed too, its effect is all that identifies it, and nothing else
//! may differ.

use std::{collections::BTreeSet, sync::Arc};

use super::{
    Agreement, Comparison, Difference, Doubt, Noise, Reference, WriteGate,
    align::{align, words_of},
    compare_writes::Writes,
    element::Elements,
    facts::Renames,
    step::{self, Effects, Run, Spans},
};
use crate::{
    baseline::{Recording, Step},
    evidence::TARGET,
    matcher::{Identity, Invariant},
    page::{Element, Page},
};

/// Actions that set a value, which a component may show in its own way.
const SETTERS: &[&str] = &["selectOption", "fill", "check", "uncheck", "setInputFiles"];

/// What the edit itself says that it changes.
#[derive(Clone, Default)]
pub struct Declared {
    /// The words that the edit took out of the source or put in. They tell an edited locator from
    /// one that holds fresh data.
    pub words: BTreeSet<String>,
    /// The steps that are known to be new, and so stand for no step of the reference.
    pub inserted: Vec<NewStep>,
    pub removes_action: bool,
    pub changes_path: bool,
    /// Whether a check expects new words, or a new address.
    pub follows_wording: bool,
    /// Whether the edit follows an address that the app's diff has changed.
    pub follows_address: bool,
    /// The words that the app's diff has reworded, each as it was and as it is.
    pub rewordings: Vec<(String, String)>,
}

#[derive(Clone)]
pub struct NewStep {
    /// As Playwright prints it.
    pub locator: String,
    /// Whether it clears the way for the next step, as a click on a tab does. What it changes on the
    /// page is then no effect of the action before it.
    pub prepares_next: bool,
}

impl Declared {
    fn new_step(&self, step: &Step, old: &Recording) -> Option<&NewStep> {
        let is_old = old.steps.iter().any(|it| it.locator == step.locator);
        self.inserted.iter().find(|it| !is_old && it.locator == step.locator)
    }
}

pub struct Trial<'a> {
    pub recording: &'a Recording,
    /// Whether the run passed. Otherwise it is compared as far as it got.
    pub is_whole: bool,
    /// The step at which it failed, which its recording does not have.
    pub failed_step: Option<Step>,
    /// Another run of the same code.
    pub repeat: Option<&'a Recording>,
    pub gate: &'a WriteGate,
    pub declared: &'a Declared,
}

/// A step of the run with its counterpart in the reference.
struct Pair {
    old: usize,
    new: usize,
    /// Whether it is the step that failed, or has an edited locator.
    is_repaired: bool,
    /// What is known of its element, if that was compared.
    element: Option<ElementMatch>,
}

struct ElementMatch {
    summary: String,
    name: String,
    is_clear: bool,
    has_new_words: bool,
}

pub struct Findings {
    pub comparison: Comparison,
    /// The noise that is known now.
    pub noise: Noise,
    /// Whether a write was stopped that one more run of the same code may get through.
    pub has_undecided_write: bool,
}

pub fn compare(reference: &Arc<Reference>, trial: &Trial) -> Findings {
    let (old, new) = (&reference.passing, trial.recording);
    let mut comparison = Comparison::default();
    let mut pairs = pair_steps(reference, trial);
    let renames = compare_elements(reference, trial, &mut pairs, &mut comparison);

    // A run that failed has waited out its timeout, so the action before the failure had its time.
    let reached = match pairs.last() {
        Some(last) if !trial.is_whole => next_action(old, last.old),
        None if !trial.is_whole => 0,
        _ => old.steps.len(),
    };
    let actions = spans_of_actions(&pairs, old, trial, reached);
    let is_edited =
        |(pair, spans): &(&Pair, Spans)| pair.is_repaired || has_other_steps(old, new, spans);
    let first_check =
        pairs.iter().find(|it| it.is_repaired).map_or(reference.failing_step, |it| it.old);
    let start =
        actions.iter().find(|it| is_edited(it)).map_or(first_check, |it| it.0.old.min(first_check));
    // New words may also be how the app says that the action before them has failed.
    let before_check = old.steps[..first_check.min(old.steps.len())].iter().rposition(|it| it.acts);
    let before_check = before_check.filter(|_| trial.declared.follows_wording);
    let start = before_check.map_or(start, |it| it.min(start));
    // A step that clears the way must not make up for a failure of the action before it.
    let prepares = |it: &Step| trial.declared.new_step(it, old).is_some_and(|it| it.prepares_next);
    let first_new = new.steps.iter().position(prepares);
    let before_new = first_new.and_then(|step| actions.iter().rfind(|it| it.0.new < step));
    let before_new = before_new.filter(|it| !old.steps[it.0.old].locator.is_empty());
    let start = before_new.map_or(start, |it| it.0.old.min(start));
    let writes = Writes::compare(reference, trial, start..reached, &mut comparison);

    let is_same_course = |run: &&Recording| run.steps.len() >= new.steps.len();
    let repeat = trial.repeat.filter(is_same_course).map(|run| Run::new(run, &renames));
    let (old_run, new_run) = (Run::new(old, &renames), Run::new(new, &renames));
    for pair in pairs.iter().filter(|it| it.is_repaired) {
        comparison.differences.extend(other_page(&old_run, &new_run, pair, trial.declared));
    }
    let mut judge = Judge {
        old,
        trial,
        writes: &writes,
        comparison: &mut comparison,
        unproved: Vec::new(),
        is_strict: false,
    };
    for action in actions.iter().filter(|(pair, _)| pair.old >= start) {
        let (pair, spans) = action;
        let target = pair.element.as_ref().map(|it| renames.apply(&it.name));
        let effects = step::compare(&old_run, &new_run, repeat.as_ref(), spans, target);
        if is_edited(action) {
            judge.edited_action(pair, spans, effects);
        } else if Some(pair.old) == before_check {
            judge.action_before_new_words(spans, effects);
        } else {
            judge.later_action(spans, effects);
        }
    }
    judge.finish();
    let hits_old_element = |(pair, spans): &(&Pair, Spans)| {
        let is_old = pair.element.as_ref().is_some_and(|it| it.is_clear && !it.has_new_words);
        is_old && !has_other_steps(old, new, spans)
    };
    let mut edited = actions.iter().filter(|it| is_edited(it)).peekable();
    let has_old_elements = edited.peek().is_some() && edited.all(hits_old_element);
    writes.conclude(comparison, has_old_elements)
}

fn pair_steps(reference: &Reference, trial: &Trial) -> Vec<Pair> {
    let (old_steps, new_steps) = (&reference.passing.steps, &trial.recording.steps);
    let pair = |(old, new): (usize, usize)| {
        let (was, is) = (&old_steps[old].locator, &new_steps[new].locator);
        let words = &words_of(was) ^ &words_of(is);
        let is_edited =
            was != is && (words.is_empty() || !words.is_disjoint(&trial.declared.words));
        Pair { old, new, is_repaired: is_edited || old == reference.failing_step, element: None }
    };
    // The step that failed shows how far the run got, where the edited locators before it do not.
    let is_new = |step: &Step| trial.declared.new_step(step, &reference.passing).is_some();
    let tried = new_steps.iter().chain(&trial.failed_step).cloned().enumerate();
    let (places, tried): (Vec<_>, Vec<_>) = tried.filter(|it| !is_new(&it.1)).unzip();
    let pairs = align(old_steps, &tried).into_iter().map(|(old, new)| (old, places[new]));
    pairs.filter(|it| it.1 < new_steps.len()).map(pair).collect()
}

/// Returns the new names that the edit follows.
fn compare_elements(
    reference: &Reference,
    trial: &Trial,
    pairs: &mut [Pair],
    comparison: &mut Comparison,
) -> Renames {
    let old = &reference.passing;
    let mut renames = Renames::default();
    trial.declared.rewordings.iter().for_each(|(old, new)| renames.add(old, new));
    // Actions come first, so that a check on a renamed control knows its new name.
    let (actions, checks): (Vec<_>, Vec<_>) =
        pairs.iter_mut().filter(|it| it.is_repaired).partition(|it| old.steps[it.old].acts);
    for pair in actions.into_iter().chain(checks) {
        let (was, is) = (&old.steps[pair.old], &trial.recording.steps[pair.new]);
        let Some(pages) = old.page_at(pair.old).zip(trial.recording.page_at(pair.new)) else {
            continue;
        };
        let Some(elements) = Elements::of(&pages.0, &pages.1) else { continue };
        let ([old_summary, summary], [old_name, name]) = (elements.summaries(), elements.names());
        let identity = elements.identity();
        // A record that the test makes has a new name in each run, and the locator follows it.
        let has_data_beyond = |own: &str, other: &str| {
            let words = &words_of(own) - &words_of(other);
            words
                .iter()
                .any(|it| !reference.written.contains(it) && !trial.declared.words.contains(it))
        };
        let has_fresh_data = has_data_beyond(&was.locator, &is.locator)
            && has_data_beyond(&is.locator, &was.locator);
        if let Identity::Different(invariant) = identity
            && was.locator != is.locator
            && !(invariant == Invariant::SameRecord && has_fresh_data)
        {
            comparison.differences.push(Difference::OtherElement {
                old: old_summary,
                new: summary,
                invariant,
            });
            continue;
        }
        let is_edited = was.locator != is.locator;
        if is_edited && !has_fresh_data {
            let is_declared = |it: &Difference| {
                trial.declared.follows_address && matches!(it, Difference::OtherValue { .. })
            };
            comparison
                .differences
                .extend(elements.unmet_condition(was).filter(|it| !is_declared(it)));
        }
        let has_only_the_place = is_edited && elements.has_only_the_place(&renames);
        let is_alike = identity == Identity::Same && !has_only_the_place;
        // Only an action has a run behind it, so a check must also stand where it stood.
        let is_clear = !is_edited
            || if was.acts {
                is_alike || elements.keeps_identifier()
            } else {
                is_alike && (elements.keeps_identifier() || !elements.follows_other_text(&renames))
            };
        let lost_words = &words_of(&was.locator) - &words_of(&is.locator);
        // The text of an element that is only read is data, unless the locator asked for it.
        let has_new_words =
            elements.has_new_words() && (was.acts || !words_of(&old_name).is_disjoint(&lost_words));
        if has_new_words {
            let texts = [old_name.clone(), name.clone()];
            comparison.doubt(Doubt::NewWords { old: old_summary, new: summary.clone(), texts });
        }
        if let Some(doubt) = elements.new_title(&lost_words).filter(|_| !has_fresh_data) {
            comparison.doubt(doubt);
        }
        if was.acts {
            if old_name != name {
                renames.add(&old_name, &name);
            }
        } else if let Some(difference) = elements.other_content(was, &renames).filter(|_| is_edited)
        {
            comparison.differences.push(difference);
        } else if is_edited && elements.is_idle_check((old, pair.old), (trial.recording, pair.new))
        {
            comparison.differences.push(Difference::IdleCheck { new: summary.clone() });
        } else if has_only_the_place {
            comparison.differences.push(Difference::NoEvidence { new: summary.clone() });
        } else if is_clear {
            comparison.agree(Agreement::Element(summary.clone()));
        } else {
            comparison.doubt(Doubt::UncertainElement(summary.clone()));
        }
        comparison.compared_locators.push(is.locator.clone());
        pair.element = Some(ElementMatch { summary, name, is_clear, has_new_words });
    }
    renames
}

fn next_action(run: &Recording, after: usize) -> usize {
    (after + 1..run.steps.len()).find(|&it| run.steps[it].acts).unwrap_or(run.steps.len())
}

fn spans_of_actions<'a>(
    pairs: &'a [Pair],
    old: &Recording,
    trial: &Trial,
    reached: usize,
) -> Vec<(&'a Pair, Spans)> {
    let new = trial.recording;
    let prepares = |step: &usize| {
        trial.declared.new_step(&new.steps[*step], old).is_some_and(|it| it.prepares_next)
    };
    let actions: Vec<_> = pairs.iter().filter(|it| old.steps[it.old].acts).collect();
    let ends =
        actions.iter().skip(1).map(|it| (it.old, it.new)).chain([(reached, new.steps.len())]);
    let with_spans = |(pair, end): (&&'a Pair, (usize, usize))| {
        let own_end = (pair.new..end.1).find(prepares).unwrap_or(end.1);
        (*pair, Spans { old: pair.old..end.0, new: pair.new..own_end })
    };
    actions.iter().zip(ends).map(with_spans).collect()
}

/// Whether the edit has added or removed an action after this one.
fn has_other_steps(old: &Recording, new: &Recording, spans: &Spans) -> bool {
    let has_more = |steps: &[Step]| {
        steps.iter().skip(1).any(|it| it.acts && !(old.is_format_1 && it.locator.is_empty()))
    };
    has_more(&old.steps[spans.old.clone()]) || has_more(&new.steps[spans.new.clone()])
}

/// A step is on another page when that has another path, and has lost most of the old one's text.
fn other_page(old: &Run, new: &Run, pair: &Pair, declared: &Declared) -> Option<Difference> {
    let was = &old.recording.steps[pair.old].view.as_ref()?.path;
    let is = &new.recording.steps[pair.new].view.as_ref()?.path;
    if was == is || was.is_empty() || declared.changes_path || declared.follows_address {
        return None;
    }
    let (old_facts, new_facts) = (old.facts(pair.old)?, new.facts(pair.new)?);
    let kept = old_facts.texts.iter().filter(|it| new_facts.count(it) > 0).count();
    (2 * kept <= old_facts.texts.len())
        .then(|| Difference::OtherPage { old: was.clone(), new: is.clone() })
}

/// Goes through the actions in order.
struct Judge<'a> {
    old: &'a Recording,
    trial: &'a Trial<'a>,
    writes: &'a Writes,
    comparison: &'a mut Comparison,
    /// The edited actions that had no effect of their own, each with whether its element is
    /// clearly the old one. The rest of the run is all the evidence that there is for them.
    unproved: Vec<(String, bool)>,
    /// Whether an edited action rests on the rest of the run, so that nothing there may differ.
    is_strict: bool,
}

impl Judge<'_> {
    fn edited_action(&mut self, pair: &Pair, spans: &Spans, effects: Effects) {
        let (was, is) = (&self.old.steps[pair.old], &self.trial.recording.steps[pair.new]);
        let has_new_words = pair.element.as_ref().is_some_and(|it| it.has_new_words);
        let has_write = self.writes.has_match_in(spans.old.clone());
        let has_later_write = self.writes.has_match_in(spans.old.end..self.old.steps.len());
        // Several clicks may have become one step that sets the value. A later write then carries it,
        // or the page shows that it is the old choice.
        let has_become_setter = was.method != is.method
            && SETTERS.contains(&is.method.as_str())
            && (has_later_write || self.selects_what_was_clicked(spans));
        self.comparison.does_work_of_removed_step |= has_become_setter;
        let is_setter = SETTERS.contains(&was.method.as_str()) || has_become_setter;
        let is_navigation = was.locator.is_empty() && self.trial.declared.changes_path;
        let doubts_before = self.comparison.doubts.len();

        // A dialog in new words is the old dialog if the test goes on through it to the same write.
        // While the run still fails further on, that is not decided yet.
        let may_lead_on = has_later_write
            || (!self.trial.is_whole
                && !matches!(effects.page.difference, Some(Difference::OtherData { .. })));
        let is_page_excused = has_write
            || is_navigation
            || (may_lead_on && effects.page.has_same_structure)
            || (is_setter && (has_later_write || was.method != is.method));
        self.weigh(effects.page.difference, is_page_excused);
        // A page that has moved shows what it showed.
        let has_moved = effects.page.agrees && (effects.page.is_exact || !has_new_words);
        let is_known_by_write = has_write && !has_new_words;
        self.weigh(effects.destination, has_moved || is_known_by_write || is_navigation);
        self.weigh(effects.side_effect, is_known_by_write);
        self.weigh(effects.added_state.map(Difference::State), !has_new_words);

        if self.trial.declared.removes_action && !has_become_setter {
            let has_doubt = self.comparison.doubts.len() > doubts_before;
            self.check_removed_actions(spans, has_doubt);
        }
        // What is set in a field is seen in the write that sends its form.
        let is_proved =
            has_write || !effects.agreements.is_empty() || (is_setter && has_later_write);
        if !is_proved {
            self.comparison
                .differences
                .extend(self.writes.unmade_in(spans.old.clone()).map(Difference::MissingWrite));
            let name =
                pair.element.as_ref().map_or_else(|| is.method.clone(), |it| it.summary.clone());
            self.unproved.push((name, pair.element.as_ref().is_none_or(|it| it.is_clear)));
        }
        self.is_strict |= !is_proved || (has_new_words && !has_write);
        effects.agreements.into_iter().for_each(|it| self.comparison.agree(it));
    }

    fn selects_what_was_clicked(&self, spans: &Spans) -> bool {
        let text_at = |page: Option<Page>, fits: fn(&Element) -> bool| {
            page.iter().flat_map(Page::elements).filter(fits).map(Element::text).collect::<Vec<_>>()
        };
        let last_click = spans.old.clone().rfind(|&it| self.old.steps[it].acts);
        let clicked = text_at(last_click.and_then(|it| self.old.page_at(it)), |it| it.has(TARGET));
        let new = self.trial.recording;
        let after = new.steps.get(spans.new.end).map_or(new.end.as_ref(), |it| it.view.as_ref());
        let is_selected = |it: &Element| it.tag() == "option" && it.has("selected");
        text_at(after.and_then(|it| new.page(it)), is_selected)
            .iter()
            .any(|it| clicked.contains(it))
    }

    /// An action may go only if it had an effect, and the run has that effect without it. Its own
    /// write shows that even where the page looks different.
    fn check_removed_actions(&mut self, spans: &Spans, has_doubt: bool) {
        for index in spans.old.clone().skip(1).filter(|&it| self.old.steps[it].acts) {
            let next = next_action(self.old, index);
            if self.writes.has_match_in(index..next) {
                self.comparison.does_work_of_removed_step = true;
                continue;
            }
            let after =
                self.old.steps.get(next).map_or(self.old.end.as_ref(), |it| it.view.as_ref());
            if has_doubt || !after.is_some_and(|after| step::has_effect(self.old, index, after)) {
                self.comparison
                    .differences
                    .push(Difference::DroppedStep(self.old.steps[index].locator.clone()));
            }
        }
    }

    /// The action must do what it did. A page at a new address must also show what it showed.
    fn action_before_new_words(&mut self, spans: &Spans, mut effects: Effects) {
        self.weigh(effects.side_effect.take(), false);
        if self.trial.declared.follows_address {
            self.weigh(effects.page.difference.take(), false);
            effects.destination = None;
        }
        self.later_action(spans, effects);
    }

    fn later_action(&mut self, spans: &Spans, effects: Effects) {
        let has_write = self.writes.has_match_in(spans.old.start..self.old.steps.len());
        let is_excused = has_write || !self.is_strict || self.trial.declared.changes_path;
        let is_other_data = matches!(effects.page.difference, Some(Difference::OtherData { .. }));
        let may_lead_on = !self.trial.is_whole && effects.page.has_same_structure;
        self.weigh(
            effects.page.difference,
            if is_other_data { has_write } else { is_excused || may_lead_on },
        );
        self.weigh(effects.destination, is_excused || effects.page.agrees);
        self.weigh(effects.side_effect, is_excused);
        if has_write || !effects.agreements.is_empty() {
            // The test went on as it did, which is enough to try an element that only looks likely.
            self.unproved.iter_mut().for_each(|(_, is_supported)| *is_supported = true);
        }
    }

    fn weigh(&mut self, difference: Option<Difference>, is_excused: bool) {
        match difference {
            Some(difference) if is_excused => self.comparison.doubt(Doubt::Differs(difference)),
            Some(difference) => self.comparison.differences.push(difference),
            None => {}
        }
    }

    fn finish(self) {
        for (element, is_supported) in self.unproved {
            if is_supported || !self.trial.is_whole {
                self.comparison.doubt(Doubt::NothingObserved(element));
            } else {
                self.comparison.differences.push(Difference::NoEvidence { new: element });
            }
        }
    }
}
