//! The files that an import without a path may mean: by `paths` and `baseUrl` of the nearest
//! tsconfig, or as a package of the same repository.

use std::path::Path;

use super::{Kind, Tree};
use crate::files::{self, TextFile};

const MAX_EXTENDS: usize = 5;

/// As JavaScript, a config may have comments and trailing commas.
fn read(root: &Path, path: &str) -> Option<Tree> {
    let text = TextFile::decode(&files::read_bounded(&root.join(path), 1 << 20).ok()?)?.text;
    Tree::parse("config.js", &format!("({text}\n)")).ok()?.children.pop()
}

fn field<'a>(object: &'a Tree, name: &str) -> Option<&'a Tree> {
    object.children.iter().find(|it| it.kind == Kind::Property && it.text == name)?.children.last()
}

/// An option, with the folder of the config that sets it.
fn option(root: &Path, path: &str, name: &str, depth: usize) -> Option<(Tree, String)> {
    let (config, folder) =
        (read(root, path).filter(|_| depth < MAX_EXTENDS)?, files::folder_of(path));
    if let Some(value) = field(&config, "compilerOptions").and_then(|it| field(it, name)) {
        return Some((value.clone(), folder.to_owned()));
    }
    let extends = field(&config, "extends")?;
    std::iter::once(extends)
        .chain(extends.children.iter().rev())
        .filter(|it| it.kind == Kind::Text)
        .find_map(|it| {
            let path = files::join_inside(folder, it.text.trim_end_matches(".json"))? + ".json";
            option(root, &path, name, depth + 1)
        })
}

/// Relative to `root`, and perhaps without an extension.
pub fn meanings(root: &Path, importer: &str, specifier: &str) -> Vec<String> {
    let folders = || files::upward(files::folder_of(importer));
    let configs = folders().flat_map(|folder| {
        ["tsconfig.json", "jsconfig.json"].map(|it| files::join_inside(folder, it))
    });
    let mut found = Vec::new();
    if let Some(config) = configs.flatten().find(|it| root.join(it).is_file()) {
        let base = option(root, &config, "baseUrl", 0)
            .and_then(|(value, folder)| files::join_inside(&folder, &value.text));
        if let Some((paths, folder)) = option(root, &config, "paths", 0) {
            let mut aliases: Vec<_> = paths.children.iter().collect();
            aliases.sort_by_key(|it| std::cmp::Reverse(it.text.find('*').unwrap_or(usize::MAX)));
            for alias in aliases {
                let rest = match alias.text.split_once('*') {
                    Some((start, end)) => {
                        specifier.strip_prefix(start).and_then(|it| it.strip_suffix(end))
                    }
                    None => (alias.text == specifier).then_some(""),
                };
                let targets = alias.children.last().into_iter().flat_map(|it| &it.children);
                found.extend(targets.filter_map(|it| {
                    files::join_inside(
                        base.as_ref().unwrap_or(&folder),
                        &it.text.replace('*', rest?),
                    )
                }));
            }
        }
        found.extend(base.and_then(|it| files::join_inside(&it, specifier)));
    }
    let linked = |folder| {
        let name_end = specifier
            .match_indices('/')
            .nth(usize::from(specifier.starts_with('@')))
            .map_or(specifier.len(), |it| it.0);
        let package = dunce::canonicalize(
            root.join(folder).join("node_modules").join(&specifier[..name_end]),
        )
        .ok()?;
        let package =
            files::relative_to(root, &package).filter(|it| !it.contains("node_modules"))?;
        let main =
            || Some(field(&read(root, &format!("{package}/package.json"))?, "main")?.text.clone());
        files::join_inside(
            &package,
            &if name_end < specifier.len() {
                specifier[name_end..].to_owned()
            } else {
                main().unwrap_or_default()
            },
        )
    };
    found.extend(folders().find_map(linked));
    found
}
