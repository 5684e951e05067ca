//! Delivers a fix that is committed, whether this case has made it or another.

use super::{
    describe, fix_of,
    in_batch::note_in_batch,
    uncommitted::{keep_patch, patch_place},
};
use crate::pipeline::{
    LoopContext, case::CaseLog, repair_state::RepairState, validator::Validator,
};
use crate::{
    change,
    delivery::{self, PendingFix},
    error::Result,
    event::Event,
    files,
    github::{GitHub, PullRequest},
    repair::existing_fix::ExistingFix,
    report,
    triage::Finding,
    types::{Assurance, FailureCase, Verdict},
    workspace::Workspace,
};

/// Returns that place as a noun phrase.
pub(super) fn note_place(
    log: &mut CaseLog,
    branch: String,
    pull_request: Option<PullRequest>,
) -> String {
    let mut place = format!("the branch {branch}");
    log.summary.branch = Some(branch);
    if let Some(PullRequest { number, html_url, .. }) = pull_request {
        place += &format!(", in {html_url}");
        (log.summary.pr_number, log.summary.pr_url) = (Some(number), Some(html_url));
    }
    place
}

pub(super) fn note_own_fix(log: &mut CaseLog, pending: PendingFix) {
    let summary = &mut log.summary;
    (summary.attempts, summary.successful_attempt) =
        (pending.attempt.attempt_number, Some(pending.attempt));
    // A fix that a release before the comparison of runs has left waiting was not compared.
    summary.assurance = pending.assurance.or(Some(Assurance::Unverified));
    (summary.diagnosis, summary.location) = (pending.diagnosis, pending.location);
    summary.culprit = pending.culprit;
    log.notes.extend(pending.evidence);
}

/// Delivers the fix that this case has made, in this try or an earlier one.
pub async fn push_own(
    context: &LoopContext,
    case: &FailureCase,
    pending: PendingFix,
    workspace: &Workspace,
    log: &mut CaseLog,
) -> Result<Finding> {
    let finding = push(context, case, pending.clone(), Owner::ThisCase, workspace, log).await?;
    if finding.verdict != Verdict::NoSafeFix {
        note_own_fix(log, pending);
    }
    Ok(finding)
}

#[derive(PartialEq)]
enum Owner {
    ThisCase,
    AnotherCase,
}

async fn push(
    context: &LoopContext,
    case: &FailureCase,
    mut pending: PendingFix,
    owner: Owner,
    workspace: &Workspace,
    log: &mut CaseLog,
) -> Result<Finding> {
    let waits_at = match owner {
        Owner::ThisCase => delivery::pending_ref(&case.id),
        Owner::AnotherCase => pending.commit.clone(),
    };
    log.summary.changes = Some(pending.changes.clone());
    if log.details.diff.is_empty() {
        let start = format!("{}^", pending.commit);
        log.details.diff =
            change::unified(&workspace.changes_between(&start, &pending.commit).await?);
    }
    let planned = pending.branch.clone();
    workspace.make_way_for_hooks().await?;
    let _turn = workspace.state.lock_git(&context.launcher).await?;
    let delivery = delivery::deliver(
        &mut pending,
        &workspace.repository,
        &workspace.git,
        context.config(),
        &context.shared.github_cache,
    );
    let delivered = context.unless_stopped(delivery).await.flatten().inspect_err(|_| {
        // A hosted runner has no next run in the same checkout, so there is a patch as well.
        log.notes.push(format!(
            "The validated commit waits at {waits_at}, for the next run in this checkout."
        ));
        if let Err(error) = keep_patch(context, case, workspace, log) {
            log.notes.push(error.message);
        }
    })?;
    let removed = files::remove(&patch_place(context, case, workspace));
    log.notes.extend(removed.err().map(|error| error.message));
    if let Some(refusal) = delivered.refusal {
        (log.summary.changes, log.details.diff) = (None, String::new());
        log.summary.assurance = None;
        return Ok(Finding::new(Verdict::NoSafeFix, refusal));
    }
    if pending.branch != planned {
        delivery::rename(&workspace.state, &planned, &pending)?;
    }
    log.notes.extend(delivered.notes);
    let was_there = delivered.was_there || (owner == Owner::AnotherCase && !delivered.is_news);
    log.summary.branch = Some(pending.branch.clone());
    let mut place = format!("the branch {}", pending.branch);
    if let Some(pull_request) = delivered.pull_request {
        if !was_there {
            context.reporter.emit(Event::PrCreated(&pull_request.html_url)).await;
        }
        place = join(context, case, pull_request, log).await;
    }
    log.summary.repaired_by = Some(pending.repaired_by);
    Ok(if was_there {
        already_on(&place)
    } else {
        Finding::new(Verdict::Repaired, format!("The fix is on {place}."))
    })
}

pub(super) fn already_on(place: &str) -> Finding {
    Finding::new(Verdict::Duplicate, format!("The same fix is already on {place}."))
}

/// Lists the case's failure in a pull request that fixes it. Returns where that is, as a noun phrase.
async fn join(
    context: &LoopContext,
    case: &FailureCase,
    pull_request: PullRequest,
    log: &mut CaseLog,
) -> String {
    let (number, body) = (pull_request.number, pull_request.body.clone());
    let line = report::pull_request::failure_line(case, &log.details.script, &|text| {
        context.reporter.redactor.text(text)
    });
    if let Some(settings) = &context.config().github {
        let amend = async {
            GitHub::connect(settings, &context.shared.github_cache)?
                .amend(
                    number,
                    |body| delivery::with_failure(body, &line),
                    &body.unwrap_or_default(),
                )
                .await
        };
        log.notes
            .extend(context.unless_stopped(amend).await.flatten().err().map(|error| error.message));
    }
    note_place(log, pull_request.head.name.clone(), Some(pull_request))
}

/// The test passes with `fixes`, of which there is at least one.
pub async fn existing(
    validator: &mut Validator<'_>,
    fixes: Vec<ExistingFix>,
    state: &RepairState,
) -> Result<Finding> {
    let (context, case, workspace) = (validator.context, validator.case, validator.workspace);
    describe(&fix_of(state)?, validator.log);
    note_in_batch(validator, state, None);
    let mut findings = Vec::new();
    for fix in fixes {
        let name = fix.name();
        findings.push(match fix {
            ExistingFix::Branch(pending) => {
                push(context, case, *pending, Owner::AnotherCase, workspace, validator.log).await?
            }
            ExistingFix::PullRequest(open) => {
                already_on(&join(context, case, open, validator.log).await)
            }
            ExistingFix::Together(branch) => already_on(&note_place(validator.log, branch, None)),
            ExistingFix::Uncommitted(_) | ExistingFix::Provisional(_) => {
                Finding::new(Verdict::Duplicate, format!("It passes with {name}."))
            }
        });
    }
    let has = |verdict: &Verdict| findings.iter().any(|it| it.verdict == *verdict);
    let verdict =
        [Verdict::NoSafeFix, Verdict::Repaired].into_iter().find(has).unwrap_or(Verdict::Duplicate);
    let reasons: Vec<_> = findings.into_iter().map(|it| it.reason).collect();
    Ok(Finding::new(verdict, reasons.join(" ")))
}
