//! One cause gets one repair. Before a cause is repaired, the script is tried on the fixes that
//! exist for its cause.

use super::{
    bench::{Bench, Witness},
    mending::{Edit, Mending, Trial},
};
use crate::{
    change::{self, Change},
    config::Handover,
    delivery::{self, History, PendingFix},
    error::Result,
    github::{GitHub, PullRequest},
    script::Sources,
    text::regex,
    threads::lock,
};

/// A validated fix that is on no branch, as in a dry run. It lasts as long as the loop.
#[derive(Clone)]
pub struct Unkept {
    pub title: String,
    pub causes: Vec<String>,
    pub changes: Vec<Change>,
}

pub enum Precedent {
    PullRequest(PullRequest),
    PendingFix(Box<PendingFix>),
    Unkept(Unkept),
}

impl Precedent {
    /// As a noun phrase.
    pub fn name(&self) -> String {
        match self {
            Self::PullRequest(open) => format!("the fix in {}", open.html_url),
            Self::PendingFix(parcel) => format!("the fix on the branch {}", parcel.branch),
            Self::Unkept(fix) => format!("the fix for {}", fix.title),
        }
    }
}

/// Claims the current cause. Returns the fixes with which the script passes, or none. Those with
/// which it only gets further stay in `mending`.
pub async fn consult(bench: &mut Bench<'_>, mending: &mut Mending) -> Result<Vec<Precedent>> {
    let (mut used, mut has_tried) = (Vec::new(), false);
    loop {
        bench.record.claims.take_cause(bench.call, &bench.workspace.state, &mending.cause).await?;
        mending.on_github = history(bench).await?;
        if bench.lack_of_runs().is_some() {
            break;
        }
        let Some((precedent, theirs)) = find(bench, mending).await? else { break };
        has_tried = true;
        let Some(changes) = join(bench, &mending.checkpoint, theirs).await? else { break };
        let name = precedent.name();
        bench.say(format!("trying {name}, which has the same cause")).await;
        // A person may have added to it. That is theirs to do, but not ours to build on.
        let objection = bench.guard(&changes, Witness::Trusted).await?.objection();
        if objection.is_some() && !mending.own_causes().is_empty() {
            break;
        }
        let before = mending.checkpoint.clone();
        let (trial, result) = mending.prove(bench, Edit::Borrowed(name.clone()), changes).await?;
        match trial {
            Trial::Passed => {
                mending.validation = Some(result);
                used.push(precedent);
                return Ok(used);
            }
            Trial::Further if objection.is_none() => used.push(precedent),
            Trial::Further => {
                mending.return_to(&before);
                break;
            }
            Trial::Short(_) => {
                mending.notes.push(format!("The script still fails with {name}."));
                break;
            }
        }
    }
    if has_tried {
        bench.workspace.reset_to(&mending.checkpoint).await?;
    }
    Ok(Vec::new())
}

/// With GitHub down the repair goes on, and its delivery looks again.
async fn history(bench: &Bench<'_>) -> Result<History> {
    let config = bench.call.config();
    let Some(settings) = config.github.as_ref().filter(|_| config.git.push) else {
        return Ok(History::default());
    };
    let fetch =
        async { History::fetch(&GitHub::connect(settings)?, &config.git.base_branch).await };
    Ok(bench.call.unless_stopped(fetch).await?.unwrap_or_default())
}

async fn find(bench: &Bench<'_>, mending: &Mending) -> Result<Option<(Precedent, Vec<Change>)>> {
    let cause = &mending.cause;
    let (config, workspace) = (bench.call.config(), bench.workspace);
    if config.handover != Handover::Branch {
        let unkept = lock(&bench.call.shared.unkept);
        let found = unkept.iter().rfind(|it| it.causes.iter().any(|it| it == cause));
        return Ok(found.map(|it| (Precedent::Unkept(it.clone()), it.changes.clone())));
    }
    let repository = &workspace.repository;
    if let Some(open) = mending.on_github.open_for(cause, &config.git.base_branch)
        && let _turn = workspace.state.lock_git(&bench.call.launcher).await?
        && let Some(tip) = repository.remote_branch(&open.head.name, config.github.as_ref()).await?
    {
        // A shallow checkout may lack the commit that the two have in common.
        let start = repository
            .git
            .ask(&["merge-base", &workspace.base, &tip])
            .await?
            .unwrap_or(format!("{tip}^"));
        return Ok(Some((
            Precedent::PullRequest(open.clone()),
            workspace.changes_between(&start, &tip).await?,
        )));
    }
    let stored = delivery::recall(&workspace.state, cause)
        .filter(|_| mending.on_github.refused_for(cause).is_none());
    let Some(parcel) = stored else { return Ok(None) };
    let branch = repository.resolve(&format!("refs/heads/{}", parcel.branch)).await?;
    let pending =
        repository.resolve(&delivery::pending_ref(&parcel.attempt.failure_case_id)).await?;
    let Some(tip) = branch.or(pending.filter(|it| *it == parcel.commit)) else { return Ok(None) };
    // One that stands on other commits would bring them along.
    let start = format!("{}^", parcel.commit);
    if parcel.base_branch != config.git.base_branch
        || !repository.is_ancestor(&start, &workspace.base).await?
    {
        return Ok(None);
    }
    Ok(Some((
        Precedent::PendingFix(Box::new(parcel)),
        workspace.changes_between(&start, &tip).await?,
    )))
}

/// Puts `theirs` on top of `checkpoint` in the workspace, as far as this script uses it. `None` when
/// they clash, or when that adds nothing.
async fn join(
    bench: &Bench<'_>,
    checkpoint: &[Change],
    theirs: Vec<Change>,
) -> Result<Option<Vec<Change>>> {
    let workspace = bench.workspace;
    for change in &theirs {
        let Some(merged) = change::rebase(change, workspace.read(&change.path)) else {
            return Ok(None);
        };
        workspace.write(&change.path, merged.as_deref())?;
    }
    let sources = Sources::load(&workspace.root, &bench.script);
    let mut changes = workspace.changes().await?;
    changes.retain(|change| {
        !regex!(r"\.[cm]?[jt]sx?$").is_match(&change.path)
            || sources.scripts.iter().any(|it| it.path == change.path)
    });
    workspace.reset_to(&changes).await?;
    Ok((changes != checkpoint).then_some(changes))
}
