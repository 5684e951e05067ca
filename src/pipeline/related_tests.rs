//! The other tests and scripts that use the code which a repair has changed. One that passed before
//! and fails now is a regression.

use std::{cell::LazyCell, collections::BTreeMap, path::Path};

use super::validator::Validator;
use crate::{
    change::{self, Change},
    config::RunnerChoice,
    details::RunRecord,
    error::{Code, Error, Result},
    files,
    process::End,
    repair::RunShortage,
    runner::{
        Invocation, Outcome,
        playwright::{Project, Selection, Status, Test, TestId, with_groups},
        takes_as_test,
    },
    script::{Importers, Script, Sources, is_json},
    text::{count, first_line},
    threads::{blocking, lock},
};

pub enum RelatedTests {
    Unharmed,
    /// Which one, and how, as a clause.
    Broken(String),
    NotRun(RunShortage),
}

const EDITED: &str = "other tests, edited";
const UNTOUCHED: &str = "other tests, untouched";

/// The workspace holds `changes` before and after. `notes` gets what a reviewer should know.
pub async fn check(
    validator: &mut Validator<'_>,
    changes: &[Change],
    notes: &mut Vec<String>,
) -> Result<RelatedTests> {
    let (root, tracked, script) = (
        validator.workspace.root.clone(),
        validator.workspace.tracked.clone(),
        validator.script.clone(),
    );
    let changed: Vec<_> = changes.iter().map(|it| it.path.clone()).collect();
    let users = blocking(move || users_of(&root, &tracked, changed, &script)).await?;
    let (root, choice) =
        (validator.workspace.root.clone(), &validator.context.config().validation.runner);
    let (specs, scripts): (Vec<_>, Vec<_>) =
        users.into_iter().partition(|it| takes_as_test(choice, &root, it));

    let mut suites: BTreeMap<Option<String>, (Project, Vec<String>)> = BTreeMap::new();
    let own = validator.tests().map(|it| it.project.clone());
    let own_spec = own
        .as_ref()
        .filter(|project| !is_alone(validator, project, changes))
        .map(|_| validator.script.clone());
    for spec in own_spec.into_iter().chain(specs) {
        let nearest = Project::of(
            &root,
            &validator.workspace.repository.work_dir,
            &spec,
            None,
            choice.playwright_command(),
        )?;
        let nearest_to_own = Project::of(
            &root,
            &validator.workspace.repository.work_dir,
            &validator.script,
            None,
            choice.playwright_command(),
        )?;
        let project =
            own.clone().filter(|_| nearest.config == nearest_to_own.config).unwrap_or(nearest);
        suites.entry(project.config.clone()).or_insert((project, Vec::new())).1.push(spec);
    }
    // Where imports do not tell which tests use the changed code, any of them may.
    if let Some(project) = own.filter(|_| validator.loads_code_at_run_time())
        && changes.iter().any(|it| it.path != validator.script)
    {
        suites.insert(project.config.clone(), (project, Vec::new()));
    }
    for (project, specs) in suites.into_values() {
        match check_tests(validator, &project, &specs, changes, notes).await? {
            RelatedTests::Unharmed => {}
            harmed => return Ok(harmed),
        }
    }
    for script in scripts.iter().filter(|it| is_runnable(&root, it, choice)) {
        match check_script(validator, script, changes, notes).await? {
            RelatedTests::Unharmed => {}
            harmed => return Ok(harmed),
        }
    }
    Ok(RelatedTests::Unharmed)
}

/// The files that nothing imports and that import a changed one, at any remove.
pub fn users_of(
    root: &Path,
    tracked: &[String],
    mut reached: Vec<String>,
    script: &str,
) -> Vec<String> {
    let read = |path: &str| files::read_bounded(&root.join(path), 4 << 20).unwrap_or_default();
    let index = LazyCell::new(|| Importers::find(root, tracked, read));
    let (mut users, mut next) = (Vec::new(), 0);
    while let Some(path) = reached.get(next).cloned() {
        next += 1;
        let exports = is_json(&path) || String::from_utf8_lossy(&read(&path)).contains("export");
        let importers = if exports { index.of(&path) } else { Vec::new() };
        users.extend((importers.is_empty() && path != script).then_some(path));
        for importer in importers {
            if !reached.iter().any(|it| it == importer) {
                reached.push(importer.to_owned());
            }
        }
    }
    users
}

