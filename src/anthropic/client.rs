//! Sends one request and reads its events. It is the caller that tries again.

use std::time::Duration;

use futures::{StreamExt, stream::BoxStream};
use reqwest::{RequestBuilder, Response, redirect::Policy};
use serde_json::{Value, json};
use sse_stream::{Sse, SseStream};
use tokio::time::timeout;

use super::Failure;
use crate::{config::Ai, http, types::parse_json};

/// A later version refuses `temperature` on every model.
const API_VERSION: &str = "2023-06-01";
const LONGEST_SILENCE: Duration = Duration::from_secs(120);
const LARGEST_STREAM: usize = 64 << 20;

pub struct Client {
    http: reqwest::Client,
    silence: Duration,
}

impl Client {
    /// The error reads as a clause.
    pub fn new(ai: &Ai) -> Result<Self, String> {
        if let Some(obstacle) = ai.sign_in.obstacle {
            return Err(obstacle.cause());
        }
        // A stalled stream must leave the conversation time to try again.
        let silence = (ai.timeout / 3).min(LONGEST_SILENCE);
        // A redirect would take the key, the token and the headers along to another host.
        let http =
            http::client(&ai.network, |it| it.redirect(Policy::none()).read_timeout(silence))?;
        Ok(Self { http, silence })
    }

    /// Tries the sign-in and the model with requests that cost nothing. Many gateways list no
    /// models, so counting tokens is the second try.
    pub async fn check(&self, ai: &Ai) -> Result<(), Failure> {
        let model = &ai.models.first;
        let lookup = self.http.get(address(ai, &format!("models/{model}")));
        let first = match self.expect_json(ai, lookup).await {
            Err(failure) if failure.status != 0 || !failure.may_pass => failure,
            other => return other,
        };
        let body = json!({ "model": model, "messages": [{ "role": "user", "content": "Hello" }] });
        let count = self.http.post(address(ai, "messages/count_tokens")).json(&body);
        match self.expect_json(ai, count).await {
            Err(failure) if matches!(failure.status, 404 | 405 | 501) => Err(first),
            other => other,
        }
    }

    async fn expect_json(&self, ai: &Ai, request: RequestBuilder) -> Result<(), Failure> {
        let response = self.sign_and_send(ai, request).await?;
        if content_type(&response).contains("json") {
            Ok(())
        } else {
            Err(Failure::foreign("its answer is not JSON"))
        }
    }

    async fn sign_and_send(&self, ai: &Ai, request: RequestBuilder) -> Result<Response, Failure> {
        let mut request =
            request.header("anthropic-version", API_VERSION).headers(ai.sign_in.headers.clone());
        if !ai.betas.is_empty() {
            // This adds to a header of that name among the user's own.
            request = request.header("anthropic-beta", ai.betas.join(","));
        }
        let sent = timeout(self.silence, request.send())
            .await
            .map_err(|_| Failure::broken("it did not answer in time"))?;
        let response = sent.map_err(|cause| Failure::unanswered(http::root_cause(&cause)))?;
        if !response.status().is_success() {
            return Err(Failure::of_response(response).await);
        }
        Ok(response)
    }

    pub async fn send(&self, ai: &Ai, body: &Value) -> Result<Events, Failure> {
        let request = self.http.post(address(ai, "messages")).json(body);
        let response = self.sign_and_send(ai, request).await?;
        if !content_type(&response).starts_with("text/event-stream") {
            return Err(Failure::foreign("its answer is not an event stream"));
        }
        let mut left = LARGEST_STREAM;
        let bytes = response.bytes_stream().take_while(move |chunk| {
            left = left.saturating_sub(chunk.as_ref().map_or(0, |it| it.len()));
            std::future::ready(left > 0)
        });
        Ok(Events(SseStream::from_bytes_stream(bytes).boxed()))
    }
}

fn address(ai: &Ai, path: &str) -> String {
    format!("{}/v1/{path}", ai.sign_in.base_url.as_str().trim_end_matches('/'))
}

fn content_type(response: &Response) -> &str {
    response.headers().get("content-type").and_then(|it| it.to_str().ok()).unwrap_or("")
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
