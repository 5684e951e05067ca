//! How far the repair of a case has come, over all its attempts, and the trial that every edit must
//! stand, whoever wrote it.

use std::sync::Arc;

use super::{
    bench::{Bench, Proof, Witness},
    cause,
    neighbours::{self, Neighbours},
};
use crate::{
    agent::Tried,
    baseline::{Baseline, Effect, effects_of},
    change::{self, Change},
    delivery::{self, History},
    details::Rejected,
    error::Result,
    evidence::{Evidence, Progress, Trace},
    guard::Ruling,
    healer::{self, Asked, Declined, Healing, Uses},
    script::Sources,
    threads::blocking,
    triage::{Diagnosis, Finding},
    types::{FixAttemptStatus as Status, ProposedFix, Repairer, ValidationResult, Verdict},
};

pub enum Edit {
    Healer(Box<Healing>),
    /// With the model's explanation.
    Agent(String),
    /// An existing fix, with its name.
    Borrowed(String),
}

pub enum Trial {
    Passed,
    /// The step passes and a later one fails. The edit is the new checkpoint.
    Further,
    Short(Shortfall),
}

pub struct Shortfall {
    pub status: Status,
    pub finding: Finding,
    pub ends: Ends,
}

/// What is over after a shortfall.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Ends {
    Edit,
    Attempt,
    Case,
}

impl Shortfall {
    pub fn new(reason: String, ends: Ends) -> Self {
        Self {
            status: Status::Failed,
            finding: Finding { verdict: Verdict::NoSafeFix, reason },
            ends,
        }
    }
}

pub struct Mending {
    /// How the untouched script failed.
    pub first_failure: String,
    /// How it fails with `checkpoint`.
    pub evidence: Arc<Evidence>,
    pub cause: String,
    /// The edits after which the script got further, as one change to the base.
    pub checkpoint: Vec<Change>,
    pub healings: Vec<Healing>,
    pub explanations: Vec<String>,
    /// What a reviewer should know, in sentences.
    pub notes: Vec<String>,
    pub tried: Vec<Tried>,
    /// The elements that the healer considered and did not take.
    pub rejected: Vec<Rejected>,
    /// Those of them that are for the current failure.
    pub candidates: Vec<Rejected>,
    /// Of the run that validated the repair.
    pub passing_trace: Option<Box<Trace>>,
    /// Of the run that passed with an existing fix.
    pub validation: Option<ValidationResult>,
    /// What the steps that failed used to change, and a repair must still change.
    former_writes: Vec<Effect>,
    /// Says so when there is a baseline that cannot be used.
    pub baseline_problem: Option<String>,
    pub on_github: History,
    /// Of the edit that was judged last.
    ruling: Ruling,
    /// The checkpoints before this one. The first is the base.
    history: Vec<Stage>,
    /// Changes that have been run and fell short. Another run of one would prove nothing new.
    spent: Vec<Vec<Change>>,
    /// From the untouched script.
    uses: Option<Arc<Uses>>,
}

/// A checkpoint that the repair has got past.
struct Stage {
    changes: Vec<Change>,
    evidence: Arc<Evidence>,
    cause: String,
    /// How many of the agent's explanations there were.
    explained: usize,
    /// Whether an existing fix got past it.
    was_borrowed: bool,
}

/// Of a failure of the script as it is in the workspace.
async fn cause_of(evidence: &Arc<Evidence>, bench: &Bench<'_>) -> Result<String> {
    let (evidence, root, script) =
        (evidence.clone(), bench.workspace.root.clone(), bench.script.clone());
    blocking(move || cause::of(&evidence, &Sources::load(&root, &script), &script)).await
}

impl Mending {
    pub async fn new(evidence: Arc<Evidence>, bench: &Bench<'_>) -> Result<Self> {
        let (checkpoint, healings, explanations, notes, tried, rejected, history, spent, uses) =
            Default::default();
        Ok(Self {
            candidates: Vec::new(),
            passing_trace: None,
            validation: None,
            former_writes: Vec::new(),
            baseline_problem: None,
            on_github: History::default(),
            ruling: Ruling::default(),
            first_failure: evidence.failure.headline.clone(),
            cause: cause_of(&evidence, bench).await?,
            evidence,
            checkpoint,
            healings,
            explanations,
            notes,
            tried,
            rejected,
            history,
            spent,
            uses,
        })
    }

    /// Every cause that the checkpoint fixes.
    pub fn causes(&self) -> Vec<String> {
        self.history.iter().map(|it| it.cause.clone()).collect()
    }

    /// Those that had no fix before.
    pub fn own_causes(&self) -> Vec<String> {
        self.history.iter().filter(|it| !it.was_borrowed).map(|it| it.cause.clone()).collect()
    }

