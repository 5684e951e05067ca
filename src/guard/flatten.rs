//! From a file's syntax tree to its units.

use std::collections::HashSet;

use super::{
    Rule, marks,
    shape::{Printer, Shape, callback_name},
    unit::{Fence, Reach, Sort, Unit},
    vocabulary as words,
};
use crate::script::{Kind, Tree};

/// `methods` are the names of the project's own methods, which may be those of Playwright's too.
pub fn flatten(path: &str, text: &str, tree: &Tree, methods: &HashSet<String>) -> Vec<Unit> {
    let line_starts =
        std::iter::once(0).chain(text.match_indices('\n').map(|it| it.0 + 1)).collect();
    let mut reader =
        Reader { units: Vec::new(), line_starts, methods, function: String::new(), exits: 0 };
    reader.statement(tree, &Unit { path: path.to_owned(), ..Unit::default() });
    reader.units
}

struct Reader<'a> {
    units: Vec<Unit>,
    line_starts: Vec<usize>,
    methods: &'a HashSet<String>,
    /// The name that a `return` gives a value to.
    function: String,
    exits: usize,
}

/// A unit without parts serves as the setting of the next ones.
impl Unit {
    fn fenced(&self, rule: Rule, text: impl Into<String>) -> Self {
        let mut inner = self.clone();
        inner.fences.push(Fence { rule, text: text.into() });
        inner
    }

    fn defining(&self, names: Vec<&str>, reach: Reach) -> Self {
        Self { defines: names.into_iter().map(str::to_owned).collect(), reach, ..self.clone() }
    }

    /// For what is evaluated on the way, and gives no value to the names.
    fn plain(&self) -> Self {
        Self {
            defines: Vec::new(),
            owners: Vec::new(),
            parameter: None,
            is_awaited: false,
            ..self.clone()
        }
    }
}

/// Whether it makes the script fail.
fn fails(tree: &Tree) -> bool {
    let is_process = |it: &Tree, name: &str| {
        it.kind == Kind::Member && it.text == name && it.root() == "process"
    };
    match (tree.kind, &tree.children[..]) {
        (Kind::Throw, _) => true,
        (Kind::Call, [callee, code]) => is_process(callee, "exit") && code.text != "0",
        (Kind::Assignment, [target, code]) => is_process(target, "exitCode") && code.text != "0",
        _ => false,
    }
}

/// Whether it fails whatever the conditions.
fn always_fails(tree: &Tree) -> bool {
    match tree.kind {
        Kind::Block | Kind::Catch | Kind::Function { .. } => {
            let mut reached = tree
                .children
                .iter()
                .take_while(|it| !it.any(&|it| matches!(it.kind, Kind::Return | Kind::Jump)));
            reached.any(|it| !it.is_function() && always_fails(it))
        }
        _ => fails(tree),
    }
}

fn is_check(tree: &Tree) -> bool {
    fails(tree) || (tree.kind == Kind::Call && words::is_assertion(tree.root()))
}

/// A link of Stepwright's chain.
fn is_in_chain(tree: &Tree) -> bool {
    tree.as_call().is_some_and(|(receiver, method, arguments)| {
        (method == "step" && arguments.iter().any(Tree::is_function))
            || receiver.is_some_and(|it| it.text == "Stepwright" || is_in_chain(it))
    })
}

