//! Gives the agent a live page, once it asks for one. The agent is editing the case's workspace
//! meanwhile, so that run has a workspace of its own.

use tokio::sync::mpsc::UnboundedReceiver;

use super::{explore, repair_state::RepairState, validator::Validator};
use crate::{
    agent::LiveCall, change::Change, config::Handover, error::Result, runner::Oversight,
    threads::lock, workspace::Workspace,
};

/// Answers `calls` until there are no more. A call that is dropped tells the agent that there is no page.
/// The caller restores the case's own set-up, once it has read the agent's edits.
pub async fn serve(
    validator: &mut Validator<'_>,
    state: &RepairState,
    mut calls: UnboundedReceiver<LiveCall>,
) -> Result<()> {
    let Some(first) = calls.recv().await else { return Ok(()) };
    if validator.shortage_of(1 + validator.passes_needed()).is_some() {
        return Ok(());
    }
    let Some((oversight, holding)) = explore::prepare(validator, state) else { return Ok(()) };
    let redactor = validator.context.config().redactor.clone();
    let answering = async move {
        let (held, gate) = holding.reached().await?;
        held.read().await.ok()?;
        lock(&gate).close();
        let mut next = Some(first);
        while let Some(call) = next {
            call.answer(&held, &gate, &redactor).await;
            next = calls.recv().await;
        }
        held.stop().await;
        Some(())
    };
    let own = validator.workspace;
    let mut workspace = Workspace::reserve(&own.repository, &own.state, &own.base)?;
    let (ended, _) = tokio::join!(
        run_in(validator, &mut workspace, &state.current.changes, oversight),
        answering
    );
    workspace.remove(validator.context.config().handover != Handover::Nothing).await?;
    ended
}

async fn run_in(
    validator: &mut Validator<'_>,
    workspace: &mut Workspace,
    changes: &[Change],
    oversight: Oversight,
) -> Result<()> {
    let config = validator.context.config();
    workspace.fill(&config.workspace).await?;
    let (runner, _services) = validator.set_up_beside(workspace).await?;
    changes.iter().try_for_each(|it| workspace.write(&it.path, it.after.as_deref()))?;
    let folder = workspace.scratch.path.join("run");
    let mut invocation = runner
        .invocation(&config.validation.runner, &validator.script, validator.case, &folder)
        .await?;
    runner.reset_data(config).await?;
    validator.count_run()?;
    let run = runner.run(&mut invocation, folder, !changes.is_empty(), oversight).await?;
    validator.log_exploring_run(run.duration).await;
    Ok(())
}
