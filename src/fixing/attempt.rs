//! Attempts at a repair. The healer works inside the first, from one broken locator to the next, and
//! the agent takes what is left. An attempt emits `start`, `analyzing`, then `fixing` and
//! `validating` for each edit, and then exactly one outcome.

use std::{sync::Arc, time::Instant};

use super::{
    bench::Bench,
    mending::{Edit, Ends, Mending, Shortfall, Trial},
    precedent,
};
use crate::{
    agent::{Agent, Brief, Conversation, Halt, Tried},
    change::{self, Change},
    error::Result,
    event::Event,
    evidence::Evidence,
    threads::lock,
    triage::Finding,
    types::{
        CauseType, FailureAnalysis, FixAttempt, FixAttemptStatus as Status, Timestamp, Verdict,
        generate_id,
    },
};

struct Attempt<'a, 'b> {
    bench: &'a mut Bench<'b>,
    mending: &'a mut Mending,
    data: FixAttempt,
    conversation: Option<Conversation>,
    /// Whether the conversation has been shown the current failure.
    knows_failure: bool,
    got_further: bool,
}

/// Returns the attempt that succeeded. `mending` then holds the repair.
pub async fn repair(
    bench: &mut Bench<'_>,
    mending: &mut Mending,
) -> Result<std::result::Result<FixAttempt, Finding>> {
    let call = bench.call;
    loop {
        let last_end = *lock(&call.shared.last_attempt_end);
        if let Some(last_end) = last_end {
            call.unless_stopped(tokio::time::sleep_until(
                (last_end + call.config().cooldown).into(),
            ))
            .await?;
        }
        let ended = Attempt::make(bench, mending).await;
        *lock(&call.shared.last_attempt_end) = Some(Instant::now());
        let Shortfall { finding, ends, .. } = match ended? {
            Ok(attempt) => return Ok(Ok(attempt)),
            Err(shortfall) => shortfall,
        };
        let Some(agent) = &call.shared.agent else {
            let is_declined = finding.verdict == Verdict::NoSafeFix;
            let why =
                if call.config().no_agent { "`--no-agent` is set" } else { "There is no API key" };
            bench
                .record
                .notes
                .extend(is_declined.then(|| format!("{why}, so the healer worked alone.")));
            return Ok(Err(finding));
        };
        if ends == Ends::Case || bench.record.summary.attempts >= call.config().max_attempts {
            return Ok(Err(finding));
        }
        if let Some(lack) = bench.lack_for(agent) {
            bench.record.notes.push(lack);
            return Ok(Err(finding));
        }
    }
}

impl<'a, 'b> Attempt<'a, 'b> {
    async fn make(
        bench: &'a mut Bench<'b>,
        mending: &'a mut Mending,
    ) -> Result<std::result::Result<FixAttempt, Shortfall>> {
        bench.record.summary.attempts += 1;
        let data = FixAttempt {
            id: generate_id("fa"),
            failure_case_id: bench.case.id.clone(),
            attempt_number: bench.record.summary.attempts,
            status: Status::Pending,
            started_at: Timestamp::now(),
            completed_at: None,
            analysis: None,
            proposed_fix: None,
            validation_result: None,
            error: None,
        };
        let mut attempt = Self {
            bench,
            mending,
            data,
            conversation: None,
            knows_failure: false,
            got_further: false,
        };
        attempt.enter(Status::Pending).await;
        attempt.enter(Status::Analyzing).await;
        let mut ended = attempt.work().await;
        if let Some(conversation) = attempt.conversation.take() {
            conversation.close().await;
        }
        let (status, error) = match &mut ended {
            Ok(None) => (Status::Success, None),
            Ok(Some(Shortfall { status, finding, .. })) => {
                if attempt.got_further
                    && *status == Status::Failed
                    && finding.verdict == Verdict::NoSafeFix
                {
                    *status = Status::NewError;
                    finding
                        .reason
                        .insert_str(0, "The script got further, but a later step fails. ");
                }
                (*status, Some(finding.reason.clone()))
            }
            Err(error) => (Status::Failed, Some(error.message.clone())),
        };
        (attempt.data.completed_at, attempt.data.error) = (Some(Timestamp::now()), error);
        attempt.enter(status).await;
        Ok(ended?.map_or(Ok(attempt.data), Err))
    }

    async fn enter(&mut self, status: Status) {
        self.data.status = status;
        self.bench.call.reporter.emit(Event::Attempt(&self.data)).await;
    }

