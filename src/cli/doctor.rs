//! `fixwright doctor`: checks what a repair needs, and says what to do about what is missing.

use std::time::Duration;

use console::Style;
use serde::Deserialize;

use super::{
    Context, Exit,
    actions::Actions,
    limits,
    settings::{self, Written},
    targets::{self, NOT_INSTALLED},
};
use crate::{
    agent::{Place, check_settings},
    anthropic::Client,
    config::{Config, Obstacle, RunnerChoice, file},
    error::{Code, Error, Result},
    git::Repository,
    github::GitHub,
    process::Command,
    redact::Redactor,
    report::terminal::Stream,
    runner::{
        Runner,
        playwright::{Installed, Project, gist},
    },
    text::{count, printable, strip_ansi},
    workspace::{Scratch, StateDir},
};

const PATIENCE: Duration = Duration::from_secs(90);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Ok,
    /// Something works less well, or only some commands need it.
    Note,
    Fail,
}

struct Doctor<'a> {
    context: &'a Context,
    redactor: Redactor,
    failures: usize,
}

pub async fn run(context: &Context) -> Result<Exit> {
    let mut doctor = Doctor { context, redactor: Redactor::default(), failures: 0 };
    doctor.examine().await?;
    if doctor.failures == 0 {
        context.terminal.out("\nReady. Run `npx fixwright fix`.");
        return Ok(Exit::Passes);
    }
    context.terminal.out(&format!("\n{} to solve.", count(doctor.failures, "problem")));
    Ok(Exit::SetUp)
}

