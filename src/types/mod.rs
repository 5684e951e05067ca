//! The data that crosses to JavaScript. `index.d.ts` is generated from it, doc comments included.

mod agent;
mod case;
mod json;
mod outcome;

pub use agent::*;
pub use case::*;
pub use json::*;
pub use outcome::*;

/// A new id such as `fc-2024-01-15-k3x9q2m7`: today's date and a random part.
pub fn generate_id(prefix: &str) -> String {
    let random: String = (0..8).map(|_| fastrand::digit(36)).collect();
    format!("{prefix}-{}-{random}", chrono::Utc::now().format("%Y-%m-%d"))
}
