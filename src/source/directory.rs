//! `FileFailureSource`: a folder with one JSON file for each case.
//!
//! A claim is a lock on a hidden file beside the case. A case that is `processing`, and whose claim
//! is there but not held, has lost its process, and is taken up again.

use std::{
    collections::{HashMap, VecDeque},
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use serde_json::Value;

use super::case_file::CaseFile;
use crate::{
    error::{Code, Error, IoContext, Result},
    lock::Lock,
    platform,
    types::FailureCaseStatus,
};

/// A file that is cut short counts as broken once nobody has written to it for this long.
const QUIET: Duration = Duration::from_secs(2);
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(50);

/// What a file held when it had this stamp. An unchanged file is not read, or reported, again.
struct Seen {
    stamp: (Option<SystemTime>, u64),
    /// `None` for a broken file.
    id: Option<String>,
    /// The case's timestamp, unless it has ended.
    open_since: Option<String>,
    is_processing: bool,
}

struct Claimed {
    path: PathBuf,
    lock: Option<Lock>,
    /// The `fingerprint` of the case as it was handed out.
    fingerprint: String,
}

pub struct DirectorySource {
    folder: PathBuf,
    seen: HashMap<PathBuf, Seen>,
    /// The pending files of the last scan, oldest first.
    queue: VecDeque<PathBuf>,
    /// The cases that this source has claimed and not yet released, by id.
    claimed: HashMap<String, Claimed>,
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
        let started = Instant::now();
        let mut case = self.claim_from_queue()?;
        while case.is_none() {
            let is_one_unfinished = self.scan()?;
            case = self.claim_from_queue()?;
            if case.is_some() || !is_one_unfinished || started.elapsed() > LONGEST_WAIT {
                break;
            }
            std::thread::sleep(POLL);
        }
        Ok(case)
    }

    fn claim_from_queue(&mut self) -> Result<Option<Value>> {
        while let Some(path) = self.queue.pop_front() {
            match self.claim(&path) {
                Ok(None) => {}
                Ok(claimed) => return Ok(claimed),
                // The next scan says so.
                Err(_) if !self.folder.is_dir() => self.queue.clear(),
                Err(error) => {
                    // One file may be beyond our rights. A folder that takes no new file stops them all.
                    tempfile::tempfile_in(&self.folder)
                        .and_then(|mut it| it.write_all(b" "))
                        .map_err(|_| error.clone())?;
                    self.problems.push(error);
                }
            }
        }
        Ok(None)
    }

    fn claim(&mut self, path: &Path) -> Result<Option<Value>> {
        let _turn = self.lock()?;
        // It may have changed since the scan. If it broke, the next scan reports it.
        let Ok(mut file) = CaseFile::read(path) else { return Ok(None) };
        let is_pending = file.case.status == FailureCaseStatus::Pending;
        let was_claimed =
            file.case.status == FailureCaseStatus::Processing && claim_file(path).exists();
        if !(is_pending || (was_claimed && !self.is_read_only))
            || self.claimed.contains_key(&file.case.id)
        {
            return Ok(None);
        }
        let mut claim = None;
        if !self.is_read_only {
            let Some(mut lock) = Lock::try_take(&claim_file(path))? else { return Ok(None) };
            if is_pending {
                file.set_status(FailureCaseStatus::Processing)?;
            }
            lock.leave_file(true);
            claim = Some(lock);
        }
        let (id, case) = (file.case.id.clone(), file.into_value());
        let fingerprint = fingerprint(&case);
        self.claimed.insert(id, Claimed { path: path.to_owned(), lock: claim, fingerprint });
        Ok(Some(case))
    }

    /// When the status cannot be written, the claim lapses, and the case is taken up again.
    pub fn update(&mut self, id: &str, status: FailureCaseStatus) -> Result<()> {
        if self.is_read_only {
            return Ok(());
        }
        let Claimed { path, lock: mut claim, fingerprint } = match self.claimed.remove(id) {
            Some(claimed) => claimed,
            None => Claimed { path: self.find(id)?, lock: None, fingerprint: String::new() },
        };
        let _turn = self.lock()?;
        self.seen.remove(&path);
        let mut file = CaseFile::read(&path).map_err(|error| match path.exists() {
            true => error,
            false => Error::new(
                Code::Source,
                format!(
                    "{} is gone, so the outcome of the case {id:?} is not saved in it.",
                    path.display()
                ),
            ),
        })?;
        if file.case.id != id {
            let message = format!(
                "{} now holds another case than {id:?}, and was left as it is.",
                path.display()
            );
            return Err(Error::new(Code::Source, message));
        }
        file.set_status(status)?;
        match claim.take() {
            Some(lock) if status == FailureCaseStatus::Processing => {
                self.claimed.insert(id.to_owned(), Claimed { path, lock: Some(lock), fingerprint });
            }
            Some(mut lock) => lock.leave_file(false),
            None => {}
        }
        Ok(())
    }

    /// Releases a case, and does not offer it again until its file changes.
    pub fn set_aside(&mut self, id: &str) -> Result<()> {
        let Some(claimed) = self.claimed.get(id) else { return Ok(()) };
        let (path, refused) = (claimed.path.clone(), claimed.fingerprint.clone());
        self.update(id, FailureCaseStatus::Pending)?;
        let metadata = fs::metadata(&path).doing("read", &path)?;
        let stamp = (metadata.modified().ok(), metadata.len());
        // It may have been corrected already. The stamp is taken first, so a later change shows in it.
        if !CaseFile::read(&path).is_ok_and(|it| fingerprint(&it.into_value()) == refused) {
            return Ok(());
        }
        self.seen.insert(
            path,
            Seen { stamp, id: Some(id.to_owned()), open_since: None, is_processing: false },
        );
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

    /// Held while a status is read and rewritten.
    fn lock(&self) -> Result<File> {
        let file = platform::folder_lock(&self.folder).doing("open", &self.folder)?;
        // Some network file systems have no locks. One process alone is safe without.
        let _ = file.lock();
        Ok(file)
    }

    /// Says whether a file is still being written.
    fn scan(&mut self) -> Result<bool> {
        let (mut before, mut is_one_unfinished) = (std::mem::take(&mut self.seen), false);
        let mut queue = Vec::new();
        for path in self.list()? {
            let Ok(metadata) = fs::metadata(&path) else { continue };
            let stamp = (metadata.modified().ok(), metadata.len());
            let is_fresh = || stamp.0.and_then(|it| it.elapsed().ok()).is_some_and(|it| it < QUIET);
            let seen = match before.remove(&path).filter(|seen| seen.stamp == stamp) {
                Some(seen) => seen,
                None => match CaseFile::read(&path).map(|it| it.case) {
                    Ok(case) => {
                        let is_processing = case.status == FailureCaseStatus::Processing;
                        let is_open = is_processing || case.status == FailureCaseStatus::Pending;
                        // A crash may come between the last status and the end of the claim.
                        if !is_open && !self.is_read_only && claim_file(&path).exists() {
                            let _ = Lock::try_take(&claim_file(&path));
                        }
                        Seen {
                            stamp,
                            id: Some(case.id),
                            open_since: is_open.then_some(case.timestamp),
                            is_processing,
                        }
                    }
                    Err(_)
                        if is_fresh()
                            && (CaseFile::is_cut_short(&path) || CaseFile::read(&path).is_ok()) =>
                    {
                        is_one_unfinished = true;
                        continue;
                    }
                    Err(error) => {
                        self.problems.push(error);
                        Seen { stamp, id: None, open_since: None, is_processing: false }
                    }
                },
            };
            let may_be_free = !seen.is_processing || claim_file(&path).exists();
            queue.extend(
                seen.open_since.clone().filter(|_| may_be_free).map(|it| (it, path.clone())),
            );
            self.seen.insert(path, seen);
        }
        queue.sort();
        self.queue = queue.into_iter().map(|it| it.1).collect();
        Ok(is_one_unfinished)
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

/// Returns a digest of all that a case says, except its status.
fn fingerprint(case: &Value) -> String {
    let fields = case.as_object().into_iter().flatten().filter(|(name, _)| *name != "status");
    crate::text::digest(&fields.map(|(name, value)| format!("{name}:{value},")).collect::<String>())
}

fn claim_file(case: &Path) -> PathBuf {
    let name = case.file_name().unwrap_or_default().to_string_lossy();
    case.with_file_name(format!(".{}.claim", crate::text::digest(&name)))
}

fn is_case_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.ends_with(".json") && !name.starts_with('.') && !path.is_dir()
}
