//! A script together with the files of the repository that it imports.

use std::{
    collections::{HashSet, VecDeque},
    path::Path,
};

use super::{Definition, Name, Resolver, Script, is_script};
use crate::files;

const LARGEST_SCRIPT: u64 = 1 << 20;
/// How many imported files are read, besides the entry.
pub const MAX_FILES: usize = 1000;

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
        let (mut sources, resolver) = (Self::default(), Resolver::new(root));
        let mut waiting = VecDeque::from([entry.to_owned()]);
        let mut seen = HashSet::from([entry.to_owned()]);
        for _ in 0..=MAX_FILES {
            let Some(path) = waiting.pop_front() else { break };
            match read(&path) {
                Err(problem) => sources.problems.push(format!("{path} was not read: {problem}.")),
                Ok(mut script) => {
                    script.imported_files = resolver.resolve_all(&path, &script.imports);
                    for file in script.imports.iter().filter_map(|it| script.imported_files.get(it))
                    {
                        if is_script(file) && seen.insert(file.clone()) {
                            waiting.push_back(file.clone());
                        }
                    }
                    sources.scripts.push(script);
                }
            }
        }
        if let Some(first) = waiting.front() {
            sources.problems.push(format!(
                "{entry} imports more than the limit of {MAX_FILES} files, so {first} and those after \
                 it were not read. Import what the test needs from its own file, and not from an index."
            ));
        }
        sources
    }

    /// Whether there are more imported files than `MAX_FILES`.
    pub fn is_cut_short(&self) -> bool {
        // Each file that was tried has left a script or a problem, and the limit leaves one more.
        self.scripts.len() + self.problems.len() > 1 + MAX_FILES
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_on_imported_files_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let load = |count: usize| {
            let imports: String = (0..count).map(|it| format!("import './{it}.js';")).collect();
            std::fs::write(root.join("a.js"), imports).unwrap();
            Sources::load_with(&root, "a.js", |path| match path {
                "a.js" => Script::load(&root, path),
                _ => Ok(Script::default()),
            })
        };
        (0..1100).for_each(|it| std::fs::write(root.join(format!("{it}.js")), "").unwrap());
        assert!(load(1000).problems.is_empty());
        let beyond = load(1100);
        assert!(beyond.problems[0].contains("limit of 1000 files"), "{:?}", beyond.problems);
        assert!(beyond.is_cut_short());
        assert_eq!(beyond.scripts.len(), 1001);
    }
}
