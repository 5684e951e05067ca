//! An expression as the guard compares it: canonical text, from which the parts that a repair may
//! change are taken out. Those are locators and timeouts.

use super::{
    marks::{self, Mark},
    vocabulary,
};
use crate::{
    script::{Kind, Tree, is_locator_method},
    text::{js_string, regex},
};

const HOLE: &str = "⌖";

/// Where in an expression a name stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Within {
    #[default]
    Value,
    Locator,
    /// The text that a locator looks for.
    Sought,
    Timeout,
}

#[derive(Debug, Clone)]
pub struct Mention {
    pub name: String,
    pub is_property: bool,
    /// Only one property of it is taken.
    pub is_base: bool,
    pub is_called: bool,
    pub within: Within,
}

#[derive(Debug, Clone, Default)]
pub struct Shape {
    pub text: String,
    /// What its locators start from, and each of their links.
    pub holes: Vec<String>,
    /// The texts that they look for.
    pub sought: Vec<String>,
    pub timeouts: Vec<String>,
    /// The value, if it is one plain string.
    pub literal: Option<String>,
    pub mentions: Vec<Mention>,
    pub marks: Vec<Mark>,
    /// Whether it reads something from the page.
    pub reads: bool,
}

/// A function whose body is compared statement by statement, and so is not in the shape.
pub struct Nested<'a> {
    pub function: &'a Tree,
    /// Its property, or else the method that it is passed to.
    pub name: &'a str,
    pub is_named: bool,
}

#[derive(Default)]
pub struct Printer<'a> {
    shape: Shape,
    within: Within,
    pub nested: Vec<Nested<'a>>,
    /// Whether every function is kept out, as the body of a test is.
    pub declares: bool,
    /// The method whose arguments are being printed.
    callee: &'a str,
}

impl<'a> Printer<'a> {
    pub fn value(&mut self, tree: &'a Tree, callee: &'a str) -> Shape {
        self.callee = callee;
        let text = self.print(tree);
        let literal = (tree.kind == Kind::Text).then(|| tree.text.clone());
        Shape { text, literal, ..std::mem::take(&mut self.shape) }
    }

    /// For an expression that is known to be a locator or a page, perhaps with a selector for it.
    pub fn target(&mut self, receiver: &'a Tree, selector: Option<&'a Tree>) -> Shape {
        let text = self.hole(receiver, selector);
        Shape { text, ..std::mem::take(&mut self.shape) }
    }

    pub fn timeout(&mut self, tree: &'a Tree) -> Shape {
        self.take_timeout(tree);
        std::mem::take(&mut self.shape)
    }

