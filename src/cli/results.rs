//! Shows cases as they end, and at the close reports on them all: as a table, as JSON, as a page and
//! as a job summary.

use std::{
    collections::{HashMap, HashSet},
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use console::Style;
use serde_json::{Value, json};

use super::{Context, Exit, Shell, actions::Actions, arguments::Common};
use crate::{
    change::Change,
    config::{Config, Handover},
    details::CaseDetails,
    error::{Code, Error, IoContext, Result},
    event::{BoxFuture, Listener},
    files,
    redact::Redactor,
    report::{
        Entry,
        causes::{Cause, by_cause, repeats},
        html, job_summary, table,
        terminal::{Stream, Terminal},
    },
    threads::lock,
    types::{FixCompletionSummary, VerbosityLevel, Verdict},
};

/// How many cases a watch keeps for its page and its closing table.
const MAX_WATCHED: usize = 200;

#[derive(Default)]
struct Gathered {
    entries: Vec<Entry>,
    /// Failures that got no case, and so no fix.
    problems: Vec<String>,
    remarks: Vec<String>,
    /// The cases that stand for a script which has not been seen to fail.
    may_pass: HashSet<String>,
    /// The failures come from an earlier run, so one that passes now is no failure.
    are_old: bool,
    is_watching: bool,
    /// Whether the first run was made on other code than the repairs start from.
    working_files_differ: bool,
    first_run: Duration,
    /// The title of each case that has not ended, by its id.
    titles: HashMap<String, String>,
    /// The place of each case in the reports, by its id. The cases of a batch end in another order.
    places: HashMap<String, usize>,
    /// The case whose title stands above the last lines of progress.
    speaker: String,
}

impl Gathered {
    fn reserve_place(&mut self, case_id: &str) {
        if !self.is_watching {
            let next = self.places.len();
            self.places.entry(case_id.to_owned()).or_insert(next);
        }
    }

    fn notices(&self) -> Vec<String> {
        [&self.problems[..], &self.remarks].concat()
    }
}

pub struct Results {
    terminal: Arc<Terminal>,
    shell: Arc<dyn Shell>,
    redactor: Redactor,
    handover: Handover,
    has_agent: bool,
    agent_needs: &'static str,
    is_quiet: bool,
    is_json: bool,
    html_file: Option<PathBuf>,
    summary_file: Option<PathBuf>,
    started: Instant,
    gathered: Mutex<Gathered>,
}

impl Results {
    pub fn new(context: &Context, common: &Common, config: &Config) -> Result<Self> {
        let cwd = dunce::canonicalize(&context.host.cwd).doing("open", &context.host.cwd)?;
        let html_file =
            common.html.as_ref().map(|it| cwd.join(it).components().collect::<PathBuf>());
        if let Some(folder) = html_file.as_ref().filter(|it| it.is_dir()) {
            let message =
                format!("`--html` needs a file name, and {} is a folder.", folder.display());
            return Err(Error::new(Code::InvalidArgument, message));
        }
        Ok(Self {
            terminal: context.terminal.clone(),
            shell: context.shell.clone(),
            redactor: config.redactor.clone(),
            handover: config.handover.clone(),
            has_agent: config.ai.sign_in.obstacle.is_none() && !config.no_agent,
            agent_needs: match config.ai.sign_in.obstacle {
                None | Some(crate::config::Obstacle::NoKey) => "ANTHROPIC_API_KEY",
                Some(_) => "see fixwright doctor",
            },
            is_quiet: config.verbosity == VerbosityLevel::Quiet,
            is_json: common.json,
            html_file,
            summary_file: Actions::read(&context.host.env)?.and_then(|it| it.summary_file),
            started: Instant::now(),
            gathered: Mutex::default(),
        })
    }

    pub fn expect_old_failures(&self) {
        lock(&self.gathered).are_old = true;
    }

    pub fn reserve_place(&self, case_id: &str) {
        lock(&self.gathered).reserve_place(case_id);
    }

    pub fn expect_pass(&self, case_id: &str) {
        lock(&self.gathered).may_pass.insert(case_id.to_owned());
    }

    pub fn report_as_they_come(&self) {
        lock(&self.gathered).is_watching = true;
    }

    pub fn add_problem(&self, text: &str) {
        self.terminal.error(text);
        let mut gathered = lock(&self.gathered);
        if gathered.problems.len() < MAX_WATCHED {
            gathered.problems.push(text.to_owned());
        }
    }

    pub fn add_remark(&self, text: &str) {
        lock(&self.gathered).remarks.push(text.to_owned());
    }

    pub fn note_that_working_files_differ(&self) {
        lock(&self.gathered).working_files_differ = true;
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.gathered).entries.is_empty()
    }

    /// Whether `path` is a report of ours, which no test depends on.
    pub fn writes(&self, path: &Path) -> bool {
        self.html_file.as_deref() == Some(path)
    }

    pub fn add_first_run(&self, duration: Duration) {
        lock(&self.gathered).first_run += duration;
    }

    /// For each suggestion a heading, its patch and its changes.
    pub fn suggestions(&self) -> Vec<(String, String, Vec<Change>)> {
        let gathered = lock(&self.gathered);
        let causes = by_cause(&gathered.entries)
            .into_iter()
            .filter(|it| !it.lead().details.suggestion.is_empty());
        let suggestion = |cause: Cause| {
            let lead = cause.lead();
            let heading = format!("{}\n{}", cause.tests(), lead.reason);
            (heading, lead.details.suggestion.clone(), lead.details.suggested_changes.clone())
        };
        causes.map(suggestion).collect()
    }

    pub fn as_comment(&self) -> String {
        let gathered = lock(&self.gathered);
        job_summary::markdown(
            &headline(&gathered, true),
            &gathered.entries,
            &gathered.notices(),
            job_summary::ROOM_IN_A_COMMENT,
        )
    }

    pub fn exit(&self) -> Exit {
        let gathered = lock(&self.gathered);
        let failing = gathered
            .entries
            .iter()
            .filter(|it| !(gathered.are_old && it.verdict == Verdict::NotReproduced));
        let (fixed, unfixed): (Vec<_>, Vec<_>) = failing.partition(|it| it.is_fixed());
        match () {
            () if !unfixed.is_empty() || !gathered.problems.is_empty() => Exit::Unfixed,
            () if fixed.is_empty() || self.handover == Handover::WorkingFiles => Exit::Passes,
            () => Exit::FixesWaiting,
        }
    }

    /// With `--json`, stdout is for that alone.
    fn stream(&self) -> Stream {
        if self.is_json { Stream::Err } else { Stream::Out }
    }

    /// `is_complete` says that every failure has had its turn.
    pub fn close(&self, is_complete: bool) -> Result<()> {
        self.terminal.settle();
        let mut gathered = lock(&self.gathered);
        if gathered.working_files_differ
            && gathered.entries.iter().any(|it| it.verdict == Verdict::NotReproduced)
        {
            gathered.remarks.push("Your working files differ from the commit that repairs start from, which may be why a test fails only in them. To repair them as they are, use --apply.".to_owned());
        }
        let headline = headline(&gathered, is_complete);
        let lines = table::closing(&self.terminal, self.stream(), &gathered.entries);
        let closing = [lines, gathered.remarks.clone(), vec![headline.clone()]].concat();
        self.terminal.write(self.stream(), &closing.join("\n"));
        if self.is_json && !gathered.is_watching {
            let summaries: Vec<_> = gathered.entries.iter().map(|it| &it.summary).collect();
            self.terminal.json(&format!("{:#}", json!(summaries)));
        }
        if let Some(path) = &self.summary_file {
            let text = job_summary::markdown(
                &headline,
                &gathered.entries,
                &gathered.notices(),
                job_summary::ROOM_IN_A_SUMMARY,
            );
            let written = fs::File::options()
                .create(true)
                .append(true)
                .open(path)
                .and_then(|mut it| it.write_all(text.as_bytes()));
            written
                .doing("write the job summary to", path)
                .unwrap_or_else(|it| self.terminal.warn(&it.message));
        }
        self.write_page(&gathered, &headline)?;
        self.html_file
            .iter()
            .for_each(|it| self.terminal.err(&format!("The report is in {}", it.display())));
        Ok(())
    }

    fn write_page(&self, gathered: &Gathered, headline: &str) -> Result<()> {
        let Some(path) = &self.html_file else { return Ok(()) };
        let times = html::Times { whole: self.started.elapsed(), first_run: gathered.first_run };
        let page = html::page(headline, &gathered.entries, &gathered.notices(), &times);
        files::write_in_place(path, page.as_bytes()).doing("write", path)
    }

    fn next_step(&self, summary: &Value, verdict: Verdict, details: &CaseDetails) -> String {
        let text = |field: &str| summary[field].as_str();
        match (verdict, text("prUrl"), text("branch"), &details.patch_file) {
            (Verdict::Repaired | Verdict::Duplicate, Some(url), ..) => format!("Review {url}"),
            (Verdict::Repaired | Verdict::Duplicate, _, Some(branch), _) => {
                format!("Review, then: git merge {branch}")
            }
            (Verdict::Repaired, _, _, Some(file)) => {
                format!("Review, then: git apply {}", shell_words::quote(file))
            }
            (Verdict::Repaired, ..) if self.handover == Handover::Nothing => {
                "Run again without --dry-run".into()
            }
            (Verdict::Repaired, ..) => "Review with git diff, and commit".into(),
            (Verdict::Duplicate, ..) => "Nothing: another fix covers it".into(),
            (_, _, _, Some(file)) if !details.diff.is_empty() => {
                format!(
                    "Remove the cause above and run again, or: git apply {}",
                    shell_words::quote(file)
                )
            }
            _ if details.has_uncommitted_changes && verdict != Verdict::AppDefect => {
                "Commit it, or run again with --apply".into()
            }
            (Verdict::NotReproduced, ..) => {
                "It passes now. If it fails again, look for a flake".into()
            }
            (Verdict::AppDefect, ..) => "Fix the app. The test is left as it is".into(),
            (Verdict::NoSafeFix, ..) if text("diagnosis") == Some("inherited") => {
                "Repair it on the base branch, and merge that into this one".into()
            }
            (Verdict::NoSafeFix, ..) if text("diagnosis") == Some("snapshot") => {
                "Review the change. If it is right: npx playwright test --update-snapshots".into()
            }
            (Verdict::NoSafeFix, _, _, Some(file)) => {
                format!(
                    "Read the suggestion. If it is right: git apply {}",
                    shell_words::quote(file)
                )
            }
            (Verdict::NoSafeFix, ..) if !details.suggestion.is_empty() => {
                "Read the suggestion, and make that edit if it is right".into()
            }
            (Verdict::NoSafeFix, ..)
                if matches!(text("diagnosis"), Some("removed" | "behaves_differently")) =>
            {
                "Check the app for a bug, or else repair the test by hand".into()
            }
            (Verdict::NoSafeFix, ..) if self.has_agent => "Repair it by hand".into(),
            (Verdict::NoSafeFix, ..) => {
                format!("Repair it by hand, or let the agent try ({})", self.agent_needs)
            }
            (Verdict::Environment, ..) => "Remove the cause above, and run again".into(),
        }
    }
}

