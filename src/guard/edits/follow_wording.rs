//! Says when a violation is nothing but other words in the place of the expected ones. The guard
//! rejects such an edit all the same, and the pipeline permits it if the app's diff has those words.

use std::mem;

use super::{Review, changed_value};
use crate::{
    guard::{
        Rule, Violation, WordingChange,
        locator::{Locator, selector_texts},
        step::Step,
        term::Term,
    },
    page::{Step as Part, TextMatch},
    script::{Kind, WILD},
    text::regex,
};

/// A text that has been taken out of a locator or a snapshot.
#[derive(PartialEq)]
struct Text {
    words: String,
    is_pattern: bool,
}

impl Review<'_> {
    /// Rejects the change of a value in a check or a wait.
    pub(super) fn reject_expectation(&mut self, change: &[Term; 2], old: &Step, new: &Step) {
        let [was, is] = change;
        let is_expected = old.expectations().contains(&was) && new.expectations().contains(&is);
        let wordings = match of_values(was, is) {
            Some(_) if !is_expected => None,
            Some(whole) if new.name.ends_with("toMatchAriaSnapshot") => of_snapshots(&whole),
            whole => whole.map(|it| vec![it]),
        };
        let violation = changed_value(Rule::ExpectedValue, change, new);
        self.ruling.violations.extend(for_each(violation, wordings));
    }
}

/// Repeats a violation for each change of wording. It stays as it is when there is none.
pub fn for_each(violation: Violation, wordings: Option<Vec<WordingChange>>) -> Vec<Violation> {
    let wordings = wordings.unwrap_or_default();
    if wordings.is_empty() {
        return vec![violation];
    }
    wordings
        .into_iter()
        .map(|it| Violation { wording: Some(Box::new(it)), ..violation.clone() })
        .collect()
}

/// Returns the texts that differ between two locators, or `None` if anything else differs.
pub fn of_locators(old: &Locator, new: &Locator) -> Option<Vec<WordingChange>> {
    let (mut old_parts, mut new_parts) = (old.parts.clone(), new.parts.clone());
    let (was, is) = (take_texts(&mut old_parts), take_texts(&mut new_parts));
    if old.base != new.base || old_parts != new_parts {
        return None;
    }
    // This is how `Locator` writes a part that is known only at run time.
    let hole = regex!(r"\$\{[\w.]*\}");
    let holes = |text: &str| -> Vec<String> {
        hole.find_iter(text).map(|it| it.as_str().to_owned()).collect()
    };
    let wild = WILD.to_string();
    let mut changes = changed_texts(was, is)?;
    for change in &mut changes {
        // A call that cannot be read has all of its code for a text.
        let is_code = old.calls.iter().any(|it| it.0 == change.old)
            || new.calls.iter().any(|it| it.0 == change.new);
        if is_code || holes(&change.old) != holes(&change.new) {
            return None;
        }
        change.old = hole.replace_all(&change.old, wild.as_str()).into_owned();
        change.new = hole.replace_all(&change.new, wild.as_str()).into_owned();
    }
    Some(changes)
}

fn of_values(old: &Term, new: &Term) -> Option<WordingChange> {
    if let (Some((old, flags)), Some((new, new_flags))) = (old.as_pattern(), new.as_pattern()) {
        let change = WordingChange { old: old.to_owned(), new: new.to_owned(), is_pattern: true };
        return (flags == new_flags).then_some(change);
    }
    let is_string = |it: &Term| matches!(it.kind, Kind::Text | Kind::Template) && !it.is_abridged;
    let holes = |it: &Term| -> Vec<u64> {
        it.children.iter().filter(|it| it.kind != Kind::Text).map(|it| it.digest).collect()
    };
    let words = |it: &Term| it.filled(|_| WILD.to_string());
    (is_string(old) && is_string(new) && holes(old) == holes(new)).then(|| WordingChange {
        old: words(old),
        new: words(new),
        is_pattern: false,
    })
}

