//! Asks the agent for an edit, and puts what it has changed to the gate.

use std::sync::Arc;

use super::{
    agents_page,
    attempt::{Attempt, Ends, Setback, Turn},
    explore, step_turn,
};
use crate::{
    agent::{Agent, Brief, Conversation, Halt},
    change, delivery,
    error::{Code, Result},
    repair::{
        Author, Candidate, Rejection,
        step::Differences,
        wait::{self, Race},
    },
    report,
    threads::blocking,
    triage::Finding,
    types::Verdict,
};

impl Attempt<'_, '_> {
    /// `setback` says what went wrong last, if anything has in this attempt.
    pub(super) async fn agent_turn(&mut self, agent: &Arc<Agent>, setback: &str) -> Result<Turn> {
        // A model words the same fix differently each time, so it is not asked again at all.
        let refused = self.state.on_github.refused_for(&self.state.current.cause);
        let refused = refused.map(|closed| delivery::turned_down(&closed.html_url));
        if let Some(obstacle) = refused.or_else(|| self.validator.obstacle_for(agent)) {
            let reason = format!("{setback} {obstacle}").trim().to_owned();
            return Ok(Turn::Failed(Setback::new(reason, Ends::Case)));
        }
        let (live_page, live_calls) = tokio::sync::mpsc::unbounded_channel();
        let mut brief = self.brief(setback);
        let failure = &self.state.current.failure;
        // With no delays, the test of a race does not get stuck.
        brief.live_page =
            (self.state.race.is_none() && explore::is_safe(failure)).then_some(live_page);
        if brief.failure.is_some() {
            let case = step_turn::case_of(self.validator, self.state, failure);
            match self.state.race.clone() {
                Some(race) => {
                    let describe = move || {
                        wait::early_steps_in_words(&Race {
                            case: case(),
                            passing: race.passing.clone(),
                        })
                    };
                    brief.race = Some(blocking(describe).await?);
                }
                None => brief.differences = blocking(move || Differences::of(&case())).await?,
            }
        }
        let (context, workspace) = (self.validator.context, self.validator.workspace);
        // The agent's commands and edits must not meet a server, or its files.
        workspace.server.forbid().await;
        workspace.prepare_server(&self.state.current.changes, false).await?;
        let conversation = match &mut self.conversation {
            Some(open) => open,
            none => none.insert(Conversation::open(
                agent,
                self.validator.place(),
                &context.launcher,
                &context.reporter,
                self.validator.spent(),
            )?),
        };
        context.reporter.listener.stage("the agent is at work");
        let (mut answer, served) = tokio::join!(
            conversation.ask(brief),
            agents_page::serve(self.validator, self.state, live_calls)
        );
        // With its report, an edit is finished. Only the model's closing words were cut off.
        answer.halt.take_if(|it| {
            matches!(it, Halt::Budget(_) | Halt::Turns(_)) && answer.analysis.is_some()
        });
        self.agent_knows_failure = true;
        self.data.analysis = answer.analysis.clone();
        self.validator.pay(answer.cost)?;
        match served {
            // The agent has been told that there is no live page, and its edit is paid for.
            Err(error) if error.code != Code::Stopped => {
                self.validator.log.notes.push(report::no_live_page(&error.message));
            }
            served => served?,
        }

        let changes = workspace.changes().await;
        let outside = conversation.undo_edits_beyond(changes.as_deref().unwrap_or_default())?;
        let edit = changes
            .as_ref()
            .map(|it| change::between(&self.state.current.changes, it))
            .unwrap_or_default();
        let result = conversation.conclude(&answer, &edit, Some(&self.validator.script)).await;
        let candidate = Candidate::new(Author::Agent(answer.explanation()), changes?);

        if self.validator.is_set_up_displaced() {
            workspace.reset_to(&self.state.current.changes).await?;
            self.validator.restore_set_up().await?;
        }

        if let Some(path) = outside.into_iter().next()
            && answer.halt.is_none()
        {
            self.announce(&candidate).await;
            return Ok(self.reject(candidate, &Rejection::OutsideRepository(path)));
        }
        let Some(reason) = result.error else { return self.propose_agents_edit(candidate).await };
        let ends = match &answer.halt {
            Some(halt @ (Halt::Stopped | Halt::Unavailable(_))) => return Err(halt.error()),
            Some(Halt::Budget(_) | Halt::Interrupted(_)) => Ends::Case,
            None if answer.app_at_fault => {
                let finding = Finding::new(Verdict::AppDefect, reason);
                return Ok(Turn::Failed(Setback {
                    finding,
                    ..Setback::new(String::new(), Ends::Case)
                }));
            }
            _ => Ends::Attempt,
        };
        self.note_try(answer.explanation(), change::unified(&edit), &reason);
        Ok(Turn::Failed(Setback::new(reason, ends)))
    }

    async fn propose_agents_edit(&mut self, candidate: Candidate) -> Result<Turn> {
        if self.state.return_to(&candidate.changes) {
            (self.agent_knows_failure, self.got_further) = (false, false);
            let reason = format!("The agent undid an earlier edit. {}", self.current_failure());
            return Ok(Turn::Failed(Setback::new(reason, Ends::Edit)));
        }
        // This undoes what Bash wrote to ignored files, so that the runs prove only the fix.
        self.validator.workspace.reset_to(&candidate.changes).await?;
        self.propose(candidate).await
    }

    fn brief(&self, setback: &str) -> Brief {
        let mut brief = Brief {
            task: "Your edit did not hold, and has been undone. Try another, or decline.",
            setback: setback.to_owned(),
            script: Some(self.validator.script.clone()),
            loaded: self.validator.loaded.clone(),
            ..Brief::default()
        };
        if !self.agent_knows_failure {
            brief.task = "Your edit is kept, and the script now fails as shown below. Repair that, or decline.";
            brief.kept = change::unified(&self.state.current.changes);
            brief.failure = Some((self.validator.case.clone(), self.state.current.failure.clone()));
            brief.candidates = self.state.other_elements.clone();
        }
        if self.conversation.is_none() {
            brief.app_change =
                self.state.blame().map(|it| format!("{}\n{}", it.sentence(), it.patch));
            brief.permitted = match self.state.race {
                Some(_) => report::permitted_waits(),
                None => report::permitted_edits(self.state.reference.is_ok()),
            };
            (brief.task, brief.tried) = (Brief::REPAIR, self.state.tried.clone());
        }
        brief
    }
}
