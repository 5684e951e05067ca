//! The source files of a script, as they are before or after an edit.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use similar::{DiffTag, TextDiff};

use super::{Edit, Rule, Violation, term::Place};
use crate::script::{Kind, Resolver, Tree, decode, is_json, is_script, read_source};

#[derive(Clone, Copy)]
pub enum Side {
    Before,
    After,
}

pub struct File {
    pub path: Rc<str>,
    pub tree: Tree,
    /// For each import that leads to a file of the repository, the path of that file.
    pub imports: HashMap<String, String>,
    /// The variables whose promise is awaited or returned somewhere.
    pub awaited: HashSet<usize>,
    line_starts: Vec<usize>,
    changed_lines: HashSet<usize>,
}

pub type Files = HashMap<String, File>;

pub fn is_source(edit: &Edit, path: &str) -> bool {
    path == edit.script || is_script(path)
}

pub fn unreadable(path: &str, why: &str) -> Violation {
    let what = format!("the file cannot be read, since {why}");
    Violation::new(Rule::Unreadable, path.to_owned(), None, what)
}

/// Loads the script, what it loads, the files in `others`, and all that they import. An import that is neither
/// changed nor readable is left out, and so counts as a package.
pub fn load(edit: &Edit, others: &[String], side: Side) -> Result<Files, Violation> {
    let changed = || edit.changes.iter().map(|it| it.path.clone());
    let mut waiting = others.to_vec();
    waiting.extend(edit.loaded.iter().cloned());
    waiting.push(edit.script.to_owned());
    let (mut files, mut seen) = (Files::new(), HashSet::new());
    let resolver = Resolver::new(edit.root);
    while let Some(path) = waiting.pop() {
        if !seen.insert(path.clone()) {
            continue;
        }
        match File::load(edit, &resolver, &path, side) {
            Ok(file) => {
                waiting.extend(file.imports.values().cloned());
                files.insert(path, file);
            }
            Err(why) if path == edit.script || changed().any(|it| it == path) => {
                return Err(unreadable(&path, &why));
            }
            Err(_) => {}
        }
    }
    Ok(files)
}

impl File {
    fn load(edit: &Edit, resolver: &Resolver, path: &str, side: Side) -> Result<Self, String> {
        let (text, changed_lines) = match edit.changes.iter().find(|it| it.path == path) {
            Some(change) => {
                let (own, other) = match side {
                    Side::Before => (&change.before, &change.after),
                    Side::After => (&change.after, &change.before),
                };
                let [own, other] = [own, other].map(|it| decode(it.as_deref().unwrap_or_default()));
                let (own, other) = (own?, other?);
                let diff = TextDiff::from_lines(&other, &own);
                let changes = diff.ops().iter().filter(|it| it.tag() != DiffTag::Equal);
                let lines = changes.flat_map(|it| it.new_range()).map(|it| it + 1).collect();
                (own, lines)
            }
            None => (read_source(edit.root, path)?, HashSet::new()),
        };
        let is_json = is_json(path);
        let text = if is_json { format!("module.exports = {text}") } else { text };
        let line_ends = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let tree = Tree::parse(if is_json { "data.cjs" } else { path }, &text)?;
        let (mut specifiers, mut awaited) = (Vec::new(), HashSet::new());
        survey(&tree, &mut specifiers, &mut awaited);
        let mut imports = resolver.resolve_all(path, &specifiers);
        if matches!(side, Side::Before) {
            for specifier in &specifiers {
                if let Some(deleted) = deleted_import(edit, path, specifier) {
                    imports.entry(specifier.clone()).or_insert(deleted);
                }
            }
        }
        Ok(Self {
            path: path.into(),
            tree,
            imports,
            awaited,
            line_starts: [0].into_iter().chain(line_ends).collect(),
            changed_lines,
        })
    }

    pub fn place(&self, tree: &Tree) -> Place {
        let line = self.line_starts.partition_point(|&start| start <= tree.offset);
        Place { path: self.path.clone(), line, is_changed: self.changed_lines.contains(&line) }
    }
}

/// Returns the file that a relative import meant, if the edit has deleted or renamed it. The resolver
/// cannot find that file, since it looks at the disk.
fn deleted_import(edit: &Edit, importer: &str, specifier: &str) -> Option<String> {
    if !specifier.starts_with('.') {
        return None;
    }
    let folder = importer.rsplit_once('/').map_or("", |it| it.0);
    let wanted = crate::files::join_inside(folder, specifier)?;
    let wanted = wanted.trim_end_matches(".js");
    let is_meant = |path: &str| {
        let stem = path.rsplit_once('.').map_or(path, |it| it.0);
        path == wanted || (is_script(path) && stem.trim_end_matches("/index") == wanted)
    };
    let change = edit.changes.iter().find(|it| it.after.is_none() && is_meant(&it.path))?;
    Some(change.path.clone())
}

/// Collects what a file imports, and which of its variables it awaits.
fn survey(tree: &Tree, specifiers: &mut Vec<String>, awaited: &mut HashSet<usize>) {
    match (tree.kind, tree.as_call()) {
        (Kind::Import | Kind::Export, _) => specifiers.push(tree.text.clone()),
        (Kind::Await | Kind::Return, _) => {
            awaited.extend(tree.children.iter().flat_map(|it| it.symbol))
        }
        (_, Some((None, "require", [name]))) => specifiers.push(name.text.clone()),
        (_, Some((Some(_), "all", [list]))) => {
            awaited.extend(list.children.iter().flat_map(|it| it.symbol))
        }
        _ => {}
    }
    tree.children.iter().for_each(|child| survey(child, specifiers, awaited));
}
