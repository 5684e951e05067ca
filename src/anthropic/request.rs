//! The body of a request, with the user's options in the form that its model accepts.

use serde_json::{Value, json};

use super::{Model, Prompt, text_block};
use crate::config::Ai;

const SMALLEST_THINKING_BUDGET: u32 = 1024;

/// Returns the body, and a warning for each option that had to be left out or changed.
pub fn request(id: &str, ai: &Ai, prompt: &Prompt) -> (Value, Vec<String>) {
    let mut body = json!({
        "model": id,
        "max_tokens": ai.max_tokens,
        "stream": true,
        "system": [text_block(&*prompt.system)],
        "messages": prompt.messages,
    });
    if !prompt.tools.is_empty() {
        body["tools"] = json!(prompt.tools);
    }
    // The first mark covers the tools too, and is shared by all cases. The second lets the next turn
    // read this one from the cache.
    let mark = json!({ "type": "ephemeral" });
    body["system"][0]["cache_control"] = mark.clone();
    let last = body["messages"]
        .as_array_mut()
        .and_then(|it| it.last_mut())
        .filter(|it| it["role"] == "user");
    if let Some(block) = last.and_then(|it| it["content"].as_array_mut()?.last_mut()) {
        block["cache_control"] = mark;
    }

    let model = Model::named(id);
    let mut warnings = Vec::from_iter(add_thinking(&mut body, id, ai));
    match ai.temperature {
        Some(_) if !model.takes_temperature => {
            warnings.push(format!("`temperature` is not sent to {id}."))
        }
        Some(_) if body["thinking"]["type"] == "enabled" => {
            warnings.push(
                "`temperature` is not sent, since it cannot be combined with thinking.".to_owned(),
            );
        }
        Some(temperature) => body["temperature"] = json!(temperature),
        None => {}
    }
    (body, warnings)
}

fn add_thinking(body: &mut Value, id: &str, ai: &Ai) -> Option<String> {
    let model = Model::named(id);
    let takes = |kind| model.thinking.contains(&kind);
    // Without `display`, new models send their thinking as empty text.
    let adaptive = json!({ "type": "adaptive", "display": "summarized" });
    let Some(wanted) = ai.max_thinking_tokens else {
        if takes("adaptive") && !(model.takes_temperature && ai.temperature.is_some()) {
            body["thinking"] = adaptive;
        }
        return None;
    };
    let has_no_room = takes("enabled") && ai.max_tokens <= SMALLEST_THINKING_BUDGET;
    if takes("disabled") && (wanted == 0 || has_no_room) {
        body["thinking"] = json!({ "type": "disabled" });
        (wanted > 0).then(|| {
            format!("Thinking is off, since `maxTokens` is not above {SMALLEST_THINKING_BUDGET}.")
        })
    } else if takes("enabled") {
        let budget = wanted.clamp(SMALLEST_THINKING_BUDGET, ai.max_tokens - 1);
        body["thinking"] = json!({ "type": "enabled", "budget_tokens": budget });
        (budget != wanted).then(|| format!("`maxThinkingTokens` is sent as {budget}: it must be at least {SMALLEST_THINKING_BUDGET} and below `maxTokens`."))
    } else if takes("adaptive") {
        let effort = match wanted {
            ..=4096 => "low",
            4097..=16_384 => "medium",
            _ => "high",
        };
        body["thinking"] = adaptive;
        body["output_config"] = json!({ "effort": effort });
        Some(format!(
            "{id} takes no thinking budget, so `maxThinkingTokens` is sent as {effort} effort."
        ))
    } else {
        Some(format!("`maxThinkingTokens` is not sent to {id}, which this version does not know."))
    }
}
