//! What Fixwright knows about Playwright itself.

pub mod api;
pub mod live;
pub mod title;
