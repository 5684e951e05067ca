//! The way of a case: workspace, reproduce, triage, repair, commit, deliver.

use std::time::Instant;

use super::{
    Call, attempt,
    bench::{Bench, Proof},
    ledger::Ledger,
    mending::Mending,
};
use crate::{
    change,
    delivery::{self, Parcel, Story},
    error::{Code, Error, Result},
    event::Event,
    files,
    git::{Git, Repository},
    process::{for_git_remotes, without_credentials},
    triage::{Finding, triage},
    types::{
        FailureCase, FailureCaseStatus, FixAttempt, FixCompletionSummary, Repairer, VerbosityLevel,
        Verdict,
    },
    workspace::{StateDir, Workspace},
};

/// How often a case may end in `environment` before the source is told to give up on it.
const MOST_TRIES: u32 = 5;

pub struct Ended {
    pub summary: FixCompletionSummary,
    /// For the source.
    pub status: FailureCaseStatus,
    pub tries: u32,
}

impl Ended {
    /// For a fault of our own, which another try would only repeat.
    pub fn by_fault(failure_case_id: String, error: Error) -> Self {
        let (verdict, reason) = (Some(Verdict::NoSafeFix), Some(error.message));
        let summary =
            FixCompletionSummary { failure_case_id, verdict, reason, ..Default::default() };
        Self { summary, status: FailureCaseStatus::Unfixable, tries: 0 }
    }
}

/// What builds up while a case is worked on, and outlasts whatever goes wrong.
#[derive(Default)]
pub struct Record {
    pub summary: FixCompletionSummary,
    /// Sentences that follow the reason.
    pub notes: Vec<String>,
    pub runs: u32,
    pub cost_usd: f64,
    /// Another try would be of no use, whatever the verdict.
    pub gives_up: bool,
}

/// Fails only for a case that is refused. Every other error is an `environment` verdict.
pub async fn process(call: &Call, case: &FailureCase) -> Result<Ended> {
    let started = Instant::now();
    let mut record = Record::default();
    let mut ledger = None;
    call.reporter
        .say(VerbosityLevel::Normal, format!("{}: working on {}", case.id, case.script.path))
        .await;

    let (Finding { verdict, reason }, is_a_try) =
        match in_workspace(call, case, &mut record, &mut ledger).await {
            Ok(finding) => (finding, true),
            Err(error) if matches!(error.code, Code::InvalidCase | Code::Internal) => {
                return Err(error);
            }
            Err(error) => (
                Finding { verdict: Verdict::Environment, reason: error.message },
                // A mistake in the config must not use up the tries of every case in the queue.
                !matches!(error.code, Code::Stopped | Code::Repository | Code::InvalidConfig),
            ),
        };

    let (mut status, mut tries) = (verdict.case_status(), 1);
    if let Some(mut ledger) = ledger {
        ledger.tries += u32::from(is_a_try);
        tries = ledger.tries;
        if status == FailureCaseStatus::Pending && (tries >= MOST_TRIES || record.gives_up) {
            status = FailureCaseStatus::Unfixable;
            record.notes.push(format!("That was try {tries}, so the case is given up. Submit it again when the cause is gone."));
        }
        let saved = if status == FailureCaseStatus::Pending {
            ledger.save()
        } else {
            ledger.close(status == FailureCaseStatus::Fixed)
        };
        record.notes.extend(saved.err().map(|error| error.message));
    }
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
    Ok(Ended { summary, status, tries })
}

