//! `.fixwright/` at the repository's root, which holds our own state and ignores itself.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{
    error::{IoContext, Result},
    text::digest,
};

#[derive(Clone)]
pub struct StateDir(PathBuf);

impl StateDir {
    pub const NAME: &str = ".fixwright";

    pub fn open(root: &Path) -> Result<Self> {
        let folder = root.join(Self::NAME);
        fs::create_dir_all(&folder).doing("create", &folder)?;
        let ignore = folder.join(".gitignore");
        if !ignore.exists() {
            fs::write(&ignore, "*\n").doing("write", &ignore)?;
        }
        Ok(Self(folder))
    }

    /// Takes the folder away again if nothing is kept in it.
    pub fn remove_if_empty(self) {
        let _ = fs::remove_dir(self.0.join("workspaces"));
        if fs::read_dir(&self.0).is_ok_and(|entries| entries.count() == 1) {
            let _ =
                fs::remove_file(self.0.join(".gitignore")).and_then(|()| fs::remove_dir(&self.0));
        }
    }

    /// For a workspace, or for the output of a run. The caller removes it.
    pub fn new_folder(&self) -> Result<PathBuf> {
        let folder = self.0.join("workspaces").join(format!("{:08x}", fastrand::u32(..)));
        fs::create_dir_all(&folder).doing("create", &folder)?;
        dunce::canonicalize(&folder).doing("open", &folder)
    }

    pub fn baselines(&self) -> PathBuf {
        self.0.join("baseline")
    }

    pub fn has_baseline(&self, script: &str) -> bool {
        matches!(crate::baseline::Baseline::load(&self.baselines(), script, ""), Ok(Some(_)))
    }

    pub fn fix_file(&self, cause: &str) -> PathBuf {
        self.0.join("fixes").join(format!("{cause}.json"))
    }

    /// A file of one case. It is named by a digest, since ids may differ only in case.
    pub fn case_file(&self, case_id: &str, extension: &str) -> PathBuf {
        self.0.join("cases").join(format!("{}.{extension}", digest(case_id)))
    }
}
