//! The words that a user reads are behaviour too. An edit may follow new words as far as the app's
//! diff shows that they were meant.

use crate::{
    app_diff::{Form, Refusal, Rewrite, Wording, has_other_numbers},
    error::Result,
    guard::{EditKind, PermittedEdit, Ruling},
    history::AppChange,
    report,
    verify::{Comparison, Difference, Doubt},
};

/// Permits each change of expected words that the diff has made too. Returns the diff's side of them.
/// Another stays a violation, but weakens the test only if something speaks against its words.
pub async fn permit(change: Option<&AppChange>, ruling: &mut Ruling) -> Result<Vec<Rewrite>> {
    let mut rewrites = Vec::new();
    for mut violation in std::mem::take(&mut ruling.violations) {
        let Some(words) = violation.wording.clone() else {
            ruling.violations.push(violation);
            continue;
        };
        let form = if words.is_pattern { Form::Pattern } else { Form::Plain };
        let wording = match change {
            Some(change) => change.wording(&words.old, &words.new, form).await?,
            None => Wording::Unknown,
        };
        match wording {
            Wording::Rewritten(found) => {
                rewrites.extend(found);
                ruling.edits.push(PermittedEdit {
                    kind: EditKind::FollowWording(*words),
                    path: violation.path,
                    line: violation.line.unwrap_or(1),
                    what: violation.what,
                });
            }
            Wording::Unknown => {
                violation.weakens &=
                    has_other_numbers(&words.old, &words.new) || words.old.contains(&words.new);
                ruling.violations.push(violation);
            }
            Wording::Refused(refusal) => {
                violation.weakens &= refusal.is_defect() || refusal == Refusal::Value;
                violation.what = format!("{}, and {}", violation.what, report::refusal(refusal));
                ruling.violations.push(violation);
            }
        }
    }
    Ok(rewrites)
}

/// Settles each doubt about new words on an element, for the edit or against it.
pub async fn weigh(change: Option<&AppChange>, comparison: &mut Comparison) -> Result<()> {
    let Some(change) = change else { return Ok(()) };
    for doubt in std::mem::take(&mut comparison.doubts) {
        let Doubt::NewWords { old, new, texts: [was, is] } = &doubt else {
            comparison.doubts.push(doubt);
            continue;
        };
        match change.wording(was, is, Form::Plain).await? {
            Wording::Rewritten(found) => {
                comparison.rewrites.extend(found);
                comparison.follows_rewording = true;
            }
            Wording::Refused(refusal) if refusal.is_defect() => {
                let (old, new) = (old.clone(), new.clone());
                comparison.differences.push(Difference::OtherWords { old, new, refusal });
            }
            Wording::Refused(_) | Wording::Unknown => comparison.doubts.push(doubt),
        }
    }
    Ok(())
}
