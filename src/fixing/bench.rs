//! The workspace of one case, with the means to run its script there and to judge a change.
//!
//! Every run really clicks, so each is counted against the case's budget before it starts.

use std::time::Duration;

use super::{Call, ledger::Ledger, way::Record};
use crate::{
    agent::{Agent, Place},
    change::Change,
    delivery::RunRecord,
    error::{Code, Error, Result},
    evidence::{Evidence, Trace},
    git::Repository,
    guard,
    process::{Env, Leftovers},
    runner::{Invocation, Outcome, Runner},
    text::{count, tail},
    threads::blocking,
    triage::Finding,
    types::{FailureCase, ValidationResult, VerbosityLevel, Verdict},
    workspace::Workspace,
};

/// A failure that came and went needs this many passes in a row, or luck would do.
const PASSES_AFTER_A_FLAKE: u32 = 10;
const SETUP_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const OUTPUT_KEPT: usize = 20_000;

pub enum Proof {
    /// With the trace of the last run, where it has one.
    Passed(Option<Trace>),
    Failed(Box<Evidence>),
}

pub struct Bench<'a> {
    pub call: &'a Call,
    pub case: &'a FailureCase,
    pub workspace: &'a Workspace,
    /// Relative to the repository's root, as is `work_dir`.
    pub script: String,
    work_dir: String,
    pub record: &'a mut Record,
    pub runs: Vec<RunRecord>,
    ledger: &'a mut Ledger,
    runner: Runner,
    invocation: Invocation,
    came_and_went: bool,
    last_output: String,
    /// What the set-up started. A server from this workspace must not answer the next one's runs.
    _services: Leftovers,
}

impl<'a> Bench<'a> {
    #[expect(clippy::too_many_arguments)]
    pub async fn set_up(
        call: &'a Call,
        case: &'a FailureCase,
        repository: &Repository,
        workspace: &'a mut Workspace,
        script: String,
        env: Env,
        record: &'a mut Record,
        ledger: &'a mut Ledger,
    ) -> Result<Self> {
        let config = call.config();
        let work_dir = repository.work_dir.clone();
        let cwd = workspace.root.join(&work_dir);
        if !cwd.is_dir() || !workspace.root.join(&script).is_file() {
            let message = format!(
                "`workDir` or {script} is not in a checkout of '{}'. Commit it, or widen the sparse checkout.",
                config.git.base_branch
            );
            return Err(Error::new(Code::Repository, message));
        }
        let invocation =
            Invocation::choose(&config.validation.runner, &workspace.root, &work_dir, &script)?;
        let mut runner = Runner::new(
            call.launcher.clone(),
            env,
            &call.host,
            &workspace.root,
            cwd,
            config.validation.timeout,
        );
        if call.shared.agent.is_some() && config.ai.send_screenshots {
            runner.record_pictures();
        }
        let services = match &config.workspace.setup {
            Some(setup) => runner.prepare("workspace.setup", setup, SETUP_TIMEOUT).await?,
            None => Leftovers::default(),
        };
        workspace.settle().await?;
        let (runs, last_output) = Default::default();
        Ok(Self {
            call,
            case,
            workspace,
            script,
            work_dir,
            record,
            runs,
            ledger,
            runner,
            invocation,
            came_and_went: false,
            _services: services,
            last_output,
        })
    }

    pub fn command_line(&self) -> String {
        self.invocation.command_line()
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
    pub async fn reproduce(&mut self) -> Result<std::result::Result<Evidence, Finding>> {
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
                Proof::Failed(evidence) => {
                    self.came_and_went = passes > 0;
                    return Ok(Ok(*evidence));
                }
                Proof::Passed(trace) => last_trace = trace,
            }
            passes += 1;
        }
        let mut reason = format!(
            "The untouched script passed {}, so it is flaky or already fixed. To hunt a flake, raise \
             `validation.reproduceRuns`.",
            count(passes as usize, "run")
        );
        if let Some(caught) = last_trace.and_then(|trace| trace.last_failure()) {
            reason += &format!(
                " It did catch an error ({}). If that is the failure, make the script exit with a code other than 0.",
                caught.headline.trim_end_matches('.')
            );
        }
        Ok(Err(Finding { verdict: Verdict::NotReproduced, reason }))
    }

    /// The guard's objection to `changes`, which are in the workspace.
    pub async fn guard(&self, changes: &[Change]) -> Result<Option<String>> {
        if let Some(change) = changes.iter().find(|it| self.workspace.is_furnished(&it.path)) {
            return Ok(Some(format!(
                "The edit is in {}, which `workspace.setup` or a copy has written, and a commit would carry that along.",
                change.path
            )));
        }
        let (shared, changes) = (self.call.shared.clone(), changes.to_vec());
        let (root, tracked) = (self.workspace.root.clone(), self.workspace.tracked.clone());
        let (work_dir, script) = (self.work_dir.clone(), self.script.clone());
        blocking(move || {
            let repair = guard::Repair {
                root: &root,
                work_dir: &work_dir,
                script: &script,
                tracked: &tracked,
                changes: &changes,
            };
            shared.config.guard.judge(&repair)
        })
        .await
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
        let first_run = self.runs.len();
        let mut proof = Proof::Passed(None);
        for pass in 0..self.passes_needed() {
            proof = self.run(changes, code).await?;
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
            duration: self.runs[first_run..]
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
    async fn run(&mut self, changes: &[Change], code: &'static str) -> Result<Proof> {
        let (call, id) = (self.call, &self.case.id);
        let config = call.config();
        let mut retries = config.validation.retries;
        loop {
            if let Some(lack) = self.lack_of_runs_for(1) {
                return Err(Error::new(Code::Command, lack));
            }
            if let Some(command) = &config.validation.before_run {
                self.runner
                    .prepare("validation.beforeRun", command, config.validation.timeout)
                    .await?
                    .release();
            }
            self.ledger.runs += 1;
            self.ledger.save()?;
            self.record.runs += 1;
            let number = self.record.runs;
            let run = self
                .runner
                .run(
                    &self.invocation,
                    self.workspace.folder.join(format!("trace-{number}")),
                    !changes.is_empty(),
                )
                .await?;
            self.workspace.reset_to(changes).await?;
            self.last_output = tail(&config.redactor.text(&run.output), OUTPUT_KEPT);

            let (proof, problem) = match run.outcome {
                Outcome::Passed(trace) => (Ok(Proof::Passed(trace)), None),
                Outcome::NoVerdict { why, is_lasting } => (Err(is_lasting), Some(why)),
                Outcome::Failed(evidence) => {
                    let evidence = self.complete(evidence, changes.is_empty()).await?;
                    let headline = evidence.failure.headline.clone();
                    (Ok(Proof::Failed(evidence)), Some(headline))
                }
            };
            let result = problem.as_ref().map_or("passed".to_owned(), |it| format!("failed: {it}"));
            call.reporter
                .say(VerbosityLevel::Normal, format!("{id}: run {number} ({code}) {result}"))
                .await;
            if !self.last_output.is_empty() {
                call.reporter.say(VerbosityLevel::Verbose, &self.last_output).await;
            }
            self.runs.push(RunRecord { code, problem: problem.clone(), duration: run.duration });
            match proof {
                Ok(proof) => return Ok(proof),
                Err(is_lasting) if is_lasting || retries == 0 => {
                    return Err(Error::new(Code::Command, problem.unwrap_or_default()));
                }
                Err(_) => retries -= 1,
            }
            call.unless_stopped(tokio::time::sleep(config.cooldown)).await?;
        }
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
