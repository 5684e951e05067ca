//! The patch file of a proved fix that could not be committed or delivered.

use std::path::{Path, PathBuf};

use crate::{error::Result, files, process::Env, workspace::StateDir};

/// In `workDir`. A CI job can upload it before its disk is thrown away.
pub const FOLDER: &str = "fixwright-patches";

/// No id has a `~`, so no two ids share a file.
pub fn file_in(folder: &Path, case_id: &str) -> PathBuf {
    folder.join(format!("{}.patch", case_id.replace('/', "~")))
}

/// Where a case's patch is kept.
pub fn place(case_id: &str, work_dir: &Path, state: &StateDir, env: &Env) -> PathBuf {
    let is_on =
        |name: &str| env.get(name).is_some_and(|it| !matches!(it.as_str(), "" | "0" | "false"));
    if is_on("CI") || is_on("GITHUB_ACTIONS") {
        file_in(&work_dir.join(FOLDER), case_id)
    } else {
        state.case_file(case_id, "patch")
    }
}

pub fn write(file: &Path, patch: &str) -> Result<()> {
    if let Some(folder) = file.parent().filter(|it| it.ends_with(FOLDER)) {
        files::create_ignored_folder(folder)?;
    }
    files::write_atomically(file, patch.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_id_has_a_file_of_its_own() {
        let folder = Path::new(FOLDER);
        assert_eq!(file_in(folder, "a-b"), folder.join("a-b.patch"));
        assert_eq!(file_in(folder, "a/b"), folder.join("a~b.patch"));
    }
}
