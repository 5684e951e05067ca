//! Asks the app's history about a failure: for a run in which the test passed, for the commit that
//! broke it, and for what that commit changed.

use std::sync::{Arc, Mutex};

use super::{
    old_runs::{self, OldResult, OldRuns},
    reference,
    repair_state::RepairState,
    validator::Validator,
};
use crate::{
    baseline::Recording,
    config::Start,
    error::Result,
    evidence::Evidence,
    history::{
        AppChange, AppHistory, AppSource, Commit, MAX_COMMITS, Obstacle, Search, Seen, Suspect,
    },
    report::{self, Blame},
    threads::{blocking, lock},
    types::Culprit,
    workspace::installs_packages,
};

/// What the history has shown.
pub struct Hindsight {
    history: AppHistory,
    /// The number of the oldest commit that the test is known to have got past its failure before.
    good: Option<usize>,
    suspects: Vec<Suspect>,
    /// The change that was read last, with the number of its oldest commit.
    change: Mutex<Option<(usize, Arc<AppChange>)>>,
    pub blame: Option<Blame>,
}

/// What is asked of the history, beside a reference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    ReferenceOnly,
    Culprit,
}

/// Gives `state` its hindsight, and a reference from git if one is found.
pub async fn consult(
    validator: &mut Validator<'_>,
    state: &mut RepairState,
    question: Question,
) -> Result<()> {
    let mut inquiry = Inquiry::begin(validator, state).await?;
    let context = validator.context;
    lock(&context.shared.waiting_tests).retain(|it| old_runs::key_of(&it.ids[0]) != inquiry.test);
    let mut shared = context.unless_stopped(context.shared.old_runs.lock()).await?;
    inquiry.recall_kept(validator, &mut shared).await?;

    let runs_before = validator.log.runs;
    let searched = inquiry.search(validator, state, &mut shared, question).await;
    validator.restore_set_up().await?;
    searched?;
    let culprit = inquiry.search.culprit().filter(|_| question == Question::Culprit);
    if let Some(number) = culprit {
        shared.culprits.insert(inquiry.cause.clone(), inquiry.history.commit(number).id.clone());
    }
    drop(shared);

    if let Some(recording) = inquiry.recording.take()
        && let Some(found) =
            reference::choose(validator, vec![recording], &state.first_failure).await?
    {
        state.reference = Ok(found);
    }
    let Inquiry { history, search, suspects, obstacle, .. } = inquiry;
    let is_in_git = !suspects.is_empty()
        || !matches!(obstacle, Some(Obstacle::NotServed | Obstacle::SwitchedOff));
    if search.passing().is_none() && (state.reference.is_err() || culprit.is_none()) && is_in_git {
        validator
            .log
            .notes
            .extend(report::no_old_run(obstacle.as_ref(), validator.log.runs - runs_before));
    }
    let good = search.passing().or(search.good());
    let mut hindsight =
        Hindsight { history, good, suspects, change: Mutex::default(), blame: None };
    match (culprit, search.range()) {
        (Some(number), _) => hindsight.blame(validator, number, &state.first_failure).await?,
        (None, Some(range)) if question == Question::Culprit => {
            let [newest, oldest] =
                [range.start(), range.end()].map(|&it| hindsight.history.commit(it).id.as_str());
            validator.log.notes.push(report::culprit_among(oldest, newest));
        }
        _ => {}
    }
    state.hindsight = Some(hindsight);
    Ok(())
}

pub fn app_source(validator: &Validator<'_>) -> AppSource {
    let test_files = validator.sources().scripts.into_iter().map(|it| it.path).collect();
    AppSource { git: validator.workspace.repository.git.clone(), test_files }
}

struct Inquiry {
    history: AppHistory,
    search: Search,
    suspects: Vec<Suspect>,
    test: (String, String),
    /// The cause of the failure, and the last commit that a person made.
    cause: (String, String),
    /// The nearest run that passed.
    recording: Option<Recording>,
    /// Why old code, or older code, is not run.
    obstacle: Option<Obstacle>,
    /// How many commits the branch has that its target has not.
    branch_length: usize,
}

