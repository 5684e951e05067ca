//! What the app's history has shown, in words.

use super::list;
use crate::{
    app_diff::{Refusal, Rewrite},
    history::Obstacle,
    repair::app_diff::{DiffFix, Subject},
    script::WILD,
    text::{count, head, short_commit},
    types::Culprit,
};

const MAX_FILES: usize = 3;
const MAX_TEXT_BYTES: usize = 200;

/// The change that broke a test.
pub struct Blame {
    pub culprit: Culprit,
    /// It is false when the change is only in the working files.
    pub is_committed: bool,
    /// What it did to the app, with the most telling files first.
    pub patch: String,
}

impl Blame {
    pub fn sentence(&self) -> String {
        let Culprit { commit, subject, files } = &self.culprit;
        let mut names: Vec<_> = files.iter().take(MAX_FILES).cloned().collect();
        names
            .extend((files.len() > MAX_FILES).then(|| count(files.len() - MAX_FILES, "more file")));
        let (commit, subject, files) = (short_commit(commit), quoted(subject), list(&names));
        if self.is_committed {
            format!("The break came with the commit {commit}, {subject}, in {files}.")
        } else {
            format!("The break came with the uncommitted changes to {files}.")
        }
    }
}

pub fn culprit_among(oldest: &str, newest: &str) -> String {
    let [oldest, newest] = [oldest, newest].map(short_commit);
    format!("The break came with one of the commits from {oldest} to {newest}.")
}

/// Says why no old commit has passed. `runs` are those that were made.
pub fn no_old_pass(
    obstacle: Option<&Obstacle>,
    runs: u32,
    has_failed_throughout: bool,
) -> Option<String> {
    let searched = match (runs, has_failed_throughout && obstacle.is_none()) {
        (0, false) => String::new(),
        (_, true) => "The test fails in the same way at each older commit that was tried. It may never have passed, or the cause lies outside the repository.".to_owned(),
        (runs, false) => format!("No commit at which the test passed was found in {}.", count(runs as usize, "run")),
    };
    let lead = if runs == 0 {
        "Only the app's diff was used. Old code was not run"
    } else {
        "Older code was not run"
    };
    let stopped =
        obstacle.map_or(String::new(), |it| format!("{lead}, because {}", obstacle_clause(it)));
    Some(format!("{searched} {stopped}").trim().to_owned()).filter(|it| !it.is_empty())
}

/// Returns the end of a sentence.
fn obstacle_clause(obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::OutOfRuns => "the search has used its share of `validation.maxRuns`.".to_owned(),
        Obstacle::SwitchedOff => "`--no-history` or `fixing.history` switches that off.".to_owned(),
        Obstacle::NotServed => "the app is served neither by Playwright's `webServer` nor by a process of `workspace.setup`.".to_owned(),
        Obstacle::RunningServer(address) => {
            format!("the server that is running at {address} would answer in its place. Stop it to have old code run.")
        }
        Obstacle::Migration(path) => format!("{path} differs, and old code could damage the database."),
        Obstacle::LockFile(path) => format!("{path} differs, and `workspace.setup` does not install the packages for it."),
        Obstacle::NotStarted(how) => format!("it could not be started. {how}"),
    }
}

/// Returns a clause.
pub fn refusal(refusal: Refusal) -> &'static str {
    match refusal {
        Refusal::NotWritten => "the app's change did not write the new words there",
        Refusal::Existing => "the app already had the new text, for something else",
        Refusal::Swapped => "the two texts have changed places",
        Refusal::LostTranslation => {
            "the new text is that of another language, so a translation is lost"
        }
        Refusal::Value => "a value has changed, and not only words",
        Refusal::Symbol => "a code has changed, and not words",
        Refusal::AddressNotRead => "nothing in the app's change reads the new address",
    }
}

pub fn no_rewording(fix: &DiffFix, why: Refusal) -> String {
    format!("{}. That is no rewording, because {}.", rewrites(&fix.rewrites), refusal(why))
}

pub fn guess_not_run() -> String {
    "It was not run, since more than its text has changed, and no old run shows what the step did."
        .to_owned()
}

/// Returns a sentence without its full stop.
pub fn approach_of(fix: &DiffFix) -> String {
    let each = fix
        .replacements
        .iter()
        .map(|it| format!("{} in place of {}", quoted(&it.new), quoted(&it.old)));
    let verb = match fix.subject {
        Subject::Locator { .. } => "Look for",
        Subject::Expectation => "Expect",
        Subject::Visit => "Visit",
    };
    format!("{verb} {}", list(&each.collect::<Vec<_>>()))
}

/// Returns a sentence without its full stop.
pub fn rewrites(rewrites: &[Rewrite]) -> String {
    let each = rewrites
        .iter()
        .map(|it| format!("{} to {} at {}:{}", quoted(&it.old), quoted(&it.new), it.path, it.line));
    format!("The app changed {}", list(&each.collect::<Vec<_>>()))
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", head(&text.replace(WILD, "…"), MAX_TEXT_BYTES))
}
