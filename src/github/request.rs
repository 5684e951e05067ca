//! One request to GitHub, within its rate limits, and what its refusals mean.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use reqwest::{Method, header::HeaderMap};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::GitHub;
use crate::{
    config,
    error::{Code, Error, Result},
    http,
    text::head,
    threads::lock,
    types::parse_json,
};

/// A longer limit ends the case for now. Its fix waits for the next run.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// What GitHub asks for when it names no time.
const USUAL_WAIT: Duration = Duration::from_secs(60);
const MAX_TRIES: usize = 4;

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
        let config::GitHub { owner, repo, base_url, .. } = self.settings;
        let failed = |why: String| {
            Error::new(Code::GitHub, format!("Could not {deed} of {owner}/{repo}: {why}"))
        };
        let unusable = |cause: String| {
            failed(format!(
                "{base_url} gave no usable answer ({cause}). Check `github.baseUrl` and the network."
            ))
        };
        let route = format!("/repos/{owner}/{repo}{route}");
        for _ in 0..MAX_TRIES {
            let wait = lock(&self.cache.0)
                .not_before
                .and_then(|it| it.duration_since(SystemTime::now()).ok());
            match wait {
                Some(wait) if wait > LONGEST_WAIT => break,
                Some(wait) => tokio::time::sleep(wait).await,
                None => {}
            }
            let exchange = async {
                let response = match method {
                    Method::POST => self.client._post(&route, body.as_ref()).await?,
                    Method::PATCH => self.client._patch(&route, body.as_ref()).await?,
                    _ => self.client._get(&route).await?,
                };
                let (status, headers) = (response.status().as_u16(), response.headers().clone());
                Ok::<_, octocrab::Error>((
                    status,
                    headers,
                    self.client.body_to_string(response).await?,
                ))
            };
            let (status, headers, text) =
                exchange.await.map_err(|cause| unusable(http::root_cause(&cause)))?;
            let is_limited = status == 429
                || (status == 403
                    && (text.contains("rate limit") || headers.contains_key("retry-after")));
            lock(&self.cache.0).not_before = end_of_limit(&headers, is_limited);
            let json = parse_json(&text);
            match status {
                _ if is_limited => {}
                200..300 => {
                    let has_next_page = headers
                        .get("link")
                        .and_then(|it| it.to_str().ok())
                        .is_some_and(|it| it.contains("rel=\"next\""));
                    let value = json
                        .and_then(T::deserialize)
                        .map_err(|cause| unusable(cause.to_string()))?;
                    return Ok(Answer { value, has_next_page });
                }
                _ => return Err(failed(refusal(status, &json.unwrap_or_default()))),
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

fn refusal(status: u16, answer: &Value) -> String {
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
