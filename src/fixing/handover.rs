//! What becomes of a validated change: a commit and its delivery, or on the command line a diff, a
//! patch or an edit to the working files.

use std::path::Path;

use super::{
    Call,
    bench::{Bench, Proof, Witness},
    mending::Mending,
    precedent::{Precedent, Unkept},
    way::Record,
};
use crate::{
    change::{self, Change},
    config::Handover,
    delivery::{self, PendingFix, Story},
    error::{Code, Error, IoContext, Result},
    event::Event,
    files,
    github::{GitHub, PullRequest},
    threads::lock,
    triage::Finding,
    types::{FailureCase, FixAttempt, Verdict},
    workspace::Workspace,
};

const UNVERIFIED: &str = "It is unverified: the script would also pass with a wrong element or value here, so check that it is the right one.";

pub async fn commit(
    bench: &mut Bench<'_>,
    attempt: FixAttempt,
    mending: &Mending,
) -> Result<std::result::Result<PendingFix, Finding>> {
    let (config, case) = (bench.call.config(), bench.case);
    let (mut changes, mut notes) = (mending.checkpoint.clone(), mending.all_notes());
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
        causes: &mending.causes(),
        is_unverified: mending.is_unverified(),
        hide: &hide,
    };

    let message = delivery::message(&story);
    let commit =
        match delivery::commit(bench.workspace, &changes, &message, config.git.author.as_ref())
            .await
        {
            Ok(commit) => commit,
            Err(error) => {
                let kept = keep_patch(bench, &changes)?;
                bench.record.notes.push(kept);
                if error.code == Code::Stopped {
                    return Err(error);
                }
                // Not `environment`: each further try would run the script again, to the same end.
                let reason = format!("The repair could not be committed. {error}");
                return Ok(Err(Finding { verdict: Verdict::NoSafeFix, reason }));
            }
        };
    // A hook, such as a formatter, may have changed it. Only what has been proved is delivered.
    let committed = bench.workspace.changes_between(&bench.workspace.base, &commit).await?;
    if committed != changes {
        changes = committed;
        bench.workspace.reset_to(&changes).await?;
        let objection = match bench
            .guard(&changes, Witness::None)
            .await?
            .objection()
            .or_else(|| bench.lack_of_runs())
        {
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
    let story =
        Story { changes: &changes, runs: &bench.record.details.runs, notes: &notes, ..story };
    Ok(Ok(PendingFix {
        failure: delivery::fingerprint(case),
        commit,
        branch: format!("{}{}", config.git.fix_branch_prefix, case.id),
        base_branch: config.git.base_branch.clone(),
        title: delivery::title(&story),
        body: delivery::body(&story),
        attempt,
        changes: mending.explained(&changes),
        repaired_by: mending.repairer(),
        is_unverified: mending.is_unverified(),
    }))
}

/// `is_own` is false for the fix of another case, or of an earlier run of this one.
pub async fn deliver(
    call: &Call,
    case: &FailureCase,
    mut parcel: PendingFix,
    is_own: bool,
    workspace: &Workspace,
    record: &mut Record,
) -> Result<Finding> {
    let pending_ref = delivery::pending_ref(&parcel.attempt.failure_case_id);
    record.summary.changes = Some(parcel.changes.clone());
    if record.details.diff.is_empty() {
        let start = format!("{}^", parcel.commit);
        record.details.diff =
            change::unified(&workspace.changes_between(&start, &parcel.commit).await?);
    }
    let planned = parcel.branch.clone();
    let _turn = workspace.state.lock_git(&call.launcher).await?;
    let delivery =
        delivery::deliver(&mut parcel, &workspace.repository, &workspace.git, call.config());
    let delivered = call.unless_stopped(delivery).await.flatten().inspect_err(|_| {
        let place = if is_own { &pending_ref } else { &parcel.commit };
        record
            .notes
            .push(format!("The validated commit waits at {place}, and the next run delivers it."));
    })?;
    if let Some(refusal) = delivered.refusal {
        (record.summary.changes, record.details.diff) = (None, String::new());
        return Ok(Finding::new(Verdict::NoSafeFix, refusal));
    }
    if parcel.branch != planned {
        delivery::rename(&workspace.state, &planned, &parcel)?;
    }
    record.notes.extend(delivered.notes);
    record.notes.extend(parcel.is_unverified.then(|| UNVERIFIED.to_owned()));
    let was_there = delivered.was_there || (!is_own && !delivered.is_news);

    record.summary.branch = Some(parcel.branch.clone());
    let mut place = format!("the branch {}", parcel.branch);
    if let Some(pull_request) = delivered.pull_request {
        if !was_there {
            call.reporter.emit(Event::PrCreated(&pull_request.html_url)).await;
        }
        place = join(call, case, pull_request, record).await;
    }
    if is_own {
        record.summary.attempts = parcel.attempt.attempt_number;
        record.summary.successful_attempt = Some(parcel.attempt);
    }
    record.summary.repaired_by = Some(parcel.repaired_by);
    Ok(match was_there {
        true => Finding::new(Verdict::Duplicate, format!("The same fix is already on {place}.")),
        false => Finding::new(Verdict::Repaired, format!("The fix is on {place}.")),
    })
}

/// Lists the case's failure in a pull request that fixes it. Returns where that is, as a noun phrase.
async fn join(
    call: &Call,
    case: &FailureCase,
    pull_request: PullRequest,
    record: &mut Record,
) -> String {
    let PullRequest { number, html_url, head, body, .. } = pull_request;
    let line = delivery::failure_line(case, &record.details.script, &|text| {
        call.reporter.redactor.text(text)
    });
    if let Some(settings) = &call.config().github {
        let amend = async {
            GitHub::connect(settings)?
                .amend(
                    number,
                    |body| delivery::with_failure(body, &line),
                    &body.unwrap_or_default(),
                )
                .await
        };
        record
            .notes
            .extend(call.unless_stopped(amend).await.flatten().err().map(|error| error.message));
    }
    let place = format!("the branch {}, in {html_url}", head.name);
    let summary = &mut record.summary;
    (summary.pr_number, summary.pr_url, summary.branch) =
        (Some(number), Some(html_url), Some(head.name));
    place
}

/// The script passes with `precedents`, of which there is at least one.
pub async fn follow(
    bench: &mut Bench<'_>,
    precedents: Vec<Precedent>,
    mending: &Mending,
) -> Result<Finding> {
    bench.record.details.diff = change::unified(&mending.checkpoint);
    bench.record.summary.changes = Some(mending.explained(&mending.checkpoint));
    let mut findings = Vec::new();
    for precedent in precedents {
        let name = precedent.name();
        findings.push(match precedent {
            Precedent::PendingFix(parcel) => {
                deliver(bench.call, bench.case, *parcel, false, bench.workspace, bench.record)
                    .await?
            }
            Precedent::PullRequest(open) => {
                let place = join(bench.call, bench.case, open, bench.record).await;
                Finding::new(Verdict::Duplicate, format!("The same fix is already on {place}."))
            }
            Precedent::Unkept(_) => {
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
pub fn without_commit(
    bench: &mut Bench<'_>,
    attempt: FixAttempt,
    mending: &Mending,
) -> Result<Finding> {
    let (changes, home) = (&mending.checkpoint, &bench.workspace.repository.root);
    let patch = change::unified(changes);
    let reason = match &bench.call.config().handover {
        Handover::WorkingFiles => {
            if let Err(error) = write_back(home, changes) {
                let kept = keep_patch(bench, changes)?;
                return Err(Error::new(error.code, format!("{error} {kept}")));
            }
            let paths: Vec<_> = changes.iter().map(|it| it.path.as_str()).collect();
            format!("The fix is written to {}.", paths.join(", "))
        }
        Handover::Patch(folder) => {
            let file = folder.join(format!("{}.patch", bench.case.id.replace('/', "-")));
            files::create_ignored_folder(folder)?;
            files::write_atomically(&file, patch.as_bytes())?;
            let file =
                files::relative_to(home, &file).unwrap_or_else(|| file.display().to_string());
            bench.record.details.patch_file = Some(file.clone());
            format!(
                "The pull request comes from a fork, which takes no push. The fix is in {file}."
            )
        }
        _ => "The fix is validated. This was a dry run, so nothing is kept.".to_owned(),
    };
    bench.record.notes.extend(mending.is_unverified().then(|| UNVERIFIED.to_owned()));
    let title = bench.record.details.title.clone();
    lock(&bench.call.shared.unkept).push(Unkept {
        title,
        causes: mending.causes(),
        changes: changes.clone(),
    });
    let summary = &mut bench.record.summary;
    summary.changes = Some(mending.explained(changes));
    summary.repaired_by = Some(mending.repairer());
    summary.successful_attempt = Some(attempt);
    bench.record.details.diff = patch;
    Ok(Finding::new(Verdict::Repaired, reason))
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

/// Returns a sentence that says where.
fn keep_patch(bench: &Bench<'_>, changes: &[Change]) -> Result<String> {
    let patch = bench.workspace.state.case_file(&bench.case.id, "patch");
    files::write_atomically(&patch, change::unified(changes).as_bytes())?;
    Ok(format!("The validated change is kept in {}.", patch.display()))
}
