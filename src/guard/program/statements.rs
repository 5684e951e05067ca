//! Follows statements: declarations, branches, loops and the ways out of them.

use super::{Evaluator, Site, Value, Variable, label};
use crate::{
    guard::{
        Rule,
        step::{Condition, Role, Step},
        term::{Place, Term},
    },
    script::{Kind, Tree},
};

/// The nodes by which a statement declares names.
pub fn declared(statement: &Tree) -> Vec<&Tree> {
    match statement.kind {
        Kind::Declarator => statement.children.first().map(Tree::bindings).unwrap_or_default(),
        Kind::Import => statement.bindings(),
        Kind::Function { .. } | Kind::Class if statement.symbol.is_some() => vec![statement],
        // This is `export default function name() {}`.
        Kind::Property => statement.children.iter().flat_map(declared).collect(),
        _ => Vec::new(),
    }
}

/// Whether a handler of errors always fails the script in its turn.
pub fn passes_failure_on(handler: &Tree) -> bool {
    let fails = |it: &Tree| match it.as_call() {
        Some((Some(_), "exit", [code])) => code.text != "0",
        _ if it.kind == Kind::Assignment => it.children.iter().any(|it| it.text == "exitCode"),
        _ => it.kind == Kind::Throw,
    };
    handler
        .children
        .last()
        .is_some_and(|body| !body.any(&is_exit) && (fails(body) || body.children.iter().any(fails)))
}

fn is_exit(tree: &Tree) -> bool {
    matches!(tree.kind, Kind::Return | Kind::Jump)
}

pub fn negated(test: &Term) -> Term {
    Term::new(Kind::Operator, "!", vec![test.clone()], &test.place)
}

impl<'a> Evaluator<'a> {
    /// `site` says whether the result of the surrounding function is awaited.
    pub(super) fn run(&mut self, tree: &'a Tree, site: Site) {
        self.deeper(|this| {
            this.statement(tree, site);
            Value::undefined()
        });
    }

    fn statement(&mut self, tree: &'a Tree, site: Site) {
        let (place, dropped) = (self.place(tree, site), Site { is_awaited: false, ..site });
        match (tree.kind, &tree.children[..]) {
            (Kind::Block, statements) => self.block(statements, site),
            (Kind::Declarator | Kind::Import | Kind::Function { .. } | Kind::Class, _) => {
                self.declare(tree, site);
            }
            (Kind::Property | Kind::Export, _) => self.export(tree, dropped),
            (Kind::If, [test, branches @ ..]) => {
                let test = self.evaluate_term(test, dropped);
                for (branch, test) in branches.iter().zip([test.clone(), negated(&test)]) {
                    self.under(Rule::Conditional, test, |this| this.run(branch, site));
                }
            }
            (Kind::Loop | Kind::Switch, _) => {
                let earlier = self.flow.exits.len();
                self.loop_or_switch(tree, site);
                let exits = self.flow.exits.split_off(earlier);
                self.flow.exits.extend(exits.into_iter().filter(|(kind, _)| *kind != Kind::Jump));
            }
            (Kind::Try, [block, handlers @ ..]) => {
                let swallows = |it: &Tree| match it.kind {
                    Kind::Catch => !passes_failure_on(it),
                    _ => it.any(&is_exit),
                };
                if handlers.iter().any(swallows) {
                    self.under(Rule::Swallowed, label("try"), |this| this.run(block, site));
                } else {
                    self.run(block, site);
                }
                handlers.iter().for_each(|it| self.run(it, site));
            }
            (Kind::Catch, [block]) => {
                self.under(Rule::Conditional, label("catch"), |this| this.run(block, site));
            }
            (Kind::Return | Kind::Jump, result) => {
                let value = result.first().map_or(Value::undefined(), |it| self.evaluate(it, site));
                let own = &self.flow.conditions[self.flow.outer_conditions..];
                let tests = own.iter().filter(|it| it.rule == Rule::Conditional);
                let tests: Vec<_> = tests.map(|it| it.test.clone()).collect();
                let test = Term::new(Kind::Array, "", tests.clone(), &place);
                self.flow.exits.push((tree.kind, Condition { rule: Rule::Unreachable, test }));
                if tree.kind == Kind::Return {
                    self.flow.results.push((value, tests));
                }
            }
            (Kind::Throw, [error]) => {
                self.evaluate(error, dropped);
                // A script that always throws has never passed, so such a `throw` checks nothing.
                let is_guarded = !self.flow.conditions.is_empty() || !self.flow.exits.is_empty();
                if is_guarded || self.callbacks > 0 {
                    self.record_failure("throw", Vec::new(), place);
                }
            }
            _ => match self.evaluate(tree, dropped) {
                // Chai has assertions that end in a property, and a decorator is a name alone.
                Value::Term(term) if matches!(tree.kind, Kind::Member | Kind::Other) => {
                    self.record_other("", term, Vec::new(), place);
                }
                _ => {}
            },
        }
    }

