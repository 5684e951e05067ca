//! An expression with its variables and helpers filled in.

use std::{
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
    ops::Deref,
    rc::Rc,
};

use crate::{
    script::{Kind, is_locator_method},
    text::{head, js_string},
};

/// Code that reads a term recurses, so a larger one keeps only its digest.
const MAX_DEPTH: usize = 200;
const MAX_SIZE: usize = 20_000;
const MAX_SHOWN_BYTES: usize = 120;

#[derive(Debug, Clone, Default)]
pub struct Place {
    pub path: Rc<str>,
    pub line: usize,
    /// Whether the edit touches this line.
    pub is_changed: bool,
}

#[derive(Debug, Clone)]
pub struct Term(Rc<Node>);

/// The kinds are those of a syntax tree, with these differences. A `Call` has its method as text,
/// and its receiver as first child. A `Binding` is a parameter whose value is unknown. An `Import`
/// is a package. An `Await` is the result of a step that acts or waits.
#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    pub text: String,
    pub children: Vec<Term>,
    /// Where the edit touches the term, or else where it is written.
    pub place: Place,
    /// This tells apart terms that are written alike, such as one read before and after a click.
    pub ordinal: usize,
    pub digest: u64,
    /// The term was too large to keep its children.
    pub is_abridged: bool,
    depth: usize,
    size: usize,
}

/// The smallest parts in which two terms differ, each as the old and the new one.
#[derive(Default)]
pub struct Differences {
    pub locators: Vec<[Term; 2]>,
    pub values: Vec<[Term; 2]>,
    /// These are `values` again, with each template as a whole in place of its pieces.
    pub whole_values: Vec<[Term; 2]>,
}

impl Term {
    pub fn new(kind: Kind, text: &str, children: Vec<Self>, place: &Place) -> Self {
        Self::numbered(kind, text, children, place, 0)
    }

    pub fn numbered(
        kind: Kind,
        text: &str,
        mut children: Vec<Self>,
        place: &Place,
        ordinal: usize,
    ) -> Self {
        let mut hasher = DefaultHasher::new();
        // A parameter is known by its position, so that it can be renamed.
        (kind, if kind == Kind::Binding { "" } else { text }, ordinal).hash(&mut hasher);
        children.iter().for_each(|it| it.digest.hash(&mut hasher));
        let mut places = children.iter().rev().map(|it| &it.place);
        let place = places.find(|it| it.is_changed).unwrap_or(place).clone();
        let mut depth = 1 + children.iter().map(|it| it.depth).max().unwrap_or(0);
        let mut size = 1 + children.iter().map(|it| it.size).sum::<usize>();
        let is_abridged = depth > MAX_DEPTH || size > MAX_SIZE;
        if is_abridged {
            (children, depth, size) = (Vec::new(), 1, 1);
        }
        let (text, digest) = (text.to_owned(), hasher.finish());
        Self(Rc::new(Node {
            kind,
            text,
            children,
            place,
            ordinal,
            digest,
            is_abridged,
            depth,
            size,
        }))
    }

    pub fn undefined() -> Self {
        Self::new(Kind::Name, "undefined", Vec::new(), &Place::default())
    }

    pub fn is(&self, kind: Kind, text: &str) -> bool {
        self.kind == kind && self.text == text
    }

    pub fn is_undefined(&self) -> bool {
        self.is(Kind::Name, "undefined")
    }

    pub fn is_function(&self) -> bool {
        matches!(self.kind, Kind::Function { .. })
    }

    /// Arrays have a `filter` and tests a `describe` too, but those take a function.
    pub fn is_locator(&self) -> bool {
        self.kind == Kind::Call
            && is_locator_method(&self.text)
            && !self.children.iter().any(Self::is_function)
    }

    pub fn as_text(&self) -> Option<&str> {
        (self.kind == Kind::Text).then_some(&self.text)
    }

    pub fn as_number(&self) -> Option<f64> {
        if self.kind == Kind::Literal { self.text.parse().ok() } else { None }
    }

    /// Returns the source and the flags of a regular expression.
    pub fn as_pattern(&self) -> Option<(&str, &str)> {
        if self.kind == Kind::Literal {
            self.text.strip_prefix('/')?.rsplit_once('/')
        } else {
            None
        }
    }

