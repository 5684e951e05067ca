//! Whether the selected tests passed. Only the report says so: Playwright exits with 0 when a test
//! was skipped, and with 1 when a port was busy.

use std::path::Path;

use super::{Report, Selection, Status, Test};
use crate::{
    evidence::{Evidence, Trace, read_test_traces},
    process::End,
    runner::{Outcome, verdict::obstacle},
    text::{first_line, head, regex, strip_ansi},
};

pub struct Ended<'a> {
    pub root: &'a Path,
    pub end: End,
    pub output: &'a str,
    pub is_edited: bool,
}

pub fn judge(report: Option<&Report>, selection: &Selection, run: &Ended) -> Outcome {
    let no_verdict = |why: String, is_lasting| Outcome::NoVerdict { why, is_lasting };
    let Some(report) = report else {
        return obstacle(run.output, FIELD, false).unwrap_or_else(|| {
            let why = format!("Playwright {} without a report: {}", run.end, gist(run.output));
            no_verdict(why, run.end != End::Crashed)
        });
    };
    let (chosen, others): (Vec<_>, Vec<_>) =
        report.tests.iter().partition(|test| selection.has(test, run.root));
    let has_failed = |test: &Test| match test.status() {
        Status::Failed => true,
        Status::Flaky | Status::FailedAsMarked => run.is_edited,
        Status::NotRun => test.failed_try().is_some() && run.end == End::TimedOut,
        _ => false,
    };
    if let Some(test) = chosen.iter().find(|test| has_failed(test)) {
        if test.is_marked_to_fail() && !run.is_edited {
            return Outcome::Moot(format!("{} is marked with `test.fail()`.", test.title()));
        }
        return failed(test, place_of(test, report), run);
    }
    if chosen.iter().any(|test| test.status() == Status::NotRun)
        && let Some(set_up) = others.iter().find(|test| has_failed(test))
    {
        return match failed(set_up, 0, run) {
            Outcome::Failed(evidence) if !run.is_edited => {
                let (title, failure) = (set_up.title(), evidence.failure.headline);
                let why = format!("Its set-up test {title} fails ({failure}). Repair that first.");
                no_verdict(why, true)
            }
            outcome => outcome,
        };
    }

    let errors = strip_ansi(&report.errors.join("\n"));
    let is_whole = match selection {
        Selection::Tests(ids) => ids.iter().all(|id| chosen.iter().any(|it| id.is(it, run.root))),
        Selection::Files(_) => !chosen.is_empty(),
    };
    let has_passed = |test: &&Test| matches!(test.status(), Status::Passed | Status::Flaky);
    // Only the first of a serial group, or of a file, must run. Others may be skipped by design.
    let has_run = match selection {
        Selection::Tests(ids) => chosen.iter().any(|it| ids[0].is(it, run.root) && has_passed(it)),
        Selection::Files(_) => chosen.iter().any(has_passed),
    };
    if is_whole && has_run && chosen.iter().all(|test| test.status() != Status::NotRun) {
        return Outcome::Passed(traces_of(&chosen).map(Box::new));
    }
    if let Some(obstacle) = obstacle(&errors, FIELD, run.is_edited) {
        return obstacle;
    }
    if let Some(outcome) = without_server(&errors, run.output) {
        return outcome;
    }
    let is_absent = errors.is_empty() || errors.starts_with("Error: No tests found");
    let problem = match () {
        () if run.end == End::TimedOut => "The run timed out (`validation.timeout`)".to_owned(),
        () if !is_absent => format!("Playwright could not run the test ({})", gist(&errors)),
        () if !is_whole => {
            "The test is not in its file under that title, or the config leaves it out".to_owned()
        }
        () => "The test is skipped, or marked with `test.fail()`".to_owned(),
    };
    match () {
        () if run.is_edited => {
            Outcome::Failed(Box::new(Evidence::of_test_that_did_not_run(&problem, &errors)))
        }
        () if is_absent && run.end != End::TimedOut => Outcome::Moot(problem + "."),
        () => no_verdict(problem + ".", true),
    }
}

/// Returns the outcome of a run whose web server did not come up, if `errors` say so.
pub fn without_server(errors: &str, output: &str) -> Option<Outcome> {
    if !regex!(r"(config|\])\.webServer").is_match(errors) {
        return None;
    }
    let why = format!(
        "Playwright could not run the test ({}). It is started in a fresh checkout: if it needs \
         ignored files or a build, see `workspace.copy` and `workspace.setup`. {}",
        gist(errors),
        server_output(output)
    );
    obstacle(errors, FIELD, false).or(Some(Outcome::NoVerdict { why, is_lasting: true }))
}

const FIELD: &str = "validation.command";

/// Counts from 1 within a serial group, whose tests are one script.
pub fn place_of(test: &Test, report: &Report) -> usize {
    let group =
        report.tests.iter().filter(|it| it.group == test.group && it.project == test.project);
    1 + group.filter(|_| test.group.is_some()).position(|it| std::ptr::eq(it, test)).unwrap_or(0)
}

pub fn failed(test: &Test, place: usize, run: &Ended) -> Outcome {
    let attempt = test.failed_try();
    let errors = attempt.map(|it| it.errors()).unwrap_or_default();
    let trace = attempt.and_then(|it| it.attachment("trace"));
    let mut evidence =
        Evidence::of_test(&errors, read_test_traces(trace.map(|it| (test.key(), it))));
    evidence.place = Some(place);
    if test.was_set_aside() {
        let call = evidence.failed_call().map_or("a call".to_owned(), |it| it.describe());
        evidence.failure.headline =
            format!("{call}: it was set aside, since another test has failed there");
        evidence.is_set_aside = true;
    }
    evidence.step = attempt.and_then(|it| it.step.clone());
    match obstacle(&errors.join("\n"), FIELD, run.is_edited) {
        Some(obstacle) if evidence.failure.locator.is_none() => obstacle,
        _ => Outcome::Failed(Box::new(evidence)),
    }
}

fn traces_of(tests: &[&Test]) -> Option<Trace> {
    read_test_traces(
        tests.iter().filter_map(|it| Some((it.key(), it.last_try()?.attachment("trace")?))),
    )
    .ok()?
}

pub fn gist(text: &str) -> String {
    let error = text.find("Error").and_then(|at| text[..at].rfind('\n')).unwrap_or(0);
    head(first_line(&text[error..]).trim_start_matches("Error: ").trim_end_matches('.'), 500)
}

fn server_output(output: &str) -> String {
    let lines: Vec<_> = output.lines().filter_map(|it| it.strip_prefix("[WebServer] ")).collect();
    if lines.is_empty() { String::new() } else { format!("It said: {}", gist(&lines.join("\n"))) }
}
