//! What rules a candidate out, however alike it looks. An invariant also judges edits that others
//! made, so it speaks only on positive evidence and stays silent when in doubt.

mod conditions;
pub(super) mod one_to_one;
pub(super) mod same_record;

pub use conditions::{Purpose, has_other_value, meets_conditions};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Invariant {
    SameRecord,
    OneToOne,
    /// This one needs the locator, so `meets_conditions` checks it and `identity` does not.
    OwnConditions,
}

impl Invariant {
    /// Returns a clause about the candidate.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::SameRecord => "it is in another row or card",
            Self::OneToOne => "it was on the old page too, as another element",
            Self::OwnConditions => "it is not in the state or the place that the locator asks for",
        }
    }
}

#[cfg(test)]
mod examples {
    use crate::{
        matcher::{Identity, identity},
        page::{Element, Page, parse_html},
    };

    /// Calls `judge` with the element of each page that has the attribute `it`.
    pub fn with_marked<T>(old: &str, new: &str, judge: impl Fn(Element, Element) -> T) -> T {
        let pages = [old, new].map(|html| Page::new(&parse_html(html).unwrap()));
        let [old, new] =
            pages.each_ref().map(|page| page.elements().find(|it| it.has("it")).unwrap());
        judge(old, new)
    }

    pub fn identity_of(old: &str, new: &str) -> Identity {
        with_marked(old, new, identity)
    }
}
