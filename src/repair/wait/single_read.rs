//! A value that is read once and then checked. The retrying assertion asks the same until it is true.

use super::{Haste, Race, WaitFix, condition::sleep_before};
use crate::{
    playwright::api::retrying_matcher,
    repair::{locator::Edit, step::Statement},
    script::Span,
    text::regex,
};

/// A statement such as `expect(subject).not.toBe(expected)`, taken apart.
struct Check<'a> {
    statement: Statement<'a>,
    /// It is without the statement's semicolon.
    span: Span,
    subject: &'a str,
    is_negated: bool,
    matcher: &'a str,
    expected: &'a str,
}

impl<'a> Check<'a> {
    fn of(statement: Statement<'a>) -> Option<Self> {
        let (text, span) = (&statement.script.text, statement.span.clone());
        let mut links = statement.script.calls.iter().map(|it| it.last());
        let link = links.find(|it| it.method == "expect" && span.contains(&it.span.start))?;
        matches!(text[span.start..link.span.start].trim(), "" | "await").then_some(())?;
        let rest = regex!(r"(?s)^\s*(\.not)?\s*\.(\w+)\((.*)\)")
            .captures(&text[link.span.end..span.end])?;
        Some(Self {
            span: span.start..link.span.end + rest.get(0)?.len(),
            subject: text[link.span.start + "expect(".len()..link.span.end - 1]
                .trim()
                .trim_end_matches(','),
            is_negated: rest.get(1).is_some(),
            matcher: rest.get(2)?.as_str(),
            expected: rest.get(3)?.as_str().trim(),
            statement,
        })
        .filter(|_| link.arguments.len() == 1)
    }

    /// The assertion of Playwright's own that asks the same of `read`.
    fn as_assertion(&self, read: &str) -> Option<String> {
        let parts = regex!(r"(?s)^(?:await\s+)?(.+)\.(\w+)\(([^()]*)\)$").captures(read)?;
        let (matcher, is_inverted, takes_value) =
            retrying_matcher(&parts[2], self.matcher, self.expected)?;
        let arguments = [parts[3].trim(), if takes_value { self.expected } else { "" }];
        let arguments: Vec<_> = arguments.into_iter().filter(|it| !it.is_empty()).collect();
        // `page.textContent('#total')` has a selector where `getAttribute` has a name.
        (parts[3].trim().is_empty() || &parts[2] == "getAttribute").then_some(())?;
        let not = if self.is_negated != is_inverted { ".not" } else { "" };
        Some(format!("await expect({}){not}.{matcher}({})", parts[1].trim(), arguments.join(", ")))
    }

    /// This suits any read, such as a method of a page object.
    fn as_poll(&self, read: &str) -> String {
        let plain = read.strip_prefix("await ").unwrap_or(read);
        let function = match plain.contains("await ") {
            true => format!("async () => {read}"),
            false => format!("() => {plain}"),
        };
        let not = if self.is_negated { ".not" } else { "" };
        format!("await expect.poll({function}){not}.{}({})", self.matcher, self.expected)
    }
}

fn is_read(code: &str) -> bool {
    code.contains("await ") || code.contains(".url()")
}

/// The statement before `check` that gives a value to the variable `name`, and that value's code.
fn declaration_of<'a>(check: &Check<'a>, name: &str) -> Option<(Statement<'a>, &'a str)> {
    let script = check.statement.script;
    let is_in_reach = |block: &Span| block.contains(&check.span.start);
    let definitions =
        script.definitions.iter().filter(|it| it.name == name && it.span.start < check.span.start);
    let definition = definitions
        .filter(|it| it.block.as_ref().is_none_or(is_in_reach))
        .max_by_key(|it| it.span.start)?;
    let statement = check.statement.at_offset(definition.span.start)?;
    let value = regex!(r"(?s)^(?:const|let)\s+\w+\s*(?::[^=]+)?=\s*(.+?);?$")
        .captures(statement.code())?
        .get(1)?
        .as_str();
    Some((statement, value)).filter(|_| is_read(value))
}

/// With Playwright's own assertion first, and then with `expect.poll`.
pub fn fixes(race: &Race) -> Vec<WaitFix> {
    let failure = race.case.failure.check_of_read.as_ref().unwrap_or(&race.case.failure.failure);
    let fix = |uses_poll| {
        let check = Check::of(Statement::anywhere(&race.case.sources, failure.stack.first()?)?)?;
        let (edits, read) = edits_for(&check, uses_poll)?;
        let method = regex!(r"\.(\w+)\([^()]*\)").captures_iter(&read).last()?[1].to_owned();
        WaitFix::of(&edits, Haste::SingleRead(method))
    };
    [false, true].into_iter().filter_map(fix).collect()
}

/// Also returns the code of the read.
fn edits_for<'a>(check: &Check<'a>, uses_poll: bool) -> Option<(Vec<Edit<'a>>, String)> {
    let rewrite = |check: &Check<'a>, read: &str| {
        let code = if uses_poll { check.as_poll(read) } else { check.as_assertion(read)? };
        Some(check.statement.edit(check.span.clone(), code))
    };
    if is_read(check.subject) {
        let sleep = sleep_before(&check.statement).map(|it| it.remove());
        let edits = [rewrite(check, check.subject)?].into_iter().chain(sleep).collect();
        return Some((edits, check.subject.to_owned()));
    }
    let name = regex!(r"^\w+").find(check.subject)?.as_str();
    let (declaration, value) = declaration_of(check, name)?;
    let read_by = |check: &Check| match check.subject.strip_prefix(name)? {
        "" => Some(value.to_owned()),
        rest => rest.starts_with(['.', '?', '[', '!']).then(|| format!("({value}){rest}")),
    };
    // The checks that follow the read at once see the same page. After an action, the value is a memory.
    let following = std::iter::successors(declaration.next(), Statement::next);
    let is_quiet =
        |it: &Statement| regex!(r"^(await )?expect\b|^(const|let)\b").is_match(it.code());
    let checks: Vec<_> = following
        .take_while(is_quiet)
        .filter_map(Check::of)
        .filter(|it| read_by(it).is_some())
        .collect();
    checks.iter().find(|it| it.span == check.span)?;
    let mut edits: Vec<_> =
        checks.iter().map(|it| rewrite(it, &read_by(it)?)).collect::<Option<_>>()?;

    let script = declaration.script;
    let is_other_use = |it: &&crate::script::Name| {
        it.text == name
            && it.offset > declaration.span.end
            && script.names_around(it.offset) == script.names_around(declaration.span.start)
            && !checks.iter().any(|check| check.span.contains(&it.offset))
    };
    if let Some(other) = script.mentions.iter().find(is_other_use) {
        // Later code still needs the value, so it is read once the checks have passed.
        let last = &checks.last().filter(|it| it.span.end < other.offset)?.statement;
        edits.push(last.insert_after(&[declaration.code().trim_end_matches(';').to_owned()]));
    }
    edits.push(declaration.remove());
    edits.extend(sleep_before(&declaration).map(|it| it.remove()));
    Some((edits, value.to_owned()))
}
