//! The kinds of edit that a repair may make, with a file for each. This file hands every difference
//! between two programs to the kind that may explain it. `refuse` names what none of them explains.

mod change_path;
mod follow_wording;
mod insert_action;
mod raise_timeout;
mod refuse;
mod replace_action;
mod replace_locator;
mod wait;
mod weakening;

pub use replace_action::Pick;
use replace_locator::{LocatorChange, Usage};

use super::{
    EditKind, PermittedEdit, Rule, Ruling, Violation,
    align::{Alignment, align},
    program::Program,
    step::{Role, Step},
    term::{Differences, Place, Term},
};
use crate::playwright::api::Method;

struct Review<'a> {
    /// Every step of the old program, at any depth.
    old_steps: Vec<&'a Step>,
    /// Every step in a function that is new and that nothing calls.
    uncalled_steps: Vec<&'a Step>,
    /// The addresses of the visits that have changed, each as the old and the new one.
    changed_addresses: Vec<[Term; 2]>,
    /// Changed locators are judged last, since one use of a locator can bear out another.
    locators: Vec<LocatorChange<'a>>,
    ruling: Ruling,
}

pub fn classify(old: &Program, new: &Program) -> Ruling {
    let mut alignments = align(&old.steps, &new.steps, None);
    for (name, steps) in &old.unreached {
        alignments.extend(align(steps, new.unreached.get(name).map_or(&[], Vec::as_slice), None));
    }
    let uncalled = new.unreached.iter().filter(|(name, _)| !old.unreached.contains_key(*name));
    let old_steps = old.steps.iter().chain(old.unreached.values().flatten());
    let mut review = Review {
        old_steps: old_steps.flat_map(Step::with_body).collect(),
        uncalled_steps: uncalled.flat_map(|(_, steps)| steps).collect(),
        changed_addresses: alignments.iter().flat_map(change_path::changed_addresses).collect(),
        locators: Vec::new(),
        ruling: Ruling::default(),
    };
    for (name, place) in new.packages.iter().filter(|it| !old.packages.contains_key(it.0)) {
        review.new_package(name, place);
    }
    for alignment in &alignments {
        alignment.pairs.iter().for_each(|&(was, is)| review.kept(alignment, was, is));
        for &index in &alignment.inserted {
            let earlier = review.ruling.violations.len();
            review.inserted(alignment, index);
            if weakening::is_harmless_addition(alignment, index) {
                review.ruling.violations[earlier..].iter_mut().for_each(|it| it.weakens = false);
            }
        }
        alignment.removed.iter().for_each(|&index| review.removed(alignment, index));
        review.order(alignment);
        review.keys_for_clicks(alignment);
    }
    review.replace_locators();

    let mut ruling = review.ruling;
    let steps: Vec<_> = new.steps.iter().flat_map(Step::with_body).collect();
    let only_reads = steps.iter().all(|it| !it.operates() && it.role != Role::Check);
    ruling.needs_review |= only_reads && steps.iter().any(|it| it.role == Role::Read);
    ruling.edits.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    ruling
}

/// The violation for the change of a value that `step` uses, at the place where the value is written.
fn changed_value(rule: Rule, [old, new]: &[Term; 2], step: &Step) -> Violation {
    let place = if new.place.is_changed { &new.place } else { &step.place };
    let Place { path, line, .. } = &step.place;
    let (old, new, user) = (old.shown(), new.shown(), step.describe());
    Violation::at(rule, place, format!("{old} became {new} in {user} at {path}:{line}"))
}

impl<'a> Review<'a> {
    fn permit(&mut self, kind: EditKind, place: &Place, what: String) {
        let (path, line) = (place.path.to_string(), place.line);
        // A helper's line is met once for each call.
        if !self
            .ruling
            .edits
            .iter()
            .any(|it| (&it.kind, &it.path, it.line, &it.what) == (&kind, &path, line, &what))
        {
            self.ruling.edits.push(PermittedEdit { kind, path, line, what });
        }
    }

