//! The pull request that holds the fixes of a whole run.

use super::{hidden, within};
use crate::{
    change::{Change, unified},
    delivery::{Marker, together::Part},
    report::markdown,
    text::{count, first_line, head},
};

/// GitHub refuses a body of more than 65,536 characters, and failures may be added to this one later.
const ROOM: usize = 55_000;

/// Returns the title and the body. `changes` are those of all `parts`, and `hide` is the redactor.
pub fn together(
    parts: &[Part],
    changes: &[Change],
    are_drafts: bool,
    hide: &dyn Fn(&str) -> String,
) -> (String, String) {
    let title = match parts {
        [only] => first_line(&only.message).to_owned(),
        _ => {
            let caveat = if are_drafts { " (unverified)" } else { "" };
            format!("fix(tests): repair {} of failing tests{caveat}", count(parts.len(), "cause"))
        }
    };
    let causes = parts.iter().flat_map(|it| it.causes.clone()).collect();
    let marker =
        Marker::new(causes, changes).with_parts(parts.iter().map(|it| it.edit.clone()).collect());
    let share = ROOM / parts.len().max(1);
    let section = |part: &Part| {
        let subject = markdown::prose(first_line(&part.message));
        let description =
            part.description.as_deref().and_then(|it| it.split_once('\n')).map(|it| it.1.trim());
        // A description opens with what was verified, or what to check. That stays in view.
        let (assurance, rest) = description
            .and_then(|it| it.split_once("\n\n"))
            .unwrap_or(("An earlier run has made this commit.", ""));
        let details = match rest {
            _ if !rest.is_empty() && assurance.len() + rest.len() < share => rest.to_owned(),
            _ => markdown::block(
                "diff",
                &head(
                    &markdown::without_commands(&hidden(&unified(&part.changes), hide)),
                    share / 2,
                ),
            ),
        };
        format!(
            "## {subject}\n\n{assurance}\n\n<details><summary>Details</summary>\n\n{details}\n\n</details>"
        )
    };
    let lead = "Each commit repairs one cause. The tests that they fix pass with all of them together. A later run \
                rewrites this branch and this text, unless somebody else has committed to the branch.";
    (
        title,
        [marker.line(), lead.to_owned(), within(parts.iter().map(section), "\n\n", ROOM)]
            .join("\n\n"),
    )
}
