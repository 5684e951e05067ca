//! A value that is read once and then checked. The retrying assertion asks the same until it is true.

use std::iter::successors;

use super::{Haste, Race, WaitFix, check::Check, sleep::sleep_before};
use crate::{
    repair::{locator::Edit, step::Statement},
    script::{Name, Script, Span},
    text::regex,
};

/// A variable that holds what was read, or something that was made from that.
struct Variable<'a> {
    name: &'a str,
    declaration: Statement<'a>,
    /// Its value, with the code of the read in place of each other such variable.
    read: String,
}

/// With Playwright's own assertion first, and then with `expect.poll`.
pub fn fixes(race: &Race) -> Vec<WaitFix> {
    let failure = race.case.failure.check_of_read.as_ref().unwrap_or(&race.case.failure.failure);
    let fix = |only_polls| {
        let check = Check::of(Statement::anywhere(&race.case.sources, failure.stack.first()?)?)?;
        check.statement.has_room_beside().then_some(())?;
        let (edits, read) = edits_for(&check, only_polls)?;
        let awaited =
            regex!(r"(?s)(\w+)\([^()]*\)(?:\)|$)").captures(read.rsplit("await ").next()?)?;
        WaitFix::of(&edits, Haste::SingleRead(awaited[1].to_owned()))
    };
    [false, true].into_iter().filter_map(fix).collect()
}

fn is_read(code: &str) -> bool {
    code.contains("await ") || code.contains(".url()")
}

fn mentions<'a>(script: &'a Script, span: &Span, name: &str) -> Vec<&'a Name> {
    script
        .mentions
        .iter()
        .filter(|it| !it.is_property && it.text == name && span.contains(&it.offset))
        .collect()
}

/// The code at `span`, with the reads in place of the variables that hold them.
fn with_reads(script: &Script, span: &Span, variables: &[Variable]) -> String {
    let uses = variables
        .iter()
        .flat_map(|it| mentions(script, span, it.name).into_iter().map(move |name| (name, it)));
    let mut uses: Vec<_> = uses.collect();
    uses.sort_by_key(|it| it.0.offset);
    let mut code = script.text[span.clone()].to_owned();
    for (name, variable) in uses.into_iter().rev() {
        let place = name.span.start - span.start..name.span.end - span.start;
        let is_argument =
            code[..place.start].ends_with('(') && code[place.end..].starts_with([')', ',']);
        let read = &variable.read;
        code.replace_range(
            place,
            &if is_argument || name.span == *span { read.clone() } else { format!("({read})") },
        );
    }
    code
}

/// The declarations and checks around `check`. They all see one page, since no action is among them.
fn quiet_stretch<'a>(check: &Check<'a>) -> Vec<Statement<'a>> {
    let is_quiet = |it: &Statement| {
        regex!(r"^(await )?expect\b|^(const|let)\b|^console\.").is_match(it.code())
    };
    let before: Vec<_> =
        successors(check.statement.previous(), Statement::previous).take_while(is_quiet).collect();
    let rest = successors(Some(check.statement.clone()), Statement::next).take_while(is_quiet);
    before.into_iter().rev().chain(rest).collect()
}

/// The variables of `stretch` that the subject of `check` needs, in the order of the source.
fn variables_of<'a>(check: &Check<'a>, stretch: &[Statement<'a>]) -> Vec<Variable<'a>> {
    let script = check.statement.script;
    let (mut needed, mut spans) = (Vec::new(), vec![check.subject.clone()]);
    for declaration in stretch.iter().rev().filter(|it| it.span.end <= check.statement.span.start) {
        let parts = regex!(r"(?s)^(?:const|let)\s+([\w$]+)\s*(?::[^=]+)?=\s*(.+?);?$")
            .captures(declaration.code());
        let Some((name, value)) = parts.and_then(|it| it.get(1).zip(it.get(2))) else { continue };
        if spans.iter().any(|it| !mentions(script, it, name.as_str()).is_empty()) {
            let value =
                declaration.span.start + value.start()..declaration.span.start + value.end();
            spans.push(value.clone());
            needed.push((name.as_str(), declaration.clone(), value));
        }
    }
    let mut variables = Vec::new();
    for (name, declaration, value) in needed.into_iter().rev() {
        let read = with_reads(script, &value, &variables);
        variables.extend(is_read(&read).then_some(Variable { name, declaration, read }));
    }
    variables
}

/// Also returns the code of the read.
fn edits_for<'a>(check: &Check<'a>, only_polls: bool) -> Option<(Vec<Edit<'a>>, String)> {
    let (script, stretch) = (check.statement.script, quiet_stretch(check));
    let variables = variables_of(check, &stretch);
    let read = Some(with_reads(script, &check.subject, &variables)).filter(|it| is_read(it))?;

    let has_variable = |it: &Check| {
        variables.iter().any(|variable| !mentions(script, &it.subject, variable.name).is_empty())
    };
    let checks = stretch.iter().cloned().filter_map(Check::of);
    let checks: Vec<_> =
        checks.filter(|it| it.subject == check.subject || has_variable(it)).collect();
    let rewrite = |check: &Check<'a>| {
        let read = with_reads(script, &check.subject, &variables);
        check.as_assertion(&read).filter(|_| !only_polls).or_else(|| check.as_poll(&read))
    };
    let mut edits: Vec<_> = checks.iter().map(rewrite).collect::<Option<_>>()?;

    // Where later code needs a value, it is read once the checks have passed.
    let last = &checks.last()?.statement;
    let mut kept: Vec<&Variable> = Vec::new();
    for variable in variables.iter().rev() {
        let start = variable.declaration.span.start;
        let block = script.definitions.iter().find(|it| {
            it.name == variable.name && variable.declaration.span.contains(&it.span.start)
        });
        let end = block.and_then(|it| it.block.as_ref()).map_or(script.text.len(), |it| it.end);
        let mut uses = mentions(script, &(start..end), variable.name);
        let is_kept = uses
            .iter()
            .any(|name| kept.iter().any(|it| it.declaration.span.contains(&name.offset)));
        uses.retain(|name| {
            !checks.iter().any(|it| it.subject.contains(&name.offset))
                && !variables.iter().any(|it| it.declaration.span.contains(&name.offset))
        });
        if uses.iter().any(|it| it.offset < last.span.end) {
            return None;
        }
        kept.extend((is_kept || !uses.is_empty()).then_some(variable));
        edits.push(variable.declaration.remove());
    }
    let again: Vec<_> = kept
        .iter()
        .rev()
        .map(|it| it.declaration.code().trim_end_matches(';').to_owned())
        .collect();
    edits.extend((!again.is_empty()).then(|| last.insert_after(&again)));
    let first = variables.first().map_or(&check.statement, |it| &it.declaration);
    edits.extend(sleep_before(first).filter(|_| !check.asks_for_absence()).map(|it| it.remove()));
    Some((edits, read))
}
