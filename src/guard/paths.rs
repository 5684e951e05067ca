//! The `paths` rule: a repair changes test code, and nothing else.

use std::cell::OnceCell;

use super::{Edit, Rule, Violation};
use crate::{
    config::GuardSettings,
    files,
    script::{Importers, MAX_FILES, Script, Sources, decode},
    text::regex,
};

pub fn check(settings: &GuardSettings, edit: &Edit) -> Option<Violation> {
    let mut changed = edit.changes.iter().map(|change| change.path.as_str());
    let (path, what) = if settings.paths.is_some() {
        let outside = changed.find(|path| !is_listed(settings, edit, path))?;
        (outside, "is outside `guard.paths`".to_owned())
    } else {
        let now = Sources::load_all(edit.root, edit.script, edit.loaded);
        let before = Sources::load_with(edit.root, edit.script, |path| original(edit, path));
        let is_imported =
            |path: &str| now.scripts.iter().chain(&before.scripts).any(|it| it.path == path);
        let index = OnceCell::new();
        let outside = changed.find(|&path| {
            let is_new = !edit.tracked.iter().any(|it| it == path);
            let is_allowed = || {
                !is_config(path) && (is_new || is_test_code(edit, path, &index, &mut Vec::new()))
            };
            path != edit.script && !(is_imported(path) && is_allowed())
        })?;
        if now.is_cut_short() && !is_imported(outside) {
            let what = format!(
                "is not among the first {MAX_FILES} files that the script imports, which is the \
                 limit, so list it in `guard.paths`"
            );
            (outside, what)
        } else {
            (outside, "is neither the script nor test code that it imports".to_owned())
        }
    };
    let what = format!("{path} {what}");
    Some(Violation::new(Rule::Paths, path.to_owned(), None, what))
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
    regex!(r"(?i)(^|/)[\w.-]+\.config\.\w+$").is_match(path)
}

pub fn is_in_test_folder(path: &str) -> bool {
    regex!(r"(^|/)(tests?|__tests?__|e2e|specs?|playwright|stepwright)/").is_match(path)
}

/// Test code is in a test folder, or uses Playwright or Stepwright, or is imported only by test code.
fn is_test_code<'a>(
    edit: &Edit<'a>,
    path: &str,
    index: &OnceCell<Importers<'a>>,
    asked: &mut Vec<String>,
) -> bool {
    if is_config(path) {
        return false;
    }
    let drives_browser = |name: &str| name.contains("playwright") || name.contains("stepwright");
    if path == edit.script
        || asked.iter().any(|it| it == path)
        || is_in_test_folder(path)
        || original(edit, path).is_ok_and(|it| it.imports_package(drives_browser))
    {
        return true;
    }
    asked.push(path.to_owned());
    let find = || Importers::find(edit.root, edit.tracked, |it| original_bytes(edit, it));
    let importers = index.get_or_init(find).of(path);
    !importers.is_empty()
        && importers.iter().all(|importer| is_test_code(edit, importer, index, asked))
}