    /// For a repair that has passed.
    pub fn all_notes(&self) -> Vec<String> {
        [&self.ruling.remarks[..], &self.notes].concat()
    }

    pub fn is_unverified(&self) -> bool {
        self.ruling.is_unchecked
            && !(self.explanations.is_empty() && self.healings.iter().all(Healing::has_baseline))
    }

    pub fn repairer(&self) -> Repairer {
        if self.explanations.is_empty() { Repairer::Healer } else { Repairer::Agent }
    }

    pub async fn ask_healer(
        &mut self,
        bench: &Bench<'_>,
    ) -> Result<std::result::Result<Healing, Declined>> {
        if !bench.call.config().healer {
            return Ok(Err("it is switched off by `fixing.healer`".to_owned()));
        }
        let (healing, rejected) = self
            .with_asked(bench, |asked| {
                let mut rejected = Vec::new();
                (healer::heal(asked, &mut rejected), rejected)
            })
            .await?;
        self.rejected.extend(rejected.iter().cloned());
        self.candidates = rejected;
        Ok(healing.and_then(|healing| {
            match healing.files.iter().find(|it| !bench.workspace.tracked.contains(&it.0)) {
                None => Ok(healing),
                Some((path, _)) => Err(format!("the locator is in {path}, which is not committed")),
            }
        }))
    }

    /// Notes what the failing step used to change, before the agent rewrites it.
    pub async fn recall(&mut self, bench: &Bench<'_>) -> Result<()> {
        let writes = self.with_asked(bench, healer::former_writes).await?;
        self.former_writes.extend(writes);
        Ok(())
    }