impl<'a> Reader<'a> {
    fn statement(&mut self, tree: &'a Tree, at: &Unit) {
        let children = &tree.children[..];
        match (tree.kind, children) {
            (Kind::Block, _) => children.iter().for_each(|it| self.statement(it, at)),
            (Kind::If | Kind::Ternary, [test, branches @ ..]) => self.branches(test, branches, at),
            (Kind::Logical, [test, branch]) => self.branches(
                test,
                std::slice::from_ref(branch),
                &at.fenced(Rule::Conditional, &tree.text),
            ),
            (Kind::Loop, [head @ .., body]) => {
                let names =
                    head.iter().filter(|_| tree.text != "while").flat_map(Tree::bindings).collect();
                let at_head = Unit {
                    guards_check: body.any(&is_check),
                    ..at.defining(names, Reach::Variable)
                };
                let text = self.push(tree, &at_head, Sort::Condition, &tree.text, |it| {
                    head.iter().map(|part| it.value(part, "")).collect()
                });
                self.statement(
                    body,
                    &at.fenced(
                        if tree.text == "while" { Rule::Retries } else { Rule::Conditional },
                        text,
                    ),
                );
            }
            (Kind::Switch | Kind::Case, [head, rest @ ..]) if tree.text != "default" => {
                let text =
                    self.push(tree, at, Sort::Condition, "switch", |it| vec![it.value(head, "")]);
                rest.iter().for_each(|it| self.statement(it, &at.fenced(Rule::Conditional, &text)));
            }
            (Kind::Case | Kind::Catch, _) => children
                .iter()
                .for_each(|it| self.statement(it, &at.fenced(Rule::Conditional, "otherwise"))),
            (Kind::Try, [body, rest @ ..]) => {
                let swallows = |it: &Tree| {
                    if it.kind == Kind::Catch {
                        !always_fails(it)
                    } else {
                        it.any(&|it| matches!(it.kind, Kind::Return | Kind::Jump))
                    }
                };
                self.statement(
                    body,
                    &if rest.iter().any(swallows) {
                        at.fenced(Rule::Swallowed, "catch")
                    } else {
                        at.clone()
                    },
                );
                rest.iter().for_each(|it| self.statement(it, at));
            }
            (Kind::Return | Kind::Jump, _) => {
                children.iter().for_each(|it| self.returned(it, at));
                self.exits += 1;
            }
            (Kind::Throw, _) => {
                // One that nothing leads up to checks nothing.
                let can_pass = !at.fences.is_empty()
                    || at.scope.last().is_some_and(|it| it.starts_with("function "));
                self.push(
                    tree,
                    at,
                    if can_pass { Sort::Check } else { Sort::Data },
                    "throw",
                    |_| Vec::new(),
                );
                self.exits += usize::from(at.fences.iter().any(|it| it.rule == Rule::Swallowed));
            }
            (Kind::Import, _) => {
                self.push(tree, at, Sort::Data, &tree.text, |_| Vec::new());
                for item in children {
                    let source = Tree { kind: Kind::Name, children: Vec::new(), ..item.clone() };
                    let shape = Printer::default().value(&source, "");
                    self.push(
                        tree,
                        &at.defining(item.bindings(), Reach::Variable),
                        Sort::Data,
                        &tree.text,
                        |_| vec![shape],
                    );
                }
            }
            (Kind::Declarator, _) => self.declarator(tree, at),
            (Kind::Function { .. } | Kind::Class, _) => {
                self.expression(tree, &at.defining(vec![&tree.text], Reach::Variable))
            }
            (Kind::Property, [value])
                if !value.text.is_empty() && (value.is_function() || value.kind == Kind::Class) =>
            {
                self.statement(value, at)
            }
            (Kind::Property, [.., value]) => {
                self.expression(value, &at.defining(vec![&tree.text], Reach::Anywhere))
            }
            (Kind::Property, []) => {}
            _ => self.expression(tree, at),
        }
    }

    fn branches(&mut self, test: &'a Tree, branches: &'a [Tree], at: &Unit) {
        let sort = if branches.iter().any(always_fails) { Sort::Check } else { Sort::Condition };
        let at_head =
            Unit { guards_check: branches.iter().any(|it| it.any(&is_check)), ..at.plain() };
        let text = self.push(test, &at_head, sort, "if", |it| vec![it.value(test, "")]);
        for (index, branch) in branches.iter().enumerate() {
            self.statement(branch, &at.fenced(Rule::Conditional, format!("{index} {text}")));
        }
    }

    fn returned(&mut self, value: &'a Tree, at: &Unit) {
        let at = Unit { is_awaited: true, ..at.defining(vec![&self.function], Reach::Anywhere) };
        self.expression(value, &at);
    }

    fn declarator(&mut self, tree: &'a Tree, at: &Unit) {
        let Some((target, value)) = tree.children.split_first() else { return };
        match (target.kind, value.first()) {
            // One unit for each name, so that another may join them.
            (Kind::Pattern, value) if value.is_none_or(|it| it.kind != Kind::Await) => {
                for item in &target.children {
                    self.push(
                        item,
                        &at.defining(item.bindings(), Reach::Variable),
                        Sort::Data,
                        "",
                        |it| {
                            let mut source =
                                value.map(|value| it.value(value, "")).unwrap_or_default();
                            source.mentions.iter_mut().for_each(|it| it.is_base = true);
                            let key = Tree {
                                kind: Kind::Member,
                                children: value.into_iter().cloned().collect(),
                                ..item.clone()
                            };
                            vec![source, it.value(item, ""), Printer::default().value(&key, "")]
                        },
                    );
                }
            }
            (_, Some(value)) => {
                self.expression(value, &at.defining(target.bindings(), Reach::Variable))
            }
            (_, None) => drop(self.push(
                tree,
                &at.defining(target.bindings(), Reach::Variable),
                Sort::Data,
                "",
                |_| Vec::new(),
            )),
        }
    }

