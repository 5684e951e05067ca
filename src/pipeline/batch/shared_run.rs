//! Runs the tests of several cases with one start of Playwright, and with the user's own workers.
//!
//! The workspace then holds the edits of them all. That is allowed only where no test can come by an edit
//! that its own gate knows nothing of.

use std::{collections::HashMap, mem, path::PathBuf, time::Instant};

use super::{
    Seat,
    router::{Router, route_holds},
    turns::Wait,
};
use crate::{
    change::{self, Change},
    error::Result,
    pipeline::LoopContext,
    playwright::{live::SharedGate, title},
    runner::{
        Outcome, Oversight, Run, Runner,
        playwright::{Project, Selection, TestId},
    },
    script::is_json,
    text::count,
    threads::lock,
    workspace::Workspace,
};

/// A run that a case wants.
pub struct Participant {
    pub project: Project,
    pub ids: Vec<TestId>,
    pub changes: Vec<Change>,
    /// The files that its tests are made of. It is `None` where imports do not tell.
    pub sources: Option<Vec<String>>,
    /// Whether all of `changes` are in the body of its one test.
    pub edits_only_own_test: bool,
    pub oversight: Oversight,
}

pub enum Shared {
    Ran(Run, Conditions),
    /// The run says nothing about this test, which needs one of its own.
    Inconclusive(Run, Conditions),
    /// There was nobody to share with, and nothing was run.
    Alone(Oversight),
}

/// What a run has met in the workspace.
#[derive(Clone, Default)]
pub struct Conditions {
    /// They include those of the other tests.
    pub changes: Vec<Change>,
    /// Whether an earlier run had used its web server.
    pub has_used_server: bool,
}

#[derive(Default)]
pub struct Queue {
    wanted: Vec<(usize, Participant)>,
    results: HashMap<usize, Result<Shared>>,
}

/// What the edits of one participant mean for the tests of another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    None,
    /// They may run through an edit that has stood its trial, and that will be merged with their own.
    Mixed,
    Forbidden,
}

impl Participant {
    fn reach_into(&self, other: &Self, land_together: bool) -> Reach {
        let is_same_test = self.ids[0].title_path == other.ids[0].title_path;
        let reach = |change: &Change| {
            let is_used = is_json(&change.path)
                || other.sources.as_ref().is_none_or(|it| it.contains(&change.path));
            match () {
                () if !is_used || other.changes.contains(change) => Reach::None,
                // The other's stacks would point to the wrong lines.
                () if !change.keeps_lines() => Reach::Forbidden,
                () if self.edits_only_own_test && !is_same_test => Reach::None,
                // A run of untouched code is to show what that does.
                () if land_together
                    && self.oversight.is_confirmation
                    && !other.changes.is_empty() =>
                {
                    Reach::Mixed
                }
                () => Reach::Forbidden,
            }
        };
        self.changes.iter().map(reach).max().unwrap_or(Reach::None)
    }

    fn fits_with(&self, other: &Self, land_together: bool) -> bool {
        // The hook knows a test by its titles and its project, and not by its file.
        let is_alike = |own: &TestId, other: &TestId| {
            let (own, other) = (own.key_pattern(), other.key_pattern());
            title::fits(&own, &other) || title::fits(&other, &own)
        };
        (&self.project.cwd, &self.project.config) == (&other.project.cwd, &other.project.config)
            && self.oversight.sets_aside == other.oversight.sets_aside
            && !self.ids.iter().any(|own| other.ids.iter().any(|it| is_alike(own, it)))
            && self.reach_into(other, land_together).max(other.reach_into(self, land_together))
                != Reach::Forbidden
    }
}

impl Queue {
    /// Takes out the run of `leader` and all that can be made with it. Returns their changes too.
    fn take_for(
        &mut self,
        leader: usize,
        land_together: bool,
    ) -> (Vec<(usize, Participant)>, Vec<Change>) {
        self.wanted.sort_by_key(|it| it.0 != leader);
        let (mut members, mut changes) = (Vec::<(usize, Participant)>::new(), Vec::new());
        for (number, next) in mem::take(&mut self.wanted) {
            let fits = members.iter().all(|it| it.1.fits_with(&next, land_together));
            match fits.then(|| change::combined(&changes, &next.changes)).flatten() {
                Some(all) => {
                    changes = all;
                    members.push((number, next));
                }
                None => self.wanted.push((number, next)),
            }
        }
        (members, changes)
    }
}

impl Seat {
    /// Waits for other cases that want a run. Afterwards the workspace holds the participant's changes.
    pub async fn share_run(
        &self,
        context: &LoopContext,
        workspace: &Workspace,
        runner: &Runner,
        own: Participant,
    ) -> Result<Shared> {
        let (batch, own_changes) = (&self.batch, own.changes.clone());
        lock(&batch.runs).wanted.push((self.number, own));
        let mut is_disturbed = self.wait(Wait::Run).await;
        let made_by_other = lock(&batch.runs).results.remove(&self.number);
        let result = match made_by_other {
            Some(result) => result,
            None => {
                let (mut members, changes) =
                    lock(&batch.runs).take_for(self.number, context.config().fixes_land_together());
                if members.len() == 1 {
                    Ok(Shared::Alone(members.remove(0).1.oversight))
                } else {
                    is_disturbed = true;
                    self.lead(context, workspace, runner, members, changes).await
                }
            }
        };
        if let Ok(Shared::Ran(run, _) | Shared::Inconclusive(run, _)) = &result {
            lock(&self.clock).shared += run.duration;
        }
        if matches!(&result, Ok(Shared::Ran(run, _)) if run.was_set_aside()) {
            is_disturbed |= self.wait(Wait::LateTurn).await;
        }
        if is_disturbed {
            workspace.reset_to(&own_changes).await?;
        }
        result
    }

