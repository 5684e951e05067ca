//! How the failing run differs from the reference, for the agent to start from.

use std::collections::HashSet;

use super::scene::{Case, Scene, usable_controls};
use crate::page::{Element, Page};

const MAX_CONTROLS: usize = 15;

/// Elements come as their summaries.
pub struct Differences {
    /// What the failing call found when the test passed.
    pub old_target: Option<String>,
    /// The writes that the action before it made then, and has not made now.
    pub owed_writes: Vec<String>,
    pub new_controls: Vec<String>,
    pub lost_controls: Vec<String>,
}

impl Differences {
    /// Returns `None` when there is no reference, or no saved page.
    pub fn of(case: &Case) -> Option<Self> {
        let reference = case.reference.as_ref()?;
        let scene = Scene::new(case, case.failure.page.as_ref()?);
        let only_in = |own: &Page, other: &Page| {
            let mut known: HashSet<_> = usable_controls(other).map(Element::summary).collect();
            let is_new = |summary: &String| known.insert(summary.clone());
            usable_controls(own).map(Element::summary).filter(is_new).take(MAX_CONTROLS).collect()
        };
        let old_page = scene.old_page.as_ref();
        Some(Self {
            old_target: scene.old_target().map(Element::summary),
            owed_writes: reference
                .owed_writes(&case.failure, &case.redactor)
                .iter()
                .map(ToString::to_string)
                .collect(),
            new_controls: old_page.map_or_else(Vec::new, |old| only_in(&scene.page, old)),
            lost_controls: old_page.map_or_else(Vec::new, |old| only_in(old, &scene.page)),
        })
    }
}
