//! `git.together`: once every case has its verdict, the fixes become the commits of one branch. Those
//! that must be drafts get a second one, so that they do not hold up the rest.

use std::{collections::HashMap, time::Instant};

use super::{
    FixedTest, Seat, Site,
    turns::Wait,
    whole::{Failing, failing_with, used_by},
};
use crate::{
    change::{self, Change},
    delivery::{
        self, Marker,
        together::{Destination, Part},
    },
    error::{Error, Result},
    event::Event,
    github::PullRequest,
    pipeline::LoopContext,
    report::{self, pull_request},
    threads::lock,
};

/// Where the fix of a cause has gone.
#[derive(Clone)]
pub enum Placement {
    Together {
        branch: String,
        pull_request: Option<Box<PullRequest>>,
        notes: Vec<String>,
    },
    /// It needs a branch of its own. It comes with a sentence that says why.
    Apart(String),
    Failed(Error),
}

impl Seat {
    /// Waits for the other cases. Returns where the fixes of `causes` are, if this batch has made them.
    pub async fn deliver_together(
        &self,
        context: &LoopContext,
        causes: &[String],
    ) -> Option<Placement> {
        self.wait(Wait::End).await;
        let (batch, started) = (&self.batch, Instant::now());
        let site = batch.site.get()?;
        let deliver = async || {
            let fixed = lock(&batch.fixed).clone();
            let mut placements = HashMap::new();
            for are_drafts in [false, true] {
                let own = fixed
                    .iter()
                    .filter(|it| it.own_fix.as_ref().is_some_and(|it| it.is_draft == are_drafts));
                let own: Vec<_> = own.collect();
                if !own.is_empty()
                    && let Err(error) =
                        deliver_group(context, site, &own, &fixed, are_drafts, &mut placements)
                            .await
                {
                    for cause in own.iter().flat_map(|it| &it.causes) {
                        placements.entry(cause.clone()).or_insert(Placement::Failed(error.clone()));
                    }
                }
            }
            placements
        };
        let placements = batch.placements.get_or_init(deliver).await;
        lock(&self.clock).waited += started.elapsed();
        causes.iter().rev().find_map(|it| placements.get(it)).cloned()
    }
}

/// A fix of this batch as a part of the branch, with each test that it fixes in its description.
async fn part_of(site: &Site, own: &FixedTest, fixed: &[FixedTest]) -> Result<Option<Part>> {
    let Some(pending) = &own.own_fix else { return Ok(None) };
    let mut body = pending.body.clone();
    for test in fixed.iter().filter(|it| it.causes.iter().any(|it| own.causes.contains(it))) {
        body = delivery::with_failure(&body, &test.line).unwrap_or(body);
    }
    Ok(Some(Part {
        message: site.workspace.git.message_of(&pending.commit).await?,
        causes: own.causes.clone(),
        edit: Marker::read(&pending.body).unwrap_or_default().edit,
        changes: own.changes.clone(),
        description: Some(body),
    }))
}

