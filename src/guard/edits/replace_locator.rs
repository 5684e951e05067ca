//! Permits another locator for the same element. An action may be pointed elsewhere, since the run
//! shows what it does there. A check that is pointed elsewhere has nothing behind it.

use std::mem;

use super::{Review, follow_wording, weakening};
use crate::{
    guard::{
        EditKind, Rule, Violation,
        locator::{Locator, Source, Words, is_narrower},
        step::{Demand, Role, Step},
        term::{Differences, Place, Term},
    },
    page::{Step as Part, TextMatch},
    playwright::api,
    script::Kind,
    text::head,
};

const MAX_SHOWN_BYTES: usize = 150;

/// What a step does with the element that a locator finds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Operated,
    /// The step hovers over it, focuses it or scrolls to it.
    Approached,
    Read,
    /// A wait asks that it is there, and later steps would notice a mistake.
    Passing,
    Presence,
    Absence,
    Value,
    /// It is handed to code that the guard cannot follow.
    Unknown,
}

impl Usage {
    pub fn of(demand: Demand) -> Self {
        match demand {
            Demand::Presence => Self::Presence,
            Demand::Absence => Self::Absence,
            Demand::Value => Self::Value,
        }
    }
}

pub struct LocatorChange<'a> {
    old: Locator,
    new: Locator,
    lost: Vec<String>,
    gained: Vec<String>,
    usage: Usage,
    /// The step that uses the locator, as it was and as it is.
    steps: [&'a Step; 2],
    place: Place,
}

/// The items of `all` that are left when each of `known` has taken away one that equals it.
fn beyond<T: PartialEq>(mut all: Vec<T>, known: &[T]) -> Vec<T> {
    for item in known {
        if let Some(index) = all.iter().position(|it| it == item) {
            all.remove(index);
        }
    }
    all
}

impl<'a> Review<'a> {
    pub(super) fn changed_target(&mut self, old: &'a Step, new: &'a Step, usage: Usage) {
        let Differences { mut locators, values, .. } =
            Differences::between(&old.target, &new.target);
        if !values.is_empty() {
            locators = vec![[old.target.clone(), new.target.clone()]];
        }
        self.changed_locators(locators, old, new, usage);
        if new.takes_first && !old.takes_first && old.target == new.target {
            let what = format!("{} now takes the first of several matches", old.describe());
            self.reject(Rule::Position, &new.place, what);
        }
    }

    pub(super) fn changed_locators(
        &mut self,
        pairs: Vec<[Term; 2]>,
        old: &'a Step,
        new: &'a Step,
        usage: Usage,
    ) {
        let steps = [old, new];
        for terms in pairs.iter().filter(|[old, new]| old != new) {
            let [old, new] = terms.each_ref().map(Locator::of);
            let [mut was, mut is] =
                [&old, &new].map(|it| it.calls.iter().map(|it| it.0.clone()).collect::<Vec<_>>());
            if old.base != new.base {
                was.insert(0, old.base.shown());
                is.insert(0, new.base.shown());
            }
            let (mut lost, mut gained) = (beyond(was.clone(), &is), beyond(is.clone(), &was));
            if lost.is_empty() && gained.is_empty() {
                (lost, gained) = (was, is);
            }
            let written =
                new.calls.iter().filter(|(code, _)| gained.contains(code)).map(|it| &it.1);
            let place = written
                .chain([&terms[1].place])
                .find(|it| it.is_changed)
                .unwrap_or(&steps[1].place)
                .clone();
            self.locators.push(LocatorChange { old, new, lost, gained, usage, steps, place });
        }
    }

    /// Judges the locator of a step that is new. It may be any that the old code has.
    pub(super) fn new_locator(&mut self, step: &Step) {
        let terms = step.arguments.iter().chain([&step.target]).filter(|it| !it.is_function());
        for term in terms.filter_map(|it| it.find(&Term::is_locator)) {
            if !self.old_steps.iter().any(|it| it.target.contains(term)) {
                for (rule, fault) in Locator::of(term).faults() {
                    let what = format!("it adds {fault}");
                    let violation = Violation::at(fitting(rule, step), &step.place, what);
                    self.add(violation.weakening_only_if(false));
                }
            }
        }
    }