/// Returns the names and texts that differ between two ARIA snapshots, or `None` if their roles,
/// states or nesting differ.
fn of_snapshots(whole: &WordingChange) -> Option<Vec<WordingChange>> {
    let ((old_shape, was), (new_shape, is)) =
        (split_snapshot(&whole.old), split_snapshot(&whole.new));
    if old_shape == new_shape { changed_texts(was, is) } else { None }
}

/// Splits a snapshot into its lines without their texts, and those texts.
fn split_snapshot(snapshot: &str) -> (Vec<String>, Vec<Text>) {
    // The groups are the role, the name, the states and the content.
    let node = regex!(
        r#"^(\s*- [\w/]+)(?: ("(?:[^"\\]|\\.)*"|/(?:[^/\\]|\\.)*/))?((?: \[[^\]]*\])*)(?::\s*(\S.*)?)?$"#
    );
    let (mut shape, mut texts) = (Vec::new(), Vec::new());
    for line in snapshot.lines().map(str::trim_end).filter(|it| !it.is_empty()) {
        let Some(found) = node.captures(line) else {
            shape.push(line.to_owned());
            continue;
        };
        let (name, content) = (found.get(2), found.get(4));
        shape.push(format!("{}{} {} {}", &found[1], &found[3], name.is_some(), content.is_some()));
        // What follows `/children` is a setting.
        if found[1].ends_with("/children") {
            shape.push(line.to_owned());
        }
        for text in name.into_iter().chain(content).map(|it| it.as_str()) {
            let inside = |mark: char| text.strip_prefix(mark)?.strip_suffix(mark);
            let words = inside('"').or(inside('/')).unwrap_or(text).to_owned();
            texts.push(Text { words, is_pattern: inside('/').is_some() });
        }
    }
    (shape, texts)
}

/// Compares two lists of texts place by place. A text may not become a pattern, nor a pattern a text.
fn changed_texts(old: Vec<Text>, new: Vec<Text>) -> Option<Vec<WordingChange>> {
    let change = |(old, new): (Text, Text)| {
        let is_pattern = old.is_pattern;
        (is_pattern == new.is_pattern).then_some(WordingChange {
            old: old.words,
            new: new.words,
            is_pattern,
        })
    };
    old.into_iter().zip(new).filter(|(old, new)| old != new).map(change).collect()
}

/// Takes the words out of the parts of a locator, and leaves the kind of each match.
fn take_texts(parts: &mut [Part]) -> Vec<Text> {
    let mut texts = Vec::new();
    for part in parts {
        match part {
            Part::Text(text)
            | Part::Label(text)
            | Part::HasText { text, .. }
            | Part::Attribute { value: text, .. }
            | Part::Role { name: Some(text), .. } => texts.push(match text {
                TextMatch::Contains(words) | TextMatch::Exact(words) => {
                    Text { words: mem::take(words), is_pattern: false }
                }
                TextMatch::Pattern { source, .. } => {
                    Text { words: mem::take(source), is_pattern: true }
                }
            }),
            Part::Has { inner, .. } | Part::Chain(inner) | Part::And(inner) | Part::Or(inner) => {
                texts.extend(take_texts(&mut inner.0));
            }
            Part::Css(selector) | Part::XPath(selector) => {
                texts.extend(take_selector_texts(selector));
            }
            _ => {}
        }
    }
    texts
}

fn take_selector_texts(selector: &mut String) -> Vec<Text> {
    let whole = mem::take(selector);
    let (mut texts, mut end) = (Vec::new(), 0);
    for found in selector_texts().captures_iter(&whole) {
        let Some(words) = found.get(1).or(found.get(2)) else { continue };
        let is_pattern = found[0].starts_with(":text-matches");
        texts.push(Text { words: words.as_str().to_owned(), is_pattern });
        selector.push_str(&whole[end..words.start()]);
        end = words.end();
    }
    selector.push_str(&whole[end..]);
    texts
}
