//! One change of an app often breaks several locators of a test. So a trial is watched: when a later
//! call is stuck and the healer knows its element, the test goes on with that, and waits out no timeout.
//!
//! Such a run proves nothing. Its edits are added to the candidate, which is then tried afresh.

use std::sync::{Arc, Mutex};

use tokio::sync::mpsc;

use super::{
    cause,
    repair_state::{Checkpoint, RepairState},
    reproduce::location_of,
    validator::Validator,
};
use crate::{
    baseline::{fault_of, locator_of},
    change::{self, Change},
    evidence::{Evidence, LiveRun, Moment, SavedPage},
    guard::Ruling,
    history::AppChange,
    page::{Locator, Page},
    playwright::{held::HeldTest, title},
    redact::Redactor,
    repair::{
        Author, Candidate,
        app_diff::{self, Subject},
        locator::{self, Basis, Request},
    },
    script::Sources,
    threads::{blocking, lock},
    triage::triage,
    verify::{Reference, WriteGate},
};

type Guard = Box<dyn Fn(&[Change]) -> Ruling + Send + Sync>;
/// Each changed file, whole, with its path.
type EditedFiles = Vec<(String, String)>;

/// An edit for a call that was stuck.
pub struct LaterEdit {
    pub author: Author,
    /// The failure that the call was about to become, in the code that was running.
    pub from: Checkpoint,
    /// All that differs from the base, with this edit and those before it.
    pub changes: Vec<Change>,
}

/// What is known while the trial of one candidate runs.
pub struct Watcher {
    script: String,
    sources: Sources,
    /// Those of the candidate.
    changes: Vec<Change>,
    /// The failure that the candidate is to get past.
    failure: Arc<Evidence>,
    reference: Arc<Reference>,
    app_change: Option<Arc<AppChange>>,
    redactor: Redactor,
    guard: Guard,
}

/// What a watched run has met.
#[derive(Default)]
pub struct Watched {
    /// Whether the test went on with a locator that is not in its source.
    pub has_substituted: bool,
    pub edits: Vec<LaterEdit>,
}

struct Proposal {
    edit: LaterEdit,
    locator: Locator,
    /// Where the elements that it finds stand in the page.
    places: Vec<Option<usize>>,
}

impl Watcher {
    /// There is none without a reference, or where the gate cannot hold every write. The workspace
    /// must hold the candidate.
    pub async fn of(
        validator: &Validator<'_>,
        state: &RepairState,
        candidate: &Candidate,
    ) -> crate::error::Result<Option<Arc<Self>>> {
        let is_healers =
            matches!(candidate.author, Author::Healer(_) | Author::AppDiff(_) | Author::Steps(_));
        let Some(reference) =
            state.reference.clone().ok().filter(|it| is_healers && it.holes.is_empty())
        else {
            return Ok(None);
        };
        Ok(Some(Arc::new(Self {
            script: validator.script.clone(),
            sources: blocking(validator.source_loader()).await?,
            changes: candidate.changes.clone(),
            failure: state.current.failure.clone(),
            reference,
            app_change: state.change_for(&state.current.failure).await?,
            redactor: validator.context.config().redactor.clone(),
            guard: Box::new(validator.guard_for_thread()),
        })))
    }

    /// Follows a run until it ends.
    pub async fn watch(
        self: Arc<Self>,
        mut holds: mpsc::UnboundedReceiver<HeldTest>,
        gate: Arc<Mutex<WriteGate>>,
    ) -> Watched {
        let (mut watched, mut run) = (Watched::default(), LiveRun::default());
        // For each call that went on with another locator, how many edits there were before it.
        let mut substituted: Vec<(String, usize)> = Vec::new();
        let known_calls = self.failure.earlier_calls().filter(|it| it.selector.is_some()).count();
        let mut successes = 0;
        while let Some(held) = holds.recv().await {
            let Some(call) = run.follow(&held.event).filter(|it| it.selector.is_some()) else {
                continue;
            };
            let id = held.event.id.clone();
            if !title::fits(&self.reference.test, &call.test) {
                continue;
            }
            match held.event.moment {
                Moment::Start => {}
                Moment::Success => match substituted.iter().find(|it| it.0 == id) {
                    // The old locator has found its element after all, so the page was only slow.
                    Some(&(_, before)) => {
                        watched.edits.truncate(before);
                        return watched;
                    }
                    None => successes += 1,
                },
                // The candidate's own step must get through by itself.
                Moment::Stuck if successes <= known_calls => {}
                Moment::Stuck => {
                    let so_far =
                        watched.edits.last().map_or(&self.changes, |it| &it.changes).clone();
                    let Some(Proposal { edit, locator, .. }) =
                        self.propose(&held, &mut run, so_far.clone()).await
                    else {
                        continue;
                    };
                    if edit.author.is_guessing() {
                        lock(&gate).distrust_elements();
                    }
                    watched.has_substituted = true;
                    if held.retry(Some(&locator)).await != Ok(true) {
                        // The call may have been made in part, so this run no longer counts.
                        held.stop().await;
                        return watched;
                    }
                    run.substitute(&id, &locator);
                    substituted.push((id, watched.edits.len()));
                    watched.edits.extend((edit.changes != so_far).then_some(edit));
                }
            }
        }
        watched
    }

