//! Rejects what is no permitted edit, under the rule that fits it best. The tables here only choose
//! that name: what they do not list is rejected too, as `unknown-edit`.

use super::{Review, changed_value, replace_locator::Usage};
use crate::{
    guard::{
        EditKind, Rule, Violation,
        align::Alignment,
        step::{Role, Step},
        term::{Differences, Place, Term},
    },
    playwright::api::{self, Method},
    script::Kind,
};

/// The globals and modules of JavaScript and Node.
#[rustfmt::skip]
const GLOBALS: &[(Rule, &[&str])] = &[
    (Rule::Exit, &["process"]),
    (Rule::Sleep, &["setTimeout", "setInterval", "Atomics", "Date", "performance", "timers", "timers/promises"]),
    (Rule::Mocks, &["fetch", "XMLHttpRequest", "WebSocket", "localStorage", "sessionStorage"]),
    (Rule::Imports, &["require", "eval", "Function", "Reflect", "Proxy", "globalThis", "global"]),
    (Rule::Skip, &["xit", "xtest", "xdescribe"]),
];

/// Options, each with the value that is harmless.
#[rustfmt::skip]
const OPTIONS: &[(Rule, &str, &str)] = &[
    (Rule::Force, "force", "false"), (Rule::Removed, "trial", "false"), (Rule::Position, "strict", "true"),
    (Rule::Position, "position", ""), (Rule::Skip, "skip", "false"), (Rule::Skip, "only", "false"),
    (Rule::Skip, "todo", "false"), (Rule::Skip, "critical", "true"), (Rule::Skip, "required", "true"),
    (Rule::Swallowed, "onError", ""), (Rule::Retries, "retries", "0"), (Rule::Retries, "retry", "0"),
    (Rule::Retries, "clickCount", "1"), (Rule::Sleep, "slowMo", "0"), (Rule::Sleep, "delay", "0"),
];

/// The options that only say when a step is done, or how often a handler runs.
const WAIT_OPTIONS: &[&str] =
    &["state", "waitUntil", "noWaitAfter", "polling", "predicate", "url", "times"];

/// The longest time between two keys, or of a long press.
const MAX_DELAY_MS: f64 = 500.0;

/// Whether a repair may begin to use a package.
fn is_test_package(name: &str) -> bool {
    crate::text::regex!(
        r"^(@playwright/test|playwright(-core|/test)?|@autowright/stepwright|assert(/strict)?)$"
    )
    .is_match(name)
}

fn rule_for_global(name: &str) -> Option<Rule> {
    GLOBALS.iter().find(|(_, names)| names.contains(&name)).map(|(rule, _)| *rule)
}

fn rule_for_method(method: Method) -> Option<Rule> {
    Some(match method {
        Method::Dispatch => Rule::Force,
        Method::Pick => Rule::Position,
        Method::Evaluate | Method::Inject => Rule::Scripting,
        Method::Sleep => Rule::Sleep,
        Method::Navigate => Rule::Navigation,
        Method::Mock => Rule::Mocks,
        Method::Skip => Rule::Skip,
        Method::Retry => Rule::Retries,
        _ => return None,
    })
}

/// Returns the rule that forbids adding `step`, if one is known to.
pub fn rule_for(step: &Step) -> Option<Rule> {
    let is_pointer = matches!(step.target.text.as_str(), "mouse" | "touchscreen");
    match step.role {
        Role::Check if step.name == "exit" => return Some(Rule::Exit),
        _ if is_pointer && !step.is(Method::Approach) => return Some(Rule::Position),
        Role::Other if step.method.is_none() || step.target.kind == Kind::Name => {}
        _ => return rule_for_method(step.method?),
    }
    let of_receiver = step.target.chain().find_map(|it| match (it.kind, it.text.as_str()) {
        (Kind::Name | Kind::Import, name) if rule_for_global(name).is_some() => {
            rule_for_global(name)
        }
        (Kind::Import, name) if !is_test_package(name) => Some(Rule::Imports),
        (Kind::Member, "request") => Some(Rule::Mocks),
        (Kind::Member, "expect") => Some(Rule::WeakerMatcher),
        (Kind::Member, name) => rule_for_method(api::method(name)?),
        _ => None,
    });
    let own = match step.method {
        Some(method) => rule_for_method(method),
        None if step.target.is_undefined() => rule_for_global(&step.name),
        None => None,
    };
    // `new Promise` does whatever its function does.
    own.or(of_receiver)
        .or_else(|| if step.name == "Promise" { step.body.iter().find_map(rule_for) } else { None })
}

