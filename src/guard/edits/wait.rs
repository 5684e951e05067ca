//! Permits waiting for a condition: a new wait or check, another wait in place of one, a missing
//! `await`, and a retrying assertion in place of a single read. A check must go on asking what it
//! asked, and so must a wait, since many scripts have no other checks.

use super::{
    Review, change_path::is_other_path, changed_value, refuse, replace_locator::Usage, weakening,
};
use crate::{
    guard::{
        EditKind, Rule, Violation,
        align::Alignment,
        locator::Locator,
        step::{Demand, Role, Step},
        term::{Differences, Term},
    },
    playwright::api::{self, Method},
    script::Kind,
};

/// Whether nothing is lost when `step` is gone.
pub fn is_needless(alignment: &Alignment, step: &Step) -> bool {
    let is_its_result =
        |it: &Term| it.is(Kind::Call, &step.name) && it.children.first() == Some(&step.target);
    match step.role {
        // The steps that depend on a read are judged on their own.
        Role::Read => {
            let mut conditions = alignment.old.iter().flat_map(|it| &it.conditions);
            conditions.any(|it| it.test.find(&is_its_result).is_some())
                || alignment
                    .paired_steps()
                    .any(|(old, new)| is_its_result(&old.target) && retries_read(old, new))
        }
        _ => {
            step.is(Method::WaitForLoad)
                || step.is(Method::SetTimeout)
                || refuse::rule_for(step) == Some(Rule::Sleep)
        }
    }
}

/// Whether `new` is the retrying assertion for the value that `old` read once.
pub fn retries_read(old: &Step, new: &Step) -> bool {
    let (read, matcher) = (old.target.text.as_str(), new.name.as_str());
    let flag = old.arguments.first().map_or("", |it| &it.text);
    let is_counterpart = |matcher| api::RETRYING_MATCHERS.contains(&(read, matcher));
    old.target.kind == Kind::Call
        && match (old.name.as_str(), flag, new.arguments.is_empty()) {
            ("toBeTruthy", _, true) | ("toBe" | "toEqual", "true", true) => is_counterpart(matcher),
            ("toBeFalsy", _, true) | ("toBe" | "toEqual", "false", true) => {
                matcher.strip_prefix("not.").is_some_and(is_counterpart)
                    || (read, matcher) == ("isVisible", "toBeHidden")
            }
            ("toBe" | "toEqual" | "toStrictEqual", _, false) => is_counterpart(matcher),
            ("toContain", _, false) => {
                matcher == "toContainText" && matches!(read, "textContent" | "innerText")
            }
            _ => false,
        }
}

impl<'a> Review<'a> {
    pub(super) fn awaits(&mut self, old: &Step, new: &Step) {
        if new.missing_awaits > old.missing_awaits {
            self.reject(
                Rule::NotAwaited,
                &new.place,
                format!("{} is no longer awaited", old.describe()),
            );
        } else if new.missing_awaits < old.missing_awaits {
            self.permit(EditKind::Wait, &new.place, format!("{} is now awaited", old.describe()));
        }
    }

    pub(super) fn insert_wait(&mut self, alignment: &Alignment, step: &Step) {
        let is_new =
            |it| !alignment.old.iter().flat_map(|it| &it.conditions).any(|old| old.matches(it));
        if step.conditions.iter().any(|it| it.rule == Rule::Swallowed && is_new(it)) {
            let what = "it adds a wait that may run out, which is a sleep".to_owned();
            return self.reject(Rule::Sleep, &step.place, what);
        }
        self.readable_predicate(step);
        self.permit(EditKind::Wait, &step.place, format!("{} is new", step.describe()));
    }

    fn readable_predicate(&mut self, step: &Step) {
        if step.name == "waitForFunction" && !step.arguments.first().is_some_and(Term::is_function)
        {
            let what = "it adds a wait whose code cannot be read, so write that as a function";
            let violation = Violation::at(Rule::Scripting, &step.place, what.to_owned());
            self.add(violation.weakening_only_if(false));
        }
    }

    /// Judges a new step in the function that a wait is given.
    pub(super) fn in_predicate(&mut self, step: &Step) {
        if step.role != Role::Read {
            let what = format!("it adds {} to a wait, which may only read", step.describe());
            self.reject(Rule::Scripting, &step.place, what);
        }
    }

    pub(super) fn changed_check(&mut self, old: &'a Step, new: &'a Step) {
        let usage = Usage::of(old.demand());
        let mut expected = Differences::between_lists(&old.arguments, &new.arguments);
        if let (true, [element]) = (retries_read(old, new), &old.target.children[..]) {
            self.permit(
                EditKind::Wait,
                &new.place,
                format!("{} now waits for its value", old.describe()),
            );
            self.changed_locators(vec![[element.clone(), new.target.clone()]], old, new, usage);
            if new.arguments.is_empty() {
                expected.values.clear();
                expected.whole_values.clear();
            }
        } else {
            if old.name != new.name {
                let what = format!("`{}` became `{}`", old.name, new.name);
                if !api::STRONGER_MATCHERS.contains(&(old.name.as_str(), new.name.as_str())) {
                    return self.other_matcher(old, new, what);
                }
                self.permit(EditKind::Wait, &new.place, what);
            }
            if api::is_page_matcher(&old.name) {
                self.changed_target(old, new, usage);
            } else {
                let subject = Differences::between(&old.target, &new.target);
                self.changed_locators(subject.locators, old, new, usage);
                expected.values.extend(subject.values);
                expected.whole_values.extend(subject.whole_values);
            }
        }
        if old.options != new.options {
            let what = format!("{} has other options", old.describe());
            let violation = Violation::at(Rule::WeakerMatcher, &new.place, what);
            self.add(violation.weakening_only_if(weakening::loosens_options(old, new)));
        }
        if old.library != new.library {
            let what = format!("{} uses another `expect`", old.describe());
            self.add(Violation::at(Rule::ExpectedValue, &new.place, what).weakening_only_if(false));
        }
        self.changed_locators(expected.locators, old, new, Usage::Value);
        if old.name == "toHaveURL" && self.follows_visit(&expected.values) {
            return;
        }
        for change in &expected.whole_values {
            if old.name == "exit" {
                self.reject_value(Rule::Exit, change, new);
            } else if weakening::is_other_way_to_read(change, old) {
                self.add(changed_value(Rule::ExpectedValue, change, new).weakening_only_if(false));
            } else {
                self.reject_expectation(change, old, new);
            }
        }
    }

