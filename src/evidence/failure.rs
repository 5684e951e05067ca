//! What failed, whether it was read from a trace or from an error message.

use super::trace::Call;
use crate::{
    page::Locator,
    text::{first_line, head, regex},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Symptom {
    /// The locator matched nothing.
    Missing,
    /// The locator matched several elements.
    Ambiguous,
    /// The element was there, or no element is involved.
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Frame {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

#[derive(Debug, Clone)]
pub struct Failure {
    /// One line for people.
    pub headline: String,
    /// The whole error, with its call log.
    pub detail: String,
    pub symptom: Symptom,
    /// The error says why the locator could not be read.
    pub locator: Option<Result<Locator, String>>,
    /// Playwright's name for the call, such as `click` or `expect`.
    pub action: String,
    /// The call asks that something be absent, or counts. Another element would change its meaning.
    pub is_about_absence: bool,
    /// Innermost first.
    pub stack: Vec<Frame>,
    /// The script failed without printing an error.
    pub is_silent: bool,
}

impl Failure {
    pub(super) fn of_call(call: &Call) -> Self {
        let error = call.error.as_deref().unwrap_or("It was still waiting when the run ended.");
        let locator = call.selector.as_deref().map(Locator::from_selector);
        let symptom = match locator {
            Some(_) => symptom(&format!("{error}\n{}", call.log.join("\n"))),
            None => Symptom::Other,
        };
        let mut log = call.log.clone();
        log.dedup();
        let subject = call.describe();
        let detail = head(&format!("{subject}: {error}\n{}", log.join("\n")), 4000);
        let error = match (&call.expectation, call.received()) {
            (Some(_), _) if symptom == Symptom::Missing => "no element was found".to_owned(),
            (Some(_), Some(received)) if symptom == Symptom::Other => match &call.expected {
                Some(expected) => format!("expected {expected}, received \"{received}\""),
                None => format!("received \"{received}\""),
            },
            _ if let Some(obstacle) = call.obstacle() => format!("it is covered by {obstacle}"),
            _ => first_line(error).trim_start_matches("Error: ").trim_end_matches(':').to_owned(),
        };
        Self {
            headline: head(&format!("{subject}: {error}"), 1000),
            detail,
            symptom,
            locator,
            action: call.method.clone(),
            is_about_absence: call.is_about_absence,
            stack: call.stack.clone(),
            is_silent: false,
        }
    }

    /// A trace does not say that an assertion matched several elements. Its `printed` error does.
    pub(super) fn of_call_and(call: &Call, printed: &Self) -> Self {
        let own = Self::of_call(call);
        if own.symptom == Symptom::Ambiguous
            || printed.symptom != Symptom::Ambiguous
            || !own.has_locator_of(printed)
        {
            return own;
        }
        let headline = head(
            &format!("{}: strict mode violation: it matches several elements", call.describe()),
            1000,
        );
        Self { headline, detail: printed.detail.clone(), symptom: Symptom::Ambiguous, ..own }
    }

    pub(super) fn has_locator_of(&self, other: &Self) -> bool {
        match (&self.locator, &other.locator) {
            // As printed, since a message does not name the test id attribute.
            (Some(Ok(own)), Some(Ok(other))) => own.to_string() == other.to_string(),
            _ => false,
        }
    }
}

/// Reads an error together with its call log.
pub(super) fn symptom(text: &str) -> Symptom {
    let was_found = regex!(r"locator resolved to|attempting \w+ action|unexpected value .[^<]");
    let was_sought = regex!(
        r"waiting for (locator|getBy|frameLocator)|(?i:failed to find element matching selector)"
    );
    if text.contains("strict mode violation") {
        Symptom::Ambiguous
    } else if text.contains("resolved to 0 elements")
        && !regex!(r"resolved to [1-9]").is_match(text)
        || was_sought.is_match(text) && !was_found.is_match(text)
    {
        Symptom::Missing
    } else {
        Symptom::Other
    }
}