async fn deliver_group(
    context: &LoopContext,
    site: &Site,
    own: &[&FixedTest],
    fixed: &[FixedTest],
    are_drafts: bool,
    placements: &mut HashMap<String, Placement>,
) -> Result<()> {
    let (config, workspace, cache) =
        (context.config(), &site.workspace, &context.shared.github_cache);
    let turn = workspace.state.lock_git(&context.launcher).await?;
    let (destination, mut parts) =
        context.unless_stopped(Destination::find(workspace, config, cache, are_drafts)).await??;
    drop(turn);
    // An earlier commit gives way to a new fix of its cause.
    let is_outdated = |part: &Part, test: &FixedTest| {
        test.causes.iter().any(|it| part.causes.contains(it))
            && change::combined(&part.changes, &test.changes).is_none()
    };
    parts.retain(|part| !own.iter().any(|test| is_outdated(part, test)));
    for test in own {
        parts.extend(part_of(site, test, fixed).await?);
    }
    let (parts, changes) = proved_parts(context, site, parts, fixed, placements).await?;
    if parts.iter().all(|it| it.description.is_none()) {
        return Ok(());
    }

    workspace.reset_to(&[]).await?;
    let tip = delivery::together::commit_all(workspace, &parts, config.git.author.as_ref()).await?;
    workspace.make_way_for_hooks().await?;
    let hide = |text: &str| config.redactor.text(text);
    let (title, body) = pull_request::together(&parts, &changes, are_drafts, &hide);
    let _turn = workspace.state.lock_git(&context.launcher).await?;
    let delivery = destination.deliver(&tip, (&title, &body), workspace, config, cache);
    let delivered = context.unless_stopped(delivery).await??;
    if let Some(created) = delivered.pull_request.as_ref().filter(|_| delivered.is_news) {
        context.reporter.emit(Event::PrCreated(&created.html_url)).await;
    }
    let (pull_request, notes) = (delivered.pull_request.map(Box::new), delivered.notes);
    let placement = Placement::Together { branch: destination.branch, pull_request, notes };
    for cause in parts.iter().flat_map(|it| &it.causes) {
        placements.entry(cause.clone()).or_insert(placement.clone());
    }
    Ok(())
}

/// Leaves out each part that clashes with an earlier one, or with which a test fails beside the others.
/// Returns the rest, with all their changes.
async fn proved_parts(
    context: &LoopContext,
    site: &Site,
    mut parts: Vec<Part>,
    fixed: &[FixedTest],
    placements: &mut HashMap<String, Placement>,
) -> Result<(Vec<Part>, Vec<Change>)> {
    let mut set_apart = |part: &Part, why: String| {
        // Its last cause is its own. It may have the fixes of earlier ones from other cases.
        if let Some(cause) = part.causes.last().filter(|_| part.description.is_some()) {
            placements.insert(cause.clone(), Placement::Apart(why));
        }
    };
    loop {
        let mut changes = Vec::new();
        parts.retain(|part| match change::combined(&changes, &part.changes) {
            Some(all) => {
                changes = all;
                true
            }
            None => {
                set_apart(part, report::clashes_with_other_fix());
                false
            }
        });
        let has_fix = |cause: &String| parts.iter().any(|it| it.causes.contains(cause));
        let tests: Vec<_> = fixed.iter().filter(|it| it.causes.iter().all(has_fix)).collect();
        let failing = failing_with(context, site, &changes, &tests).await?;
        let mut suspects: Vec<_> = failing
            .iter()
            .filter_map(|it| Some((suspect_for(it, site, &parts, fixed)?, it)))
            .collect();
        if suspects.is_empty() {
            return Ok((parts, changes));
        }
        suspects.sort_by_key(|it| std::cmp::Reverse(it.0));
        suspects.dedup_by_key(|it| it.0);
        for (index, test) in suspects {
            set_apart(&parts.remove(index), report::fails_beside_other_fixes(&test.title));
        }
    }
}

/// The part to leave out for a test that fails: its own new fix, else an earlier commit that no failure
/// needs any more, else the last new fix that it uses.
fn suspect_for(test: &Failing, site: &Site, parts: &[Part], fixed: &[FixedTest]) -> Option<usize> {
    let is_new = |part: &Part| part.description.is_some();
    let is_used = |part: &Part| !used_by(site, &test.script, &part.changes).is_empty();
    let is_needed =
        |part: &Part| fixed.iter().flat_map(|it| &it.causes).any(|it| part.causes.contains(it));
    let last = |fits: &dyn Fn(&Part) -> bool| parts.iter().rposition(fits);
    last(&|it| is_new(it) && test.causes.last().is_some_and(|cause| it.causes.contains(cause)))
        .or_else(|| last(&|it| !is_needed(it) && is_used(it)))
        .or_else(|| last(&|it| is_new(it) && is_used(it)))
        .or_else(|| last(&is_new))
}