    /// `None` when the script is repaired.
    async fn work(&mut self) -> Result<Option<Shortfall>> {
        let call = self.bench.call;
        let is_first = self.data.attempt_number == 1;
        let mut healers_turn = is_first;
        // The first question, and then one for each retry.
        let mut questions = call.config().max_retries.saturating_add(1);
        let mut setback = Shortfall::new(String::new(), Ends::Edit);
        loop {
            let trial = match call.shared.agent.as_ref().filter(|_| questions > 0) {
                _ if healers_turn => self.by_healer().await?,
                Some(agent) => {
                    questions -= 1;
                    self.by_agent(agent, &setback.finding.reason).await?
                }
                None => return Ok(Some(setback)),
            };
            healers_turn = is_first && matches!(trial, Trial::Further);
            setback = match trial {
                Trial::Passed => return Ok(None),
                Trial::Further => {
                    self.bench.say("that step passes now").await;
                    if !precedent::consult(self.bench, self.mending).await?.is_empty() {
                        self.data.validation_result = self.mending.validation.take();
                        return Ok(None);
                    }
                    (self.got_further, self.knows_failure) = (true, false);
                    Shortfall::new(now_fails(&self.mending.evidence), Ends::Edit)
                }
                Trial::Short(shortfall) => {
                    self.bench.workspace.reset_to(&self.mending.checkpoint).await?;
                    if shortfall.ends > Ends::Edit {
                        return Ok(Some(shortfall));
                    }
                    shortfall
                }
            };
        }
    }

    async fn by_healer(&mut self) -> Result<Trial> {
        let healing = match self.mending.ask_healer(self.bench).await? {
            Ok(healing) => healing,
            Err(why) => {
                return Ok(Trial::Short(Shortfall::new(
                    explain_decline(&self.mending.evidence, &why),
                    Ends::Edit,
                )));
            }
        };
        if let Some(lack) = self.bench.lack_of_runs() {
            return Ok(Trial::Short(Shortfall::new(lack, Ends::Case)));
        }
        let approach = format!("Use {} in place of {}", healing.new_locator, healing.old_locator);
        self.bench.say(&format!("{approach} at {}:{}", healing.path, healing.line)).await;
        self.data.analysis = Some(FailureAnalysis {
            cause_type: CauseType::SelectorChanged,
            explanation: healing.explanation.clone(),
            suggested_approach: approach + ".",
            confidence: healing.confidence,
        });
        healing
            .files
            .iter()
            .try_for_each(|(path, text)| self.bench.workspace.write(path, Some(text.as_bytes())))?;
        let paths = self
            .mending
            .checkpoint
            .iter()
            .map(|it| &it.path)
            .chain(healing.files.iter().map(|it| &it.0));
        let changes = self.bench.workspace.changes_in(paths.cloned().collect()).await?;
        self.try_out(healing.explanation.clone(), Edit::Healer(Box::new(healing)), changes, None)
            .await
    }

