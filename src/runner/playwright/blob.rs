//! Playwright's blob reports, which the shards of a run write. Only Playwright reads that format, so
//! it is asked to merge them into its JSON report.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{Project, gist};
use crate::{
    error::{Code, Error, IoContext, Result},
    process::Command,
    runner::Runner,
};

impl Runner {
    /// `given` is one blob, or a folder of them. Returns the path of the JSON report, which is in
    /// `folder` together with the traces.
    pub async fn merge_blobs(
        &self,
        project: &Project,
        given: &Path,
        folder: &Path,
    ) -> Result<PathBuf> {
        // Playwright unpacks a blob beside itself, and the user's folder must stay as it is.
        let blobs = match fs::read_dir(given) {
            Ok(entries) => entries.flatten().map(|it| it.path()).filter(|it| is_zip(it)).collect(),
            Err(_) => vec![given.to_owned()],
        };
        for (index, blob) in blobs.iter().enumerate() {
            fs::copy(blob, folder.join(format!("report-{index}.zip"))).doing("read", blob)?;
        }
        let report = folder.join("merged.json");
        let mut words = project.program(&self.root, &self.host.node);
        words.extend(["merge-reports", "--reporter=json"].map(str::to_owned));
        words.push(folder.to_string_lossy().into_owned());
        let mut env = self.env.clone();
        env.insert("PLAYWRIGHT_JSON_OUTPUT_FILE".into(), report.to_string_lossy().into_owned());
        let command = Command::new(words, &self.root.join(&project.cwd), env, self.test_timeout);
        let finished = self.launch(command, "validation.command").await?;
        if report.is_file() {
            return Ok(report);
        }
        let message = format!(
            "Playwright could not read {} as blob reports ({}). Give the folder that \
             `--reporter=blob` writes, or the JSON of `npx playwright merge-reports --reporter=json`.",
            given.display(),
            gist(&finished.text())
        );
        Err(Error::new(Code::InvalidArgument, message))
    }
}

/// Whether `--report` names blobs, and not a JSON report.
pub fn is_blob(path: &Path) -> bool {
    path.is_dir() || is_zip(path)
}

fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip"))
}
