//! `agent:message`: a conversation in the shapes that the Agent SDK gave it.

use std::{collections::BTreeMap, time::Duration};

use serde_json::{Value, json};

use crate::{
    anthropic::{Model, Usage},
    event::{Event, Reporter},
};

pub struct Transcript {
    pub session_id: String,
    reporter: Reporter,
}

/// What one question to the model has used so far.
#[derive(Default)]
pub struct Meter {
    by_model: BTreeMap<String, (Usage, f64)>,
    pub time_in_api: Duration,
    pub turns: u32,
    pub denials: Vec<Value>,
    pub stop_reason: Value,
}

impl Meter {
    pub fn charge(&mut self, model: &str, usage: Usage) {
        let cost = Model::named(model).cost(usage);
        if cost > 0.0 {
            let (total, spent) = self.by_model.entry(model.to_owned()).or_default();
            total.add(usage);
            *spent += cost;
        }
    }

    pub fn cost(&self) -> f64 {
        self.by_model.values().fold(0.0, |sum, (_, cost)| sum + cost)
    }

    /// The fields of a `result` message that say what was used.
    pub fn totals(&self) -> Value {
        let mut all = Usage::default();
        let by_model = self.by_model.iter().map(|(model, &(usage, cost))| {
            all.add(usage);
            let fields = json!({
                "inputTokens": usage.input_tokens,
                "outputTokens": usage.output_tokens,
                "cacheReadInputTokens": usage.cache_read_input_tokens,
                "cacheCreationInputTokens": usage.cache_creation_input_tokens,
                "costUSD": cost,
            });
            (model.clone(), fields)
        });
        let by_model: Value = by_model.collect();
        json!({
            "duration_api_ms": self.time_in_api.as_millis() as u64,
            "num_turns": self.turns,
            "stop_reason": self.stop_reason,
            "total_cost_usd": self.cost(),
            "usage": all,
            "modelUsage": by_model,
            "permission_denials": self.denials,
        })
    }
}

impl Transcript {
    pub fn new(reporter: Reporter) -> Self {
        Self { session_id: uuid::Uuid::new_v4().to_string(), reporter }
    }

    pub async fn emit(&self, kind: &str, mut fields: Value) {
        fields["type"] = kind.into();
        fields["uuid"] = uuid::Uuid::new_v4().to_string().into();
        fields["session_id"] = self.session_id.clone().into();
        if matches!(kind, "assistant" | "user" | "stream_event") {
            fields["parent_tool_use_id"] = Value::Null;
        }
        self.reporter.emit(Event::Agent("agent:message", json!([fields]))).await;
    }
}
