//! Finds the file of the repository that an import means, as Playwright and Node do.

use std::{collections::HashMap, path::Path, sync::Arc};

use oxc_resolver::{PackageType, ResolveError, ResolveOptions, TsConfig, TsconfigDiscovery};

use crate::{files, text::regex};

/// In the order in which Playwright tries them. Node adds the last.
const EXTENSIONS: &[&str] =
    &[".js", ".ts", ".jsx", ".tsx", ".cjs", ".mjs", ".cts", ".mts", ".json"];

/// TypeScript has people write `./page.js` for `page.ts`.
const WRITTEN_EXTENSIONS: &[(&str, &[&str])] = &[
    (".js", &[".js", ".jsx", ".ts", ".tsx"]),
    (".jsx", &[".jsx", ".tsx"]),
    (".cjs", &[".cjs", ".cts"]),
    (".mjs", &[".mjs", ".mts"]),
];

/// Whether `path` names a JavaScript or TypeScript file.
pub fn is_script(path: &str) -> bool {
    regex!(r"(?i)\.[cm]?[jt]sx?$").is_match(path)
}

pub fn is_json(path: &str) -> bool {
    regex!(r"(?i)\.json$").is_match(path)
}

/// It remembers what it has seen on disk, so it must not outlive an edit.
pub struct Resolver<'a> {
    root: &'a Path,
    /// The `exports` of a package may give an ES module another file than they give `require`.
    for_import: oxc_resolver::Resolver,
    for_require: oxc_resolver::Resolver,
}

impl<'a> Resolver<'a> {
    /// `root` is canonical.
    pub fn new(root: &'a Path) -> Self {
        let for_import = oxc_resolver::Resolver::new(options(root, "import"));
        let for_require = for_import.clone_with_options(options(root, "require"));
        Self { root, for_import, for_require }
    }

    /// For each specifier that means a script or a JSON file of the repository, returns the path of
    /// that file with links followed. Paths are relative to the root.
    pub fn resolve_all(&self, importer: &str, specifiers: &[String]) -> HashMap<String, String> {
        let mut folder = self.root.to_owned();
        folder.extend(importer.split('/'));
        folder.pop();
        let configs = self.configs_for(importer);
        let is_typescript = regex!(r"(?i)\.tsx?$").is_match(importer);
        let (applied, skipped): (Vec<_>, Vec<_>) = configs
            .into_iter()
            .partition(|it| is_typescript || it.compiler_options.allow_js == Some(true));
        let [usual, other] = match self.is_es_module(importer) {
            true => [&self.for_import, &self.for_require],
            false => [&self.for_require, &self.for_import],
        };
        let resolve = |specifier: &String| {
            let by_node =
                usual.resolve(&folder, specifier).or_else(|_| other.resolve(&folder, specifier));
            if matches!(by_node, Err(ResolveError::Builtin { .. })) {
                return None;
            }
            let found = self
                .by_alias(&applied, specifier)
                .or(by_node.ok())
                // Playwright would fail here, but other runners apply `paths` without `allowJs`.
                .or_else(|| self.by_alias(&skipped, specifier))?;
            Some((specifier.clone(), self.own_file(found.path())?))
        };
        specifiers.iter().filter_map(resolve).collect()
    }

    /// Playwright takes the nearest config whatever its `include` says, and then all that it references.
    fn configs_for(&self, importer: &str) -> Vec<Arc<TsConfig>> {
        let nearest = files::upward(files::folder_of(importer))
            .flat_map(|it| ["tsconfig.json", "jsconfig.json"].map(|name| (it, name)))
            .map(|(folder, name)| self.root.join(folder).join(name))
            .find(|it| it.is_file());
        let mut configs =
            Vec::from_iter(nearest.and_then(|it| self.for_import.resolve_tsconfig(it).ok()));
        let mut next = 0;
        while let Some(config) = configs.get(next).cloned() {
            next += 1;
            for reference in &config.references_resolved {
                if !configs.iter().any(|it| it.path() == reference.path()) {
                    configs.push(Arc::clone(reference));
                }
            }
        }
        configs
    }

    /// Looks up a specifier in the `paths` and below the `baseUrl` of each config in turn.
    fn by_alias(
        &self,
        configs: &[Arc<TsConfig>],
        specifier: &str,
    ) -> Option<oxc_resolver::Resolution> {
        if regex!(r"^\.\.?(/|$)").is_match(specifier) {
            return None;
        }
        let mut targets =
            configs.iter().flat_map(|it| it.resolve_path_alias_or_base_url(specifier));
        targets.find_map(|target| {
            // In an absolute path, a `?` or a `#` in the root's name would end the specifier.
            let relative = files::relative_to(self.root, &target)?;
            self.for_require.resolve(self.root, &format!("./{relative}")).ok()
        })
    }

