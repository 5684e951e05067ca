//! A step, or a call of a helper, whose promise nobody awaits.

use super::{Haste, Race, WaitFix};
use crate::{
    repair::{locator::Edit, step::Statement},
    script::{Kind, Script, Tree},
    text::regex,
};

/// Awaits every such statement that the failing run has come through.
pub fn fix(race: &Race) -> Option<WaitFix> {
    let (failure, sources) = (&race.case.failure, &race.case.sources);
    let calls =
        failure.trace.iter().flat_map(|it| &it.calls).filter(|it| it.test == failure.test());
    let mut edits: Vec<Edit> = Vec::new();
    for statement in
        calls.flat_map(|it| &it.stack).filter_map(|it| Statement::anywhere(sources, it))
    {
        if !drops_promise(&statement) {
            continue;
        }
        let start = statement.span.start;
        let needed = [statement.edit(start..start, "await ".to_owned())]
            .into_iter()
            .chain(as_async(statement.script, start));
        for edit in needed {
            if !edits.iter().any(|it| it.script.path == edit.script.path && it.span == edit.span) {
                edits.push(edit);
            }
        }
    }
    WaitFix::of(&edits, Haste::MissingAwait)
}

/// Whether it is a bare call. One that is given a function may only be where that is written.
fn drops_promise(statement: &Statement) -> bool {
    let code = statement.code();
    let is_body = statement.script.text[..statement.span.start].trim_end().ends_with("=>");
    !is_body
        && !regex!(
            r"\b(await|return|const|let|var|void|if|for|while|function)\b|=>|^[\w.\[\]]+\s*=[^=]"
        )
        .is_match(&without_strings(code))
}

fn without_strings(code: &str) -> String {
    regex!(r#"'(\\.|[^'\\])*'|"(\\.|[^"\\])*"|`(\\.|[^`\\])*`"#)
        .replace_all(code, "''")
        .into_owned()
}

/// The edit that lets the function around `offset` await, if it needs one.
fn as_async(script: &Script, offset: usize) -> Option<Edit<'_>> {
    fn look(tree: &Tree, parent: Option<&Tree>, offset: usize) -> Option<Option<usize>> {
        let inner = match tree.children.iter().rfind(|it| it.offset <= offset) {
            Some(child) => look(child, Some(tree), offset),
            None => None,
        };
        let Kind::Function { is_async } = tree.kind else { return inner };
        let method = parent.filter(|it| it.kind == Kind::Property && !tree.modifiers.is_arrow);
        inner.or(Some((!is_async).then(|| method.unwrap_or(tree).offset)))
    }
    let start = look(&Tree::parse(&script.path, &script.text).ok()?, None, offset)??;
    let modifiers =
        regex!(r"^((public|private|protected|static|override)\s+)*").find(&script.text[start..])?;
    let at = start + modifiers.len();
    Some(Edit { script, span: at..at, text: "async ".to_owned() })
}
