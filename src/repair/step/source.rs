//! Writes steps into the source, in the manner of the statement that they stand beside.

use std::collections::BTreeSet;

use super::{
    FlowChange, StepFix,
    code::{call_node, has_room_beside, is_page, with_expression},
    scene::Case,
};
use crate::{
    change::{self, Change},
    evidence::{Call, Frame},
    page::{Locator, Step, TextMatch},
    repair::locator::{Edit, edited_files, words_of},
    script::{Link, Name, Script, Sources, Span, Tree, Value, is_locator_method, takes_selector},
    text::{js_string, regex},
    verify::NewStep,
};

/// A statement through which a call was made.
#[derive(Clone)]
pub struct Statement<'a> {
    pub script: &'a Script,
    pub span: Span,
    /// Where the stack has the call.
    pub(super) offset: usize,
    /// Whether it is in a helper, which other steps may call too.
    pub is_in_helper: bool,
    /// The words that its function was handed for this call, such as the name of a record. Each comes
    /// with its parameter, if that is clear.
    arguments: Vec<(String, Option<&'a str>)>,
}

/// A call such as `row.getByRole('button').click()` or `page.fill('#name', name)`, taken apart.
pub struct WrittenCall {
    pub span: Span,
    /// An expression for its locator.
    pub locator: String,
    /// The code of its arguments, without a selector.
    pub arguments: String,
}

impl<'a> Statement<'a> {
    /// The innermost one that is about this very step. A helper that is handed its locator serves
    /// other steps too, so there the statement that calls the helper is taken.
    pub fn of(case: &'a Case, call: &Call) -> Option<Self> {
        Self::from_inside(case, call).next()
    }

    /// The one beside which a step is added. A helper that does nothing but use the control that it
    /// is told serves other steps too.
    pub fn for_new_step(case: &'a Case, call: &Call) -> Option<Self> {
        let locator = call.locator();
        let words = locator.and_then(|it| Some(plain_words(it.0.last()?)?.to_owned()));
        let is_told = |statement: &Self| {
            let mut names = statement.names();
            statement.is_in_helper
                && statement.is_alone()
                && words.as_ref().is_some_and(|it| !statement.code().contains(it))
                && names.any(|it| !is_page(&it.text) && statement.script.is_parameter_or_item(it))
        };
        let own = Self::from_inside(case, call).find(|it| !is_told(it) && it.page().is_some());
        own.or_else(|| Self::of(case, call))
    }

    /// The one to remove. Where `call` is all that a helper does, that is the helper's call.
    pub fn for_removal(case: &'a Case, call: &Call) -> Option<Self> {
        Self::from_inside(case, call).find(|it| !it.is_in_helper || !it.is_alone())
    }

    /// The statements of the stack, from the innermost, without those that serve other steps too.
    fn from_inside(case: &'a Case, call: &Call) -> impl Iterator<Item = Self> {
        let own_frames = call.stack.iter().filter(|it| case.sources.by_frame(&it.file).is_some());
        let frames: Vec<_> = own_frames.collect();
        let statements = (0..frames.len()).filter_map(move |index| {
            let own =
                Self::at(case, frames[index]).filter(|it| has_room_beside(it.script, &it.span))?;
            let callers: Vec<_> =
                frames[index + 1..].iter().filter_map(|it| Self::at(case, it)).collect();
            let is_in_helper = index + 1 < frames.len();
            Some(Self { is_in_helper, arguments: own.arguments_for(call, &callers), ..own })
        });
        let serves_others = move |statement: &Self| {
            let is_other_step =
                |other: &&Call| other.selector.is_some() && other.selector != call.selector;
            let mut others = case.failure.earlier_calls().filter(is_other_step);
            statement.is_in_helper
                && (statement.acts_on_parameter()
                    || others.any(|it| it.stack.first().is_some_and(|it| statement.has(it))))
        };
        statements.filter(move |it| !serves_others(it))
    }

    fn at(case: &'a Case, frame: &Frame) -> Option<Self> {
        Self::anywhere(&case.sources, frame)
            .filter(|it| regex!(r"^(await|return|const|let)\b").is_match(it.code()))
    }