impl Doctor<'_> {
    fn say(&mut self, level: Level, subject: &str, text: &str) {
        let (style, mark) = match level {
            Level::Ok => (Style::new().green(), "ok  "),
            Level::Note => (Style::new().yellow(), "note"),
            Level::Fail => (Style::new().red(), "FAIL"),
        };
        self.failures += usize::from(level == Level::Fail);
        let terminal = &self.context.terminal;
        let text = printable(&self.redactor.text(text));
        terminal.settle();
        terminal.out(&format!("{}  {subject:<8} {text}", terminal.paint(Stream::Out, style, mark)));
    }

    /// Reports an error as the finding for `subject`. Only a stop ends the examination.
    fn or_say<T>(&mut self, level: Level, subject: &str, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if error.code != Code::Stopped => self.say(level, subject, &error.message),
            other => return other.map(Some),
        }
        Ok(None)
    }

    async fn examine(&mut self) -> Result<()> {
        let context = self.context;
        let read =
            settings::read(context).await.and_then(|it| Ok((it.resolve_local(context)?, it)));
        let Some((config, written)) = self.or_say(Level::Fail, "config", read)? else {
            return Ok(());
        };
        self.redactor = config.redactor.clone();
        crate::evidence::learn_project_secrets(&config.work_dir, &self.redactor);
        let file = written.file.as_ref().map(|it| it.display().to_string());
        self.say(
            Level::Ok,
            "config",
            file.as_deref().unwrap_or("No config file, so the defaults apply."),
        );
        config.warnings.iter().for_each(|it| self.say(Level::Note, "config", it));

        let opened = Repository::open(
            &config.work_dir,
            &context.launcher,
            &context.host,
            &config.credentials,
        )
        .await;
        let repository = self.or_say(Level::Fail, "git", opened)?;
        if let Some(repository) = &repository {
            let checked = self.git(repository).await;
            self.or_say(Level::Fail, "git", checked)?;
            let checked = self.runner(&config, repository).await;
            self.or_say(Level::Fail, "runner", checked)?;
        }
        self.key(&config).await;
        if let Some(repository) = &repository {
            let checked = self.token(&written, repository).await;
            self.or_say(Level::Fail, "token", checked)?;
        }
        Ok(())
    }

    async fn git(&mut self, repository: &Repository) -> Result<()> {
        let version = repository.git.run(&["--version"]).await?;
        self.say(Level::Ok, "git", &format!("{version}, in {}", repository.root.display()));
        let Some(head) = repository.head().await? else {
            self.say(
                Level::Note,
                "git",
                "There is no commit yet. Commit the tests, or use `fix --apply`.",
            );
            return Ok(());
        };
        let differing = repository.differing_from(&head).await?;
        if !differing.is_empty() {
            let files = count(differing.len(), "file");
            let text = format!(
                "`fix` starts from HEAD, without your changes to {files}. Commit them, or use `fix --apply`."
            );
            self.say(Level::Note, "git", &text);
        }
        Ok(())
    }

    async fn runner(&mut self, config: &Config, repository: &Repository) -> Result<()> {
        let (context, choice) = (self.context, &config.validation.runner);
        let (root, work_dir) = (&repository.root, &repository.work_dir);
        let mut runner =
            Runner::new(context.launcher.clone(), context.host.clone(), config, root, work_dir);
        runner.test_timeout = PATIENCE;
        let check =
            context.host.preload.with_file_name("try-browsers.js").to_string_lossy().into_owned();
        context.terminal.begin("starting the runner and the browser");
        let near = match choice {
            RunnerChoice::Stepwright(command) | RunnerChoice::Command(command) => {
                let line = shell_words::join(command.words_for("{script}"));
                match runner.has_program(command) {
                    true => self.say(Level::Ok, "runner", &format!("Scripts are run with {line}")),
                    false => self.say(Level::Fail, "runner", &format!("The program of `{line}` is not installed. Install it, or correct `{}`.", command.field)),
                }
                None
            }
            RunnerChoice::Playwright(Some(_)) => Some(String::new()),
            _ => self.or_say(Level::Note, "runner", targets::only_project(repository).await)?,
        };
        let Some(near) = near else {
            let words = vec![context.host.node.to_string_lossy().into_owned(), check];
            let finished = context
                .launcher
                .run(Command::new(words, &config.work_dir, runner.env().clone(), PATIENCE))
                .await;
            // A script may name a browser of its own, which cannot be seen from here.
            self.browsers(&finished.map(|it| it.text()).unwrap_or_default(), Level::Note);
            return Ok(());
        };

        let project = Project::of(root, work_dir, &near, None, choice.playwright_command())?;
        if Installed::at(&root.join(&project.cwd)).is_none() && project.command.is_none() {
            return Err(Error::new(Code::Command, NOT_INSTALLED));
        }
        let state = StateDir::open(root)?;
        let scratch = Scratch::new(&state, &self.context.launcher)?;
        runner.extra_reporter = Some(check);
        let run = async {
            let mut run =
                runner.run_suite(&project, vec!["--list".to_owned()], &scratch.path).await?;
            runner.extra_reporter = None;
            let tests = run.report.as_mut().map_or(&mut [][..], |it| &mut it.tests);
            let again = scratch.path.join("again");
            let changing = runner.mask_titles(&project, tests, |_| true, &again).await?;
            Ok::<_, Error>((run, changing))
        };
        let run = run.await;
        scratch.remove().await?;
        drop(scratch);
        state.remove_if_empty();
        let (run, changing_titles) = run?;
        let output = run.finished.text();
        let report = run.report.ok_or_else(|| {
            Error::new(Code::Command, format!("Playwright did not start: {}.", gist(&output)))
        })?;
        let version = &report.settings.version;
        match report.errors.first() {
            Some(error) => self.say(
                Level::Fail,
                "runner",
                &format!("Playwright cannot load the tests: {}.", gist(&strip_ansi(error))),
            ),
            None => self.say(
                Level::Ok,
                "runner",
                &format!("Playwright Test {version}, with {}", count(report.tests.len(), "test")),
            ),
        }
        let mut limits = limits::of_project(&report, &project, repository, config).await?;
        limits.extend(changing_titles.first().map(|it| limits::of_changing_title(it)));
        for limit in limits {
            self.say(
                if limit.is_fatal { Level::Fail } else { Level::Note },
                "project",
                &limit.text,
            );
        }
        self.browsers(&output, Level::Fail);
        Ok(())
    }

    /// `output` is that of lib/try-browsers.js.
    fn browsers(&mut self, output: &str, if_missing: Level) {
        #[derive(Deserialize)]
        struct Tried {
            name: String,
            version: String,
            problem: String,
        }
        let lines = output.lines().filter_map(|it| it.strip_prefix("fixwright-browser "));
        let tried: Vec<Tried> = lines.filter_map(|it| serde_json::from_str(it).ok()).collect();
        if tried.is_empty() {
            self.say(
                Level::Note,
                "browser",
                "Not checked: Playwright is not installed here, or uses a remote browser.",
            );
        }
        for Tried { name, version, problem } in tried {
            match problem.is_empty() {
                true => self.say(Level::Ok, "browser", &format!("{name} {version} starts")),
                false => self.say(if_missing, "browser", &format!("{name} does not start ({problem}). Run `npx playwright install --with-deps {name}`.")),
            }
        }
    }

    async fn key(&mut self, config: &Config) {
        let (context, ai) = (self.context, &config.ai);
        if let Some(obstacle) = ai.sign_in.obstacle {
            let level = match obstacle {
                Obstacle::NoKey | Obstacle::OnlySubscription => Level::Note,
                // Claude Code's own set-up is no fault for someone who only wants the healer.
                Obstacle::OtherService(_) if !ai.sign_in.has_credential() => Level::Note,
                _ => Level::Fail,
            };
            let text =
                format!("{}, so the healer works alone. {}", obstacle.cause(), obstacle.remedy());
            return self.say(level, "key", &text);
        }
        let cwd = config.work_dir.clone();
        let root = file::nearby(&cwd).pop().unwrap_or(&cwd).to_path_buf();
        let place = Place { home: root.clone(), root, cwd, env: context.host.env.clone() };
        if let Err(error) = check_settings(ai, &place) {
            return self.say(Level::Fail, "key", &error.message);
        }
        let client = match Client::new(ai) {
            Ok(client) => client,
            Err(why) => {
                let text = format!("No client for the Anthropic API: {why}.");
                return self.say(Level::Fail, "key", &text);
            }
        };
        context.terminal.begin("asking the Anthropic API");
        let Some(checked) = context.launcher.cancel.run_until_cancelled(client.check(ai)).await
        else {
            return;
        };
        let model = &ai.models.first;
        let (level, text) = match checked {
            Ok(()) => (Level::Ok, format!("Accepted, and {model} is available")),
            Err(failure) if failure.is_missing_model(model) => {
                let source = ai.models.source;
                let text = format!(
                    "Not checked: the API does not list the model {model}. Check {source} and `baseUrl`."
                );
                (Level::Note, text)
            }
            Err(failure) if matches!(failure.status, 405 | 408 | 429 | 500..) => {
                (Level::Note, format!("Not checked: the API answered {}.", failure.status))
            }
            Err(failure) => (Level::Fail, failure.explain(ai, model)),
        };
        self.say(level, "key", &text);
    }

    async fn token(&mut self, written: &Written, repository: &Repository) -> Result<()> {
        let context = self.context;
        let actions = Actions::read(&context.host.env)?;
        let token = written.token(context);
        // GitHub's own prefix for the token of a workflow, which an app's token has too.
        let may_be_workflows =
            actions.is_some() || token.as_ref().is_none_or(|it| it.starts_with("ghs_"));
        if token.is_none() {
            self.say(
                Level::Note,
                "token",
                "None, so fixes stay on local branches. For `--pr`, set GITHUB_TOKEN.",
            );
        } else {
            context.terminal.begin("asking GitHub");
            let resolved =
                written.resolve_remote(context, repository, &actions.unwrap_or_default()).await;
            let resolved = self.or_say(Level::Note, "token", resolved)?;
            if let Some(github) = resolved.and_then(|it| it.github) {
                let name = format!("{}/{}", github.owner, github.repo);
                let cache = crate::github::Cache::default();
                let client = GitHub::connect(&github, &cache)?;
                let may_push = context.launcher.cancel.run_until_cancelled(client.may_push()).await;
                match may_push.ok_or_else(Error::stopped)?? {
                    true => self.say(Level::Ok, "token", &format!("Accepted for {name}")),
                    false => self.say(Level::Note, "token", &format!("GitHub shows no write access to {name}. `--pr` needs it, for contents and pull requests.")),
                }
            }
        }
        if may_be_workflows {
            self.say(Level::Note, "token", "In GitHub Actions, the checks of a pull request that the workflow's own GITHUB_TOKEN opens wait for a person's approval. To have them start by themselves, use a personal access token, or make an App's token in the job.");
        }
        Ok(())
    }
}
