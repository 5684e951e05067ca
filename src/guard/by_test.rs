//! Gives each test of a script a ruling of its own, for an edit that a person or another tool made.

use std::collections::{BTreeMap, HashSet};

use super::{
    Edit, Rule, Ruling, Violation,
    declarations::{self, Test},
    edits,
    program::{self, Program},
    step::{Role, Step},
};
use crate::{config::GuardSettings, script::Kind};

/// A test with another title and other steps is still the same when the share of its steps that are
/// kept and the similarity of the titles add up to this.
const MIN_SIMILARITY: f64 = 0.8;

/// A test that a loop declares several times is one of these, with the rulings of all its turns.
#[derive(Debug, Clone)]
pub struct EditedTest {
    /// The titles of its groups and its own, as written in the old source (run-time parts as written).
    pub title_path: Vec<String>,
    /// The lines of its `test(…)` call in `edit.script`, before and after the edit. `new_line` is `None` when it is gone.
    pub old_line: usize,
    pub new_line: Option<usize>,
    pub ruling: Ruling,
}

/// Returns the tests that existed before the edit and whose behaviour it changes. The result is `Err`
/// when a file cannot be read.
pub fn judge_each_test(
    settings: &GuardSettings,
    edit: &Edit,
) -> Result<Vec<EditedTest>, Violation> {
    let own_change = edit.changes.iter().find(|it| it.path == edit.script);
    if own_change.is_some_and(|it| it.before.is_none()) {
        return Ok(Vec::new());
    }
    let [old, new] = program::script_before_and_after(edit)?;
    let old_tests = declarations::tests(&old.steps, edit.script);
    let mut edited = if !old_tests.is_empty() {
        judge_tests(&old_tests, &declarations::tests(&new.steps, edit.script), [&old, &new])
    } else if own_change.is_some_and(|it| it.after.is_none()) {
        let what = "the script is gone".to_owned();
        let ruling = rejected(Violation::new(Rule::Removed, edit.script.to_owned(), Some(1), what));
        vec![EditedTest { title_path: Vec::new(), old_line: 1, new_line: None, ruling }]
    } else {
        judge_plain_script(&old, &new).into_iter().collect()
    };
    edited.iter_mut().for_each(|it| it.ruling.tidy(settings));
    Ok(edited)
}

fn judge_plain_script(old: &Program, new: &Program) -> Option<EditedTest> {
    // A file that had no steps was no test.
    if old.steps.is_empty() {
        return None;
    }
    let [old, new] = [old, new]
        .map(|it| Program { packages: it.packages.clone(), ..part_of(it, it.steps.clone()) });
    let ruling = edits::classify(&old, &new);
    differs(&old, &new, &ruling).then_some(EditedTest {
        title_path: Vec::new(),
        old_line: 1,
        new_line: Some(1),
        ruling,
    })
}

fn judge_tests(old: &[Test], new: &[Test], programs: [&Program; 2]) -> Vec<EditedTest> {
    let partners = pair(old, new);
    let mut edited: Vec<EditedTest> = Vec::new();
    for (test, partner) in old.iter().zip(&partners) {
        let ruling = match *partner {
            Some(index) => judge_test(test, &new[index], programs),
            None => {
                let title = test.titles.last().map_or("", String::as_str);
                let what = format!("the test \"{title}\" is gone");
                Some(rejected(Violation::at(Rule::Removed, &test.place, what)))
            }
        };
        let Some(ruling) = ruling else { continue };
        let (title_path, old_line) = (test.written_titles.clone(), test.place.line);
        match edited.iter().position(|it| it.title_path == title_path && it.old_line == old_line) {
            Some(index) => merge(&mut edited[index].ruling, ruling),
            None => {
                let mut turns = old
                    .iter()
                    .zip(&partners)
                    .filter(|it| it.0.written_titles == title_path && it.0.place.line == old_line);
                let new_line = turns.find_map(|it| *it.1).map(|index| new[index].place.line);
                edited.push(EditedTest { title_path, old_line, new_line, ruling });
            }
        }
    }
    edited
}