async fn in_workspace(
    call: &Call,
    case: &FailureCase,
    record: &mut Record,
    ledger: &mut Option<Ledger>,
) -> Result<Finding> {
    let config = call.config();
    let env = without_credentials(call.host.env.clone(), &config.credentials);
    let git = Git::new(
        call.launcher.clone(),
        env.clone(),
        for_git_remotes(&call.host.env),
        &config.work_dir,
    );
    let repository = Repository::open(git).await?;
    let saved_in = case.script.repository.as_ref();
    if let Some(saved_in) = saved_in {
        repository.check_is(&saved_in.url, config.github.as_ref()).await?;
    }
    let state = StateDir::open(&repository.root)?;
    let ledger = ledger.insert(Ledger::open(&state, &case.id)?);

    let base_branch = &config.git.base_branch;
    let base = repository.base(&config.git, config.github.as_ref()).await?;
    let script = repository.find_script(&case.script.path, &base.commit, base_branch).await?;
    record.notes.extend(base.note);
    let other_branch = saved_in.map(|it| it.branch.trim_start_matches("refs/heads/"));
    if let Some(branch) = other_branch.filter(|it| !it.is_empty() && it != base_branch) {
        record.notes.push(format!("The case came from the branch '{branch}', but the script was taken from '{base_branch}' (`git.baseBranch`)."));
    }

    let pending_ref = delivery::pending_ref(&case.id);
    if let Some(parcel) = &ledger.parcel
        && !parcel.still_holds(case, &repository, base_branch, &base.commit, &script).await?
    {
        ledger.parcel = None;
        repository.delete_ref(&pending_ref).await?;
    }

    let start = ledger.parcel.as_ref().map_or(&base.commit, |parcel| &parcel.commit);
    let mut workspace = Workspace::reserve(&repository, &state, start)?;
    let finding = async {
        let not_copied = workspace.fill(&config.workspace).await?;
        if ledger.parcel.is_none() {
            let mut bench =
                Bench::set_up(call, case, &repository, &mut workspace, script, env, record, ledger)
                    .await?;
            match mend(&mut bench, &state, &not_copied).await? {
                Ok(parcel) => {
                    repository.set_ref(&pending_ref, &parcel.commit).await?;
                    ledger.parcel = Some(parcel);
                    ledger.save()?;
                }
                Err(finding) => return Ok(finding),
            }
        }
        deliver(call, &repository, &workspace, &pending_ref, record, ledger).await
    }
    .await;
    if let Err(error) = workspace.remove().await {
        call.reporter.emit(Event::Error(&error)).await;
    }
    finding
}

/// From the untouched script to a validated commit, or to the finding that ends the case.
async fn mend(
    bench: &mut Bench<'_>,
    state: &StateDir,
    not_copied: &[String],
) -> Result<std::result::Result<Parcel, Finding>> {
    let evidence = match bench.reproduce().await? {
        Ok(evidence) => evidence,
        Err(finding) => return Ok(Err(finding)),
    };
    if let Some(finding) = triage(&evidence) {
        return Ok(Err(finding));
    }
    if evidence.failure.locator.is_none() && !not_copied.is_empty() {
        let paths = not_copied[..not_copied.len().min(5)].join(", ");
        bench.record.notes.push(format!("These ignored paths were too large to be copied unasked: {paths}. If the script needs one, list it in `workspace.copy`."));
    }
    let mut mending = Mending::new(evidence);
    match attempt::repair(bench, &mut mending).await? {
        Ok(attempt) => commit(bench, attempt, &mending, state).await,
        Err(finding) => Ok(Err(finding)),
    }
}

