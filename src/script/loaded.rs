//! Source files that a test runs through although nothing imports them, as when a framework loads
//! its step definitions, or an import's path is computed.

use std::path::Path;

use super::Sources;

impl Sources {
    /// Loads `entry`, the files in `loaded`, and all that they import. The entry comes first.
    pub fn load_all(root: &Path, entry: &str, loaded: &[String]) -> Self {
        let mut sources = Self::load(root, entry);
        for path in loaded {
            if sources.has(path) {
                continue;
            }
            let mut more = Self::load(root, path);
            more.scripts.retain(|it| !sources.has(&it.path));
            sources.scripts.extend(more.scripts);
            sources.problems.extend(more.problems);
        }
        sources
    }

    pub fn has(&self, path: &str) -> bool {
        self.scripts.iter().any(|it| it.path == path)
    }
}
