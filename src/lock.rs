//! Locks between cases, loops and processes. The system lifts one when its process dies, so a lock
//! file that nobody holds is the trace of a crash.

use std::{
    collections::BTreeSet,
    fs::{self, File, TryLockError},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::Mutex,
    time::Duration,
};

use same_file::Handle;
use tokio_util::sync::CancellationToken;

use crate::{
    error::{Error, IoContext, Result},
    threads::lock,
};

const POLL: Duration = Duration::from_millis(50);

/// Some network file systems have no locks. With this, one process alone is safe without.
static HELD: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Its file is removed when it is dropped.
pub struct Lock {
    handle: Handle,
    path: PathBuf,
    leaves_file: bool,
}

impl Lock {
    /// `None` while another holds it.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        let mut held = lock(&HELD);
        if held.contains(path) {
            return Ok(None);
        }
        let mut take = || loop {
            let file =
                File::options().read(true).write(true).create(true).truncate(false).open(path)?;
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                return io::Result::Ok(None);
            }
            // The last holder may have removed the file since we opened it.
            let handle = Handle::from_file(file)?;
            if Handle::from_path(path).is_ok_and(|it| it == handle) {
                held.insert(path.to_owned());
                return Ok(Some(Self { handle, path: path.to_owned(), leaves_file: false }));
            }
        };
        take().doing("write", path)
    }

    pub async fn take(path: &Path, cancel: &CancellationToken) -> Result<Self> {
        loop {
            if let Some(lock) = Self::try_take(path)? {
                return Ok(lock);
            }
            cancel
                .run_until_cancelled(tokio::time::sleep(POLL))
                .await
                .ok_or_else(Error::stopped)?;
        }
    }

    /// For whoever finds the file after a crash.
    pub fn sign(&self, text: &str) -> Result<()> {
        self.handle.as_file().write_all(text.as_bytes()).doing("write", &self.path)
    }

    /// What a holder that crashed has signed it with.
    pub fn signature(&self) -> Option<String> {
        let mut text = String::new();
        self.handle
            .as_file()
            .take(100)
            .read_to_string(&mut text)
            .ok()
            .filter(|&it| it > 0)
            .map(|_| text)
    }

    /// Until this is undone, dropping the lock looks like a crash.
    pub fn leave_file(&mut self, leaves_file: bool) {
        self.leaves_file = leaves_file;
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if !self.leaves_file {
            let _ = fs::remove_file(&self.path);
        }
        // A child that is just being started has a copy of the handle.
        let _ = self.handle.as_file().unlock();
        lock(&HELD).remove(&self.path);
    }
}
