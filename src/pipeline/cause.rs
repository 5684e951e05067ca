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
    // Open pull requests are known by their cause, which for a read has always been its check.
    let failure = evidence.check_of_read.as_ref().unwrap_or(&evidence.failure);
    let broken_code = match evidence.check_of_read {
        Some(_) => None,
        None => locator::broken_code(evidence, sources),
    };
    let statement = || {
        failure.stack.iter().find_map(|frame| {
            let script = sources.by_frame(&frame.file)?;
            Some((
                script,
                script.statement_at(script.offset_of(frame.line, frame.column)?)?.clone(),
            ))
        })
    };
    let parts = match broken_code.or_else(statement) {
        Some((script, span)) => {
            let code = collapse(&script.text[span.clone()]).replace([' ', '\'', '"', '`', ';'], "");
            [script.path.clone(), script.names_around(span.start).join("\n"), code]
        }
        None => {
            let sought = failure.locator.iter().flatten().next().map(|it| it.to_string());
            let said = crate::text::regex!(r"\d+").replace_all(&failure.headline, "");
            [script.to_owned(), String::new(), sought.unwrap_or_else(|| said.into_owned())]
        }
    };
    digest(&parts.join("\0"))
}
