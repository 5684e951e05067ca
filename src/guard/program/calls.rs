//! Follows calls: into the project's own functions, and through those of JavaScript that decide how
//! other code runs.

use std::mem;

use super::{
    Evaluator, Site, Value, expressions::is_super, label, statements::passes_failure_on, title,
};
use crate::{
    guard::{
        Rule,
        step::Written,
        term::{Place, Term},
    },
    script::{Kind, Tree},
};

/// The parameters of a callback are numbered from a multiple of this, by the depth of the callback.
const PARAMETERS_PER_CALLBACK: usize = 100;

impl<'a> Evaluator<'a> {
    pub(super) fn call(&mut self, tree: &'a Tree, site: Site) -> Value<'a> {
        let [callee, arguments @ ..] = &tree.children[..] else { return Value::undefined() };
        let (place, dropped) = (self.place(tree, site), Site { is_awaited: false, ..site });
        if let Some(value) = self.built_in_call(tree, site) {
            return value;
        }
        if is_super(callee) {
            let arguments = self.evaluate_all(arguments, dropped);
            self.call_super(arguments, &place, dropped);
            return Value::undefined();
        }
        let function = match (callee.kind, &callee.children[..]) {
            (Kind::Member, [receiver]) if matches!(callee.text.as_str(), "forEach" | "map") => {
                let receiver = self.evaluate(receiver, dropped);
                if let (Value::List(_), [visit]) = (&receiver, arguments) {
                    let visit = self.evaluate(visit, dropped);
                    let site = if callee.text == "map" { site } else { dropped };
                    let mut results = Vec::new();
                    self.for_each(receiver, &place, |this, item| {
                        let index = Value::Term(label(&results.len().to_string()));
                        results.push(this.apply(visit.clone(), vec![item, index], &place, site));
                    });
                    return Value::List(results.into());
                }
                self.member(receiver, &callee.text, &place)
            }
            _ => self.evaluate(callee, dropped),
        };
        let is_own = matches!(function, Value::Function(..));
        let first_argument = arguments.first();
        let arguments = self.evaluate_all(arguments, if is_own { site } else { dropped });
        if tree.modifiers.is_optional || callee.modifiers.is_optional {
            let call = |this: &mut Self| this.apply(function, arguments, &place, site);
            return self.under(Rule::Conditional, label("?."), call);
        }
        let earlier = self.steps.len();
        let result = self.apply(function, arguments, &place, site);
        if let Some(first) = first_argument
            && let Some([.., step]) = self.steps.get_mut(earlier..)
            && step.written.is_none()
            && step.arguments.iter().any(Term::is_function)
        {
            step.written = Some(Written { title: title::as_written(first), place });
        }
        result
    }

    pub(super) fn apply(
        &mut self,
        function: Value<'a>,
        arguments: Vec<Value<'a>>,
        place: &Place,
        site: Site,
    ) -> Value<'a> {
        match function {
            Value::Function(function, frame) => {
                self.invoke(function, frame, arguments, place, site)
            }
            Value::Object(id) if self.objects[id].is_class() => {
                Value::Object(self.instantiate(id, arguments, place))
            }
            other => {
                let callee = self.term(other, place);
                self.record_call(callee, arguments, place, site)
            }
        }
    }

    /// Follows imports, promises and the listing of objects. Returns `None` for any other call.
    fn built_in_call(&mut self, tree: &'a Tree, site: Site) -> Option<Value<'a>> {
        let (receiver, method, arguments) = tree.as_call()?;
        let place = self.place(tree, site);
        let global = receiver.filter(|it| it.kind == Kind::Name && it.symbol.is_none());
        Some(match (global.map(|it| it.text.as_str()), receiver, method, arguments) {
            (_, None, "require", [name]) if name.kind == Kind::Text => {
                self.import(&name.text, tree, site)
            }
            (Some("Promise"), _, "all", [list]) | (Some("Object"), _, "freeze", [list]) => {
                self.evaluate(list, site)
            }
            (Some("Promise"), _, "race" | "any" | "allSettled", [list]) => {
                let list =
                    self.under(Rule::Swallowed, label(method), |it| it.evaluate_term(list, site));
                Value::Term(Term::new(Kind::Await, method, vec![list], &place))
            }
            (Some("Object"), _, "entries" | "values" | "keys", [object]) => {
                let object = self.evaluate(object, site);
                let Value::Object(id) = object else {
                    let parts = vec![Term::undefined(), self.term(object, &place)];
                    return Some(Value::Term(Term::new(Kind::Call, method, parts, &place)));
                };
                let items = self.objects[id].fields.iter().map(|(key, value)| {
                    let key = Value::Term(Term::new(Kind::Text, key, Vec::new(), &place));
                    match method {
                        "keys" => key,
                        "values" => value.clone(),
                        _ => Value::List([key, value.clone()].into()),
                    }
                });
                Value::List(items.collect())
            }
            (_, Some(promise), "catch", [handler]) => self.catch(promise, handler, site),
            (_, Some(promise), "then" | "finally", [next, handler @ ..]) => {
                let value = match handler {
                    [handler] => self.catch(promise, handler, site),
                    _ => self.evaluate(promise, site),
                };
                let next = self.evaluate(next, site);
                let result = self.apply(next, vec![value.clone()], &place, site);
                if method == "then" { result } else { value }
            }
            _ => return None,
        })
    }

    fn catch(&mut self, promise: &'a Tree, handler: &'a Tree, site: Site) -> Value<'a> {
        let place = self.place(handler, site);
        let swallows = !passes_failure_on(handler);
        let value = if swallows {
            self.under(Rule::Swallowed, label("try"), |this| this.evaluate(promise, site))
        } else {
            self.evaluate(promise, site)
        };
        let fallback = self.under(Rule::Conditional, label("catch"), |this| {
            let handler = this.evaluate(handler, site);
            this.apply(handler, vec![Value::Term(label("error"))], &place, site)
        });
        match value {
            Value::Term(term) if swallows && term.kind != Kind::Await => {
                let parts = vec![term, self.term(fallback, &place)];
                Value::Term(Term::new(Kind::Call, "catch", parts, &place))
            }
            value => value,
        }
    }

