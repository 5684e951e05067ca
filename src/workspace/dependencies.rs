//! Gives the workspace the user's `node_modules`.
//!
//! One link to the whole folder would resolve the repository's own packages to the user's checkout,
//! and an edit to them would go untested. So each package is linked by itself, and the repository's
//! own ones point into the workspace.
//!
//! A package manager may run in the workspace, from a web server's command or a git hook. So
//! nothing that it keeps its records in, or installs into, is a link to the user's.

use std::{collections::BTreeSet, fs, io, path::Path};

use crate::{
    error::{IoContext, Result},
    files,
    git::Repository,
    platform,
};

/// Tools write to these, and would write through a link.
const CACHES: &[&str] = &[".cache", ".vite", ".vite-temp", ".tmp", ".package-lock.json"];
/// Where pnpm, Yarn, Bun and Deno keep the packages that `node_modules` links to. A package finds
/// its dependencies from its real place, so the workspace needs none of these.
const STORES: &[&str] = &[".pnpm", ".store", ".bun", ".deno"];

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
        if CACHES.contains(&name.as_str()) || STORES.contains(&name.as_str()) {
            continue;
        }
        if (name.starts_with('@') || name == ".bin") && source.is_dir() {
            link_entries(&source, &link, home, root)?;
            continue;
        }
        if entry.file_type().is_ok_and(|it| it.is_file()) {
            copy_file(&source, &link).doing("create", &link)?;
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

/// A file in `node_modules` is a manager's record, or a script in `.bin` that starts a program by a
/// relative path. A script whose path leads into a store has the user's own do that.
fn copy_file(source: &Path, copy: &Path) -> io::Result<()> {
    fs::copy(source, copy)?;
    if !source.parent().is_some_and(|it| it.ends_with(".bin")) {
        return Ok(());
    }
    let script = fs::read_to_string(copy).unwrap_or_default();
    let path = source.to_string_lossy();
    let starts_from_store = |arguments: &str| {
        let mut starts = script.lines().filter(|line| line.contains(arguments));
        starts.any(|line| line.split(['/', '\\']).any(|part| STORES.contains(&part)))
    };
    if starts_from_store("\"$@\"") {
        fs::write(copy, format!("#!/bin/sh\nexec {} \"$@\"\n", shell_words::quote(&path)))?;
    } else if starts_from_store("%*") {
        fs::write(copy, format!("@\"{path}\" %*\r\n"))?;
    }
    Ok(())
}
