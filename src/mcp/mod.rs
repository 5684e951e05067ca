//! MCP servers, and their tools in the form that the Messages API takes.

mod connection;
mod schema;
mod sse;

use std::{collections::BTreeMap, path::Path, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use futures::future::join_all;
use rmcp::model::CallToolRequestParams;
use serde_json::{Value, json};
use tokio::{sync::mpsc::Sender, time::timeout};

use self::connection::{Server, connect};
use crate::{
    anthropic::{image_block, text_block},
    config::raw::McpServerConfig,
    http::Network,
    process::{Env, Launcher},
    text::{digest, head},
};

const LONGEST_START: Duration = Duration::from_secs(30);
const LONGEST_CLOSE: Duration = Duration::from_secs(2);
const LONGEST_NAME: usize = 64;

/// What a server is started with.
pub struct Launch<'a> {
    pub launcher: &'a Launcher,
    pub cwd: &'a Path,
    /// Free of our credentials.
    pub env: &'a Env,
    pub network: &'a Network,
    /// The conversation's time, of which a start may take a third.
    pub timeout: Duration,
    /// Takes what the server writes to stderr.
    pub stderr: Sender<String>,
}

pub struct Tool {
    /// As the API takes it.
    pub definition: Value,
    pub name: String,
    /// `mcp__server`, the name of a rule that covers the whole server.
    pub family: String,
    server: usize,
    own_name: String,
}

#[derive(Default)]
pub struct Servers {
    running: Vec<Server>,
    pub tools: Vec<Tool>,
    /// Each server's name, and why it did not start, if it did not.
    pub statuses: Vec<(String, Option<String>)>,
}

impl Servers {
    pub async fn start(configs: &BTreeMap<String, McpServerConfig>, launch: Launch<'_>) -> Self {
        let limit = (launch.timeout / 3).min(LONGEST_START);
        let starts = configs.values().map(|config| timeout(limit, connect(config, &launch)));
        let mut servers = Self::default();
        for (name, started) in configs.keys().zip(join_all(starts).await) {
            let started =
                started.unwrap_or_else(|_| Err(format!("it did not answer within {limit:.0?}")));
            servers.statuses.push((name.clone(), started.as_ref().err().cloned()));
            let Ok((server, tools)) = started else { continue };
            let family = format!("mcp__{}", safe(name));
            for tool in tools {
                let mut full = format!("{family}__{}", safe(&tool.name));
                if full.len() > LONGEST_NAME || servers.tools.iter().any(|it| it.name == full) {
                    let tag = digest(&format!("{name} {}", tool.name));
                    full = format!("{}_{}", &full[..full.len().min(LONGEST_NAME - 9)], &tag[..8]);
                }
                let description = head(tool.description.as_deref().unwrap_or(""), 4000);
                let schema = schema::clean(json!(tool.input_schema));
                servers.tools.push(Tool {
                    definition: json!({ "name": full, "description": description, "input_schema": schema }),
                    name: full,
                    family: family.clone(),
                    server: servers.running.len(),
                    own_name: tool.name.into_owned(),
                });
            }
            servers.running.push(server);
        }
        servers
    }

    /// The result as content blocks, and whether it is an error.
    pub async fn call(&self, tool: &Tool, input: &Value) -> Result<(Vec<Value>, bool), String> {
        let request = json!({ "name": tool.own_name, "arguments": input });
        let request: CallToolRequestParams =
            serde_json::from_value(request).map_err(|it| it.to_string())?;
        let result = self.running[tool.server].client.call_tool(request).await;
        let result = json!(result.map_err(|cause| format!("The MCP server failed: {cause}"))?);
        let mut blocks: Vec<_> =
            result["content"].as_array().into_iter().flatten().flat_map(content).collect();
        if blocks.is_empty() && !result["structuredContent"].is_null() {
            blocks.push(text_block(result["structuredContent"].to_string()));
        }
        Ok((blocks, result["isError"] == true))
    }

    /// Lets each server end by itself, as one that holds a browser or a session needs to.
    pub async fn close(self) {
        let closing = self.running.into_iter().map(|Server { client, process }| async move {
            let _ = client.cancel().await;
            if let Some(process) = process {
                process.ended().await;
            }
        });
        let _ = timeout(LONGEST_CLOSE, join_all(closing)).await;
    }
}

/// A server's or tool's name, in the characters that the API takes.
pub fn safe(name: &str) -> String {
    name.replace(|char: char| !char.is_ascii_alphanumeric() && char != '-', "_")
}

fn content(item: &Value) -> Vec<Value> {
    if item["type"] == "image" {
        let bytes = STANDARD.decode(item["data"].as_str().unwrap_or("")).unwrap_or_default();
        return image_block(&bytes)
            .unwrap_or_else(|why| vec![text_block(format!("A picture is left out: {why}."))]);
    }
    let text = [&item["text"], &item["resource"]["text"], &item["uri"]]
        .into_iter()
        .find_map(Value::as_str);
    vec![text_block(
        text.map_or_else(
            || format!("Content of type {} is left out.", item["type"]),
            str::to_owned,
        ),
    )]
}
