//! One conversation with the model. It can be asked again, as when its edit was rejected; the limits
//! on turns, time and money hold for all of it together.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tokio::{sync::mpsc, task::JoinHandle, time::timeout};

use super::{
    Agent, Brief, Place,
    answer::{Answer, Halt},
    permissions::Gate,
    settings::Settings,
    tools::{Outcome, Toolbox},
    transcript::{Meter, Transcript},
};
use crate::{
    anthropic::{Prompt, Reply, text_block, tool_result},
    change::{self, Change},
    error::{Code, Error, Result},
    event::{Event, Reporter},
    mcp::{Launch, Servers},
    process::{Launcher, without_credentials},
    text::{count, head},
    threads::{blocking, lock},
    types::{AgentFixResult, EditInfo, Timestamp, VerbosityLevel},
};

const SYSTEM_PROMPT: &str = include_str!("system-prompt.md");

pub struct Conversation {
    pub(super) agent: Arc<Agent>,
    pub(super) reporter: Reporter,
    pub(super) transcript: Transcript,
    pub(super) prompt: Prompt,
    pub(super) model: String,
    /// The one that is being streamed. It is kept here so that it is paid for even when dropped.
    pub(super) reply: Reply,
    pub(super) meter: Meter,
    /// Why the API is being tried again, while it is.
    pub(super) last_failure: Option<String>,
    pub(super) toolbox: Toolbox,
    stderr_relay: Option<JoinHandle<()>>,
    /// On this case, before the current question.
    spent: f64,
    turns: u32,
    time_left: Duration,
    pub(super) deadline: Instant,
}

impl Conversation {
    /// `spent` is what the case has cost so far.
    pub fn open(
        agent: &Arc<Agent>,
        mut place: Place,
        launcher: &Launcher,
        reporter: &Reporter,
        spent: f64,
    ) -> Result<Self> {
        let ai = &agent.ai;
        let settings = Settings::load(ai, &place)?;
        reporter.redactor.learn(ai.header_values());
        let gate = Arc::new(Gate::new(ai, &settings, &place));
        place.env.extend(settings.env);
        place.env = without_credentials(place.env, &agent.credentials);

        let mut system = vec![ai.system_prompt.clone().unwrap_or_else(|| SYSTEM_PROMPT.to_owned())];
        system.extend(ai.appended_prompt.clone());
        system.extend(
            settings.instructions.iter().map(|it| format!("From the user's CLAUDE.md:\n{it}")),
        );
        Ok(Self {
            agent: agent.clone(),
            reporter: reporter.clone(),
            transcript: Transcript::new(reporter.clone()),
            prompt: Prompt {
                system: reporter.redactor.text(&system.join("\n\n")),
                ..Prompt::default()
            },
            model: ai.models.first.clone(),
            reply: Reply::default(),
            meter: Meter::default(),
            last_failure: None,
            toolbox: Toolbox {
                ai: ai.clone(),
                surveys: place.root == place.home,
                place,
                gate,
                servers: Servers::default(),
                page: None,
                live_page: None,
                journal: Arc::default(),
                launcher: launcher.clone(),
                reporter: reporter.clone(),
                report: None,
            },
            stderr_relay: None,
            spent,
            turns: 0,
            time_left: ai.timeout,
            deadline: Instant::now(),
        })
    }

    /// Emits `agent:start`. The caller then looks at the disk, and calls `conclude`.
    pub async fn ask(&mut self, mut brief: Brief) -> Answer {
        self.toolbox.live_page = brief.live_page.take();
        let started = Instant::now();
        self.reporter.emit(Event::Agent("agent:start", json!([]))).await;
        let cancel = self.toolbox.launcher.cancel.clone();
        self.deadline = started + self.time_left;
        let ended =
            cancel.run_until_cancelled(timeout(self.time_left, self.take_turns(brief))).await;
        let ended = ended.unwrap_or(Ok(Err(Halt::Stopped))).unwrap_or_else(|_| {
            let limit = format!(
                "The agent timed out after {} ms (`timeout`).",
                self.agent.ai.timeout.as_millis()
            );
            Err(match self.last_failure.take() {
                Some(failure) => Halt::Unavailable(format!("{limit} {failure}")),
                None => Halt::Unfinished(limit),
            })
        });
        self.toolbox.live_page = None;
        self.settle_reply();
        self.toolbox.close_journal().await;
        let duration = started.elapsed();
        self.time_left = self.time_left.saturating_sub(duration);
        let meter = std::mem::take(&mut self.meter);
        self.spent += meter.cost();

        let mut result = meter.totals();
        result["subtype"] = json!(match &ended {
            Ok(_) => "success",
            Err(Halt::Turns(_)) => "error_max_turns",
            Err(Halt::Budget(_)) => "error_max_budget_usd",
            Err(_) => "error_during_execution",
        });
        (result["is_error"], result["duration_ms"]) =
            (ended.is_err().into(), json!(duration.as_millis() as u64));
        match &ended {
            Ok(text) => result["result"] = json!(text),
            Err(halt) => result["errors"] = json!([halt.error().message]),
        }
        self.transcript.emit("result", result).await;
        if let Err(halt) = &ended {
            self.reporter.emit(Event::AgentError(&halt.error())).await;
        }
        let report = self.toolbox.report.take();
        Answer {
            halt: ended.as_ref().err().cloned(),
            text: ended.unwrap_or_default(),
            app_at_fault: report.as_ref().is_some_and(|it| it.app_at_fault),
            analysis: report.map(|it| it.analysis),
            cost: meter.cost(),
            duration,
        }
    }

