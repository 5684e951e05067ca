//! Reaches one server, over its transport and with the handshake of its revision of the protocol.

use std::collections::BTreeMap;

use reqwest::header::HeaderMap;
use rmcp::{
    ClientLifecycleMode, ClientServiceExt, RoleClient,
    model::{ProtocolVersion, Tool},
    service::{ClientInitializeError, RunningService},
    transport::{
        StreamableHttpClientTransport,
        streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError},
    },
};
use serde_json::json;

use super::{Launch, sse};
use crate::{
    config::raw::McpServerConfig,
    http::{self, Network},
    process::{Command, Service},
    text::head,
};

/// The other redirects would turn a POST into a GET.
const POST_REDIRECTS: &[u16] = &[307, 308];
const GET_REDIRECTS: &[u16] = &[301, 302, 303, 307, 308];

pub struct Server {
    pub client: RunningService<RoleClient, ()>,
    pub process: Option<Service>,
}

/// Why a server did not start. Each text reads as a clause.
enum Failure {
    /// It answered the handshake with an error.
    Refused(String),
    Other(String),
}

impl From<String> for Failure {
    fn from(why: String) -> Self {
        Self::Other(why)
    }
}

impl From<ClientInitializeError> for Failure {
    fn from(error: ClientInitializeError) -> Self {
        let why = head(&root_cause(&error), 300);
        match error {
            ClientInitializeError::JsonRpcError(_)
            | ClientInitializeError::UncorrelatedErrorResponse { .. } => Self::Refused(why),
            _ => Self::Other(why),
        }
    }
}

/// The error reads as a clause.
pub async fn connect(
    config: &McpServerConfig,
    launch: &Launch<'_>,
) -> Result<(Server, Vec<Tool>), String> {
    // Since 2026-07-28 the protocol has `server/discover` in place of `initialize`. The older one is
    // tried first, because an older server may hang or exit when it is sent anything else.
    let server = match open(config, launch, ClientLifecycleMode::Initialize).await {
        Ok(server) => server,
        Err(Failure::Other(why)) => return Err(why),
        Err(Failure::Refused(first)) => {
            let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
            match open(config, launch, ClientLifecycleMode::Discover { preferred_versions }).await {
                Ok(server) => server,
                Err(Failure::Refused(second) | Failure::Other(second)) => {
                    return Err(format!(
                        "`initialize` failed ({first}), and so did `server/discover` ({second})"
                    ));
                }
            }
        }
    };
    let has_tools = json!(server.client.peer_info())["capabilities"]["tools"].is_object();
    let tools = if has_tools {
        server.client.list_all_tools().await.map_err(|it| it.to_string())?
    } else {
        Vec::new()
    };
    Ok((server, tools))
}

async fn open(
    config: &McpServerConfig,
    launch: &Launch<'_>,
    handshake: ClientLifecycleMode,
) -> Result<Server, Failure> {
    let mut process = None;
    let client = match config {
        McpServerConfig::Stdio(config) => {
            let mut env = launch.env.clone();
            env.extend(config.env.clone().unwrap_or_default());
            let words = std::iter::once(&config.command)
                .chain(config.args.iter().flatten())
                .cloned()
                .collect();
            let started = launch.launcher.start(
                &Command::new(words, launch.cwd, env, launch.timeout),
                launch.stderr.clone(),
            );
            let (service, pipes) = started
                .map_err(|cause| format!("`{}` could not be started: {cause}", config.command))?;
            process = Some(service);
            ().serve_with_lifecycle(pipes, handshake).await
        }
        McpServerConfig::Http(config) => {
            let client = web_client(launch.network, config.headers.as_ref(), POST_REDIRECTS)?;
            let address = StreamableHttpClientTransportConfig::with_uri(config.url.as_str());
            let transport = StreamableHttpClientTransport::with_client(client, address);
            ().serve_with_lifecycle(transport, handshake).await
        }
        McpServerConfig::Sse(config) => {
            let client = web_client(launch.network, config.headers.as_ref(), GET_REDIRECTS)?;
            let transport = sse::connect(client, &config.url).await?;
            ().serve_with_lifecycle(transport, handshake).await
        }
    };
    Ok(Server { client: client?, process })
}

fn web_client(
    network: &Network,
    headers: Option<&BTreeMap<String, String>>,
    redirects: &'static [u16],
) -> Result<reqwest::Client, String> {
    let pairs = headers
        .into_iter()
        .flatten()
        .map(|(name, value)| name.parse().ok().zip(value.parse().ok()));
    let headers = pairs.collect::<Option<HeaderMap>>().ok_or("one of its headers is not valid")?;
    http::client(network, |it| it.default_headers(headers).redirect(http::within_origin(redirects)))
}

/// rmcp does not give the error of a transport, or that of its HTTP client, as a source.
fn root_cause(error: &ClientInitializeError) -> String {
    let ClientInitializeError::TransportError { error: transport, .. } = error else {
        return http::root_cause(error);
    };
    match transport.error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(cause)) => http::root_cause(cause),
        _ => http::root_cause(transport),
    }
}
