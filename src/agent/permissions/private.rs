//! Files that exist to hold secrets.

use std::path::Path;

use crate::{files, redact::is_saved_login, text::regex};

/// An environment file, a key, or a saved login under whatever name.
pub fn holds_secrets(path: &Path) -> bool {
    let by_name = regex!(
        r"(?i)(^|[/\\])(\.auth[/\\].*|\.npmrc|\.netrc|\.git-credentials|id_(rsa|ed25519|ecdsa)|[^/\\]*\.(pem|p12|pfx|key|har))$"
    );
    path.is_file()
        && (files::is_env_file(path)
            || by_name.is_match(&path.to_string_lossy())
            || is_saved_login(path))
}
