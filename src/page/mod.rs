//! A saved page, and Playwright's locators evaluated against it.
//!
//! A saved page has no layout. An element counts as hidden when its markup or a style sheet says
//! so, and not when it merely has no size.

mod aria;
mod css;
mod dom;
mod html;
mod locator;
mod print_selector;
mod query;
mod selector;
mod style;
mod xpath;

pub use css::{Compound, Css};
pub use dom::{Element, MAX_DEPTH, Node, Page, Tag, Visit};
pub use html::parse_html;
pub use locator::{Locator, Step, TextMatch};
pub use selector::parse_selector;
pub use style::WIDTH;
