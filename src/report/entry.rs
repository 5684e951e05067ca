//! A case that has ended, as the command line's reports show it.

use serde_json::Value;

use crate::{details::CaseDetails, types::Verdict};

/// All its text is redacted.
pub struct Entry {
    pub summary: Value,
    pub verdict: Verdict,
    pub reason: String,
    /// What the user should do, in one line.
    pub next: String,
    pub details: CaseDetails,
}

impl Entry {
    pub fn is_fixed(&self) -> bool {
        matches!(self.verdict, Verdict::Repaired | Verdict::Duplicate)
    }

    /// The verdict, with how far a repair can be trusted.
    pub fn label(&self) -> String {
        match (self.verdict, self.summary["assurance"].as_str()) {
            (Verdict::Repaired, Some(assurance)) => format!("repaired, {assurance}"),
            (verdict, _) => verdict.label().to_owned(),
        }
    }

    pub fn seconds(&self) -> f64 {
        self.summary["totalDuration"].as_f64().unwrap_or(0.0) / 1000.0
    }

    pub fn cost(&self) -> f64 {
        self.summary["totalCostUsd"].as_f64().unwrap_or(0.0)
    }
}
