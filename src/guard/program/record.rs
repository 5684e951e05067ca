//! Turns a call into a package or into JavaScript itself into a step, unless it does nothing.

use super::{Evaluator, Site, Value, label};
use crate::{
    guard::{
        Rule,
        step::{Role, Step},
        term::{Place, Term},
    },
    playwright::api::{self, Method},
    script::{Kind, starts_with_selector},
};

/// The functions and methods of JavaScript and the DOM that only compute a value.
#[rustfmt::skip]
const PURE: &[&str] = &[
    "String", "Number", "Boolean", "RegExp", "URL", "URLSearchParams", "Error", "TypeError", "parseInt",
    "parseFloat", "isNaN", "encodeURI", "encodeURIComponent", "decodeURIComponent", "stringify", "parse",
    "toString", "toFixed", "trim", "toLowerCase", "toUpperCase", "includes", "startsWith", "endsWith",
    "indexOf", "match", "test", "replace", "replaceAll", "split", "slice", "substring", "padStart", "join",
    "concat", "at", "map", "filter", "find", "some", "every", "reduce", "isArray", "from", "has", "min",
    "max", "abs", "round", "floor", "ceil", "getElementById", "closest", "matches", "contains",
    "hasAttribute", "getComputedStyle", "getBoundingClientRect", "getItem", "checkVisibility",
];

/// The packages whose functions are assertions.
const ASSERT: &[&str] = &["assert", "assert/strict"];

impl<'a> Evaluator<'a> {
    pub(super) fn record_call(
        &mut self,
        callee: Term,
        values: Vec<Value<'a>>,
        place: &Place,
        site: Site,
    ) -> Value<'a> {
        let (receiver, name) = match (callee.kind, callee.children.first()) {
            (Kind::Member, Some(receiver)) => (receiver.clone(), callee.text.as_str()),
            (Kind::Name, _) => (Term::undefined(), callee.text.as_str()),
            _ => (callee.clone(), ""),
        };
        if is_expect(&callee) {
            return self.subject(&callee, values, place, site);
        }
        if callee.kind == Kind::Parameters {
            return self.provide_fixture(&callee.text, values, place, site);
        }
        let is_method = !receiver.is_undefined() && receiver.kind != Kind::Import;
        let method = if is_method { api::method(name) } else { None };
        if method == Some(Method::Group) {
            return self.group(receiver, name, values, place, site);
        }

