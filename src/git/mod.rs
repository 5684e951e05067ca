//! git. libgit2 does the quick local reads. The git program does whatever writes or reaches a remote,
//! since only it runs hooks, filters and signing, and opens every kind of repository.

mod base;
mod cli;
mod refusal;
mod remote;
mod repository;
#[cfg(test)]
mod shallow_tests;
mod snapshot;

pub use base::{Base, FALLBACK_AUTHOR};
pub use cli::Git;
pub use remote::{host_of, short_name};
pub use repository::Repository;
pub use snapshot::FileChange;