    fn block(&mut self, statements: &'a [Tree], site: Site) {
        for statement in statements {
            for symbol in declared(statement).into_iter().flat_map(|it| it.symbol) {
                self.frames[site.frame].variables.insert(symbol, Variable::Pending(statement));
            }
        }
        for statement in statements {
            let variables = &self.frames[site.frame].variables;
            let is_set = |symbol| matches!(variables.get(&symbol), Some(Variable::Set(_)));
            let was_needed_early =
                declared(statement).into_iter().flat_map(|it| it.symbol).any(is_set);
            // `var` and overloads can declare a name twice, and the last declaration counts.
            let is_repeated = || {
                let symbols = |it| declared(it).into_iter().map(|it| it.symbol).collect::<Vec<_>>();
                statements.iter().filter(|it| symbols(it) == symbols(statement)).count() > 1
            };
            if !was_needed_early || is_repeated() {
                self.run(statement, site);
            }
        }
    }

    fn declare(&mut self, tree: &'a Tree, site: Site) {
        let place = self.place(tree, site);
        match (tree.kind, &tree.children[..]) {
            (Kind::Import, names) => {
                let module = self.import(&tree.text, tree, site);
                for name in names {
                    let value = self.imported(module.clone(), &name.text, &place);
                    name.bindings().into_iter().for_each(|it| self.bind(it, value.clone(), site));
                }
            }
            (Kind::Declarator, [pattern, initial @ ..]) => {
                let awaited = &self.frames[site.frame].file.awaited;
                let is_awaited = pattern.symbol.is_some_and(|it| awaited.contains(&it));
                let value = initial.last().map(|it| self.evaluate(it, Site { is_awaited, ..site }));
                let value = value.unwrap_or(Value::undefined());
                self.define(&pattern.text, &value, None);
                self.bind(pattern, value, site);
            }
            _ => {
                let value = self.evaluate(tree, site);
                self.define(&tree.text, &value, None);
                self.set_variable(tree, value, site.frame);
            }
        }
    }

    fn export(&mut self, tree: &'a Tree, site: Site) {
        let place = self.place(tree, site);
        let mut fields = Vec::new();
        if tree.kind == Kind::Export {
            let module = self.import(&tree.text, tree, site);
            if let (Value::Object(id), []) = (&module, &tree.children[..]) {
                fields = self.objects[*id].fields.clone();
            }
            for (name, source) in
                tree.children.iter().flat_map(|it| Some((it, it.children.last()?)))
            {
                fields
                    .push((name.text.clone(), self.imported(module.clone(), &source.text, &place)));
            }
        } else if let Some(exported) = tree.children.last() {
            let value = self.evaluate(exported, site);
            self.define(&tree.text, &value, None);
            if exported.kind != Kind::Name {
                self.set_variable(exported, value.clone(), site.frame);
            }
            fields.push((tree.text.clone(), value));
        }
        let path = &self.frames[site.frame].file.path;
        if let Some(Value::Object(exports)) = self.module(path) {
            fields.into_iter().for_each(|(name, value)| self.objects[exports].set(&name, value));
        }
    }

