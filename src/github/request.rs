//! One request to GitHub, within its rate limits, and what its refusals mean.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use reqwest::{Method, header::HeaderMap};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::{Position, Url};

use super::GitHub;
use crate::{
    config,
    error::{Code, Error, Result},
    http,
    text::head,
    threads::lock,
    types::parse_json,
};

/// What GitHub asks for when it names no time.
const USUAL_WAIT: Duration = Duration::from_secs(60);
/// It covers the limits that last a minute, also by a clock that is a little off. After a longer one
/// the case ends for now, and its fix is kept.
const LONGEST_WAIT: Duration = Duration::from_secs(90);
const MAX_WAITS: usize = 3;
/// The pauses before each further try, after a server's error.
const PAUSES: [Duration; 3] =
    [Duration::from_millis(500), Duration::from_secs(1), Duration::from_secs(2)];

pub struct Answer<T> {
    pub value: T,
    pub has_next_page: bool,
}

impl GitHub<'_> {
    /// `route` follows the repository's own. `deed` reads on from "Could not".
    pub(super) async fn send<T: DeserializeOwned>(
        &self,
        deed: &str,
        method: Method,
        route: &str,
        body: Option<Value>,
    ) -> Result<Answer<T>> {
        let config::GitHub { owner, repo, .. } = self.settings;
        self.send_to(deed, method, format!("/repos/{owner}/{repo}{route}"), body).await
    }

    /// `route` follows the API's address. The request may be sent more than once.
    pub(super) async fn send_to<T: DeserializeOwned>(
        &self,
        deed: &str,
        method: Method,
        mut route: String,
        body: Option<Value>,
    ) -> Result<Answer<T>> {
        let config::GitHub { owner, repo, base_url, token, .. } = self.settings;
        let failed = |why: String| {
            Error::new(Code::GitHub, format!("Could not {deed} of {owner}/{repo}: {why}"))
        };
        let unusable = |cause: String| {
            failed(format!(
                "{base_url} gave no usable answer ({cause}). Check `github.baseUrl` and the network."
            ))
        };
        let (mut limits, mut failures, mut redirects) = (0, 0, 0);
        while limits <= MAX_WAITS {
            let not_before = lock(&self.cache.0).not_before;
            let Some(wait) = wait_until(not_before) else { break };
            tokio::time::sleep(wait).await;
            let exchanged = self.exchange(&method, &route, body.as_ref()).await;
            // A connection may have been dropped. A second failure is more likely a wrong address.
            if exchanged.is_err() && failures == 0 {
                failures += 1;
                continue;
            }
            let (status, headers, text) = exchanged.map_err(unusable)?;
            let is_limited = status == 429
                || (status == 403
                    && (text.contains("rate limit") || headers.contains_key("retry-after")));
            lock(&self.cache.0).not_before = end_of_limit(&headers, is_limited);
            match status {
                _ if is_limited => limits += 1,
                200..=299 => {
                    let has_next_page = headers
                        .get("link")
                        .and_then(|it| it.to_str().ok())
                        .is_some_and(|it| it.contains("rel=\"next\""));
                    let value = parse_json(&text)
                        .and_then(T::deserialize)
                        .map_err(|cause| unusable(cause.to_string()))?;
                    return Ok(Answer { value, has_next_page });
                }
                // A repository that has moved answers for its former name in this way.
                301 | 302 | 307 | 308 => {
                    route = redirected(status, base_url, &headers, redirects).map_err(unusable)?;
                    redirects += 1;
                }
                500.. if failures < PAUSES.len() => {
                    tokio::time::sleep(PAUSES[failures]).await;
                    failures += 1;
                }
                _ => {
                    let answer = parse_json(&text).unwrap_or_default();
                    return Err(failed(refusal(status, &answer, token)));
                }
            }
        }
        let until = chrono::DateTime::<chrono::Utc>::from(
            lock(&self.cache.0).not_before.unwrap_or_else(SystemTime::now),
        );
        Err(failed(format!(
            "GitHub's rate limit is reached. Try again after {}.",
            until.format("%H:%M:%S UTC")
        )))
    }

    /// Returns the status, the headers and the body, or else why there is no answer.
    async fn exchange(
        &self,
        method: &Method,
        route: &str,
        body: Option<&Value>,
    ) -> std::result::Result<(u16, HeaderMap, String), String> {
        let response = match *method {
            Method::POST => self.client._post(route, body).await,
            Method::PATCH => self.client._patch(route, body).await,
            _ => self.client._get(route).await,
        };
        let response = response.map_err(|cause| http::root_cause(&cause))?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = self.client.body_to_string(response).await;
        Ok((status, headers, text.map_err(|cause| http::root_cause(&cause))?))
    }
}