    fn as_within<T>(&mut self, within: Within, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.within, within);
        let result = work(self);
        self.within = outer;
        result
    }

    fn take_timeout(&mut self, tree: &'a Tree) {
        let value = self.as_within(Within::Timeout, |it| it.print(tree));
        self.shape.timeouts.push(value);
    }

    fn mention(&mut self, tree: &Tree, is_base: bool, is_called: bool) {
        let (name, is_property, within) =
            (tree.text.clone(), tree.kind == Kind::Member, self.within);
        self.shape.mentions.push(Mention { name, is_property, is_base, is_called, within });
    }

    fn list(&mut self, trees: &'a [Tree]) -> String {
        let mut items: Vec<_> =
            trees.iter().map(|it| self.print(it)).filter(|it| !it.is_empty()).collect();
        // Options that held only a timeout.
        items.pop_if(|last| last == "{}" && trees.last().is_some_and(|it| !it.children.is_empty()));
        items.join(",")
    }

    fn path(&mut self, tree: &'a Tree, is_base: bool, is_called: bool) -> String {
        if !matches!(tree.kind, Kind::Name | Kind::Member) {
            return self.print(tree);
        }
        self.shape.marks.extend(marks::of(tree));
        self.mention(tree, is_base, is_called);
        match tree.children.first() {
            // A method sees the whole of its object.
            Some(object) => format!("{}.{}", self.path(object, !is_called, false), tree.text),
            None => tree.text.clone(),
        }
    }

    fn print(&mut self, tree: &'a Tree) -> String {
        if matches!(tree.kind, Kind::Name | Kind::Member) {
            return self.path(tree, false, false);
        }
        if self.within == Within::Value
            && tree.as_call().is_some_and(|(_, method, arguments)| is_link(method, arguments))
        {
            return self.hole(tree, None);
        }
        self.shape.marks.extend(marks::of(tree));
        let children = &tree.children;
        match tree.kind {
            Kind::Text => js_string(&tree.text, '\''),
            Kind::Literal | Kind::Binding => tree.text.clone(),
            Kind::Template => format!("`{}`({})", tree.text, self.list(children)),
            Kind::Await => format!("await {}", self.list(children)),
            Kind::Array => format!(
                "[{}]",
                children.iter().map(|it| self.print(it)).collect::<Vec<_>>().join(",")
            ),
            Kind::Object => format!("{{{}}}", self.list(children)),
            Kind::Property => self.property(tree),
            Kind::Call => self.call(tree),
            Kind::Function { is_async } if self.declares || has_steps(tree, is_async) => {
                self.nested.push(Nested { function: tree, name: self.callee, is_named: false });
                self.mention(
                    &Tree {
                        text: callback_name(tree),
                        children: Vec::new(),
                        kind: Kind::Name,
                        offset: 0,
                    },
                    false,
                    false,
                );
                "ƒ".to_owned()
            }
            Kind::Function { .. } => {
                self.shape.marks.extend(marks::in_callback(tree, self.callee));
                format!("ƒ({})", self.list(children))
            }
            Kind::Operator | Kind::Logical | Kind::Assignment => {
                format!("{}({})", tree.text, self.list(children))
            }
            kind => format!("{kind:?}{}({})", tree.text, self.list(children)),
        }
    }

    fn property(&mut self, tree: &'a Tree) -> String {
        let value = match &tree.children[..] {
            [value] if regex!("(?i)timeout(ms)?$").is_match(&tree.text) => {
                self.take_timeout(value);
                return String::new();
            }
            [function] if function.is_function() && !self.callee.contains("val") => {
                self.nested.push(Nested { function, name: &tree.text, is_named: true });
                "ƒ".to_owned()
            }
            [value]
                if self.within == Within::Locator
                    && matches!(tree.text.as_str(), "name" | "hasText" | "hasNotText") =>
            {
                self.sought(value)
            }
            children => self.list(children),
        };
        if self.within == Within::Locator
            && ["exact", "checked", "pressed", "selected", "expanded", "disabled"]
                .contains(&tree.text.as_str())
        {
            self.shape.sought.push(format!("{}:{value}", tree.text));
        }
        format!("{}:{value}", tree.text)
    }

    fn sought(&mut self, tree: &'a Tree) -> String {
        let text = self.as_within(Within::Sought, |it| it.print(tree));
        self.shape.sought.push(if tree.kind == Kind::Text {
            tree.text.clone()
        } else {
            text.clone()
        });
        text
    }

    fn call(&mut self, tree: &'a Tree) -> String {
        let Some((callee, mut arguments)) = tree.children.split_first() else {
            return String::new();
        };
        let is_read = vocabulary::READS.contains(&callee.text.as_str());
        let takes_hole = is_read
            || callee.text.starts_with("querySelector")
            || vocabulary::operates(&callee.text);
        let name = match callee.children.first() {
            Some(receiver)
                if takes_hole && callee.kind == Kind::Member && self.within == Within::Value =>
            {
                self.shape.marks.extend(marks::of(callee));
                self.shape.reads |= is_read;
                self.mention(callee, false, true);
                let selector = vocabulary::selector_among(receiver, &callee.text, arguments);
                arguments = &arguments[usize::from(selector.is_some())..];
                format!(
                    "{}.{}",
                    self.hole(receiver, selector),
                    callee.text.replace("innerText", "textContent")
                )
            }
            _ => self.path(callee, false, true),
        };
        let outer = std::mem::replace(&mut self.callee, &callee.text);
        let arguments = self.list(arguments);
        self.callee = outer;
        format!("{name}({arguments})")
    }

    /// `page.click(selector)` gives the same hole as `page.locator(selector).click()`.
    fn hole(&mut self, tree: &'a Tree, selector: Option<&'a Tree>) -> String {
        self.as_within(Within::Locator, |it| {
            it.links(tree);
            if let Some(selector) = selector {
                it.link("locator", std::slice::from_ref(selector));
            }
        });
        HOLE.to_owned()
    }

    fn links(&mut self, tree: &'a Tree) {
        match tree.as_call() {
            Some((Some(receiver), method, arguments)) if is_link(method, arguments) => {
                self.links(receiver);
                self.shape.marks.extend(marks::of(tree));
                self.link(method, arguments);
            }
            _ => {
                let root = self.print(tree);
                self.shape.holes.push(root);
            }
        }
    }

    fn link(&mut self, method: &str, arguments: &'a [Tree]) {
        let takes_text =
            method.starts_with("getBy") && !matches!(method, "getByRole" | "getByTestId");
        let mut printed = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            printed.push(if takes_text && index == 0 {
                self.sought(argument)
            } else {
                self.print(argument)
            });
            if !method.starts_with("getBy") && matches!(argument.kind, Kind::Text | Kind::Template)
            {
                self.shape.sought.extend(sought_by_selector(&argument.text));
                self.shape.marks.extend(marks::in_selector(&argument.text));
            }
        }
        self.shape.holes.push(format!("{method}({})", printed.join(",")));
    }
}

/// What the value of an anonymous function goes by.
pub fn callback_name(function: &Tree) -> String {
    format!("ƒ{}", function.offset)
}

fn is_link(method: &str, arguments: &[Tree]) -> bool {
    let is_for_arrays =
        arguments.first().is_some_and(|it| it.kind != Kind::Object) && method == "filter";
    (is_locator_method(method) || method == "owner") && !is_for_arrays && method != "describe"
}

/// A function that only computes, or that runs in the page, stays in the shape.
fn has_steps(function: &Tree, is_async: bool) -> bool {
    let is_step = |it: &Tree| {
        it.kind == Kind::Throw || (it.kind == Kind::Call && vocabulary::is_assertion(it.root()))
    };
    is_async || function.any(&is_step)
}

/// The texts in a selector string.
pub fn sought_by_selector(selector: &str) -> Vec<String> {
    let found = regex!(
        r#"(?x) (?:^|>>)\s*text\s*=\s*([^>]+) | ^\s*(["'].*["'])\s*$
        | (?:text(?:-is|-matches)?\(|(?:text\(\)|space\(\.?\)|\(\.)\s*[=,]|\[(?:aria-label|title|alt|value)[*^$~]?=|^role=\w+\[name=)\s*("[^"]*"|'[^']*'|[^\])]+)"#
    );
    let texts = found.captures_iter(selector).filter_map(|it| it.iter().skip(1).flatten().next());
    texts.map(|it| it.as_str().trim().trim_matches(['"', '\'']).to_owned()).collect()
}