    pub(super) fn replace_locators(&mut self) {
        let mut changes = mem::take(&mut self.locators);
        // The use that says most about a change comes first, and describes it.
        changes.sort_by_key(|it| !it.steps[0].observes());
        let mut permitted: Vec<(&LocatorChange, bool)> = Vec::new();
        for change in &changes {
            for (rule, fault) in beyond(change.new.faults(), &change.old.faults()) {
                let what = format!("it adds {fault}");
                let violation = Violation::at(fitting(rule, change.steps[1]), &change.place, what);
                self.add(Violation { weakens: change.is_weakened_by_fault(rule), ..violation });
            }
            self.ruling.needs_review |= change.needs_review(&changes);
            let is_same = |it: &LocatorChange| {
                (&it.lost, &it.gained, &it.place.path, it.place.line)
                    == (&change.lost, &change.gained, &change.place.path, change.place.line)
            };
            match (change.moves_check(&changes), permitted.iter_mut().find(|it| is_same(it.0))) {
                (Err((rule, why)), _) => {
                    self.ruling.violations.extend(change.violations(rule, why));
                }
                (Ok(moves_check), Some(earlier)) => earlier.1 |= moves_check,
                (Ok(moves_check), None) => permitted.push((change, moves_check)),
            }
        }
        for (change, moves_check) in permitted {
            let (lost, gained) = (change.lost.clone(), change.gained.clone());
            self.permit(
                EditKind::ReplaceLocator { lost, gained, moves_check },
                &change.place,
                change.describe(),
            );
        }
    }
}

/// A widened locator moves a check. For an action there is no rule of its own.
fn fitting(rule: Rule, step: &Step) -> Rule {
    if rule == Rule::MovedAssertion && !step.observes() { Rule::UnknownEdit } else { rule }
}

