//! Claude Code's settings files. Only those named in `settingSources` are read, and only their
//! permissions, `env` and CLAUDE.md are taken: never hooks or anything else that runs.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::Place;
use crate::{
    config::{Ai, Rule, raw::SettingSource},
    error::{Code, Error, Result},
    files::{self, TextFile},
    process::Env,
    types::{drop_nulls, parse_json, read_fields},
};

const LARGEST_FILE: u64 = 1 << 20;

/// The config's own rules, folders and variables, together with those of the files.
#[derive(Default)]
pub struct Settings {
    pub allow: Vec<Rule>,
    pub ask: Vec<Rule>,
    pub deny: Vec<Rule>,
    pub directories: Vec<String>,
    pub env: Env,
    pub instructions: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    permissions: Permissions,
    env: Env,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Permissions {
    allow: Vec<String>,
    ask: Vec<String>,
    deny: Vec<String>,
    additional_directories: Vec<String>,
}

/// Fails when the settings files would keep a conversation at `place` from starting.
pub fn check_settings(ai: &Ai, place: &Place) -> Result<()> {
    Settings::load(ai, place).map(drop)
}

pub fn user_home(env: &Env) -> Option<PathBuf> {
    env.get("HOME").or(env.get("USERPROFILE")).map(PathBuf::from)
}

impl Settings {
    /// They are read from the user's own folder, which the agent's edits to a workspace do not reach.
    pub fn load(ai: &Ai, place: &Place) -> Result<Self> {
        let mut project = vec![place.home.clone(), place.home_cwd()];
        project.dedup();
        let user = Vec::from_iter(user_home(&place.env));
        let sources: [(_, _, _, &[_]); 3] = [
            (SettingSource::User, &user, "settings.json", &[".claude/CLAUDE.md"]),
            (
                SettingSource::Project,
                &project,
                "settings.json",
                &["CLAUDE.md", ".claude/CLAUDE.md"],
            ),
            (SettingSource::Local, &project, "settings.local.json", &["CLAUDE.local.md"]),
        ];
        let mut settings = Self::default();
        for (_, folders, name, guides) in
            sources.into_iter().filter(|it| ai.setting_sources.contains(&it.0))
        {
            for folder in folders {
                settings.add_file(&folder.join(".claude").join(name))?;
                for guide in guides {
                    settings.instructions.extend(read(&folder.join(guide))?);
                }
            }
        }
        settings.allow.extend(ai.allow.iter().cloned());
        settings.deny.extend(ai.deny.iter().cloned());
        settings.directories.extend(ai.additional_directories.iter().cloned());
        settings.env.extend(ai.env.clone());
        // No address is taken from these files, since a repository could send the key anywhere.
        if let Some(obstacle) = ai.sign_in.other_service(&settings.env) {
            let message = format!(
                "{}, in a file of `settingSources`, so nothing is sent. {}",
                obstacle.cause(),
                obstacle.remedy()
            );
            return Err(Error::new(Code::InvalidConfig, message));
        }
        Ok(settings)
    }

    /// A broken file is an error, since going on would drop its deny rules.
    fn add_file(&mut self, path: &Path) -> Result<()> {
        let Some(text) = read(path)? else { return Ok(()) };
        let mut value = parse_json(&text)
            .map_err(|cause| broken(path, format!("it is not valid JSON: {cause}.")))?;
        drop_nulls(&mut value);
        let File { permissions, env } = read_fields(value)
            .map_err(|it| broken(path, format!("`{}` {}", it.field, it.problem)))?;
        let Permissions { allow, ask, deny, additional_directories } = permissions;
        for (texts, rules) in
            [(allow, &mut self.allow), (ask, &mut self.ask), (deny, &mut self.deny)]
        {
            for text in texts {
                rules.push(
                    Rule::parse(&text)
                        .ok_or_else(|| broken(path, format!("{text:?} is not a rule.")))?,
                );
            }
        }
        self.directories.extend(additional_directories);
        self.env.extend(env);
        Ok(())
    }
}

fn read(path: &Path) -> Result<Option<String>> {
    if !path.exists() {
        return Ok(None);
    }
    let bytes = files::read_bounded(path, LARGEST_FILE)
        .map_err(|cause| broken(path, format!("{cause}.")))?;
    let file =
        TextFile::decode(&bytes).ok_or_else(|| broken(path, "it is not UTF-8.".to_owned()))?;
    Ok(Some(file.text))
}

fn broken(path: &Path, problem: String) -> Error {
    let message = format!(
        "{} cannot be used: {problem} Correct it, or take it out of `settingSources`.",
        path.display()
    );
    Error::new(Code::InvalidConfig, message)
}
