//! Sends one request and reads its events. Whether to try again is said here, and done by the caller.

use std::time::Duration;

use futures::{StreamExt, stream::BoxStream};
use reqwest::{Response, redirect::Policy};
use serde_json::Value;
use sse_stream::{Sse, SseStream};
use tokio::time::timeout;

use crate::{config::Ai, http, text::head, types::parse_json};

/// A later version refuses `temperature` on every model.
const API_VERSION: &str = "2023-06-01";
const LONGEST_SILENCE: Duration = Duration::from_secs(120);
const LARGEST_STREAM: usize = 64 << 20;

#[derive(Debug)]
pub struct Failure {
    /// 0 when there was no answer, or it broke off.
    pub status: u16,
    pub message: String,
    pub may_pass: bool,
    /// How long the API asked us to wait.
    wait: Option<Duration>,
}

impl Failure {
    fn broken(message: impl Into<String>) -> Self {
        Self { status: 0, message: message.into(), may_pass: true, wait: None }
    }

    fn of_error(status: u16, body: &Value, text: &str) -> Self {
        let error = &body["error"];
        let is_spend_cap = text.contains("enforced_spend_limit_reached");
        let may_pass = matches!(status, 408 | 409 | 429 | 500..) && !is_spend_cap;
        let mut message = head(error["message"].as_str().unwrap_or(text).trim(), 500);
        message.extend(body["request_id"].as_str().map(|id| format!(", request {id}")));
        Self { status, message, may_pass, wait: None }
    }

    async fn of_response(response: Response) -> Self {
        let header = |name| Some(response.headers().get(name)?.to_str().ok()?.trim().to_owned());
        let seconds = |name, scale: f64| {
            Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * scale).ok()
        };
        let until_date = || {
            let date = chrono::DateTime::parse_from_rfc2822(&header("retry-after")?).ok()?;
            (date.to_utc() - chrono::Utc::now()).to_std().ok()
        };
        let wait = seconds("retry-after-ms", 0.001)
            .or_else(|| seconds("retry-after", 1.0))
            .or_else(until_date);
        let advice = header("x-should-retry").and_then(|it| it.parse().ok());
        let status = response.status().as_u16();
        let text = response.text().await.unwrap_or_default();
        let failure = Self::of_error(status, &parse_json(&text).unwrap_or_default(), &text);
        Self { may_pass: advice.unwrap_or(failure.may_pass), wait, ..failure }
    }

    /// What the API asked for, or else half a second, doubling up to eight, less some jitter.
    pub fn pause_before(&self, retry: u32) -> Duration {
        let seconds = (0.5 * 2_f64.powi(retry.min(8) as i32)).min(8.0);
        self.wait.unwrap_or(Duration::from_secs_f64(seconds * (1.0 - fastrand::f64() / 4.0)))
    }
}

pub struct Client {
    http: reqwest::Client,
    silence: Duration,
}

impl Client {
    /// The error reads as a clause.
    pub fn new(ai: &Ai) -> Result<Self, String> {
        // A stalled stream must leave the conversation time to try again.
        let silence = (ai.timeout / 3).min(LONGEST_SILENCE);
        // A redirect would take the key along to another host.
        let http =
            http::client(&ai.network, |it| it.redirect(Policy::none()).read_timeout(silence))?;
        Ok(Self { http, silence })
    }

    /// What the API answers when asked about the model, which costs nothing. The error reads as a clause.
    pub async fn status_of_model(&self, ai: &Ai) -> Result<u16, String> {
        let url = format!("{}/v1/models/{}", ai.base_url.as_str().trim_end_matches('/'), ai.model);
        let request = self.http.get(url).header("anthropic-version", API_VERSION);
        let sent = request.header("x-api-key", ai.api_key.as_deref().unwrap_or("")).send().await;
        sent.map(|it| it.status().as_u16()).map_err(|cause| http::root_cause(&cause))
    }

    pub async fn send(&self, ai: &Ai, body: &Value) -> Result<Events, Failure> {
        let url = format!("{}/v1/messages", ai.base_url.as_str().trim_end_matches('/'));
        let mut request = self.http.post(url).header("anthropic-version", API_VERSION).json(body);
        request = request.header("x-api-key", ai.api_key.as_deref().unwrap_or(""));
        if !ai.betas.is_empty() {
            request = request.header("anthropic-beta", ai.betas.join(","));
        }
        let sent = timeout(self.silence, request.send())
            .await
            .map_err(|_| Failure::broken("it did not answer in time"))?;
        let response = sent.map_err(|cause| {
            let message = http::root_cause(&cause);
            Failure { may_pass: !message.contains("certificate"), ..Failure::broken(message) }
        })?;
        if !response.status().is_success() {
            return Err(Failure::of_response(response).await);
        }
        let kind = response.headers().get("content-type").and_then(|it| it.to_str().ok());
        if !kind.is_some_and(|it| it.starts_with("text/event-stream")) {
            return Err(Failure {
                may_pass: false,
                ..Failure::broken("its answer is not an event stream")
            });
        }
        let mut left = LARGEST_STREAM;
        let bytes = response.bytes_stream().take_while(move |chunk| {
            left = left.saturating_sub(chunk.as_ref().map_or(0, |it| it.len()));
            std::future::ready(left > 0)
        });
        Ok(Events(SseStream::from_bytes_stream(bytes).boxed()))
    }
}

pub struct Events(BoxStream<'static, Result<Sse, sse_stream::Error>>);

impl Events {
    /// The next event. The caller stops at `message_stop`, so an end before that is a failure.
    pub async fn next(&mut self) -> Result<Value, Failure> {
        loop {
            let event =
                self.0.next().await.ok_or_else(|| Failure::broken("the stream ended early"))?;
            let event = event.map_err(|cause| {
                Failure::broken(format!("the stream broke off: {}", http::root_cause(&cause)))
            })?;
            let Some(text) = event.data else { continue };
            let event =
                parse_json(&text).map_err(|_| Failure::broken("an event is not valid JSON"))?;
            if event["type"] == "ping" {
                continue;
            } else if event["type"] != "error" {
                return Ok(event);
            }
            let status = match event["error"]["type"].as_str().unwrap_or("") {
                "invalid_request_error" => 400,
                "authentication_error" => 401,
                "billing_error" => 402,
                "permission_error" => 403,
                "rate_limit_error" => 429,
                "overloaded_error" => 529,
                _ => 500,
            };
            return Err(Failure::of_error(status, &event, &text));
        }
    }
}
