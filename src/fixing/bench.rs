//! The workspace of one case, with the means to run its script there and to judge a change.
//!
//! Every run really clicks, so each is counted against the case's budget before it starts.

use std::{cell::RefCell, collections::HashSet, path::PathBuf, sync::Arc, time::Duration};

use super::{Call, ledger::Ledger, way::Record};
use crate::{
    agent::{Agent, Place},
    baseline::{self, Baseline},
    change::Change,
    config::{Handover, Start},
    details::RunRecord,
    error::{Code, Error, Result},
    evidence::{Evidence, Trace},
    guard::{self, Ruling},
    healer,
    lock::Lock,
    process::Leftovers,
    runner::{
        Invocation, Outcome, Run, Runner,
        playwright::{self, Report, Selection, Status, TestId, Tests},
    },
    script::Sources,
    text::{count, tail},
    threads::blocking,
    triage::{Diagnosis, Finding, triage},
    types::{FailureCase, ValidationResult, VerbosityLevel, Verdict},
    workspace::Workspace,
};

/// A failure that came and went needs this many passes in a row, or luck would do.
const PASSES_AFTER_A_FLAKE: u32 = 10;
const SETUP_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const OUTPUT_KEPT: usize = 20_000;

/// Who says that a check's new locator finds the same element as its old one.
#[derive(Clone)]
pub enum Witness {
    /// The healer, or the validation of an earlier fix.
    Trusted,
    /// Whatever the page in this evidence shows.
    Page(Arc<Evidence>),
    /// Only what has been accepted before counts.
    None,
}

pub enum Proof {
    /// With the trace of the last run, where it has one.
    Passed(Option<Box<Trace>>),
    Failed(Box<Evidence>),
}

/// A failure in a run that was made in the user's checkout, while that equalled the base.
pub struct FirstRun {
    pub report: Arc<Report>,
    /// Of the test, in the report.
    pub index: usize,
}

pub struct Bench<'a> {
    pub call: &'a Call,
    pub case: &'a FailureCase,
    pub workspace: &'a Workspace,
    /// Relative to the repository's root, as is `work_dir`.
    pub script: String,
    work_dir: String,
    pub record: &'a mut Record,

    ledger: &'a mut Ledger,
    pub runner: Runner,
    invocation: Invocation,
    /// The run in the checkout, where it counts.
    first_report: Option<Arc<Report>>,
    /// The changes to the locators of checks that have been accepted.
    vouched: HashSet<String>,
    came_and_went: bool,
    last_output: String,
    /// What the set-up started. A server from this workspace must not answer another's runs, so
    /// the next set-up waits.
    _services: Option<(Leftovers, Lock)>,
}

impl<'a> Bench<'a> {
    pub async fn set_up(
        call: &'a Call,
        case: &'a FailureCase,
        workspace: &'a mut Workspace,
        script: String,
        is_checkout_the_base: bool,
        record: &'a mut Record,
        ledger: &'a mut Ledger,
    ) -> Result<Self> {
        let config = call.config();
        let work_dir = workspace.repository.work_dir.clone();
        let cwd = workspace.root.join(&work_dir);
        if !cwd.is_dir() || !workspace.root.join(&script).is_file() {
            let message = format!(
                "`workDir` or {script} is not in a checkout of '{}'. Commit it, or widen the sparse checkout.",
                config.git.base_branch
            );
            return Err(Error::new(Code::Repository, message));
        }
        let mut runner = Runner::new(
            call.launcher.clone(),
            call.host.clone(),
            config,
            &workspace.root,
            &work_dir,
        );
        if config.wants_pictures || (call.shared.agent.is_some() && config.ai.send_screenshots) {
            runner.record_pictures();
        }
        let mut services = None;
        if let Some(setup) = &config.workspace.setup {
            let turn = workspace.state.lock("set-up", &call.launcher).await?;
            let mut left = runner.prepare("workspace.setup", setup, SETUP_TIMEOUT).await?;
            services = (!left.is_empty()).then_some((left, turn));
        }
        workspace.settle().await?;
        let scratch = workspace.scratch.path.join("list");
        let invocation =
            runner.invocation(&config.validation.runner, &script, case, &scratch).await?;
        let sources = Sources::load(&workspace.root, &script);
        config.redactor.learn(sources.secrets());
        for folder in [cwd, workspace.root.join(crate::files::folder_of(&script))] {
            config.redactor.learn_env_files(&folder, &workspace.root);
        }
        let is_test = matches!(invocation, Invocation::Tests(_));
        if config.start != Start::WorkingFiles
            && !is_checkout_the_base
            && (is_test || config.start == Start::Head)
        {
            let differing = workspace.repository.differing_from(&workspace.base).await?;
            runner.may_reuse_server = differing.is_empty();
            let changed = sources.scripts.iter().find(|it| differing.contains(&it.path));
            let changed = changed.filter(|_| config.start == Start::Head);
            record.details.has_uncommitted_changes = changed.is_some();
            record.notes.extend(changed.map(|it| {
                format!("{} has changes that are not committed, and they were left out. Use `--apply` to repair the working files.", it.path)
            }));
        }
        Ok(Self {
            call,
            case,
            workspace,
            script,
            work_dir,
            record,
            ledger,
            runner,
            invocation,
            first_report: None,
            vouched: HashSet::new(),
            came_and_went: false,
            _services: services,
            last_output: String::new(),
        })
    }

