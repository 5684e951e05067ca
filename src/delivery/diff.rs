//! Changes as people read them.

use std::borrow::Cow;

use similar::TextDiff;

use crate::{
    types::{LineRange, ProposedFix},
    workspace::Change,
};

fn texts(change: &Change) -> [Cow<'_, str>; 2] {
    [&change.before, &change.after]
        .map(|it| String::from_utf8_lossy(it.as_deref().unwrap_or_default()))
}

/// A patch that `git apply` takes.
pub fn unified(changes: &[Change]) -> String {
    let patch = |change: &Change| {
        let [before, after] = texts(change);
        let name = |side: &str, content: &Option<_>| match content {
            Some(_) => format!("{side}/{}", change.path),
            None => "/dev/null".to_owned(),
        };
        let (from, to) = (name("a", &change.before), name("b", &change.after));
        TextDiff::from_lines(&*before, &*after).unified_diff().header(&from, &to).to_string()
    };
    changes.iter().map(patch).collect()
}

/// One entry for each stretch of changed lines. `explain` is given its file and its lines.
pub fn proposed_fixes(
    changes: &[Change],
    explain: impl Fn(&str, LineRange) -> String,
) -> Vec<ProposedFix> {
    let mut fixes = Vec::new();
    for change in changes {
        let [before, after] = texts(change);
        let [old, new] =
            [&before, &after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        for group in TextDiff::from_slices(&old, &new).grouped_ops(0) {
            let (Some(first), Some(last)) = (group.first(), group.last()) else { continue };
            let removed = first.old_range().start..last.old_range().end;
            let added = first.new_range().start..last.new_range().end;
            let line_range =
                LineRange { start: removed.start + 1, end: removed.end.max(removed.start + 1) };
            let code = |lines: &[&str]| lines.concat().trim_end_matches(['\r', '\n']).to_owned();
            fixes.push(ProposedFix {
                file_path: change.path.clone(),
                original_code: code(&old[removed]),
                fixed_code: code(&new[added]),
                line_range,
                explanation: explain(&change.path, line_range),
            });
        }
    }
    fixes
}