    fn expression(&mut self, tree: &'a Tree, at: &Unit) {
        let children = &tree.children[..];
        let is_statement = at.defines.is_empty();
        match (tree.kind, children) {
            (Kind::Await, [inner]) => {
                self.expression(inner, &Unit { is_awaited: true, ..at.clone() })
            }
            (Kind::Operator, [inner]) if tree.text == "void" => self.expression(inner, &at.plain()),
            (Kind::Logical | Kind::Ternary, _) if is_statement => self.statement(tree, at),
            (Kind::Function { .. }, _) => {
                let name =
                    at.defines.first().filter(|it| !it.starts_with('ƒ')).map_or("", String::as_str);
                self.push(tree, at, Sort::Data, "function", |_| Vec::new());
                self.function(tree, at, format!("function {name}"), name);
            }
            (Kind::Class | Kind::Object, _) if !is_statement => {
                let (members, rest): (Vec<_>, Vec<_>) = children
                    .iter()
                    .partition(|it| it.kind == Kind::Property && !it.text.is_empty());
                self.push(tree, at, Sort::Data, "object", |it| {
                    rest.iter().map(|part| it.value(part, "")).collect()
                });
                let inside = Unit { owners: [&at.owners[..], &at.defines].concat(), ..at.plain() };
                for member in members {
                    let at = inside.defining(vec![&member.text], Reach::Anywhere);
                    self.push(member, &inside.plain(), Sort::Data, "", |_| Vec::new());
                    member
                        .children
                        .last()
                        .into_iter()
                        .for_each(|value| self.expression(value, &at));
                }
            }
            (Kind::Assignment, [target, value @ ..]) if !fails(tree) => {
                let (names, reach) = assigned(target);
                let at = Unit { owners: Vec::new(), ..at.defining(names, reach) };
                match value {
                    [value] if tree.text == "=" => {
                        self.push(target, &at, Sort::Data, "=", |it| vec![it.value(target, "")]);
                        self.expression(value, &at);
                    }
                    _ => drop(self.push(tree, &at, Sort::Data, "", |it| vec![it.value(tree, "")])),
                }
            }
            _ if fails(tree) => {
                drop(self.push(tree, at, Sort::Check, "exit", |it| vec![it.value(tree, "")]))
            }
            (Kind::Call, [function, ..]) if function.is_function() => {
                self.function(function, at, "a function that is called at once".into(), "")
            }
            (Kind::Call, _) if tree.as_call().is_some() => self.call(tree, at),
            _ => drop(self.push(tree, at, Sort::Data, "", |it| vec![it.value(tree, "")])),
        }
    }

