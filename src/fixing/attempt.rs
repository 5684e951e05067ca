//! An attempt at a repair. The healer moves from one broken locator to the next while each run gets
//! further. The attempt emits `start`, `analyzing`, then `fixing` and `validating` for each edit, and
//! then exactly one outcome.

use std::{sync::Arc, time::Instant};

use super::{
    bench::{Bench, Proof},
    lock,
};
use crate::{
    delivery,
    error::Result,
    event::Event,
    evidence::{Evidence, Progress, Trace},
    healer::{self, Declined, Healing, Uses},
    script::Sources,
    threads::blocking,
    triage::{Finding, triage},
    types::{
        CauseType, FailureAnalysis, FixAttempt, FixAttemptStatus as Status, ProposedFix, Timestamp,
        VerbosityLevel, Verdict, generate_id,
    },
    workspace::Change,
};

pub struct Repair {
    pub attempt: FixAttempt,
    pub healings: Vec<Healing>,
    pub changes: Vec<Change>,
    /// How the untouched script failed.
    pub failure: String,
    /// What a reviewer should know, in sentences.
    pub notes: Vec<String>,
}

/// How an attempt fell short.
struct Shortfall {
    status: Status,
    finding: Finding,
}

struct Attempt<'a, 'b> {
    bench: &'a mut Bench<'b>,
    data: FixAttempt,
    /// The edits after which the script got further, and what they add up to.
    healings: Vec<Healing>,
    checkpoint: Vec<Change>,
    notes: Vec<String>,
}

pub async fn repair(
    bench: &mut Bench<'_>,
    evidence: Evidence,
) -> Result<std::result::Result<Repair, Finding>> {
    let call = bench.call;
    let last_end = *lock(&call.shared.last_attempt_end);
    if let Some(last_end) = last_end {
        call.unless_stopped(tokio::time::sleep_until((last_end + call.config().cooldown).into()))
            .await?;
    }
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
    let failure = evidence.failure.headline.clone();
    let mut attempt = Attempt { bench, data, healings: vec![], checkpoint: vec![], notes: vec![] };
    attempt.enter(Status::Pending).await;
    attempt.enter(Status::Analyzing).await;

    let shortfall = attempt.heal(evidence).await;
    let (status, error) = match &shortfall {
        Ok(None) => (Status::Success, None),
        Ok(Some(shortfall)) => (shortfall.status, Some(shortfall.finding.reason.clone())),
        Err(error) => (Status::Failed, Some(error.message.clone())),
    };
    (attempt.data.completed_at, attempt.data.error) = (Some(Timestamp::now()), error);
    attempt.enter(status).await;
    *lock(&call.shared.last_attempt_end) = Some(Instant::now());

    let Attempt { bench, data, healings, checkpoint, notes } = attempt;
    let Some(Shortfall { finding, .. }) = shortfall? else {
        return Ok(Ok(Repair { attempt: data, healings, changes: checkpoint, failure, notes }));
    };
    if finding.verdict == Verdict::NoSafeFix {
        bench.record.notes.push(match call.config().has_api_key {
            true => "This version has no agent, so the healer worked alone.".to_owned(),
            false => "There is no API key, so the healer worked alone.".to_owned(),
        });
    }
    Ok(Err(finding))
}

impl Attempt<'_, '_> {
    async fn enter(&mut self, status: Status) {
        self.data.status = status;
        self.bench.call.reporter.emit(Event::Attempt(&self.data)).await;
    }

    /// The failure that was being worked on stands. After a checkpoint, that is a new one.
    fn stuck(&self, reason: String) -> Option<Shortfall> {
        let (status, reason) = match self.healings.last() {
            None => (Status::Failed, reason),
            Some(last) => (
                Status::NewError,
                format!(
                    "With {} the script got further, but a later step fails. {reason}",
                    last.new_locator
                ),
            ),
        };
        Some(Shortfall { status, finding: Finding { verdict: Verdict::NoSafeFix, reason } })
    }

    /// `None` when the script is repaired.
    async fn heal(&mut self, evidence: Evidence) -> Result<Option<Shortfall>> {
        let call = self.bench.call;
        let mut evidence = Arc::new(evidence);
        let mut uses = None;
        loop {
            let healing = match self.propose(&evidence, &mut uses).await? {
                Ok(healing) => healing,
                Err(why) => return Ok(self.stuck(explain_decline(&evidence, &why))),
            };
            if let Some(lack) = self.bench.lack_of_runs() {
                return Ok(self.stuck(lack));
            }
            let changes = self.apply(&healing).await?;
            if let Some(objection) = self.bench.guard(&changes).await? {
                return Ok(self.stuck(objection));
            }

            self.enter(Status::Validating).await;
            let (proof, result) = self.bench.validate(&changes, "edited").await?;
            self.data.validation_result = Some(result);
            let edit = format!(
                "The healer tried {} in place of {}",
                healing.new_locator, healing.old_locator
            );
            let (trace, later) = match &proof {
                Proof::Passed(trace) => (trace.as_ref(), None),
                Proof::Failed(later) => (later.trace.as_ref(), Some(later)),
            };
            let progress = later.map(|later| evidence.progress_of(later));
            if let Some(finding) = later.and_then(|later| triage(later)) {
                let status = if progress == Some(Progress::Further) {
                    Status::NewError
                } else {
                    Status::Failed
                };
                return Ok(Some(Shortfall { status, finding }));
            }
            let headline = later.map_or("", |later| later.failure.headline.as_str());
            if progress == Some(Progress::Earlier) {
                let reason = format!("{edit}, and then an earlier step failed: {headline}");
                let finding = Finding { verdict: Verdict::NoSafeFix, reason };
                return Ok(Some(Shortfall { status: Status::Regression, finding }));
            }
            let objection = match trace {
                _ if progress == Some(Progress::Same) => {
                    Some(format!("the same step still fails: {headline}"))
                }
                Some(trace) if evidence.step_passes_in(trace) == Some(false) => Some(
                    "the script passed without getting through that step, which proves nothing."
                        .to_owned(),
                ),
                _ if later.is_some() => None,
                _ => self.doubts(&healing, trace).next().map(|doubt| format!("{doubt}.")),
            };
            if let Some(objection) = objection {
                return Ok(self.stuck(format!("{edit}, but {objection}")));
            }

            self.keep(healing, changes, &evidence);
            match proof {
                Proof::Passed(_) => return Ok(None),
                Proof::Failed(later) => evidence = Arc::from(later),
            }
            call.reporter
                .say(
                    VerbosityLevel::Normal,
                    format!("{}: that step passes now", self.data.failure_case_id),
                )
                .await;
        }
    }

