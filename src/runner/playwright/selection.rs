//! Picks tests on Playwright's command line.
//!
//! A file argument and `--grep` are regular expressions, so both are escaped and anchored.
//! `--test-list` is missing from older releases, and a line number moves with every edit.

use std::path::Path;

use super::Test;
use crate::{files, playwright::title, text::regex};

/// Windows allows 32,767 characters in a whole command line.
const LONGEST_PATTERN: usize = 16_000;
const SEPARATOR: &str = r"[\\/]";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TestId {
    /// Relative to the repository's root.
    pub file: String,
    /// Words that change from run to run are masked.
    pub title_path: Vec<String>,
    /// `None` for every project.
    pub project: Option<String>,
    /// `None` when they are not known.
    pub tags: Option<Vec<String>>,
}

impl TestId {
    /// `None` for a test outside `root`.
    pub fn of(test: &Test, root: &Path) -> Option<Self> {
        Some(Self {
            file: files::relative_to(root, Path::new(&test.file))?,
            title_path: test.title_path.clone(),
            project: Some(test.project.clone()),
            tags: Some(test.tags.clone()),
        })
    }

    /// As `Test::key`.
    pub fn key(&self) -> String {
        serde_json::json!([self.title_path, self.project]).to_string()
    }

    /// What the key that the hook gives must fit. A test with no project stands for every project.
    pub fn key_pattern(&self) -> String {
        let project = self.project.clone().unwrap_or_else(|| title::VARIES.to_string());
        serde_json::json!([self.title_path, project]).to_string()
    }

    pub fn is(&self, test: &Test, root: &Path) -> bool {
        let fits = |(own, other): (&String, &String)| title::fits(own, other);
        self.title_path.len() == test.title_path.len()
            && self.title_path.iter().zip(&test.title_path).all(fits)
            && self.project.as_ref().is_none_or(|it| *it == test.project)
            && root.join(&self.file) == Path::new(&test.file)
    }

    /// The same for a test from a listing, whose title may be masked where this one is not yet.
    pub fn is_listed_as(&self, test: &Test, root: &Path) -> bool {
        let fits = |(own, listed): (&String, &String)| title::fits(listed, own);
        let renamed = Self { title_path: test.title_path.clone(), ..self.clone() };
        self.title_path.len() == test.title_path.len()
            && self.title_path.iter().zip(&test.title_path).all(fits)
            && renamed.is(test, root)
    }

    /// Playwright matches against the project, the file and the titles, each followed by its tags.
    fn pattern(&self) -> String {
        let tags = match self.tags.as_deref() {
            None => "( @.*)?".to_owned(),
            Some([]) => String::new(),
            Some(tags) => {
                format!("( ({}))*", tags.iter().map(|it| escape(it)).collect::<Vec<_>>().join("|"))
            }
        };
        let project = self.project.as_deref().map(escape).unwrap_or_default();
        let file = escape(self.file.rsplit('/').next().unwrap_or(""));
        let titles = self.title_path.iter().map(|it| escape(it).replace(title::VARIES, ".*"));
        let titles = titles.map(|it| format!(" {it}{tags}"));
        format!(r"^ ?{project}(.*[ \\/])?{file}{tags}{}$", titles.collect::<String>())
    }
}

#[derive(Debug, Clone)]
pub enum Selection {
    /// Each is relative to the repository's root. With none, it is every file of the project.
    Files(Vec<String>),
    Tests(Vec<TestId>),
}

impl Selection {
    pub fn has(&self, test: &Test, root: &Path) -> bool {
        match self {
            Self::Files(files) => {
                files.is_empty() || files.iter().any(|it| root.join(it) == Path::new(&test.file))
            }
            Self::Tests(ids) => ids.iter().any(|id| id.is(test, root)),
        }
    }

    /// It is empty for a selection of files.
    pub fn ids(&self) -> &[TestId] {
        if let Self::Tests(ids) = self { ids } else { &[] }
    }

    pub(super) fn forget_tags(&mut self) {
        if let Self::Tests(ids) = self {
            ids.iter_mut().for_each(|id| id.tags = None);
        }
    }

