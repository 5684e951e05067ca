//! What one run of one test did. Text is redacted, and values are digests.

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use super::{Field, Write, pages::Pages};
use crate::page::Page;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Recording {
    /// The calls that succeeded, in the order of the run.
    pub steps: Vec<Step>,
    pub writes: Vec<Write>,
    /// The page once it had settled after the last step. A bare trace does not show it.
    pub end: Option<View>,
    /// Whether storage and cookies were observed. A bare trace does not show them.
    pub has_state: bool,
    /// Whether this comes from a baseline of format 1, which has a single digest for each write,
    /// and knows nothing of addresses, form values, dialogs or what a style sheet hides.
    pub is_format_1: bool,
    /// Whether this is the run of a repair that was not verified, so that it proves nothing itself.
    #[serde(default)]
    pub is_unverified: bool,
    /// The old commit that was run, if the run was made in order to have a reference.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// A digest of each request that failed and each exception, as `fault_of` makes them.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub faults: BTreeSet<String>,
    /// The route of each request that format 1 would have taken for a write, GraphQL queries included.
    #[serde(skip)]
    pub routes_in_format_1: HashSet<String>,
    #[serde(flatten)]
    pub(super) pages: Pages,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Step {
    /// The locator as Playwright prints it. It is empty for a call that has none, such as `goto`.
    pub locator: String,
    pub method: String,
    /// Whether it operates the page or navigates, where the other steps only look.
    pub acts: bool,
    /// Whether it compares its element with an expected value.
    pub has_expected_value: bool,
    /// The page as the call saw it. The elements that it hit have the attribute `TARGET`.
    pub view: Option<View>,
    /// The entries of storage and the cookies that changed between this step and the next action.
    pub state_changes: Vec<Field>,
    /// The routes from which the page first read data after this step.
    pub reads: Vec<String>,
    pub events: Vec<Event>,
}

/// A page at one moment.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct View {
    pub(super) page: u32,
    /// The path of the address, for people.
    pub path: String,
    pub address: Vec<Field>,
}

/// A dialog, a popup or a download.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    /// A noun for people, such as "download".
    pub kind: String,
    /// A digest of the dialog's type or the file's name, without its numbers.
    pub detail: String,
}

impl Recording {
    /// Returns `None` when the file that this came from is damaged.
    pub fn page(&self, view: &View) -> Option<Page> {
        self.pages.get(view.page).map(|root| Page::new(&root))
    }

    pub fn page_at(&self, step: usize) -> Option<Page> {
        self.page(self.steps[step].view.as_ref()?)
    }
}
