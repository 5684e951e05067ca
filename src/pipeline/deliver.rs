//! What becomes of a validated change: a commit and its delivery, or on the command line a diff, a
//! patch or an edit to the working files.

use std::path::{Path, PathBuf};

use super::{
    Conclusion, LoopContext,
    batch::{FixedTest, Placement},
    case::CaseLog,
    evaluate::{Outcome, evaluate},
    related_tests::edits_only_own_test,
    repair_state::RepairState,
    validator::Validator,
};
use crate::{
    change::{self, Change},
    config::Handover,
    delivery::{self, PendingFix, patch},
    error::{Code, Error, IoContext, Result},
    event::Event,
    files,
    github::{GitHub, PullRequest},
    repair::{
        Author, Candidate,
        existing_fix::{ExistingFix, UncommittedFix},
    },
    report::{self, Fix, pull_request::Story},
    threads::lock,
    triage::Finding,
    types::{Assurance, Culprit, FailureCase, FixAttempt, Verdict},
    workspace::Workspace,
};

/// Hands over the repair in `state`, which this case has made.
pub async fn own(
    validator: &mut Validator<'_>,
    attempt: FixAttempt,
    state: &mut RepairState,
) -> Result<Conclusion> {
    if validator.context.config().handover == Handover::Branch {
        return commit(validator, attempt, state).await;
    }
    without_commit(validator, attempt, state).map(Conclusion::Ended)
}

/// Gathers what the reports say of the repair.
fn fix_of(state: &RepairState) -> Result<Fix> {
    let proof = state.proof().ok_or_else(|| Error::internal("a repair has no proof"))?;
    Ok(Fix {
        changes: state.current.changes.clone(),
        authors: state.authors(),
        ruling: proof.ruling.clone(),
        comparison: proof.comparison.clone(),
        reference_commit: state.reference.as_ref().ok().and_then(|it| it.passing.commit.clone()),
        notes: [&proof.related_tests[..], &state.notes].concat(),
    })
}

fn describe(fix: &Fix, log: &mut CaseLog) {
    log.summary.changes = Some(report::explained(&fix.changes, &fix.authors));
    log.summary.assurance = Some(fix.assurance());
    log.summary.diagnosis = fix.diagnosis().map(str::to_owned);
    log.details.diff = change::unified(&fix.changes);
    (log.details.findings, log.details.evidence) = (fix.findings(), fix.evidence());
    log.details.app_diff = fix.app_diff();
    log.details.notes = fix.notes_for_reviewer();
}

async fn commit(
    validator: &mut Validator<'_>,
    attempt: FixAttempt,
    state: &mut RepairState,
) -> Result<Conclusion> {
    let (config, case, workspace) =
        (validator.context.config(), validator.case, validator.workspace);
    let hide = |text: &str| config.redactor.text(text);
    let script = validator.script.clone();
    let message = report::pull_request::commit_message(&fix_of(state)?, case, &script, &hide);
    let commit = match delivery::commit(
        workspace,
        &state.current.changes,
        &message,
        config.git.author.as_ref(),
    )
    .await
    {
        Ok(commit) => commit,
        Err(error) => {
            keep_uncommitted(validator, &state.current.changes)?;
            if error.code == Code::Stopped {
                return Err(error);
            }
            // This is not `environment`: each further try would run the test again, to the same end.
            let reason = format!(
                "The fix is proved, but it could not be committed. {}. Apply its patch and commit \
                 it yourself, or remove that cause and run again.",
                error.message.trim_end().trim_end_matches('.')
            );
            return Ok(Conclusion::Ended(Finding::new(Verdict::NoSafeFix, reason)));
        }
    };

    // A hook, such as a formatter, may have changed it. Only what has passed the gate is delivered.
    let changes = workspace.changes_between(&workspace.base, &commit).await?;
    if changes != state.current.changes {
        workspace.reset_to(&changes).await?;
        let mut candidate = Candidate::new(Author::CommitHook, changes);
        match evaluate(validator, state, &mut candidate, None).await? {
            Outcome::Accepted(accepted) => drop(state.keep(validator, candidate, *accepted).await?),
            Outcome::Rejected(rejection) => {
                keep_uncommitted(validator, &state.current.changes)?;
                let reason = report::rejection(&candidate.author, &rejection);
                return Ok(Conclusion::Ended(Finding::new(Verdict::NoSafeFix, reason)));
            }
        }
    }

    let fix = fix_of(state)?;
    describe(&fix, validator.log);
    let switched_off =
        config.guard.allow.iter().map(|rule| format!("The guard's rule '{rule}' is switched off."));
    let notes: Vec<_> = validator
        .log
        .details
        .notes
        .iter()
        .chain(&validator.log.notes)
        .cloned()
        .chain(switched_off)
        .collect();
    let replay = state.race.as_ref().map(|race| {
        let path = files::path_between(&validator.workspace.repository.work_dir, &script);
        report::replay(&race.schedule, case, &path)
    });
    let story = Story {
        case,
        script: &script,
        failure: &state.first_failure.failure.headline,
        blame: state.blame(),
        replay: replay.as_ref(),
        fix: &fix,
        cost_usd: validator.spent(),
        command: &validator.command_line(),
        runs: &validator.log.details.runs,
        notes: &notes,
        causes: &state.causes(),
        hide: &hide,
    };
    let pending = PendingFix {
        failure: delivery::fingerprint(case),
        commit,
        branch: format!("{}{}", config.git.fix_branch_prefix, case.id),
        base_branch: config.git.base_branch.clone(),
        title: report::pull_request::title(&fix, case, &script, &hide),
        body: report::pull_request::body(&story),
        attempt,
        changes: report::explained(&fix.changes, &fix.authors),
        repaired_by: fix.repairer(),
        is_draft: fix.is_draft(),
        assurance: Some(fix.assurance()),
        evidence: Some(hide(&fix.evidence())),
        diagnosis: validator.log.summary.diagnosis.clone(),
        location: validator.log.summary.location.clone(),
        culprit: validator
            .log
            .summary
            .culprit
            .clone()
            .map(|it| Culprit { subject: hide(&it.subject), ..it }),
    };
    if validator.context.seat_for_one_branch().is_some() {
        share_fix(validator, state);
        note_in_batch(validator, state, Some(pending.clone()));
    } else {
        delivery::remember(&workspace.state, &state.own_causes(), &pending)?;
    }
    Ok(Conclusion::Committed(Box::new(pending)))
}