    fn call(&mut self, tree: &'a Tree, at: &Unit) {
        let Some((receiver, method, arguments)) = tree.as_call() else { return };
        let callee = &tree.children[0];
        let all = |it: &mut Printer<'a>, trees: &'a [Tree]| {
            trees.iter().map(|tree| it.value(tree, method)).collect::<Vec<_>>()
        };
        let is_own = self.methods.contains(method)
            && receiver.is_none_or(|it| {
                it.kind != Kind::Call && !words::is_page(it) && self.is_page_object(it)
            });
        let (sort, target) = match (receiver, method) {
            (Some(promise), "catch" | "then" | "finally") => {
                let handler =
                    arguments.get(usize::from(method == "then")).filter(|_| method != "finally");
                let swallows = handler.is_some_and(|it| !always_fails(it));
                self.expression(
                    promise,
                    &if swallows { at.fenced(Rule::Swallowed, "catch") } else { at.clone() },
                );
                self.push(tree, at, Sort::Data, method, |it| {
                    it.declares = true;
                    all(it, arguments)
                });
                return;
            }
            (Some(owner), _)
                if owner.text == "Promise"
                    && arguments.first().is_some_and(|it| it.kind == Kind::Array) =>
            {
                let at = if method == "all" {
                    at.clone()
                } else {
                    at.fenced(Rule::Swallowed, format!("Promise.{method}"))
                };
                return arguments[0].children.iter().for_each(|it| self.expression(it, &at));
            }
            _ if words::is_assertion(tree.root()) && !matches!(method, "extend" | "configure") => {
                return self.check(tree, at);
            }
            _ if is_in_chain(tree)
                || (words::DECLARES.contains(&method)
                    && arguments.iter().any(Tree::is_function)) =>
            {
                let earlier = receiver.filter(|it| it.kind == Kind::Call);
                earlier.into_iter().for_each(|it| {
                    self.expression(it, &Unit { is_awaited: at.is_awaited, ..at.plain() })
                });
                self.push(
                    if earlier.is_some() { arguments.first().unwrap_or(tree) } else { tree },
                    at,
                    Sort::Declaration,
                    method,
                    |it| {
                        let callee = earlier.is_none().then(|| it.value(callee, ""));
                        it.declares = true;
                        callee.into_iter().chain(all(it, arguments)).collect()
                    },
                );
                return;
            }
            (Some(_), _) if words::SETS_TIMEOUT.contains(&method) && marks::of(tree).is_none() => {
                return drop(self.push(tree, at, Sort::Data, method, |it| {
                    arguments.iter().map(|tree| it.timeout(tree)).collect()
                }));
            }
            (Some(object), _)
                if words::MUTATES.contains(&method)
                    && !is_own
                    && !at.is_awaited
                    && at.defines.is_empty() =>
            {
                let (names, reach) = assigned(if object.text == "Object" {
                    arguments.first().unwrap_or(object)
                } else {
                    object
                });
                return drop(self.push(
                    tree,
                    &at.defining(names, reach),
                    Sort::Data,
                    method,
                    |it| vec![it.value(tree, "")],
                ));
            }
            _ if is_own => (Sort::Call, None),
            (Some(target), "goto") => (Sort::Visit, Some(target)),
            (Some(target), _) if words::operates(method) || words::APPROACHES.contains(&method) => {
                (Sort::Action, Some(target))
            }
            (Some(target), _) if method.starts_with("waitFor") => (Sort::Wait, Some(target)),
            _ => (Sort::Call, None),
        };
        let is_value = words::READS.contains(&method)
            || crate::script::is_locator_method(method)
            || !(at.is_awaited || at.defines.is_empty());
        let is_remark = tree.root() == "console"
            || matches!(method, "screenshot" | "attach" | "slow" | "require");
        if (is_value && sort == Sort::Call && !is_own) || is_remark {
            return drop(self.push(tree, at, Sort::Data, "", |it| vec![it.value(tree, "")]));
        }
        let takes_selector = sort == Sort::Action || method == "waitForSelector";
        let selector = target
            .filter(|_| takes_selector)
            .and_then(|it| words::selector_among(it, method, arguments));
        // What a fixture hands to `use` is what its name stands for.
        let at = if method == "use" && receiver.is_none() {
            at.defining(vec![&self.function], Reach::Anywhere)
        } else {
            at.clone()
        };
        self.push(tree, &Unit { is_lenient: selector.is_some(), ..at }, sort, method, |it| {
            let mut first = match target {
                Some(target) => it.target(target, selector),
                None => it.value(callee, ""),
            };
            first.marks.extend(target.and_then(|_| marks::of(callee)));
            first.mentions.extend(
                Printer::default()
                    .value(&Tree { children: Vec::new(), ..callee.clone() }, "")
                    .mentions
                    .into_iter()
                    .map(|it| super::shape::Mention { is_called: true, ..it }),
            );
            std::iter::once(first)
                .chain(all(it, &arguments[usize::from(selector.is_some())..]))
                .collect()
        });
    }

    /// A field such as `this.submit` holds a locator, where `cart` and `this` have methods of ours.
    fn is_page_object(&self, receiver: &Tree) -> bool {
        !self.methods.contains(&format!("⌖{}", receiver.text))
            && !matches!(receiver.text.as_str(), "keyboard" | "mouse")
    }

    fn check(&mut self, tree: &'a Tree, at: &Unit) {
        let (mut names, mut start) = (Vec::new(), &tree.children[0]);
        while let (Kind::Member, [object]) = (start.kind, &start.children[..]) {
            names.insert(0, start.text.as_str());
            start = object;
        }
        let expected = &tree.children[1..];
        let (subject, expected) = match start.as_call() {
            Some((owner, variant, arguments)) => {
                names.splice(..0, owner.map(|_| variant));
                (arguments, expected)
            }
            None => {
                // Node's `assert` takes the subject first, and a message last.
                let count = if matches!(names.last(), None | Some(&"ok")) { 1 } else { 2 };
                names.insert(0, start.root());
                expected[..expected.len().min(count)].split_at(expected.len().min(1))
            }
        };
        let matcher = names.last().copied().unwrap_or("");
        self.push(tree, at, Sort::Check, &names.join("."), |it| {
            let mut first = match subject.first() {
                Some(subject) if words::matches_locator(matcher) => it.target(subject, None),
                subject => subject.map(|subject| it.value(subject, matcher)).unwrap_or_default(),
            };
            first.marks.extend(marks::of(&tree.children[0]));
            let root = Tree {
                kind: Kind::Name,
                text: tree.root().to_owned(),
                offset: 0,
                children: Vec::new(),
            };
            first.mentions.extend(
                Printer::default()
                    .value(&root, "")
                    .mentions
                    .into_iter()
                    .map(|it| super::shape::Mention { is_called: true, ..it }),
            );
            let options = subject.get(1).filter(|it| it.kind == Kind::Object);
            std::iter::once(first)
                .chain(expected.iter().chain(options).map(|tree| it.value(tree, "")))
                .collect()
        });
    }

