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

use super::interrupt::InterruptFile;
use crate::platform::{self, OrphanParent};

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
    known: HashSet<(u32, u64)>,
}

/// A row of the process table.
struct Process {
    id: u32,
    parent: Option<u32>,
    /// In whole seconds.
    start: u64,
    is_marked: bool,
}

/// Adds the processes that have the mark, and the descendants of every member, to `known`.
fn add_members(known: &mut HashSet<(u32, u64)>, table: &[Process], orphans: OrphanParent) {
    let starts: HashMap<_, _> = table.iter().map(|it| (it.id, it.start)).collect();
    let parent_of = |child: &Process| {
        let id = child.parent?;
        let start = *starts.get(&id)?;
        // An id that has been reused belongs to a process that started after the child did. Within
        // one second the order is unknown, and then only the mark counts.
        (orphans == OrphanParent::Replaced || start < child.start).then_some((id, start))
    };
    loop {
        let before = known.len();
        for process in table {
            if process.is_marked || parent_of(process).is_some_and(|it| known.contains(&it)) {
                known.insert((process.id, process.start));
            }
        }
        if known.len() == before {
            return;
        }
    }
}

impl Members {
    /// Adds the current members to `known`, and returns the process table.
    fn search(&mut self) -> Option<System> {
        let mut system = System::new().ok()?;
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let is_mark =
            |it: &OsString| it.as_encoded_bytes().starts_with(self.mark.as_encoded_bytes());
        let rows = system.processes().values().map(|it| Process {
            id: it.pid().as_u32(),
            parent: it.parent().map(Pid::as_u32),
            start: it.start_time(),
            is_marked: it.environ().iter().any(is_mark),
        });
        let table: Vec<_> = rows.collect();
        add_members(&mut self.known, &table, platform::ORPHAN_PARENT);
        Some(system)
    }

    fn kill(&mut self) {
        for _ in 0..SWEEPS {
            let system = self.search();
            platform::kill_group(self.leader);
            let Some(system) = system else { return };
            let alive = self.known.iter().filter_map(|&(pid, start)| {
                let process = system.process(Pid::from_u32(pid))?;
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
        Tree { members, trees: self.clone(), released: false, interrupt_file: None }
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
    pub interrupt_file: Option<InterruptFile>,
}

impl Tree {
    pub fn interrupt(&mut self) {
        // Descendants can be told only while their parents live.
        self.members.search();
        platform::interrupt_group(self.members.leader);
        self.interrupt_file.iter().for_each(InterruptFile::create);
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row is an id, its parent's id and its start. The process 10 has the mark.
    fn members(known: &[(u32, u64)], rows: &[(u32, u32, u64)], orphans: OrphanParent) -> Vec<u32> {
        let process = |&(id, parent, start): &(u32, u32, u64)| Process {
            id,
            parent: Some(parent),
            start,
            is_marked: id == 10,
        };
        let table: Vec<_> = rows.iter().map(process).collect();
        let mut known: HashSet<_> = known.iter().copied().collect();
        add_members(&mut known, &table, orphans);
        let alive = table.iter().filter(|it| known.contains(&(it.id, it.start)));
        alive.map(|it| it.id).collect()
    }

    #[test]
    fn descendants_are_members_without_the_mark() {
        let rows = [(12, 11, 102), (11, 10, 101), (10, 1, 100), (20, 1, 101)];
        for orphans in [OrphanParent::Replaced, OrphanParent::Kept] {
            assert_eq!(members(&[], &rows, orphans), [12, 11, 10]);
        }
        assert_eq!(members(&[], &[(10, 1, 100), (11, 10, 100)], OrphanParent::Replaced), [10, 11]);
    }

    #[test]
    fn an_orphan_whose_parent_had_our_id_is_a_stranger() {
        // Windows gives 0 as the start of a process that we may not look at.
        let rows = [(10, 1, 100), (20, 10, 50), (21, 20, 150), (22, 10, 100), (23, 10, 0)];
        assert_eq!(members(&[], &rows, OrphanParent::Kept), [10]);
    }

    #[test]
    fn a_process_with_the_id_of_a_dead_member_is_a_stranger() {
        for orphans in [OrphanParent::Replaced, OrphanParent::Kept] {
            assert!(members(&[(11, 101)], &[(11, 1, 200), (12, 11, 201)], orphans).is_empty());
        }
    }
}