    /// The statement at `frame`, of whatever kind.
    pub fn anywhere(sources: &'a Sources, frame: &Frame) -> Option<Self> {
        let script = sources.by_frame(&frame.file)?;
        let offset = script.offset_of(frame.line, frame.column)?;
        let span = script.statement_at(offset)?.clone();
        Some(Self { script, span, offset, is_in_helper: false, arguments: Vec::new() })
    }

    /// Another statement of the same file.
    pub(super) fn at_span(&self, span: &Span) -> Self {
        Self { span: span.clone(), offset: span.start, arguments: self.arguments.clone(), ..*self }
    }

    /// The words of the locator of `call` that come from `callers`, or through a parameter or a loop's item.
    fn arguments_for(&self, call: &Call, callers: &[Self]) -> Vec<(String, Option<&'a str>)> {
        let locator = call.locator();
        let mut words: Vec<_> =
            locator.iter().flat_map(|it| &it.0).filter_map(plain_words).collect();
        let (text, around) = (&self.script.text, self.script.names_around(self.span.start));
        let is_value = |it: &&Name| {
            self.script.is_parameter_or_item(it)
                && !is_page(&it.text)
                && !text[it.span.end..].starts_with('.')
                && self.script.names_around(it.offset) == around
        };
        let has_own_value = self.names().any(|it| is_value(&it));
        let is_passed = |words: &str| callers.iter().any(|it| it.code().contains(words));
        words.retain(|it| !self.code().contains(it) && (has_own_value || is_passed(it)));
        let values: BTreeSet<_> =
            self.script.mentions.iter().filter(is_value).map(|it| it.text.as_str()).collect();
        let only = values.first().copied().filter(|_| values.len() == 1 && words.len() == 1);
        words.into_iter().filter(|_| !values.is_empty()).map(|it| (it.to_owned(), only)).collect()
    }

    /// The statement right after it.
    pub fn next(&self) -> Option<Self> {
        let gap = regex!(r"^(\s|//.*)*").find(&self.script.text[self.span.end..])?;
        let offset = self.span.end + gap.len();
        self.script.statement_at(offset).filter(|it| it.start == offset).map(|it| self.at_span(it))
    }

    /// Whether its block has nothing else.
    fn is_alone(&self) -> bool {
        self.script.text[..self.span.start].trim_end().ends_with('{') && self.next().is_none()
    }

