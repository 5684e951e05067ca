//! A wait for a response or an event that begins after the action which causes it.

use super::{Haste, Race, WaitFix};
use crate::{
    evidence::{Call, is_action},
    race::own_calls,
    repair::{locator::Edit, step::Statement},
    text::regex,
};

pub const WAITS: &[&str] =
    &["waitForResponse", "waitForRequest", "waitForEvent", "waitForNavigation"];
/// The trigger is sought among this many actions before the wait.
const MAX_TRIGGERS: usize = 2;

pub fn fixes(race: &Race) -> Vec<WaitFix> {
    let (failure, sources) = (&race.case.failure, &race.case.sources);
    let statements = |call: &Call| -> Vec<_> {
        call.stack.iter().filter_map(|it| Statement::anywhere(sources, it)).collect()
    };
    let actions = || own_calls(failure).rev().filter(|it| is_action(&it.method) && it.succeeded());
    let mut fixes: Vec<_> =
        actions().flat_map(statements).filter_map(|it| listener_first(&it)).collect();
    let Some(wait) = own_calls(failure).rfind(|it| it.waits_for_event() && !it.succeeded()) else {
        return fixes;
    };

    let waits = statements(wait);
    for action in actions().filter(|it| it.start < wait.start).take(MAX_TRIGGERS) {
        let triggers: Vec<_> =
            statements(action).into_iter().flat_map(Statement::with_groups).collect();
        let mut pairs =
            waits.iter().flat_map(|wait| triggers.iter().map(move |trigger| (wait, trigger)));
        let side_by_side = pairs.find(|(wait, trigger)| trigger.is_earlier_in_block_of(wait));
        let edits =
            side_by_side.and_then(|(wait, trigger)| begun_before(wait, trigger, waits[0].code()));
        fixes.extend(edits.and_then(|it| WaitFix::of(&it, Haste::LateWait)));
    }
    fixes
}

/// `wait` is the wait itself, or the call of a helper that begins with it. `inner` is the wait's code.
fn begun_before<'a>(
    wait: &Statement<'a>,
    trigger: &Statement<'a>,
    inner: &str,
) -> Option<Vec<Edit<'a>>> {
    if regex!(r"^(const|let)\b").is_match(wait.code()) && !wait.code().contains("await ") {
        return Some(moved_before(wait, trigger));
    }
    let in_helper = || {
        let call = regex!(r"(?s)^(?:(?:const|let)\b[^=]+=\s*|return\s+)?await\s+(.+?);?$")
            .captures(wait.code())?
            .get(1)?;
        Some(wait.span.start + call.start()..wait.span.start + call.end())
    };
    let span = wait.call(WAITS).map(|it| it.span).or_else(in_helper)?;
    let name = unused_name(&wait.script.text, &subject_of(inner));
    let declaration = format!("const {name} = {}", &wait.script.text[span.clone()]);
    Some(vec![trigger.insert_before(&[declaration]), wait.edit(span, name)])
}

fn moved_before<'a>(statement: &Statement<'a>, trigger: &Statement<'a>) -> Vec<Edit<'a>> {
    vec![
        trigger.insert_before(&[statement.code().trim_end_matches(';').to_owned()]),
        statement.remove(),
    ]
}

/// For a listener, such as that of a dialog, which is added right after `trigger`.
fn listener_first(trigger: &Statement) -> Option<WaitFix> {
    let listener =
        trigger.next().filter(|it| matches!(it.bare_call().as_deref(), Some("on" | "once")))?;
    WaitFix::of(&moved_before(&listener, trigger), Haste::LateWait)
}

/// For a wait whose promise is dropped. It is begun before `trigger`, and awaited after it.
pub fn around<'a>(wait: &Statement<'a>, trigger: &Statement<'a>) -> Vec<Edit<'a>> {
    let (name, start) = (unused_name(&wait.script.text, &subject_of(wait.code())), wait.span.start);
    let awaits = format!("await {name}");
    if start < trigger.span.start {
        return vec![
            wait.edit(start..start, format!("const {name} = ")),
            trigger.insert_after(&[awaits]),
        ];
    }
    let declaration = format!("const {name} = {}", wait.code().trim_end_matches(';'));
    vec![trigger.insert_before(&[declaration]), wait.replace(awaits)]
}

/// Such as `response` for `waitForResponse`, and `download` for `waitForEvent('download')`.
fn subject_of(code: &str) -> String {
    let found = regex!(r#"waitForEvent\(\s*['"](\w+)|waitFor(\w+)"#).captures(code);
    found.and_then(|it| it.get(1).or(it.get(2))).map_or("event", |it| it.as_str()).to_lowercase()
}

pub fn unused_name(text: &str, subject: &str) -> String {
    let numbered = (2..).map(|it| format!("{subject}Promise{it}"));
    let mut names = [format!("{subject}Promise")].into_iter().chain(numbered);
    names.find(|it| !text.contains(it)).unwrap_or_default()
}
