//! The requests that fail and the exceptions that are thrown. Real pages have some even while their
//! tests pass, and those explain no failure.

use std::collections::BTreeSet;

use url::Url;

use super::{field::short_digest, write::route_of};
use crate::{
    evidence::{Happening, HappeningKind, Request},
    redact::Redactor,
    text::{first_line, regex},
};

/// Returns a digest that is the same for the same fault in another run, if `happening` is one.
pub fn fault_of(happening: &Happening, redactor: &Redactor) -> Option<String> {
    let fault = match &happening.kind {
        HappeningKind::Request(request) if request.status >= 400 || request.failure.is_some() => {
            format!("{} {} {:?}", target_of(request, redactor)?, request.status, request.failure)
        }
        HappeningKind::PageError { message, .. } => {
            // A short number is a status or a code, and a long one a port, a time or an id.
            regex!(r"\d{4,}").replace_all(first_line(message), "").into_owned()
        }
        _ => return None,
    };
    Some(short_digest(&fault))
}

/// The faults of a run. A request that has also been answered well is left out, since the test may
/// have needed that answer.
pub(super) fn faults_in(happenings: &[&Happening], redactor: &Redactor) -> BTreeSet<String> {
    let target = |happening: &Happening, fits: fn(&Request) -> bool| match &happening.kind {
        HappeningKind::Request(request) if fits(request) => target_of(request, redactor),
        _ => None,
    };
    let answered: BTreeSet<_> = happenings
        .iter()
        .filter_map(|it| target(it, |it| (200..400).contains(&it.status)))
        .collect();
    let lasting = happenings
        .iter()
        .filter(|it| target(it, |_| true).is_none_or(|it| !answered.contains(&it)));
    lasting.filter_map(|it| fault_of(it, redactor)).collect()
}

/// It has the host, unless that is this machine.
fn target_of(request: &Request, redactor: &Redactor) -> Option<String> {
    let url = Url::parse(&request.url).ok()?;
    Some(format!("{} {}", request.method, route_of(&url, "http://localhost", redactor)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_long_numbers_are_left_out_of_an_exception() {
        let fault = |message: &str| {
            let kind =
                HappeningKind::PageError { message: message.to_owned(), stack: String::new() };
            fault_of(&Happening::of_kind(kind), &Redactor::default())
        };
        assert_eq!(fault("No socket at port 40123"), fault("No socket at port 40999"));
        assert_ne!(fault("Request failed with 401"), fault("Request failed with 500"));
    }
}
