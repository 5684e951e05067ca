//! Finds the files of the repository that import a given one.

use std::path::Path;

use super::{Resolver, is_script};
use crate::text::regex;

/// Errs towards too many. Imports are found by their looks, since Vue, Svelte and HTML files cannot
/// be parsed. One through an alias that only a bundler knows counts when it ends in the file's name.
pub struct Importers<'a>(Vec<Import<'a>>);

struct Import<'a> {
    importer: &'a str,
    specifier: String,
    /// The file of the repository that it means.
    file: Option<String>,
}

impl<'a> Importers<'a> {
    pub fn find(root: &Path, tracked: &'a [String], read: impl Fn(&str) -> Vec<u8>) -> Self {
        let is_markup = regex!(r"(?i)\.(vue|svelte|astro|html)$");
        let import = regex!(
            r#"(?-u:\b)(?:from|import|require|src\s*=)[\s(]*(?:/\*.*?\*/\s*)*["'`]([^"'`\n]+)["'`]"#
        );
        let (resolver, mut imports) = (Resolver::new(root), Vec::new());
        for importer in tracked.iter().filter(|it| is_script(it) || is_markup.is_match(it)) {
            let bytes = read(importer);
            let text = String::from_utf8_lossy(&bytes);
            let specifiers: Vec<_> =
                import.captures_iter(&text).map(|it| it[1].to_owned()).collect();
            let files = resolver.resolve_all(importer, &specifiers);
            for specifier in specifiers {
                let file = files.get(&specifier).cloned();
                imports.push(Import { importer, specifier, file });
            }
        }
        Self(imports)
    }

    pub fn of(&self, path: &str) -> Vec<&'a str> {
        let name = without_ending(path).rsplit('/').next().unwrap_or("");
        let ending = format!("/{name}");
        let means_it = |import: &&Import| match &import.file {
            Some(file) => file == path,
            None => {
                !import.specifier.starts_with('.')
                    && import.specifier.contains(&ending)
                    && without_ending(&import.specifier).ends_with(&ending)
            }
        };
        let importers = self.0.iter().filter(means_it).map(|it| it.importer);
        let mut importers: Vec<_> = importers.filter(|&it| it != path).collect();
        importers.dedup();
        importers
    }
}

fn without_ending(path: &str) -> &str {
    regex!(r"(/index)?(\.\w+)?$").find(path).map_or(path, |it| &path[..it.start()])
}
