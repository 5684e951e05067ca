//! `FileFailureSource`: a folder with one JSON file for each case.

use std::{
    collections::{HashMap, VecDeque},
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde_json::Value;

use super::case_file::CaseFile;
use crate::{
    error::{Code, Error, IoContext, Result},
    platform,
    types::FailureCaseStatus,
};

/// What a file held when it had this stamp. An unchanged file is not read, or reported, again.
struct Seen {
    stamp: (Option<SystemTime>, u64),
    /// `None` for a broken file.
    id: Option<String>,
    /// The case's timestamp, if it is pending.
    pending_since: Option<String>,
}

pub struct DirectorySource {
    folder: PathBuf,
    seen: HashMap<PathBuf, Seen>,
    /// The pending files of the last scan, oldest first.
    queue: VecDeque<PathBuf>,
    /// The cases that this source has claimed and not yet released, by id.
    claimed: HashMap<String, PathBuf>,
    was_missing: bool,
    /// For a dry run: each case is handed out once, and no file is written.
    pub is_read_only: bool,
    problems: Vec<Error>,
}

impl DirectorySource {
    pub fn new(folder: PathBuf) -> Self {
        let (seen, queue, claimed, problems) = Default::default();
        Self { folder, seen, queue, claimed, was_missing: false, is_read_only: false, problems }
    }

    /// What was wrong with single files since the last call. None of it stops the other cases.
    pub fn take_problems(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.problems)
    }

    pub fn next(&mut self) -> Result<Option<Value>> {
        if let Some(case) = self.claim_from_queue()? {
            return Ok(Some(case));
        }
        self.scan()?;
        self.claim_from_queue()
    }

    fn claim_from_queue(&mut self) -> Result<Option<Value>> {
        while let Some(path) = self.queue.pop_front() {
            let _lock = self.lock()?;
            // It may have changed since the scan. If it broke, the next scan reports it.
            let Ok(mut file) = CaseFile::read(&path) else { continue };
            if file.case.status != FailureCaseStatus::Pending
                || self.claimed.contains_key(&file.case.id)
            {
                continue;
            }
            match if self.is_read_only {
                Ok(())
            } else {
                file.set_status(FailureCaseStatus::Processing)
            } {
                Ok(()) => {
                    self.claimed.insert(file.case.id.clone(), path);
                    return Ok(Some(file.into_value()));
                }
                Err(error) => self.problems.push(error),
            }
        }
        Ok(None)
    }

    pub fn update(&mut self, id: &str, status: FailureCaseStatus) -> Result<()> {
        if self.is_read_only {
            return Ok(());
        }
        let path = match self.claimed.get(id) {
            Some(path) => path.clone(),
            None => self.find(id)?,
        };
        let _lock = self.lock()?;
        if status != FailureCaseStatus::Processing {
            self.claimed.remove(id);
        }
        let mut file = CaseFile::read(&path)?;
        if file.case.id != id {
            let message = format!(
                "{} now holds another case than {id:?}, and was left as it is.",
                path.display()
            );
            return Err(Error::new(Code::Source, message));
        }
        self.seen.remove(&path);
        file.set_status(status)
    }

    /// Releases a case, and does not offer it again until its file changes.
    pub fn set_aside(&mut self, id: &str) -> Result<()> {
        let Some(path) = self.claimed.get(id).cloned() else { return Ok(()) };
        self.update(id, FailureCaseStatus::Pending)?;
        let metadata = fs::metadata(&path).doing("read", &path)?;
        let stamp = (metadata.modified().ok(), metadata.len());
        self.seen.insert(path, Seen { stamp, id: Some(id.to_owned()), pending_since: None });
        Ok(())
    }

    fn find(&mut self, id: &str) -> Result<PathBuf> {
        self.scan()?;
        let holders = self.seen.iter().filter(|(_, seen)| seen.id.as_deref() == Some(id));
        holders.map(|(path, _)| path).min().cloned().ok_or_else(|| {
            let message = format!(
                "No file in {} holds a case with the id {id:?}. Check the id.",
                self.folder.display()
            );
            Error::new(Code::CaseNotFound, message)
        })
    }

    /// Held while a status is read and rewritten, so that two processes cannot claim one case.
    fn lock(&self) -> Result<File> {
        let file = platform::folder_lock(&self.folder).doing("open", &self.folder)?;
        // Some network file systems have no locks. One process alone is safe without.
        let _ = file.lock();
        Ok(file)
    }

    fn scan(&mut self) -> Result<()> {
        let mut before = std::mem::take(&mut self.seen);
        for path in self.list()? {
            let Ok(metadata) = fs::metadata(&path) else { continue };
            let stamp = (metadata.modified().ok(), metadata.len());
            let seen =
                before.remove(&path).filter(|seen| seen.stamp == stamp).unwrap_or_else(|| {
                    let case = CaseFile::read(&path)
                        .map_err(|error| self.problems.push(error))
                        .ok()
                        .map(|it| it.case);
                    let pending =
                        case.as_ref().filter(|case| case.status == FailureCaseStatus::Pending);
                    Seen {
                        stamp,
                        pending_since: pending.map(|it| it.timestamp.clone()),
                        id: case.map(|it| it.id),
                    }
                });
            self.seen.insert(path, seen);
        }
        let pending =
            self.seen.iter().filter_map(|(path, seen)| Some((seen.pending_since.as_ref()?, path)));
        let mut pending: Vec<_> = pending.collect();
        pending.sort();
        self.queue = pending.into_iter().map(|(_, path)| path.clone()).collect();
        Ok(())
    }

    /// The folder may well be made only when the first failure is saved, so its absence is reported
    /// once and is otherwise the same as an empty one.
    fn list(&mut self) -> Result<Vec<PathBuf>> {
        let entries = fs::read_dir(&self.folder);
        let is_missing =
            entries.as_ref().is_err_and(|cause| cause.kind() == io::ErrorKind::NotFound);
        if is_missing && !self.was_missing {
            let message = format!(
                "The case folder {} does not exist. Check its path, or create it.",
                self.folder.display()
            );
            self.problems.push(Error::new(Code::Source, message));
        }
        self.was_missing = is_missing;
        if is_missing {
            return Ok(Vec::new());
        }
        let paths =
            entries.doing("list the case folder", &self.folder)?.flatten().map(|it| it.path());
        let mut paths: Vec<_> = paths.filter(|path| is_case_file(path)).collect();
        paths.sort();
        Ok(paths)
    }
}

fn is_case_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.ends_with(".json") && !name.starts_with('.') && !path.is_dir()
}
