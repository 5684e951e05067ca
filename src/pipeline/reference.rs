//! Takes the reference from the test's baseline, and keeps that baseline up to date.

use std::sync::Arc;

use super::{repair_state::RepairState, validator::Validator};
use crate::{
    baseline::{self, BaselineFile, Recording},
    config::Handover,
    error::Result,
    evidence::{Evidence, Trace},
    report,
    threads::blocking,
    verify::{Doubt, Reference},
};

/// The reference, or the reason why there is none.
pub type Loaded = std::result::Result<Arc<Reference>, Doubt>;

fn file_of(validator: &Validator<'_>, failure: &Evidence) -> BaselineFile {
    BaselineFile::of(&validator.workspace.state.baselines(), &validator.script, failure.test())
}

pub async fn load(validator: &mut Validator<'_>, failure: &Arc<Evidence>) -> Result<Loaded> {
    let file = file_of(validator, failure);
    let recordings = blocking(move || file.load()).await?.unwrap_or_else(|unreadable| {
        validator.log.notes.push(report::unreadable_baseline(&unreadable));
        Vec::new()
    });
    if recordings.is_empty() {
        return Ok(Err(Doubt::NoBaseline));
    }
    Ok(choose(validator, recordings, failure).await?.ok_or(Doubt::StepNotInBaseline))
}

/// Takes the first of `recordings` that has the step which fails.
pub async fn choose(
    validator: &Validator<'_>,
    recordings: Vec<Recording>,
    failure: &Arc<Evidence>,
) -> Result<Option<Arc<Reference>>> {
    let (failure, redactor) = (failure.clone(), validator.context.config().redactor.clone());
    let load = validator.source_loader();
    let choose = move || Reference::choose(recordings, &failure, &load(), &redactor);
    Ok(blocking(choose).await?.map(Arc::new))
}

/// Keeps a run in which the untouched test passed.
pub async fn record(validator: &mut Validator<'_>, trace: Box<Trace>) -> Result<()> {
    let (folder, script) = (validator.workspace.state.baselines(), validator.script.clone());
    let redactor = validator.context.config().redactor.clone();
    save(validator, move || baseline::record(&folder, &script, &trace, &redactor).map(drop)).await
}

/// Keeps the run that proved a repair. The old reference stays beside it, since the test keeps its
/// old locators until the fix is merged.
pub async fn renew(validator: &mut Validator<'_>, state: &RepairState) -> Result<()> {
    let Some(proof) = state.proof() else { return Ok(()) };
    let Some(mut recording) = proof.recording.clone() else { return Ok(()) };
    recording.is_unverified = !proof.comparison.is_verified();
    state.noise().mark(&mut recording);
    let older = state.reference.iter().map(|reference| reference.passing.clone());
    let recordings = [recording].into_iter().chain(older).collect();
    let file = file_of(validator, &state.first_failure);
    save(validator, move || file.save(recordings)).await
}

/// A dry run keeps nothing, and a baseline that cannot be written costs no repair.
pub async fn save(
    validator: &mut Validator<'_>,
    write: impl FnOnce() -> Result<()> + Send + 'static,
) -> Result<()> {
    if validator.context.config().handover != Handover::Nothing {
        let written = blocking(write).await?;
        validator.log.notes.extend(written.err().map(|error| error.message));
    }
    Ok(())
}
