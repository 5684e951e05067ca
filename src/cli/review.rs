//! `fix --apply --review`: asks about each suggestion, and writes those that are accepted.

use std::{fs, io, path::Path};

use super::{Context, Job};
use crate::{
    change::{self, Change},
    error::{IoContext, Result},
    files,
    report::{table, terminal::Stream},
};

pub async fn ask_about_suggestions(context: &Context, job: &Job) -> Result<()> {
    let terminal = &context.terminal;
    for (heading, diff, changes) in job.results.suggestions() {
        terminal.settle();
        terminal.err(&format!(
            "\n{}\n{}",
            terminal.paint(Stream::Err, Default::default(), &heading),
            table::diff(terminal, Stream::Err, &diff)
        ));
        terminal.err("This edit is not proved. Write it to your files? [y/N]");
        let Some(answer) = job.context.unless_stopped(read_line()).await? else {
            job.results.add_remark("The input ended, so no further suggestion was written.");
            break;
        };
        if !matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
            continue;
        }
        let paths: Vec<_> = changes.iter().map(|it| it.path.as_str()).collect();
        job.results.add_remark(&match write(&job.repository.root, &changes)? {
            true => format!(
                "A suggestion is written to {}. Run the tests to check it.",
                paths.join(", ")
            ),
            false => format!(
                "A suggestion for {} is not written, since those lines have changed.",
                paths.join(", ")
            ),
        });
    }
    Ok(())
}

/// Returns `None` at the end of the input. The thread is one of its own, so that a stop need not wait for it.
async fn read_line() -> Option<String> {
    let (sender, line) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || sender.send(io::stdin().lines().next().and_then(|it| it.ok())));
    line.await.ok()?
}

/// The files may have fixes of this run by now. Returns false, and writes nothing, if one of those clashes.
fn write(root: &Path, changes: &[Change]) -> Result<bool> {
    let result_of = |change: &Change| {
        let current = fs::read(root.join(&change.path)).ok();
        let after = change
            .in_line_ends_of(current.as_deref())
            .or_else(|| change::rebase(change, current))?;
        Some((root.join(&change.path), after?))
    };
    let Some(results) = changes.iter().map(result_of).collect::<Option<Vec<_>>>() else {
        return Ok(false);
    };
    for (path, bytes) in results {
        files::write_in_place(&path, &bytes).doing("write", &path)?;
    }
    Ok(true)
}
