//! The one error type. Its message names the cause and the remedy; its code is public and stable.

use std::{fmt::Display, io, path::Path};

use serde::Serialize;
use ts_rs::TS;

pub type Result<T> = std::result::Result<T, Error>;

/// The `code` of an error that Fixwright throws or emits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "FixwrightErrorCode")]
pub enum Code {
    #[serde(rename = "FIXWRIGHT_INVALID_CONFIG")]
    InvalidConfig,
    #[serde(rename = "FIXWRIGHT_INVALID_CASE")]
    InvalidCase,
    #[serde(rename = "FIXWRIGHT_INVALID_ARGUMENT")]
    InvalidArgument,
    #[serde(rename = "FIXWRIGHT_CASE_NOT_FOUND")]
    CaseNotFound,
    #[serde(rename = "FIXWRIGHT_SOURCE")]
    Source,
    #[serde(rename = "FIXWRIGHT_REPOSITORY")]
    Repository,
    #[serde(rename = "FIXWRIGHT_GIT")]
    Git,
    #[serde(rename = "FIXWRIGHT_GITHUB")]
    GitHub,
    #[serde(rename = "FIXWRIGHT_COMMAND")]
    Command,
    #[serde(rename = "FIXWRIGHT_AGENT")]
    Agent,
    #[serde(rename = "FIXWRIGHT_MCP")]
    Mcp,
    #[serde(rename = "FIXWRIGHT_IO")]
    Io,
    #[serde(rename = "FIXWRIGHT_STOPPED")]
    Stopped,
    #[serde(rename = "FIXWRIGHT_INTERNAL")]
    Internal,
}

#[derive(Debug, Clone, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn config(field: &str, problem: impl Display) -> Self {
        Self::new(Code::InvalidConfig, format!("Invalid config: `{field}` {problem}"))
    }

    pub fn case(field: &str, problem: impl Display) -> Self {
        Self::new(Code::InvalidCase, format!("Invalid failure case: `{field}` {problem}"))
    }

    pub fn stopped() -> Self {
        Self::new(Code::Stopped, "Stopped before the case was finished.")
    }

    pub fn internal(cause: impl Display) -> Self {
        Self::new(Code::Internal, format!("Fixwright has a bug: {cause}. Please report it."))
    }
}

/// Names the file and the deed in an I/O error.
pub trait IoContext<T> {
    fn doing(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn doing(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| {
            let remedy = match cause.kind() {
                io::ErrorKind::NotFound => " Check the path.",
                io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                    " Check its permissions."
                }
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                    " Free some disk space."
                }
                _ => "",
            };
            Error::new(Code::Io, format!("Could not {verb} {}: {cause}.{remedy}", path.display()))
        })
    }
}
