//! `fixwright init`: writes a GitHub Actions workflow for this project.

use std::{
    fs,
    io::{ErrorKind, Write},
    path::Path,
};

use serde_json::json;

use super::{Context, Exit, settings, targets};
use crate::{
    error::{Code, Error, IoContext, Result},
    files,
    git::Repository,
    workspace::StateDir,
};

const FILE: &str = ".github/workflows/fixwright.yml";
const TEMPLATE: &str = include_str!("workflow.yml.in");

struct PackageManager {
    /// The commands that install the project's packages.
    install: &'static [&'static str],
    /// What stands before the name of a package's program.
    exec: &'static str,
}

/// Each by the files that show it, of which the first is its lock file.
#[rustfmt::skip]
const PACKAGE_MANAGERS: &[(&[&str], PackageManager)] = &[
    (&["pnpm-lock.yaml"], PackageManager { install: &["corepack enable", "pnpm install --frozen-lockfile"], exec: "pnpm exec" }),
    (&["yarn.lock", ".yarnrc.yml"], PackageManager { install: &["corepack enable", "yarn install --immutable"], exec: "yarn" }),
    (&["yarn.lock"], PackageManager { install: &["yarn install --frozen-lockfile"], exec: "yarn" }),
    (&["bun.lock"], PackageManager { install: &["npm install --global bun", "bun install --frozen-lockfile"], exec: "bunx" }),
    (&["bun.lockb"], PackageManager { install: &["npm install --global bun", "bun install --frozen-lockfile"], exec: "bunx" }),
    (&["package-lock.json"], PackageManager { install: &["npm ci"], exec: "npx" }),
];
const WITHOUT_LOCK_FILE: PackageManager = PackageManager { install: &["npm install"], exec: "npx" };

pub async fn run(context: &Context) -> Result<Exit> {
    let written = settings::read(context).await?;
    let config = written.resolve_local(context)?;
    let repository =
        Repository::open(&config.work_dir, &context.launcher, &context.host, &config.credentials)
            .await?;
    let folder = files::folder_of(&targets::only_project(&repository).await?).to_owned();
    let of_origin =
        repository.git.ask(&["symbolic-ref", "--short", "refs/remotes/origin/HEAD"]).await?;
    let known = of_origin.and_then(|it| Some(it.strip_prefix("origin/")?.to_owned()));
    let has_base =
        repository.resolve(&format!("refs/heads/{}", config.git.base_branch)).await?.is_some();
    let branch = match known {
        _ if written.value["git"]["baseBranch"].is_string() => config.git.base_branch,
        Some(branch) => branch,
        None if has_base => config.git.base_branch,
        None => repository.current_branch().await?.unwrap_or(config.git.base_branch),
    };

    let path = repository.root.join(FILE);
    fs::create_dir_all(repository.root.join(files::folder_of(FILE)))
        .doing("create the folder of", &path)?;
    let mut file = match fs::File::create_new(&path) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
            let message = format!(
                "{FILE} exists, and is left as it is. Move it away to have a new one written."
            );
            return Err(Error::new(Code::InvalidArgument, message));
        }
        created => created.doing("create", &path)?,
    };
    file.write_all(workflow(&repository.root, &folder, &branch).as_bytes())
        .doing("write", &path)?;
    context.terminal.out(&format!(
        "Wrote {FILE}. It runs your tests, so it can take the place of a workflow that does.\n\
         Next:\n  \
         1. In the repository's settings, allow GitHub Actions to create and approve pull requests.\n  \
         2. For the agent, add the secret ANTHROPIC_API_KEY. The rest works without it.\n  \
         3. Add what your tests need, such as variables or a database, and commit the file."
    ));
    Ok(Exit::Passes)
}

/// `folder` is that of the Playwright project, from `root`.
fn workflow(root: &Path, folder: &str, branch: &str) -> String {
    let has =
        |folder: &str, names: &[&str]| names.iter().all(|it| root.join(folder).join(it).is_file());
    let found = files::upward(folder).find_map(|folder| {
        Some((folder, &PACKAGE_MANAGERS.iter().find(|it| has(folder, it.0))?.1))
    });
    let (lock_folder, manager) = found.unwrap_or((folder, &WITHOUT_LOCK_FILE));
    // A JSON string is a YAML string too.
    let quoted = |text: &str| json!(if text.is_empty() { "." } else { text }).to_string();
    let within =
        |name: &str| if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") };
    let values = [
        ("BRANCH", quoted(branch)),
        ("FOLDER", quoted(folder)),
        ("LOCK_FOLDER", quoted(lock_folder)),
        ("INSTALL", manager.install.join(" && ")),
        ("EXEC", manager.exec.to_owned()),
        ("BASELINES", format!("{}/baseline", StateDir::NAME)),
        ("REPORT", within("fixwright-report.html")),
        ("PATCHES", within(crate::delivery::patch::FOLDER)),
    ];
    values
        .iter()
        .fold(TEMPLATE.to_owned(), |text, (name, value)| text.replace(&format!("%{name}%"), value))
}
