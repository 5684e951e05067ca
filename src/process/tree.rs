//! Finds and ends everything that a command started.
//!
//! A process group is not enough: Playwright gives the browser a session of its own, and a daemon
//! loses its parent. So a tree is the group, the descendants, and whatever inherited our mark.

use std::{
    collections::{HashMap, HashSet},
    ffi::OsString,
    sync::{Arc, Mutex},
};

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use crate::platform;

pub const MARK_VARIABLE: &str = "FIXWRIGHT_PROCESS_TREE";

/// A member can fork while the others are killed, so the search is repeated.
const SWEEPS: usize = 5;

/// Ends whatever is left of the trees that `owner` has started.
pub fn end_orphans(owner: &str) {
    Members { leader: 0, mark: format!("{MARK_VARIABLE}={owner}-").into(), known: HashSet::new() }
        .kill();
}

#[derive(Clone)]
struct Members {
    leader: u32,
    mark: OsString,
    /// With their start times, so that a reused id is not mistaken for a member.
    known: HashSet<(Pid, u64)>,
}

impl Members {
    /// Adds the current members to `known`, and returns the process table.
    fn search(&mut self) -> Option<System> {
        let mut system = System::new().ok()?;
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        loop {
            let before = self.known.len();
            for (&pid, process) in system.processes() {
                let parent = process.parent().and_then(|parent| system.process(parent));
                let is_mark =
                    |it: &OsString| it.as_encoded_bytes().starts_with(self.mark.as_encoded_bytes());
                if process.environ().iter().any(is_mark)
                    || parent.is_some_and(|it| self.known.contains(&(it.pid(), it.start_time())))
                {
                    self.known.insert((pid, process.start_time()));
                }
            }
            if self.known.len() == before {
                return Some(system);
            }
        }
    }

    fn kill(&mut self) {
        for _ in 0..SWEEPS {
            let system = self.search();
            platform::kill_group(self.leader);
            let Some(system) = system else { return };
            let alive = self.known.iter().filter_map(|&(pid, start)| {
                let process = system.process(pid)?;
                (process.start_time() == start && process.status() != ProcessStatus::Zombie)
                    .then_some(process)
            });
            if alive.filter(|process| process.kill()).count() == 0 {
                return;
            }
        }
    }
}

/// The running trees of one loop.
#[derive(Clone)]
pub struct Trees {
    running: Arc<Mutex<HashMap<OsString, Members>>>,
    /// What each of their marks starts with.
    pub owner: String,
}

impl Default for Trees {
    fn default() -> Self {
        Self { running: Arc::default(), owner: uuid::Uuid::new_v4().simple().to_string() }
    }
}

impl Trees {
    pub(super) fn new_mark(&self) -> String {
        format!("{}-{:016x}", self.owner, fastrand::u64(..))
    }

    pub(super) fn track(&self, leader: u32, mark: &str) -> Tree {
        let mark = format!("{MARK_VARIABLE}={mark}").into();
        let members = Members { leader, mark, known: HashSet::new() };
        self.lock().insert(members.mark.clone(), members.clone());
        Tree { members, trees: self.clone(), released: false }
    }

    /// For `process.exit()`, which runs no destructors.
    pub fn kill_all(&self) {
        self.lock().values_mut().for_each(Members::kill);
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, HashMap<OsString, Members>> {
        crate::threads::lock(&self.running)
    }
}

/// Kills its members when dropped.
pub(super) struct Tree {
    members: Members,
    trees: Trees,
    released: bool,
}

impl Tree {
    pub fn interrupt(&mut self) {
        // Descendants can be told only while their parents live.
        self.members.search();
        platform::interrupt_group(self.members.leader);
    }

    /// For a tree that is kept after its leader has gone, whose id may by then be another's.
    pub fn without_leader(mut self) -> Self {
        self.members.leader = 0;
        self.trees.lock().insert(self.members.mark.clone(), self.members.clone());
        self
    }

    pub fn is_empty(&mut self) -> bool {
        self.members.search();
        self.members.known.is_empty()
    }

    pub fn release(&mut self) {
        self.released = true;
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        if !self.released {
            self.members.kill();
        }
        self.trees.lock().remove(&self.members.mark);
    }
}
