//! The tools that the model is offered. An error here is a sentence for the model, and never fatal.

mod bash;
mod definitions;
mod edit;
mod live;
mod page;
mod read;
mod search;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

pub use definitions::{Call, Report};
pub use live::{LiveCall, LivePage};
pub use read::numbered;
use serde_json::{Value, json};

use super::{
    Place,
    journal::Journal,
    permissions::{Access, Decision, Gate, Target},
};
use crate::{
    anthropic::text_block,
    config::Ai,
    event::{Event, Reporter},
    evidence::SavedPage,
    mcp::Servers,
    process::Launcher,
    text::{head, tail},
    threads::{blocking, lock},
    types::{BashInfo, EditInfo, GlobInfo, GrepInfo, ReadInfo, Timestamp, VerbosityLevel},
};

/// Of the text in one result.
const MAX_OUTPUT: usize = 40_000;
const MAX_BLOCKS: usize = 10;

pub struct Toolbox {
    pub ai: Arc<Ai>,
    pub place: Place,
    pub gate: Arc<Gate>,
    pub servers: Servers,
    pub page: Option<Arc<SavedPage>>,
    pub live_page: Option<LivePage>,
    pub journal: Arc<Mutex<Journal>>,
    /// Whether changes through Bash and MCP must be found by the journal, since git does not watch.
    pub surveys: bool,
    pub launcher: Launcher,
    pub reporter: Reporter,
    /// The model's latest one.
    pub report: Option<Report>,
}

pub enum Outcome {
    Done {
        content: Vec<Value>,
        is_error: bool,
    },
    /// With `interrupt`, the user's callback wants the conversation to end.
    Denied {
        message: String,
        interrupt: bool,
    },
}

impl Toolbox {
    pub fn definitions(&self) -> Vec<Value> {
        let live = self.live_page.iter().flat_map(|_| live::definitions());
        let own = definitions::all().into_iter().chain(live).filter(|(name, _)| {
            let is_chosen =
                self.ai.tools.as_ref().is_none_or(|names| names.iter().any(|it| it == name));
            (is_chosen || definitions::HARMLESS.contains(name)) && self.gate.offers(name, None)
        });
        let remote =
            self.servers.tools.iter().filter(|it| self.gate.offers(&it.name, Some(&it.family)));
        own.map(|(_, it)| it).chain(remote.map(|it| it.definition.clone())).collect()
    }

    /// `name` is one of the tools that were offered.
    pub async fn run(&mut self, id: &str, name: &str, input: &Value) -> Outcome {
        let done = match self.approve(id, name, input).await {
            Ok(Ok((call, access))) => self.perform(name, call, access).await,
            Ok(Err(denied)) => return denied,
            Err(problem) => Err(problem),
        };
        self.close_journal().await;
        let (mut content, is_error) =
            done.unwrap_or_else(|problem| (vec![text_block(problem)], true));
        content.retain(|block| block["type"] != "image" || self.ai.send_screenshots);
        if content.len() > MAX_BLOCKS {
            let note = format!("[{} more parts were cut.]", content.len() - MAX_BLOCKS);
            content.splice(MAX_BLOCKS.., [text_block(note)]);
        }
        let long_ones = content
            .iter()
            .filter(|it| it["text"].as_str().is_some_and(|it| it.len() > 200))
            .count();
        for block in &mut content {
            if let Some(text) = block["text"].as_str() {
                block["text"] =
                    bounded(&self.reporter.redactor.text(text), MAX_OUTPUT / long_ones.max(1))
                        .into();
            }
        }
        if content.is_empty() {
            content.push(text_block(bounded("", MAX_OUTPUT)));
        }
        Outcome::Done { content, is_error }
    }

    /// Notes what the last Bash or MCP call changed.
    pub async fn close_journal(&self) {
        if self.surveys {
            let (journal, root) = (self.journal.clone(), self.place.root.clone());
            let _ = tokio::task::spawn_blocking(move || lock(&journal).after_command(&root)).await;
        }
    }

    fn understand(&self, name: &str, input: &Value) -> Result<(Call, Access), String> {
        if let Some(tool) = self.servers.tools.iter().find(|it| it.name == name) {
            return Ok((Call::Mcp(input.clone()), Access::Mcp(tool.family.clone())));
        }
        let call = Call::parse(name, input)?;
        let target =
            |path: Option<&String>| Target::new(&self.place.cwd, path.map_or("", String::as_str));
        let access = match &call {
            Call::Read(it) => Access::Read(target(Some(&it.file_path))?),
            Call::Glob(it) => Access::Read(target(it.path.as_ref())?),
            Call::Grep(it) => Access::Read(target(it.path.as_ref())?),
            Call::Edit(it) => Access::Write(target(Some(&it.file_path))?),
            Call::Write(it) => Access::Write(target(Some(&it.file_path))?),
            Call::Bash(it) => Access::Shell(it.command.clone()),
            Call::QueryPage(_) | Call::Live(_) | Call::ReportAnalysis(_) | Call::Mcp(_) => {
                Access::Nothing
            }
        };
        Ok((call, access))
    }

