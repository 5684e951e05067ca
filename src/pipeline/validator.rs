//! Runs the test of one case in its workspace.
//!
//! Every run really clicks, so each is counted against the case's budget before it starts.

use std::{
    collections::{BTreeSet, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    LoopContext,
    batch::{Conditions, Participant, Shared},
    case::CaseLog,
    ledger::Ledger,
    related_tests::edits_only_own_test,
    related_tests::users_of,
    set_up::SharedServices,
};
use crate::{
    agent::{Agent, Place},
    change::Change,
    config::Start,
    details::{EXPLORING, RunRecord},
    error::{Code, Error, Result},
    evidence::Evidence,
    files,
    guard::{self, Rule, Ruling, Violation},
    playwright::title,
    repair::RunShortage,
    report,
    runner::{
        Invocation, Outcome, Oversight, Run, Runner,
        playwright::{Report, Selection, Status, Test, TestId, Tests},
    },
    script::Sources,
    text::tail,
    threads::{blocking, lock},
    types::{FailureCase, ValidationResult, VerbosityLevel},
    verify::Certainty,
    workspace::Workspace,
};

/// A failure that came and went needs this many passes in a row, or luck would do.
const PASSES_AFTER_A_FLAKE: u32 = 10;
const OUTPUT_KEPT: usize = 20_000;

pub struct Validator<'a> {
    pub context: &'a LoopContext,
    pub case: &'a FailureCase,
    pub workspace: &'a Workspace,
    /// Relative to the repository's root, as is `work_dir`.
    pub script: String,
    work_dir: String,
    /// The committed files that a failing run has come through, and that the script does not import.
    pub loaded: Vec<String>,
    pub log: &'a mut CaseLog,

    ledger: &'a mut Ledger,
    pub runner: Runner,
    invocation: Invocation,
    /// The report of the run in the user's checkout, where that counts as the first run.
    pub first_report: Option<Arc<Report>>,
    /// Whether the same code has been seen both to pass and to fail.
    pub has_seen_flake: bool,
    /// The requests that only report clicks, once a search for a race has seen the test pass.
    pub click_reports: Vec<(String, Certainty)>,
    last_output: String,
    pub(super) services: SharedServices,
    /// All the changes that the workspace held in the last run that passed.
    pub passed_with: Vec<Change>,
    /// Whether the last run has met a web server that an earlier one had used.
    pub had_used_server: bool,
    /// How many runs have not counted, because they fell short on such a server.
    pub discarded_runs: u32,
    /// Whether its progress is left out, as for one of many tests that have one cause.
    pub is_quiet: bool,
}

