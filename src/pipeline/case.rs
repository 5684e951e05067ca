//! One try of a case: its workspace, its budget, and the summary that it ends in.

use std::time::Instant;

use super::{
    Conclusion, FirstRun, LoopContext, batch::Site, claims::Claims, deliver, ledger::Ledger,
    set_up, validator::Validator,
};
use crate::{
    config::{Handover, Start},
    delivery,
    details::CaseDetails,
    error::{Code, Error, Result},
    event::Event,
    files,
    git::Repository,
    text::regex,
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
pub struct CaseLog {
    pub summary: FixCompletionSummary,
    pub details: CaseDetails,
    /// Sentences that follow the reason.
    pub notes: Vec<String>,
    pub runs: u32,
    pub cost_usd: f64,
    /// Another try would be of no use, whatever the verdict.
    pub gives_up: bool,
    /// Whether the test fails for another reason than a locator, and triage has found no cause.
    pub may_lack_files: bool,
    pub claims: Claims,
    /// The causes whose fixes it passes with, where those go on the branch of the whole batch.
    pub fixed_causes: Vec<String>,
}

/// Fails only for a case that is refused. Every other error is an `environment` verdict.
pub async fn process(
    context: &LoopContext,
    case: &FailureCase,
    first_run: Option<FirstRun>,
) -> Result<Ended> {
    let started = Instant::now();
    let mut log = CaseLog::default();
    let mut ledger = None;
    (log.details.title, log.details.script) = (case.title().to_owned(), case.script.path.clone());
    if first_run.as_ref().is_none_or(|it| !it.report.tests[it.index].was_set_aside()) {
        context.reporter.progress(&case.id, format!("working on {}", case.script.path)).await;
    }

    let (Finding { verdict, reason }, is_a_try) =
        match in_workspace(context, case, first_run, &mut log, &mut ledger).await {
            Ok(finding) => (finding, true),
            Err(error) if matches!(error.code, Code::InvalidCase | Code::Internal) => {
                log.claims.release(context).await;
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
        if status == FailureCaseStatus::Pending && (tries >= MAX_TRIES || log.gives_up) {
            status = FailureCaseStatus::Unfixable;
            log.notes.push(format!("That was try {tries}, so the case is given up. Submit it again, with a new timestamp, when the cause is gone."));
        }
        let saved = if status == FailureCaseStatus::Pending {
            ledger.save()
        } else {
            ledger.close(status == FailureCaseStatus::Fixed)
        };
        log.notes.extend(saved.err().map(|error| error.message));
    }
    log.claims.release(context).await;
    let took = context.seat.as_ref().map_or(started.elapsed(), |it| it.own_time(started.elapsed()));
    let summary = FixCompletionSummary {
        failure_case_id: case.id.clone(),
        status: verdict.summary_status(),
        total_duration: took.as_millis() as u64,
        reason: Some(
            [vec![reason], Vec::from_iter(log.details.blame.clone()), log.notes].concat().join(" "),
        ),
        verdict: Some(verdict),
        total_cost_usd: Some(log.cost_usd),
        runs: Some(log.runs),
        ..log.summary
    };
    Ok(Ended { summary, status, tries, details: log.details })
}

async fn in_workspace(
    context: &LoopContext,
    case: &FailureCase,
    first_run: Option<FirstRun>,
    log: &mut CaseLog,
    ledger: &mut Option<Ledger>,
) -> Result<Finding> {
    let config = context.config();
    context.reporter.listener.stage("preparing a workspace");
    let repository =
        Repository::open(&config.work_dir, &context.launcher, &context.host, &config.credentials)
            .await?;
    let saved_in = case.script.repository.as_ref();
    if let Some(saved_in) = saved_in {
        repository.check_is(&saved_in.url, config.github.as_ref()).await?;
    }
    let state = StateDir::open(&repository.root)?;
    let leftovers = Scratch::clear_stale(&repository, &state).await?;
    log.notes.extend(leftovers.into_iter().take(1).map(|it| it.message));
    log.claims.take_case(context, &state, &case.id).await?;
    let ledger = ledger.insert(Ledger::open(&state, &case.id)?);
    if config.handover == Handover::Nothing {
        ledger.keep_in_memory();
    } else {
        files::remove(&state.suggestion_file(&case.id))?;
    }

    let base_branch = &config.git.base_branch;
    let find_base = async || {
        let _turn = state.lock_git(&context.launcher).await?;
        repository.base(config).await
    };
    let base = match &context.seat {
        Some(seat) => seat.batch.base.get_or_try_init(find_base).await?.clone(),
        None => find_base().await?,
    };
    let script =
        repository.find_script(&case.script, &base.commit, config).await.inspect_err(|error| {
            log.details.has_uncommitted_changes =
                error.code == Code::Repository && config.start == Start::Head;
        })?;
    log.notes.extend(base.note);
    log.details.script = script.clone();
    let other_branch = saved_in.map(|it| it.branch.trim_start_matches("refs/heads/"));
    if let Some(branch) = other_branch.filter(|it| !it.is_empty() && it != base_branch) {
        let setting = if config.start == Start::BaseBranch { " (`git.baseBranch`)" } else { "" };
        log.notes.push(format!("The case came from the branch '{branch}', but the script was taken from '{base_branch}'{setting}."));
    }

    let pending_ref = delivery::pending_ref(&case.id);
    let delivers = config.handover == Handover::Branch;
    if let Some(pending) = ledger.pending.as_ref().filter(|_| delivers)
        && !pending.still_holds(case, &repository, base_branch, &base.commit, &script).await?
    {
        ledger.pending = None;
        repository.delete_ref(&pending_ref).await?;
    }
    let waiting = ledger.pending.clone().filter(|_| delivers);

    if let Some(seat) = context.seat.as_ref().filter(|_| waiting.is_none()) {
        let open = || open_site(context, &repository, &state, &base.commit, &script);
        let site = seat.batch.site.get_or_try_init(open).await?;
        site.workspace.reset_to(&[]).await?;
        let place = (&site.workspace, (site.runner.clone(), site.services.clone()));
        let mut validator =
            Validator::new(context, case, place, script, first_run.is_some(), log, ledger).await?;
        let conclusion = super::repair(&mut validator, first_run).await?;
        drop(validator);
        let conclusion =
            deliver::with_batch(context, case, conclusion, &site.workspace, log).await?;
        return conclude(
            context,
            case,
            conclusion,
            (&site.workspace, &site.not_copied),
            log,
            ledger,
        )
        .await;
    }

    let start = waiting.as_ref().map_or(&base.commit, |pending| &pending.commit);
    let mut workspace = Workspace::reserve(&repository, &state, start)?;
    let finding = async {
        let not_copied = workspace.fill(&config.workspace).await?;
        let conclusion = match waiting {
            Some(pending) => Conclusion::Committed(Box::new(pending)),
            None => {
                let prepared = set_up::prepare(context, &mut workspace, &script).await?;
                let mut validator = Validator::new(
                    context,
                    case,
                    (&workspace, prepared),
                    script,
                    first_run.is_some(),
                    log,
                    ledger,
                )
                .await?;
                super::repair(&mut validator, first_run).await?
            }
        };
        conclude(context, case, conclusion, (&workspace, &not_copied), log, ledger).await
    }
    .await;
    remove(context, workspace).await;
    finding
}

/// Makes the workspace that the cases of a batch share.
async fn open_site(
    context: &LoopContext,
    repository: &Repository,
    state: &StateDir,
    base: &str,
    script: &str,
) -> Result<Site> {
    let mut workspace = Workspace::reserve(repository, state, base)?;
    let prepared = async {
        let not_copied = workspace.fill(&context.config().workspace).await?;
        Ok((set_up::prepare(context, &mut workspace, script).await?, not_copied))
    };
    match prepared.await {
        Ok(((runner, services), not_copied)) => {
            Ok(Site { workspace, services, runner, not_copied })
        }
        Err(error) => {
            remove(context, workspace).await;
            Err(error)
        }
    }
}

async fn remove(context: &LoopContext, workspace: Workspace) {
    if let Err(error) = workspace.remove(context.config().handover != Handover::Nothing).await {
        context.reporter.emit(Event::Error(&error)).await;
    }
}

/// Delivers a fix that is committed. It is stored first, so that a later try can go on from there.
async fn conclude(
    context: &LoopContext,
    case: &FailureCase,
    conclusion: Conclusion,
    (workspace, not_copied): (&Workspace, &[String]),
    log: &mut CaseLog,
    ledger: &mut Ledger,
) -> Result<Finding> {
    let pending = match conclusion {
        Conclusion::Committed(pending) => *pending,
        Conclusion::Ended(finding) => {
            log.notes.extend(hint_on_ignored_paths(not_copied, log));
            return Ok(finding);
        }
    };
    let (repository, pending_ref) = (&workspace.repository, delivery::pending_ref(&case.id));
    repository.set_ref(&pending_ref, &pending.commit).await?;
    ledger.pending = Some(pending.clone());
    ledger.save()?;
    log.claims.confirm(context).await?;
    context.reporter.listener.stage("delivering the fix");
    let finding = deliver::push_own(context, case, pending, workspace, log).await?;
    ledger.pending = None;
    log.notes.extend(repository.delete_ref(&pending_ref).await.err().map(|error| error.message));
    Ok(finding)
}

fn hint_on_ignored_paths(not_copied: &[String], log: &CaseLog) -> Option<String> {
    let paths = not_copied[..not_copied.len().min(5)].join(", ");
    (log.may_lack_files && !paths.is_empty()).then(|| {
        format!("These ignored paths were too large to be copied unasked: {paths}. If the script needs one, list it in `workspace.copy`.")
    })
}
