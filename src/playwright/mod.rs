//! What Fixwright knows about Playwright itself.

pub mod api;
pub mod channel;
pub mod held;
pub mod live;
pub mod title;
