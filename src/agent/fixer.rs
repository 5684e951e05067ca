//! `AgentFixer`: one conversation that edits a folder in place, with no git and no validation.

use std::{path::Path, sync::Arc};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Agent, Brief, Conversation, Place, Tried, permissions::Target};
use crate::{
    config::{FixerConfig, Host, Obstacle},
    error::{Code, Error, Result},
    event::{Event, Reporter},
    evidence::{self, Evidence, GivenArtifacts},
    files,
    process::Launcher,
    script::Sources,
    threads::{blocking, lock},
    types::{AgentFixResult, FailureCase, VerbosityLevel},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FixArguments {
    #[serde(default)]
    failure_case: Value,
    work_dir: String,
    #[serde(default)]
    previous_attempts: Vec<Tried>,
    #[serde(default)]
    artifacts: GivenArtifacts,
}

pub struct AgentFixer(Arc<Agent>);

impl AgentFixer {
    pub fn new(config: FixerConfig) -> Self {
        Self(Arc::new(Agent::new(Arc::new(config.ai), config.credentials)))
    }

    /// Fails only for wrong arguments or a broken settings file. Any other outcome is a result.
    pub async fn fix(
        &self,
        mut arguments: FixArguments,
        host: Host,
        launcher: &Launcher,
        reporter: &Reporter,
    ) -> Result<AgentFixResult> {
        let case = FailureCase::read(&mut arguments.failure_case)?;
        let root =
            dunce::canonicalize(host.cwd.join(&arguments.work_dir)).ok().filter(|it| it.is_dir());
        let root = root.ok_or_else(|| {
            let message = format!(
                "`workDir` is {:?}, which is not a folder. Point it at the project.",
                arguments.work_dir
            );
            Error::new(Code::InvalidArgument, message)
        })?;
        if let Some(obstacle) = self.0.ai.sign_in.obstacle {
            return Ok(without_request(obstacle, reporter).await);
        }
        // Loading the system's certificates takes as long as reading the evidence, so they overlap.
        let agent = self.0.clone();
        tokio::task::spawn_blocking(move || agent.client().is_ok());
        let script = script_inside(&root, &case.script.path);
        let (work_dir, saved, entry) = (root.clone(), case.clone(), script.clone());
        let redactor = reporter.redactor.clone();
        redactor.learn_environment(&host.env);
        let evidence = blocking(move || {
            let saved = arguments.artifacts.in_place_of(&saved);
            evidence::learn_case_secrets(&saved, &work_dir, &redactor);
            redactor.learn(entry.iter().flat_map(|it| Sources::load(&work_dir, it).secrets()));
            Evidence::of_case(&saved, &work_dir)
        })
        .await?;

        let place =
            Place { cwd: root.clone(), home: root.clone(), root: root.clone(), env: host.env };
        let mut conversation = Conversation::open(&self.0, place, launcher, reporter, 0.0)?;
        let brief = Brief {
            task: Brief::REPAIR,
            tried: arguments.previous_attempts,
            failure: Some((case, Arc::new(evidence))),
            script: script.clone(),
            ..Brief::default()
        };
        let answer = conversation.ask(brief).await;
        let journal = conversation.toolbox.journal.clone();
        let restores = self.0.ai.checkpointing && (answer.halt.is_some() || answer.app_at_fault);
        let changes = blocking(move || {
            let journal = lock(&journal);
            journal.restore(|_| restores).map(|_| journal.changes(&root))
        });
        let changes = changes.await.flatten();
        let result = match &changes {
            Ok(changes) => Ok(conversation.conclude(&answer, changes, script.as_deref()).await),
            Err(error) => Err(error.clone()),
        };
        conversation.close().await;
        let result = result?;
        let outcome = result
            .error
            .clone()
            .unwrap_or_else(|| format!("The agent made an edit. {}", answer.explanation()));
        reporter.say(VerbosityLevel::Quiet, outcome).await;
        Ok(result)
    }
}

async fn without_request(obstacle: Obstacle, reporter: &Reporter) -> AgentFixResult {
    let error = Error::new(Code::Agent, format!("{}. {}", obstacle.cause(), obstacle.remedy()));
    let result = AgentFixResult { error: Some(error.message.clone()), ..AgentFixResult::default() };
    reporter.emit(Event::Agent("agent:start", json!([]))).await;
    reporter.emit(Event::AgentError(&error)).await;
    reporter.emit(Event::Agent("agent:complete", json!([result]))).await;
    reporter.say(VerbosityLevel::Quiet, error.message).await;
    result
}

/// A path from a case is not read unless it really leads to a file inside `root`.
fn script_inside(root: &Path, given: &str) -> Option<String> {
    let target = Target::new(root, &given.replace('\\', "/")).ok()?;
    files::relative_to(root, &target.real)
}