/// `None` when the end of the limit is too far off to wait for.
fn wait_until(end_of_limit: Option<SystemTime>) -> Option<Duration> {
    let wait = end_of_limit.and_then(|it| it.duration_since(SystemTime::now()).ok());
    Some(wait.unwrap_or_default()).filter(|it| *it <= LONGEST_WAIT)
}

/// The route that a redirect names, or else why it is not followed.
fn redirected(
    status: u16,
    base_url: &Url,
    headers: &HeaderMap,
    followed: usize,
) -> std::result::Result<String, String> {
    let location = headers.get("location").and_then(|it| it.to_str().ok());
    let target = location.and_then(|it| base_url.join(it).ok());
    let target = target.ok_or("its redirect names no address")?;
    http::check_redirect(status, base_url, &target, followed)?;
    Ok(target[Position::BeforePath..Position::AfterQuery].to_owned())
}

/// An answer that uses up the last request says so too.
fn end_of_limit(headers: &HeaderMap, is_limited: bool) -> Option<SystemTime> {
    let seconds = |name: &str| {
        headers
            .get(name)?
            .to_str()
            .ok()?
            .trim()
            .parse::<u32>()
            .ok()
            .map(|it| Duration::from_secs(it.into()))
    };
    let reset = seconds("x-ratelimit-reset")
        .filter(|_| seconds("x-ratelimit-remaining") == Some(Duration::ZERO));
    let asked = seconds("retry-after").filter(|_| is_limited).map(|it| SystemTime::now() + it);
    asked
        .or(reset.map(|it| UNIX_EPOCH + it + Duration::from_secs(1)))
        .or(is_limited.then(|| SystemTime::now() + USUAL_WAIT))
}

fn refusal(status: u16, answer: &Value, token: &str) -> String {
    let details =
        answer["errors"].as_array().into_iter().flatten().map(|it| match it["message"].as_str() {
            Some(message) => format!(": {message}"),
            None => format!(": {it}"),
        });
    let said = head(
        &format!(
            "{}{}",
            answer["message"].as_str().unwrap_or("no reason given"),
            details.collect::<String>()
        ),
        500,
    );
    let remedy = match status {
        401 if token.starts_with("ghs_") => {
            " Check `github.token`. The token of a GitHub App lasts an hour, so make one in each job, with actions/create-github-app-token."
        }
        401 => " Check `github.token`.",
        403 if said.contains("Actions is not permitted") => {
            " Allow Actions to create pull requests in the repository's settings, or use another token."
        }
        403 => " Give `github.token` write access to contents and pull requests.",
        404 => {
            " Check `github.owner` and `github.repo`, and that `github.token` may see the repository."
        }
        500.. => " Try again later.",
        _ => "",
    };
    format!("GitHub answered {status} ({said}).{remedy}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn header(name: &'static str, value: &str) -> HeaderMap {
        let mut headers = HeaderMap::new();
        headers.insert(name, value.parse().unwrap());
        headers
    }

    #[test]
    fn a_limit_of_a_minute_is_waited_out_and_one_of_an_hour_is_not() {
        let wait = |headers: HeaderMap| wait_until(end_of_limit(&headers, true));
        assert!(wait(HeaderMap::new()).is_some());
        assert!(wait(header("retry-after", "60")).is_some());
        assert_eq!(wait(header("retry-after", "3600")), None);
        assert_eq!(wait_until(None), Some(Duration::ZERO));
    }

    #[test]
    fn a_redirect_is_followed_only_on_the_same_server() {
        let api = Url::parse("https://git.example/api/v3").unwrap();
        let route = |location: &str| redirected(301, &api, &header("location", location), 0).ok();
        assert_eq!(
            route("https://git.example/api/v3/repositories/7/pulls?page=2").as_deref(),
            Some("/api/v3/repositories/7/pulls?page=2")
        );
        assert_eq!(route("https://other.example/api/v3/repositories/7"), None);
        assert_eq!(route("http://git.example/api/v3/repositories/7"), None);
        let after = |followed| redirected(301, &api, &header("location", "/again"), followed);
        assert_eq!(after(4).unwrap(), "/again");
        assert_eq!(after(5).unwrap_err(), "it redirects too often");
    }

    #[test]
    fn a_refused_token_of_an_app_is_said_to_last_an_hour() {
        assert!(refusal(401, &Value::Null, "ghs_old").contains("lasts an hour"));
        assert!(!refusal(401, &Value::Null, "ghp_old").contains("lasts an hour"));
    }
}
