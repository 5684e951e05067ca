//! Finds the tests whose titles change from run to run, by having Playwright load them again.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::Path,
};

use super::{Project, Selection, Test, TestId};
use crate::{error::Result, files, playwright::title, runner::Runner, script::read_source};

impl Runner {
    /// Masks the changing words in the titles of those `tests` that `matter`. It starts Playwright
    /// only when one of those titles is not written out in its file. Returns the titles that change
    /// and cannot be masked, since nothing else tells their tests apart.
    pub async fn mask_titles(
        &self,
        project: &Project,
        tests: &mut [Test],
        matters: impl Fn(&Test) -> bool,
        folder: &Path,
    ) -> Result<Vec<String>> {
        let mut texts = HashMap::new();
        let mut computed = BTreeSet::new();
        for test in tests.iter().filter(|it| matters(it)) {
            let Some(file) = files::relative_to(&self.root, Path::new(&test.file)) else {
                continue;
            };
            let text = (texts.entry(file.clone()))
                .or_insert_with(|| read_source(&self.root, &file).unwrap_or_default());
            if !test.title_path.iter().all(|it| text.contains(it)) {
                computed.insert(file);
            }
        }
        if computed.is_empty() {
            return Ok(Vec::new());
        }
        let files = Vec::from_iter(computed);
        let mut listed = self.load_tests(project, &files, folder).await?;
        let name = |it: &Test| (it.file.clone(), it.project.clone(), it.title_path.clone());
        let names: HashSet<_> = listed.iter().map(name).collect();
        let in_files = Selection::Files(files.clone());
        let has_changed =
            |it: &&mut Test| in_files.has(it, &self.root) && !names.contains(&name(it));
        let changed: Vec<_> = tests.iter_mut().filter(has_changed).collect();
        if changed.is_empty() {
            return Ok(Vec::new());
        }
        // `tests` may be only some of a loop's tests, so two whole listings are compared.
        let again = self.load_tests(project, &files, folder).await?;
        let unmasked = mask_by(&mut listed, &again, &self.root);
        for test in changed {
            let Some(id) = TestId::of(test, &self.root) else { continue };
            if let Some(masked) = listed.iter().find(|it| id.is_listed_as(it, &self.root)) {
                test.title_path = masked.title_path.clone();
            }
        }
        Ok(unmasked)
    }
}

/// A test is paired with the one that is declared on the same line, in the same place of its loop.
fn mask_by(tests: &mut [Test], again: &[Test], root: &Path) -> Vec<String> {
    let mut unmasked = Vec::new();
    let place = |test: &Test| (test.file.clone(), test.project.clone(), test.line);
    let mut places: HashMap<_, (Vec<&mut Test>, Vec<&Test>)> = HashMap::new();
    tests.iter_mut().for_each(|it| places.entry(place(it)).or_default().0.push(it));
    again.iter().for_each(|it| places.entry(place(it)).or_default().1.push(it));
    for (first, second) in places.into_values().filter(|it| it.0.len() == it.1.len()) {
        for (test, other) in first.into_iter().zip(&second) {
            // The order of a loop may change too, and then each title is still there.
            if second.iter().any(|it| it.title_path == test.title_path) {
                continue;
            }
            let Some(mut id) = TestId::of(test, root) else { continue };
            let titles = test.title_path.iter().zip(&other.title_path);
            id.title_path = titles.map(|(one, other)| title::mask(one, other)).collect();
            if again.iter().filter(|it| id.is(it, root)).count() == 1 {
                test.title_path = id.title_path;
            } else {
                unmasked.push(test.title());
            }
        }
    }
    unmasked.sort();
    unmasked
}

/// Gives the tests of a run the masked titles by which they were selected.
pub fn name_as_selected(tests: &mut [Test], selection: &Selection, root: &Path) {
    let Selection::Tests(ids) = selection else { return };
    for id in ids.iter().filter(|id| id.title_path.iter().any(|it| it.contains(title::VARIES))) {
        for test in tests.iter_mut().filter(|it| id.is(it, root)) {
            test.title_path = id.title_path.clone();
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// All the titles are declared on one line.
    fn masked(first: &[&str], second: &[&str]) -> Vec<String> {
        let root = std::env::temp_dir();
        let test = |title: &&str| {
            let test = json!({ "file": root.join("a.spec.ts"), "line": 3, "titlePath": [title] });
            serde_json::from_value::<Test>(test).unwrap()
        };
        let [mut first, second] = [first, second].map(|it| Vec::from_iter(it.iter().map(test)));
        mask_by(&mut first, &second, &root);
        first.into_iter().flat_map(|it| it.title_path).collect()
    }

    #[test]
    fn a_mask_stands_for_one_test_or_is_not_made() {
        assert_eq!(
            masked(&["books A x1", "books B x1"], &["books A y2", "books B y2"]),
            ["books A <varies>", "books B <varies>"]
        );
        assert_eq!(masked(&["A-x1", "B-x1"], &["A-y2", "B-y2"]), ["A-x1", "B-x1"]);
        assert_eq!(masked(&["pays A", "pays B"], &["pays B", "pays A"]), ["pays A", "pays B"]);
        assert_eq!(masked(&["pays A"], &["pays B", "pays C"]), ["pays A"]);
    }
}
