//! What a Playwright project has that Fixwright does not support, or supports only with a setting.
//! `doctor` names each in advance, with the way round.

use std::{cell::RefCell, collections::BTreeSet, path::Path};

use crate::{
    config::Config,
    error::Result,
    files,
    git::Repository,
    runner::playwright::{Project, Report},
    script::{Script, Sources},
    workspace::lack_of_packages,
};

/// The minor numbers of the oldest Playwright that works, and of the newest that has been tested.
const OLDEST: u32 = 52;
const NEWEST: u32 = 66;

pub struct Limit {
    /// Whether no repair can be made until it is dealt with.
    pub is_fatal: bool,
    pub text: String,
}

pub fn of_version(version: &str) -> Option<Limit> {
    let mut numbers = version.split('.').map(|it| it.parse::<u32>().ok());
    let number = (numbers.next()??, numbers.next()??);
    if number < (1, OLDEST) {
        let text =
            format!("Playwright Test {version} is too old. Update it to 1.{OLDEST} or later.");
        return Some(Limit { is_fatal: true, text });
    }
    (number > (1, NEWEST)).then(|| {
        note(format!(
            "Playwright Test {version} is newer than 1.{NEWEST}, the last that was tested. It is \
             tried all the same. If results look wrong, update Fixwright."
        ))
    })
}

/// For a title that changes with each run, where nothing else in it tells its test from others.
pub fn of_changing_title(title: &str) -> Limit {
    note(format!(
        "The title \"{title}\" changes with each run, and the test cannot be found again. Keep a \
         word in it that does not change, and that its neighbours do not have."
    ))
}

/// `report` is that of `--list`.
pub async fn of_project(
    report: &Report,
    project: &Project,
    repository: &Repository,
    config: &Config,
) -> Result<Vec<Limit>> {
    let root = &repository.root;
    let mut limits = Vec::from_iter(of_version(&report.settings.version));
    let packages = lack_of_packages(repository, &project.cwd, &config.workspace).await?;
    limits.extend(packages.map(|text| Limit { is_fatal: true, text: text.to_owned() }));

    let specs = report.tests.iter().filter_map(|it| files::relative_to(root, Path::new(&it.file)));
    let specs: BTreeSet<_> = specs.collect();
    limits.extend(first_unread_file(root, &specs).map(|problem| {
        note(format!("{problem} A locator in a file that is not read cannot be repaired."))
    }));

    let ignored = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    let ignored = repository.git.list(&ignored).await?;
    let holds_spec = |entry: &&String| specs.iter().any(|it| Path::new(it).starts_with(entry));
    limits.extend(ignored.iter().find(holds_spec).map(|entry| {
        note(format!(
            "The tests in {entry} are ignored by git, so only the committed code that they run is \
             repaired. If they are generated, generate them before `fix`."
        ))
    }));
    Ok(limits)
}

/// Specs share most of their imports, so each file is read for the first that imports it.
fn first_unread_file(root: &Path, specs: &BTreeSet<String>) -> Option<String> {
    let seen = RefCell::new(BTreeSet::new());
    let read = |path: &str| match seen.borrow_mut().insert(path.to_owned()) {
        true => Script::load(root, path),
        false => Ok(Script::default()),
    };
    specs.iter().find_map(|it| Sources::load_with(root, it, read).problems.into_iter().next())
}

fn note(text: String) -> Limit {
    Limit { is_fatal: false, text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_playwright_that_is_too_old_is_fatal() {
        let is_fatal = |version| of_version(version).map(|it| it.is_fatal);
        let versions = ["1.51.1", "1.52.0", "1.66.1", "1.67.0-alpha", "2.0.0", ""];
        assert_eq!(
            versions.map(is_fatal),
            [Some(true), None, None, Some(false), Some(false), None]
        );
    }
}
