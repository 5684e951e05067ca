//! Asks the app's history about a failure: for a run in which the test passed, for the commit that
//! broke it, and for what that commit changed.

use std::sync::{Arc, Mutex};

use super::{
    commit_search::CommitSearch, old_runs, reference, repair_state::RepairState,
    validator::Validator,
};
use crate::{
    config::Start,
    error::Result,
    evidence::Evidence,
    history::{AppChange, AppHistory, AppSource, Commit, Obstacle, Seen, Suspect},
    report::{self, Blame},
    threads::{blocking, lock},
    types::Culprit,
};

/// The patch of the commit to blame has at most this many files.
const MAX_FILES_IN_PATCH: usize = 20;

pub struct HistoryFindings {
    history: AppHistory,
    /// The number of a commit before which the test was seen to pass, or at least to get further.
    good: Option<usize>,
    suspects: Vec<Suspect>,
    /// The change that was read last, with the number of its oldest commit.
    change: Mutex<Option<(usize, Arc<AppChange>)>>,
    pub blame: Option<Blame>,
    /// Whether the test failed in the same way where the branch left its target.
    pub fails_before_branch: bool,
}

/// What is asked of the history, beside a reference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    ReferenceOnly,
    Culprit,
}

/// Gives `state` the findings, and a reference from git if there is one.
pub async fn consult(
    validator: &mut Validator<'_>,
    state: &mut RepairState,
    question: Question,
) -> Result<()> {
    let (context, runs_before) = (validator.context, validator.log.runs);
    let mut found = CommitSearch::begin(validator, state).await?;
    lock(&context.shared.waiting_tests).retain(|it| old_runs::key_of(&it.ids[0]) != found.test);
    let mut shared = context.unless_stopped(context.shared.old_runs.lock()).await?;
    shared.forget_if_old();
    found.run(validator, state, &mut shared, question).await?;
    let fails_before_branch = found.fails_before_branch();
    let CommitSearch { history, search, suspects, cause, recording, obstacle, .. } = found;
    let culprit = search.culprit().filter(|_| question == Question::Culprit);
    shared.culprits.extend(culprit.map(|it| (cause, history.commit(it).id.clone())));
    validator.restore_set_up().await?;
    drop(shared);

    // A run that was kept on another day is no better than a baseline.
    if let Some(recording) =
        recording.filter(|_| search.passing().is_some() || state.reference.is_err())
        && let Some(reference) =
            reference::choose(validator, vec![recording], &state.first_failure).await?
    {
        state.reference = Ok(reference);
    }
    // Nothing says that the app is in this repository, unless it is served from it or the diff has a clue.
    let is_app_here = !suspects.is_empty()
        || !matches!(obstacle, Some(Obstacle::NotServed | Obstacle::SwitchedOff));
    if is_app_here && search.passing().is_none() && (state.reference.is_err() || culprit.is_none())
    {
        let runs = validator.log.runs - runs_before;
        validator.log.notes.extend(report::no_old_pass(
            obstacle.as_ref(),
            runs,
            search.has_failed_throughout(),
        ));
    }
    let good = search.passing().or(search.good());
    let mut findings = HistoryFindings {
        history,
        good,
        suspects,
        change: Mutex::default(),
        blame: None,
        fails_before_branch,
    };
    match (culprit, search.range()) {
        (Some(number), _) => findings.blame(validator, number, &state.first_failure).await?,
        (None, Some(range)) if question == Question::Culprit => {
            let [newest, oldest] =
                [range.start(), range.end()].map(|&it| findings.history.commit(it).id.as_str());
            validator.log.notes.push(report::culprit_among(oldest, newest));
        }
        _ => {}
    }
    state.history = Some(findings);
    Ok(())
}

