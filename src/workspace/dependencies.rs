//! Gives the workspace the user's `node_modules`.
//!
//! One link to the whole folder would resolve the repository's own packages to the user's checkout,
//! and an edit to them would go untested. So each package is linked by itself, and the repository's
//! own ones point into the workspace.
//!
//! A package manager may run in the workspace, from a web server's command or a git hook. So
//! nothing that it keeps its records in, or installs into, is a link to the user's.
//!
//! Some dev servers follow a link to its real place, and refuse a file that is outside the project.
//! For those, the workspace gets folders of its own, in which each file is a hard link.

use std::{
    collections::BTreeSet,
    fs, io,
    path::{Path, PathBuf},
};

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
/// Vite's server, which SvelteKit, Nuxt and Astro use, and Next's Turbopack.
const SERVERS_THAT_STAY_INSIDE: &[&str] = &["vite", "next"];

pub fn link(home: &Repository, root: &Path, tracked: &[String]) -> Result<()> {
    let manifests = tracked.iter().filter(|path| path.rsplit('/').next() == Some("package.json"));
    let packages = manifests.map(|path| files::folder_of(path)).chain(["", &home.work_dir]);
    let mut folders = Vec::new();
    for package in packages.collect::<BTreeSet<_>>() {
        let [from, to] = [&home.root, root].map(|it| it.join(package).join("node_modules"));
        if from.is_dir() && root.join(package).is_dir() && fs::symlink_metadata(&to).is_err() {
            folders.push((dunce::canonicalize(&from).doing("open", &from)?, to));
        }
    }
    if folders.iter().any(|(from, _)| has_server_that_stays_inside(from)) {
        return mirror(&folders, &home.root, root);
    }
    folders.iter().try_for_each(|(from, to)| link_entries(from, to, &home.root, root))
}

/// A store has a `node_modules` of its own, with the packages that only others depend on.
fn has_server_that_stays_inside(modules: &Path) -> bool {
    let in_stores = STORES.iter().map(|it| modules.join(it).join("node_modules"));
    let mut places = [modules.to_owned()].into_iter().chain(in_stores);
    places.any(|place| SERVERS_THAT_STAY_INSIDE.iter().any(|it| place.join(it).is_dir()))
}

/// Each of `folders` is the real path of a `node_modules`, with its place in the workspace.
fn mirror(folders: &[(PathBuf, PathBuf)], home: &Path, root: &Path) -> Result<()> {
    let mut links = Vec::new();
    for (index, (from, to)) in folders.iter().enumerate() {
        // One may be a link to another, and a second copy would load each package twice.
        match folders[..index].iter().any(|it| it.0 == *from) {
            true => links.push((from.clone(), to.clone())),
            false => mirror_folder(from, to, &mut links)?,
        }
    }
    // The links come last, because one may lead into any of the folders.
    for (source, link) in links {
        let Ok(real) = dunce::canonicalize(source) else { continue };
        let mirrored =
            folders.iter().find_map(|(from, to)| Some(to.join(real.strip_prefix(from).ok()?)));
        let inside = mirrored.or_else(|| own_package(&real, home, root));
        platform::link(&inside.unwrap_or(real), &link).doing("create", &link)?;
    }
    Ok(())
}

/// Adds the symbolic links that it meets to `links`, each with its place in the workspace.
fn mirror_folder(from: &Path, to: &Path, links: &mut Vec<(PathBuf, PathBuf)>) -> Result<()> {
    fs::create_dir(to).doing("create", to)?;
    let is_managed = ["node_modules", ".bin"].iter().chain(STORES).any(|it| to.ends_with(it));
    for entry in fs::read_dir(from).doing("read", from)?.flatten() {
        let (source, copy) = (entry.path(), to.join(entry.file_name()));
        let kind = entry.file_type().doing("read", &source)?;
        if is_managed && CACHES.iter().any(|it| entry.file_name() == *it) {
            continue;
        }
        if kind.is_symlink() {
            links.push((source, copy));
        } else if kind.is_dir() {
            mirror_folder(&source, &copy, links)?;
        // A hard link cannot lead to another disk, such as a container's volume.
        } else if kind.is_file() && (is_managed || fs::hard_link(&source, &copy).is_err()) {
            fs::copy(&source, &copy).doing("create", &copy)?;
        }
    }
    Ok(())
}

/// Where the workspace has `real`, if that is a package of the repository itself.
fn own_package(real: &Path, home: &Path, root: &Path) -> Option<PathBuf> {
    let own = files::relative_to(home, real)?;
    let is_installed = own.split('/').any(|it| it == "node_modules");
    Some(root.join(own)).filter(|it| !is_installed && it.exists())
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
        let own = own_package(&real, home, root);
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