    fn loop_or_switch(&mut self, tree: &'a Tree, site: Site) {
        let (place, dropped) = (self.place(tree, site), Site { is_awaited: false, ..site });
        match (tree.kind, tree.text.as_str(), &tree.children[..]) {
            (Kind::Switch, _, [subject, cases @ ..]) => {
                let subject = self.evaluate_term(subject, dropped);
                for case in cases {
                    let (heads, body) = case.children.split_at(usize::from(case.text == "case"));
                    let mut parts = vec![subject.clone()];
                    parts.extend(heads.iter().map(|it| self.evaluate_term(it, dropped)));
                    let test = Term::new(Kind::Case, &case.text, parts, &place);
                    self.under(Rule::Conditional, test, |this| this.block(body, site));
                }
            }
            (_, "of" | "in", [pattern, items, body]) => {
                let mut items = self.evaluate(items, dropped);
                if tree.text == "in" {
                    items = Value::Term(self.term(items, &place));
                }
                self.for_each(items, &place, |this, item| {
                    let site = Site { frame: this.new_frame(site.frame), ..site };
                    this.bind(pattern, item, site);
                    this.run(body, site);
                });
            }
            (_, _, [heads @ .., body]) => self.under(Rule::Retries, label("loop"), |this| {
                let heads = heads.iter().map(|it| this.evaluate_term(it, dropped)).collect();
                let test = Term::new(Kind::Loop, "while", heads, &place);
                this.under(Rule::Retries, test, |this| this.run(body, site));
            }),
            _ => {}
        }
    }

    /// Does `work` for each item of a list that is written out, or else once for an unknown item.
    pub(super) fn for_each(
        &mut self,
        items: Value<'a>,
        place: &Place,
        mut work: impl FnMut(&mut Self, Value<'a>),
    ) {
        match items {
            Value::List(items) if !items.is_empty() => {
                let test = Term::new(Kind::Loop, &items.len().to_string(), Vec::new(), place);
                self.under(Rule::Retries, test, |this| {
                    items.iter().for_each(|item| work(this, item.clone()));
                });
            }
            items => {
                let item = Term::new(Kind::Loop, "each", vec![self.term(items, place)], place);
                self.under(Rule::Conditional, item.clone(), |this| work(this, Value::Term(item)));
            }
        }
    }

    /// Records a way to fail the script as a check of the condition that leads to it.
    pub(super) fn record_failure(&mut self, name: &str, arguments: Vec<Term>, place: Place) {
        let innermost = self.flow.conditions.pop_if(|it| it.rule == Rule::Conditional);
        let subject = innermost.as_ref().map_or(Term::undefined(), |it| it.test.clone());
        self.record(Step::new(Role::Check, name, subject, arguments, place));
        self.flow.conditions.extend(innermost);
    }

    /// Gives the names in a pattern their parts of `value`.
    pub(super) fn bind(&mut self, pattern: &'a Tree, value: Value<'a>, site: Site) {
        let place = self.place(pattern, site);
        match (pattern.kind, pattern.text.as_str(), &pattern.children[..]) {
            (Kind::Binding | Kind::Name, ..) => self.set_variable(pattern, value, site.frame),
            (Kind::Pattern, _, properties) => {
                for property in properties {
                    let part = match (property.kind, &property.children[..]) {
                        (Kind::Property, [key, _]) => {
                            let key = self.evaluate_term(key, site);
                            self.index(value.clone(), key, &place)
                        }
                        (Kind::Property, _) => self.member(value.clone(), &property.text, &place),
                        _ => value.clone(),
                    };
                    property
                        .children
                        .last()
                        .into_iter()
                        .for_each(|it| self.bind(it, part.clone(), site));
                }
            }
            (Kind::Other, "ArrayPattern", items) => {
                for (index, item) in items.iter().enumerate() {
                    let key = Term::new(Kind::Literal, &index.to_string(), Vec::new(), &place);
                    let part = match item.text.as_str() {
                        "BindingRestElement" => value.clone(),
                        _ => self.index(value.clone(), key, &place),
                    };
                    self.bind(item, part, site);
                }
            }
            // The second child is a default value.
            (_, _, [inner, default]) => {
                let value = match value {
                    value if value.is_undefined() => self.evaluate(default, site),
                    Value::Term(term) if term.chain().any(|it| it.kind == Kind::Binding) => {
                        let parts = vec![term, self.evaluate_term(default, site)];
                        Value::Term(Term::new(Kind::Logical, "??", parts, &place))
                    }
                    value => value,
                };
                self.bind(inner, value, site);
            }
            (_, _, [inner]) => self.bind(inner, value, site),
            _ => {}
        }
    }

    pub(super) fn set_variable(&mut self, name: &Tree, value: Value<'a>, frame: usize) {
        if let Some(symbol) = name.symbol {
            self.frames[frame].variables.insert(symbol, Variable::Set(value));
        }
    }
}