    async fn with_asked<T: Send + 'static>(
        &mut self,
        bench: &Bench<'_>,
        work: impl FnOnce(&Asked) -> T + Send + 'static,
    ) -> Result<T> {
        let (root, script, folder) =
            (bench.workspace.root.clone(), bench.script.clone(), bench.workspace.state.baselines());
        let reported = self.evidence.is_reported.then(|| bench.case.failure.step.clone());
        let step_name = self.evidence.step.clone().or(reported).unwrap_or_default();
        let (evidence, uses, earlier) =
            (self.evidence.clone(), self.uses.take(), self.healings.clone());
        let (result, uses, problem) = blocking(move || {
            let sources = Sources::load(&root, &script);
            let uses = uses.unwrap_or_else(|| Arc::new(Uses::of(&sources)));
            let loaded = Baseline::load(&folder, &script, evidence.test());
            let baseline = loaded.as_ref().ok().and_then(Option::as_ref);
            (
                work(&Asked {
                    evidence: &evidence,
                    sources: &sources,
                    uses: &uses,
                    step_name: &step_name,
                    baseline,
                    earlier: &earlier,
                }),
                uses,
                loaded.err(),
            )
        })
        .await?;
        self.uses = Some(uses);
        self.baseline_problem = problem;
        Ok(result)
    }

    /// Goes back to an earlier checkpoint, if `changes` are one. How it fails there is known.
    pub fn return_to(&mut self, changes: &[Change]) -> bool {
        let position = self.history.iter().position(|stage| stage.changes == changes);
        let Some(stage) = position.and_then(|it| self.history.drain(it..).next()) else {
            return false;
        };
        self.healings.retain(|it| stands_in(it, changes));
        self.explanations.truncate(stage.explained);
        (self.checkpoint, self.evidence, self.cause) = (stage.changes, stage.evidence, stage.cause);
        true
    }

    /// Whether every step that has failed so far succeeds in `trace`. A later edit may have dropped one.
    fn all_steps_pass_in(&self, trace: &Trace, changes: &[Change]) -> bool {
        let earlier = self.history.iter().map(|stage| (&stage.changes, &stage.evidence));
        earlier.chain([(&self.checkpoint, &self.evidence)]).all(|(checkpoint, evidence)| {
            evidence.step_passes_in(trace, &change::between(checkpoint, changes)) != Some(false)
        })
    }

    /// Why `changes` are not worth a run, if they are not.
    pub async fn objection_to(
        &mut self,
        bench: &mut Bench<'_>,
        edit: &Edit,
        changes: &[Change],
    ) -> Result<Option<Shortfall>> {
        if self.spent.iter().any(|it| it == changes) {
            let reason = "The script has been run in exactly this form already, and did not pass.";
            return Ok(Some(Shortfall::new(reason.to_owned(), Ends::Edit)));
        }
        if let Some(closed) = self.on_github.refused_with(&delivery::edit_of(changes)) {
            return Ok(Some(Shortfall::new(delivery::turned_down(closed), Ends::Case)));
        }
        let witness = if matches!(edit, Edit::Healer(_)) {
            Witness::Trusted
        } else {
            Witness::Page(self.evidence.clone())
        };
        self.ruling = bench.guard(changes, witness).await?;
        Ok(self.ruling.objection().map(|it| Shortfall::new(it, Ends::Edit)))
    }

    /// Runs the script with `changes`, and keeps them if it gets further.
    pub async fn prove(
        &mut self,
        bench: &mut Bench<'_>,
        edit: Edit,
        changes: Vec<Change>,
    ) -> Result<(Trial, ValidationResult)> {
        let (proof, mut result) = bench.validate(&changes, "edited").await?;
        self.spent.push(changes.clone());
        let subject = match &edit {
            Edit::Healer(it) => {
                format!("The healer tried {} in place of {}", it.new_locator, it.old_locator)
            }
            Edit::Agent(_) => "The agent's edit was run".to_owned(),
            Edit::Borrowed(name) => format!("The script was run with {name}"),
        };
        let (later, shortfall) = match proof {
            Proof::Passed(trace) => (None, self.judge_pass(bench, &edit, &changes, trace).await?),
            Proof::Failed(later) => {
                let later: Arc<Evidence> = Arc::from(later);
                let shortfall = match later.trace.as_ref().and_then(|it| other_effect(&edit, it)) {
                    Some(how) => Some(Shortfall::new(format!("but {how}."), Ends::Edit)),
                    None => {
                        self.judge_failure(&edit, &changes, &later, bench.triage(&later).await?)
                    }
                };
                (Some(later), shortfall)
            }
        };
        if let Some(mut shortfall) = shortfall {
            shortfall.finding.reason.insert_str(0, &format!("{subject}, "));
            if result.success {
                (result.success, result.error) = (false, Some(shortfall.finding.reason.clone()));
            }
            return Ok((Trial::Short(shortfall), result));
        }
        self.keep(edit, changes);
        let Some(later) = later else { return Ok((Trial::Passed, result)) };
        self.evidence = later;
        self.candidates.clear();
        self.cause = cause_of(&self.evidence, bench).await?;
        Ok((Trial::Further, result))
    }

    /// The reason reads on from the name of the edit, as it does in `judge_failure`.
    async fn judge_pass(
        &mut self,
        bench: &mut Bench<'_>,
        edit: &Edit,
        changes: &[Change],
        trace: Option<Box<Trace>>,
    ) -> Result<Option<Shortfall>> {
        let short = |why: String| Shortfall::new(why, Ends::Edit);
        // A person may have rewritten a fix that is theirs to merge.
        if matches!(edit, Edit::Borrowed(_)) && self.own_causes().is_empty() {
            return Ok(None);
        }
        if trace.as_ref().is_some_and(|it| !self.all_steps_pass_in(it, changes)) {
            return Ok(Some(short("but the script passed without getting through that step, which proves nothing. A step may be replaced, but not dropped.".into())));
        }
        let is_missed = |write: &&Effect| {
            trace.as_ref().is_some_and(|trace| {
                !(0..trace.calls.len())
                    .flat_map(|it| effects_of(trace, it, true))
                    .any(|it| it.is_like(write))
            })
        };
        if let Some(write) = self.former_writes.iter().find(is_missed) {
            return Ok(Some(short(format!(
                "but the step used to cause {write}, and the script no longer does."
            ))));
        }
        let doubt = trace.as_ref().and_then(|it| other_effect(edit, it));
        if let Some(doubt) = doubt.or_else(|| self.doubt(edit, changes, trace.as_deref())) {
            return Ok(Some(short(format!("but {doubt}."))));
        }
        let mut notes = Vec::new();
        Ok(match neighbours::check(bench, changes, &mut notes).await? {
            Neighbours::Unharmed => {
                self.notes.extend(notes);
                self.passing_trace = trace;
                None
            }
            Neighbours::Broken(how) => Some(Shortfall {
                status: Status::Regression,
                ..short(format!("but {}.", how.trim_end_matches('.')))
            }),
            Neighbours::Unknown(lack) => Some(Shortfall::new(
                format!("but other tests use that code and could not be run. {lack}"),
                Ends::Case,
            )),
        })
    }

    fn judge_failure(
        &self,
        edit: &Edit,
        changes: &[Change],
        later: &Evidence,
        diagnosis: Option<Diagnosis>,
    ) -> Option<Shortfall> {
        let since = change::between(&self.checkpoint, changes);
        let progress = self.evidence.progress_of(later, &since);
        let headline = format!("{}.", later.failure.headline.trim_end_matches('.'));
        // What the agent has clicked or visited by mistake looks just like a fault of the site.
        let adds_address = change::stretches(&since).iter().any(|it| it.fixed_code.contains("://"));
        let may_be_ours = |it: &Diagnosis| match edit {
            Edit::Agent(_) => {
                adds_address
                    || (it.is_about_content
                        && (progress != Progress::Same || self.evidence.failure.action != "expect"))
            }
            _ => it.is_about_content && progress == Progress::Earlier,
        };
        match (diagnosis.filter(|it| !may_be_ours(it)), progress) {
            (Some(Diagnosis { finding, .. }), _) => {
                let status =
                    if progress == Progress::Further { Status::NewError } else { Status::Failed };
                let reason = format!(
                    "and that showed another cause, so nothing is changed. {}",
                    finding.reason
                );
                Some(Shortfall { status, finding: Finding { reason, ..finding }, ends: Ends::Case })
            }
            (_, Progress::Further) => None,
            (_, Progress::Same) => Some(Shortfall::new(
                format!("but the same step still fails: {headline}"),
                Ends::Edit,
            )),
            (_, Progress::Earlier) => Some(Shortfall {
                status: Status::Regression,
                ..Shortfall::new(format!("and then an earlier step failed: {headline}"), Ends::Edit)
            }),
        }
    }

    /// Against the healer's edits, from a run that passed.
    fn doubt(&self, edit: &Edit, changes: &[Change], trace: Option<&Trace>) -> Option<String> {
        let latest = if let Edit::Healer(healing) = edit { Some(&**healing) } else { None };
        // With no trace, only the latest edit knows what is still written where.
        let is_current = |it: &&Healing| {
            trace.is_some() || latest.is_some_and(|latest| it.old_locator != latest.old_locator)
        };
        let earlier = self.healings.iter().filter(|it| stands_in(it, changes)).filter(is_current);
        earlier.chain(latest).find_map(|healing| healing.doubt(trace))
    }

    fn keep(&mut self, edit: Edit, changes: Vec<Change>) {
        self.history.push(Stage {
            changes: self.checkpoint.clone(),
            evidence: self.evidence.clone(),
            cause: self.cause.clone(),
            explained: self.explanations.len(),
            was_borrowed: matches!(edit, Edit::Borrowed(_)),
        });
        let mut notes = Vec::new();
        match edit {
            Edit::Borrowed(name) => {
                notes.push(format!("The script also needs {name}, so that edit is repeated here."))
            }
            Edit::Healer(healing) => {
                notes.extend(self.evidence.page.iter().map(|page| match healing.has_baseline() {
                    true => "Evidence: a baseline. The old page was matched to the new one, and the action's requests were compared.".to_owned(),
                    false => format!(
                        "Evidence: {} alone. There is no baseline of the old page, so check that the new \
                         element is the one you mean. The record command makes one.",
                        page.origin
                    ),
                }));
                self.healings.push(*healing);
            }
            Edit::Agent(explanation) => {
                notes.push(
                    "A model wrote this. The guard found nothing weakened, but it cannot know what the \
                     script is meant to do."
                        .to_owned(),
                );
                // The agent may undo a healer's edit: a wrong click gets further too.
                self.healings.retain(|it| stands_in(it, &changes));
                self.explanations.push(explanation);
            }
        }
        notes
            .extend(self.evidence.troubles.iter().map(|it| format!("Also seen on the page: {it}")));
        notes.extend(self.evidence.gaps.iter().cloned());
        notes.retain(|note| !self.notes.contains(note));
        self.notes.extend(notes);
        self.checkpoint = changes;
    }

    /// Each stretch of changed lines, explained by the healings in it or else by the agent.
    pub fn explained(&self, changes: &[Change]) -> Vec<ProposedFix> {
        let explain = |fix: ProposedFix| {
            let inside = self
                .healings
                .iter()
                .filter(|it| it.path == fix.file_path && fix.fixed_code.contains(&it.written));
            let own: Vec<_> = inside.map(|it| it.explanation.clone()).collect();
            let explanation = if own.is_empty() { &self.explanations } else { &own }.join(" ");
            ProposedFix { explanation, ..fix }
        };
        change::stretches(changes).into_iter().map(explain).collect()
    }
}

fn other_effect(edit: &Edit, trace: &Trace) -> Option<String> {
    if let Edit::Healer(healing) = edit { healing.other_effect(trace) } else { None }
}

/// Whether what a healing wrote is still in `changes`.
fn stands_in(healing: &Healing, changes: &[Change]) -> bool {
    let after =
        changes.iter().find(|it| it.path == healing.path).and_then(|it| it.after.as_deref());
    after.is_some_and(|text| String::from_utf8_lossy(text).contains(&healing.written))
}
