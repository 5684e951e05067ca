//! Judges everything that a repair changed, whoever wrote it.

mod paths;

use std::path::Path;

use crate::{
    change::Change,
    error::{Error, Result},
};

/// What the rules are shown.
pub struct Repair<'a> {
    /// The workspace, with the changes in it.
    pub root: &'a Path,
    /// `workDir` and the script, relative to `root`.
    pub work_dir: &'a str,
    pub script: &'a str,
    pub tracked: &'a [String],
    pub changes: &'a [Change],
}

struct Rule {
    /// What `guard.allow` calls it.
    name: &'static str,
    /// Returns the objection, as a sentence with a remedy.
    check: fn(&Settings, &Repair) -> Option<String>,
}

const RULES: &[Rule] = &[Rule { name: "paths", check: paths::check }];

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
        let names: Vec<_> = RULES.iter().map(|rule| rule.name).collect();
        if let Some(unknown) = allow.iter().find(|name| !names.contains(&name.as_str())) {
            let problem = format!(
                "names {unknown:?}, which is no rule. The rules are: {}.",
                names.join(", ")
            );
            return Err(Error::config("guard.allow", problem));
        }
        Ok(Self { paths, allow })
    }

    /// The first objection to the repair, if there is one.
    pub fn judge(&self, repair: &Repair) -> Option<String> {
        let mut active = RULES.iter().filter(|rule| !self.allow.iter().any(|it| it == rule.name));
        active.find_map(|rule| {
            let objection = (rule.check)(self, repair)?;
            Some(format!("The guard's `{}` rule rejected the edit: {objection}", rule.name))
        })
    }
}
