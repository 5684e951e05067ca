//! The config of a command: from its file, its flags, the checkout and the CI job.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{
    Context,
    actions::{Actions, PullRequest},
    arguments::{Common, HandoverFlags},
};
use crate::{
    config::{Config, Handover, Start, file, raw::GitConfig},
    delivery::patch,
    error::{Code, Error, IoContext, Result},
    files,
    git::{Repository, host_of, short_name},
    runner::playwright::config_in,
    text::collapse,
    types::{VerbosityLevel, drop_nulls},
};

pub struct CliOverrides<'a> {
    pub common: &'a Common,
    pub apply: bool,
    pub dry_run: bool,
    pub together: bool,
    pub records: bool,
}

impl<'a> CliOverrides<'a> {
    pub fn of(common: &'a Common, flags: &HandoverFlags) -> Self {
        Self {
            common,
            apply: flags.apply,
            dry_run: flags.dry_run,
            together: flags.together,
            records: false,
        }
    }
}

/// The config as it is written, with `workDir` filled in.
pub struct Written {
    pub file: Option<PathBuf>,
    pub value: Value,
}

pub async fn read(context: &Context) -> Result<Written> {
    let cwd = &context.host.cwd;
    let file = match &context.arguments.config {
        Some(given) => Some(dunce::canonicalize(cwd.join(given)).doing("read the config", given)?),
        None => file::find(cwd),
    };
    let mut value = match &file {
        Some(file) => load(context, file).await.map_err(|problem| {
            Error::new(
                Code::InvalidConfig,
                format!("{} could not be used: {problem}", file.display()),
            )
        })?,
        None => json!({}),
    };
    drop_nulls(&mut value);
    let beside_file = file.as_deref().and_then(Path::parent);
    match (&value["workDir"], beside_file) {
        (Value::String(given), Some(folder)) => value["workDir"] = json!(folder.join(given)),
        (Value::Null, _) => {
            let is_project = |it: &&Path| config_in(it, "").is_some() || Some(*it) == beside_file;
            value["workDir"] = json!(file::nearby(cwd).into_iter().find(is_project).unwrap_or(cwd));
        }
        _ => {}
    }
    Ok(Written { file, value })
}

async fn load(context: &Context, file: &Path) -> std::result::Result<Value, String> {
    let value = match file.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")) {
        true => files::read_json(file, file::LARGEST)?,
        false
            if files::read_bounded(file, file::LARGEST)
                .is_ok_and(|it| matches!(it[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..])) =>
        {
            return Err("it is UTF-16, which Node cannot run. Save it as UTF-8.".to_owned());
        }
        false => context.shell.load_config(file).await.map_err(|it| it.message)?,
    };
    let is_object = value.is_object();
    is_object
        .then_some(value)
        .ok_or_else(|| "it must hold or export an object of settings.".to_owned())
}

impl Written {
    /// Without `github`, whose settings may be incomplete until the checkout has filled them in.
    pub fn resolve_local(&self, context: &Context) -> Result<Config> {
        let mut value = self.value.clone();
        if let Some(token) = self.token(context) {
            value["github"] = json!({ "token": token, "owner": "none", "repo": "none" });
        } else if let Some(settings) = value.as_object_mut() {
            settings.remove("github");
        }
        let config = self.resolve(value, context)?;
        Ok(Config { github: None, ..config })
    }

    fn resolve(&self, value: Value, context: &Context) -> Result<Config> {
        Config::resolve(value, &context.host).map_err(|error| match &self.file {
            Some(file) => Error::new(error.code, format!("{}: {error}", file.display())),
            None => error,
        })
    }

    pub fn token(&self, context: &Context) -> Option<String> {
        let variables =
            ["GITHUB_TOKEN", "GH_TOKEN"].map(|it| context.host.env.get(it).map(String::as_str));
        let mut tokens =
            [self.value["github"]["token"].as_str()].into_iter().chain(variables).flatten();
        tokens.find(|it| !it.trim().is_empty()).map(str::to_owned)
    }

    /// With `github`, from the file, the CI job or the address of `origin`.
    pub async fn resolve_remote(
        &self,
        context: &Context,
        repository: &Repository,
        actions: &Actions,
    ) -> Result<Config> {
        let problem = |message: &str| Error::new(Code::InvalidConfig, message);
        let token = self.token(context).ok_or_else(|| {
            problem("A pull request needs a token. Set GITHUB_TOKEN to one that may write contents and pull requests.")
        })?;
        let origin = repository.origin().await?.ok_or_else(|| {
            problem("A pull request needs a remote named origin. Add it with `git remote add origin URL`.")
        })?;
        let mut value = self.value.clone();
        if value["github"].is_null() {
            value["github"] = json!({});
        }
        if let Some(github) = value["github"].as_object_mut() {
            github.insert("token".into(), token.into());
            let knows_api =
                github.contains_key("baseUrl") || context.host.env.contains_key("GITHUB_API_URL");
            let is_on_github = host_of(&origin)
                .is_some_and(|it| it == "github.com" || it.ends_with(".github.com"));
            let name = actions
                .repository
                .clone()
                .or((knows_api || is_on_github).then(|| short_name(&origin)));
            if let Some((owner, repo)) = name.as_ref().and_then(|it| it.split_once('/')) {
                github.entry("owner").or_insert(owner.into());
                github.entry("repo").or_insert(repo.into());
            } else if !github.contains_key("owner") {
                return Err(problem(
                    "origin is not on github.com. Set `github.owner` and `github.repo` in fixwright.config.js, and \
                     for GitHub Enterprise `github.baseUrl`.",
                ));
            }
        }
        self.resolve(value, context)
    }
}

