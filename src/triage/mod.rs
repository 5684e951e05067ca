//! Decides from the evidence whether the script is what is broken, before anything is edited.

use crate::{evidence::Evidence, text::regex, types::Verdict};

/// A cause that no edit to the script should answer.
pub struct Finding {
    pub verdict: Verdict,
    pub reason: String,
}

impl Finding {
    pub fn new(verdict: Verdict, reason: impl Into<String>) -> Self {
        Self { verdict, reason: reason.into() }
    }
}

/// In order. The first rule that finds something decides.
const RULES: &[fn(&Evidence) -> Option<Finding>] = &[unreachable_site];

pub fn triage(evidence: &Evidence) -> Option<Finding> {
    RULES.iter().find_map(|rule| rule(evidence))
}

/// The failing call could not connect, or the browser was showing its own error page.
fn unreachable_site(evidence: &Evidence) -> Option<Finding> {
    let no_connection = regex!(
        r"(?x) net::ERR_(CONNECTION_\w+|NAME_NOT_RESOLVED|NAME_RESOLUTION_FAILED|ADDRESS_\w+|TIMED_OUT|
            INTERNET_DISCONNECTED|NETWORK_CHANGED|EMPTY_RESPONSE|(PROXY|TUNNEL)_CONNECTION_FAILED|
            CERT_\w+|SSL_\w+)
        | NS_ERROR_(CONNECTION_REFUSED|UNKNOWN_HOST|NET_TIMEOUT|NET_RESET|OFFLINE)
        | Could\ not\ (connect\ to|resolve\ host)
        | \bE(CONNREFUSED|NOTFOUND|HOSTUNREACH|AI_AGAIN)\b"
    );
    let is_error_page =
        evidence.page.as_ref().is_some_and(|it| it.url.starts_with("chrome-error:"));
    let headline = &evidence.failure.headline;
    let proof = match () {
        () if evidence.failure.locator.is_none() && no_connection.is_match(headline) => headline,
        () if is_error_page => evidence.troubles.iter().rfind(|it| no_connection.is_match(it))?,
        () => return None,
    };
    Some(Finding {
        verdict: Verdict::Environment,
        reason: format!(
            "The site could not be reached ({}). Bring it up, or check the address in the script.",
            proof.trim_end_matches('.')
        ),
    })
}