        let (earlier, fixtures) = (self.steps.len(), requested_fixtures(&values));
        let convert = |value| match (name, value) {
            ("extend", Value::Object(id)) if !is_expect(&receiver) => {
                self.declare_fixtures(id, place)
            }
            (_, value) => self.term(value, place),
        };
        let arguments: Vec<_> = values.into_iter().map(convert).collect();
        let mut step = Step::new(Role::Other, name, receiver.clone(), arguments, place.clone());
        step.method = method;
        step.fixtures = fixtures;
        step.body = self.steps.split_off(earlier);
        if let Some(value) = computed(&step) {
            return Value::Term(value);
        }
        if receiver.is(Kind::Name, "process") && name == "exit" {
            self.record_failure(name, step.arguments, place.clone());
            return Value::undefined();
        }
        let is_promise = into_check(&mut step, &callee).unwrap_or_else(|| classify(&mut step));
        step.missing_awaits = usize::from(is_promise && !site.is_awaited);
        let result = self.result_of(&step);
        self.record(step);
        Value::Term(result)
    }

    /// The arguments of a step are compared at the step, so most results leave them out.
    fn result_of(&self, step: &Step) -> Term {
        let (name, place) = (&step.name, &step.place);
        let mut parts = vec![step.target.clone()];
        match step.role {
            Role::Read => {
                parts.extend(step.arguments.iter().cloned());
                let last_change = self.steps.iter().rposition(Step::changes_page).unwrap_or(0);
                let is_same = |it: &&Step| it.name == *name && it.target == step.target;
                let ordinal = self.steps[..last_change].iter().filter(is_same).count();
                Term::numbered(Kind::Call, name, parts, place, ordinal)
            }
            Role::Other if step.target.is(Kind::Name, "console") => Term::undefined(),
            Role::Other if step.method.is_none() => {
                let is_same = |it: &&Step| it.name == *name && it.target == step.target;
                Term::numbered(
                    Kind::Call,
                    name,
                    parts,
                    place,
                    self.steps.iter().filter(is_same).count(),
                )
            }
            Role::Wait => {
                parts.extend(step.arguments.iter().cloned());
                Term::new(Kind::Await, name, parts, place)
            }
            _ => Term::new(Kind::Await, name, Vec::new(), place),
        }
    }

    /// Evaluates `expect(subject)`. A function as the subject is run until the matcher passes.
    fn subject(
        &mut self,
        callee: &Term,
        values: Vec<Value<'a>>,
        place: &Place,
        site: Site,
    ) -> Value<'a> {
        let mut parts = vec![callee.clone()];
        for mut value in values {
            if matches!(value, Value::Function(..)) {
                let (site, test) = (
                    Site { is_awaited: true, ..site },
                    Term::new(Kind::Loop, "expect", Vec::new(), place),
                );
                value =
                    self.under(Rule::Retries, test, |it| it.apply(value, Vec::new(), place, site));
            }
            parts.push(self.term(value, place));
        }
        Value::Term(Term::new(Kind::Other, "expect", parts, place))
    }

    /// The steps in a `test.step` or a Stepwright step follow those around it, so they stay in line.
    fn group(
        &mut self,
        receiver: Term,
        name: &str,
        values: Vec<Value<'a>>,
        place: &Place,
        site: Site,
    ) -> Value<'a> {
        let is_test =
            receiver.chain().any(|it| it.text == "test" || it.text.contains("playwright"));
        let (bodies, rest): (Vec<_>, Vec<_>) =
            values.into_iter().partition(|it| matches!(it, Value::Function(..)));
        let arguments = rest.into_iter().map(|it| self.term(it, place)).collect();
        let mut step = Step::new(Role::Other, name, receiver.clone(), arguments, place.clone());
        step.method = Some(Method::Group);
        split_options(&mut step, 0);
        self.record(step);
        let mut result = Value::undefined();
        self.callbacks += 1;
        for body in bodies {
            let context = Value::Term(Term::new(Kind::Binding, "", Vec::new(), &Place::default()));
            let site = Site { is_awaited: site.is_awaited || !is_test, ..site };
            result = self.apply(body, vec![context], &Place::default(), site);
        }
        self.callbacks -= 1;
        if is_test { result } else { Value::Term(receiver) }
    }

    /// Follows the argument of `test.extend`. Each fixture becomes a step, and gets a `use` that
    /// carries its name.
    fn declare_fixtures(&mut self, object: usize, place: &Place) -> Term {
        for (name, value) in self.objects[object].fields.clone() {
            let parts = if let Value::List(parts) = value { parts.to_vec() } else { vec![value] };
            let mut step =
                Step::new(Role::Other, "fixture", label(&name), Vec::new(), place.clone());
            step.fixtures = requested_fixtures(&parts);
            let earlier = self.steps.len();
            for part in parts {
                let term = if let Value::Function(function, frame) = part {
                    let mut arguments = self.unknown_arguments(function);
                    if let Some(provide) = arguments.get_mut(1) {
                        *provide =
                            Value::Term(Term::new(Kind::Parameters, &name, Vec::new(), place));
                    }
                    self.callback(function, frame, arguments)
                } else {
                    self.term(part, place)
                };
                step.arguments.push(term);
            }
            step.body = self.steps.split_off(earlier);
            self.record(step);
        }
        label("fixtures")
    }

    fn provide_fixture(
        &mut self,
        name: &str,
        mut values: Vec<Value<'a>>,
        place: &Place,
        site: Site,
    ) -> Value<'a> {
        let value = values.pop().unwrap_or(Value::undefined());
        self.fixtures.insert(name.to_owned(), value.clone());
        // Playwright itself reads some fixtures. Page objects and locators are compared where they are used.
        let provided = match value {
            Value::Term(term) if !term.is_locator() => term,
            Value::Object(id) if !self.objects[id].is_instance() => self.term(value, place),
            _ => label("page object"),
        };
        let mut step = Step::new(Role::Other, "use", label(name), vec![provided], place.clone());
        step.missing_awaits = usize::from(!site.is_awaited);
        self.record(step);
        Value::undefined()
    }
}

/// The names that the functions among `values` take out of their first parameter.
fn requested_fixtures(values: &[Value]) -> Vec<String> {
    let mut names = Vec::new();
    for value in values {
        if let Value::Function(function, _) = value
            && let Some(parameters) = function.children.first()
            && let Some(pattern) = parameters.children.first().and_then(|it| it.children.first())
            && pattern.kind == Kind::Pattern
        {
            names.extend(pattern.children.iter().map(|it| it.text.clone()));
        }
    }
    names
}

/// Whether `term` is `expect`, `expect.soft` or `expect.poll`, perhaps extended or configured.
fn is_expect(term: &Term) -> bool {
    match (term.kind, term.text.as_str()) {
        (Kind::Name | Kind::Member, "expect") | (Kind::Call, "mergeExpects") => true,
        (Kind::Member, "soft" | "poll") | (Kind::Call, "extend" | "configure") => {
            term.children.first().is_some_and(is_expect)
        }
        _ => false,
    }
}

