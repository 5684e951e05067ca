//! Keeps the `webServer` of one run for the later runs in the same workspace.
//!
//! The Playwright process that has started it stays behind, in `lib/kept-servers.js`. A server may remember
//! what earlier runs did, so it is the pipeline that says which runs may meet a used one.

use std::{
    fs,
    ops::RangeInclusive,
    path::Path,
    sync::{Arc, Mutex, Weak},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use serde::Deserialize;
use tokio::sync::MutexGuard;

use super::turn::Turn;
use crate::{process::Lingering, threads::lock};

const POLL: Duration = Duration::from_millis(10);
const POLL_FOR_RIVALS: Duration = Duration::from_millis(100);

#[derive(Clone, Default)]
pub struct KeptServer(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// A run holds this from its start to its end.
    running: tokio::sync::Mutex<Option<Running>>,
    files: Mutex<ServerFiles>,
    is_allowed: Mutex<bool>,
}

pub(super) struct Running {
    pub process: Lingering,
    pub turn: Turn,
    /// The path of its Playwright config.
    pub config: Option<String>,
}

/// What the server's command has written into the workspace, such as a build.
#[derive(Clone, Default)]
pub enum ServerFiles {
    #[default]
    None,
    /// Nobody has looked yet for the files from this time.
    WrittenDuring(RangeInclusive<SystemTime>),
    /// Untracked files and folders, relative to the workspace's root.
    Found(Vec<String>),
}

/// What the reporter tells when its run is over and it keeps the server. Times are in milliseconds since 1970.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Announcement {
    pub exit_code: i32,
    from: u64,
    until: u64,
}

impl Announcement {
    /// A file that is only half written is no JSON yet.
    pub async fn wait_in(folder: &Path) -> Self {
        loop {
            let text = fs::read_to_string(folder.join("kept.json")).unwrap_or_default();
            match serde_json::from_str(&text) {
                Ok(announcement) => return announcement,
                Err(_) => tokio::time::sleep(POLL).await,
            }
        }
    }
}

impl KeptServer {
    /// No server is kept unless this has been called.
    pub fn allow(&self) {
        *lock(&self.0.is_allowed) = true;
    }

    /// From now on, each run starts its own.
    pub async fn forbid(&self) {
        *lock(&self.0.is_allowed) = false;
        self.stop().await;
    }

    pub(super) fn is_allowed(&self) -> bool {
        *lock(&self.0.is_allowed)
    }

    pub async fn is_running(&self) -> bool {
        self.slot().await.is_some()
    }

    pub async fn stop(&self) {
        end(&mut *self.slot().await).await;
    }

    pub fn files(&self) -> ServerFiles {
        lock(&self.0.files).clone()
    }

    pub fn set_files(&self, files: ServerFiles) {
        *lock(&self.0.files) = files;
    }

    pub(super) async fn slot(&self) -> MutexGuard<'_, Option<Running>> {
        self.0.running.lock().await
    }

    /// Call this when a server has been put into the slot.
    pub(super) fn note_start(&self, Announcement { from, until, .. }: Announcement) {
        let time = |milliseconds| UNIX_EPOCH + Duration::from_millis(milliseconds);
        self.set_files(ServerFiles::WrittenDuring(time(from)..=time(until + 1)));
        tokio::spawn(make_way_for_rivals(Arc::downgrade(&self.0)));
    }
}

pub(super) async fn end(slot: &mut Option<Running>) {
    if let Some(Running { process, turn, .. }) = slot.take() {
        process.end().await;
        drop(turn);
    }
}

/// Ends the server between two runs when another run waits for its port. That run may hold a lock which
/// our case is about to wait for.
async fn make_way_for_rivals(shared: Weak<Shared>) {
    loop {
        tokio::time::sleep(POLL_FOR_RIVALS).await;
        let Some(shared) = shared.upgrade() else { return };
        let mut slot = shared.running.lock().await;
        if slot.as_ref().is_none_or(|it| it.turn.is_wanted()) {
            return end(&mut slot).await;
        }
    }
}
