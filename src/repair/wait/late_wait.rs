//! A wait for a response or an event that begins after the action which causes it.

use super::{Haste, Race, WaitFix};
use crate::{repair::step::Statement, text::regex};

const WAITS: &[&str] = &["waitForResponse", "waitForRequest", "waitForEvent", "waitForNavigation"];

pub fn fix(race: &Race) -> Option<WaitFix> {
    let (failure, sources) = (&race.case.failure, &race.case.sources);
    let wait = Statement::anywhere(sources, failure.failure.stack.first()?)?;
    let written = wait.call(WAITS)?;
    wait.script.text[..written.span.start].trim_end().strip_suffix("await")?;

    let mut actions =
        failure.earlier_calls().rev().filter(|it| crate::evidence::is_action(&it.method));
    let frames = actions.next()?.stack.iter().filter_map(|it| Statement::anywhere(sources, it));
    let is_before = |it: &Statement| {
        it.script.path == wait.script.path
            && std::iter::successors(it.next(), Statement::next).any(|it| it.span == wait.span)
    };
    let trigger = frames.into_iter().find(is_before)?;

    let code = &wait.script.text[written.span.clone()];
    let name = unused_name(&wait.script.text, &subject_of(code));
    let edits =
        [trigger.insert_before(&[format!("const {name} = {code}")]), wait.edit(written.span, name)];
    WaitFix::of(&edits, Haste::LateWait)
}

/// Such as `response` for `waitForResponse`, and `download` for `waitForEvent('download')`.
fn subject_of(code: &str) -> String {
    let found = regex!(r#"waitForEvent\(\s*['"](\w+)|waitFor(\w+)"#).captures(code);
    found.and_then(|it| it.get(1).or(it.get(2))).map_or("event", |it| it.as_str()).to_lowercase()
}

pub(super) fn unused_name(text: &str, subject: &str) -> String {
    let numbered = (2..).map(|it| format!("{subject}Promise{it}"));
    let mut names = [format!("{subject}Promise")].into_iter().chain(numbered);
    names.find(|it| !text.contains(it)).unwrap_or_default()
}
