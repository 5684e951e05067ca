//! The text of a commit and its pull request: what a reviewer needs in order to trust the fix, or to
//! reject it.

mod commit;
mod together;

pub use commit::{commit_message, title};
pub use together::together;

use super::{
    Blame, Fix, explanation,
    markdown::{self, plain, without_commands},
};
use crate::{
    change::unified,
    delivery::{Marker, failure_list},
    details::RunRecord,
    repair::{Author, locator::LocatorFix},
    text::head,
    types::{Assurance, FailureCase, Repairer},
};

/// GitHub refuses a body of more than 65,536 characters. These add up to less.
const ROOM_FOR_EDITS: usize = 15_000;
const ROOM_FOR_DIFF: usize = 20_000;
const ROOM_FOR_APP_DIFF: usize = 5000;
const ROOM_FOR_THE_REST: usize = 12_000;

pub struct Story<'a> {
    pub case: &'a FailureCase,
    pub script: &'a str,
    /// The failure of the untouched script.
    pub failure: &'a str,
    pub blame: Option<&'a Blame>,
    /// It is set when the script fails only under a schedule.
    pub replay: Option<&'a super::Replay>,
    pub fix: &'a Fix,
    pub cost_usd: f64,
    pub command: &'a str,
    pub runs: &'a [RunRecord],
    /// What deserves a second look, in sentences.
    pub notes: &'a [String],
    pub causes: &'a [String],
    /// The redactor. It must see text before that is cut or escaped.
    pub hide: &'a (dyn Fn(&str) -> String + Sync),
}

impl Story<'_> {
    fn code(&self, text: &str) -> String {
        without_commands(&markdown::code(&head(&hidden(text, self.hide), 300)))
    }

    fn prose(&self, text: &str) -> String {
        markdown::prose(&head(&hidden(text, self.hide), 1000))
    }

    fn block(&self, language: &str, text: &str, room: usize) -> String {
        markdown::block(language, &head(&without_commands(&hidden(text, self.hide)), room))
    }
}

/// `text` without secrets and escape codes. Taking a code out may join the halves of a secret.
fn hidden(text: &str, hide: &dyn Fn(&str) -> String) -> String {
    let redacted = hide(text);
    let stripped = plain(&redacted);
    if stripped == redacted { redacted } else { hide(&stripped) }
}

pub fn body(story: &Story) -> String {
    let fix = story.fix;
    let edit_at = |author: &Author, path: &str, line: usize| {
        format!(
            "### {}\n\n{}",
            story.code(&format!("{path}:{line}")),
            story.prose(&explanation(author))
        )
    };
    let edits = fix.authors.iter().filter_map(|author| match author {
        Author::Healer(it) => Some(locator_edit(story, author, it)),
        Author::AppDiff(it) => Some(edit_at(author, &it.path, it.line)),
        Author::Steps(it) => Some(edit_at(author, &it.path, it.line)),
        Author::Waits(it) => Some(edit_at(author, &it.path, it.line)),
        Author::Agent(it) if it.is_empty() => {
            Some("### In the agent's words\n\nIt gave no explanation.".to_owned())
        }
        Author::Agent(it) => Some(format!("### In the agent's words\n\n{}", story.prose(it))),
        Author::ExistingFix(_) | Author::CommitHook => None,
    });
    let own_edit = fix.authors.iter().find(|it| {
        matches!(it, Author::Healer(_) | Author::AppDiff(_) | Author::Steps(_) | Author::Waits(_))
    });
    let author = match (fix.repairer(), own_edit) {
        (Repairer::Healer, _) => "healer, with no model".to_owned(),
        (Repairer::Agent, Some(_)) => format!("healer and agent, for {:.2} USD", story.cost_usd),
        (Repairer::Agent, None) => format!("agent, for {:.2} USD", story.cost_usd),
    };
    let runs = story.runs.iter().enumerate().map(|(index, run)| {
        let result = run.result(|it| story.code(it));
        let seconds = run.duration.as_secs_f64();
        format!(
            "| {} | {} | {} | {seconds:.1} s |",
            index + 1,
            story.prose(&run.code).replace('|', "\\|"),
            result.replace('|', "\\|")
        )
    });
    let notes = story.notes.iter().map(|note| format!("- {}", story.prose(note)));
    [
        Marker::new(story.causes.to_vec(), &fix.changes).line(),
        assurance(story),
        "## What broke".to_owned(),
        what_broke(story),
        story.block("text", story.failure, 1500),
        "## Failures that this fixes".to_owned(),
        failure_list(&failure_line(story.case, story.script, story.hide)),
        "## Why, and the repair".to_owned(),
        within(edits, "\n\n", ROOM_FOR_EDITS),
        "## Diff".to_owned(),
        diffs(story),
        "## Validation".to_owned(),
        format!("Each run was {}.", story.code(story.command)),
        format!(
            "| Run | Code | Result | Time |\n|---|---|---|---|\n{}",
            within(runs, "\n", ROOM_FOR_THE_REST / 2)
        ),
        "## Before you merge".to_owned(),
        within(
            notes.chain(story.notes.is_empty().then(|| "Read the diff.".to_owned())),
            "\n",
            ROOM_FOR_THE_REST / 2,
        ),
        format!("Repaired by Fixwright's {author}. Case {}.", story.code(&story.case.id)),
    ]
    .join("\n\n")
}