fn headline(gathered: &Gathered, is_complete: bool) -> String {
    let entries = &gathered.entries;
    let fixed = entries.iter().filter(|it| it.is_fixed()).count();
    let cost = entries.iter().map(Entry::cost).sum::<f64>();
    match entries.len() + gathered.problems.len() {
        0 if is_complete => "Nothing to repair.".to_owned(),
        0 => "No case was finished.".to_owned(),
        all => {
            let cost = if cost > 0.0 { format!(", for {cost:.2} USD") } else { String::new() };
            format!("Fixed {fixed} of {}{cost}.", crate::text::count(all, "failure"))
        }
    }
}

fn done<'a>() -> BoxFuture<'a, ()> {
    Box::pin(async {})
}

impl Listener for Results {
    fn emit(&self, name: &'static str, arguments: Value) -> BoxFuture<'_, ()> {
        let first = &arguments[0];
        match name {
            "error" => self.add_problem(first["message"].as_str().unwrap_or("")),
            "failure:received" if !self.is_quiet => {
                let [name, path] =
                    ["name", "path"].map(|it| first["script"][it].as_str().unwrap_or(""));
                let title = if name.is_empty() { path } else { name };
                let id = first["id"].as_str().unwrap_or("").to_owned();
                lock(&self.gathered).titles.insert(id, title.to_owned());
            }
            _ => {}
        }
        done()
    }

    fn print(&self, line: String) -> BoxFuture<'_, ()> {
        self.terminal.err(&line);
        done()
    }