    pub fn command_line(&self) -> String {
        self.invocation.command_line(&self.script)
    }

    pub async fn say(&self, text: impl AsRef<str>) {
        self.call.reporter.progress(&self.case.id, text).await;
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
        self.record.cost_usd += cost;
        self.ledger.cost_usd += cost;
        self.ledger.save()
    }

    /// Says so when the agent could not be paid, or its edit could not be proved.
    pub fn lack_for(&self, agent: &Agent) -> Option<String> {
        self.lack_of_runs().or_else(|| agent.lack_of_budget(self.spent()))
    }

    /// Runs the untouched script until it fails.
    pub async fn reproduce(
        &mut self,
        first_run: Option<FirstRun>,
    ) -> Result<std::result::Result<Evidence, Finding>> {
        if let Some(FirstRun { report, index }) = first_run {
            self.first_report = Some(report.clone());
            let (home, root) =
                (self.workspace.repository.root.clone(), self.workspace.root.clone());
            let run = blocking(move || playwright::adopt(&report, index, &home, &root)).await?;
            if matches!(&run.outcome, Outcome::Failed(evidence) if evidence.trace.is_some()) {
                self.count_run()?;
                if let Outcome::Failed(evidence) = self.note(run, "untouched").await {
                    return Ok(Ok(*self.complete(evidence, true).await?));
                }
            }
        }
        let mut last_trace = None;
        let mut passes = 0;
        while passes < self.call.config().validation.reproduce_runs {
            if let Some(reason) = self.lack_of_runs_for(1) {
                if passes > 0 {
                    break;
                }
                // Earlier tries have used the runs up, and they all ended in `environment`.
                self.record.gives_up = true;
                return Ok(Err(Finding { verdict: Verdict::Environment, reason }));
            }
            match self.run(&[], "untouched").await? {
                Outcome::Failed(evidence) => {
                    self.came_and_went = passes > 0;
                    return Ok(Ok(*evidence));
                }
                Outcome::Passed(trace) => last_trace = trace,
                Outcome::Moot(why) | Outcome::NoVerdict { why, .. } => {
                    return Ok(Err(Finding::new(Verdict::NotReproduced, why)));
                }
            }
            passes += 1;
        }
        let mut reason = format!(
            "The untouched script passed {}, so it is flaky or already fixed. To hunt a flake, raise \
             `validation.reproduceRuns`.",
            count(passes as usize, "run")
        );
        let is_script = matches!(self.invocation, Invocation::Script(_));
        if let Some(caught) =
            last_trace.as_ref().filter(|_| is_script).and_then(|trace| trace.last_failure())
        {
            reason += &format!(
                " It did catch an error ({}). If that is the failure, make the script exit with a code other than 0.",
                caught.headline.trim_end_matches('.')
            );
        }
        self.remember(last_trace, !self.call.config().only_records).await?;
        Ok(Err(Finding { verdict: Verdict::NotReproduced, reason }))
    }

    pub fn tests(&self) -> Option<&Tests> {
        if let Invocation::Tests(tests) = &self.invocation { Some(tests) } else { None }
    }

    pub fn status_in_first_run(&self, id: &TestId) -> Option<Status> {
        let home = &self.workspace.repository.root;
        self.first_report.as_ref()?.tests.iter().find(|it| id.is(it, home)).map(|it| it.status())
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
        failed.map(|it| &it.project).collect::<HashSet<_>>().len() == report.projects
    }

