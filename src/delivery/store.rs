//! The fixes that were made in this checkout, by cause: `.fixwright/fixes/<cause>.json`.

use serde::{Deserialize, Serialize};

use super::{Marker, PendingFix};
use crate::{
    error::{Error, Result},
    files,
    workspace::StateDir,
};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    #[serde(rename = "parcel")]
    pending: PendingFix,
}

pub fn remember(state: &StateDir, causes: &[String], pending: &PendingFix) -> Result<()> {
    let stored = Stored { format: FORMAT, pending: pending.clone() };
    let json = serde_json::to_vec_pretty(&stored).map_err(Error::internal)?;
    causes.iter().try_for_each(|cause| files::write_atomically(&state.fix_file(cause), &json))
}

/// For a fix that went to another branch than `planned`.
pub fn rename(state: &StateDir, planned: &str, pending: &PendingFix) -> Result<()> {
    let mut causes = Marker::read(&pending.body).unwrap_or_default().causes;
    causes.retain(|it| {
        recall(state, it).is_some_and(|it| it.branch == planned && it.commit == pending.commit)
    });
    remember(state, &causes, pending)
}

/// A file that cannot be read costs only a repair that is made again.
pub fn recall(state: &StateDir, cause: &str) -> Option<PendingFix> {
    let stored: Stored =
        serde_json::from_slice(&std::fs::read(state.fix_file(cause)).ok()?).ok()?;
    (stored.format <= FORMAT).then_some(stored.pending)
}
