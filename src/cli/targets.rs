//! Sorts what the arguments name into Playwright runs and scripts.

use std::path::Path;

use super::{Context, Job, arguments::Targets};
use crate::{
    config::RunnerChoice,
    error::{Code, Error, Result},
    files,
    git::Repository,
    runner::{
        playwright::{Installed, Project, config_in, exactly},
        takes_as_test,
    },
    text::regex,
};

/// One run of Playwright.
pub struct Suite {
    pub project: Project,
    pub arguments: Vec<String>,
}

#[derive(Default)]
pub struct Sorted {
    pub suites: Vec<Suite>,
    /// Relative to the repository's root.
    pub scripts: Vec<String>,
}

fn usage(message: String) -> Error {
    Error::new(Code::InvalidArgument, message)
}

pub async fn sort(context: &Context, job: &Job, targets: &Targets) -> Result<Sorted> {
    let (root, work_dir) = (&job.repository.root, &job.repository.work_dir);
    let choice = &job.context.config().validation.runner;
    let inside = |given: &Path| {
        let path = dunce::canonicalize(context.host.cwd.join(given))
            .map_err(|_| usage(format!("{} does not exist. Check the path.", given.display())))?;
        files::relative_to(root, &path).ok_or_else(|| {
            usage(format!("{} is outside the repository {}.", given.display(), root.display()))
        })
    };
    let config = targets.playwright_config.as_deref().map(inside).transpose()?;
    let project_of = |path: &str| match &config {
        Some(config) => Ok(Project {
            cwd: work_dir.clone(),
            config: Some(config.clone()),
            command: choice.playwright_command(),
        }),
        None => Project::of(root, work_dir, path, None, choice.playwright_command()),
    };

    let mut sorted = Sorted::default();
    for given in &targets.files {
        let place = regex!(r"^(.+?)((?::\d+){1,2})$")
            .captures(given)
            .filter(|_| !context.host.cwd.join(given).exists());
        let (name, line) = place.map_or((given.as_str(), ""), |it| it.extract::<2>().1.into());
        let path = inside(Path::new(name))?;
        let is_folder = root.join(&path).is_dir();
        if !is_folder && !takes_as_test(choice, root, &path) {
            sorted.scripts.extend((!sorted.scripts.contains(&path)).then_some(path));
            continue;
        }
        let project = project_of(&if is_folder { format!("{path}/any") } else { path.clone() })?;
        let argument = exactly(&root.join(&path)) + line;
        match sorted.suites.iter_mut().find(|it| it.project.config == project.config) {
            Some(suite) => suite.arguments.push(argument),
            None => sorted.suites.push(Suite { project, arguments: vec![argument] }),
        }
    }
    if targets.files.is_empty() {
        let near = match (&config, choice) {
            (Some(config), _) => config.clone(),
            (_, RunnerChoice::Playwright(Some(_))) => String::new(),
            _ => only_project(&job.repository).await?,
        };
        sorted.suites.push(Suite { project: project_of(&near)?, arguments: Vec::new() });
    }

    for suite in &mut sorted.suites {
        if matches!(choice, RunnerChoice::Command(_) | RunnerChoice::Stepwright(_)) {
            return Err(usage(
                "The config sets a command for scripts, so name the scripts to run. For Playwright \
                 Test, leave the command out or set `validation.runner` to 'playwright'."
                    .to_owned(),
            ));
        }
        if suite.project.command.is_none()
            && Installed::at(&root.join(&suite.project.cwd)).is_none()
        {
            return Err(usage(NOT_INSTALLED.to_owned()));
        }
        suite.arguments.extend(targets.project.iter().map(|it| format!("--project={it}")));
        suite.arguments.extend(targets.grep.iter().map(|it| format!("--grep={it}")));
    }
    Ok(sorted)
}

pub const NOT_INSTALLED: &str = "Playwright Test is not installed here. Install the project's packages, \
                                 or run `npm install -D @playwright/test`.";

/// A path in the Playwright project that is meant when no file is named.
pub async fn only_project(repository: &Repository) -> Result<String> {
    let (root, work_dir) = (&repository.root, &repository.work_dir);
    if let Some(config) = config_in(root, work_dir) {
        return Ok(config);
    }
    let search = [
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
        "--",
        ":(glob)**/playwright.config.*",
        ":(glob)**/playwright-ct.config.*",
    ];
    let mut configs = repository.git.in_folder(&root.join(work_dir)).list(&search).await?;
    // Of two configs in one folder, the one that is taken there counts.
    let is_taken = |path: &String| {
        config_in(&root.join(work_dir), files::folder_of(path)).as_ref() == Some(path)
    };
    configs.retain(|it| !it.contains("node_modules/") && is_taken(it));
    match &configs[..] {
        [only] => Ok(files::join_inside(work_dir, only).unwrap_or_default()),
        [] if Installed::at(&root.join(work_dir)).is_some() => Ok(format!("{work_dir}/any")),
        [] => Err(usage(format!(
            "There is no Playwright Test project in {}. Run this where playwright.config.* is, or \
             name a script, as in `fixwright fix scripts/checkout.mjs`.",
            root.join(work_dir).display()
        ))),
        _ => Err(usage(format!(
            "There are several Playwright projects here ({}). Run this in one of them, or pick one \
             with `--playwright-config`.",
            configs.join(", ")
        ))),
    }
}