pub async fn resolve(
    context: &Context,
    overrides: &CliOverrides<'_>,
) -> Result<(Config, Repository)> {
    let written = read(context).await?;
    let mut config = written.resolve_local(context)?;
    let repository =
        Repository::open(&config.work_dir, &context.launcher, &context.host, &config.credentials)
            .await?;
    let actions = Actions::read(&context.host.env)?.unwrap_or_default();
    let head = repository.head().await?;
    let pull_request = actions.pull_request.as_ref();
    let pull_request = pull_request
        .filter(|it| !overrides.apply && (!it.needs_checkout || Some(&it.head) == head.as_ref()));
    let current = repository.current_branch().await?;
    let branch = pull_request.map(|it| it.branch.clone()).or(current).or(actions.branch.clone());
    let is_automatic = overrides.common.pr || context.host.env.contains_key("GITHUB_ACTIONS");
    let why_no_push = match () {
        () if pull_request.is_some_and(|it| it.is_from_fork) => {
            Some("The pull request comes from a fork, which takes no push.")
        }
        () if actions.is_in_merge_queue => {
            Some("This job is in a merge queue, so it opens nothing.")
        }
        () if is_automatic
            && is_own_branch(branch.as_deref(), pull_request, &config, &repository).await? =>
        {
            Some("This branch is one of Fixwright's own, so nothing is opened for it.")
        }
        () => None,
    };
    let pushes = overrides.common.pr && why_no_push.is_none();
    // The token also serves to fetch the head of a pull request.
    if pushes || (pull_request.is_some() && written.token(context).is_some()) {
        config = written.resolve_remote(context, &repository, &actions).await?;
    }

    let is_configured = written.value["git"]["baseBranch"].is_string();
    match branch {
        Some(branch) => config.git.base_branch = branch,
        None if pushes && !is_configured => {
            let message = "HEAD is detached, so `--pr` has no branch to aim at. Check one out, or set `git.baseBranch`.";
            return Err(Error::new(Code::Repository, message));
        }
        None if is_configured => {}
        None => config.git.base_branch = "HEAD".to_owned(),
    }
    if let Some(it) = &actions.pull_request {
        config.git.target_branch = it.target.clone().unwrap_or(config.git.target_branch);
        config.git.branch_length = it.commits.filter(|_| pull_request.is_some());
    }
    config.git.is_pull_request = pull_request.is_some();
    config.git.together |= overrides.together;
    config.history &= !overrides.common.no_history;
    config.git.push = pushes;
    config.start = match pull_request {
        _ if overrides.apply => Start::WorkingFiles,
        Some(it) => {
            repository.fetch_commit(&it.head, config.github.as_ref()).await?;
            Start::Commit(it.head.clone())
        }
        None => Start::Head,
    };
    config.handover = match why_no_push {
        _ if overrides.dry_run => Handover::Nothing,
        _ if overrides.apply => Handover::WorkingFiles,
        Some(why) => Handover::Patch { folder: config.work_dir.join(patch::FOLDER), why },
        None => Handover::Branch,
    };
    crate::evidence::learn_project_secrets(&repository.root, &config.redactor);
    config.only_records = overrides.records;
    config.no_agent = overrides.common.no_agent;
    config.wants_pictures = overrides.common.html.is_some();
    if context.arguments.quiet {
        config.verbosity = VerbosityLevel::Quiet;
    } else if context.arguments.verbose {
        config.verbosity = VerbosityLevel::Verbose;
    }
    if pushes {
        // Said now, before any test is run. Each case checks again, since HEAD may move.
        repository.base(&config).await?;
    }
    Ok((config, repository))
}

/// People's branches may begin with a prefix that the user has chosen, such as `fix/`.
async fn is_own_branch(
    branch: Option<&str>,
    pull_request: Option<&PullRequest>,
    config: &Config,
    repository: &Repository,
) -> Result<bool> {
    let prefix = &config.git.fix_branch_prefix;
    if !branch.is_some_and(|it| it.starts_with(prefix)) {
        return Ok(false);
    }
    Ok(match pull_request {
        _ if *prefix == GitConfig::default().fix_branch_prefix => true,
        Some(it) => it.has_our_marker,
        None => {
            let message = repository.git.message_of("HEAD").await?;
            let ids = message.lines().filter_map(|it| it.strip_prefix("Fixes: "));
            message.contains("\nFixwright-Commit: ") || { ids }
                .any(|id| branch.is_some_and(|it| it.contains(&collapse(id))))
        }
    })
}
