//! The text of a pull request: what a reviewer needs in order to trust the fix, or to reject it.

use super::{Marker, markdown, marker};
use crate::{
    change::{Change, unified},
    details::RunRecord,
    healer::Healing,
    text::head,
    types::FailureCase,
};

/// GitHub refuses a body of more than 65,536 characters. These add up to less.
const ROOM_FOR_EDITS: usize = 20_000;
const ROOM_FOR_DIFF: usize = 25_000;
const ROOM_FOR_THE_REST: usize = 12_000;

pub struct Story<'a> {
    pub case: &'a FailureCase,
    pub script: &'a str,
    /// The failure of the untouched script.
    pub failure: &'a str,
    pub healings: &'a [Healing],
    /// The agent's, one for each of its edits that was kept.
    pub explanations: &'a [String],
    pub cost_usd: f64,
    pub changes: &'a [Change],
    pub command: &'a str,
    pub runs: &'a [RunRecord],
    /// What deserves a second look, in sentences.
    pub notes: &'a [String],
    pub causes: &'a [String],
    pub is_unverified: bool,
    /// The redactor. It must see text before that is cut or escaped.
    pub hide: &'a (dyn Fn(&str) -> String + Sync),
}

impl Story<'_> {
    fn code(&self, text: &str) -> String {
        markdown::code(&head(&(self.hide)(text), 300))
    }

    fn prose(&self, text: &str) -> String {
        markdown::prose(&head(&(self.hide)(text), 1000))
    }

    fn block(&self, language: &str, text: &str, room: usize) -> String {
        markdown::block(language, &head(&(self.hide)(text), room))
    }
}

pub fn body(story: &Story) -> String {
    let by_agent = story.explanations.iter().map(|it| {
        format!(
            "### In the agent's words\n\n{}",
            if it.is_empty() { "It gave no explanation.".to_owned() } else { story.prose(it) }
        )
    });
    let edits = story.healings.iter().map(|healing| edit(story, healing)).chain(by_agent);
    let author = match story.explanations {
        [] => "healer, with no model".to_owned(),
        _ if !story.healings.is_empty() => {
            format!("healer and agent, for {:.2} USD", story.cost_usd)
        }
        _ => format!("agent, for {:.2} USD", story.cost_usd),
    };
    let runs = story.runs.iter().enumerate().map(|(index, run)| {
        let result = run
            .problem
            .as_ref()
            .map_or("passed".to_owned(), |it| format!("failed: {}", story.code(it)));
        let seconds = run.duration.as_secs_f64();
        format!(
            "| {} | {} | {} | {seconds:.1} s |",
            index + 1,
            run.code,
            result.replace('|', "\\|")
        )
    });
    let notes = story.notes.iter().map(|note| format!("- {}", story.prose(note)));
    let warning = "> [!WARNING]\n> **Unverified.** The script would also pass with a wrong element or \
                   value here. Compare the edit with the page before you merge.\n\n";
    [
        Marker::new(story.causes.to_vec(), story.changes).line(),
        format!("{}## What broke", if story.is_unverified { warning } else { "" }),
        what_broke(story),
        story.block("text", story.failure, 1500),
        "## Failures that this fixes".to_owned(),
        marker::list(&failure_line(story.case, story.script, story.hide)),
        "## Why, and the repair".to_owned(),
        within(edits, "\n\n", ROOM_FOR_EDITS),
        "## Diff".to_owned(),
        story.block("diff", &unified(story.changes), ROOM_FOR_DIFF),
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
    let code = |text: &str| markdown::code(&head(&hide(text), 200).replace("<!--", "< !--"));
    if case.title() == script {
        format!("- {}", code(script))
    } else {
        format!("- {} in {}", code(case.title()), code(script))
    }
}

fn what_broke(story: &Story) -> String {
    let failure = &story.case.failure;
    let mut reported = String::new();
    if !failure.step.trim().is_empty() {
        reported = format!(" The case reported it at the step {}", story.code(&failure.step));
        reported.extend(
            failure.checkpoint.iter().map(|it| format!(" of the checkpoint {}", story.code(it))),
        );
        reported.push('.');
    }
    format!("{} fails on the base branch.{reported}", story.code(story.script))
}

fn edit(story: &Story, healing: &Healing) -> String {
    [
        format!("### {}", story.code(&format!("{}:{}", healing.path, healing.line))),
        story.prose(&healing.explanation),
        format!("**Old element**, which {} meant:", story.code(&healing.old_locator)),
        story.block("text", &healing.old_element, 2000),
        format!("**New element**, the only one that {} finds:", story.code(&healing.new_locator)),
        story.block("html", &healing.new_element, 2000),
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
