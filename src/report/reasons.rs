//! Why a case has no fix, and what to do next.

use super::{comparison, fix::what_changed};
use crate::{
    baseline::Unreadable,
    config::{Config, Obstacle},
    delivery,
    evidence::{Evidence, Failure},
    guard::Violation,
    repair::{
        Author, Rejection, RunShortage,
        locator::{Decline, LocatorFix},
    },
    text::count,
    types::Location,
    verify::Doubt,
};

/// How many of the guard's violations are named.
const MAX_VIOLATIONS: usize = 3;

/// Why the healer has no edit to run.
pub enum HealerDecline {
    SwitchedOff,
    /// The click on this locator, before the failure, no longer does anything.
    ActionWithoutEffect(String),
    /// The locator is in this file, which git does not track.
    NotCommitted(String),
    /// A list draws only some of its records. It comes with a clause on what is sought.
    OutOfView(String),
    NoFix(Option<Decline>),
}

impl HealerDecline {
    /// The code for `summary.diagnosis`.
    pub fn diagnosis(&self) -> Option<&'static str> {
        match self {
            Self::ActionWithoutEffect(_) => Some("behaves_differently"),
            Self::OutOfView(_) => Some("new_step"),
            Self::NoFix(Some(Decline::ElementGone { .. })) => Some("removed"),
            Self::NoFix(Some(Decline::Ambiguous { .. })) => Some("ambiguous"),
            Self::NoFix(Some(Decline::CameLate)) => Some("race"),
            _ => None,
        }
    }
}

/// Says where and how the test fails, in a sentence.
pub fn failure(location: Option<&Location>, evidence: &Evidence) -> String {
    let place = location.map_or("The test".to_owned(), |it| format!("{}:{}", it.file, it.line));
    format!("{place} fails ({}).", evidence.failure.headline.trim_end_matches('.'))
}

/// `no_reference` says why there is no reference, if there is none.
pub fn decline(
    location: Option<&Location>,
    evidence: &Evidence,
    decline: &HealerDecline,
    no_reference: Option<&Doubt>,
) -> String {
    let why = match decline {
        HealerDecline::SwitchedOff => "The healer is switched off by `fixing.healer`.".to_owned(),
        HealerDecline::ActionWithoutEffect(locator) => format!(
            "The click on {locator} before it had no effect, unlike when the test passed, so this is not the page \
             that the locator is meant for. That may be a bug in the app, or a click that comes too early."
        ),
        HealerDecline::NotCommitted(path) => {
            format!(
                "The locator is in {path}, which git ignores. If that file is generated, change the locator in \
                 what it is made from. Otherwise, commit the file."
            )
        }
        HealerDecline::OutOfView(sought) => format!(
            "The list draws only some of its records: {sought}. The record may well be further on, so add a \
             step that scrolls or searches for it."
        ),
        HealerDecline::NoFix(decline) => {
            locator_decline(decline.as_ref().unwrap_or(&Decline::NothingAlike))
        }
    };
    let mut sentences = vec![failure(location, evidence), why];
    if matches!(
        decline,
        HealerDecline::NoFix(
            None | Some(
                Decline::NothingAlike | Decline::SeveralAlike { .. } | Decline::Ambiguous { .. }
            )
        )
    ) {
        sentences.extend(no_reference.map(|doubt| {
            let lack = if *doubt == Doubt::NoBaseline { "The test has no baseline" } else { "The baseline does not have this step" };
            format!("{lack}, so nothing shows which element it used. Run `fixwright record` while the tests pass.")
        }));
    }
    sentences.extend(evidence.gaps.iter().cloned());
    if !evidence.own_troubles.is_empty() {
        sentences.push(format!("Also seen on the page: {}.", evidence.own_troubles.join("; ")));
    }
    sentences.join(" ")
}