/// Returns `None` when the test does what it did.
fn judge_test(old: &Test, new: &Test, programs: [&Program; 2]) -> Option<Ruling> {
    let (was, is) = (part_of(programs[0], old.steps()), part_of(programs[1], new.steps()));
    let mut ruling = edits::classify(&was, &is);
    if let (None, Some(skip)) = (&old.skip, &new.skip) {
        ruling.violations.push(Violation::at(Rule::Skip, &skip.place, skip.what.clone()));
    }
    for condition in &new.conditions {
        if !old.conditions.iter().any(|it| it.matches(condition)) {
            let what = "the test is now declared only under a condition".to_owned();
            let violation = Violation::at(Rule::Conditional, &new.place, what);
            // A loop over a list that is not known may as well have gained an item.
            ruling.violations.push(violation.weakening_only_if(condition.test.kind != Kind::Loop));
        }
    }
    let runs_again = old.skip.is_some() && new.skip.is_none();
    (runs_again || differs(&was, &is, &ruling)).then_some(ruling)
}

/// Makes a program of some of the steps of `whole`. A function that the evaluator did not reach belongs
/// to it when a step calls something unknown of that name.
fn part_of(whole: &Program, steps: Vec<Step>) -> Program {
    let all = steps.iter().flat_map(Step::with_body);
    let unknown = all.filter(|it| it.role == Role::Other && it.method.is_none());
    let names: HashSet<&str> = unknown.map(|it| it.name.as_str()).collect();
    let mut unreached = BTreeMap::new();
    for (name, body) in &whole.unreached {
        // The key is a path and a name, which for a method is `Class.method`.
        if name.rsplit([' ', '.']).next().is_some_and(|it| names.contains(it)) {
            unreached.insert(name.clone(), body.clone());
        }
    }
    Program { steps, unreached, packages: BTreeMap::new() }
}

fn differs(old: &Program, new: &Program, ruling: &Ruling) -> bool {
    !ruling.violations.is_empty()
        || !ruling.edits.is_empty()
        || digests(&old.steps) != digests(&new.steps)
}

fn digests(steps: &[Step]) -> Vec<u64> {
    steps.iter().flat_map(Step::with_body).map(Step::digest).collect()
}

fn rejected(violation: Violation) -> Ruling {
    Ruling { violations: vec![violation], ..Ruling::default() }
}

fn merge(ruling: &mut Ruling, other: Ruling) {
    ruling.violations.extend(other.violations);
    ruling.needs_review |= other.needs_review;
    for edit in other.edits {
        let is_known = ruling.edits.iter().any(|it| {
            (&it.kind, &it.path, it.line, &it.what)
                == (&edit.kind, &edit.path, edit.line, &edit.what)
        });
        if !is_known {
            ruling.edits.push(edit);
        }
    }
    ruling.edits.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
}

/// Returns for each old test the index of the new test that it has become, if there is one.
fn pair(old: &[Test], new: &[Test]) -> Vec<Option<usize>> {
    let new_bodies: Vec<_> = new.iter().map(|it| digests(it.body)).collect();
    let mut candidates = Vec::new();
    for (was, old_test) in old.iter().enumerate() {
        let old_body = digests(old_test.body);
        for (is, new_test) in new.iter().enumerate() {
            let same_path = old_test.titles == new_test.titles;
            let same_body = old_body == new_bodies[is];
            let [old_title, new_title] = [&old_test.titles, &new_test.titles]
                .map(|titles| titles.last().map_or("", String::as_str));
            let kept = old_body.iter().filter(|it| new_bodies[is].contains(it)).count();
            let similarity = kept as f64 / old_body.len().max(1) as f64
                + strsim::sorensen_dice(old_title, new_title);
            if same_body || old_title == new_title || similarity >= MIN_SIMILARITY {
                let rank =
                    (same_path, same_body, old_title == new_title, (similarity * 100.0) as u32);
                candidates.push((rank, was, is));
            }
        }
    }
    // The best come first, and those that are equally good stay in the order of the source.
    candidates.sort_by_key(|it| std::cmp::Reverse(it.0));
    let mut partners: Vec<Option<usize>> = vec![None; old.len()];
    let mut taken = HashSet::new();
    for (_, was, is) in candidates {
        if partners[was].is_none() && taken.insert(is) {
            partners[was] = Some(is);
        }
    }
    partners
}