    /// Emits `agent:complete` with the result. Only `changes`, from the disk, can make it a success.
    pub async fn conclude(
        &self,
        answer: &Answer,
        changes: &[Change],
        script: Option<&str>,
    ) -> AgentFixResult {
        let main = changes.iter().find(|it| Some(it.path.as_str()) == script).or(changes.first());
        let edits = change::stretches(changes).into_iter().map(|it| EditInfo {
            file_path: it.file_path,
            old_string: it.original_code,
            new_string: it.fixed_code,
            timestamp: Timestamp::now(),
        });
        let error = answer.shortfall(changes);
        let result = AgentFixResult {
            success: error.is_none(),
            analysis: answer.analysis.clone(),
            proposed_fix: main.and_then(|it| change::as_one_fix(it, answer.explanation())),
            session_id: Some(self.transcript.session_id.clone()),
            error,
            total_cost_usd: Some(answer.cost),
            duration: Some(answer.duration.as_millis() as u64),
            edits: Some(edits.collect()),
        };
        self.reporter.emit(Event::Agent("agent:complete", json!([result]))).await;
        result
    }

    /// Undoes the file tools' edits that git does not see among `changes`, such as one in
    /// `node_modules`. Returns those that were outside the place's root.
    pub fn undo_edits_beyond(&self, changes: &[Change]) -> Result<Vec<PathBuf>> {
        let root = &self.toolbox.place.root;
        let is_unseen = |path: &Path| !changes.iter().any(|it| root.join(&it.path) == path);
        let mut undone = lock(&self.toolbox.journal).restore(is_unseen)?;
        undone.retain(|path| !path.starts_with(root));
        Ok(undone)
    }

    pub async fn close(self) {
        self.toolbox.servers.close().await;
        if let Some(mut relay) = self.stderr_relay {
            let _ = timeout(Duration::from_secs(1), &mut relay).await;
            relay.abort();
        }
    }

    pub(super) fn check_budget(&self) -> std::result::Result<(), Halt> {
        self.agent
            .lack_of_budget(self.spent + self.meter.cost())
            .map_or(Ok(()), |why| Err(Halt::Budget(why)))
    }

    /// Starts the MCP servers, which settles the tools, and emits the `init` message.
    async fn begin(&mut self) {
        let ai = self.agent.ai.clone();
        let (stderr, mut written) = mpsc::channel::<String>(64);
        let (reporter, has_listener) = (self.reporter.clone(), ai.has_stderr);
        self.stderr_relay = Some(tokio::spawn(async move {
            while let Some(text) = written.recv().await {
                if has_listener {
                    reporter.child_stderr(&text).await;
                }
            }
        }));
        let Toolbox { launcher, place, .. } = &self.toolbox;
        let launch = Launch {
            launcher,
            cwd: &place.cwd,
            env: &place.env,
            network: &ai.network,
            timeout: ai.timeout,
            stderr,
        };
        self.toolbox.servers = Servers::start(&ai.mcp_servers, launch).await;
        self.prompt.tools = self.toolbox.definitions();

        let statuses = &self.toolbox.servers.statuses;
        let servers = statuses.iter().map(|(name, problem)| {
            json!({ "name": name, "status": if problem.is_some() { "failed" } else { "connected" } })
        });
        let init = json!({
            "subtype": "init",
            "cwd": self.toolbox.place.cwd.to_string_lossy(),
            "tools": self.prompt.tools.iter().map(|it| &it["name"]).collect::<Vec<_>>(),
            "mcp_servers": servers.collect::<Vec<_>>(),
            "model": self.model,
            "permissionMode": ai.mode,
            "apiKeySource": if ai.sign_in.has_key() { "ANTHROPIC_API_KEY" } else { "none" },
        });
        self.transcript.emit("system", init).await;
        for (name, problem) in statuses {
            let Some(problem) = problem else { continue };
            let message = format!(
                "The MCP server '{name}' did not start, and its tools are left out: {problem}. Check `mcpServers.{name}`."
            );
            self.reporter.say(VerbosityLevel::Quiet, &message).await;
            self.reporter.emit(Event::AgentError(&Error::new(Code::Mcp, message))).await;
        }
    }

