//! Checks that the top-level modules import each other in no circle.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use crate::text::regex;

/// The top-level modules that `source` names after `crate::`.
fn imports_in(source: &str) -> BTreeSet<String> {
    // Without the lists inside a list, each item of `crate::{…}` starts with a module.
    let mut flat = regex!(r"(?m)^\s*//.*").replace_all(source, "").replace("crate::{", "crate::[");
    while let std::borrow::Cow::Owned(shorter) = regex!(r"::\{[^{}]*\}").replace_all(&flat, "") {
        flat = shorter;
    }
    let paths = regex!(r"crate::(?:\[([^}]*)\}|(\w+))").captures_iter(&flat);
    let items = paths.flat_map(|it| it.get(1).or(it.get(2)).unwrap().as_str().split(','));
    items.filter_map(|item| Some(regex!(r"\w+").find(item)?.as_str().to_owned())).collect()
}

#[test]
fn imports_are_found_in_lists_and_paths() {
    let imports = imports_in("use crate::{a::{b, c::{d}}, e};\nfn f() { crate::g::h() }");
    assert_eq!(Vec::from_iter(imports), ["a", "e", "g"]);
}

#[test]
fn the_modules_have_no_cycle() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut imports = BTreeMap::<String, BTreeSet<String>>::new();
    for entry in ignore::Walk::new(&root).flatten() {
        let path = entry.path().strip_prefix(&root).unwrap();
        if path.extension().is_some_and(|it| it == "rs") {
            let module =
                Path::new(path.iter().next().unwrap()).file_stem().unwrap().to_string_lossy();
            let others = imports_in(&fs::read_to_string(entry.path()).unwrap())
                .into_iter()
                .filter(|it| *it != module);
            imports.entry(module.to_string()).or_default().extend(others);
        }
    }
    // A module that imports none of the remaining ones is in no cycle.
    while let Some(leaf) =
        imports.iter().find(|(_, used)| used.iter().all(|it| !imports.contains_key(it)))
    {
        imports.remove(&leaf.0.clone());
    }
    assert!(
        imports.is_empty(),
        "These modules are in a cycle, or import one: {:?}",
        imports.keys()
    );
}
