//! Tells the writes that only accompany a step, as analytics do, from those that are its work.
//!
//! Such a write may differ without rejecting an edit, since a report of a click names the control
//! as it is called now. It is still kept from the server until the edit has been accepted. The
//! runs show which writes these are. Their addresses and field names are not looked at.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::baseline::{Recording, Write};

const CLICKS: &[&str] = &["click", "dblclick", "tap", "check", "uncheck"];

/// How sure it is that a write is only analytics.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// It may as well be the step's own work, sent to an endpoint that serves everything.
    Possible,
    /// It reports several controls by name, or goes out unprompted as a beacon or to another host.
    Certain,
}

pub struct Analytics {
    /// The routes that report clicks.
    reports: HashMap<String, Certainty>,
    /// Each route with a field of it that has named a clicked control.
    naming_fields: HashSet<(String, String)>,
    unprompted: Vec<Write>,
}

impl Analytics {
    pub fn learn(runs: [&Recording; 2]) -> Self {
        let writes = runs.iter().flat_map(|run| &run.writes);
        let unprompted: Vec<_> = writes.clone().filter(|it| it.is_unprompted).cloned().collect();
        let naming_fields = writes
            .flat_map(|write| {
                let naming = write.fields.iter().filter(|it| !it.names_steps.is_empty());
                naming.map(|field| (write.to_string(), field.name_in_any_item()))
            })
            .collect();
        let mut reports = HashMap::new();
        for (route, certainty) in runs.into_iter().flat_map(click_reports) {
            let known = reports.entry(route).or_insert(certainty);
            *known = certainty.max(*known);
        }
        Self { reports, naming_fields, unprompted }
    }

    /// Whether the field `name` of `write` is one in which its route names the clicked control.
    pub fn names_control(&self, write: &Write, name: &str) -> bool {
        let key = write.field(name).map(|field| (write.to_string(), field.name_in_any_item()));
        key.is_some_and(|it| self.naming_fields.contains(&it))
    }

    pub fn classify(&self, write: &Write) -> Option<Certainty> {
        let is_like = |other: &Write| {
            if write.other_host().is_some()
                && write.other_host() == other.other_host()
                && write.is_beacon
            {
                return Some(Certainty::Certain);
            }
            if !other.has_route_of(write) {
                return None;
            }
            if write.is_beacon {
                return Some(Certainty::Certain);
            }
            (write.other_host().is_some() || shape(write) == shape(other))
                .then_some(Certainty::Possible)
        };
        // An endpoint that takes reports may take the work of a step too, which names no control.
        let has_name = write.fields.iter().any(|it| self.names_control(write, &it.name));
        let report = self.reports.get(&write.to_string());
        let report = report.map(|&it| if has_name { it } else { Certainty::Possible });
        self.unprompted.iter().filter_map(is_like).chain(report).max()
    }
}

fn shape(write: &Write) -> BTreeSet<String> {
    write.fields.iter().map(|field| field.name_in_any_item()).collect()
}

/// The routes in which one field names the clicked control, for at least half of the clicks.
pub fn click_reports(run: &Recording) -> Vec<(String, Certainty)> {
    let is_click =
        |step: &usize| run.steps.get(*step).is_some_and(|it| CLICKS.contains(&it.method.as_str()));
    let clicks = (0..run.steps.len()).filter(is_click).count();
    let mut named = HashMap::<(String, String), HashSet<usize>>::new();
    // PUT, PATCH and DELETE are about a record that exists, which a report never is.
    for write in run.writes.iter().filter(|it| matches!(it.method.as_str(), "POST" | "WS")) {
        for field in &write.fields {
            let steps = named.entry((write.to_string(), field.name_in_any_item())).or_default();
            steps.extend(field.names_steps.iter().copied().filter(is_click));
        }
    }
    let reports =
        named.into_iter().filter(|(_, steps)| !steps.is_empty() && 2 * steps.len() >= clicks);
    reports
        .map(|((route, _), steps)| {
            let controls: HashSet<_> = steps.iter().map(|&step| &run.steps[step].locator).collect();
            let is_certain = controls.len() > 1 && 2 * steps.len() > clicks;
            (route, if is_certain { Certainty::Certain } else { Certainty::Possible })
        })
        .collect()
}