async fn commit(
    bench: &mut Bench<'_>,
    attempt: FixAttempt,
    mending: &Mending,
    state: &StateDir,
) -> Result<std::result::Result<Parcel, Finding>> {
    let (config, case) = (bench.call.config(), bench.case);
    let (mut changes, mut notes) = (mending.checkpoint.clone(), mending.notes.clone());
    let hide = |text: &str| config.redactor.text(text);
    let (script, command) = (bench.script.clone(), bench.command_line());
    let story = Story {
        case,
        script: &script,
        failure: &mending.first_failure,
        healings: &mending.healings,
        explanations: &mending.explanations,
        cost_usd: bench.spent(),
        changes: &[],
        command: &command,
        runs: &[],
        notes: &[],
        hide: &hide,
    };

    let message = delivery::message(&story);
    let commit =
        match delivery::commit(bench.workspace, &changes, &message, config.git.author.as_ref())
            .await
        {
            Ok(commit) => commit,
            Err(error) => {
                let patch = state.case_file(&case.id, "patch");
                files::write_atomically(&patch, change::unified(&changes).as_bytes())?;
                bench
                    .record
                    .notes
                    .push(format!("The validated change is kept in {}.", patch.display()));
                if error.code == Code::Stopped {
                    return Err(error);
                }
                // Not `environment`: each further try would run the script again, to the same end.
                let reason = format!("The repair could not be committed. {error}");
                return Ok(Err(Finding { verdict: Verdict::NoSafeFix, reason }));
            }
        };
    // A hook, such as a formatter, may have changed it. Only what has been proved is delivered.
    let committed = bench.workspace.changes_in(&commit).await?;
    if committed != changes {
        changes = committed;
        bench.workspace.reset_to(&changes).await?;
        let objection = match bench.guard(&changes).await?.or_else(|| bench.lack_of_runs()) {
            Some(objection) => Some(objection),
            None => match bench.validate(&changes, "as committed").await?.0 {
                Proof::Passed(_) => None,
                Proof::Failed(evidence) => Some(evidence.failure.headline),
            },
        };
        if let Some(objection) = objection {
            let reason = format!(
                "A commit hook changed the repair, and the result did not hold. {objection}"
            );
            return Ok(Err(Finding { verdict: Verdict::NoSafeFix, reason }));
        }
        notes.push(
            "The repository's hooks or filters changed the edit, so it was validated again."
                .to_owned(),
        );
    }

    notes.extend(bench.record.notes.iter().cloned());
    notes.extend(
        config.guard.allow.iter().map(|rule| format!("The guard's rule '{rule}' is switched off.")),
    );
    let story = Story { changes: &changes, runs: &bench.runs, notes: &notes, ..story };
    Ok(Ok(Parcel {
        failure: delivery::fingerprint(case),
        commit,
        branch: format!("{}{}", config.git.fix_branch_prefix, case.id),
        base_branch: config.git.base_branch.clone(),
        title: delivery::title(&story),
        body: delivery::body(&story),
        attempt,
        changes: mending.explained(&changes),
        repaired_by: if mending.explanations.is_empty() {
            Repairer::Healer
        } else {
            Repairer::Agent
        },
    }))
}

async fn deliver(
    call: &Call,
    repository: &Repository,
    workspace: &Workspace,
    pending_ref: &str,
    record: &mut Record,
    ledger: &mut Ledger,
) -> Result<Finding> {
    let parcel =
        ledger.parcel.clone().ok_or_else(|| Error::internal("there is no fix to deliver"))?;
    record.summary.changes = Some(parcel.changes.clone());
    let delivery = delivery::deliver(&parcel, repository, &workspace.git, call.config());
    let delivered = call.unless_stopped(delivery).await.flatten().inspect_err(|_| {
        record.notes.push(format!(
            "The validated commit waits at {pending_ref}, and the next run delivers it."
        ));
    })?;
    ledger.parcel = None;
    record.notes.extend(repository.delete_ref(pending_ref).await.err().map(|error| error.message));
    record.notes.extend(delivered.notes);

    let mut place = format!("the branch {}", parcel.branch);
    if let Some(pull_request) = delivered.pull_request {
        if !delivered.was_there {
            call.reporter.emit(Event::PrCreated(&pull_request.html_url)).await;
        }
        place = format!("{place}, in {}", pull_request.html_url);
        record.summary.pr_number = Some(pull_request.number);
        record.summary.pr_url = Some(pull_request.html_url);
    }
    record.summary.attempts = parcel.attempt.attempt_number;
    record.summary.successful_attempt = Some(parcel.attempt);
    record.summary.branch = Some(parcel.branch);
    record.summary.repaired_by = Some(parcel.repaired_by);
    Ok(match delivered.was_there {
        true => Finding {
            verdict: Verdict::Duplicate,
            reason: format!("The same fix is already on {place}."),
        },
        false => Finding { verdict: Verdict::Repaired, reason: format!("The fix is on {place}.") },
    })
}
