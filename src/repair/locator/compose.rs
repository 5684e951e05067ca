//! Finds the smallest change to a locator with which it reaches a chosen element and no other.

use std::{cell::Cell, collections::HashSet};

use super::{
    problem::{Choice, Problem},
    steps::{self, Steps},
};
use crate::{
    matcher::{Kind, Purpose, control_around},
    page::{Css, Element, Locator, Step, TextMatch},
    text::regex,
};

/// A container is looked for among this many ancestors.
const MAX_ANCESTORS: usize = 16;
const MAX_CHANGED_STEPS: usize = 3;
/// Each try evaluates a locator on the whole page.
const MAX_TRIES: usize = 400;

#[derive(Clone, Default)]
pub struct Rewrite {
    /// This many steps are dropped from the start, for an element that has left its container.
    pub dropped: usize,
    /// For some steps of the locator, by rising index, the steps that stand in for each.
    pub replaced: Vec<(usize, Vec<Step>)>,
}

impl Rewrite {
    pub fn applied_to(&self, steps: &[Step]) -> Locator {
        let new =
            |(index, step): (usize, &Step)| match self.replaced.iter().find(|it| it.0 == index) {
                Some((_, steps)) => steps.clone(),
                None => vec![step.clone()],
            };
        Locator(steps.iter().enumerate().skip(self.dropped).flat_map(new).collect())
    }
}

/// Offers `accept` the rewrites that reach the chosen element, best first, until it takes one.
pub fn first_accepted<T>(
    problem: &Problem,
    choice: &Choice,
    accept: &mut dyn FnMut(&Rewrite) -> Option<T>,
) -> Option<T> {
    let writer = Steps { test_id: problem.test_id(), locator: problem.locator.to_string() };
    let mut search = |reach, dropped| {
        let composer = Composer { problem, choice, writer: &writer, reach, tries: Cell::new(0) };
        composer.extend(&Rewrite { dropped, replaced: Vec::new() }, dropped, accept)
    };
    search(Reach::Plain, 0).or_else(|| search(Reach::Scoped, 0)).or_else(|| {
        // A text that picks a record is the user's data, and a frame cannot be left out.
        let containers = &problem.locator.0[..problem.last_search()];
        let is_needed = |it: &Step| {
            matches!(it, Step::EnterFrame | Step::HasText { .. } | Step::Has { .. })
                || record_name(it).is_some()
        };
        if containers.is_empty() || containers.iter().any(is_needed) {
            return None;
        }
        search(Reach::Scoped, containers.len())
    })
}

/// Says whether a container may be added to a locator in which one has been replaced already.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Plain,
    Scoped,
}

struct Composer<'a> {
    problem: &'a Problem<'a>,
    choice: &'a Choice<'a>,
    writer: &'a Steps<'a>,
    reach: Reach,
    tries: Cell<usize>,
}

