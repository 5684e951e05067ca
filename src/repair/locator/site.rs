//! Finds the code that makes a step of a locator.
//!
//! Playwright reprints a locator and points at the action, so neither its text nor its line leads to
//! the code. Instead, calls are turned into steps and compared, and the failing statement decides
//! between several that are equal.

use std::ops::Range;

use crate::{
    evidence::{Evidence, Failure, Frame},
    page::{Page, Step, parse_selector},
    script::{
        Definition, Link, Literal, Script, Sources, Span, Value, WILD, link_steps, takes_selector,
    },
    text::regex,
};

/// How many names are followed from a statement, as in `button`, `row`, `table`.
pub const MAX_HOPS: usize = 4;

#[derive(Clone)]
pub struct Site<'a> {
    /// The call that makes the step, or that is handed the selector.
    pub caller: &'a Script,
    pub link: &'a Link,
    /// The string that holds the selector, the role or the test id. It may be a constant elsewhere.
    pub holder: &'a Script,
    pub literal: &'a Literal,
    /// The step's place in that string, if the string is a selector.
    pub within: Option<Range<usize>>,
    /// The code of what is put into the step at run time, and what each gave this time.
    pub holes: Vec<String>,
    pub filled: Vec<String>,
}

impl Site<'_> {
    pub fn is_inline(&self) -> bool {
        self.literal.span.is_empty()
            || (self.caller.path == self.holder.path
                && self.link.span.contains(&self.literal.span.start))
    }

    fn is_same_text(&self, other: &Self) -> bool {
        (self.literal.span.is_empty() || self.holder.path == other.holder.path)
            && self.literal.span == other.literal.span
            && self.within == other.within
            && (!self.literal.span.is_empty() || std::ptr::eq(self.link, other.link))
    }

    fn line(&self) -> usize {
        self.holder.line_of(if self.literal.span.is_empty() {
            self.link.span.start
        } else {
            self.literal.span.start
        })
    }

    /// Whether both are written in the same test or function.
    pub fn is_beside(&self, other: &Self) -> bool {
        let [own, theirs] =
            [self, other].map(|it| (&it.caller.path, it.caller.names_around(it.link.span.start)));
        own == theirs && self.filled.is_empty() && other.filled.is_empty()
    }

    /// Returns the locator-building calls that lead up to this one, and this one last.
    pub fn links(&self) -> &[Link] {
        let call = self.caller.calls.iter().find(|it| std::ptr::eq(it.last(), self.link));
        call.map_or(std::slice::from_ref(self.link), |it| &it.0)
    }

    /// Returns the place of the name that the chain of calls starts from, such as `this.page`.
    pub fn receiver(&self) -> Option<Span> {
        let before = &self.caller.text[..self.links()[0].span.start];
        let before = before.trim_end().strip_suffix('.')?.trim_end();
        let start = before.trim_end_matches(|it: char| it.is_alphanumeric() || "_$.#".contains(it));
        (start.len() < before.len() && !before[start.len()..].starts_with('.'))
            .then_some(start.len()..before.len())
    }

    /// Returns the code of the containers in which this call searches.
    pub fn chain(&self) -> &str {
        let start = self.receiver().map_or(self.links()[0].span.start, |it| it.start);
        self.caller.text[start..self.link.span.start].trim_end()
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.holder.path, self.line())
    }
}

