//! A script together with the files of the repository that it imports.

use std::path::Path;

use super::{Definition, Name, Script};
use crate::{files, text::regex};

const LARGEST_SCRIPT: u64 = 1 << 20;
const MAX_FILES: usize = 1000;
const EXTENSIONS: &[&str] = &["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"];

#[derive(Default)]
pub struct Sources {
    /// The entry comes first, if it could be read.
    pub scripts: Vec<Script>,
    /// One sentence for each file that could not be read.
    pub problems: Vec<String>,
}

impl Sources {
    /// `root` is canonical, and `entry` is relative to it.
    pub fn load(root: &Path, entry: &str) -> Self {
        Self::load_with(root, entry, |path| Script::load(root, path))
    }

    pub fn load_with(
        root: &Path,
        entry: &str,
        read: impl Fn(&str) -> Result<Script, String>,
    ) -> Self {
        let mut sources = Self::default();
        let mut paths = vec![entry.to_owned()];
        let mut next = 0;
        while let Some(path) = paths.get(next).filter(|_| next < MAX_FILES).cloned() {
            next += 1;
            match read(&path) {
                Err(problem) => sources.problems.push(format!("{path} was not read: {problem}.")),
                Ok(script) => {
                    for found in
                        script.imports.iter().filter_map(|it| resolve_import(root, &path, it))
                    {
                        if !paths.contains(&found) {
                            paths.push(found);
                        }
                    }
                    sources.scripts.push(script);
                }
            }
        }
        sources
    }

    /// The script that a stack frame speaks of. The frame may come from another checkout.
    pub fn by_frame(&self, file: &str) -> Option<&Script> {
        let file = format!("/{}", file.replace('\\', "/"));
        let fitting = self.scripts.iter().filter(|it| file.ends_with(&format!("/{}", it.path)));
        fitting.filter(|_| !file.contains("/node_modules/")).max_by_key(|it| it.path.len())
    }

    /// What `name`, as used in `user`, may stand for. Names are matched without types, so there
    /// can be several.
    pub fn definitions_of<'a>(
        &'a self,
        user: &Script,
        name: &Name,
    ) -> Vec<(&'a Script, &'a Definition)> {
        let all =
            self.scripts.iter().flat_map(|it| it.definitions.iter().map(move |def| (it, def)));
        let named = all.filter(|(_, definition)| definition.name == name.text);
        if name.is_property {
            let reachable: Vec<_> =
                named.filter(|(_, definition)| definition.block.is_none()).collect();
            // `this.submit` is the class's own, whatever other classes call theirs.
            let own: Vec<_> =
                reachable.iter().copied().filter(|(it, _)| it.path == user.path).collect();
            return if user.text[..name.offset].ends_with("this.") && !own.is_empty() {
                own
            } else {
                reachable
            };
        }
        let (own, others): (Vec<_>, Vec<_>) = named.partition(|(it, _)| it.path == user.path);
        let visible = own.into_iter().filter(|(_, it)| {
            !it.is_property && it.block.as_ref().is_none_or(|block| block.contains(&name.offset))
        });
        match visible.min_by_key(|(_, it)| it.block.as_ref().map_or(usize::MAX, |it| it.len())) {
            Some(innermost) => vec![innermost],
            None => others.into_iter().filter(|(_, it)| it.block.is_none()).collect(),
        }
    }
}

impl Script {
    pub fn load(root: &Path, path: &str) -> Result<Self, String> {
        Self::parse(path, read_source(root, path)?)
    }
}

/// Reads a source file from disk. The error reads as a clause.
pub fn read_source(root: &Path, path: &str) -> Result<String, String> {
    let bytes = files::read_bounded(&root.join(path), LARGEST_SCRIPT);
    decode(&bytes.map_err(|cause| cause.to_string())?)
}

/// Turns the bytes of a source file into text. Node reads source as UTF-8, so nothing else is taken.
/// A byte order mark stays in the text, so that an edit keeps it. The error reads as a clause.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let text = str::from_utf8(bytes).map_err(|_| "it is not UTF-8, so save it as UTF-8")?;
    Ok(text.to_owned())
}

/// The source file that an import means, with links followed, if it is inside `root`.
pub fn resolve_import(root: &Path, importer: &str, specifier: &str) -> Option<String> {
    match specifier.starts_with('.') {
        true => source_file(root, files::join_inside(files::folder_of(importer), specifier)?),
        false if specifier.starts_with("node:") => None,
        false => super::aliases::meanings(root, importer, specifier)
            .into_iter()
            .find_map(|it| source_file(root, it)),
    }
}

fn source_file(root: &Path, path: String) -> Option<String> {
    let written = path.rsplit_once('.').filter(|(_, extension)| EXTENSIONS.contains(extension));
    // TypeScript has people write `./page.js` for `page.ts`.
    let stem = written.map_or(path.as_str(), |(stem, _)| stem);
    let guesses = [stem.to_owned(), format!("{path}/index")]
        .into_iter()
        .flat_map(|stem| EXTENSIONS.iter().map(move |extension| format!("{stem}.{extension}")));
    let mut candidates = written.map(|_| path.clone()).into_iter().chain(guesses);
    let found = candidates.find_map(|it| {
        dunce::canonicalize(root.join(it.trim_start_matches('/'))).ok().filter(|it| it.is_file())
    })?;
    files::relative_to(root, &found).filter(|it| !it.split('/').any(|it| it == "node_modules"))
}

/// Errs towards too many: an import through an alias, or in a file that we cannot parse, counts when
/// it ends in the file's name.
pub fn importers_of<'a>(
    root: &Path,
    tracked: &'a [String],
    path: &str,
    read: impl Fn(&str) -> Vec<u8>,
) -> Vec<&'a str> {
    let without_ending = |path: &str| regex!(r"(/index)?(\.\w+)?$").replace(path, "").into_owned();
    let name = without_ending(path).rsplit('/').next().unwrap_or("").to_owned();
    let can_import = regex!(r"\.([cm]?[jt]sx?|vue|svelte|astro|html)$");
    let imports_it = |other: &&str| {
        let bytes = read(other);
        let text = String::from_utf8_lossy(&bytes);
        let is_nearby = path.contains("/index.") && other.starts_with(files::folder_of(path));
        if !text.contains(&name) && !is_nearby {
            return false;
        }
        let ends_in_name =
            |specifier: &str| without_ending(specifier).ends_with(&format!("/{name}"));
        match decode(&bytes).and_then(|text| Script::parse(other, text)) {
            Ok(script) => script.imports.iter().any(|it| match it.starts_with('.') {
                true => resolve_import(root, other, it).as_deref() == Some(path),
                false => {
                    ends_in_name(it) || resolve_import(root, other, it).as_deref() == Some(path)
                }
            }),
            Err(_) => text.split(['"', '\'']).any(ends_in_name),
        }
    };
    let others = tracked.iter().map(String::as_str);
    others.filter(|other| *other != path && can_import.is_match(other)).filter(imports_it).collect()
}
