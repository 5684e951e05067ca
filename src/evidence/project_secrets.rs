//! The secrets that lie in a project's files: `.env` files, saved logins and Playwright's configs.

use std::{
    collections::{BTreeSet, VecDeque},
    fs,
    path::{Path, PathBuf},
};

use ignore::{DirEntry, WalkBuilder};

use crate::{
    files,
    redact::{self, Redactor},
    script::{Sources, read_source},
    text::regex,
};

const FOREIGN_FOLDERS: &[&str] = &["node_modules", ".git", ".fixwright"];
const MAX_FOLDERS: usize = 20_000;
/// A folder that git ignores may hold a saved login, or the million files of a build.
const MAX_ENTRIES_IN_IGNORED: usize = 1000;
const LARGEST_SAVED_LOGIN: u64 = 16 << 20;

/// Has `redactor` learn from the files below `root`, at any depth.
pub fn learn_project_secrets(root: &Path, redactor: &Redactor) {
    let Ok(root) = dunce::canonicalize(root) else { return };
    for path in files_below(&root) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if files::is_env_file(&path) {
            redactor.learn_env_file(&path);
        } else if name.ends_with(".json") && redact::is_saved_login(&path) {
            let login = files::read_json(&path, LARGEST_SAVED_LOGIN).unwrap_or_default();
            redactor.learn_tokens(redact::in_json(&login));
        } else if regex!(r"(?i)(^playwright|config).*\.[cm]?[jt]s$").is_match(&name)
            && let Some(config) = files::relative_to(&root, &path)
            && is_playwright_config(&root, &config)
        {
            redactor.learn_configured(Sources::load(&root, &config).secrets());
        }
    }
}

/// A config may have any name. One with another name than the usual is parsed only if its text fits.
fn is_playwright_config(root: &Path, path: &str) -> bool {
    let fits = regex!("@playwright/|testDir|httpCredentials|extraHTTPHeaders|clientCertificates");
    regex!(r"(^|/)playwright[^/]*\.config\.[^/]*$").is_match(path)
        || read_source(root, path).is_ok_and(|text| fits.is_match(&text))
}

/// Includes the files that git ignores, since those are the ones that hold secrets.
fn files_below(root: &Path) -> Vec<PathBuf> {
    let walk = WalkBuilder::new(root)
        .standard_filters(false)
        .git_ignore(true)
        .require_git(false)
        .filter_entry(|it| it.file_type().is_some_and(|it| it.is_dir()) && !is_foreign(it.path()))
        .build();
    let folders: BTreeSet<_> = walk.flatten().take(MAX_FOLDERS).map(DirEntry::into_path).collect();
    let mut found = Vec::new();
    for (path, is_folder) in folders.iter().flat_map(|it| entries_of(it)) {
        if !is_folder {
            found.push(path);
        } else if !folders.contains(&path) {
            found.extend(uppermost_files(&path));
        }
    }
    found
}

fn uppermost_files(folder: &Path) -> Vec<PathBuf> {
    let (mut found, mut room) = (Vec::new(), MAX_ENTRIES_IN_IGNORED);
    let mut waiting = VecDeque::from([folder.to_owned()]);
    while room > 0
        && let Some(next) = waiting.pop_front()
    {
        let entries: Vec<_> = entries_of(&next).into_iter().take(room).collect();
        room -= entries.len();
        for (path, is_folder) in entries {
            if is_folder {
                waiting.push_back(path);
            } else {
                found.push(path);
            }
        }
    }
    found
}

/// Returns each path, sorted, with whether it is a folder. A link to a folder is not one.
fn entries_of(folder: &Path) -> Vec<(PathBuf, bool)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let entries = entries.map(|it| (it.path(), it.file_type().is_ok_and(|it| it.is_dir())));
    let mut entries: Vec<_> = entries.filter(|it| !is_foreign(&it.0)).collect();
    entries.sort();
    entries
}

fn is_foreign(path: &Path) -> bool {
    FOREIGN_FOLDERS.iter().any(|name| path.ends_with(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn learns_from_files_at_any_depth_whether_or_not_git_ignores_them() {
        let config = "import { use } from './use';
            export default { use, projects: [{ use: { proxy: { password: 'letmein' } } }] };";
        let login =
            r#"{"cookies":[],"origins":[{"localStorage":[{"name":"token","value":"saved-4"}]}]}"#;
        let root = tempfile::tempdir().unwrap();
        for (path, text) in [
            (".gitignore", ".env*\nprivate/\n.auth/\n"),
            (".env", "API_TOKEN=upper-1\nTHEME=plain-1"),
            ("apps/api/config/.env.local", "DB_PASSWORD=deeper-2"),
            ("private/staging/e2e.env", "API_TOKEN=ignored-3"),
            ("e2e/.auth/user.json", login),
            ("e2e/playwright.config.ts", config),
            ("e2e/use.ts", "export const use = { httpCredentials: { password: 'imported-5' } };"),
            (
                "e2e.config.ts",
                "export default { use: { httpCredentials: { password: 'sesame' } } };",
            ),
            (
                "ci.config.js",
                "import { creds } from './creds'; export default { use: { httpCredentials: creds } };",
            ),
            ("creds.js", "export const creds = { username: 'ci', password: 'swordfish' };"),
            ("i18n.config.ts", "export default { password: 'Kennwort-6' };"),
            ("apps/api/.env.example", "API_TOKEN=sample-2"),
            ("node_modules/package/.env", "API_TOKEN=foreign-3"),
        ] {
            files::write_in_place(&root.path().join(path), text.as_bytes()).unwrap();
        }
        let redactor = Redactor::default();
        learn_project_secrets(root.path(), &redactor);
        for secret in [
            "upper-1",
            "deeper-2",
            "ignored-3",
            "saved-4",
            "imported-5",
            "letmein",
            "sesame",
            "swordfish",
        ] {
            assert!(redactor.text(secret).starts_with("[redacted-"), "{secret}");
        }
        let others = "plain-1 sample-2 foreign-3 Kennwort-6";
        assert_eq!(redactor.text(others), others);
    }
}