/// Whether the test passes today with the code from before a commit that the diff points to. That
/// takes at most one run.
pub async fn passes_before_suspect(
    validator: &mut Validator<'_>,
    state: &RepairState,
) -> Result<bool> {
    let failure = &state.first_failure;
    if failure.page.is_none() || validator.obstacle_to_old_runs(failure).is_some() {
        return Ok(false);
    }
    let mut found = CommitSearch::begin(validator, state).await?;
    let Some(number) = found.suspects.first().map(|it| it.number) else { return Ok(false) };
    let context = validator.context;
    let mut shared = context.unless_stopped(context.shared.old_runs.lock()).await?;
    shared.forget_if_old();
    let seen = found.look_before(number, validator, failure, &mut shared).await?;
    validator.restore_set_up().await?;
    Ok(seen == Some(Seen::Passes))
}

pub fn app_source(validator: &Validator<'_>) -> AppSource {
    let test_files = validator.sources().scripts.into_iter().map(|it| it.path).collect();
    AppSource { git: validator.workspace.repository.git.clone(), test_files }
}

/// Whether the commit is our own, and stands for the working files.
pub fn is_uncommitted(validator: &Validator<'_>, commit: &Commit) -> bool {
    validator.context.config().start == Start::WorkingFiles && commit.id == validator.workspace.base
}

impl HistoryFindings {
    /// The app's change in which the cause of `failure` is to be sought, if anything points to one.
    /// Each that is returned holds the earlier ones.
    pub async fn change_for(&self, failure: &Evidence) -> Result<Option<Arc<AppChange>>> {
        let suspects = match self.good {
            Some(_) => Vec::new(),
            None => self.history.suspects(failure).await?,
        };
        let known = lock(&self.change).clone();
        let certain =
            self.good.or(suspects.iter().filter(|it| it.is_conclusive).map(|it| it.number).max());
        let oldest = certain.or(suspects.last().map(|it| it.number));
        let Some(number) = oldest.filter(|it| known.as_ref().is_none_or(|known| known.0 < *it))
        else {
            return Ok(known.map(|it| it.1));
        };
        let since = &self.history.commit(number).parent;
        let change = Arc::new(
            self.history.source.change(since, &self.history.base, certain.is_some()).await?,
        );
        *lock(&self.change) = Some((number, change.clone()));
        Ok(Some(change))
    }

    /// A fix that follows the diff of `path` shows which suspect it was, where no run could.
    pub async fn blame_for_file(
        &mut self,
        validator: &mut Validator<'_>,
        path: &str,
        failure: &Evidence,
    ) -> Result<()> {
        let mut suspects =
            self.suspects.iter().filter(|it| it.files.iter().any(|file| file == path));
        match (&self.blame, suspects.next().map(|it| it.number), suspects.next()) {
            (None, Some(number), None) => self.blame(validator, number, failure).await,
            _ => Ok(()),
        }
    }

    async fn blame(
        &mut self,
        validator: &mut Validator<'_>,
        number: usize,
        failure: &Evidence,
    ) -> Result<()> {
        let on_line = self.history.commit(number);
        let commit = self
            .history
            .culprit_in_merge(on_line, failure)
            .await?
            .unwrap_or_else(|| on_line.clone());
        let suspected =
            self.suspects.iter().filter(|it| it.number == number).flat_map(|it| &it.files);
        let mut files: Vec<_> = commit
            .files
            .iter()
            .filter(|it| suspected.clone().any(|path| path == *it))
            .cloned()
            .collect();

        let mut changed =
            self.history.source.changed_files(&commit.parent, &commit.id, &[]).await?;
        changed.sort_by_key(|it| !files.contains(&it.path));
        let patch = blocking(move || {
            changed.iter().take(MAX_FILES_IN_PATCH).map(|it| it.patch()).collect()
        })
        .await?;
        if files.is_empty() {
            files.clone_from(&commit.files);
        }
        let is_committed = !is_uncommitted(validator, &commit);
        let blame = Blame {
            culprit: Culprit { commit: commit.id, subject: commit.subject, files },
            is_committed,
            patch,
        };
        validator.log.summary.culprit = is_committed.then(|| blame.culprit.clone());
        validator.log.details.blame = Some(blame.sentence());
        validator.log.details.culprit_diff.clone_from(&blame.patch);
        self.blame = Some(blame);
        Ok(())
    }
}
