//! The `paths` rule: a repair changes test code, and nothing else.

use globset::{GlobBuilder, GlobMatcher};

use super::{Objection, Repair, Rule, Settings};
use crate::{
    files,
    script::{Script, Sources, importers_of},
    text::regex,
};

pub fn matcher(glob: &str) -> Result<GlobMatcher, globset::Error> {
    Ok(GlobBuilder::new(glob).literal_separator(true).build()?.compile_matcher())
}

pub(super) fn check(
    settings: &Settings,
    repair: &Repair,
    [before, now]: [&Sources; 2],
) -> Option<Objection> {
    let object = |path: &str, what: &str| {
        Some(Objection {
            rule: Rule::Paths,
            place: path.to_owned(),
            what: format!("{path} {what}"),
        })
    };
    let mut changed = repair.changes.iter().map(|change| change.path.as_str());
    let Some(globs) = &settings.paths else {
        let outside = changed.find(|&path| {
            let is_imported =
                now.scripts.iter().chain(&before.scripts).any(|script| script.path == path);
            let is_new = !repair.tracked.iter().any(|it| it == path);
            let is_allowed =
                !is_config(path) && (is_new || is_test_code(repair, path, &mut Vec::new()));
            path != repair.script && !(is_imported && is_allowed)
        })?;
        return object(outside, "is neither the script nor test code that it imports");
    };
    let base = globset::escape(repair.work_dir);
    let globs = globs.iter().filter_map(|glob| files::join_inside(&base, glob));
    // A folder's name covers what is in it.
    let globs =
        globs.flat_map(|glob| [format!("{glob}/**").trim_start_matches('/').to_owned(), glob]);
    let matchers: Vec<_> = globs.filter_map(|glob| matcher(&glob).ok()).collect();
    let outside = changed.find(|path| !matchers.iter().any(|it| it.is_match(path)))?;
    object(outside, "is outside `guard.paths`")
}

/// A file is judged as it was before the repair, or an edit could make it test code.
fn original_bytes(repair: &Repair, path: &str) -> Vec<u8> {
    match repair.changes.iter().find(|change| change.path == path) {
        Some(change) => change.before.clone().unwrap_or_default(),
        None => files::read_bounded(&repair.root.join(path), 4 << 20).unwrap_or_default(),
    }
}

pub fn original(repair: &Repair, path: &str) -> Result<Script, String> {
    Script::parse(path, String::from_utf8_lossy(&original_bytes(repair, path)).into_owned())
}

fn is_config(path: &str) -> bool {
    regex!(r"(^|/)[\w.-]+\.config\.\w+$").is_match(path)
}

/// Test code is in a test folder, or uses Playwright or Stepwright, or is imported only by test code.
fn is_test_code(repair: &Repair, path: &str, asked: &mut Vec<String>) -> bool {
    if is_config(path) {
        return false;
    }
    let in_test_folder = regex!(r"(^|/)(tests?|__tests?__|e2e|specs?|playwright|stepwright)/");
    let drives_browser = |name: &str| name.contains("playwright") || name.contains("stepwright");
    if path == repair.script
        || asked.iter().any(|it| it == path)
        || in_test_folder.is_match(path)
        || original(repair, path).is_ok_and(|it| it.imports_package(drives_browser))
    {
        return true;
    }
    asked.push(path.to_owned());
    let importers =
        importers_of(repair.root, repair.tracked, path, |it| original_bytes(repair, it));
    !importers.is_empty() && importers.iter().all(|importer| is_test_code(repair, importer, asked))
}