impl LocatorChange<'_> {
    /// Returns whether a check now looks at what may be another element, or else the rule that the
    /// change breaks and why. `all` are the changes to locators in the whole edit.
    fn moves_check(&self, all: &[Self]) -> Result<bool, (Rule, &'static str)> {
        let is_also = |usages: &[Usage]| {
            all.iter().any(|it| usages.contains(&it.usage) && it.is_same_move(self))
        };
        let is_operated = is_also(&[Usage::Operated]);
        let lost_words = self.lost_words();
        let loses_content = lost_words.iter().any(|it| it.source != Source::Label);
        let expected_words =
            Err((Rule::ExpectedValue, "the words that it looks for are what it expects"));
        match self.usage {
            Usage::Operated if self.picks_another_record() => {
                Err((Rule::InputValue, "it picks another record than it did"))
            }
            Usage::Operated | Usage::Approached | Usage::Read => Ok(false),
            Usage::Absence
                if is_operated || is_also(&[Usage::Presence, Usage::Value, Usage::Passing]) =>
            {
                Ok(false)
            }
            Usage::Absence => {
                Err((Rule::NegativeAssertion, "it passes for anything that is not there"))
            }
            Usage::Presence | Usage::Passing
                if loses_content && !(is_operated && self.old.is_control()) =>
            {
                expected_words
            }
            Usage::Value if self.seeks_expected_text() && loses_content => expected_words,
            Usage::Value if self.seeks_expected_text() => {
                Err((Rule::MovedAssertion, "it finds its element by the text that it checks"))
            }
            Usage::Passing => Ok(false),
            Usage::Presence | Usage::Value | Usage::Unknown => {
                // A count changes with each element that a narrower locator leaves out.
                let finds_no_other = self.is_narrowed() && !self.counts();
                Ok(!(is_operated || finds_no_other || self.keeps_words_and_role()))
            }
        }
    }

    /// The violations for a change that breaks `rule`. There is one for each text that is reworded.
    fn violations(&self, rule: Rule, why: &str) -> Vec<Violation> {
        let violation = Violation::at(rule, &self.place, format!("{}, and {why}", self.describe()));
        if !matches!(rule, Rule::ExpectedValue | Rule::NegativeAssertion) {
            let has_name = matches!(self.new.selector(), Some(Part::Role { name: Some(_), .. }));
            return vec![violation.weakening_only_if(!has_name)];
        }
        let becomes_check = self.usage == Usage::Passing && self.steps[1].role == Role::Check;
        let violation = violation.weakening_only_if(self.gives_up_words() && !becomes_check);
        follow_wording::for_each(violation, follow_wording::of_locators(&self.old, &self.new))
    }

    /// Whether the step no longer asks for the old words, in its locator or as its expectation. A role
    /// or a test id in place of them is taken to be another name for the same element.
    fn gives_up_words(&self) -> bool {
        let old: Vec<_> = self.old.words().iter().map(Words::plain).collect();
        let new = self.new.words();
        let mut kept = weakening::expected_texts(self.steps[1]);
        kept.extend(new.iter().map(Words::plain));
        let has_other_words =
            new.iter().any(|it| it.source != Source::Label && !old.contains(&it.plain()));
        let has_new_name = match self.new.selector() {
            Some(Part::Role { .. }) => self.old.role() != self.new.role(),
            selector => self.new.has_test_id() && selector != self.old.selector(),
        };
        old.iter().any(|it| !kept.contains(it)) && (has_other_words || !has_new_name)
    }

    /// Whether a check proves less now that its locator has a fault that breaks `rule`.
    fn is_weakened_by_fault(&self, rule: Rule) -> bool {
        let [old, new] = self.steps;
        if rule != Rule::Position {
            return old.observes();
        }
        // A count or a single read may have been content with any one of several matches.
        let replaces_read = !api::is_page_matcher(&old.name) && api::is_page_matcher(&new.name);
        old.role == Role::Check && !replaces_read
    }

    /// Whether the run would be green even if the new locator found the wrong element.
    fn needs_review(&self, all: &[Self]) -> bool {
        let [step, _] = self.steps;
        match self.usage {
            Usage::Operated => {
                let is_choice =
                    self.old.is_choice() || step.name == "check" || step.name == "setChecked";
                is_choice && !self.lost_words().is_empty()
            }
            Usage::Read => {
                let is_checked = |it: &Self| {
                    it.steps[0].role == Role::Check
                        && it.usage == Usage::Value
                        && it.is_same_move(self)
                        && it.has_expectation()
                };
                let decides_only = step.name.starts_with("is") || step.role != Role::Read;
                !decides_only && !all.iter().any(is_checked)
            }
            // Of several elements, the one that has the expected value is an easy pick.
            Usage::Value => self.is_narrowed() && self.has_expectation(),
            Usage::Unknown => true,
            _ => false,
        }
    }

    fn has_expectation(&self) -> bool {
        let [check, _] = self.steps;
        let compares = |it: &Term| it.kind == Kind::Operator && it.children.len() == 2;
        !check.arguments.is_empty() || check.target.find(&compares).is_some()
    }

    fn counts(&self) -> bool {
        let [check, _] = self.steps;
        check.name.ends_with("toHaveCount")
            || check.target.find(&|it| it.is(Kind::Call, "count")).is_some()
    }

    fn is_same_move(&self, other: &Self) -> bool {
        (&self.lost, &self.gained) == (&other.lost, &other.gained)
            && (!self.lost.is_empty() || self.old.parts == other.old.parts)
    }

    fn lost_words(&self) -> Vec<Words> {
        let new = self.new.words();
        self.old
            .words()
            .into_iter()
            .filter(|old| !new.iter().any(|it| old.are_kept_by(it)))
            .collect()
    }

    /// A record may be named by more or fewer of its words, but not by others.
    fn picks_another_record(&self) -> bool {
        let (new, code) = (self.new.words(), self.new.code().to_lowercase());
        self.lost_words()
            .iter()
            .filter(|it| it.source == Source::Record)
            .map(Words::plain)
            .any(|old| !code.contains(&old) && !new.iter().any(|it| old.contains(&it.plain())))
    }

    /// Whether the locator has new words that are the text which its check expects.
    fn seeks_expected_text(&self) -> bool {
        let [_, check] = self.steps;
        let old: Vec<_> = self.old.words().iter().map(Words::plain).collect();
        let new = self
            .new
            .words()
            .into_iter()
            .filter(|it| it.source != Source::Label && !old.contains(&it.plain()));
        let is_expected = |words: &Words, term: &Term| match term.kind {
            Kind::Text => {
                words.text.compile().is_ok_and(|matches| matches(&term.text))
                    || (words.source == Source::Content
                        && !term.text.is_empty()
                        && words.plain().contains(&term.text.to_lowercase()))
            }
            Kind::Literal => {
                term.text.starts_with('/') && term.text.to_lowercase().contains(&words.plain())
            }
            _ => false,
        };
        let is_about_text = check.name.ends_with("Text") || !check.target.is_locator();
        is_about_text
            && new.into_iter().any(|words| {
                check
                    .arguments
                    .iter()
                    .any(|it| it.find(&|term| is_expected(&words, term)).is_some())
            })
    }

    /// Whether one part that finds a text has become another that finds it in the same sort of element.
    fn keeps_words_and_role(&self) -> bool {
        let (lost, gained) = (
            beyond(self.old.parts.clone(), &self.new.parts),
            beyond(self.new.parts.clone(), &self.old.parts),
        );
        let ([lost], [gained]) = (&lost[..], &gained[..]) else { return false };
        let has_same_text =
            text_of(lost).zip(text_of(gained)).is_some_and(|(old, new)| is_narrower(old, new));
        has_same_text && self.old.base == self.new.base && self.old.has_role_like(&self.new)
    }

    /// Whether the new locator finds only elements that the old one found, by adding containers,
    /// `exact` or visibility.
    fn is_narrowed(&self) -> bool {
        let is_selective = |it: &&Part| **it != Part::Visible(true);
        let mut new = self.new.parts.iter().filter(is_selective).rev();
        let mut old = self.old.parts.iter().filter(is_selective).rev();
        let keeps_element = old.next().zip(new.next()).is_some_and(|(old, new)| narrows(old, new));
        let leaves_container = self.new.parts.iter().any(|it| {
            matches!(it, Part::XPath(_) | Part::EnterFrame) && !self.old.parts.contains(it)
        });
        let keeps_visibility = !self.old.parts.contains(&Part::Visible(true))
            || self.new.parts.contains(&Part::Visible(true));
        keeps_element
            && old.all(|old| new.any(|new| narrows(old, new)))
            && keeps_visibility
            && !leaves_container
            && self.old.base == self.new.base
    }

    fn describe(&self) -> String {
        let [old, new] = [&self.lost, &self.gained].map(|it| head(&it.join("."), MAX_SHOWN_BYTES));
        let how = match (old.is_empty(), new.is_empty()) {
            (true, _) => format!("is narrowed by {new}"),
            (_, true) => format!("has lost {old}"),
            _ => format!("went from {old} to {new}"),
        };
        format!("the locator of {} {how}", self.steps[0].describe())
    }
}

fn text_of(part: &Part) -> Option<&TextMatch> {
    match part {
        Part::Text(text) | Part::Label(text) | Part::Attribute { value: text, .. } => Some(text),
        Part::Role { name, .. } => name.as_ref(),
        _ => None,
    }
}

/// Whether `new` matches only what `old` matches.
fn narrows(old: &Part, new: &Part) -> bool {
    match (old, new) {
        _ if old == new => true,
        (Part::Css(old), Part::Css(new)) => {
            let container = new.trim_end_matches(":visible").strip_suffix(old.as_str());
            container.is_some_and(|it| it.is_empty() || (it.ends_with(' ') && !it.contains(',')))
        }
        (Part::Role { role, states, .. }, Part::Role { role: same, states: kept, .. })
            if (role, states) != (same, kept) =>
        {
            false
        }
        _ => {
            mem::discriminant(old) == mem::discriminant(new)
                && text_of(old).zip(text_of(new)).is_some_and(|(old, new)| is_narrower(old, new))
        }
    }
}
