//! The config as users write it. Fields that the original requires are required in TypeScript too,
//! and get their defaults here; `FixwrightConfig` is this with everything optional.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::types::VerbosityLevel;

#[derive(Debug, Default, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ResolvedAiFixConfig {
    pub ai: AiConfig,
    pub git: GitConfig,
    /// Without it, a fix stays on a local branch.
    pub github: Option<GitHubConfig>,
    pub validation: ValidationConfig,
    pub fixing: FixingConfig,
    /// The folder that scripts are run from, inside a git repository. Default: the current one.
    pub work_dir: String,
    pub verbosity: Option<VerbosityLevel>,
    pub workspace: Option<WorkspaceConfig>,
    pub guard: Option<GuardConfig>,
    /// More strings or patterns to hide in events, logs, commit messages and pull requests.
    #[ts(optional, type = "Array<string | RegExp>")]
    pub redact: Option<Vec<Redaction>>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "it must be a string or a RegExp")]
pub enum Redaction {
    Literal(String),
    Pattern { source: String, flags: String },
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct AiConfig {
    /// Default: `ANTHROPIC_API_KEY`.
    pub api_key: String,
    /// Default: `ANTHROPIC_BASE_URL`.
    pub base_url: Option<String>,
    /// More headers for each request, over those of `ANTHROPIC_CUSTOM_HEADERS`.
    #[ts(optional, type = "Record<string, string>")]
    pub headers: Option<BTreeMap<String, String>>,
    /// An id, or `sonnet`, `opus`, `haiku` or `fable`. Default: `ANTHROPIC_MODEL`, else `sonnet`.
    pub model: Option<String>,
    /// One model, or several with commas between them.
    pub fallback_model: Option<String>,
    pub max_tokens: Option<u32>,
    pub max_thinking_tokens: Option<u32>,
    pub max_turns: Option<u32>,
    pub max_budget_usd: Option<f64>,
    /// Milliseconds per conversation.
    pub timeout: Option<u64>,
    pub temperature: Option<f64>,
    pub permission_mode: Option<PermissionMode>,
    pub allow_dangerously_skip_permissions: Option<bool>,
    pub allowed_tools: Option<Vec<String>>,
    pub disallowed_tools: Option<Vec<String>>,
    #[ts(inline)]
    pub tools: Option<Tools>,
    #[ts(inline)]
    pub system_prompt: Option<SystemPrompt>,
    #[ts(optional, type = "Record<string, McpServerConfig>")]
    pub mcp_servers: Option<BTreeMap<String, McpServerConfig>>,
    #[ts(optional, type = "Array<SdkBeta>")]
    pub betas: Option<Vec<String>>,
    pub setting_sources: Option<Vec<SettingSource>>,
    pub additional_directories: Option<Vec<String>>,
    #[ts(optional, type = "Record<string, string>")]
    pub env: Option<BTreeMap<String, String>>,
    pub executable: Option<JsRuntime>,
    pub executable_args: Option<Vec<String>>,
    pub include_partial_messages: Option<bool>,
    pub enable_file_checkpointing: Option<bool>,
    pub send_screenshots: Option<bool>,
    #[ts(optional, type = "(data: string) => void")]
    pub stderr: Option<Callback>,
    #[ts(optional, type = "ToolPermissionFn")]
    pub can_use_tool: Option<Callback>,
}

/// Stands for a function, which stays on the JavaScript side.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged, expecting = "it must be a function")]
pub enum Callback {
    Function {
        #[serde(rename = "$function")]
        present: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PermissionMode {
    Default,
    AcceptEdits,
    BypassPermissions,
    Plan,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum SettingSource {
    User,
    Project,
    Local,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum JsRuntime {
    Node,
    Bun,
    Deno,
}

/// A field that has exactly one valid value.
macro_rules! literal {
    ($name:ident, $text:literal) => {
        #[derive(Debug, Clone, Copy, Serialize, Deserialize, TS)]
        pub enum $name {
            #[serde(rename = $text)]
            Only,
        }
    };
}
literal!(PresetTag, "preset");
literal!(PresetName, "claude_code");
literal!(StdioTag, "stdio");
literal!(SseTag, "sse");
literal!(HttpTag, "http");

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(
    untagged,
    expecting = "it must be an array of tool names, or { type: 'preset', preset: 'claude_code' }"
)]
pub enum Tools {
    Named(Vec<String>),
    Preset {
        #[ts(inline)]
        r#type: PresetTag,
        #[ts(inline)]
        preset: PresetName,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(
    untagged,
    expecting = "it must be a string, or { type: 'preset', preset: 'claude_code', append }"
)]
pub enum SystemPrompt {
    Text(String),
    Preset {
        #[ts(inline)]
        r#type: PresetTag,
        #[ts(inline)]
        preset: PresetName,
        #[ts(optional)]
        append: Option<String>,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(
    untagged,
    expecting = "it must be { command, args, env } or { type: 'http' | 'sse', url, headers }"
)]
pub enum McpServerConfig {
    Stdio(McpStdioServerConfig),
    Sse(McpSSEServerConfig),
    Http(McpHttpServerConfig),
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct McpStdioServerConfig {
    #[ts(inline)]
    pub r#type: Option<StdioTag>,
    pub command: String,
    pub args: Option<Vec<String>>,
    #[ts(optional, type = "Record<string, string>")]
    pub env: Option<BTreeMap<String, String>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct McpSSEServerConfig {
    #[ts(inline)]
    pub r#type: SseTag,
    pub url: String,
    #[ts(optional, type = "Record<string, string>")]
    pub headers: Option<BTreeMap<String, String>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct McpHttpServerConfig {
    #[ts(inline)]
    pub r#type: HttpTag,
    pub url: String,
    #[ts(optional, type = "Record<string, string>")]
    pub headers: Option<BTreeMap<String, String>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct GitConfig {
    pub base_branch: String,
    pub fix_branch_prefix: String,
    /// Default: git's own identity.
    #[ts(inline)]
    pub commit_author: Option<CommitAuthor>,
    /// Whether to push the branch to `origin`. Default: whether `github` is set.
    pub push: Option<bool>,
    /// Whether `runOnce()` and `fixwright fix` make one branch for all their fixes. Default: false.
    pub together: Option<bool>,
}

impl Default for GitConfig {
    fn default() -> Self {
        Self {
            base_branch: "main".into(),
            fix_branch_prefix: "fix/stepwright-".into(),
            commit_author: None,
            push: None,
            together: None,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct CommitAuthor {
    pub name: String,
    pub email: String,
}

#[derive(Debug, Default, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct GitHubConfig {
    /// Default: `GITHUB_TOKEN`.
    pub token: String,
    pub owner: String,
    pub repo: String,
    /// The API's address. Default: `GITHUB_API_URL`, else GitHub's.
    pub base_url: Option<String>,
    pub labels: Option<Vec<String>>,
    /// Logins, or `organization/team`.
    pub reviewers: Option<Vec<String>>,
    pub draft: Option<bool>,
    /// No pull request is opened while this many fixes are open. Default: 10.
    pub max_open_prs: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ValidationConfig {
    /// The Stepwright CLI. It is given `run <script>`.
    pub stepwright_path: String,
    /// Milliseconds per run. Default: 120000, and 900000 under Playwright Test, which has its own.
    pub timeout: Option<u64>,
    /// Extra runs when a run gave no verdict. They never turn red into green. Default: 2.
    pub retries: Option<u32>,
    pub runner: Option<RunnerName>,
    /// Such as `node {script}`. No shell reads it, and the path is passed as one argument.
    pub command: Option<String>,
    /// How often the untouched script may be run to see it fail. Default: 1.
    pub reproduce_runs: Option<u32>,
    /// How often in a row the repaired script must pass. Default: 2.
    pub passes: Option<u32>,
    /// The most runs that one case may make. Default: 20.
    pub max_runs: Option<u32>,
    /// A shell command that resets test data before each run.
    pub before_run: Option<String>,
}

impl Default for ValidationConfig {
    fn default() -> Self {
        Self {
            stepwright_path: super::DEFAULT_STEPWRIGHT.into(),
            timeout: None,
            retries: None,
            runner: None,
            command: None,
            reproduce_runs: None,
            passes: None,
            max_runs: None,
            before_run: None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum RunnerName {
    Auto,
    Stepwright,
    Playwright,
    Command,
}

#[derive(Debug, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct FixingConfig {
    /// Fresh conversations with the agent. The healer works inside the first attempt.
    pub max_attempts: u32,
    /// How often a rejected edit or a red run is fed back into one conversation.
    pub max_retries_per_attempt: u32,
    /// The least time between two attempts, and before a run is retried. Default: 1000.
    pub cooldown_ms: Option<u64>,
    /// Whether the built-in locator healer is used. Default: true.
    pub healer: Option<bool>,
    /// Whether old commits may be run, to find where a test passed. Default: true.
    pub history: Option<bool>,
    /// The most cases at a time. Default: 1.
    pub concurrency: Option<u32>,
}

impl Default for FixingConfig {
    fn default() -> Self {
        Self {
            max_attempts: 3,
            max_retries_per_attempt: 2,
            cooldown_ms: None,
            healer: None,
            history: None,
            concurrency: None,
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct WorkspaceConfig {
    /// More ignored files or folders to copy into the workspace, relative to `workDir`.
    pub copy: Option<Vec<String>>,
    /// A shell command to run once in a new workspace.
    pub setup: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct GuardConfig {
    /// Globs of what a repair may change, relative to `workDir`. Default: the script and the test
    /// code that it imports.
    pub paths: Option<Vec<String>>,
    /// Names of guard rules to switch off. The pull request then says so.
    pub allow: Option<Vec<String>>,
}