pub fn locate<'a>(sources: &'a Sources, step: &Step, stack: &[Frame]) -> Result<Site<'a>, String> {
    let all = sites(sources, step);
    let near = statements(sources, stack)
        .into_iter()
        .map(|(script, statement)| {
            reached_from(sources, script, statement, &all, |it| vec![it.clone()])
        })
        .find(|sites| !sites.is_empty())
        .or_else(|| through_variables(sources, step, stack));
    // Away from the failing call, only a string that is given to Playwright itself is a selector.
    let found = near.unwrap_or_else(|| {
        all.iter()
            .filter(|it| is_playwright_call(it.link) && it.filled.is_empty())
            .cloned()
            .collect()
    });
    let has_exact = found.iter().any(|it| it.filled.is_empty());
    let found: Vec<_> = found.into_iter().filter(|it| it.filled.is_empty() == has_exact).collect();
    let call = step.as_call('\'');
    match found.split_first() {
        Some((first, rest)) if rest.iter().all(|it| it.is_same_text(first)) => Ok(first.clone()),
        Some(_) => {
            let places: Vec<_> = found.iter().map(Site::place).collect();
            Err(format!(
                "{call} is written at {}, and it is not clear which one failed",
                places.join(", ")
            ))
        }
        None if sources.problems.is_empty() => Err(format!(
            "{call} is not written out in the script or the files that it imports. It may be put \
             together at run time"
        )),
        None => Err(format!(
            "{call} was not found. {}",
            sources.problems.join(" ").trim_end_matches('.')
        )),
    }
}

/// The statements on the way to the failing call, innermost first.
pub fn statements<'a>(sources: &'a Sources, stack: &[Frame]) -> Vec<(&'a Script, &'a Span)> {
    let statement = |frame: &Frame| {
        let script = sources.by_frame(&frame.file)?;
        Some((script, script.statement_at(script.offset_of(frame.line, frame.column)?)?))
    };
    stack.iter().filter_map(statement).collect()
}

/// The sites near the failing call whose string comes from further away, as from a table's row.
fn through_variables<'a>(
    sources: &'a Sources,
    step: &Step,
    stack: &[Frame],
) -> Option<Vec<Site<'a>>> {
    let mut calls = Vec::new();
    for caller in &sources.scripts {
        let links = caller.calls.iter().map(|it| it.last()).filter(|it| is_playwright_call(it));
        calls.extend(links.map(|link| Site {
            caller,
            link,
            holder: caller,
            literal: &NO_LITERAL,
            within: None,
            holes: Vec::new(),
            filled: Vec::new(),
        }));
    }
    let sites_at = |call: &Site<'a>| {
        let origins = |value: &'a Value| match value {
            Value::Name(name) => {
                sources.origins_of(call.caller, &name.span, &call.caller.text[name.span.clone()])
            }
            _ => Vec::new(),
        };
        sites_in(sources, call.caller, call.link, step, origins)
    };
    let mut found = statements(sources, stack)
        .into_iter()
        .map(|(script, statement)| reached_from(sources, script, statement, &calls, sites_at))
        .find(|sites| !sites.is_empty())?;
    keep_on_the_way(sources, stack, &mut found, |it| (it.holder, it.literal));
    Some(found)
}

/// Several callers may hand a helper the same text. The one that failed is in the stack.
fn keep_on_the_way<'a, T>(
    sources: &Sources,
    stack: &[Frame],
    found: &mut Vec<T>,
    string_of: impl Fn(&T) -> (&'a Script, &'a Literal),
) {
    let statements = statements(sources, stack);
    let is_on_the_way = |it: &T| {
        let (holder, literal) = string_of(it);
        let own = holder.statement_at(literal.span.start);
        statements.iter().any(|&(script, span)| script.path == holder.path && own == Some(span))
    };
    if found.iter().any(is_on_the_way) {
        found.retain(is_on_the_way);
    }
}

/// The one string from which the only hole of `site` has its value, such as a cell of a table.
pub fn origin_of_hole<'a>(
    sources: &'a Sources,
    site: &Site<'a>,
    stack: &[Frame],
) -> Option<(&'a Script, &'a Literal)> {
    let ([code], [value]) = (&site.holes[..], &site.filled[..]) else { return None };
    let mut found = sources.origins_of(site.caller, &site.link.span, code);
    found.retain(|it| it.1.value == *value);
    keep_on_the_way(sources, stack, &mut found, |it| *it);
    let [only] = found[..] else { return None };
    Some(only)
}

