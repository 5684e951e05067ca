//! Files that exist to hold secrets.

use std::path::Path;

use crate::{files, redact::is_saved_login};

/// An environment file, a key, or a saved login under whatever name.
pub fn holds_secrets(path: &Path) -> bool {
    path.is_file() && (files::is_named_for_secrets(path) || is_saved_login(path))
}
