//! Lets the cases of a batch work one at a time. A case gives up its turn whenever it has to wait, and
//! the next is chosen so that as many as possible wait for a run before one is made.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use tokio::sync::Notify;

use crate::threads::lock;

/// Each case that has begun holds the trace of its failure in memory.
const MAX_BEGUN: usize = 50;

/// What a case waits for.
#[derive(Debug, Clone, PartialEq)]
pub enum Wait {
    Start,
    /// Nothing but its turn.
    Turn,
    /// The same, but after the cases that may make the fix which it needs.
    LateTurn,
    /// That no other case is repairing this cause.
    Cause(String),
    /// Other cases to share a run with. If it gets the turn while it still waits for this, it makes the run.
    Run,
    /// That the other cases have tried its fix, or have had their full runs.
    Followers,
    /// That the fix with which it passes has been delivered or withdrawn.
    Delivery,
    /// That every other case has ended, or waits for this too.
    End,
}

#[derive(Default)]
pub struct Turns(Mutex<State>);

#[derive(Default)]
struct State {
    /// The case whose turn it is.
    current: Option<usize>,
    /// The one that had the turn before it.
    previous: Option<usize>,
    /// In the order in which they came to wait.
    waiting: Vec<(usize, Wait)>,
    bells: Vec<Arc<Notify>>,
    /// The case that repairs each cause.
    owners: HashMap<String, usize>,
}

impl State {
    fn pass_on(&mut self) {
        let begun = self
            .waiting
            .iter()
            .filter(|it| {
                !matches!(it.1, Wait::Start | Wait::Followers | Wait::Delivery | Wait::End)
            })
            .count();
        let rank = |wait: &Wait| match wait {
            Wait::Turn => 0,
            Wait::Cause(cause) if !self.owners.contains_key(cause) => 1,
            Wait::Start if begun < MAX_BEGUN => 2,
            Wait::LateTurn => 3,
            Wait::Run => 4,
            // Two cases wait for each other's cause, so one must go on without it.
            Wait::Cause(_) => 5,
            Wait::Start => 6,
            Wait::Followers => 7,
            Wait::Delivery => 8,
            Wait::End => 9,
        };
        let next = (0..self.waiting.len()).min_by_key(|&it| rank(&self.waiting[it].1));
        self.previous = self.current;
        self.current = next.map(|it| self.waiting.remove(it).0);
        self.current.iter().for_each(|&it| self.bells[it].notify_one());
    }
}

impl Turns {
    /// Returns the number of a new case.
    pub fn add(&self) -> usize {
        let mut state = lock(&self.0);
        let case = state.bells.len();
        state.bells.push(Arc::default());
        state.waiting.push((case, Wait::Start));
        case
    }

    /// Returns when the case has its first turn.
    pub async fn start(&self, case: usize) {
        let bell = {
            let mut state = lock(&self.0);
            if state.current.is_none() {
                state.pass_on();
            }
            state.bells[case].clone()
        };
        bell.notified().await;
    }

    /// Gives up the turn. Returns whether another case has had it meanwhile.
    pub async fn wait(&self, case: usize, reason: Wait) -> bool {
        let bell = {
            let mut state = lock(&self.0);
            state.waiting.push((case, reason));
            state.pass_on();
            state.bells[case].clone()
        };
        bell.notified().await;
        lock(&self.0).previous != Some(case)
    }

    /// For a case whose wait is over.
    pub fn wake(&self, case: usize, reason: Wait) {
        lock(&self.0)
            .waiting
            .iter_mut()
            .filter(|it| it.0 == case)
            .for_each(|it| it.1 = reason.clone());
    }

    pub fn is_taken_by_other(&self, cause: &str, case: usize) -> bool {
        lock(&self.0).owners.get(cause).is_some_and(|&it| it != case)
    }

    pub fn take_cause(&self, cause: &str, case: usize) {
        lock(&self.0).owners.entry(cause.to_owned()).or_insert(case);
    }

    pub fn release_causes(&self, case: usize, is_meant: impl Fn(&str) -> bool) {
        lock(&self.0).owners.retain(|cause, owner| *owner != case || !is_meant(cause));
    }

    pub fn remove(&self, case: usize) {
        self.release_causes(case, |_| true);
        let mut state = lock(&self.0);
        state.waiting.retain(|it| it.0 != case);
        if state.current == Some(case) {
            state.pass_on();
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;

    use super::*;

    /// Each case waits for its reasons in order. Returns the cases in the order of their turns.
    async fn turns_of(cases: &[&[Wait]]) -> Vec<usize> {
        let (turns, order) = (Turns::default(), Mutex::new(Vec::new()));
        let numbers: Vec<_> = cases.iter().map(|_| turns.add()).collect();
        let work = async |case: usize| {
            turns.start(case).await;
            turns.take_cause(&case.to_string(), case);
            for reason in cases[case] {
                lock(&order).push(case);
                turns.wait(case, reason.clone()).await;
            }
            lock(&order).push(case);
            turns.remove(case);
        };
        join_all(numbers.into_iter().map(work)).await;
        order.into_inner().unwrap()
    }

    #[tokio::test]
    async fn a_run_is_made_when_no_case_can_do_anything_else() {
        let cause = |it: &str| Wait::Cause(it.to_owned());
        assert_eq!(
            turns_of(&[&[Wait::Run], &[cause("0")], &[Wait::End], &[]]).await,
            [0, 1, 2, 3, 0, 1, 2]
        );
        assert_eq!(
            turns_of(&[&[Wait::Turn, Wait::Run, cause("1")], &[cause("0")]]).await,
            [0, 0, 1, 0, 1, 0]
        );
    }
}