/// Running any file that imports a helper could do anything. Only one that drives a browser is run.
pub fn is_runnable(root: &Path, path: &str, choice: &RunnerChoice) -> bool {
    let sources = Sources::load(root, path);
    let Some(entry) = sources.scripts.first() else { return false };
    let is_library =
        entry.text.contains("export") && !entry.mentions_stepwright() && !entry.launches();
    let is_for_command = matches!(choice, RunnerChoice::Command(_)) && entry.declares_tests();
    let drives = entry.mentions_stepwright() || sources.scripts.iter().any(Script::launches);
    !is_library
        && !path.to_lowercase().contains(".config.")
        && (is_for_command || (drives && !entry.declares_tests()))
}

/// Whether the edit is inside the failing test, and no other project or parameter runs that code.
fn is_alone(validator: &Validator<'_>, project: &Project, changes: &[Change]) -> bool {
    let has_one_project = validator.runner.settings_of(project).is_some_and(|it| it.projects == 1);
    (has_one_project || validator.fails_in_every_project())
        && edits_only_own_test(validator, changes)
}

/// Whether the edit is inside the failing test, and that has no parameter.
pub fn edits_only_own_test(validator: &Validator<'_>, changes: &[Change]) -> bool {
    edited_test(validator, changes).is_some_and(|(_, is_plain)| is_plain)
}

/// The line of the one `test(…)` that holds every edit, and whether it declares the failing test alone.
fn edited_test(validator: &Validator<'_>, changes: &[Change]) -> Option<(usize, bool)> {
    let Selection::Tests(ids) = &validator.tests()?.selection else { return None };
    let script = Script::load(&validator.workspace.root, &validator.script).ok()?;
    let [change] = changes else { return None };
    let undone =
        Change { before: change.after.clone(), after: change.before.clone(), ..change.clone() };
    let lines: Vec<_> = change::stretches(&[undone])
        .iter()
        .flat_map(|it| [it.line_range.start, it.line_range.end])
        .collect();
    let holds_all = |span: &std::ops::Range<usize>| {
        lines
            .iter()
            .all(|line| (script.line_of(span.start)..=script.line_of(span.end)).contains(line))
    };
    let tests =
        script.calls.iter().map(|it| it.last()).filter(|it| {
            it.title().is_some() && matches!(it.method.as_str(), "test" | "it" | "setup")
        });
    let test = tests
        .filter(|it| change.path == script.path && holds_all(&it.span))
        .min_by_key(|it| it.span.len())?;
    let is_plain = script
        .names_around(test.span.start)
        .into_iter()
        .eq(ids[0].title_path.iter().map(String::as_str));
    Some((script.line_of(test.span.start), is_plain))
}

async fn check_tests(
    validator: &mut Validator<'_>,
    project: &Project,
    specs: &[String],
    changes: &[Change],
    notes: &mut Vec<String>,
) -> Result<RelatedTests> {
    let root = validator.workspace.root.clone();
    let folder = validator.workspace.scratch.path.join("neighbours");
    let listed = validator.runner.list(project, specs, &folder).await?;
    let line = edited_test(validator, changes).map(|it| it.0);
    let is_own = |test: &Test| validator.tests().is_some_and(|it| it.selection.has(test, &root));
    let before = |test: &Test| {
        let id = TestId::of(test, &root)?;
        let was_only_slow =
            validator.context.seat.iter().any(|it| lock(&it.batch.passed_in_full).contains(&id));
        if was_only_slow {
            Some(Status::Passed)
        } else {
            validator.in_first_run(&id).map(Test::status)
        }
    };
    let could_break = |test: &&Test| {
        line.is_none_or(|line| test.line == line)
            && !is_own(test)
            && !matches!(before(test), Some(Status::Failed | Status::Skipped))
    };
    let others: Vec<_> = listed.iter().filter(could_break).collect();
    if others.is_empty() {
        return Ok(RelatedTests::Unharmed);
    }
    let known_good: Vec<_> = others
        .iter()
        .filter(|it| before(it) == Some(Status::Passed))
        .filter_map(|it| TestId::of(it, &root))
        .collect();

    let tests = count(others.len(), "other test");
    if let Some(shortage) = validator.shortage_of(1) {
        return Ok(RelatedTests::NotRun(shortage));
    }
    let edited =
        run_tests(validator, project, &with_groups(&others, &listed, &root), changes, EDITED)
            .await?;
    let failing: Vec<_> = edited.iter().filter(|it| it.status() == Status::Failed).collect();
    let mut broken =
        failing.iter().copied().find(|test| known_good.iter().any(|id| id.is(test, &root)));
    if broken.is_none() && !failing.is_empty() {
        if let Some(shortage) = validator.shortage_of(1) {
            return Ok(RelatedTests::NotRun(shortage));
        }
        let untouched =
            run_tests(validator, project, &with_groups(&failing, &edited, &root), &[], UNTOUCHED)
                .await?;
        validator.workspace.reset_to(changes).await?;
        let passed: Vec<_> = untouched
            .iter()
            .filter(|it| it.status() == Status::Passed)
            .filter_map(|it| TestId::of(it, &root))
            .collect();
        broken = failing.iter().copied().find(|test| passed.iter().any(|id| id.is(test, &root)));
    }
    if let Some(test) = broken {
        let error = test.failed_try().map(|it| it.errors().join("\n")).unwrap_or_default();
        let file = files::relative_to(&root, Path::new(&test.file)).unwrap_or_default();
        return Ok(RelatedTests::Broken(format!(
            "the test {} in {file} passed before and now fails: {}",
            test.title(),
            first_line(&error)
        )));
    }
    notes.push(match failing.len() {
        0 => format!("The changed code is used by {tests}, which pass with it."),
        some => format!(
            "The changed code is used by {tests}. Of those, {some} failed before and still fail."
        ),
    });
    Ok(RelatedTests::Unharmed)
}