fn locator_decline(decline: &Decline) -> String {
    match decline {
        Decline::NotALocator => "The failure is not about a locator, and no changed step explains it.".into(),
        Decline::ElementWasFound => "The locator found its element, so a new locator would not help.".into(),
        Decline::UnreadableLocator(why) => format!("The healer cannot evaluate the locator: {why}."),
        Decline::NoSavedPage => "No saved page shows this failure. Save the DOM or a trace with the case, or let \
             the script load Playwright under Node so that it can be traced."
            .into(),
        Decline::CameLate => "The locator does match in the saved page, so its element came late or is hidden.".into(),
        Decline::ChecksAbsence => {
            "The call counts elements or expects one to be absent, and another locator would change what it checks.".into()
        }
        Decline::ElementGone { old_element } => format!(
            "The {old_element} is gone, and nothing on the page takes its place. That may be a bug: check that \
             the app is meant to have lost it."
        ),
        Decline::NothingAlike => "Nothing on the page is clearly the element that the locator means. If the app \
             has lost that element, this may be a bug."
            .into(),
        Decline::SeveralAlike { count } => format!("The locator finds nothing, and {count} elements have its words."),
        Decline::Ambiguous { count } => format!("The locator matches {count} elements, and nothing shows which is meant."),
        Decline::Unusable { element, state } => {
            format!("The element that fits, {element}, is {state}. That may be a bug in the app.")
        }
        Decline::NeedsReview { element, why } => format!("The closest element is {element}, but {why}. That may be a bug in the app."),
        Decline::CannotEdit { element, why, locator } => {
            let remedy = locator.as_ref().map_or(String::new(), |it| format!(", to {it}"));
            format!("The element is now {element}, but {why}. Change the locator by hand{remedy}.")
        }
    }
}

pub fn rejection(author: &Author, rejection: &Rejection) -> String {
    let subject = match author {
        Author::Healer(fix) => format!(
            "The healer tried {} ({}) in place of {}",
            fix.new_element, fix.new_locator, fix.old_locator
        ),
        Author::AppDiff(fix) => {
            format!("{}. The test was run with that change", super::rewrites(&fix.rewrites))
        }
        Author::Steps(fix) => format!(
            "It looks as if {}. The test was run with that change",
            super::steps::what_changed(fix)
        ),
        Author::Waits(_) => {
            format!("{} The test was run with a wait for that", super::explanation(author))
        }
        Author::Agent(_) => "The agent's edit was run".to_owned(),
        Author::ExistingFix(name) => format!("The test was run with {name}"),
        Author::CommitHook => "A commit hook changed the repair. The result was run".to_owned(),
    };
    // This introduces a rejection that came before any run.
    let lead = match author {
        Author::Healer(fix) => format!("It looks as if {}. ", what_changed(fix)),
        Author::AppDiff(fix) => format!("{}. ", super::rewrites(&fix.rewrites)),
        Author::Steps(_) | Author::Waits(_) => format!("{} ", super::explanation(author)),
        Author::Agent(_) => String::new(),
        Author::ExistingFix(name) => format!("The test was not run with {name}. "),
        Author::CommitHook => {
            "A commit hook changed the repair, and the result did not hold. ".to_owned()
        }
    };
    let sentence = |text: &str| format!("{}.", text.trim_end_matches('.'));
    match rejection {
        Rejection::AlreadyRun => {
            format!("{lead}The test has been run in exactly this form already, and did not pass.")
        }
        Rejection::TurnedDown(url) => delivery::turned_down(url),
        Rejection::OutsideRepository(path) => {
            format!(
                "The edit to {} is outside the repository, so it cannot be part of a fix.",
                path.display()
            )
        }
        Rejection::Guard(violations) => {
            lead + &violations
                .iter()
                .take(MAX_VIOLATIONS)
                .map(violation)
                .collect::<Vec<_>>()
                .join(" ")
        }
        Rejection::UnsafeToTry(hole) => {
            format!(
                "{lead}That was not tried, since a wrong guess could write to the server through {}.",
                hole.description()
            )
        }
        Rejection::TooFewRuns(shortage) => lead + &run_shortage(*shortage),
        Rejection::Differs(differences) => {
            let first = differences.first().map(comparison::difference).unwrap_or_default();
            let next = match (author, author.is_refuted_by(differences)) {
                (Author::Healer(fix), true) => {
                    let old = fix.old_element.as_deref().unwrap_or("element");
                    format!(" The {old} may be lost: check that the app still has it.")
                }
                (Author::Healer(_) | Author::AppDiff(_) | Author::Steps(_), _) => {
                    " Check that the app is meant to behave so.".to_owned()
                }
                _ => String::new(),
            };
            format!("{subject}, but {first}.{next}")
        }
        Rejection::SameStepFails(headline) => {
            format!("{subject}, but the same step still fails: {}", sentence(headline))
        }
        Rejection::EarlierStepFails(headline) => {
            format!("{subject}, and then an earlier step failed: {}", sentence(headline))
        }
        Rejection::DidNotRun(why) => {
            format!("{subject}, but that proved nothing. {}", sentence(why))
        }
        Rejection::WrongResult(headline) => {
            format!("{subject}, and then a later step failed: {}", sentence(headline))
        }
        Rejection::OtherCause { diagnosis, .. } => {
            format!(
                "{subject}, and that showed another cause, so nothing is changed. {}",
                diagnosis.finding.reason
            )
        }
        Rejection::StepSkipped => format!(
            "{subject}, but the test passed without getting through that step, which proves nothing. A step may \
             be replaced, but not dropped."
        ),
        Rejection::NotBorneOut(why) | Rejection::BreaksRelatedTest(why) => {
            format!("{subject}, but {}", sentence(why))
        }
        Rejection::RelatedTestsNotRun(shortage) => {
            format!(
                "{subject}, but other tests use that code and could not be run. {}",
                run_shortage(*shortage)
            )
        }
    }
}

