//! Permits a timeout that stays moderate.

use super::Review;
use crate::guard::{EditKind, Rule, step::Step, term::Term};

/// A timeout may grow to Playwright's default, or to `MAX_GROWTH` times what it was.
const DEFAULT_MS: f64 = 30_000.0;
const MAX_GROWTH: f64 = 3.0;

impl Review<'_> {
    pub(super) fn timeout(&mut self, old: Option<&Term>, step: &Step) {
        if old == step.timeout.as_ref() {
            return;
        }
        let Some(new) = &step.timeout else {
            let what = format!("{} now has the default timeout", step.describe());
            return self.permit(EditKind::RaiseTimeout, &step.place, what);
        };
        let place = if new.place.is_changed { &new.place } else { &step.place };
        let limit =
            (old.and_then(Term::as_number).unwrap_or(DEFAULT_MS) * MAX_GROWTH).max(DEFAULT_MS);
        // A timeout of 0 never ends.
        if new.as_number().is_some_and(|it| it > 0.0 && it <= limit) {
            self.permit(EditKind::RaiseTimeout, place, format!("a timeout is now {new} ms"));
        } else {
            let what =
                format!("the timeout is {}, where 1 to {limit} ms would be moderate", new.shown());
            self.reject(Rule::Timeout, place, what);
        }
    }
}