/// The code of the link that broke: the first with which the locator finds nothing, or else its last.
pub fn broken_code<'a>(evidence: &Evidence, sources: &'a Sources) -> Option<(&'a Script, Span)> {
    let locator = evidence.failure.locator.as_ref()?.as_ref().ok()?;
    let dead_end =
        evidence.page.as_ref().and_then(|saved| Page::new(&saved.root).dead_end(locator));
    let index = locator.0[..dead_end.map_or(locator.0.len(), |it| it + 1)]
        .iter()
        .rposition(Step::searches)?;
    let site = locate(sources, &locator.0[index], &evidence.failure.stack).ok()?;
    let is_call = site.is_inline() && site.within.is_none();
    Some((site.holder, if is_call { site.link.span.clone() } else { site.literal.span.clone() }))
}

/// The lines at which the steps of the failed locator are written, as far as that is clear.
pub fn definitions<'a>(sources: &'a Sources, failure: &Failure) -> Vec<(&'a Script, usize)> {
    let steps = failure.locator.iter().flatten().flat_map(|locator| &locator.0);
    let found = steps.filter_map(|step| locate(sources, step, &failure.stack).ok());
    let mut lines: Vec<_> = found.map(|it| (it.holder, it.line())).collect();
    lines.dedup_by_key(|(script, line)| (&script.path, *line));
    lines
}

/// A locator that worked earlier in the run is right for that use, and an edit would break it.
pub fn check_unshared(
    sources: &Sources,
    site: &Site,
    step: &Step,
    evidence: &Evidence,
) -> Result<(), String> {
    let worked = evidence.earlier_calls().filter(|call| call.proves_element()).any(|call| {
        let locator = call.locator();
        locator.is_some_and(|it| it.0.contains(step))
            && locate(sources, step, &call.stack).ok().is_none_or(|it| it.is_same_text(site))
    });
    if site.within.is_none() && is_also_data(sources, site, step) {
        return Err(format!("the constant at {} is used for more than this locator", site.place()));
    }
    match worked {
        true => Err(format!(
            "the locator at {} worked earlier in the same run, and an edit would break that use",
            site.place()
        )),
        false => Ok(()),
    }
}

/// A bare word such as a test id may also name a field in a request or a file.
fn is_also_data(sources: &Sources, site: &Site, step: &Step) -> bool {
    let holds_it =
        |it: &&Definition| it.literal.as_ref().is_some_and(|it| std::ptr::eq(it, site.literal));
    let Some(constant) = site.holder.definitions.iter().find(holds_it) else { return false };
    let locators = sites(sources, step);
    let mentions = sources
        .scripts
        .iter()
        .flat_map(|script| script.mentions.iter().map(move |it| (script, it)));
    mentions.filter(|(_, name)| name.text == constant.name).any(|(script, name)| {
        let statement = script.statement_at(name.offset).map_or("", |it| &script.text[it.clone()]);
        let is_export = regex!(r"^(export\s*\{|module\.exports|exports\.)").is_match(statement);
        let is_locator = locators
            .iter()
            .any(|it| it.caller.path == script.path && it.link.span.contains(&name.offset));
        let is_definition = script.path == site.holder.path && constant.span.contains(&name.offset);
        let means_it =
            sources.definitions_of(script, name).iter().any(|(_, it)| std::ptr::eq(*it, constant));
        means_it && !is_export && !is_locator && !is_definition
    })
}

/// The other places where `step` is written.
pub fn others<'a>(sources: &'a Sources, site: &Site, step: &Step) -> Vec<Site<'a>> {
    let all = sites(sources, step).into_iter();
    all.filter(|it| is_playwright_call(it.link) && it.filled.is_empty() && !it.is_same_text(site))
        .collect()
}

/// The string `value`, where it is handed to a function on the way to the failing call.
pub fn argument_on_the_way<'a>(
    sources: &'a Sources,
    value: &str,
    stack: &[Frame],
) -> Option<(&'a Script, &'a Literal)> {
    statements(sources, stack).into_iter().find_map(|(script, statement)| {
        let links =
            script.calls.iter().map(|it| it.last()).filter(|it| statement.contains(&it.span.start));
        let arguments =
            links.flat_map(|it| &it.arguments).filter_map(|it| only_string(sources, script, it));
        let [only] = arguments.filter(|it| it.1.value == value).collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(only)
    })
}