    fn is_es_module(&self, path: &str) -> bool {
        if let Some(found) = regex!(r"(?i)\.([cm])[jt]s$").captures(path) {
            return found[1].eq_ignore_ascii_case("m");
        }
        self.for_import.resolve(self.root, &format!("./{path}")).is_ok_and(|file| {
            file.package_json().is_some_and(|it| it.r#type() == Some(PackageType::Module))
        })
    }

    /// A package of the repository is a link that leads out of `node_modules`. Any other is installed.
    fn own_file(&self, file: &Path) -> Option<String> {
        let path = files::relative_to(self.root, &dunce::canonicalize(file).ok()?)?;
        let is_installed = path.split('/').any(|it| it == "node_modules");
        (!is_installed && (is_script(&path) || is_json(&path))).then_some(path)
    }
}

fn options(root: &Path, condition: &str) -> ResolveOptions {
    fn owned(texts: &[&str]) -> Vec<String> {
        texts.iter().map(|&it| it.to_owned()).collect()
    }
    ResolveOptions {
        // This makes `resolve_tsconfig` load references. It has no effect on `resolve`.
        tsconfig: Some(TsconfigDiscovery::Auto),
        condition_names: owned(&["node", condition]),
        extensions: owned(EXTENSIONS),
        extension_alias: WRITTEN_EXTENSIONS
            .iter()
            .map(|&(written, meant)| (written.to_owned(), owned(meant)))
            .collect(),
        builtin_modules: true,
        node_path: false,
        yarn_pnp: root.join(".pnp.cjs").is_file(),
        cwd: Some(root.to_owned()),
        ..ResolveOptions::default()
    }
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use super::*;
    use crate::{platform, script::Importers};

    struct Project {
        root: PathBuf,
        _folder: tempfile::TempDir,
    }

    impl Project {
        fn new(contents: &[(&str, &str)]) -> Self {
            let folder = tempfile::tempdir().unwrap();
            let root = dunce::canonicalize(folder.path()).unwrap();
            for (path, text) in contents {
                files::write_in_place(&root.join(path), text.as_bytes()).unwrap();
            }
            Self { root, _folder: folder }
        }

        fn link(&self, link: &str, target: &str) {
            let link = self.root.join(link);
            std::fs::create_dir_all(link.parent().unwrap()).unwrap();
            platform::link(Path::new(target), &link).unwrap();
        }

        /// Each row is a specifier and its file, which is empty when it has none.
        #[track_caller]
        fn assert_resolves(&self, importer: &str, rows: &[(&str, &str)]) {
            for &(specifier, expected) in rows {
                let found =
                    Resolver::new(&self.root).resolve_all(importer, &[specifier.to_owned()]);
                assert_eq!(
                    found.get(specifier).map_or("", String::as_str),
                    expected,
                    "{specifier}"
                );
            }
        }
    }

    #[test]
    fn a_relative_import_may_leave_out_its_extension_or_write_js_for_ts() {
        let paths =
            ["a.ts", "b.mts", "c.js", "c.ts", "d/index.tsx", "e.page.ts", "f.json", "g.css"];
        Project::new(&paths.map(|it| (it, ""))).assert_resolves(
            "spec.ts",
            &[
                ("./a", "a.ts"),
                ("./a.js", "a.ts"),
                ("./b.mjs", "b.mts"),
                ("./c", "c.js"),
                ("./c.ts", "c.ts"),
                ("./d", "d/index.tsx"),
                ("./e.page", "e.page.ts"),
                ("./f.json", "f.json"),
                ("./g.css", ""),
                ("./missing", ""),
                ("../a", ""),
                ("", ""),
            ],
        );
    }

    #[test]
    fn the_nearest_config_applies_with_what_it_extends_and_references() {
        let own = r#"{
            // The spec is not included, which Playwright does not mind.
            "extends": "@shop/config/base.json", "include": ["src"],
            "references": [{ "path": "./tsconfig.ids.json" }],
        }"#;
        let base = r#"{ "compilerOptions": { "baseUrl": "../e2e", "paths": { "@pages/*": ["old/*", "pages/*"] } } }"#;
        let project = Project::new(&[
            ("tsconfig.json", r#"{ "compilerOptions": { "paths": { "~": ["./e2e/ids.ts"] } } }"#),
            ("config/base.json", base),
            ("e2e/tsconfig.json", own),
            (
                "e2e/tsconfig.ids.json",
                r#"{ "compilerOptions": { "paths": { "ids/all": ["./ids"] } } }"#,
            ),
            ("e2e/pages/cart.ts", ""),
            ("e2e/ids.ts", ""),
            ("e2e/path.ts", ""),
        ]);
        project.link("e2e/node_modules/@shop/config", "../../../config");
        project.assert_resolves(
            "e2e/tests/a.spec.ts",
            &[
                ("@pages/cart", "e2e/pages/cart.ts"),
                ("@pages/cart.js", "e2e/pages/cart.ts"),
                ("pages/cart", "e2e/pages/cart.ts"),
                ("ids/all", "e2e/ids.ts"),
                ("./ids", ""),
                ("~", ""),
                ("path", ""),
            ],
        );
    }

    #[test]
    fn paths_come_before_packages_in_javascript_only_with_allow_js() {
        let config =
            r#"{ "compilerOptions": { "paths": { "ids": ["./ids.js"], "~": ["./ids.js"] } } }"#;
        for (name, expected) in [("jsconfig.json", "ids.js"), ("tsconfig.json", "")] {
            Project::new(&[(name, config), ("ids.js", ""), ("node_modules/ids/index.js", "")])
                .assert_resolves("a.spec.js", &[("ids", expected), ("~", "ids.js")]);
        }
    }

    const WORKSPACE: &[(&str, &str)] = &[
        (
            "apps/e2e/package.json",
            r##"{ "type": "module", "imports": { "#lib/*": "./lib/*.js" } }"##,
        ),
        ("apps/e2e/a.spec.ts", "import { Cart } from '@shop/pages';"),
        ("apps/e2e/b.spec.ts", "import { log } from '#lib/log';"),
        ("apps/e2e/lib/log.ts", ""),
        (
            "packages/pages/package.json",
            r#"{ "name": "@shop/pages", "exports": {
                ".": { "types": "./src/index.d.ts", "import": "./src/index.ts", "require": "./src/old.cjs" },
                "./parts/*": "./src/parts/*.ts" } }"#,
        ),
        ("packages/pages/src/index.ts", "export * from './parts/cart.js';"),
        ("packages/pages/src/old.cjs", ""),
        ("packages/pages/src/parts/cart.ts", ""),
        ("node_modules/.pnpm/faker@1/node_modules/faker/index.js", ""),
        ("node_modules/plain/index.js", ""),
    ];

    #[test]
    fn a_workspace_package_is_source_and_an_installed_one_is_not() {
        // npm and Yarn link a package at the root, and pnpm beside the package that needs it.
        for (link, target) in [
            ("node_modules/@shop/pages", "../../packages/pages"),
            ("apps/e2e/node_modules/@shop/pages", "../../../../packages/pages"),
        ] {
            let project = Project::new(WORKSPACE);
            project.link(link, target);
            project.link("node_modules/faker", ".pnpm/faker@1/node_modules/faker");
            project.assert_resolves(
                "apps/e2e/a.spec.ts",
                &[
                    ("@shop/pages", "packages/pages/src/index.ts"),
                    ("@shop/pages/parts/cart", "packages/pages/src/parts/cart.ts"),
                    ("@shop/pages/src/old.cjs", ""),
                    ("#lib/log", "apps/e2e/lib/log.ts"),
                    ("faker", ""),
                    ("plain", ""),
                    ("node:fs", ""),
                ],
            );
            project.assert_resolves(
                "apps/e2e/c.cjs",
                &[("@shop/pages", "packages/pages/src/old.cjs")],
            );
        }
    }

    #[test]
    fn an_importer_is_found_though_it_does_not_name_the_file() {
        let project = Project::new(WORKSPACE);
        project.link("node_modules/@shop/pages", "../../packages/pages");
        let tracked: Vec<_> = WORKSPACE.iter().map(|it| it.0.to_owned()).collect();
        let read = |path: &str| std::fs::read(project.root.join(path)).unwrap();
        let importers = Importers::find(&project.root, &tracked, read);
        assert_eq!(importers.of("packages/pages/src/index.ts"), ["apps/e2e/a.spec.ts"]);
        assert_eq!(
            importers.of("packages/pages/src/parts/cart.ts"),
            ["packages/pages/src/index.ts"]
        );
        assert!(importers.of("apps/e2e/a.spec.ts").is_empty());
    }

    #[test]
    fn an_extension_may_be_in_capitals() {
        assert!(
            is_script("a.TS") && is_script("a.Mjs") && is_json("a.JSON") && !is_script("a.JSON")
        );
    }
}
