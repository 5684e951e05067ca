//! A change to a file, and the ways in which people and traces read one.

use std::{borrow::Cow, ops::Range};

use similar::{DiffOp, TextDiff};

use crate::types::{LineRange, ProposedFix};

/// `None` means that the file did not, or does not, exist.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    pub path: String,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

/// Lines that were replaced, and those that replace them, counted from 0.
type Stretch = (Range<usize>, Range<usize>);

impl Change {
    fn texts(&self) -> [Cow<'_, str>; 2] {
        [&self.before, &self.after]
            .map(|it| String::from_utf8_lossy(it.as_deref().unwrap_or_default()))
    }

    fn stretches(&self) -> Vec<Stretch> {
        let [before, after] = self.texts();
        let [old, new] =
            [&before, &after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let span = |group: &Vec<DiffOp>| {
            let (first, last) = (group.first()?, group.last()?);
            Some((
                first.old_range().start..last.old_range().end,
                first.new_range().start..last.new_range().end,
            ))
        };
        TextDiff::from_slices(&old, &new).grouped_ops(0).iter().filter_map(span).collect()
    }

    /// Whether every line that it leaves alone keeps its number.
    pub fn keeps_lines(&self) -> bool {
        self.stretches().iter().all(|(old, new)| old == new)
    }

    /// What a file that holds `current` should become. `None` when that is not what this change
    /// started from, apart from the line ends that git may have converted.
    pub fn in_line_ends_of(&self, current: Option<&[u8]>) -> Option<Option<Vec<u8>>> {
        if current == self.before.as_deref() {
            return Some(self.after.clone());
        }
        let current = str::from_utf8(current?).ok()?;
        let [before, after] = self.texts().map(|text| text.replace("\r\n", "\n"));
        let after = if current.contains("\r\n") { after.replace('\n', "\r\n") } else { after };
        (current.replace("\r\n", "\n") == before)
            .then(|| self.after.as_ref().map(|_| after.into_bytes()))
    }

    fn fix(&self, (removed, added): Stretch) -> ProposedFix {
        let [before, after] = self.texts();
        let code = |text: &str, lines: &Range<usize>| {
            let code: String =
                text.split_inclusive('\n').skip(lines.start).take(lines.len()).collect();
            code.trim_end_matches(['\r', '\n']).to_owned()
        };
        ProposedFix {
            file_path: self.path.clone(),
            original_code: code(&before, &removed),
            fixed_code: code(&after, &added),
            line_range: LineRange {
                start: removed.start + 1,
                end: removed.end.max(removed.start + 1),
            },
            explanation: String::new(),
        }
    }
}

/// A patch that `git apply` takes.
pub fn unified(changes: &[Change]) -> String {
    let patch = |change: &Change| {
        let [before, after] = change.texts();
        let name = |side: &str, content: &Option<_>| match content {
            Some(_) => format!("{side}/{}", change.path),
            None => "/dev/null".to_owned(),
        };
        let (from, to) = (name("a", &change.before), name("b", &change.after));
        TextDiff::from_lines(&*before, &*after).unified_diff().header(&from, &to).to_string()
    };
    changes.iter().map(patch).collect()
}

/// One entry for each stretch of changed lines, with no explanation yet.
pub fn stretches(changes: &[Change]) -> Vec<ProposedFix> {
    changes
        .iter()
        .flat_map(|change| change.stretches().into_iter().map(|it| change.fix(it)))
        .collect()
}

/// From the first changed line to the last.
pub fn as_one_fix(change: &Change, explanation: String) -> Option<ProposedFix> {
    let stretches = change.stretches();
    let (first, last) = (stretches.first()?, stretches.last()?);
    Some(ProposedFix {
        explanation,
        ..change.fix((first.0.start..last.0.end, first.1.start..last.1.end))
    })
}

/// What leads from `earlier` to `later`, which both start from one base.
pub fn between(earlier: &[Change], later: &[Change]) -> Vec<Change> {
    let find = |list: &'_ [Change], path: &str| list.iter().find(|it| it.path == path).cloned();
    let undone = earlier.iter().filter(|it| find(later, &it.path).is_none());
    let undone = undone.map(|it| Change {
        path: it.path.clone(),
        before: it.after.clone(),
        after: it.before.clone(),
    });
    let made = later.iter().map(|it| Change {
        before: find(earlier, &it.path).map_or(it.before.clone(), |earlier| earlier.after),
        ..it.clone()
    });
    made.chain(undone).filter(|it| it.before != it.after).collect()
}

/// Two lists of changes from one base, as one. `None` when they clash.
pub fn combined(earlier: &[Change], later: &[Change]) -> Option<Vec<Change>> {
    let mut all = earlier.to_vec();
    for change in later {
        match all.iter_mut().find(|it| it.path == change.path) {
            Some(known) => known.after = rebase(change, known.after.clone())?,
            None => all.push(change.clone()),
        }
    }
    all.sort_by(|a, b| a.path.cmp(&b.path));
    Some(all)
}

/// Two changes may share the edit of one line, and differ in the line beside it.
fn by_line((old, new): Stretch) -> Vec<Stretch> {
    if old.len() != new.len() {
        return vec![(old, new)];
    }
    old.zip(new).map(|(old, new)| (old..old + 1, new..new + 1)).collect()
}

/// `change`, made to a file that holds `current` by now. `None` when both touch the same lines.
pub fn rebase(change: &Change, current: Option<Vec<u8>>) -> Option<Option<Vec<u8>>> {
    if current == change.before || current == change.after {
        return Some(change.after.clone());
    }
    let other = Change { after: Some(current?), ..change.clone() };
    // Merging works on text, and would damage bytes that are not UTF-8.
    let mut contents = [&change.before, &change.after, &other.after].into_iter().flatten();
    if contents.any(|bytes| str::from_utf8(bytes).is_err()) {
        return None;
    }
    let ([base, theirs], [_, ours]) = (change.texts(), other.texts());
    let [base, theirs, ours] =
        [&base, &theirs, &ours].map(|it| it.split_inclusive('\n').collect::<Vec<_>>());
    let mut edits: Vec<_> = [(change, &theirs), (&other, &ours)]
        .into_iter()
        .flat_map(|(it, lines)| {
            it.stretches()
                .into_iter()
                .flat_map(by_line)
                .map(|(old, new)| (old, lines[new].concat()))
        })
        .collect();
    edits.sort_by_key(|(old, _)| (old.start, old.end));
    edits.dedup();
    let (mut merged, mut next) = (String::new(), 0);
    for (old, text) in edits {
        merged += &(base.get(next..old.start)?.concat() + &text);
        next = old.end;
    }
    change.after.as_ref().map(|_| Some((merged + &base[next..].concat()).into_bytes()))
}

/// Where a line stands after some changes. Lines count from 1.
pub struct Moved {
    /// Unless it was replaced by a different number of lines.
    pub line: Option<usize>,
    /// The changed lines that it was among, and those that replace them.
    pub rewritten: Option<Stretch>,
    pub new_text: String,
}

/// `file` is a path from a stack trace.
pub fn follow(changes: &[Change], file: &str, line: usize) -> Moved {
    let file = file.replace('\\', "/");
    let change = changes
        .iter()
        .filter(|it| file.ends_with(&format!("/{}", it.path)))
        .max_by_key(|it| it.path.len());
    let mut moved = line;
    for stretch in change.map(Change::stretches).unwrap_or_default() {
        let [old, new] = [&stretch.0, &stretch.1].map(|it| it.start + 1..it.end + 1);
        if old.contains(&line) {
            let line = (old.len() == new.len()).then(|| new.start + (line - old.start));
            let new_text = change.map(|it| it.fix(stretch).fixed_code).unwrap_or_default();
            return Moved { line, rewritten: Some((old, new)), new_text };
        } else if old.end <= line {
            moved = new.end + (line - old.end);
        }
    }
    Moved { line: Some(moved), rewritten: None, new_text: String::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_carried_over_unless_it_clashes() {
        let text = |text: &str| Some(text.replace(' ', "\n").into_bytes());
        let change = Change { path: "a.js".into(), before: text("a b c "), after: text("a B c ") };
        assert_eq!(rebase(&change, text("A b c d ")), Some(text("A B c d ")));
        assert_eq!(rebase(&change, text("a B C ")), Some(text("a B C ")));
        assert_eq!(rebase(&change, text("a x c ")), None);
        assert_eq!(rebase(&change, Some(b"a\nb\nc\ncaf\xe9\n".to_vec())), None);
    }

    #[test]
    fn a_line_is_followed_through_an_edit() {
        let text = |text: &str| Some(text.replace(' ', "\n").into_bytes());
        let changes = [Change {
            path: "a.js".into(),
            before: text("a b c d e "),
            after: text("new a B c D1 D2 e "),
        }];
        let lines: Vec<_> = (1..=5).map(|line| follow(&changes, "/r/a.js", line).line).collect();
        assert_eq!(lines, [Some(2), Some(3), Some(4), None, Some(7)]);
        assert_eq!(follow(&changes, "/r/a.js", 4).rewritten, Some((4..5, 5..7)));
        assert_eq!(follow(&changes, "/r/data.js", 1).line, Some(1));
    }
}
