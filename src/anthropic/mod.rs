//! The Messages API: what each model accepts, one streamed request, and its reply.

mod client;
mod image;
mod models;
mod reply;
mod request;

pub use client::{Client, Failure};
pub use image::image_block;
pub use models::{Model, is_retired};
pub use reply::{Reply, Usage};
pub use request::{Prompt, request};
use serde_json::{Value, json};

pub fn text_block(text: impl Into<String>) -> Value {
    json!({ "type": "text", "text": text.into() })
}
