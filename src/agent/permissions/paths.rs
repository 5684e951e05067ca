//! Where a path really leads, and whether a rule's pattern covers it.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use globset::GlobBuilder;

use crate::agent::{Place, settings::user_home};

const MOST_LINKS: u32 = 40;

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
        let real = resolve(&path, Some(&mut { MOST_LINKS }));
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
/// name at any depth. A folder covers what is in it.
pub fn matches(pattern: &str, path: &Path, place: &Place) -> bool {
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
        vec![anchored(&place.home, &format!("**/{pattern}"))]
    };
    // Rules speak of the user's own folder, and hold for the workspace's copy of it.
    let at_home =
        path.strip_prefix(&place.root).map_or(path.to_owned(), |rest| place.home.join(rest));
    readings.into_iter().any(|(base, rest)| {
        let base = PathBuf::from(globset::escape(&base.to_string_lossy()));
        let glob = resolve(&base.join(rest), None).unwrap_or_default();
        let glob = GlobBuilder::new(&glob.to_string_lossy()).literal_separator(true).build();
        glob.is_ok_and(|glob| {
            let matcher = glob.compile_matcher();
            at_home.ancestors().any(|it| matcher.is_match(it))
        })
    })
}
