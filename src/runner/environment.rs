//! The environment of a run.

use std::path::Path;

use crate::{config::Host, platform::PATH_SEPARATOR, process::Env};

pub fn for_workspace(mut env: Env, host: &Host, root: &Path, cwd: &Path) -> Env {
    let bins = cwd
        .ancestors()
        .take_while(|it| it.starts_with(root))
        .map(|it| it.join("node_modules/.bin"));
    let mut path: Vec<_> = bins.map(|it| it.to_string_lossy().into_owned()).collect();
    path.extend(env.remove("PATH"));
    path.extend(host.node.parent().map(|it| it.to_string_lossy().into_owned()));
    // npm's record of the script that started us would point a nested npm at the user's checkout.
    env.retain(|name, _| {
        let name = name.to_lowercase();
        !matches!(name.as_str(), "npm_config_yes" | "npm_config_local_prefix" | "npm_package_json")
    });
    env.extend(
        [
            ("PATH", path.join(PATH_SEPARATOR)),
            // Should the worktree lose its `.git`, git must not find the user's own further up.
            (
                "GIT_CEILING_DIRECTORIES",
                root.parent().unwrap_or(root).to_string_lossy().into_owned(),
            ),
            ("INIT_CWD", cwd.to_string_lossy().into_owned()),
            // `stepwright` on npm is somebody else's package, which npx must never install.
            ("npm_config_yes", "false".to_owned()),
            // An open report would keep a Playwright Test run from ending.
            ("PLAYWRIGHT_HTML_OPEN", "never".to_owned()),
        ]
        .map(|(name, value)| (name.to_owned(), value)),
    );
    env
}

pub fn add_preload(env: &mut Env, preload: &Path) {
    let preload = preload.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"");
    let options = env.entry("NODE_OPTIONS".to_owned()).or_default();
    *options = format!("--require \"{preload}\" {options}").trim_end().to_owned();
    env.insert("FIXWRIGHT_OWNER_PID".to_owned(), std::process::id().to_string());
}
