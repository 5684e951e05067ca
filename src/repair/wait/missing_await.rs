//! A step, or a call of a helper, whose promise nobody awaits.

use super::{Haste, Race, WaitFix, late_wait};
use crate::{
    playwright::api::is_page_matcher,
    race::own_calls,
    repair::{locator::Edit, step::Statement},
    script::{Kind, Script, Tree},
    text::regex,
};

/// Awaits every such statement that the failing run has come through.
pub fn fix(race: &Race) -> Option<WaitFix> {
    let (failure, sources) = (&race.case.failure, &race.case.sources);
    // The answer to a dialog or a route is given in a handler, which nothing waits for.
    let steps = own_calls(failure).filter(|it| it.is_on_a_page() || it.waits_for_event());
    let statements =
        steps.flat_map(|it| &it.stack).filter_map(|it| Statement::anywhere(sources, it));
    let mut edits: Vec<Edit> = Vec::new();
    for statement in statements.flat_map(Statement::with_groups) {
        let Some(own) = awaited(race, &statement) else { continue };
        for edit in own.into_iter().chain(as_async(statement.script, statement.span.start)) {
            if !edits.iter().any(|it| it.script.path == edit.script.path && it.span == edit.span) {
                edits.push(edit);
            }
        }
    }
    // A function that has become the body of a loop needs no `async`.
    let all = edits.clone();
    let is_within = |own: &Edit, other: &Edit| {
        own.script.path == other.script.path
            && other.span.start < own.span.start
            && own.span.start < other.span.end
    };
    edits.retain(|own| !all.iter().any(|other| is_within(own, other)));
    WaitFix::of(&edits, Haste::MissingAwait)
}

/// Returns `None` unless the statement drops a promise.
fn awaited<'a>(race: &Race, statement: &Statement<'a>) -> Option<Vec<Edit<'a>>> {
    let start = statement.span.start;
    match statement.bare_call()?.as_str() {
        "forEach" => as_loop(statement),
        method if late_wait::WAITS.contains(&method) => {
            // A wait stands before its trigger, unless no action follows it.
            let acts = |other: &Statement| {
                own_calls(&race.case.failure)
                    .any(|it| it.operates() && it.stack.iter().any(|it| other.has(it)))
            };
            let trigger = statement.next().filter(acts).or_else(|| statement.previous())?;
            Some(late_wait::around(statement, &trigger))
        }
        method if statement.awaits_its_call() && !is_page_matcher(method) => None,
        _ => Some(vec![statement.edit(start..start, "await ".to_owned())]),
    }
}

/// `forEach` drops the promises of its function, and a loop can await them.
fn as_loop<'a>(statement: &Statement<'a>) -> Option<Vec<Edit<'a>>> {
    let parts = regex!(
        r"(?sx)^(?<list>.+?)\s*\.forEach\(\s*(?:async\s*)?\(?\s*(?<item>\w+|\{[^{}]*\}|\[[^\[\]]*\])(?:\s*:[^,()=]+)?
        (?:,\s*(?<index>\w+)(?:\s*:\s*number)?)?\s*\)?\s*=>\s*(?<body>.+?),?\s*\)(?<semicolon>;?)$"
    );
    let parts = parts.captures(statement.code())?;
    let (list, item, body) = (&parts["list"], &parts["item"], parts.name("body")?);
    let mut head = match parts.name("index") {
        Some(index) => format!("for (const [{}, {item}] of {list}.entries()) ", index.as_str()),
        None => format!("for (const {item} of {list}) "),
    };
    let is_block = body.as_str().starts_with('{');
    if !is_block && !body.as_str().starts_with("await ") {
        head += "await ";
    }
    let (start, end) = (statement.span.start, statement.span.end);
    let tail = if is_block { "" } else { &parts["semicolon"] };
    Some(vec![
        statement.edit(start..start + body.start(), head),
        statement.edit(start + body.end()..end, tail.to_owned()),
    ])
}

/// The edits that let the function around `offset` await, if it needs any.
fn as_async(script: &Script, offset: usize) -> Vec<Edit<'_>> {
    fn look(tree: &Tree, parent: Option<&Tree>, offset: usize) -> Option<Option<(usize, usize)>> {
        let inner = tree
            .children
            .iter()
            .rfind(|it| it.offset <= offset)
            .and_then(|it| look(it, Some(tree), offset));
        let Kind::Function { is_async } = tree.kind else { return inner };
        let method = parent.filter(|it| it.kind == Kind::Property && !tree.modifiers.is_arrow);
        let body = tree.children.last()?.offset;
        inner.or(Some((!is_async).then(|| (method.unwrap_or(tree).offset, body))))
    }
    // The statement's own callbacks begin after `offset`, so they are not met.
    let found =
        Tree::parse(&script.path, &script.text).ok().and_then(|it| look(&it, None, offset)?);
    let Some((start, body)) = found else { return Vec::new() };
    let head = &script.text[start..body];
    let at = start
        + regex!(r"^((public|private|protected|static|override)\s+)*")
            .find(head)
            .map_or(0, |it| it.len());
    let result = regex!(r"\)\s*:\s*(void)\b").captures(head).and_then(|it| it.get(1));
    let result = result.map(|it| Edit {
        script,
        span: start + it.start()..start + it.end(),
        text: "Promise<void>".to_owned(),
    });
    [Edit { script, span: at..at, text: "async ".to_owned() }].into_iter().chain(result).collect()
}
