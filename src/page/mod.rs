//! A saved page, and Playwright's locators evaluated against it.
//!
//! A saved page has no layout and no computed style. An element counts as hidden only when its
//! markup says so.

mod aria;
mod css;
mod dom;
mod html;
mod locator;
mod query;
mod selector;

pub use css::Css;
pub use dom::{DEEPEST, Element, Node, Page, Tag};
pub use html::parse_html;
pub use locator::{Locator, Step, TextMatch};
pub use selector::parse_selector;
