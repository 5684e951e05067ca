//! Finds the code that makes a step of a locator.
//!
//! Playwright reprints a locator and points at the action, so neither its text nor its line leads to
//! the code. Instead, calls are turned into steps and compared, and the failing statement decides
//! between several that are equal.

use std::ops::Range;

use super::Declined;
use crate::{
    evidence::{Evidence, Failure, Frame},
    page::{Locator, Page, Step, parse_selector},
    script::{Definition, Link, Literal, Script, Sources, Span, Value, link_steps, takes_selector},
    text::regex,
};

/// How many names are followed from a statement, as in `button`, `row`, `table`.
const MOST_HOPS: usize = 4;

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
}

impl Site<'_> {
    pub fn is_inline(&self) -> bool {
        self.caller.path == self.holder.path && self.link.span.contains(&self.literal.span.start)
    }

    fn is_same_text(&self, other: &Self) -> bool {
        std::ptr::eq(self.literal, other.literal) && self.within == other.within
    }

    fn place(&self) -> String {
        format!("{}:{}", self.holder.path, self.holder.line_of(self.literal.span.start))
    }
}

pub fn locate<'a>(
    sources: &'a Sources,
    step: &Step,
    stack: &[Frame],
) -> Result<Site<'a>, Declined> {
    let all = sites(sources, step);
    let statements = stack.iter().filter_map(|frame| {
        let script = sources.by_frame(&frame.file)?;
        Some((script, script.statement_at(script.offset_of(frame.line, frame.column)?)?))
    });
    let mut near =
        statements.map(|(script, statement)| reached_from(sources, script, statement, &all));
    let near = near.find(|sites| !sites.is_empty());
    // Away from the failing call, only a string that is given to Playwright itself is a selector.
    let found = near
        .unwrap_or_else(|| all.iter().filter(|it| is_playwright_call(it.link)).cloned().collect());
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
    let mut lines: Vec<_> =
        found.map(|it| (it.holder, it.holder.line_of(it.literal.span.start))).collect();
    lines.dedup_by_key(|(script, line)| (&script.path, *line));
    lines
}

/// A locator that worked earlier in the run is right for that use, and an edit would break it.
pub fn check_unshared(
    sources: &Sources,
    site: &Site,
    step: &Step,
    evidence: &Evidence,
) -> Result<(), Declined> {
    let worked = evidence.earlier_calls().filter(|call| call.proves_element()).any(|call| {
        let locator = call.selector.as_deref().and_then(|it| Locator::from_selector(it).ok());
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
pub fn others(sources: &Sources, site: &Site, step: &Step) -> Vec<String> {
    let all = sites(sources, step);
    let others = all.iter().filter(|it| is_playwright_call(it.link) && !it.is_same_text(site));
    let mut places: Vec<_> = others.map(Site::place).collect();
    places.dedup();
    places
}

fn is_playwright_call(link: &Link) -> bool {
    takes_selector(link) || link.method.starts_with("getBy")
}

fn sites<'a>(sources: &'a Sources, step: &Step) -> Vec<Site<'a>> {
    let mut found = Vec::new();
    for caller in &sources.scripts {
        for link in caller.calls.iter().map(|call| call.last()) {
            // A helper may take its selector in any position.
            let comes_first =
                link.arguments.first().is_some_and(|it| !strings(sources, caller, it).is_empty());
            let is_known =
                link.method.starts_with("getBy") || (comes_first && takes_selector(link));
            let taken = if is_known { 1 } else { link.arguments.len() };
            let strings =
                link.arguments.iter().take(taken).flat_map(|it| strings(sources, caller, it));
            for (holder, literal) in strings {
                let site = |within| Site { caller, link, holder, literal, within };
                if !link.method.starts_with("getBy") {
                    let parts = parse_selector(&literal.value).unwrap_or_default().into_iter();
                    found.extend(
                        parts.filter(|(it, _)| it == step).map(|(_, range)| site(Some(range))),
                    );
                } else if makes(sources, caller, link, literal, step) {
                    found.push(site(None));
                }
            }
        }
    }
    found
}

/// The strings that an argument may be.
fn strings<'a>(
    sources: &'a Sources,
    caller: &'a Script,
    value: &'a Value,
) -> Vec<(&'a Script, &'a Literal)> {
    match value {
        Value::Text(literal) => vec![(caller, literal)],
        Value::Name(name) => (sources.definitions_of(caller, name).into_iter())
            .filter_map(|(script, definition)| Some((script, definition.literal.as_ref()?)))
            .collect(),
        _ => Vec::new(),
    }
}

/// Whether a `getBy…` call makes `step` when its first argument is `first`.
fn makes(sources: &Sources, caller: &Script, link: &Link, first: &Literal, step: &Step) -> bool {
    let mut link = link.clone();
    link.arguments[0] = Value::Text(first.clone());
    if let Some(Value::Object(options)) = link.arguments.get_mut(1) {
        for (_, value) in options {
            if let [(_, literal)] = strings(sources, caller, value)[..] {
                *value = Value::Text(literal.clone());
            }
        }
    }
    // As printed, since the source does not name the test id attribute.
    link_steps(&link)
        .is_some_and(|steps| steps.iter().any(|it| it.as_call('\'') == step.as_call('\'')))
}

/// The sites in a statement, or else in the definitions of the names that it uses, and so on.
fn reached_from<'a>(
    sources: &'a Sources,
    script: &'a Script,
    statement: &Span,
    all: &[Site<'a>],
) -> Vec<Site<'a>> {
    let own = |offset: usize| script.statement_at(offset) == Some(statement);
    let is_own = |site: &&Site| site.caller.path == script.path && own(site.link.span.start);
    let mut found: Vec<_> = all.iter().filter(is_own).cloned().collect();
    let mut names: Vec<_> = (script.mentions.iter())
        .filter(|it| statement.contains(&it.offset) && own(it.offset))
        .map(|it| (script, it))
        .collect();
    let mut seen = std::collections::HashSet::new();
    for _ in 0..MOST_HOPS {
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
                .cloned(),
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
