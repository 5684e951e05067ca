//! Puts a reply together from its stream of events. Blocks stay JSON, since they must be sent back
//! exactly as they came, with fields that we do not know.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use crate::types::parse_json;

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Usage {
    /// Without the cached ones.
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_creation_input_tokens: u64,
    pub cache_read_input_tokens: u64,
}

impl Usage {
    fn fields(&mut self) -> [(&'static str, &mut u64); 4] {
        [
            ("input_tokens", &mut self.input_tokens),
            ("output_tokens", &mut self.output_tokens),
            ("cache_creation_input_tokens", &mut self.cache_creation_input_tokens),
            ("cache_read_input_tokens", &mut self.cache_read_input_tokens),
        ]
    }

    /// Counts in a stream are totals so far, and may be null.
    fn update(&mut self, usage: &Value) {
        for (name, count) in self.fields() {
            *count = usage[name].as_u64().unwrap_or(*count);
        }
    }

    pub fn add(&mut self, mut other: Self) {
        for ((_, sum), (_, more)) in self.fields().into_iter().zip(other.fields()) {
            *sum = sum.saturating_add(*more);
        }
    }
}

#[derive(Default)]
pub struct Reply {
    /// Without its content.
    message: serde_json::Map<String, Value>,
    /// Each with the JSON text of its input so far.
    blocks: BTreeMap<u64, (Value, String)>,
    pub usage: Usage,
    pub is_complete: bool,
}

impl Reply {
    /// Kinds of event and delta that we do not know are skipped.
    pub fn take(&mut self, event: &Value) {
        let fields = |name: &str| event[name].as_object().cloned().unwrap_or_default();
        let index = event["index"].as_u64().unwrap_or(0);
        match event["type"].as_str().unwrap_or("") {
            "message_start" => {
                self.message = fields("message");
                self.usage.update(&event["message"]["usage"]);
            }
            "content_block_start" => {
                self.blocks.insert(index, (fields("content_block").into(), String::new()));
            }
            "content_block_delta" => {
                if let Some((block, input)) = self.blocks.get_mut(&index) {
                    apply(&event["delta"], block, input);
                }
            }
            "message_delta" => {
                self.message.extend(fields("delta"));
                self.usage.update(&event["usage"]);
            }
            "message_stop" => self.is_complete = true,
            _ => {}
        }
    }

    /// A stream that broke off has not said how much it wrote, so that is estimated from its length.
    pub fn billed(&self) -> Usage {
        let length = |(block, input): &(Value, String)| block.to_string().len() + input.len();
        let estimate =
            if self.is_complete { 0 } else { self.blocks.values().map(length).sum::<usize>() / 4 };
        Usage { output_tokens: self.usage.output_tokens.max(estimate as u64), ..self.usage }
    }

    pub fn field(&self, name: &str) -> &Value {
        self.message.get(name).unwrap_or(&Value::Null)
    }

    /// The blocks that can be sent back, each with whether it is whole. A tool call that is not whole
    /// has an empty input, and must not be run.
    pub fn content(&self) -> Vec<(Value, bool)> {
        let was_cut = self.field("stop_reason") == "max_tokens";
        let last = self.blocks.keys().next_back();
        let blocks = self.blocks.iter().filter_map(|(index, (block, input))| {
            let is_cut = was_cut && Some(index) == last;
            let is_blank =
                |field: &str| block[field].as_str().is_none_or(|it| it.trim().is_empty());
            let mut block = block.clone();
            match block["type"].as_str()? {
                "text" if is_blank("text") => None,
                "thinking" if is_cut && is_blank("signature") => None,
                "tool_use" => {
                    let input = match input.trim() {
                        "" if is_cut => None,
                        "" => Some(block.get("input").cloned().unwrap_or(json!({}))),
                        text => parse_json(text).ok(),
                    };
                    let input = input.filter(Value::is_object);
                    let is_whole = input.is_some();
                    block["input"] = input.unwrap_or(json!({}));
                    Some((block, is_whole))
                }
                _ => Some((block, true)),
            }
        });
        blocks.collect()
    }

    /// The API's message, with `content` as its content.
    pub fn message_with(&self, content: &Value) -> Value {
        let mut message = Value::from(self.message.clone());
        (message["content"], message["usage"]) = (json!([content]), json!(self.usage));
        message
    }
}

fn apply(delta: &Value, block: &mut Value, input: &mut String) {
    let field = match delta["type"].as_str().unwrap_or("") {
        "input_json_delta" => return input.push_str(delta["partial_json"].as_str().unwrap_or("")),
        "citations_delta" => {
            let earlier = block["citations"].as_array().cloned().unwrap_or_default();
            block["citations"] = [earlier, vec![delta["citation"].clone()]].concat().into();
            return;
        }
        "text_delta" => "text",
        "thinking_delta" => "thinking",
        "signature_delta" => "signature",
        _ => return,
    };
    let more = delta[field].as_str().unwrap_or("");
    match &mut block[field] {
        Value::String(text) => text.push_str(more),
        other => *other = more.into(),
    }
}
