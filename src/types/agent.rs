//! What the agent reports, in the original package's shapes.

use serde::Serialize;
use serde_with::skip_serializing_none;
use ts_rs::TS;

use super::{FailureAnalysis, ProposedFix, Timestamp};

/// The original's options. `AgentFixerOptions` adds every field of `AiConfig`.
#[allow(dead_code)]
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

#[skip_serializing_none]
#[derive(Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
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

#[skip_serializing_none]
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct EditInfo {
    pub file_path: String,
    pub old_string: String,
    pub new_string: String,
    #[ts(inline)]
    pub timestamp: Timestamp,
}

#[skip_serializing_none]
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ReadInfo {
    pub file_path: String,
    pub lines_read: Option<usize>,
    #[ts(inline)]
    pub timestamp: Timestamp,
}

#[skip_serializing_none]
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct BashInfo {
    pub command: String,
    pub description: Option<String>,
    #[ts(inline)]
    pub timestamp: Timestamp,
}

#[skip_serializing_none]
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct GrepInfo {
    pub pattern: String,
    pub path: Option<String>,
    pub glob: Option<String>,
    #[ts(inline)]
    pub timestamp: Timestamp,
}

#[skip_serializing_none]
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct GlobInfo {
    pub pattern: String,
    pub path: Option<String>,
    #[ts(inline)]
    pub timestamp: Timestamp,
}
