//! Where a Playwright Test project is, and how its runner is started.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{
    config::CommandTemplate,
    error::{Code, Error, Result},
    files::{self, upward},
    script::{Script, Sources},
    types::FailureCaseTest,
};

const CONFIG_ENDINGS: &[&str] = &["ts", "js", "mts", "mjs", "cts", "cjs"];
const CONFIG_NAME: &str = "playwright.config";
/// Component tests have a config of their own, beside the other, and their own packages.
const COMPONENT_CONFIG_NAME: &str = "playwright-ct.config";
const COMPONENT_PACKAGE: &str = "@playwright/experimental-ct-";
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
        let folders = || upward(files::folder_of(script));
        let for_components = || {
            let found = folders().find_map(|it| config_named(root, it, COMPONENT_CONFIG_NAME))?;
            let mounts = |it: &Script| it.imports_package(|it| it.starts_with(COMPONENT_PACKAGE));
            Sources::load(root, script).scripts.iter().any(mounts).then_some(found)
        };
        let config = config
            .or_else(for_components)
            .or_else(|| folders().find_map(|it| config_in(root, it)))
            .or_else(|| config_in(root, work_dir));
        let cwd = cwd.unwrap_or_else(|| {
            let folders = config.iter().flat_map(|it| upward(files::folder_of(it)));
            let mut packages =
                folders.filter(|it| *it == work_dir || root.join(it).join("package.json").exists());
            packages.next().unwrap_or(work_dir).to_owned()
        });
        Ok(Self { cwd, config, command })
    }

    /// Returns the words that start `playwright test` for this project.
    pub(super) fn words(&self, root: &Path, node: &Path) -> Vec<String> {
        let mut words = match &self.command {
            Some(command) => command.words_without_script(),
            None => [self.program(root, node), vec!["test".to_owned()]].concat(),
        };
        let configs = self.config.iter().map(|it| root.join(it));
        words.extend(configs.map(|it| format!("--config={}", it.to_string_lossy())));
        words
    }

    /// Returns the words that start `playwright`. The project's own file is quicker than npx.
    pub(super) fn program(&self, root: &Path, node: &Path) -> Vec<String> {
        match Installed::at(&root.join(&self.cwd)) {
            Some(Installed::Package(package)) => {
                [node, &package.join("cli.js")].map(|it| it.to_string_lossy().into_owned()).into()
            }
            Some(Installed::PlugAndPlay) => ["yarn", "playwright"].map(str::to_owned).into(),
            None => ["npx", "playwright"].map(str::to_owned).into(),
        }
    }
}

/// How a folder gets Playwright Test.
#[derive(Debug, PartialEq, Eq)]
pub enum Installed {
    /// The folder of the package that Node would load.
    Package(PathBuf),
    /// Yarn Plug'n'Play keeps packages in archives, and only Yarn can start one.
    PlugAndPlay,
}

impl Installed {
    pub fn at(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(|folder| {
            let modules = folder.join("node_modules");
            let scoped = fs::read_dir(modules.join("@playwright")).into_iter().flatten().flatten();
            let for_components = scoped.map(|it| it.path()).filter(|it| {
                files::relative_to(&modules, it).is_some_and(|it| it.starts_with(COMPONENT_PACKAGE))
            });
            let mut packages = PACKAGES.iter().map(|it| modules.join(it)).chain(for_components);
            let package = packages.find(|it| it.join("cli.js").is_file()).map(Self::Package);
            package.or_else(|| folder.join(".pnp.cjs").is_file().then_some(Self::PlugAndPlay))
        })
    }
}

/// Relative to `root`, as `folder` is. A config for component tests counts where there is no other.
pub fn config_in(root: &Path, folder: &str) -> Option<String> {
    [CONFIG_NAME, COMPONENT_CONFIG_NAME].iter().find_map(|name| config_named(root, folder, name))
}

fn config_named(root: &Path, folder: &str, name: &str) -> Option<String> {
    let mut names = CONFIG_ENDINGS.iter().map(|ending| format!("{name}.{ending}"));
    files::join_inside(folder, &names.find(|it| root.join(folder).join(it).is_file())?)
}

/// Whether the file declares tests with Playwright's `test`, which may come through a fixture file.
pub fn is_test_file(root: &Path, path: &str) -> bool {
    let sources = Sources::load(root, path);
    let uses_runner = |script: &Script| {
        script.imports_package(|it| {
            matches!(it, "@playwright/test" | "playwright/test")
                || it.starts_with(COMPONENT_PACKAGE)
        })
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
    crate::text::regex!(r"(?i)\.(spec|test|setup|e2e)\.[cm]?[jt]sx?$").is_match(path)
}

fn has_config_above(root: &Path, path: &str) -> bool {
    upward(files::folder_of(path)).any(|it| config_in(root, it).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_component_test_gets_its_own_config_and_package() {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let package = "node_modules/@playwright/experimental-ct-vue";
        let test = |from: &str| format!("import {{ test }} from '{from}'; test('a', () => {{}});");
        for (path, text) in [
            ("playwright.config.ts", String::new()),
            ("playwright-ct.config.ts", String::new()),
            ("src/button.ct.tsx", test("@playwright/experimental-ct-vue")),
            ("e2e/shop.spec.ts", test("@playwright/test")),
            (&format!("{package}/cli.js"), String::new()),
        ] {
            files::write_in_place(&root.join(path), text.as_bytes()).unwrap();
        }
        let config_of =
            |script| Project::of(&root, "", script, None, None).unwrap().config.unwrap();
        assert_eq!(config_of("src/button.ct.tsx"), "playwright-ct.config.ts");
        assert_eq!(config_of("e2e/shop.spec.ts"), "playwright.config.ts");
        assert!(is_test_file(&root, "src/button.ct.tsx"));
        assert_eq!(Installed::at(&root.join("src")), Some(Installed::Package(root.join(package))));
    }
}
