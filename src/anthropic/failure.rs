//! A request that failed: whether to try again, what it was about, and what to tell the user.

use std::time::Duration;

use reqwest::Response;
use serde_json::Value;

use crate::{
    config::Ai,
    text::{head, regex},
    types::parse_json,
};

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
    pub(super) fn broken(message: impl Into<String>) -> Self {
        Self { status: 0, message: message.into(), may_pass: true, wait: None }
    }

    pub(super) fn of_error(status: u16, body: &Value, text: &str) -> Self {
        let error = &body["error"];
        let is_spend_cap = text.contains("enforced_spend_limit_reached");
        let may_pass = matches!(status, 408 | 409 | 429 | 500..) && !is_spend_cap;
        let mut message = head(error["message"].as_str().unwrap_or(text).trim(), 500);
        message.extend(body["request_id"].as_str().map(|id| format!(", request {id}")));
        Self { status, message, may_pass, wait: None }
    }

    pub(super) async fn of_response(response: Response) -> Self {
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

    /// Says that the answer is not the API's, as when a gateway shows its login page.
    pub(super) fn foreign(message: &str) -> Self {
        Self { may_pass: false, ..Self::broken(message) }
    }

    /// Says that no answer came. A certificate that is refused once is refused again.
    pub(super) fn unanswered(message: String) -> Self {
        Self { may_pass: !message.contains("certificate"), ..Self::broken(message) }
    }

    pub fn is_missing_model(&self, model: &str) -> bool {
        self.status == 404 && !self.is_about_workspace() && !self.is_about_pictures(model)
    }

    /// Servers agree on no status for a model without vision: llama.cpp answers 500, and others 400
    /// or 404. A request that is too large is so because of its pictures, if it has any.
    pub fn is_about_pictures(&self, model: &str) -> bool {
        let words = regex!(r"(?i)\b(images?|image_url|vision|multi-?modal)\b");
        match self.status {
            413 => true,
            400 | 404 | 415 | 422 | 500 | 501 => words.is_match(&self.message.replace(model, "")),
            _ => false,
        }
    }

    fn is_about_workspace(&self) -> bool {
        let message = self.message.to_lowercase();
        message.contains("anthropic-workspace-id")
            || (self.status == 404 && message.contains("workspace") && !message.contains("model"))
    }

    /// What happened to a request for `model`, and what to do about it.
    pub fn explain(&self, ai: &Ai, model: &str) -> String {
        let Self { status, message, .. } = self;
        let remedy = match status {
            0 => {
                let address = ai.sign_in.base_url.origin().ascii_serialization();
                return format!(
                    "The Anthropic API at {address} could not be used ({message}). Check `baseUrl`, the \
                     network, and NODE_EXTRA_CA_CERTS if a proxy is in between."
                );
            }
            _ if self.is_about_workspace() => {
                "Give the id of the key's workspace as `anthropic-workspace-id`, in `headers` or \
                 ANTHROPIC_CUSTOM_HEADERS."
                    .to_owned()
            }
            401 | 403 => ai.sign_in.remedy(),
            404 if model != ai.models.first => format!("Check `fallbackModel`, which is {model}."),
            404 => format!("Check {}, which is {model}, and `baseUrl`.", ai.models.source),
            407 => "Put the proxy's user and password into its address.".to_owned(),
            300..=399 => "Set `baseUrl` to the address that it redirects to.".to_owned(),
            402 | 429 => "Check the account's limits and credit.".to_owned(),
            500.. => "Try again later.".to_owned(),
            _ => "Check the agent's options.".to_owned(),
        };
        format!("The Anthropic API answered {status} ({message}). {remedy}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(status: u16, message: &str) -> Failure {
        Failure::of_error(status, &Value::Null, message)
    }

    #[test]
    fn a_refused_picture_is_told_from_an_outage_and_from_a_missing_model() {
        assert!(failure(500, "image input is not supported").is_about_pictures("local"));
        assert!(failure(400, "local is not a multimodal model").is_about_pictures("local"));
        assert!(!failure(500, "Internal server error").is_about_pictures("local"));
        assert!(failure(404, "model: big-vision").is_missing_model("big-vision"));
        assert!(!failure(404, "No endpoints support image input").is_missing_model("local"));
        assert!(!failure(404, "Workspace not found").is_missing_model("local"));
    }
}
