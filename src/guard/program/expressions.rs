//! Follows expressions, and works out what can be known of their values.

use super::{Evaluator, Site, Value, Variable, statements::negated};
use crate::{
    guard::{
        Rule,
        term::{Place, Term},
    },
    script::{Kind, Tree},
};

impl<'a> Evaluator<'a> {
    pub(super) fn evaluate(&mut self, tree: &'a Tree, site: Site) -> Value<'a> {
        self.deeper(|this| this.expression(tree, site))
    }

    pub(super) fn evaluate_term(&mut self, tree: &'a Tree, site: Site) -> Term {
        let value = self.evaluate(tree, site);
        self.term(value, &self.place(tree, site))
    }

    /// Evaluates the items of an array or the arguments of a call, with known lists spread out.
    pub(super) fn evaluate_all(&mut self, trees: &'a [Tree], site: Site) -> Vec<Value<'a>> {
        let mut values = Vec::new();
        for tree in trees {
            match (self.evaluate(tree, site), is_spread(tree)) {
                (Value::List(items), true) => values.extend(items.iter().cloned()),
                (value, _) => values.push(value),
            }
        }
        values
    }

    fn expression(&mut self, tree: &'a Tree, site: Site) -> Value<'a> {
        let (place, dropped) = (self.place(tree, site), Site { is_awaited: false, ..site });
        let parts = match (tree.kind, &tree.children[..]) {
            (Kind::Name, _) => return self.variable(tree, site),
            (Kind::Function { .. }, _) => return Value::Function(tree, site.frame),
            (Kind::Class, _) => return self.class(tree, dropped),
            (Kind::Object, _) => return self.object(tree, dropped),
            (Kind::Array, items) => return Value::List(self.evaluate_all(items, site).into()),
            (Kind::Call | Kind::New, _) => return self.call(tree, site),
            (Kind::Assignment, _) => return self.assign(tree, dropped),
            (Kind::Await, [inner]) => {
                return self.evaluate(inner, Site { is_awaited: true, ..site });
            }
            (Kind::Other, [inner]) if is_spread(tree) => return self.evaluate(inner, site),
            (Kind::Other, [name]) if tree.text == "require" => {
                return self.import(&name.text, tree, site);
            }
            (Kind::Declarator, _) => {
                self.run(tree, site);
                return Value::undefined();
            }
            (Kind::Member, [object]) if is_super(object) => {
                return self.inherited(&tree.text, &place, site);
            }
            (Kind::Member, [object]) => {
                let object = self.evaluate(object, dropped);
                return self.member(object, &tree.text, &place);
            }
            (Kind::Index, [object, key]) => {
                let (object, key) =
                    (self.evaluate(object, dropped), self.evaluate_term(key, dropped));
                return self.index(object, key, &place);
            }
            (Kind::Logical | Kind::Ternary, [test, branches @ ..]) => {
                let test = self.evaluate_term(test, dropped);
                let mut tests = vec![test.clone(), negated(&test)];
                if matches!(tree.text.as_str(), "||" | "??") {
                    tests.reverse();
                }
                let mut parts = vec![test];
                for (branch, test) in branches.iter().zip(tests) {
                    parts.push(
                        self.under(Rule::Conditional, test, |it| it.evaluate_term(branch, site)),
                    );
                }
                parts
            }
            (_, children) => children.iter().map(|it| self.evaluate_term(it, dropped)).collect(),
        };
        Value::Term(folded(tree, parts, &place))
    }

    /// Returns the frame that holds a variable.
    fn holder(&self, name: &Tree, site: Site) -> Option<usize> {
        let symbol = name.symbol?;
        std::iter::successors(Some(site.frame), |&it| self.frames[it].parent)
            .find(|&it| self.frames[it].variables.contains_key(&symbol))
    }

    pub(super) fn variable(&mut self, name: &Tree, site: Site) -> Value<'a> {
        let place = self.place(name, site);
        let unknown = |kind| Value::Term(Term::new(kind, &name.text, Vec::new(), &place));
        let Some(symbol) = name.symbol else {
            let Some(&module) = self.modules.get(&*place.path) else { return unknown(Kind::Name) };
            let known = match name.text.as_str() {
                "this" => self.frames[site.frame].this.clone(),
                "module" => Some(Value::Object(module)),
                "exports" => self.objects[module].get("exports"),
                _ => None,
            };
            return known.unwrap_or_else(|| unknown(Kind::Name));
        };
        let Some(frame) = self.holder(name, site) else { return unknown(Kind::Binding) };
        match self.frames[frame].variables[&symbol].clone() {
            Variable::Set(value) => value,
            Variable::Pending(declaration) => {
                self.set_variable(name, unknown(Kind::Binding), frame);
                self.run(declaration, Site { frame, ..site });
                self.variable(name, site)
            }
        }
    }

    /// The first value of a variable or a field is part of its declaration. Any other assignment is
    /// a step, since it may also be seen by code that has been followed already.
    fn assign(&mut self, tree: &'a Tree, site: Site) -> Value<'a> {
        let place = self.place(tree, site);
        let [target, rest @ ..] = &tree.children[..] else { return Value::undefined() };
        let mut value = rest.first().map_or(Value::undefined(), |it| self.evaluate(it, site));
        self.define(&target.text, &value, None);
        let owner = match (target.kind, target.children.first()) {
            (Kind::Member, Some(owner)) => Some(self.evaluate(owner, site)),
            _ => None,
        };
        let holder = self.holder(target, site);
        let previous = match &owner {
            Some(Value::Object(id)) => {
                self.objects[*id].get(&target.text).unwrap_or(Value::undefined())
            }
            Some(owner) => {
                let owner = self.term(owner.clone(), &place);
                Value::Term(Term::new(Kind::Member, &target.text, vec![owner], &place))
            }
            None => self.evaluate(target, site),
        };
        let is_plain =
            tree.text == "=" && self.flow.conditions.iter().all(|it| it.rule == Rule::Swallowed);
        let is_declared = holder.is_some() || matches!(owner, Some(Value::Object(_)));
        let is_first = is_declared && (previous.is_undefined() || target.text == "exports");
        if !(is_plain && is_first) {
            // The methods and fields of a page object are compared where they are used.
            let new = match value {
                Value::Object(id) if self.objects[id].is_instance() => Term::undefined(),
                _ => self.term(value.clone(), &place),
            };
            let old = if is_declared && is_plain {
                Term::undefined()
            } else {
                self.term(previous, &place)
            };
            let operator = Term::new(Kind::Assignment, &tree.text, vec![old.clone(), new], &place);
            if !is_plain && !matches!(value, Value::Object(_)) {
                value = Value::Term(operator.clone());
            }
            let target = if is_declared { Term::undefined() } else { old };
            self.record_other("=", target, vec![operator], place);
        }
        match (owner, holder) {
            (Some(Value::Object(id)), _) => self.objects[id].set(&target.text, value.clone()),
            (None, Some(frame)) => self.set_variable(target, value.clone(), frame),
            _ => {}
        }
        value
    }
}

pub fn is_spread(tree: &Tree) -> bool {
    tree.kind == Kind::Other && tree.text == "SpreadElement"
}

pub fn is_super(tree: &Tree) -> bool {
    tree.kind == Kind::Other && tree.text == "Super"
}

/// The term for `tree` with `parts` as its children, with strings joined and numbers worked out.
fn folded(tree: &Tree, parts: Vec<Term>, place: &Place) -> Term {
    let whole = Term::new(tree.kind, &tree.text, parts.clone(), place);
    let is_string = |it: &Term| matches!(it.kind, Kind::Text | Kind::Template);
    let numbers: Vec<_> = parts.iter().map(Term::as_number).collect();
    let number = match (tree.kind, tree.text.as_str(), &numbers[..]) {
        (Kind::Template, ..) => {
            let texts =
                tree.text.split("${}").map(|it| Term::new(Kind::Text, it, Vec::new(), place));
            let mut holes = parts.into_iter();
            let pieces = texts.flat_map(|text| [Some(text), holes.next()]).flatten();
            return joined(pieces.collect(), &whole.place);
        }
        (Kind::Operator, "+", [_, _]) if parts.iter().any(is_string) => {
            return joined(parts, &whole.place);
        }
        (Kind::Operator, "+", [Some(left), Some(right)]) => left + right,
        (Kind::Operator, "*", [Some(left), Some(right)]) => left * right,
        (Kind::Operator, "-", [Some(only)]) => -only,
        _ => return whole,
    };
    Term::new(Kind::Literal, &number.to_string(), Vec::new(), &whole.place)
}

/// A string, or else a template whose children are its texts and its holes in turn.
fn joined(pieces: Vec<Term>, place: &Place) -> Term {
    /// A longer text stays in pieces, since doubling a string again and again would fill the memory.
    const MAX_BYTES: usize = 1 << 16;
    let text = |text: &str| Term::new(Kind::Text, text, Vec::new(), place);
    let mut parts: Vec<Term> = Vec::new();
    let flat = pieces.into_iter().flat_map(|it| match it.kind {
        Kind::Template if !it.children.is_empty() => it.children.clone(),
        Kind::Literal if it.as_number().is_some() => vec![text(&it.text)],
        _ => vec![it],
    });
    for piece in flat.filter(|it| it.as_text() != Some("")) {
        let joins = |last: &mut Term| {
            (last.kind, piece.kind) == (Kind::Text, Kind::Text) && last.text.len() < MAX_BYTES
        };
        let last = parts.pop_if(joins);
        parts.push(last.map_or(piece.clone(), |last| text(&(last.text.clone() + &piece.text))));
    }
    match &parts[..] {
        [] => text(""),
        [only] if only.kind == Kind::Text => text(&only.text),
        _ => Term::new(Kind::Template, "", parts, place),
    }
}
