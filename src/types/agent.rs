//! The original package's agent types, which programs written against it import.
#![allow(dead_code)]

use ts_rs::TS;

use super::{FailureAnalysis, ProposedFix, Timestamp};

#[derive(TS)]
#[ts(optional_fields, rename_all = "camelCase")]
pub struct AgentFixerConfig {
    pub model: Option<String>,
    pub max_turns: Option<u32>,
    pub timeout: Option<u64>,
    pub verbosity: Option<VerbosityLevel>,
}

/// How much is printed to stderr. Events do not depend on it.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
    TS,
)]
#[serde(rename_all = "lowercase")]
pub enum VerbosityLevel {
    Quiet,
    #[default]
    Normal,
    Verbose,
}

#[derive(TS)]
#[ts(optional_fields, rename_all = "camelCase")]
pub struct AgentFixResult {
    pub success: bool,
    pub analysis: Option<FailureAnalysis>,
    pub proposed_fix: Option<ProposedFix>,
    pub session_id: Option<String>,
    pub error: Option<String>,
    pub total_cost_usd: Option<f64>,
    pub duration: Option<u64>,
    pub edits: Option<Vec<EditInfo>>,
}

#[derive(TS)]
#[ts(rename_all = "camelCase")]
pub struct EditInfo {
    pub file_path: String,
    pub old_string: String,
    pub new_string: String,
    #[ts(inline)]
    pub timestamp: Timestamp,
}

#[derive(TS)]
#[ts(optional_fields, rename_all = "camelCase")]
pub struct ReadInfo {
    pub file_path: String,
    pub lines_read: Option<usize>,
    #[ts(inline)]
    pub timestamp: Timestamp,
}

#[derive(TS)]
#[ts(optional_fields)]
pub struct BashInfo {
    pub command: String,
    pub description: Option<String>,
    #[ts(inline)]
    pub timestamp: Timestamp,
}

#[derive(TS)]
#[ts(optional_fields)]
pub struct GrepInfo {
    pub pattern: String,
    pub path: Option<String>,
    pub glob: Option<String>,
    #[ts(inline)]
    pub timestamp: Timestamp,
}

#[derive(TS)]
#[ts(optional_fields)]
pub struct GlobInfo {
    pub pattern: String,
    pub path: Option<String>,
    #[ts(inline)]
    pub timestamp: Timestamp,
}