    /// For a failure of the script as it is in the workspace.
    pub async fn triage(&self, evidence: &Arc<Evidence>) -> Result<Option<Diagnosis>> {
        let (evidence, root, script) =
            (evidence.clone(), self.workspace.root.clone(), self.script.clone());
        let folder = self.workspace.state.baselines();
        blocking(move || {
            let baseline = Baseline::load(&folder, &script, evidence.test()).unwrap_or_default();
            triage(&evidence, &Sources::load(&root, &script), baseline.as_ref())
        })
        .await
    }

    /// Keeps what a passing run shows. A baseline that cannot be written costs no repair.
    pub async fn remember(&mut self, trace: Option<Box<Trace>>, keeps_others: bool) -> Result<()> {
        let config = self.call.config();
        let Some(trace) = trace.filter(|_| config.handover != Handover::Nothing) else {
            return Ok(());
        };
        let (folder, script, redactor) =
            (self.workspace.state.baselines(), self.script.clone(), config.redactor.clone());
        let recorded =
            blocking(move || baseline::record(&folder, &script, &trace, &redactor, keeps_others))
                .await?;
        self.record.notes.extend(recorded.err().map(|error| error.message));
        Ok(())
    }

    /// `changes` are in the workspace.
    pub async fn guard(&mut self, changes: &[Change], witness: Witness) -> Result<Ruling> {
        let copied =
            changes.iter().map(|it| it.path.clone()).find(|it| self.workspace.is_copied_file(it));
        let (shared, changes) = (self.call.shared.clone(), changes.to_vec());
        let (root, tracked) = (self.workspace.root.clone(), self.workspace.tracked.clone());
        let (work_dir, script) = (self.work_dir.clone(), self.script.clone());
        let vouched = RefCell::new(self.vouched.clone());
        let (mut ruling, vouched) = blocking(move || {
            let vouch = |lost: &[String], gained: &[String]| {
                let key = format!("{lost:?}{gained:?}");
                let holds = vouched.borrow().contains(&key)
                    || match &witness {
                        Witness::Trusted => true,
                        Witness::Page(evidence) => healer::vouches(evidence, lost, gained),
                        Witness::None => false,
                    };
                vouched.borrow_mut().extend(holds.then_some(key));
                holds
            };
            let redactor = &shared.config.redactor;
            let repair = guard::Repair {
                root: &root,
                work_dir: &work_dir,
                script: &script,
                tracked: &tracked,
                changes: &changes,
                vouch: &vouch,
                redactor,
            };
            (shared.config.guard.judge(&repair), vouched.into_inner())
        })
        .await?;
        self.vouched = vouched;
        copied.into_iter().for_each(|path| ruling.reject_copied_file(path));
        Ok(ruling)
    }

    fn passes_needed(&self) -> u32 {
        let passes = self.call.config().validation.passes;
        if self.came_and_went { passes.max(PASSES_AFTER_A_FLAKE) } else { passes }
    }

    /// Says so when too few runs are left to prove a change.
    pub fn lack_of_runs(&self) -> Option<String> {
        self.lack_of_runs_for(self.passes_needed())
    }

    fn lack_of_runs_for(&self, needed: u32) -> Option<String> {
        let (used, most) = (self.ledger.runs, self.call.config().validation.max_runs);
        (used.saturating_add(needed) > most).then(|| {
            format!("The case has used {used} of its {most} runs and needs {needed} more. Raise `validation.maxRuns`.")
        })
    }

    /// Runs the script with `changes` until it fails or has passed often enough in a row.
    pub async fn validate(
        &mut self,
        changes: &[Change],
        code: &'static str,
    ) -> Result<(Proof, ValidationResult)> {
        let first_run = self.record.details.runs.len();
        let mut proof = Proof::Passed(None);
        for pass in 0..self.passes_needed() {
            proof = match self.run(changes, code).await? {
                Outcome::Passed(trace) => Proof::Passed(trace),
                Outcome::Failed(evidence) => Proof::Failed(evidence),
                Outcome::Moot(why) | Outcome::NoVerdict { why, .. } => {
                    return Err(Error::new(Code::Command, why));
                }
            };
            if matches!(proof, Proof::Failed(_)) {
                self.came_and_went |= pass > 0;
                break;
            }
        }
        let error = match &proof {
            Proof::Passed(_) => None,
            Proof::Failed(evidence) => Some(evidence.failure.headline.clone()),
        };
        let result = ValidationResult {
            success: error.is_none(),
            duration: self.record.details.runs[first_run..]
                .iter()
                .map(|run| run.duration.as_millis() as u64)
                .sum(),
            error,
            output: Some(self.last_output.clone()),
        };
        Ok((proof, result))
    }