fn is_playwright_call(link: &Link) -> bool {
    takes_selector(link) || link.method.starts_with("getBy") || link.method == "filter"
}

fn sites<'a>(sources: &'a Sources, step: &Step) -> Vec<Site<'a>> {
    let mut found = Vec::new();
    for caller in &sources.scripts {
        for link in caller.calls.iter().map(|call| call.last()) {
            found.extend(sites_in(sources, caller, link, step, |it| strings(sources, caller, it)));
        }
    }
    found
}

/// The ways in which `link` makes `step`. `strings_of` gives the strings that an argument may be.
fn sites_in<'a>(
    sources: &'a Sources,
    caller: &'a Script,
    link: &'a Link,
    step: &Step,
    strings_of: impl Fn(&'a Value) -> Vec<(&'a Script, &'a Literal)>,
) -> Vec<Site<'a>> {
    if let (Step::HasText { .. }, Some(text)) = (step, link.option("hasText")) {
        let makes_it = |literal: &Literal| {
            step.clone().texts_mut().first().is_some_and(|it| **it == literal.value)
        };
        let site = |(holder, literal)| Site {
            caller,
            link,
            holder,
            literal,
            within: None,
            holes: Vec::new(),
            filled: Vec::new(),
        };
        return strings_of(text).into_iter().filter(|it| makes_it(it.1)).map(site).collect();
    }
    // A helper may take its selector in any position.
    let comes_first = link.arguments.first().is_some_and(|it| !strings_of(it).is_empty());
    let is_known = link.method.starts_with("getBy") || (comes_first && takes_selector(link));
    let taken = if is_known { 1 } else { link.arguments.len() };
    let mut strings: Vec<_> = link.arguments.iter().take(taken).flat_map(&strings_of).collect();
    if link.method.starts_with("getBy")
        && link.method != "getByRole"
        && strings.is_empty()
        && matches!(link.arguments.first(), Some(Value::Name(_) | Value::Pattern { .. }))
    {
        strings.push((caller, &NO_LITERAL));
    }
    let mut found = Vec::new();
    for (holder, literal) in strings {
        let site =
            |within, holes, filled| Site { caller, link, holder, literal, within, holes, filled };
        if link.method.starts_with("getBy") {
            found.extend(
                makes(sources, caller, link, literal, step)
                    .map(|(holes, filled)| site(None, holes, filled)),
            );
            continue;
        }
        for (pattern, range) in parse_selector(&literal.value).unwrap_or_default() {
            let first = literal.value[..range.start].matches(WILD).count();
            let holes = |filled: &Vec<_>| {
                literal.holes.iter().skip(first).take(filled.len()).cloned().collect()
            };
            found.extend(
                fills(&pattern, step)
                    .map(|filled| site(Some(range.clone()), holes(&filled), filled)),
            );
        }
    }
    found
}

/// For a call whose first argument is a variable or a pattern.
static NO_LITERAL: Literal = Literal { value: String::new(), span: 0..0, holes: Vec::new() };

/// What the wild places of `pattern` must be for it to be `step`.
fn fills(pattern: &Step, step: &Step) -> Option<Vec<String>> {
    // As printed, since the source does not name the test id attribute.
    let (pattern, step) = (pattern.as_call('\''), step.as_call('\''));
    if !pattern.contains(WILD) || pattern == format!("locator('{WILD}')") {
        return (pattern == step).then(Vec::new);
    }
    let parts: Vec<_> = pattern.split(WILD).map(regex::escape).collect();
    let found = regex::Regex::new(&format!("^{}$", parts.join("(.+?)"))).ok()?.captures(&step)?;
    Some(found.iter().skip(1).flatten().map(|it| it.as_str().replace("\\'", "'")).collect())
}

pub fn only_string<'a>(
    sources: &'a Sources,
    caller: &'a Script,
    value: &'a Value,
) -> Option<(&'a Script, &'a Literal)> {
    let [only] = strings(sources, caller, value)[..] else { return None };
    Some(only)
}

