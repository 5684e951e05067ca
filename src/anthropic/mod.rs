//! The Messages API: what each model accepts, one streamed request, and its reply.

mod client;
mod failure;
mod image;
mod models;
mod prompt;
mod reply;
mod request;

pub use client::Client;
pub use failure::Failure;
pub use image::image_block;
pub use models::{Model, is_retired};
pub use prompt::{Prompt, tool_result};
pub use reply::{Reply, Usage};
pub use request::request;
use serde_json::{Value, json};

pub fn text_block(text: impl Into<String>) -> Value {
    json!({ "type": "text", "text": text.into() })
}