/// Code in the callback of a mock is part of that mock, and code that runs in the page scripts it.
pub fn rule_for_body(alignment: &Alignment) -> Option<Rule> {
    rule_for(alignment.owner?).filter(|it| matches!(it, Rule::Mocks | Rule::Scripting))
}

pub fn is_log(step: &Step) -> bool {
    step.target.is(Kind::Name, "console")
}

impl<'a> Review<'a> {
    pub(super) fn new_package(&mut self, name: &str, place: &Place) {
        if !is_test_package(name) {
            let rule =
                rule_for_global(name).filter(|it| *it == Rule::Sleep).unwrap_or(Rule::Imports);
            self.reject(rule, place, format!("it adds the module {name}"));
        }
    }

    /// Rejects a new step that does something which the guard does not know.
    pub(super) fn unknown(&mut self, step: &Step, what: String) {
        let of_options =
            step.options.iter().find_map(|it| OPTIONS.iter().find(|(_, name, _)| *name == it.text));
        let of_loop =
            step.conditions.iter().find(|it| it.test.is(Kind::Other, "loop")).map(|it| it.rule);
        let rule = of_options.map(|it| it.0).or(of_loop);
        self.reject(rule.unwrap_or(Rule::UnknownEdit), &step.place, what);
    }

    /// Judges the options that `new` has and `old` has not.
    pub(super) fn options(&mut self, old: Option<&Step>, new: &Step) {
        let known = old.map_or(&[][..], |it| &it.options);
        for option in new.options.iter().filter(|it| !known.contains(it)) {
            let Some(value) = option.children.first() else { continue };
            let (name, what) = (option.text.as_str(), format!("it adds `{}`", option.shown()));
            let is_short_delay =
                name == "delay" && value.as_number().is_some_and(|it| it <= MAX_DELAY_MS);
            let is_about_waiting = is_short_delay
                || (WAIT_OPTIONS.contains(&name)
                    && (new.role != Role::Other || new.is(Method::Listen)));
            match OPTIONS.iter().find(|it| it.1 == name) {
                _ if is_about_waiting && old.is_some() => {
                    self.permit(EditKind::Wait, &new.place, what)
                }
                _ if is_about_waiting => {}
                Some((_, _, harmless)) if value.is(Kind::Literal, harmless) => {}
                Some((rule, ..)) => self.reject(*rule, &new.place, what),
                // A new step is judged as a whole.
                None if old.is_none() && name != "..." => {}
                None => self.reject(rule_for(new).unwrap_or(Rule::UnknownEdit), &new.place, what),
            }
        }
    }

    /// A call that the guard knows nothing about may change only in its locators and its timeout.
    pub(super) fn unchanged_call(&mut self, alignment: &Alignment, old: &'a Step, new: &'a Step) {
        self.options(Some(old), new);
        let rule = rule_for(new).or(rule_for_body(alignment));
        if let Some(lost) = old.options.iter().find(|it| new.option(&it.text).is_none())
            && OPTIONS.iter().all(|it| it.1 != lost.text)
        {
            self.reject(
                rule.unwrap_or(Rule::UnknownEdit),
                &new.place,
                format!("`{}` is gone", lost.shown()),
            );
        }
        if old.name != new.name {
            let what = format!("{} is declared in another way", old.describe());
            let violation = Violation::at(rule.unwrap_or(Rule::Removed), &new.place, what);
            return self.add(violation.weakening_only_if(rule.is_some()));
        }
        let Differences { mut locators, values, .. } =
            Differences::between_lists(&old.arguments, &new.arguments);
        if let Some(change) = values.first() {
            let is_title = !old.body.is_empty() || old.is(Method::Group);
            let otherwise = if is_title { Rule::Removed } else { Rule::InputValue };
            let violation = changed_value(rule.unwrap_or(otherwise), change, new);
            self.add(violation.weakening_only_if(rule.is_some()));
        }
        if old.role == Role::Other {
            locators.extend(Differences::between(&old.target, &new.target).locators);
            locators.retain(|[locator, _]| !is_only_read(locator, old));
        }
        let usage = if old.role == Role::Read || old.is(Method::Listen) {
            Usage::Read
        } else {
            Usage::Unknown
        };
        self.changed_locators(locators, old, new, usage);
    }
}

/// Whether `step` gets a value that was read from `locator`. That read is a step of its own.
pub fn is_only_read(locator: &Term, step: &Step) -> bool {
    let reads_it = |it: &Term| {
        it.kind == Kind::Call
            && matches!(api::method(&it.text), Some(Method::Read | Method::Evaluate))
            && it.contains(locator)
    };
    step.arguments.iter().chain([&step.target]).any(|it| it.find(&reads_it).is_some())
}