    /// `setback` says what went wrong last, if anything has in this attempt.
    async fn by_agent(&mut self, agent: &Arc<Agent>, setback: &str) -> Result<Trial> {
        // A model words the same fix differently each time, so it is not asked again at all.
        let refused = self
            .mending
            .on_github
            .refused_for(&self.mending.cause)
            .map(crate::delivery::turned_down);
        if let Some(lack) = refused.or_else(|| self.bench.lack_for(agent)) {
            return Ok(Trial::Short(Shortfall::new(
                format!("{setback} {lack}").trim().to_owned(),
                Ends::Case,
            )));
        }
        self.mending.recall(self.bench).await?;
        let brief = self.brief(setback);
        let call = self.bench.call;
        let conversation = match &mut self.conversation {
            Some(open) => open,
            none => none.insert(Conversation::open(
                agent,
                self.bench.place(),
                &call.launcher,
                &call.reporter,
                self.bench.spent(),
            )?),
        };
        call.reporter.listener.stage("the agent is at work");
        let mut answer = conversation.ask(brief).await;
        // With its report, an edit is finished. Only the model's closing words were cut off.
        answer.halt.take_if(|it| {
            matches!(it, Halt::Budget(_) | Halt::Turns(_)) && answer.analysis.is_some()
        });
        self.knows_failure = true;
        self.data.analysis = answer.analysis.clone();
        self.bench.pay(answer.cost)?;
        let changes = self.bench.workspace.changes().await;
        let outside = conversation.undo_edits_beyond(changes.as_deref().unwrap_or_default())?;
        let made = changes
            .as_ref()
            .map(|it| change::between(&self.mending.checkpoint, it))
            .unwrap_or_default();
        let result = conversation.conclude(&answer, &made, Some(&self.bench.script)).await;
        let changes = changes?;

        let objection = outside.first().map(|path| {
            format!(
                "The edit to {} is outside the repository, so it cannot be part of a fix.",
                path.display()
            )
        });
        let Some(reason) = result.error.filter(|_| objection.is_none() || answer.halt.is_some())
        else {
            if self.mending.return_to(&changes) {
                (self.knows_failure, self.got_further) = (false, false);
                let reason = format!(
                    "The agent undid an earlier edit. {}",
                    now_fails(&self.mending.evidence)
                );
                return Ok(Trial::Short(Shortfall::new(reason, Ends::Edit)));
            }
            // What Bash wrote to ignored files is undone with this, so that the runs prove only the fix.
            self.bench.workspace.reset_to(&changes).await?;
            return self
                .try_out(
                    answer.explanation(),
                    Edit::Agent(answer.explanation()),
                    changes,
                    objection,
                )
                .await;
        };
        let ends = match &answer.halt {
            Some(halt @ (Halt::Stopped | Halt::Unavailable(_))) => return Err(halt.error()),
            Some(Halt::Budget(_) | Halt::Interrupted(_)) => Ends::Case,
            None if answer.app_at_fault => {
                let finding = Finding { verdict: Verdict::AppDefect, reason };
                return Ok(Trial::Short(Shortfall {
                    status: Status::Failed,
                    finding,
                    ends: Ends::Case,
                }));
            }
            _ => Ends::Attempt,
        };
        self.mending.tried.push(Tried {
            analysis: answer.explanation(),
            fix: change::unified(&made),
            result: reason.clone(),
        });
        Ok(Trial::Short(Shortfall::new(reason, ends)))
    }

    fn brief(&self, setback: &str) -> Brief {
        let is_new = self.conversation.is_none();
        let kept = change::unified(&self.mending.checkpoint);
        let task = match (is_new, self.knows_failure) {
            (true, _) => Brief::REPAIR,
            (_, true) => "Your edit did not hold, and has been undone. Try another, or decline.",
            (_, false) => {
                "Your edit is kept, and the script now fails as shown below. Repair that, or decline."
            }
        };
        Brief {
            task,
            setback: setback.to_owned(),
            kept: if self.knows_failure { String::new() } else { kept },
            tried: if is_new { self.mending.tried.clone() } else { Vec::new() },
            failure: (!self.knows_failure)
                .then(|| (self.bench.case.clone(), self.mending.evidence.clone())),
            script: Some(self.bench.script.clone()),
            candidates: if self.knows_failure {
                Vec::new()
            } else {
                self.mending.candidates.clone()
            },
        }
    }

    /// Guards and validates an edit. `changes` are all that differs from the base.
    async fn try_out(
        &mut self,
        explanation: String,
        edit: Edit,
        changes: Vec<Change>,
        objection: Option<String>,
    ) -> Result<Trial> {
        let made = change::between(&self.mending.checkpoint, &changes);
        let main = made.iter().find(|it| it.path == self.bench.script).or(made.first());
        self.data.proposed_fix = main.and_then(|it| change::as_one_fix(it, explanation.clone()));
        self.enter(Status::Fixing).await;
        let objection = match objection {
            None => self.mending.objection_to(self.bench, &edit, &changes).await?,
            Some(given) => Some(Shortfall::new(given, Ends::Edit)),
        };
        let trial = match objection {
            Some(objection) => Trial::Short(objection),
            None => {
                self.enter(Status::Validating).await;
                let (trial, result) = self.mending.prove(self.bench, edit, changes).await?;
                self.data.validation_result = Some(result);
                trial
            }
        };
        if let Trial::Short(shortfall) = &trial {
            let result = shortfall.finding.reason.clone();
            self.mending.tried.push(Tried {
                analysis: explanation,
                fix: change::unified(&made),
                result,
            });
        }
        Ok(trial)
    }
}

fn now_fails(evidence: &Evidence) -> String {
    format!("The script fails ({}).", evidence.failure.headline.trim_end_matches('.'))
}

fn explain_decline(evidence: &Evidence, why: &str) -> String {
    let mut sentences = vec![now_fails(evidence), format!("The healer declined: {why}.")];
    sentences.extend(evidence.gaps.iter().cloned());
    if !evidence.troubles.is_empty() {
        sentences.push(format!("Also seen on the page: {}.", evidence.troubles.join("; ")));
    }
    sentences.join(" ")
}
