//! Where a path really leads, and whether a rule's pattern covers it.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::agent::{Place, settings::user_home};

const MAX_LINKS: u32 = 40;

#[derive(Clone)]
pub struct Target {
    /// Absolute, without `..`.
    pub written: PathBuf,
    /// With every link followed, also one whose end does not exist yet. Tools use only this.
    pub real: PathBuf,
}

impl Target {
    /// The error is a sentence for the model.
    pub fn new(cwd: &Path, given: &str) -> Result<Self, String> {
        let path = cwd.join(given);
        let written = resolve(&path, None);
        let real = resolve(&path, Some(&mut { MAX_LINKS }));
        let (written, real) =
            written.zip(real).ok_or_else(|| format!("{given} leads through too many links."))?;
        Ok(Self { written, real: dunce::canonicalize(&real).unwrap_or(real) })
    }
}

/// Follows links only when it is given a number of them to spend.
fn resolve(path: &Path, mut links_left: Option<&mut u32>) -> Option<PathBuf> {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            _ => resolved.push(component),
        }
        if let Some(left) = links_left.as_deref_mut()
            && let Ok(link) = fs::read_link(&resolved)
        {
            *left = left.checked_sub(1)?;
            resolved = resolve(&resolved.parent()?.join(link), Some(left))?;
        }
    }
    Some(resolved)
}

/// Patterns are Claude Code's: `//absolute`, `~/home`, `/from the project`, `./from here`, and a bare
/// name at any depth of any of `folders`. A folder covers what is in it.
pub fn compile(pattern: &str, place: &Place, folders: &[PathBuf]) -> Pattern {
    let anchored = |base: &Path, rest: &str| (base.to_owned(), rest.to_owned());
    let readings = if let Some(rest) = pattern.strip_prefix("//") {
        vec![anchored("/".as_ref(), rest)]
    } else if let Some(rest) = pattern.strip_prefix("~/") {
        user_home(&place.env).iter().map(|home| anchored(home, rest)).collect()
    } else if let Some(rest) = pattern.strip_prefix('/') {
        // People also write an absolute path this way.
        vec![anchored(&place.home, rest), anchored("/".as_ref(), rest)]
    } else if pattern.trim_end_matches('/').contains('/') {
        vec![anchored(&place.home_cwd(), pattern)]
    } else {
        folders
            .iter()
            .chain([&place.home])
            .map(|it| anchored(it, &format!("**/{pattern}")))
            .collect()
    };
    let mut globs = GlobSetBuilder::new();
    for (base, rest) in &readings {
        // The part before the first wildcard is a path, which may lead through a link. Brackets in it
        // may be a folder's real name, as in `app/[id]`.
        let split = rest
            .find(['*', '?', '{'])
            .map_or(rest.len(), |at| rest[..at].rfind('/').map_or(0, |it| it + 1));
        let start = base.join(&rest[..split]);
        let starts = [resolve(&start, None), resolve(&start, Some(&mut { MAX_LINKS }))];
        let literal = starts.into_iter().flatten().map(|it| (it, &rest[split..]));
        for (start, end) in literal.chain([(base.clone(), rest.trim_start_matches("./"))]) {
            let glob =
                format!("{}/{end}", globset::escape(start.to_string_lossy().trim_end_matches('/')));
            if let Ok(glob) =
                GlobBuilder::new(glob.trim_end_matches('/')).literal_separator(true).build()
            {
                globs.add(glob);
            }
        }
    }
    Pattern {
        globs: globs.build().unwrap_or_default(),
        root: place.root.clone(),
        home: place.home.clone(),
    }
}

pub struct Pattern {
    globs: GlobSet,
    root: PathBuf,
    home: PathBuf,
}

impl Pattern {
    /// Rules speak of the user's own folder, and hold for the workspace's copy of it.
    pub fn covers(&self, path: &Path) -> bool {
        let at_home =
            path.strip_prefix(&self.root).map_or(path.to_owned(), |rest| self.home.join(rest));
        at_home.ancestors().any(|it| self.globs.is_match(it))
    }
}
