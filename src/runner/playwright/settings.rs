//! A project's settings as Playwright has resolved them, which `lib/run-reporter.js` passes on. The
//! text of a config says little, since it is a program.

use serde::Deserialize;
use url::Url;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// That of Playwright Test, such as `1.66.1`.
    pub version: String,
    pub workers: usize,
    /// How many projects the config has. It is 0 when that is not known.
    pub projects: usize,
    pub web_servers: Vec<WebServer>,
    /// The files of `globalSetup` and `globalTeardown`. They are absolute, on the machine of the run.
    pub global_scripts: Vec<String>,
    /// The address of a web server that was running already.
    pub reused_server: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct WebServer {
    url: Option<String>,
    /// Playwright also takes a string, as an environment variable gives it.
    port: serde_json::Value,
}

impl WebServer {
    pub fn host(&self) -> Option<String> {
        Url::parse(self.url.as_ref()?).ok()?.host_str().map(str::to_owned)
    }

    /// Returns `None` for a server that Playwright waits for by its output alone.
    pub fn port(&self) -> Option<u16> {
        let given = self.port.to_string().trim_matches('"').parse().ok();
        given.or_else(|| Url::parse(self.url.as_ref()?).ok()?.port_or_known_default())
    }
}
