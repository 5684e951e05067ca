//! Turns the names of models that the Agent SDK took into the ids that the API takes.

use super::{
    given,
    raw::{AiConfig, PermissionMode},
};
use crate::{process::Env, text::regex};

pub const DEFAULT_MODEL: &str = "claude-sonnet-5-6";

// Each family has a variable that maps its alias, and else means its newest model.
const SONNET: (&str, &str) = ("ANTHROPIC_DEFAULT_SONNET_MODEL", DEFAULT_MODEL);
const OPUS: (&str, &str) = ("ANTHROPIC_DEFAULT_OPUS_MODEL", "claude-opus-5-6");
const HAIKU: (&str, &str) = ("ANTHROPIC_DEFAULT_HAIKU_MODEL", "claude-haiku-5-5");
const FABLE: (&str, &str) = ("ANTHROPIC_DEFAULT_FABLE_MODEL", "claude-fable-5-2");

#[derive(Debug)]
pub struct Models {
    pub first: String,
    /// The setting that chose `first`, as a message names it.
    pub source: &'static str,
    /// In the order in which they are tried. None is there twice, or is `first`.
    pub fallbacks: Vec<String>,
}

impl Models {
    /// `env` is the process's environment with the config's `env` over it.
    pub(super) fn resolve(raw: &AiConfig, env: &Env) -> Self {
        let variable = |name: &str| env.get(name).cloned().and_then(given);
        let id_of = |name: &str| {
            // Current models have their long context without being asked for it.
            let bare = |name: &str| regex!(r"(?i)\[1m\]$").replace(name, "").trim().to_owned();
            let name = bare(name);
            let (mapping, newest) = match name.to_lowercase().as_str() {
                "opusplan" if raw.permission_mode == Some(PermissionMode::Plan) => OPUS,
                "sonnet" | "default" | "opusplan" => SONNET,
                "opus" => OPUS,
                "haiku" => HAIKU,
                "fable" | "best" => FABLE,
                _ => return name,
            };
            variable(mapping).map_or_else(|| newest.to_owned(), |it| bare(&it))
        };
        let (first, source) = match (raw.model.clone().and_then(given), variable("ANTHROPIC_MODEL"))
        {
            (Some(name), _) => (id_of(&name), "`model`"),
            (None, Some(name)) => (id_of(&name), "ANTHROPIC_MODEL"),
            (None, None) => (id_of("default"), "`model`"),
        };
        let mut fallbacks = Vec::new();
        for name in raw.fallback_model.as_deref().unwrap_or("").split(',') {
            let id = id_of(name.trim());
            if !id.is_empty() && id != first && !fallbacks.contains(&id) {
                fallbacks.push(id);
            }
        }
        Self { first, source, fallbacks }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn resolve(config: Value, env: Value) -> Models {
        let env = serde_json::from_value(env).unwrap();
        Models::resolve(&serde_json::from_value(config).unwrap(), &env)
    }

    #[test]
    fn an_alias_is_the_newest_of_its_family_and_an_id_stays() {
        for (name, id) in [
            ("sonnet", "claude-sonnet-5-6"),
            ("Opus", "claude-opus-5-6"),
            ("haiku", "claude-haiku-5-5"),
            ("fable[1m]", "claude-fable-5-2"),
            ("opusplan", "claude-sonnet-5-6"),
            ("claude-opus-4-6[1M]", "claude-opus-4-6"),
            ("Team/Own-Model", "Team/Own-Model"),
        ] {
            assert_eq!(resolve(json!({ "model": name }), json!({})).first, id);
        }
    }

    #[test]
    fn the_environment_chooses_a_model_and_maps_an_alias() {
        let env = json!({ "ANTHROPIC_MODEL": "opus", "ANTHROPIC_DEFAULT_OPUS_MODEL": "large[1m]" });
        let models = resolve(json!({}), env.clone());
        assert_eq!((models.first.as_str(), models.source), ("large", "ANTHROPIC_MODEL"));
        assert_eq!(resolve(json!({ "model": "sonnet" }), env).first, DEFAULT_MODEL);
    }

    #[test]
    fn fallbacks_are_a_list_without_repeats() {
        let config = json!({ "fallbackModel": "opus, sonnet,,haiku[1m] ,claude-opus-5-6" });
        assert_eq!(resolve(config, json!({})).fallbacks, ["claude-opus-5-6", "claude-haiku-5-5"]);
    }
}
