//! What a page reported while the script ran: requests, console messages and exceptions.

use serde_json::Value;
use url::Url;

use crate::{
    redact,
    text::{first_line, head, regex},
};

#[derive(Debug, Clone)]
pub struct Happening {
    pub page: Option<String>,
    /// The test that it belongs to.
    pub(super) test: String,
    /// Milliseconds since the epoch. For a request, its start.
    pub time: f64,
    pub kind: HappeningKind,
}

#[derive(Debug, Clone)]
pub enum HappeningKind {
    Request(Request),
    Console { level: String, text: String },
    PageError { message: String, stack: String },
}

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    /// Without its query, which may hold a token.
    pub url: String,
    /// Negative while there is no answer.
    pub status: i64,
    pub failure: Option<String>,
    /// In milliseconds, once it has ended.
    pub duration: Option<f64>,
    pub purpose: Purpose,
    /// The script answered it, or aborted it, itself.
    pub is_mocked: bool,
    /// The script made it itself, through `request`.
    pub is_own: bool,
    pub(super) frame: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The page itself.
    Document,
    /// A `fetch`, an `XMLHttpRequest` or a frame's document.
    Data,
    Script,
    /// A picture, a font, a style sheet or a beacon.
    Other,
}

#[cfg(test)]
impl Happening {
    pub fn of_kind(kind: HappeningKind) -> Self {
        Self { page: None, test: String::new(), time: 0.0, kind }
    }
}

impl Request {
    /// From an entry in HAR form.
    pub(super) fn read(entry: &Value) -> Option<Self> {
        let headers = || entry["request"]["headers"].as_array().into_iter().flatten();
        let header = |name: &str| {
            headers().find(|it| it["name"].as_str().is_some_and(|it| it.eq_ignore_ascii_case(name)))?["value"].as_str()
        };
        // Older traces do not have the type.
        let kind =
            entry["_resourceType"].as_str().or(header("sec-fetch-dest")).or(header("accept"));
        let purpose = match kind.unwrap_or("*/*") {
            "document" => Purpose::Document,
            accepted if accepted.starts_with("text/html") => Purpose::Document,
            "script" => Purpose::Script,
            "xhr" | "fetch" | "empty" | "iframe" | "*/*" => Purpose::Data,
            accepted if accepted.contains("json") => Purpose::Data,
            _ => Purpose::Other,
        };
        let url = entry["request"]["url"].as_str()?;
        Some(Self {
            method: entry["request"]["method"].as_str()?.to_owned(),
            url: url.split(['?', '#']).next()?.to_owned(),
            status: entry["response"]["status"].as_i64().unwrap_or(-1),
            failure: entry["response"]["_failureText"].as_str().map(str::to_owned),
            duration: entry["time"].as_f64().filter(|&it| it >= 0.0),
            purpose,
            is_mocked: entry["_wasFulfilled"] == true || entry["_wasAborted"] == true,
            is_own: entry["_apiRequest"] == true || entry["_apiRequestRef"].is_string(),
            frame: entry["_frameref"].as_str().map(str::to_owned),
        })
    }

    pub fn is_refused(&self) -> bool {
        matches!(self.status, 401 | 403 | 407 | 429)
    }

    /// Such as `GET /api/orders answered 500`. The origin is named unless it is that of `page_url`.
    pub fn describe(&self, page_url: &str) -> String {
        let origin =
            Url::parse(page_url).map(|it| it.origin().ascii_serialization()).unwrap_or_default();
        let path = self.url.strip_prefix(&origin).filter(|it| it.starts_with('/'));
        let (method, address) = (&self.method, head(path.unwrap_or(&self.url), 200));
        match &self.failure {
            Some(failure) if self.status < 400 => {
                format!("{method} {address} failed with {failure}")
            }
            _ => format!("{method} {address} answered {}", self.status),
        }
    }
}

/// Returns the address of the first document that a page loaded.
pub(super) fn first_address<'a>(happenings: &'a [Happening], page: &str) -> Option<&'a str> {
    let mut own = happenings.iter().filter(|it| it.page.as_deref() == Some(page));
    own.find_map(|it| match &it.kind {
        HappeningKind::Request(it) if it.purpose == Purpose::Document => Some(it.url.as_str()),
        _ => None,
    })
}

/// Whether a page needs what is at `address`: it is the site's own, and does not just watch.
pub fn is_needed_by(page_url: &str, address: &str) -> bool {
    let watches = regex!(
        r"(?ix)[/._-](analytics?|tracke?r?|telemetry|collect|beacon|metrics?|logs?|logging|sentry|ads?|pixel|rum|ping
            |heartbeat|gtm|gtag|hotjar|insights|vitals|csp-report|favicon|hot-update|webpack-hmr|third-party|vendor-widget)([/._-]|$)"
    );
    let [Ok(page), Ok(url)] = [page_url, address].map(Url::parse) else { return false };
    let path =
        url.path().strip_prefix(page.path().trim_end_matches('/')).filter(|it| it.starts_with('/'));
    let path = path.unwrap_or(url.path());
    // `/api/metrics/revenue` is the page's own data, where `/api/metrics` and `/metrics/batch` are not.
    let is_data = regex!(r"^/api/(v\d+/)?\w+/.").is_match(path)
        && !regex!(r"(?i)/(events?|batch|send|views?|hit|track|collect)(/|$)").is_match(path);
    let host = url.host_str().filter(|it| Some(*it) != page.host_str()).unwrap_or("");
    site_of(&url) == site_of(&page)
        && !watches.is_match(&format!("/{host}/"))
        && (is_data || !watches.is_match(path))
}

