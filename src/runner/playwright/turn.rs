//! Runs that would get in each other's way take turns, with every other Fixwright on this machine.

use super::Project;
use crate::{
    error::{Code, Result},
    lock::Lock,
    runner::Runner,
    script::Sources,
    text::{digest, regex},
};

/// What a run with this config needs for itself, in the order in which all take it.
fn needs(config: &str) -> Vec<String> {
    let code = regex!(r"(?m)^\s*//.*").replace_all(config, "");
    let has_server = code.contains("webServer");
    let ports =
        regex!(r"(?i)(?:port\b[^\n\d]{0,40}|(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\]):)(\d{2,5})\b")
            .captures_iter(&code);
    let mut needs: Vec<_> = ports
        .filter(|it| has_server && !it[0].contains('{'))
        .map(|it| format!("port-{}", &it[1]))
        .collect();
    // With one worker, the project says that its tests cannot run side by side.
    if (has_server && needs.is_empty()) || regex!(r#"workers"?:\s*1\b"#).is_match(&code) {
        needs.push(format!("project-{}", digest(config)));
    }
    needs.sort();
    needs.dedup();
    needs
}

impl Runner {
    pub(super) async fn wait_for_turn(&self, project: &Project) -> Result<Vec<Lock>> {
        let file = project.config.clone().or_else(|| super::config_in(&self.root, &project.cwd));
        let sources = file.map(|it| Sources::load(&self.root, &it).scripts).unwrap_or_default();
        let mut locks = Vec::new();
        for need in needs(&sources.into_iter().map(|it| it.text).collect::<String>()) {
            match Lock::take(
                &std::env::temp_dir().join(format!("fixwright-{need}.lock")),
                &self.launcher.cancel,
            )
            .await
            {
                Ok(lock) => locks.push(lock),
                // Another user's file. Playwright itself still refuses a port that is taken.
                Err(error) if error.code == Code::Io => {}
                Err(error) => return Err(error),
            }
        }
        Ok(locks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_needs_its_ports_or_else_its_project() {
        let config = "const PORT = process.env.PORT ?? 4000; webServer: [{ url: 'http://localhost:3000' }, { port: PORT }], viewport: { width: 640 }";
        assert_eq!(needs(config), ["port-3000", "port-4000"]);
        assert!(needs("webServer: { url }")[0].starts_with("project-"));
        assert!(needs("baseURL: 'http://localhost:3000',\n  // webServer: {}").is_empty());
    }
}
