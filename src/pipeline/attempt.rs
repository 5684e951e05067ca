//! Attempts at a repair. The healer works inside the first, from one broken locator to the next, and
//! the agent takes what is left. An attempt emits `start` and `analyzing`, then `fixing` and
//! `validating` for each edit, and then exactly one outcome.

use std::time::Instant;

use super::{
    evaluate::{Outcome, evaluate},
    existing_fixes,
    repair_state::{Progress, RepairState},
    suggest,
    validator::Validator,
};
use crate::{
    agent::{Conversation, Tried},
    change,
    details::Rejected,
    error::Result,
    event::Event,
    repair::{Author, Candidate, Rejection},
    report,
    threads::lock,
    triage::Finding,
    types::{FixAttempt, FixAttemptStatus as Status, Timestamp, Verdict, generate_id},
};

pub enum Repaired {
    By(Box<FixAttempt>),
    Not(Finding),
}

pub(super) struct Attempt<'a, 'b> {
    pub validator: &'a mut Validator<'b>,
    pub state: &'a mut RepairState,
    pub data: FixAttempt,
    pub conversation: Option<Conversation>,
    /// Whether the conversation has been shown the current failure.
    pub agent_knows_failure: bool,
    pub got_further: bool,
}

/// How the turn of a repairer ended.
pub(super) enum Turn {
    Accepted(Progress),
    Failed(Setback),
}

pub(super) struct Setback {
    pub status: Status,
    pub finding: Finding,
    pub ends: Ends,
    /// The code for `summary.diagnosis`, if the setback tells what has changed.
    pub diagnosis: Option<&'static str>,
}

/// What is over after a setback.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ends {
    Edit,
    Attempt,
    Case,
}

impl Setback {
    pub fn new(reason: String, ends: Ends) -> Self {
        Self {
            status: Status::Failed,
            finding: Finding::new(Verdict::NoSafeFix, reason),
            ends,
            diagnosis: None,
        }
    }

    fn of(rejection: &Rejection, reason: String) -> Self {
        let mut setback = Self::new(reason, Ends::Edit);
        match rejection {
            Rejection::TurnedDown(_)
            | Rejection::TooFewRuns(_)
            | Rejection::RelatedTestsNotRun(_) => setback.ends = Ends::Case,
            Rejection::EarlierStepFails(_)
            | Rejection::DidNotRun(_)
            | Rejection::BreaksRelatedTest(_) => setback.status = Status::Regression,
            Rejection::Differs(_) | Rejection::WrongResult(_) => {
                setback.diagnosis = Some("behaves_differently")
            }
            Rejection::OtherCause { diagnosis, got_further } => {
                setback.status = if *got_further { Status::NewError } else { Status::Failed };
                setback.finding.verdict = diagnosis.finding.verdict;
                (setback.ends, setback.diagnosis) = (Ends::Case, Some(diagnosis.code));
            }
            _ => {}
        }
        setback
    }
}

/// Makes attempts until one succeeds. `state` then holds the repair.
pub async fn with_healer_and_agent(
    validator: &mut Validator<'_>,
    state: &mut RepairState,
) -> Result<Repaired> {
    let context = validator.context;
    loop {
        let last_end = *lock(&context.shared.last_attempt_end);
        if let Some(last_end) = last_end {
            context
                .unless_stopped(tokio::time::sleep_until(
                    (last_end + context.config().cooldown).into(),
                ))
                .await?;
        }
        let ended = Attempt::make(validator, state).await;
        *lock(&context.shared.last_attempt_end) = Some(Instant::now());
        let (attempt, setback) = ended?;
        let Some(Setback { finding, ends, diagnosis, .. }) = setback else {
            return Ok(Repaired::By(Box::new(attempt)));
        };
        let log = &mut *validator.log;
        log.summary.diagnosis = diagnosis.map(str::to_owned).or(log.summary.diagnosis.take());
        log.may_lack_files = state.first_failure.failure.locator.is_none();
        log.summary.location = state.current.location.clone();
        let Some(agent) = &context.shared.agent else {
            if finding.verdict == Verdict::NoSafeFix {
                log.notes.push(report::healer_worked_alone(context.config()));
            }
            return Ok(Repaired::Not(finding));
        };
        if ends == Ends::Case || log.summary.attempts >= context.config().max_attempts {
            return Ok(Repaired::Not(finding));
        }
        if let Some(obstacle) = validator.obstacle_for(agent) {
            validator.log.notes.push(obstacle);
            return Ok(Repaired::Not(finding));
        }
    }
}

