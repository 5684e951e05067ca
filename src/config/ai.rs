//! The agent's settings.

use std::{collections::BTreeMap, time::Duration};

use serde_json::Value;

use super::{
    Host, at_least_one, given, keys, milliseconds,
    models::Models,
    raw::{AiConfig, McpServerConfig, PermissionMode, SettingSource, SystemPrompt, Tools},
    sign_in::SignIn,
};
use crate::{
    error::{Error, Result},
    http::Network,
    process::{CREDENTIAL_VARIABLES, Env},
    redact::{SHORTEST_CREDENTIAL, is_secret_name},
    text::regex,
    types::{VerbosityLevel, drop_nulls, read_fields},
};

/// Thinking counts against it, so it is far above the 8192 that used to be usual.
const DEFAULT_MAX_TOKENS: u32 = 32_000;

#[derive(Debug)]
pub struct Ai {
    pub sign_in: SignIn,
    pub network: Network,
    pub betas: Vec<String>,
    pub models: Models,
    pub max_tokens: u32,
    pub max_thinking_tokens: Option<u32>,
    pub temperature: Option<f64>,
    pub max_turns: u32,
    pub max_budget_usd: Option<f64>,
    pub timeout: Duration,
    pub mode: PermissionMode,
    pub allow: Vec<Rule>,
    pub deny: Vec<Rule>,
    /// `None` for all of the built-in ones.
    pub tools: Option<Vec<String>>,
    /// Stands in for our own system prompt.
    pub system_prompt: Option<String>,
    pub appended_prompt: Option<String>,
    pub mcp_servers: BTreeMap<String, McpServerConfig>,
    pub setting_sources: Vec<SettingSource>,
    pub additional_directories: Vec<String>,
    pub env: Env,
    pub partial_messages: bool,
    pub checkpointing: bool,
    pub send_screenshots: bool,
    pub has_stderr: bool,
    pub has_can_use_tool: bool,
}

/// `Tool` or `Tool(argument)`.
#[derive(Debug, Clone)]
pub struct Rule {
    pub tool: String,
    pub argument: Option<String>,
}

impl Rule {
    pub fn parse(text: &str) -> Option<Self> {
        let found = regex!(r"(?s)^([^\s()]+)(?:\((.*)\))?$").captures(text.trim())?;
        let argument = found.get(2).map(|it| it.as_str().trim());
        let argument = argument.filter(|it| !it.is_empty() && (*it, &found[1]) != ("*", "Bash"));
        let is_glob = |it: &str| &found[1] == "Bash" || globset::Glob::new(it).is_ok();
        argument
            .is_none_or(is_glob)
            .then(|| Self { tool: found[1].to_owned(), argument: argument.map(str::to_owned) })
    }
}