/// Returns the value of a call that changes nothing and reads nothing from the page.
fn computed(step: &Step) -> Option<Term> {
    let (receiver, name) = (&step.target, step.name.as_str());
    let call = |name| {
        let parts = [receiver].into_iter().chain(&step.arguments).cloned().collect();
        Term::new(Kind::Call, name, parts, &step.place)
    };
    let is_read = |it: &Term| {
        it.kind == Kind::Call
            && matches!(api::method(&it.text), Some(Method::Read | Method::Evaluate))
    };
    let is_computed = match (step.method, name) {
        _ if !step.body.is_empty() => false,
        _ if receiver
            .chain()
            .any(|it| it.is(Kind::Other, "expect") || ASSERT.contains(&it.text.as_str())) =>
        {
            false
        }
        (_, "querySelector" | "querySelectorAll") => return Some(call("locator")),
        // What a script prints matters only when it comes from the page.
        _ if receiver.is(Kind::Name, "console") => {
            step.arguments.iter().all(|it| it.find(&is_read).is_none())
        }
        (Some(Method::Locate), "describe") => receiver.is_locator(),
        (Some(Method::Locate | Method::Get), _) => true,
        // The type of a dialog and the address of a request do not change with the page.
        (_, "type") => step.arguments.is_empty(),
        (_, "get") => receiver.text == "searchParams",
        (_, "url") => receiver.kind == Kind::Binding || receiver.text == "request",
        _ if is_expect(receiver) => !matches!(name, "extend" | "configure"),
        _ => {
            PURE.contains(&name)
                && receiver.kind != Kind::Import
                && receiver.text != "location"
                && !(name == "test" && receiver.is_undefined())
        }
    };
    is_computed.then(|| call(name))
}

/// Makes a check of a call of a matcher or of `assert`, and returns whether it gives a promise.
/// Returns `None` for any other call.
fn into_check(step: &mut Step, callee: &Term) -> Option<bool> {
    if let Some(library) =
        callee.chain().find(|it| it.kind != Kind::Text && ASSERT.contains(&it.text.as_str()))
    {
        if library == callee || step.name == "strict" {
            step.name = "ok".to_owned();
        }
        // The last argument of an assertion is only its message.
        let mut arguments = std::mem::take(&mut step.arguments).into_iter();
        step.target = arguments.next().unwrap_or(Term::undefined());
        step.arguments = arguments.take(usize::from(step.name != "ok")).collect();
        (step.role, step.method, step.library) = (Role::Check, None, Some(library.clone()));
        return Some(step.name.to_lowercase().contains("reject"));
    }
    let subject = callee.chain().find(|it| it.is(Kind::Other, "expect"))?;
    let [expect, target, options @ ..] = &subject.children[..] else { return None };
    let modifiers = callee.chain().take_while(|it| it != &subject).map(|it| it.text.as_str());
    let mut names: Vec<_> = modifiers.chain((expect.text == "soft").then_some("soft")).collect();
    names.reverse();
    let library = expect.chain().find(|it| !matches!(it.text.as_str(), "soft" | "poll"));
    (step.role, step.name, step.library) = (Role::Check, names.join("."), library.cloned());
    step.target = target.clone();
    let takes_options = api::is_page_matcher(&step.name) || step.is(Method::Retry);
    if takes_options {
        split_options(step, 0);
    }
    let mut settings = options.iter().flat_map(|it| &it.children);
    if let Some(timeout) = settings.find(|it| it.is(Kind::Property, "timeout")) {
        step.timeout = timeout.children.first().cloned();
    }
    let awaits_subject = names.iter().any(|it| matches!(*it, "resolves" | "rejects"));
    Some(takes_options || awaits_subject || expect.text == "poll" || target.is_locator())
}

/// Gives a step its role, its element and its options, and returns whether it may give a promise.
fn classify(step: &mut Step) -> bool {
    use Method::*;
    step.role = match step.method {
        Some(Click | Enter | Press | Approach | Dispatch) => Role::Action,
        Some(Read | Pick | Evaluate) => Role::Read,
        Some(Wait | WaitForLoad) => Role::Wait,
        Some(Navigate) => Role::Visit,
        _ => Role::Other,
    };
    if step.is(SetTimeout) {
        if step.name != "slow" {
            step.timeout = step.arguments.pop();
        }
        return false;
    }
    // What is entered may be an object, as in `selectOption({ label })`.
    let is_element = step.target.chain().any(Term::is_locator);
    let is_device = matches!(step.target.text.as_str(), "keyboard" | "mouse" | "touchscreen");
    let values = match step.is(Enter) && step.name != "clear" {
        true if is_element || is_device => 1,
        true => 2,
        false => 0,
    };
    if !step.is(Evaluate) {
        split_options(step, values);
    }
    if step.role != Role::Other
        && !is_device
        && starts_with_selector(&step.name, step.arguments.len())
    {
        let selector = step.arguments.remove(0);
        step.target =
            Term::new(Kind::Call, "locator", vec![step.target.clone(), selector], &step.place);
        step.takes_first = step.option("strict").is_none_or(|it| it.text != "true");
    }
    !step.is(Listen) && step.name != "url" && !step.target.is(Kind::Name, "console")
}

/// Takes the last object among the arguments from `first` on for the options of the step.
pub fn split_options(step: &mut Step, first: usize) {
    let last_object = step.arguments.iter().rposition(|it| it.kind == Kind::Object);
    // An object that is too large has lost its children, and must be compared as a whole.
    let Some(index) = last_object.filter(|&it| it >= first && !step.arguments[it].is_abridged)
    else {
        return;
    };
    let options = step.arguments.remove(index).children.clone();
    let (timeouts, options): (Vec<_>, _) = options.into_iter().partition(|it| it.text == "timeout");
    step.timeout = timeouts.last().and_then(|it| it.children.first().cloned());
    step.options = options;
}
