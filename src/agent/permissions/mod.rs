//! The one gate for tool calls. The order is deny rules, the mode, allow rules, and then
//! `canUseTool`. Deny wins in every mode.

mod paths;
mod private;
mod shell;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

pub use paths::Target;

use super::{
    Place,
    settings::{Settings, user_home},
};
use crate::{
    config::{Ai, Rule, raw::PermissionMode},
    mcp::safe,
};

/// What a call would reach.
pub enum Access {
    /// Nothing beyond what the model was given already.
    Nothing,
    Read(Target),
    Write(Target),
    Shell(String),
    /// With the name that covers its whole server.
    Mcp(String),
}

/// The text is a sentence for the model.
#[derive(Debug, PartialEq, Eq)]
pub enum Decision {
    Allow,
    /// For `canUseTool` to say. With none, asking means no.
    Ask(String),
    Deny(String),
}

pub struct Gate {
    mode: PermissionMode,
    has_callback: bool,
    allow: Vec<Rule>,
    ask: Vec<Rule>,
    deny: Vec<Rule>,
    /// The working directory's root and the additional ones, with links resolved.
    folders: Vec<PathBuf>,
    /// The rules' paths by their text, compiled once, since a search tests every file against them.
    patterns: HashMap<String, paths::Pattern>,
}

impl Gate {
    pub fn new(ai: &Ai, settings: &Settings, place: &Place) -> Self {
        let additional = settings.directories.iter().filter_map(|folder| {
            let folder = match folder.strip_prefix("~/") {
                Some(rest) => user_home(&place.env)?.join(rest),
                None => place.home_cwd().join(folder),
            };
            dunce::canonicalize(folder).ok()
        });
        let folders: Vec<_> = additional.chain([place.root.clone()]).collect();
        let rules = [&settings.allow, &settings.ask, &settings.deny].into_iter().flatten();
        let texts =
            rules.filter(|rule| rule.tool != "Bash").filter_map(|rule| rule.argument.as_ref());
        Self {
            patterns: texts
                .map(|text| (text.clone(), paths::compile(text, place, &folders)))
                .collect(),
            mode: ai.mode,
            has_callback: ai.has_can_use_tool,
            allow: settings.allow.clone(),
            ask: settings.ask.clone(),
            deny: settings.deny.clone(),
            folders,
        }
    }

    /// A bare name in a deny rule removes a tool. Bash is offered only when it could be approved.
    pub fn offers(&self, tool: &str, family: Option<&str>) -> bool {
        let could_run_shell = match self.mode {
            PermissionMode::Plan => false,
            PermissionMode::BypassPermissions => true,
            _ => self.has_callback || self.allow.iter().any(|rule| rule.tool == "Bash"),
        };
        let is_removed =
            self.deny.iter().any(|rule| rule.argument.is_none() && names(rule, tool, family));
        !is_removed && (tool != "Bash" || could_run_shell)
    }

    pub fn decide(&self, tool: &str, access: &Access) -> Decision {
        if self.touches(&self.deny, tool, access) {
            return Decision::Deny("A deny rule forbids this call.".to_owned());
        }
        if let Access::Read(target) | Access::Write(target) = access
            && [&target.written, &target.real].into_iter().any(|it| self.is_private(it))
        {
            return Decision::Deny(
                "That file holds secrets, and no rule allows it by its path.".to_owned(),
            );
        }
        let is_inside = |target: &Target| {
            let below =
                self.folders.iter().filter_map(|folder| target.real.strip_prefix(folder).ok());
            // A write to the settings would let the model give itself more rights, and the files of an
            // installed package may be hard links to the user's own.
            let is_guarded = |part: &std::ffi::OsStr| {
                part.eq_ignore_ascii_case(".git")
                    || ([".claude", "node_modules"].iter().any(|it| part.eq_ignore_ascii_case(it))
                        && matches!(access, Access::Write(_)))
            };
            below.into_iter().any(|rest| !rest.iter().any(is_guarded))
        };
        let is_routine = match (access, self.mode) {
            (Access::Nothing, _) | (_, PermissionMode::BypassPermissions) => {
                return Decision::Allow;
            }
            (Access::Read(target), _) | (Access::Write(target), PermissionMode::AcceptEdits) => {
                is_inside(target)
            }
            _ => false,
        };
        let must_ask = self.touches(&self.ask, tool, access);
        match access {
            _ if is_routine && !must_ask => Decision::Allow,
            _ if self.mode == PermissionMode::Plan => Decision::Deny(
                "This is plan mode: you may only read the project. Describe the repair instead."
                    .to_owned(),
            ),
            _ if !must_ask && self.covers(tool, access, is_inside) => Decision::Allow,
            Access::Read(target) | Access::Write(target) if !is_inside(target) => {
                Decision::Ask("That path is outside the folders that you may use.".to_owned())
            }
            _ => Decision::Ask("This call needs an approval that was not given.".to_owned()),
        }
    }