impl<'a, 'b> Attempt<'a, 'b> {
    /// The setback is `None` when the test is repaired.
    async fn make(
        validator: &'a mut Validator<'b>,
        state: &'a mut RepairState,
    ) -> Result<(FixAttempt, Option<Setback>)> {
        validator.log.summary.attempts += 1;
        let data = FixAttempt {
            id: generate_id("fa"),
            failure_case_id: validator.case.id.clone(),
            attempt_number: validator.log.summary.attempts,
            status: Status::Pending,
            started_at: Timestamp::now(),
            completed_at: None,
            analysis: None,
            proposed_fix: None,
            validation_result: None,
            error: None,
        };
        let mut attempt = Self {
            validator,
            state,
            data,
            conversation: None,
            agent_knows_failure: false,
            got_further: false,
        };
        attempt.enter(Status::Pending).await;
        attempt.enter(Status::Analyzing).await;
        let mut ended = attempt.take_turns().await;
        if let Some(conversation) = attempt.conversation.take() {
            conversation.close().await;
        }
        let (status, error) = match &mut ended {
            Ok(None) => (Status::Success, None),
            Ok(Some(Setback { status, finding, .. })) => {
                if attempt.got_further
                    && *status == Status::Failed
                    && finding.verdict == Verdict::NoSafeFix
                {
                    *status = Status::NewError;
                    finding.reason.insert_str(0, "The test got further, but a later step fails. ");
                }
                (*status, Some(finding.reason.clone()))
            }
            Err(error) => (Status::Failed, Some(error.message.clone())),
        };
        (attempt.data.completed_at, attempt.data.error) = (Some(Timestamp::now()), error);
        attempt.enter(status).await;
        Ok((attempt.data, ended?))
    }

    async fn enter(&mut self, status: Status) {
        self.data.status = status;
        self.validator.context.reporter.emit(Event::Attempt(&self.data)).await;
    }

    /// Returns `None` when the test is repaired.
    async fn take_turns(&mut self) -> Result<Option<Setback>> {
        let context = self.validator.context;
        let is_first = self.data.attempt_number == 1;
        let mut is_healers_turn = is_first;
        // The agent is asked once, and then once for each retry.
        let mut questions_left = context.config().max_retries.saturating_add(1);
        let mut setback = Setback::new(String::new(), Ends::Edit);
        loop {
            let turn = match &context.shared.agent {
                _ if is_healers_turn => self.healer_turn().await?,
                Some(agent) if questions_left > 0 => {
                    questions_left -= 1;
                    self.agent_turn(agent, &setback.finding.reason).await?
                }
                _ => return Ok(Some(setback)),
            };
            is_healers_turn = is_first && matches!(turn, Turn::Accepted(Progress::Further));
            setback = match turn {
                Turn::Accepted(Progress::Passed) => return Ok(None),
                Turn::Accepted(Progress::Further) => {
                    let is_partial = self
                        .state
                        .authors()
                        .last()
                        .and_then(Author::step_fix)
                        .is_some_and(|it| it.is_partial);
                    self.validator
                        .say(if is_partial {
                            "that step needs one more edit"
                        } else {
                            "that step passes now"
                        })
                        .await;
                    if !existing_fixes::try_all(self.validator, self.state).await?.is_empty() {
                        self.data.validation_result =
                            self.state.proof().map(|it| it.validation.clone());
                        return Ok(None);
                    }
                    (self.got_further, self.agent_knows_failure) = (true, false);
                    Setback::new(self.current_failure(), Ends::Edit)
                }
                Turn::Failed(later) => {
                    self.validator.workspace.reset_to(&self.state.current.changes).await?;
                    if later.ends > Ends::Edit {
                        return Ok(Some(later));
                    }
                    Setback { diagnosis: later.diagnosis.or(setback.diagnosis), ..later }
                }
            };
        }
    }

    /// Returns a sentence.
    pub fn current_failure(&self) -> String {
        report::failure(self.state.current.location.as_ref(), &self.state.current.failure)
    }

    /// Puts a candidate, which the workspace holds, to the gate.
    pub async fn propose(&mut self, mut candidate: Candidate) -> Result<Turn> {
        self.announce(&candidate).await;
        match evaluate(self.validator, self.state, &mut candidate, Some(&mut self.data)).await? {
            Outcome::Accepted(accepted) => {
                Ok(Turn::Accepted(self.state.keep(self.validator, candidate, *accepted).await?))
            }
            Outcome::Rejected(rejection) => {
                let earlier = self.state.rejected_fix.take_if(|it| it.0 == candidate.changes);
                Ok(self.reject(candidate, &earlier.map_or(rejection, |it| it.1)))
            }
        }
    }

    pub async fn announce(&mut self, candidate: &Candidate) {
        let edit = change::between(&self.state.current.changes, &candidate.changes);
        let main = edit.iter().find(|it| it.path == self.validator.script).or(edit.first());
        self.data.proposed_fix =
            main.and_then(|it| change::as_one_fix(it, report::explanation(&candidate.author)));
        self.enter(Status::Fixing).await;
    }

    pub fn reject(&mut self, candidate: Candidate, rejection: &Rejection) -> Turn {
        let reason = report::rejection(&candidate.author, rejection);
        let fix =
            change::unified(&change::between(&self.state.current.changes, &candidate.changes));
        self.note_try(report::explanation(&candidate.author), fix, &reason);
        self.state.note_rejection(&candidate, rejection);
        if suggest::is_plausible(&candidate.author, rejection) {
            suggest::note(self.state, candidate, reason.clone());
        }
        Turn::Failed(Setback::of(rejection, reason))
    }

    /// Keeps a try that failed, for the report and for the agent's next brief. `diff` may be empty.
    pub fn note_try(&mut self, analysis: String, diff: String, reason: &str) {
        if !diff.is_empty() {
            let rejected = Rejected { candidate: diff.clone(), why: reason.to_owned() };
            // An edit that was worth a run is better than the elements that were not.
            let place = self.state.tried.iter().filter(|it| !it.fix.is_empty()).count();
            self.validator.log.details.rejected.insert(place, rejected);
        }
        self.state.tried.push(Tried { analysis, fix: diff, result: reason.to_owned() });
    }
}