    fn names(&self) -> impl Iterator<Item = &'a Name> {
        self.script.mentions.iter().filter(|it| self.span.contains(&it.offset))
    }

    pub fn has(&self, frame: &Frame) -> bool {
        let offset = self.script.offset_of(frame.line, frame.column);
        frame.file.replace('\\', "/").ends_with(&self.script.path)
            && offset.is_some_and(|it| self.span.contains(&it))
    }

    /// Whether it builds no locator itself, and uses a parameter of its function as one.
    fn acts_on_parameter(&self) -> bool {
        let builds_locator = self.links().any(|it| is_locator_method(&it.method));
        let mut names = self.names();
        !builds_locator
            && names.any(|name| {
                let rest = &self.script.text[name.span.end..];
                let is_subject = rest.starts_with('.')
                    || self.script.text[..name.span.start].ends_with("expect(");
                is_subject && !is_page(&name.text) && self.script.is_parameter_or_item(name)
            })
    }

    pub fn code(&self) -> &'a str {
        &self.script.text[self.span.clone()]
    }

    pub(super) fn links(&self) -> impl Iterator<Item = &'a Link> {
        self.script.calls.iter().map(|it| it.last()).filter(|it| self.span.contains(&it.span.start))
    }

    fn indent(&self) -> &'a str {
        let before = &self.script.text[..self.span.start];
        &before[before.rfind('\n').map_or(0, |it| it + 1)..]
    }

    /// What stands between it and a statement beside it.
    fn line_break(&self) -> String {
        if !self.indent().trim().is_empty() {
            return if self.code().ends_with(';') { " " } else { "; " }.to_owned();
        }
        format!(
            "{}{}",
            if self.script.text.contains("\r\n") { "\r\n" } else { "\n" },
            self.indent()
        )
    }

    fn quote(&self) -> char {
        let text = &self.script.text;
        if text.matches('"').count() > text.matches('\'').count() { '"' } else { '\'' }
    }

    pub fn string(&self, text: &str) -> String {
        js_string(text, self.quote())
    }

    /// The expression for the page, as the nearest code in the same function or class has it.
    pub fn page(&self) -> Option<String> {
        let around = self.script.names_around(self.span.start);
        // It may be a property of something, as `ctx.page` is.
        let text = |it: &&Name| {
            let before = &self.script.text[..it.span.start];
            let start =
                before.trim_end_matches(|it: char| it.is_alphanumeric() || "_$.".contains(it));
            self.script.text[start.len()..it.span.end].to_owned()
        };
        let is_in_reach = |name: &&Name| {
            let code = text(name);
            let theirs = self.script.names_around(name.offset);
            let shared = around.iter().zip(&theirs).take_while(|(own, other)| own == other).count();
            let is_member = code.starts_with("this.") && self.code().contains("this.");
            // A page object such as `cartPage` has a `goto` of its own.
            let uses = match code.ends_with("Page") {
                true => regex!(r"^\s*\.\s*(getBy\w+|locator)\("),
                false => regex!(r"^\s*\.\s*(getBy\w+|locator|goto|click|fill)\("),
            };
            let is_receiver = uses.is_match(&self.script.text[name.span.end..]);
            let is_argument =
                code == "page" && self.script.text[name.span.end..].starts_with([')', ',']);
            is_page(&code) && (is_receiver || is_argument) && (is_member || shared == around.len())
        };
        let nearest = self
            .script
            .mentions
            .iter()
            .filter(is_in_reach)
            .min_by_key(|it| it.offset.abs_diff(self.offset));
        let own_locator = || self.locator_variable().map(|it| format!("{it}.page()"));
        nearest.as_ref().map(text).or_else(own_locator)
    }

    /// The name of the locator that it uses, as in `await this.save.click()`.
    fn locator_variable(&self) -> Option<&'a str> {
        let found =
            regex!(r"^\w+ +(?:expect\(([\w.#]+)\)|([\w.#]+)\.(?:click|fill|check|selectOption)\()")
                .captures(self.code())?;
        found.get(1).or(found.get(2)).map(|it| it.as_str())
    }

    /// The calls that make `locator`, each with a dot before it. What was handed to a helper stays a
    /// parameter in them, since its other callers hand it something else.
    pub fn calls(&self, locator: &Locator) -> Option<String> {
        let call = |step: &Step| {
            let (code, words) =
                (format!(".{}", step.as_call(self.quote())), plain_words(step).unwrap_or(""));
            let Some((value, parameter)) = self.arguments.iter().find(|it| words.contains(&it.0))
            else {
                return Some(code);
            };
            let parameter = (*parameter).filter(|_| !words.contains(['`', '$', '\\']))?;
            let expression = match words == value {
                true => parameter.to_owned(),
                false => format!("`{}`", words.replace(value, &format!("${{{parameter}}}"))),
            };
            Some(with_expression(&code, &self.string(words), &expression))
        };
        locator.0.iter().map(call).collect()
    }

    pub fn locator(&self, locator: &Locator) -> Option<String> {
        Some(self.page()? + &self.calls(locator)?)
    }

    /// The code before the last call that builds its locator, such as `this.row(name)`.
    pub fn container(&self) -> Option<String> {
        let last = self
            .links()
            .filter(|it| is_locator_method(&it.method))
            .max_by_key(|it| it.span.start)?;
        let tree = Tree::parse(&self.script.path, &self.script.text).ok()?;
        let start = call_node(&tree, last, self.span.start)?.offset;
        let code =
            self.script.text[start..last.span.start].trim_end().strip_suffix('.')?.trim_end();
        (!is_page(code)).then(|| code.to_owned())
    }

    /// Its call of one of `methods`.
    pub fn call(&self, methods: &[&str]) -> Option<WrittenCall> {
        let links = self.links().filter(|it| methods.contains(&it.method.as_str()));
        let link = links.min_by_key(|it| it.span.start.abs_diff(self.offset))?;
        let tree = Tree::parse(&self.script.path, &self.script.text).ok()?;
        let call = call_node(&tree, link, self.span.start)?;
        let text = &self.script.text;
        let receiver = text[call.offset..link.span.start].trim_end().strip_suffix('.')?.trim_end();
        let starts: Vec<_> = call.as_call()?.2.iter().map(|it| it.offset).collect();
        let code =
            |from: usize, to: usize| text[from..to].trim_end().trim_end_matches(',').to_owned();
        let from = |index: usize| {
            starts.get(index).map_or(String::new(), |&it| code(it, link.span.end - 1))
        };
        let has_first_value =
            link.arguments.first().is_some_and(|it| !matches!(it, Value::Object(_)));
        let has_selector = has_first_value && takes_selector(link);
        let (locator, arguments) = if has_selector {
            let selector = code(starts[0], starts.get(1).copied().unwrap_or(link.span.end - 1));
            (format!("{receiver}.locator({selector})"), from(1))
        } else {
            (receiver.to_owned(), from(0))
        };
        Some(WrittenCall { span: call.offset..link.span.end, locator, arguments })
    }

    fn ended(&self, lines: &[String]) -> Vec<String> {
        let end = if self.code().ends_with(';') { ";" } else { "" };
        lines.iter().map(|it| format!("{it}{end}")).collect()
    }

    pub fn edit(&self, span: Span, text: String) -> Edit<'a> {
        Edit { script: self.script, span, text }
    }

    /// `lines` are statements without their semicolons, here and below.
    pub fn insert_before(&self, lines: &[String]) -> Edit<'a> {
        let text = self.ended(lines).into_iter().map(|it| it + &self.line_break()).collect();
        self.edit(self.span.start..self.span.start, text)
    }

    /// It goes after a comment at the end of the line.
    pub fn insert_after(&self, lines: &[String]) -> Edit<'a> {
        let rest = &self.script.text[self.span.end..];
        let comment = regex!(r"^[ \t]*//[^\r\n]*").find(rest).map_or(0, |it| it.len());
        let text = self.ended(lines).into_iter().map(|it| self.line_break() + &it).collect();
        self.edit(self.span.end + comment..self.span.end + comment, text)
    }

    pub fn replace(&self, line: String) -> Edit<'a> {
        self.edit(self.span.clone(), self.ended(&[line]).concat())
    }

    pub fn remove(&self) -> Edit<'a> {
        let start = self.script.text[..self.span.start].trim_end().len();
        self.edit(start..self.span.end, String::new())
    }
}

