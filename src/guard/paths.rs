//! The `paths` rule: a repair changes test code, and nothing else.

use super::{Edit, Rule, Violation};
use crate::{
    config::GuardSettings,
    files,
    script::{Script, Sources, decode, importers_of},
    text::regex,
};

pub fn check(settings: &GuardSettings, edit: &Edit) -> Option<Violation> {
    let mut changed = edit.changes.iter().map(|change| change.path.as_str());
    let (path, what) = if settings.paths.is_some() {
        (changed.find(|path| !is_listed(settings, edit, path))?, "is outside `guard.paths`")
    } else {
        let now = Sources::load_all(edit.root, edit.script, edit.loaded);
        let before = Sources::load_with(edit.root, edit.script, |path| original(edit, path));
        let outside = changed.find(|&path| {
            let is_imported = now.scripts.iter().chain(&before.scripts).any(|it| it.path == path);
            let is_new = !edit.tracked.iter().any(|it| it == path);
            let is_allowed =
                !is_config(path) && (is_new || is_test_code(edit, path, &mut Vec::new()));
            path != edit.script && !(is_imported && is_allowed)
        })?;
        (outside, "is neither the script nor test code that it imports")
    };
    let what = format!("{path} {what}");
    Some(Violation { rule: Rule::Paths, path: path.to_owned(), line: None, what })
}

/// Whether `guard.paths` names the file, or a folder that it is in.
pub fn is_listed(settings: &GuardSettings, edit: &Edit, path: &str) -> bool {
    let base = globset::escape(edit.work_dir);
    let globs = settings.paths.iter().flatten().filter_map(|glob| files::join_inside(&base, glob));
    globs
        .flat_map(|glob| [format!("{glob}/**").trim_start_matches('/').to_owned(), glob])
        .any(|glob| GuardSettings::matcher(&glob).is_ok_and(|it| it.is_match(path)))
}

/// A file is judged as it was before the repair, or an edit could make it test code.
fn original_bytes(edit: &Edit, path: &str) -> Vec<u8> {
    match edit.changes.iter().find(|change| change.path == path) {
        Some(change) => change.before.clone().unwrap_or_default(),
        None => files::read_bounded(&edit.root.join(path), 4 << 20).unwrap_or_default(),
    }
}

fn original(edit: &Edit, path: &str) -> Result<Script, String> {
    Script::parse(path, decode(&original_bytes(edit, path))?)
}

fn is_config(path: &str) -> bool {
    regex!(r"(^|/)[\w.-]+\.config\.\w+$").is_match(path)
}

/// Test code is in a test folder, or uses Playwright or Stepwright, or is imported only by test code.
fn is_test_code(edit: &Edit, path: &str, asked: &mut Vec<String>) -> bool {
    if is_config(path) {
        return false;
    }
    let in_test_folder = regex!(r"(^|/)(tests?|__tests?__|e2e|specs?|playwright|stepwright)/");
    let drives_browser = |name: &str| name.contains("playwright") || name.contains("stepwright");
    if path == edit.script
        || asked.iter().any(|it| it == path)
        || in_test_folder.is_match(path)
        || original(edit, path).is_ok_and(|it| it.imports_package(drives_browser))
    {
        return true;
    }
    asked.push(path.to_owned());
    let importers = importers_of(edit.root, edit.tracked, path, |it| original_bytes(edit, it));
    !importers.is_empty() && importers.iter().all(|importer| is_test_code(edit, importer, asked))
}