    fn function(&mut self, tree: &'a Tree, at: &Unit, scope: String, name: &str) {
        let mut inside = at.plain();
        inside.scope.push(scope);
        let outer = (
            std::mem::replace(&mut self.function, name.to_owned()),
            std::mem::take(&mut self.exits),
        );
        for part in &tree.children {
            match part.kind {
                Kind::Parameters => {
                    for (index, parameter) in part.children.iter().enumerate() {
                        let parameter_of = if name.starts_with('ƒ') { "" } else { name };
                        self.declarator(
                            parameter,
                            &Unit {
                                parameter: Some((parameter_of.to_owned(), index)),
                                ..inside.clone()
                            },
                        );
                    }
                }
                Kind::Block => self.statement(part, &inside),
                _ => self.returned(part, &inside),
            }
        }
        (self.function, self.exits) = outer;
    }

    /// Adds a unit, and then those of the functions in it. Returns the text of its parts.
    fn push(
        &mut self,
        tree: &Tree,
        at: &Unit,
        sort: Sort,
        method: &str,
        print: impl FnOnce(&mut Printer<'a>) -> Vec<Shape>,
    ) -> String {
        let mut printer = Printer::default();
        let mut parts = print(&mut printer);
        // Options that held only a timeout.
        parts
            .iter_mut()
            .filter(|it| it.text == "{}" && !it.timeouts.is_empty())
            .for_each(|it| it.text.clear());
        let own = marks::of(tree).filter(|mark| parts.iter().all(|it| !it.marks.contains(mark)));
        parts.extend(own.map(|mark| Shape { marks: vec![mark], ..Shape::default() }));
        let text = parts.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join(" ");
        let title = parts.iter().find_map(|it| it.literal.clone()).unwrap_or_default();
        let line = self.line_starts.partition_point(|&start| start <= tree.offset);
        self.units.push(Unit {
            line,
            sort,
            method: method.to_owned(),
            parts,
            exits_before: self.exits,
            ..at.clone()
        });
        for nested in printer.nested {
            let (scope, name) = match nested.is_named {
                true => (format!("function {}", nested.name), nested.name.to_owned()),
                false if sort == Sort::Declaration => {
                    (format!("test {title}"), callback_name(nested.function))
                }
                false => (format!("callback {}", nested.name), callback_name(nested.function)),
            };
            self.function(nested.function, at, scope, &name);
        }
        text
    }
}

/// The names whose value changes when `target` is assigned to.
fn assigned(target: &Tree) -> (Vec<&str>, Reach) {
    match (target.kind, target.children.first()) {
        (Kind::Member, Some(owner))
            if matches!(owner.text.as_str(), "this" | "module" | "exports") =>
        {
            (vec![&target.text], Reach::Anywhere)
        }
        (Kind::Member, _) => (vec![&target.text], Reach::Patched),
        (Kind::Index, Some(list)) => assigned(list),
        (Kind::Name, _) => (vec![&target.text], Reach::Assigned),
        _ => (target.children.iter().flat_map(|it| assigned(it).0).collect(), Reach::Assigned),
    }
}

/// Adds the names of the functions that `tree` defines, and with `⌖` in front those of its locators.
pub fn collect_names(tree: &Tree, names: &mut HashSet<String>) {
    let (name, value) = match (tree.kind, &tree.children[..]) {
        (Kind::Property, [.., value]) => (&tree.text, value),
        (Kind::Declarator | Kind::Assignment, [target, value]) => (&target.text, value),
        _ => (&tree.text, tree),
    };
    if value.is_function() {
        names.insert(name.clone());
    }
    if value.any(&|it| it.as_call().is_some_and(|call| crate::script::is_locator_method(call.1)))
        && !value.is_function()
        && value.kind != Kind::Object
    {
        names.insert(format!("⌖{name}"));
    }
    tree.children.iter().for_each(|it| collect_names(it, names));
}
