//! The way of a case: workspace, reproduce, triage, repair, commit, deliver.

use std::{sync::Arc, time::Instant};

use super::{
    Call, FirstRun, attempt, bench::Bench, claims::Claims, handover, ledger::Ledger,
    mending::Mending, precedent,
};
use crate::{
    config::{Handover, Start},
    delivery::{self, PendingFix},
    details::{CaseDetails, Rejected},
    error::{Code, Error, Result},
    event::Event,
    git::Repository,
    script::Sources,
    text::regex,
    threads::lock,
    triage::Finding,
    types::{FailureCase, FailureCaseStatus, FixCompletionSummary, Verdict},
    workspace::{Scratch, StateDir, Workspace},
};

/// How often a case may end in `environment` before the source is told to give up on it.
const MAX_TRIES: u32 = 5;

pub struct Ended {
    pub summary: FixCompletionSummary,
    /// For the source.
    pub status: FailureCaseStatus,
    pub tries: u32,
    pub details: CaseDetails,
}

impl Ended {
    /// For a fault of our own, which another try would only repeat.
    pub fn by_fault(failure_case_id: String, error: Error) -> Self {
        let (verdict, reason) = (Some(Verdict::NoSafeFix), Some(error.message));
        let summary =
            FixCompletionSummary { failure_case_id, verdict, reason, ..Default::default() };
        Self {
            summary,
            status: FailureCaseStatus::Unfixable,
            tries: 0,
            details: CaseDetails::default(),
        }
    }
}

/// What builds up while a case is worked on, and outlasts whatever goes wrong.
#[derive(Default)]
pub struct Record {
    pub summary: FixCompletionSummary,
    pub details: CaseDetails,
    /// Sentences that follow the reason.
    pub notes: Vec<String>,
    pub runs: u32,
    pub cost_usd: f64,
    /// Another try would be of no use, whatever the verdict.
    pub gives_up: bool,
    pub claims: Claims,
}

/// Fails only for a case that is refused. Every other error is an `environment` verdict.
pub async fn process(
    call: &Call,
    case: &FailureCase,
    first_run: Option<FirstRun>,
) -> Result<Ended> {
    let started = Instant::now();
    let mut record = Record::default();
    let mut ledger = None;
    (record.details.title, record.details.script) =
        (case.title().to_owned(), case.script.path.clone());
    call.reporter.progress(&case.id, format!("working on {}", case.script.path)).await;

    let (Finding { verdict, reason }, is_a_try) =
        match in_workspace(call, case, first_run, &mut record, &mut ledger).await {
            Ok(finding) => (finding, true),
            Err(error) if matches!(error.code, Code::InvalidCase | Code::Internal) => {
                record.claims.release(call).await;
                return Err(error);
            }
            Err(Error { code, mut message }) => {
                // git does not always say why it could not write.
                let is_disk_full = regex!(
                    "(?i)no space left|disk quota|out of diskspace|not enough space|unable to write"
                )
                .is_match(&message);
                if is_disk_full && !message.contains("Free some") {
                    message = format!("{}. Free some disk space.", message.trim_end_matches('.'));
                }
                // Neither that nor a mistake in the config may use up the tries of every case in the queue.
                let is_a_try = !is_disk_full
                    && !matches!(
                        code,
                        Code::Stopped | Code::Repository | Code::InvalidConfig | Code::Io
                    );
                (Finding::new(Verdict::Environment, message), is_a_try)
            }
        };

    let (mut status, mut tries) = (verdict.case_status(), 1);
    if let Some(mut ledger) = ledger {
        ledger.tries += u32::from(is_a_try);
        tries = ledger.tries;
        if status == FailureCaseStatus::Pending && (tries >= MAX_TRIES || record.gives_up) {
            status = FailureCaseStatus::Unfixable;
            record.notes.push(format!("That was try {tries}, so the case is given up. Submit it again, with a new timestamp, when the cause is gone."));
        }
        let saved = if status == FailureCaseStatus::Pending {
            ledger.save()
        } else {
            ledger.close(status == FailureCaseStatus::Fixed)
        };
        record.notes.extend(saved.err().map(|error| error.message));
    }
    record.claims.release(call).await;
    let summary = FixCompletionSummary {
        failure_case_id: case.id.clone(),
        status: verdict.summary_status(),
        total_duration: started.elapsed().as_millis() as u64,
        reason: Some([vec![reason], record.notes].concat().join(" ")),
        verdict: Some(verdict),
        total_cost_usd: Some(record.cost_usd),
        runs: Some(record.runs),
        ..record.summary
    };
    Ok(Ended { summary, status, tries, details: record.details })
}