/// Lets the other cases of the loop find a fix that is on no branch.
fn share_fix(validator: &Validator<'_>, state: &RepairState) {
    let (title, changes) = (validator.log.details.title.clone(), state.current.changes.clone());
    lock(&validator.context.shared.uncommitted_fixes).push(UncommittedFix {
        title,
        causes: state.causes(),
        changes,
    });
}

/// Where the fixes of a batch are proved as a whole, the test is to be a part of that.
fn note_in_batch(validator: &mut Validator<'_>, state: &RepairState, own_fix: Option<PendingFix>) {
    let (context, changes) = (validator.context, &state.current.changes);
    let Some(seat) = context.seat.as_ref().filter(|_| context.config().fixes_land_together())
    else {
        return;
    };
    let tests = validator.tests().filter(|it| !it.selection.ids().is_empty());
    seat.note_fixed(FixedTest {
        title: validator.log.details.title.clone(),
        script: validator.script.clone(),
        tests: tests.map(|it| (it.project.clone(), it.selection.ids().to_vec())),
        line: report::pull_request::failure_line(validator.case, &validator.script, &|it| {
            context.reporter.redactor.text(it)
        }),
        causes: state.causes(),
        changes: changes.clone(),
        edits_only_own_test: edits_only_own_test(validator, changes),
        passed_with: validator.passed_with.clone(),
        first_report: validator.first_report.clone(),
        is_author: !state.own_causes().is_empty(),
        own_fix,
    });
    validator.log.fixed_causes = state.causes();
}

/// With `git.together`, waits for the other cases of the batch, and says where the fix has gone. A fix
/// that needs a branch of its own stays committed.
pub async fn with_batch(
    context: &LoopContext,
    case: &FailureCase,
    conclusion: Conclusion,
    workspace: &Workspace,
    log: &mut CaseLog,
) -> Result<Conclusion> {
    let Some(seat) = context.seat_for_one_branch().filter(|_| !log.fixed_causes.is_empty()) else {
        return Ok(conclusion);
    };
    log.claims.release_causes(context).await;
    let (branch, pull_request, notes) =
        match (seat.deliver_together(context, &log.fixed_causes).await, &conclusion) {
            (Some(Placement::Together { branch, pull_request, notes }), _) => {
                (branch, pull_request, notes)
            }
            (Some(Placement::Failed(error)), _) => {
                keep_patch(context, case, workspace, log)?;
                return Err(error);
            }
            (Some(Placement::Apart(why)), Conclusion::Committed(pending)) => {
                log.notes.push(why);
                delivery::remember(&workspace.state, &log.fixed_causes, pending)?;
                return Ok(conclusion);
            }
            _ => return Ok(conclusion),
        };
    let place = note_place(log, branch, pull_request.map(|it| *it));
    let Conclusion::Committed(pending) = conclusion else {
        return Ok(Conclusion::Ended(already_on(&place)));
    };
    log.notes.extend(notes);
    log.summary.repaired_by = Some(pending.repaired_by);
    note_own_fix(log, *pending);
    Ok(Conclusion::Ended(Finding::new(Verdict::Repaired, format!("The fix is on {place}."))))
}