    fn progress(&self, case_id: &str, line: String) -> BoxFuture<'_, ()> {
        let mut gathered = lock(&self.gathered);
        if gathered.speaker != case_id
            && let Some(title) = gathered.titles.get(case_id)
        {
            self.terminal.err(&format!(
                "\n{}",
                self.terminal.paint(Stream::Err, Style::new().bold(), title)
            ));
            case_id.clone_into(&mut gathered.speaker);
        }
        self.terminal.err(&self.terminal.paint(
            Stream::Err,
            Style::new().dim(),
            &format!("  {line}"),
        ));
        done()
    }

    fn stage(&self, text: &str) {
        self.terminal.begin(text);
    }

    fn shows_outcome(&self, summary: &FixCompletionSummary, details: CaseDetails) -> bool {
        self.terminal.settle();
        let mut gathered = lock(&self.gathered);
        let verdict = summary.verdict.unwrap_or(Verdict::NoSafeFix);
        let follows_progress = std::mem::take(&mut gathered.speaker) == summary.failure_case_id;
        gathered.titles.remove(&summary.failure_case_id);
        let was_expected = gathered.may_pass.contains(&summary.failure_case_id);
        if verdict == Verdict::NotReproduced && was_expected && !details.has_uncommitted_changes {
            return true;
        }
        let mut summary = json!(summary);
        self.redactor.json(&mut summary);
        let entry = Entry {
            next: self.next_step(&summary, verdict, &details),
            reason: summary["reason"].as_str().unwrap_or("").to_owned(),
            summary,
            verdict,
            details,
        };
        // The closing lines name the other tests of a cause.
        if gathered.is_watching || !gathered.entries.iter().any(|it| repeats(&entry, it)) {
            let names_case = !follows_progress || !self.terminal.is_shared(self.stream());
            self.terminal.write(
                self.stream(),
                &table::outcome(&self.terminal, self.stream(), &entry, names_case),
            );
        }
        if gathered.is_watching && self.is_json {
            self.terminal.json(&entry.summary.to_string());
        }
        let case_id = entry.summary["failureCaseId"].as_str().unwrap_or("");
        gathered.reserve_place(case_id);
        let place_of = |it: &Entry| gathered.places.get(it.summary["failureCaseId"].as_str()?);
        let index = gathered.entries.partition_point(|it| place_of(it) <= place_of(&entry));
        gathered.entries.insert(index, entry);
        if gathered.is_watching {
            let excess = gathered.entries.len().saturating_sub(MAX_WATCHED);
            gathered.entries.drain(..excess);
            let written = self.write_page(&gathered, &headline(&gathered, false));
            written.unwrap_or_else(|error| self.terminal.warn(&error.message));
        }
        true
    }

    fn watching(&self) -> BoxFuture<'_, ()> {
        done()
    }

    fn stderr(&self, data: String) -> BoxFuture<'_, ()> {
        self.shell.stderr(data)
    }

    fn can_use_tool(&self, name: &str, input: &Value, id: &str) -> BoxFuture<'_, Result<Value>> {
        self.shell.can_use_tool(name, input, id)
    }
}