async fn run_tests(
    validator: &mut Validator<'_>,
    project: &Project,
    selection: &Selection,
    changes: &[Change],
    code: &'static str,
) -> Result<Vec<Test>> {
    let run = loop {
        // A run on a used web server may have to be made twice.
        let takes_used_server = !changes.is_empty() && validator.shortage_of(2).is_none();
        let folder = validator.begin_other_run(changes, code, takes_used_server).await?;
        let run = validator.runner.run_selection(project, selection, false, &folder).await?;
        files::remove(&folder)?;
        validator.workspace.reset_to(changes).await?;
        if run.finished.succeeded() || !validator.had_used_server {
            break run;
        }
        let (problem, duration) = (Some("another test".to_owned()), run.finished.duration);
        validator.log_run(RunRecord { code: code.to_owned(), problem, duration }).await;
        validator.distrust_server().await;
    };
    if run.finished.end == End::TimedOut {
        let message = "The other tests that use the changed code did not finish in time. Raise \
                       `validation.timeout`.";
        return Err(Error::new(Code::Command, message));
    }
    let mut tests = run.report.unwrap_or_default().tests;
    let root = &validator.workspace.root;
    // A very long selection is run by its files. A set-up test that fails still counts.
    let has_held_up =
        tests.iter().any(|it| selection.has(it, root) && it.status() == Status::NotRun);
    tests.retain(|it| has_held_up || selection.has(it, root));
    let failed = tests.iter().filter(|it| it.status() == Status::Failed).count();
    if failed == 0 && tests.iter().all(|it| it.status() == Status::NotRun) {
        let why = crate::runner::playwright::gist(&run.finished.text());
        return Err(Error::new(
            Code::Command,
            format!("The other tests that use the changed code could not be run ({why})."),
        ));
    }
    let problem = (failed > 0).then(|| format!("{failed} of {}", count(tests.len(), "test")));
    validator
        .log_run(RunRecord { code: code.to_owned(), problem, duration: run.finished.duration })
        .await;
    Ok(tests)
}

async fn check_script(
    validator: &mut Validator<'_>,
    script: &str,
    changes: &[Change],
    notes: &mut Vec<String>,
) -> Result<RelatedTests> {
    let mut invocation: Invocation = validator
        .runner
        .script_invocation(&validator.context.config().validation.runner, script)?;
    let mut failure = None;
    for (state, code) in [(changes, EDITED), (&[], UNTOUCHED)] {
        if let Some(shortage) = validator.shortage_of(1) {
            return Ok(RelatedTests::NotRun(shortage));
        }
        let folder = validator.begin_other_run(state, code, false).await?;
        let run = validator
            .runner
            .run(&mut invocation, folder, !state.is_empty(), Default::default())
            .await?;
        validator.workspace.reset_to(changes).await?;
        match (validator.note(run, code).await, failure) {
            (Outcome::Passed(_), None) => {
                notes.push(format!("{script} uses the changed code too, and passes with it."));
                return Ok(RelatedTests::Unharmed);
            }
            (Outcome::Passed(_), Some(how)) => {
                return Ok(RelatedTests::Broken(format!(
                    "{script} passed before and now fails: {how}"
                )));
            }
            (Outcome::Failed(evidence), _) => failure = Some(evidence.failure.headline),
            (Outcome::Moot(why) | Outcome::NoVerdict { why, .. }, _) => failure = Some(why),
        }
    }
    notes.push(format!("{script} uses the changed code too. It failed before, and still fails."));
    Ok(RelatedTests::Unharmed)
}