/// Returns that place as a noun phrase.
fn note_place(log: &mut CaseLog, branch: String, pull_request: Option<PullRequest>) -> String {
    let mut place = format!("the branch {branch}");
    log.summary.branch = Some(branch);
    if let Some(PullRequest { number, html_url, .. }) = pull_request {
        place += &format!(", in {html_url}");
        (log.summary.pr_number, log.summary.pr_url) = (Some(number), Some(html_url));
    }
    place
}

fn note_own_fix(log: &mut CaseLog, pending: PendingFix) {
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

fn already_on(place: &str) -> Finding {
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

/// For every handover but a branch.
fn without_commit(
    validator: &mut Validator<'_>,
    attempt: FixAttempt,
    state: &RepairState,
) -> Result<Finding> {
    let (context, workspace) = (validator.context, validator.workspace);
    let (changes, home) = (&state.current.changes, &workspace.repository.root);
    let reason = match &context.config().handover {
        Handover::WorkingFiles => {
            if let Err(error) = apply(context, home, changes) {
                keep_uncommitted(validator, changes)?;
                return Err(error);
            }
            let paths: Vec<_> = changes.iter().map(|it| it.path.as_str()).collect();
            format!("The fix is written to {}.", paths.join(", "))
        }
        Handover::Patch { folder, why } => {
            let file = patch::file_in(folder, &validator.case.id);
            patch::write(&file, &change::unified(changes))?;
            let file =
                files::relative_to(home, &file).unwrap_or_else(|| file.display().to_string());
            validator.log.details.patch_file = Some(file.clone());
            format!("{why} The fix is in {file}.")
        }
        _ => "The fix is validated. This was a dry run, so nothing is kept.".to_owned(),
    };
    share_fix(validator, state);
    note_in_batch(validator, state, None);
    let fix = fix_of(state)?;
    describe(&fix, validator.log);
    validator.log.notes.insert(0, fix.evidence());
    validator.log.summary.repaired_by = Some(fix.repairer());
    validator.log.summary.successful_attempt = Some(attempt);
    Ok(Finding::new(Verdict::Repaired, reason))
}

/// The cases of a batch start from one base, so a fix is added to those before it.
fn apply(context: &LoopContext, home: &Path, changes: &[Change]) -> Result<()> {
    let Some(seat) = &context.seat else { return write_back(home, changes) };
    let mut applied = lock(&seat.batch.applied);
    let all = change::combined(&applied, changes).ok_or_else(|| {
        Error::new(
            Code::Repository,
            "Another fix of this run changes the same lines. Run `fixwright fix --apply` again.",
        )
    })?;
    write_back(home, &change::between(&applied, &all))?;
    *applied = all;
    Ok(())
}

/// Writes nothing unless every file is still as it was when the repair began.
fn write_back(home: &Path, changes: &[Change]) -> Result<()> {
    let mut results = Vec::new();
    for change in changes {
        let path = home.join(&change.path);
        let after =
            change.in_line_ends_of(std::fs::read(&path).ok().as_deref()).ok_or_else(|| {
                let message =
                    format!("{} was changed during the repair, and is left as it is.", change.path);
                Error::new(Code::Repository, message)
            })?;
        results.push((path, after));
    }
    results.into_iter().try_for_each(|(path, after)| match after {
        Some(bytes) => files::write_in_place(&path, &bytes).doing("write", &path),
        None => files::remove(&path),
    })
}

fn keep_uncommitted(validator: &mut Validator<'_>, changes: &[Change]) -> Result<()> {
    validator.log.details.diff = change::unified(changes);
    keep_patch(validator.context, validator.case, validator.workspace, validator.log)
}

/// Writes the diff in `log` to a file, and notes where.
fn keep_patch(
    context: &LoopContext,
    case: &FailureCase,
    workspace: &Workspace,
    log: &mut CaseLog,
) -> Result<()> {
    let file = patch_place(context, case, workspace);
    patch::write(&file, &log.details.diff)?;
    log.notes.push(format!("The validated change is kept in {}.", file.display()));
    let relative = files::relative_to(&workspace.repository.root, &file);
    log.details.patch_file = Some(relative.unwrap_or_else(|| file.display().to_string()));
    Ok(())
}

fn patch_place(context: &LoopContext, case: &FailureCase, workspace: &Workspace) -> PathBuf {
    patch::place(&case.id, &context.config().work_dir, &workspace.state, &context.host.env)
}