    /// Follows the body of `function`, which was made in `frame` and is called at `place`.
    pub(super) fn invoke(
        &mut self,
        function: &'a Tree,
        frame: usize,
        arguments: Vec<Value<'a>>,
        place: &Place,
        site: Site,
    ) -> Value<'a> {
        let [parameters, body] = &function.children[..] else { return Value::undefined() };
        // A helper such as `step(name, body)` may be running already, and be given another body.
        let running = self.callers.iter().filter(|(it, _)| std::ptr::eq(*it, function)).count();
        let takes_function = arguments.iter().any(|it| matches!(it, Value::Function(..)));
        if running > usize::from(takes_function) {
            let arguments = arguments.into_iter().filter(|it| !matches!(it, Value::Function(..)));
            let callee = Term::new(Kind::Name, "recursion", Vec::new(), place);
            return self.record_call(callee, arguments.collect(), place, site);
        }
        self.called.insert(function);
        self.callers.push((function, place.clone()));
        let is_async = function.kind == Kind::Function { is_async: true };
        let is_dropped = usize::from(is_async && !site.is_awaited);
        let site = Site { frame: self.new_frame(frame), is_awaited: is_async || site.is_awaited };
        let flow = &mut self.flow;
        flow.missing_awaits += is_dropped;
        let outer_conditions = mem::replace(&mut flow.outer_conditions, flow.conditions.len());
        let (exits, outer_results) = (flow.exits.len(), mem::take(&mut flow.results));

        for (index, parameter) in parameters.children.iter().enumerate() {
            let is_rest =
                parameter.children.first().is_some_and(|it| it.text == "BindingRestElement");
            let mut rest = arguments.iter().skip(index).cloned();
            let value = if is_rest { Some(Value::List(rest.collect())) } else { rest.next() };
            self.bind(parameter, value.unwrap_or(Value::undefined()), site);
        }
        if body.kind == Kind::Block {
            self.run(body, site);
        } else {
            let result = self.evaluate(body, site);
            self.flow.results.push((result, Vec::new()));
        }

        self.callers.pop();
        self.flow.missing_awaits -= is_dropped;
        self.flow.outer_conditions = outer_conditions;
        self.flow.exits.truncate(exits);
        let results = mem::replace(&mut self.flow.results, outer_results);
        self.one_of(results, place)
    }

    /// The result of a function that may return each of `results`.
    fn one_of(&mut self, results: Vec<(Value<'a>, Vec<Term>)>, place: &Place) -> Value<'a> {
        match &results[..] {
            [(only, tests)] if tests.is_empty() => only.clone(),
            _ if results.iter().all(|(value, _)| value.is_undefined()) => Value::undefined(),
            _ => {
                let mut parts = Vec::new();
                for (value, tests) in results {
                    parts.extend(tests);
                    parts.push(self.term(value, place));
                }
                Value::Term(Term::new(Kind::Ternary, "", parts, place))
            }
        }
    }

    pub(super) fn unknown_arguments(&self, function: &Tree) -> Vec<Value<'a>> {
        let parameters = function.children.first().map_or(&[][..], |it| &it.children);
        let first = (self.parameter_lists + 1) * PARAMETERS_PER_CALLBACK;
        let unknown = |(index, parameter): (usize, &Tree)| {
            let name = parameter.children.first().map_or("", |it| &it.text);
            let place = Place::default();
            Value::Term(Term::numbered(Kind::Binding, name, Vec::new(), &place, first + index))
        };
        parameters.iter().enumerate().map(unknown).collect()
    }
}
