//! Outcomes as text. The stages return values, and the sentences on them are made here: for a
//! summary's reason, the terminal, the HTML report, a pull request and a job summary.

mod batch;
pub mod causes;
mod comparison;
mod entry;
mod fix;
mod history;
pub mod html;
pub mod job_summary;
mod log_text;
mod markdown;
pub mod pull_request;
mod races;
mod reasons;
mod review;
mod steps;
pub mod table;
pub mod terminal;

pub use batch::*;
pub use entry::Entry;
pub use fix::{Fix, explained, explanation};
pub use history::*;
pub use races::*;
pub use reasons::*;
pub use review::*;
pub use steps::*;

/// Joins clauses as in "a, b and c".
fn list(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
    }
}
