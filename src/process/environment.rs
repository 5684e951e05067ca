//! Keeps our credentials from the processes that we start.

use super::Env;
use crate::redact::SHORTEST_CREDENTIAL;

/// Variables that hold a credential of ours.
pub const CREDENTIAL_VARIABLES: &[&str] = &[
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_CUSTOM_HEADERS",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
    "GITHUB_TOKEN",
    "GH_TOKEN",
];

/// Set inside a git hook. They would send every git command to the user's own checkout.
#[rustfmt::skip]
const REPOSITORY_VARIABLES: &[&str] = &[
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
];

/// Without our keys, tokens and secret headers, under whatever name they are set.
pub fn without_credentials(mut env: Env, credentials: &[String]) -> Env {
    env.retain(|name, value| {
        let holds = |secret: &String| secret.len() >= SHORTEST_CREDENTIAL && value.contains(secret);
        let is_secret =
            CREDENTIAL_VARIABLES.contains(&name.as_str()) || credentials.iter().any(holds);
        // git fails on a gap in its numbered settings, so these are blanked instead.
        if is_secret
            && (name.starts_with("GIT_CONFIG_KEY_") || name.starts_with("GIT_CONFIG_VALUE_"))
        {
            *value = "fixwright.hidden".to_owned();
            return true;
        }
        !is_secret && !REPOSITORY_VARIABLES.contains(&name.as_str())
    });
    env
}

/// The variables through which the user's git may get its own access to a remote.
pub fn for_git_remotes(env: &Env) -> Env {
    let is_needed =
        |name: &str| name.starts_with("GIT_CONFIG_") || matches!(name, "GITHUB_TOKEN" | "GH_TOKEN");
    let needed = env.iter().filter(|(name, _)| is_needed(name) && *name != "GIT_CONFIG_COUNT");
    needed.map(|(name, value)| (name.clone(), value.clone())).collect()
}
