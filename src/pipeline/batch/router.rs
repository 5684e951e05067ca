//! In a shared run, hands what each test does to those who oversee that test.

use std::sync::{Arc, Mutex};

use tokio::sync::mpsc;

use crate::{
    playwright::{
        held::{HeldTest, Holds},
        live::{Answer, CallNotice, Gate, HeldWrite, SharedGate},
        title,
    },
    threads::lock,
};

/// Each overseer comes with the keys of its tests.
type ByTest<T> = Vec<(Vec<String>, T)>;

fn overseer_of<'a, T>(overseers: &'a ByTest<T>, test: &str) -> Option<&'a T> {
    overseers.iter().find(|(keys, _)| keys.iter().any(|key| title::fits(key, test))).map(|it| &it.1)
}

pub struct Router {
    gates: ByTest<SharedGate>,
    has_test_begun: bool,
    /// Whether a write was stopped because no test could be named for it. The run then proves nothing.
    pub is_spoiled: bool,
}

impl Router {
    pub fn new(gates: ByTest<SharedGate>) -> Arc<Mutex<Self>> {
        Arc::new(Mutex::new(Self { gates, has_test_begun: false, is_spoiled: false }))
    }
}

impl Gate for Router {
    fn call(&mut self, call: &CallNotice) {
        let Some(test) = &call.test else { return };
        self.has_test_begun = true;
        overseer_of(&self.gates, test).iter().for_each(|it| lock(it).call(call));
    }

    fn write(&mut self, write: &HeldWrite) -> Answer {
        match &write.test {
            Some(test) => {
                overseer_of(&self.gates, test).map_or(Answer::Release, |it| lock(it).write(write))
            }
            // That is a global set-up, which a run of one test lets through as well.
            None if !self.has_test_begun => Answer::Release,
            None => {
                self.is_spoiled = true;
                Answer::Abort
            }
        }
    }
}

/// A test that nobody watches goes on at once.
pub fn route_holds(watchers: ByTest<Holds>) -> Holds {
    let (sender, mut holds) = mpsc::unbounded_channel::<HeldTest>();
    tokio::spawn(async move {
        while let Some(held) = holds.recv().await {
            if let Some(watcher) = overseer_of(&watchers, held.event.test.as_deref().unwrap_or(""))
            {
                // A watcher that has seen enough no longer listens.
                let _ = watcher.send(held);
            }
        }
    });
    sender
}
