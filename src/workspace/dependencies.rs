//! Gives the workspace the user's `node_modules`.
//!
//! One link to the whole folder would resolve the repository's own packages to the user's checkout,
//! and an edit to them would go untested. So each package is linked by itself, and the repository's
//! own ones point into the workspace.

use std::{collections::BTreeSet, fs, path::Path};

use crate::{
    error::{IoContext, Result},
    files,
    git::Repository,
    platform,
};

/// Tools write to these, and would write through a link.
const CACHES: &[&str] = &[".cache", ".vite", ".vite-temp", ".tmp", ".package-lock.json"];

pub fn link(home: &Repository, root: &Path, tracked: &[String]) -> Result<()> {
    let manifests = tracked.iter().filter(|path| path.rsplit('/').next() == Some("package.json"));
    let packages = manifests.map(|path| files::folder_of(path)).chain(["", &home.work_dir]);
    for package in packages.collect::<BTreeSet<_>>() {
        let [from, to] = [&home.root, root].map(|it| it.join(package).join("node_modules"));
        if from.is_dir() && root.join(package).is_dir() && fs::symlink_metadata(&to).is_err() {
            link_entries(&from, &to, &home.root, root)?;
        }
    }
    Ok(())
}

fn link_entries(from: &Path, to: &Path, home: &Path, root: &Path) -> Result<()> {
    fs::create_dir(to).doing("create", to)?;
    for entry in fs::read_dir(from).doing("read", from)?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let (source, link) = (entry.path(), to.join(&name));
        if CACHES.contains(&name.as_str()) {
            continue;
        }
        if (name.starts_with('@') || name == ".bin") && source.is_dir() {
            link_entries(&source, &link, home, root)?;
            continue;
        }
        let real = dunce::canonicalize(&source).unwrap_or(source);
        let own = files::relative_to(home, &real)
            .filter(|it| !it.split('/').any(|it| it == "node_modules"));
        let own = own.map(|it| root.join(it)).filter(|it| it.exists());
        platform::link(&own.unwrap_or(real), &link).doing("create", &link)?;
    }
    Ok(())
}