    /// Whether the file's content is kept from the model.
    pub fn hides(&self, path: &Path) -> bool {
        self.names_path(&self.deny, path) || self.is_private(path)
    }

    fn is_private(&self, path: &Path) -> bool {
        private::holds_secrets(path) && !self.names_path(&self.allow, path)
    }

    fn names_path(&self, rules: &[Rule], path: &Path) -> bool {
        let patterns = rules
            .iter()
            .filter(|rule| rule.tool == "Read")
            .filter_map(|rule| rule.argument.as_ref());
        patterns.into_iter().any(|pattern| self.covers_path(pattern, path))
    }

    fn covers_path(&self, pattern: &str, path: &Path) -> bool {
        self.patterns.get(pattern).is_some_and(|it| it.covers(path))
    }

    /// Whether any part of the call falls under one of `rules`.
    fn touches(&self, rules: &[Rule], tool: &str, access: &Access) -> bool {
        rules.iter().any(|rule| match (&rule.argument, access) {
            (None, _) => names(rule, tool, family_of(access)),
            (Some(pattern), Access::Shell(command)) => {
                rule.tool == "Bash" && shell::touches(pattern, command)
            }
            // An edit's errors would tell what a hidden file holds.
            (Some(pattern), Access::Read(target) | Access::Write(target)) => {
                (rule.tool == "Read" || speaks_of(rule, tool, access))
                    && [&target.written, &target.real]
                        .iter()
                        .any(|it| self.covers_path(pattern, it))
            }
            _ => false,
        })
    }

    /// Whether the allow rules cover all of the call. Only a rule with a path opens other folders.
    fn covers(&self, tool: &str, access: &Access, is_inside: impl Fn(&Target) -> bool) -> bool {
        let stays_in = !matches!(access, Access::Read(it) | Access::Write(it) if !is_inside(it));
        let is_whole =
            |rule: &Rule| rule.argument.is_none() && names(rule, tool, family_of(access));
        let patterns = self.allow.iter().filter(|rule| speaks_of(rule, tool, access));
        let mut patterns = patterns.filter_map(|rule| rule.argument.as_deref());
        (stays_in && self.allow.iter().any(is_whole))
            || match access {
                Access::Shell(command) => shell::is_covered(&patterns.collect::<Vec<_>>(), command),
                Access::Read(it) | Access::Write(it) => {
                    patterns.any(|pattern| self.covers_path(pattern, &it.real))
                }
                _ => false,
            }
    }
}

fn family_of(access: &Access) -> Option<&str> {
    if let Access::Mcp(family) = access { Some(family) } else { None }
}

fn names(rule: &Rule, tool: &str, family: Option<&str>) -> bool {
    let is_prefix = rule.tool.strip_suffix('*').is_some_and(|start| tool.starts_with(&safe(start)));
    let name = safe(&rule.tool);
    name == tool || Some(name.as_str()) == family || is_prefix
}

/// A path rule for Read holds for the search tools too, and one for Edit or Write for both.
fn speaks_of(rule: &Rule, tool: &str, access: &Access) -> bool {
    match access {
        Access::Read(_) if rule.tool == "Read" => true,
        Access::Write(_) => matches!(rule.tool.as_str(), "Edit" | "Write"),
        _ => rule.tool == tool,
    }
}
