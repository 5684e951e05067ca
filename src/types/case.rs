//! A failure case, in both of the shapes that users have on disk.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use super::{drop_nulls, read_fields};
use crate::{
    error::{Code, Error, Result},
    text::{head, regex},
};

pub const LARGEST_CASE: u64 = 64 << 20;
const LONGEST_ID: usize = 150;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum FailureCaseStatus {
    #[default]
    Pending,
    Processing,
    Fixed,
    Unfixable,
}

/// One failure of one script.
#[derive(Debug, Clone, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct FailureCase {
    /// Becomes part of the branch name.
    pub id: String,
    #[serde(default)]
    pub status: FailureCaseStatus,
    #[serde(default)]
    pub timestamp: String,
    pub script: FailureCaseScript,
    pub failure: FailureCaseFailure,
    /// Informative: the source that is repaired comes from git.
    pub source_code: Option<FailureCaseSourceCode>,
}

#[derive(Debug, Clone, Deserialize, TS)]
#[ts(optional_fields)]
pub struct FailureCaseScript {
    #[serde(default)]
    pub name: String,
    /// Relative to `workDir` or to the repository's root, or absolute in this or another checkout.
    pub path: String,
    pub repository: Option<FailureCaseRepository>,
    /// For a Playwright Test file: which of its tests failed.
    pub test: Option<FailureCaseTest>,
}

#[derive(Debug, Clone, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct FailureCaseTest {
    /// The titles of its `describe` blocks, and then its own.
    pub title_path: Vec<String>,
    pub project: Option<String>,
    /// Each with its `@`.
    pub tags: Option<Vec<String>>,
    /// The Playwright config, relative to the repository's root.
    pub config: Option<String>,
    /// The folder that Playwright was started in, relative to the repository's root.
    pub cwd: Option<String>,
}

#[derive(Debug, Clone, Deserialize, TS)]
#[ts(optional_fields)]
pub struct FailureCaseRepository {
    #[serde(default)]
    pub url: String,
    #[serde(default)]
    pub branch: String,
    #[allow(dead_code)]
    pub commit: Option<String>,
}

#[derive(Debug, Clone, Deserialize, TS)]
#[ts(optional_fields)]
pub struct FailureCaseFailure {
    #[serde(default)]
    pub step: String,
    pub checkpoint: Option<String>,
    pub error: FailureCaseError,
    #[serde(default)]
    pub artifacts: FailureCaseArtifacts,
    pub url: Option<String>,
    #[allow(dead_code)]
    pub title: Option<String>,
}

#[derive(Debug, Clone, Deserialize, TS)]
#[ts(optional_fields)]
pub struct FailureCaseError {
    pub message: String,
    pub stack: Option<String>,
}

/// Each is inline content or a path: absolute, or relative to the case file or to `workDir`.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct FailureCaseArtifacts {
    pub screenshot: Option<String>,
    pub dom: Option<String>,
    pub console: Option<String>,
    /// A Playwright `trace.zip`. Inline, it is base64.
    pub trace: Option<String>,
    #[allow(dead_code)]
    pub video: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
pub struct FailureCaseSourceCode {
    pub content: String,
    pub line_number: f64,
    pub context: Vec<String>,
}

impl FailureCase {
    /// For people.
    pub fn title(&self) -> &str {
        if self.script.name.trim().is_empty() { &self.script.path } else { &self.script.name }
    }

    /// Reads either shape. `value` is left in the current one, with its unknown fields.
    pub fn read(value: &mut Value) -> Result<Self> {
        if !value.is_object() {
            return Err(Error::new(
                Code::InvalidCase,
                "Invalid failure case: it must be an object with `id`, `script` and `failure`.",
            ));
        }
        drop_nulls(value);
        upgrade(value);
        let case: Self =
            read_fields(value.clone()).map_err(|it| Error::case(&it.field, it.problem))?;
        check_id(&case.id)?;
        let path = &case.script.path;
        if path.trim().is_empty() || path.contains(char::is_control) {
            return Err(Error::case("script.path", "must be the path of the failed script."));
        }
        Ok(case)
    }
}

/// Adds the current shape's fields to a case in the older shape.
fn upgrade(case: &mut Value) {
    let Some(failure) = case.get_mut("failure").and_then(Value::as_object_mut) else { return };
    for (old, new) in [("stepName", "step"), ("checkpointName", "checkpoint")] {
        if let Some(name) = failure.get(old).cloned() {
            failure.entry(new).or_insert(name);
        }
    }
    let Some(content) = failure.get("sourceCode").filter(|it| it.is_string()).cloned() else {
        return;
    };
    let line = failure.get("sourceLocation").and_then(|it| it["startLine"].as_u64()).unwrap_or(0);
    if case.get("sourceCode").is_none() {
        case["sourceCode"] = json!({ "content": content, "lineNumber": line, "context": [] });
    }
}

/// An id ends up in a ref name, and from there in commands that people copy into a shell.
fn check_id(id: &str) -> Result<()> {
    let part = regex!(r"^[\p{L}\p{N}_][\p{L}\p{M}\p{N}._+=,-]*$");
    let fits = |it: &str| {
        part.is_match(it) && !it.contains("..") && !it.ends_with('.') && !it.ends_with(".lock")
    };
    if id.len() <= LONGEST_ID && id.split('/').all(fits) {
        return Ok(());
    }
    Err(Error::case(
        "id",
        format_args!(
            "is {:?}, which cannot be part of a branch name. Use at most {LONGEST_ID} letters, \
             digits, dots, dashes and underscores, starting with a letter or digit, as \
             generateId() does.",
            head(id, 60)
        ),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_that_git_or_a_shell_would_misread_are_refused() {
        for id in ["", "-x", "../x", "a/../b", "a b", "a;b", "$(x)", "a.lock", "a/", "a\n", "#1"] {
            assert!(check_id(id).is_err(), "{id:?}");
        }
        for id in ["fc-2024-01-15-abc123", "team/checkout_1", "ошибка-1", "7"] {
            assert!(check_id(id).is_ok(), "{id:?}");
        }
    }
}