    fn reject(&mut self, rule: Rule, place: &Place, what: String) {
        self.add(Violation::at(rule, place, what));
    }

    fn reject_value(&mut self, rule: Rule, change: &[Term; 2], step: &Step) {
        self.add(changed_value(rule, change, step));
    }

    fn add(&mut self, violation: Violation) {
        self.ruling.violations.push(violation);
    }

    /// Judges a step that is in both programs.
    fn kept(&mut self, alignment: &Alignment<'a>, was: usize, is: usize) {
        let (old, new) = (&alignment.old[was], &alignment.new[is]);
        self.conditions(old, new);
        self.awaits(old, new);
        self.timeout(old.timeout.as_ref(), new);
        match old.role {
            Role::Action => self.replace_action(alignment, old, new),
            Role::Check => self.changed_check(old, new),
            Role::Wait => self.changed_wait(old, new, &alignment.old[was + 1..]),
            Role::Visit => self.change_path(old, new),
            Role::Read => {
                self.changed_target(old, new, Usage::Read);
                self.unchanged_call(alignment, old, new);
            }
            Role::Other => {
                if let Some(change) = Differences::between(&old.target, &new.target).values.first()
                    && old.name == new.name
                {
                    let rule = refuse::rule_for(new);
                    let violation = changed_value(rule.unwrap_or(Rule::Removed), change, new);
                    self.add(violation.weakening_only_if(rule.is_some()));
                }
                self.unchanged_call(alignment, old, new);
            }
        }
    }

    fn inserted(&mut self, alignment: &Alignment<'a>, index: usize) {
        let step = &alignment.new[index];
        self.timeout(None, step);
        if let Some(rule) = refuse::rule_for(step) {
            return self.reject(rule, &step.place, format!("it adds {}", step.describe()));
        }
        if let (Some(rule), false) = (refuse::rule_for_body(alignment), step.role == Role::Read) {
            return self.reject(rule, &step.place, format!("it adds {}", step.describe()));
        }
        self.options(None, step);
        self.new_locator(step);
        match (step.role, step.method) {
            _ if alignment.owner.is_some_and(|it| it.role == Role::Wait) => self.in_predicate(step),
            (Role::Action, _) => self.insert_action(alignment, index),
            (Role::Check | Role::Wait, _) => self.insert_wait(alignment, step),
            (_, Some(Method::Listen)) if insert_action::is_handler(step) => {}
            (_, Some(Method::SetTimeout)) if step.timeout.is_none() => {
                self.permit(
                    EditKind::RaiseTimeout,
                    &step.place,
                    "the test is marked as slow".to_owned(),
                );
            }
            (Role::Read, _) | (_, Some(Method::SetTimeout | Method::Group)) => {}
            _ if refuse::is_log(step) => {}
            _ => self.unknown(step, format!("it adds {}", step.describe())),
        }
    }

    fn removed(&mut self, alignment: &Alignment<'a>, index: usize) {
        let step = &alignment.old[index];
        let what = format!("{} is gone", step.describe());
        let is_uncalled = self.uncalled_steps.iter().any(|it| it.digest() == step.digest());
        let moved = alignment.inserted.iter().flat_map(|&it| alignment.new[it].with_body());
        if is_uncalled || moved.into_iter().any(|it| it.digest() == step.digest()) {
            let what = format!("{} was moved into a function that may never run", step.describe());
            let violation = Violation::at(Rule::Unreachable, &step.place, what);
            self.add(violation.weakening_only_if(weakening::proves_something(step)));
        } else if step.role == Role::Action || insert_action::is_handler(step) {
            self.permit(EditKind::RemoveAction, &step.place, what);
        } else if wait::is_needless(alignment, step) {
            self.permit(EditKind::Wait, &step.place, what);
        } else {
            let violation = Violation::at(Rule::Removed, &step.place, what);
            self.add(violation.weakening_only_if(weakening::is_missed(alignment, index)));
        }
    }