    /// Rejects a matcher that no repair may put in place of the old one. If the check seems to ask as
    /// much as it did, then it matters whether it still looks at the same element.
    fn other_matcher(&mut self, old: &'a Step, new: &'a Step, what: String) {
        let asks_as_much = weakening::asks_as_much(old, new);
        self.add(
            Violation::at(Rule::WeakerMatcher, &new.place, what).weakening_only_if(!asks_as_much),
        );
        if asks_as_much && let Some((was, is)) = old.locator().zip(new.locator()) {
            let usage = Usage::of(old.demand());
            self.changed_locators(vec![[was.clone(), is.clone()]], old, new, usage);
        }
    }

    /// `later` are the steps that followed the old wait.
    pub(super) fn changed_wait(&mut self, old: &'a Step, new: &'a Step, later: &[Step]) {
        if (old.digest(), &old.options) == (new.digest(), &new.options) {
            return;
        }
        let is_last = !later.iter().any(would_notice);
        let sees_hidden = |it: &Step| {
            it.option("state").is_some_and(|it| it.text == "attached") || it.name == "toBeAttached"
        };
        let is_absence = |it: &Step| it.demand() == Demand::Absence;
        let has_unknown_state = new.option("state").is_some_and(|it| it.kind != Kind::Text)
            && old.option("state") != new.option("state");
        if is_absence(old) != is_absence(new)
            || (sees_hidden(new) && !sees_hidden(old))
            || has_unknown_state
        {
            // A wait that other steps follow only paces them, and a check may do that in another way.
            let is_same_element = old.locator() == new.locator();
            let weakens = match new.role {
                Role::Check => is_same_element && is_last,
                _ => is_same_element || is_last,
            };
            let what = format!("{} now waits for less", old.describe());
            let violation = Violation::at(Rule::WeakerMatcher, &new.place, what);
            return self.add(violation.weakening_only_if(weakens));
        }
        if let Some(rule) = refuse::rule_for(new) {
            let violation = Violation::at(rule, &new.place, format!("it adds {}", new.describe()));
            return self.add(violation.weakening_only_if(!weakening::is_check(new)));
        }
        let usage = match old.demand() {
            Demand::Presence if !is_last => Usage::Passing,
            demand => Usage::of(demand),
        };
        let has_locators = old.locator().is_some() && new.locator().is_some();
        if has_locators || old.name == new.name {
            self.changed_target(old, new, usage);
        }
        if old.name == new.name {
            self.options(Some(old), new);
            return self.changed_condition(old, new, later);
        }
        if !has_locators {
            if is_absence(old)
                || old.locator().is_some_and(|it| !Locator::of(it).words().is_empty())
            {
                let what = format!(
                    "{} is replaced by one that does not wait for the same",
                    old.describe()
                );
                let violation = Violation::at(Rule::ExpectedValue, &new.place, what);
                return self.add(violation.weakening_only_if(is_last && new.role != Role::Check));
            }
            self.new_locator(new);
            self.ruling.needs_review |= is_last;
        }
        self.readable_predicate(new);
        self.permit(
            EditKind::Wait,
            &new.place,
            format!("{} is replaced by `{}`", old.describe(), new.name),
        );
    }

    /// Judges what a wait asks of an address, a response or a function.
    fn changed_condition(&mut self, old: &'a Step, new: &'a Step, later: &[Step]) {
        let [was, is] = [old, new].map(|it| {
            let options = ["url", "predicate"].into_iter().filter_map(|name| it.option(name));
            it.arguments.iter().chain(options).cloned().collect::<Vec<_>>()
        });
        let Differences { locators, values, whole_values } = Differences::between_lists(&was, &is);
        self.changed_locators(locators, old, new, Usage::Unknown);
        let Some(change) = values.first() else { return };
        let what = format!("{} now waits for {}", old.describe(), change[1].shown());
        if !old.observes() {
            self.permit(EditKind::Wait, &new.place, what);
        } else if self.follows_visit(&values)
            || (later.iter().any(would_notice) && values.iter().all(is_other_path))
        {
            self.permit(EditKind::ChangePath, &new.place, what);
        } else {
            whole_values.iter().for_each(|change| self.reject_expectation(change, old, new));
        }
    }
}

/// Whether `step` would fail if a wait before it had waited for the wrong thing.
pub fn would_notice(step: &Step) -> bool {
    step.operates()
        || (step.role == Role::Check && step.name != "exit" && step.demand() != Demand::Absence)
}
