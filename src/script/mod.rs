//! What a script's source says, as plain data. This is the only module that uses oxc.

mod flow;
mod importers;
mod imports;
mod loaded;
mod locator;
mod origins;
mod parse;
mod resolve;
mod secrets;
mod strings;
mod tree;

use std::{collections::HashMap, ops::Range, sync::OnceLock};

pub use importers::Importers;
pub use imports::{MAX_FILES, Sources, decode, read_source};
pub use locator::{
    is_locator_method, link_steps, parse_printed_locator, starts_with_selector, takes_selector,
};
pub use resolve::{Resolver, is_json, is_script};
pub use strings::Written;
pub use tree::{Kind, Tree};

/// Stands in a string for what is put in at run time. It is a private-use character.
pub const WILD: char = '\u{e000}';

pub type Span = Range<usize>;

#[derive(Debug, Default)]
pub struct Script {
    /// Relative to the repository's root.
    pub path: String,
    pub text: String,
    /// As written: `./pages/login`, `playwright`.
    pub imports: Vec<String>,
    /// For each import that means a file of the repository, its path. `Sources` fills this in.
    imported_files: HashMap<String, String>,
    pub calls: Vec<Call>,
    pub definitions: Vec<Definition>,
    pub mentions: Vec<Name>,
    /// Statements, and the bodies of arrow functions.
    statements: Vec<Span>,
    flow: OnceLock<flow::Flow>,
}

/// A call, with the locator-building calls that lead up to it. The call itself is the last link.
#[derive(Debug)]
pub struct Call(pub Vec<Link>);

#[derive(Debug, Clone)]
pub struct Link {
    pub method: String,
    /// From the method's name to the closing parenthesis.
    pub span: Span,
    pub arguments: Vec<Value>,
}

#[derive(Debug, Clone)]
pub enum Value {
    Text(Literal),
    Pattern {
        source: String,
        flags: String,
    },
    Number(f64),
    Flag(bool),
    Object(Vec<(String, Value)>),
    Name(Name),
    Chain(Vec<Link>),
    /// Known only at run time.
    Unknown,
}

#[derive(Debug, Clone)]
pub struct Literal {
    pub value: String,
    /// With its quotes.
    pub span: Span,
    /// The code of what a template or a concatenation puts in, for each `WILD` in the value.
    pub holes: Vec<String>,
}

/// A use of a variable, or of a property such as `this.submit` or `row[0]`.
#[derive(Debug, Clone)]
pub struct Name {
    pub text: String,
    pub is_property: bool,
    pub offset: usize,
    /// The whole expression, such as `this.submit`.
    pub span: Span,
}

/// Code that is given a name: a variable, a function, a property or a method.
#[derive(Debug)]
pub struct Definition {
    pub name: String,
    pub is_property: bool,
    pub span: Span,
    /// The block that a local variable lives in. `None` for what other files can reach.
    pub block: Option<Span>,
    pub literal: Option<Literal>,
    /// The string after `??` or `||`.
    pub fallback: Option<Literal>,
    /// Of a function.
    pub parameters: Vec<String>,
}

impl Link {
    pub fn option(&self, name: &str) -> Option<&Value> {
        let options = self
            .arguments
            .iter()
            .filter_map(|it| if let Value::Object(options) = it { Some(options) } else { None });
        options.flatten().find(|it| it.0 == name).map(|it| &it.1)
    }

    /// For a call that declares a test or a group of tests. It is empty when it is no plain string.
    pub fn title(&self) -> Option<&str> {
        let declares = ["test", "it", "setup", "teardown", "describe", "serial", "parallel"];
        let [first, _, ..] = &self.arguments[..] else { return None };
        let title = if let Value::Text(title) = first { title.value.as_str() } else { "" };
        declares.contains(&self.method.as_str()).then_some(title)
    }
}

impl Call {
    pub fn last(&self) -> &Link {
        &self.0[self.0.len() - 1]
    }
}

impl Script {
    /// Counted from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        1 + self.text.as_bytes()[..offset].iter().filter(|&&byte| byte == b'\n').count()
    }

    /// The offset of a place in a stack trace. Both numbers count from 1.
    pub fn offset_of(&self, line: usize, column: usize) -> Option<usize> {
        let mut lines = self.text.split_inclusive('\n');
        let start: usize = lines.by_ref().take(line.checked_sub(1)?).map(str::len).sum();
        let mut units = 0;
        let (within, _) = lines.next()?.char_indices().find(|(_, char)| {
            units += char.len_utf16();
            units >= column
        })?;
        Some(start + within)
    }

    pub fn statements(&self) -> impl Iterator<Item = &Span> {
        self.statements.iter()
    }

    /// The innermost statement around `offset`.
    pub fn statement_at(&self, offset: usize) -> Option<&Span> {
        self.statements.iter().filter(|span| span.contains(&offset)).min_by_key(|span| span.len())
    }

    pub fn mentions_stepwright(&self) -> bool {
        self.text.to_lowercase().contains("stepwright")
    }

    /// Whether it launches a browser, or connects to one.
    pub fn launches(&self) -> bool {
        let starts = |method: &str| method.starts_with("launch") || method.starts_with("connect");
        self.calls.iter().any(|it| starts(&it.last().method))
    }

    pub fn declares_tests(&self) -> bool {
        self.calls.iter().any(|it| it.last().title().is_some())
    }

    /// Whether it drives a browser with no test runner around it.
    pub fn launches_alone(&self) -> bool {
        self.launches() && !self.declares_tests()
    }

    /// The names and test titles around `offset`, outermost first. They tell one place in a file
    /// from another, and unlike a line they survive edits elsewhere.
    pub fn names_around(&self, offset: usize) -> Vec<&str> {
        let titles =
            self.calls.iter().map(Call::last).filter_map(|it| Some((&it.span, it.title()?)));
        let names = self.definitions.iter().map(|it| (&it.span, it.name.as_str()));
        let mut around: Vec<_> = titles.chain(names).filter(|it| it.0.contains(&offset)).collect();
        around.sort_by_key(|(span, _)| span.start);
        around.into_iter().map(|(_, name)| name).collect()
    }

    pub fn imports_package(&self, fits: impl Fn(&str) -> bool) -> bool {
        self.imports.iter().any(|name| !name.starts_with('.') && fits(name))
    }
}