pub fn plain_words(step: &Step) -> Option<&str> {
    match words_of(step)? {
        TextMatch::Contains(text) | TextMatch::Exact(text) => Some(text),
        TextMatch::Pattern { .. } => None,
    }
}

impl StepFix {
    /// Returns `None` when the edits overlap.
    pub(super) fn of(edits: &[Edit], change: FlowChange, inserted: &[&Locator]) -> Option<Self> {
        let first = edits.first()?;
        let prepares_next = matches!(
            change,
            FlowChange::Behind(_) | FlowChange::Covered(_) | FlowChange::OutOfView
        );
        let new_step = |it: &&Locator| NewStep { locator: it.to_string(), prepares_next };
        Some(Self {
            files: edited_files(edits)?,
            path: first.script.path.clone(),
            line: first.script.line_of(first.span.start),
            change,
            inserted: inserted.iter().map(new_step).collect(),
            reservation: None,
            is_partial: false,
        })
    }

    /// Adds `files`, which another edit has made of the same sources.
    pub(super) fn with(self, case: &Case, files: Vec<(String, String)>) -> Option<Self> {
        Some(Self { files: joined_files(case, self.files, files)?, ..self })
    }
}

/// The files of two edits of the same sources, each whole. Returns `None` when they change the same line.
pub fn joined_files(
    case: &Case,
    mut files: Vec<(String, String)>,
    others: Vec<(String, String)>,
) -> Option<Vec<(String, String)>> {
    for (path, text) in others {
        let Some(own) = files.iter_mut().find(|it| it.0 == path) else {
            files.push((path, text));
            continue;
        };
        let before = case.sources.scripts.iter().find(|it| it.path == path)?.text.clone();
        let other = Change { path, before: Some(before.into()), after: Some(text.into()) };
        own.1 = String::from_utf8(change::rebase(&other, Some(own.1.clone().into()))??).ok()?;
    }
    Some(files)
}