impl Inquiry {
    async fn begin(validator: &Validator<'_>, state: &RepairState) -> Result<Self> {
        let (config, base) = (validator.context.config(), &validator.workspace.base);
        let history = AppHistory::read(app_source(validator), base, base).await?;
        let committed = history.commits.iter().find(|it| !is_uncommitted(validator, it));
        let repository = &validator.workspace.repository;
        let branch_length = match config.git.branch_length {
            Some(known) => known,
            None if history.commits.is_empty() => 0,
            None => repository.commits_beyond_target(base, &config.git).await?,
        };
        Ok(Self {
            cause: (
                state.current.cause.clone(),
                committed.map_or(String::new(), |it| it.id.clone()),
            ),
            suspects: history.suspects(&state.first_failure).await?,
            history,
            search: Search::default(),
            test: (validator.script.clone(), state.first_failure.test().to_owned()),
            recording: None,
            obstacle: validator.obstacle_to_old_runs(&state.first_failure),
            branch_length,
        })
    }

    /// A run that an earlier command has kept counts as one of this loop's.
    async fn recall_kept(&self, validator: &Validator<'_>, shared: &mut OldRuns) -> Result<()> {
        let file = old_runs::kept_file(validator, &self.test);
        for recording in blocking(move || file.load().unwrap_or_default()).await? {
            if let Some(commit) = recording.commit.clone() {
                shared.add(&commit, self.test.clone(), OldResult::Passed(Some(recording.into())));
            }
        }
        Ok(())
    }

    /// Brings the search up to date with the history, and with all that the loop's runs have shown.
    fn gather(&mut self, validator: &Validator<'_>, failure: &Evidence, shared: &OldRuns) {
        let (history, search) = (&self.history, &mut self.search);
        let results =
            shared.of_test(&self.test).filter_map(|(id, it)| Some((history.number_after(id)?, it)));
        let results: Vec<_> = results.collect();
        search.seen.extend(results.iter().map(|(number, it)| (*number, it.beside(failure))));
        self.recording = results.iter().find_map(|(number, it)| match it {
            OldResult::Passed(recording) if Some(*number) == search.passing() => {
                recording.as_deref().cloned()
            }
            _ => None,
        });

        let number_of =
            |id: &String| history.commits.iter().position(|it| it.id == *id).map(|it| it + 1);
        let plain = self.suspects.iter().filter(|it| it.is_plain).map(|it| it.number).max();
        search.plain = plain.or_else(|| number_of(shared.culprits.get(&self.cause)?));
        search.suspects = self.suspects.iter().map(|it| it.number).collect();
        let mut of_other_tests: Vec<_> = shared.culprits.values().filter_map(number_of).collect();
        of_other_tests.sort_unstable();
        search.suspects.extend(of_other_tests);

        let changes_app =
            |it: &Commit| it.files.iter().any(|path| !history.source.test_files.contains(path));
        let head =
            history.commits.first().filter(|it| is_uncommitted(validator, it) && changes_app(it));
        search.likely = head
            .map(|_| 1)
            .into_iter()
            .chain(history.number_at_depth(self.branch_length))
            .collect();
        search.likely.extend(
            search.plain.into_iter().chain(self.suspects.iter().map(|it| it.number).take(2)),
        );
        search.likely.extend(shared.good_commits().filter_map(|it| history.number_after(it)).max());
    }