    /// For `a.b().c`, this yields that term, then `a.b()`, and then `a`.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |it| match it.kind {
            Kind::Member | Kind::Index | Kind::Call | Kind::New | Kind::Await | Kind::Loop => {
                it.children.first()
            }
            _ => None,
        })
    }

    /// Returns the outermost part that fits, which may be the term itself.
    pub fn find(&self, fits: &impl Fn(&Self) -> bool) -> Option<&Self> {
        if fits(self) { Some(self) } else { self.children.iter().find_map(|it| it.find(fits)) }
    }

    pub fn contains(&self, part: &Self) -> bool {
        self.find(&|it| it == part).is_some()
    }

    /// The term as code, shortened for a message.
    pub fn shown(&self) -> String {
        head(&self.to_string(), MAX_SHOWN_BYTES)
    }

    /// The term as a string, with `hole` giving the text for each part that is known only at run time.
    pub fn filled(&self, hole: impl Fn(&Self) -> String) -> String {
        match self.kind {
            Kind::Text => self.text.clone(),
            Kind::Template => {
                let part = |it: &Self| it.as_text().map_or_else(|| hole(it), str::to_owned);
                self.children.iter().map(part).collect()
            }
            _ => hole(self),
        }
    }
}

impl Differences {
    pub fn between(old: &Term, new: &Term) -> Self {
        let mut differences = Self::default();
        differences.add(old, new);
        differences
    }

    pub fn between_lists(old: &[Term], new: &[Term]) -> Self {
        let (mut differences, missing) = (Self::default(), Term::undefined());
        for index in 0..old.len().max(new.len()) {
            differences.add(old.get(index).unwrap_or(&missing), new.get(index).unwrap_or(&missing));
        }
        differences
    }

    fn add(&mut self, old: &Term, new: &Term) {
        if old == new {
            return;
        }
        let has_same_shape = old.is(new.kind, &new.text)
            && (old.ordinal, old.children.len()) == (new.ordinal, new.children.len());
        if old.is_locator() && new.is_locator() {
            self.locators.push([old.clone(), new.clone()]);
        } else if has_same_shape && !old.children.is_empty() {
            let earlier = self.whole_values.len();
            old.children.iter().zip(&new.children).for_each(|(old, new)| self.add(old, new));
            if old.kind == Kind::Template && self.whole_values.len() > earlier {
                self.whole_values.truncate(earlier);
                self.whole_values.push([old.clone(), new.clone()]);
            }
        } else {
            self.values.push([old.clone(), new.clone()]);
            self.whole_values.push([old.clone(), new.clone()]);
        }
    }
}

impl Deref for Term {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let list = |terms: &[Self], separator: &str| {
            terms.iter().map(Self::to_string).collect::<Vec<_>>().join(separator)
        };
        let text = &self.text;
        let is_implied = |it: &Self| it.is_undefined() || it.kind == Kind::Import;
        match (self.kind, &self.children[..]) {
            (Kind::Text, _) => write!(out, "{}", js_string(text, '\'')),
            (Kind::Template, _) => write!(out, "`{}`", self.filled(|it| format!("${{{it}}}"))),
            (Kind::Member, [of]) if is_implied(of) || of.text.is_empty() => write!(out, "{text}"),
            (Kind::Member, [of]) => write!(out, "{of}.{text}"),
            (Kind::Call | Kind::Await, [of, rest @ ..]) if is_implied(of) => {
                write!(out, "{text}({})", list(rest, ", "))
            }
            (Kind::Call | Kind::Await, [of, rest @ ..]) => {
                write!(out, "{of}.{text}({})", list(rest, ", "))
            }
            (Kind::Index, [of, key]) => write!(out, "{of}[{key}]"),
            (Kind::Property, [value]) => write!(out, "{text}: {value}"),
            (Kind::Object, fields) => write!(out, "{{ {} }}", list(fields, ", ")),
            (Kind::Array, items) => write!(out, "[{}]", list(items, ", ")),
            (Kind::Function { .. }, [result]) => write!(out, "() => {result}"),
            (Kind::Operator | Kind::Logical, [left, right]) => write!(out, "{left} {text} {right}"),
            (_, []) => write!(out, "{text}"),
            (_, children) => write!(out, "{text}({})", list(children, ", ")),
        }
    }
}
