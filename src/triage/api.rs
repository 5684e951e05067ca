//! The requests that a test makes itself, through `request`, and then checks.

use super::{Scene, Sign};
use crate::{
    evidence::{Call, Frame, Request},
    script::{Script, Span},
    text::regex,
};

pub fn server_error(scene: &Scene) -> Option<Sign> {
    Sign::new(unexpected_answer(scene).filter(|it| it.status >= 500)?.describe(""))
}

pub fn refused(scene: &Scene) -> Option<Sign> {
    let request = unexpected_answer(scene).filter(|it| it.is_refused())?;
    Some(Sign { evidence: request.describe(""), cause: format!("refused with {}", request.status) })
}

/// Returns the request that was the test's last step before it failed, unless the test names
/// that status or has got past a look at it. A test of an error's body expects the error.
fn unexpected_answer<'a>(scene: &Scene<'a>) -> Option<&'a Request> {
    let evidence = scene.evidence;
    if evidence.failure.locator.is_some() {
        return None;
    }
    let (script, span) = failed_code(scene)?;
    let offset_of = |frame: &Frame| {
        scene.sources.by_frame(&frame.file).filter(|it| it.path == script.path)?;
        script.offset_of(frame.line, frame.column).filter(|it| span.contains(it))
    };
    let place_of = |stack: &[Frame]| stack.iter().rev().find_map(offset_of);
    let is_step = |call: &&Call| call.method == "fetch" || call.is_on_a_page();
    let mut steps = evidence.trace.as_ref()?.calls.iter().filter(is_step);
    let last = steps.rfind(|it| place_of(&it.stack).is_some()).filter(|it| it.method == "fetch")?;
    let is_meanwhile = |time: f64| time >= last.start && last.end.is_none_or(|end| time <= end);
    let (_, request) = scene.requests().rfind(|(time, it)| it.is_own && is_meanwhile(*time))?;
    let failed_statement = script.statement_at(place_of(&evidence.failure.stack)?)?;
    let since_request = script.text.get(place_of(&last.stack)?..failed_statement.start);
    if since_request
        .is_some_and(|it| regex!(r"(?m)expect\(.*\.(status|ok)\(\)|toBeOK").is_match(it))
    {
        return None;
    }
    let status = request.status.to_string();
    let mut numbers = script.text[span].split(|it: char| !it.is_ascii_digit());
    numbers.all(|it| it != status).then_some(request)
}

/// Returns the test or the hook that failed, or else the whole of a script.
fn failed_code<'a>(scene: &Scene<'a>) -> Option<(&'a Script, Span)> {
    let mut frames = scene.evidence.failure.stack.iter().rev();
    let (script, frame) = frames.find_map(|it| Some((scene.sources.by_frame(&it.file)?, it)))?;
    let offset = script.offset_of(frame.line, frame.column)?;
    let declarations = script.calls.iter().map(|it| it.last()).filter(|it| {
        it.title().is_some() || it.method.starts_with("before") || it.method.starts_with("after")
    });
    let around = declarations.map(|it| it.span.clone()).filter(|it| it.contains(&offset));
    Some((script, around.min_by_key(|it| it.len()).unwrap_or(0..script.text.len())))
}
