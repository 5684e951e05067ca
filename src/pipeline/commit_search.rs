//! Runs old commits, until one has passed and the commit that broke the test is known.

use super::{
    history::{Question, app_source, is_uncommitted},
    old_runs::{self, OldResult, OldRuns, TestKey},
    repair_state::RepairState,
    validator::Validator,
};
use crate::{
    baseline::Recording,
    error::{Code, Result},
    evidence::Evidence,
    history::{AppHistory, Commit, MAX_COMMITS, Obstacle, Search, Seen, Suspect},
    threads::blocking,
    workspace::installs_packages,
};

/// Where nothing can be run, a shallow clone is deepened to this many commits for their diffs.
const DEPTH_FOR_DIFFS: usize = 16;

pub struct CommitSearch {
    pub history: AppHistory,
    pub search: Search,
    pub suspects: Vec<Suspect>,
    pub test: TestKey,
    /// The cause of the failure, and the last commit that a person made.
    pub cause: (String, String),
    /// The nearest run that passed, or else one that an earlier command has kept.
    pub recording: Option<Recording>,
    /// Why old code, or older code, is not run.
    pub obstacle: Option<Obstacle>,
    /// The commit of the run that was kept.
    kept_commit: Option<String>,
    /// How many commits the branch has that its target has not.
    branch_length: usize,
}

impl CommitSearch {
    pub async fn begin(validator: &Validator<'_>, state: &RepairState) -> Result<Self> {
        let (config, base) = (validator.context.config(), &validator.workspace.base);
        let history = AppHistory::read(app_source(validator), base, base).await?;
        let committed = history.commits.iter().find(|it| !is_uncommitted(validator, it));
        let branch_length = match config.git.branch_length {
            Some(known) => known,
            None if history.commits.is_empty() => 0,
            None => validator.workspace.repository.commits_beyond_target(base, &config.git).await?,
        };
        let test = (validator.script.clone(), state.first_failure.test().to_owned());
        let file = old_runs::kept_file(validator, &test);
        let kept = blocking(move || file.load().unwrap_or_default().pop()).await?;
        Ok(Self {
            cause: (
                state.current.cause.clone(),
                committed.map_or(String::new(), |it| it.id.clone()),
            ),
            suspects: history.suspects(&state.first_failure).await?,
            history,
            search: Search::default(),
            test,
            kept_commit: kept.as_ref().and_then(|it| it.commit.clone()),
            recording: kept,
            obstacle: validator.obstacle_to_old_runs(&state.first_failure),
            branch_length,
        })
    }

    pub async fn run(
        &mut self,
        validator: &mut Validator<'_>,
        state: &RepairState,
        shared: &mut OldRuns,
        question: Question,
    ) -> Result<()> {
        let failure = &state.first_failure;
        let has_baseline = state.reference.as_ref().is_ok_and(|it| !it.passing.is_unverified);
        let may_run = self.obstacle.is_none();
        let depth = if may_run || !self.suspects.is_empty() { 1 } else { DEPTH_FOR_DIFFS };
        self.deepen_to(validator, failure, depth.max(self.branch_length + 1)).await?;
        loop {
            self.gather(validator, failure, shared, question);
            let Some(wanted) = self.next(has_baseline, question).filter(|_| may_run) else {
                return Ok(());
            };
            let known = self.history.commits.len();
            if wanted > known
                && self.deepen_to(validator, failure, 2 * self.history.depth()).await?
            {
                continue;
            }
            let number = wanted.min(known);
            if number == 0 || self.search.seen.contains_key(&number) {
                return Ok(());
            }
            let Some(seen) = self.look_before(number, validator, failure, shared).await? else {
                return Ok(());
            };
            self.search.seen.insert(number, seen);
        }
    }

    pub fn fails_before_branch(&self) -> bool {
        match self.history.number_at_depth(self.branch_length) {
            Some(first) => {
                self.search.seen.get(&first) == Some(&Seen::Fails)
                    || self.search.culprit().is_some_and(|it| it > first)
            }
            // The branch changes nothing that could matter to the test.
            None => self.branch_length > 0 && self.search.culprit().is_some(),
        }
    }

    fn next(&self, has_baseline: bool, question: Question) -> Option<usize> {
        let search = &self.search;
        let lacks_culprit = question == Question::Culprit && search.culprit().is_none();
        let needs_pass = !has_baseline || (lacks_culprit && search.good().is_none());
        if needs_pass && search.passing().is_none() {
            search.next_for_pass()
        } else {
            search.next_for_culprit().filter(|_| lacks_culprit)
        }
    }