    /// Makes the run, tells the others how it ended, and returns the result of the first member.
    async fn lead(
        &self,
        context: &LoopContext,
        workspace: &Workspace,
        runner: &Runner,
        members: Vec<(usize, Participant)>,
        changes: Vec<Change>,
    ) -> Result<Shared> {
        let started = Instant::now();
        let (numbers, members): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        let mut results: Vec<_> = match run_all(context, workspace, runner, members, changes).await
        {
            Ok(results) => results.into_iter().map(Ok).collect(),
            Err(error) => numbers.iter().map(|_| Err(error.clone())).collect(),
        };
        lock(&self.clock).waited += started.elapsed();
        for (&number, result) in numbers[1..].iter().zip(results.split_off(1)) {
            lock(&self.batch.runs).results.insert(number, result);
            self.batch.turns.wake(number, Wait::Turn);
        }
        results.remove(0)
    }
}

async fn run_all(
    context: &LoopContext,
    workspace: &Workspace,
    runner: &Runner,
    mut members: Vec<Participant>,
    changes: Vec<Change>,
) -> Result<Vec<Shared>> {
    let land_together = context.config().fixes_land_together();
    let is_mixed = |own: &Participant| {
        members.iter().any(|it| it.reach_into(own, land_together) == Reach::Mixed)
    };
    let are_mixed: Vec<_> = members.iter().map(is_mixed).collect();
    let (mut gates, mut watchers) = (Vec::new(), Vec::new());
    for member in &mut members {
        let keys: Vec<_> = member.ids.iter().map(TestId::key_pattern).collect();
        gates.extend(member.oversight.gate.take().map(|it| (keys.clone(), it)));
        watchers.extend(member.oversight.holds.take().map(|it| (keys, it)));
    }
    let router = (!gates.is_empty()).then(|| Router::new(gates));
    let oversight = Oversight {
        gate: router.clone().map(|it| it as SharedGate),
        holds: (!watchers.is_empty()).then(|| route_holds(watchers)),
        sets_aside: members[0].oversight.sets_aside,
        ..Oversight::default()
    };

    workspace.reset_to(&changes).await?;
    let may_be_used = members.iter().all(|it| it.oversight.takes_used_server);
    let has_used_server = workspace.prepare_server(&changes, may_be_used).await?;
    let conditions = Conditions { changes, has_used_server };
    runner.reset_data(context.config()).await?;
    context.reporter.listener.stage(&format!("a run of {}", count(members.len(), "test")));
    let (mut runner, _servers) = runner.overseen(oversight).await?;
    runner.test_timeout = runner.test_timeout.saturating_mul(members.len() as u32);
    let selections =
        members.iter().map(|it| (Selection::Tests(it.ids.clone()), !it.changes.is_empty()));
    let folder: PathBuf = workspace.scratch.path.join("shared-run");
    let (outcomes, ended) =
        runner.run_each(&members[0].project, selections.collect(), folder, |_, it| it).await?;

    let is_spoiled = ended.has_timed_out || router.is_some_and(|it| lock(&it).is_spoiled);
    let duration = ended.duration / members.len() as u32;
    let result = |(outcome, is_mixed): (Outcome, bool)| {
        let counts = match &outcome {
            Outcome::Passed(_) => true,
            Outcome::Failed(failure) => !is_mixed && failure.place != Some(0),
            Outcome::Moot(_) | Outcome::NoVerdict { .. } => false,
        };
        let run = Run { outcome, duration, output: ended.output.clone() };
        if counts && !is_spoiled {
            Shared::Ran(run, conditions.clone())
        } else {
            Shared::Inconclusive(run, conditions.clone())
        }
    };
    Ok(outcomes.into_iter().zip(are_mixed).map(result).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A test called `title`, made of a spec and a page object, whose edit makes `after` of `a b`.
    fn participant(title: &str, path: &str, after: &str) -> Participant {
        let text = |it: &str| Some(it.replace(' ', "\n").into_bytes());
        Participant {
            project: Project { cwd: String::new(), config: None, command: None },
            ids: vec![TestId {
                file: "spec".into(),
                title_path: vec![title.into()],
                project: None,
                tags: None,
            }],
            changes: vec![Change { path: path.into(), before: text("a b "), after: text(after) }],
            sources: Some(vec!["spec".into(), "page".into()]),
            edits_only_own_test: path == "spec",
            oversight: Oversight::default(),
        }
    }

    #[test]
    fn no_test_meets_the_guess_of_another_case() {
        let fit = |one: (&str, &str), other: (&str, &str)| {
            participant("one", one.0, one.1)
                .fits_with(&participant("other", other.0, other.1), true)
        };
        assert!(fit(("page", "A b "), ("page", "A b ")));
        assert!(fit(("spec", "A b "), ("spec", "a B ")));
        assert!(fit(("spec", "A b "), ("unused", "a B ")));
        assert!(!fit(("page", "A b "), ("page", "a B ")));
        assert!(!fit(("spec", "new a b "), ("spec", "a B ")));
        assert!(
            !participant("one", "page", "A b ")
                .fits_with(&participant("one", "page", "A b "), true)
        );
    }

    #[test]
    fn edits_that_have_stood_their_trials_meet_only_if_they_are_merged_together() {
        let [mut one, mut other] =
            [("one", "A b "), ("other", "a B ")].map(|it| participant(it.0, "page", it.1));
        (one.oversight.is_confirmation, other.oversight.is_confirmation) = (true, true);
        assert_eq!([one.fits_with(&other, true), one.fits_with(&other, false)], [true, false]);
    }
}