    async fn approve(
        &self,
        id: &str,
        name: &str,
        input: &Value,
    ) -> Result<Result<(Call, Access), Outcome>, String> {
        let denied = |message, interrupt| Ok(Err(Outcome::Denied { message, interrupt }));
        let (call, access) = self.understand(name, input)?;
        match self.gate.decide(name, &access) {
            Decision::Allow => return Ok(Ok((call, access))),
            Decision::Ask(_) if self.ai.has_can_use_tool => {}
            Decision::Ask(message) | Decision::Deny(message) => return denied(message, false),
        }
        let answer = match self.reporter.listener.can_use_tool(name, input, id).await {
            Ok(answer) => answer,
            Err(error) => {
                self.reporter.emit(Event::AgentError(&error)).await;
                return denied("The approval of this call failed.".to_owned(), false);
            }
        };
        if answer["behavior"] != "allow" {
            let message = answer["message"].as_str().filter(|it| !it.trim().is_empty());
            return denied(
                message.unwrap_or("This call was not approved.").to_owned(),
                answer["interrupt"] == true,
            );
        }
        let (call, access) = self.understand(
            name,
            answer.get("updatedInput").filter(|it| !it.is_null()).unwrap_or(input),
        )?;
        match self.gate.decide(name, &access) {
            Decision::Deny(message) => denied(message, false),
            _ => Ok(Ok((call, access))),
        }
    }

    async fn tell(&self, event: &'static str, info: impl serde::Serialize) {
        self.reporter.emit(Event::Agent(event, json!([info]))).await;
    }

    async fn perform(
        &mut self,
        name: &str,
        call: Call,
        access: Access,
    ) -> Result<(Vec<Value>, bool), String> {
        let path = match &access {
            Access::Read(target) | Access::Write(target) => target.real.clone(),
            _ => PathBuf::new(),
        };
        let (file_path, timestamp) = (path.to_string_lossy().into_owned(), Timestamp::now());
        let (gate, journal, cwd) =
            (self.gate.clone(), self.journal.clone(), self.place.cwd.clone());
        let subject = if let Access::Shell(command) = &access {
            head(command, 200)
        } else {
            shown(&cwd, &path)
        };
        self.reporter
            .say(VerbosityLevel::Normal, format!("agent: {name} {subject}").trim_end())
            .await;
        if self.surveys && matches!(access, Access::Shell(_) | Access::Mcp(_)) {
            let (journal, root) = (journal.clone(), self.place.root.clone());
            blocking(move || lock(&journal).before_command(&root))
                .await
                .map_err(|error| error.message)?;
        }

        let redactor = self.reporter.redactor.clone();
        let text = match call {
            Call::Read(input) => {
                let pictures = self.ai.send_screenshots;
                let (content, lines_read) =
                    off_thread(move || read::read(&path, &input, pictures)).await?;
                self.tell("agent:read", ReadInfo { file_path, lines_read, timestamp }).await;
                return Ok((content, false));
            }
            Call::Edit(input) => {
                let (old_string, new_string) = (input.old_string.clone(), input.new_string.clone());
                let done =
                    off_thread(move || edit::edit(&path, &input, &redactor, &mut lock(&journal)))
                        .await?;
                self.tell("agent:edit", EditInfo { file_path, old_string, new_string, timestamp })
                    .await;
                done
            }
            Call::Write(input) => {
                let new_string = input.content.clone();
                let old_string = off_thread(move || {
                    edit::write(&path, &input.content, &redactor, &mut lock(&journal))
                })
                .await?;
                self.tell("agent:edit", EditInfo { file_path, old_string, new_string, timestamp })
                    .await;
                "The file is written.".to_owned()
            }
            Call::Glob(input) => {
                self.tell(
                    "agent:glob",
                    GlobInfo {
                        pattern: input.pattern.clone(),
                        path: input.path.clone(),
                        timestamp,
                    },
                )
                .await;
                off_thread(move || search::glob(&path, &input.pattern, &cwd, &gate)).await?
            }
            Call::Grep(input) => {
                let info = GrepInfo {
                    pattern: input.pattern.clone(),
                    path: input.path.clone(),
                    glob: input.glob.clone(),
                    timestamp,
                };
                self.tell("agent:grep", info).await;
                off_thread(move || search::grep(&path, &input, &cwd, &gate)).await?
            }
            Call::Bash(input) => {
                let info = BashInfo {
                    command: input.command.clone(),
                    description: input.description.clone(),
                    timestamp,
                };
                self.tell("agent:bash", info).await;
                bash::run(self, &input).await?
            }
            Call::QueryPage(input) => {
                let saved = self.page.clone().ok_or("No page was saved for this failure.")?;
                off_thread(move || page::query(&saved, &input.locator)).await?
            }
            Call::Live(input) => live::ask(self.live_page.as_ref(), input).await?,
            Call::ReportAnalysis(report) => {
                self.report = Some(report);
                "Noted.".to_owned()
            }
            Call::Mcp(input) => {
                let tool = self
                    .servers
                    .tools
                    .iter()
                    .find(|it| it.name == name)
                    .ok_or("There is no such tool.")?;
                // A server that hangs must leave the conversation time to go on.
                let limit = self.ai.timeout / 3;
                let called = tokio::time::timeout(limit, self.servers.call(tool, &input)).await;
                return called
                    .map_err(|_| format!("The MCP server did not answer within {limit:.0?}."))?;
            }
        };
        Ok((vec![text_block(text)], false))
    }
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> Result<T, String> {
    blocking(work).await.map_err(|error| error.message)?
}

/// A path as the model would write it.
pub fn shown(cwd: &Path, path: &Path) -> String {
    path.strip_prefix(cwd).unwrap_or(path).to_string_lossy().replace('\\', "/")
}

/// Keeps both ends. The API refuses empty text.
fn bounded(text: &str, room: usize) -> String {
    match text.len() {
        _ if text.trim().is_empty() => "(no output)".to_owned(),
        length if length <= room => text.to_owned(),
        length => {
            let (start, end) = (head(text, room / 2), tail(text, room / 2));
            format!("{start}\n[About {} bytes were cut here.]\n{end}", length - room)
        }
    }
}