    /// One verdict, with as many extra runs as `validation.retries` allows for those that give none.
    /// The workspace holds exactly `changes` before and after.
    async fn run(&mut self, changes: &[Change], code: &'static str) -> Result<Outcome> {
        let (call, config) = (self.call, self.call.config());
        let mut retries = config.validation.retries;
        loop {
            if let Some(lack) = self.lack_of_runs_for(1) {
                return Err(Error::new(Code::Command, lack));
            }
            let folder = self.begin_run(code).await?;
            let run = self.runner.run(&mut self.invocation, folder, !changes.is_empty()).await?;
            self.workspace.reset_to(changes).await?;
            match self.note(run, code).await {
                Outcome::Failed(evidence) => {
                    return self.complete(evidence, changes.is_empty()).await.map(Outcome::Failed);
                }
                Outcome::NoVerdict { why, is_lasting } if is_lasting || retries == 0 => {
                    return Err(Error::new(Code::Command, why));
                }
                Outcome::NoVerdict { .. } => retries -= 1,
                outcome => return Ok(outcome),
            }
            call.unless_stopped(tokio::time::sleep(config.cooldown)).await?;
        }
    }

    /// For a run of other tests, with `changes` in the workspace. Returns a folder for it, or says
    /// that no run is left.
    pub async fn begin_other_run(
        &mut self,
        changes: &[Change],
        code: &str,
    ) -> Result<std::result::Result<PathBuf, String>> {
        if let Some(lack) = self.lack_of_runs_for(1) {
            return Ok(Err(lack));
        }
        self.workspace.reset_to(changes).await?;
        self.begin_run(code).await.map(Ok)
    }

    async fn begin_run(&mut self, code: &str) -> Result<PathBuf> {
        self.runner.reset_data(self.call.config()).await?;
        let number = self.count_run()?;
        self.call.reporter.listener.stage(&format!("run {number} ({code})"));
        Ok(self.workspace.scratch.path.join(format!("run-{number}")))
    }

    /// Returns the run's number.
    fn count_run(&mut self) -> Result<u32> {
        self.ledger.runs += 1;
        self.ledger.save()?;
        self.record.runs += 1;
        Ok(self.record.runs)
    }

    /// Records a run and tells the user of it.
    pub async fn note(&mut self, run: Run, code: &'static str) -> Outcome {
        let redactor = &self.call.config().redactor;
        let (trace, problem) = match &run.outcome {
            Outcome::Passed(trace) => (trace.as_deref(), None),
            Outcome::Failed(evidence) => {
                (evidence.trace.as_ref(), Some(evidence.failure.headline.clone()))
            }
            Outcome::Moot(why) | Outcome::NoVerdict { why, .. } => (None, Some(why.clone())),
        };
        redactor.learn(trace.iter().flat_map(|it| &it.secrets));
        redactor.learn(crate::redact::in_text(&run.output));
        self.last_output = tail(&redactor.text(&run.output), OUTPUT_KEPT);
        self.log(RunRecord { code, problem, duration: run.duration }).await;
        if !self.last_output.is_empty() {
            self.call.reporter.say(VerbosityLevel::Verbose, &self.last_output).await;
        }
        run.outcome
    }

    pub async fn log(&mut self, run: RunRecord) {
        let result = run.problem.as_ref().map_or("passed".to_owned(), |it| format!("failed: {it}"));
        self.say(format!("run {} ({}) {result}", self.record.runs, run.code)).await;
        self.record.details.runs.push(run);
    }

    async fn complete(
        &self,
        mut evidence: Box<Evidence>,
        is_untouched: bool,
    ) -> Result<Box<Evidence>> {
        let (case, work_dir) = (self.case.clone(), self.call.config().work_dir.clone());
        blocking(move || {
            evidence.complete_from(&case, &work_dir, is_untouched);
            evidence
        })
        .await
    }
}