impl<'a> Validator<'a> {
    /// `prepared` is what `set_up::prepare` has returned for the workspace.
    pub async fn new(
        context: &'a LoopContext,
        case: &'a FailureCase,
        (workspace, prepared): (&'a Workspace, (Runner, SharedServices)),
        script: String,
        is_checkout_the_base: bool,
        log: &'a mut CaseLog,
        ledger: &'a mut Ledger,
    ) -> Result<Self> {
        let (config, (mut runner, services)) = (context.config(), prepared);
        let work_dir = workspace.repository.work_dir.clone();
        if !workspace.root.join(&script).is_file() {
            let message = format!(
                "{script} is ignored by git, and is not in the workspace. If it is generated, put \
                 the generator's command in `workspace.setup`, or its folder in `workspace.copy`."
            );
            return Err(Error::new(Code::Repository, message));
        }
        let scratch = workspace.scratch.path.join("list");
        let invocation =
            runner.invocation(&config.validation.runner, &script, case, &scratch).await?;
        let sources = Sources::load(&workspace.root, &script);
        config.redactor.learn(sources.secrets());
        let is_test = matches!(invocation, Invocation::Tests(_));
        if config.start != Start::WorkingFiles
            && !is_checkout_the_base
            && (is_test || config.start == Start::Head)
        {
            let differing = workspace.repository.differing_from(&workspace.base).await?;
            runner.may_reuse_server = differing.is_empty();
            let changed = sources.scripts.iter().find(|it| differing.contains(&it.path));
            let changed = changed.filter(|_| config.start == Start::Head);
            log.details.has_uncommitted_changes = changed.is_some();
            log.notes.extend(changed.map(|it| {
                format!("{} has changes that are not committed, and they were left out. Use `--apply` to repair the working files.", it.path)
            }));
        }
        Ok(Self {
            context,
            case,
            workspace,
            script,
            work_dir,
            loaded: Vec::new(),
            log,
            ledger,
            runner,
            invocation,
            first_report: None,
            has_seen_flake: false,
            click_reports: Vec::new(),
            services,
            passed_with: Vec::new(),
            had_used_server: false,
            discarded_runs: 0,
            is_quiet: false,
            last_output: String::new(),
        })
    }

    pub fn command_line(&self) -> String {
        self.invocation.command_line(&self.script)
    }

    pub async fn say(&self, text: impl AsRef<str>) {
        if !self.is_quiet || self.context.config().verbosity == VerbosityLevel::Verbose {
            self.context.reporter.progress(&self.case.id, text).await;
        }
    }

    pub fn place(&self) -> Place {
        let root = self.workspace.root.clone();
        let cwd = root.join(&self.work_dir).components().collect();
        Place {
            root,
            cwd,
            home: self.workspace.repository.root.clone(),
            env: self.runner.env().clone(),
        }
    }

    /// In USD, over all tries of the case.
    pub fn spent(&self) -> f64 {
        self.ledger.cost_usd
    }

    pub fn pay(&mut self, cost: f64) -> Result<()> {
        self.log.cost_usd += cost;
        self.ledger.cost_usd += cost;
        self.ledger.save()
    }

    /// Says so when the agent could not be paid, or its edit could not be proved.
    pub fn obstacle_for(&self, agent: &Agent) -> Option<String> {
        self.run_shortage().map(report::run_shortage).or_else(|| agent.lack_of_budget(self.spent()))
    }

    /// The script and what it imports, as they are in the workspace.
    pub fn sources(&self) -> Sources {
        self.source_loader()()
    }

    /// The same, for another thread to call.
    pub fn source_loader(&self) -> impl FnOnce() -> Sources + Send + use<> {
        let (root, script) = (self.workspace.root.clone(), self.script.clone());
        let loaded = self.loaded.clone();
        move || Sources::load_all(&root, &script, &loaded)
    }

    /// Whether imports do not show all the code that the test runs, or all the tests that run it.
    pub fn loads_code_at_run_time(&self) -> bool {
        !self.loaded.is_empty() || self.workspace.tracked.binary_search(&self.script).is_err()
    }

    fn note_loaded_files(&mut self, failure: &Evidence) {
        let (workspace, sources) = (self.workspace, self.sources());
        let known = self.loaded.len();
        let frames = failure.earlier_calls().flat_map(|it| &it.stack).chain(&failure.failure.stack);
        for file in frames.map(|it| &it.file).collect::<BTreeSet<_>>() {
            let path = files::relative_to(&workspace.root, Path::new(file));
            let is_new = |it: &String| !sources.has(it) && !self.loaded.contains(it);
            let path = path.filter(|it| is_new(it) && workspace.tracked.binary_search(it).is_ok());
            self.loaded.extend(path);
        }
        if self.loaded.len() > known {
            self.context.config().redactor.learn(self.sources().secrets());
        }
    }

    pub fn tests(&self) -> Option<&Tests> {
        if let Invocation::Tests(tests) = &self.invocation { Some(tests) } else { None }
    }

    /// The key of the case's test, as the hook gives it. It is empty for a script.
    pub fn test_key(&self) -> String {
        let Some(test) = self.case.script.test.as_ref().filter(|_| self.tests().is_some()) else {
            return self.tests().map_or(String::new(), |_| title::VARIES.to_string());
        };
        let project = test.project.clone().unwrap_or_else(|| title::VARIES.to_string());
        serde_json::json!([test.title_path, project]).to_string()
    }

    pub fn in_first_run(&self, id: &TestId) -> Option<&Test> {
        let home = &self.workspace.repository.root;
        self.first_report.as_ref()?.tests.iter().find(|it| id.is(it, home))
    }

    /// Whether the first run has shown the test in every project, and none in which it passes.
    pub fn fails_in_every_project(&self) -> bool {
        let (Some(report), Some(Selection::Tests(ids))) =
            (&self.first_report, self.tests().map(|it| &it.selection))
        else {
            return false;
        };
        let anywhere = TestId { project: None, ..ids[0].clone() };
        let failed = report
            .with_status(Status::Failed)
            .filter(|it| anywhere.is(it, &self.workspace.repository.root));
        failed.map(|it| &it.project).collect::<HashSet<_>>().len() == report.settings.projects
    }

    /// Whether `guard.allow` switches the rule off.
    pub fn allows(&self, rule: Rule) -> bool {
        self.context.config().guard.allow.iter().any(|name| name == rule.name())
    }

    /// The workspace must hold `changes`.
    pub async fn guard(&self, changes: &[Change]) -> Result<Ruling> {
        let copied = changes.iter().find(|it| self.workspace.is_copied_file(&it.path));
        // This holds even when `paths` is switched off.
        let copied = copied.map(|change| {
            let what = "`workspace.setup` or a copy has written this file, and a commit would carry that along";
            Violation::new(Rule::Paths, change.path.clone(), None, what.to_owned())
        });
        let (judge, changes) = (self.guard_for_thread(), changes.to_vec());
        let mut ruling = blocking(move || judge(&changes)).await?;
        ruling.violations.splice(0..0, copied);
        Ok(ruling)
    }

    /// The guard, for another thread to ask.
    pub fn guard_for_thread(&self) -> impl Fn(&[Change]) -> Ruling + Send + Sync + use<> {
        let shared = self.context.shared.clone();
        let (root, tracked) = (self.workspace.root.clone(), self.workspace.tracked.clone());
        let (work_dir, script) = (self.work_dir.clone(), self.script.clone());
        let (loaded, loads_code) = (self.loaded.clone(), self.loads_code_at_run_time());
        move |changes| {
            let mut loaded = loaded.clone();
            // A later step may use the changed code too, from a file that no run has shown yet.
            if loads_code {
                let changed: Vec<_> = changes.iter().map(|it| it.path.clone()).collect();
                let users = users_of(&root, &tracked, changed.clone(), &script);
                loaded.extend(users.into_iter().filter(|it| !changed.contains(it)));
            }
            let config = &shared.config;
            let edit = guard::Edit {
                root: &root,
                work_dir: &work_dir,
                script: &script,
                loaded: &loaded,
                tracked: &tracked,
                changes,
                redactor: &config.redactor,
            };
            guard::judge(&config.guard, &edit)
        }
    }

    pub fn passes_needed(&self) -> u32 {
        let passes = self.context.config().validation.passes;
        if self.has_seen_flake { passes.max(PASSES_AFTER_A_FLAKE) } else { passes }
    }

    /// Returns the shortage when too few runs are left to prove an edit.
    pub fn run_shortage(&self) -> Option<RunShortage> {
        self.shortage_of(self.passes_needed())
    }

    pub fn shortage_of(&self, needed: u32) -> Option<RunShortage> {
        let (used, limit) = (self.ledger.runs, self.context.config().validation.max_runs);
        (used.saturating_add(needed) > limit).then_some(RunShortage { used, limit, needed })
    }

    /// Sums up the runs from number `first` on, counted from 0. `failure` is that of the last.
    pub fn result_since(&self, first: usize, failure: Option<&Arc<Evidence>>) -> ValidationResult {
        let runs = &self.log.details.runs[first..];
        ValidationResult {
            success: failure.is_none(),
            duration: runs.iter().map(|run| run.duration.as_millis() as u64).sum(),
            error: failure.map(|it| it.failure.headline.clone()),
            output: Some(self.last_output.clone()),
        }
    }

    /// Gets one verdict, with as many extra runs as `validation.retries` allows for those that give
    /// none. The workspace holds exactly `changes` before and after. `oversee` is asked anew for
    /// each of those runs.
    pub async fn run(
        &mut self,
        changes: &[Change],
        code: &str,
        mut oversee: impl FnMut() -> Oversight,
    ) -> Result<Outcome> {
        let (context, config) = (self.context, self.context.config());
        let (mut retries, mut may_share) = (config.validation.retries, true);
        loop {
            if let Some(shortage) = self.shortage_of(1) {
                return Err(Error::new(Code::Command, report::run_shortage(shortage)));
            }
            let (run, conditions) = match self.share_run(changes, oversee(), may_share).await? {
                Shared::Ran(run, conditions) => {
                    self.count_run()?;
                    (run, conditions)
                }
                Shared::Inconclusive(Run { duration, .. }, conditions) => {
                    self.count_run()?;
                    let problem = Some(report::needs_own_run());
                    self.log_run(RunRecord { code: code.to_owned(), problem, duration }).await;
                    if conditions.has_used_server {
                        self.distrust_server().await;
                    }
                    may_share = false;
                    continue;
                }
                Shared::Alone(oversight) => {
                    let has_used_server =
                        self.workspace.prepare_server(changes, oversight.takes_used_server).await?;
                    let folder = self.begin_run(code).await?;
                    let run = self
                        .runner
                        .run(&mut self.invocation, folder, !changes.is_empty(), oversight)
                        .await?;
                    self.workspace.reset_to(changes).await?;
                    (run, Conditions { changes: changes.to_vec(), has_used_server })
                }
            };
            self.had_used_server = conditions.has_used_server;
            if matches!(run.outcome, Outcome::Passed(_)) {
                self.passed_with = conditions.changes;
            } else if self.had_used_server {
                self.note(run, code).await;
                self.distrust_server().await;
                continue;
            }
            match self.note(run, code).await {
                Outcome::Failed(evidence) => {
                    return self.complete(evidence, changes).await.map(Outcome::Failed);
                }
                Outcome::NoVerdict { why, is_lasting } if is_lasting || retries == 0 => {
                    return Err(Error::new(Code::Command, why));
                }
                Outcome::NoVerdict { .. } => retries -= 1,
                outcome => return Ok(outcome),
            }
            context.unless_stopped(tokio::time::sleep(config.cooldown)).await?;
        }
    }

    /// A run on a used web server has fallen short, perhaps for what that remembers. The caller makes it again.
    pub async fn distrust_server(&mut self) {
        self.discarded_runs += 1;
        self.workspace.server.forbid().await;
        self.say(report::needs_new_server()).await;
    }

    /// In a batch, waits for other cases that want a run. One that has a schedule is made alone.
    async fn share_run(
        &self,
        changes: &[Change],
        oversight: Oversight,
        may_share: bool,
    ) -> Result<Shared> {
        let has_schedule = oversight.gate.as_ref().is_some_and(|it| lock(it).pace().is_some());
        let tests =
            self.tests().filter(|it| may_share && !has_schedule && !it.selection.ids().is_empty());
        let Some((seat, tests)) = self.context.seat.as_ref().zip(tests) else {
            return Ok(Shared::Alone(oversight));
        };
        let sources =
            Some(self.sources()).filter(|it| !it.is_cut_short() && !self.loads_code_at_run_time());
        let participant = Participant {
            project: tests.project.clone(),
            ids: tests.selection.ids().to_vec(),
            changes: changes.to_vec(),
            sources: sources.map(|it| it.scripts.into_iter().map(|it| it.path).collect()),
            edits_only_own_test: edits_only_own_test(self, changes),
            oversight,
        };
        seat.share_run(self.context, self.workspace, &self.runner, participant).await
    }

    /// Makes one run whose outcome does not count, since `oversight` may hold the test and end it.
    pub async fn run_to_explore(&mut self, changes: &[Change], oversight: Oversight) -> Result<()> {
        self.workspace.prepare_server(changes, false).await?;
        let folder = self.begin_run(EXPLORING).await?.with_extension(EXPLORING);
        let run =
            self.runner.run(&mut self.invocation, folder, !changes.is_empty(), oversight).await?;
        self.workspace.reset_to(changes).await?;
        self.log_exploring_run(run.duration).await;
        Ok(())
    }

    pub async fn log_exploring_run(&mut self, duration: std::time::Duration) {
        self.log_run(RunRecord { code: EXPLORING.to_owned(), problem: None, duration }).await;
    }

    /// Begins a run of other tests, with `changes` in the workspace. Returns a folder for it.
    pub async fn begin_other_run(
        &mut self,
        changes: &[Change],
        code: &str,
        takes_used_server: bool,
    ) -> Result<PathBuf> {
        self.workspace.reset_to(changes).await?;
        self.had_used_server = self.workspace.prepare_server(changes, takes_used_server).await?;
        self.begin_run(code).await
    }

    async fn begin_run(&mut self, code: &str) -> Result<PathBuf> {
        self.runner.reset_data(self.context.config()).await?;
        let number = self.count_run()?;
        self.context.reporter.listener.stage(&format!("run {number} ({code})"));
        Ok(self.workspace.scratch.path.join(format!("run-{number}")))
    }

    /// Returns the run's number.
    pub fn count_run(&mut self) -> Result<u32> {
        self.ledger.runs += 1;
        self.ledger.save()?;
        self.log.runs += 1;
        Ok(self.log.runs)
    }

    /// Records a run and tells the user of it.
    pub async fn note(&mut self, run: Run, code: &str) -> Outcome {
        let redactor = &self.context.config().redactor;
        let (trace, problem) = match &run.outcome {
            Outcome::Passed(trace) => (trace.as_deref(), None),
            Outcome::Failed(evidence) => {
                (evidence.trace.as_ref(), Some(evidence.failure.headline.clone()))
            }
            Outcome::Moot(why) | Outcome::NoVerdict { why, .. } => (None, Some(why.clone())),
        };
        trace.iter().for_each(|it| it.teach(redactor));
        redactor.learn(crate::redact::in_text(&run.output));
        self.last_output = tail(&redactor.text(&run.output), OUTPUT_KEPT);
        self.log_run(RunRecord { code: code.to_owned(), problem, duration: run.duration }).await;
        if !self.last_output.is_empty() {
            self.context.reporter.say(VerbosityLevel::Verbose, &self.last_output).await;
        }
        run.outcome
    }

    pub async fn log_run(&mut self, run: RunRecord) {
        let result = run.result(|it| it.to_owned());
        self.say(format!("run {} ({}) {result}", self.log.runs, run.code)).await;
        self.log.details.runs.push(run);
    }

    /// Adds what the case's own artifacts show. `changes` are those that the run had.
    pub async fn complete(
        &mut self,
        mut evidence: Box<Evidence>,
        changes: &[Change],
    ) -> Result<Box<Evidence>> {
        self.note_loaded_files(&evidence);
        let is_untouched = changes.is_empty();
        let (case, work_dir) = (self.case.clone(), self.context.config().work_dir.clone());
        let complete = move || {
            evidence.complete_from(&case, &work_dir, is_untouched);
            evidence
        };
        let evidence = blocking(complete).await?;
        let warning = evidence.warning.clone().filter(|it| !self.log.notes.contains(it));
        self.log.notes.extend(warning);
        Ok(evidence)
    }
}