/// The strings that an argument may be.
fn strings<'a>(
    sources: &'a Sources,
    caller: &'a Script,
    value: &'a Value,
) -> Vec<(&'a Script, &'a Literal)> {
    match value {
        Value::Text(literal) => vec![(caller, literal)],
        Value::Name(name) => {
            let definitions = sources.definitions_of(caller, name).into_iter();
            let mut found: Vec<_> = definitions
                .filter_map(|(script, definition)| Some((script, definition.literal.as_ref()?)))
                .collect();
            // What another file calls the same may have nothing to do with it.
            found.retain(|(script, _)| {
                script.path == caller.path || name.is_property || !caller.is_parameter_or_item(name)
            });
            found
        }
        _ => Vec::new(),
    }
}

/// The holes of a `getBy…` call and their values, if it makes `step` when its first argument is `first`.
fn makes(
    sources: &Sources,
    caller: &Script,
    link: &Link,
    first: &Literal,
    step: &Step,
) -> Option<(Vec<String>, Vec<String>)> {
    let (mut link, mut holes) = (link.clone(), Vec::new());
    let mut settle = |value: &mut Value, known: Option<&Literal>| {
        let literal = match (known, &*value) {
            (Some(literal), _) => literal.clone(),
            (None, Value::Name(name)) => Literal {
                value: WILD.into(),
                span: name.span.clone(),
                holes: vec![caller.text[name.span.clone()].to_owned()],
            },
            _ => return,
        };
        holes.extend(literal.holes.iter().cloned());
        *value = Value::Text(literal);
    };
    settle(&mut link.arguments[0], Some(first).filter(|it| !std::ptr::eq(*it, &NO_LITERAL)));
    if let Some(Value::Object(options)) = link.arguments.get_mut(1) {
        for (_, value) in options.iter_mut().filter(|it| it.0 == "name") {
            let known = only_string(sources, caller, value).map(|it| it.1.clone());
            settle(value, known.as_ref());
        }
    }
    Some((holes, link_steps(&link)?.iter().find_map(|it| fills(it, step))?))
}

/// The sites in a statement, or else in the definitions of the names that it uses, and so on.
/// `sites_at` gives the sites that one of `all` stands for.
fn reached_from<'a>(
    sources: &'a Sources,
    script: &'a Script,
    statement: &Span,
    all: &[Site<'a>],
    sites_at: impl Fn(&Site<'a>) -> Vec<Site<'a>>,
) -> Vec<Site<'a>> {
    let own = |offset: usize| script.statement_at(offset) == Some(statement);
    let is_own = |site: &&Site| site.caller.path == script.path && own(site.link.span.start);
    let mut found: Vec<_> = all.iter().filter(is_own).flat_map(&sites_at).collect();
    let mut names: Vec<_> = (script.mentions.iter())
        .filter(|it| statement.contains(&it.offset) && own(it.offset))
        .map(|it| (script, it))
        .collect();
    let mut seen = std::collections::HashSet::new();
    for _ in 0..MAX_HOPS {
        if !found.is_empty() {
            break;
        }
        let definitions = names.iter().flat_map(|(user, name)| sources.definitions_of(user, name));
        let definitions: Vec<_> =
            definitions.filter(|(_, it)| seen.insert(std::ptr::from_ref(*it))).collect();
        let is_inside = |script: &Script, offset| {
            definitions
                .iter()
                .any(|(home, it)| home.path == script.path && it.span.contains(&offset))
        };
        found.extend(
            all.iter()
                .filter(|it| {
                    is_playwright_call(it.link) && is_inside(it.caller, it.link.span.start)
                })
                .flat_map(&sites_at),
        );
        names = (definitions.iter())
            .flat_map(|&(home, definition)| {
                home.mentions
                    .iter()
                    .filter(|it| definition.span.contains(&it.offset))
                    .map(move |it| (home, it))
            })
            .collect();
    }
    found
}
