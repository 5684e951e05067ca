//! What each model costs and accepts. The API has no endpoint for prices, so this is a table.

use super::Usage;
use crate::text::regex;

pub struct Model {
    /// Without `claude-` and without a date.
    name: &'static str,
    /// USD for a million tokens: input, output, and input read from the cache.
    prices: [f64; 3],
    pub takes_temperature: bool,
    /// The values of `thinking.type` that it takes.
    pub thinking: &'static [&'static str],
}

const ADAPTIVE: &[&str] = &["adaptive"];
const OPTIONAL: &[&str] = &["adaptive", "disabled"];
const EVERY: &[&str] = &["adaptive", "enabled", "disabled"];
const BUDGETED: &[&str] = &["enabled", "disabled"];

const fn model(
    name: &'static str,
    prices: [f64; 3],
    takes_temperature: bool,
    thinking: &'static [&'static str],
) -> Model {
    Model { name, prices, takes_temperature, thinking }
}

const MODELS: &[Model] = &[
    model("sonnet-5-6", [2.0, 10.0, 0.10], false, ADAPTIVE),
    model("sonnet-5-5", [2.0, 10.0, 0.10], false, ADAPTIVE),
    model("opus-5-6", [4.0, 20.0, 0.20], false, ADAPTIVE),
    model("opus-5-5", [4.0, 20.0, 0.20], false, ADAPTIVE),
    model("haiku-5-5", [0.10, 0.50, 0.01], false, OPTIONAL),
    model("fable-5-2", [8.0, 40.0, 0.20], false, ADAPTIVE),
    model("fable-5-1", [10.0, 50.0, 0.25], false, ADAPTIVE),
    model("fable-5", [10.0, 50.0, 1.0], false, ADAPTIVE),
    model("mythos-5-1", [10.0, 50.0, 0.25], false, ADAPTIVE),
    model("mythos-5", [10.0, 50.0, 1.0], false, ADAPTIVE),
    model("sonnet-5", [2.0, 10.0, 0.20], false, OPTIONAL),
    model("opus-5", [5.0, 25.0, 0.50], false, OPTIONAL),
    model("opus-4-8", [5.0, 25.0, 0.50], false, OPTIONAL),
    model("opus-4-7", [5.0, 25.0, 0.50], false, OPTIONAL),
    model("opus-4-6", [5.0, 25.0, 0.50], true, EVERY),
    model("sonnet-4-6", [3.0, 15.0, 0.30], true, EVERY),
    model("haiku-4-5", [1.0, 5.0, 0.10], true, BUDGETED),
    model("opus-4-5", [5.0, 25.0, 0.50], true, BUDGETED),
    // These are retired, but a gateway may still serve them, at more than any current model costs.
    model("opus-4-1", [15.0, 75.0, 1.50], true, BUDGETED),
    model("opus-4-0", [15.0, 75.0, 1.50], true, BUDGETED),
    model("opus-4", [15.0, 75.0, 1.50], true, BUDGETED),
];

/// Gets the plainest request, and the highest prices of a current model, so that a budget still binds.
const UNKNOWN: Model = model("", [10.0, 50.0, 1.0], false, &[]);

const CACHE_WRITE_FACTOR: f64 = 1.25;

fn bare_name(id: &str) -> &str {
    let found = regex!(r"^claude-(.+?)(-[0-9]{8}|-latest)?$").captures(id);
    found.and_then(|it| it.get(1)).map_or("", |it| it.as_str())
}

pub fn is_retired(id: &str) -> bool {
    let name = bare_name(id);
    name.starts_with("3-")
        || ["sonnet-4", "sonnet-4-0", "sonnet-4-5", "opus-4", "opus-4-0", "opus-4-1"]
            .contains(&name)
}

impl Model {
    pub fn named(id: &str) -> &'static Self {
        let name = bare_name(id);
        MODELS.iter().find(|model| model.name == name).unwrap_or(&UNKNOWN)
    }

    pub fn is_known(&self) -> bool {
        !self.name.is_empty()
    }

    /// Of one request, in USD.
    pub fn cost(&self, usage: Usage) -> f64 {
        let [input, output, cache_read] = self.prices;
        let tokens =
            [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
        let [fresh, written, read] = tokens.map(|it| it as f64);
        let surcharge =
            if self.name == "haiku-5-5" && fresh + written + read > 100_000.0 { 5.0 } else { 1.0 };
        let prompt = (fresh + written * CACHE_WRITE_FACTOR) * input + read * cache_read;
        (prompt + usage.output_tokens as f64 * output) * surcharge / 1e6
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_must_match_whole() {
        assert_eq!(Model::named("claude-haiku-4-5-20251001").name, "haiku-4-5");
        assert!(!Model::named("claude-sonnet-5-9").is_known());
        assert!(is_retired("claude-sonnet-4-20250514") && is_retired("claude-3-5-haiku-latest"));
        assert!(!is_retired("claude-sonnet-4-6"));
    }

    #[test]
    fn no_current_model_costs_more_than_an_unknown_one() {
        for model in MODELS.iter().filter(|it| !is_retired(&format!("claude-{}", it.name))) {
            let mut pairs = model.prices.into_iter().zip(UNKNOWN.prices);
            assert!(pairs.all(|(known, unknown)| known <= unknown), "{}", model.name);
        }
    }

    #[test]
    fn the_dearest_models_have_their_own_prices() {
        let usage = Usage { input_tokens: 1_000_000, output_tokens: 1_000_000, ..Usage::default() };
        for (id, cost) in [
            ("claude-fable-5", 60.0),
            ("claude-fable-5-1", 60.0),
            ("claude-mythos-5-1", 60.0),
            ("claude-opus-4-5-20251101", 30.0),
        ] {
            let model = Model::named(id);
            assert_eq!((model.is_known(), model.cost(usage)), (true, cost));
        }
    }

    #[test]
    fn a_long_prompt_costs_the_small_model_five_times_as_much() {
        let cost = |input_tokens| {
            Model::named("claude-haiku-5-5").cost(Usage { input_tokens, ..Usage::default() })
        };
        assert_eq!((cost(100_000), cost(200_000)), (0.01, 0.1));
    }
}
