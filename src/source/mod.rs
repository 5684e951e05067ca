//! Where cases come from.

mod case_file;
mod directory;
pub mod failed_tests;
pub mod job;

pub use case_file::CaseFile;
pub use directory::DirectorySource;
use serde_json::Value;

use crate::{error::Result, event::BoxFuture, types::FailureCaseStatus};

/// A `FailureSource`, as the loop sees it. Every source is reached through its JavaScript object,
/// so that a subclass or a wrapper of `FileFailureSource` works.
pub trait Source: Send + Sync {
    /// Claims one pending case.
    fn next(&self) -> BoxFuture<'_, Result<Option<Value>>>;

    fn update(
        &self,
        id: &str,
        status: FailureCaseStatus,
        summary: Option<Value>,
    ) -> BoxFuture<'_, Result<()>>;

    /// Nobody waits for the last `next` any more. A case that it still claims must be released.
    fn abandon_next(&self) -> BoxFuture<'_, ()>;

    /// For a directory: releases a case, and leaves its file alone until someone changes it.
    fn set_aside(&self, id: &str) -> BoxFuture<'_, ()>;

    /// For a source that several machines share. False while another case has the cause.
    fn claim_cause(&self, _cause: &str, _case_id: &str) -> BoxFuture<'_, Result<bool>> {
        Box::pin(async { Ok(true) })
    }

    fn release_cause(&self, _cause: &str, _case_id: &str) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }

    /// Whether its cases are files, which a person can correct when one is refused.
    fn is_directory(&self) -> bool;
}

/// Two failures may share an id, so more than the id tells a case.
pub fn identity(case: &Value) -> String {
    let parts = [&case["id"], &case["timestamp"], &case["script"], &case["failure"]["error"]];
    crate::text::digest(&serde_json::json!(parts).to_string())
}