    /// Against the edits so far and `latest`, from a run that passed.
    fn doubts<'c>(
        &'c self,
        latest: &'c Healing,
        trace: Option<&'c Trace>,
    ) -> impl Iterator<Item = String> {
        // With no trace, only the latest edit knows what is still written where.
        let earlier = self
            .healings
            .iter()
            .filter(move |it| trace.is_some() || it.old_locator != latest.old_locator);
        earlier.chain([latest]).filter_map(move |healing| healing.doubt(trace))
    }

    /// `uses` is filled on the first call, while the script is still untouched.
    async fn propose(
        &self,
        evidence: &Arc<Evidence>,
        uses: &mut Option<Arc<Uses>>,
    ) -> Result<std::result::Result<Healing, Declined>> {
        let bench = &self.bench;
        if !bench.call.config().healer {
            return Ok(Err("it is switched off by `fixing.healer`".to_owned()));
        }
        let (root, script, tracked) =
            (bench.workspace.root.clone(), bench.script.clone(), bench.workspace.tracked.clone());
        let step_name = if evidence.is_failure_of(bench.case) {
            bench.case.failure.step.clone()
        } else {
            String::new()
        };
        let (evidence, known) = (evidence.clone(), uses.take());
        let (healing, known) = blocking(move || {
            let sources = Sources::load(&root, &script);
            let known = known.unwrap_or_else(|| Arc::new(Uses::of(&sources)));
            (healer::heal(&evidence, &sources, &known, &step_name), known)
        })
        .await?;
        *uses = Some(known);
        Ok(healing.and_then(|healing| match tracked.contains(&healing.path) {
            true => Ok(healing),
            false => Err(format!("the locator is in {}, which is not committed", healing.path)),
        }))
    }

    /// Returns all that now differs from the base, as read from the disk.
    async fn apply(&mut self, healing: &Healing) -> Result<Vec<Change>> {
        let workspace = self.bench.workspace;
        workspace.write(&healing.path, Some(healing.text.as_bytes()))?;
        let changes = workspace.changes().await?;
        let approach = format!("Use {} in place of {}", healing.new_locator, healing.old_locator);
        let line = format!(
            "{}: {approach} at {}:{}",
            self.data.failure_case_id, healing.path, healing.line
        );
        self.bench.call.reporter.say(VerbosityLevel::Normal, line).await;
        self.data.analysis = Some(FailureAnalysis {
            cause_type: CauseType::SelectorChanged,
            explanation: healing.explanation.clone(),
            suggested_approach: approach + ".",
            confidence: healing.confidence,
        });
        let fixes = proposed_fixes(&changes, std::slice::from_ref(healing));
        self.data.proposed_fix = fixes.into_iter().max_by_key(|fix| !fix.explanation.is_empty());
        self.enter(Status::Fixing).await;
        Ok(changes)
    }

    fn keep(&mut self, healing: Healing, changes: Vec<Change>, evidence: &Evidence) {
        let origin = evidence.page.iter().map(|page| {
            format!(
                "The new element was chosen from {}. There is no record of the old page, so check that it is the one you mean.",
                page.origin
            )
        });
        let troubles = evidence.troubles.iter().map(|it| format!("Also seen on the page: {it}"));
        for note in origin.chain(troubles).chain(evidence.gaps.iter().cloned()) {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        self.healings.push(healing);
        self.checkpoint = changes;
    }
}

fn explain_decline(evidence: &Evidence, why: &str) -> String {
    let mut sentences = vec![
        format!("The script fails ({}).", evidence.failure.headline.trim_end_matches('.')),
        format!("The healer declined: {why}."),
    ];
    sentences.extend(evidence.gaps.iter().cloned());
    if !evidence.troubles.is_empty() {
        sentences.push(format!("Also seen on the page: {}.", evidence.troubles.join("; ")));
    }
    sentences.join(" ")
}

/// The changes, each with the explanations of the healings in its lines.
pub fn proposed_fixes(changes: &[Change], healings: &[Healing]) -> Vec<ProposedFix> {
    delivery::proposed_fixes(changes, |path, lines| {
        let inside = healings
            .iter()
            .filter(|it| it.path == path && (lines.start..=lines.end).contains(&it.line));
        inside.map(|it| it.explanation.as_str()).collect::<Vec<_>>().join(" ")
    })
}