    /// Nothing new may keep an existing step from running, repeat it, or hide its failure.
    fn conditions(&mut self, old: &'a Step, new: &'a Step) {
        let mut lost: Vec<_> = old.conditions.iter().collect();
        for condition in &new.conditions {
            if let Some(index) = lost.iter().position(|it| it.matches(condition)) {
                let locators =
                    Differences::between(&lost.remove(index).test, &condition.test).locators;
                // A condition that no longer finds its element skips the check.
                if old.role == Role::Check {
                    self.changed_locators(locators, old, new, Usage::Absence);
                }
                continue;
            }
            let how = match condition.rule {
                Rule::Retries if new.role == Role::Read => continue,
                Rule::Retries => "is now in a loop",
                Rule::Swallowed => "is wrapped so that its failure is lost",
                Rule::Unreachable => "now comes after a `return`, `break` or `continue`",
                _ => "now depends on a condition",
            };
            lost.retain(|it| it.rule != condition.rule);
            let what = format!("{} {how}", old.describe());
            let weakens = weakening::proves_something(old) && !weakening::is_list(condition);
            self.add(Violation::at(condition.rule, &new.place, what).weakening_only_if(weakens));
        }
        if let Some(condition) = lost.iter().find(|it| it.rule != Rule::Swallowed) {
            let what = format!("{} has lost a condition or a loop", old.describe());
            match (old.role, condition.test.kind) {
                (Role::Read, _) => {}
                (Role::Other | Role::Visit, _) | (_, crate::script::Kind::Loop) => {
                    let violation = Violation::at(Rule::Conditional, &new.place, what);
                    self.add(violation.weakening_only_if(weakening::needs(old, condition)));
                }
                (Role::Action, _) => self.permit(EditKind::ReplaceAction, &new.place, what),
                _ => self.permit(EditKind::Wait, &new.place, what),
            }
        }
    }

    /// Judges each two steps that have changed places.
    fn order(&mut self, alignment: &Alignment<'a>) {
        if alignment.pairs.is_sorted_by_key(|&(_, is)| is) {
            return;
        }
        let looks = |it: &Step| {
            matches!(it.role, Role::Check | Role::Read)
                || (it.role == Role::Wait && it.locator().is_some())
        };
        for (position, &(_, was_first)) in alignment.pairs.iter().enumerate() {
            for &(_, is_first) in alignment.pairs[position..].iter().filter(|it| it.1 < was_first) {
                let (first, second) = (&alignment.new[is_first], &alignment.new[was_first]);
                let what = format!("{} now comes before {}", first.describe(), second.describe());
                let either = |fits: &dyn Fn(&Step) -> bool| fits(first) || fits(second);
                let place = if second.place.is_changed { &second.place } else { &first.place };
                // An earlier check also waits, so even two checks see other pages when they swap.
                let are_checks = first.role == Role::Check && second.role == Role::Check;
                if are_checks || (either(&looks) && either(&Step::changes_page)) {
                    self.reject(Rule::MovedAssertion, place, what);
                } else if either(&|it| it.role == Role::Wait)
                    || (first.is(Method::Listen) && second.role == Role::Action)
                {
                    self.permit(EditKind::Wait, place, what);
                } else if either(&|it| it.role == Role::Visit) {
                    self.reject(Rule::Navigation, place, what);
                } else if either(&|it| {
                    it.role == Role::Other
                        && !it.is(Method::Group)
                        && !insert_action::is_handler(it)
                }) {
                    self.reject(Rule::UnknownEdit, place, what);
                } else if first.is(Method::Enter)
                    && second.is(Method::Enter)
                    && first.target == second.target
                {
                    self.reject(Rule::InputValue, place, what);
                } else if either(&|it| it.role == Role::Action) {
                    self.permit(EditKind::ReplaceAction, place, what);
                } else {
                    self.permit(EditKind::Wait, place, what);
                }
            }
        }
    }
}
