//! What a statement is, and what stands around it.

use std::iter::successors;

use super::{Statement, code};
use crate::{
    script::{Kind, Span, Tree},
    text::regex,
};

/// The call of a plain function whose name starts at `offset`.
fn call_at(tree: &Tree, offset: usize) -> Option<&Tree> {
    let is_it =
        tree.kind == Kind::Call && tree.offset == offset && tree.children[0].kind == Kind::Name;
    if is_it { Some(tree) } else { tree.children.iter().find_map(|it| call_at(it, offset)) }
}

impl Statement<'_> {
    /// The statement right before it.
    pub fn previous(&self) -> Option<Self> {
        let before = self.script.statements().filter(|it| it.end <= self.span.start);
        let span = before.max_by_key(|it| (it.end, it.len()))?;
        let previous = self.at_span(span);
        previous.next().is_some_and(|it| it.span == self.span).then_some(previous)
    }

    /// The statement that it is a part of.
    fn enclosing(&self) -> Option<Self> {
        let around = self
            .script
            .statements()
            .filter(|it| it.start < self.span.start && self.span.end <= it.end);
        around.min_by_key(|it| it.len()).map(|it| self.at_span(it))
    }

    /// Itself, and then each `test.step` around it. A stack does not show those.
    pub fn with_groups(self) -> Vec<Self> {
        let around = successors(self.enclosing(), Self::enclosing);
        let groups = around.filter(|it| regex!(r"^(await\s+)?test\.step\(").is_match(it.code()));
        [self].into_iter().chain(groups).collect()
    }

    /// Whether `other` comes after it and can use what is declared before it.
    pub fn is_earlier_in_block_of(&self, other: &Self) -> bool {
        let places = other.clone().with_groups();
        self.script.path == other.script.path
            && successors(self.next(), Self::next)
                .any(|next| places.iter().any(|it| it.span == next.span))
    }

    /// Whether a step can be awaited beside it.
    pub fn has_room_beside(&self) -> bool {
        code::has_room_beside(self.script, &self.span)
    }

    /// If it is nothing but a call, whose result is dropped, returns the name of what it calls.
    pub fn bare_call(&self) -> Option<String> {
        fn find(tree: &Tree, start: usize) -> Option<&Tree> {
            let holds_statements = matches!(tree.kind, Kind::Block | Kind::Case);
            tree.children.iter().find_map(|it| {
                if holds_statements && it.offset == start { Some(it) } else { find(it, start) }
            })
        }
        let tree = Tree::parse(&self.script.path, &self.script.text).ok()?;
        let call = find(&tree, self.span.start).filter(|it| it.kind == Kind::Call)?;
        Some(call.children.first()?.text.clone())
    }

    /// Whether the call that the stack has is within something that the statement awaits.
    pub fn awaits_its_call(&self) -> bool {
        self.script.text[self.span.start..self.offset].contains("await ")
    }

    /// For the call whose opening parenthesis is at `offset`: where it ends, and its arguments.
    pub fn arguments_of_call_at(&self, offset: usize) -> Option<(usize, Vec<Span>)> {
        let link = self.links().find(|it| it.span.start + it.method.len() == offset)?;
        let tree = Tree::parse(&self.script.path, &self.script.text).ok()?;
        let call = code::call_node(&tree, link, self.span.start)
            .or_else(|| call_at(&tree, link.span.start))?;
        // The tree leaves out the parentheses around an expression, so only later starts are taken from it.
        let later = call.children.iter().skip(2).map(|it| it.offset);
        let bounds: Vec<_> =
            [offset + 1].into_iter().chain(later).chain([link.span.end - 1]).collect();
        let trimmed = |bounds: &[usize]| {
            let code = regex!(r"(?s)^\s*(.*?)[\s,]*$")
                .captures(&self.script.text[bounds[0]..bounds[1]])?
                .get(1)?;
            Some(bounds[0] + code.start()..bounds[0] + code.end())
        };
        Some((link.span.end, bounds.windows(2).filter_map(trimmed).collect()))
    }
}
