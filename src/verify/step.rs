//! Compares everything but the writes that one action led to in two runs.

use std::{cell::RefCell, collections::HashMap, ops::Range, rc::Rc};

use super::{
    Agreement, Difference,
    facts::{Facts, Renames},
    page_change::{self, Leeway, PageChange, Pages},
    values::{self, Values},
};
use crate::baseline::{Field, Recording, Step, View};

/// A recording, with the facts of each page once they have been read.
pub struct Run<'a> {
    pub recording: &'a Recording,
    renames: &'a Renames,
    facts: RefCell<HashMap<usize, Option<Rc<Facts>>>>,
}

/// An action in both runs. Each range goes on to the next action that both runs have, so it holds
/// the checks after the action, and any steps that the edit has added or removed there.
pub struct Spans {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

#[derive(Default)]
pub struct Effects {
    pub agreements: Vec<Agreement>,
    pub page: PageChange,
    /// The action led to another address, or read other data.
    pub destination: Option<Difference>,
    /// It stored something else, or opened another dialog, popup or download.
    pub side_effect: Option<Difference>,
    /// An entry of storage that the reference never had.
    pub added_state: Option<String>,
}

impl<'a> Run<'a> {
    pub fn new(recording: &'a Recording, renames: &'a Renames) -> Self {
        Self { recording, renames, facts: RefCell::default() }
    }

    /// The page at a step. One past the last step is the page at the end.
    fn view(&self, moment: usize) -> Option<&'a View> {
        self.recording.steps.get(moment).map_or(self.recording.end.as_ref(), |it| it.view.as_ref())
    }

    pub fn facts(&self, moment: usize) -> Option<Rc<Facts>> {
        let read = || {
            Some(Rc::new(Facts::of_page(&self.recording.page(self.view(moment)?)?, self.renames)))
        };
        self.facts.borrow_mut().entry(moment).or_insert_with(read).clone()
    }

    fn moments_after(&self, step: usize) -> Range<usize> {
        step + 1..self.recording.steps.len() + 1
    }

    /// The last moment of a span at which the page was seen.
    fn end_of(&self, span: &Range<usize>) -> Option<usize> {
        (span.start + 1..=span.end).rfind(|&moment| self.view(moment).is_some())
    }

    fn later_facts(&self, step: usize) -> Vec<Rc<Facts>> {
        self.moments_after(step).filter_map(|moment| self.facts(moment)).collect()
    }

    fn pages(&self, span: &Range<usize>) -> Option<Pages> {
        let (before, after) = (self.facts(span.start)?, self.facts(self.end_of(span)?)?);
        Some(Pages { before, after, later: self.later_facts(span.start) })
    }

    fn address(&self, span: &Range<usize>) -> Option<(Values, &'a str)> {
        let (before, after) = (self.view(span.start)?, self.view(self.end_of(span)?)?);
        let mut later = Vec::new();
        for view in self.moments_after(span.start).filter_map(|moment| self.view(moment)) {
            later.extend(view.address.iter().cloned());
            later.extend(Values::between(&before.address, &view.address, Vec::new()).changed);
        }
        Some((Values::between(&before.address, &after.address, later), &after.path))
    }

    fn state(&self, span: &Range<usize>) -> Values {
        let changes = |steps: &'a [Step]| steps.iter().flat_map(|step| &step.state_changes);
        let latest = |steps: &'a [Step]| -> Vec<Field> {
            let by_name: std::collections::BTreeMap<_, _> =
                changes(steps).map(|it| (&it.name, it)).collect();
            by_name.into_values().cloned().collect()
        };
        let steps = &self.recording.steps;
        let mut later = latest(&steps[..=span.start]);
        later.extend(changes(&steps[span.start + 1..]).cloned());
        Values { changed: latest(&steps[span.clone()]), later }
    }

    fn steps(&self, span: &Range<usize>) -> &'a [Step] {
        &self.recording.steps[span.clone()]
    }

    fn steps_from(&self, span: &Range<usize>) -> &'a [Step] {
        &self.recording.steps[span.start..]
    }
}

