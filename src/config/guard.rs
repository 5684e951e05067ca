//! The settings of the guard.

use globset::{GlobBuilder, GlobMatcher};

use crate::error::{Error, Result};

#[derive(Debug, Clone, Default)]
pub struct GuardSettings {
    /// Globs of the files that a repair may change, relative to `workDir`.
    pub paths: Option<Vec<String>>,
    /// The names of the rules that are switched off.
    pub allow: Vec<String>,
}

impl GuardSettings {
    /// The names that `guard.allow` takes. A test of the guard holds its rules to this list.
    #[rustfmt::skip]
    pub const RULE_NAMES: &[&str] = &[
        "paths", "unreadable", "secrets", "skip", "exit", "force", "sleep", "retries", "position", "navigation",
        "mocks", "page-scripting", "imports", "swallowed", "conditional", "unreachable", "not-awaited",
        "weaker-matcher", "expected-value", "input-value", "negative-assertion", "moved-assertion", "removed",
        "timeout", "unknown-edit",
    ];

    pub fn new(paths: Option<Vec<String>>, allow: Vec<String>) -> Result<Self> {
        for (index, glob) in paths.iter().flatten().enumerate() {
            Self::matcher(glob).map_err(|problem| {
                let problem = format!("is not a valid glob: {}.", problem.kind());
                Error::config(&format!("guard.paths[{index}]"), problem)
            })?;
        }
        if let Some(unknown) = allow.iter().find(|it| !Self::RULE_NAMES.contains(&it.as_str())) {
            let names = Self::RULE_NAMES.join(", ");
            let problem = format!("names {unknown:?}, which is no rule. The rules are: {names}.");
            return Err(Error::config("guard.allow", problem));
        }
        Ok(Self { paths, allow })
    }

    pub fn matcher(glob: &str) -> std::result::Result<GlobMatcher, globset::Error> {
        Ok(GlobBuilder::new(glob).literal_separator(true).build()?.compile_matcher())
    }
}
