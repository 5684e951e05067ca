//! What is remembered of a case that is not fixed yet, so that it gets neither a fresh budget nor
//! endless tries.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{
    delivery::PendingFix,
    error::{Code, Error, IoContext, Result},
    files,
    types::parse_json,
    workspace::StateDir,
};

const FORMAT: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ledger {
    /// `None` in a dry run, which keeps nothing.
    #[serde(skip)]
    path: Option<PathBuf>,
    format: u32,
    case_id: String,
    /// How often the case has ended in `environment`.
    pub tries: u32,
    pub runs: u32,
    #[serde(default)]
    pub cost_usd: f64,
    #[serde(rename = "parcel")]
    pub pending: Option<PendingFix>,
}

impl Ledger {
    pub fn open(state: &StateDir, case_id: &str) -> Result<Self> {
        let path = state.case_file(case_id, "json");
        if !path.exists() {
            return Ok(Self {
                path: Some(path),
                format: FORMAT,
                case_id: case_id.to_owned(),
                ..Self::default()
            });
        }
        let text = std::fs::read_to_string(&path).doing("read", &path)?;
        let unreadable = |problem: &str| {
            let message = format!(
                "{} {problem}, or delete the file to start the case afresh.",
                path.display()
            );
            Error::new(Code::Io, message)
        };
        let value = parse_json(&text).unwrap_or_default();
        if value["format"].as_u64().is_some_and(|format| format > FORMAT.into()) {
            return Err(unreadable("is from a newer Fixwright. Update this one"));
        }
        let ledger = Self::deserialize(value).map_err(|_| unreadable("is damaged. Restore it"))?;
        Ok(Self { path: Some(path), ..ledger })
    }

    pub fn keep_in_memory(&mut self) {
        self.path = None;
    }

    pub fn save(&self) -> Result<()> {
        let json = serde_json::to_vec_pretty(self).map_err(Error::internal)?;
        self.path.iter().try_for_each(|path| files::write_atomically(path, &json))
    }

    /// The case has ended. A fix that waits for delivery is still kept, and so is what an unfixed
    /// case has cost.
    pub fn close(&mut self, is_fixed: bool) -> Result<()> {
        (self.tries, self.runs) = (0, 0);
        let is_needed = self.pending.is_some() || (self.cost_usd > 0.0 && !is_fixed);
        if is_needed { self.save() } else { self.path.iter().try_for_each(|it| files::remove(it)) }
    }
}