    /// With too many tests to name, the other tests of their files are run too.
    pub fn arguments(&self, root: &Path) -> Vec<String> {
        let ids = match self {
            Self::Files(files) => return files.iter().map(|it| exactly(&root.join(it))).collect(),
            Self::Tests(ids) => ids,
        };
        let mut arguments: Vec<_> = ids.iter().map(|id| exactly(&root.join(&id.file))).collect();
        let projects = ids.iter().map(|id| id.project.as_ref().filter(|it| !it.is_empty()));
        let projects = projects.collect::<Option<Vec<_>>>().unwrap_or_default();
        arguments.extend(projects.iter().map(|it| format!("--project={it}")));
        arguments.sort_by(|a, b| b.cmp(a));
        arguments.dedup();
        let patterns: Vec<_> = ids.iter().map(TestId::pattern).collect();
        let grep = format!("--grep=/{}/", patterns.join("|"));
        arguments.extend((grep.len() <= LONGEST_PATTERN).then_some(grep));
        arguments
    }
}

/// A file argument that means this file, or the files in this folder, and no other.
pub fn exactly(path: &Path) -> String {
    path_pattern(&path.to_string_lossy(), path.is_dir())
}

/// On Windows, a path that was joined here has both kinds of separator, and Playwright's has one.
fn path_pattern(path: &str, is_folder: bool) -> String {
    let parts: Vec<_> = path.trim_end_matches(['/', '\\']).split(['/', '\\']).map(escape).collect();
    format!("/^{}{}/", parts.join(SEPARATOR), if is_folder { SEPARATOR } else { "$" })
}

/// For JavaScript's syntax. A line break would end the `/…/` that Playwright looks for.
fn escape(text: &str) -> String {
    let text = regex!(r"[\\^$.*+?()\[\]{}|/]").replace_all(text, r"\$0");
    let coded = |found: &regex::Captures| {
        found[0].chars().map(|it| format!(r"\u{:04x}", it as u32)).collect::<String>()
    };
    regex!(r"[\x00-\x1f\u{2028}\u{2029}]").replace_all(&text, coded).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_argument_fits_the_path_as_windows_writes_it() {
        let fits = |given: &str, is_folder, seen: &str| {
            let argument = path_pattern(given, is_folder);
            regex::Regex::new(&argument[1..argument.len() - 1]).unwrap().is_match(seen)
        };
        let seen = r"C:\work\my (shop)\e2e\cart\pay.spec.ts";
        assert!(fits(r"C:\work\my (shop)\e2e/cart/pay.spec.ts", false, seen));
        assert!(fits(r"C:\work\my (shop)\e2e/cart", true, seen));
        assert!(fits(r"C:\work\my (shop)\", true, seen));
        assert!(!fits(r"C:\work\my (shop)\e2e/car", true, seen));
        assert!(!fits(r"C:\work\my (shop)\e2e/cart/pay.spec.t", false, seen));
    }

    #[test]
    fn thousands_of_tests_fit_on_a_command_line() {
        let id = |number: usize| TestId {
            file: "e2e/a.spec.ts".into(),
            title_path: vec![format!("scenario {number}")],
            project: None,
            tags: None,
        };
        let count =
            |tests| Selection::Tests((0..tests).map(id).collect()).arguments(Path::new("/r")).len();
        assert_eq!([count(3), count(3000)], [2, 1]);
    }

    #[test]
    fn a_pattern_takes_its_test_and_no_neighbour() {
        let id = TestId {
            file: "e2e/a.spec.ts".into(),
            title_path: vec!["cart (1+1)".into(), "pay $5\n?".into()],
            project: Some("web".into()),
            tags: Some(vec!["@slow one".into()]),
        };
        let pattern = regex::Regex::new(&id.pattern()).unwrap();
        assert!(pattern.is_match(" web sub/a.spec.ts cart (1+1) @slow one pay $5\n?"));
        for other in ["pay $5\n? twice", "pay $5\n? @fast", "Pay $5\n?"] {
            assert!(!pattern.is_match(&format!(" web a.spec.ts cart (1+1) {other}")), "{other}");
        }
    }
}
