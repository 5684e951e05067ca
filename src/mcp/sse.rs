//! MCP's older HTTP transport, which rmcp no longer has. One long GET carries the server's messages,
//! and its first event names the address that ours are posted to.

use std::pin::Pin;

use futures::{Sink, StreamExt, stream::BoxStream};
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use sse_stream::SseStream;

use crate::http::root_cause;

type Outgoing = Pin<Box<dyn Sink<ClientJsonRpcMessage, Error = reqwest::Error> + Send>>;

/// The error reads as a clause.
pub async fn connect(
    client: reqwest::Client,
    url: &str,
) -> Result<(Outgoing, BoxStream<'static, ServerJsonRpcMessage>), String> {
    let response = client.get(url).header("accept", "text/event-stream").send().await;
    let response = response
        .and_then(|it| it.error_for_status())
        .map_err(|cause| root_cause(&cause.without_url()))?;
    let address = response.url().clone();
    let events = SseStream::from_bytes_stream(response.bytes_stream());
    let mut events = events.scan((), |(), event| std::future::ready(event.ok())).boxed();
    let endpoint = loop {
        let event = events.next().await.ok_or("it named no endpoint")?;
        if event.event.as_deref() == Some("endpoint") {
            break address.join(event.data.as_deref().unwrap_or("")).ok();
        }
    };
    // The configured headers may hold a token, which must not go to another host.
    let endpoint = endpoint
        .filter(|it| it.origin() == address.origin())
        .ok_or("its endpoint is on another host")?;

    let incoming =
        events.filter_map(|event| async move { serde_json::from_str(&event.data?).ok() });
    let outgoing = futures::sink::unfold((), move |(), message: ClientJsonRpcMessage| {
        let posted = client.post(endpoint.clone()).json(&message).send();
        async { posted.await?.error_for_status().map(drop) }
    });
    Ok((Box::pin(outgoing), incoming.boxed()))
}
