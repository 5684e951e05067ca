//! Finds the strings in the source that a call is made with.

pub use crate::repair::locator::Edit;
use crate::{
    evidence::{Evidence, Frame},
    repair::locator::{MAX_HOPS, statements},
    script::{Link, Script, Sources, Span, Written},
    text::collapse,
};

#[derive(Clone)]
pub struct Found<'a> {
    pub script: &'a Script,
    pub written: Written,
}

impl<'a> Found<'a> {
    pub fn value(&self) -> &str {
        &self.written.literal.value
    }

    fn start(&self) -> usize {
        self.written.literal.span.start
    }

    /// The innermost call that it is given to.
    pub fn link(&self) -> Option<&'a Link> {
        let links = self.script.calls.iter().map(|it| it.last());
        links.filter(|it| it.span.contains(&self.start())).min_by_key(|it| it.span.len())
    }

    fn edit(&self, value: &str) -> Option<Edit<'a>> {
        let (span, text) =
            (self.written.literal.span.clone(), self.script.code_for(&self.written, value)?);
        Some(Edit { script: self.script, span, text })
    }

    /// Whether `other` is this very string in this very call, written again in the same function.
    fn is_repeated_by(&self, other: &Self) -> bool {
        let code = |it: &Self| it.link().map(|link| collapse(&it.script.text[link.span.clone()]));
        let [own, theirs] = [self, other].map(|it| it.script.statement_at(it.start()));
        self.script.path == other.script.path
            && self.value() == other.value()
            && (own == theirs
                || (code(self).is_some()
                    && code(self) == code(other)
                    && self.script.names_around(self.start())
                        == other.script.names_around(other.start())))
    }
}

pub struct Strings<'a> {
    evidence: &'a Evidence,
    sources: &'a Sources,
    all: Vec<Found<'a>>,
}

impl<'a> Strings<'a> {
    pub fn new(evidence: &'a Evidence, sources: &'a Sources) -> Self {
        let of_script = |script: &'a Script| {
            script.strings().into_iter().map(move |written| Found { script, written })
        };
        Self { evidence, sources, all: sources.scripts.iter().flat_map(of_script).collect() }
    }

    /// Edits the strings that are nearest to the call at `stack`, of those for which `follow` has a
    /// new value. Each comes with what else `follow` has returned for it.
    pub fn edit<T>(
        &self,
        stack: &[Frame],
        follow: impl Fn(&Found<'a>) -> Option<(String, T)>,
    ) -> (Vec<Edit<'a>>, Vec<T>) {
        let followed = |level: Vec<&Found<'a>>| -> Vec<_> {
            level.into_iter().filter_map(|it| Some((it.clone(), follow(it)?))).collect()
        };
        let near = self.levels(stack).into_iter().map(&followed).find(|it| !it.is_empty());
        let anywhere = || Some(followed(self.all.iter().collect())).filter(|it| it.len() == 1);
        let (mut edits, mut results) = (Vec::new(), Vec::new());
        for (found, (value, result)) in near.or_else(anywhere).unwrap_or_default() {
            let Some(edit) = found.edit(&value) else { continue };
            edits.push(edit);
            let repeats =
                self.all.iter().filter(|it| found.is_repeated_by(it) && !self.has_worked(it));
            edits.extend(repeats.filter_map(|it| it.edit(&value)));
            results.push(result);
        }
        (edits, results)
    }

    /// The same, for a `follow` that only needs each string's value.
    pub fn replace(
        &self,
        stack: &[Frame],
        follow: impl Fn(&str) -> Option<String>,
    ) -> Vec<Edit<'a>> {
        self.edit(stack, |it| Some((follow(it.value())?, ()))).0
    }

    /// Edits the strings that are given to one of `methods`, in the same function or test as `edit`.
    pub fn edit_beside(
        &self,
        edit: &Edit,
        methods: &[&str],
        follow: impl Fn(&str) -> Option<String>,
    ) -> Vec<Edit<'a>> {
        let is_beside = |it: &&Found| {
            it.script.path == edit.script.path
                && it.script.names_around(it.start()) == edit.script.names_around(edit.span.start)
                && it.link().is_some_and(|it| methods.contains(&it.method.as_str()))
        };
        self.all.iter().filter(is_beside).filter_map(|it| it.edit(&follow(it.value())?)).collect()
    }

    /// For each statement on the way to the call, its own strings, then those of the names that it
    /// uses, and so on.
    fn levels(&self, stack: &[Frame]) -> Vec<Vec<&Found<'a>>> {
        let mut levels = Vec::new();
        for (script, statement) in statements(self.sources, stack) {
            let mut places: Vec<(&Script, &Span)> = vec![(script, statement)];
            for hop in 0..=MAX_HOPS {
                // The statement of a test or a step holds many others.
                let has = |home: &Script, offset: usize| {
                    places.iter().any(|(it, span)| it.path == home.path && span.contains(&offset))
                        && (hop > 0 || home.statement_at(offset) == Some(statement))
                };
                levels.push(self.all.iter().filter(|it| has(it.script, it.start())).collect());
                let names = self.sources.scripts.iter().flat_map(|home| {
                    home.mentions.iter().filter(|it| has(home, it.offset)).map(move |it| (home, it))
                });
                let names: Vec<_> = names.collect();
                let definitions =
                    names.into_iter().flat_map(|(home, it)| self.sources.definitions_of(home, it));
                places = definitions.map(|(home, it)| (home, &it.span)).collect();
            }
        }
        levels
    }

    /// Whether a call with this string has found its element earlier in the run.
    fn has_worked(&self, found: &Found) -> bool {
        let own = found.script.statement_at(found.start());
        let calls = self.evidence.earlier_calls().filter(|it| it.proves_element());
        calls
            .flat_map(|call| statements(self.sources, &call.stack).into_iter().take(1))
            .any(|(script, statement)| script.path == found.script.path && own == Some(statement))
    }
}