fn violation(Violation { rule, path, line, what, .. }: &Violation) -> String {
    let place = line.map_or(path.clone(), |line| format!("{path}:{line}"));
    format!(
        "The guard's `{}` rule rejected the edit at {place}: {what}. {}",
        rule.name(),
        rule.advice()
    )
}

/// For an edit that was found while a trial went on. It is a line of progress.
pub fn also_edited(author: &Author) -> String {
    match author {
        Author::Healer(fix) => format!(
            "Also use {} in place of {} at {}:{}",
            fix.new_locator, fix.old_locator, fix.path, fix.line
        ),
        Author::AppDiff(fix) => format!("{} at {}:{}", super::approach_of(fix), fix.path, fix.line),
        other => super::explanation(other),
    }
}

/// Why an edit of the healer's is only a suggestion.
pub fn not_run(fix: &LocatorFix) -> String {
    format!("It was not run, since only its looks speak for {}.", fix.new_element)
}

/// `patch_file` is relative to the repository's root.
pub fn suggestion(authors: &[Author], patch_file: Option<&str>) -> String {
    let fix = authors.last().and_then(Author::locator_fix);
    let edit = fix.map_or(String::new(), |fix| {
        format!(", for {} at {}:{}", fix.new_element, fix.path, fix.line)
    });
    let place = patch_file.map_or(String::new(), |file| format!(" It is in {file}."));
    format!("An edit is suggested{edit}, and only a person can decide on it.{place}")
}

pub fn run_shortage(RunShortage { used, limit, needed }: RunShortage) -> String {
    format!(
        "The case has used {used} of its {limit} runs and needs {needed} more. Raise `validation.maxRuns`."
    )
}

/// `caught` is an error that a script caught before it exited with 0.
pub fn not_reproduced(passes: u32, caught: Option<&Failure>) -> String {
    let caught = caught.map_or(String::new(), |failure| {
        format!(
            " It did catch an error ({}). If that is the failure, make the script exit with a code other than 0.",
            failure.headline.trim_end_matches('.')
        )
    });
    format!(
        "The untouched script passed {}, so it is flaky or already fixed. To hunt a flake, raise \
         `validation.reproduceRuns`.{caught}",
        count(passes as usize, "run")
    )
}

pub fn unreadable_baseline(unreadable: &Unreadable) -> String {
    match unreadable {
        Unreadable::Damaged(name) => {
            format!(
                "The baseline {name} is damaged, and was not used. Make it anew with `fixwright record`."
            )
        }
        Unreadable::Newer(name) => format!(
            "The baseline {name} is from a newer Fixwright, and was not used. Update this one."
        ),
    }
}

pub fn healer_worked_alone(config: &Config) -> String {
    match config.ai.sign_in.obstacle.filter(|_| !config.no_agent) {
        None => "`--no-agent` is set, so the healer worked alone.".to_owned(),
        Some(it @ Obstacle::NoKey) => format!("{}, so the healer worked alone.", it.cause()),
        Some(it) => format!("{}, so the healer worked alone. {}", it.cause(), it.remedy()),
    }
}
