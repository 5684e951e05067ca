//! What a changed file means for a test, by its path or its content.

use serde_json::Value;

use crate::{files::is_named_for_secrets, text::regex};

/// Whether a change to the file may alter what a test does, if the test does not import it.
pub fn can_matter(path: &str) -> bool {
    let for_people = regex!(
        r"(?i)(^|/)(readme|changelog|changes|contributing|licen[cs]e|notice|authors|codeowners|code_of_conduct|security)(\.(md|txt|rst))?$|^docs?/.*\.(md|rst|png|jpe?g|gif)$"
    );
    let for_tools = regex!(
        r"(^|/)(\.(github|gitlab|circleci|vscode|idea|husky|changeset)/|\.(editorconfig|git\w+|gitlab-ci\.yml|\w+ignore|(prettier|eslint)rc[\w.]*)$)"
    );
    let other_tests = regex!(r"\.(spec|test|cy|stories)\.\w+$");
    !(for_people.is_match(path) || for_tools.is_match(path) || other_tests.is_match(path))
}

/// Whether the words in the file may be the app's own. Those of a test, a snapshot or a generated
/// file only repeat them.
pub fn may_be_app_source(path: &str) -> bool {
    let is_derived = regex!(r"\.(snap|map|min\.\w+|aria\.yml)$|-snapshots/").is_match(path);
    can_matter(path)
        && !is_derived
        && !is_lock_file(path)
        && !is_named_for_secrets(path.as_ref())
        && !regex!(r"(?i)secret|credential|\.tfvars$").is_match(path)
}

pub fn is_test_code(text: &str) -> bool {
    regex!(r#"['"]@?playwright[/'"]|\.(getBy(Role|Text|TestId|Label|Placeholder)|locator)\("#)
        .is_match(text)
}

pub fn is_migration(path: &str) -> bool {
    regex!(
        r"(?i)(^|/)(migrations?|migrate|alembic|flyway|liquibase|drizzle|db/changelog)/|\.prisma$|(^|/)(schema\.(rb|sql)|structure\.sql)$"
    )
    .is_match(path)
}

pub fn is_lock_file(path: &str) -> bool {
    let others = regex!(r"(^|/)(Gemfile|poetry|uv|Pipfile|composer)\.lock$");
    is_node_lock_file(path) || others.is_match(path)
}

pub fn is_node_lock_file(path: &str) -> bool {
    regex!(
        r"(^|/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$"
    )
    .is_match(path)
}

/// npm's lock file also has the project's own version, which changes with each release.
pub fn locks_same_packages(old: &str, new: &str) -> bool {
    let installed = |text: &str| {
        let mut packages =
            serde_json::from_str::<Value>(text).ok()?["packages"].as_object()?.clone();
        packages.retain(|path, _| path.contains("node_modules/"));
        Some(packages)
    };
    installed(old).is_some_and(|it| Some(it) == installed(new))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_no_app_serves_is_skipped() {
        for path in ["README.md", "docs/a/b.md", ".github/workflows/ci.yml", "e2e/b.spec.ts"] {
            assert!(!can_matter(path), "{path}");
        }
        for path in ["content/about.md", "src/security.ts", "docs/app.js", "e2e/auth.setup.ts"] {
            assert!(can_matter(path), "{path}");
        }
    }

    #[test]
    fn a_release_does_not_change_the_packages() {
        let lock = |own: &str, react: &str| {
            format!(
                r#"{{"packages":{{"":{{"version":"{own}"}},"node_modules/react":{{"version":"{react}"}}}}}}"#
            )
        };
        assert!(locks_same_packages(&lock("1", "18"), &lock("2", "18")));
        assert!(!locks_same_packages(&lock("1", "18"), &lock("1", "19")));
        assert!(!locks_same_packages("a: 1", "a: 2"));
    }
}