impl Ai {
    /// `prefix` is where the fields stand in what the user wrote: `ai.` or nothing.
    pub(super) fn resolve(raw: AiConfig, host: &Host, prefix: &str) -> Result<Self> {
        let field = |name: &str| format!("{prefix}{name}");
        let sign_in = SignIn::resolve(&raw, host, prefix)?;
        let env = raw.env.clone().unwrap_or_default();
        let mut all_variables = host.env.clone();
        all_variables.extend(env.clone());
        let models = Models::resolve(&raw, &all_variables);
        let betas = raw.betas.unwrap_or_default();
        if !betas.concat().chars().all(|char| char.is_ascii_graphic()) {
            return Err(Error::config(
                &field("betas"),
                "has spaces or odd characters. Copy it again.",
            ));
        }
        let mode = raw.permission_mode.unwrap_or(PermissionMode::AcceptEdits);
        if mode == PermissionMode::BypassPermissions
            && raw.allow_dangerously_skip_permissions != Some(true)
        {
            let problem = "is 'bypassPermissions', which lets the model run any command. Confirm it \
                           with `allowDangerouslySkipPermissions: true`, or choose another mode.";
            return Err(Error::config(&field("permissionMode"), problem));
        }
        if raw.temperature.is_some_and(|it| !(0.0..=1.0).contains(&it)) {
            return Err(Error::config(&field("temperature"), "must be from 0 to 1."));
        }
        if raw.max_budget_usd.is_some_and(|it| it < 0.0) {
            return Err(Error::config(&field("maxBudgetUsd"), "must be 0 or more."));
        }
        let rules = |name: &str, texts: Option<Vec<String>>| {
            let rule = |(index, text): (usize, &String)| {
                Rule::parse(text).ok_or_else(|| {
                    let problem =
                        "is not a rule. Write it like Bash, Bash(npm test:*) or Read(./.env).";
                    Error::config(&format!("{prefix}{name}[{index}]"), problem)
                })
            };
            texts.unwrap_or_default().iter().enumerate().map(rule).collect::<Result<Vec<_>>>()
        };
        let (system_prompt, appended_prompt) = match raw.system_prompt {
            Some(SystemPrompt::Text(text)) => (Some(text).filter(|it| !it.trim().is_empty()), None),
            Some(SystemPrompt::Preset { append, .. }) => (None, append.and_then(given)),
            None => (None, None),
        };
        Ok(Self {
            sign_in,
            network: Network::new(&host.env, &host.cwd),
            betas,
            models,
            max_tokens: at_least_one(
                &field("maxTokens"),
                raw.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS),
            )?,
            max_thinking_tokens: raw.max_thinking_tokens,
            temperature: raw.temperature,
            max_turns: at_least_one(&field("maxTurns"), raw.max_turns.unwrap_or(20))?,
            max_budget_usd: raw.max_budget_usd,
            timeout: milliseconds(at_least_one(&field("timeout"), raw.timeout.unwrap_or(300_000))?),
            mode,
            allow: rules("allowedTools", raw.allowed_tools)?,
            deny: rules("disallowedTools", raw.disallowed_tools)?,
            tools: raw
                .tools
                .and_then(|tools| if let Tools::Named(names) = tools { Some(names) } else { None }),
            system_prompt,
            appended_prompt,
            mcp_servers: raw.mcp_servers.unwrap_or_default(),
            setting_sources: raw.setting_sources.unwrap_or_default(),
            additional_directories: raw.additional_directories.unwrap_or_default(),
            env,
            partial_messages: raw.include_partial_messages.unwrap_or(false),
            checkpointing: raw.enable_file_checkpointing.unwrap_or(false),
            send_screenshots: raw.send_screenshots.unwrap_or(true),
            has_stderr: raw.stderr.is_some(),
            has_can_use_tool: raw.can_use_tool.is_some(),
        })
    }

    /// The values of headers for the API and for MCP servers, which outputs must not show.
    pub fn header_values(&self) -> Vec<&str> {
        let of_servers = self.mcp_servers.values().filter_map(|server| match server {
            McpServerConfig::Stdio(_) => None,
            McpServerConfig::Sse(server) => server.headers.as_ref(),
            McpServerConfig::Http(server) => server.headers.as_ref(),
        });
        of_servers
            .flatten()
            .filter(|(name, _)| is_secret_name(name))
            .filter_map(|(_, value)| value.split_whitespace().next_back())
            .filter(|it| it.len() >= SHORTEST_CREDENTIAL)
            .chain(self.sign_in.header_values.iter().map(String::as_str))
            .collect()
    }

    /// The sign-in's secrets, and the values of the variables that hold one of our credentials.
    pub(super) fn credentials(&self, host: &Host) -> Vec<String> {
        let values =
            CREDENTIAL_VARIABLES.iter().flat_map(|name| [host.env.get(*name), self.env.get(*name)]);
        values.flatten().chain(&self.sign_in.credentials).cloned().filter_map(given).collect()
    }
}

/// The config of an `AgentFixer`: any field of `AiConfig`, and a verbosity.
pub struct FixerConfig {
    pub ai: Ai,
    pub verbosity: VerbosityLevel,
    pub credentials: Vec<String>,
    pub warnings: Vec<String>,
}

impl FixerConfig {
    pub fn resolve(mut value: Value, host: &Host) -> Result<Self> {
        drop_nulls(&mut value);
        let mut known = serde_json::json!(AiConfig::default());
        known["verbosity"] = Value::Null;
        let warnings = keys::check(&value, &known)?;
        let verbosity = value.get("verbosity").cloned().map(read_fields).transpose();
        let verbosity = verbosity.map_err(|it| Error::config("verbosity", it.problem))?;
        let raw = read_fields(value).map_err(|it| Error::config(&it.field, it.problem))?;
        let ai = Ai::resolve(raw, host, "")?;
        Ok(Self {
            credentials: ai.credentials(host),
            ai,
            verbosity: verbosity.unwrap_or_default(),
            warnings,
        })
    }
}
