//! `fixwright watch`, and the folder of cases that it shares with `fix --cases`.

use std::{
    path::Path,
    sync::{Arc, Mutex},
};

use serde_json::Value;

use super::{Context, Exit, arguments::Watch, settings::CliOverrides};
use crate::{
    error::Result,
    event::{BoxFuture, Event, Reporter},
    pipeline::LoopContext,
    source::{DirectorySource, Source},
    threads::{blocking, lock},
    types::{FailureCaseStatus, VerbosityLevel},
};

/// Ends with a signal.
pub async fn run(context: &Context, arguments: &Watch) -> Result<Exit> {
    let job = context
        .begin(CliOverrides {
            common: &arguments.common,
            apply: false,
            dry_run: false,
            together: false,
            records: false,
        })
        .await?;
    job.results.report_as_they_come();
    let (source, place): (Arc<dyn Source>, _) =
        match (&arguments.redis, arguments.folder.clone().unwrap_or_default()) {
            (Some(url), _) => {
                let open = context.shell.open_queue(url, arguments.queue.as_deref());
                job.context.unless_stopped(open).await?.map_err(|it| job.hide(it))?;
                (context.shell.clone(), url.clone())
            }
            (None, folder) => (
                Arc::new(Folder::new(
                    &context.host.cwd.join(&folder),
                    false,
                    job.context.reporter.clone(),
                )),
                folder.display().to_string(),
            ),
        };
    let line = format!("Watching {place} for failure cases. Press Ctrl-C to stop.");
    job.context.reporter.say(VerbosityLevel::Normal, line).await;
    LoopContext { source: Some(source), ..job.context.clone() }
        .watch()
        .await
        .map_err(|it| job.hide(it))?;
    job.results.close(false)?;
    Ok(Exit::Passes)
}

pub struct Folder {
    source: Arc<Mutex<DirectorySource>>,
    /// For the files that cannot be read.
    reporter: Reporter,
}

impl Folder {
    pub fn new(folder: &Path, is_read_only: bool, reporter: Reporter) -> Self {
        let mut source = DirectorySource::new(folder.to_owned());
        source.is_read_only = is_read_only;
        Self { source: Arc::new(Mutex::new(source)), reporter }
    }

    async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut DirectorySource) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let source = self.source.clone();
        let result = blocking(move || work(&mut lock(&source))).await?;
        let problems = lock(&self.source).take_problems();
        for problem in &problems {
            self.reporter.emit(Event::Error(problem)).await;
        }
        result
    }
}

impl Source for Folder {
    fn next(&self) -> BoxFuture<'_, Result<Option<Value>>> {
        Box::pin(self.with(DirectorySource::next))
    }

    fn update(
        &self,
        id: &str,
        status: FailureCaseStatus,
        _: Option<Value>,
    ) -> BoxFuture<'_, Result<()>> {
        let id = id.to_owned();
        Box::pin(self.with(move |source| source.update(&id, status)))
    }

    fn abandon_next(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }

    fn set_aside(&self, id: &str) -> BoxFuture<'_, ()> {
        let id = id.to_owned();
        Box::pin(async { drop(self.with(move |source| source.set_aside(&id)).await) })
    }

    fn is_directory(&self) -> bool {
        true
    }
}
