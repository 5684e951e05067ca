//! Judges everything that a repair changed, whoever wrote it and with whichever tool.
//!
//! `flatten` turns the old and the new code into units, `pairing` finds each old one again, and
//! `review` holds what differs against the rules. `paths` looks only at which files differ.

mod flatten;
mod locators;
mod marks;
mod pairing;
mod paths;
mod program;
mod review;
mod rule;
mod sequence;
mod shape;
#[cfg(test)]
mod tests;
mod unit;
mod values;
mod vocabulary;
mod waits;

use std::{collections::BTreeMap, path::Path};

use program::Program;
use rule::Rule;

use crate::{
    change::{self, Change},
    error::{Error, Result},
    files::TextFile,
    redact::Redactor,
    script::{Script, Sources, Tree},
    text::regex,
};

/// Says whether the page shows that a locator with the second links in place of the first finds
/// the same element. A link is a call such as `locator('#a')`, or the value of a constant.
pub type Vouch<'a> = dyn Fn(&[String], &[String]) -> bool + 'a;

pub struct Repair<'a> {
    /// The workspace, with the changes in it.
    pub root: &'a Path,
    /// `workDir` and the script, relative to `root`.
    pub work_dir: &'a str,
    pub script: &'a str,
    pub tracked: &'a [String],
    pub changes: &'a [Change],
    pub vouch: &'a Vouch<'a>,
    pub redactor: &'a Redactor,
}

struct Objection {
    rule: Rule,
    place: String,
    /// A clause.
    what: String,
}

#[derive(Default)]
pub struct Ruling {
    objections: Vec<Objection>,
    /// What deserves a second look, in sentences.
    pub remarks: Vec<String>,
    /// The repair changes what is read, picked or looked at, and no check would notice a mistake.
    pub is_unchecked: bool,
}

const MAX_OBJECTIONS: usize = 3;

impl Ruling {
    /// Holds even when `paths` is switched off: a commit would carry the rest of the file along.
    pub fn reject_copied_file(&mut self, path: String) {
        let what = "`workspace.setup` or a copy has written this file, and a commit would carry that along".to_owned();
        self.objections.insert(0, Objection { rule: Rule::Paths, place: path, what });
    }

    /// Why the repair is rejected, if it is.
    pub fn objection(&self) -> Option<String> {
        let sentences =
            self.objections.iter().take(MAX_OBJECTIONS).map(|Objection { rule, place, what }| {
                format!(
                    "The guard's `{}` rule rejected the edit at {place}: {what}. {}",
                    rule.name(),
                    rule.advice()
                )
            });
        Some(sentences.collect::<Vec<_>>().join(" ")).filter(|it| !it.is_empty())
    }
}

#[derive(Debug)]
pub struct Settings {
    paths: Option<Vec<String>>,
    /// The rules that are switched off.
    pub allow: Vec<String>,
}

impl Settings {
    pub fn new(paths: Option<Vec<String>>, allow: Vec<String>) -> Result<Self> {
        for (index, glob) in paths.iter().flatten().enumerate() {
            paths::matcher(glob).map_err(|problem| {
                Error::config(
                    &format!("guard.paths[{index}]"),
                    format!("is not a valid glob: {}.", problem.kind()),
                )
            })?;
        }
        let names: Vec<_> = Rule::names().collect();
        if let Some(unknown) = allow.iter().find(|name| !names.contains(&name.as_str())) {
            let problem = format!(
                "names {unknown:?}, which is no rule. The rules are: {}.",
                names.join(", ")
            );
            return Err(Error::config("guard.allow", problem));
        }
        Ok(Self { paths, allow })
    }

    pub fn judge(&self, repair: &Repair) -> Ruling {
        let now = Sources::load(repair.root, repair.script);
        let before =
            Sources::load_with(repair.root, repair.script, |path| paths::original(repair, path));
        let mut ruling = compare(repair, [&before, &now]);
        ruling.objections.extend(paths::check(self, repair, [&before, &now]));
        ruling.objections.extend(secrets(repair));
        ruling.objections.retain(|it| !self.allow.iter().any(|name| name == it.rule.name()));
        ruling.objections.sort_by_key(|it| it.rule);
        ruling.objections.dedup_by(|a, b| a.rule == b.rule && a.place == b.place);
        ruling
    }
}

/// Both sides have the same files, so that one which is no longer imported still counts.
fn compare(repair: &Repair, sources: [&Sources; 2]) -> Ruling {
    let scripts = sources.into_iter().flat_map(|it| &it.scripts);
    let mut texts: BTreeMap<&str, [String; 2]> = scripts
        .map(|Script { path, text, .. }| (path.as_str(), [text.clone(), text.clone()]))
        .collect();
    let mut unread = Vec::new();
    for Change { path, before, after } in repair.changes {
        let sides = [before, after]
            .map(|it| TextFile::decode(it.as_deref().unwrap_or_default()).map(|it| it.text));
        match sides {
            [Some(before), Some(after)] if path.ends_with(".json") => {
                texts.insert(
                    path,
                    [before, after]
                        .map(|it| if it.is_empty() { it } else { format!("export default {it}") }),
                );
            }
            [Some(before), Some(after)]
                if path == repair.script || regex!(r"\.[cm]?[jt]sx?$").is_match(path) =>
            {
                drop(texts.insert(path, [before, after]))
            }
            _ => unread
                .push(format!("{path} is changed, and the guard cannot read a file of its kind.")),
        }
    }

    let mut files = Vec::new();
    for (path, sides) in &texts {
        let name = if path.ends_with(".json") { "data.mjs" } else { path };
        match sides.each_ref().map(|text| Tree::parse(name, text)) {
            [Ok(before), Ok(after)] => files.push((*path, sides, [before, after])),
            [Err(why), _] | [_, Err(why)] if sides[0] != sides[1] => {
                let objection =
                    Objection { rule: Rule::Unreadable, place: path.to_string(), what: why };
                return Ruling { objections: vec![objection], ..Ruling::default() };
            }
            _ => {}
        }
    }
    let methods = Program::own_methods(files.iter().flat_map(|it| &it.2));
    let [old, new] = [0, 1].map(|side| {
        let files: Vec<_> = files
            .iter()
            .map(|(path, texts, trees)| (*path, texts[side].as_str(), &trees[side]))
            .collect();
        Program::new(&files, &methods)
    });
    let mut ruling = review::review(&old, &new, repair.vouch);
    ruling.remarks.extend(unread);
    ruling
}

/// Neither a secret nor its mask may be written into a file that did not have it.
fn secrets(repair: &Repair) -> Option<Objection> {
    change::stretches(repair.changes).into_iter().find_map(|fix| {
        let before = repair.changes.iter().find(|it| it.path == fix.file_path)?.before.as_deref();
        let what = repair
            .redactor
            .leak(&String::from_utf8_lossy(before.unwrap_or_default()), &fix.fixed_code)?;
        Some(Objection {
            rule: Rule::Secrets,
            place: format!("{}:{}", fix.file_path, fix.line_range.start),
            what: format!("it writes {what} into the file"),
        })
    })
}