    /// Finds out what the test does before commit `number`. Returns `None` when nothing more can be run.
    pub async fn look_before(
        &mut self,
        number: usize,
        validator: &mut Validator<'_>,
        failure: &Evidence,
        shared: &mut OldRuns,
    ) -> Result<Option<Seen>> {
        let config = validator.context.config();
        if !self.history.has_test_before(number, &validator.script).await? {
            return Ok(Some(Seen::End));
        }
        if let Some(hazard) =
            self.history.hazard(number, installs_packages(&config.workspace)).await?
        {
            self.obstacle = Some(hazard);
            return Ok(Some(Seen::End));
        }
        let left_for_repair = (config.validation.max_runs / 2).max(validator.passes_needed());
        if validator.shortage_of(left_for_repair + 1).is_some() {
            self.obstacle = Some(Obstacle::OutOfRuns);
            return Ok(None);
        }
        let is_likely_to_pass =
            self.search.likely.contains(&number) && self.search.passing().is_none();
        match shared
            .run(validator, &self.history.commit(number).parent, &self.test, is_likely_to_pass)
            .await
        {
            Ok(result) => Ok(Some(result.beside(failure))),
            Err(error)
                if matches!(
                    error.code,
                    Code::Command | Code::Git | Code::Repository | Code::InvalidConfig
                ) =>
            {
                self.obstacle = Some(Obstacle::NotStarted(error.message));
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// Brings the search up to date with the history, and with all that the loop's runs have shown.
    fn gather(
        &mut self,
        validator: &Validator<'_>,
        failure: &Evidence,
        shared: &OldRuns,
        question: Question,
    ) {
        let (history, search) = (&self.history, &mut self.search);
        let number_of =
            |id: &String| history.commits.iter().position(|it| it.id == *id).map(|it| it + 1);
        let conclusive =
            self.suspects.iter().filter(|it| it.is_conclusive).map(|it| it.number).max();
        search.presumed = conclusive.or_else(|| number_of(shared.culprits.get(&self.cause)?));
        let mut of_other_tests: Vec<_> = shared.culprits.values().filter_map(number_of).collect();
        of_other_tests.sort_unstable();
        search.suspects = self.suspects.iter().map(|it| it.number).chain(of_other_tests).collect();

        // What passed on another day may fail today by its data or its date, so a bisection cannot rest on it.
        let kept = self.kept_commit.as_ref().and_then(|it| history.number_after(it));
        let is_enough = |it: &usize| {
            question == Question::ReferenceOnly
                || search.presumed.is_some_and(|culprit| culprit <= *it)
        };
        search.seen.extend(kept.filter(is_enough).map(|it| (it, Seen::Passes)));
        let results =
            shared.of_test(&self.test).filter_map(|(id, it)| Some((history.number_after(id)?, it)));
        let results: Vec<_> = results.collect();
        search.seen.extend(results.iter().map(|(number, it)| (*number, it.beside(failure))));
        if let Some((_, OldResult::Passed(Some(nearest)))) =
            results.iter().find(|it| Some(it.0) == search.passing())
        {
            self.recording = Some(Recording::clone(nearest));
        }

        let changes_app =
            |it: &Commit| it.files.iter().any(|path| !history.source.test_files.contains(path));
        let head =
            history.commits.first().filter(|it| is_uncommitted(validator, it) && changes_app(it));
        let merge_base = history.number_at_depth(self.branch_length);
        let of_others = shared.good_commits().filter_map(|it| history.number_after(it)).max();
        search.likely =
            [head.map(|_| 1), merge_base, search.presumed].into_iter().flatten().collect();
        search
            .likely
            .extend(self.suspects.iter().map(|it| it.number).take(2).chain(kept).chain(of_others));
    }

    /// Fetches a shallow clone's history up to `depth` commits, and says whether there is more now.
    async fn deepen_to(
        &mut self,
        validator: &Validator<'_>,
        failure: &Evidence,
        depth: usize,
    ) -> Result<bool> {
        let (workspace, before) = (validator.workspace, self.history.depth());
        let more = depth.min(MAX_COMMITS).saturating_sub(before);
        if more == 0 || !workspace.repository.is_shallow().await? {
            return Ok(false);
        }
        let turn = workspace.state.lock_git(&validator.context.launcher).await?;
        let github = validator.context.config().github.as_ref();
        workspace.repository.deepen(self.history.oldest(), more, github).await?;
        drop(turn);
        self.history =
            AppHistory::read(self.history.source.clone(), &workspace.base, &workspace.base).await?;
        self.suspects = self.history.suspects(failure).await?;
        Ok(self.history.depth() > before)
    }
}