async fn in_workspace(
    call: &Call,
    case: &FailureCase,
    first_run: Option<FirstRun>,
    record: &mut Record,
    ledger: &mut Option<Ledger>,
) -> Result<Finding> {
    let config = call.config();
    call.reporter.listener.stage("preparing a workspace");
    let repository =
        Repository::open(&config.work_dir, &call.launcher, &call.host, &config.credentials).await?;
    let saved_in = case.script.repository.as_ref();
    if let Some(saved_in) = saved_in {
        repository.check_is(&saved_in.url, config.github.as_ref()).await?;
    }
    let state = StateDir::open(&repository.root)?;
    let leftovers = Scratch::clear_stale(&repository, &state).await?;
    record.notes.extend(leftovers.into_iter().take(1).map(|it| it.message));
    record.claims.take_case(call, &state, &case.id).await?;
    let ledger = ledger.insert(Ledger::open(&state, &case.id)?);
    if config.handover == Handover::Nothing {
        ledger.keep_in_memory();
    }

    let base_branch = &config.git.base_branch;
    let turn = state.lock_git(&call.launcher).await?;
    let base = repository.base(config).await?;
    drop(turn);
    let script = repository
        .find_script(&case.script.path, &base.commit, config)
        .await
        .inspect_err(|error| {
            record.details.has_uncommitted_changes =
                error.code == Code::Repository && config.start == Start::Head;
        })?;
    record.notes.extend(base.note);
    record.details.script = script.clone();
    let other_branch = saved_in.map(|it| it.branch.trim_start_matches("refs/heads/"));
    if let Some(branch) = other_branch.filter(|it| !it.is_empty() && it != base_branch) {
        let setting = if config.start == Start::BaseBranch { " (`git.baseBranch`)" } else { "" };
        record.notes.push(format!("The case came from the branch '{branch}', but the script was taken from '{base_branch}'{setting}."));
    }

    let pending_ref = delivery::pending_ref(&case.id);
    let delivers = config.handover == Handover::Branch;
    if let Some(parcel) = ledger.parcel.as_ref().filter(|_| delivers)
        && !parcel.still_holds(case, &repository, base_branch, &base.commit, &script).await?
    {
        ledger.parcel = None;
        repository.delete_ref(&pending_ref).await?;
    }
    let waiting = ledger.parcel.clone().filter(|_| delivers);

    let start = waiting.as_ref().map_or(&base.commit, |parcel| &parcel.commit);
    let mut workspace = Workspace::reserve(&repository, &state, start)?;
    let finding = async {
        let not_copied = workspace.fill(&config.workspace).await?;
        let parcel = match waiting {
            Some(parcel) => parcel,
            None => {
                let mut bench = Bench::set_up(
                    call,
                    case,
                    &mut workspace,
                    script,
                    first_run.is_some(),
                    record,
                    ledger,
                )
                .await?;
                match mend(&mut bench, first_run, &not_copied).await? {
                    Ok(parcel) => parcel,
                    Err(finding) => return Ok(finding),
                }
            }
        };
        repository.set_ref(&pending_ref, &parcel.commit).await?;
        ledger.parcel = Some(parcel.clone());
        ledger.save()?;
        record.claims.confirm(call).await?;
        call.reporter.listener.stage("delivering the fix");
        let finding = handover::deliver(call, case, parcel, true, &workspace, record).await?;
        ledger.parcel = None;
        record
            .notes
            .extend(repository.delete_ref(&pending_ref).await.err().map(|error| error.message));
        Ok(finding)
    }
    .await;
    if let Err(error) = workspace.remove(config.handover != Handover::Nothing).await {
        call.reporter.emit(Event::Error(&error)).await;
    }
    finding
}

/// From the untouched script to a validated commit, or to the finding that ends the case.
async fn mend(
    bench: &mut Bench<'_>,
    first_run: Option<FirstRun>,
    not_copied: &[String],
) -> Result<std::result::Result<PendingFix, Finding>> {
    let evidence = match bench.reproduce(first_run).await? {
        Ok(evidence) => evidence,
        Err(finding) => return Ok(Err(mended_by_applied_fix(bench).unwrap_or(finding))),
    };
    bench.record.details.failure = Some(evidence.failure.headline.clone());
    bench.record.details.screenshot = evidence.screenshot.clone();
    if bench.call.config().only_records {
        return Ok(Err(Finding::new(
            Verdict::NoSafeFix,
            format!("It fails: {}", evidence.failure.headline),
        )));
    }
    let evidence = Arc::new(evidence);
    if let Some(diagnosis) = bench.triage(&evidence).await? {
        return Ok(Err(diagnosis.finding));
    }
    if evidence.failure.locator.is_none() && !not_copied.is_empty() {
        let paths = not_copied[..not_copied.len().min(5)].join(", ");
        bench.record.notes.push(format!("These ignored paths were too large to be copied unasked: {paths}. If the script needs one, list it in `workspace.copy`."));
    }
    let mut mending = Mending::new(evidence, bench).await?;

    let precedents = precedent::consult(bench, &mut mending).await?;
    if !precedents.is_empty() {
        return handover::follow(bench, precedents, &mending).await.map(Err);
    }

    let repaired = attempt::repair(bench, &mut mending).await;
    bench.record.notes.extend(mending.baseline_problem.take());
    let tried = mending.tried.iter().filter(|it| !it.fix.is_empty());
    let tried = tried.map(|it| Rejected { candidate: it.fix.clone(), why: it.result.clone() });
    bench.record.details.rejected = mending.rejected.iter().cloned().chain(tried).collect();
    let attempt = match repaired? {
        Ok(attempt) => attempt,
        Err(finding) => return Ok(Err(finding)),
    };
    bench.record.details.notes = mending.all_notes();
    bench.remember(mending.passing_trace.take(), true).await?;
    if bench.call.config().handover != Handover::Branch {
        return handover::without_commit(bench, attempt, &mending).map(Err);
    }
    let committed = handover::commit(bench, attempt, &mending).await?;
    if let Ok(parcel) = &committed {
        delivery::remember(&bench.workspace.state, &mending.own_causes(), parcel)?;
    }
    Ok(committed)
}

/// With `--apply`, each case starts from the files as the cases before it have left them.
fn mended_by_applied_fix(bench: &Bench<'_>) -> Option<Finding> {
    if bench.call.config().handover != Handover::WorkingFiles
        || bench.record.details.runs.last()?.problem.is_some()
    {
        return None;
    }
    let sources = Sources::load(&bench.workspace.root, &bench.script);
    let applied = lock(&bench.call.shared.unkept);
    let is_used = |path: &str| sources.scripts.iter().any(|it| it.path == path);
    let fix = applied.iter().rfind(|fix| fix.changes.iter().any(|it| is_used(&it.path)))?;
    Some(Finding::new(Verdict::Duplicate, format!("It passes with the fix for {}.", fix.title)))
}