    /// Returns the model's last words.
    async fn take_turns(&mut self, brief: Brief) -> std::result::Result<String, Halt> {
        if self.prompt.messages.is_empty() {
            self.begin().await;
        }
        if let Some((_, evidence)) = &brief.failure {
            self.toolbox.page = evidence.page.clone();
        }
        let (place, gate) = (self.toolbox.place.clone(), self.toolbox.gate.clone());
        let (redactor, pictures) = (self.reporter.redactor.clone(), self.agent.ai.send_screenshots);
        let content = blocking(move || brief.content(&place, &gate, &redactor, pictures)).await;
        self.prompt.push("user", content.map_err(|error| Halt::Unfinished(error.message))?);

        loop {
            let most = self.agent.ai.max_turns;
            if self.turns >= most {
                return Err(Halt::Turns(format!(
                    "The agent did not finish within {}. Raise `maxTurns`.",
                    count(most as usize, "turn")
                )));
            }
            let reply = self.exchange().await?;
            self.turns += 1;
            self.meter.turns += 1;
            self.meter.stop_reason = reply.field("stop_reason").clone();
            let stop_reason = reply.field("stop_reason").as_str().unwrap_or("");
            match stop_reason {
                // Its tool input may be anything, so none of it is kept or run.
                "schema_enforcement_failed" => continue,
                "refusal" => {
                    let why = reply.field("stop_details")["explanation"].as_str().unwrap_or("");
                    return Err(Halt::Unfinished(
                        format!("The model refused to go on. {why}").trim_end().to_owned(),
                    ));
                }
                "model_context_window_exceeded" => {
                    return Err(Halt::Unfinished(
                        "The conversation grew too long for the model.".to_owned(),
                    ));
                }
                _ => {}
            }
            let content = reply.content();
            self.prompt.push("assistant", content.iter().map(|(block, _)| block.clone()).collect());
            for (block, _) in &content {
                self.announce(&reply, block).await;
            }
            let mut results = Vec::new();
            for (block, is_whole) in content.iter().filter(|(block, _)| block["type"] == "tool_use")
            {
                results.push(self.use_tool(block, *is_whole).await?);
            }
            if results.is_empty() && stop_reason == "max_tokens" {
                results.push(text_block(
                    "Your reply was cut off at the token limit. Go on, more briefly.",
                ));
            } else if results.is_empty() && stop_reason != "pause_turn" {
                let texts: Vec<_> =
                    content.iter().filter_map(|(block, _)| block["text"].as_str()).collect();
                return Ok(texts.join("\n"));
            }
            self.prompt.push("user", results);
        }
    }

    async fn announce(&self, reply: &Reply, block: &Value) {
        self.transcript.emit("assistant", json!({ "message": reply.message_with(block) })).await;
        let (event, arguments) = match block["type"].as_str().unwrap_or("") {
            "text" => ("agent:text", json!([block["text"]])),
            "thinking" if block["thinking"] != "" => ("agent:thinking", json!([block["thinking"]])),
            "tool_use" => ("agent:tool_use", json!([block["name"], block["input"]])),
            _ => return,
        };
        self.reporter.say(VerbosityLevel::Verbose, format!("{event} {arguments}")).await;
        self.reporter.emit(Event::Agent(event, arguments)).await;
    }

    /// Returns the `tool_result` block.
    async fn use_tool(&mut self, call: &Value, is_whole: bool) -> std::result::Result<Value, Halt> {
        let [id, name] = ["id", "name"].map(|field| call[field].as_str().unwrap_or(""));
        let refusal =
            |text: &str| Outcome::Done { content: vec![text_block(text)], is_error: true };
        let outcome = if !is_whole {
            refusal(
                "This call was cut off or is not valid JSON, so it was not run. Make a smaller one.",
            )
        } else if !self.prompt.tools.iter().any(|tool| tool["name"] == name) {
            refusal("There is no such tool.")
        } else {
            self.toolbox.run(id, name, &call["input"]).await
        };
        let (content, is_error, interruption) = match outcome {
            Outcome::Done { content, is_error } => (content, is_error, None),
            Outcome::Denied { message, interrupt } => {
                let message = self.reporter.redactor.text(&message);
                self.reporter
                    .say(VerbosityLevel::Normal, format!("agent: {name} was denied. {message}"))
                    .await;
                self.meter.denials.push(
                    json!({ "tool_name": name, "tool_use_id": id, "tool_input": call["input"] }),
                );
                (vec![text_block(&*message)], true, interrupt.then_some(message))
            }
        };
        let said = content.iter().find_map(|block| block["text"].as_str()).unwrap_or("(a picture)");
        self.reporter
            .say(VerbosityLevel::Verbose, format!("agent:tool_result {}", head(said, 500)))
            .await;
        let result = tool_result(id, content, is_error);
        self.transcript
            .emit("user", json!({ "message": { "role": "user", "content": [result] } }))
            .await;
        match interruption {
            Some(message) => {
                Err(Halt::Interrupted(format!("`canUseTool` interrupted the agent: {message}")))
            }
            None => Ok(result),
        }
    }
}
