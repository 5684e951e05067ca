//! Files that exist to hold secrets.

use std::{fs::File, io::Read, path::Path};

use crate::{files, text::regex};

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

/// Playwright's `storageState` starts with one of two keys.
fn is_saved_login(path: &Path) -> bool {
    let mut start = Vec::new();
    let is_read = File::open(path).and_then(|file| file.take(64).read_to_end(&mut start)).is_ok();
    is_read
        && regex!(r#"^\W{0,3}\{\s*"(cookies|origins)"\s*:\s*\["#)
            .is_match(&String::from_utf8_lossy(&start))
}