/// Whether the action at `step` wrote, read, stored or changed anything by the time of `after`.
pub fn has_effect(run: &Recording, step: usize, after: &View) -> bool {
    let facts = |view: &View| run.page(view).map(|page| Facts::of_page(&page, &Renames::default()));
    let own = &run.steps[step];
    let pages = own.view.as_ref().and_then(facts).zip(facts(after));
    pages.is_some_and(|(a, b)| !a.appeared_in(&b).is_empty() || !a.vanished_in(&b).is_empty())
        || own.view.as_ref().is_some_and(|before| before.path != after.path)
        || run.writes.iter().any(|write| write.step == Some(step))
        || !(own.state_changes.is_empty() && own.events.is_empty() && own.reads.is_empty())
}

/// `repeat` is a second run of the new code, if there is one that took the same steps. `target` is
/// the name of the element that the action operates.
pub fn compare(
    old: &Run,
    new: &Run,
    repeat: Option<&Run>,
    spans: &Spans,
    target: Option<String>,
) -> Effects {
    let mut effects = Effects::default();
    let is_format_1 = old.recording.is_format_1;
    if let Some((old_pages, new_pages)) = old.pages(&spans.old).zip(new.pages(&spans.new)) {
        let actions = |steps: &[Step]| steps.iter().filter(|it| it.acts).count();
        let leeway = Leeway {
            target,
            allows_extra: actions(new.steps(&spans.new)) > 1,
            is_old_page_vague: is_format_1,
            repeat: &repeat.map(|run| run.later_facts(spans.new.start)).unwrap_or_default(),
        };
        effects.page = page_change::compare(&old_pages, &new_pages, &leeway);
        if effects.page.agrees {
            effects.agreements.push(Agreement::PageChange);
        }
    }
    compare_reads(old, new, spans, &mut effects);
    if !is_format_1 {
        compare_address(old, new, repeat, spans, &mut effects);
        compare_events(old, new, spans, &mut effects);
    }
    if old.recording.has_state && new.recording.has_state {
        let repeat = repeat.map(|run| run.state(&spans.new));
        let change =
            values::compare(&old.state(&spans.old), &new.state(&spans.new), repeat.as_ref());
        match (change.differing.first(), change.shared.first()) {
            (Some(name), _) => effects.side_effect = Some(Difference::State(name.clone())),
            (None, Some(name)) => effects.agreements.push(Agreement::State(name.clone())),
            (None, None) => {}
        }
        effects.added_state = change.added.into_iter().next();
    }
    effects
}

fn compare_address(
    old: &Run,
    new: &Run,
    repeat: Option<&Run>,
    spans: &Spans,
    effects: &mut Effects,
) {
    let Some(((was, old_path), (is, new_path))) =
        old.address(&spans.old).zip(new.address(&spans.new))
    else {
        return;
    };
    let repeat = repeat.and_then(|run| run.address(&spans.new));
    let change = values::compare(&was, &is, repeat.as_ref().map(|(values, _)| values));
    if !change.differing.is_empty() || !change.added.is_empty() {
        effects.destination =
            Some(Difference::Address { old: old_path.into(), new: new_path.into() });
    } else if !change.shared.is_empty() {
        effects.agreements.push(Agreement::Address(new_path.to_owned()));
    }
}

/// A cache may spare a read, so only two actions that each read something else differ.
fn compare_reads(old: &Run, new: &Run, spans: &Spans, effects: &mut Effects) {
    let only_in = |own: &[Step], other: &Run| -> Option<String> {
        let is_shared =
            |route: &String| other.recording.steps.iter().any(|it| it.reads.contains(route));
        let mut reads = own.iter().flat_map(|it| &it.reads);
        reads.clone().all(|it| !is_shared(it)).then(|| reads.next().cloned())?
    };
    if let Some((old, new)) =
        only_in(old.steps(&spans.old), new).zip(only_in(new.steps(&spans.new), old))
    {
        effects.destination = Some(Difference::Reads { old, new });
    }
}

fn compare_events(old: &Run, new: &Run, spans: &Spans, effects: &mut Effects) {
    let events = |steps: &[Step]| steps.iter().flat_map(|it| it.events.clone()).collect::<Vec<_>>();
    let (old_later, new_later) =
        (events(old.steps_from(&spans.old)), events(new.steps_from(&spans.new)));
    for event in events(new.steps(&spans.new)).into_iter().filter(|it| !old_later.contains(it)) {
        effects.side_effect = Some(Difference::Event { kind: event.kind, was_expected: false });
    }
    for event in events(old.steps(&spans.old)) {
        if new_later.contains(&event) {
            effects.agreements.push(Agreement::Event(event.kind));
        } else {
            effects.side_effect = Some(Difference::Event { kind: event.kind, was_expected: true });
        }
    }
}
