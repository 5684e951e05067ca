//! What became of an attempt and of a case.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use ts_rs::TS;

use super::FailureCaseStatus;

/// An instant as RFC 3339 text. The JavaScript shell turns it into a `Date`.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[ts(type = "Date")]
pub struct Timestamp(String);

impl Timestamp {
    pub fn now() -> Self {
        Self(chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Millis, true))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FixAttemptStatus {
    Pending,
    Analyzing,
    Fixing,
    Validating,
    Success,
    Failed,
    Regression,
    NewError,
}

#[skip_serializing_none]
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct FixAttempt {
    pub id: String,
    pub failure_case_id: String,
    /// Counts from 1.
    pub attempt_number: u32,
    pub status: FixAttemptStatus,
    #[ts(inline)]
    pub started_at: Timestamp,
    #[ts(inline)]
    pub completed_at: Option<Timestamp>,
    pub analysis: Option<FailureAnalysis>,
    /// The latest edit. The summary's `changes` has them all.
    pub proposed_fix: Option<ProposedFix>,
    pub validation_result: Option<ValidationResult>,
    pub error: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CauseType {
    SelectorChanged,
    TimingIssue,
    PageFlowChange,
    ElementState,
    ApiChange,
    Unknown,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FailureAnalysis {
    pub cause_type: CauseType,
    pub explanation: String,
    pub suggested_approach: String,
    /// From 0 to 1. It ranks kinds of evidence, and is not a measured probability.
    pub confidence: f64,
}

/// One stretch of changed lines.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ProposedFix {
    /// Relative to the repository's root.
    pub file_path: String,
    /// It is empty for lines that are inserted before the line `lineRange.start`.
    pub original_code: String,
    pub fixed_code: String,
    pub line_range: LineRange,
    pub explanation: String,
}

/// Lines of the original file, counted from 1, both ends included.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, TS)]
pub struct LineRange {
    pub start: usize,
    pub end: usize,
}

#[skip_serializing_none]
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ValidationResult {
    pub success: bool,
    /// Milliseconds, over all runs of this validation.
    pub duration: u64,
    pub error: Option<String>,
    /// The end of the last run's output.
    pub output: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Repaired,
    Duplicate,
    NotReproduced,
    AppDefect,
    NoSafeFix,
    Environment,
}

impl Verdict {
    /// For people.
    pub fn label(self) -> &'static str {
        match self {
            Self::Repaired => "repaired",
            Self::Duplicate => "duplicate",
            Self::NotReproduced => "not reproduced",
            Self::AppDefect => "app defect",
            Self::NoSafeFix => "no safe fix",
            Self::Environment => "environment",
        }
    }

    pub fn summary_status(self) -> SummaryStatus {
        match self {
            Self::Repaired | Self::Duplicate => SummaryStatus::Fixed,
            _ => SummaryStatus::Unfixable,
        }
    }

    /// The status that the case's source is given.
    pub fn case_status(self) -> FailureCaseStatus {
        match self {
            Self::Repaired | Self::Duplicate => FailureCaseStatus::Fixed,
            Self::Environment => FailureCaseStatus::Pending,
            _ => FailureCaseStatus::Unfixable,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum SummaryStatus {
    Fixed,
    #[default]
    Unfixable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Repairer {
    Healer,
    Agent,
}

#[skip_serializing_none]
#[derive(Debug, Clone, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct FixCompletionSummary {
    pub failure_case_id: String,
    #[ts(inline)]
    pub status: SummaryStatus,
    pub attempts: u32,
    /// Milliseconds.
    pub total_duration: u64,
    pub successful_attempt: Option<FixAttempt>,
    pub pr_number: Option<u64>,
    pub pr_url: Option<String>,
    /// Why the case ended as it did, and what to do next.
    pub reason: Option<String>,
    pub verdict: Option<Verdict>,
    /// The branch that holds the fix.
    pub branch: Option<String>,
    #[ts(inline)]
    pub repaired_by: Option<Repairer>,
    pub total_cost_usd: Option<f64>,
    /// How often the script was run.
    pub runs: Option<u32>,
    pub changes: Option<Vec<ProposedFix>>,
    /// How far a fix can be trusted. It is `verified` when its run matches a run from when the test
    /// passed, and `unverified` when it passes and nothing contradicts it.
    #[ts(inline)]
    pub assurance: Option<Assurance>,
    /// The lines of one plausible edit that only a person may decide on. It is never committed.
    pub suggestions: Option<Vec<ProposedFix>>,
    /// A short code for what changed, such as `renamed`, `moved`, `removed`, `behaves_differently`
    /// or `wrong_value`. Later releases may add more.
    pub diagnosis: Option<String>,
    /// Where the failing step is.
    #[ts(inline)]
    pub location: Option<Location>,
    /// The commit that broke the test, for a repair and for a defect alike.
    #[ts(inline)]
    pub culprit: Option<Culprit>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Culprit {
    /// The full hash.
    pub commit: String,
    pub subject: String,
    /// Its files that may have done it, relative to the repository's root.
    pub files: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Assurance {
    Verified,
    Unverified,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Location {
    /// Relative to the repository's root.
    pub file: String,
    pub line: usize,
}
