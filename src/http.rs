//! The one place that builds an HTTP client.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use reqwest::{Certificate, Client, ClientBuilder, NoProxy, Proxy, redirect::Policy};
use url::Url;

use crate::process::Env;

const MAX_REDIRECTS: usize = 5;

/// How this process reaches the network, from the variables that Node users know.
#[derive(Debug, Clone)]
pub struct Network {
    extra_roots: Option<PathBuf>,
    /// For http, for https, and for either.
    proxies: [Option<String>; 3],
    no_proxy: String,
}

impl Network {
    pub fn new(env: &Env, cwd: &Path) -> Self {
        let variable = |name: &str| {
            let values = [name.to_lowercase(), name.to_owned()].map(|name| env.get(&name).cloned());
            values.into_iter().flatten().find(|it| !it.is_empty())
        };
        Self {
            extra_roots: variable("NODE_EXTRA_CA_CERTS").map(|path| cwd.join(path)),
            proxies: ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"].map(variable),
            no_proxy: variable("NO_PROXY").unwrap_or_default(),
        }
    }
}

/// Call it only when a request is due: it fails on a machine with no certificate store. The error
/// reads as a clause.
pub fn client(
    network: &Network,
    adjust: impl FnOnce(ClientBuilder) -> ClientBuilder,
) -> Result<Client, String> {
    // Node, too, only warns of a bundle that it cannot read.
    let bundle =
        network.extra_roots.as_ref().and_then(|path| fs::read(path).ok()).unwrap_or_default();
    let mut builder = Client::builder()
        .user_agent(concat!("fixwright/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(20))
        .tls_certs_merge(Certificate::from_pem_bundle(&bundle).unwrap_or_default());
    let kinds = [Proxy::http::<&str>, Proxy::https, Proxy::all];
    for (address, kind) in network.proxies.iter().zip(kinds) {
        let Some(address) = address else { continue };
        let proxy = kind(address)
            .map_err(|_| "HTTPS_PROXY, HTTP_PROXY or ALL_PROXY is not a valid address")?;
        builder = builder.proxy(proxy.no_proxy(NoProxy::from_string(&network.no_proxy)));
    }
    adjust(builder).build().map_err(|cause| {
        format!(
            "could not set up HTTPS ({}). Install the system's CA certificates, or set SSL_CERT_FILE",
            root_cause(&cause)
        )
    })
}

/// Follows a redirect with one of `statuses`, if `check_redirect` allows it.
pub fn within_origin(statuses: &'static [u16]) -> Policy {
    Policy::custom(move |attempt| {
        let (status, target) = (attempt.status().as_u16(), attempt.url());
        let checked = match attempt.previous() {
            [start, followed @ ..] if statuses.contains(&status) => {
                check_redirect(status, start, target, followed.len())
            }
            _ => Err(not_followed(status, target)),
        };
        match checked {
            Ok(()) => attempt.follow(),
            Err(cause) => attempt.error(cause),
        }
    })
}

/// A request never goes on to another origin, since its headers may hold a token. `followed` counts
/// the redirects before this one. The error reads as a clause.
pub fn check_redirect(
    status: u16,
    start: &Url,
    target: &Url,
    followed: usize,
) -> Result<(), String> {
    if followed >= MAX_REDIRECTS {
        Err("it redirects too often".to_owned())
    } else if target.origin() == start.origin() {
        Ok(())
    } else {
        Err(not_followed(status, target))
    }
}

/// The query is left out, since it may hold a token too.
fn not_followed(status: u16, target: &Url) -> String {
    let origin = target.origin().ascii_serialization();
    format!("its redirect ({status}) to {origin}{} is not followed", target.path())
}

/// The innermost error, which for a network failure is the only one that says what happened.
pub fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