/// An item of the list of failures. It leaves the id out, so a failure that returns is listed once.
pub fn failure_line(case: &FailureCase, script: &str, hide: &dyn Fn(&str) -> String) -> String {
    let code = |text: &str| {
        without_commands(&markdown::code(&head(&hidden(text, hide), 200).replace("<!--", "< !--")))
    };
    if case.title() == script {
        format!("- {}", code(script))
    } else {
        format!("- {} in {}", code(case.title()), code(script))
    }
}

fn what_broke(story: &Story) -> String {
    if let Some(replay) = story.replay {
        return format!(
            "{} is flaky. {} To see that, run this on the base branch:\n\n{}\n\nIt then fails with:",
            story.code(story.script),
            story.prose(&replay.what_is_late),
            story.block("sh", &replay.command, 2000),
        );
    }
    let failure = &story.case.failure;
    let mut reported = String::new();
    if !failure.step.trim().is_empty() {
        reported = format!(" The case reported it at the step {}", story.code(&failure.step));
        reported.extend(
            failure.checkpoint.iter().map(|it| format!(" of the checkpoint {}", story.code(it))),
        );
        reported.push('.');
    }
    reported.extend(story.blame.map(|it| format!(" {}", story.prose(&it.sentence()))));
    format!("{} fails on the base branch.{reported}", story.code(story.script))
}

/// The app's own hunks stand beside the test's, so that a reviewer sees what the edit follows.
fn diffs(story: &Story) -> String {
    let (of_app, of_test) =
        (story.fix.app_diff(), story.block("diff", &unified(&story.fix.changes), ROOM_FOR_DIFF));
    if of_app.is_empty() {
        return of_test;
    }
    let of_app = story.block("diff", &of_app, ROOM_FOR_APP_DIFF);
    format!("The app changed:\n\n{of_app}\n\nThe test follows:\n\n{of_test}")
}

/// The pull request opens with this, and it claims only the comparisons that were made.
fn assurance(story: &Story) -> String {
    let agreements = story.prose(&story.fix.agreements());
    if story.fix.assurance() == Assurance::Verified {
        return format!(
            "> [!NOTE]\n> **Verified** against a run from when the test passed: {agreements}."
        );
    }
    let mut lines = vec!["[!WARNING]".to_owned(), "**Unverified.** Before you merge:".to_owned()];
    let doubts = story
        .fix
        .doubts()
        .into_iter()
        .map(|it| format!("- {}", story.prose(&head(&(story.hide)(&it), 400))));
    lines.extend(doubts);
    if !agreements.is_empty() {
        lines.extend([String::new(), format!("As in the baseline, {agreements}.")]);
    }
    lines
        .iter()
        .map(|line| format!("> {line}").trim_end().to_owned())
        .collect::<Vec<_>>()
        .join("\n")
}

fn locator_edit(story: &Story, author: &Author, fix: &LocatorFix) -> String {
    let old_element = fix
        .old_element
        .as_ref()
        .map_or(String::new(), |it| format!(", which found {}", story.code(it)));
    [
        format!("### {}", story.code(&format!("{}:{}", fix.path, fix.line))),
        story.prose(&explanation(author)),
        format!(
            "- Was {}{old_element}\n- Now {}, which finds:",
            story.code(&fix.old_locator),
            story.code(&fix.new_locator),
        ),
        story.block("html", &fix.new_markup, 2000),
    ]
    .join("\n\n")
}

/// As many whole parts as fit, so that no fence is left open.
fn within(parts: impl Iterator<Item = String>, separator: &str, mut room: usize) -> String {
    let mut kept = Vec::new();
    for part in parts {
        let Some(left) = room.checked_sub(part.len()) else {
            kept.push("\n(The rest is left out for length.)".to_owned());
            break;
        };
        room = left;
        kept.push(part);
    }
    kept.join(separator)
}
