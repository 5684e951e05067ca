//! The one place that builds an HTTP client.

use std::{fs, path::Path, time::Duration};

use reqwest::{Certificate, Client};

/// Builds a client that also trusts the certificates in `extra_roots` (`NODE_EXTRA_CA_CERTS`).
/// Call it only when a request is due: it fails on a machine with no certificate store.
pub fn client(extra_roots: Option<&Path>) -> Result<Client, String> {
    // Node, too, only warns of a bundle that it cannot read.
    let bundle = extra_roots.and_then(|path| fs::read(path).ok()).unwrap_or_default();
    Client::builder()
        .user_agent(concat!("fixwright/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(20))
        .read_timeout(Duration::from_secs(60))
        .tls_certs_merge(Certificate::from_pem_bundle(&bundle).unwrap_or_default())
        .build()
        .map_err(|cause| {
            format!(
                "could not set up HTTPS ({}). Install the system's CA certificates, or set \
                 SSL_CERT_FILE",
                root_cause(&cause)
            )
        })
}

/// The innermost error, which for a network failure is the only one that says what happened.
pub fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
