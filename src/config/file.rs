//! Where the config file of a project is.

use std::path::{Path, PathBuf};

const ENDINGS: &[&str] = &["ts", "mts", "cts", "js", "mjs", "cjs", "json"];
pub const LARGEST: u64 = 1 << 20;

/// `start` and the folders above it, up to the root of the checkout.
pub fn nearby(start: &Path) -> Vec<&Path> {
    let depth = start.ancestors().position(|it| it.join(".git").exists()).unwrap_or(0);
    start.ancestors().take(depth + 1).collect()
}

pub fn find(start: &Path) -> Option<PathBuf> {
    let names = |folder: &Path| {
        ENDINGS.iter().map(|it| folder.join(format!("fixwright.config.{it}"))).collect::<Vec<_>>()
    };
    nearby(start).into_iter().flat_map(names).find(|it| it.is_file())
}