    /// Returns an edit only if the real browser finds what our own engine has found.
    async fn propose(
        self: &Arc<Self>,
        held: &HeldTest,
        run: &mut LiveRun,
        so_far: Vec<Change>,
    ) -> Option<Proposal> {
        let live = held.read().await.ok()?;
        run.add_faults(&live);
        let (watcher, run, id) = (self.clone(), run.clone(), held.event.id.clone());
        let proposal =
            blocking(move || watcher.for_page(&run, &id, &live.page, so_far)).await.ok()??;
        (held.find(&proposal.locator).await.ok()?.places == proposal.places).then_some(proposal)
    }

    fn for_page(
        &self,
        run: &LiveRun,
        id: &str,
        saved: &Arc<SavedPage>,
        so_far: Vec<Change>,
    ) -> Option<Proposal> {
        let failure = Arc::new(run.as_failure(id, saved, &self.failure)?);
        // A call that did not succeed in the reference either is one that the test can do without.
        let own = locator_of(failure.failed_call()?.selector.as_deref(), &self.redactor);
        self.reference.passing.steps.iter().find(|it| it.locator == own)?;
        let old_page = self.reference.page_of_step(&failure, &self.redactor)?;
        let request = Request {
            evidence: &failure,
            sources: &self.sources,
            step_name: "",
            old_page: Some(&old_page),
        };
        let is_usual = |it: &_| {
            fault_of(it, &self.redactor)
                .is_some_and(|it| self.reference.passing.faults.contains(&it))
        };
        if triage(&failure, &self.sources, &|| locator::has_successor(&request), &is_usual)
            .is_some()
        {
            return None;
        }

        let (author, files, locator) = self.fix_by_diff(&request).or_else(|| {
            let fix = locator::propose(&request)
                .fixes
                .into_iter()
                .next()
                .filter(|it| it.basis == Basis::ClearMatch)?;
            let (files, locator) = (fix.files.clone(), fix.locator.clone());
            Some((Author::Healer(Box::new(fix)), files, locator))
        })?;
        let changes = self.merged(so_far, files)?;
        // Other words in a check wait for a run of their own, which asks the app's diff about them.
        let known = (self.guard)(&self.changes).violations.len();
        if (self.guard)(&changes).violations.len() > known {
            return None;
        }
        let page = Page::new(&saved.root);
        let found = page.find(&locator).ok()?;
        let places =
            found.iter().map(|&it| page.elements().position(|other| other == it)).collect();
        let from = Checkpoint {
            changes: self.changes.clone(),
            cause: cause::of(&failure, &self.sources, &self.script),
            location: location_of(&failure, &self.sources),
            failure: failure.clone(),
        };
        Some(Proposal { edit: LaterEdit { author, from, changes }, locator, places })
    }

    fn fix_by_diff(&self, request: &Request) -> Option<(Author, EditedFiles, Locator)> {
        let fix = app_diff::propose(request, &self.app_change.as_ref()?.diff).into_iter().next()?;
        let Subject::Locator { locator, .. } = fix.subject.clone() else { return None };
        let files = fix.files.clone();
        Some((Author::AppDiff(Box::new(fix)), files, locator))
    }

    /// `files` are edits of the code that is running. Returns `None` when they touch an edited line.
    fn merged(&self, mut changes: Vec<Change>, files: EditedFiles) -> Option<Vec<Change>> {
        for (path, text) in files {
            let running = self.sources.scripts.iter().find(|it| it.path == path)?.text.clone();
            let edit = Change { path, before: Some(running.into()), after: Some(text.into()) };
            match changes.iter_mut().find(|it| it.path == edit.path) {
                Some(known) => known.after = change::rebase(&edit, known.after.clone())?,
                None => changes.push(edit),
            }
        }
        Some(changes)
    }
}
