//! Gets one whole reply from the model, through retries and, where needed, another model.

use std::time::Instant;

use serde_json::json;
use tokio::time::sleep;

use super::{Conversation, Halt};
use crate::{
    anthropic::{Client, Failure, Model, Reply, is_retired, request},
    config::DEFAULT_MODEL,
    text::regex,
    threads::lock,
    types::VerbosityLevel,
};

const MAX_RETRIES: u32 = 10;
const OVERLOADS_BEFORE_FALLBACK: u32 = 3;

impl Conversation {
    pub(super) async fn exchange(&mut self) -> Result<Reply, Halt> {
        let agent = self.agent.clone();
        let client = agent.client().as_ref();
        let client = client
            .map_err(|why| Halt::Unavailable(format!("No client for the Anthropic API: {why}.")))?;
        let (mut retries, mut overloads) = (0, 0);
        loop {
            let is_missing = lock(&agent.missing_models).contains(&self.model);
            if let Some(next) = self.stand_in(&self.model).filter(|_| is_missing) {
                self.model = next;
            }
            self.check_budget()?;
            let started = Instant::now();
            let streamed = self.stream(client).await;
            self.meter.time_in_api += started.elapsed();
            let reply = self.settle_reply();
            let Err(failure) = streamed else {
                self.last_failure = None;
                return Ok(reply);
            };

            overloads += u32::from(failure.status == 529);
            let lacks_model = failure.is_missing_model(&self.model);
            if let Some(next) = self.stand_in(&self.model).filter(|_| lacks_model) {
                let fate = if is_retired(&self.model) { "is retired" } else { "was not found" };
                let is_first = self.model == agent.ai.models.first;
                let source = if is_first { agent.ai.models.source } else { "`fallbackModel`" };
                let warning = format!(
                    "The model {} {fate}, so {next} is used. Set {source} to a current one.",
                    self.model
                );
                agent.warn_once(&self.reporter, warning).await;
                lock(&agent.missing_models).insert(self.model.clone());
            } else if let Some(fallback) =
                self.next_fallback().filter(|_| overloads >= OVERLOADS_BEFORE_FALLBACK)
            {
                self.reporter
                    .say(
                        VerbosityLevel::Normal,
                        format!("agent: {} is overloaded, so {fallback} goes on", self.model),
                    )
                    .await;
                (self.model, overloads) = (fallback, 0);
            } else if failure.status == 400
                && is_about_thinking(&failure)
                && self.prompt.forget_thinking()
            {
                continue;
            } else if let Some(name) = self.drop_refused_tool(&failure) {
                let warning = format!(
                    "The tool {name} is left out, since the API refuses it: {}",
                    failure.message
                );
                agent.warn_once(&self.reporter, warning).await;
            } else if failure.is_about_pictures(&self.model) && self.prompt.forget_pictures() {
                let warning = format!(
                    "A request with a picture was refused ({}), so the agent goes on without pictures. \
                     If {} takes none, set `sendScreenshots: false`.",
                    failure.status, self.model
                );
                agent.warn_once(&self.reporter, warning).await;
            } else if let pause = failure.pause_before(retries)
                && failure.may_pass
                && retries < MAX_RETRIES
                && pause < self.deadline.saturating_duration_since(Instant::now())
            {
                let problem = failure.explain(&agent.ai, &self.model);
                self.reporter
                    .say(
                        VerbosityLevel::Normal,
                        format!("agent: trying again in {pause:.1?}. {problem}"),
                    )
                    .await;
                self.last_failure = Some(problem);
                retries += 1;
                sleep(pause).await;
            } else if failure.status == 413 || failure.message.contains("prompt is too long") {
                return Err(Halt::Unfinished(
                    "The conversation grew too long for the model.".to_owned(),
                ));
            } else {
                return Err(Halt::Unavailable(failure.explain(&agent.ai, &self.model)));
            }
        }
    }

    /// The model to use when `missing` is not found: a fallback, and for a retired one the default.
    fn stand_in(&self, missing: &str) -> Option<String> {
        let ai = &self.agent.ai;
        let default =
            (is_retired(missing) || is_retired(&ai.models.first)).then_some(DEFAULT_MODEL);
        let gone = lock(&self.agent.missing_models);
        let mut candidates = ai.models.fallbacks.iter().map(String::as_str).chain(default);
        candidates.find(|it| *it != missing && !gone.contains(*it)).map(str::to_owned)
    }

    /// The model to use when the present one is overloaded. The list is gone through once.
    fn next_fallback(&self) -> Option<String> {
        let fallbacks = &self.agent.ai.models.fallbacks;
        let next = fallbacks.iter().position(|it| *it == self.model).map_or(0, |it| it + 1);
        let gone = lock(&self.agent.missing_models);
        fallbacks[next..].iter().find(|it| !gone.contains(*it)).cloned()
    }

    /// One MCP tool with a schema that the API does not take would fail every request.
    fn drop_refused_tool(&mut self, failure: &Failure) -> Option<String> {
        let found = regex!(r"tools\.([0-9]+)")
            .captures(&failure.message)
            .filter(|_| failure.status == 400)?;
        let index: usize = found[1].parse().ok()?;
        let name = self.prompt.tools.get(index)?["name"]
            .as_str()
            .filter(|it| it.starts_with("mcp__"))?
            .to_owned();
        self.prompt.tools.remove(index);
        Some(name)
    }

    async fn stream(&mut self, client: &Client) -> Result<(), Failure> {
        let ai = &self.agent.ai;
        let (body, mut warnings) = request(&self.model, ai, &self.prompt);
        let mut events = client.send(ai, &body).await?;
        // Only now, so that there is no warning about a model that turns out to be gone.
        if !Model::named(&self.model).is_known() {
            warnings.push(format!("The prices of {} are not known, so its cost is reckoned at those of the dearest current model.", self.model));
        }
        for warning in warnings {
            self.agent.warn_once(&self.reporter, warning).await;
        }
        while !self.reply.is_complete {
            let event = events.next().await?;
            self.reply.take(&event);
            if ai.partial_messages {
                self.transcript.emit("stream_event", json!({ "event": event })).await;
            }
        }
        Ok(())
    }

    /// Takes the reply in progress and pays for it. One that broke off is billed too.
    pub(super) fn settle_reply(&mut self) -> Reply {
        let reply = std::mem::take(&mut self.reply);
        self.meter.charge(&self.model, reply.billed());
        reply
    }
}

fn is_about_thinking(failure: &Failure) -> bool {
    ["thinking", "signature"].iter().any(|word| failure.message.contains(word))
}
