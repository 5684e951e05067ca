//! Names the cause of a failure by where the broken code is and what it says. Two tests that trip
//! over one locator in a page object have one cause, whatever their ids and messages.

use crate::{
    evidence::Evidence,
    repair::locator,
    script::Sources,
    text::{collapse, digest},
};

/// `script` is the entry of `sources`.
pub fn of(evidence: &Evidence, sources: &Sources, script: &str) -> String {
    let statement = || {
        evidence.failure.stack.iter().find_map(|frame| {
            let script = sources.by_frame(&frame.file)?;
            Some((
                script,
                script.statement_at(script.offset_of(frame.line, frame.column)?)?.clone(),
            ))
        })
    };
    let parts = match locator::broken_code(evidence, sources).or_else(statement) {
        Some((script, span)) => {
            let code = collapse(&script.text[span.clone()]).replace([' ', '\'', '"', '`', ';'], "");
            [script.path.clone(), script.names_around(span.start).join("\n"), code]
        }
        None => {
            let sought = evidence.failure.locator.iter().flatten().next().map(|it| it.to_string());
            let said = crate::text::regex!(r"\d+").replace_all(&evidence.failure.headline, "");
            [script.to_owned(), String::new(), sought.unwrap_or_else(|| said.into_owned())]
        }
    };
    digest(&parts.join("\0"))
}