    async fn search(
        &mut self,
        validator: &mut Validator<'_>,
        state: &RepairState,
        shared: &mut OldRuns,
        question: Question,
    ) -> Result<()> {
        let failure = &state.first_failure;
        let has_reference = state.reference.as_ref().is_ok_and(|it| !it.passing.is_unverified);
        let wants_culprit = question == Question::Culprit;
        // Half of the case's runs are left for the repair.
        let reserve =
            (validator.context.config().validation.max_runs / 2).max(validator.passes_needed());
        let mut may_run = self.obstacle.is_none();
        loop {
            self.gather(validator, failure, shared);
            let search = &self.search;
            let lacks_culprit = wants_culprit && search.culprit().is_none();
            let next = if !may_run {
                // The diff alone may still show the commit, further back than a shallow clone goes.
                let is_in_git =
                    !matches!(self.obstacle, Some(Obstacle::NotServed | Obstacle::SwitchedOff));
                (is_in_git && self.suspects.is_empty() && search.good().is_none())
                    .then_some(usize::MAX)
            } else if search.passing().is_none()
                && (!has_reference || (lacks_culprit && search.good().is_none()))
            {
                search.next_for_pass()
            } else {
                search.next_for_culprit().filter(|_| lacks_culprit)
            };
            let Some(mut number) = next else { return Ok(()) };
            let known = self.history.commits.len();
            if number > known || self.history.extent().0 <= self.branch_length {
                if self.deepen(validator, failure).await? {
                    continue;
                }
                number = number.min(known);
                if !may_run || number == 0 || self.search.seen.contains_key(&number) {
                    return Ok(());
                }
            }

            let installs = installs_packages(&validator.context.config().workspace);
            if let Some(hazard) = self.history.hazard(number, installs).await? {
                self.obstacle = Some(hazard);
                self.search.seen.insert(number, Seen::End);
            } else if !self.history.has_test_before(number, &validator.script).await? {
                self.search.seen.insert(number, Seen::End);
            } else if validator.shortage_of(reserve + 1).is_some() {
                self.obstacle = Some(Obstacle::OutOfRuns);
                return Ok(());
            } else {
                let is_likely =
                    self.search.likely.contains(&number) && self.search.passing().is_none();
                match shared
                    .run(validator, &self.history.commit(number).parent, &self.test, is_likely)
                    .await?
                {
                    Ok(result) => drop(self.search.seen.insert(number, result.beside(failure))),
                    Err(obstacle) => (self.obstacle, may_run) = (Some(obstacle), false),
                }
            }
        }
    }

    /// Fetches more of a shallow clone's history, and says whether there is more now.
    async fn deepen(&mut self, validator: &Validator<'_>, failure: &Evidence) -> Result<bool> {
        let (workspace, (length, oldest)) = (validator.workspace, self.history.extent());
        if length >= MAX_COMMITS || !workspace.repository.is_shallow().await? {
            return Ok(false);
        }
        let more =
            (self.branch_length + 1).checked_sub(length).filter(|&it| it > 0).unwrap_or(length);
        let turn = workspace.state.lock_git(&validator.context.launcher).await?;
        let github = validator.context.config().github.as_ref();
        workspace.repository.deepen(oldest, more.min(MAX_COMMITS - length), github).await?;
        drop(turn);
        self.history =
            AppHistory::read(self.history.source.clone(), &workspace.base, &workspace.base).await?;
        self.suspects = self.history.suspects(failure).await?;
        Ok(self.history.extent().0 > length)
    }
}

/// Whether the commit is our own, and stands for the working files.
fn is_uncommitted(validator: &Validator<'_>, commit: &Commit) -> bool {
    validator.context.config().start == Start::WorkingFiles && commit.id == validator.workspace.base
}

impl Hindsight {
    /// The app's change in which the cause of `failure` is to be sought, if anything points to one.
    /// Each that is returned holds the earlier ones.
    pub async fn change_for(&self, failure: &Evidence) -> Result<Option<Arc<AppChange>>> {
        let suspects = match self.good {
            Some(_) => Vec::new(),
            None => self.history.suspects(failure).await?,
        };
        let known = lock(&self.change).clone();
        let plain = suspects.iter().filter(|it| it.is_plain).map(|it| it.number).max();
        let oldest = self.good.or(plain).or(suspects.last().map(|it| it.number));
        let Some(number) = oldest.filter(|it| known.as_ref().is_none_or(|known| known.0 < *it))
        else {
            return Ok(known.map(|it| it.1));
        };
        let (since, holds_break) =
            (&self.history.commit(number).parent, self.good.or(plain).is_some());
        let change =
            Arc::new(self.history.source.change(since, &self.history.base, holds_break).await?);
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
        let mut commit = self.history.commit(number).clone();
        if let Some(inner) = self.history.culprit_in_merge(&commit, failure).await? {
            commit = inner;
        }
        let pointed_to =
            self.suspects.iter().filter(|it| it.number == number).flat_map(|it| &it.files);
        let mut files: Vec<_> = commit
            .files
            .iter()
            .filter(|it| pointed_to.clone().any(|path| path == *it))
            .cloned()
            .collect();
        let changed = self.history.source.changed_files(&commit.parent, &commit.id, &[]).await?;
        let (first, rest): (Vec<_>, Vec<_>) =
            changed.iter().partition(|it| files.contains(&it.path));
        let patch: String = first.into_iter().chain(rest).map(|it| it.patch()).collect();
        validator.context.config().redactor.learn(crate::redact::in_text(&patch));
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
        self.blame = Some(blame);
        Ok(())
    }
}