/// The domain that somebody has registered, by the public suffix list, or else the whole host.
fn site_of(url: &Url) -> Option<&str> {
    url.domain().and_then(psl::domain_str).or(url.host_str())
}

/// The cookies, the credentials in headers and the tokens in the address of an entry in HAR form.
pub(super) fn secrets_in(entry: &Value) -> Vec<String> {
    let mut secrets = redact::in_text(entry["request"]["url"].as_str().unwrap_or(""));
    for side in ["request", "response"] {
        let headers = entry[side]["headers"].as_array().into_iter().flatten();
        for (name, value) in headers
            .filter_map(|it| Some((it["name"].as_str()?.to_lowercase(), it["value"].as_str()?)))
        {
            if name.ends_with("cookie") {
                let pairs = value.split('\n').flat_map(|line| {
                    line.split(';').take(if name == "cookie" { usize::MAX } else { 1 })
                });
                let pairs = pairs.filter_map(|it| it.trim().split_once('='));
                secrets.extend(
                    pairs
                        .filter(|(name, value)| redact::is_secret_cookie(name, value))
                        .map(|it| it.1.to_owned()),
                );
            } else if redact::is_secret_name(&name) && !name.starts_with("access-control") {
                secrets
                    .extend(value.rsplit(' ').next().filter(|it| it.len() >= 6).map(str::to_owned));
            } else if name == "location" {
                secrets.extend(redact::in_text(value));
            }
        }
    }
    secrets
}

impl HappeningKind {
    /// Whether all that it names is on another site than `page_url`, as an advertisement is.
    pub(super) fn is_of_other_site(&self, page_url: &str) -> bool {
        let text = match self {
            Self::Request(request) => &request.url,
            Self::Console { text, .. } => text,
            Self::PageError { stack, .. } => stack,
        };
        let Ok(page) = Url::parse(page_url) else { return false };
        // The browser's refusal of a request also names the page that made it.
        let text = regex!(r"from origin '[^']*'").replace_all(text, "");
        let addresses = regex!(r#"\b(?:https?|wss?)://[^\s/'")]+"#)
            .find_iter(&text)
            .filter_map(|it| Url::parse(it.as_str()).ok());
        let addresses: Vec<_> = addresses.collect();
        !addresses.is_empty() && addresses.iter().all(|it| site_of(it) != site_of(&page))
    }

    pub(super) fn as_trouble(&self) -> Option<String> {
        let text = match self {
            Self::Request(request) => {
                let has_failed = request.failure.as_ref().is_some_and(|it| !it.contains("ABORTED"));
                ((request.status >= 400 || has_failed) && !request.url.ends_with("/favicon.ico"))
                    .then(|| request.describe(""))?
            }
            // The browser logs each failed request once more.
            Self::Console { level, text }
                if level == "error" && !text.starts_with("Failed to load resource") =>
            {
                format!("console error: {}", first_line(text))
            }
            Self::Console { .. } => return None,
            Self::PageError { message, .. } => format!("page exception: {}", first_line(message)),
        };
        Some(head(&text, 300))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_names_only_other_sites_is_noise() {
        let is_noise = |text: &str| {
            HappeningKind::Console { level: "error".into(), text: text.into() }
                .is_of_other_site("https://www.shop.example/")
        };
        assert!(is_noise(
            "Access to 'https://ads.example/a' from origin 'https://www.shop.example' has been blocked"
        ));
        assert!(!is_noise("https://api.shop.example/cart did not load https://ads.example/a"));
        assert!(!is_noise("The cart is empty"));
    }

    #[test]
    fn a_site_ends_at_its_public_suffix() {
        for (page, host, is_same) in [
            ("www.example.com", "api.example.com", true),
            ("www.example.co.uk", "api.example.co.uk", true),
            ("example.co.uk", "other.co.uk", false),
            ("shop.github.io", "other.github.io", false),
            ("www.shop.internal", "api.shop.internal", true),
            ("localhost:3000", "localhost:4000", true),
            ("10.0.0.1", "10.1.0.1", false),
            ("[::1]", "[::1]:4000", true),
        ] {
            let (page, address) = (format!("http://{page}/"), format!("http://{host}/orders"));
            assert_eq!(is_needed_by(&page, &address), is_same, "{page} and {address}");
        }
    }
}