impl<'a> Composer<'a> {
    /// Returns what the first `count` steps find with `rewrite`.
    fn reached(&self, rewrite: &Rewrite, count: usize) -> Vec<Element<'a>> {
        self.tries.set(self.tries.get() + 1);
        self.problem
            .page
            .find(&rewrite.applied_to(&self.problem.locator.0[..count]))
            .unwrap_or_default()
    }

    /// Changes the first step from `start` on that loses the element, and then the later ones.
    fn extend<T>(
        &self,
        rewrite: &Rewrite,
        start: usize,
        accept: &mut dyn FnMut(&Rewrite) -> Option<T>,
    ) -> Option<T> {
        let (steps, last) = (&self.problem.locator.0, self.problem.last_search());
        if start > 0 && self.is_exact(&self.reached(rewrite, steps.len())) {
            return if self.keeps_states(rewrite) { accept(rewrite) } else { None };
        }
        let leads_there = |rewrite: &Rewrite, index: usize| {
            self.reached(rewrite, index + 1).iter().any(|it| it.contains(self.choice.element))
        };
        if rewrite.replaced.len() == MAX_CHANGED_STEPS || start == steps.len() {
            return None;
        }
        // With no step broken, the locator finds too much, or only something around the element.
        let broken = (start..steps.len()).find(|&it| !leads_there(rewrite, it)).unwrap_or(last);
        // Where a filter or a position loses the element, the search before it may be what is wrong.
        let search = steps[..=broken].iter().rposition(Step::searches).unwrap_or(0);
        let mut options = Vec::new();
        if search >= start {
            let new = match (search == last, self.reach) {
                (false, _) => self.for_container(search),
                (true, Reach::Plain) if !rewrite.replaced.is_empty() => {
                    self.for_element(&steps[search], &[])
                }
                (true, _) => self.for_element(&steps[search], &self.scopes()),
            };
            options.extend(new.into_iter().map(|it| (search, it)));
        }
        if let Step::HasText { text, wanted: true } = &steps[broken] {
            let filters = self.for_filter(broken, text).into_iter();
            options.splice(
                0..0,
                filters.map(|text| (broken, vec![Step::HasText { text, wanted: true }])),
            );
        }
        options.into_iter().take_while(|_| self.tries.get() < MAX_TRIES).find_map(
            |(index, option)| {
                let mut longer = rewrite.clone();
                longer.replaced.push((index, option));
                let is_final = index + 1 == steps.len();
                if is_final || leads_there(&longer, index) {
                    self.extend(&longer, index + 1, accept)
                } else {
                    None
                }
            },
        )
    }

    fn is_exact(&self, reached: &[Element]) -> bool {
        let Choice { element, members, .. } = self.choice;
        if !members.is_empty() {
            return members.iter().all(|it| reached.contains(it))
                && reached.iter().all(|it| it.tag() == element.tag())
                && !self.takes_in_outsider(reached);
        }
        let [only] = *reached else { return false };
        // A click on a span or an icon reaches its control, and a text finds the innermost element.
        let stands_for_it = if Kind::of(*element).is_control() {
            self.problem.action == "click" && control_around(only) == *element
        } else {
            element.contains(only) && !only.text().is_empty() && only.text() == element.text()
        };
        only == *element || stands_for_it
    }

    /// Whether a list would gain an element that the old page had outside it.
    fn takes_in_outsider(&self, reached: &[Element]) -> bool {
        let members = &self.problem.old_targets;
        let same_tag = members[0].page().elements().filter(|it| it.tag() == members[0].tag());
        let member_texts: HashSet<_> = members.iter().map(|it| it.text()).collect();
        let outside: HashSet<_> =
            same_tag.map(Element::text).filter(|it| !member_texts.contains(it)).collect();
        reached.iter().any(|it| outside.contains(&it.text()))
    }

    /// Whether the new locator still asks for every state that the old one spells out.
    fn keeps_states(&self, rewrite: &Rewrite) -> bool {
        let state = regex!(
            r"\b(checked|disabled|expanded|pressed|selected): \w+|:(checked|disabled|enabled|empty|focus|not\([^)]*\))|\[(aria-(busy|checked|current|disabled|expanded|invalid|pressed|selected)[^\]]*|checked|disabled|open|readonly|selected)\]"
        );
        let new = rewrite.applied_to(&self.problem.locator.0).to_string();
        state.find_iter(&self.writer.locator).all(|it| new.contains(it.as_str()))
    }

    fn for_element(&self, step: &Step, scopes: &[Vec<Step>]) -> Vec<Vec<Step>> {
        let (element, writer, purpose) = (self.choice.element, self.writer, self.problem.purpose);
        let single = |steps: Vec<Step>| steps.into_iter().map(|it| vec![it]);
        let went_by_words = steps::words_of(step).is_some() || text_in_css(step).is_some();
        // The text that a call is about to read must not be what finds the element.
        let is_named_apart = Kind::of(element).is_control() || element.name() != element.text();
        let is_list = !self.choice.members.is_empty();
        let may_use_text = !is_list && (purpose != Purpose::Read || went_by_words);

        let mut own: Vec<_> = single(writer.like(step, element)).collect();
        if may_use_text || (is_named_apart && !is_list) {
            own.extend(single(writer.by_name(element)));
        }
        own.extend(single(writer.by_identifier(element)));
        // The user's locator may have found the icon in the control.
        if self.problem.old_targets.first().is_some_and(|&it| Some(it) != self.choice.old) {
            own.extend(element.descendants().take(4).flat_map(|it| single(writer.like(step, it))));
        }
        if may_use_text {
            own.extend(writer.by_text(element));
        }
        let mut weak: Vec<_> =
            single(writer.by_role(element)).chain(single(writer.by_class(element))).collect();
        weak.extend(writer.by_relation(element));
        if own.is_empty() {
            weak.push(vec![Step::Css(element.tag().to_owned())]);
        }
        // A check that went by words must go on doing so, or it would check less.
        if went_by_words && purpose != Purpose::Operate {
            own.retain(|it| {
                it.iter().any(|it| steps::words_of(it).is_some() || text_in_css(it).is_some())
            });
            weak.clear();
        }

        let within = |inner: &[Vec<Step>]| -> Vec<Vec<Step>> {
            let pairs = inner
                .iter()
                .flat_map(|inner| scopes.iter().map(move |scope| [&scope[..], inner].concat()));
            pairs.collect()
        };
        let mut options = Vec::new();
        if !self.problem.found.is_empty() {
            // An ambiguous locator keeps its meaning best when it is only narrowed.
            options.extend(single(writer.like(step, element)));
            if self.problem.found.iter().any(|it| it.is_hidden()) {
                options.push(vec![step.clone(), Step::Visible(true)]);
            }
            options.extend(within(&[vec![step.clone()]]));
        }
        let is_generic =
            |it: &Vec<Step>| matches!(&it[..], [Step::Css(tag)] if tag == "div" || tag == "span");
        options.extend(own.iter().cloned());
        options.extend(within(&own[..own.len().min(3)]));
        options.extend(weak.iter().filter(|it| !is_generic(it)).cloned());
        options.extend(within(&weak));
        options.retain(|it| it[..] != *std::slice::from_ref(step));
        options
    }

    fn ancestors(&self) -> impl Iterator<Item = Element<'a>> + use<'a> {
        let ancestors = self.choice.element.surroundings().skip(1).take(MAX_ANCESTORS);
        ancestors.filter(|it| !matches!(it.tag(), "html" | "body"))
    }

    /// Returns ways to find a container of the element. Those that go by a class come last.
    fn scopes(&self) -> Vec<Vec<Step>> {
        let (mut strong, mut weak) = (Vec::new(), Vec::new());
        for container in self.ancestors() {
            let by_title = self.writer.by_title(container, Some(self.choice.element));
            if is_record_role(container.role()) {
                strong.extend(by_title);
            } else {
                weak.extend(by_title.into_iter().take(2));
            }
            // A paragraph is a piece of layout, and a second one may come at any time.
            let (plain, naming): (Vec<_>, Vec<_>) = self
                .naming(container)
                .into_iter()
                .partition(|it| matches!(it, Step::Role { role, .. } if role == "paragraph"));
            strong.extend(naming.into_iter().map(|it| vec![it]));
            weak.extend(plain.into_iter().map(|it| vec![it]));
            weak.extend(self.writer.by_class(container).into_iter().take(1).map(|it| vec![it]));
        }
        strong.into_iter().take(16).chain(weak.into_iter().take(12)).collect()
    }

    /// Returns the steps that name a container by something other than its content.
    fn naming(&self, container: Element) -> Vec<Step> {
        let is_named_by_content = matches!(container.role(), "row" | "cell" | "gridcell");
        let by_name = if is_named_by_content { Vec::new() } else { self.writer.by_name(container) };
        let by_name = by_name.into_iter().filter(|it| matches!(it, Step::Role { .. })).collect();
        [by_name, self.writer.by_identifier(container), self.writer.by_role(container)].concat()
    }

    fn for_container(&self, index: usize) -> Vec<Vec<Step>> {
        let step = &self.problem.locator.0[index];
        let was = self.choice.old.and_then(|old| {
            let found = old.page().find(&Locator(vec![step.clone()])).ok()?;
            found.into_iter().rfind(|it| it.contains(old))
        });
        let mut ancestors: Vec<_> = self.ancestors().collect();
        let filter = self
            .problem
            .locator
            .0
            .get(index + 1)
            .filter(|it| !it.searches())
            .and_then(steps::words_of);
        let picks = record_name(step).or(filter.cloned()).and_then(|it| it.compile().ok());
        let picks = picks.filter(|picks| ancestors.iter().any(|it| picks(&it.text())));
        let picks_record = picks.is_some();
        if let Some(picks) = picks {
            // A record is the smallest ancestor with its text, and not the list around it.
            ancestors.retain(|it| picks(&it.text()));
        } else if let Some(was) = was {
            // The ancestor that holds about as much as the old container did is most likely that one.
            let size = was.text().len().max(1);
            ancestors.sort_by_cached_key(|it| {
                4 * it.text().len().abs_diff(size) / size
                    + usize::from(it.role() != was.role())
                    + usize::from(it.tag() != was.tag())
            });
        }
        ancestors.truncate(if was.is_some() { 6 } else { MAX_ANCESTORS });
        let alike = ancestors.iter().flat_map(|&it| self.writer.like(step, it));
        let named = ancestors.iter().flat_map(|&it| self.naming(it));
        let by_class = ancestors.iter().flat_map(|&it| self.writer.by_class(it));
        // Any name of a record is better than the role of a larger container with the same text.
        let record = ancestors.first().filter(|_| picks_record).into_iter();
        let of_record = record.flat_map(|&it| {
            [self.writer.like(step, it), self.naming(it), self.writer.by_class(it)].concat()
        });
        let is_own_kind = |it: &Step| match it {
            Step::Css(css) => css != "div" && css != "span",
            Step::Text(_) => false,
            _ => true,
        };
        let options = of_record
            .chain(alike)
            .filter(is_own_kind)
            .chain(named)
            .chain(by_class)
            .filter(|it| it != step);
        let keeping_record = |new: Step| match record_name(step) {
            Some(text) if record_name(&new).as_ref() == Some(&text) => Some(vec![new]),
            Some(_) if steps::words_of(&new).is_some() => None,
            Some(text) => Some(vec![new, Step::HasText { text, wanted: true }]),
            None => Some(vec![new]),
        };
        let by_title =
            ancestors.iter().flat_map(|&it| self.writer.by_title(it, Some(self.choice.element)));
        let by_title = by_title.filter(|_| record_name(step).is_none());
        options.filter_map(keeping_record).chain(by_title).collect()
    }

    /// A filter's text is the user's data, unless it was the element's own name or a heading.
    fn for_filter(&self, index: usize, text: &TextMatch) -> Vec<TextMatch> {
        let (Some(old), Ok(fits)) = (self.choice.old, text.compile()) else { return Vec::new() };
        if index > self.problem.last_search() {
            let is_own_name = Kind::of(old).is_control() || old.role() == "heading";
            return if is_own_name {
                steps::matching(&self.choice.element.text(), Some(text))
            } else {
                Vec::new()
            };
        }
        let heading_above = |element: Element| {
            let sections = element.lineage().skip(1).take_while(|it| !is_record_role(it.role()));
            sections
                .flat_map(Element::descendants)
                .find(|it| it.role() == "heading")
                .map(Element::text)
        };
        match (heading_above(old), heading_above(self.choice.element)) {
            (Some(was), Some(is))
                if fits(&was) && !self.problem.page.elements().any(|it| fits(&it.own_text())) =>
            {
                steps::matching(&is, Some(text))
            }
            _ => Vec::new(),
        }
    }
}

fn is_record_role(role: &str) -> bool {
    matches!(role, "row" | "listitem" | "article")
}

/// Returns the text by which a container's step picks one record, which a new step must keep.
fn record_name(step: &Step) -> Option<TextMatch> {
    match step {
        Step::Role { role, name, .. } if is_record_role(role) => name.clone(),
        Step::Text(text) => Some(text.clone()),
        _ => text_in_css(step),
    }
}

/// Returns the text in a selector such as `li:has-text("Ann")`.
fn text_in_css(step: &Step) -> Option<TextMatch> {
    let Step::Css(text) = step else { return None };
    let css = Css::parse(text).ok()?;
    css.compounds()?.iter().flat_map(|it| &it.extras).find_map(steps::words_of).cloned()
}
