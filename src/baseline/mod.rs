//! What a run did, in a form that can be stored and compared. A baseline is the recording of a run
//! that passed, and there is one file of them for each test or script.

mod body;
mod fault;
mod field;
mod file;
mod format_1;
mod observe;
mod pages;
mod prune;
mod recording;
#[cfg(test)]
mod sketch;
mod write;

use std::path::{Path, PathBuf};

pub use fault::fault_of;
pub use field::{Field, Nature, OPAQUE};
pub use file::Unreadable;
pub use observe::{is_step, locator_of, observe};
pub use prune::hide;
pub use recording::{Event, Recording, Step, View};
#[cfg(test)]
pub use sketch::Sketch;
pub use write::{Write, root_fields_of};

use crate::{
    error::Result,
    evidence::Trace,
    redact::Redactor,
    text::{digest, readable_id},
};

/// The file that holds the baseline of one test or script.
pub struct BaselineFile(PathBuf);

impl BaselineFile {
    /// `test` is empty for a script.
    pub fn of(folder: &Path, script: &str, test: &str) -> Self {
        let name = readable_id(script.rsplit('/').next().unwrap_or(""), script);
        Self(folder.join(format!("{name}-{}.json.gz", &digest(test)[..8])))
    }

    /// Returns the recordings, newest first. There are none when nothing was recorded.
    pub fn load(&self) -> std::result::Result<Vec<Recording>, Unreadable> {
        file::read(&self.0)
    }

    pub fn save(&self, recordings: Vec<Recording>) -> Result<()> {
        file::write(&self.0, recordings)
    }
}

/// Replaces the baseline of each test in `trace`, which is from a run that passed. Returns how many
/// baselines it wrote.
pub fn record(folder: &Path, script: &str, trace: &Trace, redactor: &Redactor) -> Result<usize> {
    let mut tests: Vec<_> = trace.calls.iter().map(|call| call.test.as_str()).collect();
    tests.sort_unstable();
    tests.dedup();
    let mut written = 0;
    for test in tests {
        let last_page = trace.last_page(test);
        let recording = observe(trace, test, last_page, redactor);
        if recording.steps.iter().any(|step| !step.locator.is_empty()) {
            BaselineFile::of(folder, script, test).save(vec![recording])?;
            written += 1;
        }
    }
    Ok(written)
}
