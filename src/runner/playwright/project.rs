//! Where a Playwright Test project is, and how its runner is started.

use std::path::{Path, PathBuf};

use crate::{
    config::CommandTemplate,
    error::{Code, Error, Result},
    files::{self, upward},
    script::{Script, Sources},
    types::FailureCaseTest,
};

const CONFIG_ENDINGS: &[&str] = &["ts", "js", "mts", "mjs", "cts", "cjs"];
const PACKAGES: &[&str] = &["@playwright/test", "playwright"];

/// Its paths are relative to the repository's root.
#[derive(Debug, Clone)]
pub struct Project {
    /// Paths in a config, such as that of a saved login, are often relative to it.
    pub cwd: String,
    /// `None` leaves the choice to Playwright.
    pub config: Option<String>,
    /// The user's own command in place of `playwright test`.
    pub command: Option<CommandTemplate>,
}

impl Project {
    /// As the case says, or else by the config that is nearest to `script`.
    pub fn of(
        root: &Path,
        work_dir: &str,
        script: &str,
        test: Option<&FailureCaseTest>,
        command: Option<CommandTemplate>,
    ) -> Result<Self> {
        let given = |field: &str, path: Option<&String>| {
            let Some(path) = path else { return Ok(None) };
            let inside = files::join_inside("", path).filter(|_| !Path::new(path).is_absolute());
            inside.map(Some).ok_or_else(|| {
                Error::case(
                    field,
                    "must be a path relative to the repository's root, and inside it.",
                )
            })
        };
        let config = given("script.test.config", test.and_then(|it| it.config.as_ref()))?;
        let cwd = given("script.test.cwd", test.and_then(|it| it.cwd.as_ref()))?;
        if let Some(missing) = config.iter().chain(&cwd).find(|it| !root.join(it).exists()) {
            let message = format!(
                "{missing}, which the test was run with, is not committed. Commit it, or use \
                 `fixwright fix --apply`."
            );
            return Err(Error::new(Code::Repository, message));
        }
        if command.is_some() {
            return Ok(Self { cwd: work_dir.to_owned(), config: None, command });
        }
        let config = config
            .or_else(|| upward(files::folder_of(script)).find_map(|it| config_in(root, it)))
            .or_else(|| config_in(root, work_dir));
        let cwd = cwd.unwrap_or_else(|| {
            let folders = config.iter().flat_map(|it| upward(files::folder_of(it)));
            let mut packages =
                folders.filter(|it| *it == work_dir || root.join(it).join("package.json").exists());
            packages.next().unwrap_or(work_dir).to_owned()
        });
        Ok(Self { cwd, config, command })
    }

    /// The project's own Playwright is started by its file, which is quicker than npx.
    pub(super) fn words(&self, root: &Path, node: &Path) -> Vec<String> {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let mut words = match (&self.command, installed_at(&root.join(&self.cwd))) {
            (Some(command), _) => command.words_without_script(),
            (_, Some(package)) => vec![text(node), text(&package.join("cli.js")), "test".into()],
            _ => ["npx", "playwright", "test"].map(str::to_owned).into(),
        };
        words.extend(self.config.iter().map(|it| format!("--config={}", text(&root.join(it)))));
        words
    }
}

/// The package of Playwright Test that Node would load in `folder`.
pub fn installed_at(folder: &Path) -> Option<PathBuf> {
    let places = folder.ancestors().map(|it| it.join("node_modules"));
    let mut packages = places.flat_map(|it| PACKAGES.iter().map(move |name| it.join(name)));
    packages.find(|it| it.join("cli.js").is_file())
}

/// Relative to `root`, as `folder` is.
pub fn config_in(root: &Path, folder: &str) -> Option<String> {
    let mut names = CONFIG_ENDINGS.iter().map(|it| format!("playwright.config.{it}"));
    files::join_inside(folder, &names.find(|it| root.join(folder).join(it).is_file())?)
}

/// Whether the file declares tests with Playwright's `test`, which may come through a fixture file.
pub fn is_test_file(root: &Path, path: &str) -> bool {
    let sources = Sources::load(root, path);
    let uses_runner = |script: &Script| {
        script.imports_package(|it| matches!(it, "@playwright/test" | "playwright/test"))
    };
    let Some(entry) = sources.scripts.first().filter(|it| it.path == path) else {
        return has_test_name(path) && has_config_above(root, path);
    };
    let has_tests = entry.declares_tests();
    (has_tests || has_test_name(path))
        && sources.scripts.iter().any(uses_runner)
        && !entry.launches_alone()
        || (has_tests && has_test_name(path) && has_config_above(root, path))
}

fn has_test_name(path: &str) -> bool {
    crate::text::regex!(r"\.(spec|test|setup|e2e)\.[cm]?[jt]sx?$").is_match(path)
}

fn has_config_above(root: &Path, path: &str) -> bool {
    upward(files::folder_of(path)).any(|it| config_in(root, it).is_some())
}
